"""Decide which files are twins, and which of those must be left apart.

Twins are keyed files for different platforms that agree in all else: their id without its
platform, their ends, and their settings. `shop/android/cart` and `shop/ios/cart` are twins.
"""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from migrate.conversion import MANIFESTS
from migrate.findings import Finding, Refusal
from migrate.lineage import ALL, PLATFORMS, Lineage
from migrate.model.keyed import ENDS_KEYS, WAYPOINT_HEADER_KEYS, KeyedFile, read_keyed_file
from migrate.references.ids import OldIds
from migrate.source import read
from migrate.twins.follow import find_calls_by_classifier, rename_tools
from migrate.twins.names import find_shared_id, list_platform_words, remove_word
from migrate.workspace.batches import group_by

_NAME = re.compile(r"[\w.-]+")
_NAME_IN_BYTES = re.compile(rb"[\w.-]+")


@dataclass(frozen=True)
class TwinSet:
    """Two or more twins, and their new id. The first one's text is the start of the merged file."""

    id: str
    twins: Sequence[KeyedFile]

    @property
    def is_waypoint(self) -> bool:
        return self.twins[0].is_waypoint

    @property
    def paths(self) -> list[str]:
        return [twin.path for twin in self.twins]

    @property
    def new_ids(self) -> dict[str, str]:
        """The new id, by each old one that differs from it."""
        return {twin.id: self.id for twin in self.twins if twin.id != self.id}

    @property
    def is_merged(self) -> bool:
        """Whether the first file has all of the others already, as after an interrupted run."""
        first, *others = self.twins
        return first.id == self.id and all(is_merged_into(other, first) for other in others)


class _ToolCaller(NamedTuple):
    path: str
    classifier: str  # the key that the call stands under, or the stem of a legacy file


class TwinObstacles:
    """Finds the reasons, outside the twins' own files, to leave them apart."""

    def __init__(
        self, files: Collection[str], refused: Mapping[str, bytes], lineage: Lineage
    ) -> None:
        """`files` are the paths that take part, with their trailmaps. `refused` cannot change."""
        self._files = files
        self._refused = refused
        self._lineage = lineage
        self._callers: dict[str, list[_ToolCaller]] = {}  # by tool

    def index_calls(self, files: Mapping[str, bytes], edges: Iterable[KeyedFile]) -> None:
        """Note who in `files` calls these edges, by their old ids or their new ones."""
        wanted = set()
        for edge in edges:
            if edge.is_keyed:
                wanted.update(_NAME_IN_BYTES.findall(edge.id.encode()))
                new_id = find_shared_id(edge, self._lineage)
                wanted.update(_NAME_IN_BYTES.findall(new_id.encode()))
        for path, content in sorted(files.items()):
            if wanted.isdisjoint(_NAME_IN_BYTES.findall(content)):  # most need not be parsed
                continue
            try:
                document = read(path, content)
            except Refusal:  # convert has reported it
                continue
            for classifier, tools in find_calls_by_classifier(document).items():
                for tool in tools:
                    self._callers.setdefault(tool, []).append(_ToolCaller(path, classifier))

    def find(self, twin_set: TwinSet) -> str | None:
        """Return why the twins cannot be merged, with the way out; or None if they can."""
        trailmaps = {self._find_trailmap(path) for path in twin_set.paths}
        if len(trailmaps) > 1:
            return "they are in different trailmaps. Move them into one."
        new_ids = twin_set.new_ids
        for path, content in sorted(self._refused.items()):
            may_name_them = any(old.encode() in content for old in new_ids)
            if may_name_them and mentions_any(content, OldIds(new_ids)):
                return f"{path} names them, but has an error and stays untouched. Fix that first."
        if twin_set.is_waypoint:
            return None
        return self._find_redirected_call(twin_set)

    def _find_trailmap(self, path: str) -> str | None:
        """Return the directory of the nearest manifest above a file."""
        while path:
            path = posixpath.dirname(path)
            if any(posixpath.join(path, name) in self._files for name in MANIFESTS):
                return path
        return None

    def _find_redirected_call(self, twin_set: TwinSet) -> str | None:
        """Describe a call that would run something else once these edges are one."""
        id_is_new = all(twin.id != twin_set.id for twin in twin_set.twins)
        if id_is_new and twin_set.id in self._callers:
            path = self._callers[twin_set.id][0].path
            return f"{path} calls {twin_set.id}, which is another tool. Rename them."

        # An iOS recording that calls shop_android_open runs Android's body. Renamed to shop_open,
        # it would run that of iOS.
        every_family = _collect_families(twin_set.twins, self._lineage) | {ALL}
        for twin in twin_set.twins:
            if twin.id == twin_set.id:
                continue
            other_families = every_family - _collect_families([twin], self._lineage)
            for caller in self._callers.get(twin.id, ()):
                if other_families.intersection(self._lineage.chain(caller.classifier)):
                    return (
                        f"{caller.path} calls {twin.id} for {caller.classifier}, which would then "
                        "run another body. Call the platform's own there."
                    )
        return None


