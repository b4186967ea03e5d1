"""The one schema check: the terms that describe a value, and the walk that checks data by them.

Files and the arguments of calls are both described by a `Shape`. `find_mismatches` says where the
data departs from it; `verdicts.py` and `arguments.py` put that into words.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from types import NoneType
from typing import Any, Literal, NamedTuple

from migrate.lineage import ALL
from migrate.releases import NEWEST, Release
from migrate.releases.tools import load_vocabulary, parse_signature
from migrate.source import Place

# The terms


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


MappingRule = Callable[[dict[str, Any]], Iterable[Breach]]


@dataclass(frozen=True, slots=True, eq=False)
class Shape:
    """What a value must be. In `spelling`, KEY and VALUE stand for what the file has."""

    holds: type  # str, list or dict; object for anything
    expected: str = ""  # completes "must be ..."
    spelling: str | Callable[[str], str] = ""  # completes "Write ..."; it may depend on the key
    nullable: bool = False
    others: tuple[Shape, ...] = ()  # for a value of another type than this one holds
    needs: Need | None = None
    test: Callable[[str], object] | None = None  # of a text
    each: Shape | None = None  # of a list's items, and of the values that `fields` does not name
    fields: Mapping[str, Shape] = field(default_factory=dict)
    required: tuple[str, ...] = ()  # each of these keys must have a value
    one_of: tuple[str, ...] = ()  # one of these keys must have a value
    closed: bool = False  # any other key rejects the file, where it is otherwise ignored
    single: bool = False  # there must be a key, and only the first is read
    advice: Mapping[str, str] = field(default_factory=dict)  # for keys that are not read
    rules: tuple[MappingRule, ...] = ()  # about several keys at once
    # Any value of these types fits, so the walk passes over it.
    fitting_types: frozenset[type] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "fitting_types", frozenset(self._find_fitting_types()))

    def _find_fitting_types(self) -> list[type]:
        if self.needs:
            return []
        types: list[type] = []
        if self.holds in (str, object) and not self.test:
            types.append(str)
        takes_any_entry = self.each is not None and self.each.holds is object and not self.fields
        if self.holds is object or (self.holds is dict and takes_any_entry):
            types.append(dict)
        if self.nullable:
            types.append(NoneType)
        return types


@cache  # the tools' signatures ask hundreds of times for the same few
def optional(shape: Shape) -> Shape:
    """Return the shape, allowing an empty value too."""
    return replace(shape, nullable=True)


def either(first: Shape, *others: Shape) -> Shape:
    """Return a shape that allows any of these. A message asks for the first."""
    return replace(first, others=others)


def list_of(each: Shape, expected: str, spelling: str) -> Shape:
    """Return the shape of a list whose items each have this shape."""
    return Shape(list, expected, spelling, each=each)


def map_of(each: Shape, expected: str, spelling: str, *rules: MappingRule) -> Shape:
    """Return the shape of a mapping with any keys, whose values each have this shape."""
    return Shape(dict, expected, spelling, each=each, rules=rules)


def record(fields: Mapping[str, Shape], example: str, **more: Any) -> Shape:
    """Return the shape of a mapping with known keys, of which `example` shows one."""
    return Shape(dict, "a mapping", f"keys such as `{example}` below it", fields=fields, **more)


def by_classifier(each: Shape, example: str) -> Shape:
    """Return the shape of a mapping from classifiers to values such as `example`."""
    keyed = map_of(each, "keyed by classifier", f"`ios: {example}` below it")
    return replace(keyed, fields={ALL: under_all(each)})


def under_all(each: Shape) -> Shape:
    """Return the shape of the value under the classifier `all`, which not every release has."""
    return replace(each, needs=_ALL_KEY)


# The walk


class Mismatch(NamedTuple):
    """One place at which data departs from its shape.

    - `wrong-value`: `found` is the value, and `shape` what it should be.
    - `unknown-key`: `place` ends with the key, and `shape` is the mapping's.
    - `missing-key`: `place` and `shape` are the mapping's, and `found` is the key.
    - `none-of`: the mapping has none of its shape's `one_of`.
    - `breach`: a rule is broken, and `found` is its message.
    - `need`: not every release accepts the value, and `found` is the `Need`.
    """

    kind: Literal["wrong-value", "unknown-key", "missing-key", "none-of", "breach", "need"]
    place: Place
    shape: Shape
    found: Any = None


def find_mismatches(shape: Shape, data: Any) -> list[Mismatch]:
    """Return each place at which the data departs from the shape, in the order of the data."""
    mismatches: list[Mismatch] = []
    _check(shape, data, (), mismatches)
    return mismatches


def find_nearest_key(place: Place) -> str | None:
    """Return the last key on the way to a place: for a list's item, the key of the list."""
    for part in reversed(place):
        if isinstance(part, str):
            return part
    return None


