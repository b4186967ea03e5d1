"""Warn where the devices that had no file or key of their own now run something else."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.findings import Aspect, Finding, Question, find_permitted_aspects, finding
from migrate.lineage import (
    GENERIC_NAMES,
    PLATFORMS,
    USUAL_CLASSIFIERS,
    USUAL_LOCAL_CLASSIFIERS,
    stem_of,
)
from migrate.phrasing import join_names
from migrate.proof import platform
from migrate.proof.devices import (
    KEYLESS,
    ServedDevice,
    drop_equivalent,
    infer_fallback_platforms,
    is_for_a_platform,
)
from migrate.proof.differences import Deviation, DeviceComparison, is_offered
from migrate.proof.explain import make_failure
from migrate.proof.reader import ReplayTrail

FileFinder = Callable[[str], ReplayTrail | None]  # gives the file that a device runs now

_SHOWN_DEVIATIONS = 3


def find_fallback_changes(
    fallback: ReplayTrail,
    bundle: Collection[str],
    neighbours: Collection[str],
    find_file: FileFinder,
    new_keys: Collection[str],
    judged: Collection[str],
    options: Options,
) -> list[Finding]:
    """Return a `fallback-changed` for the first device that ran `fallback` and now differs.

    `bundle` names all the old files, and `neighbours` those that stay. The devices in `judged` are
    left out, since they have findings of their own.
    """
    platforms = _find_platforms_served(fallback, bundle, options)
    excused = find_permitted_aspects(options.accept) & {Aspect.ELECTRON}
    if not platforms and not options.devices:
        excused.add(Aspect.OFFER)  # a file of prompts says nothing of where it ran

    names = {*bundle, *neighbours}
    by_result: dict[ReplayTrail | None, list[ServedDevice]] = defaultdict(list)
    for name in _list_candidates(fallback, platforms, new_keys, options):
        if name not in judged and options.lineage.file_run_by(names, name) in GENERIC_NAMES:
            by_result[find_file(name)].append(ServedDevice(name, fallback, KEYLESS))

    for result, devices in by_result.items():
        if result is None:
            message = (
                f"{_say_on_fileless_device(devices[0].name)}, there is nothing to run any more."
            )
            return [_make_warning(make_failure(fallback.document, (), message))]
        was_offered_to_all = not fallback.is_legacy and is_offered(fallback, None)
        if was_offered_to_all and not is_offered(result, None):
            now = ", ".join(sorted(platform.collect_from_keys(result.offering_keys)))
            message = f"This trail was offered to every platform, and now only to {now}."
            return [_make_warning(make_failure(fallback.document, (), message, result.document))]
        for device in drop_equivalent(devices, result, options.lineage):
            comparison = DeviceComparison(device, result, options)
            if deviations := comparison.list_deviations(excused):
                opening = _say_on_fileless_device(device.name)
                found = comparison.make_failure(_join_deviations(deviations), opening)
                return [_make_warning(found)]
    return []


def warn_of_platforms(
    fallback: ReplayTrail, bundle: Collection[str], find_file: FileFinder, options: Options
) -> list[Finding]:
    """Return one warning if the test changes on platforms of the repository that had no file.

    blaze.yaml served them, but only the team knows whether the app exists there.
    """
    if options.devices or not fallback.is_legacy or infer_fallback_platforms(fallback, options):
        return []
    with_file = _collect_platforms_of_files(bundle, options)
    excused = find_permitted_aspects(options.accept) & {Aspect.ELECTRON}
    changes = {}
    for name in PLATFORMS:
        if name in with_file or not options.known.has_platform(name):
            continue
        result = find_file(name)
        if result is None:
            continue
        comparison = DeviceComparison(ServedDevice(name, fallback, KEYLESS), result, options)
        if not is_offered(result, name):
            lost = Deviation("it is no longer offered", (), ("config", "devices"))
            changes[name] = comparison.make_failure(lost)
        elif deviations := comparison.list_deviations(excused):
            changes[name] = comparison.make_failure(_join_deviations(deviations))
    if not changes:
        return []
    first = next(iter(changes.values()))
    message = (
        f"Other tests run on {join_names(changes)}, where this one had only {fallback.name}. "
        f"{first.message} If it should run there, list your --devices."
    )
    return [replace(_make_warning(first), message=message, question=Question(tuple(changes)))]


def warn_of_known_device(device: ServedDevice, error: Finding) -> Finding:
    """Return an error as a warning, for a device that other tests name and `--devices` does not."""
    cause = f"{device.name} had no file of its own, and ran {device.source.name}."
    return _make_warning(replace(error, message=f"{cause} {error.message}"))


def warn_of_stranded_devices(
    source: ReplayTrail, find_file: FileFinder, options: Options
) -> list[Finding]:
    """Return a warning of the devices that had no key, ran the trail by LLM, and find no file."""
    lineage = options.lineage
    platforms = platform.collect_from_keys(source.offering_keys)
    stranded = []
    for device in options.devices or USUAL_LOCAL_CLASSIFIERS:
        was_offered = lineage.platform(device) in platforms
        had_key = lineage.winner(source.keys, device)
        if was_offered and not had_key and not find_file(device):
            stranded.append(device)
    if not stranded:
        return []
    message = f"{', '.join(stranded)} could run this trail by LLM, and will find no file."
    return [finding("fallback-changed", source.document.path, 1, message)]


def _find_platforms_served(
    fallback: ReplayTrail, bundle: Collection[str], options: Options
) -> list[str]:
    """Return the platforms that the fallback was for; none if it suits any.

    Calls that show no platform are taken to be for that of the devices' files, if they share one.
    """
    if not fallback.is_legacy:
        return sorted(platform.collect_from_keys(fallback.offering_keys))
    if not is_for_a_platform(fallback):
        return []
    if shown := infer_fallback_platforms(fallback, options):
        return shown
    of_files = _collect_platforms_of_files(bundle, options)
    if len(of_files) == 1:
        return list(of_files)
    return list(options.platforms)


def _collect_platforms_of_files(names: Collection[str], options: Options) -> set[str]:
    """Return the platforms of the devices that files are named for."""
    platforms = set()
    for name in names:
        if found := platform.infer_for_classifier(stem_of(name), options):
            platforms.add(found)
    return platforms


def _list_candidates(
    fallback: ReplayTrail, platforms: Sequence[str], new_keys: Collection[str], options: Options
) -> list[str]:
    """Return the known devices of the platforms. With `--devices`, those are the listed ones."""
    lineage = options.lineage
    known = list(options.devices)
    if not known:
        broadest = platforms or [KEYLESS]
        known = [*broadest, *USUAL_CLASSIFIERS, *sorted(new_keys)]
    devices = []
    for device in dict.fromkeys(known):
        if platforms and not lineage.winner(platforms, device):
            continue
        # A device with a key of its own in a unified file is proven like one with a file.
        if device == KEYLESS or lineage.winner(fallback.keys, device) != device:
            devices.append(device)
    return devices + sorted(fallback.set_ups.keys() - fallback.keys)


def _join_deviations(deviations: Sequence[Deviation]) -> Deviation:
    """Return the first few as one sentence, so that a harmless one does not hide a lost step."""
    parts = [deviation.what for deviation in deviations[:_SHOWN_DEVIATIONS]]
    if rest := deviations[_SHOWN_DEVIATIONS:]:
        parts.append(f"and {len(rest):,} more")
    return deviations[0]._replace(what="; ".join(parts))


def _say_on_fileless_device(device: str) -> str:
    if device == KEYLESS:
        return "On a device with no file of its own"
    return f"On {device}, which had no file of its own"


def _make_warning(found: Finding) -> Finding:
    message = f"{found.message} Check that this is wanted."
    return replace(found, code="fallback-changed", severity="warning", message=message)
