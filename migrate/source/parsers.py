"""Compose a text's nodes within the limits, with ruamel.yaml's C parser or else its pure one.

The C parser is many times faster, but rejects some valid YAML 1.2, such as `{text: 7:30 AM}`.
The pure one reads that too, and is adjusted here to give the same nodes for the same text.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from typing import Any, NamedTuple

from _ruamel_yaml import CParser
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import ScalarEvent
from ruamel.yaml.loader import BaseLoader
from ruamel.yaml.tag import Tag
from ruamel.yaml.tokens import (
    AnchorToken,
    BlockEntryToken,
    DocumentEndToken,
    FlowMappingEndToken,
    FlowMappingStartToken,
    FlowSequenceEndToken,
    FlowSequenceStartToken,
    KeyToken,
    ScalarToken,
    ValueToken,
)

MAX_DEPTH = 100
MAX_NODES = 1_200_000  # a dense 16 MiB list would otherwise need several GiB

_SAFE_DEPTH = 1_000  # the C parser recurses, and nothing stops it at the end of the stack
_EXCERPT_SIZE = 20_000  # the pure parser reads this many characters in a fraction of a second
_ANY_TAG = Tag(suffix="text")
# What the C parser may reject: the second colon of `{a: 7:30}`, a `?`, or a `\u` escape.
_ONLY_PURE_READS = re.compile(r"""[^\s"'\]}]:(?=\S)|\?|\\[uU]""")
_BLANKS = re.compile(r"[ \t]*")
_BLANK_LINES = re.compile(r"[ \n]*")
_INDICATORS = re.compile(r"[+-][1-9]?|[1-9][+-]?")
_LINE_FOLD = re.compile(r"(?<![ \t])[ \t]*\n[ \t\n]*")


class PastLimit(Exception):
    """A collection makes its text too deep or too large. The `cause` completes "The file ..."."""

    def __init__(self, collection: Any, cause: str) -> None:
        self.collection = collection
        self.cause = cause

    @classmethod
    def too_deep(cls, collection: Any) -> PastLimit:
        return cls(collection, f"is nested deeper than {MAX_DEPTH} levels")


def parse(text: str) -> tuple[Any, type]:
    """Return the root node, or None, and the class of the parser that could read `text`.

    Raises PastLimit, or the pure parser's error.
    """
    rejected_at = None
    try:
        return _make_c_parser(text).get_single_node(), FastParser
    except MarkedYAMLError as error:
        rejected_at = error.problem_mark.index
    except (YAMLError, UnicodeError):
        pass
    parser = PureParser(text)  # making it already rejects a control character anywhere
    if rejected_at is not None and rejected_at > _EXCERPT_SIZE:
        _check_excerpt(text, rejected_at)
    if len(text) > MAX_NODES:  # a shorter text hardly has that many nodes
        # The pure parser is slow to reach the limit, so the C parser counts a text of like shape.
        like_shaped = _ONLY_PURE_READS.sub("x", text).replace("\t", " ")
        with suppress(YAMLError, UnicodeError):
            _CountingParser(like_shaped).get_single_node()
    return parser.get_single_node(), PureParser


def _make_c_parser(text: str) -> Any:
    """Return a C parser that counts nodes and levels only if the text could have too many."""
    is_short = len(text) < MAX_NODES // 2  # one character can make two nodes, as `?` does
    if is_short and _count_collection_signs(text) < _SAFE_DEPTH:
        return FastParser(text)
    return _CountingParser(text)


def _count_collection_signs(text: str) -> int:
    """Count the signs of which each collection has one. A text with few of them cannot be deep."""
    encoded = text.encode(errors="replace")
    return len(encoded) - len(encoded.translate(None, delete=b"-:?[{"))


# The parsers


class _NoTags:
    """Stands in for the tag resolver, since every scalar is text."""

    def resolve(self, kind: object, value: object, implicit: object) -> Tag:
        return _ANY_TAG


class _Limits(_NoTags):
    """Enforces the limits in the resolver's hooks, which run around each node that is composed."""

    levels = 0
    nodes = 0

    def descend_resolver(self, parent: Any, index: object) -> None:
        self.levels += 1
        self.nodes += 1
        if self.levels > MAX_DEPTH + 1:
            raise PastLimit.too_deep(parent)
        if self.nodes > MAX_NODES:
            raise PastLimit(parent, f"has more than {MAX_NODES:,} keys and values")

    def ascend_resolver(self) -> None:
        self.levels -= 1


