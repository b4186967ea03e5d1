"""ruamel.yaml's parser, which reads all that the C parser does and the rest of YAML 1.2.

It is adjusted to give the same nodes for the same text, and to raise PyYAML's errors.
"""

from __future__ import annotations

import re
from functools import cache
from types import SimpleNamespace
from typing import Any

import yaml
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.events import ScalarEvent
from ruamel.yaml.loader import BaseLoader
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.tag import Tag
from ruamel.yaml.tokens import DocumentEndToken, ScalarToken, ValueToken

from migrate.source.parsers import Limited

_TAG = Tag(suffix="text")
_BLANKS = re.compile(r"[ \t]*")
_BLANK_LINES = re.compile(r"[ \n]*")
_INDICATORS = re.compile(r"[+-][1-9]?|[1-9][+-]?")
_FOLD = re.compile(r"(?<![ \t])[ \t]*\n[ \t\n]*")


class PureParser(Limited, BaseLoader):
    """ruamel.yaml's, corrected for tabs, directives, `{key:}` and the place of an empty value."""

    max_depth = None
    processing_version = (1, 2)
    _last_colon = 0  # how many tokens there were after it

    def __init__(self, text: str) -> None:
        try:
            super().__init__(text)
        except ReaderError as error:
            about = error.name, error.position, error.character, error.encoding, error.reason
            raise yaml.reader.ReaderError(*about) from None
        self.warn_double_anchors = False  # every anchor is refused afterwards
        self.doc_infos = [SimpleNamespace()]  # the scanner notes a %YAML directive there

    def resolve(self, kind: object, value: object, implicit: object) -> Tag:
        return _TAG

    def get_single_node(self) -> Any:
        try:
            root = super().get_single_node()
        except MarkedYAMLError as error:
            about = error.context, error.context_mark, error.problem, error.problem_mark
            raise yaml.MarkedYAMLError(*about) from None
        return root and _as_pyyaml(root)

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

    def parse_document_end(self) -> Any:
        """A repeated `...` starts no second document."""
        event = super().parse_document_end()
        while self.check_token(DocumentEndToken):
            self.get_token()
        return event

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


def _as_pyyaml(raw: Any) -> yaml.Node:
    marks = raw.start_mark, raw.end_mark
    if raw.id == "scalar":
        return yaml.ScalarNode("", raw.value, *marks, raw.style)
    if raw.id == "sequence":
        return yaml.SequenceNode("", list(map(_as_pyyaml, raw.value)), *marks, raw.flow_style)
    pairs = [(_as_pyyaml(key), _as_pyyaml(value)) for key, value in raw.value]
    return yaml.MappingNode("", pairs, *marks, raw.flow_style)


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
