"""A known device with no file goes on running the file that it ran."""

import json
import subprocess
from pathlib import Path

import oracle
import pytest
from legacy_tree import BLAZE, commit, trail

from migrate import convert_texts
from migrate.workspace import known_devices

PAY = {"pay/ios-iphone.trail.yaml": trail(1)}
SCAN = {"scan/ios-iphone.trail.yaml": trail(2), "scan/ios-ipad.trail.yaml": trail(2)}
ANDROID = {"pay/android-phone.trail.yaml": trail(1), "scan/android-tablet.trail.yaml": trail(2)}


def keys(text):
    return list(oracle.load(text)["trail"][0]["recording"])


def pay(files, **options):
    result = convert_texts(files, **options)
    assert result.ok, result.findings
    return result.files["pay/trail.yaml"]


def taps(text, device):
    return oracle.behaviour({"trail.yaml": text}, device)[0]


def findings(result):
    return [(each["severity"], each["code"]) for each in json.loads(result.stdout)["findings"]]


@pytest.mark.parametrize(
    "elsewhere",
    [
        SCAN,
        {"a/trail.yaml": "trail: [{step: Go, recording: {'ios-ipad': []}}]\n"},
        {"a.trail.yaml": "config:\n  skip:\n    ios-ipad: Not yet\n"},
        {"a.ios-ipad.trail.yaml": trail(2)},
        {"a.trail.yaml": "- config: {platform: ios-ipad}\n" + trail(2)},
        {"a.waypoint.yaml": "id: a/b\nios-ipad: {}\n"},
    ],
)
def test_a_file_or_a_key_makes_a_device_known(elsewhere):
    assert keys(pay(PAY | elsewhere)) == ["ios"]


@pytest.mark.parametrize(
    ("elsewhere", "options"),
    [
        ({"a/ios.trail.yaml": trail(2)}, {}),
        ({"a/trail.yaml": "config:\n  devices:\n    ios-pair: {devices: {one: {}}}\n"}, {}),
        ({"a/trail.yaml": "# ios-ipad: later\ntrail: [{step: Go, recording: {all: []}}]\n"}, {}),
        (SCAN, {"exclude": ["scan"]}),
        (SCAN, {"named": ["scan/*"], "platform": "ios"}),
        (SCAN, {"devices": ["ios-iphone", "android-phone"]}),
    ],
)
def test_what_is_no_device(elsewhere, options):
    assert keys(pay(PAY | elsewhere, **options)) == ["ios-iphone"]


@pytest.mark.parametrize(
    ("others", "lender"),
    [
        ({}, "ios-ipad"),  # the first by name
        ({"pay/blaze.yaml": BLAZE}, "ios-iphone"),  # the longest
        ({"pay/android.trail.yaml": trail(3)}, "ios-iphone"),  # never another platform's
        ({"pay/ios.trail.yaml": trail(3)}, "ios"),
    ],
)
def test_the_copy_is_of_the_file_that_the_command_line_picks(others, lender):
    text = pay(PAY | {"pay/ios-ipad.trail.yaml": trail(2)} | others, devices=["ios-vision"])
    assert taps(text, "ios-vision") == taps(text, lender)


def test_a_copy_doubles_no_comment_and_no_finding():
    config = "- config:\n    # Pinned.\n    driver: IOS_HOST # for now\n    skip: Flaky # see 12\n"
    files = {
        "pay/ios-iphone.trail.yaml": config
        + trail(1).replace("tapOnPoint", "setClipboard").replace("x: 1", "text: a"),
        "pay/android.trail.yaml": trail(1, 2),
    }
    alone = convert_texts(files, target="2026.07")
    copied = convert_texts(files | SCAN, target="2026.07")
    text = copied.files["pay/trail.yaml"]
    assert oracle.behaviour({"trail.yaml": text}, "ios-ipad") == oracle.behaviour(
        {"trail.yaml": text}, "ios-iphone"
    )
    assert text.count("#") == alone.files["pay/trail.yaml"].count("#")
    assert copied.findings == alone.findings


def test_a_listed_device_keeps_the_steps_and_the_platform_of_blaze_yaml():
    files = {"pay/blaze.yaml": BLAZE, "pay/android.trail.yaml": trail(1, 2)}
    text = pay(files, devices=["android", "ios"])
    assert taps(text, "ios") == [("step", "Press button 1", None)]
    files["pay/android.trail.yaml"] = trail(1)
    refused = convert_texts(files, devices=["android", "ios"])
    assert [found.code for found in refused.findings] == ["device-undeclared"]


