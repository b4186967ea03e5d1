"""Trace a call or driver of a result back to its lines in the user's files."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import NamedTuple

from migrate.conversion import Options
from migrate.findings import Finding, Location
from migrate.lineage import stem_of
from migrate.model.recording import effect
from migrate.source import Document
from migrate.source.data import Place, node_at
from migrate.upgrade.devices import Device, Fleet, pinned_drivers
from migrate.upgrade.document import Upgrade, Upgraded
from migrate.upgrade.problems import Problem
from migrate.upgrade.sites import Site, bodies


class _Origin(NamedTuple):
    file: Upgraded
    place: Place  # in its upgraded text
    devices: Collection[Device] = ()


@dataclass(eq=False)
class Origins:
    files: Sequence[Upgraded]
    options: Options
    _calls: dict[str, dict[str, list[_Origin]]] = field(default_factory=dict)

    def of_problems(self, result: Document, problems: Iterable[Problem]) -> list[Finding]:
        """A finding wherever the same call or driver stood, for the same devices."""
        if same := next((file for file in self.files if file.document.text == result.text), None):
            return [_finding(problem, same, problem.place, problem, result) for problem in problems]
        alike: dict[object, list[Problem]] = {}
        for problem in problems:
            subject = _identity(problem.site) if problem.site else problem.place
            kind = subject, _within(problem), problem.message, *problem.devices
            alike.setdefault(kind, []).append(problem)
        return [found for group in alike.values() for found in self._of_alike(group, result)]

    def _of_alike(self, problems: Sequence[Problem], result: Document) -> Iterator[Finding]:
        first = problems[0]
        if first.site:
            origins = self._of_call(first.site, first.devices)
        else:
            origins = list(self._of_driver(node_at(result, first.place).data))
        if not origins:
            yield from (problem.finding(result) for problem in problems)
        for file in self.files:
            places = [(*origin.place, *_within(first)) for origin in origins if origin.file is file]
            own = [problem for problem in problems if self._is_run_by(problem, file)]
            # Equal calls keep their order, so the nth of the file is the nth of its device.
            for place, successor in zip_longest(places, own if len(own) == len(places) else ()):
                yield _finding(first, file, place, successor, result)

    def _is_run_by(self, problem: Problem, file: Upgraded) -> bool:
        if (body := problem.body) is None:
            return False
        key = self.options.lineage.winner(body.keys, stem_of(file.original.name))
        return key == body.key or (key is None and len(self.files) == 1)

    def of_upgrades(self, upgrades: Iterable[Upgrade]) -> Iterator[Upgrade]:
        """The upgrades that were made in the result, placed as if made in the files."""
        once = {(_identity(u.site), u.rewrite.caution): u for u in upgrades if u.site}
        for upgrade in once.values():
            origins = self._of_call(upgrade.site, ()) if upgrade.site else []
            nodes = [node_at(file.original, place) for file, place, _ in origins]
            yield from (upgrade._replace(node=node) for node in nodes or [upgrade.node])

    def _of_call(self, site: Site, devices: Collection[Device]) -> list[_Origin]:
        if site.tool not in self._calls:
            self._calls[site.tool] = self._indexed(site.tool)
        equal = self._calls[site.tool].get(_identity(site), [])
        return [origin for origin in equal if not set(origin.devices).isdisjoint(devices)] or equal

    def _indexed(self, tool: str) -> dict[str, list[_Origin]]:
        index: dict[str, list[_Origin]] = {}
        for file in self.files:
            fleet = Fleet(file.document, self.options)
            for body in bodies(file.document):
                for site in body.sites((tool,)):
                    origin = _Origin(file, site.place, list(fleet.readers(body).values()))
                    index.setdefault(_identity(site), []).append(origin)
        return index

    def _of_driver(self, driver: str) -> Iterator[_Origin]:
        for file in self.files:
            for place, pinned in pinned_drivers(file.document):
                if pinned.upper() == driver.strip().upper():
                    yield _Origin(file, place)


def _identity(site: Site) -> str:
    """Equal for the calls that a merge takes for one."""
    return json.dumps(effect(site.tool, site.arguments), sort_keys=True)


def _within(problem: Problem) -> Place:
    """The way from the tool's name to the argument that is at fault."""
    return problem.place[len(problem.site.place) :] if problem.site else ()


def _finding(
    problem: Problem, file: Upgraded, place: Place, successor: Problem | None, result: Document
) -> Finding:
    """The problem at a place of the file's upgraded text, with its `successor` in the result."""
    found = problem._replace(place=place).finding(file.document)
    there = None
    if successor and result is not file.original:
        there = Location(result.path, node_at(result, successor.place).line)
    return replace(found, line=file.original_line(found.line), result=there)
