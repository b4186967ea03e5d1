"""Find what two sequences share, in time that stays near linear.

The items may be anything hashable: the lines of a file, the actions of a run, the texts of steps.
"""

from __future__ import annotations

from bisect import bisect
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

CONTEXT = 3  # equal items that a hunk shows before and after its changes, as `git diff` does

# difflib takes quadratic time or worse on YAML, whose lines repeat. Beyond this many pairs of
# items, the sequences are first cut into smaller parts.
_MOST_PAIRS = 200 * 200

Items = Sequence[Hashable]


class Stretch(NamedTuple):
    """A part of the old sequence, and the part of the new one that stands in its place."""

    equal: bool
    old: slice
    new: slice


class _EqualBlock(NamedTuple):
    old_start: int
    new_start: int
    size: int


def find_stretches(old: Items, new: Items) -> list[Stretch]:
    """Cut both sequences into stretches that are equal and changed by turns.

    One side of a changed stretch is empty where items were only added or only removed.
    """
    stretches: list[Stretch] = []
    old_at = new_at = 0
    for old_start, new_start, size in _find_equal_blocks(old, new, 0, 0):
        if (old_start, new_start) != (old_at, new_at):
            stretches.append(Stretch(False, slice(old_at, old_start), slice(new_at, new_start)))
        old_at, new_at = old_start + size, new_start + size
        if stretches and stretches[-1].equal:  # a cut went through a run of equal items
            previous = stretches.pop()
            old_start, new_start = previous.old.start, previous.new.start
        stretches.append(Stretch(True, slice(old_start, old_at), slice(new_start, new_at)))
    if (old_at, new_at) != (len(old), len(new)):
        stretches.append(Stretch(False, slice(old_at, len(old)), slice(new_at, len(new))))
    return stretches


def find_hunks(old: Items, new: Items) -> Iterator[list[Stretch]]:
    """Yield the hunks of a unified diff: nearby changes, with equal items around them."""
    stretches = find_stretches(old, new)
    hunk: list[Stretch] = []
    for stretch in stretches:
        if not stretch.equal:
            hunk.append(stretch)
            continue
        size = stretch.old.stop - stretch.old.start
        context = min(size, CONTEXT)
        is_last = stretch is stretches[-1]
        if hunk and size <= 2 * CONTEXT and not is_last:
            hunk.append(stretch)  # the changes on both sides are close enough to share a hunk
            continue
        if hunk:
            hunk.append(_make_equal(stretch.old.start, stretch.new.start, context))
            yield hunk
            hunk = []
        if not is_last:
            old_start, new_start = stretch.old.stop - context, stretch.new.stop - context
            hunk.append(_make_equal(old_start, new_start, context))
    if hunk:
        yield hunk


def count_shared_start(one: Items, other: Items) -> int:
    """Return how many items two sequences have in common from their start."""
    count = 0
    for mine, theirs in zip(one, other, strict=False):
        if mine != theirs:
            break
        count += 1
    return count


def _make_equal(old_start: int, new_start: int, size: int) -> Stretch:
    return Stretch(True, slice(old_start, old_start + size), slice(new_start, new_start + size))


def _find_equal_blocks(
    old: Items, new: Items, old_offset: int, new_offset: int
) -> Iterator[_EqualBlock]:
    """Yield the runs of equal items in two parts, which start at these offsets of the whole."""
    if not old or not new:
        return
    if old == new:
        yield _EqualBlock(old_offset, new_offset, len(old))
    elif len(old) * len(new) <= _MOST_PAIRS:
        from difflib import SequenceMatcher

        for block in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
            if block.size:
                yield _EqualBlock(old_offset + block.a, new_offset + block.b, block.size)
    else:
        for (old_start, new_start), (old_stop, new_stop) in pairwise(_choose_cuts(old, new)):
            yield from _find_equal_blocks(
                old[old_start:old_stop],
                new[new_start:new_stop],
                old_offset + old_start,
                new_offset + new_start,
            )


def _choose_cuts(old: Items, new: Items) -> list[tuple[int, int]]:
    """Return where to cut two long sequences, as an index of each, with both ends included."""
    start, end = (0, 0), (len(old), len(new))
    cuts = [anchor for anchor in _find_anchors(old, new) if anchor != start]
    if not cuts:
        cuts = [(len(old) // 2, len(new) // 2)]
    return [start, *cuts, end]


def _find_anchors(old: Items, new: Items) -> list[tuple[int, int]]:
    """Return the indexes of the most items that each sequence has once, in the same order.

    This is the first step of patience diff: a longest increasing subsequence.
    """
    old_counts, new_counts = Counter(old), Counter(new)
    new_indexes = {item: index for index, item in enumerate(new)}
    old_index_of: dict[int, int] = {}  # by new index, in the old order
    for old_index, item in enumerate(old):
        if old_counts[item] == 1 and new_counts[item] == 1:
            old_index_of[new_indexes[item]] = old_index

    tails: list[int] = []  # tails[n] is the lowest new index that ends a series of n + 1 items
    predecessors: dict[int, int] = {}
    for new_index in old_index_of:
        length = bisect(tails, new_index)
        if length:
            predecessors[new_index] = tails[length - 1]
        if length == len(tails):
            tails.append(new_index)
        else:
            tails[length] = new_index
    if not tails:
        return []

    series = [tails[-1]]
    while series[-1] in predecessors:
        series.append(predecessors[series[-1]])
    return [(old_index_of[new_index], new_index) for new_index in reversed(series)]
