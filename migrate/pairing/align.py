"""Line up the steps of any number of files by content, in as few rows as is safe."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice, permutations

from migrate.pairing.comparer import StepComparer
from migrate.pairing.matching import match
from migrate.pairing.subsequence import gaps
from migrate.pairing.track import Row, Track

_STEPS_TO_RETRY = 20_000  # bounds the work spent on other orders of the files


def align(tracks: Sequence[Track], judge: StepComparer) -> list[Row]:
    """Line up the tracks' steps in rows.

    Each track's steps stay in order. Unmatched ones follow the order of the tracks.
    """
    rows = _one_by_one(tracks, judge)
    if len(tracks) < 3 or len(rows) == max(len(track.steps) for track in tracks):
        return rows
    best = rows
    if _wasteful(rows, tracks, judge):
        # Two files leave the order of their unmatched steps open, and a third may need the other.
        best = min(
            [rows, *(_one_by_one(order, judge) for order in _other_orders(tracks))], key=_cost
        )
    if _is_reworded(best):
        # A later file's wording may be the link between two that were too unlike to join.
        for track in tracks:
            best = min(best, _added(_without(best, track), track, judge), key=len)
    return rows if best is rows else _in_order(best, tracks)


def _one_by_one(tracks: Sequence[Track], judge: StepComparer) -> list[Row]:
    rows: list[Row] = []
    for track in tracks:
        rows = _added(rows, track, judge)
    return rows


def _added(rows: list[Row], track: Track, judge: StepComparer) -> list[Row]:
    """The rows, which gain the track's steps, and new ones for the steps that match none."""
    steps = track.steps
    pairs = match(rows, steps, judge) if rows else []
    for i, j in pairs:
        rows[i].members[track] = steps[j]
    if len(pairs) == len(steps):
        return rows
    merged: list[Row] = []
    for open_rows, open_steps in gaps(pairs, len(rows), len(steps)):
        merged += rows[open_rows.start : open_rows.stop]
        merged += [Row({track: steps[j]}) for j in open_steps]
        merged += rows[open_rows.stop : open_rows.stop + 1]
    return merged


def _without(rows: Sequence[Row], track: Track) -> list[Row]:
    rest = ({t: step for t, step in row.members.items() if t is not track} for row in rows)
    return [Row(members) for members in rest if members]


def _is_reworded(rows: Sequence[Row]) -> bool:
    """Whether a row has several wordings, and a neighbour that it shares no file with."""
    return any(
        one.members.keys().isdisjoint(other.members)
        and any(len({step.text for step in row.members.values()}) > 1 for row in (one, other))
        for at, one in enumerate(rows)
        for other in rows[at + 1 : at + 4]
    )


def _wasteful(rows: Sequence[Row], tracks: Sequence[Track], judge: StepComparer) -> bool:
    """Whether some step stands in more rows than any one file has it."""
    needed: Counter[Hashable] = Counter()
    for track in tracks:
        needed |= Counter(judge.identities(step)[0] for step in track.steps)
    used = Counter(
        name for row in rows for name in {judge.identities(s)[0] for s in row.members.values()}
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
    """The rows in the order of the tracks.

    Again and again, it takes the next row of the first track that no other track holds back.
    """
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
