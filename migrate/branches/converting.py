"""Convert the merge base and the branch as main was converted, so that like is merged with like."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from migrate.branches.sides import CommittedSides, find_changed_paths
from migrate.branches.versions import Versions
from migrate.conversion import kind_of
from migrate.findings import Finding
from migrate.lineage import GENERIC_NAMES, UNIFIED_NAME, Lineage, stem_of
from migrate.merge.unused import drop_unused
from migrate.pipeline.planner import make_plan
from migrate.settings.table import Settings
from migrate.settings.values import read_accepted_codes
from migrate.source import read, read_text
from migrate.workspace import git
from migrate.workspace.changes import BytesInMemory, Change, Unit
from migrate.workspace.discover import Selection, discover
from migrate.workspace.plan import Plan
from migrate.workspace.revision import NewFile, ScratchTree

# How `convert` heads the recordings that a legacy file has replaced, and how its warning says so.
_REPLACED_HEADING = "\n# From trail.yaml, replaced by "
_REPLACED_NOTICE = "The old text is in a comment block at the end of trail.yaml."


@dataclass
class ConvertedSides:
    """The three trees of a merge after conversion."""

    trees: Versions[str]
    settings: Settings
    findings: list[Finding] = field(default_factory=list)  # those that the branch's edits cause
    # The branch's files with edits that cannot be carried, since they cannot be converted.
    held: set[str] = field(default_factory=set)
    # The sources and results of each unit, which stand or fall together.
    groups: list[set[str]] = field(default_factory=list)
    # The new path of each result whose sources the branch has moved, by its old path.
    renames: dict[str, str] = field(default_factory=dict)
    # For a result, the new name of each device whose file the branch has renamed, by its old name.
    renamed_devices: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class _ConvertedTree:
    """One tree after conversion, with the plan's units and findings."""

    tree: str
    units: list[Unit]  # those that change or are refused, without the scripts that name them
    findings: list[Finding]

    def map_sources_to_results(self) -> dict[str, str]:
        """Return the file that each source goes into."""
        results = {}
        for unit in self.units:
            for source in unit.sources:
                results[source] = unit.path
        return results


def convert_sides(
    scratch: ScratchTree, sides: CommittedSides, settings: Settings
) -> ConvertedSides:
    """Convert in the base and on the branch what main has migrated, and what the branch adds."""
    trees = sides.trees
    main, unmigrated = _convert_main(scratch, sides, settings)
    base = _convert(scratch, trees.base, settings, unmigrated)
    branch = _convert(scratch, trees.branch, settings, unmigrated)

    refused = _find_refused_sources(base, branch)
    if any(unit.changes and refused.intersection(unit.sources) for unit in base.units):
        # Against the converted base, the branch would seem to have deleted these tests.
        base = _convert(scratch, trees.base, settings, unmigrated | refused)
    edited = find_changed_paths(scratch.list_files(trees.base), scratch.list_files(trees.branch))

    converted = ConvertedSides(Versions(base.tree, branch.tree, main.tree), settings)
    # To delete a file that main could not convert either, git needs no help.
    deleted = edited.difference(scratch.list_files(trees.branch))
    converted.held = (refused & edited) - deleted.intersection(scratch.list_files(main.tree))
    converted.findings = _find_new_findings(base.findings, branch.findings, converted.held)
    for found in main.findings:
        if _REPLACED_NOTICE in found.message:
            converted.findings.append(replace(found, result=None))
    for unit in (*base.units, *branch.units):
        converted.groups += _group_paths(unit)
    old_results, new_results = base.map_sources_to_results(), branch.map_sources_to_results()
    for old, new in scratch.find_renames(trees.base, trees.branch).items():
        if old not in old_results or new not in new_results:
            continue
        converted.renames[old_results[old]] = new_results[new]
        if _is_device_renamed(scratch, trees, old, new, settings.lineage):
            devices = converted.renamed_devices.setdefault(new_results[new], {})
            devices[_get_device(old)] = _get_device(new)
    return converted


