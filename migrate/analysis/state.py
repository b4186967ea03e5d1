"""The five states in which a step, an edge or a waypoint can be for one device."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from migrate.model.recording import Recording

# own           the device has a recording of its own
# inherited     it runs that of its family, or of `all`
# empty         its recording is `[]`, so it deliberately does nothing
# unrecordable  `recordable: false`, so the LLM always runs it
# missing       no recording reaches it
State = Literal["own", "inherited", "empty", "unrecordable", "missing"]
STATES: tuple[State, ...] = ("own", "inherited", "empty", "unrecordable", "missing")


class Cell(NamedTuple):
    """A state, and the key that won, if one did."""

    state: State
    key: str | None = None


def make_cell(
    recordings: Mapping[str, Recording], key: str | None, *, own: bool, recordable: bool
) -> Cell:
    """Return the state of a step or an edge on a device whose winning key is `key`."""
    if not recordable:  # this overrides any recording, even `[]`
        return Cell("unrecordable")
    if key is None:
        return Cell("missing")
    if not recordings[key].calls:
        return Cell("empty", key)
    if own:
        return Cell("own", key)
    return Cell("inherited", key)
