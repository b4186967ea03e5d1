"""Decide which PATHs make one run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from migrate.pins.target import has_own_pins
from migrate.settings.load import UsageError, find_settings_file
from migrate.workspace.discover import PathLike
from migrate.workspace.repositories import Repository, group_paths


def divide_into_runs(paths: Iterable[PathLike]) -> list[Repository]:
    """Return the repositories of the PATHs, each of which gets a run of its own.

    One that lies in another, as a submodule does, joins that run unless it has settings or pins
    of its own. The scripts of either may name the other's files, and only one plan sees both.
    """
    repositories = group_paths(paths)
    runs = {repository.directory: repository for repository in repositories}
    # The innermost come first, so that each brings along those that have joined it.
    for inner in sorted(repositories, key=lambda repository: repository.directory, reverse=True):
        outer = _find_enclosing(inner, runs)
        if outer is not None and _can_join(inner, outer):
            places = outer.places + runs.pop(inner.directory).places
            runs[outer.directory] = outer._replace(places=places)
    return list(runs.values())


def _find_enclosing(inner: Repository, runs: Mapping[Path, Repository]) -> Repository | None:
    """Return the run of the nearest directory above a repository, if there is one."""
    for parent in inner.directory.parents:
        if parent in runs:
            return runs[parent]
    return None


def _can_join(inner: Repository, outer: Repository) -> bool:
    """Return whether a repository has the outer one's settings file, and no pins of its own."""
    try:
        shares_settings = find_settings_file(inner.directory) == find_settings_file(outer.directory)
    except UsageError:
        return False  # the run whose settings file it is reports that
    return shares_settings and not has_own_pins(inner.directory)
