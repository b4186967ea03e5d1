"""The devices that a merge must keep as they are, and the file that each of them ran."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from migrate.conversion import Options
from migrate.lineage import GENERIC_NAMES, USUAL_CLASSIFIERS, Lineage
from migrate.pairing.track import Track


@dataclass(frozen=True, slots=True)
class Roster:
    tracks: Sequence[Track]  # the binding ones: an existing trail.yaml first, then by name
    devices: dict[str, Track]
    without_file: list[str]  # known devices that ran the directory's generic file

    @classmethod
    def of(
        cls,
        tracks: Sequence[Track],
        options: Options,
        declared: Collection[str] = (),
        remaining: Collection[str] = (),
    ) -> Roster:
        """Find which track each device ran, and which devices have no file.

        `declared` are an existing trail's keys, and `remaining` the files that stay.
        """
        devices = {key: track for track in tracks for key in track.keys}
        files = {track.name: track for track in tracks if track.name not in GENERIC_NAMES}
        names = {*files, *remaining}
        # A usual classifier follows its family's key, unless an override or a key says otherwise.
        for device in (*sorted(declared), *options.devices, *options.lineage.parents):
            if track := files.get(Lineage.file_run_by(names, device) or ""):
                devices.setdefault(device, track)
        without_file = [
            device
            for device in options.devices or USUAL_CLASSIFIERS
            if device not in devices
            and Lineage.file_run_by(names, device) in (None, *GENERIC_NAMES)
        ]
        return cls(tracks, devices, without_file)

    def devices_of(self, track: Track) -> list[str]:
        return [device for device, owner in self.devices.items() if owner is track]
