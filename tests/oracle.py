"""What a device runs, worked out with PyYAML and with none of the product's code."""

import json
import re
from functools import cache

import yaml

SETTINGS = ["target", "context", "memory", "args"]


class TextLoader(yaml.BaseLoader):
    """Every scalar is text, except a plain null. A repeated key is an error."""

    def construct_scalar(self, node):
        is_null = node.style is None and node.value in ("", "~", "null")
        return None if is_null else node.value

    def construct_mapping(self, node, deep=False):
        mapping = super().construct_mapping(node, deep)
        assert len(mapping) == len(node.value), "a key is repeated"
        return mapping


@cache
def load(text):
    return yaml.load(_substituted(text), TextLoader)


def plain(data):
    """`data` as `load` would give it."""
    return json.loads(_substituted(json.dumps(data)))


def _substituted(text):
    return re.sub(r"\{\{(\w+)\}\}", r"TEMPLATE_\1", text)


def remarks(text):
    """The numbered comments that a Scribbler wrote."""
    return set(re.findall(r"remark \d+", text))


def chain(device):
    parts = device.split("-")
    return ["-".join(parts[:size]) for size in range(len(parts), 0, -1)]


def closest(keyed, device):
    values = ((keyed or {}).get(name) for name in [*chain(device), "all"])
    return next((value for value in values if value is not None), None)


def file_of(files, device):
    names = [f"{name}.trail.yaml" for name in chain(device)] + ["trail.yaml", "blaze.yaml"]
    return next((name for name in names if name in files), None)


def behaviour(files, device):
    """(actions, settings) of the device, given {name: text} of one directory."""
    data = load(files[file_of(files, device)])
    return _unified(data, device) if isinstance(data, dict) else _legacy(data or [])


def names(text, device):
    """Whether a unified trail has a key for exactly this device."""
    return re.search(rf"^[^#\n]*(?<![\w-]){device}:", text, re.MULTILINE) is not None


def _legacy(items):
    actions, config = [], {}
    for item in items:
        ((kind, value),) = item.items()
        if kind == "config":
            config = value
        elif kind == "tools":
            actions += calls(value)
        elif kind == "maestro":
            actions += calls([{"maestro": {"commands": value}}])
        elif kind == "trailhead" and isinstance(value, str):
            actions += calls([{value: {}}])
        elif kind == "trailhead":
            actions += calls(value["tools"]) if "tools" in value else [_prompt(value)]
        else:
            for step in value:
                recording = step.get("recording")
                actions += _step(step, recording and recording.get("tools", []))
                if "postcondition" in step:
                    actions += calls([{"assertWaypoint": step["postcondition"]}])
    config = {"target": config.get("app"), **config}
    return actions, _settings(config, config.get("driver"), config.get("skip"))


def _unified(data, device):
    assert data.keys() <= {"config", "trailhead", "trail"}
    actions, config = [], data.get("config") or {}
    if head := data.get("trailhead"):
        call = closest(head.get("recording"), device)
        assert call is None or (isinstance(call, dict) and len(call) <= 1)
        actions += [_prompt(head)] if call is None else calls([call] if call else [])
    for step in data.get("trail") or ():
        assert step.keys() - {"recording", "recordable", "maxRetries"} in ({"step"}, {"verify"})
        actions += _step(step, closest(step.get("recording"), device))
    driver = closest(config.get("devices"), device)
    driver = driver.get("driver") if isinstance(driver, dict) else driver
    skips = {name: reason for name, reason in (config.get("skip") or {}).items() if reason}
    return actions, _settings(config, driver, closest(skips, device))


def _settings(config, driver, skip):
    return {"driver": driver, "skip": skip or None, **{key: config.get(key) for key in SETTINGS}}


def _step(step, tools):
    return [_prompt(step)] if tools is None or step.get("recordable") == "false" else calls(tools)


def _prompt(step):
    kind = "verify" if "verify" in step else "step"
    return kind, " ".join(step[kind].split()), step.get("maxRetries")


def calls(tools):
    actions = []
    for name, arguments in (next(iter(tool.items())) for tool in tools):
        kept = {key: value for key, value in (arguments or {}).items() if key != "reasoning"}
        name = "mobile_maestro" if name == "maestro" else name
        actions.append((name, json.dumps(kept, sort_keys=True)))
    return actions
