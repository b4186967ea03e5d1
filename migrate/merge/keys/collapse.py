"""Key equal bodies by their family, as long as no device with a file changes."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import combinations

from migrate.lineage import Lineage
from migrate.pairing.track import Body, Part


def collapse(
    keyed: dict[str, Body[Part]], devices: Collection[str], lineage: Lineage
) -> dict[str, Body[Part]]:
    """The map with equal values under their family, where no device's value changes by it.

    What an existing trail.yaml has written stays under its key.
    """
    if not any(one.value == other.value for one, other in combinations(keyed.values(), 2)):
        return keyed
    before = [value_for(keyed, device, lineage) for device in devices]
    while True:
        for trial in _simpler(keyed, lineage):
            if [value_for(trial, device, lineage) for device in devices] == before:
                keyed = trial
                break
        else:
            return keyed


def value_for(keyed: dict[str, Body[Part]], device: str, lineage: Lineage) -> object:
    body = lineage.resolve(keyed, device)
    return body and body.value


def _simpler(keyed: dict[str, Body[Part]], lineage: Lineage) -> Iterator[dict[str, Body[Part]]]:
    """The maps that are one step more collapsed.

    Each has fewer keys, so collapsing ends even where overrides form a cycle.
    """
    movable = {key: lineage.parent(key) for key, body in keyed.items() if not body.written}
    for key in movable:
        rest = {other: body for other, body in keyed.items() if other != key}
        ancestor = lineage.winner(rest, key)
        if ancestor and rest[ancestor].value == keyed[key].value:
            yield rest | {ancestor: rest[ancestor].joined(keyed[key])}
    families = [
        (
            parent,
            [k for k in movable if movable[k] == parent and keyed[k].value == keyed[key].value],
        )
        for key, parent in movable.items()
        if parent and parent not in keyed
    ]
    families.sort(key=lambda family: (-len(lineage.chain(family[0])), -len(family[1])))
    for parent, (first, *others) in families:
        if others:
            body = keyed[first]
            for other in others:
                body = body.joined(keyed[other])
            rest = {k: b for k, b in keyed.items() if k != first and k not in others}
            yield rest | {parent: body}
