"""Line up the steps of any number of files by content, in as few rows as is safe."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice, permutations

from migrate.merge.alignment.matching import gaps, identities, match
from migrate.merge.track import Row, Track

_STEPS_TO_RETRY = 20_000  # bounds the work spent on other orders of the files


def align(tracks: Sequence[Track]) -> list[Row]:
    """Each track's steps stay in order. Unmatched ones follow the order of the tracks."""
    rows = _one_by_one(tracks)
    if len(tracks) < 3 or not _wasteful(rows, tracks):
        return rows
    # Two files leave the order of their unmatched steps open, and a third may need the other one.
    best = min(map(_one_by_one, _other_orders(tracks)), key=_cost)
    return _in_order(best, tracks) if _cost(best) < _cost(rows) else rows


def _one_by_one(tracks: Sequence[Track]) -> list[Row]:
    rows: list[Row] = []
    for track in tracks:
        steps = track.steps
        pairs = match(rows, steps) if rows else []
        for i, j in pairs:
            rows[i].members[track] = steps[j]
        if len(pairs) < len(steps):
            merged: list[Row] = []
            for open_rows, open_steps in gaps(pairs, len(rows), len(steps)):
                merged += rows[open_rows.start : open_rows.stop]
                merged += [Row({track: steps[j]}) for j in open_steps]
                merged += rows[open_rows.stop : open_rows.stop + 1]
            rows = merged
    return rows


def _wasteful(rows: Sequence[Row], tracks: Sequence[Track]) -> bool:
    """Whether some step stands in more rows than any one file has it."""
    if len(rows) == max(len(track.steps) for track in tracks):
        return False
    needed: Counter[Hashable] = Counter()
    for track in tracks:
        needed |= Counter(identities(step)[0] for step in track.steps)
    used = Counter(
        name for row in rows for name in {identities(step)[0] for step in row.members.values()}
    )
    return used != needed


def _other_orders(tracks: Sequence[Track]) -> Iterator[Sequence[Track]]:
    yield sorted(tracks, key=lambda track: -len(track.steps))
    rotations = ([*tracks[at:], *tracks[:at]] for at in range(1, len(tracks)))
    orders = permutations(tracks) if len(tracks) <= 4 else rotations
    yield from islice(orders, _STEPS_TO_RETRY // sum(len(track.steps) for track in tracks))


def _cost(rows: Sequence[Row]) -> tuple[int, int]:
    return len(rows), sum(len({step.text for step in row.members.values()}) for row in rows)


def _in_order(rows: Sequence[Row], tracks: Sequence[Track]) -> list[Row]:
    """Again and again, the next row of the first track that no other track holds back."""
    waiting = {track: [row for row in reversed(rows) if track in row.members] for track in tracks}
    ordered = []
    for _ in rows:
        row = next(
            stack[-1]
            for stack in waiting.values()
            if stack and all(waiting[track][-1] is stack[-1] for track in stack[-1].members)
        )
        row.members = {track: row.members[track] for track in tracks if track in row.members}
        for track in row.members:
            waiting[track].pop()
        ordered.append(row)
    return ordered
