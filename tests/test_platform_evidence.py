"""Which classifier a file goes under when its name does not say."""

import pytest
import yaml

from migrate import convert_texts

ONLY = "id: app\ntarget:\n  platforms:\n    {}: {{}}\n"


def keys(id_, call="app_tap: {}", ends="to: app/home", trailmap=None):
    text = f"id: {id_}\ndescription: Go.\ntrailhead:\n  {ends}\ntools:\n  - {call}\n"
    files = {"app/trailheads/go.trailhead.yaml": text}
    files |= {"app/trailmap.yaml": ONLY.format(trailmap)} if trailmap else {}
    result = convert_texts(files, platform="kiosk")
    assert result.ok, result.findings
    return list(yaml.safe_load(result.files["app/trailheads/go.trailhead.yaml"]))[3:]


@pytest.mark.parametrize(
    ("signs", "expected"),
    [
        ({"id_": "app_ios_start"}, ["ios"]),
        ({"id_": "app_start", "ends": "to: app/iOS/home"}, ["ios"]),
        ({"id_": "app_launchDesktop"}, ["kiosk"]),
        ({"id_": "app_start", "ends": "to: app/web_view"}, ["kiosk"]),
        ({"id_": "app_start", "ends": "to: app/open-web-link"}, ["kiosk"]),
        ({"id_": "app_desktop_start", "trailmap": "web"}, ["web"]),
        ({"id_": "app_start", "call": "web_navigate: {url: /}"}, ["web"]),
        ({"id_": "app_start", "call": "compose_click: {text: Go}"}, ["desktop"]),
        ({"id_": "app_start", "call": "compose_draft: {}"}, ["kiosk"]),
        ({"id_": "app_start", "call": "web_openTab: {}", "trailmap": "ios"}, ["ios"]),
        ({"id_": "app_ios_start", "ends": "toByPlatform: {ios: a/i, web: a/w}"}, ["ios", "web"]),
    ],
)
def test_the_keys_of_an_edge(signs, expected):
    assert keys(**signs) == expected


@pytest.mark.parametrize(("id_", "key"), [("app/ios/pay", "ios"), ("app/pay_on_ios", "kiosk")])
def test_a_trail_s_id_counts_only_by_whole_parts(id_, key):
    text = f"- config: {{id: {id_}}}\n- prompts:\n  - {{step: Go, recording: {{tools: []}}}}\n"
    result = convert_texts({"pay.trail.yaml": text}, platform="kiosk")
    assert list(yaml.safe_load(result.files["pay.trail.yaml"])["trail"][0]["recording"]) == [key]
