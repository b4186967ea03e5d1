"""The pins choose the target of every command, and one that rules out the result stops the run."""

import json
import subprocess
from pathlib import Path

import pytest
from legacy_tree import commit, files, trail

import migrate

IOS = "- config:\n    driver: IOS_HOST\n" + trail(1)
PAY = {"trails/pay/ios.trail.yaml": IOS}
BREW = {"Brewfile": 'brew "block/tap/trailblaze"\n'}
MAPPING = "driver: IOS_HOST"


def pinned(version, path="ci/setup.sh"):
    return {path: f"set -e\nTRAILBLAZE_VERSION={version}\n"}


def calling(call, driver="ANDROID_ONDEVICE_ACCESSIBILITY"):
    steps = f"- prompts:\n  - step: Go\n    recording:\n      tools:\n      - {call}\n"
    return {"t/android.trail.yaml": f"- config:\n    driver: {driver}\n{steps}"}


@pytest.fixture
def report(run):
    def of(*arguments, exit=0):
        result = run(*arguments, "--format", "json")
        assert result.exit_code == exit, result.output
        return json.loads(result.stdout)

    return of


def places(report):
    return [(found["code"], found["path"], found["line"]) for found in report["findings"]]


@pytest.mark.parametrize(
    ("pins", "target"),
    [
        ({}, None),
        (pinned("2026.07.21"), "2026.07"),
        (pinned("2026.09.25"), "2026.07"),
        (pinned("2026.10.01"), "2026.10"),
        (pinned("2027.01.04"), "2026.10"),
        (BREW | pinned("2026.11.12"), "2026.10"),
    ],
)
def test_the_pin_chooses_the_spelling(tree, report, pins, target):
    tree(PAY | pins)
    assert report("convert")["summary"]["target"] == target
    assert (MAPPING in Path("trails/pay/trail.yaml").read_text()) == (target == "2026.10")


@pytest.mark.parametrize("in_git", [True, False])
def test_the_path_and_the_working_directory_do_not_matter(tree, report, monkeypatch, in_git):
    root = tree(PAY | pinned("2026.11.12"))
    if in_git:
        commit(root)
    pin = report("convert", "-n", "trails/pay/ios.trail.yaml")["summary"]["pin"]
    assert pin == {"path": "ci/setup.sh", "line": 2, "version": "2026.11.12"}
    monkeypatch.chdir("trails/pay")
    assert report("check", exit=1)["summary"]["target"] == "2026.10"
    assert MAPPING in migrate.plan().diff()


@pytest.mark.parametrize("format", ["text", "github", "markdown", "html"])
def test_the_report_names_the_target_and_its_pin(tree, run, format):
    tree(PAY | pinned("2026.11.12"))
    printed = run("convert", "-n", "--format", format).stdout
    (line,) = [line for line in printed.splitlines() if "Target 2026.10, from " in line]
    assert "ci/setup.sh:2" in line


def test_an_old_pin_stops_the_run_until_it_is_accepted(tree, report):
    commit(tree(PAY | pinned("2026.07.15")))
    before = files(".")
    old_pin = ("old-pin", "ci/setup.sh", 2)
    assert places(report("convert", exit=1)) == [old_pin]
    assert len(report("convert", "--dry-run", exit=1)["changes"]) == 2
    assert old_pin in places(report("check", exit=1))
    assert not migrate.plan().apply().ok
    assert files(".") == before

    report("convert", "--accept", "old-pin:ci/setup.sh", "--strict")
    assert places(report("verify", "--against", "HEAD", exit=1)) == [old_pin]
    report("verify", "--against", "HEAD", "--accept", "old-pin")


def test_a_pin_older_than_the_named_target_is_old(tree, report):
    tree(PAY | pinned("2026.09.25") | {"trail-migrate.toml": 'target = "2026.10"\n'})
    assert ("old-pin", "ci/setup.sh", 2) in places(report("convert", exit=1))


def test_split_is_the_way_back_to_an_old_pin(tree, report):
    root = tree(PAY)
    report("convert")
    tree(pinned("2026.05.04"))
    commit(root)
    assert places(report("split")) == []
    assert places(report("verify", "--against", "HEAD")) == []


def test_pins_that_need_different_targets_ask_for_one(tree, report, run):
    tree(PAY | pinned("2026.08.11") | BREW)
    (found,) = report("convert", exit=1)["findings"]
    assert (found["code"], found["path"]) == ("pin-conflict", "ci/setup.sh")
    assert "Brewfile:1" in found["message"] and "--target 2026.07" in found["message"]
    assert Path("trails/pay/ios.trail.yaml").exists()
    assert run("convert", "--target", "2026.07").stdout.splitlines()[1].startswith("Target 2026.07")


@pytest.mark.parametrize(
    ("trails", "last_good", "first_bad"),
    [
        (
            calling("pressKey: {keyCode: BACK}", "ANDROID_ONDEVICE_INSTRUMENTATION"),
            "08.19",
            "09.25",
        ),
        (calling("networkConnection: {connected: false}"), "08.19", "09.04"),
        (calling("script: {source: a}"), "08.11", "08.18"),
        (calling("sleep: {}"), "08.11", "07.31"),
    ],
)
def test_the_pinned_release_judges_what_will_run(tree, trails, last_good, first_bad):
    for day, codes in ((last_good, []), (first_bad, ["will-not-run"])):
        tree(trails | pinned(f"2026.{day}"))
        assert [found.code for found in migrate.plan().findings] == codes


def test_what_september_writes_passes_check(tree, report):
    tree(PAY)
    report("convert", "--target", "2026.10")
    tree(pinned("2026.09.25"))
    assert places(report("check")) == []


def test_an_ignored_or_excluded_file_pins_nothing(tree, report):
    old = pinned("2026.03.16", "archive/setup.sh") | pinned("2026.03.16", ".env")
    commit(tree(PAY | old | {".gitignore": ".env\n"}))
    assert report("convert", "--exclude", "archive")["summary"]["target"] is None


def test_a_pin_outside_the_sparse_checkout_counts(tree, report):
    commit(tree(PAY | pinned("2026.05.04")))
    subprocess.run(["git", "sparse-checkout", "set", "trails"], check=True, capture_output=True)
    assert ("old-pin", "ci/setup.sh", 2) in places(report("convert", exit=1))


def test_a_version_file_outside_the_sparse_checkout_counts(tree, report):
    commit(tree(PAY | {"ci/.trailblaze-version": "2026.05.04\n"}))
    subprocess.run(["git", "sparse-checkout", "set", "trails"], check=True, capture_output=True)
    assert ("old-pin", "ci/.trailblaze-version", 1) in places(report("convert", "--check", exit=1))
