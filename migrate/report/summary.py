"""What every format says in plain words: what was done, what is amiss, and what to run next."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from migrate.conversion import KINDS, kind_of
from migrate.findings import ACCEPTABLE, CODES, Finding, Location
from migrate.phrasing import join_names, pluralize
from migrate.releases import RELEASES
from migrate.report.listing import FindingLocator
from migrate.report.merging import GIT_COMMANDS, word_merge
from migrate.report.outcome import Outcome, UnitRow
from migrate.report.verdict import is_dead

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
_ERRORS_THAT_REVIEW_ASKS_ABOUT = {
    "no-platform",
    "ambiguous-name",
    "stale-reference",
    "pin-conflict",
    *ACCEPTABLE,
}


def select_units(outcome: Outcome, *, ok: bool) -> list[UnitRow]:
    """Return the units that did or did not succeed, without scripts that merely name them."""
    return [unit for unit in outcome.units if unit.ok == ok and unit.kind in NOUNS]


def list_pending_files(outcome: Outcome) -> list[str]:
    """Under `--check`, return a file that exists for each unit that is still to be done."""
    if outcome.mode != "check":
        return []
    files = []
    for unit in select_units(outcome, ok=True):
        replaced = [path for path in unit.sources if path != unit.path]
        if replaced:
            files.append(replaced[0])
        else:
            files.append(unit.path)
    return files


# Below the verdict


def word_summary(outcome: Outcome) -> list[str]:
    """Return what the command did and found, in a few sentences.

    They hold no text of the user's, and so need no escaping.
    """
    tally = _tally_findings(outcome)
    if outcome.command == "check":
        return [f"Checked {pluralize(outcome.files, 'file')}: {tally or 'no findings'}."]
    if outcome.command == "verify":
        sentences = _word_verification(outcome) + _word_runs(outcome)
    elif outcome.command == "merge":
        sentences = word_merge(outcome)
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


def word_target(outcome: Outcome, code: Style, path: Style = str) -> str:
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


def word_backup(outcome: Outcome, code: Style, path: Style = str) -> str:
    """Return the sentence that names the backup, or "" if there is none."""
    if outcome.backup is None:
        return ""
    return f"The originals that git cannot restore are in {code(path(outcome.backup))}."


def word_repository(outcome: Outcome, code: Style, path: Style = str) -> str:
    """Return what a batch's row says of one repository, after its verdict."""
    sentences = [word_target(outcome, code, path), *word_summary(outcome)]
    sentences.append(word_backup(outcome, code, path))
    return " ".join(filter(None, sentences))


def word_alarms(outcome: Outcome, code: Style, path: Style = str) -> list[str]:
    """Return what keeps tests from running, however well they converted.

    `code` writes a text in code type, and `path` spells a path for the reader.
    """
    sentences = []
    unaccepted = [found for found in outcome.findings if not found.accepted]

    breaks = [found for found in unaccepted if found.impact == "breaks"]
    if breaks:
        sentences.append(_word_breaks(outcome, breaks, code, path))

    dead = [found for found in unaccepted if is_dead(found) and found.impact != "breaks"]
    if dead:
        totals = Counter(found.code for found in dead)
        findings = join_names(pluralize(totals[name], f"{code(name)} finding") for name in totals)
        files = pluralize(len({found.path for found in dead}), "file")
        sentences.append(f"Not everything will run on Trailblaze: {findings} in {files}.")

    dead_calls = sum(unit.dead_calls for unit in outcome.units)
    if dead_calls:
        sentences.append(
            f"{pluralize(dead_calls, 'call')} will not run on Trailblaze. "
            f"{code('trail-migrate check')} says where and why."
        )

    accepted = sum(found.accepted and is_dead(found) for found in outcome.findings)
    if accepted:
        sentences.append(f"{pluralize(accepted, 'thing')} that you accepted will not run.")

    keyed = outcome.keyed_files
    if keyed:
        sentences.append(_word_keyed_bodies(outcome, keyed, code))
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


def _word_verification(outcome: Outcome) -> list[str]:
    faithful = _count_units(select_units(outcome, ok=True))
    changed = _count_units(select_units(outcome, ok=False))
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


def _word_runs(outcome: Outcome) -> list[str]:
    """Return the counts of `verify --run`. Several commands are numbered in the order given."""
    sentences = []
    for number, counts in enumerate(outcome.runs, 1):
        subject = "The command" if len(outcome.runs) == 1 else f"Command {number}"
        before, after = _count_runs(counts.before), _count_runs(counts.after)
        sentences.append(f"{subject} started {before} before, and {after} now.")
    return sentences


def _count_runs(by_mode: Mapping[str, int]) -> str:
    """Return a phrase such as `3 runs (2 replayed, 1 skipped)`."""
    if not by_mode:
        return "no run"
    modes = ", ".join(f"{count:,} {mode}" for mode, count in by_mode.items())
    return f"{pluralize(sum(by_mode.values()), 'run')} ({modes})"


