"""Parts of messages: a quoted text, a list of names, and the name that was probably meant."""

from __future__ import annotations

from collections.abc import Iterable
from heapq import nlargest

_SHORTLIST = 30


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice that is most like `word`, case aside, if any is at least `cutoff` alike."""
    from difflib import get_close_matches

    word, spelled = word.lower(), {choice.lower(): choice for choice in sorted(choices)}
    # Comparing in full is too slow for the thousands of waypoints of a large app.
    pieces = [word[at : at + 3] for at in range(len(word) - 2)]
    likely = nlargest(_SHORTLIST, spelled, key=lambda choice: sum(map(choice.__contains__, pieces)))
    return next((spelled[match] for match in get_close_matches(word, likely, 1, cutoff)), None)


def excerpt(text: str) -> str:
    """A step's text as a message quotes it."""
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57].rstrip()}..."'


def listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
