"""The table that a merge fills in: a track for each file, and a row for each step of the result.

                     android.trail.yaml   ios.trail.yaml      blaze.yaml
    Open the cart    Open the cart        Go to the basket    Open the cart
    Allow tracking                        Allow tracking

Pairing makes the rows and words them. merge/ then puts each row's calls under classifiers.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeVar

from migrate.model.trail import Step, Trail
from migrate.source import Document, Node

# device    a legacy file that is named for a classifier
# fallback  the file that devices without their own ran, usually blaze.yaml
# hidden    such a file behind another, which nobody ran
# existing  a unified trail.yaml
Role = Literal["device", "fallback", "hidden", "existing"]
Part = TypeVar("Part", Step, Node)  # what a body comes from: a step, or a value of the config
LlmPrompt = tuple[str, str, str]  # a step's kind, text and `maxRetries`


def get_prompt(step: Step) -> LlmPrompt:
    """Return all that the LLM is told if it runs the step."""
    return step.kind, step.text, step.budget


@dataclass(slots=True, eq=False)
class Track:
    """One file's share of a merge."""

    trail: Trail
    role: Role
    keys: tuple[str, ...] = ()  # the classifiers that its values go under
    head: Step | None = None  # the step that it offers as the trailhead
    steps: list[Step] = field(default_factory=list)  # the others
    serves_known: bool = False  # of a fallback: its `keys` are known devices that ran it

    @property
    def document(self) -> Document:
        return self.trail.document

    @property
    def name(self) -> str:
        return self.trail.document.name

    @property
    def binding(self) -> bool:
        """Whether its devices must run exactly what they ran."""
        return self.role in ("device", "existing") or self.serves_known

    @property
    def all_steps(self) -> list[Step]:
        if self.head:
            return [self.head, *self.steps]
        return self.steps


class Holder(NamedTuple):
    """A file, and its node for a value that other files may have too."""

    track: Track
    node: Node


def list_holders(nodes: Mapping[Track, Node]) -> list[Holder]:
    """Return each file with its node."""
    return [Holder(track, node) for track, node in nodes.items()]


@dataclass(slots=True, eq=False)
class Body(Generic[Part]):
    """What stands under one classifier: tool calls, a driver or a reason to skip."""

    value: object
    # The part of each legacy file that has this value. The first gives the text. Padding has none.
    sources: dict[Track, Part] = field(default_factory=dict)
    written: Node | None = None  # its text in an existing trail.yaml
    is_copy: bool = False  # another key has the sources' comments, so this one leaves them out

    def joined(self, other: Body[Part]) -> Body[Part]:
        """Return this body, with the sources of an equal one added."""
        if other.is_copy:
            return self
        if self.is_copy:
            return other
        return Body(self.value, self.sources | other.sources, self.written)


@dataclass(slots=True, eq=False)
class Row:
    """One step of the result, or its trailhead."""

    members: dict[Track, Step]  # each file's step that became it
    is_head: bool = False

    # Set by `choose_wording`.
    kind: str = "step"
    text: str = ""
    worded_by: Track | None = None  # None if the text is generated
    budgeted_by: Track | None = None  # whose `maxRetries` it has
    unrecordable: bool = False

    # Set when merge/ keys the calls.
    bodies: dict[str, Body[Step]] = field(default_factory=dict)
    unplaced: list[Body[Step]] = field(default_factory=list)  # these become comments
    notes: list[str] = field(default_factory=list)  # comment lines of the merge's own

    @property
    def budget(self) -> str:
        """The value of `maxRetries`, or ""."""
        if self.budgeted_by is None:
            return ""
        return self.members[self.budgeted_by].budget

    @property
    def prompted_by(self) -> Track | None:
        """The first file whose devices hand this step to the LLM, if any does."""
        for track, step in self.members.items():
            if step.recording is None and track.binding:
                return track
        return None

    @property
    def fixed_prompt(self) -> LlmPrompt | None:
        """The prompt that the row must keep, because some device's LLM runs it."""
        track = self.prompted_by
        if track is None:
            return None
        return get_prompt(self.members[track])

    def would_change_prompt(self, step: Step) -> bool:
        """Return whether the LLM runs the step, and would get another prompt in this row."""
        return step.recording is None and self.fixed_prompt not in (None, get_prompt(step))
