"""PATHs of several repositories: each has its own settings, pin and git, and its own row."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from legacy_tree import commit, files, trail

import migrate
from migrate.cli import main
from migrate.workspace.plan import Plan

IOS = "- config:\n    driver: IOS_HOST\n" + trail(1)
BOTH = ("shop", "kiosk")


@pytest.fixture
def root(tree):
    root = tree({
        "shop/pay/ios.trail.yaml": IOS,
        "shop/archive/ios.trail.yaml": IOS,
        "shop/trail-migrate.toml": 'exclude = ["archive"]\n',
        "kiosk/pay/ios.trail.yaml": IOS,
        "kiosk/ci.sh": "TRAILBLAZE_VERSION=2026.11.12\n",
    })  # fmt: skip
    for name in BOTH:
        commit(root / name)
    return root


@pytest.fixture
def report(run):
    def of(*arguments, exit=0):
        result = run(*arguments, "--format", "json")
        assert result.exit_code == exit, result.output
        return json.loads(result.stdout)

    return of


def rows(report, key):
    return {row["path"]: row[key] for row in report["repositories"]}


def assert_each_had_its_own_settings(directory):
    assert "ios: IOS_HOST" in (directory / "shop/pay/trail.yaml").read_text()
    assert "driver: IOS_HOST" in (directory / "kiosk/pay/trail.yaml").read_text()
    assert not (directory / "shop/archive/trail.yaml").exists()


@pytest.mark.parametrize("in_git", [True, False])
def test_each_repository_has_its_own_settings_and_pin(root, report, in_git):
    if not in_git:
        for name in BOTH:
            shutil.rmtree(root / name / ".git")
    done = report("convert", *BOTH)
    assert_each_had_its_own_settings(root)
    assert rows(done, "target") == {"shop": None, "kiosk": "2026.10"}
    assert rows(done, "pin")["kiosk"]["path"] == "kiosk/ci.sh"
    assert {"path": "shop/pay/trail.yaml", "action": "create"} in done["changes"]
    assert done["summary"]["ok"] == 2


def test_projects_outside_git_have_their_own_pins_without_settings(tree, report):
    for name, version in (("shop", "2026.08.11"), ("kiosk", "2026.11.12")):
        pin = f"env:\n  TRAILBLAZE_VERSION: {version}\n"
        tree({f"{name}/pay/ios.trail.yaml": IOS, f"{name}/.github/workflows/ui.yml": pin})
    assert rows(report("convert", *BOTH), "target") == {"shop": "2026.07", "kiosk": "2026.10"}


def test_two_settings_files_of_one_work_tree_both_hold(root, report):
    for name in BOTH:
        shutil.rmtree(root / name / ".git")
    commit(root)
    assert rows(report("convert", *BOTH), "ok") == {"shop": 1, ".": 1}
    assert (root / "shop/archive/ios.trail.yaml").exists()


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("trail-migrate.toml", "exclude = [", "repository-failed"),
        ("ci.sh", "TRAILBLAZE_VERSION=2026.05.04\n", "old-pin"),
    ],
)
def test_one_that_stops_does_not_stop_the_others(root, report, name, text, code):
    (root / "shop" / name).write_text(text)
    before = files("shop")
    done = report("convert", *BOTH, exit=1)
    assert rows(done, "verdict_code") == {"shop": "not-safe", "kiosk": "safe"}
    assert rows(done, "written") == {"shop": False, "kiosk": True}
    assert ([found["code"] for found in done["findings"]], done["summary"]["ok"]) == ([code], 1)
    assert files("shop") == before


def test_nor_does_a_failed_write(root, report, monkeypatch):
    apply = Plan.apply_locked

    def fail_in_shop(plan):
        if plan.root.name == "shop":
            raise OSError(28, "No space left on device")
        return apply(plan)

    monkeypatch.setattr(Plan, "apply_locked", fail_in_shop)
    assert rows(report("convert", *BOTH, exit=2), "exit_code") == {"shop": 2, "kiosk": 0}
    assert (root / "kiosk/pay/trail.yaml").exists()


def test_a_wrong_flag_is_misuse(root, run):
    assert run("convert", *BOTH, "--accept", "nonsense").exit_code == 3


@pytest.mark.parametrize("format", ["text", "github", "markdown", "html", "sarif"])
def test_every_format_has_a_row_for_each(root, run, format):
    (root / "shop/ci.sh").write_text("TRAILBLAZE_VERSION=2026.05.04\n")
    lines = run("convert", *BOTH, "--format", format).stdout.splitlines()
    assert any("shop" in line and "Not safe: first fix 1 old-pin" in line for line in lines)
    assert any("kiosk" in line and "Safe to merge." in line for line in lines)


def test_one_patch_covers_them_all(root, run):
    patch = run("convert", *BOTH, "--diff").stdout_bytes
    subprocess.run(["git", "apply"], input=patch, check=True)
    assert_each_had_its_own_settings(root)


def test_out_has_a_directory_for_each(root, report):
    report("convert", *BOTH, "--out", "new")
    assert_each_had_its_own_settings(root / "new")


def test_verify_check_and_split_take_each_in_turn(root, report):
    for name in BOTH:
        shutil.copytree(name, f"old/{name}")
    assert rows(report("convert", *BOTH, "--check", exit=1), "exit_code") == dict.fromkeys(BOTH, 1)
    report("convert", *BOTH)
    for against in ("HEAD", "old"):
        assert rows(report("verify", *BOTH, "--against", against), "ok") == dict.fromkeys(BOTH, 1)
    assert rows(report("check", *BOTH), "files") == dict.fromkeys(BOTH, 1)
    assert rows(report("split", *BOTH), "ok") == dict.fromkeys(BOTH, 1)


def test_review_saves_each_answer_in_its_own_repository(root):

    (root / "kiosk/ci.sh").unlink()
    for name in BOTH:
        (root / name / "smoke.trail.yaml").write_text(trail(1))
    assert CliRunner().invoke(main, ["review", *BOTH], input="ios\nweb\n").exit_code == 0
    assert '"ios"' in Path("shop/trail-migrate.toml").read_text()
    assert '"web"' in Path("kiosk/trail-migrate.toml").read_text()


def test_quitting_a_review_leaves_the_other_repositories_unasked(root):
    (root / "kiosk/ci.sh").unlink()
    for name in BOTH:
        (root / name / "smoke.trail.yaml").write_text(trail(1))
    result = CliRunner().invoke(main, ["review", *BOTH], input="quit\nweb\n")
    assert result.exit_code == 0
    assert result.output.count("Which platform") == 1


def test_what_makes_one_answer_refuses_different_settings(root, run):
    assert "different settings" in run("coverage", *BOTH).stderr
    with pytest.raises(migrate.UsageError, match="a plan for each"):
        migrate.plan(BOTH)