class TwinFinder:
    """Finds the twins in one name space: that of waypoints, or that of tools."""

    def __init__(
        self, defined: Iterable[KeyedFile], obstacles: TwinObstacles, lineage: Lineage
    ) -> None:
        """`defined` are all the files that have an id in this name space, twins or not."""
        self._obstacles = obstacles
        self._lineage = lineage
        self.paths_by_id: dict[str, list[str]] = {}
        for file in defined:
            self.paths_by_id.setdefault(file.id, []).append(file.path)
        self.twin_sets: dict[str, TwinSet] = {}  # by their new id
        self.conflicts: list[Finding] = []

    @property
    def new_ids(self) -> dict[str, str]:
        new_ids = {}
        for twin_set in self.twin_sets.values():
            new_ids.update(twin_set.new_ids)
        return new_ids

    def match(self, files: Iterable[KeyedFile]) -> None:
        """Fill `twin_sets` and `conflicts`. The ends of edges must be renamed already."""

        def identify(file: KeyedFile) -> Hashable:
            return file.kind, find_shared_id(file, self._lineage), _spell_ends(file)

        candidates = [file for file in files if file.is_keyed and file.id]
        for namesakes in group_by(candidates, identify).values():
            if not self._spans_platforms(namesakes):
                continue
            groups = list(group_by(namesakes, _spell_settings).values())
            for group in groups[1:]:
                self._report_other_settings(groups[0][0], group[0])
            for group in groups:
                if self._spans_platforms(group):
                    self._accept_or_report(group)

    def _spans_platforms(self, files: Sequence[KeyedFile]) -> bool:
        """Return whether there are several files, and bodies for more than one platform."""
        return len(files) > 1 and len(_collect_families(files, self._lineage)) > 1

    def _accept_or_report(self, files: Sequence[KeyedFile]) -> None:
        """Add the files to `twin_sets`, or to `conflicts` if something keeps them apart."""
        new_id = find_shared_id(files[0], self._lineage)

        def rank(twin: KeyedFile) -> tuple[bool, int, str, str]:
            """Put a file that was merged before first, so that its text stays."""
            return twin.id != new_id, -len(twin.bodies), min(twin.bodies), twin.path

        twins = sorted(files, key=rank)
        twin_set = TwinSet(new_id, twins)
        cause = (
            self._find_id_clash(twin_set)
            or self._find_overlap(twin_set)
            or self._obstacles.find(twin_set)
        )
        if cause is None:
            self.twin_sets[new_id] = twin_set
        else:
            # The finding stands at a file whose id would have changed, if there is one.
            self._report(sorted(twins, key=lambda twin: twin.id == new_id), cause)

    def _find_id_clash(self, twin_set: TwinSet) -> str | None:
        """Describe what is wrong with the new id, or who else has one of the old ids."""
        new_id = twin_set.id
        is_renamed_waypoint = twin_set.is_waypoint and bool(twin_set.new_ids)
        if is_renamed_waypoint and "/" not in new_id:  # as `ios/cart` would become `cart`
            return f"their new id, '{new_id}', would have too few parts. Add the app's name."

        holders = self.paths_by_id.get(new_id, [])
        # shop/cart may be the twin of shop/ios/cart. Beside both that and shop/android/cart, it is
        # more likely another screen than a third twin.
        may_be_one_of_them = len(twin_set.new_ids) < 2 or twin_set.is_merged
        if may_be_one_of_them:
            holders = [path for path in holders if path not in twin_set.paths]
        if new_id in self.twin_sets:
            holders = self.twin_sets[new_id].paths
        if holders:
            return f"their new id, {new_id}, is taken by {holders[0]}. Rename that one, or them."

        for old_id in twin_set.new_ids:
            for path in self.paths_by_id[old_id]:
                if path not in twin_set.paths:
                    return f"{path} also has the id {old_id}. Rename or delete it."
        return None

    def _find_overlap(self, twin_set: TwinSet) -> str | None:
        """Describe a classifier that two of the twins have a body for, such as `ios-ipad`."""
        if twin_set.is_merged:
            return None
        winner = self._lineage.winner
        for one, other in combinations(twin_set.twins, 2):
            for key in [*one.bodies, *other.bodies]:
                if winner(one.bodies, key) and winner(other.bodies, key):
                    return f"two of them serve {key}. Remove it from one."
        return None

    def _report_other_settings(self, first: KeyedFile, other: KeyedFile) -> None:
        """Add a conflict that names the settings in which two would-be twins differ."""
        ours = _read_settings(first)
        theirs = _read_settings(other)
        differing = []
        for key in ours | theirs:
            if ours.get(key) != theirs.get(key):
                differing.append(f"`{key}`")
        self._report([other, first], f"they differ in {', '.join(differing)}. Make them agree.")

    def _report(self, twins: Sequence[KeyedFile], cause: str) -> None:
        """Add a conflict at the first file. A twin with the same id is named by its file."""
        first, *others = twins
        names = []
        for other in others:
            if other.id == first.id:
                names.append(other.document.name)
            else:
                names.append(other.id)
        self.conflicts.append(_report_conflict(first, names, cause))


