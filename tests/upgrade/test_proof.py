"""The proof accepts exactly the upgrades, whoever made them."""

import pytest
from upgrade.samples import (
    ACCESSIBILITY,
    INSTRUMENTATION,
    legacy,
    new_tap,
    old_tap,
    shortcut,
    unified,
)

from migrate import convert_texts
from migrate.upgrade import selectors

CHECKED = old_tap("textRegex: A, checked: true")
IS_CHECKED = new_tap("androidAccessibility: {textRegex: A, isChecked: true}")
TAP, IN_MAESTRO = old_tap("textRegex: A"), new_tap("androidMaestro: {textRegex: A}")
ON_IOS = new_tap("iosMaestro: {textRegex: A}")
SECOND_ON_IOS = new_tap("iosMaestro: {textRegex: A}, index: 1")
CLEAR = "clearAppData: {packageName: a}"
OFFLINE = "networkConnection: {connected: false}"


@pytest.mark.parametrize(
    ("device", "driver", "old", "new", "is_same"),
    [
        ("web", None, "playwright_click: {ref: e1}", "web_click: {ref: e1}", True),
        ("web", None, "playwright_click: {ref: e1}", "playwright_click: {ref: e1}", True),
        ("web", None, "playwright_click: {ref: e1}", "web_hover: {ref: e1}", False),
        ("web", None, "playwright_click: {ref: e1}", "web_click: {ref: e2}", False),
        ("web", None, "web_click: {ref: e1}", "playwright_click: {ref: e1}", False),
        ("ios", None, "mobile_maestro: {commands: []}", "maestro: {commands: []}", False),
        ("ios", None, CLEAR, f"mobile_{CLEAR}", False),
        ("ios", None, "pressBack: {}", "mobile_maestro: {commands: [{back: {}}]}", True),
        ("ios", None, "pressBack: {}", "mobile_maestro: {commands: [{scroll: {}}]}", False),
        ("ios", None, OFFLINE, "networkConnection: {airplaneMode: true}", True),
        ("ios", None, OFFLINE, "networkConnection: {airplaneMode: false}", False),
        ("android", None, OFFLINE, "networkConnection: {wifi: false}", False),
        ("android", INSTRUMENTATION, TAP, IN_MAESTRO, True),
        ("android", ACCESSIBILITY, TAP, IN_MAESTRO, False),
        ("android", None, TAP, IN_MAESTRO, False),
        ("android", ACCESSIBILITY, CHECKED, IS_CHECKED, True),
        ("android", INSTRUMENTATION, CHECKED, IS_CHECKED, False),
        ("android", None, CHECKED, IS_CHECKED, False),
        ("android", ACCESSIBILITY, CHECKED, new_tap("androidAccessibility: {textRegex: A}"), False),
        ("ios", "IOS_HOST", CHECKED, ON_IOS, False),
        ("ios", "IOS_AXE", old_tap("textRegex: A"), ON_IOS, False),
        ("ios", None, old_tap("textRegex: A, index: '1.0'"), SECOND_ON_IOS, True),
        ("ios", None, old_tap("textRegex: A, index: 1"), ON_IOS, False),
        ("ios", None, old_tap("textRegex: A, optional: true"), ON_IOS, False),
    ],
)  # fmt: skip
def test_verify_judges_an_upgrade_by_hand(tree, findings, device, driver, old, new, is_same):
    devices = driver and f"{device}: {driver}"
    tree({
        f"old/t/{device}.trail.yaml": legacy(old, driver=driver),
        "new/t/trail.yaml": unified(device, new, devices=devices),
    })  # fmt: skip
    found = findings("verify", "new", "--against", "old")
    assert [code for *_, code in found if code != "value-lost" or is_same] == ["verify-failed"] * (
        not is_same
    ), found.said


def test_a_later_releases_rewrite_is_no_upgrade_for_an_earlier_target(tree, run):
    tree({
        "old/t/trail.yaml": unified("ios", OFFLINE),
        "new/t/trail.yaml": unified("ios", "networkConnection: {airplaneMode: true}"),
    })  # fmt: skip
    assert run("verify", "new", "--against", "old", "--target", "2026.10").exit_code == 0
    assert run("verify", "new", "--against", "old", "--target", "2026.07").exit_code == 1


def test_a_tool_of_the_repository_may_not_be_renamed(tree, run):
    tree({
        "old/t/trail.yaml": unified("ios", "setClipboard: {text: a}"),
        "new/t/trail.yaml": unified("ios", "mobile_setClipboard: {text: a}"),
        "new/tools/clip.tool.yaml": "id: setClipboard\nclass: com.example.Clip\n",
    })  # fmt: skip
    assert run("verify", "new", "--against", "old").exit_code == 1


@pytest.mark.parametrize(
    "files",
    [
        {"t/ios.trail.yaml": legacy(old_tap("textRegex: A"))},
        {"t/trail.yaml": unified("ios", old_tap("textRegex: A"))},
        {"shortcuts/go.ios.shortcut.yaml": shortcut(old_tap("textRegex: A"))},
    ],
)
@pytest.mark.parametrize("keyed", [True, False])
def test_convert_writes_no_wrong_block(monkeypatch, files, keyed):
    monkeypatch.setattr(selectors, "_choose_block", lambda *_: "iosAxe")
    done = convert_texts(files, keyed_bodies=keyed)
    assert done.files == files
    assert {found.code for found in done.findings} == {"verify-failed"}


def test_split_does_not_undo_an_upgrade(tree, run):
    root = tree({"t/web.trail.yaml": legacy("playwright_click: {ref: e1}")})
    assert run("convert").exit_code == run("split").exit_code == 0
    assert "web_click" in (root / "t/web.trail.yaml").read_text()
