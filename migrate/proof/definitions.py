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
from migrate.proof.edge import compare_edge
from migrate.proof.explain import compare_values, make_failure
from migrate.proof.platform import PlatformFile
from migrate.source import Document
from migrate.source.data import is_call_list, mapping, sequence

# A trailmap ignores these keys of a pack, and `check` asks for them to be deleted or respelled.
_RETIRED = ("waypoints", "tools", "use", "extend", "replace", "routes", "mcp_servers")
_NOW_DEPENDENCIES = ("use", "extend", "replace")


def judge_definition(
    old: Document, new: Document, options: Options, circumstances: Circumstances
) -> list[Finding]:
    """Judge a tool file with a body, a file that moved with its pack, or a manifest of twins."""
    if old.name not in MANIFESTS and is_call_list(mapping(old.data).get("tools")):
        sources = [PlatformFile(old, platform.infer_for_flat_file(old, options))]
        return compare_edge(sources, new, options) + find_lost_comments([old], new)
    if old.path != new.path:
        return _compare_moved_file(old, new, circumstances.scripts)
    found = find_lost_comments([old], new)
    expected = _replace_twins(old.data, posixpath.dirname(old.path), circumstances.renames)
    if expected != new.data:
        change = compare_values("", expected, new.data)
        found.append(make_failure(old, (), f"Beyond the twins' new names, {change.text}."))
    return found


def _compare_moved_file(old: Document, new: Document, scripts: Collection[str]) -> list[Finding]:
    """Return an error if a manifest or a tool file changed more than moving its pack requires."""
    original = mapping(old.data)
    if old.name in MANIFESTS:
        was = _drop_retired_keys(original, original)
        now = _drop_retired_keys(mapping(new.data), original)
        _unlist_scripts(was, scripts)
        _unlist_scripts(now, scripts)
    else:
        was = _rename_surface_key(original)
        now = _rename_surface_key(mapping(new.data))
    if was == now:
        return []
    # A key that was removed has a place only in the old file.
    place_in_new = compare_values("", was, now).place
    place_in_old = compare_values("", now, was).place
    place = max(place_in_new, place_in_old, key=len)
    name = ".".join(map(str, place))
    message = (
        f"`{name}` changed when its pack moved, and nothing proves that "
        "the tests still run the same. Undo that, or change it in a commit of its own."
    )
    return [make_failure(old, place, message, new, place)]


def _drop_retired_keys(manifest: dict[str, Any], original: dict[str, Any]) -> dict[str, Any]:
    """Return a manifest without the retired keys, nor what replaces those of the `original`."""
    skipped = set(_RETIRED)
    if not original.keys().isdisjoint(_NOW_DEPENDENCIES):
        skipped.add("dependencies")
    old_target = mapping(original.get("target"))
    skipped_in_target = {"mcp_servers", "system_prompt"}
    old_tools = old_target.get("tools") or ()
    if any(str(tool).endswith(".yaml") for tool in old_tools):
        skipped_in_target.add("tools")  # it listed paths, and now lists names
    if "system_prompt" in old_target:
        skipped_in_target.add("system_prompt_file")
    target = _omit_keys(mapping(manifest.get("target")), skipped_in_target)
    return _omit_keys(manifest, skipped) | {"target": target}


def _unlist_scripts(manifest: dict[str, Any], scripts: Collection[str]) -> None:
    """Take the generated scripts out of `target.tools`. Each is judged with its listing."""
    target = manifest["target"]
    listed = target.get("tools")
    if listed is None or isinstance(listed, list):
        target["tools"] = [tool for tool in sequence(listed) if str(tool) not in scripts]


def _rename_surface_key(tool: dict[str, Any]) -> dict[str, Any]:
    """Return a tool with `is_for_llm` under its new name. Beside `class`, nothing reads it."""
    rest = _omit_keys(tool, ["is_for_llm"])
    if "is_for_llm" in tool and not tool.get("class"):
        return {"surface_to_llm": tool["is_for_llm"]} | rest
    return rest


def _omit_keys(data: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if key not in keys}


def _replace_twins(data: Any, directory: str, renames: Renames) -> Any:
    """Return a manifest's data with each merged file or id in place of the first of its twins."""
    if isinstance(data, dict):
        return {key: _replace_twins(value, directory, renames) for key, value in data.items()}
    if not isinstance(data, list):
        return data
    ids = {**renames.waypoints, **renames.tools}
    entries = []
    listed = set()  # the merged files and ids that have their entry
    for entry in data:
        if not isinstance(entry, str):
            entries.append(_replace_twins(entry, directory, renames))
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