def report_flat_twins(edges: Iterable[KeyedFile], lineage: Lineage) -> list[Finding]:
    """Return a finding for the edges that would be twins, if their bodies had not stayed flat."""
    words = list_platform_words(PLATFORMS, lineage)

    def identify(edge: KeyedFile) -> Hashable:
        return edge.kind, remove_word(edge.id, words), _spell_ends(edge)

    cause = (
        "a flat file has room for one body. "
        "--keyed-bodies joins them as a script, in a trailmap that has a `target`."
    )
    flat = [edge for edge in edges if edge.id and edge.document.data.get("tools")]
    findings = []
    for first, *others in group_by(flat, identify).values():
        names = [other.id for other in others if other.id != first.id]
        if names:
            findings.append(_report_conflict(first, names, cause))
    return findings


def mentions_any(content: bytes, old_ids: OldIds) -> bool:
    """Return whether a file names one of the ids anywhere in its text."""
    return any(old_ids.review("", content.decode(errors="replace")))


def _report_conflict(file: KeyedFile, other_names: Sequence[str], cause: str) -> Finding:
    message = f"{file.id} is not merged with {', '.join(other_names)}: {cause}"
    return file.id_node.finding("twin-conflict", message)


def _collect_families(files: Iterable[KeyedFile], lineage: Lineage) -> set[str]:
    """Return the broadest ancestor of each of the files' classifiers: `ios` for `ios-ipad`."""
    families = set()
    for file in files:
        for key in file.bodies:
            families.add(lineage.chain(key)[-1])
    return families


