"""A new file that git ignores would be missing from the commit that deletes the old ones."""

import os
import subprocess

import pytest
from legacy_tree import WAYPOINT, commit, files, trail

PAY = {"t/pay/ios.trail.yaml": trail(1)}


@pytest.mark.parametrize(
    "rules",
    [
        {".gitignore": "trail.yaml"},
        {".git/info/exclude": "*.yaml\n!*.trail.yaml"},
        {"t/pay/.gitignore": "/trail.*"},
        {".git/info/exclude": "t/*/trail.yaml"},
    ],
)
@pytest.mark.parametrize("path", [".", "t/pay", "t/pay/ios.trail.yaml"])
def test_the_unit_stays_until_the_advice_is_followed(tree, run, rules, path):
    commit(tree(PAY))
    before = files(tree(rules))
    result = run("convert", path)
    assert (result.exit_code, files(".")) == (1, before)
    assert "t/pay/trail.yaml, which git ignores" in result.stdout
    assert "`!trail.yaml`" in result.stdout
    tree({"t/pay/.gitignore": "!trail.yaml"})
    assert run("convert", path).exit_code == 0


def test_ignored_sources_and_a_mirror_lose_nothing(tree, run):
    commit(tree({".gitignore": "trail.yaml"}))
    tree(PAY)
    assert run("convert", "--out", "new").exit_code == 0
    tree({".gitignore": "*.yaml"})
    assert run("convert", *PAY).exit_code == 0
    assert os.listdir("t/pay") == ["trail.yaml"]


@pytest.mark.parametrize("rule", ["ios.trail.yaml", "pay/"])
def test_a_split_into_an_ignored_place(tree, run, rule):
    unified = "trail: [{step: Pay, recording: {ios: [], web: []}}]"
    before = files(tree({"pay.trail.yaml": unified, ".gitignore": rule}))
    assert (run("split").exit_code, files(".")) == (1, before)


def test_merged_twins_take_a_place_that_is_not_ignored(tree, run):
    web = WAYPOINT.replace("iosMaestro", "web")
    tree({"ios/a.waypoint.yaml": WAYPOINT, "web/a.waypoint.yaml": web, ".gitignore": "/*.yaml"})
    assert run("convert", "--merge-twins").exit_code == 0
    assert sorted(files(".")) == [".gitignore", "ios/a.waypoint.yaml"]


def refuses(run, *arguments):
    before, result = files("."), run("convert", *arguments)
    return (result.exit_code, files(".")) == (1, before) and "which git ignores" in result.stdout


def ignore_globally(rule):
    with open(".git/everywhere", "w") as file:
        file.write(rule)
    setting = ["core.excludesFile", os.path.abspath(".git/everywhere")]
    subprocess.run(["git", "config", *setting], check=True)


@pytest.mark.parametrize("directory", ["pay", ":(x) [é]*"])
def test_the_users_own_rules_count(tree, run, directory):
    commit(tree({f"{directory}/ios.trail.yaml": trail(1)}))
    ignore_globally("trail.yaml")
    assert refuses(run)


def test_the_users_own_rules_count_for_twins(tree, run):
    keyed = "id: shop/cart\n{}: {{required: [{{text: Cart}}]}}\n"
    commit(tree({f"{name}/a.waypoint.yaml": keyed.format(name) for name in ("ios", "web")}))
    ignore_globally("/*.yaml")
    assert run("convert", "--merge-twins").exit_code == 0
    assert sorted(files(".")) == ["ios/a.waypoint.yaml"]


def test_a_linked_work_tree(tree, run):
    commit(tree({f"main/{path}": text for path, text in PAY.items()}) / "main")
    tree({"main/.git/info/exclude": "trail.yaml"})
    subprocess.run(["git", "-C", "main", "worktree", "add", "-q", "../linked"], check=True)
    assert refuses(run, "linked")
    tree({"main/.git/info/exclude": ""})
    assert run("convert", "linked").exit_code == 0


def test_a_repository_inside_another_has_its_own_rules(tree, run):
    commit(tree({".gitignore": "trail.yaml"}))
    commit(tree(PAY) / "t")
    assert run("convert", "t", "--dry-run").exit_code == 0
    tree({"t/.git/info/exclude": "trail.yaml"})
    assert refuses(run, "t")
    assert refuses(run, ".", "t")


@pytest.mark.parametrize("rule", ["pay/", "*.yaml"])
def test_a_tracked_file_under_a_rule(tree, run, rule):
    commit(tree(PAY | {"other/README": ""}))
    tree({".gitignore": rule, "t/pay/web.trail.yaml": trail(2)})
    for command in ("convert", "split", "check"):
        result = run(command)
        assert result.exit_code == 1
        assert "ignored-file (1)" in result.stdout
        assert "t/pay/ios.trail.yaml:1" in result.stdout
    for way_out in ("--exclude=pay", "--skip=trails", "--accept=ignored-file", "other"):
        assert run("convert", "--strict", way_out).exit_code == 0
    os.remove("t/pay/web.trail.yaml")
    assert refuses(run, *PAY)
