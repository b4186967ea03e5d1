"""Prove that a shortcut or trailhead keeps its header, and its tool calls on each device."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.lineage import ALL, Lineage
from migrate.source import Document
from migrate.source.data import is_call_list, mapping
from migrate.verify.actions import calls
from migrate.verify.explain import failure, run_differences, value_change

HEADER_KEYS = (
    "id",
    "description",
    "shortcut",
    "trailhead",
    "parameters",
    "class",
    "surface_to_llm",
    "is_recordable",
    "requires_host",
    "is_verification",
    "recordable",
)


def check_edge(
    before: Sequence[tuple[Document, Sequence[str]]], after: Document, *, options: Options
) -> list[Finding]:
    """Each source comes with the classifiers that its flat body belongs under."""
    sources = [source for source, _ in before]
    if mapping(after.data).get("tools") is not None:
        return [failure(after, ("tools",), "The flat `tools` list remains. Key it by classifier.")]
    lineage = options.lineage
    origins = [_origins(source, classifiers) for source, classifiers in before]
    claimed = {key for keys in origins for key in keys}
    found: list[Finding] = []
    for source, keys in zip(sources, origins, strict=True):
        found += _header_changes(source, sources, after)
        heirs = [
            key for key in bodies_of(mapping(after.data)) if lineage.winner(claimed, key) in keys
        ]
        for device in dict.fromkeys([*keys, *heirs]):
            origin = lineage.resolve(keys, device) or ""
            found += _body_changes(source, origin, after, device, lineage)
    return found


def bodies_of(root: dict[str, Any]) -> dict[str, list[Any]]:
    return {
        key: body
        for key, body in root.items()
        if key not in (*HEADER_KEYS, "tools", "platforms") and is_call_list(body)
    }


def _origins(source: Document, classifiers: Sequence[str]) -> dict[str, str]:
    """For each classifier, the key of the source that holds its body."""
    root = mapping(source.data)
    flat = [] if root.get("tools") is None else classifiers or [ALL]
    return {**dict.fromkeys(flat, "tools"), **{key: key for key in bodies_of(root)}}


def _header_changes(
    source: Document, sources: Sequence[Document], after: Document
) -> Iterator[Finding]:
    for key in HEADER_KEYS:
        was, now = (mapping(document.data).get(key) or None for document in (source, after))
        # One file has one description, so that of any source will do.
        allowed = [mapping(other.data).get(key) for other in sources if key == "description"]
        if was != now and now not in allowed:
            yield failure(source, (key,), f"In the header, {value_change(key, was, now)}.")


def _body_changes(
    source: Document, origin: str, after: Document, device: str, lineage: Lineage
) -> Iterator[Finding]:
    old = calls(source.data[origin])
    body = lineage.resolve(bodies_of(mapping(after.data)), device)
    if body is None:
        yield failure(source, (origin,), f"On {device}, {after.name} has no body. Add `{device}:`.")
    elif old != (new := calls(body)):
        for change in run_differences(old, new):
            yield failure(source, (origin, change.old), f"On {device}, {change.what}.")
