"""Which legacy files a unified trail becomes."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.lineage import (
    ALL,
    FALLBACK_NAME,
    GENERIC_NAMES,
    TRAIL_SUFFIX,
    USUAL_CLASSIFIERS,
    USUAL_LOCAL_CLASSIFIERS,
    stem_of,
)
from migrate.model.bundle import Names
from migrate.model.unified import UnifiedTrail
from migrate.phrasing import listed
from migrate.source import Node

_FILE_SAFE = re.compile(r"\w[\w+-]{0,49}(?:\.[\w+-]{1,12}){0,3}")


def require_file_safe(keyed: Mapping[str, Node]) -> None:
    """Raises Refusal unless each classifier can be part of a file name on any file system."""
    seen: dict[str, str] = {}
    for key, node in keyed.items():
        if not _FILE_SAFE.fullmatch(key):
            cause = f"The classifier '{key}' cannot name a file. Use letters, digits, `-` and `_`."
            raise node.refusal("invalid-shape", cause)
        if (other := seen.setdefault(key.casefold(), key)) != key:
            cause = f"'{other}' and '{key}' would name one file on macOS and Windows. Rename one."
            raise node.refusal("invalid-shape", cause)


def keyed_maps(trail: UnifiedTrail) -> list[Mapping[str, Node]]:
    return [trail.devices, trail.skips, *(step.bodies for step in trail.all_steps)]


def legacy_paths(trail: UnifiedTrail, options: Options) -> dict[str, str]:
    """The path of each classifier's file, broad first. `all` stands for every other device."""
    document, lineage = trail.document, options.lineage
    directory, stem = posixpath.dirname(document.path), stem_of(document.name)
    declared = {key: node for keyed in keyed_maps(trail) for key, node in keyed.items()}
    require_file_safe(declared)
    classifiers = {*declared} if trail.offering_keys else {*declared, ALL}
    if document.name not in GENERIC_NAMES:
        if Names(lambda _: options).is_member(document.path):
            if len(classifiers) > 1 or not lineage.winner(classifiers, stem):
                cause = (
                    f"The name makes this the file of {stem}, but it declares "
                    f"{', '.join(sorted(declared))}. Rename it trail.yaml, or for its test."
                )
                raise document.root.refusal("ambiguous-name", cause)
        elif len(classifiers) > 1 and not stem.strip("."):
            raise document.root.refusal("ambiguous-name", "Name the file for its test.")
        if len(classifiers) == 1:
            return dict.fromkeys(classifiers, document.path)
        directory = posixpath.join(directory, stem)
    classifiers.update(_served_otherwise(trail, classifiers, options))
    return {key: posixpath.join(directory, _name(key)) for key in lineage.broad_first(classifiers)}


def left_without_file(
    trail: UnifiedTrail, paths: Mapping[str, str], options: Options
) -> Iterator[Finding]:
    """A warning of the devices that will find no file.

    The siblings of a narrow classifier were offered the unified trail, and ran it by LLM.
    """
    lineage, root = options.lineage, trail.document.root
    if ALL in paths or options.devices:
        return
    if trail.document.name in GENERIC_NAMES or len(paths) > 1:
        names, named = set(map(_name, paths)), lineage.platforms_named(trail.offering_keys)
        siblings = [
            device
            for device in USUAL_LOCAL_CLASSIFIERS
            if lineage.platform(device) in named and not lineage.file_run_by(names, device)
        ]
        if siblings:
            message = (
                f"{listed(siblings)} could run this trail by LLM, and will find no file. "
                "If you run such a device, list all your devices in --devices."
            )
            yield root.finding("fallback-changed", message)


def newly_served(
    trail: UnifiedTrail, paths: Mapping[str, str], options: Options
) -> Iterator[Finding]:
    """A warning of the devices that gain what was for another.

    A legacy file that is run by its path has no keys: its values hold for whoever runs it.
    """
    document, lineage = trail.document, options.lineage
    if len(paths) > 1 or Names(lambda _: options).is_member(document.path):
        return
    (key,) = paths
    platform = lineage.platform(key)
    others = [
        device
        for device in options.devices or USUAL_LOCAL_CLASSIFIERS
        if platform in (None, lineage.platform(device)) and not lineage.winner(paths, device)
    ]
    if others:
        message = (
            f"A legacy file has no keys, so {listed(others)} will get what was only for {key}. "
            f"If that is not wanted, move the result to {stem_of(document.name)}/{_name(key)}."
        )
        yield document.root.finding("fallback-changed", message)


def _name(classifier: str) -> str:
    return FALLBACK_NAME if classifier == ALL else classifier + TRAIL_SUFFIX


def _served_otherwise(trail: UnifiedTrail, classifiers: set[str], options: Options) -> list[str]:
    """Devices that reach a key by a way that file names lack: an override, or a lone segment."""
    lineage, maps = options.lineage, keyed_maps(trail)
    named = lineage.platforms_named(trail.offering_keys)
    owners = {_name(key): key for key in classifiers}

    def winners(device: str | None) -> list[str | None]:
        return [lineage.winner(keyed, device) if device else None for keyed in maps]

    added = []
    for device in lineage.broad_first({*USUAL_CLASSIFIERS, *lineage.parents, *options.devices}):
        owner = owners.get(lineage.file_run_by(owners, device) or "")
        stranded = not owner and device in options.devices and lineage.platform(device) in named
        if stranded or winners(device) != winners(owner):
            require_file_safe({device: trail.document.root})
            owners[_name(device)] = device
            added.append(device)
    return added
