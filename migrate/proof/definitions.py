"""Judge a manifest or a tool file: its values stay, but for retired keys and twins' names."""

from __future__ import annotations

import posixpath
from collections.abc import Collection
from typing import Any

from migrate.conversion import MANIFESTS, Options
from migrate.findings import Finding
from migrate.proof import platform
from migrate.proof.case import Circumstances, Renames
from migrate.proof.comments import find_lost_comments
from migrate.proof.edge import edge_changes
from migrate.proof.explain import compare_values, failure
from migrate.proof.platform import PlatformFile
from migrate.source import Document
from migrate.source.data import is_call_list, mapping

# A trailmap ignores these keys of a pack, and `check` asks for them to be deleted or respelled.
_RETIRED = ("waypoints", "tools", "use", "extend", "replace", "routes", "mcp_servers")
_NOW_DEPENDENCIES = ("use", "extend", "replace")


def judge_definition(
    old: Document, new: Document, options: Options, circumstances: Circumstances
) -> list[Finding]:
    """Judge a tool file with a body, a file that moved with its pack, or a manifest of twins."""
    if old.name not in MANIFESTS and is_call_list(mapping(old.data).get("tools")):
        sources = [PlatformFile(old, platform.infer_for_flat_file(old, options))]
        return edge_changes(sources, new, options) + find_lost_comments([old], new)
    if old.path != new.path:
        return _changes_in_moved_pack(old, new, circumstances.scripts)
    found = find_lost_comments([old], new)
    expected = _relist(old.data, posixpath.dirname(old.path), circumstances.renames)
    if expected != new.data:
        change = compare_values("", expected, new.data)
        found.append(failure(old, (), f"Beyond the twins' new names, {change.text}."))
    return found


def _changes_in_moved_pack(old: Document, new: Document, scripts: Collection[str]) -> list[Finding]:
    original = mapping(old.data)
    if old.name in MANIFESTS:
        was = _without_retired_keys(original, original)
        now = _without_retired_keys(mapping(new.data), original)
        _drop_listed(was, scripts)
        _drop_listed(now, scripts)
    else:
        was = _with_new_surface_key(original)
        now = _with_new_surface_key(mapping(new.data))
    if was == now:
        return []
    # A key that was removed has a place only in the old file.
    place = max(compare_values("", was, now).place, compare_values("", now, was).place, key=len)
    message = (
        f"`{'.'.join(map(str, place))}` changed when its pack moved, and nothing proves that "
        "the tests still run the same. Undo that, or change it in a commit of its own."
    )
    return [failure(old, place, message, new, place)]


def _without_retired_keys(manifest: dict[str, Any], original: dict[str, Any]) -> dict[str, Any]:
    """Return a manifest without the retired keys, nor what replaces those of the `original`."""
    skipped = set(_RETIRED)
    if not original.keys().isdisjoint(_NOW_DEPENDENCIES):
        skipped.add("dependencies")
    old_target = mapping(original.get("target"))
    skipped_in_target = {"mcp_servers", "system_prompt"}
    if any(str(tool).endswith(".yaml") for tool in old_target.get("tools") or ()):
        skipped_in_target.add("tools")  # it listed paths, and now lists names
    if "system_prompt" in old_target:
        skipped_in_target.add("system_prompt_file")
    target = _without(mapping(manifest.get("target")), skipped_in_target)
    return _without(manifest, skipped) | {"target": target}


def _drop_listed(manifest: dict[str, Any], scripts: Collection[str]) -> None:
    """Take the generated scripts out of `target.tools`. Each is judged with its listing."""
    listed = manifest["target"].get("tools")
    if listed is None or isinstance(listed, list):
        manifest["target"]["tools"] = [tool for tool in listed or () if str(tool) not in scripts]


def _with_new_surface_key(tool: dict[str, Any]) -> dict[str, Any]:
    """Return a tool with `is_for_llm` under its new name. Beside `class`, nothing reads it."""
    rest = _without(tool, ["is_for_llm"])
    if "is_for_llm" in tool and not tool.get("class"):
        return {"surface_to_llm": tool["is_for_llm"]} | rest
    return rest


def _without(data: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if key not in keys}


def _relist(data: Any, directory: str, renames: Renames) -> Any:
    """Return a manifest's data with each merged file or id in place of the first of its twins."""
    if isinstance(data, dict):
        return {key: _relist(value, directory, renames) for key, value in data.items()}
    if not isinstance(data, list):
        return data
    ids = {**renames.waypoints, **renames.tools}
    entries = []
    listed = set()  # the merged files and ids that have their entry
    for entry in data:
        if not isinstance(entry, str):
            entries.append(_relist(entry, directory, renames))
            continue
        path = posixpath.normpath(posixpath.join(directory, entry))
        if path in renames.paths:
            merged = renames.paths[path]
            new_entry = posixpath.relpath(f"/{merged}", f"/{directory}")
            if entry.startswith("./"):
                new_entry = f"./{new_entry}"
        elif entry in ids or entry in ids.values():
            merged = new_entry = ids.get(entry, entry)
        else:
            entries.append(entry)
            continue
        if merged not in listed:
            listed.add(merged)
            entries.append(new_entry)
    return entries
