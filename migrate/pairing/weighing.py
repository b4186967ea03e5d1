"""Pair unequal steps by their evidence and their position, in one best alignment."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from math import exp

from migrate.model.step import Step
from migrate.pairing.comparer import StepComparer
from migrate.pairing.fit import EQUAL, SAME, Fit
from migrate.pairing.subsequence import Pair, chances, gaps, heaviest, longest_common
from migrate.pairing.track import Row

_SURE = 3.5  # evidence that needs no help from the position
_LIKELY = 0.75  # the chance at which weaker evidence and the position together join two steps
# What standing in one gap is worth. Between files that word their other steps alike, a step that
# is worded otherwise is most likely another step. Between files worded apart, that says nothing.
_WORDED_ALIKE, _WORDED_APART = 0.0, 2.5
_NOTABLE, _PLAUSIBLE = 2.0, 0.3  # the weight, or the chance, at which the user is asked
_LOOK_ALIKE = 3.0  # they never join, but hold each other's place with at most this weight
_MAX_CELLS = 900  # in a larger stretch, only steps near its likely path are compared
_REACH = 4


def joined(
    rows: Sequence[Row],
    steps: Sequence[Step],
    fixed: Sequence[Pair],
    judge: StepComparer,
    binding: bool,
) -> list[Pair]:
    """The `fixed` pairs, the sure ones between them, and the likely ones between those."""
    fits = dict.fromkeys(fixed, SAME)
    for gap in gaps(fixed, len(rows), len(steps)):
        for i, j in _candidates(rows, steps, *gap, judge):
            fits[i, j] = judge.fit(rows[i], steps[j], binding)
    sure = [cell for cell in _best(fits) if fits[cell].joinable and fits[cell].weight >= _SURE]
    reworded = sum(fits[cell].weight < EQUAL for cell in sure)
    apart = reworded >= 2 and 4 * reworded >= len(sure)
    prior = _WORDED_APART if apart else _WORDED_ALIKE
    likely = [
        cell
        for gap in gaps(sure, len(rows), len(steps))
        for cell, chance in _chances(*gap, fits, prior)
        if chance >= _LIKELY and (each := fits[cell]).joinable and each.legible and each.weight >= 0
    ]
    return sorted(sure + likely)


def notable(rows: Sequence[Row], steps: Sequence[Step], judge: StepComparer) -> list[Pair]:
    """The pairs of a gap that their evidence or their position speaks for."""
    mine, theirs = range(len(rows)), range(len(steps))
    cells = _candidates(rows, steps, mine, theirs, judge)
    fits = {(i, j): judge.fit(rows[i], steps[j]) for i, j in cells}
    placed = _chances(mine, theirs, fits, _WORDED_APART)
    alike = {cell for cell in _best(fits) if fits[cell].weight >= _NOTABLE}
    return sorted(alike | {cell for cell, chance in placed if chance >= _PLAUSIBLE})


def _candidates(
    rows: Sequence[Row],
    steps: Sequence[Step],
    some_rows: range,
    some_steps: range,
    judge: StepComparer,
) -> Iterable[Pair]:
    """The pairs of a stretch that are worth comparing. Their number grows with its length."""
    if len(some_rows) * len(some_steps) <= _MAX_CELLS:
        return [(i, j) for i in some_rows for j in some_steps]
    path = _landmarks([rows[i] for i in some_rows], [steps[j] for j in some_steps], judge)
    near = set()
    for (i, j), (mine, theirs) in zip(
        [(-1, -1), *path], gaps(path, len(some_rows), len(some_steps)), strict=True
    ):
        near |= {(i + di, j + dj) for di in (-1, 0, 1) for dj in (-1, 0, 1)}
        near.update(_band(mine, theirs))
    return [
        (some_rows[i], some_steps[j])
        for i, j in sorted(near)
        if 0 <= i < len(some_rows) and 0 <= j < len(some_steps)
    ]


def _band(mine: range, theirs: range) -> Iterator[Pair]:
    """All pairs of a small gap. Of a large one, those near the diagonal from either end."""
    if len(mine) * len(theirs) <= _MAX_CELLS:
        yield from ((i, j) for i in mine for j in theirs)
        return
    for at, i in enumerate(mine):
        for middle in (at, at + len(theirs) - len(mine)):
            yield from (
                (i, j) for j in theirs[max(0, middle - _REACH) : max(0, middle + _REACH + 1)]
            )


def _landmarks(rows: Sequence[Row], steps: Sequence[Step], judge: StepComparer) -> list[Pair]:
    """The longest chain of pairs that are equal, or share the step's rarest word."""
    holders: dict[Hashable, int] = defaultdict(int)
    for index, row in enumerate(rows):
        for member in row.members.values():
            for mark in (*judge.identities(member), *judge.evidence(member).everything):
                holders[mark] |= 1 << index
    masks = []
    for step in steps:
        equal = [holders[mark] for mark in judge.identities(step) if mark in holders]
        words = [holders[word] for word in judge.evidence(step).everything if word in holders]
        masks.append(min(equal or words, key=lambda mask: (mask.bit_count(), mask), default=0))
    return longest_common(masks, len(rows))


def _weight(fit: Fit) -> float:
    return fit.weight if fit.weight <= _LOOK_ALIKE or fit.joinable else _LOOK_ALIKE


def _best(fits: Mapping[Pair, Fit]) -> list[Pair]:
    """The one best alignment. Each pair counts for a little, so position settles close calls."""
    return heaviest({cell: _weight(each) + _WORDED_APART / 2 for cell, each in fits.items()})


def _chances(
    rows: range, steps: range, fits: Mapping[Pair, Fit], prior: float
) -> Iterator[tuple[Pair, float]]:
    """How likely each pair of a gap is, given all the other ways to pair that gap."""
    if not 0 < len(rows) * len(steps) <= _MAX_CELLS:
        return
    odds = [[_odds(fits.get((i, j)), prior) for j in steps] for i in rows]
    for i, line in zip(rows, chances(odds), strict=True):
        yield from (((i, j), chance) for j, chance in zip(steps, line, strict=True) if chance)


def _odds(fit: Fit | None, prior: float) -> float:
    if fit is None:
        return 0.0
    return exp(_weight(fit) + (_WORDED_APART if fit.is_source else prior))
