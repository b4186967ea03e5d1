"""Convert the merge base and the branch as main was converted, so that like is merged with like."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from migrate.branches.formats import Formats
from migrate.branches.versions import Versions
from migrate.conversion import kind_of
from migrate.findings import Finding
from migrate.lineage import GENERIC_NAMES, stem_of
from migrate.pins.target import apply_pins
from migrate.pipeline.planner import make_plan
from migrate.settings.globs import anchor_glob
from migrate.settings.load import find_settings_file, load_settings
from migrate.settings.table import DECLARATIONS, Settings
from migrate.settings.values import read_accepted_codes
from migrate.workspace import git
from migrate.workspace.changes import Change, Unit
from migrate.workspace.discover import Selection, discover
from migrate.workspace.plan import Plan
from migrate.workspace.revision import NewFile, ScratchTree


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
    # The results that the branch has moved, by moving their sources.
    renames: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _ConvertedTree:
    tree: str
    units: list[Unit]  # those that change or are refused, without the scripts that name them
    findings: tuple[Finding, ...]

    def find_results(self) -> dict[str, str]:
        """Return the file that each source goes into."""
        results: dict[str, str] = {}
        for unit in self.units:
            results.update(dict.fromkeys(unit.sources, unit.path))
        return results


def read_main_settings(
    scratch: ScratchTree, main: str, directory: str, flags: Mapping[str, object]
) -> Settings:
    """Return main's settings and target for a directory, with their globs in the scratch tree."""
    scratch.load(main)
    settings = apply_pins(
        _read_settings(scratch, directory, flags), [scratch.directory / directory]
    )
    # Main's pins choose the target. Whether they are too old is no question for a merge.
    return replace(settings, pinning=replace(settings.pinning, errors=()))


def _read_settings(scratch: ScratchTree, directory: str, flags: Mapping[str, object]) -> Settings:
    file = find_settings_file(scratch.directory / directory)
    if file is not None and file.is_relative_to(scratch.directory):
        return load_settings(scratch.directory / directory, flags)

    # The user's may be untracked, or above the repository.
    settings = load_settings(scratch.root / directory, flags)
    old_start, new_start = (
        anchor_glob("/x", top)[:-1] for top in (scratch.root, scratch.directory)
    )
    for name, declaration in DECLARATIONS.items():
        if declaration.map_globs is not None:
            moved = declaration.map_globs(
                lambda glob: glob.replace(old_start, new_start, 1), getattr(settings, name)
            )
            settings = replace(settings, **{name: moved})
    return settings


def convert_sides(
    scratch: ScratchTree, trees: Versions[str], formats: Versions[Formats], settings: Settings
) -> ConvertedSides:
    """Convert in the base and on the branch what main has migrated, and what the branch adds."""
    main = _convert(scratch, trees.main, settings, ())
    unmigrated: set[str] = set()  # main has left these, and so does the merge
    mains_own: set[str] = set()  # these stay as main has them
    for unit in main.units:
        if any(formats.main.get(path) == formats.branch.get(path) for path in unit.sources):
            unmigrated.update(unit.sources)
        elif not any(formats.main.get(path) and formats.base.get(path) for path in unit.sources):
            mains_own.update(unit.sources)
    main_tree = trees.main
    if any(unmigrated.union(mains_own).isdisjoint(unit.sources) for unit in main.units):
        # The branch has migrated or moved these, so they must be compared in the new format.
        main_tree = _convert(scratch, trees.main, settings, unmigrated | mains_own).tree

    base = _convert(scratch, trees.base, settings, unmigrated)
    branch = _convert(scratch, trees.branch, settings, unmigrated)
    held, refused = _find_held(scratch, trees, base, branch)
    if any(unit.changes and refused.intersection(unit.sources) for unit in base.units):
        # Against the converted base, the branch would seem to have deleted these tests.
        base = _convert(scratch, trees.base, settings, unmigrated | refused)

    sides = ConvertedSides(Versions(base.tree, branch.tree, main_tree), settings, held=held)
    sides.findings = _find_new_findings(base.findings, branch.findings, held)
    for unit in (*base.units, *branch.units):
        sides.groups += _group_paths(unit)
    old_results, new_results = base.find_results(), branch.find_results()
    for old, new in scratch.find_renames(trees.base, trees.branch).items():
        if old in old_results and new in new_results:
            sides.renames[old_results[old]] = new_results[new]
    return sides


