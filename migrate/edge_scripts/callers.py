"""Find the trails and the other tools that call a tool from where its script may not run.

A flat body is a tool of every target and every platform. A script is one of its own trailmap's
target, and of the platforms that it has a body for.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from migrate.conversion import kind_of
from migrate.edge_scripts.trailmap import TrailmapFiles
from migrate.findings import Refusal
from migrate.lineage import stem_of
from migrate.model.reader import read_trail
from migrate.source import read
from migrate.upgrade.calls import find_bodies, find_calls
from migrate.workspace.tree import Tree

# `app` is the old name of `target`.
_TARGET = re.compile(r"""(?:target|app)["']?\s*:\s*["']?([\w.-]*)""")


class CallerSite(NamedTuple):
    tool: str
    path: str  # of the caller, as the user has it
    target: str  # "" if it names none, and so runs with whichever the user picks
    classifier: str  # its key, or what a legacy file is named for


def find_trail_calls(
    tree: Tree,
    paths: Iterable[str],
    targets_by_tool: Mapping[str, Collection[str]],
    newly_keyed: Collection[str],
) -> dict[str, list[CallerSite]]:
    """Return the calls of each tool: all for a `newly_keyed` one, else those of other targets.

    Parsing every trail again would be slow, so the text is searched first.
    """
    if not targets_by_tool:
        return {}
    # Ids start with their app's name, so their starts are fewer to look for.
    starts = {re.escape(tool.partition("_")[0] or "_") for tool in targets_by_tool}
    names = re.compile(rf"(?:{'|'.join(sorted(starts))})\w*")
    calls = defaultdict(list)
    for path in sorted(paths):
        if kind_of(posixpath.basename(path)) != "trails":
            continue
        content = _read_trail_file(tree, path)
        text = content.decode(errors="replace")
        tools = set()
        for tool in targets_by_tool.keys() & names.findall(text):
            targets = set(map(str.lower, _TARGET.findall(text)))
            may_have_other_target = not targets.issubset(targets_by_tool[tool])
            if tool in newly_keyed or may_have_other_target:
                tools.add(tool)
        if tools:
            for call in _list_calls(tree, path, content, tools):
                calls[call.tool].append(call)
    return calls


def find_neighbour_calls(tool: str, trailmap: TrailmapFiles) -> list[CallerSite]:
    """Return the calls of a tool by the scripts and keyed edges of neighbouring targets."""
    calls = []
    for neighbour in trailmap.neighbours:
        has_its_own = bool(neighbour.list_definitions(tool))
        if neighbour.has_target and tool in neighbour.callers and not has_its_own:
            calls.append(CallerSite(tool, neighbour.callers[tool], neighbour.id, classifier=""))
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
    tree: Tree, path: str, content: bytes, tools: Collection[str]
) -> Iterator[CallerSite]:
    try:
        document = read(path, content)
        trail = read_trail(document)
        target = trail.setting("target") or trail.setting("app") or ""
    except Refusal:  # it calls nothing, as it does not load
        return
    sources = tree.origins(path) or (path,)
    for body in find_bodies(document):
        classifier = body.key or stem_of(document.name)
        source = _find_source(sources, classifier)
        for call in find_calls(body, tools):
            yield CallerSite(call.tool, source, target, classifier)


def _find_source(sources: Sequence[str], classifier: str) -> str:
    """Return the file of a merged trail that was named for this classifier, or else the first."""
    for path in sources:
        if posixpath.basename(path).startswith(classifier):
            return path
    return sources[0]
