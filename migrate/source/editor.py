"""Change some nodes of a document and leave every other byte as it is."""

from __future__ import annotations

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator

from migrate.source.document import Document
from migrate.source.node import Node
from migrate.source.writing import Edit, as_item, indent, paragraphs, scalar, takes_blank_lines

_BLANK_LINES = re.compile(r"(?:\n *(?=\n))+")


class Editor:
    """Takes block-style text at column 0, and indents it to fit.

    A collection in flow style (`{a: b}`) that has to change is written out line by line.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self._replaced: dict[Node, str | None] = {}
        self._inserted: dict[Node, dict[int, list[tuple[str, bool]]]] = {}
        self._places: list[int] = []
        self._footers: list[str] = []

    def replace(self, node: Node, text: str) -> None:
        """Replace the node and its `comments`. Those above it stay."""
        self._replaced[node] = text
        insort(self._places, node.start)

    def remove(self, node: Node) -> None:
        """Remove the node, its `comments` and those above it."""
        self._replaced[node] = None
        insort(self._places, node.start)

    def insert(self, parent: Node, index: int | None, text: str, spaced: bool = False) -> None:
        """Add a child before the one at `index`, or last; if `spaced`, past a blank line."""
        at = len(parent.children) if index is None else index
        self._inserted.setdefault(parent, defaultdict(list))[at].append((text, spaced))
        insort(self._places, parent.start)

    def append(self, text: str) -> None:
        """Add a paragraph at the end of the file."""
        self._footers.append(text)

    def result(self) -> str:
        text, cursor = self._document.text, 0
        parts: list[str] = []
        settled = 0  # no `|+` scalar is open after this many parts, so they need no second look
        for start, end, replacement in (*self._edits(self._document.root), (len(text), 0, "")):
            kept = text[cursor:start]
            if gap := _BLANK_LINES.match(kept):
                if takes_blank_lines("".join(parts[settled:])):
                    kept = kept[gap.end() :]
                else:
                    settled = len(parts)
            parts += [kept, replacement]
            cursor = max(cursor, end)
        edited = "".join(parts)
        return paragraphs([edited[:-1], *self._footers]) + "\n" if self._footers else edited

    def _touches(self, node: Node) -> bool:
        at = bisect_left(self._places, node.start)
        return at < len(self._places) and self._places[at] < node.stop

    def _edits(self, node: Node) -> Iterator[Edit]:
        if node in self._replaced:
            yield self._replacement(node, self._replaced[node])
        elif not self._touches(node):
            return
        elif node.is_block:
            inserted = self._inserted.get(node, {})
            for index, child in enumerate([*node.children, None]):
                for text, spaced in inserted.get(index, ()):
                    yield self._insertion(node, index, text, spaced)
                if child:
                    yield from self._edits(child)
        elif node.column < 0:
            yield 0, node.stop, self._unfolded(node) + "\n"
        elif node in self._inserted or any(map(self._touches, node.children)):
            yield self._replacement(node, self._unfolded(node))

    def _replacement(self, node: Node, text: str | None) -> Edit:
        if text is not None:
            return node.start, node.stop, indent(text, node.column).lstrip(" ")
        source = self._document.text
        start = self._top(node)
        line = source.rfind("\n", 0, start) + 1
        if source[line:start].strip():  # it shares its line with a dash
            return start, node.stop, ""
        if line == 0:
            return 0, node.stop + 1, ""
        return line - 1, self._line_end(node), ""

    def _insertion(self, parent: Node, index: int, text: str, spaced: bool) -> Edit:
        source, first = self._document.text, parent.children[0]
        text = indent(text, first.column)
        if index == 0:
            gap = "\n\n" if spaced and not takes_blank_lines(text) else "\n"
            # The comments above a file's first key are its header, and stay on top.
            if first.above and parent.column >= 0:
                at = source.rfind("\n", 0, self._top(first))  # a comment may stand in any column
                return at, at, "\n" + text + gap[1:]
            return first.start, first.start, text.lstrip(" ") + gap + " " * first.column
        before = parent.children[index - 1]
        at = self._line_end(before)
        gap = "\n\n" if spaced and not takes_blank_lines(source[before.start : at]) else "\n"
        return at, at, gap + text

    def _top(self, node: Node) -> int:
        count = sum(map(bool, node.above))
        return node.source.between(0, node.start)[-count].start if count else node.start

    def _line_end(self, node: Node) -> int:
        return self._document.text.index("\n", node.stop)

    def _unfolded(self, node: Node) -> str:
        inserted = self._inserted.get(node, {})
        lines: list[str] = []
        for index, child in enumerate([*node.children, None]):
            lines += [text for text, _ in inserted.get(index, ())]
            if child is None:
                continue
            if child not in self._replaced:
                lines += [
                    *child.above,
                    self._unfolded(child) if self._holds(child) else child.text(),
                ]
            elif (text := self._replaced[child]) is not None:
                lines += [*child.above, text]
        opening, closing = node.opening, node.closing
        if node.children and "\n" not in self._document.text[node.start : node.stop]:
            opening, closing = closing, ()  # a comment after `{...}` stays on the key's line
        body = "\n".join((*lines, *closing))
        if node.column < 0:
            return body
        if node.key is None:
            return as_item("\n".join((*opening, body)))
        head = " ".join((f"{scalar(node.key)}:", *opening[:1]))
        return head + "\n" + indent("\n".join((*opening[1:], body)), 2)

    def _holds(self, node: Node) -> bool:
        return node in self._inserted or any(
            child in self._replaced or self._holds(child) for child in node.children
        )
