"""Run a user's commands in scratch copies of a tree, with the stand-in first on PATH."""

from __future__ import annotations

import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from migrate.conversion import kind_of
from migrate.script_runs import stand_in
from migrate.script_runs.stand_in import LoggedCall
from migrate.workspace import git
from migrate.workspace.baseline import find_counterpart
from migrate.workspace.revision import check_out, find_tree
from migrate.workspace.scan import list_visible_files

# In a hook these name the user's repository, and would make the command's git work on that.
_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


class Execution(NamedTuple):
    """What a command did in a scratch copy."""

    copy: Path  # its directory, which is gone by now
    trails: dict[str, str]  # the text of each trail file before the command, by its path there
    calls: list[LoggedCall]
    exit_code: int | None  # None if it ran out of time


def copy_work_tree(root: Path, copy: Path) -> None:
    """Copy the files that are not ignored. Links stay links."""
    for path in set(list_visible_files(root)):
        source = root / path
        if source.is_file() or source.is_symlink():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy / path, follow_symlinks=False)


def copy_old_tree(against: str, root: Path, verified: Path, copy: Path) -> None:
    """Copy the files as they were. `verified` is the directory that holds the PATHs."""
    if not os.path.isdir(against):
        with check_out(root, find_tree(root, against) or against, lambda path: True) as checkout:
            shutil.copytree(checkout.directory, copy, symlinks=True, dirs_exist_ok=True)
        return
    # The user's copy may be of only a part of the tree. The rest is then as it is today.
    given = Path(against).resolve()
    old = find_counterpart(given, verified)
    # Go up on both sides, until `old` is the whole of that copy.
    while old != given and verified != root:
        old, verified = old.parent, verified.parent
    part = copy / verified.relative_to(root)
    if part != copy:
        copy_work_tree(root, copy)
        shutil.rmtree(part, ignore_errors=True)
    copy_work_tree(old, part)


@contextmanager
def make_scratch_directory(root: Path) -> Iterator[Path]:
    """Yield an empty directory to copy a tree to. It has the name of `root`, as scripts expect."""
    with _make_temporary_directory() as temporary:
        copy = temporary / root.name
        copy.mkdir(exist_ok=True)
        yield copy


def execute_all(commands: Sequence[str], root: Path, copy: Path, seconds: float) -> list[Execution]:
    """Run each shell command on the files in `copy`, which stands for `root`.

    A command may change the files, so each gets a copy of its own. The last one needs none.
    """
    trails = _read_trails(copy)
    if git.is_repository(root):
        _make_repository(copy, _list_refs(root))
    executions = []
    for command in commands[:-1]:
        with make_scratch_directory(root) as own_copy:
            shutil.copytree(copy, own_copy, symlinks=True, dirs_exist_ok=True)
            executions.append(_execute(command, root, own_copy, trails, seconds))
    executions.append(_execute(commands[-1], root, copy, trails, seconds))
    return executions


def _execute(
    command: str, root: Path, copy: Path, trails: dict[str, str], seconds: float
) -> Execution:
    """Run a command at the place in `copy` that stands for the current directory."""
    start = copy
    if Path.cwd().is_relative_to(root):
        start = copy / Path.cwd().relative_to(root)
        start.mkdir(parents=True, exist_ok=True)
    with _make_temporary_directory() as programs, _make_temporary_directory() as log:
        _install_stand_in(programs, log)
        environment = _make_environment(root, copy)
        environment["PATH"] = os.pathsep.join([str(programs), environment.get("PATH", os.defpath)])
        environment["PWD"] = str(start)
        exit_code = _run_shell(command, start, environment, seconds)
        return Execution(copy, trails, stand_in.read_log(log), exit_code)


@contextmanager
def _make_temporary_directory() -> Iterator[Path]:
    with TemporaryDirectory(prefix="trail-migrate-", ignore_cleanup_errors=True) as temporary:
        yield Path(temporary).resolve()  # the stand-in logs paths without links


def _read_trails(copy: Path) -> dict[str, str]:
    """Return each trail file's text, so that a script's copy of one can be traced."""
    trails = {}
    for file in sorted(copy.rglob("*.yaml")):
        if kind_of(file.name) == "trails" and file.is_file():
            trails[file.relative_to(copy).as_posix()] = stand_in.read_trail_text(file)
    return trails


def _list_refs(root: Path) -> list[str]:
    """Return the full name of each branch, remote branch and tag."""
    kinds = ["refs/heads", "refs/remotes", "refs/tags"]
    return git.run(root, ["for-each-ref", "--format=%(refname)", *kinds]).split()


def _make_repository(copy: Path, refs: Sequence[str]) -> None:
    """Commit the copy, for scripts that ask git for the root or for files. It has no remote.

    The commit's parent is empty, and all the `refs` name that. So a script that runs only what
    `git diff origin/main` lists runs every test that it ever could.
    """
    git_directory = str(copy / ".git")
    places = {
        "GIT_DIR": git_directory,
        "GIT_COMMON_DIR": git_directory,
        "GIT_WORK_TREE": str(copy),
        "GIT_INDEX_FILE": str(copy / ".git/index"),
    }
    config = [
        "user.name=trail-migrate",
        "user.email=trail-migrate@example.invalid",
        "commit.gpgSign=false",
        "gc.auto=0",
        f"core.hooksPath={copy / '.git/no-hooks'}",
    ]

    def run(*arguments: str) -> str:
        return git.run(copy, list(arguments), config=config, environment=places)

    run("init", "--quiet", "--template=")
    # A copy keeps a file's size and time, but not its inode. It must not count as modified.
    run("config", "core.checkStat", "minimal")
    run("config", "core.trustCtime", "false")
    run("symbolic-ref", "HEAD", "refs/heads/trail-migrate-scratch")
    run("commit", "--quiet", "--allow-empty", "--message=Nothing yet")
    empty = run("rev-parse", "HEAD").strip()
    lines = [f"{empty} {ref}\n" for ref in refs]
    (copy / ".git/packed-refs").write_bytes(os.fsencode("".join(lines)))
    run("add", "--all", "--force")
    run("commit", "--quiet", "--allow-empty", "--message=Scratch copy")


def _install_stand_in(programs: Path, log: Path) -> None:
    """Write a program `trailblaze` into the directory `programs`, which logs its calls in `log`."""
    # -P keeps the user's directory off Python's path, where a `migrate.py` would hide ours.
    words = [sys.executable, "-P", "-m", stand_in.__name__, str(log)]
    program = programs / "trailblaze"
    program.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n'))
    program.chmod(0o755)
    if os.name == "nt":
        program.with_suffix(".cmd").write_text(f"@{subprocess.list2cmdline(words)} %*\n")


def _make_environment(root: Path, copy: Path) -> dict[str, str]:
    """Return the environment, with variables such as GITHUB_WORKSPACE leading into the copy."""
    environment = {}
    for name, value in os.environ.items():
        if name in _GIT_PLACES:
            continue
        environment[name] = value
        if os.path.isabs(value) and Path(value).is_relative_to(root):
            in_copy = copy / Path(value).relative_to(root)
            if os.path.exists(in_copy):
                environment[name] = str(in_copy)
    return environment


def _run_shell(
    command: str, start: Path, environment: dict[str, str], seconds: float
) -> int | None:
    """Return the command's exit code, or None if it runs out of time. Kill all that is left."""
    # Its output would mix with the report, but the user needs to see its errors.
    process = subprocess.Popen(
        command,
        shell=True,
        cwd=start,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
