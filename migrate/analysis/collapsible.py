"""Bodies that say nothing that one key for their family would not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from migrate.lineage import Lineage
from migrate.merge.keys import collapse
from migrate.pairing.track import Body
from migrate.source import Node


class Collapsible(NamedTuple):
    keys: tuple[str, ...]
    into: str


def collapsible(
    bodies: Mapping[str, object], devices: Collection[str], lineage: Lineage
) -> Iterator[Collapsible]:
    """What `convert` would collapse, if these were all the devices."""
    keyed: dict[str, Body[Node]] = {key: Body(bodies[key]) for key in sorted(bodies)}
    left = collapse(keyed, [*devices, *bodies], lineage)
    gone = defaultdict(list)
    for key in sorted(keyed.keys() - left.keys()):
        gone[lineage.winner(left, key) or ""].append(key)
    return (Collapsible(tuple(keys), into) for into, keys in gone.items())
