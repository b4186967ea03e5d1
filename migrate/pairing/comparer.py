"""Say whether a step belongs in a row: by the promise, the user's answers, then the evidence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

from migrate.conversion import Options
from migrate.model import phrases
from migrate.model.recording import Call
from migrate.model.trail import Step
from migrate.pairing.plain_text import find_plain_texts
from migrate.pairing.track import Body, Row, Track

if TYPE_CHECKING:  # equal steps need no evidence, and its tables take time to build
    from migrate.pairing.evidence import Evidence

EQUAL_WEIGHT = 16.0  # of equal steps; beyond what the evidence of likeness.py gives


@dataclass(slots=True)
class Fit:
    """How well a step fits a row. Look-alikes are slow to tell, so that is done on demand."""

    weight: float  # the natural logarithm of the odds, before the position is known
    allowed: bool = True  # by the promise, and by the user
    legible: bool = True  # as in `Likeness`
    # One was likely recorded from the other, so what stands in its place is its rewording.
    is_source: bool = False
    # The evidence of each member with that of the step, the most alike first. It is empty if the
    # matter was settled without evidence.
    compared: Sequence[tuple[Evidence, Evidence]] = ()

    @property
    def joinable(self) -> bool:
        """Whether the step may join the row, wherever the two stand."""
        return self.may_join(is_in_place=False)

    def may_join(self, *, is_in_place: bool) -> bool:
        """Return whether the step may join the row, if it `is_in_place` between sure pairs or not.

        Each member has a say, or a chain of likenesses could end at an opposite.
        """
        if not self.allowed or not self.compared:
            return self.allowed
        from migrate.pairing.contrast import Contrast, find_contrast

        closest, *others = [find_contrast(member, step) for member, step in self.compared]
        tolerated = Contrast.NONE
        if self.is_source:
            tolerated = Contrast.CLAUSE
        elif is_in_place:
            tolerated = Contrast.UNREAD
        return closest <= tolerated and all(other <= Contrast.CLAUSE for other in others)

    @property
    def is_undecided(self) -> bool:
        """Whether the user's answer is needed, and could change something."""
        if not self.allowed or not self.compared:
            return False
        from migrate.pairing.contrast import Contrast, find_contrast

        return all(find_contrast(member, step) < Contrast.OPPOSED for member, step in self.compared)


EQUAL = Fit(EQUAL_WEIGHT)
FORBIDDEN = Fit(-EQUAL_WEIGHT, allowed=False)


@dataclass(slots=True)
class _RowDigest:
    """A row's members without repeats, so that a step is not held against 100 equal ones.

    A row only gains members, so each part is caught up from the count that it has read.
    """

    identities: set[Hashable] = field(default_factory=set)
    identified: int = 0
    distinct: dict[tuple[str, Evidence], Step] = field(default_factory=dict)  # by name and evidence
    weighed: int = 0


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
        self._plain_texts = find_plain_texts(tracks, options.lineage)
        self._digests: dict[Row, _RowDigest] = defaultdict(_RowDigest)
        self._evidence: dict[Step, Evidence] = {}
        self._same_groups: dict[str, list[frozenset[str]]] = {}  # those of `same`, by each text
        for group in options.same:
            for text in group:
                self._same_groups.setdefault(text, []).append(group)
        self._answered = set[str]().union(*options.same, *options.apart)

    def name_of(self, step: Step) -> str:
        """Return the text by which the settings `same` and `apart` know a step."""
        if step.text or not step.recording:
            return step.text
        if self._answered:
            earlier_name = phrases.describe_by_tool_name(step.recording, self.options)
            if earlier_name in self._answered:
                return earlier_name
        return phrases.describe([step.recording], self.options)

    def identities_of(self, step: Step) -> tuple[Hashable, ...]:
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
            return (*self._same_groups.get(self.name_of(step), ()), *identities)
        return identities

    def identities_in(self, row: Row) -> set[Hashable]:
        """Return what any of the row's members is known by."""
        digest = self._digests[row]
        for member in islice(row.members.values(), digest.identified, None):
            digest.identities.update(self.identities_of(member))
        digest.identified = len(row.members)
        return digest.identities

    def list_distinct_members(self, row: Row) -> list[Step]:
        """Return the row's members, but only one of those that say and do the same."""
        digest = self._digests[row]
        for member in islice(row.members.values(), digest.weighed, None):
            digest.distinct.setdefault((self.name_of(member), self.evidence_of(member)), member)
        digest.weighed = len(row.members)
        return list(digest.distinct.values())

    def names_apart_from(self, step: Step) -> set[str]:
        """Return the names of the steps that the user says this one is not."""
        if not self.options.apart:
            return set()
        name = self.name_of(step)
        others: set[str] = set()
        for group in self.options.apart:
            if name in group:
                others |= group
        return others - {name}

    def calls_of(self, step: Step) -> Sequence[Call]:
        """Return a step's calls. For a step of an existing trail.yaml, those of all devices."""
        if step.recording:
            return step.recording.calls
        calls = []
        for body in self.written.get(step, {}).values():
            if isinstance(body.value, list):
                calls += body.value
        return calls

    def evidence_of(self, step: Step) -> Evidence:
        if step not in self._evidence:
            from migrate.pairing.evidence import read_evidence

            text = self._plain_texts.get(step, step.text)
            self._evidence[step] = read_evidence(step.kind, text, self.calls_of(step))
        return self._evidence[step]

    def forget(self, step: Step) -> None:
        """Drop a step's evidence, because its text has changed."""
        self._evidence.pop(step, None)
        self._digests.clear()

    def fit(self, row: Row, step: Step, binding: bool = True) -> Fit:
        """Return how well the step fits the row.

        A `binding` step must run as it did: if the LLM runs it, it joins no row that must keep
        another prompt.
        """
        members = self.list_distinct_members(row)
        apart = self.names_apart_from(step)
        if apart and any(self.name_of(member) in apart for member in members):
            return FORBIDDEN
        allowed = not (binding and row.would_change_prompt(step))
        if not self.identities_in(row).isdisjoint(self.identities_of(step)):
            return EQUAL if allowed else FORBIDDEN

        is_source = not binding or self._is_source(row, step)
        if not self._same_groups:
            return self._weigh(members, step, allowed, is_source)
        fits = [self._weigh(some, step, allowed, is_source) for some in self._list_stand_ins(row)]
        return max(fits, key=lambda fit: (fit.joinable, fit.weight))

    def _weigh(self, members: Iterable[Step], step: Step, allowed: bool, is_source: bool) -> Fit:
        """Return the fit by the evidence. Its weight is that of the most alike member."""
        from migrate.pairing.likeness import measure_likeness

        own = self.evidence_of(step)
        likeness = {member: measure_likeness(self.evidence_of(member), own) for member in members}
        ranked = sorted(likeness, key=likeness.__getitem__, reverse=True)
        best = likeness[ranked[0]]
        compared = [(self.evidence_of(member), own) for member in ranked]
        return Fit(best.weight, allowed, best.legible, is_source, compared)

    def _list_stand_ins(self, row: Row) -> list[list[Step]]:
        """Return the sets of members that may speak for the row: first, all of them.

        If the user says that "Star it" is "Flag it", either stands in for the other. So a third
        file's "Star the message" is not kept out for looking like "Flag it".
        """
        members = self.list_distinct_members(row)
        stand_ins = [members]
        for member in members:
            name = self.name_of(member)
            same = set[str]().union(*self._same_groups.get(name, ())) - {name}
            if same:
                stand_ins.append([other for other in members if self.name_of(other) not in same])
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
                return not recordings or self.calls_of(step) in recordings
        return False
