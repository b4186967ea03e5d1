"""Line up the steps of any number of files by content, in as few rows as is safe.

The files are added one at a time. With three or more, the result can depend on their order, so
other orders are tried where there are signs that one would do better.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import permutations

from migrate.model.trail import Step
from migrate.pairing.comparer import StepComparer
from migrate.pairing.matching import match
from migrate.pairing.subsequence import find_gaps
from migrate.pairing.track import Row, Track

_STEPS_TO_RETRY = 20_000  # bounds the work spent on other orders of the files
_MOST_TRACKS_TO_PERMUTE = 4  # four files have 24 orders, but five have 120
_NEARBY_ROWS = 3  # how far apart two rows may be that a third wording could link


def align(tracks: Sequence[Track], comparer: StepComparer) -> list[Row]:
    """Line up the tracks' steps in rows.

    Each track's steps stay in order. Unmatched ones follow the order of the tracks.
    """
    rows = _add_in_turn(tracks, comparer)
    if len(tracks) < 3:
        return rows
    longest_track = max(len(track.steps) for track in tracks)
    if len(rows) == longest_track:  # no order can give fewer rows
        return rows

    best = rows
    if _has_needless_repeats(rows, tracks, comparer):
        # Two files leave the order of their unmatched steps open, and a third may need the other
        # one: A, B and BA give ABA in this order, but BA if the last file goes first.
        for order in _list_other_orders(tracks):
            candidate = _add_in_turn(order, comparer)
            if _measure_cost(candidate) < _measure_cost(best):
                best = candidate
    if _may_have_missed_a_link(best):
        # "Pay" and "Place the order" may be too unlike to join until a later file brings "Pay for
        # the order". So each file is taken out, and added again last.
        for track in _list_uniquely_worded(tracks):
            candidate = _add_track(_remove_track(best, track), track, comparer)
            if len(candidate) < len(best):
                best = candidate
    if best is rows:
        return rows
    return _restore_order(best, tracks)


def _add_in_turn(tracks: Sequence[Track], comparer: StepComparer) -> list[Row]:
    rows: list[Row] = []
    for track in tracks:
        rows = _add_track(rows, track, comparer)
    return rows


def _add_track(rows: list[Row], track: Track, comparer: StepComparer) -> list[Row]:
    """Put the track's steps into the rows, and return those with new ones for unmatched steps."""
    steps = track.steps
    if not rows:
        return [Row({track: step}) for step in steps]
    pairs = match(rows, steps, comparer)
    for i, j in pairs:
        rows[i].members[track] = steps[j]
    if len(pairs) == len(steps):
        return rows

    merged: list[Row] = []
    for open_rows, open_steps in find_gaps(pairs, len(rows), len(steps)):
        merged += rows[open_rows.start : open_rows.stop]
        for j in open_steps:
            merged.append(Row({track: steps[j]}))
        if open_rows.stop < len(rows):
            merged.append(rows[open_rows.stop])  # the paired row that ends the gap
    return merged


def _remove_track(rows: Sequence[Row], track: Track) -> list[Row]:
    """Return copies of the rows without the track's steps."""
    remaining = []
    for row in rows:
        members = row.members.copy()
        members.pop(track, None)
        if members:
            remaining.append(Row(members))
    return remaining


def _has_needless_repeats(
    rows: Sequence[Row], tracks: Sequence[Track], comparer: StepComparer
) -> bool:
    """Return whether some step stands in more rows than any one file has it."""
    needed: Counter[Hashable] = Counter()
    for track in tracks:
        needed |= _count_steps(track.steps, comparer)  # `|` keeps the higher count of each
    used: Counter[Hashable] = Counter()
    for row in rows:
        in_row = _count_steps(row.members.values(), comparer)
        used.update(in_row.keys())  # a row counts once, however many files have it
    return used != needed


def _count_steps(steps: Iterable[Step], comparer: StepComparer) -> Counter[Hashable]:
    """Count the steps by their first identity, so that equal ones count together."""
    return Counter(comparer.list_identities(step)[0] for step in steps)


def _list_other_orders(tracks: Sequence[Track]) -> list[Sequence[Track]]:
    """Return the orders to try: the longest file first, and then as many as the budget allows.

    A few files are tried in every order, and many only in each rotation.
    """
    longest_first = sorted(tracks, key=lambda track: len(track.steps), reverse=True)
    others: list[Sequence[Track]] = []
    if len(tracks) <= _MOST_TRACKS_TO_PERMUTE:
        others += permutations(tracks)
    else:
        for start in range(1, len(tracks)):
            others.append([*tracks[start:], *tracks[:start]])
    steps_per_order = sum(len(track.steps) for track in tracks)
    affordable = _STEPS_TO_RETRY // steps_per_order
    return [longest_first, *others[:affordable]]


def _measure_cost(rows: Sequence[Row]) -> tuple[int, int]:
    """Return what to minimise: first the number of rows, then the wordings within them."""
    return len(rows), sum(map(_count_wordings, rows))


def _count_wordings(row: Row) -> int:
    return len({step.text for step in row.members.values()})


def _may_have_missed_a_link(rows: Sequence[Row]) -> bool:
    """Return whether a row has several wordings, and a neighbour that it shares no file with."""
    for at, row in enumerate(rows):
        for neighbour in rows[at + 1 : at + 1 + _NEARBY_ROWS]:
            if not row.members.keys().isdisjoint(neighbour.members):
                continue
            if _count_wordings(row) > 1 or _count_wordings(neighbour) > 1:
                return True
    return False


def _list_uniquely_worded(tracks: Sequence[Track]) -> list[Track]:
    """Return the tracks that are worth adding again.

    Of many tracks, one that has the same texts as an earlier one is left out, to save time.
    """
    if len(tracks) <= _MOST_TRACKS_TO_PERMUTE:
        return list(tracks)
    by_texts: dict[tuple[str, ...], Track] = {}
    for track in tracks:
        texts = tuple(step.text for step in track.steps)
        by_texts.setdefault(texts, track)
    return list(by_texts.values())


def _restore_order(rows: Sequence[Row], tracks: Sequence[Track]) -> list[Row]:
    """Return the rows, and order their members, as if the tracks had been added in turn."""
    waiting: dict[Track, list[Row]] = {}  # each track's rows, with the next one last
    for track in tracks:
        waiting[track] = [row for row in reversed(rows) if track in row.members]
    ordered: list[Row] = []
    while len(ordered) < len(rows):
        row = _find_next_row(waiting)
        members = {}
        for track in tracks:
            if track in row.members:
                members[track] = row.members[track]
                waiting[track].pop()
        row.members = members
        ordered.append(row)
    return ordered


def _find_next_row(waiting: dict[Track, list[Row]]) -> Row:
    """Return the next row of the first track for which no other track has an earlier step."""
    for stack in waiting.values():
        if not stack:
            continue
        row = stack[-1]
        if all(waiting[track][-1] is row for track in row.members):
            return row
    raise AssertionError("The rows keep each track's order, so one of them is always next.")
