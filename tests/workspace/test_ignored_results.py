"""A new file that git ignores would be missing from the commit that deletes the old ones."""

import os

import pytest
from legacy_tree import WAYPOINT, commit, files, trail

PAY = {"t/pay/ios.trail.yaml": trail(1)}


@pytest.mark.parametrize(
    "rules",
    [
        {".gitignore": "trail.yaml"},
        {".gitignore": "*.yaml\n!*.trail.yaml"},
        {"t/pay/.gitignore": "/trail.*"},
        {".git/info/exclude": "t/*/trail.yaml"},
    ],
)
@pytest.mark.parametrize("path", [".", "t/pay", "t/pay/ios.trail.yaml"])
def test_the_unit_stays_until_the_advice_is_followed(tree, run, rules, path):
    commit(tree(PAY))
    before = files(tree(rules))
    result = run("convert", path)
    assert (result.exit_code, files(".")) == (2, before)
    assert "t/pay/trail.yaml, which git ignores" in result.stdout
    assert "`!trail.yaml`" in result.stdout
    tree({"t/pay/.gitignore": "!trail.yaml"})
    assert run("convert", path).exit_code == 0


def test_ignored_sources_and_a_mirror_lose_nothing(tree, run):
    commit(tree(PAY | {".gitignore": "trail.yaml"}))
    assert run("convert", "--out", "new").exit_code == 0
    tree({".gitignore": "*.yaml"})
    assert run("convert", *PAY).exit_code == 0
    assert os.listdir("t/pay") == ["trail.yaml"]


@pytest.mark.parametrize("rule", ["ios.trail.yaml", "pay/"])
def test_a_split_into_an_ignored_place(tree, run, rule):
    unified = "trail: [{step: Pay, recording: {ios: [], web: []}}]"
    before = files(tree({"pay.trail.yaml": unified, ".gitignore": rule}))
    assert (run("split").exit_code, files(".")) == (2, before)


def test_merged_twins_take_a_place_that_is_not_ignored(tree, run):
    web = WAYPOINT.replace("iosMaestro", "web")
    tree({"ios/a.waypoint.yaml": WAYPOINT, "web/a.waypoint.yaml": web, ".gitignore": "/*.yaml"})
    assert run("convert", "--merge-twins").exit_code == 0
    assert sorted(files(".")) == [".gitignore", "ios/a.waypoint.yaml"]
