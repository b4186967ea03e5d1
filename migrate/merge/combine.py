"""Apply the merge rules, in their order, to the files of one trail. The result is not text yet."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from migrate.ledger import Ledger
from migrate.lineage import Lineage
from migrate.merge.config import ConfigEntry, merge_config
from migrate.merge.devices import declare_devices, keep_platforms, key_setting, read_setting_body
from migrate.merge.keys import ClassifierMap
from migrate.merge.roster import Roster
from migrate.model.trail import Step
from migrate.pairing import fallback
from migrate.pairing.align import align
from migrate.pairing.comparer import StepComparer
from migrate.pairing.doubts import report_doubts
from migrate.pairing.track import Body, Row, Track, list_holders
from migrate.pairing.trailhead import build_trailhead_row
from migrate.pairing.wording import choose_wording, report_wording
from migrate.phrasing import excerpt, join_names
from migrate.source import Node


@dataclass(frozen=True, slots=True)
class ExistingBodies:
    """What an existing trail.yaml has under its classifiers."""

    recordings: Mapping[Step, Mapping[str, Body[Step]]] = field(default_factory=dict)
    drivers: Mapping[str, Body[Node]] = field(default_factory=dict)
    skips: Mapping[str, Body[Node]] = field(default_factory=dict)


@dataclass(slots=True)
class MergedTrail:
    """A merged trail, before it is text."""

    tracks: Sequence[Track]  # the binding ones, then the files that no known device ran
    roster: Roster
    rows: list[Row]  # the trailhead first, if there is one
    unmatched: list[fallback.Unmatched]  # the generic files' steps that became no row
    entries: list[ConfigEntry] = field(default_factory=list)
    drivers: dict[str, Body[Node]] = field(default_factory=dict)
    skips: dict[str, Body[Node]] = field(default_factory=dict)
    config_notes: list[str] = field(default_factory=list)  # comment lines that end `config`


def combine(
    roster: Roster, generic: Sequence[Track], existing: ExistingBodies, ledger: Ledger
) -> MergedTrail:
    """Line up the files' steps, key their recordings, and merge their config.

    `generic` are the legacy files that no known device ran, in the order a device tries them.
    """
    comparer = StepComparer([*roster.tracks, *generic], ledger.options, existing.recordings)
    merged = _line_up_steps(roster, generic, comparer)
    open_keys = {track: _find_open_keys(track, merged, ledger) for track in generic}

    for row in merged.rows:
        choose_wording(row, roster.tracks, ledger.options)
        report_wording(row, ledger)
        _key_recordings(row, roster, existing, open_keys, ledger)

    merged.entries = merge_config(merged.tracks, roster, ledger)
    merged.drivers = _key_setting("driver", merged, existing.drivers, open_keys, ledger)
    merged.skips = _key_setting("skip", merged, existing.skips, open_keys, ledger)
    recorded: set[str] = set()
    for row in merged.rows:
        recorded.update(row.bodies)
    declare_devices(merged.drivers, recorded, roster, ledger)
    keep_platforms(merged.entries, {*recorded, *merged.drivers, *merged.skips}, ledger)

    _report_padding(merged, existing, ledger)
    doubted = report_doubts(merged.rows, roster.tracks, merged.unmatched, comparer, ledger)
    _report_unmatched(merged, doubted, ledger)
    _report_retired_items(merged, ledger)
    return merged


def _line_up_steps(roster: Roster, generic: Sequence[Track], comparer: StepComparer) -> MergedTrail:
    """Make rows of the devices' steps, and then attach the generic files' steps to them."""
    tracks = roster.tracks
    for lender in (*tracks, *generic):
        if lender.role != "fallback":
            continue
        for track in tracks:
            if track is not lender:
                fallback.lend_wording(lender, track, comparer)

    rows = []
    if trailhead := build_trailhead_row(tracks, comparer):
        rows.append(trailhead)
    rows += align(tracks, comparer)

    unmatched = []
    for track in generic:
        rest = fallback.attach(track, rows, comparer)
        has_own_steps = bool(rest) and track.role == "fallback"
        if has_own_steps and fallback.may_extend(track, rows, rest, tracks, comparer.options):
            rows = list(fallback.insert_unmatched(rows, rest))
        else:
            unmatched += rest
    return MergedTrail([*tracks, *generic], roster, rows, unmatched)


def _find_open_keys(track: Track, merged: MergedTrail, ledger: Ledger) -> tuple[str, ...]:
    """Return the keys under which a generic file's recordings, driver and skip may go.

    A trail with no key is offered to every platform, and one with keys only to those that they
    name. So if the device files need no key, blaze.yaml's recordings for `android` must not take
    the test from the iOS devices.
    """
    if track.role != "fallback":
        return ()
    lineage = ledger.options.lineage
    served = set()
    for device in merged.roster.devices:
        if platform := lineage.platform(device):
            served.add(platform)
    names_every_platform = served <= lineage.platforms_named(track.keys)
    can_declare_others = ledger.options.release.device_mappings
    if names_every_platform or can_declare_others or _has_keyed_devices(merged):
        return track.keys
    return ()


def _has_keyed_devices(merged: MergedTrail) -> bool:
    """Return whether some device's file has a driver, has a recording or needs padding."""
    for track in merged.roster.tracks:
        if read_setting_body(track, "driver"):
            return True
        for row in merged.rows:
            if track not in row.members or row.members[track].recording:
                return True
    return False


