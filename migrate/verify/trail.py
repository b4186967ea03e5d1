"""Prove that each device runs in the new trail what it ran in its old file."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from migrate.conversion import Options
from migrate.findings import Aspect, Finding, Waiver, permitted
from migrate.lineage import Lineage
from migrate.source import Document
from migrate.source.data import node_at
from migrate.verify import audience
from migrate.verify.actions import Action
from migrate.verify.audience import Viewer
from migrate.verify.explain import failure, on, run_differences, shown, value_change
from migrate.verify.script import TRAILHEAD_TEXT, Script, ScriptStep, read_script

Trace = tuple[list[Action], list[ScriptStep]]  # what a device does, and each step behind it
Leeway = Collection[str | int]  # the keys and steps of waivers


def check_trail(
    before: Sequence[Document],
    after: Document,
    *,
    bundle: bool,
    options: Options,
    platforms: Sequence[str] = (),
    waivers: Sequence[Waiver] = (),
    remaining: Sequence[str] = (),
) -> list[Finding]:
    """A `verify-failed` finding for each difference that no waiver covers.

    With `bundle`, `before` are the files of one directory, where those named in `remaining` stay.
    Otherwise it is one file, converted in place for the classifiers in `platforms`.
    """
    sources, result = [read_script(document) for document in before], read_script(after)
    if bundle:
        viewers = audience.of_bundle(sources, result.keys, options, platforms, remaining)
    else:
        viewers = audience.of_named(sources[0], result.keys, options, platforms)
    return list(changes(viewers, result, options, waivers))


def changes(
    viewers: Iterable[Viewer], result: Script, options: Options, waivers: Sequence[Waiver]
) -> Iterator[Finding]:
    """Each difference that no waiver covers."""
    unreal = {waiver.device for waiver in waivers if waiver.key == Aspect.EXISTENCE}
    real = (v for v in viewers if v.device in options.devices or unreal.isdisjoint(_names(v)))
    dropped = permitted(options.accept) & {Aspect.ELECTRON}
    lineage = options.lineage
    for viewer in audience.distinct(real, result, lineage):
        leeway = _leeway(viewer, waivers, lineage)
        yield from differences(viewer, result, lineage, {*leeway, *dropped})


def differences(
    viewer: Viewer, result: Script, lineage: Lineage, leeway: Leeway = ()
) -> list[Finding]:
    """How the device fares differently under `result`, but for what `leeway` names."""
    return [
        *(() if Aspect.OFFER in leeway else _offer_changes(viewer, result, lineage)),
        *_setting_changes(viewer, result, lineage, leeway),
        *_run_changes(viewer, result, lineage, leeway),
    ]


def _names(viewer: Viewer) -> tuple[str, str]:
    return viewer.device, viewer.stem


def _leeway(viewer: Viewer, waivers: Sequence[Waiver], lineage: Lineage) -> Iterator[str | int]:
    """A trail is offered to a whole platform, so one device's waiver of that covers them all."""
    for waiver in waivers:
        if waiver.key == Aspect.OFFER:
            if lineage.platform(waiver.device) == lineage.platform(viewer.device):
                yield Aspect.OFFER
        elif waiver.device in _names(viewer):
            yield from (what for what in (waiver.step, waiver.key) if what is not None)


def _offer_changes(viewer: Viewer, result: Script, lineage: Lineage) -> Iterator[Finding]:
    platform = lineage.platform(viewer.device)
    if not platform or result.is_offered_to(platform, lineage):
        return
    if viewer.source.is_offered_to(platform, lineage):
        message = (
            f"{on(viewer.device)}, the trail is no longer offered: {result.document.name} names "
            f"other platforms, but not {platform}. Declare it under `config.devices`."
        )
        yield failure(viewer.source.document, (), message)


def _setting_changes(
    viewer: Viewer, result: Script, lineage: Lineage, waived: Leeway
) -> Iterator[Finding]:
    device, source, _ = viewer
    old, new = source.settings(device, lineage), result.settings(device, lineage)
    if old == new:
        return
    for key in {**old, **new}:
        if key not in waived and old.get(key) != new.get(key):
            message = f"{on(device)}, {value_change(key, old.get(key), new.get(key))}."
            yield failure(source.document, (*source.config_place, key), message)


def _run_changes(
    viewer: Viewer, result: Script, lineage: Lineage, waived: Leeway
) -> Iterator[Finding]:
    device, source, _ = viewer
    if not source.is_legacy and _is_only_skipped(device, source, result, lineage):
        return
    old, old_steps = run_of(source, device, lineage)
    new, new_steps = run_of(result, device, lineage, waived, old)
    if old == new:
        return
    for at, new_at, what, is_addition in run_differences(old, new):
        step = old_steps[min(at, len(old) - 1)] if old else None
        if not step or at == len(old):
            where = "at the end, "
        elif is_addition or _name(step) not in what:
            where = f"{'before' if is_addition else 'at'} {_name(step)}, "
        else:
            where = ""
        message = f"{on(device)}, {where}{what}."
        if new_at < len(new):
            line = node_at(result.document, new_steps[new_at].place).line
            message += f" See line {line} of {result.document.name}."
        yield failure(source.document, step.place if step else (), message)


def _is_only_skipped(device: str, source: Script, result: Script, lineage: Lineage) -> bool:
    """Such a device runs nothing, and padding a step for it would offer it the trail."""
    skipped = lineage.winner(source.skips, device) and lineage.winner(result.skips, device)
    return bool(skipped) and not lineage.winner(source.offering_keys, device)


def run_of(
    script: Script,
    device: str,
    lineage: Lineage,
    waived: Leeway = (),
    expected: Sequence[Action] = (),
) -> Trace:
    """At a `waived` step, an inherited recording counts as the prompt that is `expected` there."""
    actions: list[Action] = []
    steps: list[ScriptStep] = []
    for step in script.steps:
        key = lineage.winner(step.recordings, device)
        if key is None or (
            step.number in waived
            and key != device
            and step.prompt in expected[len(actions) : len(actions) + 1]
        ):
            actions.append(step.prompt)
            steps.append(step)
        else:
            actions += step.recordings[key]
            steps += [step] * len(step.recordings[key])
    return actions, steps


def _name(step: ScriptStep) -> str:
    if step.prompt.text in ("", TRAILHEAD_TEXT):
        return f"the `{step.place[-1]}`" + (
            " item" if step.place[-1] in ("tools", "maestro") else ""
        )
    return shown(step.prompt.text)
