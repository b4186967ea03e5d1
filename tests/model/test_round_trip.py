"""Whatever `convert` writes, `check` accepts for the same target."""

import copy
import json
import random

import pytest

CALL = {"shop_tap": {"label": "Pay"}}
CONDITION = {
    "description": "Title",
    "minCount": "1",
    "selector": {"iosMaestro": {"textRegex": "A"}},
}
CONFIG = {
    "id": "shop/pay",
    "displayName": "Pay",
    "app": "shop",
    "tags": ["smoke"],
    "metadata": {"owner": "web"},
    "source": {"type": "HANDWRITTEN", "reason": "Hard to record", "ticket": "A-1"},
    "memory": {"user": "amy"},
    "args": {"email": {"type": "string", "default": "a", "required": "false"}},
    "skip": "Flaky",
}
STEPS = [
    {"step": "Pay", "maxRetries": "3", "recordable": "true", "recording": {"tools": [CALL]}},
    {"verify": "It is paid", "recordable": "false"},
    {"step": "Leave", "postcondition": {"waypoint": "shop/home"}},
]
HEAD = {"step": "Start", "maxRetries": "2"}
LEGACY = [
    {"config": CONFIG},
    {"trailhead": {**HEAD, "tools": [CALL]}},
    {"prompts": STEPS},
    {"tools": [CALL]},
]
UNIFIED = {
    "config": {"id": "shop/pay", "devices": {"web": "PLAYWRIGHT_NATIVE"}, "metadata": {"a": "b"}},
    "trailhead": {**HEAD, "recording": {"web": CALL}},
    "trail": [{"step": "Pay", "maxRetries": "3", "recording": {"web": [CALL]}}],
}
EARLY = {
    "config": {"id": "shop/pay", "devices": ["ios"]},
    "trailhead": {**HEAD, "recordable": "false", "recording": {"ios": [CALL, CALL]}},
    "trail": [{"step": "Pay", "recordable": "true", "ios": [CALL]}],
}
WAYPOINT = {"id": "a/b", "description": "B", "route": "/", "required": [CONDITION], "note": "x"}
EDGE = {
    "id": "shop_go",
    "description": "Go.",
    "parameters": [{"name": "item", "type": "string", "required": "false"}],
    "tools": [CALL, {"setClipboard": {"text": "a"}}],
}
# The first file of each is the one that is edited.
UNITS = [
    {"ios.trail.yaml": LEGACY, "android.trail.yaml": LEGACY},
    {"blaze.yaml": LEGACY, "android.trail.yaml": LEGACY},
    {"pay.trail.yaml": LEGACY},
    {"trail.yaml": UNIFIED, "ios.trail.yaml": LEGACY},
    {"trail.yaml": EARLY},
    {"b.waypoint.yaml": WAYPOINT},
    {"go.shortcut.yaml": {**EDGE, "shortcut": {"from": "a/b", "to": "a/c", "variant": "fast"}}},
    {"go.trailhead.yaml": {**EDGE, "trailhead": {"to": "a/b"}}},
]
VALUES = [
    None,
    "",
    "word",
    "no",
    "false",
    "0",
    "1.5",
    [],
    ["a"],
    [CALL],
    {},
    {"a": "b"},
    {"a": None},
]
ABOUT_LOADING = {"invalid-yaml", "invalid-shape", "too-large", "will-not-run"}


def slots(data):
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    for key in keys:
        yield data, key
        yield from slots(data[key])


def edited(data, rng):
    data = json.loads(json.dumps(data))
    holder, key = rng.choice(list(slots(data)))
    if rng.random() < 0.15:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(rng.choice(VALUES))
    return data


def as_yaml(data, pad=""):
    if not data or isinstance(data, str):
        return f" {json.dumps(data)}\n"
    pairs = data.items() if isinstance(data, dict) else ((None, item) for item in data)
    lines = (f"{pad}{f'{k}:' if k else '-'}{as_yaml(value, pad + '  ')}" for k, value in pairs)
    return "\n" + "".join(lines)


def generated(seed, count):
    rng, files = random.Random(seed), {}
    for number in range(count):
        for at, (name, data) in enumerate(UNITS[number % len(UNITS)].items()):
            text = as_yaml(data if at else edited(data, rng))
            files[f"{number}/{name}"] = text.replace("shop_go", f"shop_go{number}")
    return files


@pytest.mark.parametrize("bodies", ["--keyed-bodies", "--no-keyed-bodies"])
@pytest.mark.parametrize("target", [[], ["--target=2026.07"], ["--target=2026.10"]], ids=str)
def test_check_accepts_what_convert_wrote(tree, run, target, bodies, count=160):
    tree(generated(f"{target} {bodies}", count))
    flags = [*target, bodies, "--platform=ios", "--jobs=1", "--format=json"]
    converted = json.loads(run("convert", *flags).stdout)
    written = {change["path"] for change in converted["changes"] if change["action"] != "delete"}
    assert count / 5 < len(written) < count
    assert [f for f in converted["findings"] if f["code"] == "verify-failed"] == []
    foretold = {
        f["path"].partition("/")[0] for f in converted["findings"] if f["code"] == "will-not-run"
    }
    for found in json.loads(run("check", *flags).stdout)["findings"]:
        if found["path"] in written and found["code"] in ABOUT_LOADING:
            assert found["code"] == "will-not-run", found
            assert found["path"].partition("/")[0] in foretold, found


def test_with_no_target_the_oldest_release_loads_what_was_converted(tree, run):
    files = generated("oldest", 160)
    tree({path: text for path, text in files.items() if not path.endswith("/trail.yaml")})
    flags = ["--only=trails,waypoints", "--platform=ios", "--jobs=1", "--format=json"]
    written = {change["path"] for change in json.loads(run("convert", *flags).stdout)["changes"]}
    findings = json.loads(run("check", "--target=2026.07", *flags).stdout)["findings"]
    assert written
    assert [f for f in findings if f["path"] in written and f["code"] in ABOUT_LOADING] == []
