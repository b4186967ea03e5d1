"""Decide which of a device's differences are errors, and which a rule or `--accept` allows."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from migrate.conversion import Options
from migrate.findings import ACCEPTABLE, Aspect, Finding, find_permitted_aspects
from migrate.lineage import GENERIC_NAMES
from migrate.proof import platform
from migrate.proof.devices import ServedDevice, is_unlisted_relative
from migrate.proof.differences import Deviation, DeviceComparison
from migrate.proof.explain import quote_value
from migrate.proof.reader import RUN_SETTINGS, ReplayTrail
from migrate.source.data import Place, mapping, normalize_text, sequence

_FILLED = "config-filled"
_LEAK = "lineage-leak"
_ABOUT_NAMED_DEVICES = (_LEAK, "device-undeclared")  # the other codes are about a whole file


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
    return any(platform.of_classifier(name, options) == own for name in found.devices)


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
