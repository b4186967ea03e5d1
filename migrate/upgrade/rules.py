"""Choose the kind of rewrite that a call needs on a release, if any."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache

from migrate.conversion import Options
from migrate.releases.tools import Vocabulary
from migrate.source.data import node_at
from migrate.source.layout import explicit_key
from migrate.upgrade import extras, radios, renames, selectors
from migrate.upgrade.devices import Device, Fleet
from migrate.upgrade.rewrite import Obstacle, Rewrite, Ruling
from migrate.upgrade.sites import Site

# By the kind of rewrite, the argument that only an older call has.
_OLD_ARGUMENTS = {"selector": "selector", "extras": "extras", "radios": "connected"}


@cache
def changed_tools(known: Vocabulary) -> Collection[str]:
    return {*known.renamed, *known.reshaped}


def may_have_outdated(text: str, known: Vocabulary) -> bool:
    """Whether a file's text may have an outdated call: a quicker test than `may_be_outdated`."""
    return any(map(text.__contains__, _telltales(known)))


@cache
def _telltales(known: Vocabulary) -> Collection[str]:
    """The words of which a file with an outdated call has one.

    Many old names start alike, so their starts are fewer to look for.
    """
    arguments = (_OLD_ARGUMENTS[kind] for kind in known.reshaped.values())
    return {*arguments, *(tool[:10] for tool in known.renamed)}


def may_be_outdated(site: Site, known: Vocabulary) -> bool:
    """Whether a call may need an upgrade.

    It is a quick test, which most calls fail. Arguments that are no mapping never loaded.
    """
    if not isinstance(site.arguments, dict):
        return False
    kind = known.reshaped.get(site.tool)
    return _OLD_ARGUMENTS[kind] in site.arguments if kind else site.tool in known.renamed


def ruling(site: Site, known: Vocabulary, device: Device, fleet: Fleet) -> Ruling:
    """How to upgrade a call that `may_be_outdated`, or why it cannot be done."""
    found = _of_its_kind(site, known, device, fleet.options)
    if isinstance(found, Rewrite) and explicit_key(node_at(fleet.document, site.place)):
        advice = "Write its keys as `name: value`, without `?`, and convert again."
        return Obstacle(found.fault, advice) if found.fault else None
    return found


def _of_its_kind(site: Site, known: Vocabulary, device: Device, options: Options) -> Ruling:
    match known.reshaped.get(site.tool):
        case "selector":
            return selectors.ruling(site.tool, site.arguments, known, device, options)
        case "extras":
            return extras.ruling(site.arguments)
        case "radios":
            return radios.ruling(site.arguments, device)
    return renames.ruling(site.tool, site.arguments, known)
