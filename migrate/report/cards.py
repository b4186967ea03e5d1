"""The cards of the HTML page: for each subject its findings, its steps by device and its files.

A card is drawn from the files' bytes, which means parsing them again, so workers share the job.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from migrate.analysis.outline import MARKS, DeviceStep, Outline, OutlineCell, OutlineRow
from migrate.conversion import KINDS, Options, kind_of
from migrate.findings import Location, Refusal
from migrate.lineage import ALL, TRAIL_SUFFIX, stem_of
from migrate.model.keyed import read_keyed_file
from migrate.model.platform import is_classifier
from migrate.phrasing import pluralize
from migrate.proof.places import lines_of
from migrate.report.escape import escape_controls, escape_line, style_backticks
from migrate.report.listing import ReportEntry
from migrate.report.outcome import Outcome
from migrate.report.subjects import (
    ReportSubject,
    SubjectFiles,
    list_marks,
    outline_files,
    read_files,
)
from migrate.source import Content, Node, read
from migrate.workspace.workers import run_all

PAGE_MARKS: dict[str, str] = dict(MARKS.items())
PAGE_MARKS["rewritten"] = "A script or document now names the new files"
# What happens outside a trail's steps, such as to a setting or a waypoint, shows in a finding.
_MARK_BY_CODE = {
    "verify-failed": "changed",
    "test-vanished": "changed",
    "retired-tool": "upgraded",
    "kept-as-comment": "dropped",
    "value-lost": "dropped",
}
_DEFAULT_OPTIONS = Options()
_CARDS_PER_BATCH = 25  # so that a page of under 150 cards starts no worker


class CardInput(NamedTuple):
    """All that a card is drawn from. It can be sent to a worker."""

    subject: ReportSubject
    files: SubjectFiles
    patch: bytes
    options: Mapping[str, Options]  # of each of the subject's files


class Card(NamedTuple):
    """A card's content as HTML, and what the filters need to know of it."""

    body: Markup
    marks: list[str]
    keys: list[str]  # the classifiers of the devices that run it; `all` if any device may
    has_grid: bool


def draw_cards(outcome: Outcome, subjects: Sequence[ReportSubject]) -> list[Card]:
    """Return a card for each subject."""
    inputs = [_read_input(outcome, subject) for subject in subjects]
    batches = []
    for start in range(0, len(inputs), _CARDS_PER_BATCH):
        batches.append(inputs[start : start + _CARDS_PER_BATCH])
    jobs = outcome.contents.jobs if outcome.contents else None

    cards = {}
    for batch, drawn in run_all(_draw_batch, batches, jobs):
        for source, card in zip(batch, drawn, strict=True):
            cards[source.subject.path] = card
    return [cards[subject.path] for subject in subjects]


def _draw_batch(batch: Sequence[CardInput]) -> list[Card]:
    return list(map(_draw_card, batch))


def _draw_card(source: CardInput) -> Card:
    """Return a card with the best that can be shown: an outline, a patch, or whole files."""
    subject = source.subject
    outline = outline_files(subject, source.files, source.options.__getitem__)
    before: dict[str, str] = {}
    after: dict[str, str] = {}
    patch = ""
    if outline:
        before = {document.path: document.text for document in outline.before}
        after = {subject.path: outline.result.text}
    elif source.patch:
        patch = _decode(source.patch)
    else:
        before, after = _decode_all(source.files.before), _decode_all(source.files.after)

    old_lines, new_lines = _list_noted_lines(subject)
    template = load_templates().get_template("card.html")
    body = template.render(
        notes=_list_notes(subject),
        outline=outline,
        sides={"Old": _list_panes(before, old_lines), "New": _list_panes(after, new_lines)},
        patch=patch,
    )
    marks = _list_card_marks(subject, outline)
    return Card(Markup(body), marks, _list_keys(source, outline), outline is not None)


def _list_keys(source: CardInput, outline: Outline | None) -> list[str]:
    """Return the classifiers of the devices that run a subject, or that ran it.

    Where that is not known it is `all`, since a filter must not hide what a device runs.
    """
    subject = source.subject
    if outline:
        return _list_trail_keys(outline, source.options[subject.path])
    kind = kind_of(posixpath.basename(subject.path))
    if kind == "trails":
        return sorted({_get_key_in_name(path, source.options[path]) for path in subject.old_paths})
    content = source.files.after.get(subject.path)
    # A faulty result may have lost the very key of the device that the reader asks about.
    if kind and isinstance(content, bytes) and not subject.has_failed:
        return _list_body_keys(subject.path, content)
    return [ALL]


