"""Tell look-alikes from rewordings, by the shape of the difference between two steps."""

from __future__ import annotations

from collections.abc import Sequence, Set
from enum import IntEnum
from functools import lru_cache

from migrate.pairing import lexicon
from migrate.pairing.deeds import Deeds
from migrate.pairing.opposites import are_opposed, same_swipe, shared_start
from migrate.pairing.words import FILLERS, VAGUE, Words, is_other_tense, stems_of


class Contrast(IntEnum):
    NONE = 0
    CLAUSE = 1  # a few words stand where others do, and no recording says that they mean one thing
    WORD = 2  # one word does, or something was added that matters: only the user can tell
    OPPOSED = 3  # they are two steps, and nobody needs to be asked


_WEIGHTY = stems_of(lexicon.WEIGHTY)
_ORDINALS = stems_of(lexicon.ORDINALS)
_FOREIGN_ARTICLES = frozenset(lexicon.FOREIGN_ARTICLES.split())
_UNSAID = stems_of(lexicon.ARTICLES + " verify")


@lru_cache(maxsize=1024)
def contrast(one: Words, other: Words, did: Deeds, other_did: Deeds) -> Contrast:
    mine, theirs = one.content | did.words, other.content | other_did.words
    if are_opposed(one, other, did, other_did):
        # With nothing in common, a stray "not" or number shows only that they may differ.
        alike = mine & theirs or set(one.stems) & set(other.stems) - FILLERS
        return (
            Contrast.OPPOSED if alike or len(one.stems) == len(other.stems) == 1 else Contrast.WORD
        )
    launching = {did.kind, other_did.kind} in ({"launch"}, {"launch", "url"})
    if not (one.tokens and other.tokens):
        # A `- tools:` item may do what several steps do, and one step's text would misname it.
        item, step = (other_did, did) if one.tokens else (did, other_did)
        fits = launching or not (one.tokens or other.tokens) or item.size <= step.size + 1
        return Contrast.NONE if fits else Contrast.WORD
    # Each text has a word of its own that its recording bears out.
    disputed = one.content & did.words - theirs and other.content & other_did.words - mine
    vouched = launching or bool(did.typed & other_did.typed or same_swipe(did, other_did))
    vouched |= not disputed and _nested(did.labels, other_did.labels, least=2)
    if not in_english(one, other):
        return _any_shape(one, other, vouched)
    if _is_small_but_telling(one, other):
        return Contrast.WORD
    if one.content == other.content:
        return Contrast.NONE if vouched else _rearrangement(one, other)
    if one.content > other.content:
        return _addition(one, other, one.content - theirs, vouched)
    if one.content < other.content:
        return _addition(other, one, other.content - mine, vouched)
    targets, other_targets = did.labels | did.names, other_did.labels | other_did.names
    vouched |= not disputed and _nested(targets, other_targets, 1) and not _in_step(one, other)
    return _replacement(one, other, vouched, bool(disputed))


def _is_small_but_telling(one: Words, other: Words) -> bool:
    """Whether they differ in one word only, and stems or fillers would hide that it matters."""
    frame, mine, theirs = _middles(one.tokens, other.tokens)
    if not frame or len(mine) > 1 or len(theirs) > 1:
        return False
    if not (mine and theirs):
        return (*mine, *theirs) == ("re",)
    is_label = one.tokens[-1] in VAGUE  # as in "the Follow button"
    particles = {*mine, *theirs}
    return bool(particles & _WEIGHTY and particles & FILLERS - _UNSAID) or (
        is_label and one.tokens[0] == other.tokens[0] and is_other_tense(mine[0], theirs[0])
    )


def _nested(mine: Set[frozenset[str]], theirs: Set[frozenset[str]], least: int) -> bool:
    """Whether a label is one of the other's, or a part of one with at least so many words."""
    return any(a == b or (len(a & b) >= least and a & b in (a, b)) for a in mine for b in theirs)


def _in_step(one: Words, other: Words) -> bool:
    """Whether, fillers aside, they say the same word for word but for one."""
    said = ([stem for stem in words.stems if stem not in FILLERS] for words in (one, other))
    return all(len(middle) == 1 for middle in _middles(*said)[1:])


def in_english(one: Words, other: Words) -> bool:
    """Whether both texts can be read as English.

    A short text may lack any telling word, so its partner's will do.
    """
    sides = (one, other)
    return any(side.english for side in sides) and all(
        side.english or "".join(side.tokens).isascii() for side in sides
    )


