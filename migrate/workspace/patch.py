"""Format changes as a patch that `git apply` accepts. It is bytes, as files and their names are."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from migrate.diffing import find_hunks
from migrate.workspace.changes import Change

_LINK_MODE = b"120000"
_PLAIN_MODE = b"100644"
_EXECUTABLE_MODE = b"100755"
_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')


class _Blob(NamedTuple):
    """One side of a change, as git stores it."""

    mode: bytes
    content: bytes


def format_change(change: Change, directory: str = ".") -> bytes:
    """Return the part of the patch for one change, with `directory` before its paths."""
    if directory != ".":
        change = replace(change, path=f"{directory}/{change.path}")
        if change.moved_from:
            change = replace(change, moved_from=f"{directory}/{change.moved_from}")
    if change.moved_to:
        return b""  # the change that creates it in its new place says it all
    if change.moved_from and _keeps_content(change):
        # A plain rename needs no content, and so suits a binary file too.
        return _format_file(change.path, None, None, renamed_from=change.moved_from)
    old, new = _read_old(change), _read_new(change)
    if old is None or old.mode != _LINK_MODE:
        return _format_file(change.path, old, new, renamed_from=change.moved_from)
    # Git spells a link that becomes a file, or another link, as a deletion and a creation.
    patch = _format_file(change.moved_from or change.path, old, None)
    if new:
        patch += _format_file(change.path, None, new)
    return patch


def format_edit(path: str, old: bytes, new: bytes) -> bytes:
    """Return the patch that gives a plain file another content."""
    return _format_file(path, _Blob(_PLAIN_MODE, old), _Blob(_PLAIN_MODE, new))


def _keeps_content(change: Change) -> bool:
    if change.is_link:
        return change.text == change.source.link
    return change.content is change.source.content


def _read_old(change: Change) -> _Blob | None:
    if change.action == "create" and not change.moved_from:
        return None
    if change.source.link is not None:
        return _Blob(_LINK_MODE, os.fsencode(change.source.link))
    return _Blob(_choose_file_mode(change), change.source.content.read())


def _read_new(change: Change) -> _Blob | None:
    if change.content is None:
        return None
    mode = _LINK_MODE if change.is_link else _choose_file_mode(change)
    return _Blob(mode, change.content.read())


def _choose_file_mode(change: Change) -> bytes:
    is_executable = change.source.mode & 0o100
    return _EXECUTABLE_MODE if is_executable else _PLAIN_MODE


def _format_file(
    path: str, old: _Blob | None, new: _Blob | None, renamed_from: str | None = None
) -> bytes:
    old_name = _quote(f"a/{renamed_from or path}")
    new_name = _quote(f"b/{path}")
    parts = [b"diff --git %s %s\n" % (old_name, new_name)]
    if renamed_from:
        parts.append(b"rename from %s\nrename to %s\n" % (_quote(renamed_from), _quote(path)))
    if " " in path:  # a tab tells where such a name ends
        old_name += b"\t"
        new_name += b"\t"
    if new and not old:
        parts.append(b"new file mode %s\n" % new.mode)
        old_name = b"/dev/null"
    if old and not new:
        parts.append(b"deleted file mode %s\n" % old.mode)
        new_name = b"/dev/null"
    old_lines, new_lines = _split_lines(old), _split_lines(new)
    if old_lines != new_lines:
        parts.append(b"--- %s\n+++ %s\n" % (old_name, new_name))
        parts += _format_hunks(old_lines, new_lines)
    return b"".join(parts)


def _format_hunks(old_lines: Sequence[bytes], new_lines: Sequence[bytes]) -> list[bytes]:
    parts = []
    for hunk in find_hunks(old_lines, new_lines):
        old_range = _format_range(hunk[0].old.start, hunk[-1].old.stop)
        new_range = _format_range(hunk[0].new.start, hunk[-1].new.stop)
        parts.append(b"@@ -%s +%s @@\n" % (old_range, new_range))
        for stretch in hunk:
            if stretch.equal:
                parts.append(_mark_lines(b" ", old_lines[stretch.old]))
            else:
                parts.append(_mark_lines(b"-", old_lines[stretch.old]))
                parts.append(_mark_lines(b"+", new_lines[stretch.new]))
    return parts


def _split_lines(blob: _Blob | None) -> list[bytes]:
    if blob is None:
        return []
    # Git ends a line at a line feed only, where `splitlines` also would at a lone CR.
    return re.findall(rb"[^\n]*\n|[^\n]+", blob.content)


def _mark_lines(mark: bytes, lines: Sequence[bytes]) -> bytes:
    if not lines:
        return b""
    marked = mark + mark.join(lines)
    if not marked.endswith(b"\n"):
        marked += b"\n\\ No newline at end of file\n"
    return marked


def _format_range(start: int, stop: int) -> bytes:
    """Return a hunk's first line and length. An empty range names the line before it."""
    length = stop - start
    if length == 0:
        return b"%d,0" % start
    if length == 1:
        return b"%d" % stop
    return b"%d,%d" % (start + 1, length)


def _quote(path: str) -> bytes:
    """Return a path as a patch spells it: in quotes and with octal escapes, if it needs any."""
    name = os.fsencode(path)
    if not _NEEDS_ESCAPE.search(name):
        return name
    return b'"%s"' % _NEEDS_ESCAPE.sub(lambda match: b"\\%03o" % ord(match[0]), name)
