import itertools
import json
import os
import re
import shutil
import subprocess

import pytest
import yaml
from legacy_tree import REPOSITORY, commit, files, trail

SELECTORS = {"android": "androidAccessibility", "ios": "iosMaestro"}


def per_platform(path, text):
    return {
        path.replace("PLATFORM", name): text.replace("PLATFORM", name).replace("SELECTOR", key)
        for name, key in SELECTORS.items()
    }


MAPPED_TWICE = {
    "cafe/trailmap.yaml": """
        waypoints:
          - waypoints/android/menu.waypoint.yaml
          - waypoints/ios/menu.waypoint.yaml
        target: {id: cafe}
    """,
    **per_platform(
        "cafe/waypoints/PLATFORM/menu.waypoint.yaml",
        "id: cafe/PLATFORM/menu\nrequired: [{selector: {SELECTOR: {text: Menu}}}]\n",
    ),
    **per_platform(
        "cafe/shortcuts/cafe_PLATFORM_open.shortcut.yaml",
        "id: cafe_PLATFORM_open\nshortcut: {from: cafe/home, to: cafe/PLATFORM/menu}\n"
        "tools: [{back: {}}]\n",
    ),
    **per_platform(
        "trails/order/PLATFORM.trail.yaml",
        "- prompts:\n  - step: Open\n    recording: {tools: [{cafe_PLATFORM_open: {}}]}\n"
        "    postcondition: {waypoint: cafe/PLATFORM/menu}\n",
    ),
}
CALLING_TWINS = per_platform(
    "cafe/trailheads/PLATFORM/start.trailhead.yaml",
    "id: cafe_PLATFORM_start\ntrailhead: {to: cafe/PLATFORM/menu}\n"
    "tools: [{cafe_PLATFORM_open: {}}, {assertWaypoint: {waypoint: cafe/PLATFORM/menu}}]\n",
)


def texts(root):
    return {name: content.decode() for name, (content, _) in files(root).items()}


def findings(result, code):
    listed = json.loads(result.stdout)["findings"]
    return sorted((found["path"], found["line"]) for found in listed if found["code"] == code)


def test_convert_split_convert_gives_the_same_files(tree, run):
    root = tree(REPOSITORY)
    run("convert")
    converted = texts(root)
    assert run("split", "--check").exit_code == 1
    assert texts(root) == converted
    assert run("split").exit_code == 0
    assert texts(root)["trails/pay/ios-ipad.trail.yaml"].endswith(trail(3))
    assert run("split", "--check").exit_code == 0
    assert run("convert").exit_code == 0
    edge = "shop/shortcuts/openCart.shortcut.yaml"
    again = texts(root)
    (merged,) = (path for path in again if path.endswith(".shortcut.yaml"))
    assert again.pop(merged) == converted.pop(edge)
    assert again == converted


def test_the_corpus_waypoints_split_into_their_legacy_bytes(tree, run, shared):
    root = tree(
        {name: data for name, (data, _) in files(shared / "corpus/waypoints-after").items()}
    )
    assert run("split").exit_code == 0
    after = texts(root)
    assert len(after) == 103
    assert after == {name: (shared / "corpus/legacy" / name).read_text("utf-8") for name in after}


@pytest.mark.parametrize("keyed_first", [False, True])
def test_twins_merge_whether_flat_or_keyed_and_a_second_run_is_idle(tree, run, keyed_first):
    root = tree(MAPPED_TWICE)
    if keyed_first:
        run("convert")
        assert "cafe/waypoints/ios/menu.waypoint.yaml" in texts(root)
    result = run("convert", "--merge-twins", "--format", "json")
    after = texts(root)
    assert sorted(after) == [
        "cafe/shortcuts/cafe_open.shortcut.yaml",
        "cafe/tools/generated/cafe_open.ts",
        "cafe/trailmap.yaml",
        "cafe/waypoints/menu.waypoint.yaml",
        "trails/order/trail.yaml",
    ]
    assert yaml.safe_load(after["cafe/trailmap.yaml"]) == {
        "waypoints": ["waypoints/menu.waypoint.yaml"],
        "target": {"id": "cafe", "tools": ["cafe_open"]},
    }
    assert not re.search("cafe[/_](ios|android)", "".join(after.values()))
    assert (result.exit_code, findings(result, "stale-reference")) == (0, [])
    assert run("convert", "--merge-twins", "--check").exit_code == 0


@pytest.mark.parametrize("command", [["convert", "--merge-twins"], ["split"]])
def test_the_patch_gives_the_same_tree(tree, run, tmp_path_factory, command):
    root = tree(MAPPED_TWICE)
    if command == ["split"]:
        run("convert", "--merge-twins", "--skip", "waypoints")
    commit(root)
    copy = shutil.copytree(root, tmp_path_factory.mktemp("patched") / "copy")
    patch = run(*command, "--diff").stdout_bytes
    subprocess.run(["git", "apply"], input=patch, cwd=copy, check=True)
    run(*command)
    assert texts(copy) == texts(root)


