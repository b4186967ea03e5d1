"""macOS and Windows, simulated, and streams that are not a terminal."""

import errno
import fcntl
import os
import subprocess
import sys
import unicodedata
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from legacy_tree import COMMAND, commit, files, trail

from migrate.cli import main
from migrate.settings.globs import Globs, anchor_glob

COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))
TWO = {"trails/new/ios.trail.yaml": trail(1), "trails/old/ios.trail.yaml": trail(2)}


@pytest.fixture
def forgiving_disk(monkeypatch):
    """As on macOS, a name opens its file in any letter case and with either form of an accent."""
    listdir = os.listdir

    def folded(name):
        return unicodedata.normalize("NFC", name).casefold()

    def stored(path):
        place = "/"
        for name in os.path.abspath(os.fsdecode(path)).split("/")[1:]:
            try:
                name = next(own for own in listdir(place) if folded(own) == folded(name))
            except (OSError, StopIteration):
                return path
            place = os.path.join(place, name)
        return place

    def forgiving(real):
        def call(path=".", *rest, **options):
            is_plain = not isinstance(path, int) and not options.get("dir_fd")
            return real(stored(path) if is_plain else path, *rest, **options)

        return call

    for name in ("stat", "lstat", "listdir"):
        monkeypatch.setattr(os, name, forgiving(getattr(os, name)))


@pytest.mark.parametrize("typed", [f"TRAILS/{COMPOSED}", f"trails/{DECOMPOSED}"])
def test_a_path_takes_the_spelling_of_its_directory(tree, run, forgiving_disk, typed):
    here = f"trails/{COMPOSED}"
    trails = {f"{here}/{name}/ios.trail.yaml": trail(1) for name in ("new", "old")}
    commit(tree(trails | {"ci.sh": f"run {here}/new/ios.trail.yaml\n"}))
    flags = typed, "--exclude", f"/{here}/old"
    assert "Fixed the references in 1 file" in run("convert", *flags).stdout
    assert sorted(files(here)) == ["new/trail.yaml", "old/ios.trail.yaml"]
    assert "verified 1 trail" in run("verify", *flags, "--against", "HEAD").stdout


def test_gits_composed_names_find_the_disks_decomposed_ones(tree, run, forgiving_disk):
    commit(tree({f"{COMPOSED}/ios.trail.yaml": trail(1)}))
    os.rename(COMPOSED, DECOMPOSED)
    assert run("convert").exit_code == 0
    assert "verified 1 trail" in run("verify", "--against", "HEAD").stdout


def test_a_glob_matches_either_form_of_an_accent():
    for glob, name in ((COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)):
        assert Globs([glob], PurePosixPath("/repo"), [])(f"{name}/blaze.yaml")


@pytest.fixture
def macos(monkeypatch):
    """What happens to the disk, in order. `failure` is what the drive's flush raises."""
    seen = type("Seen", (list,), {"failure": None})()

    def flush(_, request):
        assert request == 51
        seen.append("flush")
        if seen.failure:
            raise OSError(seen.failure, os.strerror(seen.failure))

    def noted(name, real):
        def call(*paths):
            seen.extend([name] * str(paths[-1]).endswith(".yaml"))
            return real(*paths)

        return call

    monkeypatch.setattr("migrate.workspace.disk.sys", type("System", (), {"platform": "darwin"}))
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", flush)
    for name in ("replace", "unlink"):
        monkeypatch.setattr(os, name, noted(name, getattr(os, name)))
    return seen


def test_macos_flushes_the_drive_once_between_phases(tree, run, macos):
    tree(TWO)
    assert run("convert").exit_code == 0
    # The first is for the backup.
    assert macos == ["flush", "flush", "replace", "replace", "flush", "unlink", "unlink"]


@pytest.mark.parametrize(("failure", "code"), [(errno.ENOTSUP, 0), (errno.EIO, 2)])
def test_a_flush_may_be_unsupported_but_must_not_fail(tree, run, macos, failure, code):
    before, macos.failure = files(tree(TWO)), failure
    assert run("convert").exit_code == code
    assert (files(".") == before) == bool(code)


def test_windows_expands_paths_but_not_the_globs_of_options(tree, monkeypatch, capsys):
    tree(TWO | {"other/ios.trail.yaml": trail(3)})
    words = ["trail-migrate", "convert", "tra*", "--exclude", "trails/o*/*"]
    windows = type("System", (), vars(sys) | {"platform": "win32", "argv": words})
    for module in ("migrate.cli", "migrate.workspace.discover"):
        monkeypatch.setattr(f"{module}.sys", windows)
    with pytest.raises(SystemExit, match="0"):
        main()
    assert [path for path in files(".") if path.endswith("/trail.yaml")] == [
        "trails/new/trail.yaml"
    ]


@pytest.mark.parametrize("glob", [r"trails\old", r"trails\old\*", r".\trails\o*", r"**\old\**"])
@pytest.mark.parametrize("saved", [False, True])
def test_a_backslash_in_a_glob_is_a_separator(tree, run, glob, saved):
    tree(TWO | ({"trail-migrate.toml": f"exclude = ['{glob}']\n"} if saved else {}))
    assert run("convert", *([] if saved else ["--exclude", glob])).exit_code == 0
    assert sorted(files("trails")) == ["new/trail.yaml", "old/ios.trail.yaml"]


@pytest.mark.parametrize("glob", [r"C:\repo\trails\old", r"trails\old"])
def test_a_glob_on_a_drive(glob):
    excluded = Globs([glob], PureWindowsPath(r"C:\repo"), [])
    assert (excluded("trails/old/blaze.yaml"), excluded("trails/new/blaze.yaml")) == (True, False)


def test_brackets_can_still_be_escaped_and_a_base_is_literal():
    root = PurePosixPath(r"/a*b?/c\d/[e]")
    excluded = Globs([anchor_glob(r"t/\[old\]", root)], root, [])
    assert (excluded("t/[old]/blaze.yaml"), excluded("t/o/blaze.yaml")) == (True, False)


def test_a_redirected_report_is_utf_8(tree):
    tree({"注文/ios.trail.yaml": trail(1)})
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    command = [*COMMAND, "convert", "--format", "markdown"]
    assert "注文" in subprocess.check_output(command, env=environment).decode()


@pytest.mark.parametrize("closed", [">&-", "2>&-", ">&- 2>&- <&-"])
def test_a_closed_stream_leaves_the_work_and_the_exit_code(tree, closed):
    tree(TWO)
    for flags, code in ((["--diff", "--check"], 1), ([], 0), (["--check"], 0)):
        command = ["sh", "-c", f'"$@" {closed}', "sh", *COMMAND, "convert", *flags]
        done = subprocess.run(command, capture_output=True, text=True)
        assert (done.returncode, "Error" in done.stderr) == (code, False)
