"""A trail, an edge or a waypoint as one device sees it, with the key that won each time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from migrate.analysis.bundle import Bundle
from migrate.analysis.navigation import EdgeFile, Navigation, WaypointFile
from migrate.analysis.state import Cell, cell_of
from migrate.analysis.trail import TrailFile, TrailStep
from migrate.findings import Finding
from migrate.model.recording import Recording
from migrate.model.unified import RUN_SETTINGS
from migrate.model.waypoint import BLOCK_FIELDS
from migrate.source import Node

FLAT = "flat"  # stands for the key of a legacy body, which serves whichever device reads it
ROOT = "root"  # and for that of a waypoint's last-resort `route`


class Value(NamedTuple):
    data: Any
    text: str  # as YAML, with its comments; "" if `data` is text
    key: str | None = None  # None: it is not keyed by classifier


class Behaviour(NamedTuple):
    """What a device does for a step or an edge."""

    cell: Cell
    tools: Value | None


@dataclass(frozen=True)
class View:
    kind: str  # trail, shortcut, trailhead or waypoint
    path: str
    format: str
    values: Mapping[str, Value]
    steps: Sequence[tuple[TrailStep, Behaviour]] = ()
    body: Behaviour | None = None
    offered: bool = True  # False: it is not written for the device's platform


def view_of(subject: Bundle | Navigation, device: str) -> tuple[View | None, Sequence[Finding]]:
    """A trail, or the only file of `subject`; else the findings that say why it is unreadable."""
    if isinstance(subject, Navigation):
        edges = (_edge_view(edge, device) for edge in subject.edges)
        waypoints = (_waypoint_view(waypoint, device) for waypoint in subject.waypoints)
        return next(chain(edges, waypoints), None), subject.findings
    file = subject.run_by(device)
    if isinstance(file, TrailFile):
        return _trail_view(file, device, offered=subject.is_offered(file, device)), ()
    return None, file.findings if file else ()


def _trail_view(file: TrailFile, device: str, *, offered: bool) -> View:
    shown = ("id", "title", *RUN_SETTINGS)
    values = {name: _value(file.config[name]) for name in shown if name in file.config}
    for name, keyed in (("driver", file.drivers), ("skip", file.skips)):
        if key := file.winner(keyed, device):
            values[name] = Value(keyed[key], "", key)
    steps = [(step, _run(file.cell(step, device), step.bodies)) for step in file.steps]
    return View("trail", file.document.path, file.format, values, steps, offered=offered)


def _edge_view(edge: EdgeFile, device: str) -> View:
    values = _header(edge)
    if edge.source:
        values["from"] = _value(edge.source)
    if target := edge.target(device):
        values["to"] = _value(target, None if target.key == "to" else target.key)
    if edge.variant:
        values["variant"] = Value(edge.variant, "")
    for name in ("parameters", "class"):
        if edge.document.data.get(name):
            values[name] = _value(edge.document.root[name])
    cell = edge.cell(device)
    body = None if edge.in_code else _run(cell, edge.bodies)
    if edge.is_flat and cell.key not in (key.key for key in edge.keys):
        flat = {FLAT: Recording.read(edge.document.root["tools"])}
        body = _run(cell_of(flat, FLAT, own=cell.state == "own", recordable=edge.recordable), flat)
    offered = not edge.is_flat or cell.state != "missing"
    return View(edge.kind, edge.document.path, _format(edge), values, body=body, offered=offered)


def _waypoint_view(waypoint: WaypointFile, device: str) -> View:
    """Each field is resolved on its own."""
    values, root = _header(waypoint), waypoint.document.root
    for name in BLOCK_FIELDS:
        keyed, at_root = waypoint.fields[name], root.get(name)
        key = waypoint.options.lineage.winner(keyed, device)
        if key and keyed[key] is not at_root:
            values[name] = _value(keyed[key], key)
        elif at_root and at_root.data:
            values[name] = _value(at_root, ROOT if name == "route" else FLAT)
    offered = waypoint.cell(device).state != "missing"
    return View("waypoint", waypoint.document.path, _format(waypoint), values, offered=offered)


def _header(file: WaypointFile | EdgeFile) -> dict[str, Value]:
    texts = {"id": file.id, "description": file.description}
    return {name: Value(text, "") for name, text in texts.items() if text}


def _format(file: WaypointFile | EdgeFile) -> str:
    return "legacy" if file.is_flat else "unified"


def _value(node: Node, key: str | None = None) -> Value:
    return Value(node.data, node.inner() if node.children else "", key)


def _run(cell: Cell, bodies: Mapping[str, Recording]) -> Behaviour:
    if cell.key is None:
        return Behaviour(cell, None)
    body = bodies[cell.key]
    if not body.calls:
        return Behaviour(cell, Value([], "", cell.key))
    if isinstance(body.node.data, dict):  # a trailhead's one call
        call = body.node.children[0]
        return Behaviour(cell, Value([{call.key: call.data}], call.as_item(), cell.key))
    return Behaviour(cell, _value(body.node, cell.key))
