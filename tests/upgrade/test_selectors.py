"""`selector` becomes `nodeSelector` in the block of each device's driver, or stays and is told."""

import pytest
from upgrade.samples import (
    ACCESSIBILITY,
    INSTRUMENTATION,
    data,
    legacy,
    new_tap,
    old_tap,
    recording,
    shortcut,
    unified,
)

from migrate import convert_texts

PLAIN, FLAGGED = "textRegex: A, idRegex: a", "textRegex: A, selected: true"


def convert(files, **options):
    done = convert_texts(files, **options)
    assert done.ok, done.findings
    assert convert_texts(done.files, **options).files == done.files
    return done


def dead(done):
    return [(f.path, f.line) for f in done.findings if f.code == "will-not-run"]


@pytest.mark.parametrize(
    ("device", "driver", "old", "new"),
    [
        ("android", None, PLAIN, "androidAccessibility: {textRegex: A, resourceIdRegex: a}"),
        ("android", INSTRUMENTATION, "textRegex: A", "androidAccessibility: {textRegex: A}"),
        ("android", INSTRUMENTATION, FLAGGED, "androidMaestro: {textRegex: A, selected: true}"),
        (
            "android",
            INSTRUMENTATION.lower(),
            "textRegex: A, childOf: {checked: false}",
            "androidMaestro: {textRegex: A}, childOf: {androidMaestro: {checked: false}}",
        ),
        (
            "android",
            ACCESSIBILITY,
            "focused: true, size: 9",
            "androidAccessibility: {isFocused: true}",
        ),
        ("ios", None, FLAGGED, "iosMaestro: {textRegex: A, selected: true}"),
        ("ios", "IOS_AXE", f"{PLAIN}, checked: true", "iosAxe: {labelRegex: A, uniqueId: a}"),
        ("ios", "IOS_HOST", "index: '2.7'", "index: 2"),
    ],
)
def test_the_block_follows_the_driver(device, driver, old, new):
    done = convert({f"t/{device}.trail.yaml": legacy(old_tap(old), driver=driver)})
    assert recording(done.files["t/trail.yaml"]) == {device: [data(new_tap(new))]}
    assert dead(done) == []


@pytest.mark.parametrize(
    ("device", "driver", "old", "advice"),
    [
        ("android", None, FLAGGED, "Pin the trail's driver"),
        ("android", None, "textRegex: A, size: 9", "`size` has no equivalent"),
        ("android", INSTRUMENTATION, "textRegex: A, css: p", "`css` has no equivalent"),
        ("android", "REVYL_ANDROID", PLAIN, "REVYL_ANDROID"),
        ("android", None, "textRegex: A, optional: true", "`optional`"),
        ("android", None, "textRegex: A, index: last", "whole number"),
        ("android", None, "textRegex: A, index: '${n}'", "whole number"),
        ("android", None, "text: A, idRegex: a", "no field"),
        ("android", ACCESSIBILITY, "checked: maybe", "`true` or `false`"),
        ("android", None, "traits: TEXT", "Nothing"),
        ("ios", "IOS_AXE", "textRegex: A, below: {selected: true}", "Nothing"),
        ("ios", "IOS_HOST", "textRegex: A, below: {checked: true}", "`checked`"),
        ("ios", "'{{DRIVER}}'", PLAIN, "no equivalent"),
        ("web", None, PLAIN, "on web"),
    ],
)
def test_what_is_not_exact_stays(device, driver, old, advice):
    path = f"t/{device}.trail.yaml"
    done = convert({path: legacy(old_tap(old), driver=driver)})
    assert recording(done.files["t/trail.yaml"]) == {device: [data(old_tap(old))]}
    assert [(f.path, f.line, f.severity) for f in done.findings] == [(path, 6, "warning")]
    assert advice in done.findings[0].message


