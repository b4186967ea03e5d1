"""Reading the selected files for the commands that only look at them."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from migrate.analysis.bundle import Bundle, bundles
from migrate.analysis.navigation import Navigation, WaypointFile, read_navigation
from migrate.conversion import KINDS
from migrate.lineage import stem_of
from migrate.settings.file_options import FileOptions
from migrate.settings.load import Settings, UsageError
from migrate.workspace.batches import Group, batches, groups
from migrate.workspace.discover import Selection, by_kind, discover, relative
from migrate.workspace.files import read_content
from migrate.workspace.workers import run_all

Result = TypeVar("Result")


def study_trails(
    selection: Selection, study: Callable[[Bundle], Result], jobs: int | None
) -> list[Result]:
    """What `study` makes of each trail, in the order of their paths. It may run in a worker."""
    trails = {**dict.fromkeys(KINDS, ()), "trails": selection.files["trails"]}
    shares = batches(selection.root, groups(trails, str, selection.neighbours))
    done = run_all(_Reader(selection.root, selection.options_for, study), shares, jobs)
    results = (pair for _, pairs in done for pair in pairs)
    return [result for _, result in sorted(results, key=lambda pair: pair[0])]


def navigation_of(selection: Selection) -> Navigation:
    paths = sorted(path for kind in KINDS if kind != "trails" for path in selection.files[kind])
    return read_navigation(((path, selection.read(path)) for path in paths), selection.options_for)


def subject_at(path: str, settings: Settings, device: str) -> tuple[Path, Bundle | Navigation]:
    """The root, and the one trail, edge or waypoint that PATH stands for."""
    tried = [stem_of(name) for name in settings.lineage.file_names(device)]
    # It was asked for by name, and a device's own file is never a test of its own.
    settings = replace(settings, exclude=(), only=KINDS, skip=(), devices=tuple(tried))
    selection = discover([path], settings)
    directory = relative(str(selection.directories[0]), selection.root)
    files = (p for paths in selection.files.values() for p in paths)
    direct = selection._replace(
        files=by_kind(p for p in files if posixpath.dirname(p) == directory)
    )
    trails = study_trails(direct, lambda bundle: bundle, jobs=1)
    if shared := [bundle for bundle in trails if not bundle.by_path]:
        return selection.root, shared[0]
    if sum(map(len, direct.files.values())) == 1 and (trails or not direct.files["trails"]):
        return selection.root, trails[0] if trails else navigation_of(direct)
    raise UsageError(f"{path!r} is not one trail, edge or waypoint. Name a file or its directory.")


def waypoints_elsewhere(
    selection: Selection, settings: Settings, navigation: Navigation, ids: Iterable[str]
) -> list[WaypointFile]:
    """The waypoints of the work tree and of the files' trailmaps, if the PATHs lack any of `ids`.

    An id is global, so a PATH that holds only some of the files may name any other.
    """
    if set(ids) <= {waypoint.id for waypoint in navigation.waypoints}:
        return []
    paths = (path for files in selection.files.values() for path in files)
    trailmaps = {Path(file).parent for file in map(selection.options_for.trailmap, paths) if file}
    waypoints = replace(settings, only=("waypoints",), skip=())
    wider = discover([*selection.search, *sorted(trailmaps)], waypoints)
    return navigation_of(wider).waypoints


def scope_of(selection: Selection, path: str) -> str:
    """The directory of a file's trailmap, or else the root."""
    trailmap = selection.options_for.trailmap(path)
    if trailmap is None or not Path(trailmap).is_relative_to(selection.root):
        return "."
    return posixpath.dirname(relative(trailmap, selection.root)) or "."


@dataclass(frozen=True)
class _Reader(Generic[Result]):
    root: Path
    options_for: FileOptions
    study: Callable[[Bundle], Result]

    def __call__(self, batch: Sequence[Group]) -> list[tuple[str, Result]]:
        return [(b.path, self.study(b)) for group in batch for b in self._bundles(group)]

    def _bundles(self, group: Group) -> list[Bundle]:
        """Naming one file of a bundle selects all of it."""
        files = {path: read_content(self.root, path) for path in group.selected + group.neighbours}
        selected = set(group.selected)
        return [b for b in bundles(files, self.options_for) if not selected.isdisjoint(b.paths)]
