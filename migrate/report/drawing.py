"""The graph as a picture, in Graphviz's DOT or in Mermaid.

Nodes are numbered, so that an id is only ever a quoted label and cannot become syntax.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from migrate.analysis.graph import Graph
from migrate.report.escape import terminal_line

_CROWDED = 20  # waypoints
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
# Mermaid reads a label as HTML and as Markdown. A joiner between letters is plain in both.
_MERMAID_MARKUP = re.compile(r"(?!(?<=[^\W_])[-_./][^\W_])[^\w ]|_(?![^\W_])|(?<![^\W_])_")


def as_dot(graph: Graph) -> str:
    """The graph in Graphviz's DOT language.

    A crowded picture says once what all its ids start with; tooltips have them in full.
    """
    lines = [_DOT_OPENING]
    places = tools = ""
    if len(graph.screens) > _CROWDED:
        places, tools = _prefix(graph.screens, "/"), _prefix((a.id for a in graph.arrows), "_")
    if left_out := " and ".join(filter(None, (places, tools))):
        lines.append(f"  label={_dot_text(f'Ids are shown without {left_out}')}")
    for name, label, style in _nodes(graph):
        text = _dot_label(label, tools if style == "trailhead" else places)
        lines.append(f"  {name} [{text}{_DOT_STYLES[style]}]")
    for source, target, label in _links(graph):
        lines.append(
            f"  {source} -> {target}" + (f" [{_dot_label(label, tools)}]" if label else "")
        )
    return "\n".join([*lines, "}\n"])


def as_mermaid(graph: Graph) -> str:
    lines = ["flowchart LR"]
    styles = set()
    for name, label, style in _nodes(graph):
        text = _mermaid_text(label)
        box = f"([{text}])" if style == "trailhead" else f"({text})"
        lines.append(f"  {name}{box}" + (f":::{style}" if style else ""))
        styles.add(style)
    for source, target, label in _links(graph):
        lines.append(f"  {source} -->{f'|{_mermaid_text(label)}|' if label else ''} {target}")
    lines += (f"  classDef {n} {style}" for n, style in _MERMAID_STYLES.items() if n in styles)
    return "\n".join(lines) + "\n"


def _names(graph: Graph) -> tuple[dict[str, str], dict[str, str]]:
    """The node of each trailhead, and of each waypoint."""
    trailheads = dict.fromkeys(arrow.id for arrow in graph.arrows if arrow.kind == "trailhead")
    return (
        {id_: f"t{number}" for number, id_ in enumerate(trailheads, 1)},
        {id_: f"w{number}" for number, id_ in enumerate(graph.screens, 1)},
    )


def _nodes(graph: Graph) -> Iterator[tuple[str, str, str]]:
    trailheads, waypoints = _names(graph)
    for id_, name in trailheads.items():
        yield name, id_, "trailhead"
    for id_, name in waypoints.items():
        yield name, id_, graph.screens[id_].fault


def _links(graph: Graph) -> Iterator[tuple[str, str, str]]:
    trailheads, waypoints = _names(graph)
    for arrow in graph.arrows:
        if arrow.target and arrow.kind == "trailhead":
            yield trailheads[arrow.id], waypoints[arrow.target], ""
        elif arrow.target and arrow.source:
            yield waypoints[arrow.source], waypoints[arrow.target], arrow.label


def _prefix(ids: Iterable[str], separator: str) -> str:
    """The leading parts that all share, but never the last part of any."""
    columns = zip(*(id_.split(separator)[:-1] for id_ in ids), strict=False)
    shared = takewhile(lambda parts: len(set(parts)) == 1, columns)
    return "".join(parts[0] + separator for parts in shared)


def _dot_label(text: str, prefix: str) -> str:
    label = f"label={_dot_text(text.removeprefix(prefix))}"
    return f"{label}, tooltip={_dot_text(text)}" if prefix else label


def _dot_text(text: str) -> str:
    """The text as a quoted label.

    Graphviz expands both backslash escapes and HTML entities in a label.
    """
    plain = terminal_line(text).replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"')
    return f'"{plain}"'


def _mermaid_text(text: str) -> str:
    plain = _MERMAID_MARKUP.sub(lambda found: f"#{ord(found[0])};", terminal_line(text))
    return f'"{plain}"'
