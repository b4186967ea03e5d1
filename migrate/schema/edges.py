"""What loads as a shortcut or trailhead file: with a flat body, keyed bodies, or none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from migrate.conversion import Kind
from migrate.model.edge import body_keys
from migrate.schema.schema import (
    ANYTHING,
    BOOLEAN,
    CALLS,
    TEXT,
    Breach,
    Need,
    Rule,
    Shape,
    is_identifier,
    is_true,
    is_waypoint_id,
    list_of,
    map_of,
    optional,
    record,
)
from migrate.source.data import mapping, sequence, words

KEYED_BODIES = Need(
    lambda release: release.keyed_bodies,
    "loads no body that is keyed by classifier, and nor does any other release",
    "Write one `tools:` list: `trail-migrate split` does so",
)
_IN_TYPESCRIPT = "Write it as a TypeScript tool"
_FLAT_BODIES = Need(lambda release: release.flat_bodies, "loads no `tools:` body", _IN_TYPESCRIPT)
_SHORTCUT_BODIES = Need(
    lambda release: release.shortcut_files and release.flat_bodies,
    "reads no shortcut file, and loads no `tools:` body",
    _IN_TYPESCRIPT,
)
_SHORTCUT_FILES = Need(
    lambda release: release.shortcut_files,
    "reads no shortcut file, so calls of this one probably fail",
    _IN_TYPESCRIPT,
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
_FLAGS = ("surface_to_llm", "is_recordable", "requires_host", "is_verification")


def edge_shape(kind: Kind, root: dict[str, Any]) -> Shape:
    if root.get("tools") is not None:
        return _FLAT[kind]
    bodies = [] if root.get("class") else body_keys(root)
    if not bodies:
        return _BODILESS[kind]
    keyed = _KEYED[kind]
    fields = {**dict.fromkeys(bodies, CALLS), bodies[0]: _FIRST_BODY}
    return replace(keyed, fields={**keyed.fields, **fields})


def _one_role(root: dict[str, Any]) -> Iterator[Breach]:
    if root.get("shortcut") is not None and root.get("trailhead") is not None:
        yield Breach(("trailhead",), "A file is a shortcut or a trailhead, not both. Remove one.")


def _one_end(root: dict[str, Any]) -> Iterator[Breach]:
    """A breach for a trailhead that has both or neither of `to` and `dynamic: true`.

    No release has both an open end and a body.
    """
    ends = root.get("trailhead")
    if not isinstance(ends, dict) or (ends.get("to") is not None) != is_true(ends.get("dynamic")):
        return
    if ends.get("toByPlatform") and ends.get("to") is None:
        yield Breach(("trailhead", "toByPlatform"), _END_BY_PLATFORM)
    elif root.get("tools") is not None or body_keys(root):
        cause = "A trailhead has either `to` or `dynamic: true`. Give it one of them."
        yield Breach(("trailhead",), cause)
    else:
        yield Breach(("trailhead",), _OPEN_END)


def _distinct_parameters(root: dict[str, Any]) -> Iterator[Breach]:
    seen: Counter[str] = Counter()
    for index, parameter in enumerate(sequence(root.get("parameters"))):
        name = words(mapping(parameter).get("name"))
        seen[name] += 1
        if name and seen[name] > 1:
            yield Breach(("parameters", index), f"Two parameters are named `{name}`. Rename one.")


def _described_body(root: dict[str, Any]) -> Iterator[Breach]:
    description = root.get("description")
    if root.get("class") is not None:
        yield Breach(("class",), "A file has `class` or `tools`, not both. Remove one.")
    elif not isinstance(description, list | dict) and not words(description):
        yield Breach(("description" if "description" in root else "tools",), _UNDESCRIBED)


def _described_elsewhere(root: dict[str, Any]) -> Iterator[Breach]:
    for key in ("description", "parameters", *_FLAGS):
        if root.get(key) not in (None, []):
            cause = f"A file without a body takes no `{key}`. Add `tools:`, or remove it."
            if root.get("class"):
                cause = f"A file with `class` takes its `{key}` from the class. Remove it."
            yield Breach((key,), cause)
            return


def _shortcut_file(root: dict[str, Any]) -> Iterator[Breach]:
    yield Breach(("shortcut",), _SHORTCUT_FILES)


_END = Shape(
    str, "a waypoint's id", "two or more parts, as in `KEY: shop/home`", test=is_waypoint_id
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
_HEADER = {
    "id": TEXT,
    "description": optional(TEXT),
    "class": optional(TEXT),
    "parameters": list_of(_PARAMETER, "a list", "`- name: item` below it, or `[]`"),
    **dict.fromkeys(_FLAGS, optional(BOOLEAN)),
    "shortcut": optional(_SHORTCUT),
    "trailhead": optional(_TRAILHEAD),
    "tools": optional(CALLS),
}
_FIRST_BODY = replace(CALLS, needs=KEYED_BODIES)


def _edge(role: str, fields: dict[str, Shape], *rules: Rule) -> Shape:
    return record(
        {**_HEADER, role: replace(_HEADER[role], nullable=False), **fields},
        "id: shop_openCart",
        required=("id", role),
        advice={"is_for_llm": "Rename it to `surface_to_llm`."},
        rules=(_one_role, _one_end, _distinct_parameters, *rules),
    )


_FLAT = {
    "shortcuts": _edge(
        "shortcut", {"tools": replace(CALLS, needs=_SHORTCUT_BODIES)}, _described_body
    ),
    "trailheads": _edge(
        "trailhead", {"tools": replace(CALLS, needs=_FLAT_BODIES)}, _described_body
    ),
}
_KEYED = {
    "shortcuts": _edge("shortcut", {"recordable": BOOLEAN}),
    "trailheads": _edge("trailhead", {"recordable": BOOLEAN}),
}
_BODILESS = {
    "shortcuts": _edge("shortcut", {}, _described_elsewhere, _shortcut_file),
    "trailheads": _edge("trailhead", {}, _described_elsewhere),
}
