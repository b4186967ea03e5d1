"""Put each file's value under classifiers, so that every device resolves to the value it had.

A device takes the value of the closest key in its lineage: `ios-ipad`, else `ios`, else `all`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Generic, NamedTuple

from migrate.ledger import Ledger
from migrate.lineage import ALL, Lineage
from migrate.merge.roster import Roster
from migrate.pairing.track import Body, Part, Track
from migrate.source import Node


class ClassifierMap(Generic[Part]):
    """One map by classifier as it is built: a step's recordings, the drivers or the skips.

    Call `place`, `stop_leaks`, `offer` and `finish`, in that order.
    """

    def __init__(self, roster: Roster, ledger: Ledger) -> None:
        self._roster = roster
        self._ledger = ledger
        self._lineage = ledger.options.lineage
        self._keyed: dict[str, Body[Part]] = {}
        # What each device must resolve to. None means no value, as in a step left to the LLM.
        self._wanted: dict[str, Body[Part] | None] = dict.fromkeys(roster.devices)
        self.unplaced: list[Body[Part]] = []  # these become comments
        self.notes: list[str] = []  # comment lines about the leaks that were accepted

    def place(
        self, own: Mapping[Track, Body[Part] | None], existing: Mapping[str, Body[Part]]
    ) -> None:
        """Put each track's value under its classifiers.

        `existing` is what a trail.yaml has here already. It serves the tracks not in `own`.
        """
        for device, track in self._roster.devices.items():
            if track in own:
                self._wanted[device] = own[track]
            else:
                self._wanted[device] = self._lineage.resolve(existing, device)

        for key, body in existing.items():
            is_overruled = key in self._wanted and _get_value(self._wanted[key]) != body.value
            if not is_overruled:
                self._keyed[key] = body
        for track, new in own.items():
            if new is None:
                continue
            for key in track.keys:
                if key in self._roster.copies:
                    continue
                if key in self._keyed:
                    self._keyed[key] = self._keyed[key].joined(new)
                else:
                    self._keyed[key] = new

        # A device that no longer inherits its value gets a key of its own.
        without_key = [device for device in self._wanted if device not in self._keyed]
        for device in self._lineage.broad_first(without_key):
            wanted = self._wanted[device]
            if wanted and self._resolve_value(device) != wanted.value:
                self._keyed[device] = replace(wanted, is_copy=device in self._roster.copies)

    def stop_leaks(self, what: str, node_of: Callable[[Track], Node]) -> None:
        """Keep each device that had no value from inheriting one, or else report it.

        If `ios` has a recording and `ios-ipad` left the step to the LLM, the iPad would now replay
        that recording. A descendant can opt out only of a driver, by `ios-ipad: {}`, and only on a
        release with device mappings. `what` is "recording", "driver" or "skip", and `node_of` gives
        the place in a file to report.
        """
        can_opt_out = what == "driver" and self._ledger.options.release.device_mappings
        without_value = []
        for device, body in self._wanted.items():
            if body is None or body.value is None:
                without_value.append(device)
        if can_opt_out:
            for device in self._lineage.broad_first(without_value):
                if self._resolve_value(device) is not None:
                    self._keyed[device] = Body(None)
            return
        for device in without_value:
            while device in self._wanted and self._resolve_value(device) is not None:
                family = self._lineage.winner(self._keyed, device)
                assert family is not None
                if not self._avoid_leak(family, device):
                    node = node_of(self._roster.devices[device])
                    self._report_leak(device, family, what, node)
                    break

    def offer(self, body: Body[Part], keys: Sequence[str]) -> None:
        """Add a generic file's value under `keys`, if no device with a file would notice.

        Otherwise it joins an equal value, for the sake of its comments, or is `unplaced`.
        """
        added = {key: body for key in keys if key not in self._keyed}
        if added and _resolve_alike(self._keyed, self._keyed | added, self._wanted, self._lineage):
            self._keyed |= added
            return
        for key, other in self._keyed.items():
            if other.value == body.value:
                is_padding = not other.sources and not other.written
                if is_padding:
                    break
                self._keyed[key] = other.joined(body)
                return
        self.unplaced.append(body)

    def finish(self) -> dict[str, Body[Part]]:
        """Return the map, with equal values under their family."""
        if len(self._keyed) < 2 or not self._ledger.options.collapses:
            return self._keyed
        return collapse(self._keyed, self._wanted, self._lineage)

    def _resolve_value(self, device: str) -> object:
        return _get_value(self._lineage.resolve(self._keyed, device))

    def _list_members(self, family: str) -> list[str]:
        """Return the devices of `--devices` that the key `family` reaches."""
        listed = self._ledger.options.devices
        return [device for device in listed if self._lineage.winner([family], device)]

    def _avoid_leak(self, family: str, device: str) -> bool:
        """Use the list of real devices, `--devices`, to end a leak. Return whether that worked."""
        if not self._list_members(family):
            return False
        if family not in self._ledger.options.devices:
            self._move_to_members(family)
            return True
        # The family is itself a real device, so its key must stay.
        if self._list_members(device):
            return False
        del self._wanted[device]  # no real device has this classifier
        return True

    def _move_to_members(self, family: str) -> None:
        """Replace a family's key with one for each real device that should have its value."""
        for device, wanted in list(self._wanted.items()):
            is_real = device in self._ledger.options.devices
            if wanted and not is_real and self._lineage.winner(self._keyed, device) == family:
                del self._wanted[device]

        heirs = []
        for device in self._list_members(family):
            had_no_value = device in self._wanted and self._wanted[device] is None
            if not had_no_value and self._lineage.winner(self._keyed, device) == family:
                heirs.append(device)
        body = self._keyed.pop(family)
        self._keyed |= dict.fromkeys(heirs, body)
        if not heirs and body.sources:
            self.unplaced.append(body)

    def _report_leak(self, device: str, family: str, what: str, node: Node) -> None:
        lacked = f"had no {what}"
        if what == "recording":
            lacked = "left this step to the LLM"
        inherited = f"the {what} of {family}"
        if self._keyed[family].value == []:
            inherited = f"the empty recording of {family}"
        way_out = f"Give it its own {what}"
        if what == "skip":
            way_out = f"Rename the file of {family} to the device that is skipped"
        if not self._ledger.options.devices:
            way_out += ", list all your real devices in --devices"

        cause = f"{device} {lacked}, and would inherit {inherited}."
        self._ledger.refuse_unless_accepted(node, "lineage-leak", cause, way_out, [device])
        file = self._roster.devices[device].name
        self.notes.append(f"# {file} {lacked}; {device} inherits {family}.")


