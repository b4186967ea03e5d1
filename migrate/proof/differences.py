"""Judge one device: compare its offer, its run and its settings under the old and the new trail.

`DeviceComparison` lists the differences. `judge_device` makes each an error, unless a rule or
`--accept` excuses it, and warns of a recording that now stands under another prompt.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from migrate.conversion import Options
from migrate.findings import ACCEPTABLE, Aspect, Finding, find_permitted_aspects
from migrate.lineage import GENERIC_NAMES
from migrate.proof import platform
from migrate.proof.comments import CommentIndex
from migrate.proof.devices import ServedDevice, is_unlisted_relative
from migrate.proof.explain import (
    compare_runs,
    compare_values,
    list_errors,
    make_failure,
    quote_value,
    say_on_device,
)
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

_CONFIG_FILLED = "config-filled"  # the device has a setting that only another device's file had
_LINEAGE_LEAK = "lineage-leak"  # the device inherits from its family what its own file lacked
_ABOUT_NAMED_DEVICES = (_LINEAGE_LEAK, "device-undeclared")  # the others are about a whole file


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
        self.old_settings = device.source.resolve_settings(device.name, lineage)
        self.new_settings = result.resolve_settings(device.name, lineage)

    def list_deviations(self, excused: Collection[str] = ()) -> list[Deviation]:
        """Return each difference, except in the aspects and settings that are `excused`.

        An `Aspect` of a setting equals that setting's key, so one collection holds both.
        """
        if self._is_named_only_to_be_skipped():
            return list(self._compare_settings({*excused, *RUN_SETTINGS}))
        found: list[Deviation] = []
        if Aspect.OFFER not in excused:
            found += self._compare_offer()
        if Aspect.RECORDING in excused:
            found += self._compare_run(self._trace_without_inherited())
        else:
            found += self._compare_run(self.new_trace)
        found += self._compare_settings(excused)
        return found

    def make_failure(self, deviation: Deviation, opening: str = "") -> Finding:
        """Return a deviation as a `verify-failed`. `opening` takes the place of "On ios"."""
        message = f"{opening or say_on_device(self.device.name)}, {deviation.what}."
        old, new = self.device.source.document, self.result.document
        return make_failure(old, deviation.place, message, new, deviation.new_place)

    def _is_named_only_to_be_skipped(self) -> bool:
        """Return whether the device was named only under `skip`, and is still skipped."""
        name, source, lineage = self.device.name, self.device.source, self.options.lineage
        if source.is_legacy or lineage.winner(source.offering_keys, name):
            return False
        return bool(lineage.winner(source.skips, name) and lineage.winner(self.result.skips, name))

    def _compare_offer(self) -> Iterator[Deviation]:
        own = self.device.find_platform(self.options)
        if own and not is_offered(self.result, own) and is_offered(self.device.source, own):
            what = (
                f"the trail is no longer offered: {self.result.name} names other platforms, "
                f"but not {own}. Declare it under `config.devices`"
            )
            yield Deviation(what, (), ("config", "devices"))

    def _compare_settings(self, excused: Collection[str]) -> Iterator[Deviation]:
        name, lineage = self.device.name, self.options.lineage
        for key in self.old_settings | self.new_settings:
            was, now = self.old_settings.get(key), self.new_settings.get(key)
            aspect = key
            if self.result.is_legacy and key.startswith("devices."):
                aspect = Aspect.LOCALE  # of a device's entry, a legacy file has only the driver
            if was == now or aspect in excused:
                continue
            change = compare_values(key.removeprefix("devices."), was, now)
            place = self.device.source.locate_setting(key, name, lineage)
            new_place = self.result.locate_setting(key, name, lineage) + change.place
            yield Deviation(change.text, place, new_place)

    def _compare_run(self, trace: Trace) -> Iterator[Deviation]:
        """Yield each way in which a new trace differs from the old one, apart from upgrades."""
        old, new = self.old_trace.actions, trace.actions
        if old != new:
            old = self._apply_upgrades(old, new)
        if old == new:
            return
        new_places = self.result.locate_actions(trace, self.device.name, self.options.lineage)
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

    def _apply_upgrades(self, old: Sequence[Action], new: Sequence[Action]) -> list[Action]:
        """Return the old actions with those upgrades in `new` that are right for this device."""
        drivers = {}
        for key, entry in self.result.devices.items():
            drivers[key] = normalize_text(entry.get("driver"))
        stated = self.device.find_platform(self.options)
        keys = self.result.offering_keys
        return apply_upgrades(old, new, self.device.name, drivers, keys, self.options, stated)

    def _trace_without_inherited(self) -> Trace:
        """Return the new trace as if the device inherited nothing where it ran the LLM."""
        expected = self.old_trace.actions
        trace = Trace([], [])
        for step in self.result.steps:
            key = self.options.lineage.winner(step.recordings, self.device.name)
            at = len(trace.actions)
            ran_the_llm = at < len(expected) and expected[at] == step.prompt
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
        family_key = self.options.lineage.winner(step.recordings.keys() - {key}, key)
        if family_key is None:
            return False
        own = step.recordings[key]
        # The family's calls may have been upgraded too, so only an old file has their original.
        for old in _list_recordings(self.sources):
            may_be_original = len(old) == len(own) and old != own
            if may_be_original and self._apply_upgrades(old, own) == own:
                return True
        return False


def is_offered(trail: ReplayTrail, to_platform: str | None) -> bool:
    """Return whether Trailblaze offers the trail to a platform. None is one that no key names."""
    named = platform.collect_from_keys(trail.offering_keys)
    return not named or to_platform in named


def _list_recordings(trails: Sequence[ReplayTrail]) -> Iterator[list[Call]]:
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
    """Return the findings about one device. `reported` is as in `Circumstances`."""
    findings = _judge_deviations(comparison, reported)
    if gain := _find_gained_tags(comparison):
        is_in_force = _is_in_force(_CONFIG_FILLED, comparison.device, comparison.options, reported)
        findings.append(_assign_code(comparison.make_failure(gain), _CONFIG_FILLED, is_in_force))
    if not list_errors(findings):
        findings += _find_rewordings(comparison)
    return findings


# Which differences are excused


def _judge_deviations(
    comparison: DeviceComparison, reported: Collection[Finding] | None
) -> list[Finding]:
    """Return the differences that no code explains, and then those that have a code.

    Each code in turn excuses its aspects, and gets the differences that this makes disappear.
    """
    device, options = comparison.device, comparison.options
    excused: set[str] = set()
    if comparison.result.is_legacy and not device.source.is_legacy:
        excused.add(Aspect.ELECTRON)  # no unified trail obeyed it, so `split` may leave it out
    if is_unlisted_relative(device.name, options):
        # Nobody runs what it would inherit.
        excused |= _find_excused_aspects(_LINEAGE_LEAK, comparison)

    unexplained = comparison.list_deviations(excused)
    if not unexplained:
        return []
    explained = []
    # A gain is `config-filled` whether or not that is accepted, so no other code may excuse it.
    for code in dict.fromkeys([_CONFIG_FILLED, *ACCEPTABLE]):
        is_in_force = _is_in_force(code, device, options, reported)
        if code != _CONFIG_FILLED and not is_in_force:
            continue
        aspects = _find_excused_aspects(code, comparison)
        if aspects <= excused:
            continue
        excused |= aspects
        remaining = dict.fromkeys(comparison.list_deviations(excused))
        for deviation in unexplained:
            if deviation not in remaining:
                found = comparison.make_failure(deviation)
                explained.append(_assign_code(found, code, is_in_force))
        unexplained = list(remaining)
        if not unexplained:
            break
    failures = [comparison.make_failure(deviation) for deviation in unexplained]
    return failures + explained


def _assign_code(found: Finding, code: str, is_excused: bool) -> Finding:
    """Return a failure under a code: as a warning if excused, or else with how to accept it."""
    if is_excused:
        return replace(found, code=code, severity="warning")
    message = f"{found.message} If that is wanted, pass --accept {code}."
    return replace(found, code=code, message=message)


def _find_gained_tags(comparison: DeviceComparison) -> Deviation | None:
    """Return the tags that the device has from another device's file, if there are any."""
    if _read_tags(comparison.result) <= _read_tags(comparison.device.source):
        return None
    foreign = set()
    for source in comparison.sources:
        foreign |= _read_tags(source)
    for source in comparison.sources:
        # The tags of blaze.yaml or trail.yaml describe the whole test.
        if source is comparison.device.source or source.name in GENERIC_NAMES:
            foreign -= _read_tags(source)
    gained = sorted(foreign & _read_tags(comparison.result))
    if not gained:
        return None
    names = ", ".join(map(quote_value, gained))
    what = f"`tags` gain {names} from another device's file"
    place: Place = ("config", "tags")
    if comparison.device.source.is_legacy:
        place = (0, *place)
    return Deviation(what, place, ("config", "tags"))


