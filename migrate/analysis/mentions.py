"""Find the waypoints that edges and calls name, and report those that no file defines."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from migrate.analysis.navigation import Navigation
from migrate.findings import Finding, finding
from migrate.model.keyed import ASSERTIONS
from migrate.phrasing import find_closest
from migrate.source import Document, Node

_TEMPLATE = re.compile(r"\{\{.*\}\}|\$\{.*\}")  # its value is not known until the test runs
# These bound the work of one "Did you mean", in an app with thousands of waypoints.
_MAX_VOTES = 500
_MAX_CANDIDATES = 8


class WaypointMention(NamedTuple):
    """A place that names a waypoint. It holds no node, so that a worker can return it cheaply."""

    id: str
    role: str  # the key or the tool that names it
    path: str
    line: int
    column: int


def find_edge_mentions(navigation: Navigation) -> list[WaypointMention]:
    """Return every place where an edge names a waypoint."""
    mentions = []
    for edge in navigation.edges:
        for end in edge.ends:
            role = end.key if end.key in ("from", "to") else "toByPlatform"
            mentions.append(_make_mention(end, role))
        mentions += find_asserted(edge.document)
    return mentions


def find_asserted(document: Document) -> list[WaypointMention]:
    """Return the waypoints that the file's calls assert."""
    if not any(word in document.text for word in ASSERTIONS):  # spare most files the walk
        return []
    return list(_find_asserted_below(document.root))


def report_unknown(
    mentions: Sequence[WaypointMention], known: Collection[str]
) -> Iterator[Finding]:
    """Yield an `unknown-waypoint` for each mention of an id that is not `known`."""
    unknown = [mention for mention in mentions if mention.id not in known]
    if not unknown:
        return
    index = _TrigramIndex(known)
    guesses: dict[str, str | None] = {}
    for id_, role, path, line, column in unknown:
        if id_ not in guesses:
            guesses[id_] = find_closest(id_, index.find_similar(id_))
        remedy = "Correct it, or add the waypoint."
        if guesses[id_]:
            remedy = f"Did you mean '{guesses[id_]}'?"
        message = f"`{role}` names '{id_}', but no waypoint has this id. {remedy}"
        yield finding("unknown-waypoint", path, line, message, column)


def _find_asserted_below(node: Node) -> Iterator[WaypointMention]:
    """Yield the waypoints asserted at any depth, since a call's arguments may hold calls."""
    for child in node.children:
        if child.key in ASSERTIONS:
            named = child.get("waypoint")
            if named and isinstance(named.data, str) and not _TEMPLATE.search(named.data):
                yield _make_mention(named, child.key or "")
        yield from _find_asserted_below(child)


def _make_mention(node: Node, role: str) -> WaypointMention:
    return WaypointMention(str(node.data), role, node.source.path, node.line, node.column + 1)


class _TrigramIndex:
    """Ids by each run of three characters that they have."""

    def __init__(self, ids: Collection[str]) -> None:
        self._ids_with: dict[str, list[str]] = {}
        for id_ in sorted(ids):
            for trigram in _list_trigrams(id_):
                self._ids_with.setdefault(trigram, []).append(id_)

    def find_similar(self, id_: str) -> list[str]:
        """Return the ids that share most of its rarest trigrams.

        All ids may start with `shop/`, so the common ones would cost most and say least.
        """
        holders = [self._ids_with.get(trigram, []) for trigram in _list_trigrams(id_)]
        holders.sort(key=len)
        # Each trigram is a vote for the ids that have it.
        votes = Counter(islice(chain.from_iterable(holders), _MAX_VOTES))
        return [other for other, _ in votes.most_common(_MAX_CANDIDATES)]


def _list_trigrams(id_: str) -> list[str]:
    text = f" {id_.lower()} "
    trigrams = [text[at : at + 3] for at in range(len(text) - 2)]
    return list(dict.fromkeys(trigrams))
