"""What is on the disk where `split` wants to write: its own earlier result, or another test."""

from __future__ import annotations

import os
import posixpath
from dataclasses import replace

from migrate.conversion import Conversion
from migrate.findings import finding
from migrate.workspace.batches import Converted
from migrate.workspace.discover import by_kind
from migrate.workspace.draft import Draft


def placed(converted: Converted, draft: Draft) -> Converted:
    """The conversion without the writes that an interrupted run has made.

    It is refused if it would hide a trail.
    """
    conversion, snapshots = converted
    present = draft.snapshots(conversion.writes.keys() - set(conversion.sources))
    done = {p: read for p, read in present.items() if read.content == conversion.writes[p].encode()}
    if conversion.writes and not _has_room(conversion, draft):
        message = (
            "The trail has several classifiers, so its files belong in "
            f"{posixpath.dirname(conversion.path)}/, which is taken. Rename one of the two."
        )
        found = finding("io-error", conversion.sources[0], 1, message)
        return Converted(replace(conversion, writes={}, deletes=(), findings=(found,)), {})
    writes = {path: text for path, text in conversion.writes.items() if path not in done}
    sources = (*conversion.sources, *sorted(done))
    return Converted(replace(conversion, sources=sources, writes=writes), {**snapshots, **done})


def _has_room(conversion: Conversion, draft: Draft) -> bool:
    """Whether the new files' directory is free for them.

    A trail named for its test becomes a directory, which no other trail may share.
    """
    directory = posixpath.dirname(conversion.path)
    if directory == posixpath.dirname(conversion.sources[0]):
        return True
    try:
        trails = by_kind(os.listdir(draft.root / directory))["trails"]
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return all(posixpath.join(directory, name) in conversion.writes for name in trails)
