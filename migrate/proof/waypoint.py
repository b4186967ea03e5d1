"""Prove that a waypoint matches the same screen on each device, field by field."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.lineage import ALL, Lineage
from migrate.proof import platform, unknown
from migrate.proof.devices import list_mixed_devices
from migrate.proof.explain import (
    compare_values,
    make_failure,
    report_unreachable_key,
    say_on_device,
)
from migrate.proof.platform import PlatformFile
from migrate.source import Document
from migrate.source.data import Place, mapping

FLAT_KEYS = ("required", "forbidden", "platforms")  # at the root, any of them makes a file flat
FIELDS = ("required", "forbidden", "route", "example")  # of a classifier's block
_NO_BLOCKS = frozenset({"id", "description", *FLAT_KEYS, *FIELDS})
_SAID_BY_THE_KEYS = ("platform", "driver")

Blocks = dict[str, dict[str, Any]]


def compare_waypoint(
    sources: Sequence[PlatformFile], result: Document, options: Options
) -> list[Finding]:
    """Return an error for each way in which a waypoint is not its sources. Several are twins."""
    blocks = read_blocks(mapping(result.data))
    filled = [key for key in blocks if blocks[key]]
    found = []
    for key in platform.find_unreachable(filled, platform.collect_root_keys(sources), options):
        found.append(report_unreachable_key(result, (key,), key))
    for source in sources:
        twins = [other for other in sources if other is not source]
        found += _compare_header(source.document, twins, result)
        found += _compare_fields(source, twins, result, options)
    return found + _compare_other_keys(sources, result, options)


def read_blocks(root: dict[str, Any]) -> Blocks:
    """Return the blocks by classifier, without the empty fields, which count as absent."""
    blocks = {}
    for key, block in root.items():
        if key not in _NO_BLOCKS and isinstance(block, dict):
            blocks[key] = {field: value for field, value in block.items() if value}
    return blocks


def resolve_field(
    root: dict[str, Any], blocks: Blocks, field: str, device: str, lineage: Lineage
) -> Any:
    """Return the value of a field for the device, or None. `route` falls back on the root's."""
    value = lineage.resolve(_collect_field(blocks, field), device)
    if not value and field not in FLAT_KEYS:
        value = root.get(field)
    return value or None


def _collect_field(blocks: Blocks, field: str) -> dict[str, Any]:
    """Return a field's values by classifier."""
    values = {}
    for key, block in blocks.items():
        if field in block:
            values[key] = block[field]
    return values


def _compare_header(
    source: Document, twins: Sequence[PlatformFile], result: Document
) -> Iterator[Finding]:
    """Yield an error if the id changed, or the description is neither the source's nor a twin's."""
    descriptions = [mapping(twin.document.data).get("description") for twin in twins]
    for key in ("id", "description"):
        was = mapping(source.data).get(key) or None
        now = mapping(result.data).get(key) or None
        is_from_a_twin = key == "description" and now and now in descriptions
        if was != now and not is_from_a_twin:
            message = f"The waypoint's {compare_values(key, was, now).text}."
            yield make_failure(source, (key,), message, result, (key,))


def _compare_fields(
    source: PlatformFile, twins: Sequence[PlatformFile], result: Document, options: Options
) -> Iterator[Finding]:
    """Yield an error for each field that differs on a device that the source served."""
    old, new = mapping(source.document.data), mapping(result.data)
    old_blocks, new_blocks = _read_blocks_with_flat_fields(source), read_blocks(new)
    lineage = options.lineage
    for device in _list_served_devices(source, twins, new_blocks, options):
        for field in FIELDS:
            was = resolve_field(old, old_blocks, field, device, lineage)
            now = resolve_field(new, new_blocks, field, device, lineage)
            if was == now:
                continue
            if now is None and was is old.get("example"):
                continue  # Trailblaze read `example` only in a block, never at the root
            change = compare_values(field, was, now)
            place = _locate_field(old, field, device, lineage)
            new_place = _locate_field(new, field, device, lineage) + change.place
            message = f"{say_on_device(device)}, {change.text}."
            yield make_failure(source.document, place, message, result, new_place)


def _read_blocks_with_flat_fields(source: PlatformFile) -> Blocks:
    """Return the source's blocks, with its flat fields under the classifiers that they served."""
    root = mapping(source.document.data)
    blocks = read_blocks(root)
    flat = {key: root[key] for key in FIELDS if root.get(key)}
    served: Sequence[str] = [ALL]  # without blocks of its own, a flat file served every device
    if blocks and source.platforms:
        served = source.platforms
    for key in served:
        blocks[key] = flat | blocks.get(key, {})
    return blocks


def _list_served_devices(
    source: PlatformFile, twins: Sequence[PlatformFile], new_blocks: Blocks, options: Options
) -> list[str]:
    """Return the source's own classifiers, and the new ones that descend from no twin's."""
    root = mapping(source.document.data)
    has_flat_lists = root.get("required") or root.get("forbidden")
    own = list(source.platforms)
    if has_flat_lists and not own:
        own.append(ALL)
    own += read_blocks(root)
    of_twins: set[str] = set()
    for twin in twins:
        of_twins.update(twin.platforms, read_blocks(mapping(twin.document.data)))
    known = of_twins.union(own)
    devices = list(own)
    for device in (*new_blocks, *list_mixed_devices({*known, *new_blocks}, options)):
        if options.lineage.winner(known, device) not in of_twins:
            devices.append(device)
    if not twins and not has_flat_lists:
        devices.append(ALL)  # its root `route` also served the devices that have no block
    return list(dict.fromkeys(devices))


def _locate_field(root: dict[str, Any], field: str, device: str, lineage: Lineage) -> Place:
    """Return where the field stands for the device, or would."""
    key = lineage.winner(_collect_field(read_blocks(root), field), device)
    if key is None and field in root:
        return (field,)
    return (key or device, field)


def _compare_other_keys(
    sources: Sequence[PlatformFile], result: Document, options: Options
) -> list[Finding]:
    """Return an error for each changed key that is no header and no field.

    A flat file's other root keys would be read as classifiers, so they may become comments.
    """
    root = mapping(result.data)
    check = unknown.UnknownKeyCheck(result, _list_unknown_keys(root), options)
    for source in sources:
        old = mapping(source.document.data)
        is_flat = not old.keys().isdisjoint(FLAT_KEYS)
        for key in _list_unknown_keys(old):
            is_loose = is_flat and len(key.place) == 1
            is_replaced = is_loose and key.name in _SAID_BY_THE_KEYS and key.name not in root
            if not is_replaced:
                check.expect(source.document, key, may_be_a_comment=is_loose)
    return check.list_findings()


def _list_unknown_keys(root: dict[str, Any]) -> list[unknown.UnknownKey]:
    blocks = read_blocks(root)
    keys = unknown.list_other_keys({*_NO_BLOCKS, *blocks}, root, "root", ())
    for name in blocks:
        keys += unknown.list_other_keys(FIELDS, root[name], f"block {name}", (name,))
    return keys
