"""Prove that a shortcut or trailhead keeps its header, and its tool calls on each device."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.lineage import ALL
from migrate.proof import platform, unknown
from migrate.proof.actions import Action, calls
from migrate.proof.explain import failure, first_change, on, run_differences, value_change
from migrate.proof.flat import Source, unreachable_bodies
from migrate.proof.upgrades import with_upgrades
from migrate.source import Document
from migrate.source.data import is_call_list, mapping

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
_FLAT = "tools"
_OLD_SURFACE = "is_for_llm"
_SAID_BY_THE_KEYS = ("platform", "driver", "platforms")


def check_edge(before: Sequence[Document], after: Document, *, options: Options) -> list[Finding]:
    """A `verify-failed` finding for each way in which `after` is not the files `before`."""
    return edge_changes([Source.of(document, options) for document in before], after, options)


def edge_changes(sources: Sequence[Source], after: Document, options: Options) -> list[Finding]:
    """As `check_edge`, for sources whose platforms are known. The result may still be flat."""
    root, lineage = mapping(after.data), options.lineage
    origins = [_origins(source) for source in sources]
    claimed = {key for keys in origins for key in keys}
    bodies = bodies_of(root)
    gained = bodies.keys() - {key for keys in origins for key in keys.values()}
    if root.get(_FLAT) is not None and (gained or not any(_FLAT in o.values() for o in origins)):
        message = "A flat `tools` list stands where the bodies are keyed. Key it by classifier."
        return [failure(after, (_FLAT,), message, after, (_FLAT,))]
    found = list(unreachable_bodies(sources, after, gained, options))
    misspelt = set(platform.unreachable(gained, claimed, options))
    documents = [source.document for source in sources]
    for document, keys in zip(documents, origins, strict=True):
        found += _header_changes(document, documents, after)
        heirs = [key for key in bodies if lineage.winner(claimed, key) in keys]
        for device in dict.fromkeys([*keys, *heirs]):
            origin = lineage.resolve(keys, device) or ""
            found += _body_changes(document, origin, after, device, options)
    for key in sorted(gained - misspelt):
        if not lineage.winner(claimed, key):
            found += _new_body(documents, after, key, options)
    return found + _other_key_changes(documents, after, options)


def bodies_of(root: dict[str, Any]) -> dict[str, list[Any]]:
    return {
        key: body
        for key, body in root.items()
        if key not in (*HEADER_KEYS, _FLAT, "platforms") and is_call_list(body)
    }


def _origins(source: Source) -> dict[str, str]:
    """For each classifier, the key of the source that holds its body."""
    root = mapping(source.document.data)
    flat = [] if root.get(_FLAT) is None else source.platforms or [ALL]
    return {**dict.fromkeys(flat, _FLAT), **{key: key for key in bodies_of(root)}}


def _header_changes(
    source: Document, sources: Sequence[Document], after: Document
) -> Iterator[Finding]:
    old, new = mapping(source.data), mapping(after.data)
    if _OLD_SURFACE not in new:  # the old name may be upgraded, but the new one not undone
        old = {"surface_to_llm": old.get(_OLD_SURFACE), **old}
    for key in HEADER_KEYS:
        was, now = old.get(key) or None, new.get(key) or None
        # One file has one description, so that of any source will do.
        allowed = [mapping(other.data).get(key) for other in sources if key == "description"]
        if was != now and (now is None or now not in allowed):
            message = f"In the header, {value_change(key, was, now)}."
            yield failure(source, (key,), message, after, (key, *first_change(was, now)))


def _other_key_changes(
    sources: Sequence[Document], after: Document, options: Options
) -> list[Finding]:
    """A finding for each changed key that is no header and no body.

    Beside new classifiers, such a key may have to become a comment.
    """
    root = mapping(after.data)
    new, found, had = _other_keys(root), [], []
    for source in sources:
        own = mapping(source.data)
        old = _other_keys(own)
        is_keyed = own.get(_FLAT) is not None and root.get(_FLAT) is None
        gone = {*(_SAID_BY_THE_KEYS if is_keyed else ()), _OLD_SURFACE} - root.keys()
        kept = [key for key in old if key.name not in gone]
        found += unknown.changed(source, kept, after, new, kept if is_keyed else (), options)
        had += old
    return found + unknown.added(had, after, new, told=found)


def _other_keys(root: dict[str, Any]) -> list[unknown.Key]:
    return unknown.keys_beside({*HEADER_KEYS, _FLAT, *bodies_of(root)}, root, "root", ())


def _body_changes(
    source: Document, origin: str, after: Document, device: str, options: Options
) -> Iterator[Finding]:
    root = mapping(after.data)
    key = options.lineage.winner(bodies_of(root), device)
    if origin == _FLAT and root.get(_FLAT) is not None:
        key = _FLAT
    if key is None:
        message = f"{on(device)}, {after.name} has no body. Add `{device}:`."
        yield failure(source, (origin,), message, after)
        return
    if not is_call_list(root[key]) and root[key] != source.data[origin]:
        yield failure(source, (origin,), f"`{key}` is no list of tool calls.", after, (key,))
        return
    old: Sequence[Action] = calls(source.data[origin])
    if old != (new := calls(root[key])):
        for change in run_differences(with_upgrades(old, new, device, {}, (), options), new):
            place = (key, change.new, *change.within)
            message = f"{on(device)}, {change.what}."
            yield failure(source, (origin, change.old), message, after, place)


def _new_body(
    sources: Sequence[Document], after: Document, key: str, options: Options
) -> Iterator[Finding]:
    """A finding for a body on a platform that no file was for, unless it is a flat one's."""
    flat = (source for source in sources if mapping(source.data).get(_FLAT) is not None)
    if all(any(_body_changes(source, _FLAT, after, key, options)) for source in flat):
        message = f"{on(key)}, there is a body that no old file had."
        yield failure(sources[0], (), message, after, (key,))
