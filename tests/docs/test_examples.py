"""The manual's examples are what the program reads, writes and prints."""

import json
import re
import shlex
import shutil
from html import unescape
from pathlib import Path

import pytest
from legacy_tree import REPOSITORY, commit, trail

import migrate

PROJECT = Path(__file__).resolve().parents[2]


def page(name):
    return (PROJECT / name).read_text("utf-8")


def blocks(name, language):
    return re.findall(f"(?s)```{language}\n(.*?)```", page(name))


def files_in(block):
    """A block's files, each of which starts at a comment with its path."""
    parts = re.split(r"(?m)(?:\A|^\n)# (\S+\.yaml)\n", block)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def texts(root):
    return {p.relative_to(root).as_posix(): p.read_text("utf-8") for p in root.rglob("*.yaml")}


def codes(result):
    return json.loads(result.stdout)["summary"]["codes"].keys()


def test_the_readme_shows_what_changes_in_a_golden_case():
    shown = [files_in(block) for block in blocks("README.md", "yaml")]
    before, after = (texts(PROJECT / "golden/readme" / side) for side in ("before", "after"))
    gone = {path: before[path] for path in before.keys() - after.keys()}
    new = {path: after[path] for path in after.keys() - before.keys()}
    assert shown == [gone, new]


@pytest.mark.parametrize("name", ["README.md", "docs/guide.md"])
def test_the_commands_migrate_the_example(tree, run, name):
    root = shutil.copytree(PROJECT / "docs/example", tree({}), dirs_exist_ok=True)
    commit(root)
    migration = page(name).partition("## Branches that were open")[0]
    script = "".join(re.findall("(?s)```sh\n(.*?)```", migration))
    for command in re.findall(r"(?m)^trail-migrate ([^>#\n]*)", script):
        result = run(*shlex.split(command))
        assert result.exit_code == 0, result.output
    assert [file.name for file in (root / "trails/buy-tea").iterdir()] == ["trail.yaml"]


def test_trailblaze_accepts_what_the_readme_shows(run, tree):
    shutil.copytree(PROJECT / "golden/readme/after", tree({}), dirs_exist_ok=True)
    assert not codes(run("check", "--format", "json"))


@pytest.mark.parametrize("name", ["docs/commands.md", "docs/merge-rules.md"])
def test_trailblaze_accepts_what_the_examples_say(tree, run, name):
    tree(files_in(blocks(name, "yaml")[-1]))
    result = run("check", "--target", "2026.07", "--format", "json")
    assert json.loads(result.stdout)["summary"]["files"]
    assert codes(result) <= {"legacy-format"}


@pytest.mark.parametrize(
    "session", blocks("docs/commands.md", "console"), ids=lambda s: s.split()[2]
)
def test_a_session_shows_what_is_printed(tree, run, session):
    root = tree(files_in(blocks("docs/commands.md", "yaml")[0]))
    shutil.copytree(PROJECT / "docs/example", root / "docs/example")
    command, _, shown = session.removeprefix("$ trail-migrate ").partition("\n")
    assert run(*command.split()).stdout == shown


def test_the_picture_shows_the_example(run):
    dot = run("graph", PROJECT / "docs/example", "--format", "dot").stdout
    drawn = re.findall(r">(.*)</text>", page("docs/example-graph.svg"))
    assert sorted(map(unescape, drawn)) == sorted(re.findall(r'label="(.*?)"', dot))


def test_the_twins_merge_as_shown(tree, run):
    before, after = map(files_in, blocks("docs/merge-rules.md", "yaml"))
    root = tree(before)
    assert run("convert", "--merge-twins").exit_code == 0
    assert texts(root) == after


REFERENCES = re.findall(
    r"(?m)^\| `(run\.\w+)` \| `(.+?)` \| (?:`(.+)` \|$|Breaks)", page("docs/references.md")
)


@pytest.mark.parametrize(("name", "before", "after"), REFERENCES)
def test_a_reference_is_repaired_or_reported_as_shown(tree, run, name, before, after):
    tree(REPOSITORY | {"trails/scan/android.trail.yaml": trail(4), name: before})
    result = run("convert", "--format", "json")
    assert Path(name).read_text() == (after or before)
    findings = json.loads(result.stdout)["findings"]
    stale = {(f["path"], f["line"]) for f in findings if f["code"] == "stale-reference"}
    assert stale == (set() if after else {(name, 1)})


def test_the_api_example_runs(tree):
    tree(REPOSITORY)
    exec("".join(blocks("docs/settings.md", "python")), {})
    assert Path("trails/pay/trail.yaml").is_file()
    assert [name for name in migrate.__all__ if name not in page("docs/settings.md")] == []
