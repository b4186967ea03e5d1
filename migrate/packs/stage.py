"""The workspace's layout in a command: reported by `check`, and upgraded by `convert`.

Most runs meet no layout, so the rest of this package is imported on demand.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from migrate.findings import Finding, finding
from migrate.model.pack import Pack
from migrate.settings.table import Settings
from migrate.workspace.discover import Selection
from migrate.workspace.files import Snapshot
from migrate.workspace.tree import Tree

if TYPE_CHECKING:
    from migrate.packs.layout import OldLayout

_MOVE_BY_HAND = "Move its directory to trails/config/trailmaps/, and name it trailmap.yaml."


def read_layout(selection: Selection, settings: Settings) -> OldLayout | None:
    """Return what is outdated, or None if there is no layout or `--only` asks for other files."""
    if not settings.takes_tool_files:
        return None
    if not selection.layout and not any(map(selection.options_for.find_trailmap, selection.paths)):
        return None
    from migrate.packs.layout import LayoutReader

    return LayoutReader(selection, settings.target).read()


def check_layout(selection: Selection, settings: Settings) -> list[Finding]:
    """Return what `check` says of the layout."""
    layout = read_layout(selection, settings)
    if layout is None:
        return []
    from migrate.upgrade.problems import check_tool_body

    findings = list(layout.findings)
    for document in layout.tools_with_bodies:
        findings += check_tool_body(document, selection.options_for(document.path))
    for edit in layout.edits:
        findings.append(edit.outdated)
    for pack in layout.packs:
        findings.append(_describe_unmoved(pack, "`trail-migrate convert` moves it."))
    return findings


def upgrade_tool_files(tree: Tree, layout: OldLayout, settings: Settings) -> None:
    """Upgrade the tool files' keys and calls, and warn of all that needs a person."""
    from migrate.packs.tool_files import upgrade_tool_body

    _warn(tree, layout.findings)
    for edit in layout.edits:
        if not settings.upgrade:
            _warn(tree, [edit.outdated])
            continue
        path = edit.conversion.path
        file = tree.base.read(path)
        if isinstance(file, Snapshot):
            tree.add(edit.conversion, {path: file.with_content(edit.original)})
    for document in layout.tools_with_bodies:
        _warn(tree, upgrade_tool_body(tree, document.path))


def move_packs(tree: Tree, layout: OldLayout, settings: Settings) -> None:
    """Move each pack that can move, and say why each other one stays."""
    remedies = {}
    for pack in layout.packs:
        remedy = _find_reason_to_stay(pack, tree.selection, settings)
        if remedy is not None:
            remedies[pack] = remedy
    movable = [pack for pack in layout.packs if pack not in remedies]
    if movable:
        from migrate.packs.moves import plan_moves

        remedies.update(plan_moves(tree, movable, settings))
    for pack in layout.packs:
        if pack in remedies:
            _warn(tree, [_describe_unmoved(pack, remedies[pack])])


def _find_reason_to_stay(pack: Pack, selection: Selection, settings: Settings) -> str | None:
    """Return what the user must do for the pack to move, or None if this run is to move it."""
    if not pack.is_in_place:
        return _MOVE_BY_HAND
    if not settings.upgrade:
        return "To move it, run `convert` without --no-upgrade."
    if settings.keep_legacy:
        return "To move it, run `convert` without --keep-legacy."
    if not any(map((selection.root / pack.home).is_relative_to, selection.walked)):
        return f"To move it, run `convert` on {pack.home or 'the directory above packs/'}."
    return None


def _describe_unmoved(pack: Pack, remedy: str) -> Finding:
    if pack.is_in_place:
        advice = f"It belongs in {pack.new_manifest}, with all that is beside it. {remedy}"
    else:
        advice = _MOVE_BY_HAND
    message = f"Trailblaze no longer finds this manifest, nor its tools and waypoints. {advice}"
    return finding("old-layout", pack.manifest, 1, message)


def _warn(tree: Tree, findings: Iterable[Finding]) -> None:
    # For `check` an old layout is an error, but it does not hinder a conversion.
    for found in findings:
        tree.report(replace(found, severity="warning"), "trailmaps")
