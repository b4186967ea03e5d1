"""Put each file's value under classifiers so that every device resolves to its own."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic

from migrate.ledger import Ledger
from migrate.merge.keys.collapse import collapse, value_for
from migrate.merge.keys.roster import Roster
from migrate.pairing.track import Body, Part, Track
from migrate.source import Node


@dataclass(slots=True)
class Keying(Generic[Part]):
    """One map by classifier: a step's recording, the drivers or the skips."""

    roster: Roster
    ledger: Ledger
    keyed: dict[str, Body[Part]] = field(default_factory=dict)
    wanted: dict[str, Body[Part] | None] = field(default_factory=dict)
    unplaced: list[Body[Part]] = field(default_factory=list)  # these become comments
    notes: list[str] = field(default_factory=list)

    def place(
        self, own: Mapping[Track, Body[Part] | None], written: Mapping[str, Body[Part]]
    ) -> None:
        """Put each track's value under its classifiers.

        `written` is what an existing trail.yaml has here. It serves the tracks not in `own`.
        """
        lineage, devices, keyed = self.ledger.options.lineage, self.roster.devices, self.keyed
        self.wanted = wanted = {
            device: own[track] if track in own else lineage.resolve(written, device)
            for device, track in devices.items()
        }
        for key, body in written.items():
            want = wanted.get(key, body)
            if body.value == (want and want.value):
                keyed[key] = body
        for track, new in own.items():
            for key in track.keys if new else ():
                assert new
                keyed[key] = keyed[key].joined(new) if key in keyed else new
        self._pin()

    def offer(self, body: Body[Part], keys: tuple[str, ...]) -> bool:
        """Add the fallback's value, if no device with a file would notice. Whether it was keyed."""
        lineage = self.ledger.options.lineage
        trial = dict.fromkeys(keys, body) | self.keyed
        if any(key not in self.keyed for key in keys) and all(
            value_for(trial, device, lineage) == value_for(self.keyed, device, lineage)
            for device in self.wanted
        ):
            self.keyed |= {key: body for key in keys if key not in self.keyed}
            return True
        same = next((key for key, other in self.keyed.items() if other.value == body.value), None)
        if same and (self.keyed[same].sources or self.keyed[same].written):
            self.keyed[same] = self.keyed[same].joined(body)
        else:
            self.unplaced.append(body)
        return False

    def stop_leaks(self, what: str, place: Callable[[Track], Node]) -> None:
        """Keep each device that had no value from inheriting one, or else report it.

        Nothing lets a descendant opt out, so the family's value moves to its other members.
        """
        lineage = self.ledger.options.lineage
        for device in [
            name for name, want in self.wanted.items() if not want or want.value is None
        ]:
            while device in self.wanted and value_for(self.keyed, device, lineage) is not None:
                family = lineage.winner(self.keyed, device) or ""
                if not self._spread(family, device):
                    self._object(device, family, what, place(self.roster.devices[device]))
                    break

    def collapsed(self, without_file: Sequence[str] = ()) -> dict[str, Body[Part]]:
        """The map with equal values under their family. Devices `without_file` keep theirs too."""
        options = self.ledger.options
        if len(self.keyed) < 2 or not options.collapse:
            return self.keyed
        return collapse(self.keyed, [*self.wanted, *without_file], options.lineage)

    def _pin(self) -> None:
        """A device that no longer resolves to its value gets a key of its own."""
        lineage = self.ledger.options.lineage
        if loose := [device for device in self.wanted if device not in self.keyed]:
            for device in lineage.broad_first(loose):
                want = self.wanted[device]
                if want and value_for(self.keyed, device, lineage) != want.value:
                    self.keyed[device] = replace(want)

    def _spread(self, family: str, device: str) -> bool:
        """Whether `--devices` shows that the family's key, or the device, is not needed."""
        lineage, real = self.ledger.options.lineage, self.ledger.options.devices
        members = [name for name in real if lineage.winner((family,), name)]
        if not members:
            return False
        if family in real:
            if any(lineage.winner((device,), name) for name in real):
                return False
            del self.wanted[device]
            return True
        for name in list(self.wanted):
            heir = lineage.winner(self.keyed, name) == family
            if heir and self.wanted[name] and name not in real:
                del self.wanted[name]
        body = self.keyed[family]
        heirs = [name for name in members if lineage.winner(self.keyed, name) == family]
        heirs = [name for name in heirs if self.wanted.get(name, body)]
        del self.keyed[family]
        self.keyed |= dict.fromkeys(heirs, body)
        if not heirs and body.sources:
            self.unplaced.append(body)
        return True

    def _object(self, device: str, family: str, what: str, node: Node) -> None:
        padding = self.keyed[family].value == []
        value = f"the empty recording of {family}" if padding else f"the {what} of {family}"
        lacked = "left this step to the LLM" if what == "recording" else f"had no {what}"
        cause = f"{device} {lacked}, and would inherit {value}."
        way_out = f"Give it its own {what}"
        if what == "skip":
            way_out = f"Rename the file of {family} to the device that is skipped"
        if not self.ledger.options.devices:
            way_out += ", list all your real devices in --devices"
        self.ledger.refuse_unless_accepted(node, "lineage-leak", cause, way_out, [device])
        self.notes.append(
            f"# {self.roster.devices[device].name} {lacked}; {device} inherits {family}."
        )
