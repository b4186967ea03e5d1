"""What a device runs, worked out with PyYAML and with none of the product's code."""

import json
import re
from functools import cache

import yaml

SETTINGS = ["target", "context", "memory", "args"]
RENAMED = ["maestro", "setClipboard", "clearAppData"]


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
    """A Scribbler has tabs only where spaces mean the same, and PyYAML reads only spaces."""
    return yaml.load(_substituted(text.lstrip("\ufeff")).replace("\t", " "), TextLoader)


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


def file_run_by(files, device):
    """The file that the command line gives a device, but never that of another platform."""
    name = file_of(files, device)
    if name not in (None, "blaze.yaml"):
        return name
    own = device.split("-")[0] + "-"
    first = min(files)
    if name is None and first.startswith(own):
        return first
    return max(sorted(other for other in files if other.startswith(own)), key=len, default=name)


def behaviour(files, device):
    """(actions, settings) of the device, given {name: text} of one directory."""
    data = load(files[file_run_by(files, device)])
    return _unified(data, device) if isinstance(data, dict) else _legacy(data or [])


def classifiers(text):
    """The keys under which a unified trail has a recording or declares a device."""
    data = load(text)
    devices = (data.get("config") or {}).get("devices") or {}
    steps = [data.get("trailhead") or {}, *(data.get("trail") or ())]
    single = (
        k for k, entry in devices.items() if not isinstance(entry, dict) or "devices" not in entry
    )
    return {*single, *(key for step in steps for key in step.get("recording") or ())}


def platforms_shown(text):
    """The platforms that a legacy trail's `platform`, `driver` or selectors name."""
    signs = {"android": "android", "ios": "ios", "web": "web|playwright"}
    data = json.dumps(load(text))
    pattern = (
        r'"(?:platform|driver)": "(?:revyl_)?(?:{0})|"(?:{0})(?:maestro|accessibility|axe)?": '
    )
    return {name for name, sign in signs.items() if re.search(pattern.format(sign), data, re.I)}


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
    entries = {name: entry or {} for name, entry in (config.get("devices") or {}).items()}
    driver = closest(entries, device)
    driver = driver.get("driver") if isinstance(driver, dict) else driver
    skips = {name: reason for name, reason in (config.get("skip") or {}).items() if reason}
    return actions, _settings(config, driver, closest(skips, device))


def _settings(config, driver, skip):
    return {
        "driver": driver or None,
        "skip": skip or None,
        **{key: config.get(key) for key in SETTINGS},
    }


def _step(step, tools):
    return [_prompt(step)] if tools is None or step.get("recordable") == "false" else calls(tools)


def _prompt(step):
    kind = "verify" if "verify" in step else "step"
    return kind, " ".join(step[kind].split()), step.get("maxRetries")


def calls(tools):
    actions = []
    for name, arguments in (next(iter(tool.items())) for tool in tools):
        kept = {key: value for key, value in (arguments or {}).items() if key != "reasoning"}
        name = f"mobile_{name}" if name in RENAMED else name
        if name == "mobile_clearAppData" and "packageName" in kept:
            kept["appId"] = kept.pop("packageName")
        if name == "assertVisibleBySelector":
            kept = _sought(kept)
        actions.append((name, json.dumps(kept, sort_keys=True)))
    return actions


def _sought(selector):
    """The text that a selector looks for, in whichever driver's spelling."""
    return _sought(*selector.values()) if isinstance(selector, dict) else selector
