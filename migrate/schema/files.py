"""Find a file's faults: those of its data, in words, and those that lie in its text."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from migrate.conversion import kind_of
from migrate.findings import Finding, finding
from migrate.model.keyed import FLAT_KEYS, body_keys
from migrate.model.trail import format_of
from migrate.phrasing import find_closest
from migrate.schema.keyed import build_waypoint_shape, choose_edge_shape
from migrate.schema.shapes import Mismatch, Need, Shape, find_mismatches, nearest_key
from migrate.schema.trails import EARLY_TRAIL, LEGACY_TRAIL, UNIFIED_TRAIL
from migrate.source import TEMPLATE, Document, Flaw, Place, Unquoted, mapping, node_at

MAX_CODE_POINTS = 3 * 2**20
_LONGEST_QUOTED_VALUE = 40
_TRAIL_SHAPES = {"legacy": LEGACY_TRAIL, "early": EARLY_TRAIL, "unified": UNIFIED_TRAIL}


@dataclass(slots=True)
class FileFaults:
    """Where a file departs from what every release reads."""

    rejected: list[tuple[Place, str]] = field(default_factory=list)  # each with its message
    needs: list[tuple[Place, Need]] = field(default_factory=list)
    ignored: list[tuple[Place, Shape]] = field(default_factory=list)  # keys, with their mapping


def find_faults(document: Document, *, as_source: bool = False) -> FileFaults:
    """Return where the file departs from its format.

    The file's name says what it should hold. A source may be in a format that is converted.
    """
    kind = kind_of(document.name) or "trails"
    root = mapping(document.data)
    if kind == "waypoints":
        is_flat = as_source and not root.keys().isdisjoint((*FLAT_KEYS, "platforms"))
        return _sort_mismatches(find_mismatches(build_waypoint_shape(flat=is_flat), document.data))
    if kind != "trails":
        return _sort_mismatches(find_mismatches(choose_edge_shape(kind, root), document.data))
    shape = UNIFIED_TRAIL
    if as_source:
        shape = _TRAIL_SHAPES[format_of(document)]
    mismatches = find_mismatches(shape, document.data)
    faults = _sort_mismatches(found for found in mismatches if not _is_filled_in_later(found))
    # Trailblaze tells the format from the text, by a line that starts with `trail:`.
    if root.get("trail") and "\ntrail:" not in document.text and document.root["trail"].column:
        faults.rejected.append((("trail",), "`trail:` does not start at column 0. Move it there."))
    return faults


def report_rejected(document: Document, rejected: Iterable[tuple[Place, str]]) -> list[Finding]:
    """Return an `invalid-shape` finding for each place and message."""
    findings = []
    for place, message in rejected:
        findings.append(node_at(document, place).finding("invalid-shape", message))
    return findings


def advise_on_key(key: str, shape: Shape) -> str:
    """Return what to do with a key that a mapping of this shape does not read."""
    if shape.single:
        return "A call has one key: indent this to make it an argument, or start it with `-`."
    if key in shape.advice:
        return shape.advice[key]
    guess = find_closest(key, shape.fields, 0.75)
    if guess:
        return f"Did you mean `{guess}`?"
    return "Remove it, or make it a comment."


def _is_filled_in_later(mismatch: Mismatch) -> bool:
    """Return whether a trail's wrong value is a `{{NAME}}`, which is replaced before parsing."""
    value = mismatch.found
    if mismatch.kind != "wrong-value" or not isinstance(value, str):
        return False
    if mismatch.shape.holds is str:
        return TEMPLATE.search(value) is not None
    # Only a bare template can become a list or a mapping.
    return isinstance(value, Unquoted) and TEMPLATE.fullmatch(value) is not None


