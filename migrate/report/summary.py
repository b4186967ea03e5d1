"""The verdict that every format opens with, in plain words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable

from migrate.conversion import KINDS, kind_of
from migrate.findings import Location
from migrate.releases import RELEASES
from migrate.report.listing import Places
from migrate.report.outcome import Outcome, UnitRow

Style = Callable[[str], str]  # how a format writes a path or a flag

NOUNS: dict[str, str] = {
    **{str(kind): kind.removesuffix("s") for kind in KINDS},
    "trailmaps": "pack",
    "tools": "tool file",
}
_DONE = {"convert": "Converted", "split": "Split"}
_BESIDES = {
    "trailmaps": ("Moved", "Would move", "{} to trailmaps/"),
    "tools": ("Updated", "Would update", "{}"),
    "references": ("Fixed", "Would fix", "the references in {}"),
}
_ACTIONS = {"create": "created", "modify": "modified", "delete": "deleted"}
_PLACES = 5  # the list below the verdict has every one


def units(outcome: Outcome, *, ok: bool) -> list[UnitRow]:
    """Trailblaze's own files, without the scripts that merely name them."""
    return [unit for unit in outcome.units if unit.ok == ok and unit.kind in NOUNS]


def pending(outcome: Outcome) -> list[str]:
    """Under `--check`, a file that exists for each unit that is still to be done."""
    rows = units(outcome, ok=True) if outcome.mode == "check" else ()
    return [next((path for path in u.sources if path != u.path), u.path) for u in rows]


def keyed_files(outcome: Outcome) -> set[str]:
    """A plan has one `keyed-body` finding for all of them, and other commands have one each."""
    return {*outcome.keyed} or {f.path for f in outcome.findings if f.code == "keyed-body"}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def verdict(outcome: Outcome) -> list[str]:
    """The outcome in a few sentences, of which the first can stand alone.

    They hold no text of the user's.
    """
    if outcome.command == "check":
        return [f"Checked {count(outcome.files, 'file')}: {_tally(outcome) or 'no findings'}."]
    sentences = _judged(outcome) if outcome.command == "verify" else _converted(outcome)
    if tally := _tally(outcome):
        sentences.append(f"{tally}.")
    return sentences


def alarms(outcome: Outcome, code: Style, path: Style = str) -> list[str]:
    """The rest of the verdict: what keeps tests from running, however well they converted."""
    sentences = []
    live = [found for found in outcome.findings if not found.accepted]
    if breaks := [found for found in live if found.impact == "breaks"]:
        places = sorted(set(map(Places(outcome).of, breaks)))
        named = [code(f"{path(at.path)}:{at.line}") for at in _spread(places)]
        named += [f"{len(places) - _PLACES:,} more below"] * (len(places) > _PLACES)
        verb = "breaks" if len(breaks) == 1 else "break"
        sentences.append(f"{count(len(breaks), 'reference')} {verb}: {_listed(named)}.")
    if dead := [found for found in live if found.code == "will-not-run"]:
        findings = count(len(dead), f"{code('will-not-run')} finding")
        files = count(len({found.path for found in dead}), "file")
        sentences.append(f"Not everything will run on Trailblaze: {findings} in {files}.")
    if keyed := keyed_files(outcome):
        sentences.append(_keyed(outcome, keyed, code))
    return sentences


def outlook(outcome: Outcome, code: Style) -> str:
    """The closing line about the newest release; "" if it would report nothing more."""
    if not outcome.later:
        return ""
    more = "more " * any(found.code == "will-not-run" for found in outcome.findings)
    findings = count(outcome.later, f"{more}{code('will-not-run')} finding")
    return f"Looking ahead, {code(f'--target {RELEASES[-1].name}')} would report {findings}."


def _spread(places: list[Location]) -> list[Location]:
    """A few places, with each file's first before any file's second."""
    firsts = {place.path: place for place in reversed(places)}
    return sorted(sorted(places, key=lambda place: firsts[place.path] != place)[:_PLACES])


def _keyed(outcome: Outcome, paths: Iterable[str], code: Style) -> str:
    kinds = [kind_of(path) or "shortcuts" for path in paths]
    is_pending = outcome.command == "convert" and not outcome.is_written
    state = "would be" if is_pending else "is" if len(kinds) == 1 else "are"
    flag = code("--no-keyed-bodies")
    way_out = f"To keep bodies flat, pass {flag}."
    if outcome.command != "convert" or outcome.is_final:
        way_out = f"To keep bodies flat, restore the old files and convert with {flag}."
    return f"{_kinds(kinds)} {state} keyed, which no Trailblaze release loads. {way_out}"


def _judged(outcome: Outcome) -> list[str]:
    faithful, changed = (_kinds(u.kind for u in units(outcome, ok=ok)) for ok in (True, False))
    if changed:
        return [f"Not faithful: {changed}.", *([f"Faithful: {faithful}."] if faithful else [])]
    if any(found.severity == "error" for found in outcome.findings):
        return ["The migration could not be verified."]
    if faithful:
        return [f"Every device runs what it ran: verified {faithful}."]
    return ["Nothing to verify."]


def _converted(outcome: Outcome) -> list[str]:
    command, written = outcome.command, outcome.is_written
    sentences = []
    if done := [unit for unit in units(outcome, ok=True) if unit.kind in KINDS]:
        verb = _DONE[command] if written else f"Would {command}"
        sources = count(sum(len(unit.sources) for unit in done), "file")
        sentences.append(f"{verb} {_kinds(unit.kind for unit in done)}, from {sources}.")
    for kind, (past, future, what) in _BESIDES.items():
        if number := sum(unit.ok and unit.kind == kind for unit in outcome.units):
            things = what.format(count(number, NOUNS.get(kind, "file")))
            sentences.append(f"{past if written else future} {things}.")
    failed = units(outcome, ok=False)
    if refused := _kinds(u.kind for u in failed if not u.begun):
        sentences.append(f"Cannot {command} {refused}: left untouched.")
    if halfway := _kinds(u.kind for u in failed if u.begun):
        sentences.append(f"Could not finish {halfway}: nothing is lost, and a rerun goes on.")
    if not sentences:
        erred = any(found.severity == "error" for found in outcome.findings)
        idle = f"Nothing to {command} in {count(outcome.files, 'file')}."
        sentences.append(f"Nothing was {_DONE[command].lower()}." if erred else idle)
    actions = Counter(action for _, action in outcome.changes)
    if actions:
        counts = (
            f"{actions[action]:,} {past if written else f'to {action}'}"
            for action, past in _ACTIONS.items()
            if actions[action]
        )
        sentences.append(f"Files: {', '.join(counts)}.{'' if written else ' Nothing was written.'}")
    return sentences


def _kinds(kinds: Iterable[str]) -> str:
    counted = Counter(kinds)
    return _listed([count(counted[kind], noun) for kind, noun in NOUNS.items() if counted[kind]])


def _tally(outcome: Outcome) -> str:
    severities = Counter(found.severity for found in outcome.findings)
    tally = _listed([count(number, name) for name, number in sorted(severities.items())])
    accepted = sum(found.accepted and found.severity != "error" for found in outcome.findings)
    return f"{tally} ({accepted:,} accepted)" if accepted else tally


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
