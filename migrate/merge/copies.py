"""Treat each known device that has no file as if it had a copy of the file that it ran.

Given a directory, Trailblaze's command line lets an iPad with no file replay the iPhone's. Once
there is a trail.yaml it does not, so the iPad needs keys of its own.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from migrate.conversion import Options
from migrate.lineage import FALLBACK_NAME, GENERIC_NAMES, UNIFIED_NAME, Lineage
from migrate.pairing.track import Track


def find_files_run(
    tracks: Sequence[Track], fallback: Track | None, staying: Collection[str], options: Options
) -> dict[str, Track]:
    """Return the file that each known device ran, if it has none of its own or of its family.

    `tracks` are the devices' files, and `staying` the names of the files that stay.
    """
    names = {*staying, *(track.name for track in tracks)}
    has_fallback = fallback is not None or FALLBACK_NAME in staying
    has_trail_yaml = fallback is not None and fallback.name == UNIFIED_NAME
    files_run = {}
    for device in options.list_known_devices([track.keys[0] for track in tracks]):
        has_own_file = Lineage.file_run_by(names, device) not in (None, *GENERIC_NAMES)
        if has_own_file:
            continue
        sibling = None
        if not has_trail_yaml:
            first_name = None if has_fallback else min(names)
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
