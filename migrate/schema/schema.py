"""The terms in which a file format is described, and the values that all formats share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from types import NoneType
from typing import Any, Literal, NamedTuple

from migrate.lineage import ALL
from migrate.releases import NEWEST, Release
from migrate.releases.tools import signature, vocabulary
from migrate.source.data import Place


class Need(NamedTuple):
    """Something that only some releases accept."""

    is_met: Callable[[Release], bool]
    lack: str  # completes "Trailblaze 2026.07 ..."
    way_out: str
    # What the others do: they refuse it, they are only believed to, or they pass it over.
    otherwise: Literal["refused", "inferred", "ignored"] = "refused"


class Breach(NamedTuple):
    """What a rule found, and where, starting from the mapping that it was given."""

    place: Place
    cause: str | Need


Rule = Callable[[dict[str, Any]], Iterable[Breach]]


@dataclass(frozen=True, slots=True, eq=False)
class Shape:
    """What a value must be. In `spelling`, KEY and VALUE stand for what the file has."""

    holds: type  # str, list or dict; object for anything
    expected: str = ""  # completes "must be ..."
    spelling: str | Callable[[str], str] = ""  # completes "Write ..."; it may depend on the key
    nullable: bool = False
    others: tuple[Shape, ...] = ()  # for a value that this one does not hold
    needs: Need | None = None
    test: Callable[[str], object] | None = None  # of a text
    each: Shape | None = None  # of a list's items, and of the values that `fields` does not name
    fields: Mapping[str, Shape] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    closed: bool = False  # any other key rejects the file, where it is otherwise ignored
    single: bool = False  # there must be a key, and only the first is read
    advice: Mapping[str, str] = field(default_factory=dict)  # for keys that are not read
    rules: tuple[Rule, ...] = ()  # about several keys at once
    settled: frozenset[type] = field(init=False)  # a value of these types needs no closer look

    def __post_init__(self) -> None:
        is_free = self.each is not None and self.each.holds is object and not self.fields
        plain = {
            str: self.holds in (str, object) and not self.test,
            dict: self.holds is object or (self.holds is dict and is_free),
            NoneType: self.nullable,
        }
        types = (kind for kind, is_plain in plain.items() if is_plain and not self.needs)
        object.__setattr__(self, "settled", frozenset(types))


def optional(shape: Shape) -> Shape:
    return replace(shape, nullable=True)


def either(first: Shape, *others: Shape) -> Shape:
    """A shape that allows any of these. A message asks for the first."""
    return replace(first, others=others)


def list_of(each: Shape, expected: str, spelling: str) -> Shape:
    return Shape(list, expected, spelling, each=each)


def map_of(each: Shape, expected: str, spelling: str, *rules: Rule) -> Shape:
    return Shape(dict, expected, spelling, each=each, rules=rules)


def record(fields: Mapping[str, Shape], example: str, **more: Any) -> Shape:
    """A mapping with known keys, of which `example` shows one."""
    return Shape(dict, "a mapping", f"keys such as `{example}` below it", fields=fields, **more)


def by_classifier(each: Shape, example: str) -> Shape:
    keyed = map_of(each, "keyed by classifier", f"`ios: {example}` below it")
    return replace(keyed, fields=with_all(each))


def with_all(each: Shape) -> dict[str, Shape]:
    """The field that a map by classifier has for the key `all`."""
    return {ALL: replace(each, needs=_ALL_KEY)}


def whole_number(text: str) -> int | None:
    """The 32-bit integer that Trailblaze reads from the text, if any."""
    if not _INTEGER.fullmatch(text):
        return None
    number = int(text, 0 if "x" in text or "o" in text else 10)
    return number if -(2**31) <= number < 2**31 else None


def is_true(value: object) -> bool:
    return isinstance(value, str) and value in _TRUE


def is_waypoint_id(text: str) -> bool:
    parts = text.split("/")
    return len(parts) > 1 and all(part.strip() for part in parts)


def _as_argument(tool: str) -> str:
    """How to spell the call, with the argument that a bare value was most likely meant for."""
    known = signature(vocabulary(NEWEST.name).tools.get(tool, "*"))
    names = (*known.required, *known.types) if known else ("argument",)
    return f"`KEY: {{{names[0]}: VALUE}}`" if names else "`KEY: {}`"


_INTEGER = re.compile(r"[+-]?[0-9]{1,20}|-?0x[0-9a-fA-F]{1,20}|-?0o[0-7]{1,20}")
_TRUE, _FALSE = ("true", "True", "TRUE"), ("false", "False", "FALSE")
_ALL_KEY = Need(
    lambda release: release.all_key,
    f"gives the key `{ALL}` to no device",
    "Write a key for each platform, or name a later --target",
)
is_identifier = re.compile(r"[A-Za-z_][A-Za-z0-9_]*").fullmatch

ANYTHING = Shape(object, nullable=True)
TEXT = Shape(str, "text", "one value, in quotes if it has a colon or starts with a bracket")
BOOLEAN = Shape(
    str, "true or false", "`KEY: true` or `KEY: false`", test={*_TRUE, *_FALSE}.__contains__
)
INTEGER = Shape(
    str, "a whole number", "digits, as in `KEY: 3`", test=lambda t: whole_number(t) is not None
)
ARGUMENTS = Shape(dict, "a mapping of arguments", _as_argument, nullable=True, each=ANYTHING)
CALL = Shape(dict, "a tool call", "`toolName: {}`", each=ARGUMENTS, single=True)
CALLS = list_of(CALL, "a list of tool calls", "`- toolName: {}` below it, or `[]` for none")
