"""Hold back an upgrade that may rename a team's own tool, which an empty submodule would define."""

from __future__ import annotations

import re

from migrate.findings import finding
from migrate.workspace import git
from migrate.workspace.paths import path_from
from migrate.workspace.tree import Tree

_MAY_HOLD_TOOLS = re.compile(r"trail|(^|/)packs(/|$)", re.IGNORECASE)


def hold_upgrades_of_unseen_tools(tree: Tree) -> None:
    """Hold each unit with an upgraded call while a submodule that may define its tool is absent.

    A tool of the team's own keeps its name, but a plain clone leaves its submodules empty. Only
    one that lies where Trailblaze looks, as `trails/config/trailmaps/shop` does, is a reason.
    """
    upgrades = []
    for unit in tree.units:
        retired = [found for found in unit.findings if found.code == "retired-tool"]
        if retired and unit.changes:
            upgrades.append((unit, retired[0]))
    if not upgrades or not tree.base.is_on_disk:
        return
    absent = []
    for submodule in git.list_submodules(tree.root):
        path = path_from(tree.root, submodule)
        if _MAY_HOLD_TOOLS.search(path) and not git.is_repository(submodule):
            absent.append(path)
    if not absent:
        return
    message = (
        f"A call here would be upgraded, but its tool may be your own: the submodule {absent[0]} "
        "is not checked out. Run `git submodule update --init`, or pass --accept empty-submodule."
    )
    for unit, found in upgrades:
        if "empty-submodule" not in tree.selection.options_for(found.path).accept:
            tree.hold(unit, finding("empty-submodule", found.path, found.line, message))
