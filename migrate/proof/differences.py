"""Tell how one device fares differently under a new trail: its offer, its run and its settings."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from migrate.conversion import Options
from migrate.findings import ACCEPTABLE, Aspect, Finding, find_permitted_aspects
from migrate.lineage import GENERIC_NAMES
from migrate.proof import platform
from migrate.proof.comments import CommentIndex
from migrate.proof.devices import ServedDevice, is_unlisted_relative
from migrate.proof.explain import compare_runs, compare_values, failure, on, quote_value
from migrate.proof.reader import (
    RUN_SETTINGS,
    TRAILHEAD_TEXT,
    Action,
    Call,
    Prompt,
    ReplayStep,
    ReplayTrail,
    Trace,
    list_actions,
)
from migrate.proof.upgrades import apply_upgrades
from migrate.source.data import Place, mapping, normalize_text, sequence

_FILLED = "config-filled"
_LEAK = "lineage-leak"
_ABOUT_NAMED_DEVICES = (_LEAK, "device-undeclared")  # the other codes are about a whole file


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
        return apply_upgrades(old, new, self.device.name, drivers, keys, options, stated)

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
            actions = list_actions(step, key)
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
    named = platform.collect_from_keys(trail.offering_keys)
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


def judge_device(
    comparison: DeviceComparison, reported: Collection[Finding] | None
) -> list[Finding]:
    """Return the device's differences: failures, and then those that have a code of their own.

    `reported` is as in `Circumstances`.
    """
    device, options = comparison.device, comparison.options
    excused: set[str] = set()
    if comparison.result.is_legacy and not device.source.is_legacy:
        excused.add(Aspect.ELECTRON)  # no unified trail obeyed it, so `split` may leave it out
    if is_unlisted_relative(device.name, options):
        excused |= _excused_by(_LEAK, comparison)  # nobody runs what it would inherit

    left = comparison.deviations(excused)
    coded = []
    # A gain is `config-filled` whether or not that is accepted, so no other code may excuse it.
    for code in dict.fromkeys([_FILLED, *ACCEPTABLE]):
        if not left:
            break
        is_in_force = _is_in_force(code, device, options, reported)
        if code != _FILLED and not is_in_force:
            continue
        more = _excused_by(code, comparison)
        if more <= excused:
            continue
        excused |= more
        still_left = dict.fromkeys(comparison.deviations(excused))
        for deviation in left:
            if deviation not in still_left:
                coded.append(_with_code(comparison.failure(deviation), code, is_in_force))
        left = list(still_left)
    if gain := _tags_gained(comparison):
        is_in_force = _is_in_force(_FILLED, device, options, reported)
        coded.append(_with_code(comparison.failure(gain), _FILLED, is_in_force))
    return [*map(comparison.failure, left), *coded]


def _with_code(found: Finding, code: str, is_excused: bool) -> Finding:
    if is_excused:
        return replace(found, code=code, severity="warning")
    message = f"{found.message} If that is wanted, pass --accept {code}."
    return replace(found, code=code, message=message)


def _tags_gained(comparison: DeviceComparison) -> Deviation | None:
    """Return the tags that the device has from another device's file, if there are any."""
    if _tags_of(comparison.result) <= _tags_of(comparison.device.source):
        return None
    foreign = set()
    for source in comparison.sources:
        foreign |= _tags_of(source)
    for source in comparison.sources:
        # The tags of blaze.yaml or trail.yaml describe the whole test.
        if source is comparison.device.source or source.name in GENERIC_NAMES:
            foreign -= _tags_of(source)
    gained = sorted(foreign & _tags_of(comparison.result))
    if not gained:
        return None
    what = f"`tags` gain {', '.join(map(quote_value, gained))} from another device's file"
    place: Place = ("config", "tags")
    if comparison.device.source.is_legacy:
        place = (0, *place)
    return Deviation(what, place, ("config", "tags"))


