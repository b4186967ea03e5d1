"""The entries of `devices`, and the labels, as the newest release reads them."""

import json

import pytest
import yaml

from migrate import convert_texts

HOST = "android-host-execution"
MEMBER = "{a: {classifier: android}}"


@pytest.fixture
def check(tree, run):
    def check(config, target="2026.10"):
        tree({"t/trail.yaml": f"config:\n  {config}\ntrail:\n  - step: Go\n"})
        report = json.loads(run("check", "--target", target, "--format", "json").stdout)
        return {found["severity"] for found in report["findings"]}

    return check


@pytest.mark.parametrize(
    "config",
    [
        f"devices: {{android-phone: {{requires: [{HOST}, camera]}}}}",
        "devices: {ios: {classifier: ios, locale: es, requires: [camera]}}",
        f"devices: {{pair: {{description: Two, devices: {MEMBER}}}}}",
        "labels: [{type: suite, name: smoke}]",
    ],
)
def test_what_loads(check, config):
    assert check(config) == set()


@pytest.mark.parametrize(
    "config",
    [
        "locale: es",
        "devices: {ios: {classifier: ios-ipad}}",
        f"devices: {{pair: {{driver: IOS_HOST, devices: {MEMBER}}}}}",
        f"devices: {{pair: {{classifier: pair, devices: {MEMBER}}}}}",
        f"devices: {{pair: {{target: shop, devices: {MEMBER}}}}}",
        f"devices: {{pair: {{locale: es, devices: {MEMBER}}}}}",
        f"devices: {{pair: {{requires: [camera], devices: {MEMBER}}}}}",
        "devices: {pair: {devices: {}}}",
        f"devices: {{pair: {{devices: {{inner: {{devices: {MEMBER}}}}}}}}}",
        "devices: {pair: {devices: {a: {classifier: ios, locale: es}}}}",
        "devices: {pair: {devices: {a: {classifier: ios, requires: [camera]}}}}",
        "devices: {android: {requires: []}}",
        "devices: {android: {requires: camera}}",
        "devices: {android: {requires: [' ']}}",
        "devices: {android: {requires: [camera, camera]}}",
        "devices: {android: {requires: ['{{NEED}}']}}",
        f"devices: {{ios-ipad: {{requires: [{HOST}]}}}}",
        "labels: smoke",
        "labels: [smoke]",
        "generatedLabels: [{name: smoke}]",
    ],
)
def test_what_is_rejected(check, config):
    assert "error" in check(config)


def test_what_may_be_rejected_or_is_ignored_only_warns(check):
    assert check("devices: {android: {requiresHost: true}}") == {"warning"}
    assert check("labels: [smoke]", target="2026.07") == {"warning"}


def legacy(x, config=""):
    call = f"tapOnPoint: {{x: {x}, y: 1}}"
    return f"{config}- prompts:\n    - step: Go\n      recording:\n        tools: [{{{call}}}]\n"


AXE = {
    "t/ios.trail.yaml": legacy(1, "- config: {driver: IOS_AXE}\n"),
    "t/ios-ipad.trail.yaml": legacy(2),
    "t/ios-ipad-mini.trail.yaml": legacy(3),
}


def test_a_device_opts_out_of_its_family_s_driver(tree, run):
    text = convert_texts(AXE, target="2026.10").files["t/trail.yaml"]
    devices = yaml.safe_load(text)["config"]["devices"]
    assert devices == {"ios": {"driver": "IOS_AXE"}, "ios-ipad": {}}
    tree({"t/trail.yaml": text})
    assert "IOS_AXE" in run("show", "t/trail.yaml", "--device", "ios-iphone").stdout
    assert "IOS_AXE" not in run("show", "t/trail.yaml", "--device", "ios-ipad").stdout


def test_it_opts_out_in_an_existing_trail_too():
    existing = "config:\n  devices:\n    ios: {driver: IOS_AXE}\ntrail:\n  - step: Go\n"
    files = {"t/trail.yaml": existing, "t/ios-ipad.trail.yaml": legacy(2)}
    text = convert_texts(files, target="2026.10").files["t/trail.yaml"]
    assert yaml.safe_load(text)["config"]["devices"]["ios-ipad"] == {}


def test_an_older_release_has_no_way_to_opt_out():
    result = convert_texts(AXE, target="2026.07")
    assert "lineage-leak" in {found.code for found in result.findings}


@pytest.mark.parametrize(
    ("calls", "target", "count"),
    [
        ("STATUS, STATUS", "2026.10", 1),
        ("STATUS", "2026.07", 0),
        ("STATUS, hideKeyboard: {}", "2026.10", 0),
        ("mobile_networkConnection: {wifi: false}", "2026.10", 0),
        ("mobile_networkConnection: {connected: false}", "2026.10", 1),
    ],
)
def test_the_calls_that_the_newest_release_would_not_run(calls, target, count):
    calls = calls.replace("STATUS", "objectiveStatus: {explanation: Done, status: completed}")
    text = f"- prompts:\n    - step: Go\n      recording:\n        tools: [{calls}]\n"
    findings = convert_texts({"t/ios.trail.yaml": text}, target=target).findings
    assert [found.code for found in findings] == ["will-not-run"] * count


@pytest.mark.parametrize(("version", "exit_code"), [("2026.09.25", 0), ("2026.10.13", 1)])
def test_september_is_spared_what_october_rejects(tree, run, version, exit_code):
    text = "config:\n  devices: {ios: {classifier: ios-ipad}}\ntrail:\n  - step: Go\n"
    tree({"trails/t/trail.yaml": text, "setup.sh": f"TRAILBLAZE_VERSION={version}\n"})
    assert run("check").exit_code == exit_code
