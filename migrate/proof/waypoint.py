"""Prove that a waypoint matches the same screen on each device, field by field."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.lineage import ALL, Lineage
from migrate.proof import unknown
from migrate.proof.explain import failure, first_change, on, value_change
from migrate.proof.flat import Source, unreachable_bodies
from migrate.source import Document
from migrate.source.data import Place, mapping

WAYPOINT_HEADER = ("id", "description", "route")
FLAT_WAYPOINT_KEYS = ("required", "forbidden", "platforms")
FIELDS = ("required", "forbidden", "route", "example")
_NO_BLOCKS = frozenset({*WAYPOINT_HEADER, *FLAT_WAYPOINT_KEYS, *FIELDS})
_SAID_BY_THE_KEYS = ("platform", "driver")

Blocks = dict[str, dict[str, Any]]


def check_waypoint(before: Document, after: Document, *, options: Options) -> list[Finding]:
    """A `verify-failed` finding for each way in which `after` is not `before`."""
    return waypoint_changes([Source.of(before, options)], after, options)


def waypoint_changes(sources: Sequence[Source], after: Document, options: Options) -> list[Finding]:
    """As `check_waypoint`, for sources whose platforms are known. Several are twins."""
    blocks = blocks_of(mapping(after.data))
    filled = [key for key, block in blocks.items() if block]
    found = list(unreachable_bodies(sources, after, filled, options))
    for source in sources:
        twins = [other for other in sources if other is not source]
        found += _header_changes(source.document, twins, after)
        found += _field_changes(source, twins, after, options.lineage)
    return found + _other_key_changes([source.document for source in sources], after, options)


def blocks_of(root: dict[str, Any]) -> Blocks:
    """The blocks by classifier, without the empty fields, which count as absent."""
    return {
        key: {field: value for field, value in block.items() if value}
        for key, block in root.items()
        if key not in _NO_BLOCKS and isinstance(block, dict)
    }


def resolved(
    root: dict[str, Any], blocks: Blocks, field: str, device: str, lineage: Lineage
) -> Any:
    values = {key: block[field] for key, block in blocks.items() if field in block}
    last_resort = None if field in FLAT_WAYPOINT_KEYS else root.get(field)
    return lineage.resolve(values, device) or last_resort or None


def _header_changes(
    before: Document, twins: Sequence[Source], after: Document
) -> Iterator[Finding]:
    descriptions = [mapping(twin.document.data).get("description") for twin in twins]
    for key in ("id", "description"):
        was, now = (mapping(file.data).get(key) or None for file in (before, after))
        if was != now and not (key == "description" and now and now in descriptions):
            message = f"The waypoint's {value_change(key, was, now)}."
            yield failure(before, (key,), message, after, (key,))


def _field_changes(
    source: Source, twins: Sequence[Source], after: Document, lineage: Lineage
) -> Iterator[Finding]:
    before, platforms = source
    old, new = mapping(before.data), mapping(after.data)
    old_blocks, new_blocks = blocks_of(old), blocks_of(new)
    flat = {key: old[key] for key in FIELDS if old.get(key)}
    has_lists = "required" in flat or "forbidden" in flat
    own = [*(platforms or [ALL] * has_lists), *old_blocks]
    theirs = {key for twin, keys in twins for key in (*keys, *blocks_of(mapping(twin.data)))}
    heirs = [key for key in new_blocks if lineage.winner({*own, *theirs}, key) not in theirs]
    # Without blocks of its own, a flat file served every device.
    for key in platforms if old_blocks and platforms else [ALL]:
        old_blocks[key] = {**flat, **old_blocks.get(key, {})}
    # Alone, its root `route` also serves the devices that have no block.
    for device in dict.fromkeys([*own, *heirs, *[ALL] * (not twins and not has_lists)]):
        for field in FIELDS:
            was = resolved(old, old_blocks, field, device, lineage)
            now = resolved(new, new_blocks, field, device, lineage)
            is_idle = now is None and was is old.get("example")  # only a block's ever counted
            if was != now and not is_idle:
                message = f"{on(device)}, {value_change(field, was, now)}."
                place = (*_place(new, field, device, lineage), *first_change(was, now))
                yield failure(before, _place(old, field, device, lineage), message, after, place)


def _place(root: dict[str, Any], field: str, device: str, lineage: Lineage) -> Place:
    key = lineage.winner([key for key, block in blocks_of(root).items() if field in block], device)
    return (field,) if key is None and field in root else (key or device, field)


def _other_key_changes(
    sources: Sequence[Document], after: Document, options: Options
) -> list[Finding]:
    """A finding for each changed key that is no header and no field.

    A flat file's other root keys would be read as classifiers, and may become comments.
    """
    root = mapping(after.data)
    new, found, had = _other_keys(root), [], []
    for source in sources:
        old = _other_keys(mapping(source.data))
        is_flat = not mapping(source.data).keys().isdisjoint(FLAT_WAYPOINT_KEYS)
        gone = {(key,) for key in _SAID_BY_THE_KEYS if is_flat and key not in root}
        kept = [key for key in old if key.place not in gone]
        loose = [key for key in kept if is_flat and len(key.place) == 1]
        found += unknown.changed(source, kept, after, new, loose, options)
        had += old
    return found + unknown.added(had, after, new, told=found)


def _other_keys(root: dict[str, Any]) -> list[unknown.Key]:
    blocks = blocks_of(root)
    keys = unknown.keys_beside({*_NO_BLOCKS, *blocks}, root, "root", ())
    for name in blocks:
        keys += unknown.keys_beside(FIELDS, root[name], f"block {name}", (name,))
    return keys
