"""Which lines two texts share, in time that stays near linear."""

from __future__ import annotations

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

CONTEXT = 3
# difflib takes quadratic time or worse on YAML, whose lines repeat. Beyond this many pairs of
# lines, the texts are first cut at lines that each has once, or failing that in the middle.
_MOST_PAIRS = 200 * 200

Lines = Sequence[bytes]
Block = tuple[int, int, int]  # where equal lines start in the old and the new text, and how many


class Stretch(NamedTuple):
    equal: bool
    old: slice
    new: slice


def hunks(old: Lines, new: Lines) -> Iterator[list[Stretch]]:
    """Stretches of changed lines, with the equal lines between and around them."""
    hunk: list[Stretch] = []
    i = j = 0
    for a, b, size in (*_joined(_shared(old, new, 0, 0)), (len(old), len(new), 0)):
        if (i, j) != (a, b):
            hunk.append(Stretch(False, slice(i, a), slice(j, b)))
        i, j = a + size, b + size
        at_end = (i, j) == (len(old), len(new))
        if hunk and (at_end or size > 2 * CONTEXT):
            yield [*hunk, _equal(a, b, min(size, CONTEXT))]
            hunk = []
        if not at_end:
            shown = size if hunk else min(size, CONTEXT)
            hunk.append(_equal(i - shown, j - shown, shown))


def _equal(i: int, j: int, size: int) -> Stretch:
    return Stretch(True, slice(i, i + size), slice(j, j + size))


def _joined(blocks: Iterator[Block]) -> list[Block]:
    joined: list[Block] = []
    for i, j, size in blocks:
        a, b, length = joined[-1] if joined else (-1, -1, 0)
        if (a + length, b + length) == (i, j):
            joined[-1] = a, b, length + size
        else:
            joined.append((i, j, size))
    return joined


def _shared(old: Lines, new: Lines, i: int, j: int) -> Iterator[Block]:
    """Blocks of equal lines, for parts that start at lines `i` and `j` of the whole texts."""
    if not old or not new:
        return
    if old == new:
        yield i, j, len(old)
    elif len(old) * len(new) <= _MOST_PAIRS:
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        yield from ((i + a, j + b, size) for a, b, size in blocks if size)
    else:
        cuts = [cut for cut in _anchors(old, new) if cut != (0, 0)]
        a = b = 0
        for c, d in (*(cuts or [(len(old) // 2, len(new) // 2)]), (len(old), len(new))):
            yield from _shared(old[a:c], new[b:d], i + a, j + b)
            a, b = c, d


def _anchors(old: Lines, new: Lines) -> list[tuple[int, int]]:
    """The longest series of lines that each text has once, and both in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: j for j, line in enumerate(new) if in_new[line] == 1 == in_old[line]}
    pairs = {places[line]: i for i, line in enumerate(old) if line in places}
    tails: list[int] = []
    previous: dict[int, int | None] = {}
    for j in pairs:
        at = bisect(tails, j)
        previous[j] = tails[at - 1] if at else None
        tails[at : at + 1] = [j]
    series = []
    last = tails[-1] if tails else None
    while last is not None:
        series.append((pairs[last], last))
        last = previous[last]
    return series[::-1]
