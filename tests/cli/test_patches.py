"""`convert --diff | git apply` gives the tree that `convert` gives."""

import os
import shutil
import subprocess

import pytest
from legacy_tree import BLAZE, REPOSITORY, WAYPOINT, commit, contents, link, trail

SAVED = {
    "plainly": str.encode,
    "with CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "with a BOM": lambda text: text.encode("utf-8-sig"),
    "with no last newline": lambda text: text.rstrip("\n").encode(),
    "with all three": lambda text: text.rstrip("\n").replace("\n", "\r\n").encode("utf-8-sig"),
}
ODD_NAMES = ["gift card", "käse 🧀", 'say "hi"', "a\\b", "tab\there", "new\nline", "-x", "\udcff"]


@pytest.fixture
def assert_same_tree(run, tmp_path, tmp_path_factory):
    def compare(*flags):
        patched = shutil.copytree(tmp_path, tmp_path_factory.mktemp("git") / "x", symlinks=True)
        before = contents(tmp_path)
        patch = run("convert", "--diff", *flags).stdout_bytes
        subprocess.run(
            ["git", "apply", "--whitespace=nowarn"], input=patch, cwd=patched, check=True
        )
        assert run("convert", *flags).exit_code == 0
        assert contents(patched) == contents(tmp_path) != before

    return compare


@pytest.mark.parametrize("saved", SAVED)
def test_however_the_files_were_saved(tree, assert_same_tree, saved):
    tree({name: SAVED[saved](text) for name, text in REPOSITORY.items()})
    assert_same_tree("--rewrite-references")


def test_odd_names(tree, assert_same_tree):
    tree({f"{name}/ios.trail.yaml": trail(1) for name in ODD_NAMES})
    tree({f"{name}.waypoint.yaml": WAYPOINT for name in ODD_NAMES})
    assert_same_tree()


def test_links_and_executable_files(tree, assert_same_tree):
    tree(REPOSITORY | {"shared.yaml": BLAZE, "cart.yaml": WAYPOINT})
    link("a/blaze.yaml", "../shared.yaml")
    link("b/ios.trail.yaml", "../trails/pay/ios.trail.yaml")
    link("c/cart.waypoint.yaml", "../cart.yaml")
    for name in REPOSITORY:
        os.chmod(name, 0o755)
    assert_same_tree("--rewrite-references")


def test_paths_start_at_the_git_root(tree, assert_same_tree, monkeypatch):
    commit(tree(REPOSITORY))
    monkeypatch.chdir("trails/pay")
    assert_same_tree("--rewrite-references")


@pytest.mark.slow
def test_the_corpus(shared, tree, assert_same_tree):
    legacy = shared / "corpus/legacy"
    commit(tree({p.relative_to(legacy): p.read_bytes() for p in legacy.rglob("*") if p.is_file()}))
    assert_same_tree("--platform", "android", "--accept", "unsupported-key")


def test_nothing_to_do_is_an_empty_patch(tree, run):
    tree({"README.md": ""})
    result = run("convert", "--diff")
    assert (result.stdout, result.stderr) == (
        "",
        "Nothing was judged, since no test was read.\nNothing to convert in 0 files.\n",
    )