class FastParser(_NoTags, CParser):  # type: ignore[misc]
    """The C parser, for a text that is too small to reach a limit."""

    # These hooks do nothing. Built-in functions of two and of no arguments do so fastest.
    descend_resolver = operator.is_
    ascend_resolver = tuple


class _CountingParser(_Limits, CParser):  # type: ignore[misc]
    """The C parser, with the limits."""


class PureParser(_Limits, BaseLoader):
    """The pure parser, corrected for tabs, directives, `{key:}` and the place of an empty value."""

    max_depth = None
    processing_version = (1, 2)
    _tokens_at_last_colon = 0

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.warn_double_anchors = False  # every anchor is refused afterwards
        self.doc_infos = [SimpleNamespace()]  # the scanner notes a %YAML directive there

    def _measure(self, pattern: re.Pattern[str]) -> int:
        """Return how many characters the pattern matches here."""
        found = pattern.match(self.buffer, self.pointer)
        if found is None:
            return 0
        return found.end() - self.pointer

    def _count_tokens(self) -> int:
        return int(self.tokens_taken) + len(self.tokens)

    def scan_to_next_token(self) -> None:
        """Pass over tabs too, unless they would indent a token."""
        super().scan_to_next_token()
        while self.peek() == "\t":
            length = self._measure(_BLANKS)
            if self.allow_simple_key and self.peek(length) not in "#\n":
                return
            self.forward(length)
            super().scan_to_next_token()

    def scan_block_scalar_indicators(self, start_mark: Any) -> Any:
        """Read what follows `|` or `>`, and allow tabs or a comment right after it."""
        indicators = self.prefix(self._measure(_INDICATORS))
        self.forward(len(indicators))
        self.forward(self._measure(_BLANKS))
        keeps_blank_lines = None
        if "+" in indicators:
            keeps_blank_lines = True
        elif "-" in indicators:
            keeps_blank_lines = False
        digit = indicators.strip("+-")
        if digit:
            return keeps_blank_lines, int(digit)
        return keeps_blank_lines, None

    def scan_block_scalar_indentation(self) -> Any:
        """Find a block scalar's indentation, and allow a shorter blank line before its text."""
        lines = self.prefix(self._measure(_BLANK_LINES)).split("\n")
        blank_lines = lines[:-1]
        for line in blank_lines:
            self.forward(len(line) + 1)
        end = self.get_mark()
        self.forward(len(lines[-1]))
        return ["\n"] * len(blank_lines), max(map(len, lines)), end

    def fetch_value(self) -> None:
        super().fetch_value()
        self._tokens_at_last_colon = self._count_tokens()

    def check_value(self) -> bool:
        """Return whether a colon starts a value.

        In flow style every colon does, except one right after another, as in `{a: :b}`.
        """
        if not self.flow_level:
            return self.peek(1) in " \t\n\0"
        follows_a_colon = self._tokens_at_last_colon == self._count_tokens()
        return not follows_a_colon or self.peek(1) in " \t\n\0,[]{}"

    def scan_plain(self) -> Any:
        """Read a plain scalar, which may hold tabs, and in flow style ends before `:}`."""
        if self.flow_level:
            pattern = _compile_plain_scalar(0, in_flow=True)
        else:
            pattern = _compile_plain_scalar(self.indent + 1, in_flow=False)
        start = self.get_mark()
        length = self._measure(pattern)
        value = _LINE_FOLD.sub(_fold_lines, self.prefix(length))
        self.forward(length)
        return ScalarToken(value, True, start, self.get_mark())

    def parse_document_end(self) -> Any:
        """Pass over a repeated `...`, which starts no second document."""
        event = super().parse_document_end()
        while self.check_token(DocumentEndToken):
            self.get_token()
        return event

    def parse_block_mapping_value(self) -> Any:
        """Put an empty value right after its colon, as the C parser does."""
        colon = self.peek_token()
        event = super().parse_block_mapping_value()
        if _is_empty(event) and isinstance(colon, ValueToken):
            event.start_mark = event.end_mark = colon.end_mark
        return event

    def parse_flow_mapping_value(self) -> Any:
        return self._place_in_flow(super().parse_flow_mapping_value())

    def parse_flow_sequence_entry_mapping_value(self) -> Any:
        return self._place_in_flow(super().parse_flow_sequence_entry_mapping_value())

    def _place_in_flow(self, event: Any) -> Any:
        """Put an empty value at the next token, as the C parser does in flow style."""
        if _is_empty(event):
            event.start_mark = event.end_mark = self.peek_token().start_mark
        return event


