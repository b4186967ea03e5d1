"""One page that stands alone: the verdict, the breaks, and each trail as steps by device.

The templates, the style sheet and the script are in `page/`.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from migrate.analysis.outline import MARKS, Outline, OutlineCell
from migrate.findings import Finding, Location
from migrate.phrasing import pluralize
from migrate.proof.places import lines_of
from migrate.report.escape import escape_controls, escape_line, style_backticks
from migrate.report.listing import ReportEntry, group_findings
from migrate.report.outcome import Outcome
from migrate.report.subjects import ReportSubject, list_marks, list_subjects, read_outline
from migrate.report.summary import NOUNS, suggest_commands, word_alarms, word_outlook, word_summary
from migrate.report.verdict import reach_verdict
from migrate.source import Node

_MAX_OPEN_CARDS = 25  # more would only make the page slow to appear


@dataclass(frozen=True)
class Card:
    """What the page shows of one subject. It has whole files or a patch, and never both."""

    subject: ReportSubject
    outline: Outline | None = None
    before: dict[str, str] = field(default_factory=dict)  # texts by path
    after: dict[str, str] = field(default_factory=dict)
    patch: str = ""

    @property
    def title(self) -> str:
        """The card's heading. A unit that was not converted goes by files that exist."""
        unit = self.subject.unit
        if unit is None or self.subject.has_result or unit.path in unit.sources:
            return self.subject.path
        return posixpath.commonpath(unit.sources) or ", ".join(unit.sources)

    @property
    def paths(self) -> list[str]:
        """The paths by which the filter finds it."""
        if self.subject.unit is None:
            return [self.subject.path]
        return [self.subject.path, *self.subject.unit.sources]

    @property
    def devices(self) -> list[str]:
        """The devices by which the filter finds it."""
        if self.outline:
            return [column.device for column in self.outline.columns]
        if self.subject.unit:
            return list(self.subject.unit.devices)
        return []

    @property
    def marks(self) -> list[str]:
        if self.outline is None:
            return []
        return list_marks(self.outline)

    @property
    def notes(self) -> list[tuple[ReportEntry, str]]:
        """Each entry with its places. Entries of several files that say the same are one."""
        alike = defaultdict(list)
        for entry in self.subject.entries:
            alike[entry.category.name, entry.finding.message].append(entry)
        return [(entries[0], _word_places(entries)) for entries in alike.values()]


def render(outcome: Outcome) -> str:
    """Return the page."""
    groups = group_findings(outcome)
    subjects = list_subjects(outcome, groups)
    assets = files(__package__) / "page"
    template = _create_environment().get_template("page.html")
    return template.render(
        outcome=outcome,
        verdict=reach_verdict(outcome),
        summary=word_summary(outcome),
        # These sentences are ours, and `_format_code` escapes the paths in them.
        alarms=list(map(Markup, word_alarms(outcome, _format_code))),
        outlook=Markup(word_outlook(outcome, _format_code)),
        groups=groups,
        commands=suggest_commands(outcome),
        subjects=subjects,
        # One at a time, so that only one trail's parsed files are in memory.
        cards=(_build_card(outcome, subject) for subject in subjects),
        open_cards=_MAX_OPEN_CARDS,
        has_grids=any(read_outline(outcome, subject) for subject in subjects),
        marks=MARKS,
        nouns=NOUNS,
        style=Markup((assets / "page.css").read_text("utf-8")),
        script=Markup((assets / "page.js").read_text("utf-8")),
    )


def _create_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "page"),
        autoescape=True,
        finalize=_make_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["old_lines"] = _list_old_lines
    environment.filters["new_lines"] = _list_new_lines
    environment.filters["prose"] = _format_message
    environment.filters["pluralize"] = pluralize
    return environment


def _build_card(outcome: Outcome, subject: ReportSubject) -> Card:
    """Return a card with the best that can be shown: an outline, a patch, or whole files."""
    outline = read_outline(outcome, subject)
    if outline:
        before = {source.path: source.text for source in outline.before}
        return Card(subject, outline, before, after={subject.path: outline.result.text})

    unit, contents = subject.unit, outcome.contents
    if unit and unit.ok and unit.patch:
        return Card(subject, patch=_decode(unit.patch()))
    if unit is None or contents is None:
        return Card(subject)
    before = _read_texts(contents.before, unit.sources)
    if not subject.has_result:
        return Card(subject, before=before)
    return Card(subject, before=before, after=_read_texts(contents.after, [unit.path]))


def _read_texts(read: Callable[[str], bytes | Finding], paths: Iterable[str]) -> dict[str, str]:
    """Return the text of each file that can be read."""
    texts = {}
    for path in paths:
        content = read(path)
        if isinstance(content, bytes):
            texts[path] = _decode(content)
    return texts


def _decode(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _word_places(entries: list[ReportEntry]) -> str:
    """Return the entries' places, as in `trail.yaml:7, from ios.trail.yaml:3`."""
    current = []
    former = []
    for entry in entries:
        for line in (entry.place.line, *entry.other_lines):
            current.append(Location(entry.place.path, line))
        if entry.has_moved:
            former.append(Location(entry.finding.path, entry.finding.line))
    words = _join_places(dict.fromkeys(current))
    if former:
        words += f", from {_join_places(former)}"
    return words


def _join_places(places: Iterable[Location]) -> str:
    """Name the places by file name alone: the card has the directory."""
    return ", ".join(f"{posixpath.basename(path)}:{line}" for path, line in places)


def _list_old_lines(cell: OutlineCell) -> str:
    """Return the lines of the old file that a cell opens to, as in `3-9 12-15`."""
    return " ".join(_format_span(step.node) for step in cell.old)


def _list_new_lines(cell: OutlineCell) -> str:
    """Return the lines of the cell's new step, without the recordings of other devices."""
    if cell.new is None:
        return ""
    step, body = cell.new.node, cell.new.body
    recording = step.get("recording")
    if recording is None or not recording.is_block:
        return _format_span(step)
    first = step.line - len(step.above)
    if body is None:
        return f"{first}-{recording.line - 1}"
    return f"{first}-{recording.line} {_format_span(body)}"


def _format_span(node: Node) -> str:
    """Return a node's first and last line, with the comments above it."""
    lines = lines_of(node)
    return f"{lines[0] - len(node.above)}-{lines[-1]}"


def _format_code(text: str) -> Markup:
    return Markup("<code>{}</code>").format(escape_line(text))


def _format_message(message: str) -> Markup:
    """Return the message as HTML, with what it has in backticks in code type."""
    return Markup(style_backticks(escape_controls(message), code=_format_code, prose=escape))


def _make_printable(value: object) -> object:
    """Spell out the control characters in whatever a template prints, unless it is our markup."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return escape_controls(value)
    return value
