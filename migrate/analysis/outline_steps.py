"""A trail's steps as one device runs them, and where each old one went, by the proof's traces."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from migrate.lineage import Lineage
from migrate.proof.actions import Call
from migrate.proof.links import PlacedAction, RunLinks
from migrate.proof.reader import ReplayTrail, step_text
from migrate.source import Node, mapping, node_at

OTHERS = ""  # the device that no key names


class DeviceStep(NamedTuple):
    """A step as one device runs it."""

    node: Node
    kind: str  # step, verify or trailhead
    text: str  # "" if nobody worded it
    calls: Sequence[Call] | None  # None if the LLM runs it
    key: str | None = None  # that won, in a unified file

    @property
    def body(self) -> Node | None:
        """The key that holds the calls in a unified file."""
        if self.key is None:
            return None
        recording = self.node.get("recording")
        return (recording and recording.get(self.key)) or self.node.get(self.key)


class Link(NamedTuple):
    """Where one call or prompt went: each side is the index of a step, and of a call in it."""

    old: int
    old_call: int
    new: int
    new_call: int


def steps_of(trail: ReplayTrail, device: str, lineage: Lineage) -> list[DeviceStep]:
    """Return the steps of a trail as the device runs them."""
    steps = []
    for step in trail.steps:
        node = node_at(trail.document, step.place)
        kind, text = step.prompt.kind, step.prompt.text
        if node.key == "trailhead":
            kind, text = "trailhead", step_text(mapping(node.data))
        elif node.key == "postcondition":
            kind = "verify"
        key = lineage.winner(step.recordings, device)
        if key is None:
            steps.append(DeviceStep(node, kind, text, None))
        elif trail.is_legacy:
            steps.append(DeviceStep(node, kind, text, step.recordings[key]))
        else:
            steps.append(DeviceStep(node, kind, text, step.recordings[key], key))
    return steps


def find_links(old: ReplayTrail, new: ReplayTrail, device: str, lineage: Lineage) -> list[Link]:
    """Return where each old call or prompt went, in order. What has no link was dropped."""
    run = RunLinks(old, new, device, lineage)
    old_numbers = {step.place: number for number, step in enumerate(old.steps)}
    new_numbers = {step.place: number for number, step in enumerate(new.steps)}
    links = set()
    for was, now in run.actions:
        old_number, new_number = old_numbers[was.step], new_numbers[now.step]
        links.add(Link(old_number, _call_index(was), new_number, _call_index(now)))
    linked = {link.old for link in links}
    for old_place, new_place in run.steps.items():
        if old_numbers[old_place] not in linked:  # it has an empty recording
            links.add(Link(old_numbers[old_place], 0, new_numbers[new_place], 0))
    return sorted(links)


def _call_index(placed: PlacedAction) -> int:
    index = placed.place[-1]
    if isinstance(placed.action, Call) and isinstance(index, int):
        return index
    return 0
