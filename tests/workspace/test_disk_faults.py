"""Full disks, permissions, dead workers, and files that change under a run."""

import errno
import os
import shutil
import stat
import subprocess
from pathlib import Path

import pytest
from legacy_tree import COMMAND, REPOSITORY, contents, trail

import migrate
from migrate.workspace import batches, changes, disk, workers
from migrate.workspace.lock import hold_lock

TWO = {"a/ios.trail.yaml": trail(1), "a/web.trail.yaml": trail(2), "b/ios.trail.yaml": trail(3)}


@pytest.fixture
def unprivileged():
    """Run the command so that permissions bind it, even if the tests run as root."""
    prefix = []
    if os.geteuid() == 0:
        prefix = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
        if not shutil.which("setpriv") or subprocess.run([*prefix, "true"]).returncode:
            pytest.skip("needs setpriv, or a user other than root")
    return lambda *args: subprocess.run([*prefix, *COMMAND, *args], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("path", "mode", "message"),
    [
        ("a", 0o555, "a/trail.yaml:1: Cannot write the file: Permission denied. Make the dir"),
        ("a", 0o000, "a:1: Cannot read the directory: Permission denied. Make it readable"),
        ("a/web.trail.yaml", 0o000, "a/web.trail.yaml:1: Cannot read the file: Permission denied"),
    ],
)
def test_a_denied_unit_stays_and_the_rest_converts(tree, unprivileged, path, mode, message):
    before = contents(tree(TWO) / "a")
    os.chmod(path, mode)
    result = unprivileged("convert")
    os.chmod(path, 0o755 if path == "a" else 0o644)
    assert (result.returncode, result.stderr) == (2, "")
    assert message in result.stdout
    assert result.stdout.count("Permission denied") == 1
    assert (contents("a"), os.listdir("b")) == (before, ["trail.yaml"])


def test_a_read_only_directory_under_one_copy_leaves_the_merge_unbegun(tree, unprivileged):
    before = contents(tree(REPOSITORY) / "shop/shortcuts")
    os.chmod("shop/shortcuts/ios", 0o555)
    result = unprivileged("convert")
    os.chmod("shop/shortcuts/ios", 0o755)
    assert "ios/openCart.shortcut.yaml:1: Cannot delete the file: Permission" in result.stdout
    assert (result.returncode, contents("shop/shortcuts")) == (2, before)


def test_no_reference_follows_a_pack_that_cannot_leave(tree, unprivileged):
    manifest = "trails/config/packs/shop/pack.yaml"
    before = contents(tree({manifest: "id: shop\n", "ci.sh": f"cat {manifest}\n"}))
    os.chmod("trails/config/packs", 0o555)
    result = unprivileged("convert", "--rewrite-references")
    os.chmod("trails/config/packs", 0o755)
    assert (result.returncode, contents(".")) == (2, before)


def test_a_full_disk_gives_one_message_and_changes_nothing(tree, run, monkeypatch):
    before, write_new, written = contents(tree(REPOSITORY)), disk.write_new, []

    def fill_up(location, content, like):
        written.append(location)
        write_new(location, content[:10] if len(written) > 1 else content, like)
        if len(written) > 1:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(disk, "write_new", fill_up)
    result = run("convert")
    assert (result.exit_code, contents(".")) == (2, before)
    assert result.output.count("No space left on device. Free some space") == 1
    assert "keyed-body" not in result.output


def test_a_plan_that_outgrows_memory_is_spooled(tree, monkeypatch):
    tree(REPOSITORY)
    in_memory = migrate.plan().diff()
    monkeypatch.setattr(changes, "SPOOL_MEMORY", 300)
    assert migrate.plan().diff() == in_memory


def test_a_failed_delete_is_not_called_untouched(tree, run, monkeypatch):
    tree(TWO)
    unlink = os.unlink

    def refuse(location):
        if location.endswith("web.trail.yaml"):
            raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))
        unlink(location)

    monkeypatch.setattr(os, "unlink", refuse)
    result = run("convert")
    assert result.exit_code == 2
    assert result.stdout.splitlines()[1:3] == [
        "Converted 1 trail, from 1 file.",
        "Could not finish 1 trail: nothing is lost, and a rerun goes on.",
    ]


