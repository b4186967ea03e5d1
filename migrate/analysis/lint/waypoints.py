"""`unknown-waypoint`: every id that an edge or a tool call names must be defined."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from migrate.analysis.navigation import EdgeFile
from migrate.findings import Finding, finding
from migrate.model.waypoint import ASSERTIONS
from migrate.phrasing import nearest
from migrate.source import Document, Node

_FILLED_IN_LATER = re.compile(r"\{\{.*\}\}|\$\{.*\}")
_VOTES, _CANDIDATES = 500, 8


class Mention(NamedTuple):
    id: str
    role: str  # the key or the tool that names it
    path: str
    line: int
    column: int


def named_by(edge: EdgeFile) -> Iterator[Mention]:
    for end in edge.ends:
        yield _mention(end, end.key if end.key in ("from", "to") else "toByPlatform")
    yield from asserted(edge.document)


def asserted(document: Document) -> list[Mention]:
    """The waypoints that the file's calls assert.

    They count at any depth, because a tool's arguments may hold further calls.
    """
    if not any(word in document.text for word in ASSERTIONS):
        return []
    return list(_asserted(document.root))


def unknown(mentions: Sequence[Mention], known: Collection[str]) -> Iterator[Finding]:
    missing = {mention.id for mention in mentions if mention.id not in known}
    index = _by_piece(known) if missing else {}
    guesses = {id_: nearest(id_, _likely(id_, index)) for id_ in missing}
    for id_, role, path, line, column in mentions:
        if id_ in guesses:
            guess = guesses[id_]
            remedy = f"Did you mean '{guess}'?" if guess else "Correct it, or add the waypoint."
            message = f"`{role}` names '{id_}', but no waypoint has this id. {remedy}"
            yield finding("unknown-waypoint", path, line, message, column)


def _pieces(id_: str) -> list[str]:
    text = f" {id_.lower()} "
    return list(dict.fromkeys(text[at : at + 3] for at in range(len(text) - 2)))


def _by_piece(ids: Collection[str]) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for id_ in sorted(ids):
        for piece in _pieces(id_):
            index.setdefault(piece, []).append(id_)
    return index


def _likely(id_: str, index: Mapping[str, list[str]]) -> list[str]:
    """The ids that share most of its rarest pieces. The work does not grow with their number."""
    rarest_first = sorted((index.get(piece, []) for piece in _pieces(id_)), key=len)
    votes = Counter(islice(chain.from_iterable(rarest_first), _VOTES))
    return [other for other, _ in votes.most_common(_CANDIDATES)]


def _asserted(node: Node) -> Iterator[Mention]:
    for child in node.children:
        named = child.get("waypoint") if child.key in ASSERTIONS else None
        if named and isinstance(named.data, str) and not _FILLED_IN_LATER.search(named.data):
            yield _mention(named, child.key or "")
        yield from _asserted(child)


def _mention(node: Node, role: str) -> Mention:
    return Mention(str(node.data), role, node.source.path, node.line, node.column + 1)
