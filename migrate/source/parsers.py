"""The two YAML parsers, adjusted to give the same nodes for the same text.

The C parser is fast, but rejects some valid YAML 1.2, such as `{ text: 7:30 AM }`. The pure one
reads all that the C parser does, and the rest.
"""

from __future__ import annotations

import operator
import re
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from typing import Any

from _ruamel_yaml import CParser
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.events import ScalarEvent
from ruamel.yaml.loader import BaseLoader
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.tag import Tag
from ruamel.yaml.tokens import ScalarToken, ValueToken

MAX_DEPTH = 100
MAX_NODES = 1_200_000  # a dense 16 MiB list would otherwise need several GiB

_SAFE_DEPTH = 1_000  # the C parser recurses, and nothing stops it at the end of the stack
_REJECTED = (MarkedYAMLError, ReaderError, UnicodeError)
_TAG = Tag(suffix="text")
_ONLY_PURE_READS = re.compile(r"""[^\s"'\]}]:(?=\S)|\?|\\[uU]""")
_BLANKS = re.compile(r"[ \t]*")
_BLANK_LINES = re.compile(r"[ \n]*")
_INDICATORS = re.compile(r"[+-][1-9]?|[1-9][+-]?")
_FOLD = re.compile(r"(?<![ \t])[ \t]*\n[ \t\n]*")


class PastLimit(Exception):
    """A text is too deep or too large. Its arguments are that collection, and the cause."""

    @classmethod
    def too_deep(cls, parent: Any) -> PastLimit:
        return cls(parent, f"is nested deeper than {MAX_DEPTH} levels")


def parse(text: str) -> tuple[Any, type]:
    """The root node, or None, and the parser that could read `text`."""
    # Each collection has one of these signs, so a text with few of them cannot be deep.
    is_small = len(text) < MAX_NODES // 2 and sum(map(text.count, "-:?[{")) < _SAFE_DEPTH
    with suppress(*_REJECTED):
        return (FastParser if is_small else _CountingParser)(text).get_single_node(), FastParser
    if len(text) > MAX_NODES:
        # The pure parser is slow to reach the limit, so the C parser counts a text of like shape.
        with suppress(*_REJECTED):
            _CountingParser(_ONLY_PURE_READS.sub("x", text).replace("\t", " ")).get_single_node()
    return PureParser(text).get_single_node(), PureParser


class _Untyped:
    """Stands in for the tag resolver, whose hooks run around every node that is composed."""

    def resolve(self, kind: object, value: object, implicit: object) -> Tag:
        return _TAG


class _Limited(_Untyped):
    levels = nodes = 0

    def descend_resolver(self, parent: Any, index: object) -> None:
        self.levels += 1
        self.nodes += 1
        if self.levels > MAX_DEPTH + 1:
            raise PastLimit.too_deep(parent)
        if self.nodes > MAX_NODES:
            raise PastLimit(parent, f"has more than {MAX_NODES:,} keys and values")

    def ascend_resolver(self) -> None:
        self.levels -= 1


class FastParser(_Untyped, CParser):  # type: ignore[misc]
    # These do nothing. Built-in functions of two and of no arguments do so fastest.
    descend_resolver, ascend_resolver = operator.is_, tuple


class _CountingParser(_Limited, CParser):  # type: ignore[misc]
    pass


class PureParser(_Limited, BaseLoader):
    """ruamel.yaml's, corrected for tabs, directives, `{key:}` and the place of an empty value."""

    max_depth = None
    processing_version = (1, 2)
    _last_colon = 0  # how many tokens there were after it

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.doc_infos = [SimpleNamespace()]  # the scanner notes a %YAML directive there

    def _skip(self, blanks: re.Pattern[str]) -> int:
        """How many characters `blanks` matches here."""
        found = blanks.match(self.buffer, self.pointer)
        return found.end() - self.pointer if found else 0

    def scan_to_next_token(self) -> None:
        """Pass over tabs too, unless they would indent a token."""
        super().scan_to_next_token()
        while self.peek() == "\t":
            length = self._skip(_BLANKS)
            if self.allow_simple_key and self.peek(length) not in "#\n":
                return
            self.forward(length)
            super().scan_to_next_token()

    def scan_block_scalar_indicators(self, start_mark: Any) -> Any:
        """Tabs may follow them, or a comment at once."""
        indicators = self.prefix(self._skip(_INDICATORS))
        self.forward(len(indicators))
        self.forward(self._skip(_BLANKS))
        digit = indicators.strip("+-")
        chomping = True if "+" in indicators else False if "-" in indicators else None
        return chomping, int(digit) if digit else None

    def scan_block_scalar_indentation(self) -> Any:
        """A blank first line may be shorter than the indentation."""
        *blank, last = self.prefix(self._skip(_BLANK_LINES)).split("\n")
        self.forward(sum(len(line) + 1 for line in blank))
        end = self.get_mark()
        self.forward(len(last))
        return ["\n"] * len(blank), max(map(len, [*blank, last])), end

    def fetch_value(self) -> None:
        super().fetch_value()
        self._last_colon = self.tokens_taken + len(self.tokens)

    def check_value(self) -> bool:
        """Whether a colon starts a value. In flow style all do, but the second of `{a: :b}`."""
        if not self.flow_level:
            return self.peek(1) in " \t\n\0"
        after_colon = self._last_colon == self.tokens_taken + len(self.tokens)
        return not after_colon or self.peek(1) in " \t\n\0,[]{}"

    def scan_plain(self) -> Any:
        start = self.get_mark()
        length = self._skip(_plain(0 if self.flow_level else self.indent + 1, self.flow_level > 0))
        value = _FOLD.sub(lambda gap: "\n" * (gap[0].count("\n") - 1) or " ", self.prefix(length))
        self.forward(length)
        return ScalarToken(value, True, start, self.get_mark())

    def parse_block_mapping_value(self) -> Any:
        """An empty value stands right after its colon."""
        colon = self.peek_token()
        event = super().parse_block_mapping_value()
        if _is_empty(event) and isinstance(colon, ValueToken):
            event.start_mark = event.end_mark = colon.end_mark
        return event

    def parse_flow_mapping_value(self) -> Any:
        return self._in_flow(super().parse_flow_mapping_value())

    def parse_flow_sequence_entry_mapping_value(self) -> Any:
        return self._in_flow(super().parse_flow_sequence_entry_mapping_value())

    def _in_flow(self, event: Any) -> Any:
        """There an empty value stands at the next token."""
        if _is_empty(event):
            event.start_mark = event.end_mark = self.peek_token().start_mark
        return event


def _is_empty(event: Any) -> bool:
    return type(event) is ScalarEvent and event.start_mark is event.end_mark


@cache
def _plain(indent: int, in_flow: bool) -> re.Pattern[str]:
    """A plain scalar, whose further lines are indented by at least `indent`."""
    ends = r" \t\n\0" + (r",\[\]{}" if in_flow else "")
    word = rf"(?:[^:{ends}]|:(?![{ends}]))++"
    marker = r"(?:---|\.\.\.)[ \t\n\0]"
    gap = rf"(?:[ \t]*+\n)++(?!{marker}) {{{indent}}}[ \t]*+|[ \t]++"
    return re.compile(rf"{word}(?:(?:{gap})(?!#){word})*+")
