"""Which files a split writes, and which devices notice the change of names."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from migrate.conversion import Conversion, Options, kind_of
from migrate.findings import Finding
from migrate.lineage import (
    ALL,
    FALLBACK_NAME,
    GENERIC_NAMES,
    TRAIL_SUFFIX,
    USUAL_CLASSIFIERS,
    USUAL_LOCAL_CLASSIFIERS,
    Lineage,
    stem_of,
)
from migrate.model.bundle import Names
from migrate.model.trail import Trail
from migrate.phrasing import join_names
from migrate.source import Document, Node

# Short enough for any file system, and with no separator or leading dot.
_FILE_SAFE = re.compile(r"\w[\w+-]{0,49}(?:\.[\w+-]{1,12}){0,3}")


@dataclass(frozen=True)
class SplitFiles:
    """The files that replace one file. They are not proved yet."""

    conversion: Conversion
    paths: Mapping[str, str]  # of each classifier's file; several may share one

    @classmethod
    def replacing(
        cls,
        source: Document,
        paths: Mapping[str, str],
        writes: Mapping[str, str],
        findings: Iterable[Finding],
    ) -> SplitFiles:
        """Return the result that makes these writes, and deletes the source unless it is one."""
        deletes = []
        if source.path not in writes:
            deletes.append(source.path)
        conversion = Conversion(
            kind=kind_of(source.name) or "trails",
            path=next(iter(paths.values())),
            sources=(source.path,),
            writes=writes,
            deletes=tuple(deletes),
            findings=tuple(findings),
        )
        return cls(conversion, paths)


def require_file_safe(keyed: Mapping[str, Node]) -> None:
    """Raise Refusal unless each classifier can be part of a file name on any file system."""
    seen: dict[str, str] = {}
    for key, node in keyed.items():
        if not _FILE_SAFE.fullmatch(key):
            cause = f"The classifier '{key}' cannot name a file. Use letters, digits, `-` and `_`."
            raise node.refusal("invalid-shape", cause)
        other = seen.setdefault(key.casefold(), key)
        if other != key:
            cause = f"'{other}' and '{key}' would name one file on macOS and Windows. Rename one."
            raise node.refusal("invalid-shape", cause)


def choose_legacy_paths(trail: Trail, options: Options) -> dict[str, str]:
    """Return the path of each classifier's file, broad first. Raises Refusal.

    `all` stands for every other device, and its file is blaze.yaml.
    """
    document = trail.document
    lineage = options.lineage
    declared: dict[str, Node] = {}
    for keyed in _maps_by_classifier(trail):
        declared.update(keyed)
    require_file_safe(declared)
    classifiers = set(declared)
    if not trail.offering_keys:
        classifiers.add(ALL)

    served = classifiers.union(_find_devices_needing_a_file(trail, classifiers, options))
    # A trail keyed only by `ipad` names no platform, so every device is offered it. With only
    # ios-ipad.trail.yaml, the others would lose it; with one file, they would get its calls.
    offered_to_all = not lineage.platforms_named(trail.offering_keys)
    needs_fallback = offered_to_all and bool(lineage.platforms_named(served))
    if needs_fallback:
        served.add(ALL)

    directory = posixpath.dirname(document.path)
    if document.name not in GENERIC_NAMES:
        _require_usable_name(trail, classifiers, options)
        is_a_devices_file = _is_bundle_member(document, options)
        if len(classifiers) == 1 and (is_a_devices_file or not needs_fallback):
            return dict.fromkeys(classifiers, document.path)
        # checkout.trail.yaml becomes checkout/android.trail.yaml and checkout/ios.trail.yaml.
        directory = posixpath.join(directory, stem_of(document.name))

    paths = {}
    for key in lineage.broad_first(served):
        paths[key] = posixpath.join(directory, _file_name(key))
    return paths


def warn_of_devices_without_file(
    trail: Trail, paths: Mapping[str, str], options: Options
) -> list[Finding]:
    """Return a warning of the devices that will find no file, if there are any.

    A trail keyed by `ios-iphone` is offered to iPads too, which run it by LLM.
    """
    stays_in_place = trail.document.name not in GENERIC_NAMES and len(paths) == 1
    if ALL in paths or options.devices or stays_in_place:
        return []
    lineage = options.lineage
    names = {_file_name(key) for key in paths}
    platforms = lineage.platforms_named(trail.offering_keys)
    devices = []
    for device in USUAL_LOCAL_CLASSIFIERS:
        if lineage.platform(device) in platforms and not lineage.file_run_by(names, device):
            devices.append(device)
    if not devices:
        return []
    message = (
        f"{join_names(devices)} could run this trail by LLM, and will find no file. "
        "If you run such a device, list all your devices in --devices."
    )
    return [trail.document.root.finding("fallback-changed", message)]


def warn_of_devices_newly_served(
    trail: Trail, paths: Mapping[str, str], options: Options
) -> list[Finding]:
    """Return a warning of the devices that gain what was for another, if there are any.

    A legacy file that is run by its path has no keys: its values hold for whoever runs it.
    """
    document = trail.document
    if len(paths) > 1 or _is_bundle_member(document, options):
        return []
    lineage = options.lineage
    (key,) = paths
    platform = lineage.platform(key)
    devices = []
    for device in options.devices or USUAL_LOCAL_CLASSIFIERS:
        can_run_it = platform is None or platform == lineage.platform(device)
        if can_run_it and not lineage.winner(paths, device):
            devices.append(device)
    if not devices:
        return []
    message = (
        f"A legacy file has no keys, so {join_names(devices)} will get what was only for {key}. "
        f"If that is not wanted, move the result to {stem_of(document.name)}/{_file_name(key)}."
    )
    return [document.root.finding("fallback-changed", message)]


def _require_usable_name(trail: Trail, classifiers: Collection[str], options: Options) -> None:
    """Raise Refusal if the name of an `x.trail.yaml` is at odds with its classifiers."""
    document = trail.document
    stem = stem_of(document.name)
    if _is_bundle_member(document, options):
        if len(classifiers) > 1 or not options.lineage.winner(classifiers, stem):
            cause = (
                f"The name makes this the file of {stem}, but it declares "
                f"{', '.join(sorted(trail.classifiers))}. Rename it trail.yaml, or for its test."
            )
            raise document.root.refusal("ambiguous-name", cause)
    elif len(classifiers) > 1 and not stem.strip("."):  # `..trail.yaml` can name no directory
        raise document.root.refusal("ambiguous-name", "Name the file for its test.")


def _find_devices_needing_a_file(
    trail: Trail, classifiers: Collection[str], options: Options
) -> list[str]:
    """Return the devices for which the files of `classifiers` are not enough.

    Keys reach further than file names do. An iPad finds the key `ipad`, or one that a lineage
    override gives it, but only ever looks for ios-ipad.trail.yaml and ios.trail.yaml.
    """
    lineage = options.lineage
    maps = _maps_by_classifier(trail)
    platforms = lineage.platforms_named(trail.offering_keys)
    owners = {_file_name(key): key for key in classifiers}
    added = []
    for device in lineage.broad_first({*USUAL_CLASSIFIERS, *lineage.parents, *options.devices}):
        owner = owners.get(lineage.file_run_by(owners, device) or "")
        listed_and_offered = device in options.devices and lineage.platform(device) in platforms
        loses_the_test = listed_and_offered and owner is None
        runs_other_values = _winners(maps, device, lineage) != _winners(maps, owner, lineage)
        if loses_the_test or runs_other_values:
            require_file_safe({device: trail.document.root})
            owners[_file_name(device)] = device
            added.append(device)
    return added


def _winners(
    maps: Collection[Mapping[str, Node]], device: str | None, lineage: Lineage
) -> list[str | None]:
    """Return the key that serves the device in each of the maps."""
    if device is None:
        return [None] * len(maps)
    return [lineage.winner(keyed, device) for keyed in maps]


def _maps_by_classifier(trail: Trail) -> list[Mapping[str, Node]]:
    maps: list[Mapping[str, Node]] = [trail.devices, trail.skips]
    for step in trail.steps:
        maps.append({key: recording.node for key, recording in step.recordings.items()})
    return maps


def _is_bundle_member(document: Document, options: Options) -> bool:
    """Return whether devices find this file by its name, as they do ios.trail.yaml."""
    return Names(lambda _: options).is_member(document.path)


def _file_name(classifier: str) -> str:
    if classifier == ALL:
        return FALLBACK_NAME
    return classifier + TRAIL_SUFFIX
