"""Work out which devices each source file served, and so must run the same afterwards."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from migrate.conversion import Options
from migrate.lineage import ALL, GENERIC_NAMES, PLATFORMS, USUAL_CLASSIFIERS, Lineage, stem_of
from migrate.proof import platform
from migrate.proof.script import Script

KEYLESS = ALL  # as a device, it is reached by no key but `all`


class Viewer(NamedTuple):
    device: str
    source: Script
    stem: str  # the classifier by which it came to that file's steps


def fallback_of(sources: Sequence[Script]) -> Script | None:
    """The file that a bundle's devices ran if they had none of their own."""
    files = {source.document.name: source for source in sources}
    return next((files[name] for name in GENERIC_NAMES if name in files), None)


def sole_file(sources: Sequence[Script]) -> Script | None:
    """The file that every device ran, in a bundle that has no device's file."""
    is_shared = all(source.document.name in GENERIC_NAMES for source in sources)
    return fallback_of(sources) if is_shared else None


def of_bundle(
    sources: Sequence[Script],
    new_keys: Collection[str],
    options: Options,
    remaining: Collection[str],
) -> Iterator[Viewer]:
    """The devices of a bundle: each file's own classifier, then those that fell back on it."""
    lineage = options.lineage
    files = {source.document.name: source for source in sources}
    names = {*files, *remaining}
    stems = [stem_of(name) for name in files if name not in GENERIC_NAMES]
    declared = sorted(set(new_keys).union(*(source.keys for source in sources)))
    for device in dict.fromkeys([*stems, *declared, *(options.devices or USUAL_CLASSIFIERS)]):
        name = lineage.file_run_by(names, device) or ""
        if name not in files:
            continue
        if name not in GENERIC_NAMES:
            yield Viewer(device, files[name], stem_of(name))
        elif device in (*declared, *options.devices) and (
            key := lineage.winner({*files[name].keys, *files[name].set_ups}, device)
        ):
            yield Viewer(device, files[name], key)


def of_one_file(
    source: Script, new_keys: Collection[str], options: Options, platforms: Sequence[str]
) -> Iterator[Viewer]:
    """The devices of a file that serves whoever runs it. A legacy one was for `platforms`."""
    if not source.is_legacy:
        own = sorted({*source.keys, *source.set_ups})
        # Whom an early file did not name never ran it: its trailhead may become several steps.
        is_open = not (source.offering_keys and source.is_early)
    else:
        own = list(platforms) if new_keys or is_for_a_platform(source) else []
        is_open = not (platforms and is_for_a_platform(source))
    known = options.devices or (() if source.is_legacy else USUAL_CLASSIFIERS)
    listed = [device for device in known if options.lineage.winner(own, device)]
    devices = [*own, *sorted(new_keys), *listed, *[KEYLESS] * is_open]
    if not platforms and not platform.named_by(source.offering_keys):
        devices += PLATFORMS if platform.named_by(new_keys) else ()
    return (Viewer(device, source, device) for device in dict.fromkeys(devices))


def is_for_a_platform(source: Script) -> bool:
    """Whether a legacy file has more than prompts, which suit any device."""
    stated = (source.config.get(key) for key in ("platform", "driver"))
    return any(step.recordings for step in source.steps) or bool(source.skips) or any(stated)


def distinct(viewers: Iterable[Viewer], result: Script, lineage: Lineage) -> Iterator[Viewer]:
    """One of each set of devices that read the same keys of the same files, and so fare alike."""
    seen = set()
    for viewer in viewers:
        device, source, _ = viewer
        chain = lineage.device_chain(device)
        keys = [key for key in chain if key in result.keys or key in source.keys]
        stem = viewer.stem if source.is_legacy else ""
        if (view := (source, stem, lineage.platform(device), *keys)) not in seen:
            seen.add(view)
            yield viewer
