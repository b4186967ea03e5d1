"""The cards of the HTML page: for each subject its findings, its steps by device and its files.

What the filters need to know of each card is found first. Its content is drawn only as the page is
written, so that the files of a whole repository are never in memory.
"""

from __future__ import annotations

import posixpath
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from migrate.analysis.outline import MARKS, Outline, OutlineCell, OutlineRow, mark_unplaced_value
from migrate.conversion import Options, kind_of
from migrate.findings import Location, Refusal
from migrate.lineage import ALL, TRAIL_SUFFIX, stem_of
from migrate.model.keyed import read_keyed_file
from migrate.model.platform import is_classifier
from migrate.phrasing import pluralize
from migrate.report.escape import escape_controls, escape_line, style_backticks
from migrate.report.listing import ReportEntry
from migrate.report.outcome import Outcome
from migrate.report.subjects import ReportSubject, find_outline, read_files
from migrate.source import Content, read

PAGE_MARKS: dict[str, str] = dict(MARKS.items())
PAGE_MARKS["rewritten"] = "A script or document names the new files"
# What happens outside a trail's steps, such as to a setting or a waypoint, shows in a finding.
_MARK_BY_CODE = {
    "verify-failed": "changed",
    "test-vanished": "changed",
    "retired-tool": "upgraded",
}


class Card:
    """A subject as the page shows it."""

    def __init__(self, outcome: Outcome, subject: ReportSubject) -> None:
        self._outcome = outcome
        self.subject = subject
        self.outline = find_outline(outcome, subject)
        self.dead_count = subject.dead_count
        self.marks = self._list_marks()
        self.keys = self._list_keys()  # for the device filter

    @property
    def state(self) -> str:
        """The class that gives the card its sign and its colour."""
        if self.subject.has_failed:
            return "failed"
        if self.subject.needs_a_look:
            return "look"
        return "fine"

    def draw(self) -> Markup:
        """Return the findings, and then an outline with the files, a patch, or the files."""
        subject, unit = self.subject, self.subject.unit
        patch = ""
        if self.outline is None and unit and unit.ok and unit.patch:
            patch = unit.patch().decode(errors="replace").replace("\r\n", "\n")
        sides = {}
        if not patch:
            files = read_files(self._outcome, subject)
            old_lines, new_lines = _list_noted_lines(subject)
            sides["Old"] = _list_panes(files.before, old_lines)
            sides["New"] = _list_panes(files.after, new_lines)
        template = load_templates().get_template("card.html")
        notes = _list_notes(subject)
        return Markup(
            template.render(
                subject=subject, notes=notes, outline=self.outline, sides=sides, patch=patch
            )
        )

    def _list_marks(self) -> list[str]:
        """Return the marks of the subject's steps and findings, in the order of the legend."""
        subject = self.subject
        marks: set[str | None] = set()
        if self.outline:
            marks.update(self.outline.marks)
        options = self._get_options(subject.path)
        for found in subject.findings:
            marks.add(_MARK_BY_CODE.get(found.code) or mark_unplaced_value(found, options))
        if self.dead_count:
            marks.add("will-not-run")
        if subject.unit and subject.unit.kind == "references" and subject.unit.ok:
            marks.add("rewritten")
        return [mark for mark in PAGE_MARKS if mark in marks]

    def _list_keys(self) -> list[str]:
        """Return the classifiers of the devices that run the subject, or that ran it.

        Where that is not known it is `all`, since a filter must not hide what a device runs.
        """
        subject, contents = self.subject, self._outcome.contents
        if self.outline:
            return _list_trail_keys(self.outline, self._get_options(subject.path))
        kind = kind_of(posixpath.basename(subject.path))
        if kind == "trails":
            keys = {_get_key_in_name(path, self._get_options(path)) for path in subject.old_paths}
            return sorted(keys)
        # A faulty result may have lost the very key of the device that the reader asks about.
        if kind and contents and subject.has_result and not subject.has_failed:
            return _list_body_keys(subject.path, contents.after(subject.path))
        return [ALL]

    def _get_options(self, path: str) -> Options:
        if self._outcome.contents and self.subject.unit:
            return self._outcome.contents.options_for(path)
        return Options()


# What the filters go by


def _list_trail_keys(outline: Outline, options: Options) -> list[str]:
    """Return the classifiers of a trail's columns and of its keys."""
    keys = {column.device or ALL for column in outline.columns}
    # A lone `blaze.yaml` or named trail has no device in its name, but may be for one platform.
    platforms = options.lineage.platforms_named(outline.offering_keys)
    if keys == {ALL} and platforms:
        keys = platforms
    return sorted(keys | outline.offering_keys)


def _get_key_in_name(path: str, options: Options) -> str:
    """Return the classifier that a trail file is named for, or else `all`."""
    name = posixpath.basename(path)
    is_device_file = name.endswith(TRAIL_SUFFIX) and is_classifier(stem_of(name), options)
    if is_device_file and not options.named:
        return stem_of(name)
    return ALL


