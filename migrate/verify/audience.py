"""Which devices each source file served, and so must run the same afterwards."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from migrate.conversion import Options
from migrate.lineage import ALL, GENERIC_NAMES, TRAIL_SUFFIX, USUAL_CLASSIFIERS
from migrate.verify.script import Script

KEYLESS = ALL  # as a device, it is reached by no key but `all`


class Viewer(NamedTuple):
    device: str
    source: Script
    stem: str  # the classifier that its file is named for, else the device itself


def of_bundle(
    sources: Sequence[Script],
    result: Script,
    options: Options,
    platforms: Sequence[str],
    remaining: Sequence[str],
) -> Iterator[Viewer]:
    """Each file's own classifier comes before the devices that fell back on that file."""
    lineage = options.lineage
    files = {source.document.name: source for source in sources}
    if files.keys() <= set(GENERIC_NAMES):
        first = files[min(files, key=GENERIC_NAMES.index)]
        if len(files) == 1 or first.is_legacy:
            yield from of_named(first, result, options, platforms)
            return
    names = {*files, *remaining}
    stems = [name.removesuffix(TRAIL_SUFFIX) for name in files if name not in GENERIC_NAMES]
    declared = sorted(result.keys.union(*(source.keys for source in sources)))
    for device in dict.fromkeys([*stems, *declared, *(options.devices or USUAL_CLASSIFIERS)]):
        name = lineage.file_run_by(names, device) or ""
        if name not in files:
            continue
        if name not in GENERIC_NAMES:
            yield Viewer(device, files[name], name.removesuffix(TRAIL_SUFFIX))
        elif device in (*declared, *options.devices) and (
            key := lineage.winner(files[name].keys, device)
        ):
            yield Viewer(device, files[name], key)


def of_named(
    source: Script, result: Script, options: Options, platforms: Sequence[str]
) -> Iterator[Viewer]:
    """A file that is run by its path serves whoever runs it."""
    devices = dict.fromkeys([*platforms, *sorted(source.keys | result.keys)])
    if not devices or (not source.is_legacy and not platforms):
        devices[KEYLESS] = None
    for device in devices:
        yield Viewer(device, source, device)
