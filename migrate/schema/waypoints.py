"""What loads as a waypoint, flat or keyed by classifier."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from migrate.releases import NEWEST
from migrate.releases.tools import signature, vocabulary
from migrate.schema.schema import (
    ANYTHING,
    BOOLEAN,
    INTEGER,
    TEXT,
    Shape,
    list_of,
    map_of,
    optional,
    record,
    whole_number,
    with_all,
)

_SCALARS = {"text": TEXT, "bool": BOOLEAN, "int": INTEGER}
_COUNT = Shape(str, "1 or more", "`KEY: 1`", test=lambda text: (whole_number(text) or 0) > 0)
_DEVICE = optional(map_of(ANYTHING, "a mapping", "its keys below it, or remove it"))
_EXAMPLE = record(
    {"file": TEXT, "capturedAt": optional(TEXT), "source": optional(TEXT), "device": _DEVICE},
    "file: home.json",
    required=("file",),
)


@cache
def waypoint_shape(*, flat: bool) -> Shape:
    """The shape of a flat or a keyed waypoint.

    It is built on demand, because it takes the selectors from the catalogue of tools.
    """
    condition = record(
        {"description": optional(TEXT), "minCount": _COUNT, "selector": optional(_selector())},
        "selector:",
    )
    listed = list_of(condition, "a list", "`- selector:` below it, or `[]`")
    conditions = {"required": listed, "forbidden": listed}
    block = Shape(
        dict,
        "a block, since it is read as a classifier",
        "`required:` below it, or remove it",
        fields={**conditions, "route": optional(TEXT), "example": optional(_EXAMPLE)},
    )
    if flat:
        header = {"description": optional(TEXT), "route": optional(TEXT), **conditions}
    else:
        header = {"description": TEXT, "route": TEXT, **with_all(block)}
    others = ANYTHING if flat else block
    return record({"id": TEXT, **header}, "id: shop/home", each=others, required=("id",))


def _selector() -> Shape:
    """A block for each driver, and beside the blocks further selectors and an index."""
    grammar = vocabulary(NEWEST.name).shapes
    fields: dict[str, Shape] = {}
    selector = record(fields, "iosMaestro: {textRegex: Home}")
    types = _types(grammar["node"])
    beside = {
        "node": selector,
        "[node]": list_of(selector, "a list", "each selector after a `-`"),
        **_SCALARS,
    }
    advice = {
        key: "Outdent it, so that it stands beside the block."
        for key, kind in types.items()
        if kind in beside
    }
    for key, kind in types.items():
        shape = beside.get(kind, ANYTHING)
        if kind not in beside and kind in grammar:
            block = {name: optional(_SCALARS[it]) for name, it in _types(grammar[kind]).items()}
            shape = record(block, f"{next(iter(block))}: ...", advice=advice)
        fields[key] = optional(shape)
    return selector


def _types(text: str) -> Mapping[str, str]:
    parsed = signature(text)
    return parsed.types if parsed else {}
