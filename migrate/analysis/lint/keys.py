"""`unreachable-key`: a classifier key that is on no device's chain is never used."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from migrate.analysis.devices import is_plausible
from migrate.conversion import Options
from migrate.findings import Finding
from migrate.lineage import ALL, PLATFORMS, USUAL_CLASSIFIERS
from migrate.phrasing import nearest
from migrate.source import Node


def unreachable(keys: Iterable[Node], options: Options) -> Iterator[Finding]:
    """A finding for each key that no device reaches, where it first stands in the file."""
    devices = options.devices or (*PLATFORMS, *USUAL_CLASSIFIERS, *options.lineage.parents)
    declared = (*devices, *options.classifiers)
    known = {ALL, *(name for device in declared for name in options.lineage.device_chain(device))}
    firsts: dict[str, Node] = {}
    for node in sorted((key for key in keys if key.key not in known), key=lambda key: key.start):
        firsts.setdefault(node.key or "", node)
    for key, node in firsts.items():
        if options.devices or not is_plausible(key, known, options.lineage):
            guess = nearest(key, known, 0.75)
            flag = "--devices" if options.devices else "--classifier"
            hint = f"Did you mean '{guess}'?" if guess else "Correct it."
            message = f"No device reaches '{key}'. {hint} If you have one, name it in {flag}."
            yield node.finding("unreachable-key", message)
