"""Tell whether two steps say or do contrary things, however many words they share."""

from __future__ import annotations

from collections.abc import Set
from itertools import pairwise, permutations, product

from migrate.diffing import count_shared_start
from migrate.pairing import lexicon
from migrate.pairing.evidence import Evidence, RecordedActions
from migrate.pairing.words import (
    FILLERS,
    ORDINALS,
    PLAIN_VERBS,
    Words,
    is_code,
    is_number,
    stem_words,
)

_PREFIXES = frozenset(("", *lexicon.PREFIXES.split()))
_DIRECTIONS = frozenset(("up", "down", "left", "right"))
_PORTUGUESE = frozenset(lexicon.PORTUGUESE.split())
_TOWARDS = ("to", "into", "with")
_FILLERS_BUT_PREPOSITIONS = FILLERS - {*_TOWARDS, "from"}
_SOURCE_WORDS = 3  # how many words before a "to" may name what is moved


def _read_antonyms() -> dict[str, set[str]]:
    """Return the stems that are opposed to each stem."""
    antonyms: dict[str, set[str]] = {}
    for line in lexicon.OPPOSITES.strip().splitlines():
        for side, other_side in permutations(line.split("/"), 2):
            opposed = stem_words(other_side) - PLAIN_VERBS
            for word in side.split():
                (stem,) = stem_words(word)
                # "open" is opposed to "close", but its synonym "tap" is not: "Tap Close".
                key = stem
                if stem in PLAIN_VERBS:
                    key = word
                antonyms.setdefault(key, set()).update(opposed)
    return antonyms


_ANTONYMS = _read_antonyms()


def are_opposed(one: Evidence, other: Evidence) -> bool:
    """Return whether the texts or the recordings show that these are two steps."""
    if one.words.tokens and other.words.tokens and _are_texts_opposed(one, other):
        return True
    return _are_states_opposed(one.actions, other.actions) or _are_mentions_opposed(one, other)


def are_same_swipe(one: RecordedActions, other: RecordedActions) -> bool:
    """Return whether both recordings swipe in the same direction."""
    return one.kind == "swipe" and bool(one.states) and one.states == other.states


def _find_moot_words(one: Evidence, other: Evidence) -> frozenset[str]:
    """Return the words whose opposition means nothing here.

    They are the directions, if both record one swipe: "Swipe up" is then "Scroll down".
    """
    if are_same_swipe(one.actions, other.actions):
        return _DIRECTIONS
    return frozenset()


def _are_texts_opposed(one: Evidence, other: Evidence) -> bool:
    """Return whether the texts differ by a negation, a value, an antonym or a direction."""
    words, other_words = one.words, other.words

    # The "not" of a button that both tap, such as "Not now", negates neither.
    harmless: set[str] = set()
    if one.actions.kind == "tap":
        for label in one.actions.labels & other.actions.labels:
            harmless |= label
    if not _PORTUGUESE.isdisjoint(words.tokens + other_words.tokens):
        harmless.add("no")  # "Toco no botão" is "I tap on the button"
    if _is_negated(words, harmless) != _is_negated(other_words, harmless):
        return True

    if has_own_on_each_side(words.values, other_words.values):  # "volume 8" and "volume 6"
        return True
    if has_own_on_each_side(words.currencies, other_words.currencies):  # "$10" and "€10"
        return True
    if has_own_on_each_side(words.content & ORDINALS, other_words.content & ORDINALS):
        return True  # "the first order" and "the last order"

    moot = _find_moot_words(one, other)
    mine = {*words.stems, *words.tokens} - moot
    theirs = {*other_words.stems, *other_words.tokens} - moot
    is_english = words.is_english or other_words.is_english
    return (
        _have_antonyms(mine, theirs)
        or _have_opposed_prefixes(mine, theirs, is_english)
        or _have_changed_places(words, other_words)
    )


def _is_negated(words: Words, ignored: Set[str]) -> bool:
    """Return whether there is an odd number of negations. Two cancel out: "is not empty"."""
    negations = [word for word in words.negations if word not in ignored]
    return len(negations) % 2 == 1


def _are_states_opposed(one: RecordedActions, other: RecordedActions) -> bool:
    """Return whether one wants "Sale" shown and the other gone, or `checked` true and false."""
    if {one.kind, other.kind} == {"check", "absent"}:
        return bool(one.words & other.words)
    if one.kind != other.kind:
        return False
    mine = dict(one.states - other.states)
    theirs = dict(other.states - one.states)
    conflicts = mine.keys() & theirs.keys()
    if one.kind != "swipe":  # scrolling to a button may go either way, by the layout
        conflicts.discard("direction")
    return bool(conflicts)


