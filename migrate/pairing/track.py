"""What a merge works on: a track for each file, and a row for each step of the result."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from migrate.model.legacy import LegacyTrail
from migrate.model.step import Step
from migrate.source import Document, Node

# `fallback` is the file that devices without their own ran, usually blaze.yaml. `hidden` is such
# a file behind another, which nobody ran. `existing` is a unified trail.yaml.
Role = Literal["device", "fallback", "hidden", "existing"]
Part = TypeVar("Part", Step, Node)


@dataclass(slots=True, eq=False)
class Track:
    """One file's share of a merge. `keys` are the classifiers that its values go under."""

    trail: LegacyTrail
    role: Role
    keys: tuple[str, ...] = ()
    head: Step | None = None
    steps: list[Step] = field(default_factory=list)

    @property
    def document(self) -> Document:
        return self.trail.document

    @property
    def name(self) -> str:
        return self.trail.document.name

    @property
    def binding(self) -> bool:
        """Whether its devices must run what they ran."""
        return self.role in ("device", "existing")

    @property
    def all_steps(self) -> list[Step]:
        return [self.head, *self.steps] if self.head else self.steps


@dataclass(slots=True, eq=False)
class Body(Generic[Part]):
    """What stands under one classifier: tool calls, a driver or a reason to skip.

    `sources` say the same thing, and the first gives the text. Padding has none.
    """

    value: object
    sources: list[tuple[Track, Part]] = field(default_factory=list)
    written: Node | None = None  # its text in an existing trail.yaml

    def joined(self, other: Body[Part]) -> Body[Part]:
        new = [source for source in other.sources if source not in self.sources]
        return Body(self.value, self.sources + new, self.written)


@dataclass(slots=True, eq=False)
class Row:
    """One step of the result, or its trailhead, and each file's step that became it."""

    members: dict[Track, Step]
    is_head: bool = False
    kind: str = "step"
    text: str = ""
    worded_by: Track | None = None  # None if the text is generated
    budgeted_by: Track | None = None  # whose `maxRetries` it has
    unrecordable: bool = False
    bodies: dict[str, Body[Step]] = field(default_factory=dict)
    unplaced: list[Body[Step]] = field(default_factory=list)  # these become comments
    notes: list[str] = field(default_factory=list)  # comment lines of the merge's own

    @property
    def budget(self) -> str:
        return self.members[self.budgeted_by].budget if self.budgeted_by else ""

    @property
    def prompted(self) -> Track | None:
        """A file whose devices hand this step to the LLM, so that its prompt may not change."""
        for track, step in self.members.items():
            if step.recording is None and track.binding:
                return track
        return None
