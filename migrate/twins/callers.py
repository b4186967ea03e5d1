"""Who calls which tool, and the calls that merging two edges would send somewhere else."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from migrate.conversion import kind_of
from migrate.findings import Refusal
from migrate.lineage import ALL, Lineage, stem_of
from migrate.source import Document, Node, read
from migrate.twins.follow import calls_in
from migrate.twins.pairs import Pair

_NAME = re.compile(rb"[\w.-]+")


class _Caller(NamedTuple):
    path: str
    classifier: str  # the key that the call stands under, or the name of a legacy file


class Callers:
    """Finds the calls of the tools in `names`."""

    def __init__(self, files: Mapping[str, bytes], names: Collection[str]) -> None:
        self._by_tool: dict[str, list[_Caller]] = defaultdict(list)
        wanted = {word for name in names for word in _NAME.findall(name.encode())}
        for path, content in sorted(files.items()):
            if not wanted.isdisjoint(_NAME.findall(content)):
                with suppress(Refusal):  # convert has reported it
                    for tool, classifier in _calls(read(path, content)):
                        self._by_tool[tool].append(_Caller(path, classifier))

    def objection(self, pair: Pair, lineage: Lineage) -> str | None:
        """Why a call would run something else once these edges are one."""
        if all(twin.id != pair.id for twin in pair.twins):
            for caller in self._by_tool.get(pair.id, ()):
                return f"{caller.path} calls {pair.id}, which is another tool. Rename them."
        families = {twin: {lineage.chain(key)[-1] for key in twin.bodies} for twin in pair.twins}
        for twin, own in families.items():
            others = {ALL}.union(*families.values()) - own
            for path, classifier in self._by_tool.get(twin.id, ()) if twin.id != pair.id else ():
                if others.intersection(lineage.chain(classifier)):
                    return (
                        f"{path} calls {twin.id} for {classifier}, which would then run another "
                        "body. Call the platform's own there."
                    )
        return None


def _calls(document: Document) -> Iterator[tuple[str, str]]:
    bodies = list(_keyed_bodies(document))
    for call in calls_in(document.root):
        keys = (body.key for body in bodies if body.start <= call.start < body.end)
        yield call.key or "", next(keys, None) or stem_of(document.name)


def _keyed_bodies(document: Document) -> Iterator[Node]:
    root = document.root
    if kind_of(document.name) != "trails":
        yield from root.children
        return
    steps = root.get("trail")
    for step in (root.get("trailhead"), *(steps.children if steps else ())):
        recording = step and step.get("recording")
        yield from recording.children if recording else ()
