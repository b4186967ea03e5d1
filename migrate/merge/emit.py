"""Lay out a merged trail as a new file."""

from __future__ import annotations

from collections.abc import Iterator

from migrate.conversion import Options
from migrate.merge.config_text import entry_lines, keyed_text
from migrate.merge.merged import Merged
from migrate.merge.remarks import Chorus, trimmed
from migrate.merge.step_text import as_written, row_text
from migrate.source import indent, paragraphs


def emit(merged: Merged, options: Options) -> str:
    """With LF line ends."""
    chorus = Chorus(merged.tracks)
    trails = [(track, track.trail) for track in merged.tracks]
    blocks = list(_step_blocks(merged, chorus, options))
    in_head = next((at + 1 for at, (is_head, _) in enumerate(blocks) if is_head), 0)
    head, steps = ([text for _, text in part] for part in (blocks[:in_head], blocks[in_head:]))
    if merged.rows:
        steps = ["trail:\n" + indent(paragraphs(steps), 2)]
    body = paragraphs([_config(merged, chorus, options), *head, *steps])
    header = chorus.merged((track, trail.header) for track, trail in trails)
    footer = trimmed(chorus.merged((track, trail.footer) for track, trail in trails))
    return paragraphs(["\n".join((*header, body)), "\n".join(footer)]) + "\n"


def _step_blocks(merged: Merged, chorus: Chorus, options: Options) -> Iterator[tuple[bool, str]]:
    """Each row's text, whether it is the trailhead, and the comments between the rows."""
    leftovers: dict[int, list[str]] = {}
    for leftover in merged.leftovers:
        leftovers.setdefault(leftover.index, []).extend(as_written(leftover.track, leftover.steps))
    for index, row in enumerate([*merged.rows, None]):
        if index in leftovers:
            yield False, "\n".join(leftovers[index])
        if row:
            yield row.is_head, row_text(row, chorus, options.lineage)


def _config(merged: Merged, chorus: Chorus, options: Options) -> str:
    opening = chorus.merged((track, track.trail.config_opening) for track in merged.tracks)
    lines = [line for entry in merged.entries for line in entry_lines(entry, chorus)]
    for name, keyed in (("devices", merged.drivers), ("skip", merged.skips)):
        if keyed:
            nested = name == "devices" and options.newer_target
            lines.append(keyed_text(name, keyed, options.lineage.broad_first(keyed), nested))
    lines += merged.config_notes
    lines += chorus.merged((track, track.trail.config_closing) for track in merged.tracks)
    if merged.drivers or merged.skips or any(entry.holders for entry in merged.entries):
        inner = indent("\n".join(trimmed([*opening[1:], *lines])), 2)
        return " ".join(("config:", *opening[:1])) + "\n" + inner
    # A file without steps loads only if it has `config`.
    return "\n".join(trimmed([*opening, *lines]) + ([] if merged.rows else ["config: {}"]))
