"""Tell look-alikes from rewordings, by the shape of the difference between two steps.

"Star the message" and "Flag the message" share most of their words, and no list says that they are
opposed. But two authors who word one step differ all over, whereas texts that are equal but for one
word were made to differ there. So the smaller and neater a difference is, the more it was meant.
"""

from __future__ import annotations

from collections.abc import Sequence, Set
from enum import IntEnum
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from migrate.diffing import count_shared_start
from migrate.pairing import lexicon
from migrate.pairing.evidence import Evidence, RecordedActions, WordSet, are_both_launches
from migrate.pairing.opposites import are_opposed, are_same_swipe, has_own_on_each_side
from migrate.pairing.words import (
    FILLERS,
    ORDINALS,
    VAGUE,
    Words,
    are_english,
    is_code,
    is_other_tense,
    stem_words,
)


class Contrast(IntEnum):
    """How strongly their difference says that two steps are two."""

    NONE = 0
    UNREAD = 1  # a word of an unknown language differs, but both name and record the same target
    CLAUSE = 2  # a few words stand where others do, and no recording says that they mean one thing
    WORD = 3  # one word does, or something was added that matters: only the user can tell
    OPPOSED = 4  # they are two steps, and nobody needs to be asked


_WEIGHTY = stem_words(lexicon.WEIGHTY)
_FOREIGN_ARTICLES = frozenset(lexicon.FOREIGN_ARTICLES.split())
_OPTIONAL = stem_words(lexicon.ARTICLES + " verify")  # what a terse author leaves out
_PREPOSITIONS_AND_SUCH = FILLERS - _OPTIONAL


@lru_cache(maxsize=1024)
def find_contrast(one: Evidence, other: Evidence) -> Contrast:
    """Return how strongly the difference between two steps says that they are two."""
    words, other_words = one.words, other.words
    if are_opposed(one, other):
        return _contrast_opposed(one, other)
    if not words.tokens or not other_words.tokens:
        return _contrast_unworded(one, other)

    # The recordings confirm a difference if each text has a word of its own that is in its calls
    # too: "Select Spanish" taps "Spanish", and "Select French" taps "French".
    calls_differ = _has_own_recorded_word(one, other) and _has_own_recorded_word(other, one)
    calls_agree = _do_calls_agree(one.actions, other.actions, calls_differ)

    target = _find_named_target(one, other)
    if not are_english(words, other_words, ignored=target):
        return _contrast_foreign(words, other_words, calls_agree, bool(target))
    if _is_small_but_telling(words, other_words):
        return Contrast.WORD
    if words.content == other_words.content:
        return _contrast_same_words(words, other_words, calls_agree)
    if words.content > other_words.content:
        return _contrast_addition(one, other, calls_agree)
    if words.content < other_words.content:
        return _contrast_addition(other, one, calls_agree)

    # Texts that differ all over had two authors. Then one shared word of a label or an id is
    # enough for the calls to agree.
    if not calls_agree and not calls_differ and not _differ_in_one_word(words, other_words):
        targets = one.actions.labels | one.actions.names
        other_targets = other.actions.labels | other.actions.names
        calls_agree = _share_a_target(targets, other_targets, shortest_part=1)
    return _contrast_replacement(words, other_words, calls_agree, calls_differ)


# What the recordings say


def _has_own_recorded_word(step: Evidence, other: Evidence) -> bool:
    """Return whether the step's text and calls share a word that the other step lacks."""
    return bool((step.words.content & step.actions.words) - other.mentioned)


def _do_calls_agree(one: RecordedActions, other: RecordedActions, calls_differ: bool) -> bool:
    """Return whether the recordings do one thing, which excuses a difference in the texts."""
    if are_both_launches(one.kind, other.kind) or are_same_swipe(one, other):
        return True
    if one.typed & other.typed:
        return True
    return not calls_differ and _share_a_target(one.labels, other.labels, shortest_part=2)


def _find_named_target(one: Evidence, other: Evidence) -> WordSet:
    """Return the words of what both recordings do the same to, if both texts name it.

    "Clico em Reservar" and "Toco em Reservar" both tap "Reservar".
    """
    mine, theirs = one.actions, other.actions
    if mine.kind != theirs.kind:
        return frozenset()
    targets = set(mine.labels & theirs.labels)
    if mine.typed and mine.typed == theirs.typed:
        targets.add(mine.typed_words)
    shared_content = one.words.content & other.words.content
    named: set[str] = set()
    for target in targets:
        if target & shared_content:
            named |= target
    return frozenset(named)


def _share_a_target(mine: Set[WordSet], theirs: Set[WordSet], shortest_part: int) -> bool:
    """Return whether two labels are equal, or one is a part of the other with enough words.

    "14 March" is a part of "Due 14 March".
    """
    for label, other in product(mine, theirs):
        if label == other:
            return True
        is_part = label < other or other < label
        if is_part and min(len(label), len(other)) >= shortest_part:
            return True
    return False


# Where two texts differ


