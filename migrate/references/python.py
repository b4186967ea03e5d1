"""Mentions in Python, where one path may be spread over several literals."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import MetadataWrapper, PositionProvider

from migrate.references.mentions import Mention, Scanner

Piece = tuple[str, int | None]  # text, and where it stands in the file if it does

_COMPUTED: Piece = ("{...}", None)
_SLASH: Piece = ("/", None)
_JOINS = re.compile(r"(?:.*\.)?(?:(?:Pure)?(?:Posix|Windows)?Path|\w*path\.join)|join|osp\.join")


def parse(text: str, scanner: Scanner) -> tuple[list[Mention], list[list[str]]] | None:
    """The mentions, and the keys of each dict. None if the text is not Python that libcst reads."""
    try:
        wrapper = MetadataWrapper(cst.parse_module(text), unsafe_skip_copy=True)
        collector = _Collector(text)
        wrapper.visit(collector)
    except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError):
        return None
    found = (mention for pieces in collector.texts for mention in _scan(pieces, scanner))
    return sorted(found, key=lambda mention: mention.start), list(collector.keys.values())


def _scan(pieces: list[Piece], scanner: Scanner) -> Iterator[Mention]:
    found = list(scanner.mentions("".join(text for text, _ in pieces)))
    if found:
        offsets = [None if at is None else at + n for text, at in pieces for n in range(len(text))]
        for mention in found:
            yield Mention(mention.written, offsets[mention.start :][: len(mention.written)])


class _Collector(cst.CSTVisitor):
    """Gathers each comment, and each outermost expression that builds a string or a path."""

    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, text: str) -> None:
        super().__init__()
        self.texts: list[list[Piece]] = []
        self.keys: dict[object, list[str]] = defaultdict(list)  # by the dict, or its name
        self._dict_of: dict[cst.CSTNode, object] = {}
        self._lines = [0, *(ending.end() for ending in re.finditer(r"\r\n?|\n", text))]
        self._taken: set[cst.CSTNode] = set()

    def on_visit(self, node: cst.CSTNode) -> bool:
        match node:
            case cst.Comment():
                self.texts.append([(node.value, self._offset(node))])
            case cst.Dict():
                keys = (entry.key for entry in node.elements if isinstance(entry, cst.DictElement))
                self._dict_of.update(dict.fromkeys(keys, node))
            case cst.AssignTarget(cst.Subscript(table, [cst.SubscriptElement(cst.Index(key))])):
                self._dict_of[key] = get_full_name_for_node(table)
            case cst.BaseExpression() if node not in self._taken:
                pieces = self._pieces(node)
                if any(at is not None for _, at in pieces):
                    self.texts.append(pieces)
                    if node in self._dict_of:
                        self.keys[self._dict_of[node]].append("".join(text for text, _ in pieces))
        return True

    def _pieces(self, node: cst.CSTNode) -> list[Piece]:
        self._taken.add(node)
        match node:
            case cst.SimpleString():
                return [(node.raw_value, self._offset(node) + len(node.prefix + node.quote))]
            case cst.FormattedStringText():
                return [(node.value, self._offset(node))]
            case cst.FormattedString():
                return self._chain(node.parts)
            case cst.ConcatenatedString() | cst.BinaryOperation(operator=cst.Add()):
                return self._chain([node.left, node.right])
            case cst.BinaryOperation(operator=cst.Divide()):
                return self._chain([node.left, node.right], _SLASH)
            case cst.Call(func=cst.Attribute(value=cst.Name("glob")), args=[glob, *_]):
                return self._pieces(glob.value)
            case cst.Call(func=cst.Attribute(attr=cst.Name("rglob"), value=start), args=[glob]):
                return [*self._pieces(start), ("/**/", None), *self._pieces(glob.value)]
            case cst.Call(func=cst.Attribute(attr=cst.Name("joinpath" | "glob"), value=start)):
                return self._chain([start, *(arg.value for arg in node.args)], _SLASH)
            case cst.Call(args=[_, *_]) if _JOINS.fullmatch(get_full_name_for_node(node) or ""):
                return self._chain([arg.value for arg in node.args], _SLASH)
            case cst.FormattedStringExpression(expression=cst.Name(name)) | cst.Name(name):
                return [(f"{{{name}}}", None)]
        return [_COMPUTED]

    def _chain(self, nodes: Sequence[cst.CSTNode], *between: Piece) -> list[Piece]:
        pieces: list[Piece] = []
        for node in nodes:
            if pieces and not pieces[-1][0].endswith("/"):
                pieces += between
            pieces += self._pieces(node)
        return pieces

    def _offset(self, node: cst.CSTNode) -> int:
        start = self.get_metadata(PositionProvider, node).start
        return self._lines[start.line - 1] + start.column
