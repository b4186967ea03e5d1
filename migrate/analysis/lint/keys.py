"""`unreachable-key`: a classifier key that is on no device's chain is never used."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.lineage import ALL, PLATFORMS, USUAL_CLASSIFIERS
from migrate.source import Node
from migrate.spelling import nearest

_SLIP = 0.85  # `ios-ipda` is at least this like a known name; `ios-watch` is not


def unreachable(keys: Iterable[Node], options: Options) -> Iterator[Finding]:
    """Each key is reported where it first stands in the file."""
    devices = options.devices or (*PLATFORMS, *USUAL_CLASSIFIERS, *options.lineage.parents)
    declared = (*devices, *options.classifiers)
    known = {ALL, *(name for device in declared for name in options.lineage.device_chain(device))}
    firsts: dict[str, Node] = {}
    for node in sorted((key for key in keys if key.key not in known), key=lambda key: key.start):
        firsts.setdefault(node.key or "", node)
    for key, node in firsts.items():
        if options.devices or not _is_plausible(key, known, options):
            guess = nearest(key, known, 0.75)
            flag = "--devices" if options.devices else "--classifier"
            hint = f"Did you mean '{guess}'?" if guess else "Correct it."
            message = f"No device reaches '{key}'. {hint} If you have one, name it in {flag}."
            yield node.finding("unreachable-key", message)


def _is_plausible(key: str, known: set[str], options: Options) -> bool:
    """The vocabulary is open, so a new member of a known family passes unless it is a slip."""
    chain = options.lineage.chain(key)
    for name, parent in pairwise(chain):
        if parent in known:
            siblings = (other for other in known if options.lineage.parent(other) == parent)
            return nearest(name, siblings, _SLIP) is None
    return False
