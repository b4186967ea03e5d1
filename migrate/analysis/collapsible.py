"""Bodies that say nothing that one key for their family would not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from migrate.lineage import Lineage


class Collapsible(NamedTuple):
    keys: tuple[str, ...]
    into: str


def collapsible(
    bodies: Mapping[str, object], devices: Collection[str], lineage: Lineage
) -> Iterator[Collapsible]:
    """Equal siblings, and keys equal to what they would inherit, if no device would change."""
    families: dict[str, list[str]] = defaultdict(list)
    for key in sorted(bodies):
        if parent := lineage.parent(key):
            families[lineage.winner(bodies, parent) or parent].append(key)
    for family, members in families.items():
        if family in bodies:
            equal = [key for key in members if key != family and bodies[key] == bodies[family]]
            if equal:
                yield Collapsible(tuple(equal), family)
            continue
        groups = ([key for key in members if bodies[key] == bodies[first]] for first in members)
        equal = max(groups, key=len)
        collapsed = {key: body for key, body in bodies.items() if key not in equal}
        collapsed[family] = bodies[equal[0]]
        if len(equal) > 1 and all(
            lineage.resolve(bodies, device) == lineage.resolve(collapsed, device)
            for device in devices
        ):
            yield Collapsible(tuple(equal), family)
