"""Judge a trail without the merge's waivers: which differences would `convert` have made too?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from migrate.conversion import Options
from migrate.findings import ACCEPTABLE, Aspect, Finding, permitted
from migrate.lineage import Lineage
from migrate.proof.audience import Viewer
from migrate.proof.differences import Leeway, differences
from migrate.proof.script import RUN_SETTINGS, Script
from migrate.proof.trail import entry_gains
from migrate.proof.wording import rewordings
from migrate.source.data import mapping


def judge(
    viewer: Viewer, sources: Sequence[Script], result: Script, options: Options
) -> list[Finding]:
    """The device's differences: errors, but warnings where a rule or `--accept` allows them."""
    is_split = result.is_legacy and not viewer.source.is_legacy
    leeway: set[str | int] = {Aspect.ELECTRON} if is_split else set()  # no unified trail obeyed it
    errors = list(differences(viewer, result, options, leeway))
    found = []
    for code, more in _permissions(viewer, sources, result, options.lineage) if errors else ():
        if more and (code == "config-filled" or code in options.accept):
            leeway.update(more)
            left = dict.fromkeys(differences(viewer, result, options, leeway))
            allowed = (change.failure(viewer, result) for change in errors if change not in left)
            found += [replace(each, code=code, severity="warning") for each in allowed]
            errors = list(left)
    if errors:
        return [*(change.failure(viewer, result) for change in errors), *found]
    return [*found, *rewordings(viewer, sources, result, options)]


def is_family(device: str, options: Options) -> bool:
    """Whether `--devices` lists members of this classifier, and not the classifier itself."""
    members = (device in options.lineage.chain(listed) for listed in options.devices)
    return device not in options.devices and any(members)


def _permissions(
    viewer: Viewer, sources: Sequence[Script], result: Script, lineage: Lineage
) -> Iterator[tuple[str, Leeway]]:
    device = viewer.device
    old, new = viewer.source.settings(device, lineage), result.settings(device, lineage)
    written = [source.settings(device, lineage) for source in sources]
    borrowed = [
        key
        for key in (*RUN_SETTINGS, *entry_gains(viewer, sources, lineage))
        if key in new and _comes_from(new[key], [settings.get(key) for settings in written])
    ]
    yield "config-filled", [key for key in borrowed if _only_adds(key, old.get(key), new[key])]
    keyed: dict[str, dict[str, Any]] = {Aspect.DRIVER: result.devices, Aspect.SKIP: result.skips}
    explained: dict[str, Leeway] = {
        **{key: [key] for key in borrowed},
        **{key: [key] for key, values in keyed.items() if key not in old and device not in values},
        Aspect.ELECTRON: [Aspect.ELECTRON] * (Aspect.ELECTRON not in new),
        Aspect.LOCALE: [Aspect.LOCALE] * result.is_legacy,
        Aspect.OFFER: [Aspect.OFFER],
        Aspect.RECORDING: [step.number for step in result.steps if step.number is not None],
    }
    for code in ACCEPTABLE:
        yield code, [each for aspect in permitted([code]) for each in explained.get(aspect, ())]


def _comes_from(value: Any, written: list[Any]) -> bool:
    """Whether an old file had the value. A mapping may unite the entries of several."""
    entries = [entry for other in written for entry in mapping(other).items()]
    return value in written or (
        isinstance(value, dict) and all(e in entries for e in value.items())
    )


def _only_adds(key: str, old: Any, new: Any) -> bool:
    """Whether a setting only gained. A new argument needs a default, or every run must change."""
    if not isinstance(new, dict) or not isinstance(old, dict | None):
        return old is None
    old = old or {}
    added = [value for name, value in new.items() if name not in old]
    required = key == "args" and any("default" not in mapping(value) for value in added)
    return not required and all(entry in new.items() for entry in old.items())
