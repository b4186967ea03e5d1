"""A merged trail, before it is text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from migrate.merge.config import Entry
from migrate.merge.keys.roster import Roster
from migrate.pairing.fallback import Unmatched
from migrate.pairing.track import Body, Row, Track
from migrate.source import Node


@dataclass(slots=True)
class Merged:
    tracks: Sequence[Track]  # the binding ones, then the generic files
    roster: Roster
    rows: list[Row]  # the trailhead first, if there is one
    unmatched: list[Unmatched]
    entries: list[Entry] = field(default_factory=list)
    drivers: dict[str, Body[Node]] = field(default_factory=dict)
    skips: dict[str, Body[Node]] = field(default_factory=dict)
    config_notes: list[str] = field(default_factory=list)  # comment lines that end `config`
    offering_keys: set[str] = field(default_factory=set)

    @property
    def keys(self) -> set[str]:
        return self.offering_keys | self.skips.keys()
