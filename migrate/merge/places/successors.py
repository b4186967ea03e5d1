"""Finds the new step or call that took the place of a line in an old one."""

from __future__ import annotations

from collections import defaultdict

from migrate.merge.places.lines import last_begun, lines_of
from migrate.merge.places.steps import DeviceStep, Link, links
from migrate.source import Node


class Successors:
    """One device's old and new steps, and by old step where its calls went."""

    def __init__(self, old: list[DeviceStep], new: list[DeviceStep]) -> None:
        self._old, self._new = old, new
        self._nodes = [step.node for step in old]
        self._links: dict[int, dict[int, Link]] = defaultdict(dict)
        for link in links(old, new):
            self._links[link.old][link.old_call] = link

    def at(self, line: int) -> Node | None:
        """The new call, or else the new step, that took the place of this line's."""
        last = last_begun(self._nodes, line)
        # A postcondition is a step inside the one before it.
        around = (at for at in (last, last - 1) if at >= 0 and line in lines_of(self._nodes[at]))
        index = next(around, -1)
        if not (own := self._links.get(index)):
            return None
        step = self._old[index]
        items = step.items if line > step.node.line else []
        call = last_begun(items, line) if items and items[0].source is step.node.source else -1
        if (link := own.get(call)) and line in lines_of(items[call]):
            calls = self._new[link.new].items
            if link.new_call < len(calls):
                return calls[link.new_call]
        return self._new[next(iter(own.values())).new].node
