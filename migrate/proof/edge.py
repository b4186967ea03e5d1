"""Prove that a shortcut or trailhead keeps its header, and its tool calls on each device."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.lineage import ALL
from migrate.proof import platform, unknown
from migrate.proof.devices import list_mixed_devices
from migrate.proof.explain import (
    compare_runs,
    compare_values,
    make_failure,
    report_unreachable_key,
    say_on_device,
)
from migrate.proof.platform import PlatformFile
from migrate.proof.reader import read_calls
from migrate.proof.upgrades import apply_upgrades
from migrate.source import Document
from migrate.source.data import is_call_list, mapping

_ENDS_KEYS = ("shortcut", "trailhead")
# In a keyed edge, these may stand in the block of its ends.
_TOOL_KEYS = (
    "description",
    "parameters",
    "surface_to_llm",
    "is_recordable",
    "requires_host",
    "is_verification",
)
_HEADER_KEYS = ("id", *_ENDS_KEYS, *_TOOL_KEYS, "class", "recordable")
_FLAT = "tools"
_OLD_SURFACE = "is_for_llm"  # now `surface_to_llm`
_SAID_BY_THE_KEYS = ("platform", "driver", "platforms")


def compare_edge(
    sources: Sequence[PlatformFile], result: Document, options: Options
) -> list[Finding]:
    """Return an error for each way in which an edge is not its sources. It may still be flat."""
    lineage = options.lineage
    documents = [source.document for source in sources]
    bodies = read_bodies(mapping(result.data))
    served: set[str] = set()  # the classifiers that had a body
    body_keys: set[str] = set()  # the keys that held those bodies
    for source in sources:
        holders = _find_body_holders(source)
        served.update(holders)
        body_keys.update(holders.values())
    gained = bodies.keys() - body_keys
    if _is_flat(result) and (gained or _FLAT not in body_keys):
        message = "A flat `tools` list stands where the bodies are keyed. Key it by classifier."
        return [make_failure(result, (_FLAT,), message, result, (_FLAT,))]

    found = []
    if not options.keyed_bodies and _FLAT in body_keys and gained:
        message = "This flat body was keyed by classifier, which --no-keyed-bodies rules out."
        found.append(make_failure(documents[0], (_FLAT,), message, result, (min(gained),)))
    for key in platform.find_unreachable(gained, platform.collect_root_keys(sources), options):
        found.append(report_unreachable_key(result, (key,), key))
    new_devices = [*bodies, *list_mixed_devices({*served, *bodies}, options)]
    for source in sources:
        found += _compare_header(source.document, documents, result, options)
        holders = _find_body_holders(source)
        heirs = [device for device in new_devices if lineage.winner(served, device) in holders]
        for device in dict.fromkeys([*holders, *heirs]):
            holder = lineage.resolve(holders, device) or ""
            found += _compare_body(source.document, holder, result, device, options)
    reachable = gained.difference(platform.find_unreachable(gained, served, options))
    for key in sorted(reachable):
        if not lineage.winner(served, key) and not _is_a_flat_body(key, documents, result, options):
            message = f"{say_on_device(key)}, there is a body that no old file had."
            found.append(make_failure(documents[0], (), message, result, (key,)))
    return found + _compare_other_keys(documents, result, options)


def read_bodies(root: dict[str, Any]) -> dict[str, list[Any]]:
    """Return an edge's lists of calls by classifier."""
    bodies = {}
    for key, body in root.items():
        if key not in _HEADER_KEYS and key not in (_FLAT, "platforms") and is_call_list(body):
            bodies[key] = body
    return bodies


def hoist_tool_keys(root: dict[str, Any]) -> dict[str, Any]:
    """Return an edge with what describes its tool at the root, where a flat one must have it."""
    if root.get(_FLAT) is not None or not read_bodies(root):
        return root
    root = dict(root)
    for role in _ENDS_KEYS:
        for key in _TOOL_KEYS:
            if key in mapping(root.get(role)) and key not in root:
                root[role] = dict(root[role])
                root[key] = root[role].pop(key)
    return root


