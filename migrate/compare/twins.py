"""Tell from the two trees which ids lost their platform when twins were merged."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from migrate.compare.keyed import id_of
from migrate.compare.trees import Trees
from migrate.compare.verdict import readable
from migrate.conversion import Kind, kind_of
from migrate.lineage import PLATFORMS, USUAL_CLASSIFIERS
from migrate.source import Document, Node
from migrate.twins.names import platform_words, without_part, without_word
from migrate.verify.twins import Renames, renamed


def renaming(trees: Trees) -> Callable[[Document], Document]:
    """What gives an old file the new ids: its own, its endpoints' and those of its tool calls."""
    waypoints = _new_ids(trees, ("waypoints",), without_part)
    tools = _new_ids(trees, ("shortcuts", "trailheads"), without_word)
    return partial(_with_new_ids, renames=Renames(waypoints, tools, {}))


def _new_ids(
    trees: Trees, kinds: Sequence[Kind], without: Callable[[str, list[str]], str]
) -> dict[str, str]:
    """Each id that is gone, with the id that is there now and lacks one platform word of it."""
    now = {id_of(new) for kind in kinds for new in readable(trees.after, trees.anywhere[kind])}
    ids: dict[str, str] = {}
    for old in (old for kind in kinds for old in readable(trees.before, trees.old[kind])):
        name, options = id_of(old), trees.options_for(old.path)
        known = (*PLATFORMS, *USUAL_CLASSIFIERS, *options.classifiers, *options.devices)
        for word in () if name in now else platform_words(known, options.lineage):
            if (shorter := without(name, [word])) in now:
                ids.setdefault(name, shorter)
    return ids


def _with_new_ids(document: Document, renames: Renames) -> Document:
    is_waypoint = kind_of(document.name) == "waypoints"
    data = document.data if is_waypoint else renamed(document.data, renames)
    ids = renames.waypoints if is_waypoint else renames.tools
    if id_of(document) in ids:
        data = {**data, "id": ids[id_of(document)]}
    return replace(document, root=Node.root(document.source, document.root.raw, data))
