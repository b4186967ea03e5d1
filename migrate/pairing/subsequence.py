"""Pair the items of two lists in order: the most pairs, the heaviest, and each pair's chance."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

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


def gaps(pairs: Sequence[Pair], rows: int, steps: int) -> Iterator[tuple[range, range]]:
    """The unpaired rows and steps before each pair, and after the last."""
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *pairs, (rows, steps)]):
        yield range(i + 1, next_i), range(j + 1, next_j)


def heaviest(weights: Mapping[Pair, float]) -> list[Pair]:
    """The rising pairs with the greatest sum. Ties go to early items.

    A Fenwick tree holds the best chain that ends before each j, so only given pairs cost time.
    """
    cells = sorted((cell for cell in weights if weights[cell] > 0), key=lambda c: (c[0], -c[1]))
    size = max((j for _, j in cells), default=0) + 2
    nothing = (0.0, 1, 1)
    tree, before, best = [nothing] * size, {}, nothing  # a chain's sum, and its last pair negated
    for i, j in cells:
        chain, at = nothing, j
        while at:
            chain, at = max(chain, tree[at]), at & (at - 1)
        before[i, j] = -chain[1], -chain[2]
        chain, at = (round(chain[0] + weights[i, j], 6), -i, -j), j + 1
        best = max(best, chain)
        while at < size:
            tree[at], at = max(chain, tree[at]), at + (at & -at)
    pairs, cell = [], (-best[1], -best[2])
    while cell in before:
        pairs.append(cell)
        cell = before[cell]
    return pairs[::-1]


def chances(odds: Sequence[Sequence[float]]) -> list[list[float]]:
    """For each pair, its share of all pairings. Each counts as the product of its odds."""
    ahead, behind = _sums(odds), _sums([row[::-1] for row in odds[::-1]])
    return [
        [ahead[i][j] * own * behind[-i - 2][-j - 2] / ahead[-1][-1] for j, own in enumerate(row)]
        for i, row in enumerate(odds)
    ]


def _sums(odds: Sequence[Sequence[float]]) -> list[list[float]]:
    """At [i][j], the sum over all pairings of the first i items with the first j."""
    table = [[1.0] * (len(odds[0]) + 1)]
    for row in odds:
        above, sums, paired = table[-1], [1.0], 0.0
        for j, own in enumerate(row):
            paired += own * above[j]
            sums.append(above[j + 1] + paired)
        table.append(sums)
    return table
