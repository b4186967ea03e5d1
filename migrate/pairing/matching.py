"""Find which steps of one more file are steps that the merge already has.

Equal steps pair first. The rest are weighed by their evidence, and paired in one best alignment:
the sure pairs by their weight alone, and then, between those, the pairs that their position makes
likely. A pair is the index of a row and the index of a step.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import product
from math import exp

from migrate.model.trail import Step
from migrate.pairing.comparer import EQUAL, EQUAL_WEIGHT, Fit, StepComparer
from migrate.pairing.subsequence import (
    Pair,
    compute_chances,
    find_gaps,
    find_heaviest_pairing,
    find_longest_pairing,
)
from migrate.pairing.track import LlmPrompt, Row, get_prompt

# Weights are natural logarithms of odds, as in likeness.py.
_SURE_WEIGHT = 3.5  # needs no help from the position: both steps type the same text, say
_LIKELY_CHANCE = 0.75  # at which weaker evidence and the position together join two steps
# A question costs less than a wrong join, so the user is asked on weaker grounds.
_DOUBTFUL_WEIGHT = 2.0  # both steps tap the same label, say
_DOUBTFUL_CHANCE = 0.3

# What it is worth that two steps stand in one gap. Between files that word their other steps alike,
# a step that is worded otherwise is most likely another step. Between files that were worded apart,
# it is most likely the same one.
_POSITION_IF_WORDED_ALIKE = 0.0
_POSITION_IF_WORDED_APART = 2.5
# Each pair of the best alignment gets this on top, so that position settles close calls.
_PAIR_BONUS = _POSITION_IF_WORDED_APART / 2
# "Lock" and "Unlock" never join. But they hold each other's place, so that neither pairs with
# something else nearby. Their weight is capped, so that they do not displace a sure pair.
_LOOK_ALIKE_WEIGHT = 3.0

_FEW_UNEQUAL = 2  # so few unequal steps cannot outweigh a pair of equal ones
# Comparing all with all takes quadratic time. In a larger gap, only steps near the likely path are
# compared, and the position says too little to join any.
_MAX_PAIRS = 30 * 30
_BAND = 4  # steps on each side of that path


def match(
    rows: Sequence[Row], steps: Sequence[Step], comparer: StepComparer, binding: bool = True
) -> list[Pair]:
    """Return the rows and steps that are one, in order.

    `binding` is as in `StepComparer.measure_fit`.
    """
    masks = _find_equal_rows(rows, steps, comparer, binding)
    equal = find_longest_pairing(masks, len(rows))
    unequal_count = min(len(rows), len(steps)) - len(equal)
    if unequal_count == 0:
        return equal

    # Among many reworded steps, two equal "Tap Next" may well be different steps. Then even equal
    # pairs must compete.
    fixed = []
    if unequal_count <= _FEW_UNEQUAL:
        fixed = _keep_unrivalled(equal, masks)
    fits = dict.fromkeys(fixed, EQUAL)
    for open_rows, open_steps in find_gaps(fixed, len(rows), len(steps)):
        for i, j in _choose_candidates(rows, steps, open_rows, open_steps, comparer):
            fits[i, j] = comparer.measure_fit(rows[i], steps[j], binding)
    if len(fits) == len(fixed):
        return fixed

    sure = [pair for pair in _find_best_alignment(fits) if _is_sure(fits[pair])]
    position_weight = _weigh_position(sure, fits)
    likely = []
    for open_rows, open_steps in find_gaps(sure, len(rows), len(steps)):
        chances = _find_chances(open_rows, open_steps, fits, position_weight)
        for pair, chance in chances.items():
            if chance >= _LIKELY_CHANCE and _may_join_by_position(fits[pair]):
                likely.append(pair)
    return sorted(sure + likely)


def find_doubtful(rows: Sequence[Row], steps: Sequence[Step], comparer: StepComparer) -> list[Pair]:
    """Return the pairs of one gap that are worth a question to the user. A lone pair always is."""
    if len(rows) == 1 and len(steps) == 1:
        return [(0, 0)]
    all_rows, all_steps = range(len(rows)), range(len(steps))
    fits = {}
    for i, j in _choose_candidates(rows, steps, all_rows, all_steps, comparer):
        fits[i, j] = comparer.measure_fit(rows[i], steps[j])
    doubtful = set()
    for pair in _find_best_alignment(fits):
        if fits[pair].weight >= _DOUBTFUL_WEIGHT:
            doubtful.add(pair)
    chances = _find_chances(all_rows, all_steps, fits, _POSITION_IF_WORDED_APART)
    for pair, chance in chances.items():
        if chance >= _DOUBTFUL_CHANCE:
            doubtful.add(pair)
    return sorted(doubtful)


# Equal steps. A mask is a set of rows, with bit i for row i.


def _find_equal_rows(
    rows: Sequence[Row], steps: Sequence[Step], comparer: StepComparer, binding: bool
) -> list[int]:
    """Return, for each step, the mask of the rows that it is equal to and may join."""
    rows_with: dict[Hashable, int] = defaultdict(int)
    for index, row in enumerate(rows):
        for identity in comparer.collect_identities(row):
            rows_with[identity] |= 1 << index
    masks = []
    for step in steps:
        mask = 0
        for identity in comparer.list_identities(step):
            mask |= rows_with.get(identity, 0)
        masks.append(mask)

    if binding and any(step.recording is None for step in steps):
        _exclude_other_prompts(masks, rows, steps)
    if comparer.options.apart:
        _exclude_apart(masks, rows, steps, comparer)
    return masks


def _exclude_other_prompts(masks: list[int], rows: Sequence[Row], steps: Sequence[Step]) -> None:
    """Keep each step that the LLM runs out of the rows where it already runs another prompt."""
    rows_with: dict[LlmPrompt | None, int] = defaultdict(int)
    for index, row in enumerate(rows):
        rows_with[row.fixed_prompt] |= 1 << index
    for index, step in enumerate(steps):
        if step.recording is None:
            masks[index] &= rows_with[None] | rows_with[get_prompt(step)]


def _exclude_apart(
    masks: list[int], rows: Sequence[Row], steps: Sequence[Step], comparer: StepComparer
) -> None:
    """Keep each step out of the rows that the user says it is not."""
    rows_with: dict[str, int] = defaultdict(int)
    for index, row in enumerate(rows):
        for member in comparer.list_distinct_members(row):
            rows_with[comparer.get_name(member)] |= 1 << index
    for index, step in enumerate(steps):
        for name in comparer.find_names_apart(step):
            masks[index] &= ~rows_with[name]


def _keep_unrivalled(equal: Sequence[Pair], masks: Sequence[int]) -> list[Pair]:
    """Return the pairs whose row and step are equal to nothing else."""
    wanted = 0  # the rows that some step is equal to
    contested = 0  # those that several steps are equal to
    for mask in masks:
        contested |= wanted & mask
        wanted |= mask
    unrivalled = []
    for i, j in equal:
        has_one_row = masks[j] == 1 << i
        if has_one_row and not masks[j] & contested:
            unrivalled.append((i, j))
    return unrivalled


# Which unequal steps to compare


def _choose_candidates(
    rows: Sequence[Row],
    steps: Sequence[Step],
    open_rows: range,
    open_steps: range,
    comparer: StepComparer,
) -> Iterable[Pair]:
    """Return the pairs of a gap that are worth comparing. Their number is linear in its length."""
    if len(open_rows) * len(open_steps) <= _MAX_PAIRS:
        return product(open_rows, open_steps)
    gap_rows = rows[open_rows.start : open_rows.stop]
    gap_steps = steps[open_steps.start : open_steps.stop]
    landmarks = _find_landmarks(gap_rows, gap_steps, comparer)

    near: set[Pair] = set()
    for i, j in [(-1, -1), *landmarks]:  # a landmark may be off by one
        near.update(product((i - 1, i, i + 1), (j - 1, j, j + 1)))
    for between_rows, between_steps in find_gaps(landmarks, len(gap_rows), len(gap_steps)):
        near.update(_list_band(between_rows, between_steps))

    candidates = []
    for i, j in sorted(near):
        if 0 <= i < len(open_rows) and 0 <= j < len(open_steps):
            candidates.append((open_rows[i], open_steps[j]))
    return candidates


def _find_landmarks(
    rows: Sequence[Row], steps: Sequence[Step], comparer: StepComparer
) -> list[Pair]:
    """Return a cheap guess at the alignment: pairs that are equal, or share the step's rarest word.

    "Open the report 17" and "Go to report 17 now" meet by their "17".
    """
    rows_with: dict[Hashable, int] = defaultdict(int)
    for index, row in enumerate(rows):
        clues = set(comparer.collect_identities(row))
        for member in comparer.list_distinct_members(row):
            clues |= comparer.get_evidence(member).roots
        for clue in clues:
            rows_with[clue] |= 1 << index
    masks = []
    for step in steps:
        mask = _choose_rarest(comparer.list_identities(step), rows_with)
        if not mask:
            mask = _choose_rarest(comparer.get_evidence(step).roots, rows_with)
        masks.append(mask)
    return find_longest_pairing(masks, len(rows))


def _choose_rarest(clues: Iterable[Hashable], rows_with: Mapping[Hashable, int]) -> int:
    """Return the mask of the clue that is in the fewest rows; 0 if none is in any."""
    masks = [rows_with[clue] for clue in clues if clue in rows_with]
    return min(masks, key=lambda mask: (mask.bit_count(), mask), default=0)


def _list_band(rows: range, steps: range) -> Iterable[Pair]:
    """Return all pairs of a small gap. Of a large one, those near the diagonal from either end."""
    if len(rows) * len(steps) <= _MAX_PAIRS:
        return product(rows, steps)
    band = []
    for at, i in enumerate(rows):
        from_the_end = at + len(steps) - len(rows)
        for middle in (at, from_the_end):
            start, stop = max(0, middle - _BAND), max(0, middle + _BAND + 1)
            for j in steps[start:stop]:
                band.append((i, j))
    return band


# Which of them to join


def _is_sure(fit: Fit) -> bool:
    return fit.weight >= _SURE_WEIGHT and fit.is_joinable


def _may_join_by_position(fit: Fit) -> bool:
    return fit.weight >= 0 and fit.is_legible and fit.may_join(is_in_place=True)


def _weigh_position(sure: Sequence[Pair], fits: Mapping[Pair, Fit]) -> float:
    """Return what standing in one gap is worth, going by the pairs that are sure.

    The files were worded apart if at least two of those, and a quarter of them, are reworded.
    """
    reworded = [pair for pair in sure if fits[pair].weight < EQUAL_WEIGHT]
    if len(reworded) >= 2 and len(reworded) >= len(sure) / 4:
        return _POSITION_IF_WORDED_APART
    return _POSITION_IF_WORDED_ALIKE


def _cap_look_alike(fit: Fit) -> float:
    """Return the weight with which a pair competes for its place."""
    if fit.weight > _LOOK_ALIKE_WEIGHT and not fit.is_joinable:
        return _LOOK_ALIKE_WEIGHT
    return fit.weight


def _find_best_alignment(fits: Mapping[Pair, Fit]) -> list[Pair]:
    """Return the pairs, in order, whose weights add up to the most."""
    weights = {}
    for pair, fit in fits.items():
        weights[pair] = _cap_look_alike(fit) + _PAIR_BONUS
    return find_heaviest_pairing(weights)


def _find_chances(
    rows: range, steps: range, fits: Mapping[Pair, Fit], position_weight: float
) -> dict[Pair, float]:
    """Return how likely each pair of a gap is, given all the other ways to pair that gap."""
    if not rows or not steps or len(rows) * len(steps) > _MAX_PAIRS:
        return {}
    odds = []
    for i in rows:
        row_odds = [_compute_odds(fits.get((i, j)), position_weight) for j in steps]
        odds.append(row_odds)
    chances = {}
    for i, row_chances in zip(rows, compute_chances(odds), strict=True):
        for j, chance in zip(steps, row_chances, strict=True):
            chances[i, j] = chance
    return chances


def _compute_odds(fit: Fit | None, position_weight: float) -> float:
    """Return the odds that a pair is one step, by its evidence and its position together."""
    if fit is None:  # they were too far apart to be compared
        return 0.0
    if fit.is_source:  # a recording follows the steps that it was made from, in whatever words
        position_weight = _POSITION_IF_WORDED_APART
    return exp(_cap_look_alike(fit) + position_weight)
