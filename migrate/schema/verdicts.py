"""Say whether a file loads: on any release, on the target, as a source, and as a result."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from migrate.conversion import Options, kind_of
from migrate.findings import Finding, Refusal, finding
from migrate.model.keyed import FLAT_KEYS, body_keys
from migrate.model.trail import format_of
from migrate.phrasing import find_closest
from migrate.releases import RELEASES, Release, list_judging_releases, name_trailblaze
from migrate.schema.keyed import KEYED_BODIES, build_waypoint_shape, choose_edge_shape
from migrate.schema.shapes import Mismatch, Need, Shape, find_mismatches, find_nearest_key
from migrate.schema.trails import EARLY_TRAIL, LEGACY_TRAIL, UNIFIED_TRAIL
from migrate.source import (
    TEMPLATE,
    Document,
    Editor,
    Flaw,
    Node,
    Place,
    Unquoted,
    mapping,
    node_at,
    sequence,
)

MAX_CODE_POINTS = 3 * 2**20
_LONGEST_QUOTED_VALUE = 40
_TRAIL_SHAPES = {"legacy": LEGACY_TRAIL, "early": EARLY_TRAIL, "unified": UNIFIED_TRAIL}
# With no target named, the format that Trailblaze adopted and never shipped counts as a release.
_ADOPTED_FORMAT = RELEASES[0]._replace(keyed_bodies=True)
_SPACES = re.compile(" *")


@dataclass(slots=True)
class _FileFaults:
    """Where a file departs from what every release reads."""

    rejected: list[tuple[Place, str]] = field(default_factory=list)  # each with its message
    needs: list[tuple[Place, Need]] = field(default_factory=list)
    ignored: list[tuple[Place, Shape]] = field(default_factory=list)  # keys, with their mapping


# Any file


def find_rejections(document: Document, *, as_source: bool = False) -> list[Finding]:
    """Return why no release loads the file. A source is judged as the format that it is in."""
    faults = _find_faults(document, as_source=as_source)
    findings = _report_flaws(document) + _report_rejected(document, faults.rejected)
    size = _describe_oversize(document)
    if size:
        findings.append(finding("too-large", document.path, 1, f"The file has {size}. Split it."))
    return findings


def find_unsupported(document: Document, options: Options) -> list[Finding]:
    """Return a `will-not-run` finding for each part of the file's form that the target lacks."""
    return [found for _, found in find_unmet_needs(document, options)]


def find_unmet_needs(document: Document, options: Options) -> list[tuple[Need, Finding]]:
    """Return the findings of `find_unsupported`, each with the need that is not met."""
    unmet = []
    for place, need in _find_unmet(_find_faults(document, as_source=True), options):
        if need.otherwise != "ignored":
            unmet.append((need, _report_need(document, place, need, options)))
    return unmet


def find_ignored_keys(document: Document, options: Options) -> list[Finding]:
    """Return an `ignored-key` finding for each key that the target passes over."""
    faults = _find_faults(document)
    messages = {}
    for place, shape in faults.ignored:
        key = str(place[-1])
        messages[place] = f"Trailblaze ignores `{key}` here. {_advise_on_key(key, shape)}"
    for place, need in _find_unmet(faults, options):
        messages.pop(place, None)  # the need says more about it, here or in `find_unsupported`
        if need.otherwise == "ignored":
            messages[place] = _describe_need(need, options)
    findings = []
    for place, message in messages.items():
        findings.append(node_at(document, place).finding("ignored-key", message))
    return findings


# A source. What did not load in it must stay out of the result, which serves more devices.


def require_loading(document: Document) -> None:
    """Raise Refusal with each bad value and harmful tag, if the file has any.

    A BOM or a tab is no reason, since writing the file anew mends it.
    """
    findings = _report_bad_values(document) + _report_flaws(document, only_tags=True)
    if findings:
        raise Refusal(*findings)


def explain_refusal(refusal: Refusal, document: Document) -> Refusal:
    """Return a refusal that names every bad value of the file, or the given one if none is bad.

    A reader stops at the first bad value, and does not know how it should be written.
    """
    findings = _report_bad_values(document)
    if findings:
        return Refusal(*findings)
    return refusal


def make_loadable(document: Document) -> Document:
    """Return a legacy trail without its YAML tags, which a unified step may not have.

    Raises Refusal with each bad value.
    """
    require_loading(document)
    if "{{" in document.text:
        _refuse_templated_recordables(document)
    tags = [flaw for flaw in document.flaws if flaw.kind == "tag"]
    if not tags:
        return document
    editor = Editor(document)
    for tag in tags:
        spaces = _SPACES.match(document.text, tag.end)
        assert spaces
        editor.splice(tag.start, spaces.end(), "")
    return editor.changed()


