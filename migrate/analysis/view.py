"""A trail, an edge or a waypoint as one device sees it, with the key that won each time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from migrate.analysis.bundle import Bundle, BundleFile, StepHeading, make_heading
from migrate.analysis.navigation import Navigation, NavigationFile
from migrate.analysis.state import Cell, make_cell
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
            return _build_edge_view(subject.edges[0], device), subject.findings
        if subject.waypoints:
            return _build_waypoint_view(subject.waypoints[0], device), subject.findings
        return None, subject.findings
    file = subject.find_member(device)
    if file is None:
        return None, ()
    if not isinstance(file, BundleFile):
        return None, file.findings
    return _build_trail_view(file, device, offered=subject.is_offered(file, device)), ()


def _build_trail_view(file: BundleFile, device: str, *, offered: bool) -> View:
    trail = file.trail
    values = {}
    for name in ("id", "title", *RUN_SETTINGS):
        if name in trail.config:
            values[name] = _make_value(trail.config[name])
    for name, keyed in (("driver", file.drivers), ("skip", trail.skip_reasons)):
        value = file.lineage.resolve(keyed, device)
        if value:
            values[name] = Value(value, "", file.find_winner(keyed, device))
    steps = []
    for step in trail.steps:
        behaviour = _make_behaviour(file.find_cell(step, device), file.get_recordings(step))
        steps.append((make_heading(step), behaviour))
    return View("trail", file.document.path, trail.format, values, steps, offered=offered)


def _build_edge_view(edge: NavigationFile, device: str) -> View:
    root = edge.document.root
    values = _read_header(edge)
    if edge.source:
        values["from"] = _make_value(edge.source)
    target = edge.find_target(device)
    if target:
        platform = None if target.key == "to" else target.key
        values["to"] = _make_value(target, platform)
    if edge.variant:
        values["variant"] = Value(edge.variant, "")
    for name in ("parameters", "class"):
        if edge.document.data.get(name):
            values[name] = _make_value(root[name])

    cell = edge.find_cell(device)
    is_flat = edge.keyed.is_legacy
    body = None
    if is_flat and cell.key not in edge.keyed.bodies:
        # Any device that calls a flat edge runs its tools, even one that they were not made for.
        flat = {FLAT: Recording.read(root["tools"])}
        flat_cell = make_cell(flat, FLAT, own=cell.state == "own", recordable=edge.recordable)
        body = _make_behaviour(flat_cell, flat)
    elif not edge.keyed.has_class:
        body = _make_behaviour(cell, edge.recordings)
    offered = not is_flat or cell.state != "missing"
    return View(edge.kind, edge.document.path, edge.format, values, body=body, offered=offered)


def _build_waypoint_view(waypoint: NavigationFile, device: str) -> View:
    """Return a waypoint's view, in which each field is resolved on its own.

    `required` may come from `ios`, and `route` from `all`.
    """
    values = _read_header(waypoint)
    for name in BLOCK_FIELDS:
        keyed = waypoint.fields[name]
        at_root = waypoint.document.root.get(name)
        key = waypoint.options.lineage.winner(keyed, device)
        if key and keyed[key] is not at_root:
            values[name] = _make_value(keyed[key], key)
        elif at_root and at_root.data:
            shown_key = ROOT if name == "route" else FLAT
            values[name] = _make_value(at_root, shown_key)
    offered = waypoint.find_cell(device).state != "missing"
    return View("waypoint", waypoint.document.path, waypoint.format, values, offered=offered)


def _read_header(file: NavigationFile) -> dict[str, Value]:
    """Return the id and the description, as far as the file has them."""
    values = {}
    if file.id:
        values["id"] = Value(file.id, "")
    if file.description:
        values["description"] = Value(file.description, "")
    return values


def _make_value(node: Node, key: str | None = None) -> Value:
    if node.children:
        return Value(node.data, node.inner(), key)
    return Value(node.data, "", key)


def _make_behaviour(cell: Cell, recordings: Mapping[str, Recording]) -> Behaviour:
    """Return the state together with the calls of the key that won."""
    if cell.key is None:
        return Behaviour(cell, None)
    recording = recordings[cell.key]
    if not recording.calls:
        return Behaviour(cell, Value([], "", cell.key))
    if isinstance(recording.node.data, dict):  # a trailhead's one call, which is shown as a list
        call = recording.node.children[0]
        return Behaviour(cell, Value([{call.key: call.data}], call.as_item(), cell.key))
    return Behaviour(cell, _make_value(recording.node, cell.key))
