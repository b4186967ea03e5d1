"""Find the files in which a repository defines its own tools."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from migrate.conversion import TRAILMAP
from migrate.model.own_tools import OwnTools, may_define_tools
from migrate.workspace import git
from migrate.workspace.files import read_content
from migrate.workspace.scan import walk

_SUFFIXES = (".yaml", ".ts")
# The directories that mark the top of a workspace, the surest first.
_WORKSPACE_SIGNS = ("trails/config", "trailblaze-config", "trailmaps", "packs")


def find_own_tools(directories: Iterable[Path]) -> OwnTools:
    """Return the tools that are defined anywhere in the repositories that hold the directories.

    Nothing is read until a tool is looked up.
    """
    reader = _ToolFileReader(tuple(directories))
    return OwnTools(reader.read_all, reader.pick_private)


class _ToolFileReader(NamedTuple):
    """Reads the tool files on demand. Unlike a closure, it can be sent to a worker."""

    directories: tuple[Path, ...]

    def read_all(self) -> dict[str, bytes]:
        contents = {}
        for top in self._find_tops():
            for path in filter(may_define_tools, _list_candidates(top)):
                content = read_content(top, path)
                if isinstance(content, bytes):
                    contents[f"{top.as_posix()}/{path}"] = content
        return contents

    def pick_private(self, files: Collection[str]) -> set[str]:
        """Return those files of `read_all` of which git commits another text than the disk has."""
        from migrate.workspace.treatment import GitView

        private = set()
        for top in self._find_tops():
            prefix = f"{top.as_posix()}/"
            paths = [file.removeprefix(prefix) for file in files if file.startswith(prefix)]
            for path, treatment in GitView(top).treat(paths).items():
                if treatment.has_hidden_text:
                    private.add(prefix + path)
        return private

    def _find_tops(self) -> set[Path]:
        tops = set()
        for workspace in set(map(find_workspace, self.directories)):
            # Trails in a submodule may call the tools of the repository around it.
            from_inside_out = [workspace, *git.list_superprojects(workspace)]
            tops.add(from_inside_out[-1])
        return tops


def find_workspace(directory: Path) -> Path:
    """Return the work tree, else the nearest directory with Trailblaze's layout, else this one."""
    top = git.find_work_tree(directory)
    if top is not None:
        return top
    candidates = (directory, *directory.parents)
    for sign in _WORKSPACE_SIGNS:
        for candidate in candidates:
            if (candidate / sign).is_dir():
                return candidate
    for candidate in candidates:
        if (candidate / TRAILMAP).is_file():
            return candidate
    return directory


def _list_candidates(top: Path) -> Iterable[str]:
    """Return the files that may define tools, also those of each repository that lies inside."""
    listed = git.list_unignored(top)
    if listed is None:
        return walk(top, [top])
    paths = []
    for path in listed:
        if path.endswith(_SUFFIXES):
            paths.append(path)
        elif git.is_repository(f"{top}/{path}"):  # git lists a submodule or a clone as one entry
            for inner in _list_candidates(top / path):
                paths.append(posixpath.join(path, inner))
    return paths
