"""Give each finding its `result`: the place in the new file of the line that it is about.

A step or a call is followed along the proof's trace. What no device runs, such as a comment or
a title, is looked up by its text.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from migrate.conversion import kind_of
from migrate.findings import Finding, Location
from migrate.lineage import Lineage, stem_of
from migrate.proof.devices import KEYLESS
from migrate.proof.links import RunLinks, find_devices_that_ran
from migrate.proof.reader import Call, ReplayTrail, read_for_replay
from migrate.source import Document, Node, Place, line_start, mapping, node_at, sequence

_LABELS = re.compile(r"(\[[^\]]*\] )?(From .*?: )?")  # what a merge puts before a comment
_SEARCHES = 12  # past so many, an index of the whole file is the quicker way


def place_findings(
    findings: Iterable[Finding], old: Sequence[Document], new: Sequence[Document], lineage: Lineage
) -> list[Finding]:
    """Return the findings, with a `result` for those about a line of an old file that had none."""
    results = [_FileLines(document) for document in new]
    names = [document.name for document in old]
    followers = {file.path: _LineFollower(file, names, results, lineage) for file in old}
    placed = []
    for found in findings:
        if results and found.result is None and found.path in followers:
            placed.append(replace(found, result=followers[found.path].locate(found)))
        else:
            placed.append(found)
    return placed


def find_line_range(node: Node) -> range:
    """Return the numbers of a node's lines, from its key or first value to its end."""
    text = node.source.text
    start = node.start if node.key else node.raw.start_mark.index
    line_breaks = text.count("\n", line_start(text, start), node.end - 1)
    return range(node.line, node.line + line_breaks + 1)


