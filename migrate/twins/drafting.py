"""Folding `--merge-twins` into a plan: it works on the files as the plan would leave them."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from migrate.conversion import SUFFIXES, Conversion, kind_of
from migrate.findings import Finding
from migrate.merge.failure import internal_failure
from migrate.merge.trails import convert_trails
from migrate.proof.twins import Renames
from migrate.settings.file_options import FileOptions
from migrate.source import read
from migrate.twins.mentions import stale_mentions
from migrate.twins.units import Surroundings, followed, merge_twins
from migrate.workspace.changes import Unit
from migrate.workspace.discover import Selection, walk
from migrate.workspace.draft import Draft
from migrate.workspace.ignored_results import unless_ignored
from migrate.workspace.links import Links, respecting_links

_DEFINITIONS = (SUFFIXES["waypoints"], SUFFIXES["shortcuts"], SUFFIXES["trailheads"], ".tool.yaml")


def add_twins(draft: Draft, selection: Selection, links: Links, *, in_place: bool) -> None:
    """Add the merge of twins to the draft.

    Renames hold only if every mention follows, so it is all of the twins or none.
    """
    options_for = selection.options_for
    bounds = selection.search if in_place else selection.directories
    files = _afterwards(draft, _paths(selection, bounds))
    refused = {path for unit in draft.units if unit.refused for path in unit.sources}
    around = Surroundings(
        refused={path: files.pop(path) for path in refused & files.keys()},
        skipped=_skipped(draft, selection),
        unselected=_unselected(selection),
        can_create=lambda path: _can_create(draft, path) and not selection.ignores(path),
    )
    try:
        merged = merge_twins(files, options_for, around)
    except Exception as error:
        draft.units.append(draft.unit(internal_failure("waypoints", sorted(files), error), {}))
        return
    before = set(draft.units)
    resumed = {unit.path: unit for unit in _resumed(draft, merged.renames, options_for)}
    units = [resumed.get(unit.path, unit) for unit in draft.units]
    conversions = [done for done in merged.conversions if done.path not in resumed]
    units = respecting_links(_folded(draft, units, conversions, options_for), links)
    if in_place:
        units = unless_ignored(units, selection)
    if obstacles := [unit for unit in units if unit.refused and unit not in before]:
        draft.units += obstacles
        return
    draft.units = units
    draft.indivisible = any(unit.changes and unit not in before for unit in units)
    for found in map(options_for.marked, stale_mentions(draft, selection, merged.renames)):
        draft.units.append(Unit("references", found.path, (found.path,), {}, (found,), ()))


def _resumed(draft: Draft, renames: Renames, options_for: FileOptions) -> Iterator[Unit]:
    """The bundles whose trail.yaml an interrupted run has written already, with the new ids."""
    for unit in draft.units if renames.paths else ():
        deletes = tuple(change for change in unit.changes if change.action == "delete")
        if unit.kind != "trails" or not deletes or unit.path not in unit.sources:
            continue
        sources = {path: read(path, draft.sources[path].content.read()) for path in unit.sources}
        files = {path: followed(old, renames).text.encode() for path, old in sources.items()}
        if files[unit.path] == sources[unit.path].text.encode() and not any(
            again.writes or again.refused for again in convert_trails(files, options_for)
        ):
            yield replace(unit, findings=(), changes=deletes)


def _folded(
    draft: Draft,
    planned: Iterable[Unit],
    conversions: Iterable[Conversion],
    options_for: FileOptions,
) -> list[Unit]:
    """The planned units, of which each conversion absorbs those that wrote its files."""
    units = dict.fromkeys(planned)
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
    return list(units)


def _can_create(draft: Draft, path: str) -> bool:
    location = draft.root / path
    return not os.path.lexists(location) and any(map(location.is_relative_to, draft.bounds))


def _skipped(draft: Draft, selection: Selection) -> dict[str, bytes]:
    """The files within the PATHs of a kind that is not converted. They must not be broken."""
    kinds = {kind for kind, paths in selection.files.items() if not paths}
    present = walk(selection.root, selection.directories)
    paths = (path for path in present if kind_of(os.path.basename(path)) in kinds)
    snapshots = draft.snapshots(path for path in paths if not selection.options_for.excluded(path))
    draft.remember(snapshots)
    return {path: snapshot.content for path, snapshot in snapshots.items()}


def _unselected(selection: Selection) -> dict[str, bytes]:
    """The other files that define an id. An excluded one counts only within the same trailmaps."""
    options_for, root = selection.options_for, selection.root
    selected = {path for paths in selection.files.values() for path in paths}
    trailmaps = set(map(options_for.trailmap, selected)) - {None}
    return {
        path: content
        for path in walk(root, selection.search)
        if path.endswith(_DEFINITIONS) and path not in selected
        if not options_for.excluded(path) or options_for.trailmap(path) in trailmaps
        if isinstance(content := selection.read(path), bytes)
    }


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


def _after(earlier: Collection[Unit], twins: Conversion, draft: Draft) -> Conversion:
    """One conversion from the files on disk, with the effect of `earlier` and then `twins`."""
    texts = {change.path: change.text for unit in earlier for change in unit.changes}
    texts |= {**twins.writes, **dict.fromkeys(twins.deletes)}
    sources = (*twins.sources, *(path for unit in earlier for path in unit.sources))
    # The twins' edits may move a file or its lines.
    findings = [
        found if _keeps_its_line(found, earlier, twins) else replace(found, result=None)
        for unit in earlier
        for found in unit.findings
    ]
    return replace(
        twins,
        sources=tuple(path for path in dict.fromkeys(sources) if path in draft.sources),
        writes={path: text for path, text in texts.items() if text is not None},
        deletes=tuple(p for p, text in texts.items() if text is None and p in draft.sources),
        findings=(*findings, *twins.findings),
        devices={key: runs for unit in earlier for key, runs in unit.devices.items()},
    )


def _keeps_its_line(found: Finding, earlier: Iterable[Unit], twins: Conversion) -> bool:
    """Whether a finding's line in the result still holds after the twins' edits.

    In a trail, the twins only rename what a line mentions.
    """
    path = found.result.path if found.result else ""
    texts = (change.text for unit in earlier for change in unit.changes if change.path == path)
    if kind_of(os.path.basename(path)) != "trails" or (old := next(texts, None)) is None:
        return False
    return twins.writes.get(path, old).count("\n") == old.count("\n")
