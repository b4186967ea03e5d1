"""Read the files of a git revision without checking it out."""

from __future__ import annotations

import os
import posixpath
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from migrate.conversion import MAX_BYTES
from migrate.findings import Finding, finding
from migrate.workspace import git
from migrate.workspace.files import read_content

_LINK_MODE = "120000"
_CHUNK = 2**20
# With these, a checkout differs from its blob by more than line endings.
_FILTERS = ("filter", "working-tree-encoding", "ident")


class Entry(NamedTuple):
    path: str  # as git spells it
    blob: str
    is_link: bool


def tree_of(root: Path, revision: str) -> str | None:
    """The id of the revision's tree, or None if git knows no such revision. Raises GitError."""
    command = ["rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{tree}}"]
    return git.output(root, command).decode().strip() or None


def entries_of(root: Path, tree: str, wanted: Callable[[str], bool]) -> list[Entry]:
    """The YAML files of a tree whose names are wanted."""
    entries = []
    for line in git.fields(root, ["ls-tree", "-r", "-z", "--full-tree", tree]):
        facts, _, path = line.partition("\t")
        if path.endswith(".yaml") and wanted(path.rpartition("/")[2]):
            mode, kind, blob = facts.split()
            if kind == "blob":
                entries.append(Entry(path, blob, mode == _LINK_MODE))
    return entries


class Revision:
    """Gives files as a checkout would, following the symbolic links within the tree.

    It can be sent to a worker: each process starts one `git cat-file`, at its first read.
    """

    def __init__(self, root: Path, tree: str, entries: dict[str, Entry]) -> None:
        self._root, self._tree, self._entries = root, tree, entries
        self._filtered = _filtered(root, (entry.path for entry in entries.values()))
        self._git: subprocess.Popen[bytes] | None = None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_git": None}

    def close(self) -> None:
        if self._git:
            self._git.kill()
            self._git.communicate()
            self._git = None

    def read(self, path: str) -> bytes | Finding:
        stored, blob, is_link = self._entries[path]
        # A request is one line, so a link with a line break in its path cannot be followed.
        if is_link and "\n" not in stored:
            return self._through_link(path, stored, blob)
        if stored in self._filtered:
            return self._checked_out(path, stored, blob)
        answer, content = self._ask(blob)
        return content if answer[1:2] == [b"blob"] else _lost(path, "Git does not have the file")

    def _through_link(self, path: str, stored: str, blob: str) -> bytes | Finding:
        answer, content = self._ask(f"{self._tree}:{stored}")
        if answer[0] == b"symlink":  # it leads out of the repository, where only today's file is
            return read_content(*os.path.split(self._root / os.fsdecode(content)))
        if answer[-2:-1] != [b"blob"]:
            return _lost(path, "The link led to no file")
        if self._filtered:
            text = os.fsdecode(self._ask(blob)[1])
            target = posixpath.normpath(posixpath.join(posixpath.dirname(stored), text))
            if _filtered(self._root, [target]):
                return self._checked_out(path, target, answer[0].decode())
        return content

    def _checked_out(self, path: str, stored: str, blob: str) -> bytes | Finding:
        # `--batch --filters` announces the size before the filter, so it cannot be read back.
        try:
            return git.output(self._root, ["cat-file", "--filters", f"--path={stored}", blob])
        except git.GitError as error:
            return _lost(path, str(error).rstrip("."))

    def _ask(self, name: str) -> tuple[list[bytes], bytes]:
        """The words of git's answer, and its content up to a byte more than the limit."""
        self._git = self._git or subprocess.Popen(
            ["git", "cat-file", "--batch", "--follow-symlinks"],
            cwd=self._root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        requests, answers = self._git.stdin, self._git.stdout
        assert requests and answers
        requests.write(os.fsencode(name) + b"\n")
        requests.flush()
        header = answers.readline().split()
        if not header:
            raise git.GitError("git stopped while reading the old files")
        if not header[-1].isdigit():
            return header[-1:], b""
        size = int(header[-1])
        content = answers.read(min(size, MAX_BYTES + 1))
        for left in range(size + 1 - len(content), 0, -_CHUNK):
            answers.read(min(left, _CHUNK))
        return header, content


def _filtered(root: Path, paths: Iterable[str]) -> frozenset[str]:
    said = git.fields(root, ["check-attr", "--stdin", "-z", *_FILTERS], paths)
    values = zip(said[::3], said[2::3], strict=True)
    return frozenset(path for path, value in values if value not in ("unspecified", "unset"))


def _lost(path: str, cause: str) -> Finding:
    return finding("io-error", path, 1, f"{cause}. Leave it out with --exclude.")
