"""Prove that a shortcut or trailhead keeps its header, and its tool calls on each device."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.lineage import ALL
from migrate.proof import platform, unknown
from migrate.proof.explain import compare_runs, compare_values, failure, on, unreachable_key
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


def edge_changes(
    sources: Sequence[PlatformFile], result: Document, options: Options
) -> list[Finding]:
    """Return an error for each way in which an edge is not its sources. It may still be flat."""
    root, lineage = mapping(result.data), options.lineage
    documents = [source.document for source in sources]
    bodies = read_bodies(root)
    served: set[str] = set()  # the classifiers that had a body
    body_keys: set[str] = set()  # the keys that held those bodies
    for source in sources:
        holders = _body_holders(source)
        served.update(holders)
        body_keys.update(holders.values())
    gained = bodies.keys() - body_keys
    if _is_flat(result) and (gained or _FLAT not in body_keys):
        message = "A flat `tools` list stands where the bodies are keyed. Key it by classifier."
        return [failure(result, (_FLAT,), message, result, (_FLAT,))]

    found = []
    if not options.keyed_bodies and _FLAT in body_keys and gained:
        message = "This flat body was keyed by classifier, which --no-keyed-bodies rules out."
        found.append(failure(documents[0], (_FLAT,), message, result, (min(gained),)))
    for key in platform.find_unreachable(gained, platform.collect_root_keys(sources), options):
        found.append(unreachable_key(result, (key,), key))
    for source in sources:
        found += _header_changes(source.document, documents, result, options)
        holders = _body_holders(source)
        heirs = [key for key in bodies if lineage.winner(served, key) in holders]
        for device in dict.fromkeys([*holders, *heirs]):
            holder = lineage.resolve(holders, device) or ""
            found += _body_changes(source.document, holder, result, device, options)
    for key in sorted(gained.difference(platform.find_unreachable(gained, served, options))):
        if not lineage.winner(served, key) and not _is_a_flat_body(key, documents, result, options):
            message = f"{on(key)}, there is a body that no old file had."
            found.append(failure(documents[0], (), message, result, (key,)))
    return found + _other_key_changes(documents, result, options)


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
    for role in root.keys() & _ENDS_KEYS:
        for key in (mapping(root[role]).keys() & _TOOL_KEYS) - root.keys():
            root[role] = dict(root[role])
            root[key] = root[role].pop(key)
    return root


def _is_flat(document: Document) -> bool:
    return mapping(document.data).get(_FLAT) is not None


def _body_holders(source: PlatformFile) -> dict[str, str]:
    """Return for each classifier the key of the source that holds its body."""
    holders = {}
    if _is_flat(source.document):
        holders = dict.fromkeys(source.platforms or [ALL], _FLAT)
    for key in read_bodies(mapping(source.document.data)):
        holders[key] = key
    return holders


def _header_changes(
    source: Document, sources: Sequence[Document], result: Document, options: Options
) -> Iterator[Finding]:
    old, new = hoist_tool_keys(mapping(source.data)), hoist_tool_keys(mapping(result.data))
    # The old name may be upgraded, but the new one not undone.
    if options.upgrade and _OLD_SURFACE not in new:
        old = {"surface_to_llm": old.get(_OLD_SURFACE)} | old
    descriptions = [hoist_tool_keys(mapping(other.data)).get("description") for other in sources]
    for key in _HEADER_KEYS:
        was, now = old.get(key) or None, new.get(key) or None
        if was == now:
            continue
        if key == "description" and now and now in descriptions:
            continue  # one file has one description, so that of any source will do
        change = compare_values(key, was, now)
        message = f"In the header, {change.text}."
        yield failure(source, (key,), message, result, (key, *change.place))


def _body_changes(
    source: Document, holder: str, result: Document, device: str, options: Options
) -> Iterator[Finding]:
    """Yield each way in which the device's body differs from the source's under `holder`."""
    root = mapping(result.data)
    key = options.lineage.winner(read_bodies(root), device)
    if holder == _FLAT and _is_flat(result):
        key = _FLAT
    if key is None:
        message = f"{on(device)}, {result.name} has no body. Add `{device}:`."
        yield failure(source, (holder,), message, result)
        return
    if root[key] == source.data[holder]:
        return
    if not is_call_list(root[key]):
        yield failure(source, (holder,), f"`{key}` is no list of tool calls.", result, (key,))
        return
    new = read_calls(root[key])
    old = apply_upgrades(read_calls(source.data[holder]), new, device, {}, (), options)
    for change in compare_runs(old, new):
        message = f"{on(device)}, {change.what}."
        new_place = (key, change.new, *change.within)
        yield failure(source, (holder, change.old), message, result, new_place)


def _is_a_flat_body(
    key: str, sources: Sequence[Document], result: Document, options: Options
) -> bool:
    """Return whether the body under a new key is that of a flat source, which any device ran."""
    for source in sources:
        if _is_flat(source) and not any(_body_changes(source, _FLAT, result, key, options)):
            return True
    return False


def _other_key_changes(
    sources: Sequence[Document], result: Document, options: Options
) -> list[Finding]:
    """Return an error for each changed key that is no header and no body.

    Beside new classifiers, such a key would be read as one, so it may become a comment.
    """
    root = mapping(result.data)
    check = unknown.UnknownKeyCheck(result, _other_keys(root), options)
    for source in sources:
        became_keyed = _is_flat(source) and not _is_flat(result)
        replaced = {_OLD_SURFACE}
        if became_keyed:
            replaced.update(_SAID_BY_THE_KEYS)
        for key in _other_keys(mapping(source.data)):
            if key.name in root or key.name not in replaced:
                check.expect(source, key, may_be_a_comment=became_keyed)
    return check.findings()


def _other_keys(root: dict[str, Any]) -> list[unknown.UnknownKey]:
    return unknown.keys_beside({*_HEADER_KEYS, _FLAT, *read_bodies(root)}, root, "root", ())
