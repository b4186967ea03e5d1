"""The stage of `--merge-twins`: merge each set of twins, and give other files their new ids.

Every edit is proved. A mention of an old id that cannot be renamed, as in a script, is reported.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from migrate.conversion import MANIFESTS, SUFFIXES, Conversion, Options, OptionsFor, kind_of
from migrate.findings import Finding, Impact, Refusal, finding
from migrate.guards.git_rules import hold_for_git
from migrate.guards.links import protect_links
from migrate.ledger import report_internal_failure
from migrate.lineage import Lineage
from migrate.merge.flat.join import JoinedFile, join_files
from migrate.merge.flat.keying import Keying
from migrate.merge.proving import prove, read_back
from migrate.merge.trails import convert_trails
from migrate.model.keyed import KeyedFile, hoist_tool_keys, read_keyed_file
from migrate.model.pack import GENERATED, TOOL_SUFFIX
from migrate.proof import Circumstances, judge
from migrate.proof.case import Renames
from migrate.references.ids import OldIds, find_mentions
from migrate.references.stage import report_breaks
from migrate.settings.table import Settings
from migrate.source import Document, read
from migrate.twins import follow
from migrate.twins.names import choose_merged_path, list_platform_words
from migrate.twins.pairs import (
    TwinFinder,
    TwinObstacles,
    TwinSet,
    mentions_any,
    report_flat_twins,
    resume_edges,
)
from migrate.workspace.changes import Unit
from migrate.workspace.tree import Tree

Files = Mapping[str, bytes]

_DEFINITIONS = (SUFFIXES["waypoints"], SUFFIXES["shortcuts"], SUFFIXES["trailheads"], TOOL_SUFFIX)


@dataclass(frozen=True)
class _TwinFiles:
    """The content of the files that bear on the merge, by the part that they have in it."""

    selected: Files  # waypoints, edges, trails and manifests, as the stages so far leave them
    refused: Files  # they stay untouched, so they cannot follow
    skipped: Files  # they follow, but are never merged
    unselected: Files  # waypoints and tools whose ids are taken


@dataclass(frozen=True)
class _MergedTwins:
    conversions: list[Conversion]
    renames: Renames


def add_twins(tree: Tree, settings: Settings) -> None:
    """Merge all of the twins or none, since a new id holds only if every mention follows it."""
    files = _read_twin_files(tree)
    try:
        merged = _TwinMerger(tree, files).merge_all()
    except Exception as error:  # a fault of ours holds back the twins, and not the run
        tree.add(report_internal_failure("waypoints", sorted(files.selected), error))
        return

    before = tree.units
    resumed = _resume_bundles(tree, merged.renames)
    for conversion in merged.conversions:
        if conversion.path not in resumed:
            tree.add(conversion)
    hold_for_git(tree, settings)
    protect_links(tree)
    untouched = set(before)
    new_units = [unit for unit in tree.units if unit not in untouched]
    obstacles = [unit for unit in new_units if unit.refused]
    if obstacles:
        tree.reset([*before, *obstacles])
        return
    if any(unit.changes for unit in new_units):
        tree.indivisible = True
    _report_stale_mentions(tree, settings, merged.renames)


# Reading the tree


def _read_twin_files(tree: Tree) -> _TwinFiles:
    paths = {*tree.selection.paths, *_list_manifests(tree), *tree.changes}
    held = tree.find_held_files()
    return _TwinFiles(
        selected=_read_all(tree, sorted(paths - held)),
        refused=_read_all(tree, sorted(paths & held)),
        skipped=_read_all(tree, _list_skipped(tree)),
        unselected=_read_unselected(tree),
    )


def _read_all(tree: Tree, paths: Iterable[str]) -> dict[str, bytes]:
    """Return the files as the tree has them, without those that are gone or unreadable."""
    files = {}
    for path in paths:
        content = tree.read(path)
        if content is not None:
            files[path] = content
    return files


def _list_manifests(tree: Tree) -> Iterator[str]:
    """Yield the manifests of the selected files' trailmaps, as far as the run may edit them."""
    selection = tree.selection
    bounds = selection.search if tree.in_place else selection.directories
    for manifest in set(map(selection.options_for.find_trailmap, selection.paths)):
        if manifest and any(map(Path(manifest).is_relative_to, bounds)):
            yield Path(manifest).relative_to(tree.root).as_posix()


def _list_skipped(tree: Tree) -> Iterator[str]:
    """Yield the files within the PATHs that `--only` or `--skip` leaves out."""
    selection = tree.selection
    skipped_kinds = {kind for kind, paths in selection.files.items() if not paths}
    for path in tree.base.list_files(selection.directories):
        is_skipped = kind_of(posixpath.basename(path)) in skipped_kinds
        if is_skipped and not selection.options_for.is_excluded(path):
            yield path


