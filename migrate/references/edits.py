"""Replaces the parts of a written path that change, and nothing else."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence

from migrate.references.mentions import SEPARATOR, Mention
from migrate.references.moves import Stale
from migrate.source import Edit

_NEEDS_NO_QUOTING = re.compile(r"[\w./-]+")
_JOINED_LITERALS = re.compile(r"""[^"']*(?:(["'])\s*[/,]\s*\1[^"']*)+""")


def renaming(text: str, mention: Mention, stale: Stale, new: str) -> list[Edit]:
    """The edits that make an exact mention name `new`; none if that cannot be done safely."""
    if stale.parts:
        return respelling(text, mention, stale.parts)
    common = posixpath.commonpath([posixpath.dirname(stale.old), posixpath.dirname(new)])
    shared = len(common.split("/")) if common else 0
    leaving, arriving = stale.old.split("/")[shared:], "/".join(new.split("/")[shared:])
    separators = list(SEPARATOR.finditer(mention.written))
    if mention.path.split("/")[-len(leaving) :] == leaving:
        first = mention.spans[-len(leaving)][0]
    elif stale.base is not None:
        first, arriving = 0, posixpath.relpath(f"/{new}", f"/{stale.base}")
    else:
        return []
    if not _NEEDS_NO_QUOTING.fullmatch(arriving):
        return []
    arriving = arriving.replace("/", separators[-1][0] if separators else "/")
    return _replacing(text, mention.offsets[first:], arriving)


def respelling(text: str, mention: Mention, parts: Iterable[tuple[int, str]]) -> list[Edit]:
    """The edits that give a path new parts, each with its number counted from the end."""
    usages = ((mention.offsets[slice(*mention.spans[-n])], part) for n, part in parts)
    return [edit for offsets, part in usages for edit in _replacing(text, offsets, part)]


def _replacing(text: str, offsets: Sequence[int | None], arriving: str) -> list[Edit]:
    spans = _spans(offset for offset in offsets if offset is not None)
    start, end = spans[0][0], spans[-1][1]
    # "ios" / "x.shortcut.yaml" becomes one literal, where that leaves no empty one behind.
    if None in offsets and _JOINED_LITERALS.fullmatch(text, start, end):
        return [(start, end, arriving)]
    return [*((*span, "") for span in spans[:-1]), (*spans[-1], arriving)]


def unlisting(text: str, mention: Mention) -> list[Edit]:
    """The edits that take a mention out of a YAML list. Its comment stays."""
    start, end = mention.start, mention.start + len(mention.written)
    line = text.rfind("\n", 0, start) + 1
    item = re.fullmatch(r"""([ \t]*)- +["']?""", text[line:start])
    rest = re.compile(r"""["']?[ \t]*(?:(?=#)|(\r?\n|\Z))""").match(text, end)
    if item and rest:
        return [(line, rest.end(), item[1] if rest[1] is None else "")]
    before = re.compile(r""",\s*["']?\Z""").search(text, max(start - 200, 0), start)
    return [(before.start(), end + (text[end : end + 1] in ("'", '"')), "")] if before else []


def _spans(offsets: Iterable[int]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for offset in offsets:
        start = spans.pop()[0] if spans and spans[-1][1] == offset else offset
        spans.append((start, offset + 1))
    return spans
