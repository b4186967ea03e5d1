"""Read a unified trail. Keys that it does not know are left alone: they may be newer than it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from migrate.model import shape
from migrate.model.prompt import prompt_text
from migrate.model.recording import Call, Recording, effect
from migrate.source import Document, Node

ROOT_KEYS = ("config", "trailhead", "trail")
STEP_KEYS = ("step", "verify", "recording", "recordable", "maxRetries")
DESCRIPTIVE_SETTINGS = ("id", "title", "description", "priority", "tags", "metadata")
RUN_SETTINGS = ("target", "context", "memory", "args")


@dataclass(frozen=True, eq=False)
class UnifiedStep:
    """A step or the trailhead of a unified trail.

    `bodies` and `calls` are by classifier. A trailhead's body is one call, or `{}`.
    """

    node: Node
    kind: str
    text: str  # as `prompt_text` gives it
    bodies: dict[str, Node]
    calls: dict[str, list[Call]]
    recordable: bool
    budget: str  # maxRetries, or ""


@dataclass(frozen=True, eq=False)
class UnifiedTrail:
    document: Document
    config: dict[str, Node]
    devices: dict[str, Node]  # without multi-device set-ups, whose names are no classifiers
    skips: dict[str, Node]  # without blank entries, which are passed over
    trailhead: UnifiedStep | None
    steps: list[UnifiedStep]

    @property
    def all_steps(self) -> list[UnifiedStep]:
        return [self.trailhead, *self.steps] if self.trailhead else self.steps

    @property
    def drivers(self) -> dict[str, str]:
        """Each device's driver by classifier; "" for one that is declared without a driver."""
        return {key: driver_of(node) for key, node in self.devices.items()}

    @property
    def offering_keys(self) -> set[str]:
        """The keys that decide which platforms are offered the trail."""
        return {*self.devices, *(key for step in self.all_steps for key in step.bodies)}

    @property
    def classifiers(self) -> set[str]:
        return {*self.offering_keys, *self.skips}


def driver_of(device: Node) -> str:
    return shape.text(device.get("driver") if isinstance(device.data, dict) else device).strip()


def is_settings(document: Document) -> bool:
    """Whether this is a workspace's `trailblaze.yaml`, which is no trail."""
    data = document.data
    return document.name == "trailblaze.yaml" and isinstance(data, dict) and "trail" not in data


def loose_keys(step: Any) -> list[str]:
    """The classifiers that an early unified file has directly on a step."""
    return [
        key
        for key, value in (step.items() if isinstance(step, dict) else ())
        if key not in STEP_KEYS
        and isinstance(value, list)
        and all(isinstance(call, dict) for call in value)
    ]


def is_early(document: Document) -> bool:
    """Whether this is a unified file in the spelling of June 2026, which no longer loads."""
    root = document.data if isinstance(document.data, dict) else {}
    config, head, steps = (root.get(key) for key in ROOT_KEYS)
    recording = head.get("recording") if isinstance(head, dict) else None
    return (
        (isinstance(config, dict) and isinstance(config.get("devices"), list))
        or (isinstance(recording, dict) and any(isinstance(b, list) for b in recording.values()))
        or any(map(loose_keys, [head, *(steps if isinstance(steps, list) else ())]))
    )


def read_unified(document: Document, *, early: bool = False) -> UnifiedTrail:
    """Read a unified trail. Raises Refusal if a part that it knows has the wrong shape.

    An early file does, unless `early` has it read as what it means, with today's line numbers.
    """
    root = document.root
    if not any(key.key in ROOT_KEYS for key in shape.entries(root)):
        cause = "This is no trail: it is neither a list nor has `trail:`. Correct or rename it."
        raise root.refusal("invalid-shape", cause)
    config = _keyed(root.get("config"))
    devices = _read_devices(config.get("devices"), early)
    skips = {
        key: node for key, node in _keyed(config.get("skip")).items() if shape.text(node).strip()
    }
    head = root.get("trailhead")
    trailhead = _read_step(head, early) if head and head.data else None
    steps = [_read_step(item, early) for item in shape.items(root.get("trail"))]
    return UnifiedTrail(document, config, devices, skips, trailhead, steps)


def _keyed(node: Node | None) -> dict[str, Node]:
    return {entry.key or "": entry for entry in shape.entries(node)}


def _read_devices(declared: Node | None, early: bool) -> dict[str, Node]:
    if early and declared and isinstance(declared.data, list):
        return {shape.text(item): item for item in declared.children if item.data}
    return {
        key: node
        for key, node in _keyed(declared).items()
        if not (isinstance(node.data, dict) and "devices" in node.data)
    }


def _read_step(node: Node, early: bool) -> UnifiedStep:
    keys, is_trailhead = _keyed(node), node.key == "trailhead"
    if ("step" in keys) == ("verify" in keys):
        raise node.refusal("invalid-shape", "A step needs exactly one of `step` and `verify`.")
    kind = "step" if "step" in keys else "verify"
    keyed = _keyed(keys.get("recording"))
    if early:
        keyed = {key: keys[key] for key in loose_keys(node.data)} | keyed
    bodies = {key: body for key, body in keyed.items() if body.data is not None}
    calls = {
        key: [effect(call.key or "", call.data) for call in shape.entries(body)[:1]]
        if is_trailhead and not (early and isinstance(body.data, list))
        else Recording.read(body).calls
        for key, body in bodies.items()
    }
    return UnifiedStep(
        node,
        kind,
        prompt_text(shape.text(keys[kind])),
        bodies,
        calls,
        recordable=is_trailhead or not shape.is_false(keys.get("recordable")),
        budget=shape.text(keys.get("maxRetries")),
    )
