"""The acceptance data in ../shared: real files, tricky cases, and a referee that is not ours."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter

import pytest
from legacy_tree import contents


def tool(shared, name, *args, **env):
    command = [sys.executable, shared / "tools" / name, *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | env)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def corpus(shared, tree):
    root = tree({})
    shutil.copytree(
        shared / "corpus/legacy", root, dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    for directory, _, _ in os.walk(root):
        os.chmod(directory, 0o755)
    return root


def errors(result):
    findings = json.loads(result.stdout)["findings"]
    return Counter(found["code"] for found in findings if found["severity"] == "error")


@pytest.mark.slow
def test_every_case_passes(shared):
    command = shutil.which("trail-migrate", path=os.path.dirname(sys.executable))
    tool(shared, "run_cases.py", TRAIL_MIGRATE=command)


@pytest.mark.slow
def test_the_corpus_converts_but_for_electron(shared, corpus, run):
    assert errors(run("convert", "--platform", "android", "--format", "json")) == {
        "unsupported-key": 1
    }
    tool(shared, "referee.py", shared / "corpus/legacy", corpus)
    converted = contents(corpus)
    after = shared / "corpus/waypoints-after"
    waypoints = list(after.rglob("*.waypoint.yaml"))
    assert len(waypoints) == 103
    for waypoint in waypoints:
        assert (corpus / waypoint.relative_to(after)).read_bytes() == waypoint.read_bytes()
    run("convert", "--platform", "android")
    assert contents(corpus) == converted
    assert run("convert", "--accept", "unsupported-key", "--platform", "android").exit_code == 0
    assert run("convert", "--check").exit_code == 0


def test_what_cannot_be_placed_is_no_platform(corpus, run):
    assert errors(run("convert", "--format", "json")).keys() == {"no-platform", "unsupported-key"}


@pytest.mark.slow
def test_the_patch_of_the_corpus_gives_the_same_tree(corpus, run, tmp_path_factory):
    patched = shutil.copytree(corpus, tmp_path_factory.mktemp("patched"), dirs_exist_ok=True)
    patch = run("convert", "--platform", "android", "--diff").stdout_bytes
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=patched, check=True)
    run("convert", "--platform", "android")
    assert contents(patched) == contents(corpus)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_generated_trees_satisfy_the_referee(shared, tree, run, seed):
    root = tree({})
    tool(shared, "make_tree.py", root / "before", 60, seed)
    shutil.copytree(root / "before", root / "after")
    assert run("convert", "after").exit_code == 0
    tool(shared, "referee.py", root / "before", root / "after")