def test_a_device_of_an_existing_trail_gains_no_step():
    existing = "trail: [{step: Press button 1, recording: {ios-iphone: []}}]\n"
    files = {"pay/trail.yaml": existing, "pay/ios-iphone.trail.yaml": trail(1, 2)}
    assert taps(pay(files | SCAN), "ios-ipad") == [("step", "Press button 1", None)]


@pytest.mark.parametrize(
    ("folder", "script", "is_asset"),
    [
        ("app/src/androidTest/assets/", "", True),
        ("app/trails/", 'sourceSets["androidTest"].assets.srcDirs("a", "trails")', True),
        ("trails/", "androidTest { assets { srcDirs += ['../trails'] } }", True),
        ("trails/", 'assets.srcDir(rootProject.file("trails"))', True),
        ("trails/", '// assets.srcDirs("../trails")', False),
        ("web/src/app/assets/", "", False),
    ],
)
def test_junit_s_order_holds_below_an_asset_folder(folder, script, is_asset):
    files = {folder + path: text for path, text in (ANDROID | {"pay/blaze.yaml": BLAZE}).items()}
    text = convert_texts(files | {"app/build.gradle": script}).files[f"{folder}pay/trail.yaml"]
    assert (taps(text, "android-tablet") == [("step", "Press button 1", None)]) == is_asset


def test_another_platform_of_the_repository_is_named_once():
    files = {"pay/blaze.yaml": BLAZE, "pay/android.trail.yaml": trail(1)}
    assert convert_texts(files).findings == ()
    files |= {path.replace("pay", "tip"): text for path, text in files.items()}
    (found,) = convert_texts(files | SCAN | {"a/web.trail.yaml": trail(1)}).findings
    assert (found.code, "on ios and web," in found.message) == ("fallback-changed", True)
    assert found.also_at == (("tip/blaze.yaml", 1),)


@pytest.mark.parametrize("between", [[], ["add", "--all"], "commit"])
def test_a_name_that_collapsing_erased_is_still_known(tree, run, between):
    root = tree(PAY | SCAN)
    commit(root)
    run("convert", "scan")
    assert "ios-ipad" not in Path("scan/trail.yaml").read_text()
    if between == "commit":
        commit(root)
    elif between:
        subprocess.run(["git", *between], check=True)
    run("convert", "pay")
    assert Path("pay/trail.yaml").read_text() == pay(PAY | SCAN)


def test_a_device_whose_tests_were_deleted_is_forgotten(tree, run):
    root = tree(PAY | SCAN | {"other/trail.yaml": "trail: [{step: Go}]\n"})
    commit(root)
    Path("scan/ios-ipad.trail.yaml").unlink()
    commit(root)
    run("convert")
    assert keys(Path("pay/trail.yaml").read_text()) == ["ios-iphone"]


def test_verify_fails_for_a_listed_device_and_warns_for_another(tree, run):
    root = tree(PAY | SCAN)
    commit(root)
    run("convert")
    commit(root)
    verify = ("verify", "pay", "--against", "HEAD~1", "--format", "json")
    assert findings(run(*verify)) == []
    tree({"pay/trail.yaml": pay(PAY)})
    assert findings(run(*verify)) == [("warning", "fallback-changed")]
    listed = run(*verify, "--devices", "ios-iphone,ios-ipad")
    assert findings(listed) == [("error", "verify-failed")]


def test_the_work_tree_is_searched_only_for_a_bundle_that_needs_it(tree, run, monkeypatch):
    tree({"a/ios.trail.yaml": trail(1), "b/trail.yaml": pay(PAY)})
    monkeypatch.delattr(known_devices.WorkTreeFiles, "list_present")
    assert run("convert").exit_code == 0


@pytest.mark.parametrize(("excluded", "key"), [("pay", "ios"), ("scan", "ios-iphone")])
def test_migrate_trails_knows_the_devices_that_are_not_excluded(tree, run, excluded, key):
    commit(tree(PAY | SCAN | {"trail-migrate.toml": f'exclude = ["{excluded}"]\n'}))
    assert run("migrate-trails", "pay").exit_code == 0
    assert keys(Path("pay/trail.yaml").read_text()) == [key]
