"""What `verify` and `check` say of references once the old files are gone."""

import json
from pathlib import Path

import pytest
from legacy_tree import BLAZE, commit, trail

UNIFIED = "trail:\n  - step: Go\n    recording:\n      ios:\n        - hideKeyboard: {}\n"
MIGRATED = {"trails/pay/trail.yaml": UNIFIED, "flows/smoke.trail.yaml": UNIFIED}


def stale(run, *arguments):
    findings = json.loads(run(*arguments, "--format", "json").stdout)["findings"]
    return [found for found in findings if found["code"] == "stale-reference"]


def test_verify_reports_what_convert_reported_until_it_is_fixed(tree, run):
    others = {
        "all.sh": "find trails -name '*.trail.yaml'\n",
        "llm.sh": "trailblaze run trails/pay/blaze.yaml\n",
        "NOTES.md": "See trails/pay/ios.trail.yaml\n",
    }
    commit(tree({"trails/pay/ios.trail.yaml": trail(1), "trails/pay/blaze.yaml": BLAZE, **others}))
    announced = [(f["path"], f["impact"]) for f in stale(run, "convert", "--no-rewrite-references")]
    found = stale(run, "verify", "--against", "HEAD")
    assert [(f["path"], f["impact"]) for f in found] == announced
    assert [f["severity"] for f in found] == ["error", "error", "warning"]
    said = {f["path"]: f["message"] for f in found}
    assert said["all.sh"].endswith("Write *trail.yaml here.")
    assert "--no-use-recorded-steps" in said["llm.sh"]
    assert not any("--rewrite-references" in message for message in said.values())
    for name, text in others.items():
        Path(name).write_text(
            text.replace("ios.t", "t").replace("*.", "*").replace("/blaze", "/trail")
        )
    assert stale(run, "verify", "--against", "HEAD") == []


@pytest.mark.parametrize(
    ("added", "path"),
    [
        ({"trails/new/trail.yaml": UNIFIED}, "trails/new/trail.yaml"),
        ({"trails/new/trail.yaml": UNIFIED}, "trails/*/trail.yaml"),
        ({"trails/new.trail.yaml": UNIFIED}, "trails/new.trail.yaml"),
        ({"trails/new/ios.trail.yaml": trail(1)}, "trails/new/ios.trail.yaml"),
        ({}, "flows/other.yaml"),
    ],
)
def test_verify_passes_a_run_of_a_file_that_the_old_tests_lack(tree, run, added, path):
    commit(tree({"trails/pay/ios.trail.yaml": trail(1), "flows/other.yaml": UNIFIED}))
    assert run("convert").exit_code == 0
    for name, text in {**added, "a.sh": f"trailblaze run --device ios {path}\n"}.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    result = run("verify", "--against", "HEAD")
    assert result.exit_code == 0, result.output
    assert "stale-reference" not in result.output


def test_split_warns_of_a_script_that_names_the_file_it_removes(tree, run):
    script = "run trails/pay/trail.yaml\nrun trails/pay trails/*/*trail.yaml\n"
    commit(tree({**MIGRATED, "a.sh": script}))
    (found,) = stale(run, "split", "trails")
    assert (found["line"], found["impact"], found["severity"]) == (1, "breaks", "warning")
    assert stale(run, "verify", "--against", "HEAD") == []


@pytest.mark.parametrize(
    ("path", "text", "remedy"),
    [
        ("a.sh", "find trails -name '*.trail.yaml'", "Write *trail.yaml"),
        ("a.sh", 'run "trails/$1/ios.trail.yaml"', "Write trail.yaml"),
        ("a.sh", 'run "trails/pay/$DEVICE.trail.yaml"', "Write trail.yaml"),
        ("bin/e2e", "#!/bin/sh\nrun trails/pay/ios.trail.yaml", "Write trail.yaml"),
        ("a.sh", "trailblaze run trails/*/blaze.yaml", "--no-use-recorded-steps"),
        ("a.py", '(ROOT / "trails").rglob("*.trail.yaml")', "Write *trail.yaml"),
        ("build.gradle", 'fileTree("trails").include("**/*.trail.yaml")', "Write *trail.yaml"),
        (".github/workflows/a.yml", "paths: ['trails/**.trail.yaml']", "Write **trail.yaml"),
    ],
)
@pytest.mark.parametrize("in_git", [True, False])
def test_check_reports_a_pattern_that_selects_nothing(tree, run, path, text, remedy, in_git):
    root = tree({**MIGRATED, path: text})
    if in_git:
        commit(root)
    (found,) = stale(run, "check")
    assert (found["path"], found["impact"]) == (path, "breaks")
    assert remedy in found["message"] and "trails/pay" in found["message"]
    assert stale(run, "check", "--exclude", path) == stale(run, "check", "flows") == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", "find trails -name '*trail.yaml'"),
        ("a.sh", "find trails -name '*.trail.yaml' -o -name trail.yaml"),
        ("a.sh", "ls flows/*.trail.yaml build/*/*.trail.yaml other/pay/ios.trail.yaml"),
        ("a.sh", 'find "$OUT_DIR" -name ios.trail.yaml'),
        ("a.sh", "# find trails -name '*.trail.yaml'\necho 'No trails/*/*.trail.yaml is left'"),
        ("a.sh", "test -z \"$(find trails -name '*.trail.yaml')\""),
        ("a.sh", "if ls trails/*/*.trail.yaml; then\n  echo 'A legacy file'; exit 1\nfi"),
        ("a.sh", "rm -f trails/*/*.trail.yaml"),
        ("a.sh", "git show v1:trails/pay/ios.trail.yaml"),
        ("trail-migrate.toml", 'accept = ["tools-block:trails/*/*.trail.yaml"]'),
        (".gitignore", "trails/*/*.trail.yaml"),
        ("app/a.py", 'NAME = "ios.trail.yaml"'),
        ("README.md", "find trails -name '*.trail.yaml'"),
    ],
)
def test_check_is_silent_about_other_patterns(tree, run, path, text):
    commit(tree({**MIGRATED, path: text}))
    assert stale(run, "check") == []


def test_check_sees_past_a_neighbour_that_runs_another_test(tree, run):
    script = "run trails/more/trail.yaml\nrun trails/pay/$DEVICE.trail.yaml\n"
    tree({**MIGRATED, "trails/more/trail.yaml": MIGRATED["trails/pay/trail.yaml"], "a.sh": script})
    (found,) = stale(run, "check")
    assert found["line"] == 2 and "name the device" in found["message"]