def test_a_dead_worker_gives_one_message_and_changes_nothing(tree, run, monkeypatch):
    before = contents(tree({f"{n}/ios.trail.yaml": trail(n) for n in range(8)}))
    monkeypatch.setattr(batches, "BATCH_BYTES", 1)
    monkeypatch.setattr(workers, "_WORKER", "import os; os.read(0, 1); os.kill(os.getpid(), 9)")
    result = run("convert", "--jobs", 2)
    assert (result.exit_code, result.stdout, contents(".")) == (2, "", before)
    assert result.stderr.startswith("Error: A worker process died")
    assert result.stderr.count("\n") == 1


def edit_keeping_size_and_time(path):
    status = os.stat(path)
    Path(path).write_text(trail(9))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize(
    "meddle",
    [
        lambda: edit_keeping_size_and_time("a/web.trail.yaml"),
        lambda: Path("a/web.trail.yaml").unlink(),
        lambda: Path("a/trail.yaml").write_text("mine"),
        lambda: Path("a/trail.yaml").symlink_to("nowhere"),
    ],
)
def test_a_unit_that_changed_after_planning_is_left_alone(tree, meddle):
    tree(TWO)
    plan = migrate.plan()
    meddle()
    meddled = contents("a")
    (found,) = plan.apply().findings
    assert (found.code, found.path[:2]) == ("io-error", "a/")
    assert "changed after the plan was made" in found.message
    assert (contents("a"), os.listdir("b")) == (meddled, ["trail.yaml"])


def test_a_file_edited_while_its_replacement_is_written_is_not_deleted(tree, monkeypatch):
    tree(TWO)
    monkeypatch.setattr(disk, "sync", lambda _: Path("a/web.trail.yaml").write_text(trail(7, 8)))
    assert [found.path for found in migrate.plan().apply().findings] == ["a/web.trail.yaml"]
    assert Path("a/web.trail.yaml").read_text() == trail(7, 8)


def test_the_second_of_two_plans_changes_nothing(tree):
    tree(REPOSITORY)
    first, second = migrate.plan(), migrate.plan()
    assert first.apply().ok
    converted = contents(".")
    assert (second.apply().changes, contents(".")) == ((), converted)


@pytest.mark.parametrize("held", [".", "a", ".."])
def test_two_runs_take_turns(tree, held):
    root = tree({f"repo/{name}": text for name, text in TWO.items()}) / "repo"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with hold_lock((root / held).resolve()):
        runs = [subprocess.Popen([*COMMAND, "convert", root], **pipes) for _ in range(2)]
        assert all(each.stderr.readline().startswith("Waiting for another") for each in runs)
        assert not list(root.rglob("trail.yaml"))
    assert sorted(each.communicate()[0].splitlines()[1] for each in runs) == [
        "Converted 2 trails, from 3 files.",
        "Nothing to convert in 2 files.",
    ]


@pytest.mark.parametrize("mode", [0o600, 0o444, 0o664, 0o755])
def test_permissions_and_owner_are_kept(tree, run, mode):
    tree(REPOSITORY)
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    for name in REPOSITORY:
        os.chown(name, *owner)
        os.chmod(name, mode)
    assert run("convert", "--rewrite-references").exit_code == 0
    after = [path.stat() for path in Path().rglob("*") if path.is_file()]
    assert {(stat.S_IMODE(s.st_mode), s.st_uid, s.st_gid) for s in after} == {(mode, *owner)}


def test_one_failure_among_many_concurrent_writes_holds_back_only_its_unit(tree, monkeypatch):
    tree({f"{n}/ios.trail.yaml": trail(n) for n in range(3 * disk.THREADS)})
    replace = os.replace

    def refuse(staged, location):
        if location.endswith("/7/trail.yaml"):
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        replace(staged, location)

    monkeypatch.setattr(os, "replace", refuse)
    assert [found.path for found in migrate.plan().apply().findings] == ["7/trail.yaml"]
    assert {name: os.listdir(name) for name in os.listdir()} == {
        str(n): ["ios.trail.yaml" if n == 7 else "trail.yaml"] for n in range(3 * disk.THREADS)
    }