def test_other_mentions_and_examples_left_behind_are_stale(tree, run):
    keyed = "id: cafe/web/menu\nweb: {example: {file: shot.json}}\n"
    tree(
        {
            **MAPPED_TWICE,
            "cafe/waypoints/web/menu.waypoint.yaml": keyed,
            "cafe/waypoints/web/shot.json": "{}",
            "cafe/waypoints/ios/menu.example.json": "{}",
            "cafe/waypoints/ios/menu_open.example.json": "{}",
            "run.sh": "# cafe/ios/menu-open\ntrailblaze tool cafe_ios_open\n",
            "trails/new/blaze.yaml": "- prompts:\n  - step: Reach cafe/ios/menu\n",
        }
    )
    assert findings(run("convert", "--merge-twins", "--format", "json"), "stale-reference") == [
        ("cafe/waypoints/ios/menu.example.json", 1),
        ("cafe/waypoints/web/shot.json", 1),
        ("run.sh", 2),
        ("trails/new/trail.yaml", 2),
    ]


@pytest.mark.parametrize(
    "obstacle",
    [
        {"trails/bad/ios.trail.yaml": "- tools: [{cafe_ios_open: {}}]\n- oops: 1\n"},
        {"cafe/tools/open.tool.yaml": "id: cafe_open\n"},
    ],
)
def test_a_file_that_the_run_does_not_change_can_hold_a_pair_back(tree, run, obstacle):
    root = tree(MAPPED_TWICE | obstacle)
    result = run("convert", "--merge-twins", "--format", "json")
    after = texts(root)
    assert findings(result, "twin-conflict") == [
        ("cafe/shortcuts/cafe_android_open.shortcut.yaml", 1)
    ]
    assert "to: cafe/menu}" in after["cafe/shortcuts/cafe_ios_open.shortcut.yaml"]
    assert obstacle.items() <= after.items()


def test_skipped_kinds_follow_but_stay_as_they_are_otherwise(tree, run):
    root = tree(MAPPED_TWICE)
    assert run("convert", "--merge-twins", "--only", "waypoints", "--strict").exit_code == 0
    after = texts(root)
    for path in ("cafe/shortcuts/cafe_ios_open.shortcut.yaml", "trails/order/ios.trail.yaml"):
        assert after[path] == MAPPED_TWICE[path].replace("cafe/ios/menu", "cafe/menu")


def test_twins_of_two_paths_merge_within_one_of_them(tree, run):
    root = tree(MAPPED_TWICE)
    paths = ("cafe/waypoints/android", "cafe/waypoints/ios")
    assert run("convert", "--merge-twins", *paths).exit_code == 0
    waypoints = [path for path in texts(root) if path.endswith(".waypoint.yaml")]
    assert waypoints == ["cafe/waypoints/android/menu.waypoint.yaml"]


@pytest.mark.slow
@pytest.mark.parametrize("command", [["convert", "--merge-twins"], ["split"]])
def test_a_run_that_stops_at_any_file_is_finished_by_the_next(tree, run, monkeypatch, command):
    def failing(real, calls, stop):
        def operation(path, *arguments):
            if next(calls) >= stop:
                raise OSError(5, "Input/output error")
            return real(path, *arguments)

        return operation

    mapped = MAPPED_TWICE | CALLING_TWINS
    root = tree({f"original/{path}": text for path, text in mapped.items()})
    if command == ["split"]:
        run("convert", "--merge-twins", "original")
        command = [*command, "--accept", "duplicate-id"]
    monkeypatch.setattr(os, "fsync", lambda _: None)
    results = []
    for stop in itertools.count():
        copy, calls = shutil.copytree(root / "original", root / str(stop)), itertools.count()
        with monkeypatch.context() as patch:
            for name in ("replace", "unlink"):
                patch.setattr(os, name, failing(getattr(os, name), calls, stop))
            unbroken = run(*command, copy).exit_code == 0
        assert run(*command, copy).exit_code == 0
        results.append(texts(copy))
        if unbroken:
            break
    assert len(results) > 6
    assert results == [results[-1]] * len(results)


@pytest.mark.parametrize(
    ("key", "flags", "gains"),
    [
        ("ios-ipad", [], True),
        ("ios", [], False),
        ("ios-ipad", ["--devices", "ios-ipad,android-phone"], False),
    ],
)
def test_split_says_when_a_named_trail_gains_devices(tree, run, key, flags, gains):
    tree({"tip.trail.yaml": f"trail:\n  - step: Tip\n    recording: {{{key}: [{{tip: {{}}}}]}}\n"})
    assert (
        "ios-iphone will get what was only for ios-ipad" in run("split", *flags).stdout
    ) == gains
