"""Convert waypoints and edges. Each result is proved, and a refusal is a value.

A waypoint is a unit of its own. An edge is often saved once for each platform, as in
`shortcuts/android/open.shortcut.yaml` and `shortcuts/ios/open.shortcut.yaml`. Such copies are one
unit, and become one file.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from migrate.conversion import SEARCHED_FOLDERS, SUFFIXES, Conversion, OptionsFor, kind_of
from migrate.ledger import Ledger, convert_unit, report_internal_failure
from migrate.merge.flat.join import join_files
from migrate.merge.flat.keying import (
    Keying,
    comment_out_misplaced,
    key_edge,
    key_waypoint,
    plan_keying,
    report_keying,
)
from migrate.merge.proving import build_result, prove, read_back
from migrate.merge.upgrading import leave_alone, use_original_lines
from migrate.model.keyed import hoist_tool_keys, read_keyed_file
from migrate.proof import Circumstances, judge
from migrate.proof.places import place_findings
from migrate.schema import require_loading
from migrate.source import Content, Document, read_all, require_documents
from migrate.upgrade.document import Upgraded, upgrade_file

_MAX_STEM = 200  # leaves room for the suffix, since a file name has at most 255 bytes


def convert_waypoints(files: Mapping[str, Content], options_for: OptionsFor) -> list[Conversion]:
    """Return a conversion for each waypoint that is flat, or cannot be read."""

    def convert(unit: Conversion, ledger: Ledger) -> Conversion:
        return _convert_waypoint(_read(unit.path, files[unit.path]), unit, ledger)

    conversions = []
    for path in sorted(files):
        conversions += convert_unit("waypoints", path, [path], options_for, convert)
    return conversions


def convert_edges(files: Mapping[str, Content], options_for: OptionsFor) -> list[Conversion]:
    """Convert edges, and join the copies of each where they can be one file.

    `files` are the shortcuts and trailheads of one trailmap, else of one PATH.
    """
    return _EdgeConverter(files, options_for).convert_all()


def _read(path: str, content: Content) -> Document:
    """Parse one file. Raises Refusal if it cannot be read."""
    return require_documents(read_all({path: content}).values())[0]


def _convert_waypoint(document: Document, unit: Conversion, ledger: Ledger) -> Conversion:
    options = ledger.options
    waypoint = read_keyed_file(document)
    if not waypoint.is_legacy:
        return unit
    keying = plan_keying(waypoint, options)
    report_keying(keying, ledger)
    result = read_back(unit.path, key_waypoint(keying), [document], options)
    prove([document], result, options, Circumstances())
    ledger.findings[:] = place_findings(ledger.findings, [document], [result], options.lineage)
    return replace(unit, writes={result.path: document.saved(result.text)})


class _EdgeConverter:
    """Converts the edges of one trailmap. It reads them all first, to find the copies."""

    def __init__(self, files: Mapping[str, Content], options_for: OptionsFor) -> None:
        self._files = files
        self._options_for = options_for
        self._upgraded: dict[str, Upgraded] = {}  # by path
        self._edges: dict[str, Keying] = {}  # by path, and read from the upgraded text
        self._taken_paths = set(files)

    def convert_all(self) -> list[Conversion]:
        conversions = []
        for path in sorted(self._files):
            kind = kind_of(path) or "shortcuts"
            conversions += convert_unit(kind, path, [path], self._options_for, self._read_edge)
        conversions += self._warn_of_flat_copies()
        for copies in _group_copies(self._edges.values()):
            try:
                conversions += self._convert_copies(copies)
            except Exception as error:
                paths = [copy.path for copy in copies]
                conversions.append(report_internal_failure(copies[0].file.kind, paths, error))
        return conversions

    def _read_edge(self, unit: Conversion, ledger: Ledger) -> Conversion:
        """Read and upgrade one edge, and decide where its body goes. Raises Refusal."""
        options = ledger.options
        file = upgrade_file(_read(unit.path, self._files[unit.path]), options)
        self._upgraded[unit.path] = file
        with use_original_lines([file], ledger):
            # A flat copy can join a keyed file only if their headers have the same form.
            edge = read_keyed_file(hoist_tool_keys(read_keyed_file(file.document)))
            if options.keys_flat_edges:
                self._edges[unit.path] = plan_keying(edge, options)
            else:
                self._edges[unit.path] = Keying(edge)
        return unit

    def _warn_of_flat_copies(self) -> list[Conversion]:
        """Name the copies of an edge that are not joined, because their bodies stay flat."""
        warnings = []
        first_with_id: dict[str, str] = {}
        for path, keying in self._edges.items():
            edge = keying.file
            stays_flat = edge.is_legacy and not self._options_for(path).keys_flat_edges
            if not stays_flat or not edge.id:
                continue
            first = first_with_id.setdefault(edge.id, path)
            if first == path:
                continue
            message = (
                f"'{edge.id}' is also the id of {first}. Flat files cannot be joined, so give "
                "each platform's an id of its own, and call that in its trails."
            )
            found = self._upgraded[path].original.root["id"].finding("duplicate-id", message)
            warning = replace(found, severity="warning")
            warnings.append(Conversion(edge.kind, path, (path,), findings=(warning,)))
        return warnings

    def _convert_copies(self, copies: Sequence[Keying]) -> list[Conversion]:
        """Convert the copies of one edge: as one unit if they can be joined, else one by one."""
        first = copies[0]
        leftovers = [copy for copy in copies[1:] if self._is_left_over(copy, first)]
        others = [copy for copy in copies[1:] if copy not in leftovers]
        members = [first, *others]
        if others and any(member.new_keys for member in members):
            destination = _choose_destination(members, self._taken_paths)
            if destination is not None:
                return self._convert_unit(destination, members, leftovers)
        conversions = self._convert_unit(first.path, [first], leftovers)
        for other in others:
            conversions += self._convert_unit(other.path, [other], [])
        return conversions

    def _is_left_over(self, copy: Keying, keyed: Keying) -> bool:
        """Return whether the keyed file holds all of a flat copy, as after a killed run."""
        if keyed.new_keys or not copy.new_keys:
            return False
        if not set(copy.new_keys) <= set(keyed.classifiers):
            return False
        source = self._upgraded[copy.path].original
        result = keyed.file.document
        # The run that joined them may have upgraded calls, and the copy goes only if all is kept.
        options = replace(self._options_for(copy.path), upgrade=True, drop_unused=False)
        return not judge([source, result], [result], options).failures

    def _convert_unit(
        self, path: str, members: Sequence[Keying], leftovers: Sequence[Keying]
    ) -> list[Conversion]:
        """Write the members as the file at `path`. The leftovers are only deleted."""
        self._taken_paths.add(path)
        sources = [copy.path for copy in [*members, *leftovers]]

        def convert(unit: Conversion, ledger: Ledger) -> Conversion:
            deletes = tuple(source for source in sources if source != path)
            return self._write_and_prove(members, replace(unit, deletes=deletes), ledger)

        return convert_unit(members[0].file.kind, path, sources, self._options_for, convert)

    def _write_and_prove(
        self, members: Sequence[Keying], unit: Conversion, ledger: Ledger
    ) -> Conversion:
        """Return the unit with its proven text: keyed, only upgraded, or left as it is."""
        files = [self._upgraded[member.path] for member in members]
        if any(member.new_keys for member in members):
            with use_original_lines(files, ledger):
                text = _key_copies(members, ledger)
        elif files[0].edits:  # there is nothing to key, but calls were upgraded
            require_loading(files[0].original)
            text = files[0].document.text
        else:
            return leave_alone(unit, files[0], ledger)
        return build_result(unit, text, files, ledger, Circumstances())


def _key_copies(copies: Sequence[Keying], ledger: Ledger) -> str:
    """Return the first copy's text, with a body for each classifier of all the copies."""
    for copy in copies:
        report_keying(copy, ledger)
    first, *others = copies
    if not others:
        return key_edge(first)
    lineage = ledger.options.lineage
    added: list[str] = []
    for other in others:
        added += other.classifiers
    parts = [comment_out_misplaced(copy) for copy in copies]
    first_is_flat = bool(first.new_keys)
    joined = join_files(parts, lineage.broad_first(added), lineage, label_first=first_is_flat)
    ledger.findings += joined.findings
    return joined.text


