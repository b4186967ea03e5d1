"""Compose a text's nodes within the limits: with PyYAML's C parser, or else the pure one.

The C parser is fast, but rejects some valid YAML 1.2, such as `{hideKeyboard:}`.
"""

from __future__ import annotations

import operator
import re
from contextlib import suppress
from typing import Any

from yaml import YAMLError
from yaml._yaml import CParser

MAX_DEPTH = 100
MAX_NODES = 1_200_000  # a dense 16 MiB list would otherwise need several GiB

_SAFE_DEPTH = 1_000  # the C parser recurses, and nothing stops it at the end of the stack
_REJECTED = (YAMLError, UnicodeError)
_ONLY_PURE_READS = re.compile(r"""[^\s"'\]}]:(?=\S)|\?|\\[uU]""")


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
    from migrate.source.pure_parser import PureParser

    return PureParser(text).get_single_node(), PureParser


class _Untyped:
    """Stands in for the tag resolver, whose hooks run around every node that is composed."""

    def resolve(self, kind: object, value: object, implicit: object) -> Any:
        return None


class Limited(_Untyped):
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


class FastParser(_Untyped, CParser):
    # These do nothing. Built-in functions of two and of no arguments do so fastest.
    descend_resolver, ascend_resolver = operator.is_, tuple


class _CountingParser(Limited, CParser):
    pass