def _get_key_in_name(path: str, options: Options) -> str:
    """Return the classifier that a trail file is named for, or else `all`."""
    name = posixpath.basename(path)
    is_device_file = name.endswith(TRAIL_SUFFIX) and is_classifier(stem_of(name), options)
    if is_device_file and not options.named:
        return stem_of(name)
    return ALL


def _read_input(outcome: Outcome, subject: ReportSubject) -> CardInput:
    """Gather what a worker needs for a subject's card, and read only the files that it shows."""
    unit = subject.unit
    options = dict.fromkeys([subject.path, *subject.old_paths], _DEFAULT_OPTIONS)
    if unit is None:
        return CardInput(subject, SubjectFiles({}, {}), b"", options)
    if outcome.contents and unit.kind == "trails":
        options = {path: outcome.contents.options_for(path) for path in options}

    # `split` makes legacy trails, which have no outline.
    gets_outline = subject.is_trail_with_result and outcome.command != "split" and outcome.contents
    patch = b""
    if unit.ok and unit.patch and not gets_outline:
        patch = unit.patch()
    files = SubjectFiles({}, {})
    if not patch or unit.kind in KINDS:  # a pack's patch is all that its card needs
        files = read_files(outcome, subject)
    # The function that makes the patch holds the whole plan, which no worker needs.
    subject = replace(subject, unit=replace(unit, patch=None))
    return CardInput(subject, files, patch, options)


# What the filters go by


def _list_trail_keys(outline: Outline, options: Options) -> list[str]:
    keys = {column.device or ALL for column in outline.columns}
    # A lone `blaze.yaml` or named trail has no device in its name, but may be for one platform.
    platforms = options.lineage.platforms_named(outline.offering_keys)
    if keys == {ALL} and platforms:
        keys = platforms
    return sorted(keys | outline.offering_keys)


def _list_body_keys(path: str, content: bytes) -> list[str]:
    """Return the classifiers of a waypoint or an edge. A flat one serves every device."""
    try:
        file = read_keyed_file(read(path, content))
    except Refusal:
        return [ALL]
    if file.is_keyed:
        return sorted(file.bodies)
    return [ALL]


def _list_card_marks(subject: ReportSubject, outline: Outline | None) -> list[str]:
    """Return what the migration did to a subject, in the order of the legend."""
    marks: set[str] = set()
    if outline:
        marks.update(list_marks(outline))
    for found in subject.findings:
        if found.code in _MARK_BY_CODE:
            marks.add(_MARK_BY_CODE[found.code])
    if subject.unit and subject.unit.kind == "references" and subject.unit.ok:
        marks.add("rewritten")
    return [mark for mark in PAGE_MARKS if mark in marks]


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


def _list_panes(texts: Mapping[str, str], noted: set[Location]) -> list[FilePane]:
    panes = []
    for path, text in texts.items():
        lines = sorted(place.line for place in noted if place.path == path)
        panes.append(FilePane(path, text, lines))
    return panes


def _decode_all(contents: Mapping[str, Content]) -> dict[str, str]:
    """Return the text of each file that could be read."""
    texts = {}
    for path, content in contents.items():
        if isinstance(content, bytes):
            texts[path] = _decode(content)
    return texts


def _decode(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


# Steps by device. A large repository has a hundred thousand cells, and a template would take
# several times as long over them.


def _format_row(row: OutlineRow) -> Markup:
    heading = _escape(row.text)
    if row.step.kind != "step":
        heading = f"<i>{row.step.kind}</i> {heading}"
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
    old_lines = " ".join(map(_list_own_lines, cell.old))
    new_lines = _list_own_lines(cell.new) if cell.new else ""
    attributes = f'data-old="{old_lines}" data-new="{new_lines}"'
    if cell.new is None or not cell.new.calls:
        attributes += ' class="idle"'
    return f"<td><button {attributes}>{label or cell.runs}</button></td>"


def _format_mark(mark: str) -> str:
    return f'<b class="mark {mark}">{mark}</b>'


def _list_own_lines(step: DeviceStep) -> str:
    """Return a step's lines without the recordings of other devices, as in `3-9 12-15`."""
    whole = _find_span(step.node)
    spans = []
    start = whole.start
    for other in map(_find_span, step.list_other_recordings()):
        if other.start > start:
            spans.append(f"{start}-{other.start - 1}")
        start = other.stop
    if start < whole.stop:
        spans.append(f"{start}-{whole.stop - 1}")
    return " ".join(spans)


@lru_cache(maxsize=64)  # each cell of a row asks for the same step and recordings
def _find_span(node: Node) -> range:
    """Return the numbers of a node's lines, with the comments above it."""
    lines = lines_of(node)
    return range(lines.start - len(node.above), lines.stop)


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
