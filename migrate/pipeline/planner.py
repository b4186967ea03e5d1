"""From selected files to a plan."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from migrate.packs.stage import add_exposed, add_moves, add_tool_edits, layout_of
from migrate.pipeline.converter import Command, Converter
from migrate.pipeline.references import add_references
from migrate.settings.load import Settings
from migrate.split.places import placed
from migrate.workspace.batches import batches, groups
from migrate.workspace.discover import Selection, passed_over
from migrate.workspace.draft import Draft, without_collisions
from migrate.workspace.files import read_snapshot
from migrate.workspace.keep_sources import mirrored, with_sources_kept
from migrate.workspace.links import Links, find_links, respecting_links
from migrate.workspace.plan import Plan
from migrate.workspace.workers import run_all

Progress = Callable[[int, int], object]  # files done, files in all


def make_plan(
    selection: Selection,
    settings: Settings,
    command: Command = "convert",
    out: Path | None = None,
    progress: Progress | None = None,
) -> Plan:
    draft = _converted(selection, settings, command, progress)
    if not out:
        from migrate.workspace.ignored_results import unless_ignored

        draft.units = unless_ignored(draft.units, selection)
    converting = command == "convert"
    if layout := layout_of(selection, settings) if converting else None:
        add_tool_edits(draft, selection, layout, settings)

    def keep_legacy() -> None:
        if converting and settings.keep_legacy and not out:
            draft.units = [with_sources_kept(unit, selection.options_for) for unit in draft.units]

    keep_legacy()
    links: Links = {}
    if not out and (settings.merge_twins or any(unit.changes for unit in draft.units)):
        links = find_links(selection.root, selection.search)
        draft.units = respecting_links(draft.units, links)
    if converting and settings.merge_twins:
        from migrate.twins.drafting import add_twins

        add_twins(draft, selection, links, in_place=not out)
        keep_legacy()
    if layout and layout.packs:
        add_moves(draft, selection, layout, settings)
    if out:
        mirrored(draft, selection, out)
    elif converting:
        moved = draft.moves.successors(draft.units) if draft.moves else None
        add_references(draft, selection, rewrite=settings.rewrite_references, moved=moved)
        add_exposed(draft, selection)
    findings = (*selection.findings, *passed_over(selection, settings.kinds, out))
    return Plan(selection._replace(findings=findings), draft, links)


def _converted(
    selection: Selection, settings: Settings, command: Command, progress: Progress | None
) -> Draft:
    root, options_for = selection.root, selection.options_for
    given = set(selection.directories)

    def scope_of(path: str) -> object:
        # Edges of two PATHs would merge into a directory above both.
        directory = next(up for up in (root / path).parents if up in given)
        return options_for.trailmap(path), directory

    draft = Draft(root, selection.directories)
    work = batches(
        root, groups(selection.files, scope_of, selection.neighbours, selection.excluded)
    )
    converter = Converter(command, options_for, partial(read_snapshot, root))
    done, total = 0, sum(map(len, selection.files.values()))
    for batch, results in run_all(converter, work, settings.jobs):
        if command == "split":
            results = [placed(converted, draft) for converted in results]
        draft.units += [draft.unit(*converted) for converted in results]
        done += sum(len(group.selected) for group in batch)
        if progress:
            progress(done, total)
    draft.units = without_collisions(sorted(draft.units, key=lambda u: (u.path, u.sources)))
    return draft
