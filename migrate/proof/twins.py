"""Apply the new ids of merged twins to an old file's data, so that it can be compared."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from migrate.conversion import kind_of
from migrate.proof import platform
from migrate.source import Document, Node
from migrate.source.data import mapping, normalize_text

_Route = tuple[str | None, ...]  # the keys that lead to a value; None stands for a list item

_ENDPOINTS = (("shortcut", "from"), ("shortcut", "to"), ("trailhead", "to"))
_ASSERTIONS = (("assertWaypoint", "waypoint"), ("postcondition", "waypoint"))
_WITHOUT_IDS = (("config",), (None, "config"), ("parameters",))


@dataclass(frozen=True)
class Renames:
    """Old to new: the ids of waypoints, the ids of edges, and the path of every twin."""

    waypoints: Mapping[str, str] = field(default_factory=dict)
    tools: Mapping[str, str] = field(default_factory=dict)
    paths: Mapping[str, str] = field(default_factory=dict)
    owners: Mapping[str, str] = field(default_factory=dict)  # the classifier in each old id

    def tool(self, name: str, platforms: Collection[str]) -> str:
        """Return the new name of a call on these platforms.

        On iOS, a call of `open_android` must keep its name, or it would run another body.
        """
        if name not in self.tools:
            return name
        owner = platform.named_by([self.owners.get(name, "")])
        if owner and platforms and owner.isdisjoint(platforms):
            return name
        return self.tools[name]


def with_new_ids(document: Document, renames: Renames, classifiers: Collection[str]) -> Document:
    """Return an old file as merging twins leaves it. A flat one was for `classifiers`."""
    if not renames.waypoints and not renames.tools:
        return document
    if kind_of(document.name) == "waypoints":
        data, ids = document.data, renames.waypoints
    else:
        data = _rename(document.data, renames, (), platform.named_by(classifiers))
        ids = renames.tools
    own_id = normalize_text(mapping(data).get("id"))
    if own_id in ids:
        data = {**data, "id": ids[own_id]}
    return replace(document, root=Node.root(document.source, document.root.raw, data))


def _rename(data: Any, renames: Renames, route: _Route, platforms: Collection[str]) -> Any:
    """Return a part of a trail or an edge with the new ids in its calls and endpoints."""
    if route in _WITHOUT_IDS:
        return data
    if isinstance(data, list):
        return [_rename(item, renames, (*route, None), platforms) for item in data]
    if isinstance(data, dict):
        return _rename_in_mapping(data, renames, route, platforms)
    if route == (None, "trailhead"):  # the legacy `- trailhead: toolName`
        return renames.tool(data, platforms)
    is_endpoint = route in _ENDPOINTS or route[:-1] == ("trailhead", "toByPlatform")
    if is_endpoint or route[-2:] in _ASSERTIONS:
        return renames.waypoints.get(data, data)
    return data


def _rename_in_mapping(
    data: dict[str, Any], renames: Renames, route: _Route, platforms: Collection[str]
) -> dict[str, Any]:
    is_call = route[-1:] == (None,) or route[:-1] == ("trailhead", "recording")
    is_keyed_by_classifier = not route or route[-1] == "recording"
    renamed: dict[str, Any] = {}
    for key, value in data.items():
        inner_platforms = platforms
        if is_keyed_by_classifier:
            inner_platforms = platform.named_by([key]) or platforms
        new_key = key
        if is_call and not renamed:  # a call's first key is its tool
            new_key = renames.tool(key, platforms)
        renamed[new_key] = _rename(value, renames, (*route, key), inner_platforms)
    return renamed
