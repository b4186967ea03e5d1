"""Read a step's text, or a label, as the words that pairing compares."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from migrate.pairing import lexicon

# These ranges are tested by comparison: a regular expression with them takes long to compile.
_UNSPACED = ("\u0e00\u0eff", "\u1000\u109f", "\u1780\u17ff")  # Thai and Lao, Burmese, Khmer
_HIRAGANA, _KATAKANA, _HAN, _HANGUL = "\u3040\u309f", "\u30a1\u30ff", "\u3400\u9fff", "\uac00\ud7af"
_PIECE = re.compile(
    r"(?P<template>\{\{.*?\}\}|\$\{.*?\})"
    r"|(?:(?<![\w)])-)?\d+(?:[.,:]\d+)*(?:(?:st|nd|rd|th)\b)?"  # a number
    r"|(?P<half>(?:(?<=\d)|(?<=\d ))[ap]\.?m\b)"  # of the day
    r"|(?P<letter>(?-i:(?<=[a-z] )[A-HJ-Z](?![\w'-]| [A-Z])))"  # a name, as in "plan B"
    r"|\b(?:one|two|three)-[a-z]+|\b[a-z]+-off\b"  # no number, and no negation
    r"|n't|[a-z]+(?=n't)"
    r"|(?P<word>(?:[^\W\d_]|[^\x00-\xff\u2000-\u30a0\w])+)"  # with the marks that \w lacks
    r"|(?P<sign>\S)",
    re.IGNORECASE,
)
_QUOTED = re.compile(
    r"""(?<![A-Za-z0-9])(?:"(.+?)"|'(.+?)'|`(.+?)`|[\u201c\u201e\u00ab\u300c](.+?)"""
    r"""[\u201d\u201c\u00bb\u300d])(?![A-Za-z0-9])"""
)
_MINUS = re.compile(r"(?<= )-(?:$| (?:button|icon|key|sign)\b)")
_PLURAL = re.compile(r"(?<=...)ies$|(?<=..[^su])s$|(?<=(?:.x|ch|sh|ss))es$")
_TENSE = re.compile(r"(?<=...)(?:ing|i?ed)$")
_SHORT_SYLLABLE = re.compile(r"[^aeiou][aeiouy][^aeiouwxy]")


class Words(NamedTuple):
    tokens: tuple[str, ...]  # as written, but for case and punctuation
    stems: tuple[str, ...]  # with one spelling for synonyms
    content: frozenset[str]  # the stems that say what it is about
    values: frozenset[str]  # numbers, signs and templates
    currencies: frozenset[str]
    quotes: frozenset[str]
    negations: tuple[str, ...]
    english: bool  # if not, a word that negates it may be unknown
    lead: str  # the first stem that is no filler: in English, the verb


def is_number(token: str) -> bool:
    return token.lstrip("-")[:1].isdecimal()


def _within(character: str, *ranges: str) -> bool:
    return any(first <= character <= last for first, last in map(tuple, ranges))


@lru_cache(maxsize=16384)
def _stem(token: str) -> str:
    if is_number(token):
        number = re.sub(r"[a-z]+$|,(?=\d{3}\b)", "", token)
        return re.sub(r"[.,]0+$|(?<=[.,]\d)0$", "", number)
    if not (token.isascii() and token.isalpha()):
        return token
    stem, inflected = _TENSE.subn("", _PLURAL.sub("", token))
    if inflected and _SHORT_SYLLABLE.fullmatch(stem):
        return stem + "e"
    if inflected and len(stem) > 3 and stem[-1] == stem[-2] not in "ls":
        return stem[:-1]
    return stem[:-1] if len(stem) > 4 and stem[-1] in "ey" else stem


def _tokens(text: str) -> Iterator[str]:
    text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    for found in _PIECE.finditer(text):
        token, (start, end) = found[0], found.span()
        if found["template"]:
            yield token
        elif found["half"] or found["letter"]:
            yield f"{{{token.replace('.', '').casefold()}}}"  # a value, as a template is
        elif found["word"] and not token.isascii():
            yield from _split(token.casefold())
        elif not found["sign"]:
            yield token.casefold()
        elif text[start - 1 : end + 1 : 2] in ("''", '""') or _MINUS.match(text, start):
            yield token  # it names a key
        elif token in "*#%" or not (token == "`" or _is_unspoken(token)):
            yield token


def _is_unspoken(sign: str) -> bool:
    """Punctuation, and a currency, which one author writes and the next leaves out."""
    return unicodedata.category(sign).startswith(("P", "Sc"))


def _split(letters: str) -> Iterator[str]:
    """Where no spaces part the words: each Han character, each run of kana, or every triple."""
    scripts = (_HAN, _HIRAGANA, _KATAKANA, *_UNSPACED)
    for script, group in groupby(
        letters, lambda c: next((s for s in scripts if _within(c, s)), "")
    ):
        run = "".join(group)
        size = 1 if script == _HAN else 3 if script in _UNSPACED else len(run)
        yield from (run[at : at + size] for at in range(max(1, len(run) - size + 1)))


def is_other_tense(one: str, other: str) -> bool:
    """Whether two words differ only in tense, as "follow" and "following" do.

    They are one word in a sentence, and two on a button.
    """
    return _stem(one) == _stem(other) and _PLURAL.sub("", one) != _PLURAL.sub("", other)


def stems_of(words: str) -> frozenset[str]:
    """Words of the lexicon, as `Words.stems` spells them."""
    return frozenset(_SYNONYMS.get((stem,), stem) for stem in map(_stem, words.split()))


_SYNONYMS = {
    tuple(map(_stem, phrase.split("_"))): _stem(line.split()[0])
    for line in lexicon.SYNONYMS.strip().splitlines()
    for phrase in line.split()
}
_SYNONYMS |= {(_stem(word),): str(value) for value, word in enumerate(lexicon.NUMBERS.split())}
_PHRASE_STARTS = {phrase[0] for phrase in _SYNONYMS if len(phrase) > 1}
_GRAMMAR = frozenset(map(_stem, lexicon.GRAMMAR.split()))
VAGUE = frozenset(map(_stem, lexicon.VAGUE.split()))
FILLERS = _GRAMMAR | VAGUE
_VERIFY = _stem("verify")
PLAIN_VERBS = stems_of(lexicon.PLAIN_VERBS)
_NEGATIONS = stems_of(lexicon.NEGATIONS)
_FOREIGN_NEGATIONS = frozenset(lexicon.FOREIGN_NEGATIONS.split())
_ENGLISH = stems_of(lexicon.ENGLISH) | PLAIN_VERBS


def _canonical(tokens: tuple[str, ...]) -> Iterator[str]:
    stems, at = tuple(map(_stem, tokens)), 0
    while at < len(stems):
        sizes = (3, 2) if stems[at] in _PHRASE_STARTS else ()
        size = next((size for size in sizes if stems[at : at + size] in _SYNONYMS), 1)
        stem = _SYNONYMS.get(stems[at : at + size], stems[at])
        # At the start it only announces a check. Later it is one of the things to do.
        yield "check" if stem == _VERIFY and not _GRAMMAR.issuperset(stems[:at]) else stem
        at += size


def _root(stem: str) -> str:
    """Without the endings of a language whose grammar is unknown."""
    if stem.isascii() or not stem[0].isalpha():
        return stem
    return stem[:2] if _within(stem[0], _HANGUL) else stem[:6]


@lru_cache(maxsize=8192)
def read_words(text: str) -> Words:
    tokens = tuple(_tokens(text))
    stems = tuple(_canonical(tokens))
    said = [stem for stem in stems if stem not in FILLERS]
    content = {stem for stem in said if stem not in PLAIN_VERBS}
    content = content or set(stems) - _GRAMMAR - PLAIN_VERBS
    negations = [stem for stem in stems if stem in _NEGATIONS]
    negations += [token for token in tokens if token in _FOREIGN_NEGATIONS]
    if not text.isascii():
        negations += [part for part in lexicon.NEGATING_PARTS.split() if part in text]
        content = {_root(stem) for stem in content if not _within(stem[0], _HIRAGANA)}
    values = (s for s in said if is_number(s) or s[0] in "{$" or not (s[1:] or s.isalpha()))
    return Words(
        tokens,
        stems,
        frozenset(content),
        frozenset(values),
        frozenset(c for c in text if not c.isalnum() and unicodedata.category(c) == "Sc"),
        frozenset(found[found.lastindex or 0] for found in _QUOTED.finditer(text)),
        tuple(negations),
        not _ENGLISH.isdisjoint(stems) or len(stems) < len(tokens),
        said[0] if said else "",
    )