def _tags_of(trail: ReplayTrail) -> set[str]:
    return set(map(normalize_text, sequence(trail.config.get("tags"))))


def _is_in_force(
    code: str, device: ServedDevice, options: Options, reported: Collection[Finding] | None
) -> bool:
    """Return whether a code may excuse differences on this device."""
    if code not in options.accept:
        return False
    if reported is None:
        return True
    return any(found.code == code and _is_about(found, device, options) for found in reported)


def _is_about(found: Finding, device: ServedDevice, options: Options) -> bool:
    """Return whether a finding names the device, or is about a setting of the file that it ran."""
    if found.code not in _ABOUT_NAMED_DEVICES and found.path == device.source.document.path:
        return True
    if device.name in found.devices or device.key in found.devices:
        return True
    if Aspect.OFFER not in find_permitted_aspects([found.code]):
        return False
    # A trail is offered to a whole platform, so such a finding is given once for all its devices.
    own = device.platform(options)
    return any(platform.infer_for_classifier(name, options) == own for name in found.devices)


def _excused_by(code: str, comparison: DeviceComparison) -> set[str]:
    """Return the aspects and settings in which the device may differ under this code."""
    if code == _FILLED:
        return _gained(comparison, [*RUN_SETTINGS, *_entry_settings(comparison)])
    return {
        aspect for aspect in find_permitted_aspects([code]) if _is_explained(aspect, comparison)
    }


def _is_explained(aspect: Aspect, comparison: DeviceComparison) -> bool:
    """Return whether a migration may have been forced to change this aspect as it did."""
    result = comparison.result
    if aspect == Aspect.ELECTRON:
        return aspect not in comparison.new_settings
    if aspect in RUN_SETTINGS:
        return _is_from_an_old_file(aspect, comparison)
    if aspect == Aspect.LOCALE:
        return result.is_legacy
    if aspect in (Aspect.DRIVER, Aspect.SKIP):
        # An accepted leak fills what the file lacked. It never outvotes what the file says.
        keys = result.devices if aspect == Aspect.DRIVER else result.skips
        return aspect not in comparison.old_settings and comparison.device.name not in keys
    return aspect in (Aspect.OFFER, Aspect.RECORDING)


def _entry_settings(comparison: DeviceComparison) -> list[str]:
    """Return the settings, such as a locale, that a legacy file's device has in trail.yaml."""
    if not comparison.device.source.is_legacy:
        return []
    return [key for key in comparison.new_settings if key.startswith("devices.")]


def _gained(comparison: DeviceComparison, keys: Collection[str]) -> set[str]:
    """Return those of the settings to which another old file has only added."""
    gained = set()
    for key in keys:
        was, now = comparison.old_settings.get(key), comparison.new_settings.get(key)
        if _is_from_an_old_file(key, comparison) and _only_adds(key, was, now):
            gained.add(key)
    return gained


def _is_from_an_old_file(key: str, comparison: DeviceComparison) -> bool:
    """Return whether an old file had the setting's new value. A mapping may unite several."""
    if key not in comparison.new_settings:
        return False
    value = comparison.new_settings[key]
    entries: list[tuple[str, Any]] = []
    for source in comparison.sources:
        written = source.settings(comparison.device.name, comparison.options.lineage).get(key)
        if written == value:
            return True
        entries += mapping(written).items()
    return isinstance(value, dict) and all(entry in entries for entry in value.items())


def _only_adds(key: str, old: Any, new: Any) -> bool:
    """Return whether a setting only gained. A new argument without a default breaks every run."""
    if not isinstance(new, dict) or not isinstance(old, dict | None):
        return old is None
    old = old or {}
    if key == "args":
        for name, declared in new.items():
            if name not in old and "default" not in mapping(declared):
                return False
    return all(entry in new.items() for entry in old.items())