def _is_empty(event: Any) -> bool:
    """Return whether the event is a value that is not written at all, as in `key:`."""
    return type(event) is ScalarEvent and event.start_mark is event.end_mark


def _fold_lines(gap: re.Match[str]) -> str:
    """Return what line breaks mean in a plain scalar: one is a space, each further one a break."""
    breaks = gap[0].count("\n")
    if breaks == 1:
        return " "
    return "\n" * (breaks - 1)


@cache
def _compile_plain_scalar(indent: int, *, in_flow: bool) -> re.Pattern[str]:
    """Return the pattern of a plain scalar whose further lines have at least this indentation."""
    ends = r" \t\n\0"
    if in_flow:
        ends += r",\[\]{}"
    word = rf"(?:[^:{ends}]|:(?![{ends}]))++"
    document_marker = r"(?:---|\.\.\.)[ \t\n\0]"
    to_next_line = rf"(?:[ \t]*+\n)++(?!{document_marker}) {{{indent}}}[ \t]*+"
    within_line = r"[ \t]++"
    no_comment = "(?!#)"  # that would end the scalar
    return re.compile(rf"{word}(?:(?:{to_next_line}|{within_line}){no_comment}{word})*+")


# Refusing a long text quickly


class _LineEntry(NamedTuple):
    """A key or dash that starts a line."""

    level: tuple[int, bool]  # its column, and whether it is a dash: `key:\n- item` is nested
    line_start: int


def _check_excerpt(text: str, rejected_at: int) -> None:
    """Raise the pure parser's error, if it too rejects the text near this offset.

    The pure parser would take most of a minute to reach a typo at the end of 3 MB. So it gets an
    excerpt, without the entries that the C parser has read to their end.
    """
    pieces = []
    cursor = 0
    for start, end in _find_finished_entries(text, rejected_at):
        pieces.append(text[cursor:start])
        cursor = end
    lead = "".join(pieces)
    excerpt = lead + text[cursor : rejected_at + _EXCERPT_SIZE]
    is_cut_short = rejected_at + _EXCERPT_SIZE < len(text)
    try:
        PureParser(excerpt).get_single_node()
    except MarkedYAMLError as error:
        if is_cut_short and error.problem_mark.index > len(excerpt) - _EXCERPT_SIZE // 2:
            return  # the cut itself may be the fault
        skipped_lines = text.count("\n", 0, cursor) - lead.count("\n")
        marks = [error.problem_mark]
        if error.context_mark is not None and error.context_mark is not error.problem_mark:
            marks.append(error.context_mark)
        for mark in marks:
            if mark.index >= len(lead):
                mark.index += cursor - len(lead)
                mark.line += skipped_lines
        raise


def _find_finished_entries(text: str, before: int) -> list[tuple[int, int]]:
    """Return the start and end of the runs of entries that a sibling follows before this offset.

    The text means the same to a parser at that offset without them.
    """
    finished: list[tuple[int, int]] = []
    open_entries: list[_LineEntry] = []
    for entry in _scan_line_entries(text, before):
        while open_entries and open_entries[-1].level > entry.level:
            open_entries.pop()
        if open_entries and open_entries[-1].level == entry.level:
            start = open_entries.pop().line_start
            while finished and finished[-1][1] >= start:  # one within it, or right before it
                start = min(start, finished.pop()[0])
            finished.append((start, entry.line_start))
        open_entries.append(entry)
    return finished


def _scan_line_entries(text: str, before: int) -> Iterator[_LineEntry]:
    """Yield the entries of block collections that start a line before this offset."""
    flow_level = 0
    with suppress(YAMLError):
        for token in iter(FastParser(text).get_token, None):
            kind, mark = type(token), token.start_mark
            if mark.index >= before or kind is AnchorToken:  # an alias would miss its anchor
                return
            if kind in (FlowMappingStartToken, FlowSequenceStartToken):
                flow_level += 1
            elif kind in (FlowMappingEndToken, FlowSequenceEndToken):
                flow_level -= 1
            elif kind in (KeyToken, BlockEntryToken) and not flow_level:
                line_start = mark.index - mark.column
                if not text[line_start : mark.index].strip(" "):
                    yield _LineEntry((mark.column, kind is BlockEntryToken), line_start)