def _read_tags(trail: ReplayTrail) -> set[str]:
    return set(map(normalize_text, sequence(trail.config.get("tags"))))


def _is_in_force(
    code: str, device: ServedDevice, options: Options, reported: Collection[Finding] | None
) -> bool:
    """Return whether a code may excuse differences on this device.

    The user must have accepted it. When `convert` or `split` proves its own result, it must also
    have `reported` the code for this device. `verify` passes None.
    """
    if code not in options.accept:
        return False
    if reported is None:
        return True
    with_code = [found for found in reported if found.code == code]
    return any(_is_about(found, device, options) for found in with_code)


def _is_about(found: Finding, device: ServedDevice, options: Options) -> bool:
    """Return whether a finding names the device, or is about a setting of the file that it ran."""
    if found.code not in _ABOUT_NAMED_DEVICES and found.path == device.source.document.path:
        return True
    if device.name in found.devices or device.key in found.devices:
        return True
    if Aspect.OFFER not in find_permitted_aspects([found.code]):
        return False
    # A trail is offered to a whole platform, so such a finding is given once for all its devices.
    own = device.find_platform(options)
    return any(platform.infer_for_classifier(name, options) == own for name in found.devices)


def _find_excused_aspects(code: str, comparison: DeviceComparison) -> set[str]:
    """Return the aspects and settings in which the device may differ under this code."""
    if code == _CONFIG_FILLED:
        return _find_gained_settings(comparison, [*RUN_SETTINGS, *_list_entry_settings(comparison)])
    permitted = find_permitted_aspects([code])
    return {aspect for aspect in permitted if _may_be_forced(aspect, comparison)}


