"""Symbolic links, and names that would lead a write astray."""

import json
import os
from pathlib import Path

import pytest
from legacy_tree import BLAZE, WAYPOINT, commit, contents, files, link, shortcut, trail

import migrate


def errors(result):
    return [f for f in json.loads(result.stdout)["findings"] if f["severity"] == "error"]


def test_a_linked_blaze_is_read_through_and_only_the_link_is_deleted(tree, run):
    tree({"shared/steps.yaml": "# Shared\n" + BLAZE, "a/ios.trail.yaml": trail(1)})
    link("a/blaze.yaml", "../shared/steps.yaml")
    shared = contents("shared")
    assert run("convert").exit_code == 0
    assert (os.listdir("a"), contents("shared")) == (["trail.yaml"], shared)
    assert "# Shared" in Path("a/trail.yaml").read_text()


def test_a_chain_of_links_converts_with_its_target(tree, run):
    tree({"a/blaze.yaml": BLAZE})
    link("b/blaze.yaml", "../a/blaze.yaml")
    link("c/blaze.yaml", "../b/blaze.yaml")
    assert run("convert").exit_code == 0
    assert files(".") == {f"{name}/trail.yaml": files("a")["trail.yaml"] for name in "abc"}


@pytest.mark.parametrize(
    ("arguments", "beside"),
    [(["a"], {}), (["--exclude", "b"], {}), ([], {"b/ios.trail.yaml": "- prompts: ["})],
)
def test_a_file_stays_while_a_link_that_stays_leads_to_it(tree, run, arguments, beside):
    root = tree({"a/blaze.yaml": BLAZE} | beside)
    link("b/blaze.yaml", "../a/blaze.yaml")
    commit(root)
    before = contents(root)
    result = run("convert", *arguments, "--format", "json")
    assert contents(root) == before
    assert "link b/blaze.yaml leads here" in errors(result)[0]["message"]


def test_a_link_is_replaced_and_never_written_through(tree, run):
    tree({"outside/cart.yaml": WAYPOINT})
    link("in/cart.waypoint.yaml", "../outside/cart.yaml")
    assert run("convert", "in").exit_code == 0
    assert Path("outside/cart.yaml").read_text() == WAYPOINT
    assert "\nios:\n" in Path("in/cart.waypoint.yaml").read_text()


def test_a_link_stays_if_its_target_converts_alike(tree, run):
    tree({"a/cart.waypoint.yaml": WAYPOINT})
    link("b/cart.waypoint.yaml", "../a/cart.waypoint.yaml")
    assert run("convert").exit_code == 0
    assert os.path.islink("b/cart.waypoint.yaml")
    assert "\nios:\n" in Path("b/cart.waypoint.yaml").read_text()


def test_a_dangling_link_holds_back_its_bundle(tree, run):
    tree({"a/ios.trail.yaml": trail(1)})
    link("a/trail.yaml", "../elsewhere.yaml")
    before = contents(".")
    result = run("convert", "--format", "json")
    assert (result.exit_code, contents(".")) == (2, before)
    assert "leads nowhere" in errors(result)[0]["message"]


def test_a_directory_swapped_for_a_link_after_planning_is_not_followed(tree):
    tree({"in/a/ios.trail.yaml": trail(1)})
    plan = migrate.plan("in")
    os.rename("in/a", "outside")
    link("in/a", "../outside")
    assert not plan.apply().ok
    assert os.listdir("outside") == ["ios.trail.yaml"]


def test_out_does_not_write_through_a_linked_directory(tree, run):
    tree({"in/a/ios.trail.yaml": trail(1), "outside/keep": ""})
    link("out/a", "../outside")
    assert run("convert", "in", "--out", "out").exit_code == 2
    assert os.listdir("outside") == ["keep"]


def test_an_emptied_directory_goes_unless_a_link_leads_to_it(tree, run):
    tree(
        {
            "s/web/deep/open.shortcut.yaml": shortcut("web"),
            "s/ios/open.shortcut.yaml": shortcut("iosMaestro"),
        }
    )
    link("apple", "s/ios")
    assert run("convert").exit_code == 0
    assert sorted(contents(".")) == ["apple", "s", "s/ios", "s/open.shortcut.yaml"]


@pytest.mark.parametrize("id", ["../../escaped", "{root}/escaped", "a/../../../b", ".git/x", "a\0"])
def test_no_id_leads_a_write_out_of_the_path(tree, run, tmp_path, id):
    named = json.dumps(id.format(root=tmp_path))
    root = tree(
        {
            f"repo/in/{name}.shortcut.yaml": shortcut(name).replace("shop_openCart", named)
            for name in ("web", "iosMaestro")
        }
    )
    result = run("convert", "repo/in")
    assert "nternal failure" not in result.output
    assert {Path(name).parent.as_posix() for name in files(root)} == {"repo/in"}


def test_a_merged_file_does_not_replace_a_stranger(tree, run):
    tree(
        {
            "web/open.shortcut.yaml": shortcut("web"),
            "ios/open.shortcut.yaml": shortcut("iosMaestro"),
            "open.shortcut.yaml": "id: other\nclass: com.example.Other\n",
        }
    )
    stranger = Path("open.shortcut.yaml").read_bytes()
    run("convert")
    assert Path("open.shortcut.yaml").read_bytes() == stranger
    assert sum(text.count(b"textRegex") for text, _ in files(".").values()) == 2
