"""Lay out a merged trail as a new file, with text that is sliced from the files' own.

`step_text.py` does the steps. `amend.py` uses the same parts to add to an existing file.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from migrate.conversion import Options
from migrate.merge.combine import MergedTrail
from migrate.merge.comments import (
    CommentMerger,
    FileComments,
    comments_above_marker,
    is_for_the_file,
    strip_comments,
    trim_end,
)
from migrate.merge.config import ConfigEntry
from migrate.merge.step_text import format_row, keep_unmatched_steps
from migrate.merge.unused import UnusedValue, keep_as_comments
from migrate.pairing.track import Body, Track, list_holders
from migrate.source import Node, indent, join_paragraphs, spell_scalar

# A tag that means the same between `[` and `]` as on a line of its own.
_FLOW_SAFE = re.compile(r"[\w./-]+|\"[^\n#]*\"|'[^\n#]*'")


def emit_trail(merged: MergedTrail, options: Options) -> str:
    """Return the text of the unified file, with LF line ends."""
    merger = CommentMerger(merged.tracks)
    header = _format_header(merged.tracks, merger)
    config = _format_config(merged, merger, options)
    body = join_paragraphs([config, *_format_steps(merged, merger, options)])
    footers = {track: track.trail.footer for track in merged.tracks}
    footer = trim_end(merger.merge(footers))
    return join_paragraphs(["\n".join([*header, body]), "\n".join(footer)]) + "\n"


def _format_header(tracks: Sequence[Track], merger: CommentMerger) -> list[str]:
    """Return the comments that open the files, with a `---` among them if every file has one."""
    above_marker = {}
    below_marker = {}
    for track in tracks:
        above = comments_above_marker(track.document)
        if above is not None:
            above_marker[track] = above
            below_marker[track] = track.trail.header[len(above) :]
    if len(above_marker) == len(tracks):
        header = [*merger.merge(above_marker), "---", *merger.merge(below_marker)]
    else:
        header = merger.merge({track: track.trail.header for track in tracks})

    # A directive such as `# yaml-language-server: ...` works only at the top.
    must_be_first = set()
    for track in tracks:
        if track.trail.header and is_for_the_file(track.trail.header[0]):
            must_be_first.add(track.trail.header[0])
    return sorted(header, key=lambda line: line not in must_be_first)


def _format_config(merged: MergedTrail, merger: CommentMerger, options: Options) -> str:
    """Return `config:` with its entries; only its comments, if it has no entry."""
    opening = merger.merge({track: track.trail.config_opening for track in merged.tracks})
    lines = []
    for entry in merged.entries:
        lines += format_entry(entry, merger)
    lines += _format_keyed_setting(
        "devices", merged.drivers, options, options.release.device_mappings
    )
    lines += _format_keyed_setting("skip", merged.skips, options, nested=False)
    lines += merged.config_notes
    lines += merger.merge({track: track.trail.config_closing for track in merged.tracks})

    has_settings = any(entry.holders for entry in merged.entries)
    if has_settings or merged.drivers or merged.skips:
        head = " ".join(["config:", *opening[:1]])
        return head + "\n" + indent("\n".join(trim_end(opening[1:] + lines)), 2)
    lines = trim_end(opening + lines)
    if not merged.rows:  # a file without steps loads only if it has `config`
        lines.append("config: {}")
    return "\n".join(lines)


def _format_keyed_setting(
    name: str, keyed: Mapping[str, Body[Node]], options: Options, nested: bool
) -> list[str]:
    """Return `devices:` or `skip:` with its classifiers, or nothing if there are none."""
    if not keyed:
        return []
    lines = [f"{name}:"]
    for key in options.lineage.broad_first(keyed):
        lines.append(indent(format_classifier(key, keyed[key], nested), 2))
    return lines


def _format_steps(merged: MergedTrail, merger: CommentMerger, options: Options) -> list[str]:
    """Return `trailhead:` and `trail:`. Unmatched steps are comments, in the place they had."""
    unmatched: dict[int, list[str]] = {}  # by the index of the row that follows
    for stretch in merged.unmatched:
        lines = keep_unmatched_steps(stretch.track, stretch.steps)
        unmatched.setdefault(stretch.index, []).extend(lines)

    before_trail: list[str] = []
    steps: list[str] = []
    for index, row in enumerate(merged.rows):
        section = before_trail if row.is_head else steps
        if index in unmatched:
            section.append("\n".join(unmatched[index]))
        section.append(format_row(row, merger, options.lineage))
    if len(merged.rows) in unmatched:
        steps.append("\n".join(unmatched[len(merged.rows)]))
    if not merged.rows:
        return steps  # only comments
    indented = [indent(step, 2) for step in steps]
    return [*before_trail, "trail:\n" + join_paragraphs(indented)]


# The entries of the config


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
        lines += inner.missing
        lines.append(entry.holders[0].node.text(entry.name, inner.edits))
    return lines + keep_losers(entry)


def merge_entry_comments(entry: ConfigEntry, merger: CommentMerger) -> list[str]:
    """Return the comments above the entry, and those of its keys that have no value."""
    holders = entry.holders + entry.losers + entry.blanks
    # `source: HANDWRITTEN` is itself a part of `metadata`, and its comments go with that part.
    for part in entry.parts:
        for holder in part.holders + part.losers:
            if holder in holders:
                holders.remove(holder)
    inside_blanks = []
    for track, node in entry.blanks:
        inside_blanks.append(FileComments(track, node.comments))
    return merger.merge_above(holders) + merger.merge_list(inside_blanks)


def keep_losers(entry: ConfigEntry) -> list[str]:
    """Return the entry's values that lost, as comments."""
    values = []
    for track, node in entry.losers:
        values.append(UnusedValue(track.name, node.text()))
    return keep_as_comments(values)