def _read_unselected(tree: Tree) -> dict[str, bytes]:
    """Return the other files that define an id. An excluded one counts only in our trailmaps."""
    selection = tree.selection
    options_for = selection.options_for
    selected = set(selection.paths)
    trailmaps = set(map(options_for.find_trailmap, selected)) - {None}
    files = {}
    for path in tree.base.list_files(selection.search):
        if path in selected or not path.endswith(_DEFINITIONS):
            continue
        if options_for.is_excluded(path) and options_for.find_trailmap(path) not in trailmaps:
            continue
        content = selection.read(path)
        if isinstance(content, bytes):
            files[path] = content
    return files


# Merging


class _TwinMerger:
    """Finds the twins, and makes a conversion for each set and for each file that names one."""

    def __init__(self, tree: Tree, files: _TwinFiles) -> None:
        self._tree = tree
        self._files = files
        self._options_for = tree.selection.options_for
        self._lineage = self._options_for(min(files.selected, default="")).lineage
        self._candidates = _read_keyed_files(files.selected)
        self._defined = self._candidates + _read_keyed_files({**files.refused, **files.unselected})
        self._obstacles = TwinObstacles(files.selected, files.refused, self._lineage)
        self._conflicts: list[Finding] = []
        self._twin_sets: list[TwinSet] = []

    def merge_all(self) -> _MergedTwins:
        """Return the conversions of the twins and of their followers, and what they rename."""
        # Waypoints come first: two edges only have the same ends once those have their new ids.
        waypoint_ids = self._match_waypoints()
        tool_ids = self._match_edges(waypoint_ids)
        renames = Renames(waypoint_ids, tool_ids, self._choose_paths())

        originals = {file.path: file.document for file in self._candidates}
        conversions = []
        for twin_set in self._twin_sets:
            before = [originals[path] for path in twin_set.paths]
            options = self._options_for(before[0].path)
            conversions.append(_merge(twin_set, before, renames, options))
        if self._twin_sets:
            followers = {**self._files.skipped, **self._files.selected}
            conversions += _update_followers(followers, renames, self._options_for)
        for found in self._conflicts:
            path = found.path
            conversions.append(Conversion("references", path, (path,), findings=(found,)))
        return _MergedTwins(conversions, renames)

    def _match_waypoints(self) -> dict[str, str]:
        """Find the twins among the waypoints, and return their new ids."""
        candidates = [file for file in self._candidates if file.is_waypoint]
        defined = [file for file in self._defined if file.is_waypoint]
        return self._match(candidates, defined).new_ids

    def _match_edges(self, waypoint_ids: Mapping[str, str]) -> dict[str, str]:
        """Find the twins among the edges, and return their new ids."""
        files = self._files
        edges = []
        for file in self._candidates:
            if not file.is_waypoint:
                with_new_ends = follow.rename_waypoints(file.document, waypoint_ids)
                edges.append(read_keyed_file(with_new_ends))
        callers = {**files.unselected, **files.refused, **files.skipped, **files.selected}
        self._obstacles.index_calls(callers, edges)

        resumed = resume_edges(edges, self._lineage)
        defined = [file for file in self._defined if not file.is_waypoint]
        finder = self._match(resumed.edges, defined)
        self._conflicts += report_flat_twins(edges, self._lineage)

        new_ids = {}
        for old, new in resumed.new_ids.items():
            if old not in finder.paths_by_id:  # the interrupted run has deleted its file
                new_ids[old] = new
        return new_ids | finder.new_ids

    def _match(self, candidates: Iterable[KeyedFile], defined: Iterable[KeyedFile]) -> TwinFinder:
        """Note the twins and the conflicts in one name space, whose ids are those of `defined`."""
        finder = TwinFinder(defined, self._obstacles, self._lineage)
        finder.match(candidates)
        self._twin_sets += finder.twin_sets.values()
        self._conflicts += finder.conflicts
        return finder

    def _choose_paths(self) -> dict[str, str]:
        """Return the path of the merged file, by the path of each twin."""
        taken = set(self._files.selected)

        def is_free(path: str) -> bool:
            return path not in taken and _can_create(self._tree, path)

        new_paths = {}
        for twin_set in self._twin_sets:
            first = twin_set.twins[0]
            was_merged_before = len(first.bodies) > 1 and first.id == twin_set.id
            if was_merged_before:
                new_path = first.path
            else:
                words = list_platform_words(first.bodies, self._lineage)
                new_path = choose_merged_path(first.kind, twin_set.paths, words, is_free)
            taken.add(new_path)
            for path in twin_set.paths:
                new_paths[path] = new_path
        return new_paths


def _can_create(tree: Tree, path: str) -> bool:
    """Return whether the path is free, and git would see a new file there."""
    if tree.base.exists(path) or not tree.base.may_create(path):
        return False
    if not tree.base.find_ignored([path]):
        return True
    # A PATH that is ignored as a whole has no place that git would see, and needs none.
    for directory in tree.selection.directories:
        if (tree.root / path).is_relative_to(directory) and directory != tree.root:
            return bool(tree.base.find_ignored([directory.relative_to(tree.root).as_posix()]))
    return False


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
    writes = {}
    is_up_to_date = path == before[0].path and joined.text == before[0].text
    if not is_up_to_date:
        writes[path] = before[0].saved(result.text)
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
            after = _apply_new_ids(before, renames)

        unit = Conversion(kind or "references", path, (path,))
        in_place = Circumstances(by_path=True, first_serves_all=True, renames=renames, reported=())
        failures = judge([before], [after], options_for(path), in_place).failures
        if failures:
            conversions.append(replace(unit, findings=tuple(failures)))
        elif after.text != before.text:
            conversions.append(replace(unit, writes={path: before.saved(after.text)}))
    return conversions


