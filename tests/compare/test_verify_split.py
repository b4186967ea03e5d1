"""`verify` agrees with `split`, and notices a split that was damaged."""

import json
import os
import shutil
from pathlib import Path

import pytest
from legacy_tree import commit, files


def taps(*keys):
    return [f"{key}: [{{tap: {{x: {x}}}}}]" for x, key in enumerate(keys, 1)]


def unified(*keys, config=""):
    head = f"config: {{{config}}}\ntrail:\n  # [{keys[0]}] why\n  - step: Pay\n    recording:\n"
    return head + "".join(f"      {body} # twice\n" for body in taps(*keys))


def edge(*keys):
    return "id: open\nshortcut: {from: a/b, to: a/c}\n" + "\n".join(taps(*keys))


def waypoint(*keys):
    return "id: a/b\n" + "".join(f"{k}:\n  required: [{{x: {x}}}]\n" for x, k in enumerate(keys, 1))


FILES = [
    ("pay.trail.yaml", unified("android")),
    ("pay.trail.yaml", unified("android", "ios", config="id: pay")),
    ("pay.trail.yaml", unified("ios-iphone", "all")),
    ("pay/trail.yaml", unified("android", "ios", config="electron: {run: a}")),
    ("pay/trail.yaml", unified("android-phone", "kiosk", config="id: pay")),
    ("pay/trail.yaml", unified("ipad", "ios-iphone")),
    ("open.shortcut.yaml", edge("ios")),
    ("open.shortcut.yaml", edge("ios", "ios-ipad", "web")),
    ("open.shortcut.yaml", edge("all", "ios")),
    ("b.waypoint.yaml", waypoint("ios")),
    ("b.waypoint.yaml", waypoint("ios", "web")),
]


@pytest.fixture
def told(run):
    def findings(*arguments):
        result = run(*arguments, "--accept=duplicate-id", "--format=json")
        found = json.loads(result.stdout)["findings"]
        passed = ("duplicate-id", "kept-as-comment")
        return result.exit_code, [(f["code"], f["path"]) for f in found if f["code"] not in passed]

    return findings


@pytest.mark.parametrize(("path", "text"), FILES)
def test_a_split_passes_until_a_file_is_changed_or_lost(tree, told, path, text):
    commit(tree({path: text}))
    verify = ("verify", "--against=HEAD")
    _, warnings = told("split")
    assert told(*verify) == (0, warnings)
    for name, (content, _) in files(".").items():
        if b"x: " in content:
            Path(name).write_bytes(content.replace(b"x: ", b"x: 9"))
            assert ("verify-failed", path) in told(*verify)[1]
            os.remove(name)
            assert told(*verify)[0] == 1
            Path(name).write_bytes(content)


def test_listed_devices_and_a_blaze_that_was_hidden(tree, told):
    commit(tree({"t/trail.yaml": unified("ios"), "t/blaze.yaml": "- prompts: [{step: Old}]"}))
    devices = "--devices=ios-iphone,ios-ipad"
    assert told("split", devices) == (0, [("fallback-changed", "t/blaze.yaml")])
    assert told("verify", "--against=HEAD", devices) == (0, [("fallback-changed", "t/blaze.yaml")])
    tree({"t/ios.trail.yaml": "- prompts: [{step: Pay}]"})
    assert told("verify", "--against=HEAD", devices)[0] == 1


@pytest.mark.slow
def test_the_corpus_there_and_back(shared, tree, run, told):
    tree({f"old/{name}": data for name, (data, _) in files(shared / "corpus/legacy").items()})
    run("convert", "--platform=android", "--accept=unsupported-key")
    shutil.copytree("old", "new")
    _, warnings = told("split", "new")
    assert told("verify", "new", "--against=old") == (0, warnings)
