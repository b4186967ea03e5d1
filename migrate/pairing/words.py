"""Read a step's text, or a label, as the words that pairing compares.

"Go to the Settings screen" has the tokens `go to the settings screen`, the stems
`tap to the set screen`, and the content `set`.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from migrate.pairing import lexicon


class Words(NamedTuple):
    """One text, in each of the forms that a comparison needs."""

    tokens: tuple[str, ...]  # as written, but for case and punctuation
    stems: tuple[str, ...]  # without endings, and with one spelling for synonyms
    content: frozenset[str]  # the stems that say what the text is about
    values: frozenset[str]  # numbers, signs and templates
    currencies: frozenset[str]
    quotes: frozenset[str]  # what stands in quotation marks, but for case
    negations: tuple[str, ...]
    is_english: bool  # if not, a word that negates it may be unknown
    lead: str  # the first stem that is no filler: in English, the verb


@lru_cache(maxsize=8192)
def read_words(text: str) -> Words:
    """Return the words of a text."""
    tokens = tuple(_read_tokens(text))
    stems = tuple(_read_stems(tokens))
    meaningful = [stem for stem in stems if stem not in FILLERS]
    lead = ""
    if meaningful:
        lead = meaningful[0]

    content = set(meaningful) - PLAIN_VERBS
    if not content:  # in "Tap Display", a vague word is all that there is
        content = set(stems) - _GRAMMAR - PLAIN_VERBS
    if not text.isascii():
        # Japanese writes its grammar in hiragana.
        content = {_cut_ending(stem) for stem in content if stem[0] not in _HIRAGANA}

    has_english_phrase = len(stems) < len(tokens)  # such as "sign in", which became one stem
    return Words(
        tokens=tokens,
        stems=stems,
        content=frozenset(content),
        values=frozenset(filter(_is_value, meaningful)),
        currencies=frozenset(filter(_is_currency, text)),
        quotes=_find_quotes(text),
        negations=_find_negations(text, tokens, stems),
        is_english=has_english_phrase or not _ENGLISH.isdisjoint(stems),
        lead=lead,
    )


def _find_quotes(text: str) -> frozenset[str]:
    quotes = set()
    for groups in _QUOTED.findall(text):
        quote = "".join(groups)  # there is a group for each kind of mark, and only one matched
        quotes.add(quote.casefold())
    return frozenset(quotes)


def _find_negations(text: str, tokens: Sequence[str], stems: Sequence[str]) -> tuple[str, ...]:
    """Return the words that negate, in English and in the other languages of the lexicon."""
    negations = [stem for stem in stems if stem in _NEGATIONS]
    negations += [token for token in tokens if token in _FOREIGN_NEGATIONS]
    if not text.isascii():
        for part in lexicon.NEGATING_PARTS.split():
            if part in text:
                negations.append(part)
    return tuple(negations)


def stem_words(words: str) -> frozenset[str]:
    """Return words of the lexicon as `Words.stems` spells them."""
    stems = set()
    for word in words.split():
        stem = _stem(word)
        stems.add(_SYNONYMS.get((stem,), stem))
    return frozenset(stems)


def are_english(one: Words, other: Words, ignored: Set[str] = frozenset()) -> bool:
    """Return whether both texts can be read as English.

    A short text such as "Renew loan" may lack any word that we know, so its partner's will do.
    The stems of a label are best `ignored`: "Toco no botão Save" is not English.
    """
    if ignored and not (_has_english_beside(one, ignored) or _has_english_beside(other, ignored)):
        return False
    if one.is_english:
        return other.is_english or "".join(other.tokens).isascii()
    return other.is_english and "".join(one.tokens).isascii()


def _has_english_beside(words: Words, ignored: Set[str]) -> bool:
    """Return whether a text is still English without the `ignored` stems, or has only those."""
    if not words.is_english:
        return False
    rest = set(words.stems) - ignored
    return rest <= FILLERS or _ENGLISH.isdisjoint(ignored) or not _ENGLISH.isdisjoint(rest)


def is_code(stem: str) -> bool:
    """Return whether a stem is a code such as 31A, as `_read_tokens` spells it."""
    return stem.startswith("${#")


def is_number(token: str) -> bool:
    return token.lstrip("-")[:1].isdecimal()


def is_other_tense(one: str, other: str) -> bool:
    """Return whether two words differ in tense alone, as "follow" and "following" do."""
    return _stem(one) == _stem(other) and _PLURAL.sub("", one) != _PLURAL.sub("", other)


def _is_value(stem: str) -> bool:
    """Return whether a stem is a number, a sign, or a template such as `{{name}}`."""
    is_template = stem[0] in "{$"
    is_sign = len(stem) == 1 and not stem.isalpha()
    return is_template or is_sign or is_number(stem)


def _is_currency(character: str) -> bool:
    return not character.isalnum() and unicodedata.category(character) == "Sc"


# Tokens

_TOKEN = re.compile(
    r"(?P<template>\{\{.*?\}\}|\$\{.*?\})"
    r"|(?:(?<![\w)])-)?\d+(?:[.,:]\d+)*(?:(?:st|nd|rd|th)\b)?"  # a number: -5, 1,200.50, 7:30, 3rd
    r"|(?P<am_pm>(?:(?<=\d)|(?<=\d ))[ap]\.?m\b)"
    r"|(?P<letter>(?-i:(?<=[a-z] )[A-HJ-Z](?![\w'-]| [A-Z])))"  # a name, as in "plan B"
    r"|\b(?:one|two|three)-[a-z]+|\b[a-z]+-off\b"  # "one-time" is no number, "drop-off" no negation
    r"|n't|[a-z]+(?=n't)"  # "isn't" is "is" and "n't"
    r"|(?P<word>(?:[^\W\d_]|[^\x00-\xff\u2000-\u30a0\w])+)"  # with the vowel marks that \w lacks
    r"|(?P<sign>\S)",
    re.IGNORECASE,
)
_QUOTED = re.compile(
    r"""(?<![A-Za-z0-9])(?:"(.+?)"|'(.+?)'|`(.+?)`|[\u201c\u201e\u00ab\u300c](.+?)"""
    r"""[\u201d\u201c\u00bb\u300d])(?![A-Za-z0-9])"""
)
# Digits and letters that name one thing: 31A, B12, TC-101, 4b. A unit or a time is no code, since
# the next author writes it with a space: 5GB, 10s, 7PM.
_CODE = re.compile(
    r"(?<![A-Za-z0-9_{])(?!\d+(?:[KMGT]B|[AP]M|KG|ST|ND|RD|TH)\b)"
    r"(?:[A-Z]{1,3}-?\d[A-Z\d]*|\d+-?[A-Z][A-Z\d]*|[a-z]\d+|\d+[a-f])(?![A-Za-z0-9_])"
)
_MINUS_KEY = re.compile(r"(?<= )-(?:$| (?:button|icon|key|sign)\b)")  # and not a dash


class _WritingSystem:
    """A range of Unicode. A regular expression with such ranges would take long to compile."""

    def __init__(self, first: str, last: str, token_size: int | None = None) -> None:
        self.first = first
        self.last = last
        self.token_size = token_size  # in characters; None if a whole run is one token

    def __contains__(self, character: str) -> bool:
        return self.first <= character <= self.last


_HANGUL = _WritingSystem("\uac00", "\ud7af")
_HIRAGANA = _WritingSystem("\u3040", "\u309f")
# These have no spaces between words. A Han character is about a word. In the alphabets, texts that
# share a word share its triples of letters.
_UNSPACED_SCRIPTS = (
    _WritingSystem("\u3400", "\u9fff", token_size=1),  # Han
    _HIRAGANA,
    _WritingSystem("\u30a1", "\u30ff"),  # katakana
    _WritingSystem("\u0e00", "\u0eff", token_size=3),  # Thai and Lao
    _WritingSystem("\u1000", "\u109f", token_size=3),  # Burmese
    _WritingSystem("\u1780", "\u17ff", token_size=3),  # Khmer
)


def _read_tokens(text: str) -> Iterator[str]:
    """Yield the words, numbers, templates and meaningful signs of a text."""
    text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    # Spelled like a template, a code is one token and counts as a value.
    text = _CODE.sub(lambda code: "${#" + code[0].replace("-", "").lower() + "}", text)
    for found in _TOKEN.finditer(text):
        token = found[0]
        if found["template"]:
            yield token
        elif found["am_pm"] or found["letter"]:
            # Spelled like a template, it counts as a value: "plan A" is not "plan B".
            yield "{" + token.replace(".", "").casefold() + "}"
        elif found["word"] and not token.isascii():
            yield from _split_unspaced(token.casefold())
        elif not found["sign"]:
            yield token.casefold()
        elif _is_meaningful_sign(text, found.start()):
            yield token


def _is_meaningful_sign(text: str, at: int) -> bool:
    """Return whether a sign is part of what the text says, as in "Press +" or "Press '.'".

    Punctuation is not. Nor is a currency, which one author writes and the next leaves out.
    """
    sign = text[at]
    is_quoted = text[max(0, at - 1) : at + 2] in (f"'{sign}'", f'"{sign}"')
    if is_quoted or sign in "*#%" or _MINUS_KEY.match(text, at):
        return True
    return sign != "`" and not unicodedata.category(sign).startswith(("P", "Sc"))


def _split_unspaced(letters: str) -> Iterator[str]:
    """Yield the tokens of letters that may be several words with no space between them."""
    for script, group in groupby(letters, _find_unspaced_script):
        run = "".join(group)
        if script is None or script.token_size is None or len(run) < script.token_size:
            yield run
            continue
        for start in range(len(run) - script.token_size + 1):
            yield run[start : start + script.token_size]


def _find_unspaced_script(character: str) -> _WritingSystem | None:
    for script in _UNSPACED_SCRIPTS:
        if character in script:
            return script
    return None


# Stems

_PLURAL = re.compile(r"(?<=...)ies$|(?<=..[^su])s$|(?<=(?:.x|ch|sh|ss))es$")
_TENSE = re.compile(r"(?<=...)(?:ing|i?ed)$")
_SHORT_SYLLABLE = re.compile(r"[^aeiou][aeiouy][^aeiouwxy]")
_ORDINAL_OR_THOUSANDS = re.compile(r"[a-z]+$|,(?=\d{3}\b)")  # 3rd is 3, and 1,200 is 1200
_TRAILING_ZEROS = re.compile(r"[.,]0+$|(?<=[.,]\d)0$")  # 12.00 is 12, and 12.50 is 12.5


def _read_stems(tokens: Sequence[str]) -> Iterator[str]:
    """Yield the tokens' stems, with each synonym or known phrase in its first spelling."""
    stems = tuple(map(_stem, tokens))
    at = 0
    while at < len(stems):
        size = _measure_phrase(stems, at)
        stem = _SYNONYMS.get(stems[at : at + size], stems[at])
        # At the start, "verify" only announces a check, and is a filler. In "Pay and verify the
        # total" it is one of the things to do.
        if stem == VERIFY and not _GRAMMAR.issuperset(stems[:at]):
            stem = "check"
        yield stem
        at += size


