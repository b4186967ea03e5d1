"""Drivers and skips by classifier, and which platforms the result is offered to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from migrate.findings import Aspect, Waiver
from migrate.ledger import Ledger, listed
from migrate.lineage import stem_of
from migrate.merge.config import Entry, setting_value
from migrate.merge.keys.keying import Keying
from migrate.merge.keys.roster import Roster
from migrate.merge.track import Body, Track
from migrate.model import shape
from migrate.model.platform import stated_platform
from migrate.source import Node


def key_setting(
    name: str, roster: Roster, ledger: Ledger, written: Mapping[str, Body[Node]]
) -> Keying[Node]:
    """The `driver` or `skip` of each file. `written` is what an existing trail.yaml has."""
    keying: Keying[Node] = Keying(roster, ledger)
    own = {track: setting(track, name) for track in roster.tracks if track.role != "existing"}
    if written or any(own.values()):
        keying.place(own, written)
        keying.stop_leaks(name, Waiver("", key=Aspect(name)), _config_node)
    else:
        keying.wanted = dict.fromkeys(roster.devices)
    return keying


def setting(track: Track, name: str) -> Body[Node] | None:
    node = track.trail.config.get(name)
    return Body(setting_value(node), [(track, node)]) if node and setting_value(node) else None


def declare(
    drivers: dict[str, Body[Node]], keys: Collection[str], roster: Roster, ledger: Ledger
) -> None:
    """Keep the trail on offer to each platform that had it. `keys` are those of the recordings."""
    lineage, offering = ledger.options.lineage, {*drivers, *keys}
    if ledger.options.release.device_mappings:
        for track in roster.tracks:
            for device in track.keys:
                if not lineage.winner(offering, device):
                    drivers[device] = Body(None)
        return
    named, told = lineage.platforms_named(offering), set()
    for device, track in roster.devices.items():
        platform = lineage.platform(device)
        if not platform and not lineage.winner(offering, device):
            stated = stated_platform(track.trail.setting("platform"), ledger.options)
            platform = stated and lineage.platform(stated)
        if named and platform and platform not in named and platform not in told:
            told.add(platform)
            undeclared(_config_node(track), device, named, ledger)


def undeclared(place: Node, device: str, named: Collection[str], ledger: Ledger) -> None:
    cause = (
        f"{device} has no recording and no driver, so the trail would be offered only to "
        f"{listed(sorted(named))}."
    )
    way_out = "Give it a `driver`, use --target 2026.10"
    ledger.object(place, "device-undeclared", cause, way_out, [Waiver(device, key=Aspect.OFFER)])


def keep_platforms(entries: Sequence[Entry], keys: Collection[str], ledger: Ledger) -> None:
    """A `platform` goes without a trace only if a key says the same, and no comment needs it."""
    options = ledger.options
    said = {name for key in keys for name in options.lineage.chain(key)}
    for entry in entries:
        blanks = list(entry.blanks) if entry.name == "platform" else []
        remarks = Counter(node.comments for _, node in blanks)
        for track, node in blanks:
            stated = shape.text(node).strip()
            platform = stated_platform(stated, options)
            unsaid = stated and said.isdisjoint(options.lineage.chain(platform or stated))
            if unsaid or (node.comments and remarks[node.comments] == 1):
                entry.blanks.remove((track, node))
                entry.losers.append((track, node))
            if unsaid and stem_of(track.name) not in track.keys:  # no device file
                message = f"Nothing in the result names this platform, so it is {ledger.fate}."
                ledger.warn(node, "kept-as-comment", f"{message} A `driver` would declare it.")


def _config_node(track: Track) -> Node:
    root = track.document.root
    return root.children[0] if root.children else root
