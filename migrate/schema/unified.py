"""What loads as a unified trail."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from types import NoneType
from typing import Any

from migrate.lineage import PLATFORMS, USUAL_CLASSIFIERS
from migrate.schema.schema import (
    ANYTHING,
    ARGUMENTS,
    BOOLEAN,
    CALLS,
    INTEGER,
    TEXT,
    Breach,
    Need,
    Shape,
    by_classifier,
    either,
    list_of,
    map_of,
    optional,
    record,
)
from migrate.schema.settings import SETTINGS, TEXTS
from migrate.source.data import is_false, mapping, sequence

_DEVICE_MAPPINGS = Need(
    lambda release: release.device_mappings,
    "loads only a driver's name under `devices`",
    "Write `ios: IOS_HOST`, or name a later --target",
)
_NESTED_METADATA = Need(
    lambda release: release.nested_metadata,
    "loads only text under `metadata`",
    "Write one value, or name a later --target",
)
_CONFIG_LOCALE = Need(
    lambda release: release.config_locale,
    "probably rejects `config.locale`",
    "Put it on each entry of `devices`",
    "inferred",
)
_LABELS = Need(lambda release: release.labels, "ignores this key", "Use `tags`", "ignored")


def _one_text(step: dict[str, Any]) -> Iterator[Breach]:
    if ("step" in step) == ("verify" in step):
        yield Breach((), "A step needs exactly one of `step` and `verify`.")


def _unrecordable(step: dict[str, Any]) -> Iterator[Breach]:
    if is_false(step.get("recordable")) and any(mapping(step.get("recording")).values()):
        cause = "`recordable: false` stands beside a recording. Remove one of them."
        yield Breach(("recordable",), cause)


def _one_call_each(recording: dict[str, Any]) -> Iterator[Breach]:
    for key, call in recording.items():
        if len(mapping(call)) > 1:
            cause = f"A trailhead's `{key}` is one tool call, or `{{}}`. Move the rest to a step."
            yield Breach((key,), cause)


def _has_steps(root: dict[str, Any]) -> Iterator[Breach]:
    steps = root.get("trail", [])
    if steps == [] and ("trail" in root or "trailhead" in root or "config" not in root):
        yield Breach(("trail",), "`trail` has no list of steps. Add at least one.")


def _config_locale(config: dict[str, Any]) -> Iterator[Breach]:
    if "locale" in config:
        yield Breach(("locale",), _CONFIG_LOCALE)


def _no_nested_null(metadata: dict[str, Any]) -> Iterator[Breach]:
    for key, value in metadata.items():
        if isinstance(value, list | dict) and _holds_null(value):
            yield Breach((key,), f"`{key}` holds an empty value. Fill it in, or remove it.")


def _holds_null(value: Any) -> bool:
    parts = value.values() if isinstance(value, dict) else sequence(value)
    return value is None or any(map(_holds_null, parts))


_DEVICE_FIELDS: dict[str, Shape] = {
    **dict.fromkeys(("driver", "classifier", "target", "description", "locale"), optional(TEXT)),
    "requiresHost": optional(BOOLEAN),
}
_DEVICE_ENTRY = record(_DEVICE_FIELDS, "driver: IOS_HOST")
_DEVICE_FIELDS["devices"] = optional(
    map_of(optional(_DEVICE_ENTRY), "a mapping", "`name: {classifier: ios}` below it")
)
_DEVICE = either(
    Shape(str, "a driver", "`KEY: IOS_HOST`"),
    replace(_DEVICE_ENTRY, needs=_DEVICE_MAPPINGS),
    Shape(NoneType, needs=_DEVICE_MAPPINGS),
)
_METADATA = either(
    TEXT,
    Shape(list, needs=_NESTED_METADATA),
    Shape(dict, each=ANYTHING, needs=_NESTED_METADATA),
)
_REASON = replace(TEXT, spelling="the reason, or remove it")
_CONFIG = record(
    {
        **SETTINGS,
        "metadata": optional(replace(TEXTS, each=_METADATA, rules=(_no_nested_null,))),
        "devices": optional(by_classifier(_DEVICE, "IOS_HOST")),
        "skip": optional(by_classifier(_REASON, "the reason")),
        **dict.fromkeys(("labels", "generatedLabels"), replace(ANYTHING, needs=_LABELS)),
    },
    "id: shop/pay",
    advice={
        "driver": "Write it under `devices`, as in `ios: IOS_HOST`.",
        "platform": "The keys of `devices` and of the recordings say the platform. Remove it.",
        "source": "Write it under `metadata`, as `source` and `sourceReason`.",
        "app": "Rename it to `target`.",
        "displayName": "Rename it to `title`.",
        "electron": "Move it under `target.electron` in the app's trailmap.yaml.",
        "locale": "Put it on each entry of `devices`.",
    },
    rules=(_config_locale,),
)
_STEP_FIELDS = {"step": TEXT, "recordable": BOOLEAN, "maxRetries": INTEGER}
_STEP = record(
    {**_STEP_FIELDS, "verify": TEXT, "recording": by_classifier(CALLS, "[]")},
    "step: Pay",
    closed=True,
    advice={
        "text": "Rename it to `step`.",
        "tools": "Move it under `recording`, and name it for its classifier.",
        "postcondition": "Call `assertWaypoint` with the same arguments.",
        **dict.fromkeys((*PLATFORMS, *USUAL_CLASSIFIERS), "Move it under `recording`."),
    },
    rules=(_one_text, _unrecordable),
)
_ONE_CALL = Shape(dict, "one tool call", "`toolName: {}` with no `-`, or `{}`", each=ARGUMENTS)
_TRAILHEAD = replace(
    _STEP,
    fields={
        **_STEP_FIELDS,
        "recording": replace(by_classifier(_ONE_CALL, "{}"), rules=(_one_call_each,)),
    },
    required=("step",),
    advice={**_STEP.advice, "verify": "A trailhead takes no `verify`: write `step`."},
    rules=(_unrecordable,),
)
_STEPS = list_of(_STEP, "a list of steps", "`- step: Pay` below it")
UNIFIED_TRAIL = record(
    {"config": _CONFIG, "trailhead": _TRAILHEAD, "trail": _STEPS},
    "trail:",
    closed=True,
    rules=(_has_steps,),
)

# An early unified trail has calls directly on a step, and lists in its trailhead and `devices`.

_LOOSE = replace(CALLS, spelling="`- toolName: {}` below it, or remove it if it is no classifier")
_EARLY_RECORDING = by_classifier(either(_ONE_CALL, CALLS), "{}")
_EARLY_DEVICES = either(_CONFIG.fields["devices"], Shape(list, each=optional(TEXT)))
_EARLY_TRAILHEAD = replace(
    _TRAILHEAD, fields={**_STEP_FIELDS, "recording": _EARLY_RECORDING}, each=_LOOSE, rules=()
)
EARLY_TRAIL = replace(
    UNIFIED_TRAIL,
    fields={
        "config": replace(_CONFIG, fields={**_CONFIG.fields, "devices": _EARLY_DEVICES}),
        "trailhead": _EARLY_TRAILHEAD,
        "trail": replace(_STEPS, each=replace(_STEP, each=_LOOSE)),
    },
)