def merge_container_comments(entry: ConfigEntry, merger: CommentMerger) -> ContainerComments:
    """Return the merged comments of the lists or mappings whose parts the entry unites."""
    openings = []
    closings = []
    for track, node in entry.holders:
        if not isinstance(node.data, str):
            openings.append(FileComments(track, node.opening))
            closings.append(FileComments(track, node.closing))
    return ContainerComments(merger.merge_list(openings), trim_end(merger.merge_list(closings)))


def format_classifier(key: str, body: Body[Node], nested: bool) -> str:
    """Return one classifier's entry of `devices` or `skip`.

    If `nested`, the value is a mapping with `driver` in it.
    """
    if not body.sources:
        return f"{spell_scalar(key)}: {{}}"
    if body.is_copy:
        return strip_comments(format_classifier(key, replace(body, is_copy=False), nested))
    if nested:
        driver = format_classifier("driver", body, nested=False)
        return f"{spell_scalar(key)}:\n" + indent(driver, 2)
    merger = CommentMerger(body.sources)
    holders = list_holders(body.sources)
    inner = merger.merge_inside(holders)
    lines = merger.merge_above(holders) + inner.missing
    lines.append(holders[0].node.text(key, inner.edits))
    return "\n".join(lines)


def _format_united(entry: ConfigEntry, merger: CommentMerger) -> list[str]:
    """Return `tags` or `metadata` with the parts of every file."""
    opening, closing = merge_container_comments(entry, merger)
    lines = []
    for part in entry.parts:
        lines += format_entry(part, merger)
    head = " ".join([f"{entry.name}:", *opening[:1]]).rstrip()

    was_in_flow_style = not entry.holders[0].node.is_block
    if entry.name == "tags" and was_in_flow_style and not opening and not closing:
        tags = [line.removeprefix("- ") for line in lines]
        if all(map(_FLOW_SAFE.fullmatch, tags)):
            return [f"{head} [{', '.join(tags)}]"]
    return [head, indent("\n".join(opening[1:] + lines + closing), 2)]
