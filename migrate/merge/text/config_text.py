"""The text of the merged `config`."""

from __future__ import annotations

import re
from collections.abc import Mapping

from migrate.merge.config import Entry
from migrate.merge.text.remarks import CommentMerger, kept, trimmed
from migrate.pairing.track import Body
from migrate.source import Node, indent, scalar

_FLOW_SAFE = re.compile(r"[\w./-]+|\"[^\n#]*\"|'[^\n#]*'")


def entry_lines(entry: Entry, merger: CommentMerger) -> list[str]:
    """The entry with its comments. Only those, if nothing of it has a place."""
    lines = entry_remarks(entry, merger)
    if entry.united:
        lines += _united(entry, merger)
    elif entry.holders:
        extra, labels = merger.shared(entry.holders)
        lines += [*extra, entry.holders[0][1].text(entry.name, labels)]
    return lines + entry_losers(entry)


def entry_remarks(entry: Entry, merger: CommentMerger) -> list[str]:
    """The comments above the entry, and those of the keys that go without a value."""
    holders = [*entry.holders, *entry.losers, *entry.blanks]
    if not any(node.source.starts for _, node in holders):
        return []
    whole = {node for part in entry.united for _, node in (*part.holders, *part.losers)}
    above = merger.merged((track, node.above) for track, node in holders if node not in whole)
    return above + merger.merged((track, node.comments) for track, node in entry.blanks)


def entry_losers(entry: Entry) -> list[str]:
    return kept((track.name, node.text()) for track, node in entry.losers)


def container_remarks(entry: Entry, merger: CommentMerger) -> tuple[list[str], list[str]]:
    """The comments that open and close the files' `tags`, `metadata` or `source`."""
    containers = [(track, node) for track, node in entry.holders if not isinstance(node.data, str)]
    opening = merger.merged((track, node.opening) for track, node in containers)
    return opening, trimmed(merger.merged((track, node.closing) for track, node in containers))


def keyed_text(name: str, keyed: Mapping[str, Body[Node]], keys: list[str], nested: bool) -> str:
    """`devices:` or `skip:`, with its classifiers in the order of `keys`."""
    return f"{name}:\n" + indent("\n".join(key_text(key, keyed[key], nested) for key in keys), 2)


def key_text(key: str, body: Body[Node], nested: bool) -> str:
    """One classifier's entry of `devices` or `skip`.

    If `nested`, the value is a mapping with `driver` in it.
    """
    if not body.sources:
        return f"{scalar(key)}: {{}}"
    merger = CommentMerger(track for track, _ in body.sources)
    extra, labels = merger.shared(body.sources)
    above = [*merger.merged((track, node.above) for track, node in body.sources), *extra]
    text = "\n".join((*above, body.sources[0][1].text("driver" if nested else key, labels)))
    return f"{scalar(key)}:\n{indent(text, 2)}" if nested else text


def _united(entry: Entry, merger: CommentMerger) -> list[str]:
    opening, closing = container_remarks(entry, merger)
    lines = [line for part in entry.united for line in entry_lines(part, merger)]
    head = " ".join((f"{entry.name}:", *opening[:1])).rstrip()
    tags = [line.removeprefix("- ") for line in lines]
    in_flow = entry.name == "tags" and not entry.holders[0][1].is_block
    if in_flow and not opening and not closing and all(map(_FLOW_SAFE.fullmatch, tags)):
        return [f"{head} [{', '.join(tags)}]"]
    return [head, indent("\n".join((*opening[1:], *lines, *closing)), 2)]
