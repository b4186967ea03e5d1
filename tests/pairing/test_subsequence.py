"""The pairing algorithms, each against a slow and obvious one."""

import random
from itertools import combinations, product

import pytest

from migrate.pairing.subsequence import compute_chances, find_heaviest_pairing, find_longest_pairing


def table_length(one, other):
    row = [0] * (len(other) + 1)
    for item in one:
        above, row = row, [0]
        for at, candidate in enumerate(other):
            row.append(above[at] + 1 if item == candidate else max(above[at + 1], row[at]))
    return row[-1]


def test_the_bit_vector_finds_as_many_pairs_as_the_plain_table():
    rng = random.Random(1)
    for _ in range(300):
        one, other = (rng.choices("abc", k=rng.randint(0, 12)) for _ in range(2))
        masks = [sum(1 << i for i, x in enumerate(one) if x == y) for y in other]
        pairs = find_longest_pairing(masks, len(one))
        assert all(one[i] == other[j] for i, j in pairs)
        assert all(side == tuple(sorted(set(side))) for side in zip(*pairs, strict=True))
        assert len(pairs) == table_length(one, other)


def pairings(rows, steps):
    for size in range(min(rows, steps) + 1):
        for sides in product(combinations(range(rows), size), combinations(range(steps), size)):
            yield list(zip(*sides, strict=True))


def test_the_heaviest_pairing_and_the_chances_agree_with_trying_every_pairing():
    rng = random.Random(2)
    for _ in range(100):
        rows, steps = rng.randint(1, 4), rng.randint(1, 4)
        weights = {cell: rng.randint(-3, 5) for cell in product(range(rows), range(steps))}
        sums = {tuple(each): sum(map(weights.get, each)) for each in pairings(rows, steps)}
        assert sums[tuple(find_heaviest_pairing(weights))] == max(sums.values())
        found = compute_chances([[2.0 ** weights[i, j] for j in range(steps)] for i in range(rows)])
        for i, j in weights:
            own = sum(2.0**total for each, total in sums.items() if (i, j) in each)
            assert found[i][j] == pytest.approx(own / sum(2.0**total for total in sums.values()))