class _FileLines:
    """A file whose lines can be looked up by their content."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._found: dict[str, list[int]] = {}

    @cached_property
    def lines(self) -> list[str]:
        return self.document.text.split("\n")

    @cached_property
    def trail(self) -> ReplayTrail:
        return read_for_replay(self.document)

    def find(self, content: str, *, as_comment: bool) -> list[int]:
        """Return the numbers of the comment lines, or of the others, that have this content."""
        if content not in self._found:
            self._found[content] = self._search(content)
        numbers = []
        for number in self._found[content]:
            if _is_comment(self.lines[number - 1]) == as_comment:
                numbers.append(number)
        return numbers

    def has_line(self, content: str) -> bool:
        return bool(self.find(content, as_comment=False) or self.find(content, as_comment=True))

    def _search(self, content: str) -> list[int]:
        if not content:
            return []
        if len(self._found) >= _SEARCHES:
            return self._index.get(content, [])
        numbers = []
        for number, line in enumerate(self.lines, 1):
            if content in line and content in _list_readings(line):
                numbers.append(number)
        return numbers

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for number, line in enumerate(self.lines, 1):
            for content in _list_readings(line):
                index[content].append(number)
        return index


class _LineFollower:
    """Follows the lines of one old file into the new files."""

    def __init__(
        self,
        document: Document,
        names: Sequence[str],
        results: Sequence[_FileLines],
        lineage: Lineage,
    ) -> None:
        self._document = document
        self._source = _FileLines(document)
        self._names = names  # of all the old files
        self._results = results
        self._lineage = lineage
        self._runs: dict[tuple[str, _FileLines], _Successors] = {}
        self._legacy_devices: dict[_FileLines, str] = {}

    def locate(self, found: Finding) -> Location:
        """Return the place that the finding's line has now."""
        line = min(max(found.line, 1), len(self._source.lines))
        result = self._choose_result(line)
        return Location(result.document.path, self._follow(line, found.code, result))

    def _follow(self, line: int, code: str, result: _FileLines) -> int:
        """Return the number that an old line has in `result`, for a finding with this code.

        A line that each file has once is found by its text. Any other is looked for in the step or
        call that took its place, and failing that among the lines with its text.
        """
        text = self._source.lines[line - 1]
        content = _read_content(text)
        as_comment = _is_comment(text) or code == "kept-as-comment"
        old_copies = self._source.find(content, as_comment=_is_comment(text))
        copies = result.find(content, as_comment=as_comment)
        # Another file's step may have the text that a reworded one lost.
        if len(copies) == len(old_copies) == 1 and code != "reworded":
            return copies[0]

        node = self._find_successor(line, result)
        if node is None:
            copies = copies or result.find(content, as_comment=not as_comment)
            if not copies:
                return self._find_section_line(line, result.document)
            # Equal lines keep their order, so the third old one is the third new one.
            return copies[min(bisect_left(old_copies, line), len(copies) - 1)]
        if as_comment and copies:
            return min(copies, key=lambda copy: abs(copy - node.line))
        below = bisect_left(copies, node.line)
        if below < len(copies) and copies[below] in find_line_range(node):
            return copies[below]
        return node.line

    def _choose_result(self, line: int) -> _FileLines:
        """Return the new file in which to look for a line.

        A split has several. The one named for a key around the line wins, and then one that has it.
        """
        if len(self._results) == 1:
            return self._results[0]
        keys = {node.key for node in _list_nodes_around(self._document.root, line)}
        content = _read_content(self._source.lines[line - 1])

        def rank(result: _FileLines) -> tuple[bool, bool]:
            path_words = re.split(r"[./]", result.document.path)
            return not keys.isdisjoint(path_words), result.has_line(content)

        return max(self._results, key=rank)

    def _find_section_line(self, line: int, result: Document) -> int:
        """Return the line of the innermost key around this one that the new file has too."""
        node, found = result.root, 1
        if sequence(result.data):
            node = node.children[0]
        for old in _list_nodes_around(self._document.root, line):
            if not old.key:
                continue
            inner = node.get(old.key)
            if inner is None:
                break
            node, found = inner, inner.line
        return found

    def _find_successor(self, line: int, result: _FileLines) -> Node | None:
        """Return the new call, or else the new step or body, that took the place of this line's."""
        if kind_of(self._document.name) != "trails":
            return _find_successor_in_edge(self._document, line, result.document)
        if trailhead := self._find_trailhead_for_opening_tools(line, result.document):
            return trailhead
        if line < self._first_step_line:
            return None
        device = self._find_device_at(line, result)
        if (device, result) not in self._runs:
            links = RunLinks(self._source.trail, result.trail, device, self._lineage)
            self._runs[device, result] = _Successors(self._source.trail, links)
        place = self._runs[device, result].find_place(line)
        if place is None:
            return None
        return _get_step_or_call(result.document, place)

    def _find_trailhead_for_opening_tools(self, line: int, result: Document) -> Node | None:
        """Return the new trailhead, if the line is the `- tools:` that its device's call came from.

        This is the commonest finding of all, so it is placed without following every step.
        """
        for index, item in enumerate(map(mapping, sequence(self._document.data))):
            if "config" in item:
                continue
            if "tools" not in item or node_at(self._document, (index, "tools")).line != line:
                return None
            trailhead = mapping(mapping(result.data).get("trailhead"))
            recordings = mapping(trailhead.get("recording"))
            if self._lineage.resolve(recordings, stem_of(self._document.name)):
                return result.root["trailhead"]
            return None
        return None

    @cached_property
    def _first_step_line(self) -> int:
        steps = self._source.trail.steps[:2]  # the trailhead runs first, but may stand last
        lines = [node_at(self._document, step.place).line for step in steps]
        return min(lines, default=len(self._source.lines) + 1)

    def _find_device_at(self, line: int, result: _FileLines) -> str:
        """Return a device that runs the line."""
        source = self._source.trail
        if source.is_legacy:
            if result not in self._legacy_devices:
                devices = find_devices_that_ran(source, self._names, result.trail, self._lineage)
                self._legacy_devices[result] = devices[0] if devices else KEYLESS
            return self._legacy_devices[result]
        if result.trail.is_legacy:
            return stem_of(result.document.name)
        # Below `trail` or `trailhead`, the first key but `recording` is the classifier.
        for node in _list_nodes_around(self._document.root, line)[1:]:
            if node.key and node.key != "recording":
                return node.key
        return KEYLESS


