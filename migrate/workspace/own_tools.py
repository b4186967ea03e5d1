"""Finding the files in which a repository defines its own tools."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from migrate.model.own_tools import OwnTools, may_define_tools
from migrate.workspace import git
from migrate.workspace.files import read_content
from migrate.workspace.scan import relative, scan

_PATTERNS = ("*.tool.yaml", "*.shortcut.yaml", "*.trailhead.yaml", "*tools/*.yaml", "*tools/*.ts")
_WORKSPACE_SIGNS = ("trails/config", "trailblaze-config", "trailmaps", "packs")


def own_tools(directories: Iterable[Path]) -> OwnTools:
    """The tools that are defined anywhere in the repositories that hold the directories.

    Nothing is read until asked.
    """
    return OwnTools(partial(_contents, tuple(directories)))


def _contents(directories: Sequence[Path]) -> dict[str, bytes]:
    tops = {git.work_tree(directory) or _workspace(directory) for directory in set(directories)}
    files = (
        (f"{top.as_posix()}/{path}", read_content(top, path))
        for top in tops
        for path in filter(may_define_tools, _paths(top))
    )
    return {location: content for location, content in files if isinstance(content, bytes)}


def _workspace(directory: Path) -> Path:
    """Outside git: the nearest directory that has Trailblaze's layout, else this one."""
    above = (directory, *directory.parents)
    laid_out = (up for sign in _WORKSPACE_SIGNS for up in above if (up / sign).is_dir())
    trailmaps = (up for up in above if (up / "trailmap.yaml").is_file())
    return next(laid_out, None) or next(trailmaps, directory)


def _paths(top: Path) -> Iterator[str]:
    if git.is_repository(top):
        kinds = [["--cached", "--others", "--exclude-standard"]]
        kinds += [["--recurse-submodules"]] if (top / ".gitmodules").exists() else []
        try:
            listings = [git.fields(top, ["ls-files", "-z", *k, "--", *_PATTERNS]) for k in kinds]
            return (path for listing in listings for path in listing)
        except git.GitError:
            pass
    return (relative(entry.path, top) for entry, ignored in scan([top]) if not ignored)
