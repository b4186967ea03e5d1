"""A trail of any format, reduced to what decides a run."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from migrate.findings import TRAILHEAD
from migrate.lineage import ALL, PLATFORMS, Lineage
from migrate.source import Document, Unquoted
from migrate.source.data import Place, is_call_list, is_false, mapping, sequence, words
from migrate.verify.actions import Call, Prompt, calls

STEP_KEYS = ("step", "verify", "recording", "recordable", "maxRetries")
RUN_SETTINGS = ("target", "context", "memory", "args", "electron")
TRAILHEAD_TEXT = "Reach the trailhead starting state"
UNWORDED = Prompt("step", "", "")


class ScriptStep(NamedTuple):
    place: Place
    prompt: Prompt
    recordings: dict[str, list[Call]]  # by classifier; a legacy file's is under `all`
    number: int | None = None  # as a waiver counts steps


@dataclass(frozen=True, slots=True, eq=False)
class Script:
    """`devices` and `skips` are by classifier; a legacy file's are under `all`."""

    document: Document
    steps: list[ScriptStep]
    config: dict[str, Any]
    devices: dict[str, dict[str, Any]]
    skips: dict[str, str]
    offering_keys: frozenset[str] = frozenset()
    keys: frozenset[str] = frozenset()

    @property
    def is_legacy(self) -> bool:
        return isinstance(self.document.data, list)

    @property
    def config_place(self) -> Place:
        return (0, "config") if self.is_legacy else ("config",)

    def settings(self, device: str, lineage: Lineage) -> dict[str, Any]:
        """Those that have a value."""
        entry = lineage.resolve(self.devices, device) or {}
        values = {
            "driver": words(entry.get("driver")),
            "locale": words(entry.get("locale")),
            "skip": lineage.resolve(self.skips, device),
            **{key: self.config[key] for key in RUN_SETTINGS if key in self.config},
        }
        return {key: kept for key, value in values.items() if (kept := _trimmed(value))}

    def is_offered_to(self, platform: str, lineage: Lineage) -> bool:
        named = {lineage.platform(key) for key in self.offering_keys} & set(PLATFORMS)
        return not named or platform in named or ALL in self.offering_keys


def read_script(document: Document) -> Script:
    return _legacy(document) if isinstance(document.data, list) else _unified(document)


def loose_recordings(step: dict[str, Any]) -> dict[str, Any]:
    """Early unified files have their classifiers directly on the step."""
    return {key: step[key] for key in step if key not in STEP_KEYS and is_call_list(step[key])}


def _trimmed(value: Any) -> Any:
    return value.strip() if isinstance(value, str) and not isinstance(value, Unquoted) else value


def _prompt(step: dict[str, Any], default: str = "") -> Prompt:
    kind = "verify" if "verify" in step else "step"
    text = words(step.get(kind) or step.get("text")) or default
    return Prompt(kind, text, words(step.get("maxRetries")))


def _legacy(document: Document) -> Script:
    config: dict[str, Any] = {}
    steps: list[ScriptStep] = []
    for index, item in enumerate(document.data):
        for key, body in mapping(item).items():
            if key == "config":
                config = dict(mapping(body))
            elif body:
                steps += _legacy_steps((index, key), key, body)
    if "app" in config:
        config.setdefault("target", config["app"])
    skips = {ALL: reason} if (reason := words(config.get("skip"))) else {}
    return Script(document, steps, config, {ALL: {"driver": config.get("driver")}}, skips)


def _legacy_steps(place: Place, key: str, body: Any) -> Iterator[ScriptStep]:
    if key == "tools":
        yield ScriptStep(place, UNWORDED, {ALL: calls(body)})
    elif key == "maestro":
        arguments = body if isinstance(body, dict) else {"commands": body}
        yield ScriptStep(place, UNWORDED, {ALL: calls([{key: arguments}])})
    elif key == "trailhead":
        head = {"tools": [{body: {}}]} if isinstance(body, str) else mapping(body)
        recordings = {} if head.get("tools") is None else {ALL: calls(head["tools"])}
        yield ScriptStep(place, _prompt(head, TRAILHEAD_TEXT), recordings)
    elif key == "prompts":
        for index, step in enumerate(map(mapping, sequence(body))):
            recorded = step.get("recording") is not None and not is_false(step.get("recordable"))
            recordings = {ALL: calls(mapping(step["recording"]).get("tools"))} if recorded else {}
            yield ScriptStep((*place, index), _prompt(step), recordings)
            if condition := step.get("postcondition"):
                check = calls([{"assertWaypoint": condition}])
                yield ScriptStep((*place, index, "postcondition"), UNWORDED, {ALL: check})


def _unified(document: Document) -> Script:
    root = mapping(document.data)
    config = mapping(root.get("config"))
    devices = _devices(config.get("devices"))
    skips = {key: words(why) for key, why in mapping(config.get("skip")).items() if words(why)}
    offering = set(devices)
    steps = []
    if head := mapping(root.get("trailhead")):
        recordings = _recordings(head)
        offering.update(recordings)
        steps.append(
            ScriptStep(("trailhead",), _prompt(head, TRAILHEAD_TEXT), recordings, TRAILHEAD)
        )
    for index, step in enumerate(map(mapping, sequence(root.get("trail")))):
        recordings = _recordings(step)
        offering.update(recordings)
        replayed = {} if is_false(step.get("recordable")) else recordings
        steps.append(ScriptStep(("trail", index), _prompt(step), replayed, index))
    keys = frozenset(offering)
    return Script(document, steps, config, devices, skips, keys, keys.union(skips))


def _devices(declared: Any) -> dict[str, dict[str, Any]]:
    """An entry with its own `devices` is a multi-device set-up, whose name is no classifier."""
    if isinstance(declared, list):
        return {words(name): {} for name in declared if words(name)}
    return {
        name: entry if isinstance(entry, dict) else {"driver": entry}
        for name, entry in mapping(declared).items()
        if "devices" not in mapping(entry)
    }


def _recordings(step: dict[str, Any]) -> dict[str, list[Call]]:
    """A trailhead's body is one call, or `{}`, where a step's is a list."""
    bodies = {**loose_recordings(step), **mapping(step.get("recording"))}
    return {
        key: calls([body] if isinstance(body, dict) and body else body)
        for key, body in bodies.items()
        if body is not None
    }
