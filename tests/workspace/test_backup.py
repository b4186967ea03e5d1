"""What git could not restore is put in a zip file before it changes."""

import json
import os
import stat
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from legacy_tree import commit, files, link, trail

import migrate

IOS = "t/ios.trail.yaml"
PAY = {"t/android.trail.yaml": trail(1), IOS: trail(2)}


def git(*arguments):
    settings = ["-c", "user.name=T", "-c", "user.email=t@e.org", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", *settings, *arguments], check=True, capture_output=True)


def unzip(place):
    with ZipFile(place) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.fixture
def backup_of(run):
    def convert(*arguments):
        result = run(*arguments, "--format", "json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)["summary"]["backup"]

    return convert


def test_committed_files_and_previews_need_none(tree, backup_of):
    tree(PAY)
    assert backup_of("convert", "--dry-run") is None
    commit(".")
    assert backup_of("convert") is None
    assert not os.path.exists(".git/trail-migrate")


@pytest.mark.parametrize("state", ["untracked", "edited", "staged", "added", "intended"])
def test_only_what_the_last_commit_lacks_is_kept(tree, backup_of, state):
    commit(tree(PAY if state in ("edited", "staged") else {"t/android.trail.yaml": trail(1)}))
    tree({IOS: trail(77)})
    if state in ("staged", "added"):
        git("add", IOS)
    if state == "intended":
        git("add", "--intent-to-add", IOS)
    backup = backup_of("convert")
    assert backup.startswith(".git/trail-migrate/")
    assert unzip(backup) == {IOS: trail(77)}
    assert sys.platform == "win32" or stat.S_IMODE(os.stat(backup).st_mode) == 0o600


def test_ignored_files_and_rewritten_scripts_are_kept(tree, backup_of):
    commit(tree({".gitignore": "t/"}))
    script = "trailblaze run t/ios.trail.yaml\n"
    tree({IOS: trail(2), "run.sh": script})
    backup = backup_of("convert", "t", "--rewrite-references")
    assert unzip(backup) == {IOS: trail(2), "run.sh": script}


def test_a_filter_may_hide_an_edit_from_git(tree, backup_of):
    commit(tree({IOS: trail(2), ".gitattributes": "t/* filter=scrub"}))
    git("config", "filter.scrub.clean", "sed /local/d")
    tree({IOS: "# local\n" + trail(2)})
    git("add", IOS)
    assert unzip(backup_of("convert")) == {IOS: "# local\n" + trail(2)}


@pytest.mark.parametrize("format", ["text", "markdown", "html", "github"])
def test_outside_git_it_is_in_the_cache_and_the_report_names_it(tree, run, monkeypatch, format):
    monkeypatch.setenv("TRAIL_MIGRATE_CACHE", "cache")
    tree(PAY)
    report = run("convert", "--format", format).stdout
    (backup,) = Path("cache").iterdir()
    assert unzip(backup) == PAY
    assert backup.name in report


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have their own place")
def test_the_cache_is_the_users_by_default(tree, backup_of, monkeypatch, tmp_path_factory):
    cache = tmp_path_factory.mktemp("xdg")
    monkeypatch.delenv("TRAIL_MIGRATE_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    tree(PAY)
    assert Path(backup_of("convert")).parent == cache / "trail-migrate"


def test_it_outlives_a_linked_work_tree(tree, backup_of):
    root = tree({"main/README": ""})
    commit("main")
    git("-C", "main", "worktree", "add", "../linked")
    tree({f"linked/{IOS}": trail(2)})
    backup = Path(backup_of("convert", "linked"))
    git("-C", "main", "worktree", "remove", "--force", "../linked")
    assert backup.parent == root / "main/.git/trail-migrate"
    assert unzip(backup) == {IOS: trail(2)}


def test_a_submodule_has_it_in_its_own_git_directory(tree, backup_of):
    root = tree({"lib/t/android.trail.yaml": trail(1), "app/README": ""})
    commit("lib")
    commit("app")
    git("-C", "app", "submodule", "add", str(root / "lib"))
    tree({f"app/lib/{IOS}": trail(2)})
    backup = Path(backup_of("convert", "app/lib"))
    assert backup.parent == root / "app/.git/modules/lib/trail-migrate"
    assert unzip(backup) == {IOS: trail(2)}


def test_split_and_the_library_make_one_too(tree, backup_of):
    tree(PAY)
    assert unzip(migrate.plan(["."]).apply().backup) == PAY
    unified = Path("t/trail.yaml").read_text()
    assert unzip(backup_of("split")) == {"t/trail.yaml": unified}


def test_a_link_is_kept_as_a_link(tree, backup_of):
    tree({"t/ios.trail.yaml": trail(2)})
    link("t/ios-ipad.trail.yaml", "ios.trail.yaml")
    with ZipFile(backup_of("convert")) as archive:
        assert stat.S_ISLNK(archive.getinfo("t/ios-ipad.trail.yaml").external_attr >> 16)
        assert archive.read("t/ios-ipad.trail.yaml") == b"ios.trail.yaml"


def test_an_output_that_is_replaced_is_kept(tree, backup_of, monkeypatch):
    tree({f"in/{IOS}": trail(2), "out/t/trail.yaml": "mine"})
    monkeypatch.chdir("in")
    ((name, text),) = unzip(backup_of("convert", "--out", "../out")).items()
    assert (name.endswith("/out/t/trail.yaml"), ".." in name, text) == (True, False, "mine")


def test_without_a_backup_nothing_changes(tree, run, monkeypatch):
    before = files(tree(PAY | {"file": ""}))
    monkeypatch.setenv("TRAIL_MIGRATE_CACHE", "file/cache")
    result = run("convert")
    assert (result.exit_code, files(".")) == (2, before)
    assert "its backup cannot be written" in result.stdout
