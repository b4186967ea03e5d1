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


def test_the_corpus_has_no_unknown_waypoint(tree, run, ask, shared):
    copy(shared / "corpus/legacy", tree({}))
    graph = run("graph").stdout
    assert ask("check")["summary"]["codes"].keys() == {"legacy-format", "shadowed-trail"}
    assert run("convert", "--platform", "android", "--accept", "unsupported-key").exit_code == 0
    assert ask("check")["findings"] == []
    assert run("graph").stdout == graph


@pytest.mark.parametrize("evidence", ["platform: ios", "driver: IOS_HOST", "platforms: [ios]"])
@pytest.mark.parametrize("flags", [[], ["--platform=android"]])
def test_every_command_reads_a_flat_files_platform_alike(tree, run, ask, evidence, flags):
    flat = {
        "b.waypoint.yaml": f"id: a/b\n{evidence}\nrequired: [{{text: B}}]\n",
        "go.trailhead.yaml": f"id: go\n{evidence}\ntrailhead: {{to: a/b}}\ntools: [{{a: b}}]\n",
    }
    tree({f"{side}/{name}": text for side in ("old", "new") for name, text in flat.items()})
    before = ask("coverage", "new", *flags)
    assert [matrix["devices"] for matrix in before["matrices"]] == [["ios"], ["ios"]]
    assert run("convert", "new", *flags).exit_code == 0
    assert ask("verify", "new", "--against=old", *flags)["findings"] == []
    assert ask("coverage", "new", *flags)["summary"] == before["summary"]
