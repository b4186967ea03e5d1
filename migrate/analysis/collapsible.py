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
    redundant: dict[str, list[str]] = defaultdict(list)
    siblings: dict[str, list[str]] = defaultdict(list)
    for key in sorted(bodies):
        parent = lineage.parent(key)
        inherited = lineage.winner(bodies.keys() - {key}, key) if parent else None
        if inherited and bodies[inherited] == bodies[key]:
            redundant[inherited].append(key)
        elif parent and parent not in bodies:
            siblings[parent].append(key)
    yield from (Collapsible(tuple(keys), family) for family, keys in redundant.items())
    for parent, keys in siblings.items():
        equal = max(([key for key in keys if bodies[key] == bodies[one]] for one in keys), key=len)
        collapsed = {**bodies, parent: bodies[equal[0]]}
        if len(equal) > 1 and all(
            lineage.resolve(bodies, device) == lineage.resolve(collapsed, device)
            for device in devices
        ):
            yield Collapsible(tuple(equal), parent)
