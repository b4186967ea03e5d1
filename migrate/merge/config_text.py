"""The text of the merged `config`, sliced from the files' own."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from migrate.merge.comments import CommentMerger, strip_comments, trim_end
from migrate.merge.config import ConfigEntry
from migrate.merge.unused import keep_as_comments
from migrate.pairing.track import Body
from migrate.source import Node, indent, spell_scalar

# A tag that means the same between `[` and `]` as on a line of its own.
_FLOW_SAFE = re.compile(r"[\w./-]+|\"[^\n#]*\"|'[^\n#]*'")


class ContainerComments(NamedTuple):
    """The comments that open and close the files' `tags`, `metadata` or `source`."""

    opening: list[str]
    closing: list[str]


def format_entry(entry: ConfigEntry, merger: CommentMerger) -> list[str]:
    """Return the entry with its comments; only those, if no value of it has a place."""
    lines = merge_entry_comments(entry, merger)
    if entry.parts:
        lines += _format_united(entry, merger)
    elif entry.holders:
        inner = merger.merge_inside(entry.holders)
        _, node = entry.holders[0]
        lines += [*inner.missing, node.text(entry.name, inner.edits)]
    return lines + keep_losers(entry)


def merge_entry_comments(entry: ConfigEntry, merger: CommentMerger) -> list[str]:
    """Return the comments above the entry, and those of its keys that have no value."""
    holders = entry.holders + entry.losers + entry.blanks
    if not any(node.source.comments for _, node in holders):
        return []
    # `source: HANDWRITTEN` is itself a part of `metadata`, and its comments go with that part.
    part_nodes = set()
    for part in entry.parts:
        for _, node in part.holders + part.losers:
            part_nodes.add(node)
    above = merger.merge_above((track, node) for track, node in holders if node not in part_nodes)
    return above + merger.merge((track, node.comments) for track, node in entry.blanks)


def keep_losers(entry: ConfigEntry) -> list[str]:
    """Return the entry's values that lost, as comments."""
    return keep_as_comments((track.name, node.text()) for track, node in entry.losers)


def merge_container_comments(entry: ConfigEntry, merger: CommentMerger) -> ContainerComments:
    """Return the merged comments of the lists or mappings whose parts the entry unites."""
    openings = []
    closings = []
    for track, node in entry.holders:
        if not isinstance(node.data, str):
            openings.append((track, node.opening))
            closings.append((track, node.closing))
    return ContainerComments(merger.merge(openings), trim_end(merger.merge(closings)))


def format_classifier(key: str, body: Body[Node], nested: bool) -> str:
    """Return one classifier's entry of `devices` or `skip`.

    If `nested`, the value is a mapping with `driver` in it.
    """
    if not body.sources:
        return f"{spell_scalar(key)}: {{}}"
    if body.is_copy:
        return strip_comments(format_classifier(key, replace(body, is_copy=False), nested))
    if nested:
        return f"{spell_scalar(key)}:\n" + indent(
            format_classifier("driver", body, nested=False), 2
        )
    merger = CommentMerger(track for track, _ in body.sources)
    inner = merger.merge_inside(body.sources)
    _, node = body.sources[0]
    return "\n".join(
        [*merger.merge_above(body.sources), *inner.missing, node.text(key, inner.edits)]
    )


def _format_united(entry: ConfigEntry, merger: CommentMerger) -> list[str]:
    """Return `tags` or `metadata` with the parts of every file."""
    opening, closing = merge_container_comments(entry, merger)
    lines = []
    for part in entry.parts:
        lines += format_entry(part, merger)
    head = " ".join([f"{entry.name}:", *opening[:1]]).rstrip()

    _, first = entry.holders[0]
    if entry.name == "tags" and not first.is_block and not opening and not closing:
        tags = [line.removeprefix("- ") for line in lines]
        if all(map(_FLOW_SAFE.fullmatch, tags)):  # so they stay in the author's flow style
            return [f"{head} [{', '.join(tags)}]"]
    return [head, indent("\n".join(opening[1:] + lines + closing), 2)]
