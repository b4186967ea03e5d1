"""Prove that what an author wrote is still there: every comment, and every value."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from migrate.findings import Finding, finding
from migrate.proof.commented import LABEL, Commented, said, words_of
from migrate.proof.explain import shown
from migrate.proof.upgrades import dropped_values
from migrate.source import Document, Node
from migrate.source.comments import Comment

_TRAIL_NAME = re.compile(
    r"(?<=[/\\\[])(?:[^\s/\\\[\]]+?\.trail|blaze|trailblaze|trail)\.yaml"
    r"(?:#L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|:L?\d+(?:[-\u2013:,]L?\d+)*)?"  # and its lines
)
_PACK_NAME = re.compile(r"(?<![^\W_])(?:packs(?=[/\\])|pack\.yaml)")
_MAY_START = re.compile(r"[#\]:][ \t]*")
_MAY_END = re.compile(r"[ \t]+#|$")
_SAID_ANOTHER_WAY = ("platform", "autoSatisfied")  # by a classifier key, and by `[]`


def losses(
    before: Sequence[Document], after: Document, *, paths_follow: bool = False
) -> list[Finding]:
    """A `comment-lost` finding for each comment that the result has less often than one source.

    With `paths_follow`, a path in a comment may name the file that took the old one's place.
    """
    text_of = _with_new_paths if paths_follow else said
    wanted: dict[str, tuple[Document, list[Comment]]] = {}
    for source in before:
        repeats = defaultdict(list)
        for comment in source.source.comments:
            repeats[text_of(comment)].append(comment)
        for text, comments in repeats.items():
            if text and (text not in wanted or len(comments) > len(wanted[text][1])):
                wanted[text] = source, comments
    if not wanted:
        return []
    kept = [text_of(comment) for comment in after.source.comments]
    counts = Counter(kept)
    counts.update(text[label.end() :] for text in kept if (label := LABEL.match(text)))
    if all(counts[text] >= len(comments) for text, (_, comments) in wanted.items()):
        return []
    within = _occurrences(wanted, kept)
    found = []
    for text, (source, comments) in wanted.items():
        if counts[text] < len(comments):
            for comment in comments[within[text] :]:
                message = (
                    f"The comment {shown(said(comment))} is not in {after.name}. Copy it there."
                )
                line = source.source.line_at(comment.start)
                found.append(
                    finding("comment-lost", source.path, line, message, comment.column + 1)
                )
    return sorted(found)


def _with_new_paths(comment: Comment) -> str:
    text = _TRAIL_NAME.sub("trail.yaml", said(comment))
    return _PACK_NAME.sub(lambda name: name[0].replace("pack", "trailmap"), text)


def _occurrences(texts: Collection[str], comments: Iterable[str]) -> Counter[str]:
    """Count the texts, also behind a label or at the end of a line that became a comment."""
    lengths, counts = set(map(len, texts)), Counter[str]()
    for line in comments:
        starts = [found.end() for found in _MAY_START.finditer(line)]
        for end in {found.start() for found in _MAY_END.finditer(line)}:
            counts.update(line[at:end] for at in {0, *starts} if end - at in lengths)
    return counts


def lost_values(before: Sequence[Document], after: Document) -> list[Finding]:
    """A `verify-failed` finding for each scalar that is neither in the result nor in a comment."""
    kept: set[str] = set()
    _collect(after.data, kept)
    missing: set[str] = set()
    for source in before:
        _collect(source.data, missing)
    missing -= kept
    commented = Commented(after)
    missing = {value for value in missing if value not in commented}
    if missing:
        missing -= {value for source in before for value in dropped_values(source)}
        spellings = {_letters(value) for value in (*kept, *_keys(after.data))}
        missing = {value for value in missing if _letters(value) not in spellings}
    nodes = (node for source in before for node in _scalars(source.root)) if missing else ()
    gone = (node for node in nodes if str(node.data) in missing and _counts(node, commented))
    return [_lost(node, after) for node in gone]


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


def _counts(node: Node, commented: Commented) -> bool:
    """Whether a missing value is a loss. A comment may have it as it is spelled."""
    is_default = (node.key, node.data.lower()) == ("recordable", "true")
    says_nothing = is_default or node.key in _SAID_ANOTHER_WAY
    return not says_nothing and node.value_text() not in commented


def _lost(node: Node, after: Document) -> Finding:
    name = f"`{node.key}`" if node.key else "The value"
    message = f"{name} {shown(node.data)} is not in {after.name}, not even as a comment."
    return node.finding("verify-failed", message)


def _letters(text: str) -> str:
    return "".join(words_of(text))


def _keys(data: Any) -> Iterator[str]:
    """Every key, since a value may have become one, as in `trailhead: toolName`."""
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
