"""Prove that what an author wrote is still there: every comment, and every value."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from migrate.findings import Finding, finding
from migrate.source import Document, Node
from migrate.source.comments import Comment
from migrate.verify.explain import shown

_LABEL = re.compile(r"\[[^\]\n]*\][# \t]*")
_NOT_LETTERS = re.compile(r"\W+")
_SAID_ANOTHER_WAY = ("platform", "autoSatisfied")  # by a classifier key, and by `[]`


def losses(before: Sequence[Document], after: Document) -> list[Finding]:
    """A `comment-lost` finding for each comment that the result has less often than one source."""
    wanted: dict[str, tuple[Document, list[Comment]]] = {}
    for source in before:
        repeats = defaultdict(list)
        for comment in source.source.comments:
            repeats[_said(comment)].append(comment)
        for text, comments in repeats.items():
            if text and (text not in wanted or len(comments) > len(wanted[text][1])):
                wanted[text] = source, comments
    if not wanted:
        return []
    said = [_said(comment) for comment in after.source.comments]
    counts = Counter(said)
    counts.update(text[label.end() :] for text in said if (label := _LABEL.match(text)))
    everything = "\n".join(said)
    found = []
    for text, (source, comments) in wanted.items():
        if counts[text] < len(comments):
            for comment in comments[_occurrences(text, everything) :]:
                message = f"The comment {shown(text)} is not in {after.name}. Copy it there."
                line = source.source.line_at(comment.start)
                found.append(
                    finding("comment-lost", source.path, line, message, comment.column + 1)
                )
    return sorted(found)


def _said(comment: Comment) -> str:
    return comment.text.lstrip("# \t")


def _occurrences(text: str, comments: str) -> int:
    """Also behind a label, or at the end of a line that was itself turned into a comment."""
    if text not in comments:
        return 0
    whole = rf"(?:^|[#\]:])[ \t]*{re.escape(text)}(?=$|[ \t]+#)"
    return len(re.findall(whole, comments, re.MULTILINE))


def lost_values(before: Sequence[Document], after: Document) -> list[Finding]:
    """A `verify-failed` finding for each scalar that is neither in the result nor in a comment."""
    kept: set[str] = set()
    _collect(after.data, kept)
    found: list[Finding] = []
    for source in before:
        values: set[str] = set()
        _collect(source.data, values)
        if missing := values - kept:
            found += _untraced(source, missing, kept, after)
    return found


def _collect(data: Any, values: set[str]) -> None:
    if type(data) is dict:
        for key, value in data.items():
            if type(value) is str:
                if key not in _SAID_ANOTHER_WAY:
                    values.add(value)
            elif value:
                _collect(value, values)
    elif type(data) is list:
        for item in data:
            _collect(item, values)
    elif data:
        values.add(str(data))


def _untraced(
    source: Document, missing: set[str], kept: set[str], after: Document
) -> Iterator[Finding]:
    commented = _commented(after)
    missing = {value for value in missing if _letters(value) not in commented}
    if not missing:
        return
    spellings = {_letters(value) for value in (*kept, *_keys(after.data))}
    for node in _scalars(source.root):
        value = str(node.data)
        if (
            value in missing
            and node.key not in _SAID_ANOTHER_WAY
            and (node.key, value.lower()) != ("recordable", "true")
            and _letters(value) not in spellings
            and _letters(node.value_text()) not in commented  # as it is spelled, with its escapes
        ):
            name = f"`{node.key}`" if node.key else "The value"
            message = f"{name} {shown(value)} is not in {after.name}, not even as a comment."
            yield node.finding("verify-failed", message)


def is_commented(text: str, document: Document) -> bool:
    return _letters(text) in _commented(document)


def _commented(document: Document) -> str:
    """Line breaks, quotes and labels differ in a comment, so only the letters are compared."""
    said = [_said(comment) for comment in document.source.comments]
    unlabelled = (text[label.end() :] if (label := _LABEL.match(text)) else text for text in said)
    return _letters("".join(said)) + " " + _letters("".join(unlabelled))


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()


def _keys(data: Any) -> Iterator[str]:
    """A value may have become a key, as in `trailhead: toolName`."""
    if isinstance(data, dict):
        yield from data
        data = list(data.values())
    for item in data if isinstance(data, list) else ():
        yield from _keys(item)


def _scalars(node: Node) -> Iterator[Node]:
    if isinstance(node.data, str):
        yield node
    for child in node.children:
        yield from _scalars(child)
