"""Say whether a step belongs in a row: by the promise, the user's answers, then the evidence."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from migrate.conversion import Options
from migrate.model import phrases
from migrate.model.recording import Call
from migrate.model.step import Step
from migrate.pairing.track import Body, Row

if TYPE_CHECKING:  # equal steps need neither, and their tables take time to build
    from migrate.pairing.fit import Fit
    from migrate.pairing.likeness import Evidence


def prompt(step: Step) -> tuple[str, str, str]:
    return step.kind, step.text, step.budget


class StepComparer:
    """Judges whether a step belongs in a row.

    It serves one merge, and reads each step at most once.
    `written` has the recordings of an existing trail.yaml, whose steps carry none.
    """

    def __init__(self, options: Options, written: Mapping[Step, Mapping[str, Body[Step]]]) -> None:
        self.options, self.written = options, written
        self._evidence: dict[Step, Evidence] = {}
        self._groups: dict[str, list[frozenset[str]]] = {}
        for group in options.same:
            for text in group:
                self._groups.setdefault(text, []).append(group)

    def name(self, step: Step) -> str:
        """The text by which `same` and `apart` know a step."""
        if step.text or not step.recording:
            return step.text
        return phrases.describe([step.recording], self.options)

    def identities(self, step: Step) -> tuple[Hashable, ...]:
        """What a step is known by: steps that share one of these are equal.

        What nobody worded goes by its tools' names.
        """
        own: tuple[Hashable, ...] = ((step.kind, step.text),)
        if step.tool_names:
            own = (*step.tool_names, *own) if step.text else step.tool_names
        return (*self._groups.get(self.name(step), ()), *own) if self._groups else own

    def apart_from(self, step: Step) -> set[str]:
        """The names of the steps that the user says it is not."""
        if not self.options.apart:
            return set()
        name = self.name(step)
        return {other for group in self.options.apart if name in group for other in group} - {name}

    def calls(self, step: Step) -> Sequence[Call]:
        if step.recording:
            return step.recording.calls
        values = (body.value for body in self.written.get(step, {}).values())
        return [call for calls in values if isinstance(calls, list) for call in calls]

    def evidence(self, step: Step) -> Evidence:
        if step not in self._evidence:
            from migrate.pairing.likeness import read_evidence

            self._evidence[step] = read_evidence(step.kind, step.text, self.calls(step))
        return self._evidence[step]

    def forget(self, step: Step) -> None:
        """Read it anew, because it was given a text."""
        self._evidence.pop(step, None)

    def fit(self, row: Row, step: Step, binding: bool = True) -> Fit:
        """How well the step fits the row.

        Unless `binding` is false, a step that the LLM runs joins no row with another prompt.
        """
        from migrate.pairing.fit import SAME, SETTLED, weigh

        apart = self.apart_from(step)
        if apart and any(self.name(member) in apart for member in row.members.values()):
            return SETTLED
        prompted = row.prompted if binding and step.recording is None else None
        clashes = prompted is not None and prompt(row.members[prompted]) != prompt(step)
        names = set(self.identities(step))
        if any(not names.isdisjoint(self.identities(m)) for m in row.members.values()):
            return SETTLED if clashes else SAME
        is_source = not binding or self._is_source(row, step)
        own = self.evidence(step)
        fits = (
            weigh(map(self.evidence, members), own, not clashes, is_source)
            for members in self._views(row)
        )
        if not self._groups:
            return next(fits)
        return max(fits, key=lambda fit: (fit.joinable, fit.weight))

    def _views(self, row: Row) -> Iterator[Iterable[Step]]:
        """The row's members; then with each standing in for those that the user says it is."""
        members = row.members.values()
        yield members
        for member in members:
            name = self.name(member)
            if same := set().union(*self._groups.get(name, ())) - {name}:
                yield [other for other in members if self.name(other) not in same]

    def _is_source(self, row: Row, step: Step) -> bool:
        """Whether the row is trail.yaml's, and has no recording yet or has the step's own."""
        for track, member in row.members.items():
            if track.role == "existing":
                values = [body.value for body in self.written[member].values() if body.value]
                return not values or self.calls(step) in values
        return False
