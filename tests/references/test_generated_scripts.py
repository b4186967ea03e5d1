"""Seeded scripts are really run before and after `convert`: each runs the same, or it stops."""

import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from legacy_tree import contents
from ruamel.yaml import YAML

SEEDS = int(os.environ.get("SCRIPT_SEEDS", "120"))
PLATFORMS = ("android", "ios", "web")

# It writes down each argument, and a file's text after its name, since a script may delete it.
STAND_IN = """#!/bin/sh
for word; do
  printf '%s\\037' "$word"
  [ -f "$word" ] && cat "$word"
  printf '\\036'
done >> "$CALLS"
printf '\\035' >> "$CALLS"
"""

SELECTIONS = [
    "trails/{test}/{device}.trail.yaml",
    "trails/{test}/{device}.trail.yaml trails/{other}/{device}.trail.yaml",
    "trails/{test}/android.trail.yaml trails/{other}/ios.trail.yaml",
    "trails/{test}/blaze.yaml",
    "trails/*/blaze.yaml",
    "trails/*/{device}.trail.yaml",
    "trails/*/*.trail.yaml",
    "trails/{test}/*.trail.yaml",
    "trails/*/*.yaml",
    "trails/*/{device}*",
    "trails/*/[aw]*.trail.yaml",
    "trails/{test}/{{android,ios}}.trail.yaml",
    "$(find trails -name '*.trail.yaml')",
    "$(find trails -name '{device}.trail.yaml' | sort)",
    "$(find trails -type f -name '*.trail.yaml' ! -path '*/{other}/*')",
    "$(find trails -name '*.trail.yaml' ! -name 'ios*')",
    "$(find trails \\( -name '*.trail.yaml' -o -name blaze.yaml \\))",
    "$(find trails -type f | grep '\\.trail\\.yaml$')",
    "$(ls trails/*/*.trail.yaml | grep {device})",
    "$(ls trails/*/*.trail.yaml | grep -v {test})",
    "$(ls trails/*/*.trail.yaml | grep -vFf skip.txt)",
    "$(cat skip.txt)",
]
FLAGS = [
    "",
    "",
    "--device {device}",
    "-d {device}/ABC",
    "--device=android",
    "--device {device} --no-use-recorded-steps",
    "--tags smoke",
]
SHELL = [
    "trailblaze run {files} {flags}",
    "trailblaze trail {flags} \\\n  {files}",
    'for f in {files}; do\n  [ -f "$f" ] || continue\n  trailblaze run "$f" {flags}\ndone',
    'all=({files})\ncmd=(trailblaze run "${{all[@]}}")\ncmd+=({flags})\n"${{cmd[@]}}"',
    'go() {{ trailblaze run "$1" {flags}; }}\nfor f in {files}; do go "$f"; done',
    "ls {files} | xargs -r -n1 trailblaze run {flags}",
    'ls {files} > all.txt\nwhile read -r f; do trailblaze run "$f" {flags}; done < all.txt',
    'for f in {files}; do trailblaze run "$f" -d "$(basename "$f" .trail.yaml)"; done',
    "for f in {files}; do\n  case $f in *ios*) continue;; esac\n  trailblaze run $f {flags}\ndone",
    "for f in {files}; do\n  [[ $f == */{other}/* ]] || trailblaze run $f {flags}\ndone",
    "mkdir -p out\ncp {files} out/\ntrailblaze run out/*.trail.yaml {flags}",
    "rm -f trails/{test}/{device}.trail.yaml\ntrailblaze run trails/*/*.trail.yaml {flags}",
    "for d in android ios; do trailblaze run trails/{test}/$d.trail.yaml -d $d; done",
    'for t in {test} {other}; do trailblaze run "trails/$t/{device}.trail.yaml" {flags}; done',
    "cd trails/{test}\ntrailblaze run {device}.trail.yaml {flags}",
    "export TRAILBLAZE_DEVICE={device}\ntrailblaze run {files} --device $TRAILBLAZE_DEVICE",
]
PYTHON = [
    'for p in sorted(Path("trails").glob("*/{device}.trail.yaml")):\n    go(p)',
    'for p in Path("trails").rglob("*.trail.yaml"):\n    go(p)',
    'for p in Path("trails").rglob("*.trail.yaml"):\n    if "{device}" in p.name:\n        go(p)',
    'go(Path("trails") / "{test}" / "{device}.trail.yaml")',
    'for d, _, names in os.walk("trails"):\n    for name in names:\n'
    '        if name.endswith(".trail.yaml"):\n            go(os.path.join(d, name))',
]
PYTHON_HEAD = """import os, subprocess
from pathlib import Path

def go(path):
    subprocess.run(["trailblaze", "run", str(path), *{flags}])

"""
MAKE = (
    "ALL := $(wildcard {files})\ne2e:\n\t-@for f in $(ALL); do trailblaze run $$f {flags}; done\n"
)


