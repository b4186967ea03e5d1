"""A comment that the merge labelled `# [ios] ...` goes back to the files that it came from."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping, Sequence

from migrate.merge.text.remarks import without_comment
from migrate.source import read_text
from migrate.source.comments import Comment

_LABELLED = re.compile(r"(#+ ?)\[([^][]+)\](?: |$)(.*)")


def delivered(texts: Mapping[str, str]) -> dict[str, str]:
    """The text of each classifier's file, with only the labelled comments that name it."""
    if len(texts) < 2 or not any(_LABELLED.search(text) for text in texts.values()):
        return dict(texts)
    comments = {key: read_text("", text).source.comments for key, text in texts.items()}
    held = {key: {comment.text for comment in found} for key, found in comments.items()}
    return {key: _delivered(key, text, comments[key], held) for key, text in texts.items()}


def _delivered(
    key: str, text: str, comments: Sequence[Comment], held: Mapping[str, Container[str]]
) -> str:
    changes: list[tuple[Comment, str | None]] = []
    dropped = None
    for comment in comments:
        match = _LABELLED.fullmatch(comment.text)
        addressees = [name.strip() for name in match[2].split(",")] if match else []
        # Unless every addressee holds it, the brackets are the author's own.
        if match and all(comment.text in held.get(name, ()) for name in addressees):
            changes.append((comment, (match[1] + match[3]).rstrip() if key in addressees else None))
        elif dropped and not text[dropped.end : comment.end].strip("# \n"):
            changes.append((comment, None))  # a bare `#` goes with the line above it
        dropped = comment if changes[-1:] == [(comment, None)] else None
    for comment, new in reversed(changes):
        text = (
            text[: comment.start] + new + text[comment.end :]
            if new
            else without_comment(text, comment)
        )
    return text
