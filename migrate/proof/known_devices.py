"""Work out which file each known device ran although it had none, as the command line chose it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from migrate.conversion import Options
from migrate.lineage import FALLBACK_NAME, GENERIC_NAMES, UNIFIED_NAME, stem_of
from migrate.proof import platform
from migrate.proof.devices import ServedDevice, is_for_a_platform
from migrate.proof.reader import ReplayTrail


def find_devices_without_file(
    sources: Sequence[ReplayTrail], neighbours: Collection[str], options: Options
) -> Iterator[ServedDevice]:
    """Yield the known devices that no old file or key was named for, with the file that each ran.

    Another platform's file does not count: nobody relied on what it did there.
    """
    files = {source.name: source for source in sources}
    stems = [stem_of(name) for name in files if name not in GENERIC_NAMES]
    keys: set[str] = set()
    for file in sources:
        keys |= file.offering_keys
    for device in options.list_known_devices(stems, keys):
        name = options.lineage.file_run_by({*files, *neighbours}, device)
        if name is not None and name not in GENERIC_NAMES:
            continue
        source = None
        if name != UNIFIED_NAME:
            source = _borrowed_file(device, files, neighbours, options)
        if source is None and name in files and _serves(files[name], device, options):
            source = files[name]
        if source is not None:
            yield ServedDevice(device, source, device)


def platforms_shown_by(fallback: ReplayTrail, options: Options) -> list[str]:
    """Return the classifiers that a legacy blaze.yaml shows itself to be for; none if for any."""
    if not is_for_a_platform(fallback):
        return []
    return platform.of_trail(fallback, options.without_platform_flag())


def _borrowed_file(
    device: str, files: Mapping[str, ReplayTrail], neighbours: Collection[str], options: Options
) -> ReplayTrail | None:
    """Return the sibling's file that the command line gives a device, and the JUnit rule not."""
    own = options.lineage.platform(device)
    candidates = [name for name in files if own and name.startswith(f"{own}-")]
    candidates.sort(key=lambda name: (-len(name), name))
    has_fallback = FALLBACK_NAME in neighbours or not files.keys().isdisjoint(GENERIC_NAMES)
    if own and not has_fallback:
        first = min([*files, *neighbours])
        if first in files and options.lineage.platform(stem_of(first)) == own:
            candidates.insert(0, first)
    if not candidates or options.known.is_android_asset(files[candidates[0]].document.path):
        return None
    return files[candidates[0]]


def _serves(generic: ReplayTrail, device: str, options: Options) -> bool:
    """Return whether a file that is named for no device was for this one, with no key for it."""
    lineage = options.lineage
    if not generic.is_legacy:
        has_key = lineage.winner(generic.keys, device) is not None
        return not has_key and lineage.is_offered(generic.offering_keys, device)
    shown = set(map(lineage.platform, platforms_shown_by(generic, options)))
    return not shown or lineage.platform(device) in shown
