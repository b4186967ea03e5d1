"""Random edits to one test's legacy files on two sides, and what each device should then run.

The oracle shares nothing with the product. A test is data here: every step has a number that
no edit changes, so the legacy files merge without any guess at which step is which.

    PYTHONPATH=tests python tests/branches/two_sides.py 5000 5200    # counts these seeds' outcomes
"""

import copy
import json
import random
import sys
from collections import Counter

import oracle

from migrate import convert_texts
from migrate.branches.files import Labels, merge_file
from migrate.lineage import Lineage
from migrate.source import read_text

FLEETS = [
    ["android", "ios"],
    ["android", "ios", "web"],
    ["android-phone", "android-tablet", "ios-iphone"],
]
VERBS = ["Open", "Choose", "Confirm", "Share", "Print", "Archive", "Rate", "Scan", "Sort", "Renew"]
THINGS = [
    *("basket", "coupon", "invoice", "ticket", "profile", "locker", "voucher", "receipt"),
    *("address", "wishlist", "parcel", "banner", "survey", "catalogue", "refund", "balance"),
]
MANNERS = {"branch": " carefully", "main": " quickly"}


class Clash(Exception):
    """Both sides changed one thing in the legacy files."""


class Author:
    """Makes a test, as {device: {"steps": {number: step}, "order": [...], ...}}."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.things = self.random.sample(THINGS, len(THINGS))
        self.count = 0

    def number(self):
        self.count += 1
        return self.count

    def call(self):
        if self.random.random() < 0.1:
            return {"hideKeyboard": {}}  # a call that repeats
        return {"tapOnPoint": {"x": self.number(), "y": 1}}

    def calls(self):
        return [self.call() for _ in range(self.random.choice([1, 1, 2, 3]))]

    def add_step(self, test, devices, before):
        number = self.number()
        text = f"{self.random.choice(VERBS)} the {self.things.pop()}"
        shared = self.calls() if self.random.random() < 0.25 else None
        is_recorded = self.random.random() < 0.85
        for device in devices:
            calls = (shared or self.calls()) if is_recorded else None
            file = test[device]
            file["steps"][number] = {"text": text, "calls": copy.deepcopy(calls), "comment": None}
            at = file["order"].index(before) if before in file["order"] else len(file["order"])
            file["order"].insert(at, number)

    def write_test(self):
        fleet = self.random.choice(FLEETS)
        test = {device: {"steps": {}, "order": [], "skip": None} for device in fleet}
        opening = self.random.choice([None, None, "trailhead", "tools"])
        if opening:
            for file in test.values():
                file[opening] = [{"launchApp": {"appId": f"app{self.number()}"}}]
        while not self.is_recorded(test):
            for _ in range(self.random.randint(3, 5)):
                self.add_step(test, self.pick_devices(test, 0.85), None)
        return test

    def pick_devices(self, test, chance_of_all):
        if self.random.random() < chance_of_all:
            return list(test)
        return [self.random.choice(list(test))]

    def is_recorded(self, test):
        return all(any(s["calls"] for s in file["steps"].values()) for file in test.values())

    def edit(self, original, side):
        test = copy.deepcopy(original)
        for _ in range(self.random.randint(1, 3)):
            edited = copy.deepcopy(test)
            self.edit_once(edited, side)
            if self.is_recorded(edited):
                test = edited
        return test

    def edit_once(self, test, side):
        device = self.random.choice(list(test))
        file = test[device]
        number = self.random.choice(file["order"])
        step = file["steps"][number]
        sharing = [name for name in self.pick_devices(test, 0.6) if number in test[name]["steps"]]
        kinds = ["call"] * 4 + ["add", "drop"] * 2
        kind = self.random.choice([*kinds, "append", "reword", "comment", "skip", "device"])
        opening = file.get("trailhead") or file.get("tools")
        if opening and self.random.random() < 0.2:
            if self.random.random() < 0.7:
                opening[0] = {"launchApp": {"appId": f"app{self.number()}"}}
            else:
                opening.append(self.call())
        elif kind == "call" and step["calls"]:
            step["calls"][self.random.randrange(len(step["calls"]))] = self.call()
        elif kind in ("call", "append"):
            step["calls"] = [*(step["calls"] or []), self.call()]
        elif kind == "add":
            self.add_step(test, self.pick_devices(test, 0.6), self.random.choice([number, None]))
        elif kind == "drop":
            for name in sharing:
                test[name]["order"].remove(number)
                del test[name]["steps"][number]
        elif kind == "reword":
            for other in test.values():
                if number in other["steps"]:
                    other["steps"][number]["text"] += MANNERS[side]
        elif kind == "comment":
            step["comment"] = f"remark {self.number()}"
        elif kind == "skip":
            file["skip"] = f"Broken on {side}"
        elif len(test) > 1 and self.random.random() < 0.5:
            del test[device]
        elif "desktop" not in test:
            test["desktop"] = copy.deepcopy(file)
            for copied in test["desktop"]["steps"].values():
                copied["calls"] = copied["calls"] and self.calls()


def spell_calls(calls, indent):
    return [f"{' ' * indent}- {json.dumps(call)[1:-1]}" for call in calls]


def spell_blaze(test):
    """Return a blaze.yaml that the team keeps up: it has the steps that all devices have."""
    first, *others = test.values()
    lines = ["- prompts:"]
    for number in first["order"]:
        if all(number in file["steps"] for file in others):
            lines.append(f"    - step: {first['steps'][number]['text']}")
    return {"blaze.yaml": "\n".join(lines) + "\n"} if lines[1:] else {}


def spell(test):
    """Return the devices' legacy files."""
    files = {}
    for device, file in test.items():
        lines = ["- config:", f"    skip: {file['skip']}"] if file["skip"] else []
        if "trailhead" in file:
            lines += ["- trailhead:", "    step: Start afresh", "    tools:"]
            lines += spell_calls(file["trailhead"], 6)
        if "tools" in file:
            lines += ["- tools:", *spell_calls(file["tools"], 4)]
        lines.append("- prompts:")
        for step in map(file["steps"].get, file["order"]):
            if step["comment"]:
                lines.append(f"    # {step['comment']}")
            lines.append(f"    - step: {step['text']}")
            if step["calls"]:
                lines += ["      recording:", "        tools:"]
                lines += spell_calls(step["calls"], 10)
        files[f"{device}.trail.yaml"] = "\n".join(lines).replace('"', "") + "\n"
    return files


