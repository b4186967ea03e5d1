"""A trail, an edge or a waypoint as one device sees it, with the key that won each time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from migrate.analysis.bundle import Bundle, BundleFile, StepHeading, heading_of
from migrate.analysis.navigation import Navigation, NavigationFile
from migrate.analysis.state import Cell, cell_of
from migrate.findings import Finding
from migrate.model.keyed import BLOCK_FIELDS
from migrate.model.recording import Recording
from migrate.model.trail import RUN_SETTINGS
from migrate.source import Node

# What is shown in place of a key that won.
FLAT = "flat"  # for a legacy body, which serves whichever device reads it
ROOT = "root"  # for a waypoint's last-resort `route`


class Value(NamedTuple):
    """One value that the device gets."""

    data: Any
    text: str  # as YAML, with its comments; "" if `data` is text
    key: str | None = None  # None if it is not keyed by classifier


class Behaviour(NamedTuple):
    """What the device does for a step or an edge."""

    cell: Cell
    tools: Value | None


@dataclass(frozen=True)
class View:
    """One file as one device sees it."""

    kind: str  # trail, shortcut, trailhead or waypoint
    path: str
    format: str
    values: Mapping[str, Value]
    steps: Sequence[tuple[StepHeading, Behaviour]] = ()  # of a trail
    body: Behaviour | None = None  # of an edge
    offered: bool = True  # False if it is not written for the device's platform


def build_view(subject: Bundle | Navigation, device: str) -> tuple[View | None, Sequence[Finding]]:
    """Return the view of a trail, or of the one waypoint or edge; or why it cannot be read."""
    if isinstance(subject, Navigation):
        if subject.edges:
            return _view_edge(subject.edges[0], device), subject.findings
        if subject.waypoints:
            return _view_waypoint(subject.waypoints[0], device), subject.findings
        return None, subject.findings
    file = subject.run_by(device)
    if file is None:
        return None, ()
    if not isinstance(file, BundleFile):
        return None, file.findings
    return _view_trail(file, device, offered=subject.is_offered(file, device)), ()


def _view_trail(file: BundleFile, device: str, *, offered: bool) -> View:
    trail = file.trail
    values = {}
    for name in ("id", "title", *RUN_SETTINGS):
        if name in trail.config:
            values[name] = _value_of(trail.config[name])
    for name, keyed in (("driver", file.drivers), ("skip", trail.skip_reasons)):
        if value := file.lineage.resolve(keyed, device):
            values[name] = Value(value, "", file.winner(keyed, device))
    steps = []
    for step in trail.steps:
        behaviour = _behaviour_of(file.cell(step, device), file.recordings_of(step))
        steps.append((heading_of(step), behaviour))
    return View("trail", file.document.path, trail.format, values, steps, offered=offered)


def _view_edge(edge: NavigationFile, device: str) -> View:
    root = edge.document.root
    values = _view_header(edge)
    if edge.source:
        values["from"] = _value_of(edge.source)
    if target := edge.target(device):
        platform = None if target.key == "to" else target.key
        values["to"] = _value_of(target, platform)
    if edge.variant:
        values["variant"] = Value(edge.variant, "")
    for name in ("parameters", "class"):
        if edge.document.data.get(name):
            values[name] = _value_of(root[name])

    cell = edge.cell(device)
    is_flat = edge.keyed.is_legacy
    body = None
    if is_flat and cell.key not in edge.keyed.bodies:
        # Any device that calls a flat edge runs its tools, even one that they were not made for.
        flat = {FLAT: Recording.read(root["tools"])}
        flat_cell = cell_of(flat, FLAT, own=cell.state == "own", recordable=edge.recordable)
        body = _behaviour_of(flat_cell, flat)
    elif not edge.keyed.has_class:
        body = _behaviour_of(cell, edge.recordings)
    offered = not is_flat or cell.state != "missing"
    return View(edge.kind, edge.document.path, _format_of(edge), values, body=body, offered=offered)


def _view_waypoint(waypoint: NavigationFile, device: str) -> View:
    """Resolve each field on its own: `required` may come from `ios`, and `route` from `all`."""
    values = _view_header(waypoint)
    for name in BLOCK_FIELDS:
        keyed = waypoint.fields[name]
        at_root = waypoint.document.root.get(name)
        key = waypoint.options.lineage.winner(keyed, device)
        if key and keyed[key] is not at_root:
            values[name] = _value_of(keyed[key], key)
        elif at_root and at_root.data:
            shown_key = ROOT if name == "route" else FLAT
            values[name] = _value_of(at_root, shown_key)
    offered = waypoint.cell(device).state != "missing"
    return View("waypoint", waypoint.document.path, _format_of(waypoint), values, offered=offered)


def _view_header(file: NavigationFile) -> dict[str, Value]:
    texts = {"id": file.id, "description": file.description}
    return {name: Value(text, "") for name, text in texts.items() if text}


def _format_of(file: NavigationFile) -> str:
    return "legacy" if file.keyed.is_legacy else "unified"


def _value_of(node: Node, key: str | None = None) -> Value:
    if node.children:
        return Value(node.data, node.inner(), key)
    return Value(node.data, "", key)


def _behaviour_of(cell: Cell, recordings: Mapping[str, Recording]) -> Behaviour:
    if cell.key is None:
        return Behaviour(cell, None)
    recording = recordings[cell.key]
    if not recording.calls:
        return Behaviour(cell, Value([], "", cell.key))
    if isinstance(recording.node.data, dict):  # a trailhead's one call, which is shown as a list
        call = recording.node.children[0]
        return Behaviour(cell, Value([{call.key: call.data}], call.as_item(), cell.key))
    return Behaviour(cell, _value_of(recording.node, cell.key))