def test_no_block_of_a_retired_driver_is_written():
    calls = old_tap(FLAGGED), old_tap("textRegex: B")
    files = {"t/android.trail.yaml": legacy(*calls, driver=INSTRUMENTATION)}
    done = convert(files, target="2026.10")
    upgraded = new_tap("androidAccessibility: {textRegex: B}")
    assert recording(done.files["t/trail.yaml"])["android"] == [data(calls[0]), data(upgraded)]
    assert dead(done) == [("t/android.trail.yaml", 1), ("t/android.trail.yaml", 6)]


def test_calls_are_upgraded_before_devices_are_collapsed():
    new = new_tap("iosMaestro: {textRegex: A}")
    old = old_tap("textRegex: A")
    same = convert({"t/ios-iphone.trail.yaml": legacy(old), "t/ios-ipad.trail.yaml": legacy(new)})
    assert recording(same.files["t/trail.yaml"]) == {"ios": [data(new)]}
    drivers = {"ios-iphone": "IOS_HOST", "ios-ipad": "IOS_AXE"}
    apart = convert({f"t/{name}.trail.yaml": legacy(old, driver=d) for name, d in drivers.items()})
    assert recording(apart.files["t/trail.yaml"]) == {
        "ios-ipad": [data(new_tap("iosAxe: {labelRegex: A}"))],
        "ios-iphone": [data(new)],
    }


@pytest.mark.parametrize(
    ("key", "devices", "blocks"),
    [
        ("ios", "ios: IOS_HOST, ios-ipad: IOS_AXE", {"ios": "iosMaestro", "ios-ipad": "iosAxe"}),
        ("ios", "ios-iphone: IOS_AXE, ios-ipad: IOS_AXE", {"ios": "iosAxe"}),
        (
            "android",
            f"android-phone: {ACCESSIBILITY}, android-tablet: {INSTRUMENTATION}",
            {"android": "androidAccessibility", "android-tablet": "androidMaestro"},
        ),
        (
            "android",
            f"android-tablet: {INSTRUMENTATION}",
            {"android": "textRegex", "android-tablet": "androidMaestro"},
        ),
        (
            "all",
            f"android: {ACCESSIBILITY}, ios: IOS_HOST",
            {"all": "androidAccessibility", "ios": "iosMaestro"},
        ),
        ("all", None, {"all": "textRegex"}),
    ],
)
def test_a_key_is_split_where_its_devices_need_other_blocks(key, devices, blocks):
    done = convert({"t/trail.yaml": unified(key, old_tap(FLAGGED), devices=devices)})
    first_keys = {
        name: next(iter(next(iter(calls[0]["tapOnElementBySelector"].values()))))
        for name, calls in recording(done.files["t/trail.yaml"]).items()
    }
    assert first_keys == blocks
    assert dead(done) == [("t/trail.yaml", 6)] * ("textRegex" in blocks.values())


def test_a_trailhead_is_split_too():
    head = f"trailhead:\n  step: Start\n  recording:\n    ios:\n      {old_tap('textRegex: A')}\n"
    text = f"config:\n  devices: {{ios-ipad: IOS_AXE}}\n{head}trail:\n  - step: Go\n"
    result = data(convert({"t/trail.yaml": text}).files["t/trail.yaml"])
    assert result["trailhead"]["recording"] == {
        "ios": data(new_tap("iosMaestro: {textRegex: A}")),
        "ios-ipad": data(new_tap("iosAxe: {labelRegex: A}")),
    }


def test_a_body_for_two_platforms_is_upgraded_only_once_it_is_keyed():
    path = "shortcuts/go.shortcut.yaml"
    files = {path: shortcut(old_tap("textRegex: A")) + "platforms: [android, ios]\n"}
    flat = convert(files, keyed_bodies=False)
    assert flat.files == files and dead(flat) == [(path, 5)]
    keyed = convert(files)
    assert data(keyed.files[path])["android"] == [
        data(new_tap("androidAccessibility: {textRegex: A}"))
    ]
    assert data(keyed.files[path])["ios"] == [data(new_tap("iosMaestro: {textRegex: A}"))]
    assert [f.line for f in keyed.findings if f.code == "retired-tool"] == [5]


