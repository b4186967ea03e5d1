"""What `--merge-twins` cannot make follow: old ids in other files, and waypoints' examples."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from migrate.conversion import SUFFIXES
from migrate.findings import Finding, Impact, finding
from migrate.model.waypoint import read_waypoint
from migrate.proof.twins import Renames
from migrate.references import ids
from migrate.references.search import find_mentions
from migrate.source import read
from migrate.workspace.discover import Selection
from migrate.workspace.draft import Draft


def stale_mentions(draft: Draft, selection: Selection, renames: Renames) -> list[Finding]:
    """A finding for each mention of an old id, and each example that a waypoint leaves behind.

    Each is judged by the text that the plan leaves.
    """
    new_ids, changes = {**renames.waypoints, **renames.tools}, draft.changes()
    found = find_mentions(
        draft.root,
        selection.search,
        new_ids,
        lambda path: None,
        excluded=lambda path: path in changes or selection.options_for.excluded(path),
    )
    old_ids = ids.OldIds(new_ids)
    for path, change in changes.items() if new_ids else ():
        found += old_ids.review(path, change.text or "")
    for old, new in renames.paths.items():
        if old != new and old.endswith(SUFFIXES["waypoints"]):
            with suppress(OSError):  # discovery has reported an unreadable directory
                found += _examples_left(draft, old, new)
    return [stale for stale in found if not selection.options_for.excluded(stale.path)]


def _examples_left(draft: Draft, old: str, new: str) -> Iterator[Finding]:
    """A finding for each example that a waypoint leaves behind.

    These are the ones named after its file, and those that it names and moves away from.
    """
    directory, name = posixpath.split(old)
    stem = name.removesuffix(SUFFIXES["waypoints"])
    named_after = re.compile(rf"{re.escape(stem)}\.(?:[^.]+\.)?example\.")
    named = _named_examples(draft, old) if directory != posixpath.dirname(new) else []
    beside = {*filter(named_after.match, os.listdir(draft.root / directory)), *named}
    for example in sorted(beside):
        path = posixpath.normpath(posixpath.join(directory, example))
        if os.path.isfile(draft.root / path):
            message = (
                f"This is an example of {name}, which becomes {new}. "
                "Move it there, and name it under `example` in its platform's block."
            )
            impact: Impact = "breaks" if example in named else "unknown"
            yield replace(finding("stale-reference", path, 1, message), impact=impact)


def _named_examples(draft: Draft, path: str) -> list[str]:
    blocks = read_waypoint(read(path, draft.sources[path].content.read())).known_blocks
    examples = (block.data.get("example") for block in blocks.values())
    files = (example.get("file") if isinstance(example, dict) else example for example in examples)
    return [file for file in files if isinstance(file, str)]
