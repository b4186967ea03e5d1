"""Read the files of a git revision without checking it out."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from migrate.conversion import MAX_BYTES, kind_of
from migrate.findings import Finding, finding
from migrate.workspace.files import read_content

_LINK_MODE = b"120000"
_CHUNK = 2**20


class Entry(NamedTuple):
    blob: bytes
    is_link: bool


def tree_of(root: Path, revision: str) -> str | None:
    """The id of the revision's tree, or None if git knows no such revision."""
    command = [
        "git",
        "rev-parse",
        "--verify",
        "--quiet",
        "--end-of-options",
        f"{revision}^{{tree}}",
    ]
    try:
        done = subprocess.run(command, cwd=root, capture_output=True, check=False)
    except FileNotFoundError:
        return None
    return done.stdout.decode().strip() if done.returncode == 0 else None


class Revision:
    """One `git cat-file` serves every read, and follows the symbolic links within the tree."""

    def __init__(self, root: Path, tree: str) -> None:
        self._root, self._tree = root, tree
        self.entries = _entries(root, tree)
        self._git = subprocess.Popen(
            ["git", "cat-file", "--batch", "--follow-symlinks"],
            cwd=root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def __enter__(self) -> Revision:
        return self

    def __exit__(self, *_: object) -> None:
        self._git.kill()
        self._git.communicate()

    def read(self, path: str) -> bytes | Finding:
        name, is_link = self.entries[path]
        # A request is one line, so a link with a line break in its path cannot be followed.
        if is_link and "\n" not in path:
            name = os.fsencode(f"{self._tree}:{path}")
        kind, content = self._ask(name)
        if kind == b"blob":
            return content
        if kind == b"symlink":  # it leads out of the repository, where only today's file exists
            return read_content(*os.path.split(self._root / os.fsdecode(content)))
        cause = "The link led to no file" if is_link else "Git does not have the file"
        return finding("io-error", path, 1, f"{cause}. Leave it out with --exclude.")

    def _ask(self, name: bytes) -> tuple[bytes, bytes]:
        """The kind of answer and its content, of which a byte more than the limit is kept."""
        requests, answers = self._git.stdin, self._git.stdout
        assert requests and answers
        requests.write(name + b"\n")
        requests.flush()
        header = answers.readline().split()
        if not header:
            raise ChildProcessError("git stopped while reading the old files")
        if not header[-1].isdigit():
            return header[-1], b""
        size = int(header[-1])
        content = answers.read(min(size, MAX_BYTES + 1))
        for left in range(size + 1 - len(content), 0, -_CHUNK):
            answers.read(min(left, _CHUNK))
        return header[-2], content


def _entries(root: Path, tree: str) -> dict[str, Entry]:
    command = ["git", "ls-tree", "-r", "-z", "--full-tree", tree]
    done = subprocess.run(command, cwd=root, capture_output=True, check=False)
    if done.returncode:
        raise ChildProcessError(
            f"git cannot list the old files: {os.fsdecode(done.stderr).strip()}"
        )
    entries = {}
    for line in done.stdout.split(b"\0"):
        facts, _, name = line.partition(b"\t")
        if name.endswith(b".yaml") and kind_of((path := os.fsdecode(name)).rpartition("/")[2]):
            mode, kind, blob = facts.split()
            if kind == b"blob":
                entries[path] = Entry(blob, mode == _LINK_MODE)
    return entries
