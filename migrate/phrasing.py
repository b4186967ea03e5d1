"""Parts of messages: a count, a quoted text, a list, and the name that was probably meant."""

from __future__ import annotations

from collections.abc import Iterable
from heapq import nlargest

_SHORTLIST_LENGTH = 30
_MAX_EXCERPT_LENGTH = 60


def find_closest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the choice that is most like `word`, case aside, if any is at least `cutoff` alike."""
    from difflib import get_close_matches

    word = word.lower()
    spellings = {choice.lower(): choice for choice in sorted(choices)}
    trigrams = [word[start : start + 3] for start in range(len(word) - 2)]

    def count_shared_trigrams(choice: str) -> int:
        return sum(trigram in choice for trigram in trigrams)

    # Comparing in full is too slow for the thousands of waypoints of a large app.
    shortlist = nlargest(_SHORTLIST_LENGTH, spellings, key=count_shared_trigrams)
    matches = get_close_matches(word, shortlist, n=1, cutoff=cutoff)
    if not matches:
        return None
    return spellings[matches[0]]


def excerpt(text: str, limit: int = _MAX_EXCERPT_LENGTH) -> str:
    """Return a step's text in quotes, cut to `limit` characters."""
    if len(text) > limit:
        text = text[: limit - len("...")].rstrip() + "..."
    return f'"{text}"'


def join_names(names: Iterable[str]) -> str:
    """Return the names as in `a, b and c`, or "" for none."""
    items = list(names)
    if len(items) <= 1:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"


def pluralize(number: int, noun: str) -> str:
    """Return the number with its noun, as in `1 file` or `1,200 files`."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"
