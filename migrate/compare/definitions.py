"""Whether a pack that moved still has its manifest's settings and its tool files."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from migrate.compare.trees import Trees
from migrate.conversion import MANIFESTS
from migrate.findings import Finding, Location, Refusal, finding
from migrate.proof.explain import first_change
from migrate.source.data import mapping, node_at
from migrate.workspace.baseline import Baseline

# A trailmap ignores these keys of a pack, and `check` asks for them to be deleted or respelled.
_RETIRED = ("waypoints", "tools", "use", "extend", "replace", "routes", "mcp_servers")
_RETIRED_IN_TARGET = ("tools", "mcp_servers", "system_prompt")


def changed_definitions(baseline: Baseline, trees: Trees) -> Iterator[Finding]:
    """An error for each that is gone, or whose values differ."""
    trailmaps = trees.trailmaps
    for old in sorted(baseline.definitions):
        new = trailmaps.manifests.get(old) or trailmaps.followed(old)
        if new == old or not (trees.is_selected(old) or trees.is_selected(new)):
            continue
        if not any(trees.excluded(path) for path in (old, new)):
            yield from _differences(old, new, trees)


def _differences(old: str, new: str, trees: Trees) -> Iterator[Finding]:
    if not trees.exists(new):
        message = f"Its pack has moved, and there is no {new}, so calls of this tool fail."
        yield finding("test-vanished", old, 1, f"{message} Move it there.")
        return
    if trees.files.read_old(old) == trees.files.read_new(new):
        return
    try:
        before, after = trees.before(old), trees.after(new)
    except Refusal as refusal:
        yield from refusal.findings
        return
    is_manifest = posixpath.basename(old) in MANIFESTS
    was, now = mapping(before.data), mapping(after.data)
    was, now = _of_manifests(was, now) if is_manifest else (_of_tool(was), _of_tool(now))
    if was != now:
        place = max(first_change(was, now), first_change(now, was), key=len)
        message = (
            f"`{'.'.join(map(str, place))}` changed when its pack moved, and nothing proves that "
            "the tests still run the same. Undo that, or change it in a commit of its own."
        )
        found = node_at(before, place).finding("verify-failed", message)
        yield replace(found, result=Location(new, node_at(after, place).line))


def _of_manifests(was: dict[str, Any], now: dict[str, Any]) -> tuple[Any, Any]:
    """The two manifests as they are compared.

    The retired keys are left out, as is what takes the place of those that the old one had.
    """
    skipped = {*_RETIRED, *(["dependencies"] if was.keys() & {"use", "extend", "replace"} else [])}
    old, new = mapping(was.get("target")), mapping(now.get("target"))
    paths = any(str(tool).endswith(".yaml") for tool in old.get("tools") or ())
    inner = {key for key in _RETIRED_IN_TARGET if key != "tools" or paths}
    inner |= {"system_prompt_file"} if "system_prompt" in old else set()
    return (
        _without(was, skipped) | {"target": _without(old, inner)},
        _without(now, skipped) | {"target": _without(new, inner)},
    )


def _of_tool(data: dict[str, Any]) -> dict[str, Any]:
    """A tool's data, with `is_for_llm` under its new name. Beside `class`, nothing reads it."""
    renamed = {"surface_to_llm": data["is_for_llm"]} if "is_for_llm" in data else {}
    return ({} if data.get("class") else renamed) | _without(data, {"is_for_llm"})


def _without(data: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if key not in keys}
