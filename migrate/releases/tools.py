"""The built-in tools and drivers of each release, as `tools.toml` lists them."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from migrate.releases import ALL_RELEASES

NOTE = "reasoning"  # the recorder's note, which any call may have


class Signature(NamedTuple):
    """The arguments of a tool, or the keys of a shape."""

    types: Mapping[str, str]
    required: tuple[str, ...]  # the file does not load without each of these
    one_of: tuple[str, ...]  # the call fails without any of these


class Rename(NamedTuple):
    """The new name of a tool, and of its arguments."""

    to: str
    arguments: Mapping[str, str] = {}
    listed: Sequence[str] = ()  # old arguments whose value becomes a list of one
    adds: Mapping[str, Any] = {}  # the arguments with which the new tool does what the old one did
    note: str = ""  # how the new tool behaves differently


class Removal(NamedTuple):
    """A tool, or a use of one, that a release dropped with no exact replacement."""

    advice: str
    argument: str = ""  # only this argument went, and the tool stays
    alone: bool = False  # the call is dropped, which matters only if its recording has no other
    uncertain: bool = False  # only ever a warning


class SelectorBlock(NamedTuple):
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
    maestro_drivers: Sequence[str]
    drivers_without_block: Sequence[str]
    blocks: Mapping[str, SelectorBlock]


class ScriptRules(NamedTuple):
    """How a call from a script or a flat body differs from one in a trail."""

    uncallable: Sequence[str]
    taking_reasoning: Sequence[str]
    not_in_flat_bodies: Mapping[str, str]  # the advice for each


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What one release runs, and what it retired. Tools and shapes are signatures as text."""

    release: str
    tools: Mapping[str, str]
    shapes: Mapping[str, str]
    renamed: Mapping[str, Rename]
    renamed_in_flat_bodies: Mapping[str, Rename]  # these still run in a trail or a script
    reshaped: Mapping[str, str]  # the kind of rewrite that a tool's older arguments need
    removed: Mapping[str, Removal]
    drivers: Mapping[str, str]  # the platform of each, also of one that was retired since
    retired_drivers: Mapping[str, str]  # the advice for each


@cache
def load_vocabulary(release: str) -> Vocabulary:
    """Return the release's own rows, laid over those of every earlier one."""
    tables: dict[str, dict[str, Any]] = {}
    removed: dict[str, Removal] = {}
    for earlier in ALL_RELEASES.values():
        for title, rows in _read_catalogue().get(earlier.name, {}).items():
            if title == "removed":
                removed.update(_read_removals(rows))
            else:
                _lay_over(tables.setdefault(title, {}), rows)
        if earlier.name == release:
            break
    for title in ("renamed", "renamed_in_flat_bodies"):
        tables[title] = _read_renames(tables[title])
    return Vocabulary(release, removed=removed, **tables)


@cache
def load_flat_body_vocabulary(release: str) -> Vocabulary:
    """Return what the release runs in a `tools:` body, which is less than in a trail."""
    known = load_vocabulary(release)
    return replace(known, renamed={**known.renamed, **known.renamed_in_flat_bodies})


def _read_renames(rows: dict[str, Any]) -> dict[str, Rename]:
    renames = {}
    for old, new in rows.items():
        if isinstance(new, str):
            renames[old] = Rename(new)
        else:
            renames[old] = Rename(**new)
    return renames


def _read_removals(rows: list[dict[str, Any]]) -> dict[str, Removal]:
    removals = {}
    for row in rows:
        details = dict(row)
        for tool in details.pop("tools"):
            removals[tool] = Removal(**details)
    return removals


def _lay_over(table: dict[str, Any], rows: dict[str, Any]) -> None:
    """Put a later release's rows into the table. A signature that starts with + is added on."""
    for key, value in rows.items():
        if isinstance(value, str) and value.startswith("+"):
            table[key] += value[1:]
        else:
            table[key] = value


@cache
def parse_signature(text: str) -> Signature | None:
    """Parse a signature such as "x!:int label". Return None for "*", which is not known."""
    if text == "*":
        return None
    types = {}
    marks = {}  # a name that a later release repeats has the later mark
    for argument in text.split():
        marked_name, _, kind = argument.partition(":")
        name = marked_name.rstrip("!?")
        types[name] = kind or "text"
        marks[name] = marked_name.removeprefix(name)
    required = tuple(name for name in marks if marks[name] == "!")
    one_of = tuple(name for name in marks if marks[name] == "?")
    return Signature(types, required, one_of)


@cache
def load_old_selector() -> OldSelector:
    """Return the grammar of the old `selector`, and how each driver's block spells it."""
    table = dict(_read_catalogue()["old_selector"])
    blocks = {name: SelectorBlock(**block) for name, block in table.pop("blocks").items()}
    return OldSelector(**table, blocks=blocks)


@cache
def load_script_rules() -> ScriptRules:
    """Return what a script or a flat body may call, and with which arguments."""
    return ScriptRules(**_read_catalogue()["scripts"])


@cache
def _read_catalogue() -> dict[str, Any]:
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), "tools.toml"), "rb") as file:
        return tomllib.load(file)