def legacy(device, skip, prompt):
    config = "- config:\n    skip: Flaky\n" if skip else ""
    recording = f"      recording:\n        tools:\n          - inputText: {{text: {device}}}\n"
    return f"{config}- prompts:\n    - step: {prompt}\n" + (recording if device else "")


def generate(seed):
    """Return the files of a repository, and the command that runs its script."""
    chance = random.Random(seed)
    files = {}
    shapes = [["android"], ["android"], ["android", "ios"], ["ios"], PLATFORMS, []]
    shared = chance.choice([None, *shapes[:3]])
    for test in ("pay", "scan", "rate"):
        devices = shared or chance.choice(shapes)
        for device in devices:
            prompt = chance.choice(["Go"] * 9 + ["Wait a while"])
            files[f"trails/{test}/{device}.trail.yaml"] = legacy(
                device, chance.random() < 0.1, prompt
            )
        if not devices or chance.random() < 0.25:
            files[f"trails/{test}/blaze.yaml"] = legacy("", False, "Go")
    known = chance.choice(sorted(files))
    _, test, name = known.split("/")
    words = {"test": test, "other": chance.choice(["pay", "scan", "rate"])}
    words["device"] = name.partition(".")[0].replace("blaze", "android")
    words["files"] = chance.choice(SELECTIONS).format(**words)
    words["flags"] = chance.choice(FLAGS).format(**words)
    if "skip.txt" in words["files"]:
        files["skip.txt"] = f"{known}\n"

    language = chance.choice(["shell"] * 6 + ["python", "make"])
    if language == "python":
        head = PYTHON_HEAD.format(flags=words["flags"].split())
        files["ci.py"] = head + chance.choice(PYTHON).format(**words) + "\n"
        return files, [sys.executable, "-S", "ci.py"]
    if language == "make" and "$(" not in words["files"] and shutil.which("make"):
        return files | {"Makefile": MAKE.format(**words)}, ["make"]
    return files | {"ci.sh": chance.choice(SHELL).format(**words) + "\n"}, ["bash", "ci.sh"]


def describe(path, text, device, replays):
    """Return the test, the platform, and what that platform does: its calls, or its prompts."""
    data = YAML(typ="safe", pure=True).load(text)
    if isinstance(data, list):
        own = Path(path).name.partition(".")[0]
        device = device or (own if own in PLATFORMS else None)
        is_skipped = "config" in data[0]
        steps = [(s["step"], s.get("recording", {}).get("tools")) for s in data[-1]["prompts"]]
    else:
        config = data.get("config", {})
        keys = {
            *config.get("devices", {}),
            *(k for s in data["trail"] for k in s.get("recording", {})),
        }
        is_skipped = any(device in (None, key) for key in config.get("skip", {}))
        device = device or (min(keys) if len(keys) == 1 else None)
        steps = [(s["step"], s.get("recording", {}).get(device)) for s in data["trail"]]
    actions = [calls if replays and calls is not None else prompt for prompt, calls in steps]
    done = "skipped" if is_skipped else str([action for action in actions if action])
    return Path(path).parent.name, device, done


def runs_of(root, command, scratch):
    """Run the script in a copy of the repository, and return what Trailblaze would have run."""
    copy = shutil.copytree(root, scratch / "copy")
    calls = scratch / "calls"
    calls.write_text("")
    environment = {"PATH": f"{scratch}{os.pathsep}{os.environ['PATH']}", "CALLS": str(calls)}
    subprocess.run(command, cwd=copy, env=environment, capture_output=True, timeout=60)
    shutil.rmtree(copy)
    runs = Counter()
    for call in calls.read_text().split("\035")[:-1]:
        pairs = [word.split("\037") for word in call.split("\036")[:-1]]
        words = " ".join(word for word, _ in pairs).replace("=", " ").replace("-d ", "--device ")
        devices = [part.split()[0].partition("/")[0] for part in words.split("--device ")[1:]]
        replays = "--no-use-recorded-steps" not in words
        for path, text in pairs:
            for device in (devices or [None]) if text else ():
                runs[describe(path, text, device, replays)] += 1
    return runs


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_no_script_changes_without_stopping_the_run(tmp_path, run):
    (tmp_path / "trailblaze").write_text(STAND_IN)
    (tmp_path / "trailblaze").chmod(0o755)
    outcomes = Counter()
    changed = {}
    for seed in range(SEEDS):
        files, command = generate(seed)
        root = tmp_path / str(seed)
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        before, saved = runs_of(root, command, tmp_path), contents(root)
        result = run("convert", root)
        if not before:
            outcomes["ran nothing"] += 1
        elif "error stale-reference" in result.stdout:
            assert (result.exit_code, contents(root)) == (1, saved)
            outcomes["stopped"] += 1
        elif runs_of(root, command, tmp_path) == before:
            outcomes["same"] += 1
        else:
            changed[seed] = files[command[-1].replace("make", "Makefile")]
        shutil.rmtree(root)
    print(outcomes)
    assert changed == {}
    assert min(outcomes["same"], outcomes["stopped"]) > SEEDS // 5, outcomes
