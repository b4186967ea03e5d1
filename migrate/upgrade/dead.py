"""Find the calls and drivers of a file that the target release would not run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from migrate.conversion import Options
from migrate.releases import NEWEST, RELEASES, judges
from migrate.releases.tools import Signature, Vocabulary, signature, vocabulary
from migrate.schema import unsupported
from migrate.source import Document
from migrate.upgrade.arguments import is_plainly_right
from migrate.upgrade.devices import Fleet, pinned_drivers
from migrate.upgrade.problems import Problem, of_call, of_driver
from migrate.upgrade.sites import Body, Site, bodies


class Problems(NamedTuple):
    problems: list[Problem]
    later: int  # how many more `will-not-run` findings the newest release as target would give


def find_problems(document: Document, options: Options) -> Problems:
    """What is wrong with the file's calls and drivers on the target.

    With no target named, a call or a driver is fine if any release runs it.
    """
    fleet, problems, later = Fleet(document, options), list[Problem](), 0
    knowns = [vocabulary(release.name) for release in judges(options.target)]
    newest = vocabulary(NEWEST.name)
    by_device = "androidMaestro" in document.text
    for place, driver in pinned_drivers(document):
        by_device |= driver.upper() in newest.retired_drivers
        if all(messages := [of_driver(driver, known, options) for known in knowns]):
            problems.append(Problem(place, "will-not-run", "error", messages[0]))
        else:
            later += bool(of_driver(driver, newest, options))
    for body, site in _doubtful(document, knowns[0], by_device):
        verdicts = {known: of_call(site, body, fleet, known) for known in {*knowns, newest}}
        found = min((verdicts[known] for known in knowns), key=_weight)
        more = max(0, _stops(verdicts[newest]) - _stops(found))
        if (found or more) and site.tool not in options.own_tools:
            devices = list(fleet.readers(body).values())
            problems += [p._replace(site=site, body=body, devices=devices) for p in found]
            later += more
    return Problems(problems, later)


def later_forms(document: Document, options: Options, now: int) -> int:
    """How many more parts of the file's form than `now` the newest release lacks."""
    if options.target == NEWEST.name:
        return 0
    return max(0, len(unsupported(document, replace(options, target=NEWEST.name))) - now)


def _doubtful(
    document: Document, known: Vocabulary, by_device: bool
) -> Iterator[tuple[Body, Site]]:
    """The calls of built-in tools, but for those that plainly run from this release on.

    With `by_device`, a node selector may be in the wrong block for its driver.
    """
    lasting = _lasting(known)
    for body in bodies(document):
        for site in body.sites(lasting):
            arguments = site.arguments
            if not isinstance(arguments, dict):
                continue  # the file does not load at all, which is reported as that
            if (by_device and "nodeSelector" in arguments) or not is_plainly_right(
                arguments, lasting[site.tool], known
            ):
                yield body, site


@cache
def _lasting(known: Vocabulary) -> Mapping[str, Signature | None]:
    """For each tool that any release has or had, the calls that this one and the newest run."""
    newest = vocabulary(NEWEST.name)
    every = (vocabulary(release.name) for release in RELEASES)
    lasting: dict[str, Signature | None] = {
        tool: None for other in every for tool in (*other.tools, *other.renamed, *other.removed)
    }
    for tool, text in known.tools.items():
        now, then = signature(text), signature(newest.tools[tool])
        removal = newest.removed.get(tool)
        if now and then and now.one_of == then.one_of and (not removal or removal.argument):
            types = {name: kind for name, kind in now.types.items() if then.types.get(name) == kind}
            lasting[tool] = Signature(types, (*{*now.required, *then.required},), now.one_of)
    return lasting


def _weight(problems: list[Problem]) -> tuple[int, int, int]:
    return sum(p.severity == "error" for p in problems), _stops(problems), len(problems)


def _stops(problems: list[Problem]) -> int:
    return sum(problem.code == "will-not-run" for problem in problems)
