"""One trail file in a shape that is the same for the legacy, early and unified formats."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

from migrate.analysis.state import Cell, cell_of
from migrate.conversion import Options
from migrate.lineage import ALL, Lineage
from migrate.model import shape
from migrate.model.legacy import LegacyTrail, is_legacy, read_legacy
from migrate.model.platform import trail_platforms
from migrate.model.recording import Recording
from migrate.model.step import Step
from migrate.model.unified import UnifiedStep, UnifiedTrail, is_early, read_unified
from migrate.source import Document, Node
from migrate.source.data import mapping, words

Format = Literal["legacy", "early", "unified"]


@dataclass(frozen=True, slots=True, eq=False)
class TrailStep:
    kind: str  # step, verify or trailhead; in a legacy file also tools or postcondition
    text: str
    line: int
    bodies: Mapping[str, Recording]
    recordable: bool
    budget: str


@dataclass(frozen=True, eq=False)
class TrailFile:
    """A trail of any format, with its values by classifier.

    A legacy file has one key in every map: its classifier, or else its name.
    """

    document: Document
    format: Format
    lineage: Lineage
    config: Mapping[str, Node]
    drivers: Mapping[str, str]
    skips: Mapping[str, str]
    steps: list[TrailStep]
    classifiers: frozenset[str]  # the devices that it is written for
    keys: list[Node]  # every place where a classifier is a key
    set_ups: Mapping[str, list[str]] = field(default_factory=dict)  # with their classifiers

    def winner(self, keys: Collection[str], device: str) -> str | None:
        """The key that serves the device, if any.

        All of a legacy file applies to whichever device runs it.
        """
        if self.format == "legacy":
            return next(iter(keys), None)
        return self.lineage.winner(keys, device)

    def cell(self, step: TrailStep, device: str) -> Cell:
        key = self.winner(step.bodies, device)
        own = device in (self.classifiers or [ALL]) if self.format == "legacy" else key == device
        return cell_of(step.bodies, key, own=own, recordable=step.recordable)

    def is_offered(self, device: str) -> bool:
        """Whether Trailblaze offers the trail to the device, or to the set-up of that name."""
        if device in self.set_ups:
            return True
        if self.set_ups and not self.classifiers:
            return False
        return self.lineage.is_offered(self.classifiers, device)


def read_trail(document: Document, options: Options, classifier: str | None = None) -> TrailFile:
    """Read a file that may be named for a `classifier`. Raises Refusal if it is no trail."""
    if is_legacy(document):
        return _from_legacy(read_legacy(document), options, classifier)
    early = is_early(document)
    trail = read_unified(document, early=early)
    return _from_unified(trail, "early" if early else "unified", options.lineage)


def _from_legacy(trail: LegacyTrail, options: Options, classifier: str | None) -> TrailFile:
    document = trail.document
    key = classifier or document.name
    driver, skip = trail.setting("driver"), trail.setting("skip")
    return TrailFile(
        document,
        "legacy",
        options.lineage,
        trail.config,
        drivers={key: driver} if driver else {},
        skips={key: skip} if skip else {},
        steps=[_legacy_step(step, key) for step in trail.steps],
        classifiers=frozenset([classifier] if classifier else _platforms(trail, options)),
        keys=[],
    )


def _platforms(trail: LegacyTrail, options: Options) -> list[str]:
    has_calls = any(step.recording and step.recording.calls for step in trail.steps)
    needs_one = has_calls or any(map(trail.setting, ("platform", "driver", "skip")))
    return trail_platforms(trail, options) if needs_one else []


def _legacy_step(step: Step, key: str) -> TrailStep:
    kind = step.kind if step.origin == "prompt" else step.origin
    bodies = {key: step.recording} if step.recording else {}
    text = step.text or ", ".join(step.recording.names if step.recording else ())
    return TrailStep(kind, text, step.node.line, bodies, not step.unrecordable, step.budget)


def _from_unified(trail: UnifiedTrail, format: Format, lineage: Lineage) -> TrailFile:
    bodies = (body for step in trail.all_steps for body in step.bodies.values())
    devices = trail.config["devices"].data if "devices" in trail.config else None
    keyed = devices if isinstance(devices, dict) else {}  # an early file has a list of names
    set_ups = keyed.keys() - trail.devices.keys()
    return TrailFile(
        trail.document,
        format,
        lineage,
        trail.config,
        drivers={key: driver for key, driver in trail.drivers.items() if keyed and driver},
        skips={key: shape.text(node).strip() for key, node in trail.skips.items()},
        steps=[_unified_step(step, step is trail.trailhead) for step in trail.all_steps],
        classifiers=frozenset(trail.offering_keys - set_ups),
        keys=[
            key
            for key in (*trail.devices.values(), *trail.skips.values(), *bodies)
            if key.key is not None and key.key not in set_ups
        ],
        set_ups={name: _members(keyed[name]) for name in sorted(set_ups)},
    )


def _members(set_up: object) -> list[str]:
    members = mapping(mapping(set_up).get("devices")).values()
    return [name for member in members if (name := words(mapping(member).get("classifier")))]


def _unified_step(step: UnifiedStep, is_trailhead: bool) -> TrailStep:
    bodies = {key: Recording(node, step.calls[key]) for key, node in step.bodies.items()}
    kind = "trailhead" if is_trailhead else step.kind
    return TrailStep(kind, step.text, step.node.line, bodies, step.recordable, step.budget)
