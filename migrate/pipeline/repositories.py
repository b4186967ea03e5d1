"""Decide which PATHs make one run."""

from __future__ import annotations

from collections.abc import Iterable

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
        enclosing = [runs[parent] for parent in inner.directory.parents if parent in runs]
        if enclosing and _can_join(inner, enclosing[0]):
            outer = enclosing[0]
            places = outer.places + runs.pop(inner.directory).places
            runs[outer.directory] = outer._replace(places=places)
    return list(runs.values())


def _can_join(inner: Repository, outer: Repository) -> bool:
    try:
        shares_settings = find_settings_file(inner.directory) == find_settings_file(outer.directory)
    except UsageError:
        return False  # the run whose settings file it is reports that
    return shares_settings and not has_own_pins(inner.directory)