def find_separable_faults(document: Document) -> dict[Node, str]:
    """Return the parts that kept a legacy trail from loading and that it can do without, and why.

    There are none if nothing of the trail would be left.
    """
    rejected = _find_faults(document, as_source=True).rejected
    bad_places = {place for place, _ in rejected}
    messages: dict[Place, str] = {}
    for place, message in rejected:
        part = _find_separable_part(place, document, bad_places)
        if part:
            messages.setdefault(part, message)
    items = {(index,) for index in range(len(document.data))}
    if items.issubset(messages):
        return {}
    return {node_at(document, part): message for part, message in messages.items()}


def _report_bad_values(document: Document) -> list[Finding]:
    return _report_rejected(document, _find_faults(document, as_source=True).rejected)


def _refuse_templated_recordables(document: Document) -> None:
    """Raise Refusal if the `recordable` of a step is a `{{NAME}}`."""
    message = (
        "`recordable` comes from the environment, and in a unified trail `false` "
        "rejects a step that has a recording. Write `true` or `false`."
    )
    rejected = []
    for item_index, item in enumerate(document.data):
        for step_index, step in enumerate(sequence(mapping(item).get("prompts"))):
            if TEMPLATE.search(mapping(step).get("recordable", "")):
                rejected.append(((item_index, "prompts", step_index, "recordable"), message))
    if rejected:
        raise Refusal(*_report_rejected(document, rejected))


def _find_separable_part(place: Place, document: Document, bad_places: set[Place]) -> Place | None:
    """Return the smallest part around a bad value that the trail can do without, if any."""
    match place:
        case (_, "config", "metadata", str(), *_):
            metadata = place[:3]
            for key in node_at(document, metadata).data:
                if (*metadata, key) not in bad_places:
                    return place[:4]  # a sound key stays, so only the bad one goes
            return metadata
        case (_, "config" | "trailhead", str() as key, *_) if key != "step":
            return place[:3]
        case (_, "prompts", _, "recordable" | "maxRetries" | "recording" | "postcondition", *_):
            return place[:4]
        case (_, "tools", *_):
            return place[:1]
    return None


# A result


def load_failures(before: Sequence[Document], after: Document, options: Options) -> list[Finding]:
    """Return why the target would not load a result of the sources `before`."""
    faults = _find_faults(after)
    causes = _report_rejected(after, faults.rejected)
    for place, need in _find_stopping_needs(before, after, faults, options):
        causes.append(_report_need(after, place, need, options))
    causes += _report_flaws(after)
    size = _describe_oversize(after)
    if size:
        causes.append(after.root.finding("too-large", f"It has {size}. Split it."))
    failures = []
    for cause in causes:
        message = f"Trailblaze would not load the result. {cause.message}"
        failures.append(replace(cause, code="verify-failed", message=message))
    return failures


def find_source_faults(
    before: Sequence[Document], after: Document, options: Options
) -> list[Finding]:
    """Return the `load_failures` that the sources' author can mend, each at its source's line."""
    faults = _find_faults(after)
    # A conversion may move a value, but keeps its key.
    bad_keys = {find_nearest_key(place) for place, _ in faults.rejected}
    needs = {need for _, need in _find_stopping_needs(before, after, faults, options)}
    findings: list[Finding] = []
    for source in before:
        if not isinstance(source.data, dict):
            continue  # a legacy trail, which was checked before it was merged
        own = _find_faults(source, as_source=True)
        for place, message in own.rejected:
            if find_nearest_key(place) in bad_keys:
                findings.append(node_at(source, place).finding("invalid-shape", message))
        for place, need in own.needs:
            if need in needs:
                findings.append(_report_need(source, place, need, options))
        findings += _report_flaws(source, only_tags=True)
    size = _describe_oversize(after)
    if size:
        message = f"The converted file would have {size}. Split the test into shorter ones."
        findings.append(finding("too-large", before[0].path, 1, message))
    return findings


def _find_stopping_needs(
    before: Sequence[Document], after: Document, faults: _FileFaults, options: Options
) -> list[tuple[Place, Need]]:
    """Return the unmet needs that keep a result from loading.

    A shortcut or trailhead serves only itself, so a need that it had before does no new harm.
    """
    unmet = _find_unmet(faults, options)
    excused: set[Need] = set()
    if unmet and kind_of(after.name) in ("shortcuts", "trailheads"):
        for source in before:
            for _, need in _find_faults(source).needs:
                excused.add(need)
    stopping = []
    for place, need in unmet:
        if _is_error(need, options) and need not in excused:
            stopping.append((place, need))
    return stopping


# What a file needs of a release


