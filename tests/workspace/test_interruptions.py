"""A run is stopped at each of its file operations in turn, and then run again."""

import errno
import itertools
import os
import shutil
import signal
from pathlib import Path

import pytest
from legacy_tree import BLAZE, REPOSITORY, WAYPOINT, contents, files, link, trail

import migrate
from migrate.cli import main
from migrate.workspace.files import is_temporary

OPERATIONS = ("open", "fchmod", "fsync", "replace", "unlink", "rmdir", "mkdir", "symlink")
ARGUMENTS = ("convert", "--rewrite-references")
PICTURE = b"\x89PNG\0"
DEVICES = {
    "trails/pay": ("android-phone", "ios-iphone", "ios-ipad"),
    "trails/refund": ("ios-iphone", "ios-ipad"),
    "trails/tip": ("ios-iphone", "ios-ipad"),
}


class Trial:
    """Fresh copies of one repository, and what an unbroken run makes of it."""

    def __init__(self, original, run, monkeypatch):
        self._original, self._run, self._monkeypatch = original, run, monkeypatch
        self._copies = itertools.count()
        self.start()
        self.ran = {place: self.runs(*place) for place in self.places()}
        self.operations = []
        with monkeypatch.context() as patch:
            intercept(patch, lambda name, *_: self.operations.append(name))
            assert run(*ARGUMENTS).exit_code == 0
        self.unbroken = files(".")

    def start(self):
        copy = self._original.with_name(f"copy-{next(self._copies)}")
        self._monkeypatch.chdir(shutil.copytree(self._original, copy, symlinks=True))

    def places(self):
        return [(directory, device) for directory in DEVICES for device in DEVICES[directory]]

    def runs(self, directory, device):
        name = migrate.Lineage.file_run_by(os.listdir(directory), device)
        return Path(directory, name).read_bytes()

    def assert_recovers(self):
        assert all(os.path.exists(path) for path in contents(".")), "a link dangles"
        for directory, device in self.places():
            converted, _ = self.unbroken[f"{directory}/trail.yaml"]
            assert self.runs(directory, device) in (self.ran[directory, device], converted)
        assert self._run(*ARGUMENTS).exit_code == 0
        assert files(".") == self.unbroken


def intercept(patch, before):
    """Call `before` with the name and the arguments of each file operation."""

    def intercepted(name, real):
        def operation(*arguments, **keywords):
            before(name, *arguments)
            return real(*arguments, **keywords)

        return operation

    for name in OPERATIONS:
        patch.setattr(os, name, intercepted(name, getattr(os, name)))


def at(number, action):
    calls = itertools.count()
    return lambda *_: next(calls) == number and action()


def signalled(number, sent, monkeypatch):
    """The exit code of a process that receives a real signal at that operation."""
    if (child := os.fork()) == 0:
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            intercept(monkeypatch, at(number, lambda: signal.raise_signal(sent)))
            main(ARGUMENTS)
        except SystemExit as stop:
            os._exit(stop.code)
        finally:
            os._exit(99)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@pytest.fixture
def trial(tree, run, monkeypatch):
    linked = {
        "trails/refund/ios.trail.yaml": trail(5),
        "trails/tip/ios.trail.yaml": trail(6),
        "trails/tip/blaze.yaml": BLAZE,
    }
    root = tree({f"original/{name}": text for name, text in (REPOSITORY | linked).items()})
    link("original/trails/refund/blaze.yaml", "../tip/blaze.yaml")
    link("original/trails/refund/ios-ipad.trail.yaml", "../pay/ios-ipad.trail.yaml")
    link("original/trails/tip/ios-ipad.trail.yaml", "ios.trail.yaml")
    monkeypatch.setattr(os, "fsync", lambda _: None)  # hundreds of runs need not wait for the disk
    return Trial(root / "original", run, monkeypatch)


class PackTrial(Trial):
    def places(self):
        return []

    def assert_recovers(self):
        """A link to a pack may dangle until the rerun, but every file is in one of its places."""
        assert [bytes for bytes, *_ in files(".").values()].count(PICTURE) == 2
        result = self._run(*ARGUMENTS)
        assert result.exit_code == 0, result.output
        assert files(".") == self.unbroken