def plan_tree(scratch: ScratchTree, tree: str, settings: Settings, left: Collection[str]) -> Plan:
    """Return the plan of `convert` for a tree, without the files `left` and their bundles."""
    scratch.load(tree)
    # The scratch tree's submodules are empty, so their tools are looked up in the user's.
    if all(map(git.is_repository, git.list_submodules(scratch.root))):
        accepted = read_accepted_codes(["empty-submodule"])
        settings = replace(settings, accept=settings.accept + accepted)
    selection = discover([scratch.directory], settings, tool_places=_list_tool_places(scratch))
    return make_plan(_leave_out(selection, left), settings)


def _list_tool_places(scratch: ScratchTree) -> list[Path]:
    """Return the user's work tree, if it has submodules or is one. Its commits lack their tools."""
    if git.list_submodules(scratch.root) or git.list_superprojects(scratch.root):
        return [scratch.root]
    return []


def _leave_out(selection: Selection, left: Collection[str]) -> Selection:
    bundles = set()
    for path in left:
        if _is_in_bundle(selection, path):
            bundles.add(posixpath.dirname(path))

    def is_wanted(path: str) -> bool:
        joins_bundle = posixpath.dirname(path) in bundles and _is_in_bundle(selection, path)
        return path not in left and not joins_bundle

    files = {kind: tuple(filter(is_wanted, paths)) for kind, paths in selection.files.items()}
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


def stage_changes(changes: Iterable[Change]) -> dict[str, NewFile | None]:
    """Return a plan's changes as files for a tree."""
    files: dict[str, NewFile | None] = {}
    for change in changes:
        content = change.data
        if content is None:
            files[change.path] = None
        else:
            files[change.path] = NewFile(content, change.is_link, change.source.mode)
    return files


def _convert(
    scratch: ScratchTree, tree: str, settings: Settings, left: Collection[str]
) -> _ConvertedTree:
    # A plan that is stopped still has its changes. An old commit's pin or script is no reason to
    # stop: main has mended those, and what the branch adds to them is reported.
    plan = plan_tree(scratch, tree, settings, left)
    units = []
    for unit in plan.units:
        if unit.kind != "references" and (unit.changes or unit.refused):
            units.append(unit)
    return _ConvertedTree(scratch.write(tree, stage_changes(plan.changes)), units, plan.findings)


def _find_held(
    scratch: ScratchTree, trees: Versions[str], base: _ConvertedTree, branch: _ConvertedTree
) -> tuple[set[str], set[str]]:
    """Return the branch's changed files in the units that are refused, and all their files."""
    before, after = scratch.list_files(trees.base), scratch.list_files(trees.branch)
    converted = {unit.path for unit in branch.units if not unit.refused}
    held: set[str] = set()
    refused: set[str] = set()
    for unit in (*base.units, *branch.units):
        if not unit.refused or unit.path in converted:
            continue
        sources = set(unit.sources)
        for other in base.units:
            if other.path == unit.path:
                sources.update(other.sources)
        refused |= sources
        held.update(path for path in sources if before.get(path) != after.get(path))
    return held, refused


def _find_new_findings(
    old: Iterable[Finding], new: Iterable[Finding], held: set[str]
) -> list[Finding]:
    """Return the findings that the base lacks, and the errors that hold an edit back."""
    known = Counter((found.path, found.code, found.message) for found in old)
    held_directories = set(map(posixpath.dirname, held))
    findings = []
    for found in new:
        key = (found.path, found.code, found.message)
        known[key] -= 1
        holds_back = found.severity == "error" and posixpath.dirname(found.path) in held_directories
        if known[key] < 0 or holds_back:
            # Its line in the converted branch is not its line in the merged file.
            findings.append(replace(found, result=None))
    return findings


def _group_paths(unit: Unit) -> list[set[str]]:
    if unit.kind != "trailmaps":
        return [{unit.path, *unit.sources, *(change.path for change in unit.changes)}]
    return [{change.path, change.moved_from or change.path} for change in unit.writes]