class _Successors:
    """Finds the place that a line of one device's old run has now."""

    def __init__(self, source: ReplayTrail, links: RunLinks) -> None:
        self._source = source
        self._old_steps = source.steps
        if not source.is_legacy:  # the trailhead may stand last
            self._old_steps = sorted(source.steps, key=lambda step: self._get_node(step.place).line)
        self._steps = links.steps
        # By the old step: the old and the new place of each of its calls.
        self._calls: dict[Place, list[tuple[Place, Place]]] = defaultdict(list)
        for was, now in links.actions:
            if isinstance(was.action, Call):
                self._calls[was.step].append((was.place, now.place))

    def find_place(self, line: int) -> Place | None:
        """Return the place of the new call, or else of the new step, for a line in an old one."""
        steps = self._old_steps
        begun = bisect_right(steps, line, key=lambda step: self._get_node(step.place).line)
        # A postcondition is a step inside the one before it, so that one may hold the line too.
        for step in reversed(steps[max(begun - 2, 0) : begun]):
            node = self._get_node(step.place)
            if line not in find_line_range(node):
                continue
            calls = self._calls[step.place]
            index = bisect_right(calls, line, key=lambda call: self._get_node(call[0]).line) - 1
            if line > node.line and index >= 0:
                old_place, new_place = calls[index]
                call = self._get_node(old_place)
                if call is not node and line in find_line_range(call):
                    return new_place
            return self._steps.get(step.place)
        return None

    def _get_node(self, place: Place) -> Node:
        return _get_step_or_call(self._source.document, place)


def _get_step_or_call(document: Document, place: Place) -> Node:
    node = node_at(document, place)
    # A unified trailhead has no list: its call stands right under the classifier.
    is_trailhead_call = place[0] == "trailhead" and len(place) > 1 and isinstance(place[-1], str)
    if is_trailhead_call and node.children:
        return node.children[0]
    return node


def _find_successor_in_edge(source: Document, line: int, result: Document) -> Node | None:
    """Return the new call or list for a line in an edge's list of calls.

    Of the new lists of that length, the one with the same key wins, and then the most alike.
    """
    around = _list_nodes_around(source.root, line)
    if not around or not isinstance(around[0].data, list):
        return None
    old = around[0]
    best, best_rank = None, (False, -1)
    for body in result.root.children:
        if not isinstance(body.data, list) or len(body.data) != len(old.data):
            continue
        if (body.key == "parameters") != (old.key == "parameters"):
            continue
        shared = sum(was == now for was, now in zip(old.data, body.data, strict=True))
        rank = (body.key == old.key, shared)
        if rank > best_rank:
            best, best_rank = body, rank
    if best is None or len(around) == 1:
        return best
    return best.children[_find_last_begun(old.children, line)]


def _list_nodes_around(node: Node, line: int) -> list[Node]:
    """Return the nodes that hold a line, from the outermost to the first key that starts on it."""
    nodes = []
    while (index := _find_last_begun(node.children, line)) >= 0:
        node = node.children[index]
        nodes.append(node)
        if node.key and node.line == line:
            break
    return nodes


def _find_last_begun(nodes: Sequence[Node], line: int) -> int:
    """Return the index of the last node that starts on or above the line, or -1."""
    return bisect_right(nodes, line, key=lambda node: node.line) - 1


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _read_content(line: str) -> str:
    """Return what moving a line leaves alone: not its indentation, dash or trailing comment."""
    content = line.strip().removeprefix("- ")
    if content.startswith("#"):
        return content.lstrip("# ")
    return content.partition(" #")[0].rstrip()


def _list_readings(line: str) -> set[str]:
    """Return the contents by which a line is found.

    A comment may be an author's with a label, or a line of YAML that had no place.
    """
    content = _read_content(line)
    if not _is_comment(line):
        return {content}
    unlabelled = _LABELS.sub("", content, count=1)
    return {content, unlabelled, _read_content(unlabelled)}
