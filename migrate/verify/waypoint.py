"""Prove that a waypoint matches the same screen on each device, field by field."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.lineage import ALL, Lineage
from migrate.source import Document
from migrate.source.data import mapping
from migrate.verify.explain import failure, on, value_change

WAYPOINT_HEADER = ("id", "description", "route")
FLAT_WAYPOINT_KEYS = ("required", "forbidden", "platforms")
FIELDS = ("required", "forbidden", "route", "example")

Blocks = dict[str, dict[str, Any]]


def check_waypoint(
    before: Document,
    after: Document,
    *,
    platforms: Sequence[str],
    options: Options,
    twins: Sequence[tuple[Document, Sequence[str]]] = (),
) -> list[Finding]:
    """`platforms` are the classifiers that the flat lists of `before` belong under.

    `twins` are the other files that went into `after`, each with its own such classifiers.
    """
    old, new, lineage = mapping(before.data), mapping(after.data), options.lineage
    descriptions = [mapping(twin.data).get("description") for twin, _ in twins]
    found = [
        failure(before, (key,), f"The waypoint's {value_change(key, old.get(key), new.get(key))}.")
        for key in ("id", "description")
        if old.get(key) != new.get(key)
        and not (key == "description" and new.get(key) in descriptions)
    ]
    old_blocks, new_blocks = blocks_of(old), blocks_of(new)
    own = [*platforms, *old_blocks]
    theirs = {key for twin, keys in twins for key in (*keys, *blocks_of(mapping(twin.data)))}
    heirs = [key for key in new_blocks if lineage.winner({*own, *theirs}, key) not in theirs]
    flat = {key: old[key] for key in FIELDS if old.get(key)}
    # Without blocks of its own, a flat file served every device.
    for key in platforms if old_blocks else [ALL]:
        old_blocks[key] = {**flat, **old_blocks.get(key, {})}
    for device in dict.fromkeys([*own, *heirs]) or [ALL]:
        for field in FIELDS:
            was = resolved(old, old_blocks, field, device, lineage)
            now = resolved(new, new_blocks, field, device, lineage)
            is_idle = now is None and was is old.get("example")  # only a block's ever counted
            if was != now and not is_idle:
                place = (field,) if field in old else (device, field)
                message = f"{on(device)}, {value_change(field, was, now)}."
                found.append(failure(before, place, message))
    return found


def blocks_of(root: dict[str, Any]) -> Blocks:
    """By classifier, without the empty fields, which count as absent."""
    return {
        key: {field: value for field, value in block.items() if value}
        for key, block in root.items()
        if key not in (*WAYPOINT_HEADER, *FLAT_WAYPOINT_KEYS, *FIELDS) and isinstance(block, dict)
    }


def resolved(
    root: dict[str, Any], blocks: Blocks, field: str, device: str, lineage: Lineage
) -> Any:
    values = {key: block[field] for key, block in blocks.items() if field in block}
    last_resort = None if field in FLAT_WAYPOINT_KEYS else root.get(field)
    return lineage.resolve(values, device) or last_resort or None
