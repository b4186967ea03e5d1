"""Line up three versions of a list: which items are the same one, and where new ones stand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Item = TypeVar("Item")
Likeness = Callable[[Item, Item], float]  # 0 if two items cannot be the same one


@dataclass(frozen=True)
class Versions(Generic[Item]):
    """One thing in the merge base, on the branch and on main."""

    base: Item
    branch: Item
    main: Item

    def __iter__(self) -> Iterator[Item]:
        return iter((self.base, self.branch, self.main))


@dataclass(frozen=True)
class Additions(Generic[Item]):
    """The items that each side added at one place."""

    branch: Sequence[Item]
    main: Sequence[Item]


def line_up(
    base: Sequence[Item], branch: Sequence[Item], main: Sequence[Item], likeness: Likeness[Item]
) -> Iterator[Versions[Item | None] | Additions[Item]]:
    """Yield, in order, each item of the base with what became of it, and the additions."""
    on_branch = _SideEdits(base, branch, likeness)
    on_main = _SideEdits(base, main, likeness)
    for index in range(len(base) + 1):
        if on_branch.before[index] or on_main.before[index]:
            yield Additions(on_branch.before[index], on_main.before[index])
        if index < len(base):
            yield Versions(base[index], on_branch.kept.get(index), on_main.kept.get(index))
        if on_branch.instead[index] or on_main.instead[index]:
            yield Additions(on_branch.instead[index], on_main.instead[index])


class _SideEdits(Generic[Item]):
    """What one side did to a list, by index in the base."""

    def __init__(self, base: Sequence[Item], side: Sequence[Item], likeness: Likeness[Item]):
        self.kept: dict[int, Item] = {}
        self.before: dict[int, Sequence[Item]] = defaultdict(tuple)
        # What replaces an item stands neither before nor after the other side's additions there.
        self.instead: dict[int, Sequence[Item]] = defaultdict(tuple)
        base_at = side_at = 0
        for base_index, side_index in [*pair(base, side, likeness), (len(base), len(side))]:
            if base_at < base_index:
                self.instead[base_at] = side[side_at:side_index]
            else:
                self.before[base_at] = side[side_at:side_index]
            if side_index < len(side):
                self.kept[base_index] = side[side_index]
            base_at, side_at = base_index + 1, side_index + 1


def pair(
    old: Sequence[Item], new: Sequence[Item], likeness: Likeness[Item]
) -> list[tuple[int, int]]:
    """Return the indexes of the pairs that keep both orders and are most alike in sum."""
    # best[i][j] is the highest sum for old[i:] and new[j:].
    best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    chosen = set()
    for i in reversed(range(len(old))):
        for j in reversed(range(len(new))):
            best[i][j] = max(best[i + 1][j], best[i][j + 1])
            score = likeness(old[i], new[j])
            if score and score + best[i + 1][j + 1] >= best[i][j]:
                best[i][j] = score + best[i + 1][j + 1]
                chosen.add((i, j))

    pairs = []
    i = j = 0
    while i < len(old) and j < len(new):
        if (i, j) in chosen:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif best[i + 1][j] >= best[i][j + 1]:
            i += 1
        else:
            j += 1
    return pairs


def compare_words(one: str, other: str) -> float:
    """Return the share of their words that two texts have in common, from 0 to 1."""
    mine, theirs = set(one.lower().split()), set(other.lower().split())
    if mine == theirs:
        return 1
    return 2 * len(mine & theirs) / (len(mine) + len(theirs))
