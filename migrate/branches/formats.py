"""Tell from the formats of their files which side of a merge has migrated."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from pathlib import Path

from migrate.conversion import MANIFESTS, PACK, kind_of
from migrate.findings import Refusal
from migrate.model.keyed import read_keyed_file
from migrate.model.pack import PACKS
from migrate.model.reader import read_trail
from migrate.source import read
from migrate.workspace.revision import ScratchTree, check_out

Formats = dict[str, bool]  # for each path, whether the file is in a legacy format


def is_trailblaze_file(path: str) -> bool:
    """Return whether the path names a trail, a waypoint, an edge or a manifest."""
    name = posixpath.basename(path)
    return kind_of(name) is not None or name in MANIFESTS


def is_legacy(path: str, content: bytes) -> bool:
    """Return whether a file is in a format from before the migration. Raises Refusal."""
    name = posixpath.basename(path)
    if name in MANIFESTS:
        return name == PACK or path.split("/")[-3:-2] == [PACKS]
    document = read(path, content)
    if kind_of(name) != "trails":
        return read_keyed_file(document).is_legacy
    if isinstance(document.data, list):
        return True
    return read_trail(document).format != "unified"


def read_formats(scratch: ScratchTree, trees: Sequence[str]) -> list[Formats]:
    """Return for each tree the formats of its files, but for those that all trees have alike."""
    listings = [scratch.list_files(tree) for tree in trees]
    differing = set()
    for path in filter(is_trailblaze_file, set().union(*listings)):
        if len({listing.get(path) for listing in listings}) > 1:
            differing.add(path)

    all_formats = []
    for tree in trees:
        formats = {}
        with check_out(scratch.root, tree, differing.__contains__) as checkout:
            for path, location in checkout.locations.items():
                try:
                    formats[path] = is_legacy(path, Path(location).read_bytes())
                except (Refusal, OSError):
                    formats[path] = True  # no migration has written it
        all_formats.append(formats)
    return all_formats


def list_migrated(old: Formats, new: Formats) -> list[str]:
    """Return the files that are new in the unified format, if legacy files have gone for them."""
    if all(new.get(path) for path, was_legacy in old.items() if was_legacy):
        return []
    return [path for path, is_old in new.items() if not is_old and old.get(path, True)]
