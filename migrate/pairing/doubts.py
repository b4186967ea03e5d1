"""Find the steps that may be one and were left apart, and make each pair a question."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, groupby

from migrate.findings import Question
from migrate.ledger import Ledger
from migrate.model.step import Step
from migrate.pairing.comparer import StepComparer
from migrate.pairing.fallback import Unmatched
from migrate.pairing.subsequence import Pair
from migrate.pairing.track import Row, Track
from migrate.pairing.wording import excerpts

Side = tuple[Track, Step]


def report_doubts(
    rows: Sequence[Row],
    tracks: Sequence[Track],
    unmatched: Sequence[Unmatched],
    judge: StepComparer,
    ledger: Ledger,
) -> set[Step]:
    """Warn of each pair of steps that may be the same.

    `tracks` are the binding ones. Returns the steps that it asked about.
    """
    doubts = [*_between_devices(rows, tracks, judge), *_about_generic(rows, unmatched, judge)]
    for one, other in doubts:
        names = judge.name(one[1]), judge.name(other[1])
        mine, theirs = excerpts(*names, limit=120)
        message = (
            f"{mine} may be the same step as {theirs} in {other[0].name}. Answer with "
            "`trail-migrate review` before you convert, or list the two under `same` or `apart`."
        )
        question = Question(names, (_shown(one, judge), _shown(other, judge)))
        found = one[1].node.finding("possible-match", message)
        ledger.findings.append(replace(found, question=question))
    return {step for sides in doubts for _, step in sides}


def _between_devices(
    rows: Sequence[Row], tracks: Sequence[Track], judge: StepComparer
) -> Iterator[tuple[Side, Side]]:
    if len(tracks) < 2 or len(rows) == min(len(track.all_steps) for track in tracks):
        return
    for is_whole, group in groupby(
        rows, lambda r: r.is_head or all(t in r.members for t in tracks)
    ):
        stretch = [] if is_whole else list(group)
        asked = set()
        for one, other in combinations(tracks, 2) if len(stretch) > 1 else ():
            for mine, theirs in _gaps(stretch, one, other):
                steps = [stretch[at].members[other] for at in theirs]
                for i, j in _plausible([stretch[at] for at in mine], steps, judge):
                    first, last = sorted((mine[i], theirs[j]))
                    if (first, last) not in asked and _could_join(stretch[first : last + 1], judge):
                        asked.add((first, last))
                        sides = [(one, stretch[mine[i]].members[one]), (other, steps[j])]
                        # A finding stands in a legacy file, where the line is still what it was.
                        yield (
                            (sides[1], sides[0]) if one.role == "existing" else (sides[0], sides[1])
                        )


def _plausible(rows: Sequence[Row], steps: Sequence[Step], judge: StepComparer) -> list[Pair]:
    """Of one gap's rows and steps, the pairs that are worth a question. A lone pair always is."""
    if len(rows) == len(steps) == 1:
        return [(0, 0)]
    from migrate.pairing.weighing import notable

    return notable(rows, steps, judge)


def _gaps(rows: Sequence[Row], one: Track, other: Track) -> Iterator[tuple[list[int], list[int]]]:
    """Between the rows that have both files, the places of those that have just one."""
    places = range(len(rows))
    for both, group in groupby(places, lambda at: rows[at].members.keys() >= {one, other}):
        gap = list(group)
        mine, theirs = ([at for at in gap if track in rows[at].members] for track in (one, other))
        if mine and theirs and not both:
            yield mine, theirs


def _could_join(rows: Sequence[Row], judge: StepComparer) -> bool:
    """Whether a "yes" would make the first row and the last one row."""
    first, *between, last = rows
    earlier = set(first.members)  # the files that have a step which must come before `last`
    for row in between:
        if not earlier.isdisjoint(row.members):
            earlier.update(row.members)
    fits = (judge.fit(first, step) for step in last.members.values())
    return earlier.isdisjoint(last.members) and all(fit.is_open for fit in fits)


def _about_generic(
    rows: Sequence[Row], unmatched: Sequence[Unmatched], judge: StepComparer
) -> Iterator[tuple[Side, Side]]:
    for stretch in unmatched:
        start = stretch.index
        while start and stretch.track not in rows[start - 1].members:
            start -= 1
        gap = rows[start : stretch.index]
        for i, j in _plausible(gap, stretch.steps, judge) if gap else ():
            if judge.fit(gap[i], stretch.steps[j]).is_open:
                yield (stretch.track, stretch.steps[j]), next(iter(gap[i].members.items()))


def _shown(side: Side, judge: StepComparer) -> str:
    """The device's name, and below it the calls."""
    track, step = side
    name = track.keys[0] if track.role == "device" and track.keys else track.name
    if step.recording:
        return f"{name}\n{step.recording.text() if step.recording.calls else '[]'}"
    bodies = judge.written.get(step, {}).values()
    texts = [body.written.text() for body in bodies if body.written and body.value]
    return "\n".join((name, *(texts or ["# no recording: the LLM runs it"])))