def merge_legacy(base, ours, theirs, key=None):
    """Return the three-way merge of a test, or of any part of it. Raises Clash."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    if None in (base, ours, theirs) or isinstance(base, str):
        raise Clash
    if key == "order":
        return merge_order(base, ours, theirs)
    if key in ("calls", "trailhead", "tools"):
        return merge_calls(base, ours, theirs)
    merged = {}
    for name in {**base, **ours, **theirs}:
        merged[name] = merge_legacy(base.get(name), ours.get(name), theirs.get(name), name)
        if merged[name] is None and name not in ("skip", "calls", "comment"):
            del merged[name]
    return merged


def merge_order(base, ours, theirs):
    """Steps are never moved, so each new one follows a step of the base, or the start."""
    kept = [number for number in base if number in ours and number in theirs]

    def cut(order):
        added, anchor = {}, None
        for number in order:
            if number in kept:
                anchor = number
            elif number not in base:
                added.setdefault(anchor, []).append(number)
        return added

    mine, other = cut(ours), cut(theirs)
    if mine.keys() & other.keys():
        raise Clash
    added = mine | other
    merged = list(added.get(None, []))
    for number in kept:
        merged += [number, *added.get(number, [])]
    return merged


def merge_calls(base, ours, theirs):
    """Calls are replaced where they stand, or appended."""
    merged = []
    for versions in zip(base, ours, theirs, strict=False):
        merged.append(json.loads(merge_legacy(*map(json.dumps, versions))))
    tails = (json.dumps(calls[len(base) :]) for calls in (base, ours, theirs))
    return merged + json.loads(merge_legacy(*tails))


def migrate(files):
    """Return the unified trail, or None if the files are held back."""
    converted = convert_texts({f"t/{name}": text for name, text in files.items()})
    return converted.files.get("t/trail.yaml")


def make_sides(seed):
    """Return a test in the merge base, on the branch and on main."""
    author = Author(seed)
    base = author.write_test()
    return base, author.edit(base, "branch"), author.edit(base, "main")


def try_seed(seed):
    """Return the outcome's name. Raises AssertionError if a merge is wrong."""
    base, branch, main = make_sides(seed)
    texts = []
    for test in (base, branch, main):
        blaze = spell_blaze(test) if seed % 3 == 0 else {}
        texts.append(migrate(spell(test) | blaze))
    if None in texts:
        return "held back"
    documents = [read_text("t/trail.yaml", text) for text in texts]
    merged = merge_file(*documents, Lineage(), Labels("HEAD", "main", main_is_ours=False))
    assert bool(merged.findings) == ("<<<<<<< HEAD" in merged.text), seed
    try:
        expected = merge_legacy(base, branch, main)
    except Clash:
        return "real conflict" if merged.findings else "merged where the legacy files conflict"
    if merged.findings:
        return "needless conflict"

    legacy = spell(expected)
    for device in expected:
        result = oracle.behaviour({"trail.yaml": merged.text}, device)
        assert result == oracle.behaviour(legacy, device), (seed, device, merged.text)
    for device in base.keys() - expected.keys():
        assert device not in oracle.classifiers(merged.text), (seed, device)
    assert oracle.remarks(merged.text) >= oracle.remarks("".join(legacy.values())), seed
    return "merged"


if __name__ == "__main__":
    for outcome, count in Counter(map(try_seed, range(*map(int, sys.argv[1:])))).most_common():
        print(f"{count:5} {outcome}")
