"""Which files are twins, and which of those must be left apart."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from migrate.findings import Finding
from migrate.lineage import PLATFORMS, Lineage
from migrate.twins.names import platform_words, without_word
from migrate.twins.twin import ENDS_KEYS, Twin


@dataclass(frozen=True)
class Pair:
    """Two or more twins. The first one's text is the start of the merged file."""

    id: str
    twins: Sequence[Twin]

    @property
    def renames(self) -> dict[str, str]:
        return {twin.id: self.id for twin in self.twins if twin.id != self.id}

    @property
    def is_merged(self) -> bool:
        first, *others = self.twins
        return first.id == self.id and all(map(first.holds, others))


@dataclass
class Matchmaker:
    """Pairs the files of one name space: waypoints, or edges.

    `holders` gives the files that define each id, twins or not. `obstacle` may object to a pair
    for a reason that lies outside its files.
    """

    lineage: Lineage
    holders: Mapping[str, Sequence[str]]
    obstacle: Callable[[Pair], str | None]
    pairs: list[Pair] = field(default_factory=list)
    conflicts: list[Finding] = field(default_factory=list)
    _given: dict[str, str] = field(default_factory=dict)

    @property
    def renames(self) -> dict[str, str]:
        return {old: new for pair in self.pairs for old, new in pair.renames.items()}

    def match(self, twins: Iterable[Twin]) -> None:
        """Pair the twins, and note those that conflict.

        Edges must have their endpoints renamed already.
        """
        keyed = (twin for twin in twins if twin.bodies and twin.id)
        for group in _grouped(keyed, lambda t: (t.kind, t.shared_id(self.lineage), _ends(t))):
            if not self._spans_platforms(group):
                continue
            first, *others = _grouped(group, lambda t: json.dumps(t.settings, sort_keys=True))
            for alike in others:
                self._differ(first[0], alike[0])
            for alike in filter(self._spans_platforms, (first, *others)):
                self._propose(alike)

    def _spans_platforms(self, twins: Sequence[Twin]) -> bool:
        families = {self.lineage.chain(key)[-1] for twin in twins for key in twin.bodies}
        return len(twins) > 1 and len(families) > 1

    def _propose(self, twins: Sequence[Twin]) -> None:
        new = twins[0].shared_id(self.lineage)
        order = sorted(twins, key=lambda t: (t.id != new, -len(t.bodies), min(t.bodies), t.path))
        pair = Pair(new, order)
        if cause := self._id_fault(pair) or self._overlap(pair) or self.obstacle(pair):
            self._leave([twin for twin in order if twin.id != new] + order, cause)
        else:
            self.pairs.append(pair)
            self._given[new] = order[0].path

    def _id_fault(self, pair: Pair) -> str | None:
        own = [twin.path for twin in pair.twins]
        if pair.twins[0].kind == "waypoints" and pair.renames and "/" not in pair.id:
            return f"their new id, '{pair.id}', would have too few parts. Add the app's name."
        # Beside a whole pair, a file with the new id is not their third twin but a namesake.
        welcome = own if len(pair.renames) < 2 or pair.is_merged else []
        others = [path for path in self.holders.get(pair.id, ()) if path not in welcome]
        if taken := self._given.get(pair.id) or next(iter(others), None):
            return f"their new id, {pair.id}, is taken by {taken}. Rename that one, or them."
        for old in pair.renames:
            if namesakes := [path for path in self.holders[old] if path not in own]:
                return f"{namesakes[0]} also has the id {old}. Rename or delete it."
        return None

    def _overlap(self, pair: Pair) -> str | None:
        for one, other in () if pair.is_merged else combinations(pair.twins, 2):
            for key in (*one.bodies, *other.bodies):
                if all(self.lineage.winner(twin.bodies, key) for twin in (one, other)):
                    return f"two of them serve {key}. Remove it from one."
        return None

    def _differ(self, one: Twin, other: Twin) -> None:
        mine, theirs = one.settings, other.settings
        keys = [f"`{key}`" for key in {**mine, **theirs} if mine.get(key) != theirs.get(key)]
        self._leave([other, one], f"they differ in {', '.join(keys)}. Make them agree.")

    def _leave(self, twins: Sequence[Twin], cause: str) -> None:
        first, *others = dict.fromkeys(twins)
        names = ", ".join(twin.document.name if twin.id == first.id else twin.id for twin in others)
        message = f"{first.id} is not merged with {names}: {cause}"
        self.conflicts.append(first.document.root["id"].finding("twin-conflict", message))


def flat_twins(edges: Iterable[Twin], lineage: Lineage) -> Iterator[Finding]:
    """Name the edges that would be twins, if their bodies had not stayed flat."""
    words = platform_words(PLATFORMS, lineage)
    flat = (edge for edge in edges if edge.id and edge.document.data.get("tools"))
    for first, *others in _grouped(flat, lambda e: (e.kind, without_word(e.id, words), _ends(e))):
        if names := ", ".join(twin.id for twin in others if twin.id != first.id):
            message = (
                f"{first.id} is not merged with {names}: a flat file has room for one body. "
                "--keyed-bodies would join them, but no release loads the result."
            )
            yield first.document.root["id"].finding("twin-conflict", message)


def _ends(twin: Twin) -> str:
    blocks = (twin.document.data.get(key) for key in ENDS_KEYS if twin.kind != "waypoints")
    filled = [{k: v for k, v in b.items() if v} if isinstance(b, dict) else b for b in blocks]
    return json.dumps(filled, sort_keys=True)


def _grouped(twins: Iterable[Twin], key: Callable[[Twin], Hashable]) -> list[list[Twin]]:
    groups = defaultdict(list)
    for twin in twins:
        groups[key(twin)].append(twin)
    return list(groups.values())
