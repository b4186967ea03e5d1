"""The workspace's layout in a command: reported by `check`, and upgraded by `convert`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from migrate.conversion import KINDS
from migrate.findings import Finding
from migrate.settings.file_options import FileOptions
from migrate.settings.load import Settings
from migrate.workspace.changes import Unit
from migrate.workspace.discover import Selection
from migrate.workspace.draft import Draft

if TYPE_CHECKING:
    from migrate.model.pack import Pack
    from migrate.packs.layout import Layout

WITHOUT_UPGRADE = "To move it, run `convert` without --no-upgrade."


def layout_findings(selection: Selection, settings: Settings) -> list[Finding]:
    """What `check` says of the layout."""
    if not (layout := layout_of(selection, settings)):
        return []
    from migrate.packs.layout import stays

    remedy = "`trail-migrate convert` moves it."
    return [*layout.findings, *layout.edits, *(stays(pack, remedy) for pack in layout.packs)]


def layout_of(selection: Selection, settings: Settings) -> Layout | None:
    tests = [path for paths in selection.files.values() for path in paths]
    root = selection.root.as_posix()
    return layout_among(root, selection.layout, tests, selection.options_for, settings)


def layout_among(
    root: str, paths: Sequence[str], tests: list[str], options_for: FileOptions, settings: Settings
) -> Layout | None:
    """Read the workspace's layout.

    None if there is nothing to look at, as when `--only` asks for certain kinds of file.
    """
    if set(settings.only) != set(KINDS):
        return None
    if not paths and not any(map(options_for.trailmap, tests)):
        return None
    from migrate.packs.layout import LayoutReader

    reader = LayoutReader(
        root, options_for.read, options_for.trailmap, options_for, settings.target
    )
    layout = reader.layout(paths, tests)
    layout.packs = [pack for pack in layout.packs if not options_for.excluded(pack.manifest)]
    return layout


def add_tool_edits(draft: Draft, selection: Selection, layout: Layout, settings: Settings) -> None:
    """Add the tool files with their key renamed, and a warning for all that needs a person."""
    _warn(draft, selection, [*layout.findings, *(() if settings.upgrade else layout.edits)])
    for edit in layout.edits.values() if settings.upgrade else ():
        marked = replace(edit, findings=tuple(map(selection.options_for.marked, edit.findings)))
        # The edit was made from what `read` gave, so that is what must still be there.
        seen = selection.options_for.read((selection.root / edit.path).as_posix()) or b""
        snapshots = {path: now.holding(seen) for path, now in draft.snapshots(edit.sources).items()}
        if snapshots:
            draft.units.append(draft.unit(marked, snapshots))


def add_moves(draft: Draft, selection: Selection, layout: Layout, settings: Settings) -> None:
    """Give the draft the moves of the packs, and say why each other pack stays."""
    from migrate.packs.layout import stays
    from migrate.packs.links import PackLinks
    from migrate.packs.obstacles import planned_moves

    reasons = {pack: _reason_to_stay(pack, selection, settings) for pack in layout.packs}
    if willing := [pack for pack, reason in reasons.items() if reason is None]:
        planned = draft.changes()
        links = PackLinks(selection, planned)
        moves, obstacles = planned_moves(willing, selection, planned, links)
        for pack, obstacle in obstacles.items():
            sources = (pack.manifest,)
            draft.units.append(Unit("trailmaps", pack.manifest, sources, {}, (obstacle,), ()))
            reasons[pack] = "Clear what the error names, and run the command again."
        if moves.moves:
            draft.moves, awaiting = moves, links.awaiting(moves.renames)
            draft.units = [u for u in draft.units if awaiting.isdisjoint(u.sources)]
    _warn(draft, selection, (stays(p, why) for p, why in reasons.items() if why is not None))


def add_exposed(draft: Draft, selection: Selection) -> None:
    """Warn of each ignore rule that the moves outrun, unless the reference search saw to it."""
    if draft.moves is None:
        return
    from migrate.packs.obstacles import exposed

    rewritten = draft.changes()
    said = {(found.path, found.line) for unit in draft.units for found in unit.findings}
    for found in exposed(draft.moves):
        if found.path not in rewritten and (found.path, found.line) not in said:
            said.add((found.path, found.line))
            _warn(draft, selection, [found])


def _reason_to_stay(pack: Pack, selection: Selection, settings: Settings) -> str | None:
    if not pack.is_in_place:
        return ""
    if not settings.upgrade:
        return WITHOUT_UPGRADE
    if settings.keep_legacy:
        return "To move it, run `convert` without --keep-legacy."
    if not any(map((selection.root / pack.home).is_relative_to, selection.walked)):
        return f"To move it, run `convert` on {pack.home or 'the directory above packs/'}."
    return None


def _warn(draft: Draft, selection: Selection, findings: Iterable[Finding]) -> None:
    from migrate.packs.layout import as_warning

    for found in map(selection.options_for.marked, map(as_warning, findings)):
        draft.units.append(Unit("trailmaps", found.path, (found.path,), {}, (found,), ()))
