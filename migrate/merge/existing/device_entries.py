"""Keep what an existing `devices` entry has besides its driver, such as a `locale`.

A legacy file cannot set those keys, so it does not replace them, and its devices gain them.
"""

from __future__ import annotations

from migrate.ledger import Ledger, listed
from migrate.merge.keys.devices import setting
from migrate.merge.merged import Merged
from migrate.merge.track import Body
from migrate.model.unified import UnifiedTrail
from migrate.releases import Release
from migrate.source import Node


def settle_entries(trail: UnifiedTrail, merged: Merged, ledger: Ledger) -> None:
    """A file's device gains only what the trail had for that device, and a warning says so."""
    lineage, old, devices = ledger.options.lineage, trail.devices, merged.roster.devices
    for device in lineage.broad_first(devices):
        track, key = devices[device], lineage.winner(merged.drivers, device)
        if track.role == "existing" or not other_keys(old.get(key or "")):
            continue
        if key != lineage.winner(old, device):
            key, merged.drivers[device] = device, setting(track, "driver") or Body(None)
        names = [f"`{n.key}`" for n in other_keys(old.get(key or "")) if n.key != "description"]
        if names:
            message = (
                f"This file has no {listed(names)}, so its devices take that of "
                f"{trail.document.name}. Check that it suits them."
            )
            ledger.warn(track.document.root, "config-filled", message)


def takes_mappings(trail: UnifiedTrail, release: Release) -> bool:
    """Whether a new entry is a mapping: the release asks for it, or the trail has one already."""
    return release.device_mappings or any(isinstance(n.data, dict) for n in trail.devices.values())


def other_keys(entry: Node | None) -> list[Node]:
    return [node for node in entry.children if node.key != "driver"] if entry else []