class _Gap(NamedTuple):
    """What is left of two texts, once the words that they start and end with are set aside."""

    frame: int  # how many words were set aside from each
    mine: Sequence[str]
    theirs: Sequence[str]

    @property
    def is_word_for_word(self) -> bool:
        return len(self.mine) == 1 and len(self.theirs) == 1


def _find_gap(one: Sequence[str], other: Sequence[str]) -> _Gap:
    start = count_shared_start(one, other)
    mine, theirs = one[start:], other[start:]
    end = count_shared_start(mine[::-1], theirs[::-1])
    return _Gap(start + end, mine[: len(mine) - end], theirs[: len(theirs) - end])


def _find_gap_in_stems(one: Words, other: Words, ignored: Set[str]) -> _Gap:
    return _find_gap(_drop_words(one.stems, ignored), _drop_words(other.stems, ignored))


def _drop_words(words: Sequence[str], unwanted: Set[str]) -> list[str]:
    return [word for word in words if word not in unwanted]


def _differ_in_one_word(one: Words, other: Words) -> bool:
    """Return whether, fillers aside, they say the same word for word, but for one.

    A code in place of a word is only more exact: "seat F7" may be "a seat in the middle".
    """
    gap = _find_gap_in_stems(one, other, FILLERS)
    return gap.is_word_for_word and is_code(gap.mine[0]) == is_code(gap.theirs[0])


# One function for each shape of difference


def _contrast_opposed(one: Evidence, other: Evidence) -> Contrast:
    """Return the contrast of two steps that say or do contrary things.

    If they have nothing in common, a stray "not" or number proves little, so the user is asked.
    """
    shared_stems = set(one.words.stems) & set(other.words.stems)
    share_a_word = bool(one.mentioned & other.mentioned or shared_stems - FILLERS)
    are_single_words = len(one.words.stems) == len(other.words.stems) == 1  # "Lock" and "Unlock"
    if share_a_word or are_single_words:
        return Contrast.OPPOSED
    return Contrast.WORD


def _contrast_unworded(one: Evidence, other: Evidence) -> Contrast:
    """Return the contrast of two steps of which one or both have no text.

    A `- tools:` item may do what several steps do, and one step's text would misname it. So it may
    have only one call more than the step. Starting the app takes any number of calls.
    """
    step, item = one, other
    if not step.words.tokens:
        step, item = other, one
    if not step.words.tokens or are_both_launches(step.actions.kind, item.actions.kind):
        return Contrast.NONE
    if item.actions.size > step.actions.size + 1:
        return Contrast.WORD
    return Contrast.NONE


def _is_small_but_telling(one: Words, other: Words) -> bool:
    """Return whether they differ in one word only, and stems or fillers would hide it."""
    gap = _find_gap(one.tokens, other.tokens)
    if not gap.frame or len(gap.mine) > 1 or len(gap.theirs) > 1:
        return False
    differing = {*gap.mine, *gap.theirs}
    if not gap.is_word_for_word:
        return differing == {"re"}  # "Enter the password" and "Re-enter the password"
    if differing & _WEIGHTY and differing & _PREPOSITIONS_AND_SUCH:
        return True  # "Zoom in" and "Zoom out"
    # Tense means nothing in a sentence, but "the Follow button" is not "the Following button".
    names_a_control = one.tokens[-1] in VAGUE and one.tokens[0] == other.tokens[0]
    return names_a_control and is_other_tense(gap.mine[0], gap.theirs[0])


def _contrast_same_words(one: Words, other: Words, calls_agree: bool) -> Contrast:
    """Return the contrast of two texts with the same content.

    They may still differ in its order, or in the spelling of a quotation.
    """
    if calls_agree:
        return Contrast.NONE
    if has_own_on_each_side(one.quotes, other.quotes):
        return Contrast.WORD  # 'Type "a.b"' and 'Type "a b"'
    if one.stems != other.stems and sorted(one.stems) == sorted(other.stems):
        return Contrast.WORD  # "Put Kim before Sam" and "Put Sam before Kim"
    return Contrast.NONE


def _contrast_addition(longer: Evidence, shorter: Evidence, calls_agree: bool) -> Contrast:
    """Return the contrast of two texts of which one has all of the other's content, and more.

    Mostly there is none, since one author is just wordier.
    """
    words = longer.words
    added = words.content - shorter.mentioned
    gap = _find_gap_in_stems(words, shorter.words, _OPTIONAL)

    # Equal calls do not excuse these two, because one button may well serve both steps.
    if len(added) == 1 and added & _WEIGHTY and not gap.theirs:
        return Contrast.WORD  # "Delete the messages" and "Delete all messages"
    if added and gap.is_word_for_word and gap.theirs[0] in VAGUE:
        return Contrast.WORD  # "view access" and "edit access": "view" was no filler here
    if calls_agree:
        return Contrast.NONE

    # "Archive the bill" adds a word to "Open the bill", but it is in place of the plain verb.
    has_other_verb = words.lead in added and words.lead == words.stems[0] and len(gap.mine) <= 2
    shares_nothing = added == words.content
    if has_other_verb or shares_nothing or added & _WEIGHTY:
        return Contrast.WORD

    # A quotation, an ordinal or a value narrows the step: "Add the teas" and "Add the 2 teas".
    if added & (ORDINALS | words.values):
        return Contrast.CLAUSE
    for quote in words.quotes:
        if any(word in quote for word in added):
            return Contrast.CLAUSE
    return Contrast.NONE


