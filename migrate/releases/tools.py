"""The built-in tools and drivers of each release, as `tools.toml` lists them."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from migrate.releases import RELEASES

NOTE = "reasoning"  # the recorder's note, which any call may have


class Signature(NamedTuple):
    """The arguments of a tool, or the keys of a shape."""

    types: Mapping[str, str]
    required: tuple[str, ...]  # the file does not load without each of these
    one_of: tuple[str, ...]  # the call fails without any of these


class Rename(NamedTuple):
    to: str
    arguments: Mapping[str, str] = {}
    listed: Sequence[str] = ()  # old arguments whose value becomes a list of one
    note: str = ""  # how the new tool behaves differently


class Removal(NamedTuple):
    advice: str
    argument: str = ""  # only this argument went, and the tool stays
    in_body: bool = False  # it fails only in the body of a shortcut or trailhead file
    uncertain: bool = False  # only ever a warning


class Block(NamedTuple):
    """How one driver's block of a node selector spells the fields of the old `selector`."""

    driver: str
    fields: Mapping[str, str]
    unused: Sequence[str]


class OldSelector(NamedTuple):
    """The grammar of the `selector` argument that `tools` once had."""

    tools: Sequence[str]
    text: Sequence[str]
    flags: Sequence[str]
    others: Sequence[str]
    relations: Sequence[str]
    list_relation: str
    blocks: Mapping[str, Block]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What one release runs, and what it retired. Tools and shapes are signatures as text."""

    release: str
    tools: Mapping[str, str]
    shapes: Mapping[str, str]
    renamed: Mapping[str, Rename]
    reshaped: Mapping[str, str]  # the kind of rewrite that a tool's older arguments need
    removed: Mapping[str, Removal]
    drivers: Mapping[str, str]  # the platform of each, also of one that was retired since
    retired_drivers: Mapping[str, str]  # the advice for each


@cache
def vocabulary(release: str) -> Vocabulary:
    """The release's own rows, laid over those of every earlier one."""
    names = [known.name for known in RELEASES]
    tables: dict[str, dict[str, Any]] = {}
    removed: dict[str, Removal] = {}
    for name in names[: names.index(release) + 1]:
        rows = dict(_catalogue().get(name, {}))
        for row in rows.pop("removed", ()):
            removal = Removal(**{key: value for key, value in row.items() if key != "tools"})
            removed.update(dict.fromkeys(row["tools"], removal))
        for title, table in rows.items():
            known = tables.setdefault(title, {})
            for key, value in table.items():
                adds = isinstance(value, str) and value.startswith("+")
                known[key] = known[key] + value[1:] if adds else value
    renamed = {
        old: Rename(new) if isinstance(new, str) else Rename(**new)
        for old, new in tables.pop("renamed").items()
    }
    return Vocabulary(release, renamed=renamed, removed=removed, **tables)


@cache
def signature(text: str) -> Signature | None:
    """Parse a signature. None if the arguments are not known."""
    if text == "*":
        return None
    types, marks = {}, {}
    for argument in text.split():
        marked, _, kind = argument.partition(":")
        name = marked.rstrip("!?")
        types[name], marks[name] = kind or "text", marked[len(name) :]
    required, one_of = (tuple(name for name in marks if marks[name] == mark) for mark in "!?")
    return Signature(types, required, one_of)


@cache
def old_selector() -> OldSelector:
    table = _catalogue()["old_selector"]
    blocks = {name: Block(**block) for name, block in table["blocks"].items()}
    return OldSelector(**{**table, "blocks": blocks})


@cache
def _catalogue() -> dict[str, Any]:
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), "tools.toml"), "rb") as file:
        return tomllib.load(file)