def _word_units(outcome: Outcome) -> list[str]:
    """Return what `convert` or `split` did with the units, or would do."""
    command = outcome.command
    sentences = []

    done = [unit for unit in outcome.units if unit.ok and unit.kind in KINDS]
    if done:
        sources = pluralize(sum(len(unit.sources) for unit in done), "file")
        sentences.append(f"{_conjugate(command, outcome)} {_count_units(done)}, from {sources}.")

    done_by_kind = Counter(unit.kind for unit in outcome.units if unit.ok)
    for kind, (verb, template) in _OTHER_WORK.items():
        if done_by_kind[kind]:
            things = pluralize(done_by_kind[kind], NOUNS.get(kind, "file"))
            sentences.append(f"{_conjugate(verb, outcome)} {template.format(things)}.")

    failed = select_units(outcome, ok=False)
    refused = _count_units(unit for unit in failed if not unit.begun)
    if refused:
        sentences.append(f"Cannot {command} {refused}: left untouched.")
    halfway = _count_units(unit for unit in failed if unit.begun)
    if halfway:
        sentences.append(f"Could not finish {halfway}: nothing is lost, and a rerun goes on.")

    if sentences:
        return sentences
    if outcome.has_errors:
        return [f"Nothing was {_PAST_TENSE[command]}."]
    return [f"Nothing to {command} in {pluralize(outcome.files, 'file')}."]


def _word_changes(outcome: Outcome) -> str:
    """Return a sentence such as `Files: 2 created, 5 deleted.`"""
    totals = Counter(action for _path, action in outcome.changes)
    actions = [action for action in ("create", "modify", "delete") if totals[action]]
    if outcome.is_written:
        counts = ", ".join(f"{totals[action]:,} {_PAST_TENSE[action]}" for action in actions)
        return f"Files: {counts}."
    counts = ", ".join(f"{totals[action]:,} to {action}" for action in actions)
    return f"Files: {counts}. Nothing was written."


def _word_stop(outcome: Outcome) -> str:
    errors = pluralize(len(outcome.stopped_by), "error")
    verb = "stops" if len(outcome.stopped_by) == 1 else "stop"
    if outcome.mode in ("write", "out"):
        return f"Nothing was written: {errors} {verb} the whole run."
    return f"Without a preview, nothing is written either: {errors} {verb} the whole run."


def _is_accepted_change(found: Finding) -> bool:
    return found.accepted and bool(CODES[found.code].permits) and not is_dead(found)


def _word_breaks(outcome: Outcome, breaks: list[Finding], code: Style, path: Style) -> str:
    places = sorted(set(map(FindingLocator(outcome).locate, breaks)))
    named = [code(f"{path(place.path)}:{place.line}") for place in _choose_examples(places)]
    if len(places) > len(named):
        named.append(f"{len(places) - len(named):,} more below")
    verb = "breaks" if len(breaks) == 1 else "break"
    return f"{pluralize(len(breaks), 'reference')} {verb}: {join_names(named)}."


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


def _word_keyed_bodies(outcome: Outcome, paths: set[str], code: Style) -> str:
    edges = _count_kinds(kind_of(path) or "shortcuts" for path in paths)
    is_converting = outcome.command == "convert" and any(
        path in paths for path, _ in outcome.changes
    )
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


def _count_units(units: Iterable[UnitRow]) -> str:
    return _count_kinds(unit.kind for unit in units)


def _count_kinds(kinds: Iterable[str]) -> str:
    """Return a phrase such as `2 trails and 1 waypoint`, or "" for none."""
    totals = Counter(kinds)
    return join_names(pluralize(totals[kind], noun) for kind, noun in NOUNS.items() if totals[kind])


def _tally_findings(outcome: Outcome) -> str:
    """Return a phrase such as `1 error and 3 warnings (2 accepted)`, or "" for none."""
    totals = Counter(found.severity for found in outcome.findings)
    tally = join_names(pluralize(totals[severity], severity) for severity in sorted(totals))
    accepted = sum(found.accepted and found.severity != "error" for found in outcome.findings)
    if accepted:
        return f"{tally} ({accepted:,} accepted)"
    return tally


# What to run next


class Suggestion(NamedTuple):
    """A command that is ready to paste into a shell, and what it is for."""

    purpose: str
    command: str


def word_pending(outcome: Outcome) -> str:
    """Return what `--check` says of a file that is still to be done."""
    if outcome.command == "merge":
        return f"not carried yet. Run: {_spell_command(outcome, 'convert', *outcome.flags)}"
    state = "migrated" if outcome.command == "convert" else "split"
    return f"not {state} yet. Run: {_repeat_command(outcome)}"


