"""The answers are the same before and after a migration."""

import json
import shutil
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).resolve().parents[2] / "docs/example"


@pytest.fixture
def ask(run):
    return lambda *arguments: json.loads(run(*arguments, "--format", "json").stdout)


def copy(source, target):
    """Without the permissions, because the corpus is read-only."""
    for file in source.rglob("*.yaml"):
        copied = target / file.relative_to(source)
        copied.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copied)


def test_the_example(tree, run, ask):
    copy(EXAMPLE, tree({}))
    coverage, graph = ask("coverage")["summary"], run("graph").stdout
    assert run("convert").exit_code == 0
    assert ask("check")["findings"] == []
    assert (ask("coverage")["summary"], run("graph").stdout) == (coverage, graph)


@pytest.mark.slow
def test_the_corpus_has_no_unknown_waypoint(tree, run, ask, shared):
    copy(shared / "corpus/legacy", tree({}))
    graph = run("graph").stdout
    assert ask("check")["summary"]["codes"].keys().isdisjoint({"unknown-waypoint", "invalid-shape"})
    assert run("convert", "--platform", "android", "--accept", "unsupported-key").exit_code == 0
    summary = ask("check")["summary"]  # it calls benchmark tools, and misindents a `childOf`
    assert summary["codes"].keys() == {"will-not-run", "ignored-key", "missing-script"}
    # Its manifests list seven scripts, and it has only the YAML files of its repository.
    assert summary["errors"] == summary["codes"]["missing-script"] == 7
    assert run("graph").stdout == graph


@pytest.mark.parametrize("evidence", ["platform: ios", "driver: IOS_HOST", "platforms: [ios]"])
@pytest.mark.parametrize("flags", [[], ["--platform=android"]])
def test_every_command_reads_a_flat_files_platform_alike(tree, run, ask, evidence, flags):
    flat = {
        "b.waypoint.yaml": f"id: a/b\n{evidence}\nrequired: [{{description: B}}]\n",
        "go.trailhead.yaml": f"id: go\n{evidence}\ntrailhead: {{to: a/b}}\ntools: [a: {{}}]\n",
    }
    tree({f"{side}/{name}": text for side in ("old", "new") for name, text in flat.items()})
    before = ask("coverage", "new", *flags)
    assert [matrix["devices"] for matrix in before["matrices"]] == [["ios"], ["ios"]]
    assert run("convert", "new", *flags).exit_code == 0
    assert ask("verify", "new", "--against=old", *flags)["findings"] == []
    assert ask("coverage", "new", *flags)["summary"] == before["summary"]


STRAYS = ["platform: ios", "driver: IOS_HOST", "platforms: []", "platforms: {ios: {}}", "web: soon"]
WAYPOINT = ["id: a/b", "required: [{description: B}]"]
EDGE = ["id: go", "trailhead: {dynamic: true}", "tools: [a: {}]"]


@pytest.mark.parametrize(
    ("kind", "keys", "stray"),
    [
        *(("trailhead", EDGE, stray) for stray in STRAYS),
        *(("waypoint", WAYPOINT, stray) for stray in (*STRAYS, "tags: [a]", "example: b.json")),
    ],
)
@pytest.mark.parametrize(
    "layout", ["{stray} # why\n{lines}", "{lines}\n{stray}", "{{{flow}, {stray}}}"]
)
def test_a_stray_root_key_becomes_a_comment(tree, run, ask, kind, keys, stray, layout):
    text = layout.format(stray=stray, lines="\n".join(keys), flow=", ".join(keys))
    root = tree({f"{side}/b.{kind}.yaml": text for side in ("old", "new")})
    summary = ask("convert", "new", "--platform=ios", "--accept=keyed-body")["summary"]
    assert (summary["exit_code"], summary["codes"]["kept-as-comment"]) == (0, 1)
    assert f"# From b.{kind}.yaml: {stray}" in (root / f"new/b.{kind}.yaml").read_text()
    assert ask("check", "new")["findings"] == []
    assert ask("verify", "new", "--against=old", "--platform=ios")["findings"] == []


def test_an_interrupted_join_of_edges_that_name_their_platform(tree, run, ask):
    copies = {f"{p}.trailhead.yaml": "\n".join([f"platform: {p}", *EDGE]) for p in ("ios", "web")}
    root = tree(copies)
    assert run("convert", "--keep-legacy").exit_code == 0
    joined = (root / "go.trailhead.yaml").read_text()
    assert run("convert").exit_code == 0
    assert [file.read_text() for file in root.iterdir()] == [joined]
