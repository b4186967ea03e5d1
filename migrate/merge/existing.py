"""Merge legacy files into the `trail.yaml` that their directory already has.

That file takes part in the merge as one more track. `amend.py` then writes the result as edits.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.ledger import Ledger
from migrate.lineage import GENERIC_NAMES, UNIFIED_NAME, Lineage, stem_of
from migrate.merge.amend import amend_trail, has_keys_beside_driver
from migrate.merge.bundle import Emitted, read_tracks, summarize_devices
from migrate.merge.combine import ExistingBodies, MergedTrail, combine
from migrate.merge.config import setting_value
from migrate.merge.devices import read_setting_body
from migrate.merge.roster import Roster, build_roster
from migrate.model import phrases
from migrate.model.trail import Step, Trail, driver_of
from migrate.pairing.track import Body, Track
from migrate.source import Document, Node

# `devices` and `skip` are merged by classifier. The others do nothing in a unified trail, so they
# must not be taken for the legacy settings of the same name.
_NOT_MERGED_AS_CONFIG = ("devices", "skip", "driver", "platform", "source")


def merge_into(
    trail: Trail,
    declared: Collection[str],
    documents: Sequence[Document],
    staying: Collection[str],
    ledger: Ledger,
    already_merged: Collection[str] = (),
) -> Emitted:
    """Edit `trail` so that it serves the devices of the legacy `documents` too. Raises Refusal.

    `declared` are devices that it must serve although no key may name them. `staying` are the names
    of the files that stay. `already_merged` are those of the legacy files that it holds already,
    whose devices it must go on serving as it does.
    """
    options = ledger.options
    tracks, generic = read_tracks(documents, ledger, beside_unified=True)
    already_merged = set(already_merged).difference(GENERIC_NAMES)
    declared = {*declared, *map(stem_of, already_merged)}
    # The directory's files as they are before the merge, which decide what each device runs.
    names = {UNIFIED_NAME, *already_merged, *staying}
    names.update(track.name for track in tracks)

    served = []
    for key in options.lineage.broad_first({*trail.offering_keys, *declared}):
        if Lineage.file_run_by(names, key) in (UNIFIED_NAME, *already_merged):
            served.append(key)
    existing = _make_existing_track(trail, tuple(served), options)

    keys = {*trail.classifiers, *declared}
    roster = build_roster([existing, *tracks], options, keys, {*staying, *already_merged})
    heirs = _find_heirs(trail, roster, names, options)
    heirs += _find_known_devices(trail, names, options)
    roster = replace(roster, devices=roster.devices | dict.fromkeys(heirs, existing))

    merged = combine(roster, generic, _collect_bodies(trail, existing), ledger)
    _shield_from_other_entries(trail, merged, options.lineage)
    ledger.close()
    text = amend_trail(trail, existing, merged, ledger)
    return Emitted(text, devices=summarize_devices(merged, options.lineage))


def _make_existing_track(trail: Trail, served: tuple[str, ...], options: Options) -> Track:
    """Return the trail as a track of the merge. `served` are the devices that run it today.

    A unified step has no single `recording`, so the merge takes it for an unrecorded step, which
    keeps its text.
    """
    config = {key: node for key, node in trail.config.items() if key not in _NOT_MERGED_AS_CONFIG}
    track = Track(replace(trail, config=config), "existing", served)
    for step in trail.steps:
        step = replace(step, tool_names=_find_wording_tools(step, options))
        if step.is_trailhead:
            track.head = step
        else:
            track.steps.append(step)
    return track


def _find_wording_tools(step: Step, options: Options) -> tuple[tuple[str, ...], ...]:
    """Return the tools of each recording from which an earlier run generated the step's text.

    By these, a `- tools:` item of another device is found to be the same step.
    """
    names = []
    for recording in step.by_classifier.values():
        if recording.calls and phrases.is_generated(step.text, recording, options):
            names.append(recording.names)
    return tuple(names)


def _collect_bodies(trail: Trail, track: Track) -> ExistingBodies:
    """Return what the trail has under each classifier: recordings, drivers and skips."""
    recordings: dict[Step, dict[str, Body[Step]]] = {}
    for step in track.all_steps:
        recordings[step] = {}
        for key, recording in step.by_classifier.items():
            calls = None
            if step.recordable:
                calls = recording.calls
            recordings[step][key] = Body(calls, written=recording.node)
    drivers: dict[str, Body[Node]] = {}
    for key, entry in trail.devices.items():
        drivers[key] = Body(driver_of(entry) or None, written=entry)
    skips: dict[str, Body[Node]] = {}
    for key, entry in trail.skips.items():
        skips[key] = Body(setting_value(entry), written=entry)
    return ExistingBodies(recordings, drivers=drivers, skips=skips)


def _find_heirs(
    trail: Trail, roster: Roster, names: Collection[str], options: Options
) -> list[str]:
    """Return the devices that `trail` serves through a broader key, and a new key could reach.

    With `all` in the trail, two iOS files may not share the key `ios`: other iOS devices run `all`.
    """
    lineage = options.lineage
    candidates: list[str] = []
    for device in roster.devices:
        candidates += lineage.chain(device)
    candidates += sorted(trail.skips)
    candidates += options.devices

    keys = trail.offering_keys
    heirs = []
    for device in candidates:
        if lineage.winner(keys, device) and Lineage.file_run_by(names, device) == UNIFIED_NAME:
            heirs.append(device)
    return heirs


def _find_known_devices(trail: Trail, names: Collection[str], options: Options) -> list[str]:
    """Return the known devices that ran `trail`. Those with no key left each step to the LLM."""
    stems = [stem_of(name) for name in names if name not in GENERIC_NAMES]
    keys = trail.offering_keys
    devices = []
    for device in options.list_known_devices(stems, keys):
        is_offered = options.lineage.is_offered(keys, device)
        if is_offered and Lineage.file_run_by(names, device) == UNIFIED_NAME:
            devices.append(device)
    return devices


def _shield_from_other_entries(trail: Trail, merged: MergedTrail, lineage: Lineage) -> None:
    """Give a legacy file's device an entry in `devices` where it would gain another entry's keys.

    If its driver collapsed into `ios: {driver: X, locale: fr}`, it would start to run in French.
    """
    devices = merged.roster.devices
    for device in lineage.broad_first(devices):
        track = devices[device]
        key = lineage.winner(merged.drivers, device)
        if track.role == "existing" or key == lineage.winner(trail.devices, device):
            continue
        if key in trail.devices and has_keys_beside_driver(trail.devices[key]):
            merged.drivers[device] = read_setting_body(track, "driver") or Body(None)