def find_rewordings(comparison: DeviceComparison) -> list[Finding]:
    """Return a warning for each recording that stands under another text, kind or budget.

    Merging steps by their position does that, although the device replays the same calls.
    """
    old_steps, new_steps = comparison.old_trace.steps, comparison.new_trace.steps
    if len(old_steps) != len(new_steps):
        return []
    moved = []
    previous = None
    for was, now in zip(old_steps, new_steps, strict=True):
        # Only a step's first call counts: a trailhead's later ones move to a step of their own.
        if was is not previous and was.prompt != now.prompt:
            moved.append((was, now))
        previous = was
    if not moved:
        return []
    check = _WordingCheck(comparison)
    found: list[Finding] = []
    for was, now in moved:
        found += check.warnings(was, now)
    return found


class _WordingCheck:
    """Tells a careless change of a prompt from one that joining two files' steps forced.

    A step of another old file is a rival. What gave way to a rival is kept as a comment, or is
    dropped under `--drop-unused`.
    """

    def __init__(self, comparison: DeviceComparison) -> None:
        self._comparison = comparison
        self._comments = CommentIndex(comparison.result.document)
        self._rivals: set[Prompt] = set()
        for source in comparison.sources:
            if source is not comparison.device.source:
                self._rivals.update(step.prompt for step in source.steps)
        self._rival_texts = {rival.text for rival in self._rivals}
        self._rival_steps = {(rival.kind, rival.text) for rival in self._rivals}
        self._rival_budgets = {rival.max_retries for rival in self._rivals}
        # A rival that lost its text in a join may still have given the step its kind.
        lost_texts = self._rival_texts - {step.prompt.text for step in comparison.result.steps}
        lost_texts.discard("")
        self._rival_kinds = {rival.kind for rival in self._rivals if rival.text in lost_texts}

    def warnings(self, was: ReplayStep, now: ReplayStep) -> Iterator[Finding]:
        """Yield what is wrong with an old step's recording standing at a new step."""
        if change := self._text_change(was.prompt, now.prompt):
            advice = "With recordings off or self-heal on, the LLM gets that text."
            what = f"{change}. {advice} Check that it means the same."
            yield self._warning("reworded", what, was, now)
        if self._budget_changed(was.prompt, now.prompt):
            old, new = was.prompt.max_retries, now.prompt.max_retries
            change = compare_values("maxRetries", old or None, new or None).text
            advice = "It limits the LLM's attempts to heal the step."
            code = "value-lost" if old else "config-filled"
            yield self._warning(
                code, f"at {quote_value(now.prompt.text)}, {change}. {advice}", was, now
            )

    def _text_change(self, was: Prompt, now: Prompt) -> str | None:
        if was.text in ("", TRAILHEAD_TEXT):
            return None
        if was.text != now.text:
            if self._gave_way(was.text, to_a_rival=now.text in self._rival_texts):
                return None
            return (
                f"the recording of {quote_value(was.text)} now stands under {quote_value(now.text)}"
            )
        has_rivals_kind = now.kind in self._rival_kinds or (now.kind, now.text) in self._rival_steps
        if now.kind == was.kind or has_rivals_kind:
            return None
        return f"{quote_value(was.text)} was a `{was.kind}` and is a `{now.kind}`"

    def _budget_changed(self, was: Prompt, now: Prompt) -> bool:
        if was.max_retries == now.max_retries:
            return False
        is_a_rivals = now.max_retries in self._rival_budgets
        if not was.max_retries:
            return not is_a_rivals
        return not self._gave_way(f"maxRetries: {was.max_retries}", to_a_rival=is_a_rivals)

    def _gave_way(self, text: str, *, to_a_rival: bool) -> bool:
        return (self._comparison.options.drop_unused and to_a_rival) or text in self._comments

    def _warning(self, code: str, what: str, was: ReplayStep, now: ReplayStep) -> Finding:
        device, result = self._comparison.device, self._comparison.result
        message = f"{on(device.name)}, {what}"
        found = failure(device.source.document, was.place, message, result.document, now.place)
        return replace(found, code=code, severity="warning")
