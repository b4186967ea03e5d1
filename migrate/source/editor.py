"""Change some nodes of a document and leave every other byte as it is."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator, Sequence

from migrate.source.document import Document
from migrate.source.layout import laid_out
from migrate.source.node import Node
from migrate.source.reindent import TWO_SPACES, Layout
from migrate.source.writing import (
    Edit,
    as_item,
    indent,
    paragraphs,
    scalar,
    spliced,
    takes_blank_lines,
)


class Editor:
    """Edits a document's text node by node.

    It takes block-style text at column 0, and indents it to fit.
    A collection in flow style (`{a: b}`) that has to change is written out line by line. The text
    has two spaces a level, and is given the `layout`.
    """

    def __init__(self, document: Document, layout: Layout = TWO_SPACES) -> None:
        self._document, self._layout = document, layout
        self._above: dict[Node, list[str]] = {}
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

    def annotate(self, node: Node, comments: Sequence[str]) -> None:
        """Add comment lines right above the node."""
        if comments:
            self._above.setdefault(node, []).extend(comments)
            insort(self._places, node.start)

    def append(self, text: str) -> None:
        """Add a paragraph at the end of the file."""
        self._footers.append(text)

    def result(self) -> str:
        text, cursor = self._document.text, 0
        pieces: list[str] = []
        for start, end, replacement in (*self._edits(self._document.root), (len(text), 0, "")):
            pieces += [text[cursor:start], replacement]
            cursor = max(cursor, end)
        edited = spliced(pieces)
        return paragraphs([edited[:-1], *self._footers]) + "\n" if self._footers else edited

    def _touches(self, node: Node) -> bool:
        at = bisect_left(self._places, node.start)
        return at < len(self._places) and self._places[at] < node.stop

    def _edits(self, node: Node) -> Iterator[Edit]:
        if comments := self._above.get(node):
            lines = indent("\n".join(comments), node.column).lstrip(" ")
            yield node.start, node.start, lines + "\n" + " " * node.column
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
            yield 0, node.stop, laid_out(self._unfolded(node), self._layout) + "\n"
        elif node in self._inserted or any(map(self._touches, node.children)):
            yield self._replacement(node, self._unfolded(node))

    def _replacement(self, node: Node, text: str | None) -> Edit:
        if text is not None:
            return node.start, node.stop, self._fitted(text, node.column).lstrip(" ")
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
        text = self._fitted(text, first.column)
        if index == 0:
            gap = "\n\n" if spaced and not takes_blank_lines(text) else "\n"
            # The comments above a file's first key are its header, and stay on top.
            if first.above and parent.column >= 0:
                at = source.rfind("\n", 0, self._top(first))  # a comment may stand in any column
                return at, at, "\n" + text + gap[1:]
            return first.start, first.start, text.lstrip(" ") + gap + " " * first.column
        at = self._line_end(parent.children[index - 1])
        return at, at, ("\n\n" if spaced else "\n") + text

    def _fitted(self, text: str, column: int) -> str:
        return indent(laid_out(text, self._layout), column)

    def _top(self, node: Node) -> int:
        count, starts = sum(map(bool, node.above)), node.source.starts
        return starts[bisect_left(starts, node.start) - count] if count else node.start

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
                    *self._above.get(child, ()),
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
            child in self._replaced or child in self._above or self._holds(child)
            for child in node.children
        )
