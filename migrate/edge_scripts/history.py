"""Ask git about the files of a trailmap that are not on the disk."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path, PurePosixPath

from migrate.edge_scripts.generator import ORIGIN_MARK
from migrate.model.pack import GENERATED
from migrate.workspace import git


def find_in_history(trailmap_directory: Path, tools: Collection[str]) -> set[str]:
    """Return those of the tools for which some commit added a generated script."""
    if not tools:
        return set()
    command = ["log", "--full-history", "--no-renames", "--no-show-signature", "--no-textconv"]
    command += ["--format=", "--name-only", "-z", f"-G// {ORIGIN_MARK} ", "--"]
    for tool in sorted(tools):
        command.append(f":(literal){GENERATED}/{tool}.ts")
    try:
        # With `log.follow` set, git would take one path for a file whose renames are wanted.
        output = git.run(trailmap_directory, command, config=["log.follow=false"])
    except git.GitError:  # no repository, or no commit yet
        return set()
    found = {PurePosixPath(path).stem for path in output.split("\0")}
    return found.intersection(tools)


def is_checked_out_in_part(trailmap_directory: Path) -> bool:
    """Return whether a sparse checkout leaves any of the trailmap's files off the disk."""
    try:
        tracked = git.index(trailmap_directory)
    except git.GitError:
        return False
    return any(entry.is_sparse for entry in tracked.values())
