"""Run git, and find its work trees. What it ignores is in `ignore.py`."""

from __future__ import annotations

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from migrate.workspace.memo import reusable


class GitError(ChildProcessError):
    """Git is missing or has failed. The message is git's own."""


class IndexEntry(NamedTuple):
    """A file that git tracks."""

    blob: str
    is_sparse: bool  # a sparse checkout leaves it off the disk
    is_overlooked: bool  # marked `skip-worktree` or `assume-unchanged`, so git sees no edit


def find_work_tree(path: Path) -> Path | None:
    """Return the root of the git work tree that holds `path`, if there is one."""
    path = Path(os.path.realpath(path))
    for directory in (path, *path.parents):
        if is_repository(directory):
            return directory
    return None


def is_repository(directory: Path | str) -> bool:
    # In a submodule or a linked work tree, `.git` is a file.
    return os.path.exists(os.path.join(directory, ".git"))


def group_by_repository(root: Path, paths: Iterable[str]) -> dict[str, list[str]]:
    """Return the paths from each repository's top, by what that puts before them.

    The prefix is "" for the root, and "libs/app/" for a submodule there.
    """

    @cache
    def find_prefix(directory: str) -> str:
        if directory and not is_repository(f"{root}/{directory}"):
            return find_prefix(posixpath.dirname(directory))
        return posixpath.join(directory, "")

    groups = defaultdict(list)
    for path in paths:
        prefix = find_prefix(posixpath.dirname(path))
        groups[prefix].append(path.removeprefix(prefix))
    return groups


def locate(top: Path, *option: str) -> Path:
    """Return the place that `git rev-parse` names for an option. Raises GitError."""
    return Path(os.path.normpath(top / run(top, ["rev-parse", *option]).removesuffix("\n")))


def list_superprojects(top: Path) -> list[Path]:
    """Return the work tree of which this one is a submodule, if any, and so on outward."""
    outer = find_work_tree(top.parent)
    if outer is None or outer == top or top not in list_submodules(outer):
        return []
    return [outer, *list_superprojects(outer)]


def list_submodules(top: Path) -> list[Path]:
    """Return the directories of a work tree's submodules, checked out or not."""
    if not os.path.isfile(top / ".gitmodules"):
        return []
    arguments = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"]
    try:
        entries = query(top, arguments)
    except GitError:
        return []
    return [top / entry.partition("\n")[2] for entry in entries]


def find_head(top: Path) -> str | None:
    """Return the id of the commit that is checked out, if git knows of one."""
    try:
        return run(top, ["rev-parse", "--verify", "--quiet", "HEAD"]).strip() or None
    except GitError:
        return None


def list_unignored(top: Path, *, tracked_only: bool = False) -> Sequence[str] | None:
    """Return the files that are tracked or not ignored, or None if git cannot say."""
    if not is_repository(top):
        return None
    try:
        if tracked_only:
            return list_files(top, "--cached")
        return list_files(top, "--cached", "--others", "--exclude-standard")
    except GitError:
        return None


@reusable
def list_files(top: Path, *options: str) -> Sequence[str]:
    """Return what `git ls-files` prints with these options. Raises GitError."""
    return query(top, ["ls-files", "-z", *options])


@reusable
def read_index(top: Path, directory: str = "") -> Mapping[str, IndexEntry]:
    """Return the tracked files below a directory, by their path from `top`. Raises GitError."""
    tracked = {}
    for line in query(top, ["ls-files", "-z", "-v", "--stage", *limit_to(directory)]):
        facts, _, path = line.partition("\t")
        tag, _mode, blob, _stage = facts.split()
        # `S` marks `skip-worktree`, and any tag in lower case marks `assume-unchanged`.
        is_overlooked = tag == "S" or tag.islower()
        is_sparse = tag in ("S", "s") and not os.path.lexists(top / path)
        tracked[path] = IndexEntry(blob, is_sparse, is_overlooked)
    return tracked


def list_tracked(top: Path) -> Mapping[str, IndexEntry]:
    """Do as `read_index`, but return no files outside git, or if git cannot say."""
    if not is_repository(top):
        return {}
    try:
        return read_index(top)
    except GitError:
        return {}


def read_committed(top: Path, commit: str, path: str) -> bytes:
    """Return a file as checking out the commit would write it. Raises GitError."""
    return os.fsencode(run(top, ["cat-file", "--filters", f"{commit}:{path}"]))


def list_edited(top: Path) -> list[str]:
    """Return the tracked files that differ from the last commit, staged or not. Raises GitError."""
    command = ["status", "--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules"]
    output = run(top, command, environment={"GIT_OPTIONAL_LOCKS": "0"})
    return [entry[len("XY ") :] for entry in output.split("\0")[:-1]]


def read_attributes(
    top: Path, paths: Sequence[str], options: Sequence[str] = ()
) -> dict[str, dict[str, str]]:
    """Return each path's attributes. `options` go before git's command. Raises GitError."""
    attributes: dict[str, dict[str, str]] = {path: {} for path in paths}
    if not paths:
        return attributes
    fields = query(top, [*options, "check-attr", "--all", "--stdin", "-z"], paths)
    for start in range(0, len(fields), 3):
        path, name, value = fields[start : start + 3]
        has_no_filter = name == "filter" and value in ("set", "unset")
        if not has_no_filter:
            attributes[path][name] = value
    return attributes


def limit_to(directory: str) -> list[str]:
    """Return the arguments that limit a command to a directory, whose name is no pattern."""
    if not directory:
        return []
    return ["--", f":(literal){directory}"]


def query(top: Path, arguments: Sequence[str], paths: Iterable[str] = ()) -> list[str]:
    """Return the fields that a command with `-z` prints. Raises GitError."""
    return run(top, arguments, paths).split("\0")[:-1]


def run(
    top: Path,
    arguments: Sequence[str],
    paths: Iterable[str] = (),
    *,
    config: Sequence[str] = (),
    environment: Mapping[str, str] | None = None,
) -> str:
    """Run a command with `paths` on its input, each ended by NUL, and return what it prints.

    Raises GitError, but not for exit code 1, by which git says "none found".
    """
    import subprocess

    command = ["git"]
    for setting in ("core.fsmonitor=false", *config):
        command += ["-c", setting]
    try:
        done = subprocess.run(
            [*command, *arguments],
            cwd=top,
            input=os.fsencode("".join(path + "\0" for path in paths)),
            capture_output=True,
            env={**os.environ, "GIT_FLUSH": "0", **(environment or {})},
            check=False,
        )
    except OSError as error:
        message = f"Cannot run git: {error.strerror}. Install it, or add it to PATH."
        raise GitError(message) from None
    if done.returncode not in (0, 1):
        cause = " ".join(os.fsdecode(done.stderr).split()) or f"exit code {done.returncode}"
        raise GitError(f"git {arguments[0]} failed: {cause}")
    return os.fsdecode(done.stdout)
