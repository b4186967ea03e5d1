"""What `graph` prints as text and as JSON: each waypoint with its exits and entries."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import click

from migrate.analysis.graph import Arrow, Graph, Screen
from migrate.findings import Finding
from migrate.report.escape import terminal_line
from migrate.report.json import document, listed
from migrate.report.summary import count


def as_text(graph: Graph) -> str:
    blocks = ["\n".join(_screen(graph, screen)) for screen in graph.screens.values()]
    if dynamic := [terminal_line(f"  {a.id}") for a in graph.arrows if not (a.source or a.target)]:
        blocks.append("\n".join([click.style("Without a fixed end", bold=True), *dynamic]))
    totals = _totals(graph)
    counts = (count(totals[f"{noun}s"], noun) for noun in ("waypoint", "shortcut", "trailhead"))
    verdict = f"{', '.join(counts)}."
    if totals["unreachable"]:
        verdict += f" No trailhead reaches {count(totals['unreachable'], 'waypoint')}."
    if totals["unknown"]:
        verdict += f" No file defines {count(totals['unknown'], 'id')} that edges name."
    return "\n\n".join([*blocks, click.style(verdict, bold=True)]) + "\n"


def as_json(graph: Graph, findings: Iterable[Finding]) -> str:
    waypoints = [
        {
            "id": screen.id,
            "path": screen.path,
            "description": screen.description,
            "classifiers": screen.classifiers,
            "reachable": screen.reachable,
            "exits": [arrow.id for arrow in graph.exits[screen.id]],
            "entries": [arrow.id for arrow in graph.entries[screen.id]],
        }
        for screen in graph.screens.values()
    ]
    edges = [
        {
            "id": arrow.id,
            "kind": arrow.kind,
            "from": arrow.source or None,
            "to": arrow.target or None,
            "variant": arrow.variant or None,
            "paths": arrow.paths,
            "classifiers": arrow.classifiers,
        }
        for arrow in graph.arrows
    ]
    summary = _totals(graph)
    return document(summary=summary, waypoints=waypoints, edges=edges, findings=listed(findings))


def _totals(graph: Graph) -> dict[str, int]:
    known = [screen for screen in graph.screens.values() if screen.path]
    return {
        "waypoints": len(known),
        "shortcuts": len({arrow.id for arrow in graph.arrows if arrow.kind == "shortcut"}),
        "trailheads": len({arrow.id for arrow in graph.arrows if arrow.kind == "trailhead"}),
        "unreachable": sum(not screen.reachable for screen in known),
        "unknown": len(graph.screens) - len(known),
    }


def _screen(graph: Graph, screen: Screen) -> Iterator[str]:
    fault = click.style(f"  ({screen.fault})", fg="yellow") if screen.fault else ""
    yield click.style(terminal_line(screen.id), bold=True) + fault
    for arrow in graph.entries[screen.id]:
        origin = arrow.source or ("the start" if arrow.kind == "trailhead" else "nowhere")
        yield _edge("entry", arrow, f"from {origin}")
    for arrow in graph.exits[screen.id]:
        yield _edge("exit", arrow, f"to {arrow.target or 'nowhere'}")


def _edge(role: str, arrow: Arrow, other_end: str) -> str:
    keys = f"  [{', '.join(arrow.classifiers)}]" if arrow.classifiers else ""
    line = terminal_line(f"  {role:5}  {arrow.label} {other_end}")
    return line + click.style(terminal_line(keys), dim=True)
