"""Put a merge into the user's index and work tree, so that git can abort it at any point."""

from __future__ import annotations

import os
import posixpath
import signal
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from migrate.workspace import disk, git
from migrate.workspace.revision import (
    BASE,
    FILE_MODE,
    MERGED,
    Listing,
    MergedTree,
    ScratchTree,
    Stages,
    TreeEntry,
    parse_stages,
)


def read_index(root: Path) -> dict[str, Stages]:
    """Return the user's index, by path."""
    return parse_stages(git.run(root, ["ls-files", "--stage", "-z"]))


def install(scratch: ScratchTree, merged: MergedTree, paths: Collection[str]) -> None:
    """Make these paths as the merge has them, in the index and on the disk.

    Each is first *marked*: it gets its new entry as its only stage, the base's, and so is unmerged.
    While it is, git refuses to commit, and `--abort` restores it whatever the disk holds.

    Git remembers the stages of a path once they are resolved. By the marks in that record, a later
    run tells what this one wrote from what the user did.
    """
    root = scratch.root
    files = scratch.list_files(merged.tree)
    is_sparse = any(entry.is_sparse for entry in git.read_index(root).values())
    removal_mark = make_removal_mark(root)
    marks = {}
    final_stages = {}
    for path in paths:
        marks[path] = {BASE: files.get(path, removal_mark)}
        final_stages[path] = get_final_stages(merged, files, path)

    _update_index(root, marks)
    for path in sorted(set(paths) - files.keys()):
        _remove(root, path)
    scratch.extract(merged.tree, sorted(files.keys() & paths), root)
    _update_index(root, final_stages)
    git.run(root, ["update-index", "-q", "--unmerged", "--refresh"])
    if is_sparse:
        git.run(root, ["sparse-checkout", "reapply"])


def find_clean_paths(root: Path) -> set[str]:
    """Return the tracked files that are merged, and are on the disk as the index has them."""
    differing = git.query(root, ["diff", "--name-only", "--no-renames", "-z"])
    return read_index(root).keys() - differing


def stage_files(root: Path, paths: Iterable[str]) -> None:
    """Put these files into the index as they are on the disk, or take them out if they are gone."""
    git.run(root, ["update-index", "--add", "--remove", "-z", "--stdin"], paths)


def make_removal_mark(root: Path) -> TreeEntry:
    """Return the entry that marks a file which `install` removes: an empty file."""
    return TreeEntry(FILE_MODE, git.run(root, ["hash-object", "-w", "--stdin"]).strip())


def get_final_stages(merged: MergedTree, files: Listing, path: str) -> Stages:
    """Return what the index must hold for a path. `files` are those of the merged tree."""
    if path in merged.unmerged:
        return merged.unmerged[path]
    if path in files:
        return {MERGED: files[path]}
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
    # Mode 0 removes all stages of a path. The id must be as long as the repository's ids are.
    no_object = "0" * len(git.find_head(root) or "")
    lines = [f"0 {no_object}\t{path}" for path in stages_by_path]
    for path, stages in stages_by_path.items():
        for stage, entry in stages.items():
            lines.append(f"{entry.mode} {entry.blob} {stage}\t{path}")
    git.run(root, ["update-index", "-z", "--index-info"], lines)


def _remove(root: Path, path: str) -> None:
    """Remove a file from the disk, and the directories that this leaves empty."""
    place = root / path
    if os.path.realpath(place.parent) != str(place.parent):
        return  # a link stands where its directory was, and what lies behind is another file
    if place.is_dir() and not place.is_symlink():
        with suppress(OSError):  # a submodule's files stay, as git leaves them
            place.rmdir()
    elif os.path.lexists(place):
        place.unlink()
    disk.prune(root, posixpath.dirname(path), spared=())
