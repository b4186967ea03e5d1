"""What every format says, in plain words: the verdict, the counts, the order of findings."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from migrate.conversion import KINDS
from migrate.findings import CODES, Finding, Severity
from migrate.report.outcome import Outcome, UnitRow

_DONE = {"convert": "Converted", "split": "Split"}
_ACTIONS = {"create": "created", "modify": "modified", "delete": "deleted"}


class Group(NamedTuple):
    """The findings of one code and severity, by path and line."""

    code: str
    severity: Severity
    findings: list[Finding]

    @property
    def title(self) -> str:
        return CODES[self.code].title


def groups(outcome: Outcome) -> list[Group]:
    """`keyed-body`, the errors, the references that would break, then the other warnings."""
    grouped: dict[tuple[str, Severity], list[Finding]] = defaultdict(list)
    for found in sorted(outcome.findings):
        grouped[found.code, found.severity].append(found)
    return sorted(
        (Group(code, severity, found) for (code, severity), found in grouped.items()),
        key=lambda group: (
            group.code != "keyed-body",
            group.severity != "error",
            group.code != "stale-reference",
            list(CODES).index(group.code),
        ),
    )


def units(outcome: Outcome, *, ok: bool) -> list[UnitRow]:
    """Trailblaze's own files, without the scripts that merely name them."""
    return [unit for unit in outcome.units if unit.ok == ok and unit.kind in KINDS]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def verdict(outcome: Outcome) -> list[str]:
    """A few sentences, of which the first can stand alone. They hold no text of the user's."""
    if outcome.command == "check":
        return [f"Checked {count(outcome.files, 'file')}: {_tally(outcome) or 'no findings'}."]
    sentences = _judged(outcome) if outcome.command == "verify" else _converted(outcome)
    if tally := _tally(outcome):
        sentences.append(f"{tally}.")
    return sentences


def _judged(outcome: Outcome) -> list[str]:
    faithful, changed = _kinds(units(outcome, ok=True)), _kinds(units(outcome, ok=False))
    if changed:
        return [f"Not faithful: {changed}.", *([f"Faithful: {faithful}."] if faithful else [])]
    if any(found.severity == "error" for found in outcome.findings):
        return ["The migration could not be verified."]
    if faithful:
        return [f"Every device runs what it ran: verified {faithful}."]
    return ["Nothing to verify."]


def _converted(outcome: Outcome) -> list[str]:
    command, done = outcome.command, units(outcome, ok=True)
    written = outcome.mode in ("write", "out")
    sentences = []
    if done:
        verb = _DONE[command] if written else f"Would {command}"
        sources = count(sum(len(unit.sources) for unit in done), "file")
        sentences.append(f"{verb} {_kinds(done)}, from {sources}.")
    changed, failed = {path for path, _ in outcome.changes}, units(outcome, ok=False)
    if refused := _kinds(u for u in failed if changed.isdisjoint((u.path, *u.sources))):
        sentences.append(f"Cannot {command} {refused}: left untouched.")
    if halfway := _kinds(u for u in failed if not changed.isdisjoint((u.path, *u.sources))):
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


def _kinds(rows: Iterable[UnitRow]) -> str:
    kinds = Counter(row.kind for row in rows)
    return _listed([count(kinds[kind], kind.removesuffix("s")) for kind in KINDS if kinds[kind]])


def _tally(outcome: Outcome) -> str:
    severities = Counter(found.severity for found in outcome.findings)
    return _listed([count(number, name) for name, number in sorted(severities.items())])


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
