"""What loads as a shortcut, a trailhead or a waypoint, flat or keyed by classifier."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from migrate.conversion import Kind
from migrate.lineage import ALL
from migrate.model.keyed import FLAG_KEYS, TOOL_KEYS, body_keys
from migrate.releases import NEWEST
from migrate.releases.tools import load_vocabulary, parse_signature
from migrate.schema.shapes import (
    ANYTHING,
    BOOLEAN,
    CALLS,
    INTEGER,
    TEXT,
    Breach,
    MappingRule,
    Need,
    Shape,
    is_identifier,
    is_true,
    list_of,
    map_of,
    optional,
    read_integer,
    record,
    under_all,
)
from migrate.source import mapping, normalize_text, sequence

# Shortcuts and trailheads

KEYED_BODIES = Need(
    lambda release: release.keyed_bodies,
    "runs a keyed body only as a script in its trailmap, and this file is in none",
    "Move it into one and run `trail-migrate convert`",
)
_IN_TYPESCRIPT = "In a trailmap, `trail-migrate convert` keys it and generates a TypeScript tool"
_FLAT_BODIES = Need(lambda release: release.flat_bodies, "loads no `tools:` body", _IN_TYPESCRIPT)
_SHORTCUT_BODIES = Need(
    lambda release: release.shortcut_files and release.flat_bodies,
    "reads no shortcut file, and loads no `tools:` body",
    _IN_TYPESCRIPT,
)
_SHORTCUT_FILES = Need(
    lambda release: release.shortcut_files,
    "reads no shortcut file, so calls of this one probably fail",
    "Write it as a TypeScript tool",
    "inferred",
)
_UNDESCRIBED = Need(
    lambda release: not release.flat_bodies,  # the others are told of the body itself
    "loads a `tools:` body only with a `description`",
    "Add one that says what it does",
)
_OPEN_END = Need(
    lambda release: release.optional_trailhead_to,
    "needs either `to` or `dynamic: true`",
    "Give the trailhead one of them",
)
_END_BY_PLATFORM = Need(
    lambda release: release.keyed_bodies or release.optional_trailhead_to,
    "does not read `toByPlatform`",
    "Write `to`, or `dynamic: true`",
)
_DYNAMIC = Need(
    lambda release: release.dynamic_trailheads, "ignores `dynamic`", "Remove it", "ignored"
)


def choose_edge_shape(kind: Kind, root: dict[str, Any]) -> Shape:
    """Return the shape of this shortcut or trailhead: with a flat body, keyed bodies, or none."""
    if root.get("tools") is not None:
        return _FLAT_EDGE[kind]
    bodies = body_keys(root)
    if root.get("class") or not bodies:
        return _BODILESS_EDGE[kind]
    fields = {**_KEYED_EDGE[kind].fields, **dict.fromkeys(bodies, CALLS)}
    fields[bodies[0]] = replace(CALLS, needs=KEYED_BODIES)  # it is said once for the file
    return replace(_KEYED_EDGE[kind], fields=fields)


def _check_one_role(root: dict[str, Any]) -> Iterator[Breach]:
    if root.get("shortcut") is not None and root.get("trailhead") is not None:
        yield Breach(("trailhead",), "A file is a shortcut or a trailhead, not both. Remove one.")


def _check_one_end(root: dict[str, Any]) -> Iterator[Breach]:
    """Yield a breach for a trailhead that has both or neither of `to` and `dynamic: true`.

    No release has both an open end and a body.
    """
    ends = root.get("trailhead")
    if not isinstance(ends, dict):
        return
    has_to = ends.get("to") is not None
    is_dynamic = is_true(ends.get("dynamic"))
    if has_to != is_dynamic:
        return
    if ends.get("toByPlatform") and not has_to:
        yield Breach(("trailhead", "toByPlatform"), _END_BY_PLATFORM)
    elif root.get("tools") is not None or body_keys(root):
        cause = "A trailhead has either `to` or `dynamic: true`. Give it one of them."
        yield Breach(("trailhead",), cause)
    else:
        yield Breach(("trailhead",), _OPEN_END)


def _check_parameter_names(root: dict[str, Any]) -> Iterator[Breach]:
    seen = set()
    for index, parameter in enumerate(sequence(root.get("parameters"))):
        name = normalize_text(mapping(parameter).get("name"))
        if name and name in seen:
            yield Breach(("parameters", index), f"Two parameters are named `{name}`. Rename one.")
        seen.add(name)


def _check_body_is_described(root: dict[str, Any]) -> Iterator[Breach]:
    """Yield a breach for a `tools:` body that has a `class` beside it, or no `description`."""
    description = root.get("description")
    if root.get("class") is not None:
        yield Breach(("class",), "A file has `class` or `tools`, not both. Remove one.")
    elif not isinstance(description, list | dict) and not normalize_text(description):
        key = "description" if "description" in root else "tools"
        yield Breach((key,), _UNDESCRIBED)


def _check_nothing_is_described(root: dict[str, Any]) -> Iterator[Breach]:
    """Yield a breach for the first key that describes a tool, in a file that has no body."""
    for key in TOOL_KEYS:
        if root.get(key) not in (None, []):
            cause = f"A file without a body takes no `{key}`. Add `tools:`, or remove it."
            if root.get("class"):
                cause = f"A file with `class` takes its `{key}` from the class. Remove it."
            yield Breach((key,), cause)
            return


def _need_shortcut_files(root: dict[str, Any]) -> Iterator[Breach]:
    """Yield the need that every shortcut without a body has, whatever it holds."""
    yield Breach(("shortcut",), _SHORTCUT_FILES)


def _is_positive(text: str) -> bool:
    number = read_integer(text)
    return number is not None and number > 0


def _is_waypoint_id(text: str) -> bool:
    parts = text.split("/")
    return len(parts) > 1 and all(part.strip() for part in parts)


_END = Shape(
    str, "a waypoint's id", "two or more parts, as in `KEY: shop/home`", test=_is_waypoint_id
)
_VARIANT = Shape(str, "a word", "`KEY: fast`, or remove it", nullable=True, test=str.strip)
_SHORTCUT = record(
    {"from": _END, "to": _END, "variant": _VARIANT}, "from: shop/home", required=("from", "to")
)
_TRAILHEAD = record(
    {
        "to": optional(_END),
        "dynamic": replace(BOOLEAN, needs=_DYNAMIC),
        "toByPlatform": optional(map_of(_END, "a mapping", "`ios: shop/home` below it")),
    },
    "to: shop/home",
)
_NAME = Shape(str, "a name", "letters, digits and `_`, as in `KEY: item`", test=is_identifier)
_PARAMETER = record(
    {"name": _NAME, "type": TEXT, "required": BOOLEAN, "description": TEXT, "default": ANYTHING},
    "name: item",
    required=("name", "type"),
)
_EDGE_HEADER = {
    "id": TEXT,
    "description": optional(TEXT),
    "class": optional(TEXT),
    "parameters": list_of(_PARAMETER, "a list", "`- name: item` below it, or `[]`"),
    **dict.fromkeys(FLAG_KEYS, optional(BOOLEAN)),
    "shortcut": optional(_SHORTCUT),
    "trailhead": optional(_TRAILHEAD),
    "tools": optional(CALLS),
}


def _build_edge_shape(role: str, fields: dict[str, Shape], *rules: MappingRule) -> Shape:
    """Return the shape of a file whose `role` is "shortcut" or "trailhead", with more fields."""
    return record(
        {**_EDGE_HEADER, role: replace(_EDGE_HEADER[role], nullable=False), **fields},
        "id: shop_openCart",
        required=("id", role),
        advice={"is_for_llm": "Rename it to `surface_to_llm`."},
        rules=(_check_one_role, _check_one_end, _check_parameter_names, *rules),
    )


_FLAT_EDGE = {
    "shortcuts": _build_edge_shape(
        "shortcut", {"tools": replace(CALLS, needs=_SHORTCUT_BODIES)}, _check_body_is_described
    ),
    "trailheads": _build_edge_shape(
        "trailhead", {"tools": replace(CALLS, needs=_FLAT_BODIES)}, _check_body_is_described
    ),
}


def _build_keyed_shape(role: str, ends: Shape) -> Shape:
    """Return the shape of a keyed edge, whose block may also hold what describes its tool."""
    described = {key: _EDGE_HEADER[key] for key in TOOL_KEYS}
    block = replace(ends, fields={**ends.fields, **described})
    return _build_edge_shape(role, {"recordable": BOOLEAN, role: block})


_KEYED_EDGE = {
    "shortcuts": _build_keyed_shape("shortcut", _SHORTCUT),
    "trailheads": _build_keyed_shape("trailhead", _TRAILHEAD),
}
_BODILESS_EDGE = {
    "shortcuts": _build_edge_shape(
        "shortcut", {}, _check_nothing_is_described, _need_shortcut_files
    ),
    "trailheads": _build_edge_shape("trailhead", {}, _check_nothing_is_described),
}


# Waypoints

_SCALARS = {"text": TEXT, "bool": BOOLEAN, "int": INTEGER}
_COUNT = Shape(str, "1 or more", "`KEY: 1`", test=_is_positive)
_DEVICE = optional(map_of(ANYTHING, "a mapping", "its keys below it, or remove it"))
_EXAMPLE = record(
    {"file": TEXT, "capturedAt": optional(TEXT), "source": optional(TEXT), "device": _DEVICE},
    "file: home.json",
    required=("file",),
)


@cache
def build_waypoint_shape(*, flat: bool) -> Shape:
    """Return the shape of a flat or a keyed waypoint.

    It is built on demand, because it takes the selectors from the catalogue of tools.
    """
    selector = optional(_build_selector_shape())
    condition = record(
        {"description": optional(TEXT), "minCount": _COUNT, "selector": selector}, "selector:"
    )
    condition_list = list_of(condition, "a list", "`- selector:` below it, or `[]`")
    conditions = {"required": condition_list, "forbidden": condition_list}
    if flat:
        fields = {"id": TEXT, "description": optional(TEXT), "route": optional(TEXT), **conditions}
        return record(fields, "id: shop/home", each=ANYTHING, required=("id",))
    block = Shape(
        dict,
        "a block, since it is read as a classifier",
        "`required:` below it, or remove it",
        fields={**conditions, "route": optional(TEXT), "example": optional(_EXAMPLE)},
    )
    fields = {"id": TEXT, "description": TEXT, "route": TEXT, ALL: under_all(block)}
    return record(fields, "id: shop/home", each=block, required=("id",))


def _build_selector_shape() -> Shape:
    """Return a node selector's shape: a block for each driver, further selectors and an index."""
    grammar = load_vocabulary(NEWEST.name).shapes
    fields: dict[str, Shape] = {}  # filled in below, since a selector holds selectors
    selector = record(fields, "iosMaestro: {textRegex: Home}")
    beside_blocks = {
        "node": selector,
        "[node]": list_of(selector, "a list", "each selector after a `-`"),
        **_SCALARS,
    }
    advice = {}  # for a key that stands within a block, and belongs beside it
    for key, kind in _read_types(grammar["node"]).items():
        if kind in beside_blocks:
            shape = beside_blocks[kind]
            advice[key] = "Outdent it, so that it stands beside the block."
        elif kind in grammar:
            block = {}
            for name, field_kind in _read_types(grammar[kind]).items():
                block[name] = optional(_SCALARS[field_kind])
            first_field = next(iter(block))
            shape = record(block, f"{first_field}: ...", advice=advice)
        else:
            shape = ANYTHING
        fields[key] = optional(shape)
    return selector


def _read_types(text: str) -> Mapping[str, str]:
    """Return the type of each field of a signature."""
    parsed = parse_signature(text)
    assert parsed
    return parsed.types
