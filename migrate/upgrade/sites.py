"""Find the tool calls that a file of any format replays, without trusting its shape."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from migrate.conversion import kind_of
from migrate.model.edge import HEADER_KEYS
from migrate.model.pack import TOOL_SUFFIX
from migrate.model.unified import STEP_KEYS
from migrate.source import Document
from migrate.source.data import Place, is_false, mapping, sequence

_NO_BODIES = (*HEADER_KEYS, "tools", "platforms")


class Site(NamedTuple):
    """One call. What stands inside its arguments is data, even if it looks like a call."""

    place: Place  # of the tool's name
    tool: str
    arguments: Any


class Body(NamedTuple):
    """A list of calls, or the one call of a unified trailhead."""

    place: Place
    data: Any
    key: str | None = None  # its classifier; None in a legacy trail or a flat edge
    keys: Collection[str] = ()  # all those that it competes with, and its own

    def sites(self, tools: Collection[str]) -> Iterator[Site]:
        """The calls of these tools."""
        is_list = isinstance(self.data, list)
        for index, call in enumerate(self.data if is_list else [self.data]):
            if call and isinstance(call, dict) and (tool := next(iter(call))) in tools:
                place = (*self.place, index, tool) if is_list else (*self.place, tool)
                yield Site(place, tool, {} if call[tool] is None else call[tool])


def is_edge(document: Document) -> bool:
    """Whether the file is a shortcut, a trailhead or a tool file, whose body has the same form."""
    name = document.name
    return kind_of(name) in ("shortcuts", "trailheads") or name.endswith(TOOL_SUFFIX)


def bodies(document: Document) -> Iterator[Body]:
    """Each list of calls in the file.

    Recordings that `recordable: false` turns off are not among them.
    """
    if is_edge(document):
        return _of_edge(mapping(document.data))
    if isinstance(document.data, list):
        return _of_legacy(document.data)
    return _of_unified(mapping(document.data))


def _of_edge(root: dict[str, Any]) -> Iterator[Body]:
    if isinstance(root.get("tools"), list) and not root.get("class"):
        yield Body(("tools",), root["tools"])
    keys = [key for key in root if key not in _NO_BODIES and isinstance(root[key], list)]
    for key in keys:
        yield Body((key,), root[key], key, keys)


def _of_legacy(items: list[Any]) -> Iterator[Body]:
    for at, item in enumerate(map(mapping, items)):
        if tools := sequence(item.get("tools")):
            yield Body((at, "tools"), tools)
        if tools := sequence(mapping(item.get("trailhead")).get("tools")):
            yield Body((at, "trailhead", "tools"), tools)
        for index, step in enumerate(map(mapping, sequence(item.get("prompts")))):
            tools = sequence(mapping(step.get("recording")).get("tools"))
            if tools and not is_false(step.get("recordable")):
                yield Body((at, "prompts", index, "recording", "tools"), tools)


def _of_unified(root: dict[str, Any]) -> Iterator[Body]:
    yield from _of_step(("trailhead",), mapping(root.get("trailhead")))
    for index, step in enumerate(map(mapping, sequence(root.get("trail")))):
        if not is_false(step.get("recordable")):
            yield from _of_step(("trail", index), step)


def _of_step(place: Place, step: dict[str, Any]) -> Iterator[Body]:
    """The bodies of a unified step. An early file has its classifiers directly on the step."""
    nested = mapping(step.get("recording"))
    loose = [
        key
        for key in step
        if key not in STEP_KEYS and key not in nested and isinstance(step[key], list)
    ]
    keys = (*nested, *loose) if loose else nested
    for key, data in nested.items():
        yield Body((*place, "recording", key), data, key, keys)
    for key in loose:
        yield Body((*place, key), step[key], key, keys)
