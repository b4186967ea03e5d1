"""Say whether a step belongs in a row.

The first of these that has an answer decides: the user's `apart`; the rule that a step which the
LLM runs keeps its prompt; equal texts or the user's `same`; the evidence of words and calls.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from migrate.conversion import Options
from migrate.lineage import ALL, Lineage
from migrate.model import phrases
from migrate.model.recording import Call
from migrate.model.trail import Step
from migrate.pairing.track import Body, Row, Track

if TYPE_CHECKING:  # equal steps need no evidence, and its tables take time to build
    from migrate.pairing.contrast import Contrast
    from migrate.pairing.evidence import Evidence

EQUAL_WEIGHT = 16.0  # of equal steps; beyond what the evidence of likeness.py gives


@dataclass(slots=True)
class Fit:
    """How well a step fits a row. Look-alikes are slow to tell, so that is done on demand."""

    weight: float  # the natural logarithm of the odds, before the position is known
    is_allowed: bool = True  # joining changes no prompt of the LLM, and the user has not said no
    is_legible: bool = True  # as in `Likeness`
    # One step was likely recorded from the other, so other words in the same place are a rewording.
    is_source: bool = False
    # The evidence of each member with that of the step, the most alike first. It is empty if the
    # matter was settled without evidence.
    compared: Sequence[tuple[Evidence, Evidence]] = ()

    @property
    def is_joinable(self) -> bool:
        """Whether the step may join the row, wherever the two stand."""
        return self.may_join(is_in_place=False)

    def may_join(self, *, is_in_place: bool) -> bool:
        """Return whether the step may join the row. `is_in_place` says that its position agrees.

        The step is held against every member. If only the most alike counted, "Lock" could join
        "Unlock" by way of a third wording that is like both.
        """
        if not self.is_allowed:
            return False
        if not self.compared:
            return True
        from migrate.pairing.contrast import Contrast

        tolerated = Contrast.NONE
        if self.is_source:
            tolerated = Contrast.CLAUSE
        elif is_in_place:
            tolerated = Contrast.UNREAD
        contrasts = self._list_contrasts()
        return contrasts[0] <= tolerated and max(contrasts) <= Contrast.CLAUSE

    @property
    def is_undecided(self) -> bool:
        """Whether the user's answer is needed, and could change something."""
        if not self.is_allowed or not self.compared:
            return False
        from migrate.pairing.contrast import Contrast

        return Contrast.OPPOSED not in self._list_contrasts()

    def _list_contrasts(self) -> list[Contrast]:
        """Return the step's contrast with each member, the most alike first."""
        from migrate.pairing.contrast import find_contrast

        return [find_contrast(member, step) for member, step in self.compared]


EQUAL = Fit(EQUAL_WEIGHT)
FORBIDDEN = Fit(-EQUAL_WEIGHT, is_allowed=False)


@dataclass(slots=True)
class _RowDigest:
    """A row's members without repeats, so that a step is not held against 100 equal ones.

    A row only gains members, so only those that came since the last time need reading.
    """

    identities: set[Hashable] = field(default_factory=set)
    identified: int = 0  # how many members `identities` covers
    distinct: dict[tuple[str, Evidence], Step] = field(default_factory=dict)  # by name and evidence
    weighed: int = 0  # how many members `distinct` covers