def _get_value(body: Body[Part] | None) -> object:
    if body is None:
        return None
    return body.value


def _resolve_alike(
    one: Mapping[str, Body[Part]],
    other: Mapping[str, Body[Part]],
    devices: Collection[str],
    lineage: Lineage,
) -> bool:
    """Return whether each of the devices gets the same value from both maps."""
    for device in devices:
        if _get_value(lineage.resolve(one, device)) != _get_value(lineage.resolve(other, device)):
            return False
    return True


# Collapsing


def collapse(
    keyed: dict[str, Body[Part]], devices: Collection[str], lineage: Lineage
) -> dict[str, Body[Part]]:
    """Return the map with equal values under their family, where none of `devices` changes by it.

    Equal recordings for `ios-iphone` and `ios-ipad` become one for `ios`. What an existing
    trail.yaml has written stays under its key.
    """
    # Each round leaves fewer keys, so this ends even where overrides form a cycle.
    while _has_equal_values(keyed):
        simpler = _find_simpler_map(keyed, devices, lineage)
        if simpler is None:
            break
        keyed = simpler
    return keyed


def _find_simpler_map(
    keyed: dict[str, Body[Part]], devices: Collection[str], lineage: Lineage
) -> dict[str, Body[Part]] | None:
    """Return the best map with fewer keys that gives each of the devices the same value."""
    for simpler in _generate_simpler_maps(keyed, lineage):
        if _resolve_alike(keyed, simpler, devices, lineage):
            return simpler
    return None


def _has_equal_values(keyed: Mapping[str, Body[Part]]) -> bool:
    return any(one.value == other.value for one, other in combinations(keyed.values(), 2))


class _EqualSiblings(NamedTuple):
    """Keys with one parent and one value."""

    parent: str  # which is no key yet
    keys: list[str]


def _generate_simpler_maps(
    keyed: dict[str, Body[Part]], lineage: Lineage
) -> Iterator[dict[str, Body[Part]]]:
    """Yield each map that is one step more collapsed, the best first."""
    movable = [key for key, body in keyed.items() if not body.written]

    # A key that repeats its ancestor's value can go. Try first to remove all such keys at once,
    # which mostly works and saves a round for each. Then try them one by one.
    rest = dict(keyed)
    for key in movable:
        _fold_into_ancestor(rest, key, lineage)
    if len(rest) < len(keyed):
        yield rest
        for key in movable:
            rest = dict(keyed)
            _fold_into_ancestor(rest, key, lineage)
            if key not in rest:
                yield rest

    # Siblings with one value can share their parent's key.
    for parent, keys in _group_equal_siblings(keyed, movable, lineage):
        rest = dict(keyed)
        body = rest.pop(keys[0])
        for key in keys[1:]:
            body = body.joined(rest.pop(key))
        rest[parent] = body
        yield rest


def _fold_into_ancestor(keyed: dict[str, Body[Part]], key: str, lineage: Lineage) -> None:
    """Remove the key if it would inherit an equal value."""
    for ancestor in (*lineage.device_chain(key), ALL):
        if ancestor != key and ancestor in keyed:
            if keyed[ancestor].value == keyed[key].value:
                keyed[ancestor] = keyed[ancestor].joined(keyed.pop(key))
            return


def _group_equal_siblings(
    keyed: Mapping[str, Body[Part]], movable: Sequence[str], lineage: Lineage
) -> list[_EqualSiblings]:
    """Return the groups of keys with one parent and one value: the deepest, then largest, first."""
    groups: list[_EqualSiblings] = []
    for key in movable:
        parent = lineage.parent(key)
        if not parent or parent in keyed:
            continue
        for group in groups:
            if group.parent == parent and keyed[group.keys[0]].value == keyed[key].value:
                group.keys.append(key)
                break
        else:
            groups.append(_EqualSiblings(parent, [key]))
    groups.sort(key=lambda group: (-len(lineage.chain(group.parent)), -len(group.keys)))
    return [group for group in groups if len(group.keys) > 1]
