"""Read the selected files for the commands that only look at them."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from migrate.analysis.bundle import Bundle, read_bundles
from migrate.analysis.navigation import Navigation, NavigationFile, read_navigation
from migrate.conversion import KINDS
from migrate.lineage import stem_of
from migrate.settings.file_options import FileOptions
from migrate.settings.load import UsageError
from migrate.settings.table import Settings
from migrate.workspace.base import TreeBase
from migrate.workspace.batches import FileGroup, group_trails, make_batches
from migrate.workspace.discover import Selection, discover, group_by_kind
from migrate.workspace.files import get_content
from migrate.workspace.paths import make_relative
from migrate.workspace.workers import run_all

Result = TypeVar("Result")


def study_trails(
    selection: Selection, study: Callable[[Bundle], Result], jobs: int | None
) -> list[Result]:
    """Return what `study` makes of each trail, in the order of paths. It may run in a worker."""
    reader = _BundleReader(selection.base, selection.options_for, study)
    batches = make_batches(selection.base, group_trails(selection))
    results = []
    for _, studied in run_all(reader.study_batch, batches, jobs):
        results += studied
    results.sort(key=lambda path_and_result: path_and_result[0])
    return [result for _, result in results]


def read_selected_navigation(selection: Selection) -> Navigation:
    """Read the selected waypoints and edges."""
    files = selection.files
    paths = sorted((*files["shortcuts"], *files["trailheads"], *files["waypoints"]))
    contents = ((path, selection.read(path)) for path in paths)  # one at a time in memory
    return read_navigation(contents, selection.options_for)


def read_subject(path: str, settings: Settings, device: str) -> tuple[Path, Bundle | Navigation]:
    """Return the root, and the one trail, edge or waypoint that PATH stands for."""
    stems = [stem_of(name) for name in settings.lineage.file_names(device)]
    # It was asked for by name, and a device's own file is never a test of its own.
    settings = replace(settings, exclude=(), only=KINDS, skip=(), devices=tuple(stems))
    selection = discover([path], settings)
    directory = make_relative(str(selection.directories[0]), selection.root)
    in_directory = [file for file in selection.paths if posixpath.dirname(file) == directory]
    selection = selection._replace(files=group_by_kind(in_directory))
    trails = study_trails(selection, lambda bundle: bundle, jobs=1)
    for bundle in trails:
        if not bundle.by_path:  # the directory's own test, rather than a named one in it
            return selection.root, bundle
    if len(in_directory) == 1:
        if trails:
            return selection.root, trails[0]
        if not selection.files["trails"]:
            return selection.root, read_selected_navigation(selection)
    raise UsageError(f"{path!r} is not one trail, edge or waypoint. Name a file or its directory.")


def find_waypoints_elsewhere(
    selection: Selection, settings: Settings, navigation: Navigation, ids: Iterable[str]
) -> list[NavigationFile]:
    """Return the waypoints of the work tree and the files' trailmaps, if the PATHs lack an id.

    An id is global, so a PATH that holds only some of the files may name any other.
    """
    selected_ids = {waypoint.id for waypoint in navigation.waypoints}
    if selected_ids.issuperset(ids):
        return []
    manifests = set(map(selection.options_for.find_trailmap, selection.paths))
    trailmaps = sorted(Path(manifest).parent for manifest in manifests if manifest)
    only_waypoints = replace(settings, only=("waypoints",), skip=())
    wider = discover([*selection.search, *trailmaps], only_waypoints)
    return read_selected_navigation(wider).waypoints


def find_scope(selection: Selection, path: str) -> str:
    """Return the directory of a file's trailmap, or else the root."""
    manifest = selection.options_for.find_trailmap(path)
    if manifest is None or not Path(manifest).is_relative_to(selection.root):
        return "."
    return posixpath.dirname(make_relative(manifest, selection.root)) or "."


@dataclass(frozen=True)
class _BundleReader(Generic[Result]):
    """Reads bundles and studies them. It can be sent to a worker."""

    base: TreeBase
    options_for: FileOptions
    study: Callable[[Bundle], Result]

    def study_batch(self, batch: Sequence[FileGroup]) -> list[tuple[str, Result]]:
        """Return each selected bundle's path, with what `study` makes of it."""
        results = []
        for group in batch:
            paths = group.selected + group.neighbours
            files = {path: get_content(self.base.read(path)) for path in paths}
            selected = set(group.selected)
            for bundle in read_bundles(files, self.options_for):
                # Naming one file of a bundle selects all of it.
                if selected.intersection(bundle.paths):
                    results.append((bundle.path, self.study(bundle)))
        return results
