"""The three versions of a thing in a merge, and how to line up three versions of a list."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Likeness = Callable[[Item, Item], float]  # 0 if two items cannot be the same one


@dataclass(frozen=True)
class Versions(Generic[Item]):
    """One thing in the merge base, on the branch and on main."""

    base: Item
    branch: Item
    main: Item

    def __iter__(self) -> Iterator[Item]:
        return iter((self.base, self.branch, self.main))

    def map(self, function: Callable[[Item], Result]) -> Versions[Result]:
        """Return what the function gives for each version."""
        return Versions(function(self.base), function(self.branch), function(self.main))

    def pick_changed(self) -> Item:
        """Return main's version if main has changed it, and else the branch's."""
        if self.main == self.base:
            return self.branch
        return self.main

    def order_for_git(self, main_is_ours: bool) -> tuple[Item, Item, Item]:
        """Return the versions as git has them: the base, ours and theirs."""
        if main_is_ours:
            return self.base, self.main, self.branch
        return self.base, self.branch, self.main


@dataclass(frozen=True)
class Additions(Generic[Item]):
    """The items that each side added at one place of a list."""

    branch: Sequence[Item]
    main: Sequence[Item]


def line_up(
    lists: Versions[Sequence[Item]], likeness: Likeness[Item]
) -> Iterator[Versions[Item | None] | Additions[Item]]:
    """Yield the rows of three lists, in order.

    A row is an item of the base with its version on each side, which is None if that side removed
    it. Or it is what the sides added between two such items.
    """
    base = lists.base
    on_branch = _ListEdits(base, lists.branch, likeness)
    on_main = _ListEdits(base, lists.main, likeness)
    for index in range(len(base) + 1):
        if on_branch.added_before[index] or on_main.added_before[index]:
            yield Additions(on_branch.added_before[index], on_main.added_before[index])
        if index < len(base):
            yield Versions(base[index], on_branch.kept.get(index), on_main.kept.get(index))
        if on_branch.added_instead[index] or on_main.added_instead[index]:
            yield Additions(on_branch.added_instead[index], on_main.added_instead[index])


class _ListEdits(Generic[Item]):
    """What one side did to a list, by index in the base."""

    def __init__(self, base: Sequence[Item], side: Sequence[Item], likeness: Likeness[Item]):
        self.kept: dict[int, Item] = {}
        self.added_before: dict[int, Sequence[Item]] = defaultdict(tuple)
        # Items that replace one of the base take its place. So they do not compete with what the
        # other side added before or after it.
        self.added_instead: dict[int, Sequence[Item]] = defaultdict(tuple)

        ends = (len(base), len(side))
        base_start = side_start = 0  # the first items after the last pair
        for base_index, side_index in [*find_pairs(base, side, likeness), ends]:
            added = side[side_start:side_index]
            has_removed_items = base_start < base_index
            if has_removed_items:
                self.added_instead[base_start] = added
            else:
                self.added_before[base_start] = added
            if side_index < len(side):
                self.kept[base_index] = side[side_index]
            base_start, side_start = base_index + 1, side_index + 1


def find_pairs(
    old: Sequence[Item], new: Sequence[Item], likeness: Likeness[Item]
) -> list[tuple[int, int]]:
    """Return the indexes of the pairs that keep both orders and have the highest sum of likeness.

    This is the longest common subsequence, with a weight for each pair.
    """
    # best[i][j] is the highest sum for old[i:] and new[j:].
    best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    worth_pairing = set()
    for i in reversed(range(len(old))):
        for j in reversed(range(len(new))):
            best[i][j] = max(best[i + 1][j], best[i][j + 1])
            score = likeness(old[i], new[j])
            if score and score + best[i + 1][j + 1] >= best[i][j]:
                best[i][j] = score + best[i + 1][j + 1]
                worth_pairing.add((i, j))

    pairs = []
    i = j = 0
    while i < len(old) and j < len(new):
        if (i, j) in worth_pairing:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif best[i + 1][j] >= best[i][j + 1]:
            i += 1
        else:
            j += 1
    return pairs


def compare_words(one: str, other: str) -> float:
    """Return the share of their words that two texts have in common, from 0 to 1."""
    words, other_words = set(one.lower().split()), set(other.lower().split())
    if words == other_words:
        return 1
    return 2 * len(words & other_words) / (len(words) + len(other_words))
