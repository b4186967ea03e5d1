"""Searches the repository for what names the files that a plan moves, or the ids it renames."""

from __future__ import annotations

import codecs
import os
import posixpath
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from migrate.conversion import MAX_BYTES, Conversion, kind_of
from migrate.findings import Finding, Impact, finding
from migrate.references.roles import Text
from migrate.workspace.batches import Converted
from migrate.workspace.discover import walk
from migrate.workspace.files import Snapshot, read_snapshot

if TYPE_CHECKING:
    from migrate.references.paths import Review

Planned = Callable[[str], str | None]
Excluded = Callable[[str], bool]

LARGEST = MAX_BYTES  # anything larger is data or a log, not a script
_HEAD = 8000  # as in git, a NUL among this many bytes makes a file binary
# Most files have no mention at all, which these tell without the cost of a review.
_NEEDLES = (b"yaml", b"y*ml", b"ya?ml", b"trail.*")
_PATH = re.compile(r"/[^/\n]{0,255}?\.yaml")  # all that counts in Trailblaze's own files


class _Content(NamedTuple):
    text: str
    writable: bool = False


def find_references(
    root: Path,
    search: Sequence[Path],
    moves: Mapping[str, str],
    planned: Planned,
    *,
    rewrite: bool,
    excluded: Excluded,
) -> Iterator[Converted]:
    """One conversion for each file that names a key of `moves`, the paths that the plan deletes.

    `planned` gives the new text of a file that the plan writes, which is never rewritten again.
    """
    files = set(walk(root, search))

    @cache
    def review() -> Review:
        from migrate.references.paths import Review

        return Review(moves, filter(_is_trailblaze_file, files), rewrite=rewrite)

    for path in sorted(files.union(moves.values()).difference(moves)):
        if excluded(path):
            continue
        try:
            content = _content(root, path, planned, _NEEDLES, files)
        except FileNotFoundError:
            continue
        except OSError as error:
            unread = _unread(path, error)
            yield Converted(Conversion("references", path, (path,), findings=(unread,)), {})
            continue
        if not content or (_is_trailblaze_file(path) and not _PATH.search(content.text)):
            continue
        found = review().of(path, content.text, writable=content.writable)
        if found and not found.writes:
            yield Converted(found, {})
        elif found and isinstance(now := read_snapshot(root, path), Snapshot):
            yield Converted(found, {path: now.holding(content.text.encode())})


def find_mentions(
    root: Path,
    search: Sequence[Path],
    renames: Mapping[str, str],
    planned: Planned,
    *,
    excluded: Excluded,
) -> list[Finding]:
    """A finding for each mention of an old id. `excluded` must cover what the plan deletes."""
    if not renames:
        return []
    from migrate.references.ids import OldIds

    ids, files = OldIds(renames), set(walk(root, search))
    findings: list[Finding] = []
    for path in sorted(path for path in files if not excluded(path)):
        try:
            if content := _content(root, path, planned, ids.needles, files):
                findings += ids.review(path, content.text)
        except FileNotFoundError:
            continue
        except OSError as error:
            findings.append(_unread(path, error))
    return findings


def _is_trailblaze_file(path: str) -> bool:
    return kind_of(posixpath.basename(path)) is not None


def _content(
    root: Path, path: str, planned: Planned, needles: Iterable[bytes], searched: set[str]
) -> _Content | None:
    """The text that a file has after the plan, unless it is binary or has none of `needles`."""
    if (text := planned(path)) is not None:
        return _Content(text)
    full = os.path.join(root, path)
    linked = os.path.islink(full)
    if linked and Path(os.path.relpath(os.path.realpath(full), root)).as_posix() in searched:
        return None
    status = os.stat(full)
    if not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST:
        return None
    with open(full, "rb") as file:
        head = file.read(_HEAD)
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return _Content((head + file.read()).decode("utf-16", "replace"))
        if b"\0" in head:
            return None
        data = head + file.read()
    if not any(needle in data for needle in needles):
        return None
    try:
        return _Content(data.decode(), writable=not linked)
    except UnicodeDecodeError:
        return _Content(data.decode("latin-1"))


def _unread(path: str, error: OSError) -> Finding:
    message = f"Could not be searched: {error.strerror}. Make it readable, or pass it to --exclude."
    impact: Impact = "prose" if Text(path, "").role == "document" else "unknown"
    return replace(finding("stale-reference", path, 1, message), impact=impact)