def _is_device_renamed(
    scratch: ScratchTree, trees: Versions[str], old: str, new: str, lineage: Lineage
) -> bool:
    """Return whether the branch has given a device's file another device's name.

    Git's word is not enough: two devices' files of one test share most lines, so it takes a deleted
    `ios` and a new `web` for a rename. The content must be the same, or one name must be the
    other's family, as with `android` and `android-phone`. On another platform, main's driver and
    selectors would be wrong.
    """
    old_device, new_device = _get_device(old), _get_device(new)
    platforms = {lineage.platform(old_device), lineage.platform(new_device)} - {None}
    if old_device == new_device or len(platforms) > 1:
        return False
    if scratch.list_files(trees.base)[old] == scratch.list_files(trees.branch)[new]:
        return True
    return old_device in lineage.chain(new_device) or new_device in lineage.chain(old_device)


def _get_device(path: str) -> str:
    return stem_of(posixpath.basename(path))


def _convert_main(
    scratch: ScratchTree, sides: CommittedSides, settings: Settings
) -> tuple[_ConvertedTree, set[str]]:
    """Return main's tree for the merge, and the files that stay unmigrated in all three trees.

    Main may still have legacy files. They are converted only if the branch has migrated or moved
    them, so that the two can be compared, or if its edits must go into a trail.yaml beside them.
    """
    trails_with_edits = _find_trails_with_edits(scratch, sides)
    units = _convert(scratch, sides.trees.main, settings).units
    unmigrated: set[str] = set()
    only_on_main: set[str] = set()
    is_conversion_needed = False
    for unit in units:
        if trails_with_edits.intersection(unit.sources):
            is_conversion_needed = True
        elif _is_unmigrated_on_both(unit, sides):
            unmigrated.update(unit.sources)
        elif _is_new_on_main(unit, sides):
            only_on_main.update(unit.sources)
        else:
            is_conversion_needed = True
    if not is_conversion_needed:
        return _ConvertedTree(sides.trees.main, [], []), unmigrated
    # What a legacy file replaces here is compared with nothing, so it must stay as a comment.
    excluded = unmigrated | only_on_main
    return _convert(scratch, sides.trees.main, settings, excluded, keeps_replaced=True), unmigrated


def _find_trails_with_edits(scratch: ScratchTree, sides: CommittedSides) -> set[str]:
    """Return the trail.yaml beside each legacy file that the branch has changed and main removed.

    Main may have a legacy file there too. In a rebase, an earlier commit of the branch may have
    added `web.trail.yaml`, for which git did not stop.
    """
    base, branch, main = sides.trees.map(scratch.list_files)
    trails = set()
    for path in find_changed_paths(base, branch):
        if sides.formats.base.get(path) and path not in main:
            trails.add(posixpath.join(posixpath.dirname(path), UNIFIED_NAME))
    return trails


def _is_unmigrated_on_both(unit: Unit, sides: CommittedSides) -> bool:
    """Return whether a source of main's unit is on the branch too, and in the same format."""
    formats = sides.formats
    return any(formats.main.get(path) == formats.branch.get(path) for path in unit.sources)


def _is_new_on_main(unit: Unit, sides: CommittedSides) -> bool:
    """Return whether the base has none of the legacy files of main's unit."""
    formats = sides.formats
    return not any(formats.main.get(path) and formats.base.get(path) for path in unit.sources)


def _find_refused_sources(base: _ConvertedTree, branch: _ConvertedTree) -> set[str]:
    """Return the files of the units that cannot be converted, unless the branch has mended them."""
    converted_on_branch = {unit.path for unit in branch.units if not unit.refused}
    refused_results = set()
    sources: set[str] = set()
    for unit in (*base.units, *branch.units):
        if unit.refused and unit.path not in converted_on_branch:
            refused_results.add(unit.path)
            sources.update(unit.sources)
    for unit in base.units:
        if unit.path in refused_results:
            sources.update(unit.sources)  # the branch may have deleted some
    return sources


def _find_new_findings(
    old: Iterable[Finding], new: Iterable[Finding], held: set[str]
) -> list[Finding]:
    """Return the findings that the base lacks, and the errors that hold an edit back."""
    known = Counter((found.path, found.code, found.message) for found in old)
    held_directories = set(map(posixpath.dirname, held))
    findings = []
    for found in new:
        key = (found.path, found.code, found.message)
        is_new = known[key] <= 0
        known[key] -= 1
        holds_back = found.severity == "error" and posixpath.dirname(found.path) in held_directories
        if is_new or holds_back:
            # Its line in the converted branch is not its line in the merged file.
            findings.append(replace(found, result=None))
    return findings


def _group_paths(unit: Unit) -> list[set[str]]:
    """Return the paths of a unit that stand or fall together. In a pack, each file moves alone."""
    if unit.kind == "trailmaps":
        return [{change.path, change.moved_from or change.path} for change in unit.writes]
    changed = [change.path for change in unit.changes]
    return [{unit.path, *unit.sources, *changed}]


