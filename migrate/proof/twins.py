"""Prove that merging twins changed nothing but the names that it was meant to change."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from migrate.conversion import kind_of
from migrate.findings import Finding
from migrate.lineage import Lineage
from migrate.proof import platform
from migrate.proof.edge import bodies_of
from migrate.proof.explain import failure, value_change
from migrate.proof.survival import losses, lost_values
from migrate.proof.waypoint import FIELDS, blocks_of, resolved
from migrate.source import Document, Node
from migrate.source.data import mapping, words

_ENDPOINTS = (("shortcut", "from"), ("shortcut", "to"), ("trailhead", "to"))
_ASSERTIONS = (("assertWaypoint", "waypoint"), ("postcondition", "waypoint"))


@dataclass(frozen=True)
class Renames:
    """Old to new: the ids of waypoints, the ids of edges, and the path of every twin."""

    waypoints: Mapping[str, str]
    tools: Mapping[str, str]
    paths: Mapping[str, str]
    owners: Mapping[str, str] = field(default_factory=dict)  # the classifier in each old id

    def tool(self, name: str, platforms: Collection[str]) -> str:
        """The new name of a call on these platforms.

        A call of another platform's edge must keep its name, or it would run another body.
        """
        owner = platform.named_by([self.owners.get(name, "")])
        return (
            name
            if owner and platforms and owner.isdisjoint(platforms)
            else self.tools.get(name, name)
        )


def check_twins(
    before: Sequence[Document], after: Document, renames: Renames, lineage: Lineage
) -> list[Finding]:
    """A `verify-failed` finding for each way in which `after` is not its twins, given `renames`."""
    is_waypoint = kind_of(after.name) == "waypoints"
    ids = renames.waypoints if is_waypoint else renames.tools
    new, served = mapping(after.data), set()
    found = []
    for twin in before:
        old = mapping(twin.data if is_waypoint else renamed(twin.data, renames))
        old = {**old, "id": ids.get(old["id"], old["id"])}
        served |= set(_bodies(old, is_waypoint))
        differences = _differences(old, new, is_waypoint, lineage)
        found += [failure(twin, (key,), message) for key, message in differences]
        found += lost_values(
            [replace(twin, root=Node.root(twin.source, twin.root.raw, old))], after
        )
    for key in _bodies(new, is_waypoint).keys() - served:
        found.append(failure(before[0], (), f"On {key}, there is a body that no twin had."))
    return found


def check_follower(before: Document, after: Document, renames: Renames) -> list[Finding]:
    """As `check_twins`, for a trail, an edge or a `trailmap.yaml` that only names twins."""
    if kind_of(before.name):
        expected = renamed(before.data, renames)
    else:
        expected = _relisted(before.data, posixpath.dirname(before.path), renames)
    found = [replace(f, code="verify-failed", severity="error") for f in losses([before], after)]
    if expected != after.data:
        change = value_change("", expected, after.data)
        found.append(failure(before, (), f"Beyond the twins' new names, {change}."))
    return found


def _bodies(root: dict[str, Any], is_waypoint: bool) -> Mapping[str, Any]:
    if not is_waypoint:
        return bodies_of(root)
    return {k: v for k, v in blocks_of(root).items() if not root[k] or root[k].keys() & FIELDS}


def _differences(
    old: dict[str, Any], new: dict[str, Any], is_waypoint: bool, lineage: Lineage
) -> Iterator[tuple[str, str]]:
    was, now = _bodies(old, is_waypoint), _bodies(new, is_waypoint)
    for key in sorted({*old, *new} - {*was, *now, "description", "route"}):
        if _filled(old.get(key)) != _filled(new.get(key)):
            yield key, f"In the header, {value_change(key, old.get(key), new.get(key))}."
    for device in (key for key in {**was, **now} if lineage.winner(was, key)):
        for name in FIELDS if is_waypoint else ("tools",):
            one, other = (
                resolved(root, dict(bodies), name, device, lineage)
                if is_waypoint
                else lineage.resolve(bodies, device)
                for root, bodies in ((old, was), (new, now))
            )
            if one != other:
                yield device, f"On {device}, {value_change(name, one, other)}."


def _filled(value: Any) -> Any:
    return {k: v for k, v in value.items() if v} if isinstance(value, dict) else value or None


def with_new_ids(document: Document, renames: Renames, classifiers: Collection[str]) -> Document:
    """An old file as merging twins leaves it. `classifiers` are those that a flat one was for."""
    if not renames.waypoints and not renames.tools:
        return document
    is_waypoint, data = kind_of(document.name) == "waypoints", document.data
    if not is_waypoint:
        data = renamed(data, renames, platforms=platform.named_by(classifiers))
    ids = renames.waypoints if is_waypoint else renames.tools
    if (name := words(mapping(data).get("id"))) in ids:
        data = {**data, "id": ids[name]}
    return replace(document, root=Node.root(document.source, document.root.raw, data))


def renamed(
    data: Any, renames: Renames, path: tuple[str | None, ...] = (), platforms: Collection[str] = ()
) -> Any:
    """A trail's or an edge's data under the new ids. In `path`, None stands for a list item."""
    if path in (("config",), (None, "config"), ("parameters",)):
        return data
    if isinstance(data, list):
        return [renamed(item, renames, (*path, None), platforms) for item in data]
    if isinstance(data, dict):
        is_call = path[-1:] == (None,) or path[:-1] == ("trailhead", "recording")
        is_keyed = path[-1:] in ((), ("recording",))
        return {
            renames.tool(key, platforms) if is_call and at == 0 else key: renamed(
                value, renames, (*path, key), (is_keyed and platform.named_by([key])) or platforms
            )
            for at, (key, value) in enumerate(data.items())
        }
    if path == (None, "trailhead"):
        return renames.tool(data, platforms)
    is_endpoint = path in _ENDPOINTS or path[:-1] == ("trailhead", "toByPlatform")
    return renames.waypoints.get(data, data) if is_endpoint or path[-2:] in _ASSERTIONS else data


def _relisted(data: Any, directory: str, renames: Renames) -> Any:
    """A trailmap's data with each merged file or id in place of the first of its twins."""
    if isinstance(data, dict):
        return {key: _relisted(value, directory, renames) for key, value in data.items()}
    if not isinstance(data, list):
        return data
    ids, entries, seen = {**renames.waypoints, **renames.tools}, [], set()
    for entry in data:
        if not isinstance(entry, str):
            entries.append(_relisted(entry, directory, renames))
            continue
        path = posixpath.normpath(posixpath.join(directory, entry))
        merged = renames.paths.get(path) or ids.get(entry) or (entry in ids.values() and entry)
        if path in renames.paths:
            dot = "./" if entry.startswith("./") else ""
            entry = dot + posixpath.relpath(f"/{merged}", f"/{directory}")
        if not merged or merged not in seen:
            entries.append(ids.get(entry, entry))
        seen.add(merged)
    return entries
