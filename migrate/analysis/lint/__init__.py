"""The rules of `check`, one to a module."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from migrate.analysis.bundle import Bundle
from migrate.analysis.lint import edges, formats, ids, keys, tools, waypoints
from migrate.analysis.lint.waypoints import Mention
from migrate.analysis.navigation import Navigation, WaypointFile
from migrate.findings import Finding


@dataclass(frozen=True, slots=True)
class Linted:
    """What is wrong with one trail, and the waypoints that it needs from the rest."""

    files: int
    findings: list[Finding]
    mentions: list[Mention]
    later: int  # how many more `will-not-run` findings the newest release would give


def lint_trail(bundle: Bundle) -> Linted:
    findings = [*bundle.findings, *formats.shadowing(bundle)]
    mentions: list[Mention] = []
    calls = [tools.checked(file.document, bundle.options) for file in bundle.files]
    findings += (found for checked in calls for found in checked.findings)
    for file in bundle.files:
        findings += formats.of_trail(file, bundle.options)
        findings += keys.unreachable(file.keys, bundle.options)
        mentions += waypoints.asserted(file.document)
    return Linted(len(bundle.members), findings, mentions, sum(c.later for c in calls))


def mentions_of(navigation: Navigation) -> list[Mention]:
    """Every place where an edge names a waypoint."""
    return [mention for edge in navigation.edges for mention in waypoints.named_by(edge)]


def lint_navigation(
    navigation: Navigation, mentions: Sequence[Mention], elsewhere: Sequence[WaypointFile]
) -> Iterator[Finding]:
    """The findings about waypoints and edges.

    The waypoints `elsewhere` count as known, but are not linted.
    """
    known = {file.id: file for file in reversed([*navigation.waypoints, *elsewhere]) if file.id}
    yield from navigation.findings
    yield from waypoints.unknown(mentions, known)
    yield from ids.duplicates(navigation.waypoints)
    yield from ids.duplicates(navigation.edges)
    yield from edges.duplicates(navigation.edges)
    for file in navigation.files:
        misplaced = list(edges.misplaced(file))
        places = {(found.line, found.column) for found in misplaced}
        yield from misplaced
        yield from (f for f in formats.of_named(file) if not _is_repeat(f, places))
        yield from ids.malformed(file)
        yield from keys.unreachable(file.keys, file.options)
    for edge in navigation.edges:
        yield from edges.uncovered_ends(edge, known)


def _is_repeat(found: Finding, explained: Container[tuple[int, int]]) -> bool:
    return found.code == "ignored-key" and (found.line, found.column) in explained
