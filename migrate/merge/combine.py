"""Apply the merge rules, in their order, to the tracks of one trail."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from migrate.ledger import Ledger
from migrate.merge.config import Entry, merge_config
from migrate.merge.keys import devices
from migrate.merge.keys.keying import Keying
from migrate.merge.keys.roster import Roster
from migrate.merge.merged import Merged
from migrate.model.step import Step
from migrate.pairing import fallback
from migrate.pairing.align import align
from migrate.pairing.comparer import StepComparer
from migrate.pairing.doubts import report_doubts
from migrate.pairing.track import Body, Row, Track
from migrate.pairing.trailhead import build_trailhead_row
from migrate.pairing.wording import choose_wording, report_wording
from migrate.phrasing import excerpt, listed
from migrate.source import Node
from migrate.upgrade import retired


@dataclass(frozen=True, slots=True)
class Written:
    """What an existing trail.yaml has under its classifiers."""

    bodies: Mapping[Step, Mapping[str, Body[Step]]] = field(default_factory=dict)
    settings: Mapping[str, Mapping[str, Body[Node]]] = field(default_factory=dict)


def combine(roster: Roster, generic: Sequence[Track], written: Written, ledger: Ledger) -> Merged:
    """Line up the files' steps, key them, and merge their config.

    `generic` are the legacy files that are named for no device, in the order a device tries.
    """
    comparer = StepComparer(ledger.options, written.bodies)
    merged = _steps(roster, generic, comparer)
    offering = _offering(generic, merged, ledger)
    for row in merged.rows:
        choose_wording(row, roster.tracks, ledger.options)
        report_wording(row, ledger)
        _key_row(row, merged, written, offering, ledger)
    merged.entries = merge_config(merged.tracks, roster, ledger)
    for name, bodies in (("driver", merged.drivers), ("skip", merged.skips)):
        keying = devices.key_setting(name, roster, ledger, written.settings.get(name, {}))
        for track in generic:
            if body := devices.setting(track, name):
                keying.offer(body, offering.get(track, ()))
        bodies |= keying.collapsed()
        merged.config_notes += keying.notes
        if losers := [source for body in keying.unplaced for source in body.sources]:
            merged.entries.append(Entry(name, losers=losers))
            for track, node in losers:
                ledger.warn(node, "kept-as-comment", _unplaced(f"This `{name}`", track, ledger))
    recorded = {key for row in merged.rows for key in row.bodies}
    devices.declare(merged.drivers, recorded, roster, ledger)
    merged.offering_keys = recorded | merged.drivers.keys()
    devices.keep_platforms(merged.entries, merged.keys, ledger)
    _report_padded(merged, ledger)
    asked = report_doubts(merged.rows, roster.tracks, merged.unmatched, comparer, ledger)
    _report_unmatched(merged, asked, ledger)
    return merged


def _unplaced(what: str, track: Track, ledger: Ledger) -> str:
    if track.role == "hidden":
        return f"{what} is {ledger.fate}, because no device ran this file."
    if not track.keys:
        return (
            f"{what} is {ledger.fate}, because the file names no platform. Give it a `platform:`."
        )
    return f"{what} is {ledger.fate}, because under a key it would change another file's devices."


def _steps(roster: Roster, generic: Sequence[Track], comparer: StepComparer) -> Merged:
    tracks = roster.tracks
    for track in tracks if generic and generic[0].role == "fallback" else ():
        fallback.lend_wording(generic[0], track, comparer)
    head = build_trailhead_row(tracks, comparer)
    rows = [head, *align(tracks, comparer)] if head else align(tracks, comparer)
    unmatched = []
    for track in generic:
        rest = fallback.attach(track, rows, comparer)
        own = rest and track.role == "fallback"
        if own and fallback.may_extend(track, rows, rest, tracks, comparer.options):
            rows = list(fallback.insert_unmatched(rows, rest))
        else:
            unmatched += rest
    return Merged([*tracks, *generic], roster, rows, unmatched)


def _offering(
    generic: Sequence[Track], merged: Merged, ledger: Ledger
) -> dict[Track, tuple[str, ...]]:
    """The keys open to the fallback. It may not be the one to take the test from a platform."""
    if not generic or generic[0].role != "fallback":
        return {}
    track, tracks, lineage = generic[0], merged.roster.tracks, ledger.options.lineage
    any_key = any(devices.setting(other, "driver") for other in tracks) or any(
        other not in row.members or row.members[other].recording
        for row in merged.rows
        for other in tracks
    )
    served = {lineage.platform(device) for device in merged.roster.devices} - {None}
    harmless = served <= lineage.platforms_named(track.keys)
    return (
        {track: track.keys} if any_key or harmless or ledger.options.release.device_mappings else {}
    )


def _key_row(
    row: Row,
    merged: Merged,
    written: Written,
    offering: Mapping[Track, tuple[str, ...]],
    ledger: Ledger,
) -> None:
    """Put each file's calls, or padding, under its classifiers."""
    own: dict[Track, Body[Step] | None] = {}
    existing: Mapping[str, Body[Step]] = {}
    for track in merged.roster.tracks:
        step = row.members.get(track)
        if step is None:
            own[track] = Body([])
        elif track.role == "existing":
            existing = written.bodies[step]
        else:
            own[track] = Body(step.recording.calls, [(track, step)]) if step.recording else None
    keying: Keying[Step] = Keying(merged.roster, ledger)
    keying.place(own, existing)
    keying.stop_leaks("recording", lambda track: row.members[track].node)
    for track, step in row.members.items():
        if step.recording and not track.binding:
            keys = () if row.unrecordable else offering.get(track, ())
            fits = not row.is_head or len(step.recording.calls) < 2
            keying.offer(Body(step.recording.calls, [(track, step)]), keys if fits else ())
    # The fallback's own step is there for the listed devices without a file: no `[]` may hide it.
    is_theirs = ledger.options.devices and not any(track.binding for track in row.members)
    row.bodies = keying.collapsed(merged.roster.without_file if is_theirs else ())
    row.unplaced, row.notes = keying.unplaced, keying.notes
    for body in row.unplaced:
        for track, step in body.sources:
            ledger.warn(step.node, "kept-as-comment", _unplaced("This recording", track, ledger))


def _report_padded(merged: Merged, ledger: Ledger) -> None:
    tracks = [track for track in merged.roster.tracks if track.keys]
    for row in merged.rows:
        if lacking := [key for track in tracks if track not in row.members for key in track.keys]:
            empty = "{}" if row.is_head else "[]"
            message = f"{excerpt(row.text)} gets `{empty}` for {listed(lacking)}, which lacked it."
            place = next(iter(row.members.values())).node
            ledger.warn(place, "padded-step", f"{message} Record it there if it should run.")


def _report_unmatched(merged: Merged, asked: Collection[Step], ledger: Ledger) -> None:
    """A step that was `asked` about may be in the trail already, so nobody is told to add it."""
    for stretch in merged.unmatched:
        cause = "No device file has this step"
        if stretch.track.role == "hidden":
            cause = "No device ran this file, and no other has this step"
        message = f"{cause}, so it is {ledger.fate}."
        if lost := [step for step in stretch.steps if step not in asked]:
            message += " Add it to the trail if it should run."
        ledger.warn((lost or stretch.steps)[0].node, "kept-as-comment", message)
    for row in merged.rows:
        for track, step in row.members.items():
            placed = track.binding or all(body.sources[0][1] is not step for body in row.unplaced)
            if step.recording and placed:
                retired.report_step(step, ledger)
