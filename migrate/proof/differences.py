"""Tell how one device fares differently under a new trail: its offer, its run and its settings."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from migrate.conversion import Options
from migrate.findings import Aspect, Finding
from migrate.proof import platform
from migrate.proof.actions import Action, Call
from migrate.proof.devices import ServedDevice
from migrate.proof.explain import compare_runs, compare_values, failure, on, quote_value
from migrate.proof.reader import (
    RUN_SETTINGS,
    TRAILHEAD_TEXT,
    ReplayStep,
    ReplayTrail,
    Trace,
    actions_of,
)
from migrate.proof.upgrades import with_upgrades
from migrate.source.data import Place, normalize_text


class Deviation(NamedTuple):
    """One way in which a device fares differently."""

    what: str  # completes "On ios, "
    place: Place  # in the old file
    new_place: Place


class DeviceComparison:
    """Compares what one device ran with what it runs in `result`.

    `sources` are all the old files of the test.
    """

    def __init__(
        self,
        device: ServedDevice,
        result: ReplayTrail,
        options: Options,
        sources: Sequence[ReplayTrail] = (),
    ) -> None:
        self.device = device
        self.result = result
        self.options = options
        self.sources = sources
        lineage = options.lineage
        self.old_trace = device.source.trace(device.name, lineage)
        self.new_trace = result.trace(device.name, lineage)
        self.old_settings = device.source.settings(device.name, lineage)
        self.new_settings = result.settings(device.name, lineage)

    def deviations(self, excused: Collection[str] = ()) -> list[Deviation]:
        """Return each difference, except in the aspects and settings that are `excused`."""
        if self._is_named_only_to_be_skipped():
            return list(self._setting_changes({*excused, *RUN_SETTINGS}))
        found: list[Deviation] = []
        if Aspect.OFFER not in excused:
            found += self._offer_changes()
        if Aspect.RECORDING in excused:
            found += self._run_changes(self._trace_without_inherited())
        else:
            found += self._run_changes(self.new_trace)
        found += self._setting_changes(excused)
        return found

    def failure(self, deviation: Deviation, opening: str = "") -> Finding:
        """Return a deviation as a `verify-failed`. `opening` takes the place of "On ios"."""
        message = f"{opening or on(self.device.name)}, {deviation.what}."
        old, new = self.device.source.document, self.result.document
        return failure(old, deviation.place, message, new, deviation.new_place)

    def _is_named_only_to_be_skipped(self) -> bool:
        name, source, winner = self.device.name, self.device.source, self.options.lineage.winner
        if source.is_legacy or winner(source.offering_keys, name):
            return False
        return bool(winner(source.skips, name) and winner(self.result.skips, name))

    def _offer_changes(self) -> Iterator[Deviation]:
        own = self.device.platform(self.options)
        if own and not is_offered(self.result, own) and is_offered(self.device.source, own):
            what = (
                f"the trail is no longer offered: {self.result.name} names other platforms, "
                f"but not {own}. Declare it under `config.devices`"
            )
            yield Deviation(what, (), ("config", "devices"))

    def _setting_changes(self, excused: Collection[str]) -> Iterator[Deviation]:
        name, lineage = self.device.name, self.options.lineage
        for key in self.old_settings | self.new_settings:
            was, now = self.old_settings.get(key), self.new_settings.get(key)
            aspect = key
            if self.result.is_legacy and key.startswith("devices."):
                aspect = Aspect.LOCALE  # of a device's entry, a legacy file has only the driver
            if was == now or aspect in excused:
                continue
            change = compare_values(key.removeprefix("devices."), was, now)
            place = self.device.source.setting_place(key, name, lineage)
            new_place = self.result.setting_place(key, name, lineage) + change.place
            yield Deviation(change.text, place, new_place)

    def _run_changes(self, trace: Trace) -> Iterator[Deviation]:
        old, new = self.old_trace.actions, trace.actions
        if old != new:
            old = self._with_upgrades(old, new)
        if old == new:
            return
        new_places = self.result.action_places(trace, self.device.name, self.options.lineage)
        for change in compare_runs(old, new):
            place: Place = ()
            new_place: Place = ()
            where = "at the end, "
            if old:
                step = self.old_trace.steps[min(change.old, len(old) - 1)]
                place = step.place
                if change.old < len(old):
                    where = _say_where(step, change.what, change.is_addition)
            if new:
                new_place = new_places[min(change.new, len(new) - 1)] + change.within
            yield Deviation(where + change.what, place, new_place)

    def _with_upgrades(self, old: Sequence[Action], new: Sequence[Action]) -> list[Action]:
        result, options = self.result, self.options
        drivers = {
            key: normalize_text(entry.get("driver")) for key, entry in result.devices.items()
        }
        stated = self.device.platform(options)
        keys = result.offering_keys
        return with_upgrades(old, new, self.device.name, drivers, keys, options, stated)

    def _trace_without_inherited(self) -> Trace:
        """Return the new trace as if the device inherited nothing where it ran the LLM."""
        expected = self.old_trace.actions
        trace = Trace([], [])
        for step in self.result.steps:
            key = self.options.lineage.winner(step.recordings, self.device.name)
            at = len(trace.actions)
            ran_the_llm = step.prompt in expected[at : at + 1]
            if key is not None and ran_the_llm and self._is_inherited(step, key):
                key = None
            actions = actions_of(step, key)
            trace.actions.extend(actions)
            trace.steps.extend([step] * len(actions))
        return trace

    def _is_inherited(self, step: ReplayStep, key: str) -> bool:
        """Return whether the device's recording at a step is that of its family.

        It may stand under the device's own key, if it was upgraded for the device's own driver.
        """
        if self.result.is_legacy:
            return False
        if key != self.device.name:
            return True
        if self.options.lineage.winner(step.recordings.keys() - {key}, key) is None:
            return False
        own = step.recordings[key]
        for old in _recordings_in(self.sources):
            if len(old) == len(own) and old != own and self._with_upgrades(old, own) == own:
                return True
        return False


def is_offered(trail: ReplayTrail, to_platform: str | None) -> bool:
    """Return whether Trailblaze offers the trail to a platform. None is one that no key names."""
    named = platform.named_by(trail.offering_keys)
    return not named or to_platform in named


def _recordings_in(trails: Sequence[ReplayTrail]) -> Iterator[list[Call]]:
    for trail in trails:
        for step in trail.steps:
            yield from step.recordings.values()


def _say_where(step: ReplayStep, what: str, is_addition: bool) -> str:
    """Return the words that place a change at an old step, unless the change names the step."""
    name = quote_value(step.prompt.text)
    key = step.place[-1]
    if step.prompt.text in ("", TRAILHEAD_TEXT) and isinstance(key, str):
        name = f"the `{key}`"
        if key in ("tools", "maestro"):
            name += " item"
    if is_addition:
        return f"before {name}, "
    if name in what:
        return ""
    return f"at {name}, "
