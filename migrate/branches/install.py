"""Put a merge into the user's index and work tree, so that git can abort it at any point."""

from __future__ import annotations

import os
import posixpath
import signal
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from migrate.workspace import disk, git
from migrate.workspace.revision import (
    FILE_MODE,
    Listing,
    MergedTree,
    ScratchTree,
    Stages,
    TreeEntry,
    parse_stages,
)


def read_index(root: Path) -> dict[str, Stages]:
    return parse_stages(git.run(root, ["ls-files", "--stage", "-z"]))


def install(scratch: ScratchTree, merged: MergedTree, paths: Collection[str]) -> None:
    """Make these paths as the merge has them, in the index and on the disk.

    They are marked unmerged first. While they are, git refuses to commit, and `--abort` restores
    them whatever the disk holds. It would keep a changed file that the index knows nothing of.
    """
    root = scratch.root
    files = scratch.list_files(merged.tree)
    is_sparse = any(entry.is_sparse for entry in git.index(root).values())
    wanted = {path: list_stages(merged, files, path) for path in paths}
    # Git remembers the marks, by which a later run tells these files from those resolved by hand.
    removal = make_removal_mark(root)
    _update_index(root, {path: {1: files.get(path, removal)} for path in paths})
    for path in sorted(set(paths) - files.keys()):
        _remove(root, path)
    scratch.extract(merged.tree, sorted(files.keys() & paths), root)
    _update_index(root, wanted)
    git.run(root, ["update-index", "-q", "--unmerged", "--refresh"])
    if is_sparse:
        git.run(root, ["sparse-checkout", "reapply"])


def make_removal_mark(root: Path) -> TreeEntry:
    """Return the entry that marks a file which `install` removes: an empty one."""
    return TreeEntry(FILE_MODE, git.run(root, ["hash-object", "-w", "--stdin"]).strip())


def list_stages(merged: MergedTree, files: Listing, path: str) -> Stages:
    """Return what the index must hold for a path. `files` are those of the merged tree."""
    if path in merged.unmerged:
        return merged.unmerged[path]
    if path in files:
        return {0: files[path]}
    return {}


@contextmanager
def defer_signals() -> Iterator[None]:
    """Keep Ctrl-C and SIGTERM from this process and from git until the block has ended."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def _update_index(root: Path, stages_by_path: Mapping[str, Stages]) -> None:
    """Replace the entries of some paths, all at once."""
    no_object = "0" * len(git.head(root) or "")
    lines = [f"0 {no_object}\t{path}" for path in stages_by_path]
    for path, stages in stages_by_path.items():
        for stage, entry in stages.items():
            lines.append(f"{entry.mode} {entry.blob} {stage}\t{path}")
    git.run(root, ["update-index", "-z", "--index-info"], lines)


def _remove(root: Path, path: str) -> None:
    place = root / path
    if os.path.realpath(place.parent) != str(place.parent):
        return  # a link stands where its directory was, and what lies behind is another file
    if place.is_dir() and not place.is_symlink():
        with suppress(OSError):  # a submodule's files stay, as git leaves them
            place.rmdir()
    elif os.path.lexists(place):
        place.unlink()
    disk.prune(root, posixpath.dirname(path), spared=())
