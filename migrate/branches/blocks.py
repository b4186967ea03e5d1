"""Cut a YAML file into nested blocks of lines, which join to the same text again.

The merge picks whole blocks from the three versions, so each line keeps its author's spelling.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from migrate.source import Document, Node, indent, line_start, read_text, spell_scalar

Lines = tuple[str, ...]  # without their line ends

_ROOT_COLUMN = -1
# `convert` labels a comment that only some devices' files had: `# [android, ios] Flaky`.
_LABEL = re.compile(r"#\s*(?:\[[\w, .-]+\]\s*)?")
# An item that needs no change to stand in `[a, b]`, such as `- smoke` or `- "a, b"`.
_SIMPLE_ITEM = re.compile(r"""- ([\w./ -]+|"[^"\n]*"|'[^'\n]*')""")
# The key that a line starts with, in quotes or not.
_KEY = re.compile(r"""("[^"]*"|'[^']*'|[^\s:]+)""")


@dataclass(frozen=True)
class Block:
    """A key with its value, a list item or the whole file. The fields are in the text's order."""

    key: str | None
    data: Any  # the value as it was read, which a merge of the children does not update
    column: int  # of the key or the dash
    gap: Lines = ()  # blank lines
    above: Lines = ()  # comments
    # The lines up to the first child, or the whole value if that is a scalar or in flow style.
    # An item whose first key stands on the line of the dash has none.
    head: Lines = ()
    remark: str = ""  # the comment that ends the first line of `head`, with the spaces before it
    children: tuple[Block, ...] = ()
    below: Lines = ()  # the comments that close it

    @property
    def is_item(self) -> bool:
        return self.key is None and self.column != _ROOT_COLUMN

    def get(self, key: str) -> Block | None:
        """Return the child with this key."""
        for child in self.children:
            if child.key == key:
                return child
        return None

    def render(self) -> list[str]:
        """Return the lines of the block."""
        body = list(self.head)
        if body:
            body[0] += self.remark
        for child in self.children:
            body += child.render()
        if self.is_item and not self.head:
            # The dash goes on the line of the first key, whichever that now is.
            first = self.children[0]
            index = len(first.gap) + len(first.above)
            line = body[index]
            body[index] = line[: self.column] + "-" + line[self.column + 1 :]
        return [*self.gap, *self.above, *body, *self.below]

    def render_text(self) -> str:
        """Return the lines of the block as one text."""
        return "\n".join(self.render()) + "\n"

    def list_comments(self) -> Iterator[str]:
        """Yield the words of each comment in and above the block."""
        for line in (*self.above, self.remark, *self.below):
            if line.strip():
                yield strip_label(line)
        for child in self.children:
            yield from child.list_comments()

    def move_to(self, column: int) -> Block:
        """Return the block with its key or dash in another column."""
        distance = column - self.column
        if distance == 0:
            return self
        children = [child.move_to(child.column + distance) for child in self.children]
        return replace(
            self,
            column=column,
            above=_shift(self.above, distance),
            head=_shift(self.head, distance),
            children=tuple(children),
            below=_shift(self.below, distance),
        )

    def rename(self, key: str) -> Block:
        """Return the block under another key."""
        if key == self.key:
            return self
        first = _KEY.sub(lambda _: spell_scalar(key), self.head[0], count=1)
        return replace(self, key=key, head=(first, *self.head[1:]))

    def with_children(self, children: Sequence[Block]) -> Block:
        """Return the block with other children, in the column of those that it has."""
        column = self.column + 2
        if self.children:
            column = self.children[0].column
        moved = [child.move_to(column) for child in children]
        return replace(self, children=tuple(moved))

    def to_block_style(self) -> Block:
        """Return the block with a child for each entry, if it is written `[a, b]` or `{a: b}`."""
        is_collection = isinstance(self.data, dict | list)
        if self.children or not self.data or not is_collection:
            return self
        text = "\n".join(self.move_to(0).head)
        node = read_text("", text).root.children[0]
        opening = "-"
        if self.key is not None:
            opening = f"{spell_scalar(self.key)}:"
        rewritten = make_block(f"{opening}\n{indent(node.inner(), 2)}").move_to(self.column)
        return replace(self, head=rewritten.head, children=rewritten.children)

    def to_flow_style(self) -> Block:
        """Return a list of words as `key: [a, b]`, and any other block as it is."""
        words = []
        for child in self.children:
            item = _SIMPLE_ITEM.fullmatch(child.render_text().strip())
            if item is None:
                return self
            words.append(item[1])
        return replace(self, head=(f"{self.head[0]} [{', '.join(words)}]",), children=())


def make_block(text: str) -> Block:
    """Return the block of one entry, such as `ios: []`."""
    return cut_into_blocks(read_text("", text)).children[0]


def strip_label(comment: str) -> str:
    """Return a comment's words, without the `#` and the devices that it is labelled with."""
    return _LABEL.sub("", comment.strip(), count=1)


def cut_into_blocks(document: Document) -> Block:
    """Return the block of a whole file, whose root must be in block style."""
    text, root = document.text, document.root
    start = 0
    marker = re.search(r"^---.*\n", text[: root.children[0].start], re.MULTILINE)
    if marker:
        start = marker.end()
    children, end = _cut_children(root, text, start)
    head, below = _split_lines(text[:start]), _split_lines(text[end:])
    return Block(None, root.data, _ROOT_COLUMN, head=head, children=children, below=below)


def _cut_children(parent: Node, text: str, start: int) -> tuple[tuple[Block, ...], int]:
    """Return the blocks of a node's children, which begin at `start`, and where they end."""
    blocks = []
    for node in parent.children:
        blocks.append(_cut_node(node, text, start))
        start = node.line_end + 1
    return tuple(blocks), start


def _cut_node(node: Node, text: str, start: int) -> Block:
    """Return the block of a node, with the blank lines and comments from `start` on."""
    head_start = line_start(text, node.start)
    before = _split_lines(text[start:head_start])
    gap = tuple(takewhile(lambda line: not line.strip(), before))

    children: tuple[Block, ...] = ()
    if node.is_block:
        head_end = head_start
        has_own_line = line_start(text, node.children[0].start) > head_start
        if has_own_line:
            head_end = text.index("\n", node.start) + 1
        children, end = _cut_children(node, text, head_end)
    else:
        head_end = end = text.index("\n", node.end) + 1
    below = _split_lines(text[end : node.line_end + 1])
    above = before[len(gap) :]
    block = Block(node.key, node.data, node.column, gap, above, children=children, below=below)
    if head_end == head_start:
        return block

    first, *rest = _split_lines(text[head_start:head_end])
    # A dash before the node is its parent's, which puts it back.
    first = " " * node.column + first[node.column :]
    remark = ""
    for comment in node.source.between(node.start, head_start + len(first)):
        code = first[: comment.column].rstrip()
        remark = first[len(code) :]
    return replace(block, head=(first.removesuffix(remark), *rest), remark=remark)


def _split_lines(text: str) -> Lines:
    return tuple(text.split("\n")[:-1])


def _shift(lines: Lines, distance: int) -> Lines:
    """Return the lines further right, or further left by as many spaces as each can spare."""
    shifted = []
    for line in lines:
        if distance > 0 and line:
            line = " " * distance + line
        elif distance < 0:
            width = -distance
            line = line[:width].lstrip(" ") + line[width:]
        shifted.append(line)
    return tuple(shifted)
