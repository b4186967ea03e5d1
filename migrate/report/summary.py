"""What every format says in plain words: what was done, and what is amiss."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from migrate.conversion import KINDS, kind_of
from migrate.findings import CODES, Finding, Location
from migrate.phrasing import join_names, pluralize
from migrate.releases import RELEASES
from migrate.report.escape import escape_line
from migrate.report.listing import FindingLocator
from migrate.report.outcome import Outcome, UnitRow
from migrate.report.verdict import count_places, is_dead

if TYPE_CHECKING:
    from migrate.script_runs.resolve import ScriptedRun

Style = Callable[[str], str]  # how a format writes a path or a flag

# What a report calls one unit of each kind. A script that only names such files has no noun.
NOUNS = {
    "trails": "trail",
    "shortcuts": "shortcut",
    "trailheads": "trailhead",
    "waypoints": "waypoint",
    "trailmaps": "pack",
    "tools": "tool file",
    "scripts": "generated tool",
    "listings": "trailmap",
}
_PAST_TENSE = {
    "convert": "converted",
    "split": "split",
    "move": "moved",
    "update": "updated",
    "fix": "fixed",
    "create": "created",
    "modify": "modified",
    "delete": "deleted",
}
# For the kinds that change along with a conversion: the verb, and its object.
_OTHER_WORK = {
    "trailmaps": ("move", "{} to trailmaps/"),
    "tools": ("update", "{}"),
    "scripts": ("update", "{}"),
    "listings": ("update", "the list of tools in {}"),
    "references": ("fix", "the references in {}"),
}
_MAX_BREAKS_NAMED = 5  # the list below the verdict has every one


def select_units(outcome: Outcome, *, ok: bool) -> list[UnitRow]:
    """Return the units that did or did not succeed, without scripts that merely name them."""
    units = []
    for unit in outcome.units:
        if unit.ok == ok and unit.kind in NOUNS:
            units.append(unit)
    return units


def word_result(outcome: Outcome, code: Style, path: Style = str) -> list[str]:
    """Return the sentences that follow the verdict: the target, the summary and the backup."""
    sentences = [_word_target(outcome, code, path), *_word_summary(outcome, code)]
    sentences.append(_word_backup(outcome, code, path))
    return list(filter(None, sentences))


def word_alarms(outcome: Outcome, code: Style, path: Style = str) -> list[str]:
    """Return what keeps tests from running, however well they converted.

    `code` writes a text in code type, and `path` spells a path for the reader.
    """
    breaks, dead, accepted = [], [], []
    for found in filter(is_dead, outcome.findings):
        if found.accepted:
            accepted.append(found)
        elif found.impact == "breaks":
            breaks.append(found)
        else:
            dead.append(found)

    sentences = []
    if breaks:
        sentences.append(_word_breaks(outcome, breaks, code, path))
    if dead:
        sentences.append(_word_dead_findings(dead, code))
    if outcome.dead_calls:
        things = pluralize(outcome.dead_calls, "thing")
        sentences.append(
            f"{things} in the verified files will not run on Trailblaze. "
            f"{code('trail-migrate check')} says where and why."
        )
    if accepted:
        things = pluralize(count_places(accepted), "thing")
        sentences.append(f"{things} that you accepted will not run.")
    if outcome.scriptless_edges:
        sentences.append(_word_scriptless_edges(outcome, code))
    return sentences


def word_outlook(outcome: Outcome, code: Style) -> str:
    """Return the closing line about the newest release, or "" if it would report nothing more."""
    if not outcome.later:
        return ""
    noun = f"{code('will-not-run')} finding"
    if any(found.code == "will-not-run" for found in outcome.findings):
        noun = f"more {noun}"
    flag = code(f"--target {RELEASES[-1].name}")
    return f"Looking ahead, {flag} would report {pluralize(outcome.later, noun)}."


def count_modes(runs: Iterable[ScriptedRun], code: Style = str) -> dict[str, int]:
    """Return how many of a command's runs are replayed, skipped and so on."""

    def format_device(device: str) -> str:
        return code(escape_line(device))

    totals = Counter(run.describe_modes(format_device) for run in runs)
    return dict(sorted(totals.items()))


def _word_summary(outcome: Outcome, code: Style) -> list[str]:
    """Return what the command did and found, in a few sentences.

    Their only text of the user's is the names of devices, which `code` escapes.
    """
    tally = _tally_findings(outcome)
    if outcome.command == "check":
        return [f"Checked {pluralize(outcome.files, 'file')}: {tally or 'no findings'}."]
    if outcome.command == "verify":
        sentences = _word_verification(outcome) + _word_runs(outcome, code)
    elif outcome.command == "merge":
        sentences = _word_merge(outcome)
    else:
        sentences = _word_units(outcome)
        if outcome.changes:
            sentences.append(_word_changes(outcome))
        if outcome.stopped_by:
            sentences.append(_word_stop(outcome))
    if tally:
        sentences.append(f"{tally}.")
    changed = sum(map(_is_accepted_change, outcome.findings))
    if changed:
        sentences.append(f"You accepted {pluralize(changed, 'change')} to what a device runs.")
    return sentences


