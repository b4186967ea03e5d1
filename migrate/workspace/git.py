"""Where a git work tree starts, and what git says about the files in it."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class GitError(ChildProcessError):
    """Git is missing or has failed. The message is git's own."""


class Rule(NamedTuple):
    """A line of an ignore file. `source` is from the top, unless it is outside the work tree."""

    source: str
    line: int
    pattern: str

    @property
    def ignores(self) -> bool:
        return not self.pattern.startswith("!")


def work_tree(path: Path) -> Path | None:
    """The root of the git work tree that holds `path`, if there is one."""
    path = Path(os.path.realpath(path))
    return next((up for up in (path, *path.parents) if is_repository(up)), None)


def is_repository(directory: Path | str) -> bool:
    # In a submodule or a linked work tree, `.git` is a file.
    return os.path.exists(os.path.join(directory, ".git"))


def composed(name: str) -> str:
    """The name in NFC, in which git spells what macOS keeps with decomposed accents."""
    return unicodedata.normalize("NFC", name)


def head(top: Path) -> str | None:
    """The id of the commit that is checked out, if git knows of one."""
    try:
        return output(top, ["rev-parse", "--verify", "--quiet", "HEAD"]).decode().strip() or None
    except GitError:
        return None


def rules_for(top: Path, paths: Iterable[str]) -> dict[str, Rule] | None:
    """The deciding rule of each path from `top` that has one; None if git cannot say."""
    paths = list(paths)
    # With the index, git would search all of it for each path. `./` keeps a `:` from being magic.
    command = ["check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching"]
    try:
        said = fields(top, command, (f"./{path}" for path in paths)) if paths else []
    except GitError:
        return None
    return {
        path: Rule(source, int(line), pattern)
        for path, source, line, pattern in zip(
            paths, said[::4], said[1::4], said[2::4], strict=True
        )
        if source
    }


def covered(top: Path, paths: Iterable[str]) -> set[str] | None:
    """The paths from `top` that an ignore rule covers; None if git cannot say."""
    rules = rules_for(top, paths)
    return None if rules is None else {path for path, rule in rules.items() if rule.ignores}


def covered_below(top: Path, directory: str) -> set[str] | None:
    """The files and directories that a rule covers there, in NFC; None if git cannot say."""
    command, within = ["ls-files", "-z", "--ignored", "--exclude-standard"], _within(directory)
    try:
        found = fields(top, [*command, "--others", "--directory", *within])
        found += fields(top, [*command, "--cached", *within])
    except GitError:
        return None
    # Git also lists a directory that no rule covers, if all that it holds is ignored.
    holders = {path.rstrip("/").rpartition("/")[0] for path in found}
    return {composed(path) for path in {path.rstrip("/") for path in found} - holders}


def tracked_though_covered(top: Path) -> list[str]:
    """The files that an ignore rule covers in vain, because git tracks them."""
    try:
        return fields(top, ["ls-files", "--cached", "--ignored", "--exclude-standard", "-z"])
    except GitError:
        return []


def listed(top: Path) -> list[str] | None:
    """The files that are tracked or not ignored; None if git cannot say."""
    try:
        return fields(top, ["ls-files", "--cached", "--others", "--exclude-standard", "-z"])
    except GitError:
        return None


class Tracked(NamedTuple):
    """A file in git's index. `is_sparse` if a sparse checkout leaves it off the disk."""

    blob: str
    is_sparse: bool


def index(top: Path, directory: str = "") -> dict[str, Tracked]:
    """The tracked files below a directory, by their path from `top`. Raises GitError."""
    tracked = {}
    for line in fields(top, ["ls-files", "-z", "-t", "--stage", *_within(directory)]):
        facts, _, path = line.partition("\t")
        tag, _, blob, _ = facts.split()
        tracked[path] = Tracked(blob, tag == "S" and not os.path.lexists(top / path))
    return tracked


def fields(top: Path, arguments: list[str], paths: Iterable[str] = ()) -> list[str]:
    """The answer of a command that reads and writes with `-z`. Raises GitError."""
    given = os.fsencode("".join(path + "\0" for path in paths))
    return os.fsdecode(output(top, arguments, given)).split("\0")[:-1]


def output(top: Path, arguments: list[str], given: bytes = b"") -> bytes:
    """What a command prints. Raises GitError, but not for status 1, which means "none found"."""
    import subprocess

    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", *arguments],
            cwd=top,
            input=given,
            capture_output=True,
            env=os.environ | {"GIT_FLUSH": "0"},
            check=False,
        )
    except OSError as error:
        raise GitError(
            f"Cannot run git: {error.strerror}. Install it, or add it to PATH."
        ) from None
    if done.returncode not in (0, 1):
        said = " ".join(os.fsdecode(done.stderr).split()) or f"exit code {done.returncode}"
        raise GitError(f"git {arguments[0]} failed: {said}")
    return done.stdout


def _within(directory: str) -> list[str]:
    return ["--", f":(literal){directory}"] if directory else []
