"""Sort the PATHs of a command by the repository that each belongs to."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from migrate.settings.load import OWN_NAME, UsageError, has_settings, load_settings
from migrate.settings.table import Settings
from migrate.workspace import git
from migrate.workspace.discover import PathLike, find_common_directory, find_existing, locate

# Outside git, one of these marks the top of a project.
_PROJECT_SIGNS = (OWN_NAME, ".github", ".hg", "settings.gradle", "settings.gradle.kts")


class Repository(NamedTuple):
    """The PATHs that share a work tree and a settings file, and so make one run."""

    directory: Path  # the top of the work tree, or the settings file's directory if that is nearer
    places: tuple[Path, ...]

    @property
    def paths(self) -> list[str]:
        """The places, as arguments for a command."""
        return [os.path.relpath(place) for place in self.places]


def group_paths(paths: Iterable[PathLike], *, must_exist: bool = True) -> list[Repository]:
    """Return the repositories of the PATHs, in the order in which they are first named.

    A PATH inside another of the same work tree goes with that one, whose run covers it.
    """
    places = locate(paths, must_exist=must_exist)
    walked = {place for place in places if place.is_dir()}
    homes: dict[Path, Path | None] = {}  # by directory, since pre-commit passes many files
    groups: dict[Path | None, list[Path]] = {}
    for place in places:
        directory = find_common_directory(find_existing([place]))
        if directory not in homes:
            homes[directory] = _find_home(_find_outermost(directory, walked))
        groups.setdefault(homes[directory], []).append(place)

    repositories = []
    for home, group in groups.items():
        directory = home or find_common_directory(find_existing(group))
        repositories.append(Repository(directory, tuple(group)))
    return repositories


def load_common_settings(paths: Iterable[PathLike], given: Mapping[str, object]) -> Settings:
    """Return the settings of the PATHs, overridden by what was `given`.

    Raises UsageError if they are of repositories whose settings differ.
    """
    first, *others = group_paths(paths)
    settings = load_settings(first.directory, given)
    for other in others:
        if load_settings(other.directory, given) != settings:
            raise UsageError(
                f"{first.paths[0]!r} and {other.paths[0]!r} have different settings files. "
                "Run the command for one at a time."
            )
    return settings


def find_project(directory: Path) -> Path:
    """Return the top of the work tree or, outside git, of the project that holds a directory."""
    top = git.find_work_tree(directory)
    if top is not None:
        return top
    for candidate in (directory, *directory.parents):
        if _has_project_sign(candidate) or directory.is_relative_to(candidate / "trails"):
            return candidate
    return directory


def _find_outermost(directory: Path, walked: set[Path]) -> Path:
    """Return the outermost PATH of the same work tree that holds a directory, or else itself."""
    for parent in reversed(directory.parents):
        if parent in walked and git.find_work_tree(parent) == git.find_work_tree(directory):
            return parent
    return directory


def _find_home(directory: Path) -> Path | None:
    """Return the nearest directory that is the top of a work tree or project, or has settings."""
    for candidate in (directory, *directory.parents):
        if git.is_repository(candidate) or has_settings(candidate):
            return candidate
    for candidate in (directory, *directory.parents):
        if _has_project_sign(candidate):
            return candidate
    return None


def _has_project_sign(directory: Path) -> bool:
    return any(os.path.exists(directory / sign) for sign in _PROJECT_SIGNS)