def _may_be_forced(aspect: Aspect, comparison: DeviceComparison) -> bool:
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


def _list_entry_settings(comparison: DeviceComparison) -> list[str]:
    """Return the settings, such as a locale, that a legacy file's device has in trail.yaml."""
    if not comparison.device.source.is_legacy:
        return []
    return [key for key in comparison.new_settings if key.startswith("devices.")]


def _find_gained_settings(comparison: DeviceComparison, keys: Collection[str]) -> set[str]:
    """Return those of the settings to which another old file has only added."""
    gained = set()
    for key in keys:
        was, now = comparison.old_settings.get(key), comparison.new_settings.get(key)
        if _is_from_an_old_file(key, comparison) and _is_only_a_gain(key, was, now):
            gained.add(key)
    return gained


def _is_from_an_old_file(key: str, comparison: DeviceComparison) -> bool:
    """Return whether an old file had the setting's new value. A mapping may unite several."""
    if key not in comparison.new_settings:
        return False
    value = comparison.new_settings[key]
    entries: list[tuple[str, Any]] = []
    for source in comparison.sources:
        settings = source.resolve_settings(comparison.device.name, comparison.options.lineage)
        written = settings.get(key)
        if written == value:
            return True
        entries += mapping(written).items()
    return isinstance(value, dict) and all(entry in entries for entry in value.items())


def _is_only_a_gain(key: str, old: Any, new: Any) -> bool:
    """Return whether a setting only gained. A new argument without a default breaks every run."""
    if not isinstance(new, dict) or not isinstance(old, dict | None):
        return old is None
    old = old or {}
    if key == "args":
        for name, declared in new.items():
            if name not in old and "default" not in mapping(declared):
                return False
    return all(entry in new.items() for entry in old.items())


