"""Read a trail of any format, and reduce it to what decides a run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from migrate.findings import TRAILHEAD
from migrate.lineage import ALL, Lineage
from migrate.proof.actions import Call, Prompt, calls
from migrate.source import Document, Unquoted
from migrate.source.data import Place, is_call_list, is_false, mapping, sequence, words

STEP_KEYS = frozenset({"step", "verify", "recording", "recordable", "maxRetries"})
RUN_SETTINGS = ("target", "context", "memory", "args", "electron")
TRAILHEAD_TEXT = "Reach the trailhead starting state"
UNWORDED = Prompt("step", "", "")

_QUOTATION_OR_GAP = re.compile(
    r"""
    ( "[^"]*" | `[^`]*` | \u201c[^\u201c\u201d]*\u201d | \u2018[^\u2018\u2019]*\u2019
    | \B' (?: [^'] | \b'\b )* '\B  # the apostrophe of a word is no quotation mark
    ) | \s+
    """,
    re.VERBOSE,
)


class ScriptStep(NamedTuple):
    place: Place
    prompt: Prompt
    recordings: dict[str, list[Call]]  # by classifier; a legacy file's is under `all`
    number: int | None = None  # as a waiver counts steps
    condition: str = ""  # a `recordable` that is neither true nor false, such as a template


@dataclass(frozen=True, slots=True, eq=False)
class Script:
    """A trail as it runs.

    `devices` and `skips` are by classifier; a legacy file's are under `all`.
    """

    document: Document
    steps: list[ScriptStep]
    config: dict[str, Any]
    devices: dict[str, dict[str, Any]]
    skips: dict[str, str]
    offering_keys: frozenset[str] = frozenset()
    keys: frozenset[str] = frozenset()
    set_ups: dict[str, Any] = field(default_factory=dict)  # entries with `devices` of their own

    @property
    def is_legacy(self) -> bool:
        return isinstance(self.document.data, list)

    @property
    def is_early(self) -> bool:
        """Whether it has a spelling that only the first unified files had."""
        root = mapping(self.document.data)
        head = mapping(root.get("trailhead"))
        return (
            isinstance(self.config.get("devices"), list)
            or any(isinstance(body, list) for body in mapping(head.get("recording")).values())
            or any(loose_recordings(mapping(step)) for step in (head, *sequence(root.get("trail"))))
        )

    @property
    def config_place(self) -> Place:
        return (0, "config") if self.is_legacy else ("config",)

    def settings(self, device: str, lineage: Lineage) -> dict[str, Any]:
        """The device's settings that have a value.

        A key of its entry, other than the driver, is `devices.KEY`.
        """
        entry = lineage.resolve(self.devices, device) or {}
        values = {
            "driver": words(entry.get("driver")),
            "skip": lineage.resolve(self.skips, device),
            **{key: self.config[key] for key in RUN_SETTINGS if key in self.config},
        }
        if isinstance(args := values.get("args"), dict):
            values["args"] = {name: _argument(declared) for name, declared in args.items()}
        found = {key: kept for key, value in values.items() if (kept := _trimmed(value))}
        others = (key for key in entry if key != "driver" and entry[key] is not None)
        return found | {f"devices.{key}": entry[key] for key in others}

    def setting_place(self, name: str, device: str, lineage: Lineage) -> Place:
        """Where one of `settings` stands for the device, or would."""
        if self.is_legacy or name in RUN_SETTINGS:
            return (*self.config_place, name)
        if name == "skip":
            return ("config", "skip", lineage.winner(self.skips, device) or device)
        key = lineage.winner(self.devices, device) or device
        return ("config", "devices", key, name.removeprefix("devices."))

    def call_place(self, step: ScriptStep, key: str, index: int) -> Place:
        """Where a call of the step's recording for `key` stands."""
        data = self.document.data
        for part in step.place:
            data = data[part]
        if not isinstance(data, dict):
            return (*step.place, index)
        if self.is_legacy:
            return (*step.place, *(["recording"] if "recording" in data else []), "tools", index)
        holder = ("recording",) if key in mapping(data.get("recording")) else ()
        is_single = isinstance((data["recording"] if holder else data)[key], dict)
        return (*step.place, *holder, key, *(() if is_single else (index,)))


