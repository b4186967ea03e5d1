"""Hold back an upgrade that may rename a team's own tool, which an empty submodule would define."""

from __future__ import annotations

import re
from pathlib import Path

from migrate.findings import Finding, finding
from migrate.workspace import git
from migrate.workspace.changes import Unit
from migrate.workspace.paths import path_from
from migrate.workspace.tree import Tree

_MAY_HOLD_TOOLS = re.compile(r"trail|(^|/)packs(/|$)", re.IGNORECASE)


def hold_upgrades_of_unseen_tools(tree: Tree) -> None:
    """Hold each unit with an upgraded call while a submodule that may define its tool is absent.

    A tool of the team's own keeps its name, but a plain clone leaves its submodules empty. Only
    one that lies where Trailblaze looks, as `trails/config/trailmaps/shop` does, is a reason.
    """
    upgrades = _find_first_upgrades(tree)
    if not upgrades or not tree.base.is_on_disk:
        return
    absent = _list_absent_submodules(tree.root)
    if not absent:
        return
    message = (
        f"A call here would be upgraded, but its tool may be your own: the submodule {absent[0]} "
        "is not checked out. Run `git submodule update --init`, or pass --accept empty-submodule."
    )
    for unit, found in upgrades.items():
        if "empty-submodule" not in tree.selection.options_for(found.path).accept:
            tree.hold(unit, finding("empty-submodule", found.path, found.line, message))


def _find_first_upgrades(tree: Tree) -> dict[Unit, Finding]:
    """Return the finding about the first retired tool of each unit that has one, and is edited."""
    upgrades: dict[Unit, Finding] = {}
    for unit in tree.units:
        for found in unit.findings:
            if found.code == "retired-tool" and unit.changes:
                upgrades.setdefault(unit, found)
    return upgrades


def _list_absent_submodules(root: Path) -> list[str]:
    """Return the submodules that are not checked out, and that may define tools."""
    absent = []
    for submodule in git.list_submodules(root):
        path = path_from(root, submodule)
        if _MAY_HOLD_TOOLS.search(path) and not git.is_repository(submodule):
            absent.append(path)
    return absent