def test_a_recording_in_blaze_yaml_takes_the_platform_of_the_files_beside_it():
    files = {
        "t/blaze.yaml": legacy(old_tap("textRegex: A")),
        "t/ios-ipad.trail.yaml": legacy("hideKeyboard: {}"),
    }
    done = convert(files)
    assert recording(done.files["t/trail.yaml"])["ios"] == [
        data(new_tap("iosMaestro: {textRegex: A}"))
    ]
    assert [(f.path, f.line) for f in done.findings if f.code == "retired-tool"] == [
        ("t/blaze.yaml", 6)
    ]


@pytest.mark.parametrize(
    ("device", "driver", "new", "warns"),
    [
        ("android", INSTRUMENTATION, "androidAccessibility: {contentDescriptionRegex: A}", False),
        ("android", INSTRUMENTATION, "androidAccessibility: {textRegex: A}, index: 1", True),
        ("android", ACCESSIBILITY, "androidAccessibility: {resourceIdRegex: b}", False),
        ("ios", None, "iosMaestro: {accessibilityTextRegex: A, classNameRegex: B}", False),
        ("ios", None, "iosMaestro: {resourceIdRegex: b}", True),
        ("ios", "IOS_AXE", "iosAxe: {uniqueId: b}", False),
    ],
)
def test_a_node_selector_that_was_there_wins(device, driver, new, warns):
    call = f"tapOnElementBySelector: {{selector: {{textRegex: A}}, nodeSelector: {{{new}}}}}"
    done = convert({f"t/{device}.trail.yaml": legacy(call, driver=driver)})
    assert recording(done.files["t/trail.yaml"]) == {device: [data(new_tap(new))]}
    assert bool(dead(done)) == warns


def test_ios_is_told_of_an_index_that_its_matcher_ignores():
    done = convert({"t/ios.trail.yaml": legacy(old_tap("containsChild: {textRegex: A, index: 1}"))})
    assert "nodeSelector" in done.files["t/trail.yaml"]
    assert dead(done) == [("t/ios.trail.yaml", 6)]


def test_a_node_selector_called_selector_and_a_call_inside_arguments_are_data():
    calls = "tapOn: {selector: {index: 0}}", f"shop_if: {{then: [{old_tap(PLAIN)}, maestro: {{}}]}}"
    files = {"t/trail.yaml": unified("android", *calls)}
    done = convert(files)
    assert done.files == files and done.findings == ()


def test_all_is_upgraded_for_the_platform_that_it_served_before_a_merge():
    existing = unified("all", old_tap("textRegex: A")) + "      android-phone: []\n"
    device = legacy("hideKeyboard: {}", driver="REVYL_ANDROID")
    done = convert({"t/trail.yaml": existing, "t/android.trail.yaml": device})
    assert recording(done.files["t/trail.yaml"])["android"] == [{"hideKeyboard": {}}]


def test_a_device_that_inherits_a_driver_gets_that_drivers_block():
    files = {
        "t/ios.trail.yaml": legacy("hideKeyboard: {}", driver="IOS_AXE"),
        "t/ios-ipad.trail.yaml": legacy(old_tap("textRegex: A")),
    }
    done = convert(files, accept=["lineage-leak"])
    assert recording(done.files["t/trail.yaml"])["ios-ipad"] == [
        data(new_tap("iosAxe: {labelRegex: A}"))
    ]


def test_a_recording_that_a_device_inherits_is_upgraded_for_it():
    files = {
        "t/trail.yaml": unified("ios", old_tap("textRegex: A")).replace("ios:", "all:"),
        "t/ios-iphone.trail.yaml": "- config: {driver: IOS_AXE}\n- prompts:\n  - step: Go\n",
    }
    done = convert(files, accept=["lineage-leak"])
    assert recording(done.files["t/trail.yaml"])["ios-iphone"] == [
        data(new_tap("iosAxe: {labelRegex: A}"))
    ]
