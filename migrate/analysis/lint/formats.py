"""Files that Trailblaze would reject or never read, and legacy files that remain."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from migrate.analysis.bundle import Bundle
from migrate.analysis.navigation import NamedFile
from migrate.analysis.trail import TrailFile
from migrate.findings import Finding, finding
from migrate.lineage import UNIFIED_NAME
from migrate.model.loading import rejections

_CONVERT = "Run `trail-migrate convert`."
_REJECTED = {
    "legacy": "Trailblaze 2026.09.04 and later reject a legacy trail.",
    "early": "This is the unified format of June 2026, which no longer loads.",
    "waypoint": "Trailblaze 2026.07.01 and later reject a flat waypoint.",
}


def of_trail(file: TrailFile) -> Iterator[Finding]:
    if file.format == "unified":
        yield from rejections(file.document)
    else:
        yield file.document.root.finding("legacy-format", f"{_REJECTED[file.format]} {_CONVERT}")


def of_named(file: NamedFile) -> Iterator[Finding]:
    if not file.is_flat:
        yield from rejections(file.document)
    elif file.kind == "waypoint":
        yield file.place.finding("legacy-format", f"{_REJECTED[file.kind]} {_CONVERT}")
    else:
        message = f"The {file.kind} has one flat `tools:` list, which still loads. {_CONVERT}"
        yield replace(file.place.finding("legacy-format", message), severity="warning")


def shadowing(bundle: Bundle) -> Iterator[Finding]:
    """A device reads only the first file that it finds, whatever that holds."""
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
