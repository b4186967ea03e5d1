"""The two ways to convert and keep the old files: `--keep-legacy` and `--out`."""

from __future__ import annotations

import os
import posixpath
from dataclasses import replace
from pathlib import Path

from migrate.findings import Finding, finding
from migrate.lineage import GENERIC_NAMES
from migrate.settings.file_options import FileOptions
from migrate.settings.load import UsageError
from migrate.workspace.changes import Change, Unit, with_result_in
from migrate.workspace.discover import Selection, common_directory
from migrate.workspace.draft import Draft

_WITHOUT_FLAG = "To delete what is kept, run convert without --keep-legacy."


def without_deletes(unit: Unit) -> Unit:
    return replace(unit, changes=tuple(c for c in unit.changes if c.action != "delete"))


def with_sources_kept(unit: Unit, options_for: FileOptions, remedy: str = _WITHOUT_FLAG) -> Unit:
    """The unit without its deletes, and with a warning about the harm that those files do."""
    kept = [change.path for change in unit.changes if change.action == "delete"]
    harmful = [path for path in kept if posixpath.basename(path) not in GENERIC_NAMES]
    unit = without_deletes(unit)
    if not harmful:
        return unit
    names = ", ".join(map(posixpath.basename, harmful))
    if unit.kind == "trails":
        code, harm = "shadowed-trail", "Devices run what is kept instead of trail.yaml"
    else:
        code, harm = "duplicate-id", f"What is kept has the same id as {unit.path}"
    message = f"{harm}: {names}. {remedy}"
    warning = Finding(harmful[0], 1, code, "warning", message)
    return replace(unit, findings=(*unit.findings, options_for.marked(warning, unit.sources)))


def mirrored(draft: Draft, selection: Selection, out: Path) -> None:
    """Send every write to its place below `out`, which stands for the PATHs' directory."""
    base = common_directory(selection.directories)
    if draft.moves:
        draft.units, draft.moves = draft.moves.shown(draft.units), None

    def place_of(path: str) -> Path:
        place = out / (draft.root / path).relative_to(base)
        for directory in selection.directories:
            # Discovery leaves out an output directory inside a PATH, so that one is safe.
            if place.is_relative_to(directory) and directory not in out.parents:
                raise UsageError(f"--out would write {place}, among the files that it converts")
        return place

    def mirror(unit: Unit) -> Unit:
        places = {change: place_of(change.path) for change in without_deletes(unit).changes}
        changes = tuple(filter(None, (redirected(draft, c, place) for c, place in places.items())))
        paths = {change.path: _path_of(draft, place) for change, place in places.items()}
        replaced = (_replaced(unit, change) for change in changes if change.action == "modify")
        findings = (
            *(with_result_in(found, lambda p: paths.get(p, p)) for found in unit.findings),
            *(selection.options_for.marked(found, unit.sources) for found in replaced),
        )
        return replace(unit, changes=changes, findings=findings)

    draft.units = list(map(mirror, draft.units))


def _replaced(unit: Unit, change: Change) -> Finding:
    message = (
        f"--out replaces this file, which differs from the result of {unit.sources[0]}. "
        "Give --out an empty directory to keep such files."
    )
    return finding("output-replaced", change.path, 1, message)


def _path_of(draft: Draft, place: Path) -> str:
    return Path(os.path.relpath(place, draft.root)).as_posix()


def redirected(draft: Draft, change: Change, place: Path) -> Change | None:
    """The write made to `place` instead, over any earlier output; None if that is up to date."""
    path = _path_of(draft, place)
    change = replace(change, path=path, action="create", moved_from=None)
    if not os.path.lexists(place):
        return change
    if _holds(place, change):
        return None
    draft.remember(draft.snapshots([path]))
    if (earlier := draft.sources.get(path)) is None or earlier.link is not None:
        raise UsageError(f"{place} is in the way: only a regular, readable file is replaced")
    return replace(change, action="modify", source=earlier)


def _holds(place: Path, change: Change) -> bool:
    if change.is_link or place.is_symlink():
        return change.is_link and place.is_symlink() and os.readlink(place) == change.text
    return place.is_file() and os.access(place, os.R_OK) and place.read_bytes() == change.data
