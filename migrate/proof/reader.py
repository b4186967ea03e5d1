"""The proof's own reader: reduce a trail of any format to what decides a run.

A device does two things: it replays a tool call, or hands a prompt to the LLM. This module repeats
the work of `migrate.model` on purpose, and accepts a file of any shape.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from migrate.lineage import ALL, Lineage
from migrate.source import Document, Unquoted
from migrate.source.data import Place, is_call_list, is_false, mapping, normalize_text, sequence

STEP_KEYS = frozenset({"step", "verify", "recording", "recordable", "maxRetries"})
RUN_SETTINGS = ("target", "context", "memory", "args", "electron")
TRAILHEAD_TEXT = "Reach the trailhead starting state"

_QUOTATION_OR_GAP = re.compile(
    r"""
    ( "[^"]*" | `[^`]*` | \u201c[^\u201c\u201d]*\u201d | \u2018[^\u2018\u2019]*\u2019
    | \B' (?: [^'] | \b'\b )* '\B  # the apostrophe of a word is no quotation mark
    ) | \s+
    """,
    re.VERBOSE,
)


class Call(NamedTuple):
    """A tool call that a device replays."""

    tool: str
    arguments: Any


class Prompt(NamedTuple):
    """A step as the LLM gets it."""

    kind: str  # `step` or `verify`
    text: str
    max_retries: str


Action = Call | Prompt

_UNWORDED = Prompt("step", "", "")  # of what has no text, such as a legacy `- tools:` item


def read_calls(tools: Any) -> list[Call]:
    """Return the calls of a list, without the recorder's notes, which change no run."""
    return [_read_call(item) for item in sequence(tools)]


def _read_call(item: Any) -> Call:
    if not isinstance(item, dict) or not item:
        return Call(str(item), None)
    tool = next(iter(item))  # Trailblaze ignores a call's further keys
    arguments = item[tool]
    if arguments is None:
        arguments = {}
    elif isinstance(arguments, dict) and ("reason" in arguments or "reasoning" in arguments):
        arguments = dict(arguments)
        arguments.pop("reasoning", None)
        if tool.endswith("BySelector"):  # for any other tool, `reason` may be a real argument
            arguments.pop("reason", None)
    return Call(tool, arguments)


class ReplayStep(NamedTuple):
    """A step: the calls that each classifier replays, and the prompt for all other devices."""

    place: Place
    prompt: Prompt
    recordings: dict[str, list[Call]]  # by classifier; a legacy file's is under `all`
    condition: str = ""  # a `recordable` that is neither true nor false, such as a template


class Trace(NamedTuple):
    """What one device does, in order, and for each action the step that it belongs to."""

    actions: list[Action]
    steps: list[ReplayStep]


