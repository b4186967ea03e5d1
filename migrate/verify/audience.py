"""Which devices each source file served, and so must run the same afterwards."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from migrate.conversion import Options
from migrate.lineage import ALL, GENERIC_NAMES, USUAL_CLASSIFIERS, Lineage, stem_of
from migrate.verify.script import Script

KEYLESS = ALL  # as a device, it is reached by no key but `all`


class Viewer(NamedTuple):
    device: str
    source: Script
    stem: str  # the classifier by which it came to that file's steps


def of_bundle(
    sources: Sequence[Script],
    new_keys: Collection[str],
    options: Options,
    platforms: Sequence[str],
    remaining: Collection[str],
) -> Iterator[Viewer]:
    """Each file's own classifier comes before the devices that fell back on that file."""
    lineage = options.lineage
    files = {source.document.name: source for source in sources}
    if files.keys() <= set(GENERIC_NAMES):
        first = files[min(files, key=GENERIC_NAMES.index)]
        if len(files) == 1 or first.is_legacy:
            yield from of_named(first, new_keys, options, platforms)
            return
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
            key := lineage.winner(files[name].keys, device)
        ):
            yield Viewer(device, files[name], key)


def of_named(
    source: Script, new_keys: Collection[str], options: Options, platforms: Sequence[str]
) -> Iterator[Viewer]:
    """A file that is run by its path serves whoever runs it."""
    listed = [device for device in options.devices if options.lineage.winner(platforms, device)]
    devices = dict.fromkeys([*platforms, *listed, *sorted({*source.keys, *new_keys})])
    if not devices or (not source.is_legacy and not platforms):
        devices[KEYLESS] = None
    for device in devices:
        yield Viewer(device, source, device)


def distinct(viewers: Iterable[Viewer], result: Script, lineage: Lineage) -> Iterator[Viewer]:
    """Devices that read the same keys of the same files fare alike: the first stands for all."""
    seen = set()
    for viewer in viewers:
        device, source, stem = viewer
        chain = lineage.device_chain(device)
        keys = [key for key in chain if key in result.keys or key in source.keys]
        if (view := (source, stem, lineage.platform(device), *keys)) not in seen:
            seen.add(view)
            yield viewer
