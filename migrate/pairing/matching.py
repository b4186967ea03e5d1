"""Find which steps of one more file are steps that the merge already has."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence

from migrate.model.step import Step
from migrate.pairing.comparer import StepComparer, prompt
from migrate.pairing.subsequence import Pair, gaps, longest_common
from migrate.pairing.track import Row

_FEW = 2  # so few unequal steps cannot outweigh a pair of equal ones


def match(
    rows: Sequence[Row], steps: Sequence[Step], judge: StepComparer, binding: bool = True
) -> list[Pair]:
    """Pairs of a row's index and a step's, both rising.

    Unless `binding` is false, a step that the LLM runs joins no row with another prompt.
    """
    masks = _equal(rows, steps, judge, binding)
    equal = longest_common(masks, len(rows))
    loose = min(len(rows), len(steps)) - len(equal)
    if not loose:
        return equal
    fixed = _unrivalled(equal, masks) if loose <= _FEW else []
    if not any(mine and theirs for mine, theirs in gaps(fixed, len(rows), len(steps))):
        return fixed
    from migrate.pairing.weighing import joined

    return joined(rows, steps, fixed, judge, binding)


def _unrivalled(equal: Sequence[Pair], masks: Sequence[int]) -> list[Pair]:
    """The pairs whose row and step are equal to nothing else."""
    seen = repeated = 0
    for mask in masks:
        repeated |= seen & mask
        seen |= mask
    return [(i, j) for i, j in equal if masks[j] == 1 << i and not masks[j] & repeated]


def _equal(
    rows: Sequence[Row], steps: Sequence[Step], judge: StepComparer, binding: bool
) -> list[int]:
    """For each step, the rows that it is equal to and may join, as bits."""
    holders: dict[Hashable, int] = defaultdict(int)
    for index, row in enumerate(rows):
        for member in row.members.values():
            for identity in judge.identities(member):
                holders[identity] |= 1 << index
    masks = [0] * len(steps)
    for index, step in enumerate(steps):
        for identity in judge.identities(step):
            masks[index] |= holders.get(identity, 0)
    if binding and any(step.recording is None for step in steps):
        prompts: dict[object, int] = defaultdict(int)
        for index, row in enumerate(rows):
            track = row.prompted
            prompts[track and prompt(row.members[track])] |= 1 << index
        masks = [
            mask if step.recording else mask & (prompts[None] | prompts[prompt(step)])
            for mask, step in zip(masks, steps, strict=True)
        ]
    if judge.options.apart:
        named: dict[str, int] = defaultdict(int)
        for index, row in enumerate(rows):
            for member in row.members.values():
                named[judge.name(member)] |= 1 << index
        for index, step in enumerate(steps):
            for other in judge.apart_from(step):
                masks[index] &= ~named[other]
    return masks
