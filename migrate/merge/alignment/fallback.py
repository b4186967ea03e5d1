"""`blaze.yaml` beside device files: what it may add, and whether its devices notice a change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from migrate.conversion import Options
from migrate.lineage import Lineage
from migrate.merge.alignment.judge import Judge, prompt
from migrate.merge.alignment.matching import match
from migrate.merge.alignment.subsequence import gaps
from migrate.merge.alignment.wording import word
from migrate.merge.track import Row, Track
from migrate.model.step import Step


@dataclass(slots=True)
class Unmatched:
    """Steps of a generic file that stay as a comment, before the row at `index`."""

    track: Track
    index: int
    steps: list[Step] = field(default_factory=list)


def lend_wording(fallback: Track, track: Track, judge: Judge) -> None:
    """A `- tools:` item that alone stands where one of the fallback's steps does is that step."""
    steps, lenders = track.all_steps, fallback.all_steps
    if all(step.text for step in steps):
        return
    rows = [Row({track: step}) for step in steps]
    for mine, theirs in gaps(match(rows, lenders, judge, binding=False), len(steps), len(lenders)):
        if len(mine) == len(theirs) == 1:
            step, lender = steps[mine[0]], lenders[theirs[0]]
            fits = step is not track.head or lender.kind == "step"
            if step.origin == "tools" and lender.wording and fits:
                step.kind, step.text = lender.kind, lender.text


def attach(track: Track, rows: list[Row], judge: Judge) -> list[Unmatched]:
    """Make the file's steps members of `rows`, the trailhead's among them. Returns the rest."""
    steps = track.all_steps
    heads = int(bool(rows and rows[0].is_head and track.head))
    found = match(rows[heads:], steps[heads:], judge, binding=False)
    pairs = [(0, 0)] * heads + [(i + heads, j + heads) for i, j in found]
    for i, j in pairs:
        rows[i].members[track] = steps[j]
    return [
        Unmatched(track, open_rows.stop, [steps[j] for j in open_steps])
        for open_rows, open_steps in gaps(pairs, len(rows), len(steps))
        if open_steps
    ]


def may_extend(
    track: Track,
    rows: Sequence[Row],
    unmatched: Sequence[Unmatched],
    binding: Sequence[Track],
    options: Options,
) -> bool:
    """Whether, with its own steps added, the fallback's devices would run just what they ran."""
    if any(step.recording for stretch in unmatched for step in stretch.steps):
        return False
    if unmatched[0].index == 0 and rows and rows[0].is_head:
        return False
    for row in rows:
        if (step := row.members.get(track)) is None:
            return False
        word(row, binding, options)
        if step.recording:
            if not _can_be_keyed(track, row, binding, options.lineage):
                return False
        elif prompt(step) != (row.kind, row.text, row.budget):
            return False
    return True


def extended(rows: Sequence[Row], unmatched: Sequence[Unmatched]) -> Iterator[Row]:
    before = {stretch.index: stretch for stretch in unmatched}
    for index in range(len(rows) + 1):
        if stretch := before.get(index):
            track = stretch.track
            for step in stretch.steps:
                yield Row({track: step}, is_head=step is track.head and bool(rows))
        yield from rows[index : index + 1]


def _can_be_keyed(fallback: Track, row: Row, binding: Sequence[Track], lineage: Lineage) -> bool:
    for track in binding:
        step = row.members.get(track)
        for key in track.keys:
            inherits = step and not step.recording and lineage.winner(fallback.keys, key)
            if inherits or key in fallback.keys:
                return False
    return bool(fallback.keys)
