"""Which steps of one more file are steps that the merge already has."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from migrate.merge.alignment.similar import similar, similar_pairs
from migrate.merge.alignment.subsequence import Pair, longest_common
from migrate.merge.track import Row
from migrate.model.step import Step


def match(rows: Sequence[Row], steps: Sequence[Step], binding: bool = True) -> list[Pair]:
    """Pairs of a row's index and a step's: equal steps, and similar ones between those.

    Unless `binding` is false, a step that the LLM runs joins no row with another prompt.
    """
    pairs = _match(rows, steps, binding)
    if len(pairs) < min(len(rows), len(steps)):
        # Where steps repeat or are swapped, pairing the later ones may leave more room.
        backwards = _match(rows[::-1], steps[::-1], binding)
        if len(backwards) > len(pairs):
            return [(len(rows) - 1 - i, len(steps) - 1 - j) for i, j in reversed(backwards)]
    return pairs


def gaps(pairs: Sequence[Pair], rows: int, steps: int) -> Iterator[tuple[range, range]]:
    """The unpaired rows and steps before each pair, and after the last."""
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *pairs, (rows, steps)]):
        yield range(i + 1, next_i), range(j + 1, next_j)


def identities(step: Step) -> tuple[Hashable, ...]:
    """Steps that share one of these are equal. What nobody worded goes by its tools' names."""
    if step.tool_names:
        return (*step.tool_names, (step.kind, step.text)) if step.text else step.tool_names
    return ((step.kind, step.text),)


def prompt(step: Step) -> tuple[str, str, str]:
    return step.kind, step.text, step.budget


def _match(rows: Sequence[Row], steps: Sequence[Step], binding: bool) -> list[Pair]:
    holders: dict[Hashable, int] = defaultdict(int)
    for index, row in enumerate(rows):
        for member in row.members.values():
            for identity in identities(member):
                holders[identity] |= 1 << index
    masks = [0] * len(steps)
    for index, step in enumerate(steps):
        for identity in identities(step):
            masks[index] |= holders.get(identity, 0)
    equal = _longest(rows, steps, masks, binding)
    pairs = list(equal)
    if len(equal) < min(len(rows), len(steps)):
        for open_rows, open_steps in gaps(equal, len(rows), len(steps)):
            if open_rows and open_steps:
                some_rows, some_steps = [rows[i] for i in open_rows], [steps[j] for j in open_steps]
                found = _longest(some_rows, some_steps, _similar(some_rows, some_steps), binding)
                pairs += [(open_rows[i], open_steps[j]) for i, j in found]
    return sorted(pairs)


def _similar(rows: Sequence[Row], steps: Sequence[Step]) -> list[int]:
    """A step must be similar to each wording of a row, or a chain of them could drift anywhere."""
    holders: dict[str, dict[tuple[str, frozenset[str]], int]] = defaultdict(dict)
    for index, row in enumerate(rows):
        if worded := [member for member in row.members.values() if member.text]:
            alike = holders[worded[0].text]
            wordings = worded[0].kind, frozenset(member.text for member in worded)
            alike[wordings] = alike.get(wordings, 0) | 1 << index
    masks: dict[tuple[str, str], int] = defaultdict(int)
    for first, text in similar_pairs(holders, {step.text for step in steps if step.text}):
        for (kind, texts), mask in holders[first].items():
            if all(similar(text, other) for other in texts if other != first):
                masks[kind, text] |= mask
    return [masks[step.kind, step.text] for step in steps]


def _longest(
    rows: Sequence[Row], steps: Sequence[Step], masks: list[int], binding: bool
) -> list[Pair]:
    if binding and any(step.recording is None for step in steps):
        prompts: dict[object, int] = defaultdict(int)
        for index, row in enumerate(rows):
            track = row.prompted
            prompts[track and prompt(row.members[track])] |= 1 << index
        masks = [
            mask if step.recording else mask & (prompts[None] | prompts[prompt(step)])
            for mask, step in zip(masks, steps, strict=True)
        ]
    return longest_common(masks, len(rows))
