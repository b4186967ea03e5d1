"""The rules of `check`, one to a module."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from migrate.analysis.bundle import Bundle
from migrate.analysis.lint import edges, formats, ids, keys, waypoints
from migrate.analysis.lint.waypoints import Mention
from migrate.analysis.navigation import Navigation, WaypointFile
from migrate.findings import Finding


@dataclass(frozen=True, slots=True)
class Linted:
    """What is wrong with one trail, and the waypoints that it needs from the rest."""

    files: int
    findings: list[Finding]
    mentions: list[Mention]


def lint_trail(bundle: Bundle) -> Linted:
    findings = [*bundle.findings, *formats.shadowing(bundle)]
    mentions: list[Mention] = []
    for file in bundle.files:
        findings += formats.of_trail(file)
        findings += keys.unreachable(file.keys, bundle.options)
        mentions += waypoints.asserted(file.document)
    return Linted(len(bundle.members), findings, mentions)


def mentions_of(navigation: Navigation) -> list[Mention]:
    """Every place where an edge names a waypoint."""
    return [mention for edge in navigation.edges for mention in waypoints.named_by(edge)]


def lint_navigation(
    navigation: Navigation, mentions: Sequence[Mention], elsewhere: Sequence[WaypointFile]
) -> Iterator[Finding]:
    """The waypoints `elsewhere` count as known, but are not linted."""
    known = {file.id: file for file in reversed([*navigation.waypoints, *elsewhere]) if file.id}
    yield from navigation.findings
    yield from waypoints.unknown(mentions, known)
    yield from ids.duplicates(navigation.waypoints)
    yield from ids.duplicates(navigation.edges)
    yield from edges.duplicates(navigation.edges)
    for file in navigation.files:
        yield from formats.of_named(file)
        yield from ids.malformed(file)
        yield from keys.unreachable(file.keys, file.options)
    for waypoint in navigation.waypoints:
        yield from edges.embedded(waypoint)
    for edge in navigation.edges:
        yield from edges.endless(edge)
        yield from edges.misplaced_bodies(edge)
        yield from edges.uncovered_ends(edge, known)
