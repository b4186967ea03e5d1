"""The stage of `--merge-twins`: merge the twins, and report what cannot follow their new ids."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from migrate.conversion import SUFFIXES, kind_of
from migrate.findings import Finding, Impact, finding
from migrate.guards.git_rules import hold_for_git
from migrate.guards.links import protect_links
from migrate.merge.failure import internal_failure
from migrate.merge.trails import convert_trails
from migrate.model.keyed import read_keyed_file
from migrate.model.pack import GENERATED, TOOL_SUFFIX
from migrate.proof.twins import Renames
from migrate.references.ids import OldIds, find_mentions
from migrate.references.stage import report_breaks
from migrate.settings.table import Settings
from migrate.source import Document, read
from migrate.twins.units import Surroundings, apply_new_ids, merge_twins
from migrate.workspace.changes import Unit
from migrate.workspace.tree import Tree

_DEFINITIONS = (SUFFIXES["waypoints"], SUFFIXES["shortcuts"], SUFFIXES["trailheads"], TOOL_SUFFIX)


def add_twins(tree: Tree, settings: Settings) -> None:
    """Merge all of the twins or none, since a new id holds only if every mention follows it."""
    files = _read_all(tree, sorted({*tree.selection.paths, *_list_manifests(tree), *tree.changes}))
    held = {path: files.pop(path) for path in tree.held_files() & files.keys()}
    surroundings = Surroundings(
        refused=held,
        skipped=_read_all(tree, _list_skipped(tree)),
        unselected=_read_unselected(tree),
        can_create=lambda path: _can_create(tree, path),
    )
    try:
        merged = merge_twins(files, tree.selection.options_for, surroundings)
    except Exception as error:  # a fault of ours holds back the twins, and not the run
        tree.add(internal_failure("waypoints", sorted(files), error))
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


def _report_stale_mentions(tree: Tree, settings: Settings, renames: Renames) -> None:
    mentions = []
    for found in _find_stale_mentions(tree, renames):
        # The next stage makes the generated scripts again, with the new ids.
        is_generated = posixpath.dirname(found.path).endswith(GENERATED)
        if not is_generated and not tree.selection.options_for.excluded(found.path):
            mentions.append(found)
    for found in report_breaks(tree, settings, mentions):
        tree.report(found, "references")


def _read_all(tree: Tree, paths: Iterable[str]) -> dict[str, bytes]:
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
    for manifest in set(map(selection.options_for.trailmap, selection.paths)):
        if manifest and any(map(Path(manifest).is_relative_to, bounds)):
            yield Path(manifest).relative_to(tree.root).as_posix()


def _list_skipped(tree: Tree) -> Iterator[str]:
    """Yield the files within the PATHs of a kind that is not converted. They must not break."""
    selection = tree.selection
    kinds = {kind for kind, paths in selection.files.items() if not paths}
    for path in tree.base.list_files(selection.directories):
        if kind_of(posixpath.basename(path)) in kinds and not selection.options_for.excluded(path):
            yield path


def _read_unselected(tree: Tree) -> dict[str, bytes]:
    """Return the other files that define an id. An excluded one counts only in our trailmaps."""
    selection = tree.selection
    options_for = selection.options_for
    selected = set(selection.paths)
    trailmaps = set(map(options_for.trailmap, selected)) - {None}
    files = {}
    for path in tree.base.list_files(selection.search):
        if path in selected or not path.endswith(_DEFINITIONS):
            continue
        if options_for.excluded(path) and options_for.trailmap(path) not in trailmaps:
            continue
        content = selection.read(path)
        if isinstance(content, bytes):
            files[path] = content
    return files


def _can_create(tree: Tree, path: str) -> bool:
    if tree.base.exists(path) or not tree.base.may_create(path):
        return False
    if not tree.base.find_ignored([path]):
        return True
    # A PATH that is ignored as a whole has no place that git would see, and needs none.
    for directory in tree.selection.directories:
        if (tree.root / path).is_relative_to(directory) and directory != tree.root:
            return bool(tree.base.find_ignored([directory.relative_to(tree.root).as_posix()]))
    return False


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
    sources = {path: _parse_original(tree, path) for path in unit.sources}
    files = {path: apply_new_ids(source, renames).text.encode() for path, source in sources.items()}
    if files[unit.path] != sources[unit.path].text.encode():
        return False
    conversions = convert_trails(files, tree.selection.options_for)
    return not any(conversion.writes or conversion.refused for conversion in conversions)


def _parse_original(tree: Tree, path: str) -> Document:
    return read(path, tree.originals[path].content.read())


def _find_stale_mentions(tree: Tree, renames: Renames) -> list[Finding]:
    """Return a finding for each old id in the tree, and each example that a waypoint leaves."""
    new_ids = {**renames.waypoints, **renames.tools}
    findings = find_mentions(
        tree.root,
        tree.selection.search,
        new_ids,
        excluded=lambda path: path in tree.changes or tree.selection.options_for.excluded(path),
    )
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
            impact: Impact = "breaks" if example in referenced else "unknown"
            yield replace(finding("stale-reference", path, 1, message), impact=impact)


def _list_referenced_examples(waypoint: Document) -> list[str]:
    files = []
    for body in read_keyed_file(waypoint).bodies.values():
        example = body.data.get("example")
        if isinstance(example, dict):
            example = example.get("file")
        if isinstance(example, str):
            files.append(example)
    return files
