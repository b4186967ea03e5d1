"""Keep the files that git could not restore in one zip file, before any of them changes."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

from migrate.findings import Refusal, finding
from migrate.workspace import disk, git
from migrate.workspace.changes import Original
from migrate.workspace.paths import to_nfc
from migrate.workspace.tree import Tree

CACHE_VARIABLE = "TRAIL_MIGRATE_CACHE"


def back_up(tree: Tree) -> Path | None:
    """Write and sync the backup, and return its place, or None if git has every original.

    Raises Refusal if it cannot be written.
    """
    originals = _list_originals(tree)
    for prefix, names in git.group_by_repository(tree.root, list(originals)).items():
        for name in _find_restorable(tree.root / prefix, names):
            del originals[prefix + name]
    if not originals:
        return None

    # A name made from the content is the same in a rerun, and never that of another backup.
    name = f"backup-{_compute_digest(originals)}.zip"
    git_directory = _find_git_directory(tree.root)
    if git_directory:
        with suppress(OSError):
            return _write(git_directory / "trail-migrate" / name, originals, tree.root)
    cache = _find_cache()
    try:
        return _write(cache / name, originals, tree.root)
    except OSError as error:
        message = (
            f"Git could not restore this file, and its backup cannot be written in {cache}: "
            f"{error.strerror or error}. Nothing was changed. Commit your files, or set "
            f"{CACHE_VARIABLE} to a directory with room."
        )
        raise Refusal(finding("io-error", min(originals), 1, message)) from None


def _list_originals(tree: Tree) -> dict[str, Original]:
    """Return the files that are replaced or deleted. One that moves with its pack loses nothing."""
    originals = {}
    for path, change in tree.changes.items():
        if change.action != "create":
            originals[path] = change.source
    for link in tree.link_targets:
        originals.setdefault(link, tree.base.describe(link, link))
    return originals


def _find_restorable(top: Path, paths: list[str]) -> list[str]:
    """Return those of the paths that are just as the last commit has them."""
    if not git.is_repository(top):
        return []
    try:
        tracked = {to_nfc(path): entry for path, entry in git.read_index(top).items()}
        edited = set(map(to_nfc, git.list_edited(top)))
        clean = []
        for path in paths:
            entry = tracked.get(to_nfc(path))
            is_watched = entry is not None and not entry.is_overlooked
            if is_watched and to_nfc(path) not in edited:
                clean.append(path)
        attributes = git.read_attributes(top, clean)
    except git.GitError:
        return []
    # A filter may keep part of a file, such as a password, from ever reaching git.
    return [path for path in clean if "filter" not in attributes[path]]


def _compute_digest(originals: Mapping[str, Original]) -> str:
    digest = hashlib.sha256()
    for path, original in sorted(originals.items()):
        content = original.content.read() if original.link is None else b""
        digest.update(ascii((path, original.link, len(content))).encode() + content)
    return digest.hexdigest()[:12]


def _find_git_directory(root: Path) -> Path | None:
    """Return the directory that all work trees share, which outlives a linked one."""
    if not git.is_repository(root):
        return None
    try:
        return git.locate(root, "--git-common-dir")
    except git.GitError:
        return None


def _find_cache() -> Path:
    from platformdirs import user_cache_dir

    chosen = os.environ.get(CACHE_VARIABLE) or user_cache_dir("trail-migrate", appauthor=False)
    return Path(os.path.abspath(chosen))


def _write(place: Path, originals: Mapping[str, Original], root: Path) -> Path:
    """Write the zip file whole or not at all, and wait until it is on the disk."""
    from tempfile import mkstemp

    place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, staged = mkstemp(dir=place.parent, suffix=".tmp")  # only the user can read it
    try:
        with open(descriptor, "wb") as file:
            _write_zip(file, originals, root)
        disk.sync(staged)
        os.replace(staged, str(place))
    except BaseException:
        disk.discard([staged])
        raise
    disk.sync(str(place.parent))
    disk.sync(str(place.parent.parent))  # the backups' own directory may be new
    disk.flush_drives([str(place.parent)])
    return place


def _write_zip(file: IO[bytes], originals: Mapping[str, Original], root: Path) -> None:
    from time import localtime
    from zipfile import ZipFile, ZipInfo

    now = localtime()[:6]
    with ZipFile(file, "w") as archive:
        archive.comment = b"Files of " + os.fsencode(root)
        for path, original in sorted(originals.items()):
            entry = ZipInfo(_name_entry(root, path), now)
            # The upper 16 bits of `external_attr` hold a Unix file's type and permissions.
            if original.link is None:
                entry.external_attr = (stat.S_IFREG | original.mode) << 16
                archive.writestr(entry, original.content.read())
            else:
                entry.external_attr = (stat.S_IFLNK | 0o777) << 16
                archive.writestr(entry, os.fsencode(original.link))


def _name_entry(root: Path, path: str) -> str:
    """Return a file's name in the zip file, which is UTF-8 and must not lead upward."""
    if path.startswith("../"):  # an earlier output that `--out` replaces
        path = "/".join(Path(os.path.normpath(root / path)).parts[1:])
    return os.fsencode(path).decode(errors="backslashreplace")
