"""Say what is wrong with one call or one driver on one release, and how to mend it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from migrate.conversion import Options
from migrate.findings import Finding, Severity
from migrate.model.pack import TOOL_SUFFIX
from migrate.releases.tools import Vocabulary
from migrate.source import Document
from migrate.source.data import Place, node_at
from migrate.upgrade import rules
from migrate.upgrade.arguments import Fault, argument_faults
from migrate.upgrade.blocks import mismatch
from migrate.upgrade.devices import Device, Fleet
from migrate.upgrade.rewrite import Obstacle, is_template
from migrate.upgrade.sites import Body, Site, is_edge


class Problem(NamedTuple):
    """What is wrong at one place. An `unknown-argument` does not stop the call."""

    place: Place
    code: str
    severity: Severity
    message: str
    site: Site | None = None  # None for a driver
    body: Body | None = None
    devices: Collection[Device] = ()  # those of the body
    rejects_file: bool = False

    def finding(self, document: Document) -> Finding:
        found = node_at(document, self.place).finding(self.code, self.message)
        return replace(found, severity=self.severity)


def of_call(site: Site, body: Body, fleet: Fleet, known: Vocabulary) -> list[Problem]:
    found: list[Problem] = []
    if site.tool in known.removed:
        found += _removed(site, known, fleet)
        if found and found[0].place == site.place:
            return found
    if rules.may_be_outdated(site, known):
        found += dict.fromkeys(_outdated(site, body, fleet, known))
        if any(problem.place == site.place for problem in found):
            return found
    elif site.tool not in known.tools and site.tool not in known.removed:
        message = f"Trailblaze {known.release} has no `{site.tool}` yet. Use a later --target."
        return [Problem(site.place, "will-not-run", "error", message)]
    if faults := argument_faults(site.tool, site.arguments, known):
        said = {problem.place for problem in found}
        found += [p for fault in faults if (p := _of_fault(site, fault)).place not in said]
    if "nodeSelector" in site.arguments:
        for device in fleet.readers(body).values():
            if wrong := mismatch(site, device, known):
                return [*found, Problem(site.place, "will-not-run", *wrong)]
    return found


def _removed(site: Site, known: Vocabulary, fleet: Fleet) -> Iterator[Problem]:
    removal, who = known.removed[site.tool], _who(fleet.options)
    severity: Severity = "warning" if removal.uncertain else "error"
    probably = "probably " * removal.uncertain
    if removal.argument:
        if site.arguments.get(removal.argument) is not None:
            message = f"{who} fails a call with `{removal.argument}`. {removal.advice}"
            yield Problem((*site.place, removal.argument), "will-not-run", severity, message)
    elif not removal.in_body:
        message = f"{who} {probably}no longer has `{site.tool}`. {removal.advice}"
        yield Problem(site.place, "will-not-run", severity, message)
    elif is_edge(fleet.document):
        message = f"{who} {probably}fails `{site.tool}` in a body. {removal.advice}"
        yield Problem(site.place, "will-not-run", severity, message)


def _outdated(site: Site, body: Body, fleet: Fleet, known: Vocabulary) -> Iterator[Problem]:
    options = fleet.options
    command = "trail-migrate convert" + (f" --target {options.target}" if options.target else "")
    run = f"`{command}` upgrades it{'' if options.upgrade else ', without --no-upgrade'}."
    if fleet.document.name.endswith(TOOL_SUFFIX):
        run = "Upgrade it by hand: `convert` leaves a tool file's calls alone."
    for device in fleet.readers(body).values():
        ruling = rules.ruling(site, known, device, fleet)
        if isinstance(ruling, Obstacle):
            yield Problem(site.place, "will-not-run", "error", f"{ruling.fault} {ruling.advice}")
        elif ruling and ruling.fault:
            yield Problem(site.place, "will-not-run", "error", f"{ruling.fault} {run}")
        elif ruling:
            message = f"`{site.tool}` ignores `selector` beside `nodeSelector`. {run}"
            yield Problem((*site.place, "selector"), "unknown-argument", "warning", message)


def _of_fault(site: Site, fault: Fault) -> Problem:
    place = (*site.place, *fault.place)
    if fault.effect == "ignored":
        return Problem(place, "unknown-argument", "warning", fault.message)
    rejected = fault.effect == "rejected"
    message = fault.message + " Until then the whole file loads on no device." * rejected
    return Problem(place, "will-not-run", "error", message, rejects_file=rejected)


def of_driver(driver: str, known: Vocabulary, options: Options) -> str:
    """Why the release refuses to run with it; "" if it does not."""
    name = driver.upper()
    if name in known.retired_drivers:
        return f"{_who(options)} no longer has the driver {name}. {known.retired_drivers[name]}"
    if name in known.drivers or is_template(driver):
        return ""
    current = [other for other in known.drivers if other not in known.retired_drivers]
    akin = [other for other in current if other.split("_")[0] == name.split("_")[0]]
    return f"{_who(options)} has no driver `{driver}`. Pin one of {', '.join(akin or current)}."


def _who(options: Options) -> str:
    return f"Trailblaze {options.target}" if options.target else "Trailblaze"