def _group_copies(edges: Collection[Keying]) -> list[list[Keying]]:
    """Group the edges that have the same id and header. A keyed file leads its group."""
    groups: list[list[Keying]] = []
    groups_by_id: dict[tuple[str, str], list[list[Keying]]] = {}
    keyed_first = sorted(edges, key=lambda edge: (list(edge.new_keys), edge.path))
    for edge in keyed_first:
        if not edge.file.id or not edge.classifiers:
            groups.append([edge])
            continue
        namesakes = groups_by_id.setdefault((edge.file.kind, edge.file.id), [])
        for group in namesakes:
            if _read_header_values(group[0]) == _read_header_values(edge):
                group.append(edge)
                break
        else:
            namesakes.append([edge])
    for namesakes in groups_by_id.values():
        groups += namesakes
    return groups


def _read_header_values(edge: Keying) -> dict[str | None, object]:
    """Return the header's values, less the empty ones and those that become comments."""
    values = {}
    for node in edge.file.header:
        if node.data and node not in edge.misplaced:
            values[node.key] = node.data
    return values


def _choose_destination(copies: Sequence[Keying], taken: Collection[str]) -> str | None:
    """Return the path of the joined file, in the copies' nearest common directory.

    Returns None if two copies serve one classifier, or there is no free place that Trailblaze
    searches.
    """
    classifiers: list[str] = []
    for copy in copies:
        classifiers += copy.classifiers
    if len(classifiers) > len(set(classifiers)):
        return None

    edge = copies[0].file
    paths = [copy.path for copy in copies]
    directory = posixpath.commonpath([posixpath.dirname(path) for path in paths])
    below = set()  # the first step from there to each copy
    for path in paths:
        below.add(posixpath.relpath(path, directory or ".").partition("/")[0])
    # Copies in shop/shortcuts/ and shop/waypoints/ would meet in shop/, which is not searched.
    if below.issubset(SEARCHED_FOLDERS) or edge.kind in below:
        return None

    # The name that all the copies have is best. Otherwise the file is named for its id.
    names = []
    if len(set(map(posixpath.basename, paths))) == 1:
        names.append(edge.document.name)
    names.append(re.sub(r"[^\w-]", "_", edge.id)[:_MAX_STEM] + SUFFIXES[edge.kind])
    for name in names:
        path = posixpath.join(directory, name)
        if path in paths or path not in taken:
            return path
    return None
