"""The guide's commands on the corpus: each CI script then selects the tests that it selected."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from legacy_tree import commit

SETTINGS = """
    accept = ["unsupported-key:trails/goose-desktop"]

    [platform]
    "examples/android-sample-app" = "android"
"""
SHELL = {
    "ci/benchmarks.sh": """
        #!/bin/sh
        cd "$(dirname "$0")/.."
        SUITE=trails/benchmarks/android_world
        find "$SUITE" -type f -name "*.trail.yaml" | sort
    """,
    "ci/clock.sh": "for trail in trails/clock/assert-*/*.trail.yaml; do ls $trail; done\n",
    "ci/iphone.sh": """
        for T in test-app-launches test-empty-state; do
          ls "trails/ios-contacts/$T/ios-iphone.trail.yaml"
        done
    """,
    "ci/smoke.sh": "ls trails/evals/click-back/android.trail.yaml\n",
    "ci/explore.sh": """
        trailblaze() { ls "$2"; }
        trailblaze run trails/two-platforms/find-contact/blaze.yaml -d ios --no-use-recorded-steps
    """,
}
# It lists both files of some tests, and so is a break.
STOPPED = {
    "ci/everything.sh": r"""
        find trails examples \( -name '*.trail.yaml' -o -name blaze.yaml \) \
          ! -path '*/config/*'
    """,
}
PYTHON = {
    "ci/suite.py": """
        from pathlib import Path

        SUITE = Path("trails") / "benchmarks" / "android_world"
        print(*SUITE.rglob("*.trail.yaml"))
    """,
    "ci/shards.py": """
        import os

        for directory, _, names in os.walk("trails/benchmarks/android_world"):
            for name in names:
                if name.endswith(".trail.yaml"):
                    print(os.path.join(directory, name))
    """,
    "ci/android.py": """
        import glob

        print(*glob.glob("trails/benchmarks/**/clock/*/android.trail.yaml", recursive=True))
    """,
}
GRADLE = """
    def show = { tree -> tree.each { println rootDir.toPath().relativize(it.toPath()) } }
    def suite = file('trails/benchmarks/android_world/clock')

    task listTrails {
        doLast {
            show(fileTree(dir: 'trails/clock', include: '**/*.trail.yaml'))
            show(fileTree(suite).filter { it.name.endsWith('.trail.yaml') })
            show(fileTree('trails/benchmarks') {
                include '**/android.trail.yaml'
                exclude 'llm-model/**', 'android_world/clock/**'
            })
        }
    }
"""
WORKFLOW = """
    on:
      pull_request:
        paths:
          - 'trails/clock/**.trail.yaml'
    jobs:
      replay:
        strategy:
          matrix:
            test: [test-app-launches, test-empty-state]
        steps:
          - run: ls trails/ios-contacts/${{ matrix.test }}/ios-iphone.trail.yaml
"""


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


def in_workflow():
    """In a filter, ** is any characters and * any but a slash."""
    text = Path(".github/workflows/ci.yml").read_text()
    glob, command = re.search("- '(.*)'", text)[1], re.search("run: (.*)", text)[1]
    regex = ".*".join(re.escape(part).replace(r"\*", "[^/]*") for part in glob.split("**"))
    yield from (p.as_posix() for p in Path().rglob("*.yaml") if re.fullmatch(regex, p.as_posix()))
    for test in ("test-app-launches", "test-empty-state"):
        yield from output("sh", "-c", command.replace("${{ matrix.test }}", test))


def in_scripts(_):
    selected = {name: output("sh", name) for name in SHELL}
    selected |= {name: output(sys.executable, "-I", name) for name in PYTHON}
    return selected | {"workflow": list(in_workflow())}


def in_gradle(home):
    options = ["--gradle-user-home", home, "--project-cache-dir", home / "project"]
    return {"gradle": output("gradle", "--offline", "--no-daemon", "-q", *options, "listTrails")}


def as_tests(paths):
    """A file that is named for a device, or for none, stands for its directory."""
    shared = r"/(?:(?:(?:android|ios)(?:-\w+)?\.)?trail|blaze)\.yaml"
    return sorted({re.sub(shared, "", path) for path in paths})


@pytest.mark.slow
@pytest.mark.parametrize("select", [in_scripts, in_gradle])
def test_each_script_selects_the_same_tests(shared, tree, run, tmp_path_factory, select):
    if select is in_gradle and not shutil.which("gradle"):
        pytest.skip("needs gradle")
    legacy, home = shared / "corpus/legacy", tmp_path_factory.mktemp("gradle")
    tree({p.relative_to(legacy): p.read_bytes() for p in legacy.rglob("*") if p.is_file()})
    others = {"build.gradle": GRADLE, "settings.gradle": "", ".github/workflows/ci.yml": WORKFLOW}
    commit(tree({**SHELL, **PYTHON, **others, "trail-migrate.toml": SETTINGS}))
    before = select(home)

    def stale(*arguments):
        result = run(*arguments, "--format", "json")
        findings = json.loads(result.stdout)["findings"]
        return result.exit_code, [f for f in findings if f["code"] == "stale-reference"]

    code, announced = stale("convert", "--dry-run", "--no-rewrite-references")
    broken = {found["path"] for found in announced if found["impact"] == "breaks"}
    assert (code, broken) == (0, {*SHELL, *PYTHON, *others} - {"settings.gradle"})
    tree(STOPPED)
    code, breaks = stale("convert")
    assert (code, {found["path"] for found in breaks}) == (1, set(STOPPED))
    os.remove(*STOPPED)
    assert stale("convert") == (0, [])
    assert stale("verify", "--against", "HEAD") == (0, [])
    assert stale("check")[1] == []
    for name, paths in select(home).items():
        assert as_tests(paths) == as_tests(before[name]) != [], name
        assert len(paths) == len(set(paths)) and all(map(os.path.isfile, paths))
