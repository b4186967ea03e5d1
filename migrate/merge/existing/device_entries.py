"""Keep what an existing `devices` entry has besides its driver, such as a `locale`.

A legacy file cannot set those keys, so it does not replace them, and its devices gain them.
"""

from __future__ import annotations

from migrate.lineage import Lineage
from migrate.merge.keys.devices import setting
from migrate.merge.merged import Merged
from migrate.model.unified import UnifiedTrail
from migrate.pairing.track import Body
from migrate.releases import Release
from migrate.source import Node


def settle_entries(trail: UnifiedTrail, merged: Merged, lineage: Lineage) -> None:
    """Give a file's device an entry of its own where it would gain another entry's keys."""
    old, devices = trail.devices, merged.roster.devices
    for device in lineage.broad_first(devices):
        track, key = devices[device], lineage.winner(merged.drivers, device)
        gains = key != lineage.winner(old, device) and other_keys(old.get(key or ""))
        if gains and track.role != "existing":
            merged.drivers[device] = setting(track, "driver") or Body(None)


def takes_mappings(trail: UnifiedTrail, release: Release) -> bool:
    """Whether a new entry is a mapping: the release asks for it, or the trail has one already."""
    return release.device_mappings or any(isinstance(n.data, dict) for n in trail.devices.values())


def other_keys(entry: Node | None) -> list[Node]:
    return [node for node in entry.children if node.key != "driver"] if entry else []
