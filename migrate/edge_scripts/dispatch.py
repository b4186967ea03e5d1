"""Work out how a script tells which body is the device's.

Every release tells a script the platform. Only those from late October 2026 also tell it the
device's classifiers, without which an iPhone and an iPad look alike.
"""

from __future__ import annotations

from dataclasses import dataclass

from migrate.conversion import Options
from migrate.edge_scripts.definition import ToolBody, ToolDefinition
from migrate.lineage import ALL, PLATFORMS, USUAL_CLASSIFIERS
from migrate.model.recording import effect


@dataclass(frozen=True)
class Dispatch:
    platforms: list[str]  # those on which some device has a body
    key_by_platform: dict[str, str]  # where the platform alone decides what a device does
    rivals: dict[str, list[str]]  # for each other platform, the keys whose bodies differ
    parents: dict[str, str]  # the overrides, if they can lead a device to another key
    needs_classifiers: bool  # some key or override is about more than a platform


def plan_dispatch(definition: ToolDefinition, options: Options) -> Dispatch:
    lineage = options.lineage
    bodies = definition.bodies
    keys_by_platform = _find_keys_by_platform(definition, options)
    key_by_platform = {}
    rivals = {}
    for platform, keys in keys_by_platform.items():
        effects = [_list_effects(bodies[key]) for key in keys]
        if all(each == effects[0] for each in effects):
            key_by_platform[platform] = keys[0]
        else:
            rivals[platform] = keys

    parents = {}
    if any(_is_led_to_a_key(child, definition, options) for child in lineage.parents):
        parents = dict(sorted(lineage.parents.items()))
    needs_classifiers = bool(parents) or not bodies.keys() <= {*PLATFORMS, ALL}
    return Dispatch(list(keys_by_platform), key_by_platform, rivals, parents, needs_classifiers)


def _find_keys_by_platform(definition: ToolDefinition, options: Options) -> dict[str, list[str]]:
    """Return, for each platform that has any, the keys that its devices may run; broadest first."""
    lineage = options.lineage
    keys = definition.bodies.keys()
    reached: dict[str, set[str]] = {platform: set() for platform in PLATFORMS}
    placed = {ALL}
    for device in (*PLATFORMS, *USUAL_CLASSIFIERS, *options.devices, *keys):
        platform = lineage.platform(device)
        winner = lineage.winner(keys, device)
        if platform and winner:
            reached[platform].add(winner)
            placed.update(lineage.device_chain(device))
    keys_by_platform = {}
    for platform, winners in reached.items():
        # A company's own classifier, such as `kiosk-a`, may be a device of any platform.
        winners.update(keys - placed)
        if winners:
            keys_by_platform[platform] = lineage.broad_first(winners)
    return keys_by_platform


def _is_led_to_a_key(child: str, definition: ToolDefinition, options: Options) -> bool:
    """Return whether an override matters: `foldable=android` does to a body for `android`."""
    ancestors = options.lineage.chain(child)[1:]
    skips_a_key = any(child.startswith(f"{key}-") for key in definition.bodies)
    return skips_a_key or not definition.bodies.keys().isdisjoint(ancestors)


def _list_effects(body: ToolBody) -> list[object]:
    return [effect(call.name, call.tool.data) for call in body.calls]
