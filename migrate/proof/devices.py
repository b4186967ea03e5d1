"""Work out which devices each old trail file served, and so must run the same afterwards.

A device came to a file by the file's name, by a key in it, or for want of a file of its own.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from migrate.conversion import Options
from migrate.lineage import (
    ALL,
    FALLBACK_NAME,
    GENERIC_NAMES,
    PLATFORMS,
    UNIFIED_NAME,
    USUAL_CLASSIFIERS,
    Lineage,
    stem_of,
)
from migrate.proof import platform
from migrate.proof.reader import ReplayTrail

KEYLESS = ALL  # as a device: one that no key but `all` reaches


class ServedDevice(NamedTuple):
    """A device, and the old file that it ran."""

    name: str
    source: ReplayTrail
    key: str  # the classifier by which it came to that file's steps: `ios` for ios.trail.yaml

    def find_platform(self, options: Options) -> str | None:
        """Return the device's platform. For a company's own classifier, its file may state it."""
        if known := platform.infer_for_classifier(self.name, options):
            return known
        if self.source.is_legacy and self.source.name.startswith(f"{self.key}."):
            return platform.read_from_config(self.source, options)
        return None


def index_by_name(files: Iterable[ReplayTrail]) -> dict[str, ReplayTrail]:
    return {file.name: file for file in files}


def list_file_classifiers(names: Iterable[str]) -> list[str]:
    """Return the classifiers that files are named for: `ios` for ios.trail.yaml."""
    return [stem_of(name) for name in names if name not in GENERIC_NAMES]


def list_mixed_devices(keys: Collection[str], options: Options) -> list[str]:
    """Return the known devices that no single one of these keys stands for.

    The proof judges each key as a device. That covers ios-iphone if it reaches only `ios`. But
    ios-ipad may reach both `ios` and `ipad`, and so run what neither of those runs alone.
    """
    lineage = options.lineage
    known = options.devices or (*USUAL_CLASSIFIERS, *options.classifiers, *lineage.parents)
    mixed = []
    for device in known:
        reached = _list_keys_reached(device, keys, lineage)
        if len(reached) > 1 and reached != _list_keys_reached(reached[0], keys, lineage):
            mixed.append(device)
    return mixed


def _list_keys_reached(device: str, keys: Collection[str], lineage: Lineage) -> list[str]:
    """Return the keys on the device's chain, closest first."""
    return [key for key in lineage.device_chain(device) if key in keys]


def find_fallback(sources: Sequence[ReplayTrail]) -> ReplayTrail | None:
    """Return the file that a bundle's devices ran if they had none of their own."""
    files = index_by_name(sources)
    for name in GENERIC_NAMES:
        if name in files:
            return files[name]
    return None


def find_devices_of_bundle(
    sources: Sequence[ReplayTrail],
    new_keys: Collection[str],
    options: Options,
    neighbours: Collection[str],
) -> Iterator[ServedDevice]:
    """Yield each file's own classifier, then the known devices that fell back on a file."""
    lineage = options.lineage
    files = index_by_name(sources)
    names = {*files, *neighbours}
    stems = list_file_classifiers(files)
    declared = set(new_keys)
    for source in sources:
        declared |= source.keys
    known = options.devices or USUAL_CLASSIFIERS
    mixed = list_mixed_devices(declared, options)
    for device in dict.fromkeys([*stems, *sorted(declared), *known, *mixed]):
        name = lineage.file_run_by(names, device) or ""
        if name not in files:
            continue
        if device == ALL and options.devices:  # like any family, it is only the listed devices
            continue
        source = files[name]
        if name not in GENERIC_NAMES:
            yield ServedDevice(device, source, stem_of(name))
            continue
        key = lineage.winner({*source.keys, *source.set_ups}, device)
        if key is None:
            continue
        is_named = device in declared or device in options.devices
        # The key `ipad` has no platform, so only ios-ipad shows whether it is still offered.
        has_segment_key = key != ALL and key not in lineage.chain(device)
        if is_named or has_segment_key or device in mixed:
            yield ServedDevice(device, source, key)


def find_devices_of_file(
    source: ReplayTrail, new_keys: Collection[str], options: Options, platforms: Sequence[str]
) -> list[ServedDevice]:
    """Return the devices of a file that serves whoever runs it. A legacy one had `platforms`."""
    own: list[str] = []
    if source.is_legacy:
        if new_keys or is_for_a_platform(source):
            own = list(platforms)
        serves_every_device = not (platforms and is_for_a_platform(source))
        known = options.devices
    else:
        own = sorted({*source.keys, *source.set_ups})
        # An early file ran only on the devices that it names. For any other the trace may
        # differ, since an early trailhead with several calls becomes several steps.
        serves_every_device = not (source.offering_keys and source.is_early)
        known = options.devices or USUAL_CLASSIFIERS
    names = own + sorted(new_keys)
    for device in known:
        if options.lineage.winner(own, device):
            names.append(device)
    names += list_mixed_devices({*own, *new_keys}, options)
    if serves_every_device:
        names.append(KEYLESS)
    was_offered_to_all = not platforms and not platform.collect_from_keys(source.offering_keys)
    if was_offered_to_all and platform.collect_from_keys(new_keys):
        names += PLATFORMS  # a new key `ios` takes the trail from the platforms that have none
    return [ServedDevice(name, source, name) for name in dict.fromkeys(names)]