def suggest_commands(outcome: Outcome) -> list[Suggestion]:
    """Return the commands that the user is likely to want next."""
    if outcome.command in ("convert", "split"):
        return _suggest_remedies(outcome) + _suggest_going_on(outcome)
    if outcome.command == "merge":
        return _suggest_finishing(outcome)
    is_unmigrated = any(
        found.code in ("legacy-format", "shadowed-trail") for found in outcome.findings
    )
    if outcome.command == "check" and is_unmigrated:
        preview = _spell_command(outcome, "convert", "--dry-run")
        return [Suggestion("Preview the migration", preview)]
    return []


def _suggest_finishing(outcome: Outcome) -> list[Suggestion]:
    """Return the commands that finish a merge, or undo it."""
    if not outcome.git_operation:
        return []
    if not outcome.is_written:
        return [Suggestion("Write it", _spell_command(outcome, "convert", *outcome.flags))]
    finish, undo = GIT_COMMANDS[outcome.git_operation]
    if outcome.has_errors:
        return [Suggestion("Resolve, `git add`, then", finish), Suggestion("Or undo it", undo)]
    return [Suggestion("Finish it", finish), Suggestion("Or undo it", undo)]


def _suggest_remedies(outcome: Outcome) -> list[Suggestion]:
    """Return the commands that deal with errors and open questions."""
    errors = set()
    has_possible_match = False
    for found in outcome.findings:
        if found.severity == "error" and not found.is_firm:
            errors.add(found.code)
        # Once the old files are gone, an answer can no longer join two steps.
        if found.code == "possible-match" and not found.accepted and not outcome.is_final:
            has_possible_match = True

    suggestions = []
    has_questions = has_possible_match or errors & _ERRORS_THAT_REVIEW_ASKS_ABOUT
    if outcome.command == "convert" and has_questions:
        review = _spell_command(outcome, "review", *outcome.flags)
        suggestions.append(Suggestion("Answer the open questions", review))

    purpose = "Name the platform"
    flags = []
    if "no-platform" in errors:
        flags += ["--platform", "PLATFORM"]
    if "pin-conflict" in errors:
        purpose = "Name the target"
        flags += ["--target", "TARGET"]
    for code in ACCEPTABLE:
        if code in errors:
            purpose = "Fix the errors, or accept"
            flags += ["--accept", code]
    for path in _list_broken_scripts(outcome)[:_MAX_BREAKS_NAMED]:
        purpose = "Fix the errors, or accept"
        flags += ["--accept", f"stale-reference:{path}"]
    if flags:
        if outcome.mode != "write":
            flags.append("--dry-run")  # advice after a preview must not write, unless it says so
        suggestions.append(Suggestion(purpose, _repeat_command(outcome, *flags)))
    return suggestions


def _list_broken_scripts(outcome: Outcome) -> list[str]:
    """Return the files with a break that is an error."""
    errors = [found for found in outcome.findings if found.severity == "error"]
    return sorted({found.path for found in errors if found.impact == "breaks"})


def _suggest_going_on(outcome: Outcome) -> list[Suggestion]:
    """Return the commands that carry out a preview, or that check what was written."""
    if not outcome.changes or outcome.mode == "out":
        return []
    suggestions = []
    if outcome.mode == "write":
        if outcome.command == "convert":
            check = _spell_command(outcome, "check", *_select_check_flags(outcome))
            suggestions.append(Suggestion("Lint the result", check))
        if outcome.command == "convert" and outcome.in_git:
            verify = _spell_command(outcome, "verify", *outcome.flags, "--against", outcome.base)
            suggestions.append(Suggestion("Compare with git", verify))
        return suggestions

    if outcome.mode != "diff":
        suggestions.append(Suggestion("See the patch", _repeat_command(outcome, "--diff")))
    if outcome.stopped_by:
        return suggestions
    # Once the old files are gone, a later run cannot tell what their names stood for.
    if any(found.fixable for found in outcome.findings):
        flags = [flag for flag in outcome.flags if flag != "--no-rewrite-references"]
        rewrite = _spell_command(outcome, outcome.command, *flags, "--rewrite-references")
        suggestions.append(Suggestion("Write it, and fix references", rewrite))
    else:
        suggestions.append(Suggestion("Write it", _repeat_command(outcome)))
    return suggestions


def _select_check_flags(outcome: Outcome) -> list[str]:
    """Return the flags, with their values, without which `check` would misjudge the result."""
    selected = []
    for flag, value in pairwise(outcome.flags):
        if flag in ("--target", "--parent", "--classifier", "--named", "--devices", "--exclude"):
            selected += [flag, value]
    return selected


def _repeat_command(outcome: Outcome, *flags: str) -> str:
    """Return the command that was run, without its mode and format, and with more flags."""
    return _spell_command(outcome, outcome.command, *outcome.flags, *flags)


def _spell_command(outcome: Outcome, command: str, *flags: str) -> str:
    """Return a command line for the same paths."""
    words = ["trail-migrate", command]
    for path in outcome.paths:
        if path.startswith("-"):
            path = f"./{path}"  # or it would be read as a flag
        words.append(path)
    return shlex.join([*words, *flags])
