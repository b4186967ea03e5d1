"""One page that stands alone: the verdict, the breaks, and each trail as steps by device."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from migrate.analysis.outline import Outline
from migrate.analysis.outline_cells import MARKS, OutlineCell
from migrate.findings import Finding, Location
from migrate.merge.places.lines import lines_of
from migrate.report.advice import next_steps
from migrate.report.escape import IN_BACKTICKS, terminal_line, terminal_text
from migrate.report.listing import Entry, groups
from migrate.report.outcome import Outcome
from migrate.report.subjects import Subject, outline_of, subjects
from migrate.report.summary import NOUNS, alarms, count, outlook, verdict
from migrate.source import Node

_OPEN = 25  # the first cards that need a look; more would only make the page slow to appear


class Card(NamedTuple):
    """What the page shows of one subject. It has whole files or a patch, and never both."""

    subject: Subject
    outline: Outline | None
    before: dict[str, str]
    after: dict[str, str]
    patch: str

    @property
    def title(self) -> str:
        """The card's heading. A unit that was not converted goes by files that exist."""
        unit = self.subject.unit
        if unit is None or self.subject.has_result or unit.path in unit.sources:
            return self.subject.path
        return posixpath.commonpath(unit.sources) or ", ".join(unit.sources)

    @property
    def devices(self) -> list[str]:
        if self.outline:
            return [column.device for column in self.outline.columns]
        return list(self.subject.unit.devices) if self.subject.unit else []

    @property
    def marks(self) -> list[str]:
        found = {mark for row in self.outline.rows for mark in row.marks} if self.outline else ()
        return [mark for mark in MARKS if mark in found]

    @property
    def notes(self) -> list[tuple[Entry, str]]:
        """The entries with their places. Those of several files that say the same are one."""
        alike: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in self.subject.entries:
            alike[entry.name, entry.finding.message].append(entry)
        return [(entries[0], _places(entries)) for entries in alike.values()]

    @property
    def paths(self) -> list[str]:
        return [self.subject.path, *(self.subject.unit.sources if self.subject.unit else ())]


def render(outcome: Outcome) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "page"),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"old_lines": _old_lines, "new_lines": _new_lines}
    environment.filters |= {"prose": _prose, "counted": count}
    grouped = groups(outcome)
    every = subjects(outcome, grouped)
    assets = files(__package__) / "page"
    return environment.get_template("page.html").render(
        outcome=outcome,
        verdict=verdict(outcome),
        # These sentences are ours, and `_code` escapes the paths in them.
        alarms=[Markup(alarm) for alarm in alarms(outcome, _code)],
        outlook=Markup(outlook(outcome, _code)),
        groups=grouped,
        commands=list(next_steps(outcome)),
        subjects=every,
        cards=_cards(outcome, every),
        open_cards=_OPEN,
        has_grids=any(outline_of(outcome, subject) for subject in every),
        marks=MARKS,
        nouns=NOUNS,
        style=Markup((assets / "page.css").read_text("utf-8")),
        script=Markup((assets / "page.js").read_text("utf-8")),
    )


def _cards(outcome: Outcome, every: Iterable[Subject]) -> Iterator[Card]:
    """A card for each subject.

    They come one at a time, so that only one trail's parsed files are in memory.
    """
    for subject in every:
        unit, contents = subject.unit, outcome.contents
        if outline := outline_of(outcome, subject):
            before = {source.path: source.text for source in outline.before}
            yield Card(subject, outline, before, {subject.path: outline.result.text}, "")
        elif unit and unit.ok and unit.patch:
            yield Card(subject, None, {}, {}, _text(unit.patch()))
        elif unit and contents:
            old = {path: contents.before(path) for path in unit.sources}
            new = {unit.path: contents.after(unit.path)} if subject.has_result else {}
            yield Card(subject, None, _texts(old), _texts(new), "")
        else:
            yield Card(subject, None, {}, {}, "")


def _places(entries: list[Entry]) -> str:
    """The entries' places, by file name: the card has the directory."""
    now = dict.fromkeys(
        Location(entry.place.path, line) for entry in entries for line in entry.lines
    )
    old = (Location(e.finding.path, e.finding.line) for e in entries if e.has_moved)
    named = (", ".join(f"{posixpath.basename(p)}:{n}" for p, n in places) for places in (now, old))
    return ", from ".join(filter(None, named))


def _texts(contents: dict[str, bytes | Finding]) -> dict[str, str]:
    return {path: _text(read) for path, read in contents.items() if isinstance(read, bytes)}


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _old_lines(cell: OutlineCell) -> str:
    """The lines that a cell opens to, as in `3-9 12-15`."""
    return " ".join(_span(step.node) for step in cell.old)


def _new_lines(cell: OutlineCell) -> str:
    """A step without the recordings of other devices."""
    if cell.new is None:
        return ""
    step, body = cell.new.node, cell.new.body
    recording = step.get("recording")
    if recording is None or not recording.is_block:
        return _span(step)
    opening = f"{step.line - len(step.above)}-{recording.line - (body is None)}"
    return f"{opening} {_span(body)}" if body else opening


def _span(node: Node) -> str:
    lines = lines_of(node)
    return f"{lines[0] - len(node.above)}-{lines[-1]}"


def _code(text: str) -> Markup:
    return Markup("<code>{}</code>").format(terminal_line(text))


def _prose(message: str) -> Markup:
    """The message as HTML, with what it has in backticks in code type."""
    parts = IN_BACKTICKS.split(terminal_text(message))
    return Markup().join(_code(part) if n % 2 else part for n, part in enumerate(parts))


def _printable(value: object) -> object:
    return terminal_text(value) if isinstance(value, str) and type(value) is not Markup else value