def _word_target(outcome: Outcome, code: Style, path: Style) -> str:
    """Return the sentence that names the target and where it comes from, or "" if there is none."""
    pin = outcome.pin
    if outcome.target is None:
        return ""
    if pin is None:
        return f"Target {outcome.target}, as named."
    place = code(f"{path(pin.path)}:{pin.line}")
    if pin.version is None:
        return f"Target {outcome.target}, from {place}, which installs the newest Trailblaze."
    return f"Target {outcome.target}, from {place}, which pins Trailblaze {pin.version}."


def _word_backup(outcome: Outcome, code: Style, path: Style) -> str:
    """Return the sentence that names the backup, or "" if there is none."""
    if outcome.backup is None:
        return ""
    return f"The originals that git cannot restore are in {code(path(outcome.backup))}."


def _word_verification(outcome: Outcome) -> list[str]:
    """Return what `verify` found to be faithful, and what not."""
    faithful = _word_unit_counts(select_units(outcome, ok=True))
    changed = _word_unit_counts(select_units(outcome, ok=False))
    if changed and faithful:
        return [f"Not faithful: {changed}.", f"Faithful: {faithful}."]
    if changed:
        return [f"Not faithful: {changed}."]
    errors = {found.code for found in outcome.findings if found.severity == "error"}
    if faithful and errors and errors <= {"stale-reference", "run-changed"}:
        return [f"Verified {faithful}, but not every script runs what it ran."]
    if errors:
        return ["The migration could not be verified."]
    if faithful:
        return [f"Every device runs what it ran: verified {faithful}."]
    return ["Nothing to verify."]


def _word_runs(outcome: Outcome, code: Style) -> list[str]:
    """Return the counts of `verify --run`. Several commands are numbered in the order given."""
    sentences = []
    for number, result in enumerate(outcome.runs, 1):
        subject = "The command" if len(outcome.runs) == 1 else f"Command {number}"
        before, after = _word_run_counts(result.before, code), _word_run_counts(result.after, code)
        sentences.append(f"{subject} started {before} before, and {after} now.")
    return sentences


def _word_run_counts(runs: Sequence[ScriptedRun], code: Style) -> str:
    """Return a phrase such as `3 runs (2 replayed, 1 skipped)`."""
    if not runs:
        return "no run"
    modes = [f"{count:,} {mode}" for mode, count in count_modes(runs, code).items()]
    return f"{pluralize(len(runs), 'run')} ({', '.join(modes)})"


def _word_merge(outcome: Outcome) -> list[str]:
    """Return what the merge has done. Its changes are those to the side that has migrated."""
    if not outcome.git_operation:
        if outcome.has_errors:
            return ["Nothing was converted."]
        return [
            "There was nothing to carry: the branch was up to date, or is fast-forwarded.",
            "If you expected the migration, fetch it, and name a ref that has it.",
        ]

    files = pluralize(len(outcome.changes), "file")
    verb = "Carried" if outcome.is_written else "Would carry"
    sentences = [f"{verb} the edits across the migration: they change {files}."]
    unmerged = [unit for unit in outcome.units if not unit.ok]
    if unmerged:
        sentences.append(f"Left unmerged in git: {pluralize(len(unmerged), 'file')}.")
    return sentences


def _word_units(outcome: Outcome) -> list[str]:
    """Return what `convert` or `split` did with the units, or would do."""
    command = outcome.command
    done: Counter[str] = Counter()  # by kind, like the next two
    refused: Counter[str] = Counter()
    halfway: Counter[str] = Counter()
    source_count = 0
    for unit in outcome.units:
        if unit.ok:
            done[unit.kind] += 1
            if unit.kind in KINDS:
                source_count += len(unit.sources)
        elif unit.begun:
            halfway[unit.kind] += 1
        else:
            refused[unit.kind] += 1

    sentences = []
    converted = _word_kinds(done, KINDS)
    if converted:
        sources = pluralize(source_count, "file")
        sentences.append(f"{_conjugate(command, outcome)} {converted}, from {sources}.")
    for kind, (verb, template) in _OTHER_WORK.items():
        if done[kind]:
            things = pluralize(done[kind], NOUNS.get(kind, "file"))
            sentences.append(f"{_conjugate(verb, outcome)} {template.format(things)}.")
    untouched, unfinished = _word_kinds(refused), _word_kinds(halfway)
    if untouched:
        sentences.append(f"Cannot {command} {untouched}: left untouched.")
    if unfinished:
        sentences.append(f"Could not finish {unfinished}: nothing is lost, and a rerun goes on.")

    if sentences:
        return sentences
    if outcome.has_errors:
        return [f"Nothing was {_PAST_TENSE[command]}."]
    return [f"Nothing to {command} in {pluralize(outcome.files, 'file')}."]


def _word_changes(outcome: Outcome) -> str:
    """Return a sentence such as `Files: 2 created, 5 deleted.`"""
    totals = Counter(action for _path, action in outcome.changes)
    counts = []
    for action in ("create", "modify", "delete"):
        if totals[action] and outcome.is_written:
            counts.append(f"{totals[action]:,} {_PAST_TENSE[action]}")
        elif totals[action]:
            counts.append(f"{totals[action]:,} to {action}")
    sentence = f"Files: {', '.join(counts)}."
    if not outcome.is_written:
        sentence += " Nothing was written."
    return sentence