# A recording under another prompt, which the LLM gets when it heals the step


def _find_rewordings(comparison: DeviceComparison) -> list[Finding]:
    """Return a warning for each recording that stands under another text, kind or `maxRetries`.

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
        found += check.list_warnings(was, now)
    return found


class _WordingCheck:
    """Tells a careless change of a prompt from one that joining two files' steps forced.

    A step of another old file is a rival. When "Tap Pay" of ios.trail.yaml is joined with "Pay" of
    android.trail.yaml, one text gives way. It is kept as a comment, or dropped under
    `--drop-unused`.
    """

    def __init__(self, comparison: DeviceComparison) -> None:
        self._comparison = comparison
        self._comments = CommentIndex(comparison.result.document)
        self._rivals: set[Prompt] = set()
        for source in comparison.sources:
            if source is not comparison.device.source:
                for step in source.steps:
                    self._rivals.add(step.prompt)
        self._rival_texts = {rival.text for rival in self._rivals}
        self._rival_max_retries = {rival.max_retries for rival in self._rivals}

    @cached_property
    def _rival_steps(self) -> set[tuple[str, str]]:
        return {(rival.kind, rival.text) for rival in self._rivals}

    @cached_property
    def _kinds_of_lost_texts(self) -> set[str]:
        """The kinds of the rivals that lost their text in a join, and may have given their kind."""
        new_texts = {step.prompt.text for step in self._comparison.result.steps}
        kinds = set()
        for rival in self._rivals:
            if rival.text and rival.text not in new_texts:
                kinds.add(rival.kind)
        return kinds

    def list_warnings(self, was: ReplayStep, now: ReplayStep) -> Iterator[Finding]:
        """Yield what is wrong with an old step's recording standing at a new step."""
        if change := self._describe_text_change(was.prompt, now.prompt):
            advice = "With recordings off or self-heal on, the LLM gets that text."
            what = f"{change}. {advice} Check that it means the same."
            yield self._make_warning("reworded", what, was, now)
        if self._has_max_retries_changed(was.prompt, now.prompt):
            old, new = was.prompt.max_retries, now.prompt.max_retries
            change = compare_values("maxRetries", old or None, new or None).text
            advice = "It limits the LLM's attempts to heal the step."
            what = f"at {quote_value(now.prompt.text)}, {change}. {advice}"
            code = "value-lost" if old else _CONFIG_FILLED
            yield self._make_warning(code, what, was, now)

    def _describe_text_change(self, was: Prompt, now: Prompt) -> str | None:
        """Return how a step's text or kind changed, or None if a join explains that."""
        if was.text in ("", TRAILHEAD_TEXT):
            return None
        if was.text != now.text:
            if self._has_given_way(was.text, to_a_rival=now.text in self._rival_texts):
                return None
            old, new = quote_value(was.text), quote_value(now.text)
            return f"the recording of {old} now stands under {new}"
        if now.kind == was.kind:
            return None
        if (now.kind, now.text) in self._rival_steps or now.kind in self._kinds_of_lost_texts:
            return None
        return f"{quote_value(was.text)} was a `{was.kind}` and is a `{now.kind}`"

    def _has_max_retries_changed(self, was: Prompt, now: Prompt) -> bool:
        """Return whether `maxRetries` changed, and no join explains that."""
        if was.max_retries == now.max_retries:
            return False
        is_from_a_rival = now.max_retries in self._rival_max_retries
        if not was.max_retries:
            return not is_from_a_rival
        return not self._has_given_way(f"maxRetries: {was.max_retries}", to_a_rival=is_from_a_rival)

    def _has_given_way(self, text: str, *, to_a_rival: bool) -> bool:
        """Return whether an old text is kept as a comment, or was rightly dropped for a rival's."""
        return (self._comparison.options.drop_unused and to_a_rival) or text in self._comments

    def _make_warning(self, code: str, what: str, was: ReplayStep, now: ReplayStep) -> Finding:
        device, result = self._comparison.device, self._comparison.result
        message = f"{say_on_device(device.name)}, {what}"
        found = make_failure(device.source.document, was.place, message, result.document, now.place)
        return replace(found, code=code, severity="warning")
