"""Tell how a file is indented, and indent a slice of YAML anew without changing anything else."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ruamel.yaml.nodes import MappingNode, ScalarNode

from migrate.source.compose import BLOCK_STYLES

if TYPE_CHECKING:
    from migrate.source.node import Node

_DASH = re.compile(r"-(?:[ \t]+(?=[^\s#])|(?=\s|$))")
_BLOCK_SCALAR_HEADER = re.compile(r"(?:^|\s)[|>][+-]?(?P<indentation>\d?)[+-]?(?:\s+#.*|\s*)$")


class Indentation(NamedTuple):
    """By how many columns each kind of child is indented."""

    mapping: int = 2  # a key below a key
    sequence: int = 2  # a dash below a key
    item: int = 2  # what follows a dash


TWO_SPACES = Indentation()


class _IndentLevel(NamedTuple):
    """The column of a run of keys or dashes: as it was, and as it will be."""

    old: int
    new: int
    is_dash: bool


class _LongLeaf(NamedTuple):
    """A scalar or flow collection of several lines, which moves as one."""

    raw: Any
    owner_column: int  # of its key or dash


def is_block(raw: Any) -> bool:
    """Return whether one of the parser's nodes is a list or mapping written line by line."""
    return type(raw) is not ScalarNode and not raw.flow_style


def is_block_scalar(raw: Any) -> bool:
    """Return whether one of the parser's nodes is a text that starts with `|` or `>`."""
    return type(raw) is ScalarNode and raw.style in BLOCK_STYLES


def detect_indentation(root: Node) -> Indentation:
    """Return the commonest indentation of each kind. One that the file lacks follows the others."""
    counts: dict[str, Counter[int]] = {}
    _count_indents(root, counts)
    usual = {kind: seen.most_common(1)[0][0] for kind, seen in counts.items()}
    mapping = usual.get("mapping") or usual.get("sequence") or 2
    sequence = usual.get("sequence", mapping)
    item = max(usual.get("item", 2), 2)  # a dash and a space take two columns
    return Indentation(mapping, sequence, item)


def _count_indents(parent: Node, counts: dict[str, Counter[int]]) -> None:
    """Count, for each field of `Indentation`, how often each indent occurs below the parent."""
    for node in parent.children:
        if not node.is_block:
            continue
        first = node.children[0]
        if node.key is None:
            kind = "item"
        elif first.key is None:
            kind = "sequence"
        else:
            kind = "mapping"
        counts.setdefault(kind, Counter())[first.column - node.column] += 1
        _count_indents(node, counts)


def indent_by_two(text: str, column: int, line: int, nodes: Sequence[Node]) -> str:
    """Return the text at column 0, with two spaces a level.

    `text` holds `nodes`, and starts at `column` of the file's `line`.
    """
    # Most slices need no more than a shift to the left, which is many times quicker.
    if "\n" not in text and not text.startswith("-  "):
        return text
    if "#" not in text and all(map(_has_two_spaces, nodes)):
        return shift_to_column_zero(text, column)
    return reindent(text, column, line, nodes, TWO_SPACES)


def shift_to_column_zero(text: str, column: int) -> str:
    """Move a text that starts at this column to the left, and keep its indentation."""
    return text.replace("\n" + " " * column, "\n")


def reindent(
    text: str, column: int, line: int, nodes: Sequence[Node], indentation: Indentation
) -> str:
    """Return the text at column 0, with this indentation.

    `text` holds `nodes`, and starts at `column` of the file's `line`.
    """
    leaves = {}
    for node in nodes:
        for leaf in _find_long_leaves(node.raw, node.column):
            leaves[leaf.raw.start_mark.line + 1 - line] = leaf
    lines = (" " * column + text).split("\n")
    return "\n".join(_Reindenter(leaves, indentation).move(lines))


def _has_two_spaces(node: Node) -> bool:
    return not node.in_flow and is_tidy(node.raw, node.column + 2)


def is_tidy(raw: Any, column: int) -> bool:
    """Return whether a node is laid out as we would write it, so that it only needs shifting.

    A block must start at this column and go two further in at each level. A leaf must be one line.
    """
    if type(raw) is ScalarNode or raw.flow_style:
        return bool(raw.start_mark.line == raw.end_mark.line)
    if raw.start_mark.column != column:
        return False
    is_mapping = type(raw) is MappingNode
    for child in raw.value:
        if is_mapping:
            _, child = child
        if not is_tidy(child, column + 2):
            return False
    return True


def _find_long_leaves(raw: Any, owner_column: int) -> Iterator[_LongLeaf]:
    if not is_block(raw):
        if raw.start_mark.line != raw.end_mark.line:
            yield _LongLeaf(raw, owner_column)
    elif type(raw) is MappingNode:
        for key, value in raw.value:
            yield from _find_long_leaves(value, key.start_mark.column)
    else:
        for item in raw.value:
            yield from _find_long_leaves(item, raw.start_mark.column)


