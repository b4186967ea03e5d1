"""Weigh how much the texts and the recordings of two steps say that they are one step.

A weight is the natural logarithm of odds: 0 says nothing, each 0.7 doubles the odds, and
independent clues add up. matching.py joins steps from 3.5, and below that only if their position
agrees. The figures were chosen on the labelled bundles of tests/pairing/.
"""

from __future__ import annotations

from collections.abc import Sequence, Set
from math import sqrt
from typing import NamedTuple

from migrate.model.recording import Call
from migrate.pairing import lexicon
from migrate.pairing.evidence import (
    Evidence,
    RecordedActions,
    are_both_launches,
    cut_to_root,
    read_evidence,
)
from migrate.pairing.opposites import are_opposed
from migrate.pairing.words import are_english, stem_words

# Words. The first two count in full if all words are shared, and otherwise in proportion.
_SHARED_TEXT = 3.0  # "Open the cart" and "Go to the shopping cart"
_SHARED_ROOTS = 3.0  # in texts or calls: "Open the cart", and a bare tap on "Cart"
_ANY_SHARED_ROOT = 0.7  # one word in common says something, even between long texts

# Recordings.
_SAME_LABEL = 2.0  # both look for "Renew". Not enough alone, since many screens have a "Next"
_SAME_NAME = 1.5  # the id `renew_button`, and that id or the label "Renew"
_SAME_TYPED = 3.5  # both type "4471", which is hardly chance
_OTHER_TYPED = -0.7  # only slight, because each platform may have its own test account
_SAME_SWIPE = 1.0  # both swipe up

# Both steps are of this kind. The rarer a kind is in a trail, the more that says: there is one
# launch, but most steps are taps.
_SAME_KIND = {
    "launch": 3.5,
    "keyboard": 3.5,
    "absent": 1.0,
    "back": 1.0,
    "type": 1.0,
    "url": 1.0,
    "check": 0.7,
}
# Only one step is of this kind. A launch is a launch on every platform, whereas one platform's
# swipe may well be another's tap, and going back is often a tap on an arrow.
_UNMATCHED_KIND = {
    "launch": -3.0,
    "type": -2.0,
    "keyboard": -2.0,
    "absent": -1.0,
    "url": -0.7,
    "swipe": -0.7,
}
_CHECK_AGAINST_ACTION = -6.0  # "Tap Pay" is not "Verify that Pay shows", whatever they share

# Purposes.
_SAME_PURPOSE = 1.5  # "Save the form" and "Tap Done"
_ASIDE = -3.0  # "Dismiss the cookie banner": often only one platform has such a step
_ASIDE_ON_SAME_MATTER = -1.0  # but the other step is about cookies too
_DETOUR = -1.5  # "Open the drawer": often only one layout needs it

_ANSWERS = frozenset(map(cut_to_root, stem_words(lexicon.ANSWERS)))
_DETOURS = stem_words(lexicon.DETOURS)
_NEIGHBOURS = 2  # how far from its place a recording is looked for; files seldom drift further


class Likeness(NamedTuple):
    """How much speaks for two steps being one."""

    weight: float
    # Whether the position may make up for weak evidence. It may not where a look-alike would go
    # unnoticed: in an unknown language, or with nothing to read in either recording.
    is_legible: bool


def measure_likeness(one: Evidence, other: Evidence) -> Likeness:
    """Return how much speaks for two steps being one, leaving aside where they stand."""
    shared_roots = _measure_overlap(one.roots, other.roots)
    recordings_weight = _weigh_recordings(one.actions, other.actions)

    weight = _SHARED_TEXT * _measure_overlap(one.words.content, other.words.content)
    weight += recordings_weight
    weight += _weigh_kinds(one, other)
    if shared_roots:
        weight += _ANY_SHARED_ROOT + _SHARED_ROOTS * shared_roots

    both_act = bool(one.actions.kind and other.actions.kind)
    calls_have_words = both_act and bool(one.actions.words or other.actions.words)
    is_legible = (shared_roots > 0 or calls_have_words) and are_english(one.words, other.words)

    if one.is_aside or other.is_aside:
        # Any two prompts are dismissed with the same words, so the matter must be the same too.
        same_matter = bool((one.roots & other.roots) - _ANSWERS)
        if same_matter:
            weight += _ASIDE_ON_SAME_MATTER
        else:
            weight += _ASIDE
        is_legible = is_legible and same_matter and one.is_aside and other.is_aside
    elif one.purposes & other.purposes:
        weight += _SAME_PURPOSE
    elif not shared_roots and not _DETOURS.isdisjoint(one.words.stems + other.words.stems):
        weight += _DETOUR
        is_legible = False
    return Likeness(weight, is_legible or recordings_weight > 0)


def could_be_recordings_of(steps: Sequence[Evidence], recordings: Sequence[Sequence[Call]]) -> bool:
    """Return whether the first recording could be that of the first step, and so on.

    It could unless one contradicts its step, or a step clearly describes a neighbour's recording.
    """
    recorded = [read_evidence("step", "", calls) for calls in recordings]
    for at, step in enumerate(steps):
        own = recorded[at]
        if are_opposed(step, own):
            return False
        # The name of a repository's own tool does not say whether it checks or acts.
        if step.is_check != own.is_check and own.kind != "own":
            return False
        if measure_likeness(step, own).weight <= 0:
            first = max(0, at - _NEIGHBOURS)
            for neighbour in recorded[first : at + _NEIGHBOURS + 1]:
                if measure_likeness(step, neighbour).weight >= _SAME_LABEL:
                    return False
    return True


def _measure_overlap(mine: Set[str], theirs: Set[str]) -> float:
    """Return the cosine similarity: 1 for equal sets, and 0 if they share nothing."""
    shared = len(mine & theirs)
    if not shared:
        return 0.0
    return shared / sqrt(len(mine) * len(theirs))


def _weigh_recordings(one: RecordedActions, other: RecordedActions) -> float:
    """Return the weight of what both recordings look for, type or swipe."""
    weight = 0.0
    if one.labels & other.labels:
        weight += _SAME_LABEL
    elif (one.names | one.labels) & (other.names | other.labels):
        weight += _SAME_NAME
    if one.kind == other.kind == "swipe" and one.states & other.states:
        weight += _SAME_SWIPE
    if one.typed & other.typed:
        weight += _SAME_TYPED
    elif one.typed and other.typed:
        weight += _OTHER_TYPED
    return weight


def _weigh_kinds(one: Evidence, other: Evidence) -> float:
    """Return the weight of the two steps being of one kind, such as "type", or of two."""
    if one.is_check != other.is_check:
        # One author may write "The cart is empty" as a `step`, and the next as a `verify`.
        if one.words.content == other.words.content and one.words.lead == other.words.lead:
            return 0.0
        return _CHECK_AGAINST_ACTION
    if one.kind == other.kind:
        return _SAME_KIND.get(one.kind, 0.0)
    if are_both_launches(one.kind, other.kind):
        return _SAME_KIND["launch"]
    if not one.kind or not other.kind:  # the LLM runs it, so we do not know what it does
        return 0.0
    return min(_UNMATCHED_KIND.get(one.kind, 0.0), _UNMATCHED_KIND.get(other.kind, 0.0))
