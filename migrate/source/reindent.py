"""Move a slice of YAML to column 0 with two spaces a level, changing only its indentation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from ruamel.yaml.nodes import MappingNode, ScalarNode

from migrate.source.compose import BLOCK_STYLES

_DASH = re.compile(r"-(?:[ \t]+(?=[^\s#])|(?=\s|$))")
_HEADER = re.compile(r"(?:^|\s)[|>][+-]?(?P<indentation>\d?)[+-]?(?:\s+#.*|\s*)$")


class Placed(Protocol):
    """A value, and the column of its key or dash."""

    raw: Any
    column: int
    in_flow: bool


class Layout(NamedTuple):
    """By how many columns each kind of child is indented."""

    mapping: int = 2  # a key below a key
    sequence: int = 2  # a dash below a key
    item: int = 2  # what follows a dash


TWO_SPACES = Layout()


class _Level(NamedTuple):
    old: int
    new: int
    dash: bool


def is_block(raw: Any) -> bool:
    return type(raw) is not ScalarNode and not raw.flow_style


def two_spaces(text: str, column: int, line: int, nodes: Sequence[Placed]) -> str:
    """The text at column 0, with two spaces a level.

    `text` holds `nodes`, and starts at `column` of the file's `line`.
    """
    if "\n" not in text and not text.startswith("-  "):
        return text
    if "#" not in text and all(not n.in_flow and _is_tidy(n.raw, n.column) for n in nodes):
        return text.replace("\n" + " " * column, "\n")
    return reindented(text, column, line, nodes, TWO_SPACES)


def reindented(text: str, column: int, line: int, nodes: Sequence[Placed], layout: Layout) -> str:
    """As `two_spaces`, for any layout."""
    leaves = {
        raw.start_mark.line + 1 - line: (raw, owner)
        for node in nodes
        for raw, owner in _long_leaves(node.raw, node.column)
    }
    return "\n".join(_Reindenter(leaves, layout).lines((" " * column + text).split("\n")))


def _is_tidy(raw: Any, owner: int) -> bool:
    """Whether every level is already two columns in, and every leaf on one line."""
    mark = raw.start_mark
    if type(raw) is ScalarNode or raw.flow_style:
        return bool(mark.line == raw.end_mark.line)
    if mark.column != owner + 2:
        return False
    is_mapping = type(raw) is MappingNode
    for child in raw.value:  # noqa: SIM110 (a loop is twice as fast here)
        if not _is_tidy(child[1] if is_mapping else child, owner + 2):
            return False
    return True


def _long_leaves(raw: Any, owner: int) -> Iterator[tuple[Any, int]]:
    if not is_block(raw):
        if raw.start_mark.line != raw.end_mark.line:
            yield raw, owner
    elif type(raw) is MappingNode:
        for key, value in raw.value:
            yield from _long_leaves(value, key.start_mark.column)
    else:
        for item in raw.value:
            yield from _long_leaves(item, raw.start_mark.column)


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


class _Reindenter:
    """Goes line by line with a stack of open levels. A leaf of several lines moves as one."""

    def __init__(self, leaves: dict[int, tuple[Any, int]], layout: Layout) -> None:
        self.leaves, self.layout = leaves, layout
        self.levels: list[_Level] = []
        self.previous = ("", "")  # the last line that was placed: as it was, and as it is
        self.ceiling: int | None = None  # a comment any deeper would join a block scalar

    def lines(self, lines: list[str]) -> Iterator[str]:
        waiting: list[str] = []
        at = 0
        while at < len(lines):
            line = lines[at]
            at += 1
            if line.lstrip(" \t")[:1] in ("", "#"):
                waiting.append(line)
                continue
            before = self.levels.copy()
            placed = self._place(line)
            yield from self._comments(waiting, before, _depth(line), _depth(placed))
            yield placed
            waiting, self.previous, self.ceiling = [], (line, placed), None
            if at - 1 in self.leaves:
                raw, owner = self.leaves[at - 1]
                count = raw.end_mark.line - raw.start_mark.line
                count -= getattr(raw, "style", None) in BLOCK_STYLES
                yield from self._leaf(raw, owner, line, lines[at : at + count])
                at += count
        yield from self._comments(waiting, self.levels, -1, 0)

    def _place(self, line: str) -> str:
        levels, old, rest = self.levels, _depth(line), line.lstrip(" ")
        dash = _DASH.match(rest)
        while levels and (levels[-1].old, levels[-1].dash) > (old, bool(dash)):
            levels.pop()
        if not levels or (levels[-1].old, levels[-1].dash) != (old, bool(dash)):
            levels.append(
                _Level(old, self._below(levels[-1], bool(dash)) if levels else 0, bool(dash))
            )
        prefix = " " * levels[-1].new
        while dash and dash.end() > 1:
            old, rest, prefix = (
                old + dash.end(),
                rest[dash.end() :],
                prefix + "-".ljust(self.layout.item),
            )
            dash = _DASH.match(rest)
            levels.append(_Level(old, len(prefix), bool(dash)))
        return prefix + rest

    def _below(self, parent: _Level, dash: bool) -> int:
        layout = self.layout
        return parent.new + (
            layout.item if parent.dash else layout.sequence if dash else layout.mapping
        )

    def _leaf(self, raw: Any, owner: int, first: str, lines: list[str]) -> Iterable[str]:
        """The lines of a leaf after its `first`."""
        new = next((level.new for level in reversed(self.levels) if level.old == owner), 0)
        deeper = new + self.layout.mapping
        filled = [line for line in lines if line.strip(" ")]
        if type(raw) is not ScalarNode:
            inside = (_depth(line) for line in filled if line.strip(" ")[0] not in "]}#")
            shift = deeper - min(inside, default=owner + 2)
            return [_at(line, max(_depth(line) + shift, new)) for line in lines]
        if raw.style not in BLOCK_STYLES:
            return [_at(line, deeper) for line in lines]
        self.ceiling = new
        if (header := _HEADER.search(first)) and (stated := header["indentation"]):
            content, new = owner + int(stated), new + int(stated)
        else:
            content, new = _depth(filled[0]) if filled else max(map(len, [first, *lines])), deeper
        return [" " * new + line[content:] if len(line) > content else "" for line in lines]

    def _comments(
        self, lines: list[str], before: list[_Level], next_old: int, next_new: int
    ) -> Iterator[str]:
        follows = False
        for line in lines:
            text, old = line.lstrip(" \t"), _depth(line)
            follows = follows or (bool(text) and old <= next_old)
            yield _at(text, next_new if follows else self._under(before, old))

    def _under(self, levels: list[_Level], old: int) -> int:
        """The column of a comment that belongs to the lines before it."""
        was, now = self.previous
        level = next(
            (level for level in reversed(levels) if level.old <= old), _Level(old, 0, False)
        )
        if self.ceiling is not None:
            return min(level.new, self.ceiling)
        if was[old : old + 1] == "#":  # it continues the comment at the end of that line
            return old + len(now) - len(was)
        return level.new + 2 * (old > level.old and level is levels[-1])


def _at(line: str, column: int) -> str:
    return " " * column + line.lstrip(" ") if line.strip(" ") else ""
