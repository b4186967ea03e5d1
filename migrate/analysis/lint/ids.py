"""`malformed-id` and `duplicate-id`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from migrate.analysis.navigation import NamedFile
from migrate.findings import Finding


def malformed(file: NamedFile) -> Iterator[Finding]:
    if file.document.data.get("id") is None:  # the file does not load
        return
    if not file.id.strip():
        problem = f"The {file.kind} has a blank id, so nothing can name it. Give it one."
    elif file.kind == "waypoint":
        parts = file.id.split("/")
        if len(parts) > 1 and all(part.strip() for part in parts):
            return
        problem = f"'{file.id}' is no waypoint id. Join two or more parts with /, as in shop/cart."
    elif file.id.split() != [file.id]:
        problem = f"Trails call '{file.id}' as a tool, whose name cannot have spaces. Remove them."
    else:
        return
    yield file.place.finding("malformed-id", problem)


def duplicates(files: Sequence[NamedFile]) -> Iterator[Finding]:
    """A finding for each file that has the id of an earlier one.

    Shortcuts and trailheads are tools, and share their names.
    """
    firsts: dict[str, NamedFile] = {}
    for file in files:
        first = firsts.setdefault(file.id, file)
        if first is not file and file.id.strip():
            remedy = "Rename or remove one."
            if file.kind != "waypoint" and file.is_flat and file.options.keyed_bodies:
                remedy += " If it is saved once per platform, `trail-migrate convert` joins them."
            elif file.kind != "waypoint" and file.is_flat:
                remedy += " While bodies stay flat, each platform's file needs an id of its own."
            message = f"'{file.id}' is also the id of {first.document.path}. {remedy}"
            yield file.place.finding("duplicate-id", message)
