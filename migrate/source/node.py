"""A key with its value, or an item of a list, together with the comments that belong to it.

A comment on the same line, or indented deeper than the node, belongs to the node before it.
Any other stands `above` the node that follows, or `closing` in the collection that ends there.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from ruamel.yaml.nodes import MappingNode, ScalarNode

from migrate.findings import Finding, Refusal, finding
from migrate.source.comments import Remarks, Text
from migrate.source.compose import BLOCK_STYLES
from migrate.source.reindent import is_block, two_spaces
from migrate.source.writing import Edit, as_item, edited, scalar

_KEEPS_BLANK_LINES = re.compile(r"[|>]\d?\+")
_COLON = re.compile(r"\s*:")
_GAP = re.compile(r"[\s,]*")


def last_leaf(raw: Any) -> Any:
    while (kind := type(raw)) is not ScalarNode and not raw.flow_style:
        raw = raw.value[-1][1] if kind is MappingNode else raw.value[-1]
    return raw


class Node:
    """A key with its value, a list item or the root, and its place in the text.

    `data` is the value as dicts, lists, text and None; `key` is None for a list item.
    `start` is the offset of the key or dash, `end` that of the end of the value, and `stop` lies
    past the trailing comments that belong to the node.
    """

    __slots__ = (
        "_children",
        "_closing",
        "_commented",
        "_key_raw",
        "_opening",
        "_stop",
        "above",
        "column",
        "data",
        "in_flow",
        "key",
        "raw",
        "source",
        "start",
    )

    def __init__(
        self, source: Text, key: Any, raw: Any, data: Any, start: int, column: int, in_flow: bool
    ) -> None:
        self.source = source
        self.key: str | None = key and key.value
        self._key_raw = key
        self.raw = raw
        self.data = data
        self.start = start
        self.column = column
        self.in_flow = in_flow
        self.above: Remarks = ()
        self._opening: Remarks = ()
        self._closing: Remarks = ()
        self._children: list[Node] | None = None
        self._commented = False  # whether a comment stands between `start` and the next node
        self._stop = -1  # until it is asked for

    @classmethod
    def root(cls, source: Text, raw: Any, data: Any) -> Node:
        root = cls(source, None, raw, data, 0, -1, False)
        root._commented = bool(source.starts)
        return root

    # Where it is

    @property
    def line(self) -> int:
        line: int = (self._key_raw or self.raw).start_mark.line
        return line + 1

    def finding(self, code: str, message: str) -> Finding:
        return finding(code, self.source.path, self.line, message, max(self.column, 0) + 1)

    def refusal(self, code: str, message: str) -> Refusal:
        return Refusal(self.finding(code, message))

    @property
    def is_block(self) -> bool:
        """Whether the value is a list or mapping written line by line."""
        return is_block(self.raw)

    @property
    def is_root(self) -> bool:
        return self.column < 0

    @property
    def top(self) -> int:
        """The start of the comments `above` the node, or else its own."""
        count = len(self.above) - self.above.count("")
        if not count:
            return self.start
        starts = self.source.starts
        return starts[bisect_left(starts, self.start) - count]

    @property
    def key_end(self) -> int:
        end: int = self._key_raw.end_mark.index
        return end

    @property
    def value_start(self) -> int:
        start: int = self.raw.start_mark.index
        return start

    @property
    def line_end(self) -> int:
        """The end of the node's last line, or of the last comment that belongs to it."""
        return self.source.text.index("\n", self.stop)

    @property
    def entry_end(self) -> int:
        """Where a sibling can be added: after the value in flow style, else after the line."""
        if self.in_flow:
            return self.end
        return self.line_end

    def quoted_alike(self, key: str) -> str:
        """Return a plain key in the quotes that this node's key has, if any."""
        quote = self.source.text[self.start]
        if quote in "\"'":
            return quote + key + quote
        return key

    @property
    def end(self) -> int:
        leaf = last_leaf(self.raw)
        end: int = leaf.end_mark.index
        if self.in_flow and self._key_raw and leaf.start_mark.index == end:
            # The parsers put an empty value at the next token, past any comment.
            key_end: int = self._key_raw.end_mark.index
            colon = _COLON.match(self.source.text, key_end)
            return colon.end() if colon else key_end
        if type(leaf) is not ScalarNode or leaf.style not in BLOCK_STYLES:
            return end
        start: int = leaf.start_mark.index
        text = self.source.text
        if _KEEPS_BLANK_LINES.match(text, start):
            return end - 1
        blank = "\n" if leaf.value.rstrip("\n").endswith((" ", "\t")) else " \n"
        return text.index("\n", start + len(text[start:end].rstrip(blank)))

    @property
    def stop(self) -> int:
        if self._stop < 0:
            self._stop = self._past_comments(below=not self.in_flow)
        return self._stop

    def _past_comments(self, below: bool) -> int:
        source = self.source
        if self.column < 0:
            return len(source.text)
        at, starts = self.end, source.starts
        if not self._commented:
            return at
        for index in range(bisect_left(starts, at), len(starts)):
            comment = source.comments[index]
            if not _GAP.fullmatch(source.text, at, comment.start):
                break
            own_line = source.text.find("\n", at, comment.start) >= 0
            if own_line and not (below and comment.column > self.column):
                break
            at = comment.end
        return at

    # What it holds

    @property
    def children(self) -> list[Node]:
        if self._children is None:
            self._children = self._split()
            if self._commented:
                self._share_comments(self._children)
        return self._children

    def get(self, key: str) -> Node | None:
        for child in self.children:
            if child.key == key:
                return child
        return None

    def __getitem__(self, key: str) -> Node:
        child = self.get(key)
        if child is None:
            raise KeyError(key)
        return child

    def _split(self) -> list[Node]:
        raw, source = self.raw, self.source
        if type(raw) is ScalarNode:
            return []
        flow = self.in_flow or bool(raw.flow_style)
        if type(raw) is MappingNode:
            return [
                Node(source, key, value, data, key.start_mark.index, key.start_mark.column, flow)
                for (key, value), data in zip(raw.value, self.data.values(), strict=True)
            ]
        items = []
        for item, data in zip(raw.value, self.data, strict=True):
            start, column = item.start_mark.index, item.start_mark.column
            if not flow:
                start, column = _dash_before(source.text, start, column, raw.start_mark.column)
            items.append(Node(source, None, item, data, start, column, flow))
        return items

    # Its comments

    def _share_comments(self, children: list[Node]) -> None:
        source, cursor = self.source, self.start
        if not children:
            self._closing = source.remarks(self._past_comments(below=False), self.stop)
            return
        # A block ends at the next token, which is at or past `stop`, and quicker to find.
        reach = self.raw.end_mark.index if self.column >= 0 and self.is_block else self.stop
        if not (comments := source.between(cursor, reach)):
            return
        first = comments[0]
        on_first_line = source.text.find("\n", cursor, first.start) < 0
        if self.column >= 0 and on_first_line and first.start < children[0].start:
            self._opening, cursor = (first.text,), first.end
        if first.start < children[0].start:
            children[0].above = source.remarks(cursor, children[0].start)
        starts, at = [child.start for child in children], -1
        for comment in comments:
            if (before := bisect_left(starts, comment.start) - 1) == at:
                continue
            at, child = before, children[before]
            child._commented = True
            if child is children[-1]:
                if child.stop <= comments[-1].start:
                    self._closing = source.remarks(child.stop, self.stop)
            else:
                children[at + 1].above = source.remarks(child.stop, starts[at + 1])

    @property
    def opening(self) -> Remarks:
        """The comment on the line of the key or dash, before the first child."""
        if not self._commented:
            return ()
        return self._opening if self.children else self.comments[: -len(self._closing) or None]

    @property
    def closing(self) -> Remarks:
        """The comments after the last child; for a leaf, those on deeper lines below it."""
        _ = self._commented and self.children
        return self._closing

    @property
    def comments(self) -> Remarks:
        """Every comment from the key to `stop`. Those `above` are not among them."""
        return self.source.remarks(self.start, self.stop) if self._commented else ()

    # Its text, moved to column 0 and indented by two spaces a level

    def text(self, key: str | None = None, edits: Sequence[Edit] = (), below: bool = True) -> str:
        """`key: value` or `- item`, under another `key` if one is given.

        Without `below`, it leaves out the comments on the lines after the value.
        """
        edits = list(edits)
        if key is not None and key != self.key:
            edits.append(self.renamed(key))
        if self.in_flow:
            edits += self._into_block()
        stop = self.stop if below else self._past_comments(below=False)
        return two_spaces(
            self._slice(self.start, stop, edits), self.column, self._first_line, [self]
        )

    def block(self, key: str | None = None, edits: Sequence[Edit] = ()) -> str:
        """`text`, below the comments that stand above it."""
        return "\n".join((*self.above, self.text(key, edits)))

    def inner(self, edits: Sequence[Edit] = ()) -> str:
        """The children with their comments, but for `opening`."""
        children = self.children
        if not self.is_block:
            blocks = [child.block(edits=edits) for child in children]
            return "\n".join((*blocks, *self.closing))
        first, last = children[0], children[-1]
        text = self._slice(first.start, last.stop, edits)
        moved = two_spaces(text, first.column, first._first_line, children)
        return "\n".join((*first.above, moved, *self.closing))

    def value_text(self) -> str:
        """The value as it is spelled."""
        return self.source.text[self.raw.start_mark.index : self.end]

    def renamed(self, key: str) -> Edit:
        return self.start, self._key_raw.end_mark.index, scalar(key)

    def as_item(self, edits: Sequence[Edit] = ()) -> str:
        """A key with its value as a list item of its own."""
        return "\n".join((*self.above, as_item(self.text(edits=edits))))

    @property
    def _first_line(self) -> int:
        if self._key_raw or self.in_flow:
            return self.line
        return self.line - self.source.text.count("\n", self.start, self.raw.start_mark.index)

    def _slice(self, start: int, stop: int, edits: Sequence[Edit]) -> str:
        text = self.source.text
        return edited(text, edits, start, stop) if edits else text[start:stop]

    def _into_block(self) -> list[Edit]:
        """Add the dash or the space that flow style does without, and drop its comma."""
        text, end = self.source.text, self.end
        comma = text.find(",", end, self._past_comments(below=False))
        edits = [(comma, comma + 1, "")] if comma >= 0 and "#" not in text[end:comma] else []
        if self._key_raw is None:
            return [*edits, (self.start, self.start, "- ")]
        key_end, value = self._key_raw.end_mark.index, self.raw.start_mark.index
        if end == key_end:
            edits.append((key_end, key_end, ":"))
        elif text[value - 1] == ":" and value < end:
            edits.append((value, value, " "))
        return edits


def _dash_before(text: str, start: int, column: int, dash_column: int) -> tuple[int, int]:
    """The offset and column of an item's dash.

    It is on the item's own line, or on an earlier one with only comments between.
    """
    line = start - column
    while line > 0 and not _is_dash(text, line, dash_column, start):
        line = text.rfind("\n", 0, line - 1) + 1
    return line + dash_column, dash_column


def _is_dash(text: str, line: int, column: int, before: int) -> bool:
    at = line + column
    return at < before and text[at] == "-" and not text[line:at].strip(" -")