def _are_mentions_opposed(one: Evidence, other: Evidence) -> bool:
    """Return whether the words of text and calls together are opposed.

    That finds "Confirm" on a button "Accept" against "Answer" on a button "Decline".
    """
    moot = _find_moot_words(one, other)
    mine, theirs = one.mentioned - moot, other.mentioned - moot
    if one.actions.typed & other.actions.typed:
        # Typing the same text outweighs all but an antonym outside that text.
        return _have_antonyms(mine - one.actions.typed_words, theirs - other.actions.typed_words)

    # "Search for tea" types "tea" and "Search for milk" types "milk". Steps that only say "Enter
    # the email" may type different ones.
    if _find_typed_and_said(one) - theirs and _find_typed_and_said(other) - mine:
        return True

    # "Add 2 teas", and a tap on "3". Numbers that only the calls have may be parts of ids.
    if one.words.values or other.words.values:
        numbers, other_numbers = _find_numbers(mine), _find_numbers(theirs)
        if numbers and other_numbers and numbers.isdisjoint(other_numbers):
            return True
    return _have_antonyms(mine, theirs) or _have_opposed_prefixes(mine, theirs, is_english=True)


def _find_numbers(stems: Set[str]) -> set[str]:
    return {stem for stem in stems if is_number(stem) or is_code(stem)}


def _find_typed_and_said(step: Evidence) -> frozenset[str]:
    """Return the words that the step's text names and its calls type."""
    return step.words.content & step.actions.typed_words


def has_own_on_each_side(mine: Set[str], theirs: Set[str]) -> bool:
    """Return whether each set has something that the other lacks."""
    return bool(mine - theirs and theirs - mine)


def _have_antonyms(mine: Set[str], theirs: Set[str]) -> bool:
    """Return whether a word that only one has is opposed to a word that only the other has."""
    only_mine, only_theirs = mine - theirs, theirs - mine
    for own, others in ((only_mine, only_theirs), (only_theirs, only_mine)):
        for word in own:
            if word in _ANTONYMS and not _ANTONYMS[word].isdisjoint(others):
                return True
    return False


def _have_opposed_prefixes(mine: Set[str], theirs: Set[str], is_english: bool) -> bool:
    """Return whether they have one stem behind different prefixes, as "lock" and "unlock" do."""
    for word, other in product(mine - theirs - FILLERS, theirs - mine - FILLERS):
        if word[-2:] == other[-2:] and _differ_by_prefix(word, other, is_english):
            return True
    return False


def _differ_by_prefix(word: str, other: str, is_english: bool) -> bool:
    """Return whether two words are one stem, with a prefix on one or another on each."""
    longest_stem = count_shared_start(word[::-1], other[::-1])
    # The shared end may reach into the prefixes, as the "n" of "enlist" and "unlist" does.
    for size in range(2, longest_stem + 1):
        prefixes = {word[:-size], other[:-size]}
        if prefixes == {"un", "re"}:  # "undo" and "redo"
            return True
        # A short stem is mostly chance, as in "it" and "exit". "un" is surer: "pin" and "unpin".
        shortest_stem = 3 if "un" in prefixes else 4
        if prefixes <= _PREFIXES and size >= shortest_stem:
            return True
    if is_english:
        return False
    # The prefixes of other languages are unknown, so any short one counts: "sperren" and
    # "entsperren". If both words have one, the stem must be longer than a mere ending such as
    # "ieren".
    prefixes = {word[:-longest_stem], other[:-longest_stem]}
    shortest_stem = 4 if "" in prefixes else 6
    return longest_stem >= shortest_stem and max(map(len, prefixes)) <= 4


def _have_changed_places(one: Words, other: Words) -> bool:
    """Return whether two things changed places, as in "euros to dollars" and "dollars to euros"."""
    shared = one.content & other.content
    mine, theirs = _find_moves(one, shared), _find_moves(other, shared)
    only_theirs = theirs - mine
    only_mine = mine - theirs
    return any((target, source) in only_theirs for source, target in only_mine)


def _find_moves(words: Words, shared: Set[str]) -> set[tuple[str, str]]:
    """Return each source and target that a text may name.

    "" is a place that it does not name, so "to the archive" is the reverse of "from the archive".
    """
    stems = [stem for stem in words.stems if stem not in _FILLERS_BUT_PREPOSITIONS]
    moves = set()
    for at, (word, place) in enumerate(pairwise(stems)):
        if place not in shared:
            continue
        if word == "from":
            moves.add((place, ""))
        elif word in _TOWARDS:
            moves.add(("", place))
            for source in stems[max(0, at - _SOURCE_WORDS) : at]:
                moves.add((source, place))
    return moves