@dataclass(frozen=True, slots=True, eq=False)
class ReplayTrail:
    """A trail as it runs. `devices` and `skips` are by classifier, a legacy file's under `all`."""

    document: Document
    steps: list[ReplayStep]
    config: dict[str, Any]
    devices: dict[str, dict[str, Any]]
    skips: dict[str, str]
    offering_keys: frozenset[str] = frozenset()  # they decide which platforms get the trail
    keys: frozenset[str] = frozenset()  # those, and the keys of `skip`
    set_ups: dict[str, Any] = field(default_factory=dict)  # entries with `devices` of their own

    @property
    def name(self) -> str:
        return self.document.name

    @property
    def is_legacy(self) -> bool:
        return isinstance(self.document.data, list)

    @property
    def is_early(self) -> bool:
        """Whether it has a spelling that only the first unified files had."""
        if isinstance(self.config.get("devices"), list):
            return True
        root = mapping(self.document.data)
        trailhead = mapping(root.get("trailhead"))
        for body in mapping(trailhead.get("recording")).values():
            if isinstance(body, list):
                return True
        steps = [trailhead, *sequence(root.get("trail"))]
        return any(read_loose_recordings(mapping(step)) for step in steps)

    @property
    def has_recordings(self) -> bool:
        return any(step.recordings for step in self.steps)

    def trace(self, device: str, lineage: Lineage) -> Trace:
        """Return what the device does in this trail."""
        trace = Trace([], [])
        for step in self.steps:
            actions = list_actions(step, lineage.winner(step.recordings, device))
            trace.actions.extend(actions)
            trace.steps.extend([step] * len(actions))
        return trace

    def locate_actions(self, trace: Trace, device: str, lineage: Lineage) -> list[Place]:
        """Return where each action of the device's trace stands."""
        places: list[Place] = []
        previous, index = None, 0
        for action, step in zip(trace.actions, trace.steps, strict=True):
            if step is not previous:
                previous, index = step, 0
            if isinstance(action, Prompt):
                places.append(step.place)
            else:
                key = lineage.winner(step.recordings, device) or device
                places.append(self.locate_call(step, key, index))
                index += 1
        return places

    def locate_call(self, step: ReplayStep, key: str, index: int) -> Place:
        """Return where a call of the step's recording for `key` stands."""
        data = self.document.data
        for part in step.place:
            data = data[part]
        place = step.place
        if not isinstance(data, dict):  # a legacy `- tools:` item is the list itself
            return (*place, index)
        if self.is_legacy:
            if "recording" in data:
                place = (*place, "recording")
            return (*place, "tools", index)
        if key in mapping(data.get("recording")):
            place, data = (*place, "recording"), data["recording"]
        if isinstance(data[key], dict):  # a trailhead has one call, and no list
            return (*place, key)
        return (*place, key, index)

    def resolve_settings(self, device: str, lineage: Lineage) -> dict[str, Any]:
        """Return the device's settings that have a value. Its `locale` is `devices.locale`."""
        settings: dict[str, Any] = {}
        entry = lineage.resolve(self.devices, device) or {}
        if driver := normalize_text(entry.get("driver")):
            settings["driver"] = driver
        if reason := lineage.resolve(self.skips, device):
            settings["skip"] = reason
        for key in RUN_SETTINGS:
            if key not in self.config:
                continue
            if value := _normalize_setting(key, self.config[key]):
                settings[key] = value
        for key in self.list_entry_keys(device, lineage):
            settings[f"devices.{key}"] = entry[key]
        return settings

    def list_entry_keys(self, device: str, lineage: Lineage) -> list[str]:
        """Return what the device's entry sets beside the driver, such as `locale`."""
        entry = lineage.resolve(self.devices, device) or {}
        keys = []
        for key, value in entry.items():
            if key != "driver" and value is not None:
                keys.append(key)
        return keys

    def locate_setting(self, name: str, device: str, lineage: Lineage) -> Place:
        """Return where one of the device's settings stands, or would."""
        if self.is_legacy:
            return (0, "config", name)
        if name in RUN_SETTINGS:
            return ("config", name)
        if name == "skip":
            return ("config", "skip", lineage.winner(self.skips, device) or device)
        key = lineage.winner(self.devices, device) or device
        return ("config", "devices", key, name.removeprefix("devices."))


def read_for_replay(document: Document) -> ReplayTrail:
    """Read a legacy, early or unified trail."""
    if isinstance(document.data, list):
        return _read_legacy(document)
    return _read_unified(document)


def list_actions(step: ReplayStep, key: str | None) -> Sequence[Action]:
    """Return what a device does at a step, given the key that it reaches there, if any."""
    if key is None:
        return [step.prompt]
    if step.condition:  # the LLM may run the step in place of the recording
        kind = f"{step.prompt.kind} with recordable: {step.condition}"
        return [step.prompt._replace(kind=kind), *step.recordings[key]]
    return step.recordings[key]


def read_loose_recordings(step: dict[str, Any]) -> dict[str, Any]:
    """Return the recordings that stand directly on a step, as in an early unified file."""
    recordings = {}
    for key, value in step.items():
        if key not in STEP_KEYS and is_call_list(value):
            recordings[key] = value
    return recordings


def read_step_text(step: dict[str, Any]) -> str:
    """Return a step's text with single spaces, except inside quotes.

    In `Type "a  b"`, the LLM types both spaces.
    """
    text = step.get(_read_kind(step)) or step.get("text")
    if not isinstance(text, str):
        return ""
    single_spaced = normalize_text(text)
    if single_spaced == text:
        return single_spaced
    return _QUOTATION_OR_GAP.sub(lambda match: match[1] or " ", text.strip())


def _read_kind(step: dict[str, Any]) -> str:
    return "verify" if "verify" in step else "step"


def _normalize_setting(key: str, value: Any) -> Any:
    """Return a run setting in a form that is equal for two spellings of one value."""
    if key == "args" and isinstance(value, dict):
        return {name: _read_argument(declared) for name, declared in value.items()}
    if isinstance(value, str) and not isinstance(value, Unquoted):
        return value.strip()
    return value


def _read_argument(declared: Any) -> dict[str, Any]:
    """Return what Trailblaze reads of an entry of `args`. A bare text is its type."""
    if not isinstance(declared, dict):
        declared = {"type": declared}
    argument = {"type": "string"}
    for key in ("type", "description", "default"):
        if declared.get(key) is not None:
            argument[key] = declared[key]
    return argument


