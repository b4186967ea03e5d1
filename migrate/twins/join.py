"""Join twins, whose ids and references are renamed already, into one file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from migrate.findings import Finding
from migrate.lineage import Lineage
from migrate.merge.text.remarks import kept, with_label
from migrate.source import Editor, Node, edited
from migrate.twins.twin import Twin


def joined(twins: Sequence[Twin], lineage: Lineage) -> tuple[str, list[Finding]]:
    """The first twin's text with the bodies of the others, and what only fitted as a comment."""
    if len({str(twin.document.data.get("route") or "") for twin in twins}) > 1:
        twins = [_with_route_in_blocks(twin, lineage) for twin in twins]
    labels = _Labels(twins)
    base = _reread(twins[0], labels.applied_to(twins[0]))
    root, editor = base.document.root, Editor(base.document)
    places = {node.key: at for at, node in enumerate(root.children)}
    first_body, *_, end = sorted([places[key] + step for key in base.bodies for step in (0, 1)])
    description, findings = root.get("description"), []
    for twin in twins[1:]:
        overruled: list[str] = []
        for node in twin.header:
            at, comments = places.get(node.key, first_body), (*node.above, *node.comments)
            if node.key == "description" and node.data and not description:
                description, comments = node, ()
                editor.insert(root, at, node.block())
            elif node.key == "description" and description and node.data != description.data:
                overruled, comments = _overruled(node, twin), node.above
                message = (
                    f"The description of {twins[0].document.name} wins; this one is a comment."
                )
                findings.append(node.finding("kept-as-comment", message))
            if new := list(labels.unsaid(comments)):
                editor.insert(root, at, "\n".join(new))
        editor.insert(
            root, end, "\n".join((*overruled, *(b.block() for b in twin.bodies.values())))
        )
        if footer := list(labels.unsaid(twin.document.root.closing)):
            editor.append("\n".join(footer))
    return editor.result(), findings


class _Labels:
    """A comment outside the bodies appears once, labelled unless every twin had it."""

    def __init__(self, twins: Sequence[Twin]) -> None:
        self._counts = [(twin, Counter(twin.header_comments)) for twin in twins]
        self._said = self._counts[0][1].copy()

    def applied_to(self, twin: Twin) -> str:
        source, bodies = twin.document.source, twin.bodies.values()
        inside = {found for body in bodies for found in source.between(body.start, body.stop)}
        shared = set(twin.header_comments)
        outside = (c for c in source.comments if c not in inside and c.text in shared)
        return edited(source.text, [(c.start, c.end, self._labelled(c.text)) for c in outside])

    def unsaid(self, comments: Iterable[str]) -> Iterator[str]:
        for comment in filter(None, comments):
            if self._said[comment] < max(counts[comment] for _, counts in self._counts):
                self._said[comment] += 1
                yield self._labelled(comment)

    def _labelled(self, comment: str) -> str:
        had = [twin for twin, counts in self._counts if comment in counts]
        keys = [key for twin in had for key in twin.bodies]
        is_labelled = any(comment.startswith((f"# [{key}]", f"# [{key},")) for key in keys)
        if len(had) == len(self._counts) or is_labelled or not comment.strip("#"):
            return comment
        return with_label(comment, keys)


def _overruled(node: Node, twin: Twin) -> list[str]:
    return kept([(twin.document.name, node.text())])


def _with_route_in_blocks(twin: Twin, lineage: Lineage) -> Twin:
    """The twin with its root `route` moved into its blocks.

    At the root, one platform's route would become the last resort of the others.
    """
    route = twin.document.root.get("route")
    if not route or not route.data:
        return twin
    editor = Editor(twin.document)
    routed = {key for key, block in twin.bodies.items() if block.get("route")}
    for key in lineage.broad_first(twin.bodies):
        if not lineage.winner(routed, key):
            editor.insert(twin.bodies[key], 0, route.block())
            editor.remove(route)
            routed.add(key)
    if all(twin.bodies[key].get("route") for key in routed):
        editor.replace(route, "\n".join(_overruled(route, twin)))
    return _reread(twin, editor.result())


def _reread(twin: Twin, text: str) -> Twin:
    return Twin.read(twin.document.changed(text))
