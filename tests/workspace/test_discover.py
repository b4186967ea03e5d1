import os
import subprocess

import pytest
from legacy_tree import commit, link, trail

from migrate.conversion import MAX_BYTES
from migrate.settings.load import UsageError, load_settings
from migrate.workspace import files
from migrate.workspace.discover import discover
from migrate.workspace.scan import walk


def select(*paths, **flags):
    return discover(paths, load_settings(None, flags))


def trails(*paths, **flags):
    return list(select(*paths, **flags).files["trails"])


def empty(*names):
    return dict.fromkeys(names, "")


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("build/\n", ""),
        ("/build\n", ""),
        ("*.log\n", "!keep.log\n"),
        ("*.log\n", "!deep/\n"),
        ("*\n!*/\n!*.yaml\n", ""),
        ("app/**\n!app/keep.log\n", ""),
        ("app/*\n!app/deep\n", "*.yaml\n"),
        ("app/\n!app/keep.log\n", ""),
        ("**/deep/*.log\n", "/x.yaml\n"),
        ("\ufeffbuild\r\n# x.yaml\r\n\r\nkeep.log  \r\n", "deep/ \n"),
        ("[\n!\nx.yaml\\\n\\#odd\nkeep.log/\n", "*/\n"),
    ],
)
def test_ignores_what_git_ignores(tree, outer, inner):
    root = tree(
        empty("x.yaml", "#odd", "build/x.yaml", "app/build/x.yaml", "app/x.yaml", "app/keep.log")
        | empty("app/deep/x.yaml", "app/deep/a.log", "app/deep/build", "secret.txt")
        | {".gitignore": outer.encode(), "app/.gitignore": inner.encode()}
    )
    subprocess.run(["git", "init", "-q"], check=True)
    (root / ".git/info").mkdir(exist_ok=True)
    (root / ".git/info/exclude").write_text("secret.txt\n")
    listed = subprocess.check_output(["git", "ls-files", "-oz", "--exclude-standard"], text=True)
    assert sorted(walk(root, [root])) == listed.split("\0")[:-1]


def test_parents_ignore_files_count_up_to_the_git_root(tree):
    tree(
        {".gitignore": "a/", "repo/.gitignore": "b/"}
        | empty("repo/.git/blaze.yaml", "repo/t/a/blaze.yaml", "repo/t/b/blaze.yaml")
    )
    assert trails("repo/t") == trails("repo") == ["t/a/blaze.yaml"]


def test_a_path_overrides_gitignore_but_not_exclude(tree):
    tree({".gitignore": "build/\nblaze.yaml"} | empty(".git/HEAD", "build/a/blaze.yaml"))
    assert trails(".") == []
    assert trails("build") == trails("build/a/blaze.yaml") == ["build/a/blaze.yaml"]
    assert trails("build/a/blaze.yaml", exclude="build") == []


def test_linked_directories_are_not_entered(tree):
    root = tree(empty("outside/blaze.yaml", "in/blaze.yaml"))
    (root / "in/link").symlink_to("../outside")
    (root / "in/odd.trail.yaml").symlink_to("../outside")
    assert trails("in") == ["in/blaze.yaml"]


@pytest.mark.parametrize(
    "glob",
    ["old", "old/", "app/t/old", "t/old/**", "./t/old", "repo/app/t/old", "**/old/*", "{}/*/t/old"],
)
def test_a_glob_may_start_at_the_root_the_path_or_the_working_directory(tree, glob):
    root = tree(empty("repo/.git/HEAD", "repo/app/t/old/blaze.yaml", "repo/app/t/new/blaze.yaml"))
    assert trails("repo/app", exclude=glob.format(root / "repo")) == ["app/t/new/blaze.yaml"]


def test_a_glob_does_not_match_directories_above_the_root(tree):
    tree(empty("old [1]/.git/HEAD", "old [1]/a/blaze.yaml", "old [1]/b/blaze.yaml"))
    assert trails("old [1]", exclude=["old*", "/b"]) == ["a/blaze.yaml"]


def test_a_named_file_brings_its_neighbours(tree):
    tree(empty("a/ios.trail.yaml", "a/web.trail.yaml", "a/blaze.yaml", "a/b/blaze.yaml"))
    selection = select("a/ios.trail.yaml", exclude="web.*")
    assert selection.files["trails"] == ("a/ios.trail.yaml",)
    assert selection.neighbours == ("a/blaze.yaml",)
    assert selection.excluded == ("a/web.trail.yaml",)


def test_the_root_is_git_else_the_working_directory_else_the_common_one(tree, monkeypatch):
    root = tree(empty("repo/.git", "repo/a/x", "plain/a/x", "plain/b/x", "elsewhere/x"))
    assert select("repo/a").root == root / "repo"
    assert select("plain/a", "plain/b").root == root
    monkeypatch.chdir("elsewhere")
    assert select("../plain/a", "../plain/b").root == root / "plain"


@pytest.mark.parametrize("path", ["missing", "README.md", ".git"])
def test_a_path_that_cannot_hold_trails_is_misuse(tree, path):
    tree(empty("README.md", ".git/HEAD"))
    with pytest.raises(UsageError, match=path):
        select(path)


def test_options_are_resolved_for_each_file(tree):
    tree({"app/trailmap.yaml": "target:\n  platforms:\n    web: {}\n"})
    options_for = select(
        ".",
        platform={"apple/**": "ios", "*": "android"},
        named="web-*",
        accept=["reworded", "config-conflict:apple"],
    ).options_for
    apple, other = options_for("apple/a/blaze.yaml"), options_for("app/a/web-login.trail.yaml")
    assert (apple.platforms, apple.named, apple.trailmap_platforms) == (("ios",), False, ())
    assert (other.platforms, other.named, other.trailmap_platforms) == (
        ("android",),
        True,
        ("web",),
    )
    assert (apple.accept, other.accept) == ({"reworded", "config-conflict"}, {"reworded"})


def test_what_cannot_be_read_is_a_finding(tree):
    root = tree(empty("huge"))
    os.truncate("huge", MAX_BYTES + 1)
    os.mkfifo("pipe")
    os.symlink("gone", "dangling")
    os.symlink("loop", "loop")
    found = [files.read_content(root, name) for name in ("huge", "pipe", "dangling", "loop")]
    assert [each.code for each in found] == ["too-large", "io-error", "io-error", "io-error"]
    assert "link to gone" in found[2].message


def test_what_macos_and_emacs_leave_beside_a_file_is_passed_over(tree, run):
    sidecars = dict.fromkeys(["t/._ios.trail.yaml", "._a.waypoint.yaml"], b"\0\5\26\7Mac OS X")
    root = tree({"t/ios.trail.yaml": trail(1)} | sidecars)
    link("t/.#ios.trail.yaml", "ann@laptop.4242")
    commit(root)
    assert run("migrate-trails", "t").exit_code == 0
    assert run("convert", "--strict").exit_code == run("check", "--strict").exit_code == 0
    os.remove("t/._ios.trail.yaml")
    assert run("verify", "--against", "HEAD", "--strict").exit_code == 0
