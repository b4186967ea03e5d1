"""`--drop-unused`: take the values that a merge kept as comments out of its text again."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from migrate.findings import Refusal
from migrate.merge.text.remarks import KEPT_LABEL, without_comment
from migrate.source import Document, read_text
from migrate.source.comments import Comment


def without_unused(path: str, text: str, sources: Sequence[Document]) -> str:
    """The text without the values that the merge kept as comments.

    What was a comment in one of `sources` stays, even if it stood within such a value.
    """
    try:
        comments = read_text(path, text).source.comments
    except Refusal:
        return text  # the proof reports it
    authored = {comment.text for source in sources for comment in source.source.comments}
    for block in reversed(list(_blocks(text, comments, authored))):
        first, last = block[0], block[-1]
        whole = first._replace(end=last.end)
        if lines := [said for comment in block if (said := _authored(comment.text, authored))]:
            margin = "\n" + " " * first.column
            text = text[: whole.start] + margin.join(lines) + text[whole.end :]
        else:
            text = without_comment(text, whole)
    return text


def _blocks(
    text: str, comments: Sequence[Comment], authored: Container[str]
) -> Iterator[list[Comment]]:
    """The lines of each value that this merge made a comment of."""
    block: list[Comment] = []
    for comment in comments:
        follows = block and text[block[-1].end : comment.start].replace(" ", "") == "\n"
        is_ours = comment.text not in authored
        if follows and (comment.text == "#" or (is_ours and comment.text[:4] in ("#   ", "# In"))):
            block.append(comment)
            continue
        yield from [block] if block else ()
        block = [comment] if is_ours and comment.text.startswith(KEPT_LABEL) else []
    yield from [block] if block else ()


def _authored(line: str, authored: Container[str]) -> str:
    """The author's comment that the line ends with, if it does."""
    ends = (line[at:] for at, character in enumerate(line) if at and character == "#")
    return next((end for end in ends if end in authored and end.strip("#")), "")