def _read_prompt(step: dict[str, Any], default_text: str = "") -> Prompt:
    text = read_step_text(step) or default_text
    return Prompt(_read_kind(step), text, normalize_text(step.get("maxRetries")))


def _read_condition(step: dict[str, Any]) -> str:
    """Return a step's `recordable` if only a run can tell its value, as of `{{RECORD}}`."""
    value = step.get("recordable")
    if value is None or normalize_text(value).lower() in ("true", "false"):
        return ""
    return str(value)


def _read_legacy(document: Document) -> ReplayTrail:
    config: dict[str, Any] = {}
    steps: list[ReplayStep] = []
    for index, item in enumerate(document.data):
        for key, body in mapping(item).items():
            if key == "config":
                config = dict(mapping(body))
            elif body:
                steps += _read_legacy_item((index, key), key, body)
    if "app" in config:
        config.setdefault("target", config["app"])
    skips = {}
    if reason := normalize_text(config.get("skip")):
        skips[ALL] = reason
    devices = {ALL: {"driver": config.get("driver")}}
    return ReplayTrail(document, steps, config, devices, skips)


def _read_legacy_item(place: Place, key: str, body: Any) -> Iterator[ReplayStep]:
    """Yield the steps of one item of a legacy trail's list."""
    if key == "tools":
        yield ReplayStep(place, _UNWORDED, {ALL: read_calls(body)})
    elif key == "maestro":
        if not isinstance(body, dict):
            body = {"commands": body}
        yield ReplayStep(place, _UNWORDED, {ALL: read_calls([{"mobile_maestro": body}])})
    elif key == "trailhead":
        if isinstance(body, str):
            body = {"tools": [{body: {}}]}
        trailhead = mapping(body)
        recordings = {}
        if trailhead.get("tools") is not None:
            recordings[ALL] = read_calls(trailhead["tools"])
        yield ReplayStep(place, _read_prompt(trailhead, TRAILHEAD_TEXT), recordings)
    elif key == "prompts":
        for index, step in enumerate(sequence(body)):
            yield from _read_legacy_step((*place, index), mapping(step))


def _read_legacy_step(place: Place, step: dict[str, Any]) -> Iterator[ReplayStep]:
    """Yield the step, and then its postcondition as a step of its own."""
    recordings = {}
    if step.get("recording") is not None and not is_false(step.get("recordable")):
        recordings[ALL] = read_calls(mapping(step["recording"]).get("tools"))
    yield ReplayStep(place, _read_prompt(step), recordings, _read_condition(step))
    if postcondition := step.get("postcondition"):
        assertion = read_calls([{"assertWaypoint": postcondition}])
        yield ReplayStep((*place, "postcondition"), _UNWORDED, {ALL: assertion})


def _read_unified(document: Document) -> ReplayTrail:
    root = mapping(document.data)
    config = mapping(root.get("config"))
    devices: dict[str, dict[str, Any]] = {}
    set_ups = {}
    for name in sequence(config.get("devices")):  # an early file lists names
        if normalize_text(name):
            devices[normalize_text(name)] = {}
    for name, entry in mapping(config.get("devices")).items():
        if not isinstance(entry, dict):
            devices[name] = {"driver": entry}
        elif "devices" in entry:
            set_ups[name] = entry
        else:
            devices[name] = entry
    skips = {}
    for key, value in mapping(config.get("skip")).items():
        if reason := normalize_text(value):  # Trailblaze passes over a blank one
            skips[key] = reason

    offering = set(devices)
    steps = []
    if trailhead := mapping(root.get("trailhead")):
        recordings = _read_recordings(trailhead)
        offering.update(recordings)
        prompt = _read_prompt(trailhead, TRAILHEAD_TEXT)
        steps.append(ReplayStep(("trailhead",), prompt, recordings))
    for index, step in enumerate(map(mapping, sequence(root.get("trail")))):
        recordings = _read_recordings(step)
        offering.update(recordings)
        if is_false(step.get("recordable")):
            recordings = {}
        place = ("trail", index)
        steps.append(ReplayStep(place, _read_prompt(step), recordings, _read_condition(step)))
    offering_keys = frozenset(offering)
    all_keys = offering_keys.union(skips)
    return ReplayTrail(document, steps, config, devices, skips, offering_keys, all_keys, set_ups)


def _read_recordings(step: dict[str, Any]) -> dict[str, list[Call]]:
    """Return a step's calls by classifier. A trailhead's body is one call, or `{}`."""
    bodies = read_loose_recordings(step) | mapping(step.get("recording"))
    recordings = {}
    for key, body in bodies.items():
        if isinstance(body, dict) and body:
            recordings[key] = read_calls([body])
        elif body is not None:
            recordings[key] = read_calls(body)
    return recordings