@pytest.fixture
def pack_trial(tree, run, monkeypatch):
    """One pack is renamed whole, and one joins a directory that exists."""
    texts = {"ci.sh": "cat trails/config/packs/a/pack.yaml\n", "trails/config/trailmaps/b/x/y": ""}
    for name in "ab":
        inside = {"pack.yaml": f"id: {name}\n", "x/p.png": PICTURE}
        inside["waypoints/w.waypoint.yaml"] = WAYPOINT.replace("shop", name)
        texts |= {f"trails/config/packs/{name}/{path}": text for path, text in inside.items()}
    root = tree({f"original/{name}": text for name, text in texts.items()}) / "original"
    link(root / "trails/config/packs/a/other", "../b/pack.yaml")
    link(root / "trails/config/packs/b/other", "../../packs/a/x")
    link(root / "demo/w.waypoint.yaml", "../trails/config/packs/a/waypoints/w.waypoint.yaml")
    link(root / "demo/trails/config/packs/a", "../../../../trails/config/packs/a")
    monkeypatch.setattr(os, "fsync", lambda _: None)
    return PackTrial(root, run, monkeypatch)


@pytest.mark.slow
def test_packs_survive_a_kill_and_a_failure_at_each_operation(pack_trial, run, monkeypatch):
    def fail():
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    assert not any("packs" in path for path in pack_trial.unbroken)
    assert all(map(os.path.exists, pack_trial.unbroken))
    for number in range(len(pack_trial.operations)):
        pack_trial.start()
        assert signalled(number, signal.SIGKILL, monkeypatch) == -signal.SIGKILL
        pack_trial.assert_recovers()
        pack_trial.start()
        with monkeypatch.context() as patch:
            intercept(patch, at(number, fail))
            assert run(*ARGUMENTS).exit_code in (0, 2)
        pack_trial.assert_recovers()


def test_all_is_written_and_synced_before_anything_is_deleted(tree, run, monkeypatch):
    tree({name: text for name, text in REPOSITORY.items() if name.startswith("trails/pay")})
    seen = []

    def note(name, *arguments):
        if name == "fsync":
            seen.append("sync directory" if os.path.isdir(arguments[0]) else "sync file")
        elif name in ("replace", "unlink") and not is_temporary(Path(arguments[-1]).name):
            seen.append(f"{name} {Path(arguments[-1]).name}")

    intercept(monkeypatch, note)
    run("convert")
    (backup,) = [step for step in seen if step.startswith("replace backup-")]
    assert seen[:4] == ["sync file", backup, "sync directory", "sync directory"]
    assert seen[4:7] == ["sync file", "replace trail.yaml", "sync directory"]
    assert seen.index("unlink ios.trail.yaml") < seen.index("unlink ios-ipad.trail.yaml")


@pytest.mark.slow
def test_each_operation_fails_in_turn(trial, run, monkeypatch):
    def fail():
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    codes = set()
    for number in range(len(trial.operations)):
        trial.start()
        with monkeypatch.context() as patch:
            intercept(patch, at(number, fail))
            result = run(*ARGUMENTS)
        codes.add(result.exit_code)
        if result.exit_code:
            assert result.output.count("Input/output error") == 1
        else:  # locking and tidying up may fail without harm
            assert files(".") == trial.unbroken
        trial.assert_recovers()
    assert codes == {0, 2}


@pytest.mark.slow
def test_sigkill_at_each_operation(trial, monkeypatch):
    for number in range(len(trial.operations)):
        trial.start()
        assert signalled(number, signal.SIGKILL, monkeypatch) == -signal.SIGKILL
        trial.assert_recovers()


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interruption_says_so_and_tidies_up(trial, monkeypatch, capfd, sent, code):
    for name in ("fchmod", "replace", "rmdir"):
        trial.start()
        assert signalled(trial.operations.index(name), sent, monkeypatch) == code
        assert capfd.readouterr().err == (
            "Interrupted. Nothing is lost: run the command again to finish.\n"
        )
        assert not any(is_temporary(Path(name).name) for name in files("."))
        trial.assert_recovers()