def _word_stop(outcome: Outcome) -> str:
    """Return the sentence that says how many errors keep anything from being written."""
    errors = pluralize(len(outcome.stopped_by), "error")
    verb = "stops" if len(outcome.stopped_by) == 1 else "stop"
    if outcome.mode in ("write", "out"):
        return f"Nothing was written: {errors} {verb} the whole run."
    return f"Without a preview, nothing is written either: {errors} {verb} the whole run."


def _is_accepted_change(found: Finding) -> bool:
    """Return whether the user let a device run something else than it ran."""
    # The proof needs no permit for a setting that a device gains from another old file.
    changes_a_run = bool(CODES[found.code].permits) or found.code == "config-filled"
    return found.accepted and changes_a_run and not is_dead(found)


def _word_breaks(outcome: Outcome, breaks: list[Finding], code: Style, path: Style) -> str:
    """Return how many references break, with a few of their places."""
    places = sorted(set(map(FindingLocator(outcome).locate, breaks)))
    named = []
    for place in _choose_examples(places):
        named.append(code(f"{path(place.path)}:{place.line}"))
    if len(places) > len(named):
        named.append(f"{len(places) - len(named):,} more below")
    verb = "breaks" if len(breaks) == 1 else "break"
    return f"{pluralize(len(breaks), 'reference')} {verb}: {join_names(named)}."


def _word_dead_findings(dead: list[Finding], code: Style) -> str:
    """Return how many findings say that something will not run, and how many things those are."""
    counts = []
    for name, count in Counter(found.code for found in dead).items():
        counts.append(pluralize(count, f"{code(name)} finding"))
    files = pluralize(len({found.path for found in dead}), "file")
    sentence = f"Not everything will run on Trailblaze: {join_names(counts)} in {files}."

    certain = [found for found in dead if not found.is_doubt]
    things = count_places(certain)
    if things in (0, len(dead)):
        return sentence
    sentence += f" They name {pluralize(things, 'thing')} that will not run"
    doubts = len(dead) - len(certain)
    if doubts:
        sentence += f", and {doubts:,} that may not"
    duplicates = len(certain) - things
    if duplicates == 1:
        sentence += ". The other one is a duplicate"
    elif duplicates:
        sentence += f". The other {duplicates:,} are duplicates"
    return f"{sentence}."


def _choose_examples(places: list[Location]) -> list[Location]:
    """Return a few of the sorted places, and prefer each file's first to any file's second."""
    first_by_file: dict[str, Location] = {}
    repeats = []
    for place in places:
        if place.path in first_by_file:
            repeats.append(place)
        else:
            first_by_file[place.path] = place
    preferred = [*first_by_file.values(), *repeats]
    return sorted(preferred[:_MAX_BREAKS_NAMED])


def _word_scriptless_edges(outcome: Outcome, code: Style) -> str:
    """Return how many edges are keyed without a script, and how to keep them flat."""
    paths = outcome.scriptless_edges
    edges = _word_kinds(Counter(kind_of(path) or "shortcuts" for path in paths))
    is_converting = outcome.command == "convert" and not paths.isdisjoint(dict(outcome.changes))
    if is_converting and not outcome.is_written:
        state = "would be"
    elif len(paths) == 1:
        state = "is"
    else:
        state = "are"
    flag = code("--no-keyed-bodies")
    if is_converting and not outcome.is_final:
        way_out = f"To keep bodies flat, pass {flag}."
    else:
        way_out = f"To keep bodies flat, restore the old files and convert with {flag}."
    return f"{edges} {state} keyed outside any trailmap, with no script to run. {way_out}"


def _conjugate(verb: str, outcome: Outcome) -> str:
    """Return `Moved` for what was done, and `Would move` in a preview."""
    if outcome.is_written:
        return _PAST_TENSE[verb].capitalize()
    return f"Would {verb}"


def _word_unit_counts(units: Iterable[UnitRow]) -> str:
    return _word_kinds(Counter(unit.kind for unit in units))


def _word_kinds(totals: Counter[str], kinds: Collection[str] = NOUNS) -> str:
    """Return a phrase such as `2 trails and 1 waypoint`, or "" if there is none of the kinds."""
    counts = []
    for kind in kinds:
        if totals[kind]:
            counts.append(pluralize(totals[kind], NOUNS[kind]))
    return join_names(counts)


def _tally_findings(outcome: Outcome) -> str:
    """Return a phrase such as `1 error and 3 warnings (2 accepted)`, or "" for none."""
    totals: Counter[str] = Counter()
    accepted = 0
    for found in outcome.findings:
        totals[found.severity] += 1
        if found.accepted and found.severity != "error":
            accepted += 1
    counts = [pluralize(totals[severity], severity) for severity in sorted(totals)]
    tally = join_names(counts)
    if accepted:
        tally += f" ({accepted:,} accepted)"
    return tally