def _rearrangement(one: Words, other: Words) -> Contrast:
    """The contrast of two texts with the same words.

    Their order or the spelling of a quotation may matter.
    """
    quotes = [{quote.casefold() for quote in words.quotes} for words in (one, other)]
    requoted = quotes[0] - quotes[1] and quotes[1] - quotes[0]
    swapped = one.stems != other.stems and sorted(one.stems) == sorted(other.stems)
    return Contrast.WORD if requoted or swapped else Contrast.NONE


def _replacement(one: Words, other: Words, vouched: bool, disputed: bool) -> Contrast:
    """The contrast of two texts that each have words that the other lacks.

    The more equal the rest, the more they were meant.
    """
    shared = one.content & other.content
    sizes = [len(words.content - shared) for words in (one, other)]
    frame, *middles = _middles(*([s for s in w.stems if s not in _UNSAID] for w in (one, other)))
    in_one_place = bool(frame) and all(shared.isdisjoint(middle) for middle in middles)
    if (shared or frame > 1) and in_one_place and all(len(middle) == 1 for middle in middles):
        return Contrast.WORD
    # "is available" and "is sold out": of one subject, only one says something weighty.
    same_subject = (
        in_one_place and one.lead == other.lead in shared and "is" in {*one.stems} & {*other.stems}
    )
    if same_subject and _WEIGHTY.isdisjoint(middles[0]) != _WEIGHTY.isdisjoint(middles[1]):
        return Contrast.WORD
    if vouched:
        return Contrast.NONE
    parallel = one.tokens[0] == other.tokens[0] not in _UNSAID or (one.quotes and other.quotes)
    if sizes == [1, 1] and (parallel or shared) and (disputed or _in_step(one, other)):
        return Contrast.WORD
    if sizes == [1, 1] and parallel:
        return Contrast.CLAUSE
    framed = in_one_place and max(sizes) <= max(2, len(shared) + 1)
    if (framed and (parallel or (shared and disputed))) or len(shared) >= max(2, *sizes):
        return Contrast.CLAUSE
    return Contrast.NONE


def _addition(longer: Words, shorter: Words, added: frozenset[str], vouched: bool) -> Contrast:
    """The contrast of two texts of which one has all the other's words, and more.

    `added` are those that the other's recording lacks too.
    """
    _, inserted, dropped = _middles(
        *([s for s in w.stems if s not in _UNSAID] for w in (longer, shorter))
    )
    if len(added) == 1 and added & _WEIGHTY and not dropped:
        return Contrast.WORD
    if added and len(inserted) == len(dropped) == 1 and dropped[0] in VAGUE:
        return Contrast.WORD  # it was no filler here: "view access" and "edit access"
    # "Archive the bill" adds a word to "Open the bill", but it is in place of the plain verb.
    another_verb = longer.lead in added and longer.lead == longer.stems[0] and len(inserted) <= 2
    quoted = any(word in quote.casefold() for quote in longer.quotes for word in added)
    if vouched:
        return Contrast.NONE
    if another_verb or added & _WEIGHTY or added == longer.content:
        return Contrast.WORD
    return Contrast.CLAUSE if quoted or added & (_ORDINALS | longer.values) else Contrast.NONE


def _any_shape(one: Words, other: Words, vouched: bool) -> Contrast:
    """The contrast of two texts in a language whose words are unknown.

    Any small difference may be the one that matters.
    """
    mine, theirs = ([t for t in w.tokens if t not in _FOREIGN_ARTICLES] for w in (one, other))
    # Two words have no roles to swap, so their order is grammar: "Karte öffnen", "Öffne die Karte".
    orders = (
        (theirs, theirs[::-1]) if len(theirs) == 2 and all(map(_is_long, theirs)) else (theirs,)
    )
    if any(len(mine) == len(each) and all(map(_is_one_word, mine, each)) for each in orders):
        return Contrast.NONE
    frame, *middles = _middles(one.tokens, other.tokens)
    if sorted(one.tokens) == sorted(other.tokens) or frame >= max(1, max(map(len, middles)) - 1):
        return Contrast.WORD
    return Contrast.NONE if vouched or one.content.isdisjoint(other.content) else Contrast.CLAUSE


def _is_long(token: str) -> bool:
    return len(token) > 4


def _is_one_word(one: str, other: str) -> bool:
    """Equal, or a long one with one more letter at its end."""
    short, long = sorted((one, other), key=len)
    return one == other or (_is_long(short) and long[:-1] == short)


def _middles(one: Sequence[str], other: Sequence[str]) -> tuple[int, Sequence[str], Sequence[str]]:
    """How many words the two share at their start and end, and what each has between."""
    start = shared_start(one, other)
    end = shared_start(one[start:][::-1], other[start:][::-1])
    return start + end, one[start : len(one) - end], other[start : len(other) - end]
