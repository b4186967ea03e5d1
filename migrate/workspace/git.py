"""Where a git work tree starts."""

from __future__ import annotations

import os
from pathlib import Path


def work_tree(path: Path) -> Path | None:
    """The root of the git work tree that holds `path`, if there is one."""
    path = Path(os.path.realpath(path))
    # In a submodule or a linked work tree, `.git` is a file.
    return next((up for up in (path, *path.parents) if os.path.exists(up / ".git")), None)
