"""Gives each finding its `result`: the place in the new file of the line that it is about."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from operator import eq

from migrate.conversion import kind_of
from migrate.findings import Finding, Location, Refusal
from migrate.lineage import Lineage, stem_of
from migrate.merge.places.lines import Lines, content, is_comment, last_begun, lines_of
from migrate.merge.places.steps import OTHERS, devices_of, steps_of
from migrate.merge.places.successors import Successors
from migrate.model.legacy import is_legacy
from migrate.source import Document, Node


def placed(
    findings: Iterable[Finding],
    before: Sequence[Document],
    after: Sequence[Document],
    lineage: Lineage,
) -> list[Finding]:
    """The findings, with a `result` for those about a line of `before` that had none."""
    findings = list(findings)
    if not findings or not after:
        return findings
    results = {result.path: Lines(result.text) for result in after}
    sources = {old.path: _Source(old, before, after, results, lineage) for old in before}
    return [
        replace(found, result=sources[found.path].place(found))
        if found.path in sources and found.result is None
        else found
        for found in findings
    ]


class _Source:
    """One old file, and what is known so far about where its steps went."""

    def __init__(
        self,
        document: Document,
        before: Sequence[Document],
        after: Sequence[Document],
        results: Mapping[str, Lines],
        lineage: Lineage,
    ) -> None:
        self._document, self._before, self._after = document, before, after
        self._own, self._results, self._lineage = Lines(document.text), results, lineage
        self._runs: dict[tuple[str, str], Successors] = {}
        self._devices: dict[str, str] = {}
        self._bodies: dict[tuple[Node, str], Node | None] = {}

    @cached_property
    def _lines(self) -> list[str]:
        return self._document.text.split("\n")

    def place(self, found: Finding) -> Location:
        line = min(max(found.line, 1), len(self._lines))
        said, result = content(self._lines[line - 1]), self._result(line)
        was_comment = is_comment(self._lines[line - 1])
        as_comment = was_comment or found.code == "kept-as-comment"
        own, copies = (
            self._own.copies(said).alike(was_comment),
            self._results[result.path].copies(said),
        )
        alike = copies.alike(as_comment)
        # Another file's step may have the text that a reworded one lost.
        if len(alike) == len(own) == 1 and found.code != "reworded":
            return Location(result.path, alike[0])
        try:
            node = self._successor(line, result)
        except Refusal:
            node = None
        if node is None:
            lines = alike or copies.alike(not as_comment) or [self._section(line, result)]
            return Location(result.path, lines[min(bisect_left(own, line), len(lines) - 1)])
        below = bisect_left(alike, node.line)
        if as_comment and alike:
            near = alike[max(below - 1, 0) : below + 1]
            return Location(result.path, min(near, key=lambda at: abs(at - node.line)))
        is_inside = below < len(alike) and alike[below] in lines_of(node)
        return Location(result.path, alike[below] if is_inside else node.line)

    def _result(self, line: int) -> Document:
        """Of the files of a split, the one for the key that the line is under, or that has it."""
        if len(self._after) == 1:
            return self._after[0]
        keys = {node.key for node in _around(self._document.root, line)}
        said = content(self._lines[line - 1])
        return max(
            self._after,
            key=lambda file: (
                not keys.isdisjoint(file.path.replace(".", "/").split("/")),
                any(self._results[file.path].copies(said)),
            ),
        )

    def _section(self, line: int, result: Document) -> int:
        """The line of the innermost key around this one that the new file has too."""
        node, found = result.root, 1
        if is_legacy(result) and node.children:
            node = node.children[0]
        for key in filter(None, (old.key for old in _around(self._document.root, line))):
            if not (inner := node.get(key)):
                break
            node, found = inner, inner.line
        return found

    def _successor(self, line: int, result: Document) -> Node | None:
        """The new call, or else the new step or body, that took the place of this line's."""
        if kind_of(self._document.name) != "trails":
            return self._in_body(line, result)
        first = self._opening
        if first is None or line < first.line:
            return None
        if line == first.line and first.key == "tools" and (head := self._trailhead(result)):
            return head  # the commonest finding of all, placed without following every step
        device = self._device(line, result)
        if (device, result.path) not in self._runs:
            old, new = (steps_of(file, device, self._lineage) for file in (self._document, result))
            self._runs[device, result.path] = Successors(old, new)
        return self._runs[device, result.path].at(line)

    def _in_body(self, line: int, result: Document) -> Node | None:
        """For a line in an edge's list of calls: its place in the new list that is most like it."""
        old, *inside = _around(self._document.root, line) or [self._document.root]
        if (old, result.path) not in self._bodies:
            self._bodies[old, result.path] = _most_alike(old, result)
        body = self._bodies[old, result.path]
        return body.children[last_begun(old.children, line)] if body and inside else body

    @cached_property
    def _opening(self) -> Node | None:
        """The first part of the file that is not its config."""
        root = self._document.root
        keys = (key for item in root.children for key in item.children[:1])
        parts = keys if is_legacy(self._document) else root.children
        return next((part for part in parts if part.key != "config"), None)

    def _trailhead(self, result: Document) -> Node | None:
        """The new trailhead, if it has the first call of the device that this file is named for."""
        head = result.root.get("trailhead")
        bodies = head.data.get("recording") if head and isinstance(head.data, dict) else None
        stem = stem_of(self._document.name)
        return head if isinstance(bodies, dict) and self._lineage.resolve(bodies, stem) else None

    def _device(self, line: int, result: Document) -> str:
        if is_legacy(self._document):
            if result.path not in self._devices:
                devices = devices_of(self._document, self._before, result, self._lineage)
                self._devices[result.path] = devices[0]
            return self._devices[result.path]
        if is_legacy(result):
            return stem_of(result.name)
        keys = [node.key for node in _around(self._document.root, line) if node.key]
        return next((key for key in keys[1:] if key != "recording"), OTHERS)


def _around(node: Node, line: int) -> list[Node]:
    """The nodes that hold a line, from the outermost down to the first that starts on it."""
    nodes = []
    while (index := last_begun(node.children, line)) >= 0:
        node = node.children[index]
        nodes.append(node)
        if node.key and node.line == line:
            break
    return nodes


def _most_alike(old: Node, result: Document) -> Node | None:
    """The list of the new file, as long as the old one, that has the most of its items."""
    bodies = [
        body
        for body in result.root.children
        if isinstance(body.data, list) and isinstance(old.data, list)
        if len(body.data) == len(old.data)
        and (body.key == "parameters") == (old.key == "parameters")
    ]
    return max(
        bodies, key=lambda b: (b.key == old.key, sum(map(eq, b.data, old.data))), default=None
    )
