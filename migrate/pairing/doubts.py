"""Find the steps that may be one and were left apart, and make each pair a question."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, groupby
from typing import NamedTuple

from migrate.findings import Finding, Question
from migrate.ledger import Ledger
from migrate.model.trail import Step
from migrate.pairing.comparer import StepComparer
from migrate.pairing.fallback import Unmatched
from migrate.pairing.matching import find_doubtful
from migrate.pairing.track import Row, Track
from migrate.pairing.wording import quote_both

_QUOTED_CHARACTERS = 120  # the user decides by these texts, so they get more room than usual


class _Doubt(NamedTuple):
    """Two steps that may be one. The finding stands at the first."""

    track: Track
    step: Step
    other_track: Track
    other_step: Step


def report_doubts(
    rows: Sequence[Row],
    tracks: Sequence[Track],
    unmatched: Sequence[Unmatched],
    comparer: StepComparer,
    ledger: Ledger,
) -> set[Step]:
    """Warn of each pair of steps that may be one, and return those steps.

    `tracks` are the binding ones.
    """
    doubts = list(_find_between_devices(rows, tracks, comparer))
    for stretch in unmatched:
        doubts += _find_for_generic(rows, stretch, comparer)

    asked: set[Step] = set()
    for doubt in doubts:
        ledger.findings.append(_build_finding(doubt, comparer))
        asked.update((doubt.step, doubt.other_step))
    return asked


def _build_finding(doubt: _Doubt, comparer: StepComparer) -> Finding:
    """Return the `possible-match` finding, with the question that `review` asks."""
    track, step, other_track, other_step = doubt
    names = comparer.get_name(step), comparer.get_name(other_step)
    mine, theirs = quote_both(*names, limit=_QUOTED_CHARACTERS)
    message = (
        f"{mine} may be the same step as {theirs} in {other_track.name}. Answer with "
        "`trail-migrate review` before you convert, or list the two under `same` or `apart`."
    )
    calls = _show_calls(track, step, comparer), _show_calls(other_track, other_step, comparer)
    found = step.node.finding("possible-match", message)
    return replace(found, question=Question(names, calls))


def _find_between_devices(
    rows: Sequence[Row], tracks: Sequence[Track], comparer: StepComparer
) -> Iterator[_Doubt]:
    """Yield the doubts in each stretch of rows between two that every file has."""
    if len(tracks) < 2 or all(len(track.all_steps) == len(rows) for track in tracks):
        return
    every_track = set(tracks)

    def is_complete(row: Row) -> bool:
        return row.is_head or every_track.issubset(row.members)

    for complete, group in groupby(rows, is_complete):
        stretch = list(group)
        if not complete and len(stretch) > 1:
            yield from _find_in_stretch(stretch, tracks, comparer)


def _find_in_stretch(
    rows: Sequence[Row], tracks: Sequence[Track], comparer: StepComparer
) -> Iterator[_Doubt]:
    """Yield the doubts among rows that each lack some file: at most one for any two rows."""
    asked = set()
    for track, other in combinations(_list_distinct_tracks(rows, tracks, comparer), 2):
        for mine, theirs in _find_doubtful_rows(rows, track, other, comparer):
            first, last = sorted((mine, theirs))
            if (first, last) in asked or not _could_join(rows[first : last + 1], comparer):
                continue
            asked.add((first, last))
            step, other_step = rows[mine].members[track], rows[theirs].members[other]
            if track.role == "existing":
                # The finding goes in the legacy file, since editing trail.yaml will move its lines.
                yield _Doubt(other, other_step, track, step)
            else:
                yield _Doubt(track, step, other, other_step)


def _list_distinct_tracks(
    rows: Sequence[Row], tracks: Sequence[Track], comparer: StepComparer
) -> list[Track]:
    """Return the first of each set of tracks that say and do the same in these rows."""
    distinct: dict[Hashable, Track] = {}
    for track in tracks:
        steps = []
        for at, row in enumerate(rows):
            if track in row.members:
                steps.append((at, comparer.get_evidence(row.members[track])))
        distinct.setdefault(tuple(steps), track)
    return list(distinct.values())


def _find_doubtful_rows(
    rows: Sequence[Row], track: Track, other: Track, comparer: StepComparer
) -> Iterator[tuple[int, int]]:
    """Yield the index of a row with only `track`, and of one with only `other` that may be it."""

    def has_both(at: int) -> bool:
        return track in rows[at].members and other in rows[at].members

    for both, group in groupby(range(len(rows)), has_both):
        if both:
            continue
        mine, theirs = [], []
        for at in group:
            if track in rows[at].members:
                mine.append(at)
            elif other in rows[at].members:
                theirs.append(at)
        if not mine or not theirs:
            continue
        my_rows = [rows[at] for at in mine]
        their_steps = [rows[at].members[other] for at in theirs]
        for i, j in find_doubtful(my_rows, their_steps, comparer):
            yield mine[i], theirs[j]


def _could_join(rows: Sequence[Row], comparer: StepComparer) -> bool:
    """Return whether a "yes" would make the first row and the last one row.

    It would not if some file, or a chain of files, runs the one before the other.
    """
    first, *between, last = rows
    after_first = set(first.members)  # the files whose next step must come after `first`
    for row in between:
        if not after_first.isdisjoint(row.members):
            after_first.update(row.members)
    if not after_first.isdisjoint(last.members):
        return False
    return all(comparer.measure_fit(first, step).is_undecided for step in last.members.values())


def _find_for_generic(
    rows: Sequence[Row], unmatched: Unmatched, comparer: StepComparer
) -> Iterator[_Doubt]:
    """Yield the doubts between a generic file's unmatched steps and the rows in their place."""
    start = unmatched.index
    while start > 0 and unmatched.track not in rows[start - 1].members:
        start -= 1
    gap = rows[start : unmatched.index]
    if not gap:
        return
    for i, j in find_doubtful(gap, unmatched.steps, comparer):
        row, step = gap[i], unmatched.steps[j]
        if comparer.measure_fit(row, step).is_undecided:
            first_track = next(iter(row.members))
            yield _Doubt(unmatched.track, step, first_track, row.members[first_track])


def _show_calls(track: Track, step: Step, comparer: StepComparer) -> str:
    """Return what `review` shows of a step: the device's name, and below it the calls."""
    name = track.name
    if track.role == "device" and track.keys:
        name = track.keys[0]

    texts = []
    if step.recording and step.recording.calls:
        texts.append(step.recording.text())
    elif step.recording:
        texts.append("[]")
    else:
        for body in comparer.written.get(step, {}).values():
            if body.written and body.value:
                texts.append(body.written.text())
    if not texts:
        texts.append("# no recording: the LLM runs it")
    return "\n".join([name, *texts])