class StepComparer:
    """Compares the steps of one merge, and reads the evidence of each at most once.

    `written` has the recordings of an existing trail.yaml, by step and classifier.
    """

    def __init__(
        self,
        tracks: Sequence[Track],
        options: Options,
        written: Mapping[Step, Mapping[str, Body[Step]]],
    ) -> None:
        self.options = options
        self.written = written
        self._plain_texts = _find_plain_texts(tracks, options.lineage)
        self._digests: dict[Row, _RowDigest] = defaultdict(_RowDigest)
        self._evidence: dict[Step, Evidence] = {}
        self._same_groups: dict[str, list[frozenset[str]]] = {}  # those of `same`, by each text
        for group in options.same:
            for text in group:
                self._same_groups.setdefault(text, []).append(group)
        self._answered: set[str] = set()  # the texts that either setting names
        for group in (*options.same, *options.apart):
            self._answered |= group

    def get_name(self, step: Step) -> str:
        """Return the text by which the settings `same` and `apart` know a step."""
        if step.text or not step.recording:
            return step.text
        if self._answered:
            # A stored answer may name a `- tools:` item by its tools alone.
            earlier_name = phrases.describe_by_tool_name(step.recording, self.options)
            if earlier_name in self._answered:
                return earlier_name
        return phrases.describe([step.recording], self.options)

    def list_identities(self, step: Step) -> tuple[Hashable, ...]:
        """Return what a step is known by. Steps that share one of these are equal.

        They are its groups in `same`, its tools' names if its author gave it no text, and its text,
        both plain and as written.
        """
        identities: tuple[Hashable, ...] = step.tool_names
        if step in self._plain_texts:
            identities += ((step.kind, self._plain_texts[step]),)
        if step.text or not step.tool_names:
            identities += ((step.kind, step.text),)
        if self._same_groups:
            return (*self._same_groups.get(self.get_name(step), ()), *identities)
        return identities

    def collect_identities(self, row: Row) -> set[Hashable]:
        """Return what any of the row's members is known by."""
        digest = self._digests[row]
        for member in islice(row.members.values(), digest.identified, None):
            digest.identities.update(self.list_identities(member))
        digest.identified = len(row.members)
        return digest.identities

    def list_distinct_members(self, row: Row) -> list[Step]:
        """Return the row's members, but only one of those that say and do the same."""
        digest = self._digests[row]
        for member in islice(row.members.values(), digest.weighed, None):
            key = (self.get_name(member), self.get_evidence(member))
            digest.distinct.setdefault(key, member)
        digest.weighed = len(row.members)
        return list(digest.distinct.values())

    def find_names_apart(self, step: Step) -> set[str]:
        """Return the names of the steps that the user says this one is not."""
        if not self.options.apart:
            return set()
        name = self.get_name(step)
        others: set[str] = set()
        for group in self.options.apart:
            if name in group:
                others |= group
        return others - {name}

    def list_calls(self, step: Step) -> Sequence[Call]:
        """Return a step's calls. For a step of an existing trail.yaml, those of all devices."""
        if step.recording:
            return step.recording.calls
        calls = []
        for body in self.written.get(step, {}).values():
            if isinstance(body.value, list):
                calls += body.value
        return calls

    def get_evidence(self, step: Step) -> Evidence:
        """Return what the step says and does. It is read the first time that it is asked for."""
        if step not in self._evidence:
            from migrate.pairing.evidence import read_evidence

            text = self._plain_texts.get(step, step.text)
            self._evidence[step] = read_evidence(step.kind, text, self.list_calls(step))
        return self._evidence[step]

    def forget(self, step: Step) -> None:
        """Drop a step's evidence, because its text has changed."""
        self._evidence.pop(step, None)
        self._digests.clear()

    def measure_fit(self, row: Row, step: Step, binding: bool = True) -> Fit:
        """Return how well the step fits the row.

        A `binding` step must run as it did: if the LLM runs it, it joins no row that must keep
        another prompt.
        """
        members = self.list_distinct_members(row)
        apart = self.find_names_apart(step)
        if apart and any(self.get_name(member) in apart for member in members):
            return FORBIDDEN
        is_allowed = not (binding and row.would_change_prompt(step))
        is_equal = not self.collect_identities(row).isdisjoint(self.list_identities(step))
        if is_equal:
            return EQUAL if is_allowed else FORBIDDEN

        is_source = not binding or self._is_source(row, step)
        if not self._same_groups:
            return self._weigh(members, step, is_allowed, is_source)
        fits = []
        for stand_ins in self._list_stand_ins(row):
            fits.append(self._weigh(stand_ins, step, is_allowed, is_source))
        return max(fits, key=lambda fit: (fit.is_joinable, fit.weight))

    def _weigh(self, members: Iterable[Step], step: Step, is_allowed: bool, is_source: bool) -> Fit:
        """Return the fit by the evidence. Its weight is that of the most alike member."""
        from migrate.pairing.likeness import measure_likeness

        own = self.get_evidence(step)
        likeness = {}
        for member in members:
            likeness[member] = measure_likeness(self.get_evidence(member), own)
        ranked = sorted(likeness, key=lambda member: likeness[member], reverse=True)
        best = likeness[ranked[0]]
        compared = [(self.get_evidence(member), own) for member in ranked]
        return Fit(best.weight, is_allowed, best.is_legible, is_source, compared)

    def _list_stand_ins(self, row: Row) -> list[list[Step]]:
        """Return each set of members that a step may be compared with: first, all of them.

        If the user says that "Star it" is "Flag it", either stands in for the other. So a third
        file's "Star the message" is not kept out for looking like "Flag it".
        """
        members = self.list_distinct_members(row)
        stand_ins = [members]
        for member in members:
            name = self.get_name(member)
            same: set[str] = set()
            for group in self._same_groups.get(name, ()):
                same |= group - {name}
            if same:
                rest = [other for other in members if self.get_name(other) not in same]
                stand_ins.append(rest)
        return stand_ins

    def _is_source(self, row: Row, step: Step) -> bool:
        """Return whether the step was likely recorded from the row's step in trail.yaml.

        It was if that has no recording yet, or has these very calls.
        """
        if not self.written:
            return False
        for track, member in row.members.items():
            if track.role == "existing":
                recordings = [body.value for body in self.written[member].values() if body.value]
                return not recordings or self.list_calls(step) in recordings
        return False


