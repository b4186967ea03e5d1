"""Merge and prove all twins, and the files that name them: bytes in, and Conversions out."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from migrate.conversion import MANIFESTS, Conversion, Options, OptionsFor, kind_of
from migrate.findings import Refusal
from migrate.lineage import Lineage
from migrate.merge.flat.join import JoinedFile, join_files
from migrate.merge.flat.keying import Keying
from migrate.merge.proving import prove, read_back
from migrate.model.edge_header import hoist_tool_keys
from migrate.model.keyed import KeyedFile, read_keyed_file
from migrate.proof import Circumstances, judge
from migrate.proof.twins import Renames
from migrate.references.ids import OldIds
from migrate.source import Document, read
from migrate.twins import follow
from migrate.twins.names import choose_merged_path, platform_words
from migrate.twins.pairs import Obstacles, TwinFinder, TwinSet, mentions_any, report_flat_twins
from migrate.twins.resume import catch_up

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Surroundings:
    """What the merge must respect beyond the files that it may change."""

    refused: Files = field(default_factory=dict)  # they stay untouched, so they cannot follow
    skipped: Files = field(default_factory=dict)  # they follow, but are never merged
    unselected: Files = field(default_factory=dict)  # waypoints and tools whose ids are taken
    can_create: Callable[[str], bool] = lambda path: True


@dataclass(frozen=True)
class MergedTwins:
    conversions: list[Conversion]
    renames: Renames


def merge_twins(
    files: Files, options_for: OptionsFor, around: Surroundings | None = None
) -> MergedTwins:
    """Merge each set of twins into one file, and rename their ids in the other files.

    `files` are keyed waypoints and edges, trails and `trailmap.yaml` files, in any mix.
    """
    around = around or Surroundings()
    lineage = options_for(min(files, default="")).lineage
    candidates = _read_keyed_files(files)
    waypoints = [file for file in candidates if file.is_waypoint]
    edges = [file for file in candidates if not file.is_waypoint]
    defined = candidates + _read_keyed_files({**around.refused, **around.unselected})
    obstacles = Obstacles(files, around.refused, lineage)
    obstacles.index_calls({**around.unselected, **around.refused, **around.skipped, **files}, edges)

    # Waypoints come first: two edges only have the same ends once those have their new ids.
    waypoint_finder = TwinFinder([file for file in defined if file.is_waypoint], obstacles, lineage)
    waypoint_finder.match(waypoints)
    waypoint_ids = waypoint_finder.new_ids
    edges = [read_keyed_file(follow.rename_waypoints(e.document, waypoint_ids)) for e in edges]

    resumed = catch_up(edges, lineage)
    edge_finder = TwinFinder([file for file in defined if not file.is_waypoint], obstacles, lineage)
    edge_finder.match(resumed.edges)
    tool_ids = {}
    for old, new in resumed.new_ids.items():
        if old not in edge_finder.paths_by_id:  # the interrupted run has deleted its file
            tool_ids[old] = new
    tool_ids.update(edge_finder.new_ids)

    twin_sets = [*waypoint_finder.twin_sets.values(), *edge_finder.twin_sets.values()]
    renames = Renames(waypoint_ids, tool_ids, _choose_paths(twin_sets, files, around, lineage))
    originals = {file.path: file.document for file in candidates}
    conversions = []
    for twin_set in twin_sets:
        before = [originals[path] for path in twin_set.paths]
        conversions.append(_merge(twin_set, before, renames, options_for(before[0].path)))
    if twin_sets:
        conversions += _update_followers({**around.skipped, **files}, renames, options_for)
    conflicts = waypoint_finder.conflicts + edge_finder.conflicts
    for found in conflicts + report_flat_twins(edges, lineage):
        conversions.append(Conversion("references", found.path, (found.path,), findings=(found,)))
    return MergedTwins(conversions, renames)


def apply_new_ids(document: Document, renames: Renames) -> Document:
    """Return the trail or edge with the new ids of waypoints and of tools."""
    document = follow.rename_waypoints(document, renames.waypoints)
    return follow.rename_tools(document, renames.tools)


def _read_keyed_files(files: Files) -> list[KeyedFile]:
    """Read all but trails and manifests. A `*.tool.yaml` is read as an edge, for its id."""
    keyed_files = []
    for path, content in sorted(files.items()):
        name = posixpath.basename(path)
        if name in MANIFESTS or kind_of(name) == "trails":
            continue
        try:
            file = read_keyed_file(read(path, content))
            keyed_files.append(read_keyed_file(hoist_tool_keys(file)))
        except Refusal:  # convert has reported it
            continue
    return keyed_files


def _choose_paths(
    twin_sets: Iterable[TwinSet], files: Files, around: Surroundings, lineage: Lineage
) -> dict[str, str]:
    """Return the path of the merged file, by the path of each twin."""
    taken = set(files)

    def is_free(path: str) -> bool:
        return path not in taken and around.can_create(path)

    new_paths = {}
    for twin_set in twin_sets:
        first = twin_set.twins[0]
        was_merged_before = len(first.bodies) > 1 and first.id == twin_set.id
        if was_merged_before:
            new_path = first.path
        else:
            words = platform_words(first.bodies, lineage)
            new_path = choose_merged_path(first.kind, twin_set.paths, words, is_free)
        taken.add(new_path)
        for path in twin_set.paths:
            new_paths[path] = new_path
    return new_paths


def _merge(
    twin_set: TwinSet, before: Sequence[Document], renames: Renames, options: Options
) -> Conversion:
    """Return the proven merge of one set of twins. `before` are their files, as they were."""
    # The proof of twins looks for every value, so a description that lost stays a comment.
    options = replace(options, drop_unused=False)
    kind = twin_set.twins[0].kind
    sources = tuple(twin_set.paths)
    path = renames.paths[sources[0]]
    joined = _join(twin_set, renames, options.lineage)
    try:
        result = read_back(path, joined.text, before, options)
        prove(before, result, options, Circumstances(renames=renames))
    except Refusal as refusal:
        return Conversion(kind, path, sources, findings=refusal.findings)
    writes = {path: before[0].saved(result.text)}
    if path == before[0].path and joined.text == before[0].text:
        writes = {}
    deletes = tuple(source for source in sources if source != path)
    return Conversion(kind, path, sources, writes, deletes, tuple(joined.findings))


def _join(twin_set: TwinSet, renames: Renames, lineage: Lineage) -> JoinedFile:
    """Give the twins their new id and their calls the new names, and join them."""
    twins = twin_set.twins
    if twin_set.is_merged:
        twins = twins[:1]
    parts = []
    for twin in twins:
        document = follow.rename_id(twin.document, twin_set.id)
        if not twin.is_waypoint:
            document = follow.rename_tools(document, renames.tools)
        parts.append(Keying(read_keyed_file(document)))
    order = []
    for part in parts[1:]:
        order += part.classifiers
    return join_files(parts, order, lineage, label_first=True)


def _update_followers(files: Files, renames: Renames, options_for: OptionsFor) -> list[Conversion]:
    """Return a proven conversion for each trail, edge and trailmap that names a twin."""
    new_ids = {**renames.waypoints, **renames.tools}
    old_ids = OldIds(new_ids)
    conversions = []
    for path in sorted(files.keys() - renames.paths.keys()):
        kind = kind_of(posixpath.basename(path))
        is_trailmap = kind is None
        if kind == "waypoints":
            continue
        if not is_trailmap and not mentions_any(files[path], old_ids):
            continue
        try:
            before = read(path, files[path])
        except Refusal:  # what it names is reported as stale
            continue
        if is_trailmap:
            after = follow.rename_entries(before, new_ids, renames.paths)
        else:
            after = apply_new_ids(before, renames)

        unit = Conversion(kind or "references", path, (path,))
        in_place = Circumstances(by_path=True, first_serves_all=True, renames=renames, reported=())
        if failures := judge([before], [after], options_for(path), in_place).failures:
            conversions.append(replace(unit, findings=tuple(failures)))
        elif after.text != before.text:
            conversions.append(replace(unit, writes={path: before.saved(after.text)}))
    return conversions
