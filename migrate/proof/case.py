"""What the judge is told beside the documents, and what it answers.

That includes the ids that merging twins changed, which `apply_renames` puts into an old file so
that it can be compared with the new one.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from migrate.conversion import Options, kind_of
from migrate.findings import Finding
from migrate.proof import platform
from migrate.source import Document, Node
from migrate.source.data import mapping, normalize_text

_Route = tuple[str | None, ...]  # the keys that lead to a value; None stands for a list item

# Where an edge names a waypoint, as routes from its root.
_ENDPOINTS = (("shortcut", "from"), ("shortcut", "to"), ("trailhead", "to"))
# Where a call or a step names one, as the last two keys of a route.
_ASSERTIONS = (("assertWaypoint", "waypoint"), ("postcondition", "waypoint"))
# These hold the author's own data, where a word may equal an id by chance.
_WITHOUT_IDS = (("config",), (None, "config"), ("parameters",))

# Warnings that `verify` lets pass in a person's work, but that no command may cause.
_NEVER_WRITTEN = ("comment-lost", "value-lost", "no-platform")


@dataclass(frozen=True)
class Renames:
    """Old to new: the ids of waypoints, the ids of edges, and the path of every twin."""

    waypoints: Mapping[str, str] = field(default_factory=dict)
    tools: Mapping[str, str] = field(default_factory=dict)
    paths: Mapping[str, str] = field(default_factory=dict)
    owners: Mapping[str, str] = field(default_factory=dict)  # the classifier in each old id

    def rename_tool(self, name: str, platforms: Collection[str]) -> str:
        """Return the new name of a call on these platforms.

        On iOS, a call of `open_android` must keep its name, or it would run another body.
        """
        if name not in self.tools:
            return name
        owner = platform.collect_from_keys([self.owners.get(name, "")])
        if owner and platforms and owner.isdisjoint(platforms):
            return name
        return self.tools[name]


@dataclass(frozen=True)
class Circumstances:
    """What the documents themselves do not show. The defaults describe a bundle that was merged."""

    # The old trail was run by its path, as pay.trail.yaml is, and not picked by a device's name.
    by_path: bool = False
    # The first new trail serves whoever finds no file of their own, whatever its name is.
    first_serves_all: bool = False
    # The names of the directory's other trail files, which still serve their devices.
    neighbours: Collection[str] = ()
    # Reads a neighbour by its name. Without it, a device that falls back on one has no file.
    read_neighbour: Callable[[str], Document] | None = None
    # The paths of the new documents that are as they were.
    unchanged: Collection[str] = ()
    # The new files are meant to be legacy or flat. Without this, they show whether they are.
    is_split: bool = False
    # The ids that merging twins changed.
    renames: Renames = field(default_factory=Renames)
    # The ids of the generated scripts in a manifest's trailmap, which it may have come to list.
    scripts: Collection[str] = ()
    # The options of each old waypoint or edge, by its path, where globs make them differ.
    own_options: Mapping[str, Options] = field(default_factory=dict)
    # What a command tells the user about its own work. A device may then differ only in a way
    # that one of these findings states for that device. None stands for anybody's work.
    reported: Collection[Finding] | None = None


@dataclass(frozen=True)
class Judgement:
    """The findings about one test, waypoint or edge, and in a word how each device fares."""

    findings: Sequence[Finding]
    devices: Mapping[str, str] = field(default_factory=dict)

    @property
    def failures(self) -> list[Finding]:
        """The findings that forbid a command to write the new files, each as `verify-failed`."""
        failures = []
        for found in self.findings:
            if found.severity == "error" or found.code in _NEVER_WRITTEN:
                failures.append(replace(found, code="verify-failed", severity="error"))
        return failures


def apply_renames(document: Document, renames: Renames, classifiers: Collection[str]) -> Document:
    """Return an old file as merging twins leaves it. A flat one was for `classifiers`."""
    if not renames.waypoints and not renames.tools:
        return document
    if kind_of(document.name) == "waypoints":
        data = document.data
        new_ids = renames.waypoints
    else:
        data = _rename(document.data, renames, (), platform.collect_from_keys(classifiers))
        new_ids = renames.tools
    own_id = normalize_text(mapping(data).get("id"))
    if own_id in new_ids:
        data = {**data, "id": new_ids[own_id]}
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
        return renames.rename_tool(data, platforms)
    is_endpoint = route in _ENDPOINTS or route[:-1] == ("trailhead", "toByPlatform")
    if is_endpoint or route[-2:] in _ASSERTIONS:
        return renames.waypoints.get(data, data)
    return data


def _rename_in_mapping(
    data: dict[str, Any], renames: Renames, route: _Route, platforms: Collection[str]
) -> dict[str, Any]:
    """Return a mapping with the new ids. A classifier sets the platforms of what is under it."""
    is_list_item = route[-1:] == (None,)
    is_call = is_list_item or route[:-1] == ("trailhead", "recording")
    is_keyed_by_classifier = not route or route[-1] == "recording"
    renamed: dict[str, Any] = {}
    for key, value in data.items():
        inner_platforms = platforms
        if is_keyed_by_classifier:
            inner_platforms = platform.collect_from_keys([key]) or platforms
        new_key = key
        if is_call and not renamed:  # a call's first key is its tool
            new_key = renames.rename_tool(key, platforms)
        renamed[new_key] = _rename(value, renames, (*route, key), inner_platforms)
    return renamed
