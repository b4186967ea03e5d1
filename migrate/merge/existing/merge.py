"""Merge legacy files into the `trail.yaml` that their directory already has."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.ledger import Ledger
from migrate.lineage import GENERIC_NAMES, UNIFIED_NAME, Lineage, stem_of
from migrate.merge.bundle import Emitted, read_tracks, summary
from migrate.merge.combine import Written, combine
from migrate.merge.config import setting_value
from migrate.merge.existing.amend import amend
from migrate.merge.existing.device_entries import settle_entries
from migrate.merge.keys.roster import Roster
from migrate.model import phrases
from migrate.model.legacy import LegacyTrail
from migrate.model.recording import Recording
from migrate.model.step import Step
from migrate.model.unified import UnifiedStep, UnifiedTrail, driver_of
from migrate.pairing.track import Body, Track
from migrate.source import Document

_NOT_SHARED = ("devices", "skip", "driver", "platform", "source")


def merge_into(
    trail: UnifiedTrail,
    declared: Collection[str],
    documents: Sequence[Document],
    remaining: Collection[str],
    ledger: Ledger,
    held: Collection[str] = (),
) -> Emitted:
    """Edit `trail` so that it serves the devices of the legacy `documents` too.

    `declared` are devices that it must serve although no key may name them. `held` are the names
    of the legacy files that it holds already, whose devices it must go on serving as it does.
    """
    tracks, generic = read_tracks(documents, ledger, hidden=True)
    held = {name for name in held if name not in GENERIC_NAMES}
    declared = {*declared, *map(stem_of, held)}
    names = {UNIFIED_NAME, *held, *remaining, *(track.name for track in tracks)}
    offering = ledger.options.lineage.broad_first({*trail.offering_keys, *declared})
    served = tuple(k for k in offering if Lineage.file_run_by(names, k) in (UNIFIED_NAME, *held))
    config = {key: node for key, node in trail.config.items() if key not in _NOT_SHARED}
    existing = Track(LegacyTrail(trail.document, config=config), "existing", served)
    originals = {_as_step(step, ledger.options): step for step in trail.all_steps}
    existing.steps = list(originals)
    existing.head = existing.steps.pop(0) if trail.trailhead else None
    written = Written(
        {step: _bodies(original) for step, original in originals.items()},
        {
            "driver": {k: Body(driver_of(n) or None, written=n) for k, n in trail.devices.items()},
            "skip": {k: Body(setting_value(n), written=n) for k, n in trail.skips.items()},
        },
    )
    roster = Roster.of(
        [existing, *tracks], ledger.options, {*trail.classifiers, *declared}, {*remaining, *held}
    )
    roster = _with_heirs(roster, existing, trail, names, ledger.options)
    merged = combine(roster, generic, written, ledger)
    settle_entries(trail, merged, ledger.options.lineage)
    ledger.close()
    return Emitted(amend(trail, existing, merged, ledger), devices=summary(merged, ledger))


def _with_heirs(
    roster: Roster, existing: Track, trail: UnifiedTrail, names: Collection[str], options: Options
) -> Roster:
    """Add the devices that `trail` serves through a broader key, and that a new key could reach.

    With `all` in the trail, two iOS files may not share the key `ios`: other iOS devices run `all`.
    """
    lineage = options.lineage
    families = (name for device in roster.devices for name in lineage.chain(device))
    heirs = (
        name
        for name in (*families, *sorted(trail.skips), *options.devices)
        if lineage.winner(trail.offering_keys, name)
        and Lineage.file_run_by(names, name) == UNIFIED_NAME
    )
    return replace(roster, devices=roster.devices | dict.fromkeys(heirs, existing))


def _as_step(step: UnifiedStep, options: Options) -> Step:
    """A unified step as a step of the merge.

    It has no recording, so that like any step of the LLM's it keeps its prompt.
    """
    node = step.node
    generated = (
        tuple(name for name, _ in calls)
        for key, calls in step.calls.items()
        if calls and phrases.is_generated(step.text, Recording(step.bodies[key], calls), options)
    )
    return Step(
        node,
        "prompt",
        step.kind,
        step.text,
        wording=node[step.kind],
        tool_names=tuple(generated),
        unrecordable=None if step.recordable else node["recordable"],
        retries=node["maxRetries"] if step.budget else None,
    )


def _bodies(step: UnifiedStep) -> dict[str, Body[Step]]:
    """The step's bodies by classifier. `recordable: false` overrides every key."""
    return {
        key: Body(step.calls[key] if step.recordable else None, written=node)
        for key, node in step.bodies.items()
    }