def _list_body_keys(path: str, content: Content) -> list[str]:
    """Return the classifiers of a waypoint or an edge. A flat one serves every device."""
    if not isinstance(content, bytes):
        return [ALL]
    try:
        file = read_keyed_file(read(path, content))
    except Refusal:
        return [ALL]
    if file.is_keyed:
        return sorted(file.bodies)
    return [ALL]


# Findings and files


class CardNote(NamedTuple):
    """A finding on a card. It stands for those of the card's other files that say the same."""

    entry: ReportEntry
    places: str  # as in `trail.yaml:7, from ios.trail.yaml:3`


class FilePane(NamedTuple):
    """A whole file on a card."""

    path: str
    text: str
    noted_lines: list[int]  # those that findings point at


def _list_notes(subject: ReportSubject) -> list[CardNote]:
    """Return one note for each different message among a subject's findings."""
    alike = defaultdict(list)
    for entry in subject.entries:
        alike[entry.category.name, entry.finding.message].append(entry)
    return [CardNote(entries[0], _word_places(entries)) for entries in alike.values()]


def _word_places(entries: list[ReportEntry]) -> str:
    """Return where the entries point, and after that where they were in the old files."""
    current = []
    former = []
    for entry in entries:
        for line in (entry.place.line, *entry.other_lines):
            current.append(Location(entry.place.path, line))
        if entry.was_renamed:
            former.append(Location(entry.finding.path, entry.finding.line))
    words = _join_places(dict.fromkeys(current))
    if former:
        words += f", from {_join_places(former)}"
    return words


def _join_places(places: Iterable[Location]) -> str:
    """Name the places by file name alone: the card has the directory."""
    return ", ".join(f"{posixpath.basename(path)}:{line}" for path, line in places)


def _list_noted_lines(subject: ReportSubject) -> tuple[set[Location], set[Location]]:
    """Return the lines that findings point at, in the old files and in the new one."""
    old_lines, new_lines = set(), set()
    for entry in subject.entries:
        found = entry.finding
        if found.result:
            new_lines.add(found.result)
        # A finding about the new file alone has the same place twice.
        if found.result != (found.path, found.line):
            old_lines.add(Location(found.path, found.line))
    return old_lines, new_lines


def _list_panes(contents: Mapping[str, Content], noted: set[Location]) -> list[FilePane]:
    """Return a pane for each file that could be read."""
    panes = []
    for path, content in sorted(contents.items()):
        if isinstance(content, bytes):
            lines = [place.line for place in noted if place.path == path]
            panes.append(FilePane(path, _decode(content), sorted(lines)))
    return panes


def _decode(content: bytes) -> str:
    """Return a file's text, with its lines counted as the parser counts them."""
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


# Steps by device. A large repository has a hundred thousand cells, and a template would take
# several times as long over them.


def _format_row(row: OutlineRow) -> Markup:
    """Return a step's row of the table. One that the new file lacks is struck out."""
    heading = _escape(row.text)
    if row.kind != "step":
        heading = f"<i>{row.kind}</i> {heading}"
    if row.is_generated:
        heading += f" {_format_mark('generated')}"
    opening = "<tr>" if row.number else '<tr class="gone">'
    cells = "".join(map(_format_cell, row.cells))
    number = f'<td class="number">{row.number}</td>'
    return Markup(f'{opening}{number}<th scope="row">{heading}</th>{cells}</tr>')


def _format_cell(cell: OutlineCell | None) -> str:
    """Return a button that opens to the cell's lines in the old and the new file."""
    if cell is None:
        return "<td></td>"
    label = ""
    for mark, words in cell.marks.items():
        label += _format_mark(mark)
        if words:
            label += f"<small>{_escape(words)}</small>"
    attributes = f'data-old="{cell.old_lines}" data-new="{cell.new_lines}"'
    if not cell.has_calls:
        attributes += ' class="idle"'
    return f"<td><button {attributes}>{label or cell.runs}</button></td>"


def _format_mark(mark: str) -> str:
    return f'<b class="mark {mark}">{mark}</b>'


# Templates


@cache
def load_templates() -> Environment:
    """Return the templates of `page/`, which escape whatever they print."""
    environment = Environment(
        loader=PackageLoader(__package__, "page"),
        autoescape=True,
        finalize=_make_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters["row"] = _format_row
    environment.filters["prose"] = format_prose
    environment.filters["pluralize"] = pluralize
    environment.filters["quote"] = shlex.quote
    return environment


def format_code(text: str) -> Markup:
    """Return a path or a flag in code type."""
    return Markup("<code>{}</code>").format(escape_line(text))


def format_prose(message: str) -> Markup:
    """Return the message as HTML, with what it has in backticks in code type."""
    return Markup(style_backticks(escape_controls(message), code=format_code, prose=escape))


def _escape(text: str) -> str:
    return str(escape(escape_controls(text)))


def _make_printable(value: object) -> object:
    """Spell out the control characters in whatever a template prints, unless it is our markup."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return escape_controls(value)
    return value
