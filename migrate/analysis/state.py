"""The five states in which a step, an edge or a waypoint can be for one device."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from migrate.model.recording import Recording

State = Literal["own", "inherited", "empty", "unrecordable", "missing"]
STATES: tuple[State, ...] = ("own", "inherited", "empty", "unrecordable", "missing")


class Cell(NamedTuple):
    """A state, and the key that won, if one did."""

    state: State
    key: str | None = None


def cell_of(
    bodies: Mapping[str, Recording], key: str | None, *, own: bool, recordable: bool
) -> Cell:
    """The state of a step or an edge on a device whose winning key is `key`.

    `recordable: false` comes first, because it overrides any recording, even `[]`.
    """
    if not recordable:
        return Cell("unrecordable")
    if key is None:
        return Cell("missing")
    if not bodies[key].calls:
        return Cell("empty", key)
    return Cell("own" if own else "inherited", key)