def _contrast_replacement(
    one: Words, other: Words, calls_agree: bool, calls_differ: bool
) -> Contrast:
    """Return the contrast of two texts that each have content which the other lacks.

    The more equal the rest is, the more likely the difference was meant.
    """
    shared = one.content & other.content
    most_own_words = max(len(one.content - shared), len(other.content - shared))
    gap = _find_gap_in_stems(one, other, _OPTIONAL)
    in_one_place = gap.frame > 0 and shared.isdisjoint(gap.mine) and shared.isdisjoint(gap.theirs)

    # Equal calls do not excuse these two, because one button may well serve both steps.
    if in_one_place and gap.is_word_for_word and (shared or gap.frame > 1):
        return Contrast.WORD  # "Sort the list by price" and "Sort the list by rating"
    if in_one_place and _describe_one_subject(one, other):
        only_one_is_weighty = _WEIGHTY.isdisjoint(gap.mine) != _WEIGHTY.isdisjoint(gap.theirs)
        if only_one_is_weighty:
            return Contrast.WORD  # "The seat is available" and "The seat is sold out"
    if calls_agree:
        return Contrast.NONE

    # Texts that are built alike likely have one author, who would not reword a step.
    same_opening = one.tokens[0] == other.tokens[0] and one.tokens[0] not in _OPTIONAL
    both_quote = bool(one.quotes and other.quotes)
    built_alike = same_opening or both_quote

    if most_own_words == 1:
        is_clear_swap = calls_differ or _differ_in_one_word(one, other)
        if is_clear_swap and (built_alike or shared):
            return Contrast.WORD  # "Select Spanish" and "Select French"
        if built_alike:
            return Contrast.CLAUSE
    is_short_clause = in_one_place and most_own_words <= max(2, len(shared) + 1)
    if is_short_clause and (built_alike or (shared and calls_differ)):
        return Contrast.CLAUSE  # "Select Everyday Checking" and "Select Holiday Fund"
    is_mostly_shared = len(shared) >= max(2, most_own_words)
    if is_mostly_shared:
        return Contrast.CLAUSE  # "Email the monthly report" and "Print out this monthly report"
    return Contrast.NONE


def _describe_one_subject(one: Words, other: Words) -> bool:
    """Return whether both have the form "X is ...", with the same X."""
    same_subject = one.lead == other.lead and one.lead in one.content & other.content
    return same_subject and "is" in one.stems and "is" in other.stems


def _contrast_foreign(
    one: Words, other: Words, calls_agree: bool, name_one_target: bool
) -> Contrast:
    """Return the contrast of two texts that are not both English.

    Where the words are unknown, any small difference may be the one that matters.
    """
    if _differ_only_in_grammar(one, other):
        return Contrast.NONE
    gap = _find_gap(one.tokens, other.tokens)
    longest_change = max(len(gap.mine), len(gap.theirs))
    is_small_change = gap.frame >= max(1, longest_change - 1)  # "Zet de lamp aan", "... uit"
    if sorted(one.tokens) == sorted(other.tokens):
        return Contrast.WORD  # only the order differs, so two things may have changed places
    if is_small_change and calls_agree and name_one_target:
        return Contrast.UNREAD  # most likely another word for "tap"
    if is_small_change:
        return Contrast.WORD
    if calls_agree or one.content.isdisjoint(other.content):
        return Contrast.NONE
    return Contrast.CLAUSE


def _differ_only_in_grammar(one: Words, other: Words) -> bool:
    """Return whether they are equal but for articles and an ending of one letter."""
    mine = _drop_words(one.tokens, _FOREIGN_ARTICLES)
    theirs = _drop_words(other.tokens, _FOREIGN_ARTICLES)
    if len(mine) != len(theirs):
        return False
    if all(map(_are_one_word, mine, theirs)):
        return True
    # Two words have no roles to swap, so their order is grammar: "Karte öffnen", "Öffne die Karte".
    may_swap = len(theirs) == 2 and all(map(_is_long, theirs))
    return may_swap and all(map(_are_one_word, mine, reversed(theirs)))


def _are_one_word(one: str, other: str) -> bool:
    """Return whether two words are equal but for a last letter, as "öffne" and "öffnen" are."""
    shorter, longer = sorted((one, other), key=len)
    return one == other or (_is_long(shorter) and longer[:-1] == shorter)


def _is_long(token: str) -> bool:
    """Return whether one more letter on this word would be an ending.

    On a short word, it is as likely to make another word.
    """
    return len(token) > 4
