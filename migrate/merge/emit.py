"""Lay out a merged trail as a new file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from migrate.conversion import Options
from migrate.merge.combine import MergedTrail
from migrate.merge.comments import CommentMerger, comments_above_marker, is_for_the_file, trim_end
from migrate.merge.config_text import format_classifier, format_entry
from migrate.merge.step_text import format_row, keep_unmatched_steps
from migrate.pairing.track import Body, Track
from migrate.source import Node, indent, join_paragraphs


def emit_trail(merged: MergedTrail, options: Options) -> str:
    """Return the text of the unified file, with LF line ends."""
    merger = CommentMerger(merged.tracks)
    header = _header_lines(merged.tracks, merger)
    config = _config_text(merged, merger, options)
    body = join_paragraphs([config, *_step_paragraphs(merged, merger, options)])
    footer = trim_end(merger.merge((track, track.trail.footer) for track in merged.tracks))
    return join_paragraphs(["\n".join([*header, body]), "\n".join(footer)]) + "\n"


def _header_lines(tracks: Sequence[Track], merger: CommentMerger) -> list[str]:
    """Return the comments that open the files, with a `---` among them if every file has one."""
    above_marker = []
    below_marker = []
    for track in tracks:
        above = comments_above_marker(track.document)
        if above is not None:
            above_marker.append((track, above))
            below_marker.append((track, track.trail.header[len(above) :]))
    if len(above_marker) == len(tracks):
        header = [*merger.merge(above_marker), "---", *merger.merge(below_marker)]
    else:
        header = merger.merge((track, track.trail.header) for track in tracks)

    # A directive such as `# yaml-language-server: ...` works only at the top.
    must_be_first = set()
    for track in tracks:
        if track.trail.header and is_for_the_file(track.trail.header[0]):
            must_be_first.add(track.trail.header[0])
    return sorted(header, key=lambda line: line not in must_be_first)


def _config_text(merged: MergedTrail, merger: CommentMerger, options: Options) -> str:
    """Return `config:` with its entries; only its comments, if it has no entry."""
    opening = merger.merge((track, track.trail.config_opening) for track in merged.tracks)
    lines = []
    for entry in merged.entries:
        lines += format_entry(entry, merger)
    lines += _keyed_lines("devices", merged.drivers, options, options.release.device_mappings)
    lines += _keyed_lines("skip", merged.skips, options, nested=False)
    lines += merged.config_notes
    lines += merger.merge((track, track.trail.config_closing) for track in merged.tracks)

    if merged.drivers or merged.skips or any(entry.holders for entry in merged.entries):
        head = " ".join(["config:", *opening[:1]])
        return head + "\n" + indent("\n".join(trim_end(opening[1:] + lines)), 2)
    lines = trim_end(opening + lines)
    if not merged.rows:  # a file without steps loads only if it has `config`
        lines.append("config: {}")
    return "\n".join(lines)


def _keyed_lines(
    name: str, keyed: Mapping[str, Body[Node]], options: Options, nested: bool
) -> list[str]:
    """Return `devices:` or `skip:` with its classifiers, or nothing if there are none."""
    if not keyed:
        return []
    lines = [f"{name}:"]
    for key in options.lineage.broad_first(keyed):
        lines.append(indent(format_classifier(key, keyed[key], nested), 2))
    return lines


def _step_paragraphs(merged: MergedTrail, merger: CommentMerger, options: Options) -> list[str]:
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
        return steps
    indented = [indent(step, 2) for step in steps]
    return [*before_trail, "trail:\n" + join_paragraphs(indented)]