def _find_unmet(faults: _FileFaults, options: Options) -> list[tuple[Place, Need]]:
    """Return the file's needs that the target does not meet, each with its place.

    With no target named, one release must meet all that would otherwise refuse the file: it does
    not help that 2026.07 loads one part and 2026.10 another. So the closest release judges those.
    """
    if not faults.needs:
        return []
    releases = list_judging_releases(options.runs_on)
    if not options.target:
        releases = (_ADOPTED_FORMAT, *releases)
    firm_needs = {need for _, need in faults.needs if need.otherwise == "refused"}

    def count_unmet(release: Release) -> int:
        return sum(not need.is_met(release) for need in firm_needs)

    closest = min(releases, key=count_unmet)
    unmet = []
    for place, need in faults.needs:
        if need is KEYED_BODIES and options.in_trailmap:
            continue  # it runs as a script, of which `edge_scripts` says what there is to say
        judged_by = releases
        if need in firm_needs:
            judged_by = (closest,)
        if not any(map(need.is_met, judged_by)):
            unmet.append((place, need))
    return unmet


def _is_error(need: Need, options: Options) -> bool:
    """Return whether an unmet need is an error, and not only a warning."""
    if need is KEYED_BODIES and options.keyed_bodies:
        return False
    return need.otherwise == "refused"


def _report_need(document: Document, place: Place, need: Need, options: Options) -> Finding:
    found = node_at(document, place).finding("will-not-run", _describe_need(need, options))
    if _is_error(need, options):
        return found
    return replace(found, severity="warning")


def _describe_need(need: Need, options: Options) -> str:
    return f"{name_trailblaze(options.runs_on)} {need.lack}. {need.way_out}."


# The faults of the data


def _find_faults(document: Document, *, as_source: bool = False) -> _FileFaults:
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
    mismatches = []
    for mismatch in find_mismatches(shape, document.data):
        if not _is_filled_in_later(mismatch):
            mismatches.append(mismatch)
    faults = _sort_mismatches(mismatches)
    # Trailblaze tells the format from the text, by a line that starts with `trail:`.
    if root.get("trail") and "\ntrail:" not in document.text and document.root["trail"].column:
        faults.rejected.append((("trail",), "`trail:` does not start at column 0. Move it there."))
    return faults


def _report_rejected(document: Document, rejected: Iterable[tuple[Place, str]]) -> list[Finding]:
    """Return an `invalid-shape` finding for each place and message."""
    findings = []
    for place, message in rejected:
        findings.append(node_at(document, place).finding("invalid-shape", message))
    return findings


def _advise_on_key(key: str, shape: Shape) -> str:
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


def _sort_mismatches(mismatches: Iterable[Mismatch]) -> _FileFaults:
    """Return the mismatches, grouped by what Trailblaze does about each."""
    faults = _FileFaults()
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
        elif shape.closed:  # what is left is an unknown key
            key = str(place[-1])
            message = f"Trailblaze rejects the key `{key}` here. {_advise_on_key(key, shape)}"
            faults.rejected.append((place, message))
        else:
            faults.ignored.append((place, shape))
    return faults


def _describe_wrong_value(place: Place, shape: Shape, value: Any) -> str:
    """Return what the value must be, and how to write it."""
    key = find_nearest_key(place)
    if key is None:
        key = "key"
    pattern = shape.spelling
    if callable(pattern):
        pattern = pattern(key)
    # The pattern is split first, so that a key or a value may itself read KEY or VALUE.
    parts = [part.replace("KEY", key) for part in pattern.split("VALUE")]
    shown = value if _is_quotable(value) else "..."
    spelling = shown.join(parts)
    cause = f"must be {shape.expected}, not {_describe_value(value)}"
    if value is None:
        cause = f"is empty, and must be {shape.expected}"
    return f"{_describe_place(place)} {cause}. Write {spelling}."


def _is_quotable(value: Any) -> bool:
    """Return whether the value is a short line of text, which a message can show."""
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


def _describe_oversize(document: Document) -> str | None:
    """Return by how much the file, as it is saved, is past what Trailblaze reads, if it is."""
    size = len(document.text)
    if size > MAX_CODE_POINTS // 2:  # CRLF line ends can at most double it
        size = len(document.saved(document.text))
    if size <= MAX_CODE_POINTS:
        return None
    return f"{size:,} characters, and Trailblaze reads at most {MAX_CODE_POINTS:,}"


def _report_flaws(document: Document, *, only_tags: bool = False) -> list[Finding]:
    """Return a finding for a byte order mark, each tab between tokens, and each harmful tag."""
    findings = []
    for flaw in document.flaws:
        if only_tags and flaw.kind != "tag":
            continue
        if flaw.kind == "tag" and not _is_harmful(flaw, document):
            continue
        found = finding("invalid-yaml", document.path, flaw.line, flaw.message, flaw.column)
        findings.append(found)
    return findings


def _is_harmful(tag: Flaw, document: Document) -> bool:
    """Return whether a tag is in a unified step, which rejects it, or garbles a tool's argument."""
    keys = _find_keys_around(tag, document)
    if isinstance(document.data, list):  # a legacy trail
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
