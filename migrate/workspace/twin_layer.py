"""Folding `--merge-twins` into a plan: it works on the files as the plan would leave them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from migrate.conversion import Conversion
from migrate.workspace.batches import internal_failure
from migrate.workspace.changes import Unit
from migrate.workspace.discover import Selection
from migrate.workspace.draft import Draft
from migrate.workspace.links import Links, respecting_links


def add_twins(draft: Draft, selection: Selection, links: Links, bounds: Sequence[Path]) -> None:
    """Renames hold only if every mention follows, so it is all of the twins or none."""
    from migrate.workspace.twins import merge_twins

    options_for = selection.options_for
    files = _afterwards(draft, _paths(selection, bounds))
    try:
        conversions = merge_twins(files, options_for)
    except Exception as error:
        conversions = [internal_failure("waypoints", sorted(files), error)]
    units = dict.fromkeys(draft.units)
    owners = {change.path: unit for unit in units for change in unit.changes}
    for conversion in conversions:
        touched = (*conversion.writes, *conversion.deletes)
        earlier = dict.fromkeys(owners[path] for path in touched if path in owners)
        findings = (options_for.marked(f, conversion.sources) for f in conversion.findings)
        unit = draft.unit(_after(earlier, replace(conversion, findings=(*findings,)), draft), {})
        for absorbed in earlier:
            del units[absorbed]
            for change in absorbed.changes:
                del owners[change.path]
        units[unit] = None
        owners.update(dict.fromkeys((change.path for change in unit.changes), unit))
    merged, before = respecting_links(list(units), links), set(draft.units)
    if obstacles := [unit for unit in merged if unit.refused and unit not in before]:
        draft.units += obstacles
    else:
        draft.units = merged
        draft.indivisible = any(unit.changes and unit not in before for unit in merged)


def _paths(selection: Selection, bounds: Sequence[Path]) -> list[str]:
    selected = [path for paths in selection.files.values() for path in paths]
    trailmaps = map(Path, filter(None, set(map(selection.options_for.trailmap, selected))))
    inside = (file for file in trailmaps if any(map(file.is_relative_to, bounds)))
    return selected + sorted(file.relative_to(selection.root).as_posix() for file in inside)


def _afterwards(draft: Draft, paths: Iterable[str]) -> dict[str, bytes]:
    paths = list(paths)
    draft.remember(draft.snapshots(path for path in paths if path not in draft.sources))
    texts = {path: draft.sources[path].content for path in paths if path in draft.sources}
    planned = texts | {path: change.content for path, change in draft.changes().items()}
    return {path: content.read() for path, content in sorted(planned.items()) if content}


def _after(earlier: Iterable[Unit], twins: Conversion, draft: Draft) -> Conversion:
    """One conversion from the files on disk, with the effect of `earlier` and then `twins`."""
    texts = {change.path: change.text for unit in earlier for change in unit.changes}
    texts |= {**twins.writes, **dict.fromkeys(twins.deletes)}
    sources = (*twins.sources, *(path for unit in earlier for path in unit.sources))
    return replace(
        twins,
        sources=tuple(path for path in dict.fromkeys(sources) if path in draft.sources),
        writes={path: text for path, text in texts.items() if text is not None},
        deletes=tuple(p for p, text in texts.items() if text is None and p in draft.sources),
        findings=(*(found for unit in earlier for found in unit.findings), *twins.findings),
    )
