"""Say whether a file loads: on any release, on the target, as a source, and as a result."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from migrate.conversion import Options, kind_of
from migrate.findings import Finding, Refusal, finding
from migrate.releases import RELEASES, Release, list_judging_releases, name_trailblaze
from migrate.schema.files import (
    FileFaults,
    advise_on_key,
    describe_oversize,
    find_faults,
    report_flaws,
    report_rejected,
)
from migrate.schema.keyed import KEYED_BODIES
from migrate.schema.shapes import Need, nearest_key
from migrate.source import TEMPLATE, Document, Editor, Node, Place, mapping, node_at, sequence

# With no target named, the format that Trailblaze adopted and never shipped counts as a release.
_ADOPTED_FORMAT = RELEASES[0]._replace(keyed_bodies=True)
_SPACES = re.compile(" *")


# Any file


def rejections(document: Document, *, as_source: bool = False) -> list[Finding]:
    """Return why no release loads the file. A source is judged as the format that it is in."""
    faults = find_faults(document, as_source=as_source)
    findings = report_flaws(document) + report_rejected(document, faults.rejected)
    size = describe_oversize(document)
    if size:
        findings.append(finding("too-large", document.path, 1, f"The file has {size}. Split it."))
    return findings


def unsupported(document: Document, options: Options) -> list[Finding]:
    """Return a `will-not-run` finding for each part of the file's form that the target lacks."""
    return [found for _, found in find_unmet_needs(document, options)]


def find_unmet_needs(document: Document, options: Options) -> list[tuple[Need, Finding]]:
    """Return the findings of `unsupported`, each after what it asks of the release."""
    unmet = []
    for place, need in _find_unmet(find_faults(document, as_source=True), options):
        if need.otherwise != "ignored":
            unmet.append((need, _report_need(document, place, need, options)))
    return unmet


def ignored_keys(document: Document, options: Options) -> list[Finding]:
    """Return an `ignored-key` finding for each key that the target passes over."""
    faults = find_faults(document)
    messages = {}
    for place, shape in faults.ignored:
        key = str(place[-1])
        messages[place] = f"Trailblaze ignores `{key}` here. {advise_on_key(key, shape)}"
    for place, need in _find_unmet(faults, options):
        messages.pop(place, None)  # the need says more about it, here or in `unsupported`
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
    findings = _report_bad_values(document) + report_flaws(document, only_tags=True)
    if findings:
        raise Refusal(*findings)


def explained(refusal: Refusal, document: Document) -> Refusal:
    """Return a refusal with every bad value and its right spelling; the given one if none is bad.

    A reader stops at its first obstacle, and knows less about it.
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
    rejected = find_faults(document, as_source=True).rejected
    bad_places = {place for place, _ in rejected}
    messages: dict[Place, str] = {}
    for place, message in rejected:
        part = _find_separable_part(place, document, bad_places)
        if part:
            messages.setdefault(part, message)
    if all((index,) in messages for index in range(len(document.data))):
        return {}
    return {node_at(document, part): message for part, message in messages.items()}


def _report_bad_values(document: Document) -> list[Finding]:
    return report_rejected(document, find_faults(document, as_source=True).rejected)


def _refuse_templated_recordables(document: Document) -> None:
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
        raise Refusal(*report_rejected(document, rejected))


def _find_separable_part(place: Place, document: Document, bad_places: set[Place]) -> Place | None:
    """Return the smallest part around a bad value that the trail can do without, if any."""
    match place:
        case (_, "config", "metadata", str(), *_):
            metadata = place[:3]
            if all((*metadata, key) in bad_places for key in node_at(document, metadata).data):
                return metadata
            return place[:4]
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
    faults = find_faults(after)
    causes = report_rejected(after, faults.rejected)
    for place, need in _find_stopping_needs(before, after, faults, options):
        causes.append(_report_need(after, place, need, options))
    causes += report_flaws(after)
    size = describe_oversize(after)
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
    faults = find_faults(after)
    # A conversion may move a value, but keeps its key.
    bad_keys = {nearest_key(place) for place, _ in faults.rejected}
    needs = {need for _, need in _find_stopping_needs(before, after, faults, options)}
    findings: list[Finding] = []
    for source in before:
        if not isinstance(source.data, dict):
            continue  # a legacy trail, which was checked before it was merged
        own = find_faults(source, as_source=True)
        for place, message in own.rejected:
            if nearest_key(place) in bad_keys:
                findings.append(node_at(source, place).finding("invalid-shape", message))
        for place, need in own.needs:
            if need in needs:
                findings.append(_report_need(source, place, need, options))
        findings += report_flaws(source, only_tags=True)
    size = describe_oversize(after)
    if size:
        message = f"The converted file would have {size}. Split the test into shorter ones."
        findings.append(finding("too-large", before[0].path, 1, message))
    return findings


def _find_stopping_needs(
    before: Sequence[Document], after: Document, faults: FileFaults, options: Options
) -> list[tuple[Place, Need]]:
    """Return the needs that stop a result. An edge serves only itself, so it may keep its own."""
    unmet = _find_unmet(faults, options)
    excused: set[Need] = set()
    if unmet and kind_of(after.name) in ("shortcuts", "trailheads"):
        for source in before:
            excused.update(need for _, need in find_faults(source).needs)
    stopping = []
    for place, need in unmet:
        if _is_error(need, options) and need not in excused:
            stopping.append((place, need))
    return stopping


# What a file needs of a release


def _find_unmet(faults: FileFaults, options: Options) -> list[tuple[Place, Need]]:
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
        judged_by = (closest,) if need in firm_needs else releases
        if not any(map(need.is_met, judged_by)):
            unmet.append((place, need))
    return unmet


def _is_error(need: Need, options: Options) -> bool:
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
