"""Filter a tree's difference so that the old files stay: `--keep-legacy` and `--out`."""

from __future__ import annotations

import os
import posixpath
from dataclasses import replace
from pathlib import Path

from migrate.findings import Finding, finding
from migrate.lineage import GENERIC_NAMES
from migrate.settings.load import UsageError
from migrate.workspace.changes import Change, Unit, move_result
from migrate.workspace.discover import find_common_directory
from migrate.workspace.paths import path_from
from migrate.workspace.tree import Tree

_WITHOUT_FLAG = "To delete what is kept, run convert without --keep-legacy."


def keep_sources(tree: Tree, remedy: str = _WITHOUT_FLAG) -> None:
    """Drop every delete, and warn of the harm that the kept files do."""
    for unit in tree.units:
        if not unit.deletes:
            continue
        findings = list(unit.findings)
        warning = _warn_of_kept_files(unit, remedy)
        if warning:
            findings.append(tree.selection.options_for.mark_accepted(warning, unit.sources))
        tree.replace(unit, replace(unit, changes=unit.writes, findings=tuple(findings)))


def _warn_of_kept_files(unit: Unit, remedy: str) -> Finding | None:
    """Return a warning if the files that the unit would have deleted get in its result's way."""
    # Trailblaze prefers trail.yaml to blaze.yaml, so keeping that one does no harm.
    kept = [change.path for change in unit.deletes]
    harmful = [path for path in kept if posixpath.basename(path) not in GENERIC_NAMES]
    if not harmful:
        return None
    if unit.kind == "trails":
        code = "shadowed-trail"
        harm = "Devices run what is kept instead of trail.yaml"
    else:
        code = "duplicate-id"
        harm = f"What is kept has the same id as {unit.path}"
    names = ", ".join(map(posixpath.basename, harmful))
    return Finding(harmful[0], 1, code, "warning", f"{harm}: {names}. {remedy}")


def mirror(tree: Tree, out: Path) -> None:
    """Drop every delete, and send each write below `out`, which stands for the PATHs' directory."""
    from migrate.guards.git_rules import hold_exposed_copies

    units = tree.compute_difference()
    tree.move((), {})  # a pack is copied, and `units` has its files already
    top = find_common_directory(tree.selection.directories)
    origins: dict[str, tuple[str, ...]] = {}
    for unit in units:
        for write in unit.writes:
            path = path_from(tree.root, _locate_copy(tree.root / write.path, top, out))
            if unit.kind == "trailmaps" and write.moved_from is not None:
                origins[path] = (write.moved_from,)  # it is only carried along with its pack
            else:
                origins[path] = unit.sources
    tree.reset([_mirror_unit(tree, unit, top, out) for unit in units])
    hold_exposed_copies(tree, origins)


def _locate_copy(place: Path, top: Path, out: Path) -> Path:
    """Return the place that is to `out` what `place` is to `top`."""
    return out / place.relative_to(top)


def _mirror_unit(tree: Tree, unit: Unit, top: Path, out: Path) -> Unit:
    """Return the unit with its writes below `out`, and a warning for each file replaced."""
    new_paths = {}
    changes = []
    for write in unit.writes:
        place = _locate_copy(tree.root / write.path, top, out)
        _expect_outside_sources(tree, place, out)
        new_paths[write.path] = path_from(tree.root, place)
        change = redirect(tree, write, place)
        if change:
            changes.append(change)
    findings = []
    for found in unit.findings:
        findings.append(move_result(found, lambda path: new_paths.get(path, path)))
    for change in changes:
        if change.action == "modify":
            message = (
                f"--out replaces this file, which differs from the result of {unit.sources[0]}. "
                "Give --out an empty directory to keep such files."
            )
            warning = finding("output-replaced", change.path, 1, message)
            findings.append(tree.selection.options_for.mark_accepted(warning, unit.sources))
    return replace(unit, changes=tuple(changes), findings=tuple(findings))


def _expect_outside_sources(tree: Tree, place: Path, out: Path) -> None:
    """Raise UsageError if a copy would land among the files that are converted."""
    for directory in tree.selection.directories:
        # Discovery leaves out an output directory inside a PATH, so that one is safe.
        if place.is_relative_to(directory) and directory not in out.parents:
            raise UsageError(f"--out would write {place}, among the files that it converts")


def redirect(tree: Tree, write: Change, place: Path) -> Change | None:
    """Return the write made to `place`, over any earlier output, or None if that is up to date."""
    path = path_from(tree.root, place)
    write = replace(write, path=path, action="create", moved_from=None)
    if not os.path.lexists(place):
        return write
    if _is_up_to_date(place, write):
        return None
    is_readable = tree.read_original(path) is not None
    if not is_readable or tree.originals[path].link is not None:
        raise UsageError(f"{place} is in the way: only a regular, readable file is replaced")
    return replace(write, action="modify", source=tree.originals[path])


def _is_up_to_date(place: Path, write: Change) -> bool:
    if write.is_link != place.is_symlink():
        return False
    if write.is_link:
        return os.readlink(place) == write.text
    return place.is_file() and os.access(place, os.R_OK) and place.read_bytes() == write.data