def _measure_phrase(stems: tuple[str, ...], at: int) -> int:
    """Return the length of the longest known phrase that starts here, or 1."""
    if stems[at] in _PHRASE_STARTS:
        for size in (3, 2):
            if stems[at : at + size] in _SYNONYMS:
                return size
    return 1


@lru_cache(maxsize=16384)
def _stem(token: str) -> str:
    """Return one spelling for all forms of a number or an English word. It need not be a word."""
    if is_number(token):
        return _TRAILING_ZEROS.sub("", _ORDINAL_OR_THOUSANDS.sub("", token))
    if not (token.isascii() and token.isalpha()):
        return token
    stem, had_tense = _TENSE.subn("", _PLURAL.sub("", token))
    if had_tense and _SHORT_SYLLABLE.fullmatch(stem):
        return stem + "e"  # "saved" is "save"
    if had_tense and len(stem) > 3 and stem[-1] == stem[-2] and stem[-1] not in "ls":
        return stem[:-1]  # "tapped" is "tap", but "filled" is "fill"
    if len(stem) > 4 and stem[-1] in "ey":
        return stem[:-1]  # "delete" meets "deleted", and "apply" meets "applied"
    return stem


def _cut_ending(stem: str) -> str:
    """Return the start of a word whose grammar is unknown, since endings are what varies."""
    if stem.isascii() or not stem[0].isalpha():
        return stem
    if stem[0] in _HANGUL:
        return stem[:2]  # each character is a syllable
    return stem[:6]


