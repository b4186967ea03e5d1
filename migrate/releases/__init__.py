"""What each Trailblaze release loads. A new release is a row of `RELEASES`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Release:
    """A value of `--target`. Code asks for a capability, and never for a name."""

    name: str
    device_mappings: bool  # a `devices` entry may be a mapping, and so may lack a driver
    all_key: bool  # the classifier `all` ends every chain


# Oldest first.
RELEASES = (
    Release("2026.07", device_mappings=False, all_key=False),
    Release("2026.10", device_mappings=True, all_key=True),
)
TARGETS = {release.name: release for release in RELEASES}
