"""Find the devices that a merge must keep as they are, and the file that each of them ran."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from migrate.conversion import Options
from migrate.lineage import FALLBACK_NAME, GENERIC_NAMES, UNIFIED_NAME, Lineage
from migrate.pairing.track import Track


@dataclass(frozen=True, slots=True)
class Roster:
    """The devices that a merge must keep as they are, and the file that each of them ran."""

    tracks: Sequence[Track]  # the binding ones: an existing trail.yaml first, then by name
    devices: dict[str, Track]
    # The devices with no file of their own. Each gets another's values, without the comments.
    copies: Collection[str] = ()

    def devices_of(self, track: Track) -> list[str]:
        """Return the devices that ran this file."""
        return [device for device, owner in self.devices.items() if owner is track]


def build_roster(
    tracks: Sequence[Track],
    options: Options,
    declared: Collection[str] = (),
    staying: Collection[str] = (),
) -> Roster:
    """Find which track each device ran, if its name or that of its family led to one.

    `declared` are an existing trail's keys, and `staying` the names of the files that stay.
    """
    devices = {}
    device_files = {}
    for track in tracks:
        for key in track.keys:
            devices[key] = track
        if track.name not in GENERIC_NAMES:
            device_files[track.name] = track
    names = {*device_files, *staying}

    # A usual classifier needs no entry: it follows its family's key, unless an override or a key
    # says otherwise.
    for device in (*sorted(declared), *options.devices, *options.lineage.parents):
        name = Lineage.file_run_by(names, device)
        if name is not None and name in device_files:
            devices.setdefault(device, device_files[name])
    return Roster(tracks, devices)


def find_files_run(
    tracks: Sequence[Track], fallback: Track | None, staying: Collection[str], options: Options
) -> dict[str, Track]:
    """Return the file that each known device ran, if it has none of its own or of its family.

    Given a directory, Trailblaze's command line lets an iPad with no file replay the iPhone's. Once
    there is a trail.yaml it does not, so the iPad is merged as if it had a copy of that file.

    `tracks` are the devices' files, and `staying` the names of the files that stay.
    """
    names = set(staying)
    stems = []
    for track in tracks:
        names.add(track.name)
        stems.append(track.keys[0])
    has_trail_yaml = fallback is not None and fallback.name == UNIFIED_NAME
    first_name = None
    if fallback is None and FALLBACK_NAME not in staying:
        first_name = min(names)

    files_run = {}
    for device in options.list_known_devices(stems):
        has_own_file = Lineage.file_run_by(names, device) not in (None, *GENERIC_NAMES)
        if has_own_file:
            continue
        sibling = None
        if not has_trail_yaml:
            sibling = _choose_sibling(device, tracks, first_name, options.lineage)
        # Android's JUnit rule, which runs the assets, never takes a sibling's file.
        if sibling and not options.known.is_android_asset(sibling.document.path):
            files_run[device] = sibling
        elif fallback:
            files_run[device] = fallback
    return files_run


def _choose_sibling(
    device: str, tracks: Sequence[Track], first_name: str | None, lineage: Lineage
) -> Track | None:
    """Return the file of the device's platform that the command line picks, if there is one.

    In a directory with no blaze.yaml it picks `first_name`, whatever its platform. Otherwise, or
    if that is another platform's, it is the `PLATFORM-*` file with the longest name.
    """
    platform = lineage.platform(device)
    if platform is None:
        return None
    siblings = []
    for track in tracks:
        if track.name == first_name and lineage.platform(track.keys[0]) == platform:
            return track
        if track.name.startswith(f"{platform}-"):
            siblings.append(track)
    return max(siblings, key=lambda track: len(track.name), default=None)
