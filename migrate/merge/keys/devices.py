"""Drivers and skips by classifier, and which platforms the result is offered to."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.ledger import Ledger
from migrate.lineage import ALL, TRAIL_SUFFIX, stem_of
from migrate.merge.config import Entry, setting_value
from migrate.merge.keys.keying import Keying
from migrate.merge.keys.roster import Roster
from migrate.model import shape
from migrate.model.platform import stated_platform, trail_platforms
from migrate.model.unified import read_unified
from migrate.pairing.track import Body, Track
from migrate.phrasing import listed
from migrate.releases import FIRST_WITH_DEVICE_MAPPINGS
from migrate.source import Node


def key_setting(
    name: str, roster: Roster, ledger: Ledger, written: Mapping[str, Body[Node]]
) -> Keying[Node]:
    """The `driver` or `skip` of each file. `written` is what an existing trail.yaml has."""
    keying: Keying[Node] = Keying(roster, ledger)
    own = {track: setting(track, name) for track in roster.tracks if track.role != "existing"}
    if written or any(own.values()):
        keying.place(own, written)
        keying.stop_leaks(name, _config_node)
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
    options, offering = ledger.options, {*drivers, *keys}
    if options.release.device_mappings:
        own = (device for track in roster.tracks for device in track.keys)
        drivers |= {key: Body(None) for key in own if not options.lineage.winner(offering, key)}
    named = options.lineage.platforms_named({*drivers, *keys})
    served = set(named)
    for device, track in roster.devices.items() if named else ():
        platform = _platform(device, track, options)
        if platform in served or _was_passed_over(device, track, options):
            continue
        if platform is None:
            _doubt(_config_node(track), device, named, ledger)
            continue
        served.add(platform)
        if options.release.device_mappings:
            # An entry of its own hides that of `all`, so it repeats it.
            drivers[platform] = replace(options.lineage.resolve(drivers, platform) or Body(None))
        else:
            undeclared(_config_node(track), device, platform, named, ledger)


def undeclared(
    place: Node, device: str, platform: str, named: Collection[str], ledger: Ledger
) -> None:
    """Report that no key offers the trail to the device's `platform`."""
    lineage, later = ledger.options.lineage, f"use --target {FIRST_WITH_DEVICE_MAPPINGS.name}"
    if lineage.platforms_named([device]):
        cause, way_out = "has no recording and no driver", f"Give it a `driver`, {later}"
    else:
        cause, file = f"runs on {platform} but names no platform", platform + TRAIL_SUFFIX
        way_out = f"Record {file} too"
        if lineage.platform(device):
            way_out = f"Rename this file to {file}, whose keys {device} inherits"
        way_out += f", {later} to declare `{platform}: {{}}`"
    cause = f"{device} {cause}, so the trail would be offered only to {listed(sorted(named))}."
    ledger.refuse_unless_accepted(place, "device-undeclared", cause, way_out, [device])


def _platform(device: str, track: Track, options: Options) -> str | None:
    """By its lineage, or else by what its file shows."""
    lineage = options.lineage
    if known := lineage.platform(device):
        return known
    shown = lineage.platforms_named([device]) or trail_platforms(
        track.trail, replace(options, platform=None)
    )
    return lineage.platform(next(iter(shown))) if len(shown) == 1 else None


def _was_passed_over(device: str, track: Track, options: Options) -> bool:
    """Whether the trail.yaml that it ran already named platforms, and never through this key."""
    named = options.lineage.platforms_named
    return track.role == "existing" and (
        device == ALL
        or (not named([device]) and bool(named(read_unified(track.document).offering_keys)))
    )


def _doubt(place: Node, device: str, named: Collection[str], ledger: Ledger) -> None:
    message = (
        f"{device} names no platform, so the trail is offered only to {listed(sorted(named))}. "
        f"Say what it runs on with --parent {shlex.quote(device)}=PLATFORM, to have that checked."
    )
    ledger.findings.append(replace(place.finding("device-undeclared", message), severity="warning"))


def keep_platforms(entries: Sequence[Entry], keys: Collection[str], ledger: Ledger) -> None:
    """Keep each `platform` as a comment, unless a key says the same and no comment needs it."""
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
