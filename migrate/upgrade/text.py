"""Small edits of keys and values that leave quoting, comments and layout as they are."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from migrate.source import Edit, Node, before_spaces, line_start

_BETWEEN = re.compile(r"(?:\s|#.*)*")
_SAFE_IN_FLOW = re.compile(r"""[\w./][\w./ -]*|"[^\n]*"|'[^\n]*'""")
_KEPT = "# Before the upgrade: "


def renamed(node: Node, key: str) -> Edit:
    """The key under another name, in the quotes that it had."""
    start, end, spelled = node.renamed(key)
    return start, end, quoted_like(node, spelled)


def quoted_like(node: Node, key: str) -> str:
    quote = node.source.text[node.start]
    return quote + key + quote if quote in "\"'" else key


def key_end(node: Node) -> int:
    return node.renamed("key")[1]


def value_start(node: Node) -> int:
    start: int = node.raw.start_mark.index
    return start


def next_token(text: str, at: int) -> int:
    """The offset of the first character that is neither white space nor in a comment."""
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def line_end(node: Node) -> int:
    """The end of the node's last line, or of the last comment that belongs to it."""
    return node.source.text.index("\n", node.stop)


def fits_in_flow(spelled: str) -> bool:
    return _SAFE_IN_FLOW.fullmatch(spelled) is not None


def shifted(text: str, columns: int) -> str:
    """Every line but the first moved to the right, or left. Empty lines stay empty."""
    if columns < 0:
        return re.sub(rf"\n {{1,{-columns}}}", "\n", text)
    return re.sub(r"\n(?=.)", "\n" + " " * columns, text)


def indentation(node: Node) -> int:
    """By how much the author indents the keys below this one."""
    step = node.children[0].column - node.column if node.is_block and node.key else 0
    return step if step > 0 else 2


def remarks_for(node: Node, *, keep_value: bool) -> list[str]:
    """The comment lines that take the place of a key: its comments, then what it said."""
    stop = node.end if node.in_flow else node.stop
    comments = [comment.text for comment in node.source.between(node.start, stop)]
    return [*comments, _KEPT + _on_one_line(node)] if keep_value else comments


def _on_one_line(node: Node) -> str:
    inner = ", ".join(map(_on_one_line, node.children))
    if isinstance(node.data, dict | list):
        value = f"{{{inner}}}" if isinstance(node.data, dict) else f"[{inner}]"
    elif node.value_text()[:1] in ("|", ">"):
        value = " ".join(node.data.split())
    else:
        value = " ".join(line.strip() for line in node.value_text().split("\n"))
    return value if node.key is None else f"{node.key}: {value}".rstrip()


def above(call: Node, lines: Sequence[str]) -> list[Edit]:
    """Comment lines above the line on which a call starts: flow style has no room for them."""
    if not lines:
        return []
    text = call.source.text
    start = line_start(text, call.start)
    margin = " " * (len(before := text[start : call.start]) - len(before.lstrip(" ")))
    return [(start, start, "".join(f"{margin}{line}\n" for line in lines))]


def removed(call: Node, argument: Node, *, keep_value: bool) -> list[Edit]:
    """Take out one of several arguments, and leave its `remarks_for`."""
    lines = remarks_for(argument, keep_value=keep_value)
    if argument.in_flow:
        return [*above(call, lines), *cut_from_flow(call, [argument])]
    margin = " " * argument.column
    comments = "".join(f"\n{margin}{line}" for line in lines)
    return [(argument.start - argument.column - 1, line_end(argument), comments)]


def cut_from_flow(parent: Node, gone: Collection[Node]) -> Iterator[Edit]:
    """Take keys and their commas out of `{...}`. The comments between the keys stay."""
    text, children = parent.source.text, parent.children
    staying = [child for child in children if child not in gone]
    spans: list[tuple[int, int]] = []
    for before, child in zip([None, *children], children, strict=False):
        if child not in gone:
            continue
        if before and staying and child.start > staying[-1].start:
            comma = next_token(text, before.end)
            spans += [(comma, comma + 1), (before_spaces(text, child.start), child.end)]
        elif text[comma := next_token(text, child.end)] == ",":
            rest = text[comma + 1 : text.index("\n", comma)]
            spans += [(child.start, child.end), (comma, comma + 1 + len(rest) - len(rest.lstrip()))]
        else:
            spans.append((child.start, child.end))
    for start, end in _joined(spans):
        first = line_start(text, start)
        if text[end] == "\n" and not text[first:start].strip():
            start, end = first, end + 1
        yield start, end, ""


def _joined(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            start = joined.pop()[0]
        joined.append((start, end))
    return joined