def _read_settings(file: KeyedFile) -> dict[str, Any]:
    """Return what a merged file can say only once for all its bodies, such as `parameters`."""
    settings = {}
    for node in file.header:
        is_setting = node.key not in WAYPOINT_HEADER_KEYS and node.key not in ENDS_KEYS
        if is_setting and node.data:
            settings[node.key or ""] = node.data
    return settings


def _spell_settings(file: KeyedFile) -> str:
    """Return a text that is equal for two files if their settings are."""
    return json.dumps(_read_settings(file), sort_keys=True)


def _spell_ends(file: KeyedFile) -> str:
    """Return a text that is equal for two edges if their ends are. Empty values do not count."""
    if file.is_waypoint:
        return ""
    blocks = []
    for key in ENDS_KEYS:
        block = file.document.data.get(key)
        if isinstance(block, dict):
            block = {name: value for name, value in block.items() if value}
        blocks.append(block)
    return json.dumps(blocks, sort_keys=True)


# Resuming: an interrupted run leaves old twins beside the file that they became.


@dataclass
class ResumedEdges:
    """All the edges, with the calls of each leftover twin renamed as in its merged file."""

    edges: list[KeyedFile] = field(default_factory=list)
    new_ids: dict[str, str] = field(default_factory=dict)  # of the tools that they called


def is_merged_into(twin: KeyedFile, merged: KeyedFile) -> bool:
    """Return whether `merged` has the twin's bodies, comments and description already."""
    if len(twin.bodies) >= len(merged.bodies):
        return False
    # A comment may have gained a label, and a description may have become a comment.
    texts = [comment.text.lstrip("# ") for comment in twin.document.source.comments]
    if description := twin.document.root.get("description"):
        texts += description.value_text().split()
    has_every_text = all(text in merged.document.text for text in texts)
    has_every_body = all(_read_body(merged, key) == _read_body(twin, key) for key in twin.bodies)
    return has_every_text and has_every_body


def resume_edges(edges: Sequence[KeyedFile], lineage: Lineage) -> ResumedEdges:
    """Rename the calls in each leftover twin, as they are renamed in its merged file.

    A leftover `shop_ios_pay` may call `shop_ios_openCart`, whose file is deleted already. Only
    the merged `shop_pay` still tells that this is now `shop_openCart`.
    """
    merged_by_id = {}
    for edge in edges:
        if edge.is_keyed and len(edge.bodies) > 1:
            merged_by_id[edge.id] = edge

    resumed = ResumedEdges()
    for edge in edges:
        merged = None
        if edge.is_keyed:
            merged = merged_by_id.get(find_shared_id(edge, lineage))
        if merged and edge.bodies.keys() < merged.bodies.keys():
            new_ids = _infer_new_ids(edge, merged, lineage)
            edge = read_keyed_file(rename_tools(edge.document, new_ids))
            if is_merged_into(edge, merged):
                resumed.new_ids.update(new_ids)
        resumed.edges.append(edge)
    return resumed


def _infer_new_ids(twin: KeyedFile, merged: KeyedFile, lineage: Lineage) -> dict[str, str]:
    """Return the new id of each tool that the twin calls under its old one."""
    words = list_platform_words(merged.bodies, lineage)
    merged_names = _collect_names(merged)
    new_ids = {}
    for old in _collect_names(twin) - merged_names:
        new = remove_word(old, words)
        if new in merged_names:
            new_ids[old] = new
    return new_ids


def _collect_names(edge: KeyedFile) -> set[str]:
    """Return every word in an edge's bodies that could be the name of a tool."""
    names = set()
    for body in edge.bodies.values():
        names.update(_NAME.findall(str(body.data)))
    return names


def _read_body(file: KeyedFile, classifier: str) -> Any:
    """Return a body's data. A block has the root's route, unless it has its own."""
    root = file.document.data
    body = root.get(classifier)
    if isinstance(body, dict):
        return {"route": root.get("route"), **body}
    return body