# Converting one tree


def _convert(
    scratch: ScratchTree,
    tree: str,
    settings: Settings,
    excluded: Collection[str] = (),
    *,
    keeps_replaced: bool = False,
) -> _ConvertedTree:
    """Return a tree as `convert` would leave it, but for the `excluded` files."""
    # A plan that is stopped still has its changes. An old commit's pin or script is no reason to
    # stop: main has mended those, and what the branch adds to them is reported.
    plan = plan_tree(scratch, tree, settings, excluded)
    units = []
    for unit in plan.units:
        if unit.kind != "references" and (unit.changes or unit.refused):
            units.append(unit)
    if keeps_replaced:
        return _ConvertedTree(write_changes(scratch, tree, plan.changes), units, [*plan.findings])
    changes = map(_drop_replaced_recordings, plan.changes)
    findings = [found for found in plan.findings if _REPLACED_NOTICE not in found.message]
    return _ConvertedTree(write_changes(scratch, tree, changes), units, findings)


def _drop_replaced_recordings(change: Change) -> Change:
    """Return the change without the comment block that keeps what a fresh recording replaced.

    `convert` keeps it in case it had a fix. If the branch has recorded afresh, main's fix is a
    conflict, and the old recording is in git's history. The comments that people wrote stay.
    """
    if change.action != "modify" or posixpath.basename(change.path) != UNIFIED_NAME:
        return change
    old_content, new_content = change.source.content.read(), change.data or b""
    heading = _REPLACED_HEADING.encode()
    if new_content.count(heading) <= old_content.count(heading):
        return change
    old, new = read(change.path, old_content), read(change.path, new_content)
    # The block comes last, and any other value that is kept as a comment stays.
    before_block = read_text(change.path, new.text.rpartition(_REPLACED_HEADING)[0])
    text = drop_unused(change.path, new.text, [old, before_block])
    return replace(change, content=BytesInMemory(new.saved(text).encode()))


def plan_tree(
    scratch: ScratchTree, tree: str, settings: Settings, excluded: Collection[str] = ()
) -> Plan:
    """Return the plan of `convert` for a tree, without the `excluded` files and their bundles."""
    scratch.load(tree)
    # The scratch tree's submodules are empty, so their tools are looked up in the user's.
    submodules = git.list_submodules(scratch.root)
    tool_places: list[Path] = []
    if submodules or git.list_superprojects(scratch.root):
        tool_places.append(scratch.root)
    if all(map(git.is_repository, submodules)):
        accepted = read_accepted_codes(["empty-submodule"])
        settings = replace(settings, accept=settings.accept + accepted)
    selection = discover([scratch.directory], settings, tool_places=tool_places)
    return make_plan(_exclude(selection, excluded), settings)


def write_changes(scratch: ScratchTree, tree: str, changes: Iterable[Change]) -> str:
    """Return the tree with a plan's changes."""
    files: dict[str, NewFile | None] = {}
    for change in changes:
        content = change.data
        if content is None:
            files[change.path] = None
        else:
            files[change.path] = NewFile(content, change.is_link, change.source.mode)
    return scratch.write(tree, files)


def _exclude(selection: Selection, excluded: Collection[str]) -> Selection:
    """Return the selection without these files, and without the other files of their bundles."""
    bundle_directories = set()
    for path in excluded:
        if _is_in_bundle(selection, path):
            bundle_directories.add(posixpath.dirname(path))

    def is_wanted(path: str) -> bool:
        if posixpath.dirname(path) in bundle_directories and _is_in_bundle(selection, path):
            return False
        return path not in excluded

    files = {}
    for kind, paths in selection.files.items():
        files[kind] = tuple(filter(is_wanted, paths))
    return selection._replace(files=files, layout=tuple(filter(is_wanted, selection.layout)))


def _is_in_bundle(selection: Selection, path: str) -> bool:
    """Return whether a file is named for a device, or for all of its directory's devices."""
    name = posixpath.basename(path)
    if kind_of(name) != "trails":
        return False
    options = selection.options_for(path)
    stem = stem_of(name)
    is_declared = stem in (*options.classifiers, *options.devices, *options.lineage.parents)
    return name in GENERIC_NAMES or is_declared or options.lineage.platform(stem) is not None
