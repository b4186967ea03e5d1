"""Keep what did not load in a source out of the result, which serves more devices than it did."""

from __future__ import annotations

import re
from collections.abc import Iterator

from migrate.findings import Finding, Refusal
from migrate.schema.files import faults_of, flaws, invalid
from migrate.source import Document, Node, edited
from migrate.source.compose import TEMPLATE
from migrate.source.data import Place, mapping, node_at, sequence

_SPACES = re.compile(" *")


def require_loading(document: Document) -> None:
    """Raise Refusal with each bad value, if the file has any.

    How the file was saved is mended by writing it anew.
    """
    if found := [*_bad_values(document), *flaws(document, only_tags=True)]:
        raise Refusal(*found)


def explained(refusal: Refusal, document: Document) -> Refusal:
    """A refusal with every bad value and its right spelling; the given one if there is none.

    A reader stops at its first obstacle.
    """
    found = _bad_values(document)
    return Refusal(*found) if found else refusal


def loadable_trail(document: Document) -> Document:
    """A legacy trail without its YAML tags, which a unified step may not have.

    Raises Refusal with each bad value.
    """
    require_loading(document)
    if "{{" in document.text and (undecided := list(_templated_recordables(document))):
        raise Refusal(*undecided)
    text, tags = document.text, [flaw for flaw in document.flaws if flaw.kind == "tag"]
    cuts = [(tag.start, space.end(), "") for tag in tags if (space := _SPACES.match(text, tag.end))]
    return document.changed(edited(text, cuts)) if cuts else document


def _bad_values(document: Document) -> list[Finding]:
    return invalid(document, faults_of(document, as_source=True))


def _templated_recordables(document: Document) -> Iterator[Finding]:
    for at, item in enumerate(document.data):
        for index, step in enumerate(sequence(mapping(item).get("prompts"))):
            if TEMPLATE.search(mapping(step).get("recordable", "")):
                cause = (
                    "`recordable` comes from the environment, and in a unified trail `false` "
                    "rejects a step that has a recording. Write `true` or `false`."
                )
                place = (at, "prompts", index, "recordable")
                yield node_at(document, place).finding("invalid-shape", cause)


def separable_faults(document: Document) -> dict[Node, str]:
    """The parts of a legacy trail that kept it from loading and that it can do without, and why."""
    causes: dict[Place, str] = {}
    faults = faults_of(document, as_source=True).rejected
    bad = {place for place, _ in faults}
    for place, cause in faults:
        if whole := _separable(place, document, bad):
            causes.setdefault(whole, cause)
    if all((at,) in causes for at in range(len(document.data))):
        return {}
    return {node_at(document, place): cause for place, cause in causes.items()}


def _separable(place: Place, document: Document, bad: set[Place]) -> Place | None:
    """The smallest part around a bad value that the trail can do without."""
    match place:
        case (_, "config", "metadata", str(), *_):
            keys = node_at(document, place[:3]).data
            return place[:3] if all((*place[:3], key) in bad for key in keys) else place[:4]
        case (_, "config" | "trailhead", str() as key, *_) if key != "step":
            return place[:3]
        case (_, "prompts", _, "recordable" | "maxRetries" | "recording" | "postcondition", *_):
            return place[:4]
        case (_, "tools", *_):
            return place[:1]
    return None