def _sort_mismatches(mismatches: Iterable[Mismatch]) -> FileFaults:
    faults = FileFaults()
    for kind, place, shape, found in mismatches:
        if kind == "need":
            faults.needs.append((place, found))
        elif kind == "breach":
            faults.rejected.append((place, found))
        elif kind == "wrong-value":
            faults.rejected.append((place, _describe_wrong_value(place, shape, found)))
        elif kind == "missing-key":
            message = f"{_describe_place(place)} has no `{found}`. Add it."
            faults.rejected.append(((*place, found), message))
        elif shape.closed:
            key = str(place[-1])
            message = f"Trailblaze rejects the key `{key}` here. {advise_on_key(key, shape)}"
            faults.rejected.append((place, message))
        else:
            faults.ignored.append((place, shape))
    return faults


def _describe_wrong_value(place: Place, shape: Shape, value: Any) -> str:
    """Return what the value must be, and how to write it."""
    key = nearest_key(place)
    if key is None:
        key = "key"
    pattern = shape.spelling
    if callable(pattern):
        pattern = pattern(key)
    # The pattern is split first, so that a key or a value may itself read KEY or VALUE.
    parts = [part.replace("KEY", key) for part in pattern.split("VALUE")]
    shown = value if _is_quotable(value) else "..."
    cause = f"must be {shape.expected}, not {_describe_value(value)}"
    if value is None:
        cause = f"is empty, and must be {shape.expected}"
    return f"{_describe_place(place)} {cause}. Write {shown.join(parts)}."


def _is_quotable(value: Any) -> bool:
    if not isinstance(value, str):
        return False
    return 0 < len(value) <= _LONGEST_QUOTED_VALUE and value.isprintable()


def _describe_value(value: Any) -> str:
    if isinstance(value, list):
        return "a list"
    if isinstance(value, dict):
        return "a mapping"
    if _is_quotable(value):
        return f"`{value}`"
    if value:
        return "this text"
    return '`""`'


def _describe_place(place: Place) -> str:
    match place:
        case ():
            return "The file"
        case (*_, str() as key):
            return f"`{key}`"
        case (*_, str() as key, int()):
            return f"This item of `{key}`"
    return "This item"


# The faults of the text


def describe_oversize(document: Document) -> str | None:
    """Return by how much the file, as it is saved, is past what Trailblaze reads, if it is."""
    size = len(document.text)
    if size > MAX_CODE_POINTS // 2:  # CRLF line ends can at most double it
        size = len(document.saved(document.text))
    if size <= MAX_CODE_POINTS:
        return None
    return f"{size:,} characters, and Trailblaze reads at most {MAX_CODE_POINTS:,}"


def report_flaws(document: Document, *, only_tags: bool = False) -> list[Finding]:
    """Return a finding for a byte order mark, each tab between tokens, and each harmful tag."""
    findings = []
    for flaw in document.flaws:
        if flaw.kind != "tag" and only_tags:
            continue
        if flaw.kind == "tag" and not _is_harmful(flaw, document):
            continue
        found = finding("invalid-yaml", document.path, flaw.line, flaw.message, flaw.column)
        findings.append(found)
    return findings


def _is_harmful(tag: Flaw, document: Document) -> bool:
    """Return whether a tag is in a unified step, which rejects it, or garbles a tool's argument."""
    keys = _find_keys_around(tag, document)
    if isinstance(document.data, list):
        return "tools" in keys[:-1] or "maestro" in keys or "postcondition" in keys[:-1]
    kind = kind_of(document.name)
    if kind == "waypoints" or not keys:
        return False
    if kind in ("shortcuts", "trailheads"):
        return keys[0] == "tools" or keys[0] in body_keys(mapping(document.data))
    return keys[0] in ("trail", "trailhead")


def _find_keys_around(flaw: Flaw, document: Document) -> list[str]:
    """Return the keys that lead from the root to a flaw."""
    keys: list[str] = []
    node = document.root
    while True:
        started = [child for child in node.children if child.start <= flaw.start]
        if not started:
            return keys
        node = started[-1]
        if node.key:
            keys.append(node.key)
