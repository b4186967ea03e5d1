"""The longest common subsequence of two lists, given which of their items match."""

from __future__ import annotations

from collections.abc import Sequence

Pair = tuple[int, int]


def longest_common(masks: Sequence[int], width: int) -> list[Pair]:
    """Pairs (i, j), both rising, where bit i of `masks[j]` is set. Ties go to early items.

    This is the bit-vector algorithm of Crochemore and others: a whole row of the table is one
    integer, so 2,000 steps take milliseconds. difflib finds long runs, not the most matches.
    """
    full = (1 << width) - 1
    table = [full]
    for mask in masks:
        row = table[-1]
        hits = row & mask
        table.append(((row + hits) | (row - hits)) & full)
    pairs = []
    reach = full  # the items that the pairs so far leave open
    for j in range(len(masks) - 1, -1, -1):
        gains = ~table[j + 1] & reach
        if gains.bit_count() > (~table[j] & reach).bit_count():
            i = gains.bit_length() - 1
            pairs.append((i, j))
            reach = (1 << i) - 1
    return pairs[::-1]
