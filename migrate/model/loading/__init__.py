"""Why Trailblaze would not load a unified trail, a waypoint or an edge."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from migrate.conversion import Options, kind_of
from migrate.findings import Finding
from migrate.lineage import ALL
from migrate.model.unified import ROOT_KEYS, STEP_KEYS, loose_keys
from migrate.releases import RELEASES
from migrate.source import Document
from migrate.source.data import Place, is_call_list, is_false, mapping, node_at, sequence

WAYPOINT_HEADER = ("id", "description", "route")
FLAT_WAYPOINT_KEYS = ("required", "forbidden", "platforms")


class Fault(NamedTuple):
    place: Place
    cause: str
    unknown_key: bool = False  # a release newer than this tool may know it


def rejections(document: Document) -> list[Finding]:
    """An `invalid-shape` finding for each reason. The file's name says what it should hold."""
    return [
        node_at(document, fault.place).finding("invalid-shape", fault.cause)
        for fault in _faults(document)
    ]


def load_failures(before: Sequence[Document], after: Document, options: Options) -> list[Finding]:
    """Why the target would not load a result, but for what unified sources brought with them."""
    faults = list(_faults(after))
    if not options.release.device_mappings:
        faults += _newer_features(after)
    if not faults:
        return []
    inherited = {
        fault.cause
        for source in before
        if isinstance(source.data, dict)
        for fault in (*_faults(source), *_newer_features(source))
        if fault.unknown_key
    }
    return [
        node_at(after, fault.place).finding(
            "verify-failed", f"Trailblaze would not load the result. {fault.cause}"
        )
        for fault in faults
        if fault.cause not in inherited
    ]


def _faults(document: Document) -> Iterator[Fault]:
    kind = kind_of(document.name)
    if not isinstance(document.data, dict):
        yield Fault((), "The root is not a mapping. Write `key: value`, or convert a legacy trail.")
    elif kind == "waypoints":
        yield from _waypoint_faults(document.data)
    elif kind not in ("shortcuts", "trailheads"):
        yield from _trail_faults(document)


def _waypoint_faults(root: dict[str, Any]) -> Iterator[Fault]:
    is_keyed = root.keys().isdisjoint(FLAT_WAYPOINT_KEYS)  # no key of a flat file is a newer one
    for key, block in root.items():
        if key in FLAT_WAYPOINT_KEYS:
            yield Fault((key,), f"`{key}` stands at the root. Use a block for each classifier.")
        elif key not in WAYPOINT_HEADER and block is not None and not isinstance(block, dict):
            cause = f"`{key}` is read as a classifier, but holds no block. Remove or correct it."
            yield Fault((key,), cause, unknown_key=is_keyed)
        elif key not in WAYPOINT_HEADER:
            for field in ("required", "forbidden"):
                if not isinstance(mapping(block).get(field) or [], list):
                    yield Fault((key, field), f"`{field}` is no list. Start each item with `-`.")


def _trail_faults(document: Document) -> Iterator[Fault]:
    root = document.data
    for key in root:
        if key not in ROOT_KEYS:
            cause = f"The root key `{key}` is not `config`, `trailhead` or `trail`. Remove it."
            yield Fault((key,), cause, unknown_key=True)
    steps = sequence(root.get("trail"))
    if not steps and ("trail" in root or "trailhead" in root or "config" not in root):
        yield Fault(("trail",), "`trail` has no list of steps. Add at least one.")
    elif steps and "\ntrail:" not in document.text and document.root["trail"].column:
        yield Fault(("trail",), "`trail:` does not start at column 0. Move it there.")
    yield from _config_faults(root.get("config"))
    if root.get("trailhead") is not None:
        yield from _step_faults(("trailhead",), root["trailhead"])
    for index, step in enumerate(steps):
        yield from _step_faults(("trail", index), step)


def _config_faults(config: Any) -> Iterator[Fault]:
    if config is not None and not isinstance(config, dict):
        yield Fault(("config",), "`config` is not a mapping. Write `key: value`.")
    for key, example in (("devices", "IOS_HOST"), ("skip", "the reason")):
        keyed = mapping(config).get(key)
        if keyed is not None and not isinstance(keyed, dict):
            cause = f"`{key}` is not keyed by classifier. Write `ios: {example}` below it."
            yield Fault(("config", key), cause)
    for name, entry in mapping(mapping(config).get("devices")).items():
        if not isinstance(entry, str | dict):
            cause = f"The device `{name}` has no driver. Name one, or write `{{}}`."
            yield Fault(("config", "devices", name), cause)
    for name, reason in mapping(mapping(config).get("skip")).items():
        if isinstance(reason, list | dict):
            yield Fault(("config", "skip", name), f"The skip of `{name}` is not text. Quote it.")


def _step_faults(place: Place, step: Any) -> Iterator[Fault]:
    step, is_trailhead = mapping(step), place == ("trailhead",)
    if is_trailhead and ("verify" in step or "step" not in step):
        yield Fault(place, "A trailhead needs `step`, and takes no `verify`.")
    elif ("step" in step) == ("verify" in step):
        yield Fault(place, "A step needs exactly one of `step` and `verify`.")
    elif not isinstance(step.get("step", step.get("verify")), str):
        yield Fault(place, "A step has no text. Write it out, in quotes if it has a colon.")
    for key in step:
        if key in STEP_KEYS:
            continue
        if key in loose_keys(step):
            yield Fault((*place, key), f"`{key}` stands on the step. Move it under `recording`.")
        else:
            yield Fault((*place, key), f"A step has no key `{key}`. Remove it.", unknown_key=True)
    recording = step.get("recording")
    if recording is not None and not isinstance(recording, dict):
        yield Fault((*place, "recording"), "`recording` is not keyed by classifier. Add a key.")
    for key, body in mapping(recording).items():
        if is_trailhead and not (isinstance(body, dict) and len(body) <= 1):
            cause = f"A trailhead's `{key}` is one tool call, or `{{}}`. Move the rest to a step."
            yield Fault((*place, "recording", key), cause)
        elif not is_trailhead and not is_call_list(body):
            cause = f"`{key}` is not a list of tool calls. Write `- toolName: {{}}`, or `[]`."
            yield Fault((*place, "recording", key), cause)
    if not is_trailhead and is_false(step.get("recordable")) and any(mapping(recording).values()):
        cause = "`recordable: false` stands beside a recording. Remove one of them."
        yield Fault((*place, "recordable"), cause)


def _newer_features(document: Document) -> Iterator[Fault]:
    """A source that has one already needs a later release, so its result may have more."""
    root = mapping(document.data)
    config = mapping(root.get("config"))
    remedy = f"needs a release after {RELEASES[0].name}. Use `--target {RELEASES[1].name}`."
    for name, entry in mapping(config.get("devices")).items():
        if isinstance(entry, dict):
            yield Fault(("config", "devices", name), f"A mapping under `devices` {remedy}", True)
    if ALL not in document.text:
        return
    keyed: dict[Place, Any] = {
        (): root,
        ("config", "devices"): config.get("devices"),
        ("config", "skip"): config.get("skip"),
        ("trailhead", "recording"): mapping(root.get("trailhead")).get("recording"),
    }
    for index, step in enumerate(sequence(root.get("trail"))):
        keyed["trail", index, "recording"] = mapping(step).get("recording")
    for place, values in keyed.items():
        if ALL in mapping(values):
            yield Fault((*place, ALL), f"The key `{ALL}` {remedy}", True)
