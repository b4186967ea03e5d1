"""Searches the repository for what names the files that a plan moves, or the ids it renames."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING

from migrate.conversion import TRAILMAP, Conversion, kind_of
from migrate.findings import Finding, Impact, finding
from migrate.lineage import UNIFIED_NAME
from migrate.references.moves import renamed_names
from migrate.references.reading import NEEDLES, Planned, is_recorded, read
from migrate.workspace import git
from migrate.workspace.batches import Converted
from migrate.workspace.discover import walk
from migrate.workspace.files import Snapshot, read_snapshot

if TYPE_CHECKING:
    from migrate.references.paths import PathChecker

Excluded = Callable[[str], bool]

_EXTENSION = re.compile(r"\.yaml")
_LEADS_TO_A_NAME = re.compile(r"[/\\][^/\n]*\Z")


def find_references(
    root: Path,
    search: Sequence[Path],
    moves: Mapping[str, str],
    planned: Planned,
    *,
    rewrite: bool,
    excluded: Excluded,
    carried: Collection[str] = (),
    frozen: Excluded = lambda path: False,
    values: Callable[[str], str] = lambda path: "",
    existed: Excluded = lambda path: True,
) -> Iterator[Converted]:
    """One conversion for each file that names a key of `moves`, the paths that will be gone.

    `planned` gives the new text of a file that the plan writes. The keys that are `carried` move
    with their directory, and are searched where they are now. `frozen` files are only reported
    on. `values` is that of `PathChecker`. `existed` is false for what the moves have made.
    """
    files, renamed = set(walk(root, search)), renamed_names(moves)
    needles = (*NEEDLES, *(name.encode(errors="replace") for name in renamed))
    present = {moves[path]: path for path in carried}

    @cache
    def review() -> PathChecker:
        from migrate.references.paths import PathChecker

        def recorded(new: str) -> bool:
            return is_recorded(root, present.get(new, new), planned)

        unwritten = {path for path in carried if path not in files}
        return PathChecker(
            {old: new for old, new in moves.items() if old not in unwritten},
            (path for path in files if _may_match(path, renamed) and existed(path)),
            rewrite=rewrite,
            recorded=cache(recorded),
            values=values,
        )

    if hidden := _not_checked_out(root, excluded):
        yield Converted(Conversion("references", hidden.path, (), findings=(hidden,)), {})
    for path in sorted(files.union(moves.values()).difference(moves, present).union(carried)):
        if excluded(path):
            continue
        try:
            content = read(root, path, planned, needles, files)
        except FileNotFoundError:
            continue
        except OSError as error:
            unread = _unread(path, error)
            yield Converted(Conversion("references", path, (path,), findings=(unread,)), {})
            continue
        if not content or (_is_trailblaze_file(path) and not _has_path(content.text, renamed)):
            continue
        found = review().of(path, content.text, writable=content.writable and not frozen(path))
        if found and (not found.writes or planned(path) is not None):
            yield Converted(found, {})
        elif found and isinstance(now := read_snapshot(root, path), Snapshot):
            yield Converted(found, {path: now.holding(content.text.encode())})


def find_mentions(
    root: Path,
    search: Sequence[Path],
    renames: Mapping[str, str],
    planned: Planned,
    *,
    excluded: Excluded,
) -> list[Finding]:
    """A finding for each mention of an old id. `excluded` must cover what the plan deletes."""
    if not renames:
        return []
    from migrate.references.ids import OldIds

    ids, files = OldIds(renames), set(walk(root, search))
    findings: list[Finding] = []
    for path in sorted(path for path in files if not excluded(path)):
        try:
            if content := read(root, path, planned, ids.needles, files):
                findings += ids.review(path, content.text)
        except FileNotFoundError:
            continue
        except OSError as error:
            findings.append(_unread(path, error))
    return findings


def _not_checked_out(root: Path, excluded: Excluded) -> Finding | None:
    """One warning for all the scripts that a sparse checkout keeps from the search."""
    try:
        tracked = git.index(root) if git.is_repository(root) else {}
    except git.GitError:
        return None
    if not (hidden := [path for path, file in tracked.items() if file.is_sparse]):
        return None
    from migrate.references.roles import may_be_script

    if not (scripts := sorted(filterfalse(excluded, filter(may_be_script, hidden)))):
        return None
    others = f" and {len(scripts) - 1:,} more" if scripts[1:] else ""
    message = (
        f"The sparse checkout hides this script{others} from the search for the old files' names. "
        "Run `git sparse-checkout disable`, then `trail-migrate verify`."
    )
    return finding("not-checked-out", scripts[0], 1, message)


def _is_trailblaze_file(path: str) -> bool:
    return kind_of(posixpath.basename(path)) is not None


def _may_match(path: str, renamed: Collection[str]) -> bool:
    """Whether it counts when a pattern's files are compared, as `audit-trail.yaml` does."""
    is_in_renamed = bool(renamed) and any(part in renamed for part in path.split("/"))
    return _is_trailblaze_file(path) or path.endswith((UNIFIED_NAME, TRAILMAP)) or is_in_renamed


def _has_path(text: str, renamed: Collection[str]) -> bool:
    """Whether it may name a file by more than its name. Only that counts in Trailblaze's files."""
    ends = (found.start() for found in _EXTENSION.finditer(text))
    is_path = any(_LEADS_TO_A_NAME.search(text, max(end - 256, 0), end) for end in ends)
    return is_path or any(name in text for name in renamed)


def _unread(path: str, error: OSError) -> Finding:
    from migrate.references.roles import Text

    message = f"Could not be searched: {error.strerror}. Make it readable, or pass it to --exclude."
    impact: Impact = "prose" if Text(path, "").role == "document" else "unknown"
    return replace(finding("stale-reference", path, 1, message), impact=impact)
