"""Find the files of a pack that git would treat otherwise in their new place."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from migrate.findings import Finding, finding
from migrate.model.pack import Pack, apply_renames
from migrate.workspace import git
from migrate.workspace.ignore import IgnoreRule, find_rules, list_covered
from migrate.workspace.paths import path_from, relative, to_nfc


class HiddenResult(NamedTuple):
    path: str  # from the top of the work tree
    rule: IgnoreRule


def list_tracked(directory: Path) -> dict[str, git.IndexEntry]:
    """Return the files below a directory that git tracks, by their location."""
    top = git.work_tree(directory)
    if top is None:
        return {}
    try:
        entries = git.index(top, relative(str(directory), top))
    except git.GitError:
        return {}
    return {str(top / path): entry for path, entry in entries.items()}


def find_hidden_result(root: Path, pack: Pack, files: Iterable[str]) -> HiddenResult | None:
    """Return the first of the files that git sees now, and would ignore in its new place."""
    top = git.work_tree(root / pack.home)
    if top is None:
        return None
    tracked = set(map(to_nfc, list_tracked(root / pack.directory)))
    pack = _from_top(top, root, pack)
    paths = sorted({relative(str(root / path), top) for path in files})
    new_paths = {path: apply_renames(path, pack.renames) for path in paths}
    rules_before = find_rules(top, paths)
    rules_after = find_rules(top, new_paths.values())
    for path, new_path in new_paths.items():
        before = rules_before.get(path)
        after = before if before and _moves_along(before, pack) else rules_after.get(new_path)
        is_covered = before is not None and before.ignores
        is_seen = not is_covered or to_nfc(str(top / path)) in tracked
        if is_seen and new_path != path and after and after.ignores:
            return HiddenResult(new_path, after)
    return None


def find_outrun_rules(root: Path, pack: Pack) -> Iterator[Finding]:
    """Yield a finding at each rule that ignores a pack's file now, and not in its new place."""
    top = git.work_tree(root / pack.home)
    if top is None:
        return
    pack = _from_top(top, root, pack)
    try:
        covered = sorted(list_covered(top, pack.directory))
    except git.GitError:
        return
    new_paths = {}
    for path in covered:
        if os.path.isdir(top / path):
            path += "/"  # the new place does not exist yet, so git must be told what it is
        new_paths[path] = apply_renames(path, pack.renames)
    rules_after = find_rules(top, new_paths.values())
    for path, rule in find_rules(top, new_paths).items():
        after = rules_after.get(new_paths[path])
        if (after and after.ignores) or _moves_along(rule, pack):
            continue
        message = (
            f"{rule.pattern} ignores {path}, but not its new place, {new_paths[path]}. "
            "Make it cover that too, before you commit."
        )
        found = finding("stale-reference", path_from(root, top / rule.source), rule.line, message)
        yield replace(found, impact="unknown")


def _moves_along(rule: IgnoreRule, pack: Pack) -> bool:
    """Return whether a rule is in the pack's own `.gitignore`, which still decides afterwards."""
    return rule.source.startswith(f"{pack.directory}/")


def _from_top(top: Path, root: Path, pack: Pack) -> Pack:
    """Return the pack with its paths as git spells them: from the top of its own work tree."""
    return Pack(relative(str(root / pack.manifest), top))
