"""Drivers and skips by classifier, and which platforms the result is offered to.

Trailblaze offers a unified trail only to the platforms that its keys name, or to every platform if
they name none. So a device that has no key of its own can lose the test to another one's key.
"""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.ledger import Ledger
from migrate.lineage import ALL, TRAIL_SUFFIX, USUAL_CLASSIFIERS, stem_of
from migrate.merge.config import ConfigEntry, find_config_node, setting_value
from migrate.merge.keys import ClassifierMap
from migrate.merge.roster import Roster
from migrate.model.platform import stated_platform, trail_platforms
from migrate.pairing.track import Body, Track
from migrate.phrasing import join_names
from migrate.releases import FIRST_WITH_DEVICE_MAPPINGS
from migrate.source import Node, text_of


def key_setting(
    name: str, roster: Roster, ledger: Ledger, existing: Mapping[str, Body[Node]]
) -> ClassifierMap[Node]:
    """Key the `driver` or `skip` of each file. `existing` is what a trail.yaml has already."""
    keyed: ClassifierMap[Node] = ClassifierMap(roster, ledger)
    own = {}
    for track in roster.tracks:
        if track.role != "existing":
            own[track] = read_setting_body(track, name)
    if existing or any(own.values()):
        keyed.place(own, existing)
        keyed.stop_leaks(name, find_config_node)
    return keyed


def read_setting_body(track: Track, name: str) -> Body[Node] | None:
    """Return a legacy file's `driver` or `skip`, or None if it has none."""
    node = track.trail.config.get(name)
    if node is None or not setting_value(node):
        return None
    return Body(setting_value(node), {track: node})


def declare_devices(
    drivers: dict[str, Body[Node]], recorded: Collection[str], roster: Roster, ledger: Ledger
) -> None:
    """Keep the trail on offer to each platform that had it, by adding to `drivers`, or report it.

    `recorded` are the keys of the recordings. Only a release with device mappings can declare a
    device without a driver, as `ios: {}`.
    """
    options = ledger.options
    lineage = options.lineage
    if options.release.device_mappings:
        keys = {*drivers, *recorded}
        for track in roster.tracks:
            for device in track.keys:
                if not lineage.winner(keys, device):
                    drivers[device] = Body(None)

    named = lineage.platforms_named({*drivers, *recorded})
    if not named:
        return
    handled = set(named)
    for device, track in roster.devices.items():
        platform = _find_platform(device, track, options)
        if platform in handled or _was_not_offered(device, track, options):
            continue
        if platform is None:
            _warn_of_unknown_platform(find_config_node(track), device, named, ledger)
            continue
        handled.add(platform)
        if options.release.device_mappings:
            # An entry of its own hides that of `all`, so it repeats it.
            inherited = lineage.resolve(drivers, platform) or Body(None)
            drivers[platform] = replace(inherited)
        else:
            report_undeclared(find_config_node(track), device, platform, named, ledger)


def report_undeclared(
    node: Node, device: str, platform: str, named: Collection[str], ledger: Ledger
) -> None:
    """Report that the trail is offered to the `named` platforms, and not to that of the device."""
    lineage = ledger.options.lineage
    use_later_release = f"use --target {FIRST_WITH_DEVICE_MAPPINGS.name}"
    if lineage.platforms_named([device]):
        lack = "has no recording and no driver"
        way_out = f"Give it a `driver`, {use_later_release}"
    else:
        lack = f"runs on {platform} but names no platform"
        file = platform + TRAIL_SUFFIX
        if lineage.platform(device):
            way_out = f"Rename this file to {file}, whose keys {device} inherits"
        else:
            way_out = f"Record {file} too"
        way_out += f", {use_later_release} to declare `{platform}: {{}}`"
    cause = f"{device} {lack}, so the trail would be offered only to {join_names(sorted(named))}."
    ledger.refuse_unless_accepted(node, "device-undeclared", cause, way_out, [device])


def _find_platform(device: str, track: Track, options: Options) -> str | None:
    """Return the device's platform: by its lineage, by its name, or by what its file shows."""
    lineage = options.lineage
    if platform := lineage.platform(device):
        return platform
    shown = list(lineage.platforms_named([device]))
    if not shown and track.role == "existing":
        # A key may be one segment of a device's name, as `ipad` is of ios-ipad.
        readers = [usual for usual in USUAL_CLASSIFIERS if device in lineage.device_chain(usual)]
        shown = list(lineage.platforms_named(readers))
    if not shown:
        shown = trail_platforms(track.trail, options.without_platform_flag())
    if len(shown) != 1:
        return None
    return lineage.platform(shown[0])


def _was_not_offered(device: str, track: Track, options: Options) -> bool:
    """Return whether this is a key of an existing trail.yaml that never brought it a platform.

    In a trail keyed by `android` and `kiosk`, only `android` decided who was offered it.
    """
    if track.role != "existing":
        return False
    if device == ALL:
        return True
    if options.lineage.platforms_named([device]):
        return False
    return bool(options.lineage.platforms_named(track.trail.offering_keys))


def _warn_of_unknown_platform(
    node: Node, device: str, named: Collection[str], ledger: Ledger
) -> None:
    message = (
        f"{device} names no platform, so the trail is offered only to {join_names(sorted(named))}. "
        f"Say what it runs on with --parent {shlex.quote(device)}=PLATFORM, to have that checked."
    )
    ledger.findings.append(replace(node.finding("device-undeclared", message), severity="warning"))


def keep_platforms(entries: Sequence[ConfigEntry], keys: Collection[str], ledger: Ledger) -> None:
    """Keep each file's `platform:` as a comment, unless one of the result's `keys` says the same.

    It is also kept if it has a comment that no other file has, which would make no sense alone.
    """
    for entry in entries:
        if entry.name == "platform":
            _keep_platform_values(entry, keys, ledger)


def _keep_platform_values(entry: ConfigEntry, keys: Collection[str], ledger: Ledger) -> None:
    options = ledger.options
    families: set[str] = set()
    for key in keys:
        families.update(options.lineage.chain(key))
    comment_counts = Counter(holder.node.comments for holder in entry.blanks)

    for holder in list(entry.blanks):
        track, node = holder
        stated = text_of(node).strip()
        platform = stated_platform(stated, options) or stated
        would_be_lost = bool(stated) and families.isdisjoint(options.lineage.chain(platform))
        has_own_comment = bool(node.comments) and comment_counts[node.comments] == 1
        if would_be_lost or has_own_comment:
            entry.blanks.remove(holder)
            entry.losers.append(holder)
        is_device_file = stem_of(track.name) in track.keys
        if would_be_lost and not is_device_file:
            message = f"Nothing in the result names this platform, so it is {ledger.fate}."
            ledger.warn(node, "kept-as-comment", f"{message} A `driver` would declare it.")
