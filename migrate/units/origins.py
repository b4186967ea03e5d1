"""Trace a call or driver of a result back to its lines in the user's files."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from migrate.conversion import Options
from migrate.findings import Finding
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
        found: list[Finding] = []
        seen = set()
        same = next((file for file in self.files if file.document.text == result.text), None)
        for problem in problems:
            within = problem.place[len(problem.site.place) :] if problem.site else ()
            if same:
                origins = [_Origin(same, problem.place[: len(problem.place) - len(within)])]
            elif problem.site:
                kind = (_identity(problem.site), within, problem.message, *problem.devices)
                if kind in seen:
                    continue
                origins = self._of_call(problem.site, problem.devices)
                seen.update([kind] if origins else [])
            else:
                origins = list(self._of_driver(node_at(result, problem.place).data))
            for file, place, _ in origins:
                said = problem._replace(place=(*place, *within)).finding(file.document)
                found.append(replace(said, line=file.original_line(said.line)))
            found += [] if origins else [problem.finding(result)]
        return found

    def of_upgrades(self, upgrades: Iterable[Upgrade]) -> Iterator[Upgrade]:
        """Upgrades that were made in the result, as if in the files."""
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
