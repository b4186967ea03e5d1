"""Work out which devices each old trail file served, and so must run the same afterwards."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from migrate.conversion import Options
from migrate.lineage import ALL, GENERIC_NAMES, PLATFORMS, USUAL_CLASSIFIERS, Lineage, stem_of
from migrate.proof import platform
from migrate.proof.reader import ReplayTrail

KEYLESS = ALL  # as a device: one that no key but `all` reaches


class ServedDevice(NamedTuple):
    """A device, and the old file that it ran."""

    name: str
    source: ReplayTrail
    key: str  # the classifier by which it came to that file's steps: `ios` for ios.trail.yaml

    def platform(self, options: Options) -> str | None:
        """Return the device's platform. For a company's own classifier, its file may state it."""
        if known := platform.of_classifier(self.name, options):
            return known
        if self.source.is_legacy and self.source.name.startswith(f"{self.key}."):
            return platform.stated_in(self.source, options)
        return None


def find_fallback(sources: Sequence[ReplayTrail]) -> ReplayTrail | None:
    """Return the file that a bundle's devices ran if they had none of their own."""
    files = {source.name: source for source in sources}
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
    files = {source.name: source for source in sources}
    names = {*files, *neighbours}
    stems = [stem_of(name) for name in files if name not in GENERIC_NAMES]
    declared = set(new_keys)
    for source in sources:
        declared |= source.keys
    known = options.devices or USUAL_CLASSIFIERS
    for device in dict.fromkeys([*stems, *sorted(declared), *known]):
        name = lineage.file_run_by(names, device) or ""
        if name not in files:
            continue
        if device == ALL and options.devices:  # like any family, it is only the listed devices
            continue
        source = files[name]
        if name not in GENERIC_NAMES:
            yield ServedDevice(device, source, stem_of(name))
        elif device in declared or device in options.devices:
            key = lineage.winner({*source.keys, *source.set_ups}, device)
            if key is not None:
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
        # Whom an early file did not name never ran it: its trailhead may become several steps.
        serves_every_device = not (source.offering_keys and source.is_early)
        known = options.devices or USUAL_CLASSIFIERS
    names = own + sorted(new_keys)
    names += [device for device in known if options.lineage.winner(own, device)]
    if serves_every_device:
        names.append(KEYLESS)
    was_offered_to_all = not platforms and not platform.named_by(source.offering_keys)
    if was_offered_to_all and platform.named_by(new_keys):
        names += PLATFORMS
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
    """Yield one of each set of devices that read the same keys of the same files."""
    seen = set()
    for device in devices:
        source = device.source
        chain = lineage.device_chain(device.name)
        keys = [key for key in chain if key in result.keys or key in source.keys]
        stem = device.key if source.is_legacy else ""
        view = (source, stem, lineage.platform(device.name), *keys)
        if view not in seen:
            seen.add(view)
            yield device
