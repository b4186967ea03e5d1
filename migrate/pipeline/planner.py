"""The pipeline: run the stages on a tree, and return its difference as a plan.

    convert -> guards -> twins -> edge scripts -> packs -> git rules -> references

A stage is imported only if it has work, since most runs need only the first.
"""

from __future__ import annotations

import posixpath
from pathlib import Path

from migrate.edge_scripts.stage import list_scriptless_edges, remove_scripts, update_scripts
from migrate.guards.junit import hold_for_junit
from migrate.guards.links import protect_links
from migrate.guards.submodules import hold_upgrades_of_unseen_tools
from migrate.lineage import PLATFORMS, TRAIL_SUFFIX, USUAL_CLASSIFIERS
from migrate.packs.stage import move_packs, read_layout, upgrade_tool_files
from migrate.pins.target import stop_for_pins
from migrate.pipeline.converter import Command, Progress, convert_files
from migrate.pipeline.keep_sources import keep_sources, mirror
from migrate.references.stage import update_references
from migrate.settings.table import Settings
from migrate.workspace.discover import Selection, report_passed_over
from migrate.workspace.git import is_repository
from migrate.workspace.ignore import list_tracked_though_covered
from migrate.workspace.memo import ask_ahead
from migrate.workspace.plan import Plan
from migrate.workspace.tree import Tree

_DEVICE_FILES = {name + TRAIL_SUFFIX for name in (*PLATFORMS, *USUAL_CLASSIFIERS)}


def make_plan(
    selection: Selection,
    settings: Settings,
    command: Command = "convert",
    out: Path | None = None,
    progress: Progress | None = None,
) -> Plan:
    """Return what `convert` or `split` would do to the selected files, or write below `out`."""
    tree = Tree(selection, in_place=out is None)
    stop_for_pins(tree, settings)
    # Git starts on its list as soon as a change is certain. It makes the list only once.
    if _has_device_files(selection):
        _list_ignored_ahead(tree)
    convert_files(tree, command, settings.jobs, progress)
    if tree.changes:
        _list_ignored_ahead(tree)
    hold_for_junit(tree)
    if command == "convert":
        _finish_conversion(tree, settings)
    else:
        _finish_split(tree, settings)
    if out:
        mirror(tree, out)
    tree.findings += report_passed_over(selection, settings.kinds, out)
    return Plan(tree)


def _has_device_files(selection: Selection) -> bool:
    """Return whether the names of the files already show that there will be something to change."""
    return any(posixpath.basename(path) in _DEVICE_FILES for path in selection.files["trails"])


def _list_ignored_ahead(tree: Tree) -> None:
    """Have git list what the work tree ignores. After any change, the guards walk all the rest."""
    if tree.in_place and tree.base.is_on_disk and is_repository(tree.root):
        ask_ahead(lambda: list_tracked_though_covered(tree.root))


def _finish_split(tree: Tree, settings: Settings) -> None:
    """Run the stages that follow the splitting of the files."""
    from migrate.references.afterwards import report_split_files

    _hold_for_git(tree, settings)
    protect_links(tree)
    remove_scripts(tree, settings)
    _repair_git_rules(tree, settings)
    if tree.in_place:
        report_split_files(tree)


def _finish_conversion(tree: Tree, settings: Settings) -> None:
    """Run the stages that follow the conversion of the files."""
    # `--keep-legacy` filters after each stage that deletes, so that the next sees what stays.
    keeps_sources = settings.keep_legacy and tree.in_place
    hold_upgrades_of_unseen_tools(tree)
    layout = read_layout(tree.selection, settings)
    if layout:
        upgrade_tool_files(tree, layout, settings)
    if keeps_sources:
        keep_sources(tree)
    _hold_for_git(tree, settings)
    protect_links(tree)
    _add_twins_and_scripts(tree, settings, keeps_sources=keeps_sources)
    tree.scriptless_edges = list_scriptless_edges(tree)
    if layout:
        move_packs(tree, layout, settings)
    _repair_git_rules(tree, settings)
    # Under `--out` no file goes away, and texts in memory are not a repository to search.
    if tree.in_place and tree.base.is_on_disk:
        update_references(tree, settings)


def _add_twins_and_scripts(tree: Tree, settings: Settings, *, keeps_sources: bool) -> None:
    """Run both stages, and again without each edge that turns out to be held back.

    Other units rely on such an edge: trails have its twin's id, and the manifest lists its script.
    """
    while True:
        before = tree.save()
        if settings.merge_twins:
            from migrate.twins.stage import add_twins

            add_twins(tree, settings)
            if keeps_sources:
                keep_sources(tree)
        settled = set(tree.units)
        update_scripts(tree, settings)
        has_script_edits = set(tree.units) != settled
        if not has_script_edits:
            return
        _hold_for_git(tree, settings)
        held = [unit for unit in tree.units if unit.refused and unit not in settled]
        if not held:
            return
        tree.restore(before)
        tree.hold_sources(held)


def _hold_for_git(tree: Tree, settings: Settings) -> None:
    if tree.changes:
        from migrate.guards.git_rules import hold_for_git

        hold_for_git(tree, settings)


def _repair_git_rules(tree: Tree, settings: Settings) -> None:
    if tree.changes or tree.moves:
        from migrate.guards.git_rules import repair_git_rules

        repair_git_rules(tree, settings)
