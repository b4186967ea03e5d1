"""A plain merge changes nothing for any device, or it holds the bundle back."""

import oracle
import pytest

from migrate import convert_texts

TAP = "tapOnPoint: {x: 1, y: 1}"


def legacy(config="", call=TAP):
    head = f"- config: {{{config}}}\n" if config else ""
    return f"{head}- prompts:\n  - step: Go\n    recording:\n      tools:\n        - {call}\n"


def errors(files, **options):
    result = convert_texts(files, **options)
    found = [(each.code, each.path) for each in result.findings if each.severity == "error"]
    assert (result.files == files) == bool(found)
    return found


def keys(files, **options):
    (text,) = convert_texts(files, **options).files.values()
    return list(oracle.load(text)["trail"][0]["recording"])


BAD = legacy(call="launchApp: {}")
UNIFIED = "trail:\n  - step: Go\n    recording:\n      android:\n        - {}\n"


def test_a_bad_call_holds_back_the_files_that_loaded():
    files = {"android.trail.yaml": legacy(), "ios.trail.yaml": BAD}
    assert errors(files) == [("will-not-run", "ios.trail.yaml")]
    files = {"trail.yaml": UNIFIED.format("launchApp: {}"), "ios.trail.yaml": legacy()}
    assert errors(files) == [("will-not-run", "trail.yaml")]


def test_a_bad_call_that_stops_nobody_else_converts():
    assert errors({"ios.trail.yaml": BAD}) == []
    assert errors({"android.trail.yaml": BAD, "ios.trail.yaml": BAD}) == []


@pytest.mark.parametrize("config", ["target: beta", "context: Hi", "tags: [smoke]"])
def test_a_gain_from_another_device_needs_accepting(config):
    files = {"android.trail.yaml": legacy(config), "ios.trail.yaml": legacy()}
    assert errors(files) == [("config-filled", "ios.trail.yaml")]
    assert errors(files, accept=["config-filled:ios.trail.yaml"]) == []


def test_the_tags_of_the_whole_test_are_everyone_s():
    files = {"android.trail.yaml": legacy("tags: [smoke]"), "ios.trail.yaml": legacy()}
    blaze = "- config: {tags: [smoke, pay]}\n- prompts: [{step: Go}]\n"
    assert errors(files | {"blaze.yaml": blaze}) == []


def test_the_devices_of_an_existing_trail_gain_no_tag_unasked():
    files = {"trail.yaml": UNIFIED.format(TAP), "ios.trail.yaml": legacy("tags: [smoke]")}
    assert errors(files) == [("config-filled", "trail.yaml")]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["ios"]),
        ({"target": "2026.10"}, ["ios"]),
        ({"target": "2026.07"}, ["ios-ipad", "ios-iphone"]),
        ({"target": "2026.07", "collapse": True}, ["ios"]),
    ],
)
def test_keys_collapse_unless_the_target_would_rewrite_the_file(options, expected):
    files = {"ios-ipad.trail.yaml": legacy(), "ios-iphone.trail.yaml": legacy()}
    assert keys(files, **options) == expected


@pytest.mark.parametrize("config", ["platform: android", "driver: IOS_HOST"])
def test_a_name_that_the_file_contradicts_is_asked_about(config):
    files = {"web.trail.yaml": legacy(config)}
    assert errors(files) == [("ambiguous-name", "web.trail.yaml")]
    assert list(convert_texts(files, named=["web.trail.yaml"]).files) == ["web.trail.yaml"]
    assert keys(files, classifier=["web"]) == ["web"]
    dotted = {"pay.web.trail.yaml": legacy(config)}
    assert errors(dotted) == [("ambiguous-name", "pay.web.trail.yaml")]


def test_android_s_test_folder_shows_the_platform():
    assert keys({"app/src/androidTest/assets/pay.trail.yaml": legacy()}) == ["android"]
    assert keys({"app/src/androidTest/pay.trail.yaml": legacy("platform: web")}) == ["web"]
    assert errors({"app/src/test/pay.trail.yaml": legacy()})[0][0] == "no-platform"


@pytest.mark.parametrize(
    "platform", [["ios", "android"], "android,ios", {"**": "web", "trails/*": ["android", "ios"]}]
)
def test_a_file_may_be_for_several_platforms(platform):
    assert keys({"trails/blaze.yaml": legacy()}, platform=platform) == ["android", "ios"]
