"""Files that Trailblaze would reject or never read, and legacy files that remain."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from migrate.analysis.bundle import Bundle
from migrate.analysis.navigation import NamedFile
from migrate.analysis.trail import TrailFile
from migrate.conversion import Options
from migrate.findings import Finding, finding
from migrate.lineage import UNIFIED_NAME
from migrate.schema import ignored_keys, rejections, unsupported
from migrate.source import Document

_CONVERT = "Run `trail-migrate convert`."
_REJECTED = {
    "legacy": "Trailblaze 2026.07.31 and later reject a legacy trail.",
    "early": "This is the unified format of June 2026, which no longer loads.",
    "waypoint": "Trailblaze 2026.07.01 and later reject a flat waypoint.",
}


def of_trail(file: TrailFile, options: Options) -> Iterator[Finding]:
    document = file.document
    if file.format == "unified":
        yield from _loading(document, options)
        yield from _bare_drivers(file, options)
        return
    yield document.root.finding("legacy-format", f"{_REJECTED[file.format]} {_CONVERT}")
    if file.format == "legacy":
        yield from rejections(document, as_source=True)


def of_named(file: NamedFile) -> Iterator[Finding]:
    if file.is_flat and file.kind == "waypoint":
        yield file.place.finding("legacy-format", f"{_REJECTED[file.kind]} {_CONVERT}")
        yield from rejections(file.document, as_source=True)
        return
    yield from _loading(file.document, file.options)
    if file.is_flat and file.options.keyed_bodies:
        message = (
            f"The {file.kind} has one flat `tools:` list. {_CONVERT} "
            "To keep it flat, as releases need it, pass --no-keyed-bodies."
        )
        yield replace(file.place.finding("legacy-format", message), severity="warning")


def _loading(document: Document, options: Options) -> list[Finding]:
    return [
        *rejections(document),
        *unsupported(document, options),
        *ignored_keys(document, options),
    ]


def _bare_drivers(file: TrailFile, options: Options) -> Iterator[Finding]:
    """A warning if a device's entry is a bare driver name.

    A release that loads a mapping there warns of the bare name, and `convert` rewrites it.
    """
    devices = file.config.get("devices") if options.release.device_mappings else None
    bare = [key for key in (devices.children if devices else ()) if isinstance(key.data, str)]
    if bare:
        message = (
            f"Trailblaze {options.target} warns that a bare driver name will stop loading. "
            f"Run `trail-migrate convert --target {options.target}`."
        )
        yield replace(bare[0].finding("legacy-format", message), severity="warning")


def shadowing(bundle: Bundle) -> Iterator[Finding]:
    """A finding for each device's file that hides a unified trail.yaml.

    A device reads only the first file that it finds, whatever that holds.
    """
    hidden = bundle.members.get(UNIFIED_NAME)
    if not isinstance(hidden, TrailFile) or hidden.format == "legacy":
        return
    for classifier, name in bundle.own_files.items():
        file = bundle.members[name]
        if not isinstance(file, TrailFile):
            remedy = "Correct it, then `trail-migrate convert` merges it in."
        elif file.format == "legacy":
            remedy = "`trail-migrate convert` merges it in."
        else:
            remedy = "Rename or delete it."
        message = f"{classifier} devices run this file, and never read {UNIFIED_NAME}. {remedy}"
        yield finding("shadowed-trail", posixpath.join(bundle.directory, name), 1, message)