def _check(shape: Shape, data: Any, place: Place, out: list[Mismatch]) -> None:
    """Add to `out` each mismatch of the data, which stands at `place`."""
    if shape.needs:
        out.append(Mismatch("need", place, shape, shape.needs))
    has_the_type = isinstance(data, shape.holds)
    if not has_the_type:
        _check_other_type(shape, data, place, out)
    elif shape.holds is dict:
        _check_mapping(shape, data, place, out)
    elif shape.each:
        _check_items(shape.each, data, place, out)
    elif shape.test and not shape.test(data):
        out.append(Mismatch("wrong-value", place, shape, data))


def _check_other_type(shape: Shape, data: Any, place: Place, out: list[Mismatch]) -> None:
    """Check data that is not of the type which the shape holds: it may be null, or fit `others`."""
    if data is None and shape.nullable:
        return
    for other in shape.others:
        if isinstance(data, other.holds):
            _check(other, data, place, out)
            return
    out.append(Mismatch("wrong-value", place, shape, data))


def _check_items(each: Shape, items: list[Any], place: Place, out: list[Mismatch]) -> None:
    for index, item in enumerate(items):
        # Most of a file is lists of calls, so a sound call is passed without a closer look.
        if each is CALL and type(item) is dict and len(item) == 1:
            (arguments,) = item.values()
            if type(arguments) in ARGUMENTS.fitting_types:
                continue
        _check(each, item, (*place, index), out)


def _check_mapping(shape: Shape, data: dict[str, Any], place: Place, out: list[Mismatch]) -> None:
    fields, each = shape.fields, shape.each
    if shape.single and not data:
        out.append(Mismatch("wrong-value", place, shape, None))
    for key, value in data.items():
        inner = fields.get(key, each)
        if inner is None:
            out.append(Mismatch("unknown-key", (*place, key), shape))
        elif type(value) not in inner.fitting_types:
            _check(inner, value, (*place, key), out)
        if shape.single:
            each = None  # so every key after the first is unknown
    for key in shape.required:
        # An empty value that its shape does not allow is a wrong value already.
        if key not in data or (data[key] is None and fields[key].nullable):
            out.append(Mismatch("missing-key", place, shape, key))
    if shape.one_of and not _has_any(data, shape.one_of):
        out.append(Mismatch("none-of", place, shape))
    for rule in shape.rules:
        for below, cause in rule(data):
            if isinstance(cause, Need):
                out.append(Mismatch("need", (*place, *below), shape, cause))
            else:
                out.append(Mismatch("breach", (*place, *below), shape, cause))


def _has_any(data: dict[str, Any], keys: tuple[str, ...]) -> bool:
    return any(data.get(key) is not None for key in keys)


# The values that all formats share

_INTEGER = re.compile(r"[+-]?[0-9]{1,20}|-?0x[0-9a-fA-F]{1,20}|-?0o[0-7]{1,20}")
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_TRUE = frozenset({"true", "True", "TRUE"})
_FALSE = frozenset({"false", "False", "FALSE"})
_ALL_KEY = Need(
    lambda release: release.all_key,
    f"gives the key `{ALL}` to no device",
    "Write a key for each platform, or name a later --target",
)


def read_integer(text: str) -> int | None:
    """Return the 32-bit integer that Trailblaze reads from the text, if any."""
    if not _INTEGER.fullmatch(text):
        return None
    has_base = "x" in text or "o" in text
    number = int(text, 0) if has_base else int(text, 10)
    if -(2**31) <= number < 2**31:
        return number
    return None


def is_integer(text: str) -> bool:
    return read_integer(text) is not None


def is_boolean(text: str) -> bool:
    return text in _TRUE or text in _FALSE


def is_true(value: object) -> bool:
    return isinstance(value, str) and value in _TRUE


def is_identifier(text: str) -> bool:
    return _IDENTIFIER.fullmatch(text) is not None


def _spell_call(tool: str) -> str:
    """Return how to spell the call, with the argument that a bare value was likely meant for."""
    known = parse_signature(load_vocabulary(NEWEST.name).tools.get(tool, "*"))
    if known is None:
        return "`KEY: {argument: VALUE}`"
    names = [*known.required, *known.types]
    if not names:
        return "`KEY: {}`"
    return f"`KEY: {{{names[0]}: VALUE}}`"


ANYTHING = Shape(object, nullable=True)
TEXT = Shape(str, "text", "one value, in quotes if it has a colon or starts with a bracket")
BOOLEAN = Shape(str, "true or false", "`KEY: true` or `KEY: false`", test=is_boolean)
INTEGER = Shape(str, "a whole number", "digits, as in `KEY: 3`", test=is_integer)
ARGUMENTS = Shape(dict, "a mapping of arguments", _spell_call, nullable=True, each=ANYTHING)
CALL = Shape(dict, "a tool call", "`toolName: {}`", each=ARGUMENTS, single=True)
CALLS = list_of(CALL, "a list of tool calls", "`- toolName: {}` below it, or `[]` for none")
