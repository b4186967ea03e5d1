"""Cut a YAML file into nested blocks of lines, which join to the same text again."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from migrate.source import Document, Node, indent, line_start, read_text, scalar

Lines = tuple[str, ...]  # without their line ends

# The merge labels a comment that only some devices' files had: `# [android, ios] Flaky`.
_LABEL = re.compile(r"#\s*(?:\[[\w, .-]+\]\s*)?")
_SIMPLE_ITEM = re.compile(r"""- ([\w./ -]+|"[^"\n]*"|'[^'\n]*')""")
_KEY = re.compile(r"""("[^"]*"|'[^']*'|[^\s:]+)""")


@dataclass(frozen=True)
class Block:
    """A key with its value, a list item or the whole file. The fields are in the text's order."""

    key: str | None
    data: Any  # the value as it was read, which a merge of the children does not update
    column: int
    gap: Lines = ()  # blank lines
    above: Lines = ()  # comments
    # Up to the first child, or the whole value if that is a scalar or in flow style. It is empty
    # for an item whose first key stands on the line of the dash.
    head: Lines = ()
    remark: str = ""  # the comment that ends the first line of `head`, with the spaces before it
    children: tuple[Block, ...] = ()
    below: Lines = ()  # the comments that close it

    def get(self, key: str) -> Block | None:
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
        if not self.head and self.column >= 0:
            first = self.children[0]
            at = len(first.gap) + len(first.above)
            body[at] = body[at][: self.column] + "-" + body[at][self.column + 1 :]
        return [*self.gap, *self.above, *body, *self.below]

    def list_comments(self) -> Iterator[str]:
        """Yield the words of each comment in and above the block."""
        for line in (*self.above, self.remark, *self.below):
            if line.strip():
                yield strip_label(line)
        for child in self.children:
            yield from child.list_comments()

    def move_to(self, column: int) -> Block:
        """Return the block with its key or dash in another column."""
        by = column - self.column
        if by == 0:
            return self
        return replace(
            self,
            column=column,
            above=_shift(self.above, by),
            head=_shift(self.head, by),
            children=tuple(child.move_to(child.column + by) for child in self.children),
            below=_shift(self.below, by),
        )

    def rename(self, key: str) -> Block:
        """Return the block under another key."""
        if key == self.key:
            return self
        first = _KEY.sub(lambda _: scalar(key), self.head[0], count=1)
        return replace(self, key=key, head=(first, *self.head[1:]))

    def with_children(self, children: Sequence[Block]) -> Block:
        """Return the block with other children, in the column of those that it has."""
        column = self.children[0].column if self.children else self.column + 2
        return replace(self, children=tuple(child.move_to(column) for child in children))

    def unfold(self) -> Block:
        """Return the block with a child for each entry, if it is written `[a, b]` or `{a: b}`."""
        if self.children or not self.data or not isinstance(self.data, dict | list):
            return self
        text = "\n".join(self.move_to(0).head)
        node = read_text("", text).root.children[0]
        opening = "-" if self.key is None else f"{scalar(self.key)}:"
        unfolded = cut(read_text("", f"{opening}\n{indent(node.inner(), 2)}")).children[0]
        unfolded = unfolded.move_to(self.column)
        return replace(self, head=unfolded.head, children=unfolded.children)

    def fold(self) -> Block:
        """Return a list of words as `key: [a, b]`, and any other block as it is."""
        items = ["\n".join(child.render()).strip() for child in self.children]
        if not all(map(_SIMPLE_ITEM.fullmatch, items)):
            return self
        listed = ", ".join(item.removeprefix("- ") for item in items)
        return replace(self, head=(f"{self.head[0]} [{listed}]",), children=())


def make_block(text: str) -> Block:
    """Return the block of one entry, such as `ios: []`."""
    return cut(read_text("", text)).children[0]


def strip_label(comment: str) -> str:
    """Return a comment's words, without the `#` and the devices that it is labelled with."""
    return _LABEL.sub("", comment.strip(), count=1)


def cut(document: Document) -> Block:
    """Return the block of a whole file, whose root must be in block style."""
    text, root = document.text, document.root
    start = 0
    marker = re.search(r"^---.*\n", text[: root.children[0].start], re.MULTILINE)
    if marker:
        start = marker.end()
    children, end = _cut_children(root, text, start)
    head, below = _split(text[:start]), _split(text[end:])
    return Block(None, root.data, -1, head=head, children=children, below=below)


def _cut_children(parent: Node, text: str, start: int) -> tuple[tuple[Block, ...], int]:
    """Return the blocks of a node's children, which begin at `start`, and where they end."""
    blocks = []
    for node in parent.children:
        blocks.append(_cut_node(node, text, start))
        start = node.line_end + 1
    return tuple(blocks), start


def _cut_node(node: Node, text: str, start: int) -> Block:
    first_line = line_start(text, node.start)
    before = _split(text[start:first_line])
    gap = tuple(takewhile(lambda line: not line.strip(), before))
    block = Block(node.key, node.data, node.column, gap, before[len(gap) :])

    if node.is_block:
        head_end = first_line
        if line_start(text, node.children[0].start) > first_line:
            head_end = text.index("\n", node.start) + 1
        children, end = _cut_children(node, text, head_end)
    else:
        head_end = text.index("\n", node.end) + 1
        children, end = (), head_end
    block = replace(block, children=children, below=_split(text[end : node.line_end + 1]))
    if head_end == first_line:
        return block

    first, *rest = _split(text[first_line:head_end])
    # A dash before the node is its parent's, which puts it back.
    first = " " * node.column + first[node.column :]
    remark = ""
    for comment in node.source.between(node.start, first_line + len(first)):
        remark = first[len(first[: comment.column].rstrip()) :]
    return replace(block, head=(first.removesuffix(remark), *rest), remark=remark)


def _split(text: str) -> Lines:
    return tuple(text.split("\n")[:-1])


def _shift(lines: Lines, by: int) -> Lines:
    shifted = []
    for line in lines:
        if by > 0 and line:
            line = " " * by + line
        elif by < 0:
            line = line[:-by].lstrip(" ") + line[-by:]
        shifted.append(line)
    return tuple(shifted)
