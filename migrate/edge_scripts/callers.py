"""Find the trails that call a tool from another target's session.

A flat body is a tool of every target. A script is one of its own trailmap's target only.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from migrate.conversion import kind_of
from migrate.findings import Refusal
from migrate.model.reader import read_trail
from migrate.source import read
from migrate.upgrade.calls import find_bodies, find_calls
from migrate.workspace.tree import Tree

# `app` is the old name of `target`.
_TARGET = re.compile(rb"""(?:target|app)["']?\s*:\s*["']?([\w.-]*)""")


class ForeignCall(NamedTuple):
    path: str  # of the trail, as the user has it
    target: str


def find_foreign_calls(
    tree: Tree, paths: Iterable[str], targets_by_tool: Mapping[str, Collection[str]]
) -> dict[str, list[ForeignCall]]:
    """Return, for each of the tools, the trails that call it and name none of its targets.

    A trail that names no target runs with whichever the user picks, so it is not among them.
    """
    # Ids start with their app's name, so their starts are fewer to look for.
    starts_by_targets = defaultdict(set)
    for tool, targets in targets_by_tool.items():
        starts_by_targets[frozenset(targets)].add(tool.partition("_")[0].encode() or b"_")

    calls = defaultdict(list)
    for path in sorted(paths):
        if kind_of(posixpath.basename(path)) != "trails":
            continue
        content = _read_trail_file(tree, path)
        named = {name.decode().lower() for name in _TARGET.findall(content)}
        for targets, starts in starts_by_targets.items():
            if not named <= targets and any(start in content for start in starts):
                for tool, target in _list_calls(path, content, targets_by_tool):
                    calls[tool].append(ForeignCall((*tree.origins(path), path)[0], target))
                break
    return calls


def _read_trail_file(tree: Tree, path: str) -> bytes:
    """Read a file without `tree.read`, which would keep a copy of every trail."""
    if path in tree.changes:
        return tree.changes[path].data or b""
    content = tree.selection.read(path)
    if isinstance(content, bytes):
        return content
    return b""


def _list_calls(
    path: str, content: bytes, targets_by_tool: Mapping[str, Collection[str]]
) -> set[tuple[str, str]]:
    """Return each tool of another target that the trail calls, with the trail's own target."""
    try:
        document = read(path, content)
        trail = read_trail(document)
        target = trail.setting("target") or trail.setting("app")
    except Refusal:  # it calls nothing, as it does not load
        return set()
    calls = set()
    for body in find_bodies(document):
        for call in find_calls(body, targets_by_tool):
            if target and target.lower() not in targets_by_tool[call.tool]:
                calls.add((call.tool, target))
    return calls
