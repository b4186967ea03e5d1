"""Refusing a result that git ignores."""

from __future__ import annotations

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from migrate.findings import Finding, finding
from migrate.workspace import git
from migrate.workspace.changes import Unit
from migrate.workspace.discover import Selection
from migrate.workspace.draft import refused


def unless_ignored(units: Sequence[Unit], selection: Selection) -> list[Unit]:
    """The units, with each refused whose new file git ignores, unless it ignores its sources too.

    Git would see only the deletion of the sources, so a commit would lose the test.
    """
    created = {c.path: unit for unit in units for c in unit.changes if c.action == "create"}
    hidden = {created[path]: path for path in sorted(_ignored(created, selection), reverse=True)}
    sources = _ignored((path for unit in hidden for path in unit.sources), selection)
    return [
        refused(unit, _would_be_lost(unit, hidden[unit]))
        if unit in hidden and not sources.issuperset(unit.sources)
        else unit
        for unit in units
    ]


def _would_be_lost(unit: Unit, path: str) -> Finding:
    message = (
        f"The result belongs in {path}, which git ignores, so a commit would lose it. "
        "Remove the rule that `git check-ignore -v` names for it, or undo that in .gitignore "
        f"with a line such as `!{posixpath.basename(path)}`."
    )
    return finding("io-error", unit.sources[0], 1, message)


def _ignored(paths: Iterable[str], selection: Selection) -> set[str]:
    """Those of the paths that git ignores.

    Git is asked once for each work tree. Where it cannot say, the walk's own rules decide.
    """
    root = selection.root

    @cache
    def start_of(directory: str) -> str:
        """What the paths of a repository below the root, such as a submodule, start with."""
        if directory and not os.path.exists(f"{root}/{directory}/.git"):
            return start_of(posixpath.dirname(directory))
        return posixpath.join(directory, "")

    inside = defaultdict(list)
    for path in paths:
        start = start_of(posixpath.dirname(path))
        inside[start].append(path.removeprefix(start))
    ignored: set[str] = set()
    for start, names in inside.items():
        top = root / start
        covered = git.covered(top, names) if os.path.exists(top / ".git") else None
        if covered is None:
            ignored.update(filter(selection.ignores, (start + name for name in names)))
        elif covered:
            tracked = set(map(git.composed, git.tracked_though_covered(top)))
            ignored.update(start + name for name in covered if git.composed(name) not in tracked)
    return ignored
