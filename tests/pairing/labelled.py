"""Read labelled bundles, and score which of their steps `convert` joins.

Run it to print the score; with -v, each bundle's steps too.
"""

import json
import sys
from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from ruamel.yaml import YAML

from migrate import convert_texts

SELECTORS = {
    "android": ("androidAccessibility", "textRegex", "resourceIdRegex", "com.example:id/"),
    "ios": ("iosMaestro", "accessibilityTextRegex", "resourceIdRegex", ""),
    "web": ("web", "ariaNameRegex", "dataTestId", ""),
    "desktop": ("compose", "textRegex", "testTag", ""),
}


@dataclass
class Bundle:
    steps: dict = field(default_factory=dict)  # device: [(label, text, calls)]
    opposed: list = field(default_factory=list)


def read_bundles(name="bundles.txt"):
    bundles = {}
    for line in (Path(__file__).parent / name).read_text("utf-8").splitlines():
        mark, _, rest = line.partition(" ")
        if mark == "==":
            bundle = bundles[rest] = Bundle()
        elif mark == "!=":
            bundle.opposed.append(set(rest.split()))
        elif mark == "--":
            steps = bundle.steps[rest] = []
        elif line and mark != "#":
            steps.append(tuple(line.split(" | ")))
    return bundles


def spelled(call, device, at):
    """A call such as `tap Save`, as the device's driver records it."""
    verb, _, value = call.partition(" ")
    platform = device.split("-")[0]
    block, label, identifier, prefix = SELECTORS[platform]
    by_label = {"nodeSelector": {block: {label: value}}}
    by_id = {"nodeSelector": {block: {identifier: prefix + value}}}
    ref = {"ref": f"e{len(device)}{at}"}
    calls = {
        "launch": {"launchApp": {"appId": value}},
        "tap": {"tapOnElementBySelector": by_label},
        "hold": {"tapOnElementBySelector": {**by_label, "longPress": True}},
        "id": {"tapOnElementBySelector": by_id},
        "ref": {"tap": ref},
        "point": {"tapOnPoint": {"x": 31 * len(device), "y": 100 + 17 * at}},
        "drag": {"dragByPoints": {"startX": len(device), "startY": 9, "endX": 300, "endY": 400}},
        "type": {"inputText": {"text": value}},
        "see": {"assertVisibleBySelector": by_label},
        "seeid": {"assertVisibleBySelector": by_id},
        "seeref": {"assertVisible": ref},
        "gone": {"assertNotVisibleWithText": {"text": value}},
        "swipe": {"swipe": {"direction": value.upper()}},
        "key": {"pressKey": {"keyCode": value}},
        "back": {"pressBack": {}},
        "hide": {"hideKeyboard": {}},
        "wait": {"wait": {"timeToWaitInSeconds": 2}},
        "tool": {value: {}},
    }
    if platform == "web":
        calls |= {
            "url": {"web_navigate": {"action": "GOTO", "url": value}},
            "tap": {"web_click": by_label},
            "id": {"web_click": by_id},
            "ref": {"web_click": ref},
            "type": {"web_type": {"text": value, **ref}},
            "see": {"web_verifyTextVisible": {"text": value}},
            "seeref": {"web_verifyElementVisible": ref},
        }
    elif platform == "desktop":
        calls |= {
            "tap": {"compose_click": {"text": value}},
            "id": {"compose_click": {"testTag": value}},
            "type": {"compose_type": {"text": value}},
            "see": {"compose_verify_text_visible": {"text": value}},
        }
    elif "revyl" in device:
        calls |= {
            "tap": {"revyl_tap": {"target": value}},
            "type": {"revyl_type": {"text": value}},
            "see": {"revyl_assert": {"assertion": value}},
        }
    return calls[verb]


def legacy_text(device, steps):
    """A file of (text, calls). A step without calls is the LLM's, one without text is tools."""
    lines = []
    for at, (text, calls) in enumerate(steps):
        tools = [
            json.dumps(spelled(c, device, at), ensure_ascii=False) for c in calls.split("; ") if c
        ]
        if not text:
            lines += ["- tools:", *(f"    - {tool}" for tool in tools)]
            continue
        kind = "verify" if text.startswith("verify: ") else "step"
        wording = json.dumps(text.removeprefix("verify: "), ensure_ascii=False)
        lines += ["- prompts:", f"    - {kind}: {wording}"]
        if tools:
            lines += ["      recording:", "        tools:", *(f"          - {t}" for t in tools)]
    return "\n".join(lines) + "\n"


def files_of(bundle):
    return {
        f"{device}.trail.yaml": legacy_text(device, [step[1:] for step in steps])
        for device, steps in bundle.steps.items()
    }


def joined_labels(bundle):
    """For each step of the merged trail, the labels of the steps that it holds."""
    result = convert_texts(files_of(bundle), collapse=False)
    trail = YAML(typ="safe").load(result.files["trail.yaml"])["trail"]
    rows = [[] for _ in trail]
    for device, steps in bundle.steps.items():
        own = [row for row, step in zip(rows, trail, strict=True) if step["recording"][device]]
        for row, (label, _, _) in zip(own, steps, strict=True):
            row.append(label)
    return rows


def score(bundles):
    """How many pairs are `wanted`, and how many joined ones are `right`, `wrong` and `opposed`."""
    count = Counter()
    for bundle in bundles.values():
        labels = Counter(step[0] for steps in bundle.steps.values() for step in steps)
        count["wanted"] += sum(n * (n - 1) // 2 for n in labels.values())
        for one, other in (pair for row in joined_labels(bundle) for pair in combinations(row, 2)):
            count["right" if one == other else "wrong"] += 1
            count["opposed"] += {one, other} in bundle.opposed
    return count


if __name__ == "__main__":
    for file in ("bundles.txt", "unseen.txt"):
        everything = read_bundles(file)
        if "-v" in sys.argv:
            for name, each in everything.items():
                print(name, *("+".join(row) for row in joined_labels(each)))
        print(file, dict(score(everything)))