# The lexicon, as stems


def _read_synonyms() -> dict[tuple[str, ...], str]:
    """Return the stem that stands for each word or phrase. That of "two" is "2"."""
    synonyms = {}
    for line in lexicon.SYNONYMS.strip().splitlines():
        spellings = line.split()
        for spelling in spellings:
            phrase = tuple(map(_stem, spelling.split("_")))
            synonyms[phrase] = _stem(spellings[0])
    for value, word in enumerate(lexicon.NUMBERS.split()):
        synonyms[(_stem(word),)] = str(value)
    return synonyms


_SYNONYMS = _read_synonyms()
_PHRASE_STARTS = {phrase[0] for phrase in _SYNONYMS if len(phrase) > 1}
_GRAMMAR = frozenset(map(_stem, lexicon.GRAMMAR.split()))
VAGUE = frozenset(map(_stem, lexicon.VAGUE.split()))
FILLERS = _GRAMMAR | VAGUE
VERIFY = _stem("verify")
PLAIN_VERBS = stem_words(lexicon.PLAIN_VERBS)
ORDINALS = stem_words(lexicon.ORDINALS)
_NEGATIONS = stem_words(lexicon.NEGATIONS)
_FOREIGN_NEGATIONS = frozenset(lexicon.FOREIGN_NEGATIONS.split())
_ENGLISH = stem_words(lexicon.ENGLISH) | PLAIN_VERBS
