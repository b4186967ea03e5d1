"""The tool calls of a file, and what a rule can answer about one.

This works on plain data, and not on a `Trail` or a `KeyedFile`. Their readers refuse a wrong shape,
and a file is upgraded before its shape is checked: `extras` as a mapping does not even load. It
also spares making a node for each of the many calls that need no upgrade.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from migrate.conversion import kind_of
from migrate.model.keyed import EDGE_HEADER_KEYS
from migrate.model.pack import TOOL_SUFFIX
from migrate.model.trail import STEP_KEYS, is_legacy
from migrate.source import Document, Editor, Node, Place, is_false, mapping, sequence

_NOT_CLASSIFIERS = (*EDGE_HEADER_KEYS, "tools", "platforms")
_SAFE_IN_FLOW = re.compile(r"""[\w./][\w./ -]*|"[^\n]*"|'[^\n]*'""")


class CallList(NamedTuple):
    """A list of calls, or the one call of a unified trailhead, as plain data."""

    place: Place
    data: Any
    key: str | None = None  # its classifier; None in a legacy trail
    keys: Collection[str] = ()  # every classifier of its step


class CallSite(NamedTuple):
    """One call. What stands inside its arguments is data, even if it looks like a call."""

    place: Place  # of the tool's name
    tool: str
    arguments: Any


class Rewrite(NamedTuple):
    """An exact upgrade of a call."""

    change: str  # completes "Upgraded ...", as in "`a` to `b`"
    fault: str  # why the call does not run as it is; "" if it does
    edit: Callable[[Editor, Node], None]  # makes the change, given the node of the tool's name
    note: str = ""  # what behaves differently afterwards, on every call of this kind
    caution: str = ""  # why this very call may no longer do the same


class NoRewrite(NamedTuple):
    """The call is out of date, and has no exact upgrade."""

    fault: str
    advice: str


def is_edge(document: Document) -> bool:
    """Return whether the file is a shortcut, a trailhead, or a tool file, which has their form."""
    name = document.name
    return kind_of(name) in ("shortcuts", "trailheads") or name.endswith(TOOL_SUFFIX)


def find_flat_body(document: Document) -> CallList | None:
    """Return the `tools:` list of an edge or a tool file, if it has one."""
    if is_edge(document):
        for body in find_bodies(document):
            if body.key is None:
                return body
    return None


def find_bodies(document: Document) -> Iterator[CallList]:
    """Return each list of calls that a trail or an edge replays."""
    if is_edge(document):
        return _find_edge_bodies(mapping(document.data))
    return find_call_lists(document)


def _find_edge_bodies(root: dict[str, Any]) -> Iterator[CallList]:
    """Yield the flat `tools:` list, and each list that stands under a classifier."""
    if isinstance(root.get("tools"), list) and not root.get("class"):
        yield CallList(("tools",), root["tools"])
    keys = [key for key in root if key not in _NOT_CLASSIFIERS and isinstance(root[key], list)]
    for key in keys:
        yield CallList((key,), root[key], key, keys)


def find_call_lists(document: Document, *, turned_off: bool = False) -> Iterator[CallList]:
    """Yield each list of calls in a trail of any format, passing over what is malformed.

    With `turned_off`, it includes the recordings of steps that have `recordable: false`.
    """
    if is_legacy(document):
        for index, item in enumerate(document.data):
            yield from _find_legacy_call_lists(index, mapping(item), turned_off)
        return
    root = mapping(document.data)
    yield from _find_keyed_call_lists(("trailhead",), mapping(root.get("trailhead")))
    for index, item in enumerate(sequence(root.get("trail"))):
        step = mapping(item)
        if turned_off or not is_false(step.get("recordable")):
            yield from _find_keyed_call_lists(("trail", index), step)


def _find_legacy_call_lists(
    index: int, item: dict[str, Any], turned_off: bool
) -> Iterator[CallList]:
    if tools := sequence(item.get("tools")):
        yield CallList((index, "tools"), tools)
    if tools := sequence(mapping(item.get("trailhead")).get("tools")):
        yield CallList((index, "trailhead", "tools"), tools)
    for position, prompt in enumerate(sequence(item.get("prompts"))):
        step = mapping(prompt)
        tools = sequence(mapping(step.get("recording")).get("tools"))
        if tools and (turned_off or not is_false(step.get("recordable"))):
            yield CallList((index, "prompts", position, "recording", "tools"), tools)


def _find_keyed_call_lists(place: Place, step: dict[str, Any]) -> Iterator[CallList]:
    nested = mapping(step.get("recording"))
    loose = []
    for key, value in step.items():
        if key not in STEP_KEYS and key not in nested and isinstance(value, list):
            loose.append(key)
    keys = (*nested, *loose)
    for key, data in nested.items():
        yield CallList((*place, "recording", key), data, key, keys)
    for key in loose:
        yield CallList((*place, key), step[key], key, keys)


def find_calls(body: CallList, tools: Collection[str]) -> Iterator[CallSite]:
    """Yield the body's calls of these tools."""
    is_list = isinstance(body.data, list)
    calls = body.data if is_list else [body.data]  # a unified trailhead has one call, and no list
    for index, call in enumerate(calls):
        if not call or not isinstance(call, dict):
            continue
        tool = next(iter(call))
        if tool not in tools:
            continue
        place = (*body.place, index, tool) if is_list else (*body.place, tool)
        arguments = call[tool]
        if arguments is None:
            arguments = {}
        yield CallSite(place, tool, arguments)


def fits_in_flow(spelled: str) -> bool:
    """Return whether a scalar, as it is spelled, means the same within `[...]` or `{...}`."""
    return _SAFE_IN_FLOW.fullmatch(spelled) is not None


def measure_indentation(node: Node) -> int:
    """Return by how much the author indents the keys below this one."""
    if node.is_block and node.key and node.children[0].column > node.column:
        return node.children[0].column - node.column
    return 2
