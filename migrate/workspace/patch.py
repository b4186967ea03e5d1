"""Changes as a patch that `git apply` accepts. It is bytes, as files and their names are."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from migrate.diffing import find_hunks
from migrate.workspace.changes import Change

_LINK, _PLAIN, _EXECUTABLE = b"120000", b"100644", b"100755"
_ESCAPED = re.compile(rb'[^ -~]|["\\]')


class _Side(NamedTuple):
    mode: bytes
    content: bytes


def format_change(change: Change) -> bytes:
    source = change.source
    mode = _EXECUTABLE if source.mode & 0o100 else _PLAIN
    is_same = change.content is source.content or (change.is_link and change.text == source.link)
    if change.moved_from and is_same:
        return _section(change.path, None, None, change.moved_from)
    if change.moved_to:
        return b""  # its other half says it all
    new = None if (data := change.data) is None else _Side(_LINK if change.is_link else mode, data)
    if change.moved_from and source.link is None:
        return _section(change.path, _Side(mode, source.content.read()), new, change.moved_from)
    if change.action == "create" and not change.moved_from:
        return _section(change.path, None, new)
    if source.link is None:
        return _section(change.path, _Side(mode, source.content.read()), new)
    # Git spells a link that becomes a file as a deletion and a creation.
    removal = _section(
        change.moved_from or change.path, _Side(_LINK, os.fsencode(source.link)), None
    )
    return removal + (_section(change.path, None, new) if new else b"")


def _section(path: str, old: _Side | None, new: _Side | None, origin: str | None = None) -> bytes:
    """One file's part of the patch.

    With `origin` it is a rename, which needs no content, and so suits a binary file too.
    """
    before, after = _quoted(f"a/{origin or path}"), _quoted(f"b/{path}")
    parts = [b"diff --git %s %s\n" % (before, after)]
    if origin:
        parts.append(b"rename from %s\nrename to %s\n" % (_quoted(origin), _quoted(path)))
    if new and not old:
        parts.append(b"new file mode %s\n" % new.mode)
    if old and not new:
        parts.append(b"deleted file mode %s\n" % old.mode)
    old_lines, new_lines = (_lines(side.content) if side else [] for side in (old, new))
    if old_lines != new_lines:
        end = b"\t\n" if " " in path else b"\n"  # the tab tells where such a name stops
        parts.append(b"--- " + (before + end if old else b"/dev/null\n"))
        parts.append(b"+++ " + (after + end if new else b"/dev/null\n"))
    for hunk in find_hunks(old_lines, new_lines):
        first, last = hunk[0], hunk[-1]
        spans = _span(first.old.start, last.old.stop), _span(first.new.start, last.new.stop)
        parts.append(b"@@ -%s +%s @@\n" % spans)
        for stretch in hunk:
            parts += _marked(b" " if stretch.equal else b"-", old_lines[stretch.old])
            if not stretch.equal:
                parts += _marked(b"+", new_lines[stretch.new])
    return b"".join(parts)


def _lines(content: bytes) -> list[bytes]:
    """Git ends a line at a line feed only, where `splitlines` also would at a lone CR."""
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


def _marked(mark: bytes, lines: Sequence[bytes]) -> Iterator[bytes]:
    if lines:
        yield mark + mark.join(lines)
        if not lines[-1].endswith(b"\n"):
            yield b"\n\\ No newline at end of file\n"


def _span(start: int, stop: int) -> bytes:
    if stop - start == 1:
        return b"%d" % stop
    return b"%d,%d" % (start + (stop > start), stop - start)


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = _ESCAPED.sub(lambda match: b"\\%03o" % match[0][0], name)
    return name if escaped == name else b'"%s"' % escaped
