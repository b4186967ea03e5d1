"""Finds the lines that git's own merge or rebase has carried across a migration.

One side has migrated, and the other has added a line that names a legacy file. Git has no conflict
and does not stop, and the next `convert` has no file to move, so it searches no script.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from pathlib import Path

from migrate.conversion import MANIFESTS, kind_of
from migrate.lineage import UNIFIED_NAME
from migrate.references import search
from migrate.references.files import detect_language
from migrate.workspace import git

_SIGNS = (*search.SIGNS_OF_TRAILS, *search.SIGNS_OF_PACKS)


def find_merged_lines(root: Path, legacy: str, migrated: str) -> set[tuple[str, int]]:
    """Return the file and number of each line that may name a file which HEAD has replaced.

    `legacy` and `migrated` are the commits that HEAD was made from. A line that `migrated` has is
    left out, since that side has repaired or accepted it. Raises GitError.
    """
    if not _has_replaced_files(root, legacy):
        return set()
    places = set()
    for path, old_path in _list_changed_files(root, migrated):
        if detect_language(path) in ("document", "history"):
            continue  # prose never breaks
        try:
            content = search.read_searched(root, path, _SIGNS)
        except OSError:
            continue
        if content is None or not search.may_hold_reference(path, content.text):
            continue
        known = set()
        if old_path:
            old = git.read_committed(root, migrated, old_path)
            known = set(_split_lines(search.decode(old).text))
        for number, line in enumerate(_split_lines(content.text), 1):
            if line not in known:
                places.add((path, number))
    return places


def _split_lines(text: str) -> list[str]:
    """Return the lines without their indentation, which does not make one new."""
    return [line.strip() for line in text.removeprefix(search.BOM).split("\n")]


def _has_replaced_files(root: Path, commit: str) -> bool:
    """Return whether HEAD lacks some of a commit's files, and has others, as after a migration."""
    command = ["diff-tree", "-r", "-z", "--name-status", "--no-renames", commit, "HEAD"]
    fields = git.query(root, command)
    has_deleted = has_written = False
    for status, path in zip(fields[::2], fields[1::2], strict=True):
        name = posixpath.basename(path)
        if not kind_of(name) and name not in MANIFESTS:
            continue
        if status != "D":
            has_written = True
        elif name != UNIFIED_NAME:
            has_deleted = True
    return has_deleted and has_written


def _list_changed_files(root: Path, commit: str) -> Iterator[tuple[str, str | None]]:
    """Yield each file that HEAD has added or changed, with its path in the commit if it has one."""
    command = ["diff-tree", "-r", "-z", "--name-status", "-M", "--diff-filter=AMR", commit, "HEAD"]
    fields = iter(git.query(root, command))
    for status in fields:
        path = next(fields)
        if status.startswith("R"):
            yield next(fields), path
        elif status == "M":
            yield path, path
        else:
            yield path, None
