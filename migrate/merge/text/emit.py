"""Lay out a merged trail as a new file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from migrate.conversion import Options
from migrate.merge.merged import Merged
from migrate.merge.text.config_text import entry_lines, keyed_text
from migrate.merge.text.directives import is_for_the_file
from migrate.merge.text.remarks import CommentMerger, above_marker, trimmed
from migrate.merge.text.step_text import as_written, row_text
from migrate.pairing.track import Track
from migrate.source import indent, paragraphs


def emit(merged: Merged, options: Options) -> str:
    """The text of the unified file, with LF line ends."""
    merger = CommentMerger(merged.tracks)
    trails = [(track, track.trail) for track in merged.tracks]
    blocks = list(_step_blocks(merged, merger, options))
    in_head = next((at + 1 for at, (is_head, _) in enumerate(blocks) if is_head), 0)
    head, steps = ([text for _, text in part] for part in (blocks[:in_head], blocks[in_head:]))
    if merged.rows:
        steps = ["trail:\n" + indent(paragraphs(steps), 2)]
    body = paragraphs([_config(merged, merger, options), *head, *steps])
    header = _header(merged.tracks, merger)
    footer = trimmed(merger.merged((track, trail.footer) for track, trail in trails))
    return paragraphs(["\n".join((*header, body)), "\n".join(footer)]) + "\n"


def _header(tracks: Sequence[Track], merger: CommentMerger) -> list[str]:
    """The comments that open the files, and among them the `---` that each of them has."""
    above = [(track, above_marker(track.document)) for track in tracks]
    if all(lines is not None for _, lines in above):
        below = ((track, track.trail.header[len(lines or ()) :]) for track, lines in above)
        header = [
            *merger.merged((t, lines or ()) for t, lines in above),
            "---",
            *merger.merged(below),
        ]
    else:
        header = merger.merged((track, track.trail.header) for track in tracks)
    firsts = {line for t in tracks for line in t.trail.header[:1] if is_for_the_file(line)}
    return sorted(header, key=lambda line: line not in firsts)


def _step_blocks(
    merged: Merged, merger: CommentMerger, options: Options
) -> Iterator[tuple[bool, str]]:
    """Each row's text, whether it is the trailhead, and the comments between the rows."""
    unmatched: dict[int, list[str]] = {}
    for stretch in merged.unmatched:
        unmatched.setdefault(stretch.index, []).extend(as_written(stretch.track, stretch.steps))
    for index, row in enumerate([*merged.rows, None]):
        if index in unmatched:
            yield False, "\n".join(unmatched[index])
        if row:
            yield row.is_head, row_text(row, merger, options.lineage)


def _config(merged: Merged, merger: CommentMerger, options: Options) -> str:
    opening = merger.merged((track, track.trail.config_opening) for track in merged.tracks)
    lines = [line for entry in merged.entries for line in entry_lines(entry, merger)]
    for name, keyed in (("devices", merged.drivers), ("skip", merged.skips)):
        if keyed:
            nested = name == "devices" and options.release.device_mappings
            lines.append(keyed_text(name, keyed, options.lineage.broad_first(keyed), nested))
    lines += merged.config_notes
    lines += merger.merged((track, track.trail.config_closing) for track in merged.tracks)
    if merged.drivers or merged.skips or any(entry.holders for entry in merged.entries):
        inner = indent("\n".join(trimmed([*opening[1:], *lines])), 2)
        return " ".join(("config:", *opening[:1])) + "\n" + inner
    # A file without steps loads only if it has `config`.
    return "\n".join(trimmed([*opening, *lines]) + ([] if merged.rows else ["config: {}"]))