# Plain texts: a step's text without what only its own file says

_STAND_IN = "app"  # for a device's name; to the comparison of words it says nothing
_OTHER_NAMES = {
    "android": ("pixel",),
    "ios": ("iphone", "ipad", "ipados"),
    "web": ("browser",),
}
# They belong to the name before them, as in "iOS simulator". Alone, they may be what a step is
# about: "Enter the phone number".
_KINDS_OF_DEVICE = ("phone", "tablet", "device", "emulator", "simulator")

_STEP_WORD = "(?:step|paso|passo|etapa|étape|schritt|stap|шаг|手順|ステップ|步骤|步驟|단계)"
_LEADING_ORDINAL = re.compile(
    rf"{_STEP_WORD} ?\d+(?:[./]\d+)*[a-z]?\b[\s.):\uff1a\u2013-]*"  # "Step 3:", "Step 2/5 -"
    r"|[(\[#]?\d{1,3}(?:\.\d+)*[a-z]?"  # "3.", "(3)", "2.1)", "3 -", but not "3.5 kg" or "7:30"
    r"(?:[.)\]:\u3001\uff0e\uff09]| [\u2013-] )(?!\d)\s*",
    re.IGNORECASE,
)
_TRAILING_ORDINAL = re.compile(rf"\({_STEP_WORD} \d+\)$", re.IGNORECASE)  # "(step 3)"


def _find_plain_texts(tracks: Sequence[Track], lineage: Lineage) -> dict[Step, str]:
    """Return the plain text of each step whose text has a number or its own device's name.

    "3. Sign in to the Android app" in android.trail.yaml and "4. Sign in to the iOS app" in
    ios.trail.yaml have one plain text, and so are one step.
    """
    unnumbered = {}
    unnamed = {}
    # If the iOS file says "Choose Android" too, the name is what that step is about.
    shared_as_written = set()
    for track in tracks:
        names = _compile_names(_list_own_names(track, lineage))
        is_numbered = _is_numbered(track.steps)
        for step in track.steps:
            text = step.text
            if is_numbered:
                text = _strip_ordinal(text) or text
            unnumbered[step] = text
            unnamed[step] = names.sub(_STAND_IN, text)
            if track.role == "device" and unnamed[step] == text:
                shared_as_written.add(text)

    plain_texts = {}
    for step, text in unnumbered.items():
        if text not in shared_as_written:
            text = unnamed[step]
        if text != step.text:
            plain_texts[step] = text
    return plain_texts


def _is_numbered(steps: Sequence[Step]) -> bool:
    """Return whether the file numbers its steps. A stray "1. Mai wählen" is a date."""
    worded = numbered = 0
    for step in steps:
        if step.text:
            worded += 1
            if _strip_ordinal(step.text) != step.text:
                numbered += 1
    return numbered >= 2 and numbered >= worded / 2


def _strip_ordinal(text: str) -> str:
    """Return a step's text without its number."""
    leading = _LEADING_ORDINAL.match(text)
    if leading:
        text = text[leading.end() :]
    if text.endswith(")"):
        text = _TRAILING_ORDINAL.sub("", text).rstrip()
    return text


def _list_own_names(track: Track, lineage: Lineage) -> frozenset[str]:
    """Return the words by which a file may call the devices that it is for."""
    names: set[str] = set()
    for key in track.keys:
        for classifier in lineage.chain(key):
            names.add(classifier)
            names.update(_OTHER_NAMES.get(classifier, ()))
    return frozenset(names - {ALL})


@lru_cache(maxsize=256)
def _compile_names(names: frozenset[str]) -> re.Pattern[str]:
    """Return a pattern for a run of the names, such as "iOS iPad" or "Android phone"."""
    if not names:
        return re.compile("(?!)")  # it matches nothing
    longest_first = sorted(names, key=len, reverse=True)
    name = "|".join(map(re.escape, longest_first))
    follower = "|".join((name, *_KINDS_OF_DEVICE))
    # `\b` would miss a name in a language without spaces. An id or a template is left as it is.
    return re.compile(
        rf"(?<![a-z0-9_./{{])(?:{name})(?:[ -](?:{follower}))*(?![a-z0-9_]|\.[a-z])", re.IGNORECASE
    )
