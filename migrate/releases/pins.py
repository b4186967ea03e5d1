"""A repository's pins of Trailblaze, and the target that they call for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from migrate.findings import Finding


class Pin(NamedTuple):
    """A line that decides which Trailblaze is installed."""

    path: str
    line: int
    version: str | None  # such as `2026.07.21`; None for whichever is the newest


@dataclass(frozen=True)
class Pinning:
    """What a repository's pins mean for a run. Paths are relative to the run's root."""

    source: Pin | None = None  # the pin that chose the target; None if it was named, or is unset
    interim_release: str | None = None  # the pinned one, if it came between two targets
    errors: tuple[Finding, ...] = ()  # of pins that are too old, or that disagree
