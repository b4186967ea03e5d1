"""Check a split against the files on the disk: those of an interrupted run, or another test."""

from __future__ import annotations

import posixpath
from dataclasses import replace

from migrate.conversion import Conversion
from migrate.findings import finding
from migrate.workspace.base import TreeBase
from migrate.workspace.batches import Converted
from migrate.workspace.discover import group_by_kind
from migrate.workspace.files import Snapshot


def fit_to_base(converted: Converted, base: TreeBase) -> Converted:
    """Return the split without the writes that an interrupted run has made already.

    It is refused if its new directory belongs to another test.
    """
    conversion, snapshots = converted
    if conversion.writes and not _has_room(conversion, base):
        message = (
            "The trail has several classifiers, so its files belong in "
            f"{posixpath.dirname(conversion.path)}/, which is taken. Rename one of the two."
        )
        error = finding("io-error", conversion.sources[0], 1, message)
        return Converted(replace(conversion, writes={}, deletes=(), findings=(error,)), {})
    writes = {}
    written = {}
    for path, text in conversion.writes.items():
        present = None
        if path not in conversion.sources:
            present = base.read(path)
        if isinstance(present, Snapshot) and present.content == text.encode():
            written[path] = present
        else:
            writes[path] = text
    # They count as sources, so that the unified file is deleted only while they are unchanged.
    sources = (*conversion.sources, *sorted(written))
    return Converted(replace(conversion, sources=sources, writes=writes), {**snapshots, **written})


def _has_room(conversion: Conversion, base: TreeBase) -> bool:
    """Return whether the new files' directory is free for them.

    A trail that is named for its test becomes a directory, which no other trail may share.
    """
    directory = posixpath.dirname(conversion.path)
    if directory == posixpath.dirname(conversion.sources[0]):
        return True
    try:
        trails = group_by_kind(base.list_directory(directory))["trails"]
    except FileNotFoundError:
        return True
    except OSError:
        return False
    return all(posixpath.join(directory, name) in conversion.writes for name in trails)
