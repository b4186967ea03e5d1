"""Values that have no place in the result. They are kept as comments, unless `--drop-unused`.

Such a comment names the files that had the value:

    # From ios.trail.yaml: maxRetries: 3
    # From android.trail.yaml:
    #   electron:
    #     command: npm start
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from migrate.findings import Refusal
from migrate.source import Comment, Document, Editor, Node, as_comment, read_text

_LABEL = "# From "
_BLOCK = re.compile(rf"^{_LABEL}.*\n(?:#(?:   .*)?\n)*", re.MULTILINE)
_SPACING = re.compile(r"[\s#]")


class UnusedValue(NamedTuple):
    """A value that has no place in the result."""

    file_name: str
    text: str  # as YAML, with its key


def keep_as_comments(values: Iterable[UnusedValue]) -> list[str]:
    """Return the comment lines that keep these values. Files with an equal text share one."""
    names_by_text: dict[str, list[str]] = {}
    for name, text in values:
        names_by_text.setdefault(text, []).append(name)
    lines: list[str] = []
    for text, names in names_by_text.items():
        copies = 1
        if "#" in text:  # an author's comment must stay as often as one file had it
            copies = max(Counter(names).values())
        lines += _format_block(text, names) * copies
    return lines


def keep_as_comment(name: str, text: str) -> str:
    """Return the comment that keeps one value of the file `name`."""
    return "\n".join(_format_block(text, [name]))


def _format_block(text: str, names: Iterable[str]) -> list[str]:
    files = ", ".join(_escape_name(name) for name in dict.fromkeys(names))
    heading = f"{_LABEL}{files}:"
    commented = as_comment(text)
    if len(commented) == 1:
        return [f"{heading} {text}".rstrip()]
    lines = [heading]
    for line in commented:
        lines.append(f"#   {line[2:]}".rstrip())  # in place of its own "# "
    return lines


def _escape_name(name: str) -> str:
    """Return a file's name so that it cannot end the comment, as a line break in it would."""
    if name.isprintable():
        return name
    return ascii(name)


def drop_already_kept(lines: Iterable[str], known: str) -> list[str]:
    """Return the lines without the kept values that the text `known` has already."""
    there = "\n" + _unindent(known)

    def drop_if_there(block: re.Match[str]) -> str:
        if "\n" + block[0] in there:
            return ""
        return block[0]

    text = "".join(line + "\n" for line in lines)
    return _BLOCK.sub(drop_if_there, text).split("\n")[:-1]


def is_kept(node: Node, name: str, known: str) -> bool:
    """Return whether the text `known` keeps `node` as a comment that names the file `name`."""
    value = _SPACING.sub("", node.text(below=False))
    for block in _BLOCK.findall(_unindent(known)):
        names = re.split(r"[,:]\s", block.removeprefix(_LABEL))
        if name in names and value in _SPACING.sub("", block):
            return True
    return False


def _unindent(text: str) -> str:
    return "".join(line.strip() + "\n" for line in text.split("\n"))


def drop_unused(path: str, text: str, sources: Sequence[Document]) -> str:
    """Return the text without the values that the merge kept as comments.

    What was a comment in one of `sources` stays, even if it stood within such a value.
    """
    try:
        document = read_text(path, text)
    except Refusal:
        return text  # the proof reports it
    authored: set[str] = set()
    for source in sources:
        for comment in source.source.comments:
            authored.add(comment.text)

    editor = Editor(document)
    for block in _find_kept_values(document, authored):
        staying = []
        for comment in block:
            if ending := _find_authored_ending(comment.text, authored):
                staying.append(ending)
        editor.replace_comments(block, staying)
    return editor.result()


def _find_kept_values(document: Document, authored: Container[str]) -> list[list[Comment]]:
    """Return the lines of each value that this merge made a comment of."""
    blocks = []
    block: list[Comment] = []
    for comment in document.source.comments:
        if block and _is_continuation(document.text, block[-1], comment, authored):
            block.append(comment)
        elif comment.text.startswith(_LABEL) and comment.text not in authored:
            block = [comment]
            blocks.append(block)
        else:
            block = []
    return blocks


def _is_continuation(
    text: str, previous: Comment, comment: Comment, authored: Container[str]
) -> bool:
    """Return whether `comment` is the next line of the kept value that `previous` is part of."""
    is_on_next_line = text[previous.end : comment.start].replace(" ", "") == "\n"
    if not is_on_next_line:
        return False
    if comment.text == "#":
        return True
    # "# In the step ...:" heads a part of the block that amend.py puts at the end of a file.
    return comment.text.startswith(("#   ", "# In")) and comment.text not in authored


def _find_authored_ending(line: str, authored: Container[str]) -> str:
    """Return the author's comment that a line of a kept value ends with, or ""."""
    for index in range(1, len(line)):
        if line[index] == "#":
            ending = line[index:]
            if ending in authored and ending.strip("#"):
                return ending
    return ""