def _apply_new_ids(document: Document, renames: Renames) -> Document:
    """Return the trail or edge with the new ids of waypoints and of tools."""
    document = follow.rename_waypoints(document, renames.waypoints)
    return follow.rename_tools(document, renames.tools)


# Resuming an interrupted run


def _resume_bundles(tree: Tree, renames: Renames) -> set[str]:
    """Leave only the deletes of each bundle whose trail.yaml an interrupted run has written.

    That file has the new ids and the legacy files have the old, so the first stage took them for
    newer recordings. Return the paths of these bundles.
    """
    if not renames.paths:
        return set()
    resumed = set()
    for unit in tree.units:
        has_unified_file = unit.kind == "trails" and unit.path in unit.sources
        if has_unified_file and unit.deletes and _is_written_already(tree, unit, renames):
            tree.replace(unit, replace(unit, findings=(), changes=unit.deletes))
            resumed.add(unit.path)
    return resumed


def _is_written_already(tree: Tree, unit: Unit, renames: Renames) -> bool:
    """Return whether trail.yaml has the new ids, and all that the legacy files have with them."""
    files = {}
    for path in unit.sources:
        original = _parse_original(tree, path)
        renamed = _apply_new_ids(original, renames)
        if path == unit.path and renamed.text != original.text:
            return False
        files[path] = renamed.text.encode()
    conversions = convert_trails(files, tree.selection.options_for)
    return not any(conversion.writes or conversion.refused for conversion in conversions)


def _parse_original(tree: Tree, path: str) -> Document:
    return read(path, tree.originals[path].content.read())


# What cannot follow


def _report_stale_mentions(tree: Tree, settings: Settings, renames: Renames) -> None:
    """Report each mention of an old id or path that was not renamed."""
    mentions = []
    for found in _find_stale_mentions(tree, renames):
        # The next stage makes the generated scripts again, with the new ids.
        is_generated = posixpath.dirname(found.path).endswith(GENERATED)
        if not is_generated and not tree.selection.options_for.is_excluded(found.path):
            mentions.append(found)
    for found in report_breaks(tree, settings, mentions):
        tree.report(found, "references")


def _find_stale_mentions(tree: Tree, renames: Renames) -> list[Finding]:
    """Return a finding for each old id in the tree, and each example that a waypoint leaves."""
    new_ids = {**renames.waypoints, **renames.tools}

    def is_passed_over(path: str) -> bool:
        # The disk has the old text of an edited file. Its new text is reviewed below.
        return path in tree.changes or tree.selection.options_for.is_excluded(path)

    findings = find_mentions(tree.root, tree.selection.search, new_ids, excluded=is_passed_over)
    if new_ids:
        old_ids = OldIds(new_ids)
        for path, change in tree.changes.items():
            findings += old_ids.review(path, change.text or "")
    for old, new in renames.paths.items():
        if old != new and old.endswith(SUFFIXES["waypoints"]):
            with suppress(OSError):  # discovery has reported an unreadable directory
                findings += _find_examples_left(tree, old, new)
    return findings


def _find_examples_left(tree: Tree, old: str, new: str) -> Iterator[Finding]:
    """Yield a finding for each example of a waypoint that stays behind when its file moves."""
    directory, name = posixpath.split(old)
    stem = name.removesuffix(SUFFIXES["waypoints"])
    named_after = re.compile(rf"{re.escape(stem)}\.(?:[^.]+\.)?example\.")  # cart.ios.example.json
    referenced: Sequence[str] = ()
    if directory != posixpath.dirname(new):
        referenced = _list_referenced_examples(_parse_original(tree, old))
    beside = filter(named_after.match, tree.base.list_directory(directory))
    message = (
        f"This is an example of {name}, which becomes {new}. "
        "Move it there, and name it under `example` in its platform's block."
    )
    for example in sorted({*beside, *referenced}):
        path = posixpath.normpath(posixpath.join(directory, example))
        if (tree.root / path).is_file():
            # One that is only named after the waypoint may or may not be in use.
            impact: Impact = "breaks" if example in referenced else "unknown"
            yield replace(finding("stale-reference", path, 1, message), impact=impact)


def _list_referenced_examples(waypoint: Document) -> list[str]:
    """Return the files that a waypoint's blocks name under `example`."""
    files = []
    for body in read_keyed_file(waypoint).bodies.values():
        example = body.data.get("example")
        if isinstance(example, dict):
            example = example.get("file")
        if isinstance(example, str):
            files.append(example)
    return files
