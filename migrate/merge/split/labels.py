"""A comment that the merge labelled `# [ios] ...` goes back to the files that it came from."""

from __future__ import annotations

import re
from collections.abc import Mapping

from migrate.source import read_text
from migrate.source.comments import Comment
from migrate.source.writing import takes_blank_lines

_LABELLED = re.compile(r"(#+ ?)\[([^][]+)\](?: |$)(.*)")


def delivered(texts: Mapping[str, str]) -> dict[str, str]:
    """The text of each classifier's file, with only the labelled comments that name it."""
    if len(texts) < 2 or not any(_LABELLED.search(text) for text in texts.values()):
        return dict(texts)
    comments = {key: read_text("", text).source.comments for key, text in texts.items()}
    held = {key: {comment.text for comment in found} for key, found in comments.items()}
    results = {}
    for key, text in texts.items():
        for comment in reversed(comments[key]):
            if not (match := _LABELLED.fullmatch(comment.text)):
                continue
            addressees = [name.strip() for name in match[2].split(",")]
            # Unless every addressee holds it, the brackets are the author's own.
            if not all(comment.text in held.get(name, ()) for name in addressees):
                continue
            if key in addressees:
                text = text[: comment.start] + (match[1] + match[3]).rstrip() + text[comment.end :]
            else:
                text = _without(text, comment)
        results[key] = text
    return results


def _without(text: str, comment: Comment) -> str:
    before, after = text[: comment.start].rstrip(" \t"), text[comment.end :]
    if before and not before.endswith("\n"):
        return before + after
    after = after[1:]
    if not before or before.endswith("\n\n") or takes_blank_lines(before):
        after = after.lstrip("\n")
    if not after and not takes_blank_lines(before):
        before = before.rstrip("\n") + "\n"
    return before + after