def _key_recordings(
    row: Row,
    roster: Roster,
    existing: ExistingBodies,
    open_keys: Mapping[Track, tuple[str, ...]],
    ledger: Ledger,
) -> None:
    """Fill `row.bodies` with each file's calls, and with `[]` for a file that lacks the step."""
    own: dict[Track, Body[Step] | None] = {}
    existing_bodies: Mapping[str, Body[Step]] = {}
    for track in roster.tracks:
        step = row.members.get(track)
        if step is None:
            own[track] = Body([])
        elif track.role == "existing":
            existing_bodies = existing.recordings[step]
        elif step.recording:
            own[track] = Body(step.recording.calls, {track: step})
        else:
            own[track] = None
    keyed: ClassifierMap[Step] = ClassifierMap(roster, ledger)
    keyed.place(own, existing_bodies)
    keyed.stop_leaks("recording", lambda track: row.members[track].node)

    for track, step in row.members.items():
        if track.binding or not step.recording:
            continue
        keys = open_keys[track]
        # A unified trailhead holds one call.
        too_long_for_trailhead = row.is_head and len(step.recording.calls) > 1
        if row.unrecordable or too_long_for_trailhead:
            keys = ()
        keyed.offer(Body(step.recording.calls, {track: step}), keys)

    row.bodies = keyed.finish()
    row.unplaced = keyed.unplaced
    row.notes = keyed.notes
    for body in row.unplaced:
        for track, step in body.sources.items():
            _report_unplaced("This recording", track, step.node, ledger)


def _key_setting(
    name: str,
    merged: MergedTrail,
    existing: Mapping[str, Body[Node]],
    open_keys: Mapping[Track, tuple[str, ...]],
    ledger: Ledger,
) -> dict[str, Body[Node]]:
    """Return `driver` or `skip` by classifier. What has no place is added to `merged.entries`."""
    keyed = key_setting(name, merged.roster, ledger, existing)
    for track, keys in open_keys.items():
        if body := read_setting_body(track, name):
            keyed.offer(body, keys)
    merged.config_notes += keyed.notes

    losers = []
    for unplaced in keyed.unplaced:
        losers += list_holders(unplaced.sources)
    if losers:
        merged.entries.append(ConfigEntry(name, losers=losers))
    for track, node in losers:
        _report_unplaced(f"This `{name}`", track, node, ledger)
    return keyed.finish()


def _report_unplaced(what: str, track: Track, node: Node, ledger: Ledger) -> None:
    if track.role == "hidden":
        reason = "no device ran this file."
    elif not track.keys:
        reason = "the file names no platform. Give it a `platform:`."
    else:
        reason = "under a key it would change another file's devices."
    ledger.warn(node, "kept-as-comment", f"{what} is {ledger.fate}, because {reason}")


def _report_padding(merged: MergedTrail, existing: ExistingBodies, ledger: Ledger) -> None:
    """Report each step that gets an empty recording for a device whose file lacked it."""
    for row in merged.rows:
        lacking = _find_padded_devices(row, merged.roster, existing, ledger.options.lineage)
        if not lacking:
            continue
        empty = "{}" if row.is_head else "[]"
        message = f"{excerpt(row.text)} gets `{empty}` for {join_names(lacking)}, which lacked it."
        first_step = next(iter(row.members.values()))
        ledger.warn(first_step.node, "padded-step", f"{message} Record it there if it should run.")


def _find_padded_devices(
    row: Row, roster: Roster, existing: ExistingBodies, lineage: Lineage
) -> list[str]:
    """Return the devices whose file lacks the step, unless a trail.yaml had `[]` for them."""
    existing_bodies: dict[str, Body[Step]] = {}
    for step in row.members.values():
        existing_bodies.update(existing.recordings.get(step, {}))
    devices = []
    for track in roster.tracks:
        if track in row.members:
            continue
        for device in track.keys:
            old = lineage.resolve(existing_bodies, device)
            was_padded = old is not None and not old.value
            if not was_padded:
                devices.append(device)
    return devices


def _report_unmatched(merged: MergedTrail, doubted: Collection[Step], ledger: Ledger) -> None:
    """Report the generic files' steps that became no row.

    A `doubted` step may be in the trail already, in other words, so nobody is told to add it.
    """
    for stretch in merged.unmatched:
        cause = "No device file has this step"
        if stretch.track.role == "hidden":
            cause = "No device ran this file, and no other has this step"
        message = f"{cause}, so it is {ledger.fate}."
        node = stretch.steps[0].node
        lost = [step for step in stretch.steps if step not in doubted]
        if lost:
            message += " Add it to the trail if it should run."
            node = lost[0].node
        ledger.warn(node, "kept-as-comment", message)


def _report_retired_items(merged: MergedTrail, ledger: Ledger) -> None:
    """Report each `postcondition` or `maestro` item that became a call of the result."""
    for row in merged.rows:
        unplaced: set[Track] = set()
        for body in row.unplaced:
            unplaced.update(body.sources)
        for track, step in row.members.items():
            if step.recording and (track.binding or track not in unplaced):
                _report_retired_step(step, ledger)


def _report_retired_step(step: Step, ledger: Ledger) -> None:
    """Report a part of a legacy trail that the unified format has only as a call."""
    if step.origin == "postcondition":
        message = (
            "`postcondition` is retired. It became a `verify:` step that calls assertWaypoint."
        )
        ledger.warn(step.node, "retired-tool", message)
    elif step.node.key == "maestro":
        message = "A `maestro` item is retired. It became a call of `mobile_maestro`."
        ledger.warn(step.node, "retired-tool", message)
