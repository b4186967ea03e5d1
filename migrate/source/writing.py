"""The little YAML that is written and not moved: scalars, comments and blank lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

Edit = tuple[int, int, str]  # start, end and replacement

_PLAIN = re.compile(r"(?!null$)\w(?:[\w,./'\"()@+=-]| (?=[^ ]))*")
_KEEP_HEADER = re.compile(r"^( *).*[|>]\d?\+\d?(?:[ \t]+#.*|[ \t]*)$", re.MULTILINE)


def scalar(text: str) -> str:
    """`text` as a key or a value in block style."""
    return text if _PLAIN.fullmatch(text) else json.dumps(text, ensure_ascii=not text.isprintable())


def edited(text: str, edits: Iterable[Edit], start: int = 0, stop: int | None = None) -> str:
    """`text[start:stop]`, with the edits that lie within it."""
    stop = len(text) if stop is None else stop
    parts = []
    for first, last, replacement in sorted(edits):
        if start <= first and last <= stop:
            parts += [text[start:first], replacement]
            start = last
    return "".join(parts) + text[start:stop]


def indent(text: str, columns: int) -> str:
    """Empty lines stay empty."""
    pad = " " * columns
    if "\n\n" in text or text[:1] in ("", "\n") or text[-1] == "\n":
        return "\n".join(line and pad + line for line in text.split("\n"))
    return pad + text.replace("\n", "\n" + pad)


def as_item(text: str) -> str:
    return "- " + indent(text, 2)[2:]


def as_comment(text: str) -> tuple[str, ...]:
    return tuple(f"# {line}".rstrip() for line in text.rstrip("\n").split("\n"))


def takes_blank_lines(text: str) -> bool:
    """Whether `text` ends inside a `|+` scalar, whose value a blank line would change."""
    if "+" not in text:
        return False
    return any(
        all(not line.strip() or line.startswith(header[1] + " ") for line in below.split("\n"))
        for header in _KEEP_HEADER.finditer(text)
        for below in [text[header.end() :]]
    )


def paragraphs(blocks: Iterable[str]) -> str:
    """Join the blocks that are not empty, with a blank line between them where one is safe."""
    parts = []
    for block in filter(None, blocks):
        parts += [block, "\n" if takes_blank_lines(block) or block[-1] == "\n" else "\n\n"]
    return "".join(parts[:-1])
