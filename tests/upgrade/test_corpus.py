"""The catalogue and the corpus, against the list of tools that was drawn from Trailblaze."""

import json
import shutil
from collections import Counter

import pytest
import yaml

from migrate.releases.tools import NOTE, load_vocabulary, parse_signature

# The scripted tools of the corpus's apps, whose sources it lacks.
OWN = (
    "calendar_",
    "clock_",
    "contacts_",
    "sampleapp_",
    "wikipedia_",
    "generateTest",
    "currentEpoch",
)


@pytest.fixture
def listed(shared):
    return json.loads((shared / "tools-2026.07.21.json").read_text())


def test_the_catalogue_has_every_tool_and_argument(listed):
    known = load_vocabulary("2026.07")
    assert set(known.tools) == set(listed["tools"]) and set(known.drivers) == set(listed["drivers"])
    for tool, about in listed["tools"].items():
        ours, theirs = parse_signature(known.tools[tool]), about["arguments"]
        assert set(ours.types) == set(theirs) - {NOTE}
        assert set(ours.required) == {name for name in theirs if theirs[name]["required"]}


def calls(node):
    """The key and the arguments of each call below a `recording` or in an edge's body."""
    if isinstance(node, yaml.SequenceNode):
        yield from (item.value[0] for item in node.value if isinstance(item, yaml.MappingNode))
    elif isinstance(node, yaml.MappingNode):
        yield from node.value[:1]


def replayed(path):
    root = {
        key.value: value for key, value in yaml.compose(path.read_text(), yaml.CBaseLoader).value
    }
    bodies = [body for key, body in root.items() if key in ("tools", "android", "ios", "web")]
    for step in (root.get("trailhead"), *(root["trail"].value if "trail" in root else ())):
        recordings = (
            value for key, value in (step.value if step else ()) if key.value == "recording"
        )
        bodies += [body for keyed in recordings for _, body in keyed.value]
    return [call for body in bodies for call in calls(body)]


def is_dead(tool, arguments, listed):
    if tool not in listed["tools"]:
        return not tool.startswith(OWN)
    given = {key.value for key, _ in arguments.value or ()}
    wanted = listed["tools"][tool]["arguments"]
    return any(
        n not in given and (a["required"] or a.get("requiredAtRun")) for n, a in wanted.items()
    )


@pytest.mark.parametrize("flags", [(), ("--no-upgrade",)])
def test_no_dead_call_of_the_corpus_is_unreported(shared, listed, tree, run, flags):
    root = tree({})
    shutil.copytree(
        shared / "corpus/legacy", root, dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    for directory in (root, *(path for path in root.rglob("*") if path.is_dir())):
        directory.chmod(0o755)
    options = "--platform=android", "--accept=unsupported-key", "--skip=waypoints", "--jobs=1"
    report = json.loads(run("convert", *options, *flags, "--format=json").stdout)["findings"]
    assert [found for found in report if found["severity"] == "error"] == []
    results = (found["result"] for found in report if found["code"] == "will-not-run")
    reported = Counter((result["path"], result["line"]) for result in results)
    files = [
        p
        for p in root.rglob("*.yaml")
        if p.name.endswith(("trail.yaml", "shortcut.yaml", "head.yaml"))
    ]
    dead = {
        (path.relative_to(root).as_posix(), key.start_mark.line + 1): key.value
        for path in files
        for key, arguments in replayed(path)
        if is_dead(key.value, arguments, listed)
    }
    assert {place: tool for place, tool in dead.items() if place not in reported} == {}
    others = [tool for tool in dead.values() if not tool.startswith("androidworldbenchmarks_")]
    assert (len(dead) - len(others), len(others)) == (146, 50 if flags else 0)
