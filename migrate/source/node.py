"""A key with its value, or an item of a list, together with the comments that belong to it.

A comment on the same line, or indented deeper than the node, belongs to the node before it.
Any other stands `above` the node that follows, or `closing` in the collection that ends there:

    # above `config`
    config:  # the opening of `config`
      id: shop/pay  # one of the comments of `id`
      # the closing of `config`
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from ruamel.yaml.nodes import MappingNode, ScalarNode

from migrate.findings import Finding, Refusal, finding
from migrate.source.compose import BLOCK_STYLES
from migrate.source.indentation import indent_by_two, is_block, is_tidy, shift_to_column_zero
from migrate.source.text import (
    Edit,
    Remarks,
    SourceText,
    apply_edits,
    as_item,
    line_start,
    skip_spaces_back,
    spell_scalar,
)

_KEEPS_BLANK_LINES = re.compile(r"[|>]\d?\+")
_COLON = re.compile(r"\s*:")
_BLANKS_AND_COMMAS = re.compile(r"[\s,]*")


class Node:
    """A key with its value, a list item or the root, and its place in the text.

    `data` is the value as dicts, lists, text and None; `key` is None for a list item.
    `start` is the offset of the key or dash, `end` that of the end of the value, and `stop` lies
    past the trailing comments that belong to the node. `raw` is the parser's node for the value.

    Most nodes of a file are never looked at, so children and comments are found on demand.
    """

    __slots__ = (
        "_children",
        "_closing",
        "_may_have_comments",
        "_opening",
        "_raw_key",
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
        self,
        source: SourceText,
        raw_key: Any,
        raw: Any,
        data: Any,
        start: int,
        column: int,
        in_flow: bool,
    ) -> None:
        self.source = source
        self.key: str | None = raw_key and raw_key.value
        self._raw_key = raw_key
        self.raw = raw
        self.data = data
        self.start = start
        self.column = column  # -1 for the root
        self.in_flow = in_flow  # it stands within `{...}` or `[...]`
        self.above: Remarks = ()
        self._opening: Remarks = ()
        self._closing: Remarks = ()
        self._children: list[Node] | None = None
        self._may_have_comments = False  # a comment stands between `start` and the next node
        self._stop: int | None = None

    @classmethod
    def root(cls, source: SourceText, raw: Any, data: Any) -> Node:
        root = cls(source, None, raw, data, start=0, column=-1, in_flow=False)
        root._may_have_comments = bool(source.comments)
        return root

    def finding(self, code: str, message: str) -> Finding:
        """Return a finding at this node."""
        return finding(code, self.source.path, self.line, message, max(self.column, 0) + 1)

    def refusal(self, code: str, message: str) -> Refusal:
        """Return a refusal, to be raised, with a finding at this node."""
        return Refusal(self.finding(code, message))

    # Where it is

    @property
    def is_root(self) -> bool:
        return self.column < 0

    @property
    def is_block(self) -> bool:
        """Whether the value is a list or mapping written line by line."""
        return is_block(self.raw)

    @property
    def line(self) -> int:
        """The line of the key, or of an item's value, counted from 1."""
        line: int = (self._raw_key or self.raw).start_mark.line
        return line + 1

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
        end: int = self._raw_key.end_mark.index
        return end

    @property
    def value_start(self) -> int:
        start: int = self.raw.start_mark.index
        return start

    @property
    def end(self) -> int:
        """The end of the value, before any comment."""
        leaf = find_last_leaf(self.raw)
        end: int = leaf.end_mark.index
        if self.in_flow and self._raw_key and leaf.start_mark.index == end:
            # The parsers put an empty value at the next token, past any comment.
            colon = _COLON.match(self.source.text, self.key_end)
            if colon:
                return colon.end()
            return self.key_end
        if type(leaf) is ScalarNode and leaf.style in BLOCK_STYLES:
            return _find_end_of_block_scalar(self.source.text, leaf)
        return end

    @property
    def stop(self) -> int:
        """The end of the value, or of the last trailing comment that belongs to it."""
        if self._stop is None:
            self._stop = self._pass_comments(below=not self.in_flow)
        return self._stop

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

    def _pass_comments(self, below: bool) -> int:
        """Return the offset past the comment on the last line; if `below`, past deeper ones too."""
        source = self.source
        if self.column < 0:
            return len(source.text)
        at = self.end
        if not self._may_have_comments:
            return at
        for index in range(bisect_left(source.starts, at), len(source.starts)):
            comment = source.comments[index]
            if not _BLANKS_AND_COMMAS.fullmatch(source.text, at, comment.start):
                break
            has_its_own_line = source.text.find("\n", at, comment.start) >= 0
            if has_its_own_line and not (below and comment.column > self.column):
                break
            at = comment.end
        return at

    # What it holds

    @property
    def children(self) -> list[Node]:
        """The keys of a mapping or the items of a list. A scalar has none."""
        if self._children is None:
            self._children = self._make_children()
            if self._may_have_comments:
                self._share_comments(self._children)
        return self._children

    def get(self, key: str) -> Node | None:
        """Return the child with this key, if there is one."""
        for child in self.children:
            if child.key == key:
                return child
        return None

    def __getitem__(self, key: str) -> Node:
        child = self.get(key)
        if child is None:
            raise KeyError(key)
        return child

    def _make_children(self) -> list[Node]:
        raw, source = self.raw, self.source
        if type(raw) is ScalarNode:
            return []
        in_flow = self.in_flow or bool(raw.flow_style)
        children = []
        if type(raw) is MappingNode:
            for (key, value), data in zip(raw.value, self.data.values(), strict=True):
                mark = key.start_mark
                children.append(Node(source, key, value, data, mark.index, mark.column, in_flow))
            return children
        for item, data in zip(raw.value, self.data, strict=True):
            start, column = item.start_mark.index, item.start_mark.column
            if not in_flow:
                column = raw.start_mark.column
                start = _find_dash(source.text, item.start_mark, column)
            children.append(Node(source, None, item, data, start, column, in_flow))
        return children

    # Its comments

    @property
    def opening(self) -> Remarks:
        """The comment on the line of the key or dash, before the first child."""
        if not self._may_have_comments:
            return ()
        if self.children:
            return self._opening
        comments = self.comments
        return comments[: len(comments) - len(self._closing)]

    @property
    def closing(self) -> Remarks:
        """The comments after the last child; for a leaf, those on deeper lines below it."""
        if self._may_have_comments:
            _ = self.children  # finding them shares out the comments
        return self._closing

    @property
    def comments(self) -> Remarks:
        """Every comment from the key to `stop`. Those `above` are not among them."""
        if not self._may_have_comments:
            return ()
        return self.source.remarks(self.start, self.stop)

    def _share_comments(self, children: list[Node]) -> None:
        """Set this node's `opening` and `closing`, and what is `above` each child."""
        source = self.source
        if not children:
            self._closing = source.remarks(self._pass_comments(below=False), self.stop)
            return
        if not self.is_root and self.is_block:
            # A block ends at the next token, which is at or past `stop`, and quicker to find.
            comments = source.between(self.start, self.raw.end_mark.index)
        else:
            comments = source.between(self.start, self.stop)
        if not comments:
            return
        first = comments[0]
        if first.start < children[0].start:
            cursor = self.start
            is_on_first_line = source.text.find("\n", cursor, first.start) < 0
            if is_on_first_line and not self.is_root:
                self._opening = (first.text,)
                cursor = first.end
            children[0].above = source.remarks(cursor, children[0].start)

        # Only the children that a comment follows are visited, since a list may be very long.
        starts = [child.start for child in children]
        visited = -1
        for comment in comments:
            index = bisect_left(starts, comment.start) - 1
            if index == visited:
                continue
            visited = index
            child = children[index]
            child._may_have_comments = True
            if child is not children[-1]:
                children[index + 1].above = source.remarks(child.stop, starts[index + 1])
            elif child.stop <= comments[-1].start:
                self._closing = source.remarks(child.stop, self.stop)

    # Its text, moved to column 0 and indented by two spaces a level

    def text(self, key: str | None = None, edits: Sequence[Edit] = (), below: bool = True) -> str:
        """Return `key: value` or `- item`, under another `key` if one is given.

        Without `below`, it leaves out the comments on the lines after the value.
        """
        edits = list(edits)
        if key is not None and key != self.key:
            edits.append((self.start, self.key_end, spell_scalar(key)))
        if self.in_flow:
            edits += self._list_edits_to_block_style()
        stop = self.stop
        if not below:
            stop = self._pass_comments(below=False)
        text = self._slice(self.start, stop, edits)
        return indent_by_two(text, self.column, self._first_line, [self])

    def block(self, key: str | None = None, edits: Sequence[Edit] = ()) -> str:
        """Return the `text`, below the comments that stand above it."""
        return "\n".join((*self.above, self.text(key, edits)))

    def inner(self, edits: Sequence[Edit] = ()) -> str:
        """Return the children with their comments, but for the `opening`."""
        if self.is_block and not self._may_have_comments and not edits:
            # Most lists of calls only move to the left, which takes no node for any call.
            start = self.raw.start_mark
            if is_tidy(self.raw, start.column):
                return shift_to_column_zero(self.source.text[start.index : self.end], start.column)
        children = self.children
        if not self.is_block:
            blocks = [child.block(edits=edits) for child in children]
            return "\n".join((*blocks, *self.closing))
        first, last = children[0], children[-1]
        text = self._slice(first.start, last.stop, edits)
        moved = indent_by_two(text, first.column, first._first_line, children)
        return "\n".join((*first.above, moved, *self.closing))

    def as_item(self, edits: Sequence[Edit] = ()) -> str:
        """Return a key with its value as a list item of its own."""
        return "\n".join((*self.above, as_item(self.text(edits=edits))))

    def value_text(self) -> str:
        """Return the value as it is spelled."""
        return self.source.text[self.value_start : self.end]

    def quote_alike(self, key: str) -> str:
        """Return a plain key in the quotes that this node's key has, if any."""
        quote = self.source.text[self.start]
        if quote in "\"'":
            return quote + key + quote
        return key

    @property
    def _first_line(self) -> int:
        """The line of `start`. An item's dash may stand some lines above its value."""
        if self._raw_key or self.in_flow:
            return self.line
        return self.line - self.source.text.count("\n", self.start, self.value_start)

    def _slice(self, start: int, stop: int, edits: Sequence[Edit]) -> str:
        if edits:
            return apply_edits(self.source.text, edits, start, stop)
        return self.source.text[start:stop]

    def _list_edits_to_block_style(self) -> list[Edit]:
        """Return edits that drop flow style's comma, and add the dash, colon or space it omits."""
        text, end = self.source.text, self.end
        edits = []
        comma = text.find(",", end, self._pass_comments(below=False))
        if comma >= 0 and "#" not in text[end:comma]:
            edits.append((comma, comma + 1, ""))
        if self._raw_key is None:
            edits.append((self.start, self.start, "- "))
        elif end == self.key_end:  # `{key}`
            edits.append((end, end, ":"))
        elif text[self.value_start - 1] == ":" and self.value_start < end:  # `{"key":value}`
            edits.append((self.value_start, self.value_start, " "))
        return edits


