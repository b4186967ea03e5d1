"""What a built-in tool takes: its signature as a `Shape`, and the faults of a call in words."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, NamedTuple

from migrate.phrasing import excerpt
from migrate.releases.tools import NOTE, Signature, Vocabulary, parse_signature
from migrate.schema.shapes import (
    ANYTHING,
    TEXT,
    Mismatch,
    Shape,
    find_mismatches,
    find_nearest_key,
    is_boolean,
    optional,
)
from migrate.source import Place

_MOST_ARGUMENTS_TO_LIST = 8
_ANY_INTEGER = re.compile(r"[+-]?\d+|-?0x[0-9a-fA-F]+|-?0o[0-7]+")  # some arguments have 64 bits
_SIMPLE_TYPES = {
    "any": ANYTHING,
    "text": TEXT,
    "int": Shape(str, "a whole number", test=_ANY_INTEGER.fullmatch),
    "bool": Shape(str, "`true` or `false`", test=is_boolean),
    "map": Shape(dict, "a mapping", each=ANYTHING),
}


class ArgumentFault(NamedTuple):
    """What is wrong with one argument of a call."""

    place: Place  # from the tool's name
    # The whole file is rejected, the call fails, or the argument is ignored.
    effect: Literal["rejected", "fails", "ignored"]
    message: str


def is_template(value: object) -> bool:
    """Return whether an argument is filled in later, so that nothing can be said about it."""
    return isinstance(value, str) and ("{{" in value or "${" in value)


def find_argument_faults(
    tool: str, arguments: dict[str, Any], known: Vocabulary
) -> list[ArgumentFault]:
    """Return what is wrong with a call's arguments; nothing if the tool's are not known."""
    shape = _build_tool_shape(tool, known)
    if shape is None:
        return []
    faults = []
    for mismatch in find_mismatches(shape, arguments):
        if not is_template(mismatch.found):
            faults.append(_describe(tool, mismatch))
    return faults


# From a signature to a shape


def build_signature_shape(wanted: Signature, known: Vocabulary) -> Shape:
    """Return the shape of the arguments that a signature asks for."""
    fields = _build_fields(wanted, _build_named_shapes(known))
    return _build_record(wanted, fields)


@cache
def _build_tool_shape(tool: str, known: Vocabulary) -> Shape | None:
    """Return the shape of a tool's arguments, or None if they are not known."""
    wanted = parse_signature(known.tools.get(tool, "*"))
    if wanted is None:
        return None
    return build_signature_shape(wanted, known)


@cache
def _build_named_shapes(known: Vocabulary) -> Mapping[str, Shape]:
    """Return the shape of each type that a signature can name, such as `int` or `node`."""
    shapes = dict(_SIMPLE_TYPES)
    unfilled: list[tuple[Signature, dict[str, Shape]]] = []
    for name, text in known.shapes.items():
        wanted = parse_signature(text)
        assert wanted
        fields: dict[str, Shape] = {}
        shapes[name] = _build_record(wanted, fields)
        unfilled.append((wanted, fields))
    # The fields come second, since a node selector holds node selectors.
    for wanted, fields in unfilled:
        fields.update(_build_fields(wanted, shapes))
    return shapes


def _build_record(wanted: Signature, fields: dict[str, Shape]) -> Shape:
    return Shape(dict, "a mapping", fields=fields, required=wanted.required, one_of=wanted.one_of)


def _build_fields(wanted: Signature, named: Mapping[str, Shape]) -> dict[str, Shape]:
    fields = {}
    for name, kind in wanted.types.items():
        fields[name] = optional(_build_type(kind, named))
    fields.setdefault(NOTE, ANYTHING)
    return fields


def _build_type(kind: str, named: Mapping[str, Shape]) -> Shape:
    """Return the shape of a type as `tools.toml` spells it: a name, `[type]`, `A|B` or `=A|B`."""
    if kind in named:
        return named[kind]
    if kind.startswith("["):
        return Shape(list, "a list", each=_build_type(kind[1:-1], named))
    choices = kind.removeprefix("=").split("|")
    expected = choices[0]
    if len(choices) > 1:
        expected = f"one of {', '.join(choices)}"
    if kind.startswith("="):  # the case must match too
        return Shape(str, expected, test=lambda text: text in choices)
    return Shape(str, expected, test=lambda text: text.upper() in choices)


# From a mismatch to words


def _describe(tool: str, mismatch: Mismatch) -> ArgumentFault:
    place, shape = mismatch.place, mismatch.shape
    if mismatch.kind == "unknown-key":
        owner = find_nearest_key(place[:-1]) or tool
        message = f"`{owner}` ignores `{place[-1]}`. {_advise_on(str(place[-1]), shape)}"
        return ArgumentFault(place, "ignored", message)
    name = find_nearest_key(place) or tool
    if mismatch.kind == "missing-key":
        return ArgumentFault(place, "rejected", f"`{name}` needs `{mismatch.found}`. Add it.")
    if mismatch.kind == "none-of":
        keys = " or ".join(f"`{key}`" for key in shape.one_of)
        return ArgumentFault(place, "fails", f"`{name}` fails without {keys}. Add it.")
    subject = f"`{name}`"
    if isinstance(place[-1], int):
        subject = f"Each item of `{name}`"
    message = f"{subject} must be {shape.expected}, not {_describe_value(mismatch.found)}."
    return ArgumentFault(place, "rejected", message)


def _describe_value(value: Any) -> str:
    if isinstance(value, str):
        return excerpt(" ".join(value.split()))
    if value is None:
        return "empty"
    if isinstance(value, list):
        return "a list"
    return "a mapping"


@cache  # a recorder writes the same stray argument into thousands of calls
def _advise_on(unknown: str, shape: Shape) -> str:
    """Return what to do with an argument that is not read."""
    names = [name for name in shape.fields if name != NOTE]
    if len(names) <= _MOST_ARGUMENTS_TO_LIST:
        takes = ", ".join(f"`{name}`" for name in names) or "no arguments"
        return f"Correct or remove it: it takes {takes}."
    from difflib import get_close_matches

    close = get_close_matches(unknown, names, 1)
    if close:
        return f"Did you mean `{close[0]}`?"
    return "Correct or remove it."
