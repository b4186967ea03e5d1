"""Where a git work tree starts, and what git says about the files in it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path


def work_tree(path: Path) -> Path | None:
    """The root of the git work tree that holds `path`, if there is one."""
    path = Path(os.path.realpath(path))
    # In a submodule or a linked work tree, `.git` is a file.
    return next((up for up in (path, *path.parents) if os.path.exists(up / ".git")), None)


def covered(top: Path, paths: Iterable[str]) -> list[str] | None:
    """The paths from `top` that an ignore rule covers; None if git cannot say."""
    # With the index, git would search all of it for each path. `./` keeps a `:` from being magic.
    found = _ask(top, ["check-ignore", "--no-index", "--stdin", "-z"], (f"./{p}" for p in paths))
    return found and [path.removeprefix("./") for path in found]


def tracked_though_covered(top: Path) -> list[str]:
    """Git does not ignore a file that it tracks, whatever the rules say."""
    return _ask(top, ["ls-files", "--cached", "--ignored", "--exclude-standard", "-z"]) or []


def _ask(top: Path, arguments: list[str], paths: Iterable[str] = ()) -> list[str] | None:
    import subprocess

    given = os.fsencode("".join(path + "\0" for path in paths))
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", *arguments],
            cwd=top,
            input=given,
            capture_output=True,
            env=os.environ | {"GIT_FLUSH": "0"},
            check=False,
        )
    except OSError:
        return None
    # 1 means that no path matched.
    return os.fsdecode(done.stdout).split("\0")[:-1] if done.returncode in (0, 1) else None
