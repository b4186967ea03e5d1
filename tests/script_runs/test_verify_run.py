"""`verify --run` runs a script in both trees, and compares the tests that it starts."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from legacy_tree import commit

pytestmark = pytest.mark.skipif(not shutil.which("sh"), reason="needs sh")


def recorded(x, config=""):
    head = f"- config: {{{config}}}\n" if config else ""
    recording = f"{{tools: [{{tapOnPoint: {{x: {x}, y: 1}}}}]}}"
    return f"{head}- prompts:\n    - step: Borrow\n      recording: {recording}\n"


TRAILS = {
    "t/borrow/android.trail.yaml": recorded(1),
    "t/borrow/ios.trail.yaml": recorded(2),
    "t/borrow/blaze.yaml": "- prompts:\n    - step: Borrow\n",
    "t/renew/android.trail.yaml": recorded(3, "tags: [smoke]"),
    "u/fees/android.trail.yaml": recorded(4, "skip: Flaky"),
    "u/fees/web.trail.yaml": recorded(5),
}


@pytest.fixture
def verify_run(tree, run):
    """Migrate a repository whose ci.sh is `old`, write `new` there, and verify by running it."""

    def migrate_and_verify(old, new, *flags, files=TRAILS):
        root = tree({**files, "ci.sh": old + "\n"})
        commit(root)
        assert run("convert", "--no-rewrite-references").exit_code == 0
        tree({"ci.sh": new + "\n"})
        result = run("verify", "--against=HEAD", "--run", "sh ci.sh", "--format=json", *flags)
        return json.loads(result.stdout)

    return migrate_and_verify


def said(report):
    found = [each for each in report["findings"] if each["code"].startswith("run-")]
    return [f"{each['severity']} {each['code']}: {each['message']}" for each in found]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("run t/borrow/ios.trail.yaml", "run t/borrow/trail.yaml -d ios"),
        ("trail t/borrow/ios.trail.yaml -d ios/A-1", "run t/borrow --device=ios/A-1"),
        ("run t/borrow/ios.trail.yaml -d A-1", "run t/borrow/trail.yaml -d A-1"),
        ("run t/borrow/ios.trail.yaml", "run t/borrow/trail.yaml --driver IOS_HOST"),
        ("run t/renew/android.trail.yaml", "run t/renew/trail.yaml"),
        ("run t/borrow/blaze.yaml", "run t/borrow/trail.yaml --no-use-recorded-steps"),
        ("run t", "run t"),
        ("run t --device android --tags smoke", "run t/renew --device android"),
        ("run t/borrow/android.trail.yaml t/borrow/ios.trail.yaml", "run t/borrow -d android,ios"),
        ("run t/borrow/android.trail.yaml t/borrow/ios.trail.yaml", "run t/borrow --all-devices"),
        ("run u/fees/web.trail.yaml", "run u/fees/trail.yaml --device web"),
    ],
)
def test_the_same_runs_pass(verify_run, old, new):
    report = verify_run(f"trailblaze {old}", f"trailblaze {new}")
    (counts,) = report["summary"]["runs"]
    assert (said(report), report["summary"]["exit_code"]) == ([], 0)
    assert counts["before"] == counts["after"] != {}


@pytest.mark.parametrize(
    ("old", "new", "difference"),
    [
        (
            "run u/fees/web.trail.yaml",
            "run u/fees/trail.yaml",
            "u/fees was replayed on web, and is skipped on android or web. "
            "Name the device with --device.",
        ),
        (
            "run t/borrow/blaze.yaml -d ios",
            "run t/borrow/trail.yaml -d ios",
            "t/borrow was run by the LLM on ios, and is replayed on ios.",
        ),
        (
            "run t/renew -d ios",
            "run t/renew -d ios",
            "t/renew was replayed on ios, and is run by the LLM on ios.",
        ),
        (
            "run t/borrow/ios.trail.yaml",
            "run t/borrow t/borrow -d ios",
            "t/borrow was replayed on ios, and is replayed on ios (2 times).",
        ),
        (
            "run t -d android --tags smoke",
            "run t -d android",
            "t/borrow was not run, and is replayed on android.",
        ),
    ],
)
def test_a_difference_names_the_test(verify_run, old, new, difference):
    report = verify_run(f"trailblaze {old}", f"trailblaze {new}")
    assert said(report) == [f"error run-changed: Under `sh ci.sh`, {difference}"]
    assert report["summary"]["exit_code"] == 1


PROMPTS = TRAILS["t/borrow/blaze.yaml"]
IPHONE = {
    "t/a/ios-iphone.trail.yaml": recorded(1, "driver: IOS_HOST"),
    "t/a/blaze.yaml": "- config: {driver: IOS_HOST}\n" + PROMPTS,
}
ON_IPHONE = "replayed on ios-iphone but run by the LLM on "


@pytest.mark.parametrize("old", ["t/a/ios-iphone.trail.yaml", "t/a"])
@pytest.mark.parametrize(
    ("more_files", "now"),
    [
        ({}, ON_IPHONE + "any other ios device"),
        ({"trail-migrate.toml": 'devices = ["android-phone", "ios-iphone"]'}, "replayed"),
        ({"trail-migrate.toml": 'devices = ["ios-ipad", "ios-iphone"]'}, "replayed"),
        (
            {"t/b/ios-ipad.trail.yaml": recorded(2), "trail-migrate.toml": "collapse = false"},
            "replayed on ios-ipad and ios-iphone but run by the LLM on any other ios device",
        ),
    ],
)
def test_the_counts_say_which_devices_replay(verify_run, old, more_files, now):
    scripts = f"trailblaze run {old} -d ios", "trailblaze run t/a/trail.yaml -d ios"
    report = verify_run(*scripts, files=IPHONE | more_files)
    (counts,) = report["summary"]["runs"]
    assert (said(report), counts["before"], counts["after"]) == ([], {"replayed": 1}, {now: 1})


def test_a_run_of_one_device_s_file_is_not_meant_for_a_device_with_its_own(verify_run):
    files = {"t/a/ios-iphone.trail.yaml": recorded(1), "t/a/ios-ipad.trail.yaml": PROMPTS}
    files["trail-migrate.toml"] = 'devices = ["ios-ipad", "ios-iphone"]'
    scripts = "trailblaze run t/a/ios-iphone.trail.yaml -d ios", "trailblaze run t/a -d ios"
    report = verify_run(*scripts, files=files)
    assert said(report) == []
    assert report["summary"]["runs"][0]["after"] == {
        "run by the LLM on ios-ipad but replayed on ios-iphone": 1
    }


def test_nor_is_it_meant_for_a_device_that_borrows_another_file(verify_run):
    files = {"t/a/ios-iphone.trail.yaml": recorded(1), "t/a/ios-ipad.trail.yaml": PROMPTS}
    files["trail-migrate.toml"] = 'devices = ["ios-ipad", "ios-iphone", "ios-revyl-cloud"]'
    scripts = "trailblaze run t/a/ios-iphone.trail.yaml -d ios", "trailblaze run t/a -d ios"
    assert said(verify_run(*scripts, files=files)) == []


def test_a_mode_that_changes_on_only_one_device_is_a_difference(verify_run):
    scripts = "trailblaze run t/a/blaze.yaml -d ios", "trailblaze run t/a/trail.yaml -d ios"
    assert said(verify_run(*scripts, files=IPHONE)) == [
        "error run-changed: Under `sh ci.sh`, t/a was run by the LLM on ios, "
        f"and is {ON_IPHONE}any other ios device."
    ]


def test_a_listed_device_that_no_longer_replays_is_a_difference(verify_run):
    scripts = "trailblaze run t/a/ios-iphone.trail.yaml -d ios", "trailblaze run t/a -d ios"
    (found,) = said(verify_run(*scripts, "--devices=ios-iphone,ios-ipad", files=IPHONE))
    assert found.endswith(f"t/a was replayed on ios, and is {ON_IPHONE}ios-ipad.")


def test_a_device_s_name_stays_text(tree, run):
    commit(tree(IPHONE))
    run("convert")
    result = Path("t/a/trail.yaml")
    result.write_text(result.read_text().replace("ios-iphone:", "ios-<i>:"))
    page = run("verify", "--against=HEAD", "--run", "trailblaze run t -d ios", "--format=html")
    assert "replayed on <code>ios-&lt;i&gt;</code>" in page.stdout


def test_a_pattern_that_selects_nothing_any_more(verify_run):
    script = "find t/renew -name '*.trail.yaml' -exec trailblaze run {} ';'"
    report = verify_run(script, script)
    assert said(report)[0].endswith("t/renew was replayed on android, and is not run.")
    assert report["summary"]["runs"] == [
        {"command": "sh ci.sh", "before": {"replayed": 1}, "after": {}}
    ]


def test_a_copy_counts_as_its_original(verify_run):
    script = "mkdir out; cp t/renew/{} out/x.trail.yaml; trailblaze run out; rm -r out"
    assert said(verify_run(script.format("android.trail.yaml"), script.format("trail.yaml"))) == []


def test_the_script_has_git_and_its_workspace_variable(verify_run, tmp_path, monkeypatch):
    monkeypatch.setenv("WORKSPACE", str(tmp_path))
    script = 'cd "$WORKSPACE"; touch ran; trailblaze run $(git ls-files t/renew)'
    assert said(verify_run(script, script)) == []
    assert not (tmp_path / "ran").exists()


def test_in_a_hook_the_user_s_index_stays(verify_run, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / ".git/index"))
    script = "git add --all; trailblaze run t"
    assert said(verify_run(script, script)) == []
    assert subprocess.run(["git", "diff", "--cached", "--quiet"]).returncode == 0


@pytest.mark.parametrize(
    ("script", "doubt"),
    [
        ("echo trailblaze", "never calls `trailblaze` in HEAD, where it exits with 0."),
        ("trailblaze --version", "calls `trailblaze` in HEAD, but runs no test there."),
        ("trailblaze run nowhere", "calls `trailblaze` in HEAD, but runs no test there."),
        ("trailblaze run {root}/t", "runs files of the work tree, not of its scratch copy."),
    ],
)
def test_what_proves_nothing_fails(verify_run, tmp_path, script, doubt):
    script = script.format(root=tmp_path)
    (found,) = said(verify_run(script, script))
    assert found.startswith(f"error run-unproven: `sh ci.sh` {doubt}")


def test_a_command_that_does_not_end_is_stopped(verify_run):
    (found,) = said(verify_run("sleep 600", "sleep 600", "--run-timeout=0.1"))
    assert found.startswith("error run-unproven: `sh ci.sh` was stopped after 0.1 seconds.")


def test_a_new_failure_is_a_difference(verify_run):
    report = verify_run("trailblaze run t", "trailblaze run t; false", "--accept=run-incomplete")
    (found,) = said(report)
    assert found.startswith("error run-changed: `sh ci.sh` succeeded before")


@pytest.mark.parametrize(
    ("flags", "severity", "exit_code"),
    [
        ([], "error", 1),
        (["--accept=run-incomplete"], "warning", 0),
        (["--accept=run-incomplete:ci.sh"], "warning", 0),
        (["--accept=run-incomplete:other.sh"], "error", 1),
    ],
)
def test_a_failure_in_both_trees_hides_the_later_runs(verify_run, flags, severity, exit_code):
    script = "set -e; trailblaze run t; cat report.xml; trailblaze run u/fees/trail.yaml"
    report = verify_run(script, script, *flags)
    (found,) = said(report)
    assert found.startswith(f"{severity} run-incomplete: `sh ci.sh` fails in both trees")
    assert report["summary"]["exit_code"] == exit_code


def test_each_command_starts_from_clean_files(verify_run):
    script = "set -e; git diff-index --quiet HEAD; trailblaze run t; git rm -rq t"
    report = verify_run(script, script, "--run", "sh ci.sh", "--run", "sh ci.sh")
    assert said(report) == []
    assert [counts["after"] for counts in report["summary"]["runs"]] == [{"replayed": 2}] * 3


def test_against_a_copy_of_one_directory(tree, run, tmp_path_factory):
    root = tree({**TRAILS, "ci.sh": "trailblaze run t -d android\n"})
    commit(root)
    old = shutil.copytree(root / "t", tmp_path_factory.mktemp("old") / "t")
    run("convert", "t")
    (root / "t/renew/trail.yaml").unlink()
    result = run("verify", "t", "--against", old, "--run", "sh ci.sh", "--run", "true")
    assert "t/renew was replayed on android, and is not run." in result.stdout
    assert (
        "Command 1 started 2 runs (2 replayed) before, and 1 run (1 replayed) now." in result.stdout
    )
    assert "`true` never calls" in result.stdout


def test_it_is_no_setting(tree, run):
    commit(tree({**TRAILS, "trail-migrate.toml": 'run = ["touch ran"]\n'}))
    assert run("verify", "--against=HEAD").exit_code == 3
    assert not os.path.exists("ran")


@pytest.mark.parametrize(("ending", "problems"), [("trail.yaml", 0), (".trail.yaml", 1)])
def test_every_file_counts_as_changed_since_a_branch(tree, run, ending, problems):
    script = "git diff --name-only base HEAD | grep -F {} | xargs -r trailblaze run -d android\n"
    root = tree({"t/a/android.trail.yaml": recorded(1), "ci.sh": script.format(".trail.yaml")})
    commit(root)
    subprocess.run(["git", "branch", "base"], cwd=root, check=True)
    run("convert", "--no-rewrite-references")
    tree({"ci.sh": script.format(ending)})
    result = run("verify", "--against=HEAD", "--run", "sh ci.sh", "--format=json")
    messages = said(json.loads(result.stdout))
    assert len(messages) == problems
    assert all("was replayed on android, and is not run" in each for each in messages)
