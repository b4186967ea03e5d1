"""How much the words and the recordings of two steps say that they are one step."""

from __future__ import annotations

from collections.abc import Sequence, Set
from math import sqrt
from typing import NamedTuple

from migrate.merge.alignment import lexicon
from migrate.merge.alignment.contrast import Contrast, contrast, in_english
from migrate.merge.alignment.deeds import Deeds, read_deeds
from migrate.merge.alignment.words import Words, read_words, stems_of
from migrate.model.recording import Call

# Weights are natural logarithms of odds: 0 says nothing, and each 0.7 doubles them.
_TEXT, _ALL_WORDS, _ANY_WORD = 3.0, 3.0, 0.7
_SAME_LABEL, _SAME_NAME, _SAME_TYPED, _OTHER_TYPED = 2.0, 1.5, 3.5, -0.7
_SAME_KIND = {"launch": 3.5, "absent": 2.0, "back": 2.0, "keyboard": 3.5, "check": 0.7, "type": 1.0}
_ONE_SIDED = {"launch": -3.0, "type": -2.0, "keyboard": -2.0, "swipe": -0.7, "absent": -1.0}
_CHECK_AGAINST_ACTION, _ASIDE, _BOTH_LEAVE = -6.0, -3.0, 1.5

_ASIDES = frozenset(lexicon.ASIDES.split())
_LEAVING = stems_of("back close cancel")
_ANSWERS, _DETOURS = stems_of(lexicon.ANSWERS), stems_of(lexicon.DETOURS)
_VERIFY = stems_of("verify")


class Evidence(NamedTuple):
    """What one step says and does."""

    words: Words
    deeds: Deeds
    everything: frozenset[str]
    kind: str  # of its calls, or else the one that its words announce, or ""
    is_check: bool
    is_aside: bool


class Likeness(NamedTuple):
    weight: float
    contrast: Contrast = Contrast.NONE
    # Whether the position may make up for weak evidence. It may not where a look-alike would go
    # unnoticed: in an unknown language, or with nothing to read in either recording.
    legible: bool = True


def read_evidence(kind: str, text: str, calls: Sequence[Call]) -> Evidence:
    words, deeds = read_words(text), read_deeds(calls)
    is_check = kind == "verify" or deeds.kind in ("check", "absent")
    is_check |= not _VERIFY.isdisjoint(words.stems[:1])
    announced = "launch" if words.lead == "launch" else ""
    is_aside = not is_check and not _ASIDES.isdisjoint((*words.tokens, *words.stems))
    everything = _roots(words.content | deeds.words)
    return Evidence(words, deeds, everything, deeds.kind or announced, is_check, is_aside)


def likeness(one: Evidence, other: Evidence) -> Likeness:
    did, other_did = one.deeds, other.deeds
    weight = _TEXT * _overlap(one.words.content, other.words.content)
    if shared := _overlap(one.everything, other.everything):
        weight += _ANY_WORD + _ALL_WORDS * shared
    recorded = _recordings(did, other_did)
    weight += recorded + _kinds(one, other)
    if one.is_aside or other.is_aside:
        # Two prompts are often dismissed with the same words, so the matter must be the same too.
        same_matter = one.everything & other.everything - _roots(_ANSWERS)
        weight += _ASIDE / 3 if same_matter else _ASIDE
    elif one.words.lead in _LEAVING and other.words.lead in _LEAVING:
        weight += _BOTH_LEAVE
    elif not shared and _DETOURS & (one.words.content | other.words.content):
        weight += _ASIDE / 2
    if weight < -3:
        return Likeness(weight)
    english = in_english(one.words, other.words)
    readable = (did.words or other_did.words) and did.kind and other_did.kind
    legible = (
        recorded > 0 or bool(english and (shared or readable)) or one.kind == other.kind == "launch"
    )
    return Likeness(weight, contrast(one.words, other.words, did, other_did), legible)


def _roots(stems: Set[str]) -> frozenset[str]:
    """So that "promo" meets "promotions", and a verb its other forms in any language."""
    return frozenset(stem[:5] if stem.isalpha() else stem for stem in stems)


def _overlap(mine: Set[str], theirs: Set[str]) -> float:
    shared = len(mine & theirs)
    return shared / sqrt(len(mine) * len(theirs)) if shared else 0.0


def _recordings(did: Deeds, other_did: Deeds) -> float:
    weight = 0.0
    if did.labels & other_did.labels:
        weight += _SAME_LABEL
    elif (did.names | did.labels) & (other_did.names | other_did.labels):
        weight += _SAME_NAME
    if did.typed and other_did.typed:
        weight += _SAME_TYPED if did.typed & other_did.typed else _OTHER_TYPED
    return weight


def _kinds(one: Evidence, other: Evidence) -> float:
    if one.is_check != other.is_check:
        same_words = one.words.stems == other.words.stems
        return 0.0 if same_words else _CHECK_AGAINST_ACTION
    if one.kind == other.kind:
        return _SAME_KIND.get(one.kind, 0.0)
    if not (one.kind and other.kind):
        return 0.0
    return min(_ONE_SIDED.get(one.kind, 0.0), _ONE_SIDED.get(other.kind, 0.0))
