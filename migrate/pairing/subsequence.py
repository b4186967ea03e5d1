"""Pair the items of two lists in order: the most pairs, the heaviest, and each pair's chance.

A pair (i, j) joins item i of the first list with item j of the second. In a pairing both indexes
rise, so no two pairs cross.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

Pair = tuple[int, int]


def find_gaps(
    pairs: Sequence[Pair], length: int, other_length: int
) -> Iterator[tuple[range, range]]:
    """Yield the unpaired indexes of both lists before each pair, and after the last."""
    bounds = [(-1, -1), *pairs, (length, other_length)]
    for (i, j), (next_i, next_j) in pairwise(bounds):
        yield range(i + 1, next_i), range(j + 1, next_j)


def find_longest_pairing(masks: Sequence[int], length: int) -> list[Pair]:
    """Return the most pairs (i, j) for which bit i of `masks[j]` is set. Ties go to early items.

    `length` is that of the first list. This is the bit-vector algorithm for a longest common
    subsequence, by Crochemore and others: a whole row of the usual table is one integer, so 2,000
    steps take milliseconds. difflib finds long runs, not the most matches.
    """
    all_items = (1 << length) - 1
    # Bit i of table[j] is clear if item i lengthens the best pairing with the first j masks.
    table = [all_items]
    for mask in masks:
        row = table[-1]
        hits = row & mask
        table.append(((row + hits) | (row - hits)) & all_items)

    pairs = []
    open_items = all_items  # those before the pairs that are already chosen
    for j in reversed(range(len(masks))):
        gains_with_j = ~table[j + 1] & open_items
        gains_without_j = ~table[j] & open_items
        if gains_with_j.bit_count() > gains_without_j.bit_count():
            i = gains_with_j.bit_length() - 1
            pairs.append((i, j))
            open_items = (1 << i) - 1
    return pairs[::-1]


class _Chain(NamedTuple):
    """A pairing's total weight and last pair.

    The indexes are negated, so that `max` of two equally heavy chains is the one that ends earlier.
    """

    weight: float
    minus_i: int
    minus_j: int

    @property
    def last_pair(self) -> Pair:
        return -self.minus_i, -self.minus_j


_EMPTY_CHAIN = _Chain(0.0, 1, 1)


class _BestChains:
    """The best chain that ends before each j. As a Fenwick tree, it takes logarithmic time."""

    def __init__(self, last_j: int) -> None:
        self._tree = [_EMPTY_CHAIN] * (last_j + 2)

    def find_before(self, j: int) -> _Chain:
        best = _EMPTY_CHAIN
        while j:
            best = max(best, self._tree[j])
            j &= j - 1  # clear the lowest set bit
        return best

    def add(self, j: int, chain: _Chain) -> None:
        at = j + 1
        while at < len(self._tree):
            self._tree[at] = max(chain, self._tree[at])
            at += at & -at  # add the lowest set bit


def find_heaviest_pairing(weights: Mapping[Pair, float]) -> list[Pair]:
    """Return the pairing with the greatest total weight. Ties go to early items.

    Only the given pairs cost time, however long the lists are.
    """
    candidates = [pair for pair, weight in weights.items() if weight > 0]
    if not candidates:
        return []
    # With j falling within each i, no chain can take two pairs of one i.
    candidates.sort(key=lambda pair: (pair[0], -pair[1]))
    last_j = max(j for _, j in candidates)
    chains = _BestChains(last_j)
    predecessors = {}
    for i, j in candidates:
        before = chains.find_before(j)
        predecessors[i, j] = before.last_pair
        total = round(before.weight + weights[i, j], 6)  # rounding errors must not break a tie
        chains.add(j, _Chain(total, -i, -j))

    pairs = []
    pair = chains.find_before(last_j + 1).last_pair
    while pair in predecessors:
        pairs.append(pair)
        pair = predecessors[pair]
    return pairs[::-1]


def compute_chances(odds: Sequence[Sequence[float]]) -> list[list[float]]:
    """Return, for each pair, the share of all pairings that have it.

    A pairing counts as the product of its pairs' odds. This is the forward-backward algorithm.
    """
    forward = _sum_pairings(odds)
    mirrored = [row[::-1] for row in reversed(odds)]
    backward = _sum_pairings(mirrored)
    total = forward[-1][-1]
    chances = []
    for i, row in enumerate(odds):
        before, after = forward[i], backward[len(odds) - 1 - i]
        last = len(row) - 1
        row_chances = []
        for j, own in enumerate(row):
            with_pair = before[j] * own * after[last - j]
            row_chances.append(with_pair / total)
        chances.append(row_chances)
    return chances


def _sum_pairings(odds: Sequence[Sequence[float]]) -> list[list[float]]:
    """Return a table that has at [i][j] the sum over all pairings of the first i and j items."""
    table = [[1.0] * (len(odds[0]) + 1)]
    for row in odds:
        without_item = table[-1]
        with_item = 0.0
        sums = [1.0]
        for j, own in enumerate(row):
            with_item += own * without_item[j]
            sums.append(without_item[j + 1] + with_item)
        table.append(sums)
    return table
