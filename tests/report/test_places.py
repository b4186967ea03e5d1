"""A finding knows its place in the new file, and reports point at the file that exists."""

import json
import re
from pathlib import Path

import pytest
from legacy_tree import trail

from migrate.findings import finding
from migrate.lineage import Lineage
from migrate.proof.places import place_findings
from migrate.source import read_text

OLD = """\
# Checks the basket.
- config:
    title: Basket
    driver: IOS_HOST
- tools:
    - launchApp: {appId: a}
- prompts:
    - step: Next
      recording:
        tools:
          - swipe: {direction: LEFT}
    - step: Wait
      recording: {tools: []}
    - step: Next
      recording:
        tools:
          - swipe: {direction: LEFT}
          - setClipboard:
              text: tea
    - step: Pay now
      recording:
        tools:
          - swipe: {direction: LEFT}
"""
NEW = """\
# Checks the basket.
config:
  title: Basket
  devices: {ios: IOS_HOST}
trailhead:
  step: Launch the app
  recording:
    ios:
      launchApp: {appId: a}
trail:
  - step: Next
    recording:
      android:
        - swipe: {direction: LEFT}
      ios: []
  - step: Next
    recording:
      ios:
        - swipe: {direction: LEFT}
  - step: Wait a little
    recording:
      ios: []
  - step: Next
    recording:
      android:
        - swipe: {direction: LEFT}
      ios:
        - swipe: {direction: LEFT}
        - mobile_setClipboard:
            text: tea
  - step: Pay
    # From ios.trail.yaml: step: Pay now
    recording:
      ios:
        - swipe: {direction: LEFT}
"""
LINES = {
    1: 1,
    3: 3,
    4: 2,
    5: 5,
    6: 9,
    8: 16,
    11: 19,
    12: 20,
    14: 23,
    17: 28,
    18: 29,
    19: 30,
    20: 31,
}


def place(line, code="reworded", old=OLD, new=NEW, name="ios.trail.yaml", result="trail.yaml"):
    before, after = [read_text(name, old)], [read_text(result, new)]
    (found,) = place_findings([finding(code, name, line, "Why.")], before, after, Lineage())
    assert (found.path, found.line, found.result.path) == (name, line, result)
    return found.result.line


@pytest.mark.parametrize("code", ["reworded", "will-not-run"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_line_is_followed_past_repeats_padding_and_upgrades(code, newline):
    assert {line: place(line, code, OLD.replace("\n", newline)) for line in LINES} == LINES


def test_many_findings_get_the_places_that_each_gets_alone():
    lines = range(1, OLD.count("\n") + 1)
    before, after = [read_text("ios.trail.yaml", OLD)], [read_text("trail.yaml", NEW)]
    for code in ("kept-as-comment", "will-not-run"):
        findings = [finding(code, "ios.trail.yaml", line, "Why.") for line in lines]
        together = [
            found.result.line for found in place_findings(findings, before, after, Lineage())
        ]
        assert together == [place(line, code) for line in lines]


def test_a_value_that_became_a_comment_is_found_there():
    assert place(20, "kept-as-comment") == 32


def test_a_call_of_an_edge_is_found_in_its_own_body():
    old = "id: go\ntools:\n  - back: {}\n  - setClipboard: {text: a}\n"
    body = "  - {}: {{}}\n  - mobile_setClipboard: {{text: a}}\n"
    new = f"id: go\nandroid:\n{body.format('home')}ios:\n{body.format('back')}"
    names = {"name": "go.shortcut.yaml", "result": "go.shortcut.yaml"}
    assert [place(line, "retired-tool", old, new, **names) for line in (2, 4)] == [5, 7]


@pytest.mark.parametrize("new", ["trail: 7\n", "just text\n", "trail: [a, {recording: [1]}]\n"])
def test_a_result_of_any_shape_has_a_place(new):
    assert {place(line, new=new) for line in range(30)} == {1}


def pointed_at(run, *arguments):
    """The places of `padded-step` in text, annotations and SARIF, each from a run of its own."""
    format, *flags = arguments
    report = run("convert", "--format", format, *flags).stdout
    if format == "sarif":
        results = json.loads(report)["runs"][0]["results"]
        (result,) = (r for r in results if r["ruleId"] == "padded-step")
        at = result["locations"][0]["physicalLocation"]
        return at["artifactLocation"]["uri"], at["region"]["startLine"]
    patterns = {
        "text": r"padded-step .*\n  (.*?):(\d+):",
        "github": r"file=(.*),line=(\d+),col=\d+,title=padded-step",
    }
    path, line = re.search(patterns[format], report).groups()
    return path, int(line)


@pytest.mark.parametrize("format", ["text", "github", "sarif"])
@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--dry-run", "renew/ios.trail.yaml"),
        ("", "renew/trail.yaml"),
        ("--keep-legacy", "renew/trail.yaml"),
        ("--out new", "new/renew/trail.yaml"),
    ],
)
def test_reports_point_at_the_step_in_a_file_that_exists(library, run, format, flags, expected):
    path, line = pointed_at(run, format, *flags.split())
    assert path == expected
    assert Path(path).read_text().splitlines()[line - 1].strip() == "- step: Allow Face ID"


def test_a_written_report_says_which_old_file_a_finding_came_from(library, run):
    (library / "cart.waypoint.yaml").write_text("id: a/cart\nplatform: ios\nrequired: []\n")
    report = run("convert", "-v").stdout
    assert re.search(r"renew/trail.yaml:\d+: \(from ios.trail.yaml:9\) .*Allow Face ID", report)
    assert "cart.waypoint.yaml:2: `platform`" in report


def test_json_has_both_places_even_in_a_preview(library, run):
    findings = json.loads(run("convert", "-n", "--format", "json").stdout)["findings"]
    run("convert")
    (padded,) = (found for found in findings if found["code"] == "padded-step")
    assert (padded["path"], padded["line"]) == ("renew/ios.trail.yaml", 9)
    lines = Path(padded["result"]["path"]).read_text().splitlines()
    assert "Allow Face ID" in lines[padded["result"]["line"] - 1]


def test_verify_points_at_no_file_that_is_gone(library, run):
    run("convert")
    result = library / "renew/trail.yaml"
    result.write_text(result.read_text().replace("x: 5", "x: 6").replace("The tab bar", ""))
    report = run("verify", "--against", "HEAD", "--format", "github").stdout
    assert set(re.findall("(?m)^::.* file=(.*?),", report)) == {"renew/trail.yaml"}


def test_sarif_lists_pending_files_only_under_check(tree, run):
    tree({"a/ios.trail.yaml": trail(1)})

    def results(flag):
        return json.loads(run("convert", flag, "--format", "sarif").stdout)["runs"][0]["results"]

    (result,) = results("--check")
    assert (result["ruleId"], result["level"], results("-n")) == ("legacy-format", "error", [])
    assert "a/ios.trail.yaml" in json.dumps(result["locations"])
