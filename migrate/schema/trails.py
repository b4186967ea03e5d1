"""What loads as a trail: in the legacy, the unified and the early unified format."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from types import NoneType
from typing import Any

from migrate.lineage import PLATFORMS, USUAL_CLASSIFIERS
from migrate.schema.shapes import (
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
    is_identifier,
    is_true,
    list_of,
    map_of,
    optional,
    record,
)
from migrate.source import TEMPLATE, is_false, mapping, normalize_text, sequence

# The settings that every format has

_ARGUMENT_TYPES = ("string", "integer", "boolean", "array", "object")


def _check_argument_names(args: dict[str, Any]) -> Iterator[Breach]:
    for name in args:
        if not is_identifier(name):
            cause = f"`{name}` is no name for an argument. Use letters, digits and `_`."
            yield Breach((name,), cause)


def _check_default(argument: dict[str, Any]) -> Iterator[Breach]:
    required = argument.get("required")
    if is_true(required) and "default" in argument:
        yield Breach(("required",), "An argument with a `default` is not required. Remove one.")
    elif is_false(required) and "default" not in argument:
        yield Breach(("required",), "An argument that is not required needs a `default`. Add one.")


_TYPE = Shape(
    str,
    f"one of {', '.join(_ARGUMENT_TYPES)}",
    "`KEY: string`",
    test=lambda text: text in _ARGUMENT_TYPES,
)
_DEFAULT = either(
    Shape(str, "a value", '`default: ""` for empty text'),
    Shape(list),
    Shape(dict, each=ANYTHING),
)
_ARGUMENT = record(
    {"type": _TYPE, "description": TEXT, "required": BOOLEAN, "default": _DEFAULT},
    "type: string",
    rules=(_check_default,),
)
_TEXTS = map_of(TEXT, "a mapping", "`name: value` below it")
_ARGUMENTS_BY_NAME = map_of(
    either(_TYPE, _ARGUMENT), "a mapping", "`name: string` below it", _check_argument_names
)
_SETTINGS = {
    "id": optional(TEXT),
    "title": optional(TEXT),
    "description": optional(TEXT),
    "priority": optional(TEXT),
    "target": optional(TEXT),
    "context": optional(TEXT),
    "tags": optional(list_of(TEXT, "a list", "`tags: [VALUE]`")),
    "memory": optional(_TEXTS),
    "args": optional(_ARGUMENTS_BY_NAME),
}


# The legacy format, with the older spellings that `convert` still reads. The order of its items,
# and which text a step has, are for its reader to judge.


def _check_has_tools(recording: dict[str, Any]) -> Iterator[Breach]:
    if "tools" not in recording and not is_true(recording.get("autoSatisfied")):
        cause = "`recording` has no `tools`. Write `tools: []` to do nothing, or remove it."
        yield Breach((), cause)


_RECORDED_CALLS = replace(
    CALLS, spelling="its calls below it, `tools: []` to do nothing, or no recording for the LLM"
)
_LEGACY_RECORDING = record(
    {"tools": _RECORDED_CALLS, "autoSatisfied": BOOLEAN}, "tools:", rules=(_check_has_tools,)
)
_POSTCONDITION = record(
    {"waypoint": TEXT, "timeoutMs": INTEGER, "pollIntervalMs": INTEGER},
    "waypoint: shop/home",
    required=("waypoint",),
)
_LEGACY_STEP = record(
    {
        "step": TEXT,
        "verify": TEXT,
        "text": TEXT,
        "recordable": BOOLEAN,
        "maxRetries": optional(INTEGER),
        "recording": optional(_LEGACY_RECORDING),
        "postcondition": optional(_POSTCONDITION),
    },
    "step: Pay",
)
_SOURCE = record({"type": optional(TEXT), "reason": optional(TEXT)}, "type: HANDWRITTEN")
_LEGACY_CONFIG = record(
    {
        **_SETTINGS,
        "platform": optional(TEXT),
        "driver": optional(TEXT),
        "skip": optional(TEXT),
        "app": optional(TEXT),
        "metadata": optional(_TEXTS),
        "source": optional(either(_SOURCE, TEXT)),
    },
    "id: shop/pay",
)
_LEGACY_TRAILHEAD = record(
    {"step": optional(TEXT), "tools": optional(CALLS), "maxRetries": optional(INTEGER)},
    "step: Sign in",
)
_LEGACY_ITEMS = {
    "config": optional(_LEGACY_CONFIG),
    "trailhead": optional(either(_LEGACY_TRAILHEAD, TEXT)),
    "tools": CALLS,
    "prompts": list_of(_LEGACY_STEP, "a list of steps", "`- step: Pay` below it, or remove it"),
}
LEGACY_TRAIL = list_of(
    Shape(dict, "a mapping", "`- prompts:` or `- tools:`", fields=_LEGACY_ITEMS),
    "a list",
    "`- prompts:`",
)


# The unified format

_HOST_EXECUTION = "android-host-execution"
_ONLY_FOR_ONE_DEVICE = ("driver", "classifier", "target", "locale", "requires")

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
    "rejects `config.locale`",
    "Put it on each entry of `devices`",
)
_REQUIRES_HOST = Need(
    lambda release: False,  # it came and went between two releases, and it is not known which
    "may reject `requiresHost`, as later builds do",
    f"Write `requires: [{_HOST_EXECUTION}]`",
    "inferred",
)
_LOOSE_LABELS = Need(
    lambda release: not release.labels,
    "loads only a list of labels, each a mapping with `type` and `name`",
    "Write `- {type: suite, name: smoke}`, or use `tags`",
)
_LABELS = Need(lambda release: release.labels, "ignores this key", "Use `tags`", "ignored")


def _need_loose_entries(what: str, way_out: str) -> Need:
    """Return the need of a `devices` entry that Trailblaze rejects from 2026.10 on."""
    return Need(lambda release: release.loose_device_entries, f"rejects {what}", way_out)


def _check_one_text(step: dict[str, Any]) -> Iterator[Breach]:
    if ("step" in step) == ("verify" in step):
        yield Breach((), "A step needs exactly one of `step` and `verify`.")


def _check_unrecordable(step: dict[str, Any]) -> Iterator[Breach]:
    if is_false(step.get("recordable")) and any(mapping(step.get("recording")).values()):
        cause = "`recordable: false` stands beside a recording. Remove one of them."
        yield Breach(("recordable",), cause)


def _check_one_call_each(recording: dict[str, Any]) -> Iterator[Breach]:
    for key, call in recording.items():
        if len(mapping(call)) > 1:
            cause = f"A trailhead's `{key}` is one tool call, or `{{}}`. Move the rest to a step."
            yield Breach((key,), cause)


def _check_has_steps(root: dict[str, Any]) -> Iterator[Breach]:
    is_only_config = "config" in root and "trail" not in root and "trailhead" not in root
    if root.get("trail", []) == [] and not is_only_config:
        yield Breach(("trail",), "`trail` has no list of steps. Add at least one.")


def _check_locale(config: dict[str, Any]) -> Iterator[Breach]:
    if "locale" in config:
        yield Breach(("locale",), _CONFIG_LOCALE)


def _check_nested_values(metadata: dict[str, Any]) -> Iterator[Breach]:
    for key, value in metadata.items():
        if isinstance(value, list | dict) and _holds_null(value):
            yield Breach((key,), f"`{key}` holds an empty value. Fill it in, or remove it.")


def _holds_null(value: Any) -> bool:
    if value is None:
        return True
    children = [*mapping(value).values(), *sequence(value)]
    return any(map(_holds_null, children))


def _check_labels(config: dict[str, Any]) -> Iterator[Breach]:
    for key in ("labels", "generatedLabels"):
        labels = config.get(key)
        if labels is not None and not isinstance(labels, list):
            yield Breach((key,), _LOOSE_LABELS)
        for index, label in enumerate(sequence(labels)):
            if not _is_label(mapping(label)):
                yield Breach((key, index), _LOOSE_LABELS)


def _is_label(label: dict[str, Any]) -> bool:
    return isinstance(label.get("type"), str) and isinstance(label.get("name"), str)


def _check_devices(devices: dict[str, Any]) -> Iterator[Breach]:
    for name, entry in devices.items():
        if not isinstance(entry, dict):
            continue
        if isinstance(entry.get("devices"), dict):
            yield from _check_set_up(name, entry)
        else:
            yield from _check_device(name, entry)


def _check_device(name: str, entry: dict[str, Any]) -> Iterator[Breach]:
    classifier = normalize_text(entry.get("classifier"))
    if classifier and classifier != name and not TEMPLATE.search(classifier):
        need = _need_loose_entries(f"a `classifier` that is not its key, `{name}`", "Remove it")
        yield Breach((name, "classifier"), need)

    # A company's own classifier, such as `kiosk-a`, may well be an Android device.
    family = name.partition("-")[0].lower()
    is_off_android = family in PLATFORMS and family != "android"
    if is_off_android and _HOST_EXECUTION in sequence(entry.get("requires")):
        need = _need_loose_entries(f"`{_HOST_EXECUTION}` off Android", "Remove it")
        yield Breach((name, "requires"), need)


def _check_set_up(name: str, set_up: dict[str, Any]) -> Iterator[Breach]:
    """Yield the breaches of a multi-device set-up: an entry that has `devices` of its own."""
    for key in _ONLY_FOR_ONE_DEVICE:
        if set_up.get(key) is None:
            continue
        way_out = "Remove it" if key in ("locale", "requires") else "Move it to one of its devices"
        yield Breach((name, key), _need_loose_entries(f"`{key}` on a multi-device set-up", way_out))
    if not set_up["devices"]:
        need = _need_loose_entries("a set-up with no devices", "Add them, or remove it")
        yield Breach((name, "devices"), need)
    for member_name, member in set_up["devices"].items():
        for key in ("devices", "locale", "requires"):
            if mapping(member).get(key) is not None:
                need = _need_loose_entries(f"`{key}` on a device of a set-up", "Remove it")
                yield Breach((name, "devices", member_name, key), need)


def _check_requirements(entry: dict[str, Any]) -> Iterator[Breach]:
    if entry.get("requires") == []:
        yield Breach(("requires",), _need_loose_entries("an empty `requires`", "Remove it"))
    requirements = sequence(entry.get("requires"))
    for index, requirement in enumerate(requirements):
        if requirement in requirements[:index]:
            need = _need_loose_entries("a name that `requires` has twice", "Remove one")
            yield Breach(("requires", index), need)
        elif isinstance(requirement, str) and "{{" in requirement:
            need = _need_loose_entries("a template in `requires`", "Write the name")
            yield Breach(("requires", index), need)


_REQUIREMENT = Shape(str, "a name", f"`{_HOST_EXECUTION}`, or remove it", test=str.strip)
_DEVICE_FIELDS: dict[str, Shape] = {
    "driver": optional(TEXT),
    "classifier": optional(TEXT),
    "target": optional(TEXT),
    "description": optional(TEXT),
    "locale": optional(TEXT),
    "requires": optional(list_of(_REQUIREMENT, "a list", "`requires: [VALUE]`")),
    "requiresHost": replace(optional(BOOLEAN), needs=_REQUIRES_HOST),
}
_DEVICE_ENTRY = record(_DEVICE_FIELDS, "driver: IOS_HOST", rules=(_check_requirements,))
# A multi-device set-up has devices of its own, so the shape refers to itself.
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
        **_SETTINGS,
        "metadata": optional(replace(_TEXTS, each=_METADATA, rules=(_check_nested_values,))),
        "devices": optional(replace(by_classifier(_DEVICE, "IOS_HOST"), rules=(_check_devices,))),
        "skip": optional(by_classifier(_REASON, "the reason")),
        "labels": replace(ANYTHING, needs=_LABELS),
        "generatedLabels": replace(ANYTHING, needs=_LABELS),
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
    rules=(_check_locale, _check_labels),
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
    rules=(_check_one_text, _check_unrecordable),
)
_ONE_CALL = Shape(dict, "one tool call", "`toolName: {}` with no `-`, or `{}`", each=ARGUMENTS)
_TRAILHEAD = replace(
    _STEP,
    fields={
        **_STEP_FIELDS,
        "recording": replace(by_classifier(_ONE_CALL, "{}"), rules=(_check_one_call_each,)),
    },
    required=("step",),
    advice={**_STEP.advice, "verify": "A trailhead takes no `verify`: write `step`."},
    rules=(_check_unrecordable,),
)
_STEPS = list_of(_STEP, "a list of steps", "`- step: Pay` below it")
UNIFIED_TRAIL = record(
    {"config": _CONFIG, "trailhead": _TRAILHEAD, "trail": _STEPS},
    "trail:",
    closed=True,
    rules=(_check_has_steps,),
)


# The early unified format has calls directly on a step, and lists in its trailhead and `devices`.

_LOOSE_CALLS = replace(
    CALLS, spelling="`- toolName: {}` below it, or remove it if it is no classifier"
)
_EARLY_RECORDING = by_classifier(either(_ONE_CALL, CALLS), "{}")
_EARLY_DEVICES = either(_CONFIG.fields["devices"], Shape(list, each=optional(TEXT)))
_EARLY_TRAILHEAD = replace(
    _TRAILHEAD, fields={**_STEP_FIELDS, "recording": _EARLY_RECORDING}, each=_LOOSE_CALLS, rules=()
)
EARLY_TRAIL = replace(
    UNIFIED_TRAIL,
    fields={
        "config": replace(_CONFIG, fields={**_CONFIG.fields, "devices": _EARLY_DEVICES}),
        "trailhead": _EARLY_TRAILHEAD,
        "trail": replace(_STEPS, each=replace(_STEP, each=_LOOSE_CALLS)),
    },
)
