"""The action, the pre-commit hooks and the example workflow, run as their users run them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from legacy_tree import commit, trail

PROJECT = Path(__file__).resolve().parents[2]
ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
INSTALL, RUN = (step for step in ACTION["runs"]["steps"] if "run" in step)
LEGACY = trail(1)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The project as a git repository of its own, with any uncommitted work."""
    copy = tmp_path_factory.mktemp("trail-migrate")
    shutil.copytree(PROJECT / "migrate", copy / "migrate", ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", "action.yml", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, copy)
    commit(copy)
    return copy


def run_step(step, context, **variables):
    """As the runner does: expressions fill `env`, and bash stops at the first failure."""
    context = {"steps.python.outputs.python-path": sys.executable} | context
    for name, expression in step["env"].items():
        variables[name] = context[expression.strip("${} ")]
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def runner_temp(checkout, tmp_path_factory):
    temp = tmp_path_factory.mktemp("runner temp")
    installed = run_step(INSTALL, {}, RUNNER_TEMP=temp, GITHUB_ACTION_PATH=checkout)
    assert installed.returncode == 0, installed.stderr
    return temp


@pytest.fixture
def action(runner_temp, tmp_path_factory):
    def run(**inputs):
        files = tmp_path_factory.mktemp("step")
        summary, output = files / "summary", files / "output"
        summary.touch()
        context = {f"inputs.{k}": inputs.get(k, v["default"]) for k, v in ACTION["inputs"].items()}
        done = run_step(
            RUN, context, RUNNER_TEMP=runner_temp, GITHUB_STEP_SUMMARY=summary, GITHUB_OUTPUT=output
        )
        if output.exists():
            report = Path(output.read_text().strip().removeprefix("report="))
            assert report.read_text() == summary.read_text()
        return done, summary.read_text()

    return run


@pytest.mark.parametrize("step", [INSTALL, RUN])
def test_the_actions_python_is_told_its_library(tree, step):
    spy = '#!/bin/sh\necho "$LD_LIBRARY_PATH"\nexit 3\n'
    root = tree({"python/bin/python": spy, "trail-migrate/bin/trail-migrate": spy})
    for program in root.glob("*/bin/*"):
        program.chmod(0o755)
    context = {f"inputs.{name}": about["default"] for name, about in ACTION["inputs"].items()}
    context["steps.python.outputs.python-path"] = root / "python/bin/python"
    done = run_step(step, context, RUNNER_TEMP=root, LD_LIBRARY_PATH="/theirs")
    assert done.stdout == f"{root}/python/bin/../lib:/theirs\n"


def test_no_expression_is_pasted_into_a_script():
    assert "${{" not in INSTALL["run"] + RUN["run"]


@pytest.mark.installs
def test_the_action_fails_on_legacy_files_and_still_writes_its_summary(tree, action):
    root = tree({f"{name}/pay/ios.trail.yaml": LEGACY for name in ("my $(trails)", "b", "other")})
    commit(root)
    done, summary = action(paths="my $(trails)\n\nb\n", args="--strict\n--jobs 1")
    assert done.returncode == 1
    assert re.findall("(?m)^::error file=(.*?),", done.stdout) == [
        "b/pay/ios.trail.yaml",
        "my $(trails)/pay/ios.trail.yaml",
    ]
    assert summary.startswith("## ❌ Not safe: first run trail-migrate convert")
    assert "```diff" in summary
    assert not list(root.rglob("trail.yaml"))


@pytest.mark.parametrize(
    "inputs", [{}, {"command": "check"}, {"command": "verify", "args": "--against HEAD"}]
)
@pytest.mark.installs
def test_the_action_passes_after_a_migration(tree, run, action, inputs):
    commit(tree({"pay/ios.trail.yaml": LEGACY}))
    run("convert")
    done, summary = action(**inputs)
    assert done.returncode == 0, done.stdout + done.stderr
    assert summary.startswith("## ✅")


@pytest.mark.parametrize("inputs", [{"command": "split"}, {"args": "--no-such-flag"}])
@pytest.mark.installs
def test_misuse_fails_the_action_without_a_summary(tree, action, inputs):
    done, summary = action(**inputs)
    assert (done.returncode, summary) == (3, "")


@pytest.mark.installs
def test_the_hooks_with_the_real_pre_commit(tree, run, checkout, tmp_path_factory):
    revision = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=checkout, text=True)
    hooks = [{"id": "trail-migrate"}, {"id": "trail-migrate-check"}]
    config = {"repos": [{"repo": str(checkout), "rev": revision.strip(), "hooks": hooks}]}
    root = tree({"pay/ios.trail.yaml": LEGACY, ".pre-commit-config.yaml": yaml.dump(config)})
    environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path_factory.mktemp("pre-commit"))}

    def pre_commit(*flags):
        command = [sys.executable, "-m", "pre_commit", "run", *flags]
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    commit(root)
    before = pre_commit("--all-files")
    assert before.count("Failed") == 2, before
    assert "Would convert 1 trail" in before
    run("convert")
    start = "id: shop_start\ntrailhead: {to: shop/cart}\nclass: com.example.Start\n"
    cart = "id: shop/cart\nios: {required: [{selector: {index: 0}}]}\n"
    commit(tree({"start.trailhead.yaml": start, "cart.waypoint.yaml": cart}))
    tree({"pay/web.trail.yaml": LEGACY})  # untracked, and so no part of a commit
    after = pre_commit("--all-files")
    assert after.count("Passed") == 2, after
    subprocess.run(["git", "rm", "-q", "cart.waypoint.yaml"], check=True)
    assert "unknown-waypoint" in pre_commit()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_example_workflow_passes_actionlint(tree):
    # As a local action, its inputs and outputs are checked too.
    workflow = (PROJECT / "docs/workflow.yml").read_text().replace("OWNER/trail-migrate@REF", "./")
    action = (PROJECT / "action.yml").read_text()
    commit(tree({".github/workflows/trails.yml": workflow, "action.yml": action}))
    linted = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")
