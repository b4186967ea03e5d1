"""Move a flat waypoint's lists under a classifier. All else stays, if only as a comment."""

from __future__ import annotations

from collections.abc import Sequence

from migrate.ledger import Ledger
from migrate.merge.bundle import Emitted
from migrate.merge.flat import misplaced_keys
from migrate.merge.flat.keys import keys_for
from migrate.model.waypoint import HEADER_KEYS, Waypoint
from migrate.schema import require_loading
from migrate.source import Document, Edit, Editor, Node, as_comment, edited, indent, scalar


def convert_waypoint(waypoint: Waypoint, ledger: Ledger) -> Emitted:
    document, keys = waypoint.document, []
    require_loading(document)
    if waypoint.flat:
        keys = keys_for(document, waypoint.flat[0], waypoint.blocks, ledger.options)
    text = _keyed(waypoint, keys) if keys else document.text
    if misplaced := misplaced_keys.of_waypoint(waypoint):
        misplaced_keys.report(misplaced, ledger)
        text = misplaced_keys.commented(document.changed(text), misplaced).text
    if empty := [key for key in HEADER_KEYS if document.data.get(key, "") is None]:
        text = _without(document.changed(text), empty)
    return Emitted(text, tuple(keys))


def _without(document: Document, empty: Sequence[str]) -> str:
    """The text with the `empty` keys removed, or as comments if they have any.

    A keyed waypoint may lack these keys, but not have them without a value.
    """
    editor = Editor(document)
    for node in (document.root[key] for key in empty):
        if node.comments or node.above:
            editor.replace(node, "\n".join(as_comment(node.text())))
        else:
            editor.remove(node)
    return editor.result()


def _keyed(waypoint: Waypoint, keys: Sequence[str]) -> str:
    document, (first, *others) = waypoint.document, waypoint.flat
    if not document.root.is_block:
        editor = Editor(document)
        body = indent("\n".join((first.text(), *(other.block() for other in others))), 2)
        editor.replace(first, "\n".join(f"{scalar(key)}:\n{body}" for key in keys))
        for other in others:
            editor.remove(other)
        return editor.result()
    text, siblings = document.text, document.root.children
    start = first.start - first.column
    spans = [(start, _end(first, siblings))]
    for other in others:  # with the comments and blank lines above it
        spans.append((_end(siblings[siblings.index(other) - 1], siblings), _end(other, siblings)))
    body = indent("".join(text[begin:end] for begin, end in spans), 2)
    blocks = "\n".join(f"{' ' * first.column}{scalar(key)}:\n{body}" for key in keys)
    edits: list[Edit] = [(*spans[0], blocks), *((*span, "") for span in spans[1:])]
    return edited(text, edits)


def _end(node: Node, siblings: Sequence[Node]) -> int:
    """The end of its last line. Comments that end the file move with the last key."""
    source, stop = node.source, node.stop
    if node is siblings[-1]:
        marker = source.text.find("\n...", stop)
        last = source.between(stop, len(source.text) if marker < 0 else marker)[-1:]
        stop = last[0].end if last else stop
    return source.text.index("\n", stop)
