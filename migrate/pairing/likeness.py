"""How much the words and the recordings of two steps say that they are one step."""

from __future__ import annotations

from collections.abc import Sequence, Set
from math import sqrt
from typing import NamedTuple

from migrate.model.recording import Call
from migrate.pairing import lexicon
from migrate.pairing.contrast import in_english
from migrate.pairing.deeds import Deeds, read_deeds
from migrate.pairing.opposites import are_opposed
from migrate.pairing.words import Words, read_words, stems_of

# Weights are natural logarithms of odds: 0 says nothing, and each 0.7 doubles them.
_TEXT, _ALL_WORDS, _ANY_WORD = 3.0, 3.0, 0.7
_SAME_LABEL, _SAME_NAME, _SAME_TYPED, _OTHER_TYPED = 2.0, 1.5, 3.5, -0.7
_SAME_KIND = {"launch": 3.5, "keyboard": 3.5, "check": 0.7}
_SAME_KIND |= dict.fromkeys(("absent", "back", "type", "url"), 1.0)
_ONE_SIDED = {"launch": -3, "type": -2, "keyboard": -2, "absent": -1, "url": -0.7, "swipe": -0.7}
_SAME_SWIPE = 1.0
_CHECK_AGAINST_ACTION, _ASIDE, _SAME_PURPOSE = -6.0, -3.0, 1.5

_ASIDES = frozenset(lexicon.ASIDES.split())
_ASIDE_LABELS = {read_words(label).content for label in lexicon.ASIDE_LABELS.split(",")}
_PURPOSES = {word: line for line in lexicon.PURPOSES.splitlines() for word in stems_of(line)}
_ROOT = 5  # letters
_ANSWERS = {stem[:_ROOT] for stem in stems_of(lexicon.ANSWERS)}
_DETOURS = stems_of(lexicon.DETOURS)
_VERIFY = stems_of("verify")


class Evidence(NamedTuple):
    """What one step says and does."""

    words: Words
    deeds: Deeds
    everything: frozenset[str]
    kind: str  # of its calls, or else the one that its words announce, or ""
    is_check: bool
    is_aside: bool
    purposes: frozenset[str]


class Likeness(NamedTuple):
    weight: float
    # Whether the position may make up for weak evidence. It may not where a look-alike would go
    # unnoticed: in an unknown language, or with nothing to read in either recording.
    legible: bool = True


def read_evidence(kind: str, text: str, calls: Sequence[Call]) -> Evidence:
    words, deeds = read_words(text), read_deeds(calls)
    is_check = kind == "verify" or deeds.kind in ("check", "absent")
    is_check |= not _VERIFY.isdisjoint(words.stems[:1])
    announced = "launch" if "launch" in words.stems else ""
    is_aside = not is_check and not _ASIDES.isdisjoint((*words.tokens, *words.stems))
    is_aside |= bool(deeds.labels) and deeds.labels <= _ASIDE_LABELS
    buttons = [word for label in deeds.labels if len(label) == 1 for word in label]
    leads = {words.lead, deeds.kind, *buttons}
    purposes = frozenset(_PURPOSES[lead] for lead in leads & _PURPOSES.keys() if not is_check)
    everything = _roots(words.content | deeds.words)
    return Evidence(words, deeds, everything, deeds.kind or announced, is_check, is_aside, purposes)


def likeness(one: Evidence, other: Evidence) -> Likeness:
    did, other_did = one.deeds, other.deeds
    shared, recorded = _overlap(one.everything, other.everything), _recordings(did, other_did)
    weight = (
        _TEXT * _overlap(one.words.content, other.words.content) + recorded + _kinds(one, other)
    )
    weight += _ANY_WORD + _ALL_WORDS * shared if shared else 0.0
    readable = bool((did.words or other_did.words) and did.kind and other_did.kind)
    legible = (shared > 0 or readable) and in_english(one.words, other.words)
    if one.is_aside or other.is_aside:
        # Any two prompts are dismissed with the same words, so the matter must be the same too.
        same_matter = bool(one.everything & other.everything - _ANSWERS)
        weight += _ASIDE / 3 if same_matter else _ASIDE
        legible &= same_matter and one.is_aside == other.is_aside
    elif one.purposes & other.purposes:
        weight += _SAME_PURPOSE
    elif not shared and not _DETOURS.isdisjoint(one.words.stems + other.words.stems):
        weight, legible = weight + _ASIDE / 2, False
    return Likeness(weight, legible or recorded > 0)


def go_in_order(steps: Sequence[Evidence], recordings: Sequence[Sequence[Call]]) -> bool:
    """Whether no recording is at odds with the step of its rank, or clearly that of another."""
    done = [read_evidence("step", "", calls) for calls in recordings]
    for at, step in enumerate(steps):
        own = likeness(step, done[at])
        if are_opposed(step.words, done[at].words, step.deeds, done[at].deeds) or (
            step.is_check != done[at].is_check and done[at].kind != "own"
        ):
            return False
        near = done[max(0, at - 2) : at + 3]
        if own.weight <= 0 and any(likeness(step, other).weight >= _SAME_LABEL for other in near):
            return False
    return True


def _roots(stems: Set[str]) -> frozenset[str]:
    """The stems cut short.

    So "promo" meets "promotions", and a verb its other forms in any language.
    """
    return frozenset(stem[:_ROOT] if stem.isalpha() else stem for stem in stems)


def _overlap(mine: Set[str], theirs: Set[str]) -> float:
    shared = len(mine & theirs)
    return shared / sqrt(len(mine) * len(theirs)) if shared else 0.0


def _recordings(did: Deeds, other_did: Deeds) -> float:
    weight = 0.0
    if did.labels & other_did.labels:
        weight += _SAME_LABEL
    elif (did.names | did.labels) & (other_did.names | other_did.labels):
        weight += _SAME_NAME
    if did.kind == other_did.kind == "swipe" and did.states & other_did.states:
        weight += _SAME_SWIPE
    if did.typed and other_did.typed:
        weight += _SAME_TYPED if did.typed & other_did.typed else _OTHER_TYPED
    return weight


def _kinds(one: Evidence, other: Evidence) -> float:
    if one.is_check != other.is_check:
        same_words = one.words.content == other.words.content and one.words.lead == other.words.lead
        return 0.0 if same_words else _CHECK_AGAINST_ACTION
    if one.kind == other.kind:
        return _SAME_KIND.get(one.kind, 0.0)
    if {one.kind, other.kind} == {"launch", "url"}:
        return _SAME_KIND["launch"]
    if not (one.kind and other.kind):
        return 0.0
    return min(_ONE_SIDED.get(one.kind, 0.0), _ONE_SIDED.get(other.kind, 0.0))
