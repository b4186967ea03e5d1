"""What loads in the `config` of both trail formats."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from migrate.schema.schema import (
    ANYTHING,
    BOOLEAN,
    TEXT,
    Breach,
    Shape,
    either,
    is_identifier,
    is_true,
    list_of,
    map_of,
    optional,
    record,
)
from migrate.source.data import is_false

_ARGUMENT_TYPES = ("string", "integer", "boolean", "array", "object")


def _argument_names(args: dict[str, Any]) -> Iterator[Breach]:
    for name in args:
        if not is_identifier(name):
            cause = f"`{name}` is no name for an argument. Use letters, digits and `_`."
            yield Breach((name,), cause)


def _default_decides(argument: dict[str, Any]) -> Iterator[Breach]:
    required = argument.get("required")
    if is_true(required) and "default" in argument:
        yield Breach(("required",), "An argument with a `default` is not required. Remove one.")
    elif is_false(required) and "default" not in argument:
        yield Breach(("required",), "An argument that is not required needs a `default`. Add one.")


_TYPE = Shape(
    str,
    f"one of {', '.join(_ARGUMENT_TYPES)}",
    "`KEY: string`",
    test=_ARGUMENT_TYPES.__contains__,
)
_DEFAULT = either(
    Shape(str, "a value", '`default: ""` for empty text'),
    Shape(list),
    Shape(dict, each=ANYTHING),
)
_ARGUMENT = record(
    {"type": _TYPE, "description": TEXT, "required": BOOLEAN, "default": _DEFAULT},
    "type: string",
    rules=(_default_decides,),
)
TEXTS = map_of(TEXT, "a mapping", "`name: value` below it")
SETTINGS = {
    **dict.fromkeys(
        ("id", "title", "description", "priority", "target", "context"), optional(TEXT)
    ),
    "tags": optional(list_of(TEXT, "a list", "`tags: [VALUE]`")),
    "memory": optional(TEXTS),
    "args": optional(
        map_of(either(_TYPE, _ARGUMENT), "a mapping", "`name: string` below it", _argument_names)
    ),
}
