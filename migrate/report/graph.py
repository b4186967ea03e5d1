"""What `graph` prints: each waypoint with its exits and entries, as text, JSON or a picture."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import click

from migrate.analysis.graph import Arrow, Graph, Screen
from migrate.findings import Finding
from migrate.phrasing import pluralize
from migrate.report.escape import escape_line
from migrate.report.json import encode_findings, format_document

_MAX_UNCROWDED = 20  # waypoints in one picture
_DOT_OPENING = """\
digraph waypoints {
  graph [rankdir=LR, nodesep=0.3, fontname="Helvetica"]
  node [shape=box, style="rounded,filled", fillcolor="#e8f0fe", fontname="Helvetica"]
  edge [color="#5f6368", fontname="Helvetica", fontsize=11]"""
_DOT_STYLES = {
    "": "",
    "trailhead": ', shape=oval, fillcolor="#ceead6"',
    "unreachable": ', style="rounded,dashed", color="#5f6368", fontcolor="#5f6368"',
    "unknown": ', color="#c5221f", fontcolor="#c5221f", fillcolor="#fce8e6"',
}
_MERMAID_STYLES = {
    "trailhead": "fill:#ceead6,color:#000",
    "unreachable": "fill:none,stroke-dasharray:4 4",
    "unknown": "fill:#fce8e6,stroke:#c5221f,color:#c5221f",
}
# Mermaid reads a label as HTML and as Markdown, so all punctuation is escaped. The exception is
# one of `-_./` between letters, as in `shop/cart`, which is plain in both.
_MERMAID_MARKUP = re.compile(r"(?!(?<=[^\W_])[-_./][^\W_])[^\w ]|_(?![^\W_])|(?<![^\W_])_")


def render_text(graph: Graph) -> str:
    """Return a paragraph for each waypoint, and last the totals."""
    blocks = [_format_waypoint(graph, screen) for screen in graph.screens.values()]
    loose = []
    for arrow in graph.arrows:
        if not arrow.source and not arrow.target:
            loose.append(escape_line(f"  {arrow.id}"))
    if loose:
        heading = click.style("Without a fixed end", bold=True)
        blocks.append("\n".join([heading, *loose]))
    blocks.append(click.style(_word_totals(graph), bold=True))
    return "\n\n".join(blocks) + "\n"


def _format_waypoint(graph: Graph, screen: Screen) -> str:
    heading = click.style(escape_line(screen.id), bold=True)
    if screen.fault:
        heading += click.style(f"  ({screen.fault})", fg="yellow")
    lines = [heading]
    for arrow in graph.entries[screen.id]:
        if arrow.source:
            origin = arrow.source
        elif arrow.kind == "trailhead":
            origin = "the start"
        else:
            origin = "nowhere"
        lines.append(_format_edge("entry", arrow, f"from {origin}"))
    for arrow in graph.exits[screen.id]:
        lines.append(_format_edge("exit", arrow, f"to {arrow.target or 'nowhere'}"))
    return "\n".join(lines)


def _format_edge(role: str, arrow: Arrow, other_end: str) -> str:
    keys = ""
    if arrow.classifiers:
        keys = f"  [{', '.join(arrow.classifiers)}]"
    line = escape_line(f"  {role:5}  {arrow.label} {other_end}")
    return line + click.style(escape_line(keys), dim=True)


def _word_totals(graph: Graph) -> str:
    """Return a sentence such as `3 waypoints, 2 shortcuts, 1 trailhead.`, and any faults."""
    totals = _count_parts(graph)
    waypoints = pluralize(totals["waypoints"], "waypoint")
    shortcuts = pluralize(totals["shortcuts"], "shortcut")
    trailheads = pluralize(totals["trailheads"], "trailhead")
    sentences = f"{waypoints}, {shortcuts}, {trailheads}."
    if totals["unreachable"]:
        sentences += f" No trailhead reaches {pluralize(totals['unreachable'], 'waypoint')}."
    if totals["unknown"]:
        sentences += f" No file defines {pluralize(totals['unknown'], 'id')} that edges name."
    return sentences


def _count_parts(graph: Graph) -> dict[str, int]:
    faults = Counter(screen.fault for screen in graph.screens.values())
    return {
        "waypoints": len(graph.screens) - faults["unknown"],
        "shortcuts": len(_list_edge_ids(graph, "shortcut")),
        "trailheads": len(_list_edge_ids(graph, "trailhead")),
        "unreachable": faults["unreachable"],
        "unknown": faults["unknown"],
    }


def _list_edge_ids(graph: Graph, kind: str) -> list[str]:
    """Return the ids of the shortcuts or the trailheads, each once."""
    ids = [arrow.id for arrow in graph.arrows if arrow.kind == kind]
    return list(dict.fromkeys(ids))


def render_json(graph: Graph, findings: Iterable[Finding]) -> str:
    """Return the totals, the waypoints, the edges and the findings as one JSON document."""
    return format_document(
        summary=_count_parts(graph),
        waypoints=[_encode_waypoint(graph, screen) for screen in graph.screens.values()],
        edges=list(map(_encode_edge, graph.arrows)),
        findings=encode_findings(findings),
    )


def _encode_waypoint(graph: Graph, screen: Screen) -> dict[str, object]:
    return {
        "id": screen.id,
        "path": screen.path,
        "description": screen.description,
        "classifiers": screen.classifiers,
        "reachable": screen.reachable,
        "exits": [arrow.id for arrow in graph.exits[screen.id]],
        "entries": [arrow.id for arrow in graph.entries[screen.id]],
    }


def _encode_edge(arrow: Arrow) -> dict[str, object]:
    return {
        "id": arrow.id,
        "kind": arrow.kind,
        "from": arrow.source or None,
        "to": arrow.target or None,
        "variant": arrow.variant or None,
        "paths": arrow.paths,
        "classifiers": arrow.classifiers,
    }


# Pictures


class _PictureNode(NamedTuple):
    name: str  # a number such as `w3`, so that an id is only ever a label and cannot be syntax
    label: str
    style: str  # a key of the tables of styles


class _PictureLink(NamedTuple):
    source: str
    target: str
    label: str


def render_dot(graph: Graph) -> str:
    """Return the graph in Graphviz's DOT language.

    A crowded picture says once what all its ids start with; tooltips have them in full.
    """
    waypoint_prefix = edge_prefix = ""
    if len(graph.screens) > _MAX_UNCROWDED:
        waypoint_prefix = _find_common_prefix(graph.screens, "/")
        edge_ids = [arrow.id for arrow in graph.arrows]
        edge_prefix = _find_common_prefix(edge_ids, "_")

    lines = [_DOT_OPENING]
    left_out = " and ".join(filter(None, (waypoint_prefix, edge_prefix)))
    if left_out:
        lines.append("  label=" + _quote_for_dot(f"Ids are shown without {left_out}"))
    nodes, links = _build_picture(graph)
    for node in nodes:
        prefix = edge_prefix if node.style == "trailhead" else waypoint_prefix
        label = _format_dot_label(node.label, prefix)
        lines.append(f"  {node.name} [{label}{_DOT_STYLES[node.style]}]")
    for link in links:
        line = f"  {link.source} -> {link.target}"
        if link.label:
            line += f" [{_format_dot_label(link.label, edge_prefix)}]"
        lines.append(line)
    lines.append("}")
    return "\n".join(lines) + "\n"


def render_mermaid(graph: Graph) -> str:
    """Return the graph as a Mermaid flowchart."""
    lines = ["flowchart LR"]
    nodes, links = _build_picture(graph)
    for node in nodes:
        label = _quote_for_mermaid(node.label)
        if node.style == "trailhead":
            label = f"[{label}]"  # inside the parentheses, this makes an oval
        line = f"  {node.name}({label})"
        if node.style:
            line += f":::{node.style}"
        lines.append(line)
    for link in links:
        arrow = "-->"
        if link.label:
            arrow += f"|{_quote_for_mermaid(link.label)}|"
        lines.append(f"  {link.source} {arrow} {link.target}")
    styles_used = {node.style for node in nodes}
    for style, definition in _MERMAID_STYLES.items():
        if style in styles_used:
            lines.append(f"  classDef {style} {definition}")
    return "\n".join(lines) + "\n"


def _build_picture(graph: Graph) -> tuple[list[_PictureNode], list[_PictureLink]]:
    """Return a node for each trailhead and waypoint, and a link for each edge with fixed ends."""
    trailheads = {}
    for number, id_ in enumerate(_list_edge_ids(graph, "trailhead"), 1):
        trailheads[id_] = _PictureNode(f"t{number}", id_, "trailhead")
    waypoints = {}
    for number, (id_, screen) in enumerate(graph.screens.items(), 1):
        waypoints[id_] = _PictureNode(f"w{number}", id_, screen.fault)

    links = []
    for arrow in graph.arrows:
        if not arrow.target:
            continue
        target = waypoints[arrow.target].name
        if arrow.kind == "trailhead":
            links.append(_PictureLink(trailheads[arrow.id].name, target, ""))
        elif arrow.source:
            links.append(_PictureLink(waypoints[arrow.source].name, target, arrow.label))
    return [*trailheads.values(), *waypoints.values()], links


def _find_common_prefix(ids: Iterable[str], separator: str) -> str:
    """Return the leading parts that all ids share, but never the last part of any."""
    leading_parts = [id_.split(separator)[:-1] for id_ in ids]
    prefix = ""
    for parts in zip(*leading_parts, strict=False):
        if len(set(parts)) > 1:
            break
        prefix += parts[0] + separator
    return prefix


def _format_dot_label(text: str, prefix: str) -> str:
    if not prefix:
        return f"label={_quote_for_dot(text)}"
    return f"label={_quote_for_dot(text.removeprefix(prefix))}, tooltip={_quote_for_dot(text)}"


def _quote_for_dot(text: str) -> str:
    """Return the text as a label, in which Graphviz expands backslashes and HTML entities."""
    plain = escape_line(text).replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"')
    return f'"{plain}"'


def _quote_for_mermaid(text: str) -> str:
    plain = _MERMAID_MARKUP.sub(lambda found: f"#{ord(found[0])};", escape_line(text))
    return f'"{plain}"'
