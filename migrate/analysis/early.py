"""Read an early unified trail as what it means, with the line numbers that it has today."""

from __future__ import annotations

from migrate.model import shape
from migrate.model.recording import Call, Recording, effect
from migrate.model.unified import UnifiedStep, UnifiedTrail, loose_keys
from migrate.source import Document, Node


def read_early(document: Document) -> UnifiedTrail:
    """Raises Refusal if a part has a shape that it never had."""
    root = document.root
    config = _keyed(root.get("config"))
    declared = config.get("devices")
    if declared and isinstance(declared.data, list):
        devices = {shape.text(item): item for item in declared.children if item.data}
    else:
        devices = _keyed(declared)
    skips = {key: n for key, n in _keyed(config.get("skip")).items() if shape.text(n).strip()}
    head = root.get("trailhead")
    steps = [_step(item) for item in shape.items(root.get("trail"))]
    trailhead = _step(head) if head and head.data else None
    return UnifiedTrail(document, config, devices, skips, trailhead, steps)


def _keyed(node: Node | None) -> dict[str, Node]:
    return {entry.key or "": entry for entry in shape.entries(node)}


def _step(node: Node) -> UnifiedStep:
    keys = _keyed(node)
    keyed = {key: keys[key] for key in loose_keys(node.data)} | _keyed(keys.get("recording"))
    bodies = {key: body for key, body in keyed.items() if body.data is not None}
    kind = "verify" if "verify" in keys else "step"
    return UnifiedStep(
        node,
        kind,
        " ".join(shape.text(keys.get(kind)).split()),
        bodies,
        {key: _calls(body) for key, body in bodies.items()},
        recordable=node.key == "trailhead" or not shape.is_false(keys.get("recordable")),
        budget=shape.text(keys.get("maxRetries")),
    )


def _calls(body: Node) -> list[Call]:
    if isinstance(body.data, dict):
        return [effect(call.key or "", call.data) for call in body.children[:1]]
    return Recording.read(body).calls