def find_last_leaf(raw: Any) -> Any:
    """Return the scalar or flow collection with which one of the parser's nodes ends."""
    while type(raw) is not ScalarNode and not raw.flow_style:
        if type(raw) is MappingNode:
            _, raw = raw.value[-1]
        else:
            raw = raw.value[-1]
    return raw


def find_explicit_key(node: Node) -> Node | None:
    """Return the first key written `? name`, from this one down. No edit handles that form."""
    text = node.source.text
    if text.endswith("?", 0, skip_spaces_back(text, node.start)):
        return node
    for child in node.children:
        found = find_explicit_key(child)
        if found:
            return found
    return None


def is_spaced(parent: Node) -> bool:
    """Return whether a blank line stands between at least half of its neighbouring children.

    A collection that gives no sign, because it has one child or is in flow style, counts as spaced.
    """
    if not parent.is_block:
        return True
    spaced = 0
    for child, following in pairwise(parent.children):
        lines_between = parent.source.text[child.stop : following.start].split("\n")[1:-1]
        if not all(map(str.strip, lines_between)):
            spaced += 1
    return 2 * spaced >= len(parent.children) - 1


def _find_end_of_block_scalar(text: str, raw: Any) -> int:
    """Return the end of its last line. The blank lines after it are part of it only with `|+`."""
    start: int = raw.start_mark.index
    end: int = raw.end_mark.index
    if _KEEPS_BLANK_LINES.match(text, start):
        return end - 1
    trailing = " \n"
    if raw.value.rstrip("\n").endswith((" ", "\t")):  # a last line of blanks may be content
        trailing = "\n"
    return text.index("\n", start + len(text[start:end].rstrip(trailing)))


def _find_dash(text: str, value_mark: Any, column: int) -> int:
    """Return the offset of an item's dash, which is in this column.

    It is on the line of the item's value, or on an earlier one with only comments between.
    """
    line: int = value_mark.index - value_mark.column
    while line > 0:
        at = line + column
        if at < value_mark.index and text[at] == "-" and not text[line:at].strip(" -"):
            break
        line = line_start(text, line - 1)
    return line + column
