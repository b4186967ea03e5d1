"""When two wordings are the same step. In doubt they are not."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

MAX_ADDED_WORDS = 3

_NEGATIONS = """no not never none nothing nobody nowhere neither nor non without cannot except
    unless instead off gone hidden absent missing disabled fail fails failed dont doesnt isnt arent
    cant wont nicht kein keine ohne ne pas sans sin nunca nao sem niet geen"""
_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety hundred thousand million dozen half twice thrice double triple both
    first second third fourth fifth sixth seventh eighth ninth tenth last"""
_WEIGHTY = frozenset((_NEGATIONS + " " + _NUMBERS).split())
_QUOTED = re.compile(
    r"""(?<!\w)(?:"(.+?)"|'(.+?)'|`(.+?)`|\u201c(.+?)\u201d|\u2018(.+?)\u2019)(?!\w)"""
)
# A template, a number with its sign and separators, a word, or any other single character.
_TOKEN = re.compile(
    r"\{\{.*?\}\}|\$\{.*?\}|(?<!\w)-?\d+(?:[.,:/-]\d+)*(?!\w)|\w+(?:['\u2019]\w+)*|\S"
)


class _Wording(NamedTuple):
    words: tuple[str, ...]
    weighty: tuple[bool, ...]  # whether adding that word changes the meaning
    quotes: tuple[str, ...]


def similar(one: str, other: str) -> bool:
    """Equal but for case and punctuation, or with a few words added that carry no weight."""
    short, long = sorted((_wording(one), _wording(other)), key=lambda found: len(found.words))
    added = len(long.words) - len(short.words)
    if added > MAX_ADDED_WORDS or added >= len(short.words):
        return False
    if short.quotes and long.quotes and short.quotes != long.quotes:
        return False
    at = 0
    for word, weighty in zip(long.words, long.weighty, strict=True):
        if at < len(short.words) and word == short.words[at]:
            at += 1
        elif weighty:
            return False
    return at == len(short.words)


def similar_pairs(ones: Collection[str], others: Collection[str]) -> Iterator[tuple[str, str]]:
    """Every similar pair, some twice. It does not compare each text with each."""
    yield from _contained(ones, others)
    yield from ((one, other) for other, one in _contained(others, ones))


def _contained(shorts: Collection[str], longs: Collection[str]) -> Iterator[tuple[str, str]]:
    holders: dict[str, set[str]] = defaultdict(set)
    for text in longs:
        for word in _wording(text).words:
            holders[word].add(text)
    for short in shorts:
        if candidates := sorted((holders[word] for word in _wording(short).words), key=len):
            found = set.intersection(*candidates)
            yield from ((short, long) for long in found if similar(short, long))


@lru_cache(maxsize=8192)
def _wording(text: str) -> _Wording:
    quotes = [(found.span(found.lastindex or 0)) for found in _QUOTED.finditer(text)]
    words, weighty = [], []
    for found in _TOKEN.finditer(text):
        token, at = found[0], found.start()
        if _is_punctuation(token) and found.span() not in quotes and text[at - 1 :] != " -":
            continue
        word = token if token[0] in "{$" else re.sub("['\u2019]", "", token.casefold())
        words.append(word)
        weighty.append(
            word in _WEIGHTY
            or not (word.isalpha() and word.isascii())  # its negations are unknown here
            or token.lower().replace("\u2019", "'").endswith("n't")
            or any(start <= at < end for start, end in quotes)
        )
    return _Wording(tuple(words), tuple(weighty), tuple(text[start:end] for start, end in quotes))


def _is_punctuation(token: str) -> bool:
    """Not the signs that name a key or a unit, as in "Press #" and "5 %"."""
    if len(token) > 1 or token in "*#%&@":
        return False
    return token == "`" or unicodedata.category(token).startswith("P")