def _is_flat(document: Document) -> bool:
    return mapping(document.data).get(_FLAT) is not None


def _find_body_holders(source: PlatformFile) -> dict[str, str]:
    """Return for each classifier the key of the source that holds its body, such as `tools`."""
    holders = {}
    if _is_flat(source.document):
        holders = dict.fromkeys(source.platforms or [ALL], _FLAT)
    for key in read_bodies(mapping(source.document.data)):
        holders[key] = key
    return holders


def _compare_header(
    source: Document, sources: Sequence[Document], result: Document, options: Options
) -> Iterator[Finding]:
    """Yield an error for each key of the header that changed, such as `id` or `parameters`."""
    old, new = hoist_tool_keys(mapping(source.data)), hoist_tool_keys(mapping(result.data))
    # The old name may be upgraded, but the new one not undone.
    if options.upgrade and _OLD_SURFACE not in new:
        old = {"surface_to_llm": old.get(_OLD_SURFACE)} | old
    descriptions = []
    for other in sources:
        header = hoist_tool_keys(mapping(other.data))
        descriptions.append(header.get("description"))
    for key in _HEADER_KEYS:
        was, now = old.get(key) or None, new.get(key) or None
        if was == now:
            continue
        if key == "description" and now and now in descriptions:
            continue  # one file has one description, so that of any source will do
        change = compare_values(key, was, now)
        message = f"In the header, {change.text}."
        yield make_failure(source, (key,), message, result, (key, *change.place))


def _compare_body(
    source: Document, holder: str, result: Document, device: str, options: Options
) -> Iterator[Finding]:
    """Yield each way in which the device's body differs from the source's under `holder`."""
    root = mapping(result.data)
    key = options.lineage.winner(read_bodies(root), device)
    if holder == _FLAT and _is_flat(result):
        key = _FLAT
    if key is None:
        message = f"{say_on_device(device)}, {result.name} has no body. Add `{device}:`."
        yield make_failure(source, (holder,), message, result)
        return
    if root[key] == source.data[holder]:
        return
    if not is_call_list(root[key]):
        yield make_failure(source, (holder,), f"`{key}` is no list of tool calls.", result, (key,))
        return
    new = read_calls(root[key])
    old = apply_upgrades(read_calls(source.data[holder]), new, device, {}, (), options)
    for change in compare_runs(old, new):
        message = f"{say_on_device(device)}, {change.what}."
        new_place = (key, change.new, *change.within)
        yield make_failure(source, (holder, change.old), message, result, new_place)


def _is_a_flat_body(
    key: str, sources: Sequence[Document], result: Document, options: Options
) -> bool:
    """Return whether the body under a new key is that of a flat source, which any device ran."""
    for source in sources:
        if _is_flat(source) and not any(_compare_body(source, _FLAT, result, key, options)):
            return True
    return False


def _compare_other_keys(
    sources: Sequence[Document], result: Document, options: Options
) -> list[Finding]:
    """Return an error for each changed key that is no header and no body.

    Beside new classifiers, such a key would be read as one, so it may become a comment.
    """
    root = mapping(result.data)
    check = unknown.UnknownKeyCheck(result, _list_unknown_keys(root), options)
    for source in sources:
        became_keyed = _is_flat(source) and not _is_flat(result)
        replaced = {_OLD_SURFACE}
        if became_keyed:
            replaced.update(_SAID_BY_THE_KEYS)
        for key in _list_unknown_keys(mapping(source.data)):
            if key.name in root or key.name not in replaced:
                check.expect(source, key, may_be_a_comment=became_keyed)
    return check.list_findings()


def _list_unknown_keys(root: dict[str, Any]) -> list[unknown.UnknownKey]:
    return unknown.list_other_keys({*_HEADER_KEYS, _FLAT, *read_bodies(root)}, root, "root", ())