class _Reindenter:
    """Goes through a text line by line, with a stack of the levels that are open."""

    def __init__(self, leaves: dict[int, _LongLeaf], indentation: Indentation) -> None:
        self.leaves = leaves  # by the index of their first line
        self.indentation = indentation
        self.levels: list[_IndentLevel] = []
        self.last_old_line = ""
        self.last_new_line = ""
        self.comment_limit: int | None = None  # a comment any deeper would join a block scalar

    def move(self, lines: list[str]) -> Iterator[str]:
        """Yield the lines at their new columns."""
        waiting: list[str] = []  # comments and blank lines, whose column the next line decides
        index = 0
        while index < len(lines):
            line = lines[index]
            leaf = self.leaves.get(index)
            index += 1
            if line.lstrip(" \t")[:1] in ("", "#"):
                waiting.append(line)
                continue
            levels_before = self.levels.copy()
            moved = self._move_line(line)
            old, new = _count_spaces(line), _count_spaces(moved)
            yield from self._move_comments(waiting, levels_before, old, new)
            yield moved
            waiting = []
            self.last_old_line, self.last_new_line = line, moved
            self.comment_limit = None
            if leaf:
                count = leaf.raw.end_mark.line - leaf.raw.start_mark.line
                if is_block_scalar(leaf.raw):  # it ends at the start of the next line
                    count -= 1
                yield from self._move_leaf(leaf, line, lines[index : index + count])
                index += count
        # No line follows, so the last comments all belong to the one before them.
        yield from self._move_comments(waiting, self.levels, next_old=-1, next_new=0)

    def _move_line(self, line: str) -> str:
        """Return a line that starts with a key or a dash at its new column, and note its levels."""
        levels = self.levels
        old = _count_spaces(line)
        rest = line[old:]
        dash = _DASH.match(rest)
        # A dash in the column of a key is nested in that key, so it counts as deeper.
        position = (old, bool(dash))
        while levels and (levels[-1].old, levels[-1].is_dash) > position:
            levels.pop()
        if not levels:
            levels.append(_IndentLevel(old, 0, bool(dash)))
        elif (levels[-1].old, levels[-1].is_dash) != position:
            new = self._choose_column_below(levels[-1], bool(dash))
            levels.append(_IndentLevel(old, new, bool(dash)))
        prefix = " " * levels[-1].new
        while dash and dash.end() > 1:  # what follows each dash on this line opens a level too
            old += dash.end()
            rest = rest[dash.end() :]
            prefix += "-".ljust(self.indentation.item)
            dash = _DASH.match(rest)
            levels.append(_IndentLevel(old, len(prefix), bool(dash)))
        return prefix + rest

    def _choose_column_below(self, parent: _IndentLevel, is_dash: bool) -> int:
        if parent.is_dash:
            return parent.new + self.indentation.item
        if is_dash:
            return parent.new + self.indentation.sequence
        return parent.new + self.indentation.mapping

    def _move_leaf(self, leaf: _LongLeaf, first: str, lines: list[str]) -> list[str]:
        """Return the lines of a leaf after its `first`, at their new columns."""
        owner = 0
        for level in self.levels:
            if level.old == leaf.owner_column:
                owner = level.new
        content = owner + self.indentation.mapping
        if is_block_scalar(leaf.raw):
            self.comment_limit = owner
            return self._move_block_scalar(leaf, first, lines, owner)
        if type(leaf.raw) is ScalarNode:
            return [_put_at(line, content) for line in lines]
        # The lines of a flow collection keep their shape; closing brackets do not set it.
        depths = []
        for line in lines:
            if line.strip(" ")[:1] not in ("", "]", "}", "#"):
                depths.append(_count_spaces(line))
        shift = content - min(depths, default=leaf.owner_column + 2)
        moved = []
        for line in lines:
            column = max(_count_spaces(line) + shift, owner)
            moved.append(_put_at(line, column))
        return moved

    def _move_block_scalar(
        self, leaf: _LongLeaf, first: str, lines: list[str], owner: int
    ) -> list[str]:
        """Return the lines of a `|` or `>` text, all shifted alike so that its value stays."""
        header = _BLOCK_SCALAR_HEADER.search(first)
        filled = [line for line in lines if line.strip(" ")]
        new = owner + self.indentation.mapping
        if header and header["indentation"]:  # `|4` says how far in from its owner the text is
            old = leaf.owner_column + int(header["indentation"])
            new = owner + int(header["indentation"])
        elif filled:
            old = _count_spaces(filled[0])
        else:
            old = max(map(len, [first, *lines]))
        moved = []
        for line in lines:
            if len(line) > old:
                moved.append(" " * new + line[old:])
            else:
                moved.append("")
        return moved

    def _move_comments(
        self, lines: list[str], levels: list[_IndentLevel], next_old: int, next_new: int
    ) -> Iterator[str]:
        """Yield the comments between two lines, at their new columns.

        The second line moves from column `next_old` to `next_new`. Comments that are deeper than it
        belong to the first line, up to the first comment that is not.
        """
        belongs_to_next = False
        for line in lines:
            text, old = line.lstrip(" \t"), _count_spaces(line)
            if text and old <= next_old:
                belongs_to_next = True
            if belongs_to_next:
                yield _put_at(text, next_new)
            else:
                yield _put_at(text, self._choose_comment_column(levels, old))

    def _choose_comment_column(self, levels: list[_IndentLevel], old: int) -> int:
        """Return the new column of a comment that belongs to the line before it."""
        level = _IndentLevel(old, 0, False)
        for candidate in levels:
            if candidate.old <= old:
                level = candidate
        if self.comment_limit is not None:
            return min(level.new, self.comment_limit)
        continues_last_comment = self.last_old_line[old : old + 1] == "#"
        if continues_last_comment:
            return old + len(self.last_new_line) - len(self.last_old_line)
        if old > level.old and level is levels[-1]:
            return level.new + 2
        return level.new


def _count_spaces(line: str) -> int:
    """Return how many spaces the line starts with."""
    return len(line) - len(line.lstrip(" "))


def _put_at(line: str, column: int) -> str:
    text = line.lstrip(" ")
    if not text:
        return ""
    return " " * column + text