def read_script(document: Document) -> Script:
    return _legacy(document) if isinstance(document.data, list) else _unified(document)


def loose_recordings(step: dict[str, Any]) -> dict[str, Any]:
    """The recordings that stand directly on a step, as in an early unified file."""
    return {key: step[key] for key in step if key not in STEP_KEYS and is_call_list(step[key])}


def step_text(step: dict[str, Any]) -> str:
    """A step's text with single spaces, but inside quotes, where each is typed or sought."""
    text = step.get("verify" if "verify" in step else "step") or step.get("text")
    if not isinstance(text, str):
        return ""
    if (spaced := words(text)) == text:
        return spaced
    return _QUOTATION_OR_GAP.sub(lambda match: match[1] or " ", text.strip())


def _trimmed(value: Any) -> Any:
    return value.strip() if isinstance(value, str) and not isinstance(value, Unquoted) else value


def _argument(declared: Any) -> dict[str, Any]:
    """What Trailblaze reads of an entry of `args`. A bare text is its type."""
    said = declared if isinstance(declared, dict) else {"type": declared}
    read = {
        key: said[key] for key in ("type", "description", "default") if said.get(key) is not None
    }
    return {"type": "string", **read}


def _prompt(step: dict[str, Any], default: str = "") -> Prompt:
    kind = "verify" if "verify" in step else "step"
    return Prompt(kind, step_text(step) or default, words(step.get("maxRetries")))


def _condition(step: dict[str, Any]) -> str:
    value = step.get("recordable")
    return "" if value is None or words(value).lower() in ("true", "false") else str(value)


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
        yield ScriptStep(place, UNWORDED, {ALL: calls([{"mobile_maestro": arguments}])})
    elif key == "trailhead":
        head = {"tools": [{body: {}}]} if isinstance(body, str) else mapping(body)
        recordings = {} if head.get("tools") is None else {ALL: calls(head["tools"])}
        yield ScriptStep(place, _prompt(head, TRAILHEAD_TEXT), recordings)
    elif key == "prompts":
        for index, step in enumerate(map(mapping, sequence(body))):
            recorded = step.get("recording") is not None and not is_false(step.get("recordable"))
            recordings = {ALL: calls(mapping(step["recording"]).get("tools"))} if recorded else {}
            yield ScriptStep((*place, index), _prompt(step), recordings, None, _condition(step))
            if condition := step.get("postcondition"):
                check = calls([{"assertWaypoint": condition}])
                yield ScriptStep((*place, index, "postcondition"), UNWORDED, {ALL: check})


def _unified(document: Document) -> Script:
    root = mapping(document.data)
    config = mapping(root.get("config"))
    declared = config.get("devices")
    set_ups = {name: e for name, e in mapping(declared).items() if "devices" in mapping(e)}
    devices = {name: entry for name, entry in _entries(declared) if name not in set_ups}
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
        steps.append(ScriptStep(("trail", index), _prompt(step), replayed, index, _condition(step)))
    keys = frozenset(offering)
    return Script(document, steps, config, devices, skips, keys, keys.union(skips), set_ups)


def _entries(declared: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each device with its entry. An early file lists names, and a bare text is the driver."""
    yield from ((words(name), {}) for name in sequence(declared) if words(name))
    for name, entry in mapping(declared).items():
        yield name, entry if isinstance(entry, dict) else {"driver": entry}


def _recordings(step: dict[str, Any]) -> dict[str, list[Call]]:
    """A step's calls by classifier. A trailhead's body is one call, or `{}`."""
    bodies = {**loose_recordings(step), **mapping(step.get("recording"))}
    return {
        key: calls([body] if isinstance(body, dict) and body else body)
        for key, body in bodies.items()
        if body is not None
    }
