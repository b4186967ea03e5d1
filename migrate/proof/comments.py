"""Prove that every comment is still there, and look up whether a value became one."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from migrate.findings import Finding, finding
from migrate.proof.explain import quote_value
from migrate.source import Comment, Document

_LABEL = re.compile(r"\[[^\]\n]*\][# \t]*")  # the `[ios] ` that a merge puts before a comment
_LABELLED_COMMENT = re.compile(r"^#+ ?\[[^][]+\](?= |$)")
_WORD = re.compile(r"[^\W_]+|[^\s!-~]")  # also a sign that is no ASCII punctuation
_INDEXED_WORDS = 3
_FEW_WORDS = 2_000  # searching so many for each value costs less than indexing them

# A migration repairs the paths and commands in comments, so these parts may differ.
_TRAIL_NAME = re.compile(
    r"(?<=[/\\\[])(?:[^\s/\\\[\]]+?\.trail|blaze|trailblaze|trail)\.yaml"
    r"(?:#L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|:L?\d+(?:[-\u2013:,]L?\d+)*)?"  # and its lines
)
# What a command gains so that it keeps its device and its mode.
_ADDED_FLAGS = re.compile(r" --(?:device [a-z]+(?= )|no-use-recorded-steps|no-save-recording)")
_PACK_NAME = re.compile(r"(?<![^\W_])(?:packs(?=[/\\])|pack\.yaml)")

# Where a comment may start and end inside a longer one.
_MAY_START = re.compile(r"[#\]:][ \t]*")
_MAY_END = re.compile(r"[ \t]+#|$")


class CommentIndex:
    """Says with `in` whether a text stands in a file's comments.

    Only words count, since line breaks, quotes and labels may differ in a comment.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self._indexes: dict[int, dict[tuple[str, ...], list[int]]] = {}

    def __contains__(self, text: str) -> bool:
        if text in self._values:
            return True
        wanted = split_words(text)
        if not wanted:
            return True
        if len(self._words) <= _FEW_WORDS:
            return f" {' '.join(wanted)} " in self._spaced_words
        return self._is_in_index(wanted)

    def _is_in_index(self, wanted: tuple[str, ...]) -> bool:
        """Return whether these words follow each other in the comments."""
        size = min(len(wanted), _INDEXED_WORDS)
        index = self._build_index(size)
        # Only the places of the rarest run of words are tried, so that repetitive text stays fast.
        places = []
        for at in range(len(wanted) - size + 1):
            places.append(index.get(wanted[at : at + size], []))
        rarest = min(places, key=len)
        offset = places.index(rarest)
        for place in rarest:
            start = place - offset
            if self._words[start : start + len(wanted)] == wanted:
                return True
        return False

    @cached_property
    def _values(self) -> set[str]:
        """The value of each comment that reads `key: value`. Most texts are found among these."""
        return {comment.text.rpartition(": ")[2] for comment in self._document.source.comments}

    @cached_property
    def _words(self) -> tuple[str, ...]:
        """The comments' words, with labels and again without: one may stand on each line."""
        lines = [_read_text(comment) for comment in self._document.source.comments]
        bare_lines = map(_strip_label, lines)
        return (*split_words("\n".join(lines)), "", *split_words("\n".join(bare_lines)))

    @cached_property
    def _spaced_words(self) -> str:
        return f" {' '.join(self._words)} "

    def _build_index(self, size: int) -> dict[tuple[str, ...], list[int]]:
        """Return where each run of `size` words starts. It is built once for each size."""
        if size not in self._indexes:
            index = defaultdict(list)
            for at in range(len(self._words) - size + 1):
                index[self._words[at : at + size]].append(at)
            self._indexes[size] = index
        return self._indexes[size]


class _Repeats(NamedTuple):
    """The comments of one old file that have the same text."""

    source: Document
    comments: list[Comment]


def split_words(text: str) -> tuple[str, ...]:
    """Return the words of a text in lower case, without punctuation."""
    return tuple(_WORD.findall(text.casefold()))


def remove_labels(document: Document) -> Document:
    """Return the document without the labels of its comments, which `split` turns into files."""
    comments = []
    for comment in document.source.comments:
        comments.append(comment._replace(text=_LABELLED_COMMENT.sub("#", comment.text)))
    return replace(document, source=replace(document.source, comments=comments))


def find_lost_comments(old: Sequence[Document], result: Document) -> list[Finding]:
    """Return a `comment-lost` for each comment that the result has less often than one old file.

    A path in a comment may name the file that took the old one's place.
    """
    wanted = _group_by_text(old)
    if not wanted:
        return []
    kept = [_normalize_comment(comment) for comment in result.source.comments]
    counts = Counter(kept)
    for text in kept:
        if label := _LABEL.match(text):
            counts[text[label.end() :]] += 1
    missing = []
    for text, repeats in wanted.items():
        if counts[text] < len(repeats.comments):
            missing.append(text)
    if not missing:
        return []
    counts = _count_inside_lines(missing, kept)
    found = []
    for text in missing:
        source, comments = wanted[text]
        for comment in comments[counts[text] :]:
            message = f"The comment {quote_value(_read_text(comment))} is not in {result.name}."
            message += " Copy it there."
            line = source.source.line_at(comment.start)
            found.append(finding("comment-lost", source.path, line, message, comment.column + 1))
    return sorted(found)


def _group_by_text(sources: Sequence[Document]) -> dict[str, _Repeats]:
    """Return for each text the comments of the file that has it most often."""
    most: dict[str, _Repeats] = {}
    for source in sources:
        by_text = defaultdict(list)
        for comment in source.source.comments:
            by_text[_normalize_comment(comment)].append(comment)
        by_text.pop("", None)
        for text, comments in by_text.items():
            if text not in most or len(comments) > len(most[text].comments):
                most[text] = _Repeats(source, comments)
    return most


def _count_inside_lines(texts: Collection[str], lines: Iterable[str]) -> Counter[str]:
    """Count the texts, also behind a label or at the end of a line that became a comment.

    "slow" is found in `From ios.trail.yaml: priority: P1 # slow`.
    """
    lengths = set(map(len, texts))
    counts: Counter[str] = Counter()
    for line in lines:
        starts = {0}
        for match in _MAY_START.finditer(line):
            starts.add(match.end())
        ends = {match.start() for match in _MAY_END.finditer(line)}
        for end in ends:
            for start in starts:
                if end - start in lengths:
                    counts[line[start:end]] += 1
    return counts


def _read_text(comment: Comment) -> str:
    return comment.text.lstrip("# \t")


def _strip_label(text: str) -> str:
    label = _LABEL.match(text)
    if label is None:
        return text
    return text[label.end() :]


def _normalize_comment(comment: Comment) -> str:
    """Return a comment's text with the names that trail files and packs have after a migration."""
    text = _read_text(comment)
    if ".yaml" not in text and "packs" not in text:
        return text
    text = _ADDED_FLAGS.sub("", _TRAIL_NAME.sub("trail.yaml", text))
    return _PACK_NAME.sub(lambda name: name[0].replace("pack", "trailmap"), text)