def is_for_a_platform(source: ReplayTrail) -> bool:
    """Return whether a legacy file has more than prompts, which suit any device."""
    states_one = source.config.get("platform") or source.config.get("driver")
    return source.has_recordings or bool(source.skips or states_one)


def is_family(classifier: str, options: Options) -> bool:
    """Return whether `--devices` lists members of this classifier, and not the classifier."""
    if classifier in options.devices:
        return False
    return any(classifier in options.lineage.device_chain(listed) for listed in options.devices)


def is_unlisted_relative(classifier: str, options: Options) -> bool:
    """Return whether `--devices` leaves this classifier out, but lists others of its family.

    `--devices ios-iphone` says that nobody runs ios-ipad, and nothing about android.
    """
    if not options.devices or classifier in options.devices:
        return False
    family = options.lineage.chain(classifier)[-1:]
    return any(options.lineage.winner(family, listed) for listed in options.devices)


def drop_equivalent(
    devices: Iterable[ServedDevice], result: ReplayTrail, lineage: Lineage
) -> Iterator[ServedDevice]:
    """Yield one of each set of devices that read the same keys of the same files.

    If both files have only the key `ios`, then ios-iphone and ios-ipad fare as ios does.
    """
    seen = set()
    for device in devices:
        source = device.source
        keys_reached = []
        for key in lineage.device_chain(device.name):
            if key in result.keys or key in source.keys:
                keys_reached.append(key)
        stem = device.key if source.is_legacy else ""
        view = (source, stem, lineage.platform(device.name), *keys_reached)
        if view not in seen:
            seen.add(view)
            yield device


def find_devices_without_file(
    sources: Sequence[ReplayTrail], neighbours: Collection[str], options: Options
) -> Iterator[ServedDevice]:
    """Yield the known devices that no old file or key was named for, with the file that each ran.

    Another platform's file does not count: nobody relied on what it did there.
    """
    files = index_by_name(sources)
    stems = list_file_classifiers(files)
    keys: set[str] = set()
    for file in sources:
        keys |= file.offering_keys
    for device in options.list_known_devices(stems, keys):
        name = options.lineage.file_run_by({*files, *neighbours}, device)
        if name is not None and name not in GENERIC_NAMES:
            continue
        source = None
        if name != UNIFIED_NAME:
            source = _find_borrowed_file(device, files, neighbours, options)
        if source is None and name in files and _is_meant_for(files[name], device, options):
            source = files[name]
        if source is not None:
            yield ServedDevice(device, source, device)


def infer_fallback_platforms(fallback: ReplayTrail, options: Options) -> list[str]:
    """Return the classifiers that a legacy blaze.yaml shows itself to be for; none if for any."""
    if not is_for_a_platform(fallback):
        return []
    return platform.infer_for_trail(fallback, options.without_platform_flag())


def _find_borrowed_file(
    device: str, files: Mapping[str, ReplayTrail], neighbours: Collection[str], options: Options
) -> ReplayTrail | None:
    """Return the file of another device of its platform that the command line gives a device.

    ios-ipad replays ios-iphone.trail.yaml, and of several such files the one with the longest name.
    With no generic file, the directory's first file goes before those, if it is of that platform.
    The JUnit rule, which runs the trails among Android's assets, borrows no file.
    """
    own_platform = options.lineage.platform(device)
    if not own_platform:
        return None
    candidates = [name for name in files if name.startswith(f"{own_platform}-")]
    candidates.sort(key=lambda name: (-len(name), name))
    has_fallback = FALLBACK_NAME in neighbours or not files.keys().isdisjoint(GENERIC_NAMES)
    if not has_fallback:
        first = min([*files, *neighbours])
        if first in files and options.lineage.platform(stem_of(first)) == own_platform:
            candidates.insert(0, first)
    if not candidates:
        return None
    borrowed = files[candidates[0]]
    if options.known.is_android_asset(borrowed.document.path):
        return None
    return borrowed


def _is_meant_for(generic: ReplayTrail, device: str, options: Options) -> bool:
    """Return whether a file that is named for no device was for this one, with no key for it."""
    lineage = options.lineage
    if not generic.is_legacy:
        has_key = lineage.winner(generic.keys, device) is not None
        return not has_key and lineage.is_offered(generic.offering_keys, device)
    shown = set(map(lineage.platform, infer_fallback_platforms(generic, options)))
    return not shown or lineage.platform(device) in shown
