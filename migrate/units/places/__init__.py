"""Gives each finding its `result`: the place in the new file of the line that it is about."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from operator import eq

from migrate.conversion import kind_of
from migrate.findings import Finding, Location, Refusal
from migrate.lineage import Lineage, stem_of
from migrate.model.legacy import is_legacy
from migrate.source import Document, Node
from migrate.units.places.lines import content, copies, lines_of
from migrate.units.places.steps import OTHERS, DeviceStep, Link, devices_of, links, steps_of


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
    sources = {source.path: _Source(source, before, after, lineage) for source in before}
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
        lineage: Lineage,
    ) -> None:
        self._document, self._before, self._after = document, before, after
        self._lineage = lineage
        self._followed: dict[tuple[str, str], tuple[list[DeviceStep], list[Link]]] = {}
        self._steps: dict[str, list[DeviceStep]] = {}

    @cached_property
    def _lines(self) -> list[str]:
        return self._document.text.split("\n")

    def place(self, found: Finding) -> Location:
        line = min(max(found.line, 1), len(self._lines))
        said, result = content(self._lines[line - 1]), self._result(line)
        is_comment = found.code == "kept-as-comment" or self._lines[line - 1].lstrip()[:1] == "#"
        every = list(copies(said, result.text))
        alike = [copy.line for copy in every if copy.is_comment == is_comment]
        # Another file's step may have the text that a reworded one lost.
        if len(alike) == 1 and found.code != "reworded" and self._document.text.count(said) == 1:
            return Location(result.path, alike[0])
        try:
            node = self._successor(line, result)
        except Refusal:
            node = None
        if node and is_comment and alike:
            return Location(result.path, min(alike, key=lambda at: abs(at - node.line)))
        if node:
            inside = lines_of(node) if alike else range(0)
            return Location(result.path, next((at for at in alike if at in inside), node.line))
        candidates = alike or [copy.line for copy in every] or [self._section(line, result)]
        earlier = sum(copy.line < line for copy in copies(said, self._document.text))
        return Location(result.path, candidates[min(earlier, len(candidates) - 1)])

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
                any(copies(said, file.text)),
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
            return _in_body(_around(self._document.root, line), result)
        first = self._opening
        if first is None or line < first.line:
            return None
        if line == first.line and first.key == "tools" and (head := self._trailhead(result)):
            return head  # the commonest finding of all, placed without following every step
        device = self._device(line, result)
        if device not in self._steps:
            self._steps[device] = steps_of(self._document, device, self._lineage)
        old = self._steps[device]
        # A postcondition is a step inside the one before it.
        begun = [index for index, step in enumerate(old) if step.node.line <= line][-2:]
        index = next((at for at in reversed(begun) if line in lines_of(old[at].node)), None)
        if index is None:
            return None
        if (device, result.path) not in self._followed:
            steps = steps_of(result, device, self._lineage)
            self._followed[device, result.path] = steps, links(old, steps)
        new, followed = self._followed[device, result.path]
        own = [link for link in followed if link.old == index]
        if own and line > old[index].node.line:
            items = (item for item in old[index].items if item.source is self._document.source)
            call = next((at for at, item in enumerate(items) if line in lines_of(item)), None)
            for link in own:
                if link.old_call == call and link.new_call < len(new[link.new].items):
                    return new[link.new].items[link.new_call]
        return new[own[0].new].node if own else None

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
            return devices_of(self._document, self._before, result, self._lineage)[0]
        if is_legacy(result):
            return stem_of(result.name)
        keys = [node.key for node in _around(self._document.root, line) if node.key]
        return next((key for key in keys[1:] if key != "recording"), OTHERS)


def _around(node: Node, line: int) -> list[Node]:
    """The nodes that hold a line, from the outermost down to the first that starts on it."""
    nodes = []
    while begun := [child for child in node.children if child.line <= line]:
        node = begun[-1]
        nodes.append(node)
        if node.key and node.line == line:
            break
    return nodes


def _in_body(around: Sequence[Node], result: Document) -> Node | None:
    """For a line in an edge's list of calls: its place in the new list that is most like it."""
    if not around or not isinstance(calls := around[0].data, list):
        return None
    bodies = [
        body
        for body in result.root.children
        if isinstance(body.data, list) and len(body.data) == len(calls)
        if (body.key == "parameters") == (around[0].key == "parameters")
    ]
    if not bodies:
        return None
    body = max(bodies, key=lambda b: (b.key == around[0].key, sum(map(eq, b.data, calls))))
    return body.children[around[0].children.index(around[1])] if len(around) > 1 else body
