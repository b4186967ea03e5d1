"""Tell how one device fares differently under a new trail: its offer, settings and run."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from migrate.conversion import Options
from migrate.findings import Aspect, Finding
from migrate.lineage import Lineage
from migrate.proof import platform
from migrate.proof.actions import Action, Prompt
from migrate.proof.audience import Viewer
from migrate.proof.explain import failure, first_change, on, run_differences, shown, value_change
from migrate.proof.script import RUN_SETTINGS, TRAILHEAD_TEXT, Script, ScriptStep
from migrate.proof.upgrades import with_upgrades
from migrate.source.data import Place, words

Trace = tuple[list[Action], list[ScriptStep]]  # what a device does, and each step behind it
Leeway = Collection[str | int]  # the aspects, settings and steps that may differ


class Deviation(NamedTuple):
    what: str  # completes "On ios, "
    place: Place  # in the old file
    new_place: Place

    def failure(self, viewer: Viewer, result: Script, start: str = "") -> Finding:
        message = f"{start or on(viewer.device)}, {self.what}."
        return failure(viewer.source.document, self.place, message, result.document, self.new_place)


def differences(
    viewer: Viewer, result: Script, options: Options, leeway: Leeway = ()
) -> Iterator[Deviation]:
    """Each way in which the device fares differently, but for what `leeway` names."""
    if _is_only_skipped(viewer, result, options.lineage):
        leeway = {*leeway, *RUN_SETTINGS}
    else:
        if Aspect.OFFER not in leeway:
            yield from _offer_changes(viewer, result, options)
        yield from _run_changes(viewer, result, options, leeway)
    yield from _setting_changes(viewer, result, options.lineage, leeway)


def platform_of(viewer: Viewer, options: Options) -> str | None:
    """The device's platform. For a company's own classifier, its file may say it."""
    if found := platform.of_classifier(viewer.device, options):
        return found
    is_own = viewer.source.is_legacy and viewer.source.document.name.startswith(f"{viewer.stem}.")
    return platform.stated_in(viewer.source, options) if is_own else None


def is_offered(trail: Script, to: str | None) -> bool:
    named = platform.named_by(trail.offering_keys)
    return not named or to in named


def _offer_changes(viewer: Viewer, result: Script, options: Options) -> Iterator[Deviation]:
    own = platform_of(viewer, options)
    if own and not is_offered(result, own) and is_offered(viewer.source, own):
        what = (
            f"the trail is no longer offered: {result.document.name} names other platforms, "
            f"but not {own}. Declare it under `config.devices`"
        )
        yield Deviation(what, (), ("config", "devices"))


def _setting_changes(
    viewer: Viewer, result: Script, lineage: Lineage, waived: Leeway
) -> Iterator[Deviation]:
    device, source, _ = viewer
    old, new = source.settings(device, lineage), result.settings(device, lineage)
    if old == new:
        return
    for key in {**old, **new}:
        was, now = old.get(key), new.get(key)
        # A legacy file has no place for any key of a device's entry but the driver.
        aspect = Aspect.LOCALE if result.is_legacy and key.startswith("devices.") else key
        if aspect not in waived and was != now:
            place = (*result.setting_place(key, device, lineage), *first_change(was, now))
            what = value_change(key.removeprefix("devices."), was, now)
            yield Deviation(what, source.setting_place(key, device, lineage), place)


def _run_changes(
    viewer: Viewer, result: Script, options: Options, waived: Leeway
) -> Iterator[Deviation]:
    (device, source, _), lineage = viewer, options.lineage
    old, old_steps = run_of(source, device, lineage)
    new, new_steps = run_of(result, device, lineage, waived, old)
    if old != new:
        drivers = {key: words(entry.get("driver")) for key, entry in result.devices.items()}
        stated = platform_of(viewer, options)
        old = with_upgrades(old, new, device, drivers, result.offering_keys, options, stated)
    if old == new:
        return
    places = _places(result, device, lineage, (new, new_steps))
    for at, new_at, what, is_addition, within in run_differences(old, new):
        step = old_steps[min(at, len(old) - 1)] if old else None
        if not step or at == len(old):
            where = "at the end, "
        elif is_addition or _name(step) not in what:
            where = f"{'before' if is_addition else 'at'} {_name(step)}, "
        else:
            where = ""
        place = (*places[min(new_at, len(new) - 1)], *within) if new else ()
        yield Deviation(where + what, step.place if step else (), place)


def _is_only_skipped(viewer: Viewer, result: Script, lineage: Lineage) -> bool:
    """Whether the device is named only to be skipped, and so runs nothing."""
    device, source, _ = viewer
    if source.is_legacy:
        return False
    skipped = lineage.winner(source.skips, device) and lineage.winner(result.skips, device)
    return bool(skipped) and not lineage.winner(source.offering_keys, device)


def run_of(
    script: Script,
    device: str,
    lineage: Lineage,
    waived: Leeway = (),
    expected: Sequence[Action] = (),
) -> Trace:
    """What the device does.

    At a `waived` step, an inherited recording counts as the prompt that is `expected` there.
    """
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
            continue
        if step.condition:  # the LLM may run it in place of the recording
            kind = f"{step.prompt.kind} with recordable: {step.condition}"
            actions.append(step.prompt._replace(kind=kind))
            steps.append(step)
        actions += step.recordings[key]
        steps += [step] * len(step.recordings[key])
    return actions, steps


def _places(script: Script, device: str, lineage: Lineage, trace: Trace) -> list[Place]:
    """Where each action stands."""
    places: list[Place] = []
    last, index = None, 0
    for action, step in zip(*trace, strict=True):
        index, last = index if step is last else 0, step
        if isinstance(action, Prompt):
            places.append(step.place)
        else:
            key = lineage.winner(step.recordings, device) or device
            places.append(script.call_place(step, key, index))
            index += 1
    return places


def _name(step: ScriptStep) -> str:
    if step.prompt.text in ("", TRAILHEAD_TEXT) and isinstance(step.place[-1], str):
        return f"the `{step.place[-1]}`" + (
            " item" if step.place[-1] in ("tools", "maestro") else ""
        )
    return shown(step.prompt.text)
