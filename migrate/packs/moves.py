"""Decide which packs can move without harm to a file, a link or git, and how links follow."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Mapping, Sequence
from pathlib import Path

from migrate.conversion import MANIFESTS, TRAILMAP
from migrate.findings import Finding, finding
from migrate.guards.git_rules import find_pack_errors
from migrate.model.pack import Pack, apply_renames
from migrate.settings.table import Settings
from migrate.workspace import disk, git
from migrate.workspace.changes import PackMove
from migrate.workspace.files import is_temporary, report_io_failure
from migrate.workspace.mover import list_renames
from migrate.workspace.paths import make_relative, path_from, to_nfc
from migrate.workspace.scan import DirectoryWalker, fail_on_unreadable, scan
from migrate.workspace.tree import Tree


class _CannotMove(Exception):
    """Its message completes "The pack cannot move: "."""


def plan_moves(tree: Tree, packs: Sequence[Pack], settings: Settings) -> dict[Pack, str]:
    """Give the tree the moves that are safe, and return the remedy for each other pack."""
    if not tree.base.is_on_disk:
        return _plan_moves_in_memory(tree, packs)
    moves = []
    errors = {}
    for pack in packs:
        try:
            moves.append(_prepare_move(tree, pack))
        except _CannotMove as cause:
            errors[pack] = _make_error(pack, str(cause))
        except OSError as error:
            errors[pack] = report_io_failure("move the file", pack.manifest, error)

    links = _PackLinks(tree)
    # A pack that stays keeps its links and its git rules, which may hold back another.
    while True:
        renames = _collect_renames(moves)
        targets = links.find_new_targets(renames)
        for move in moves:
            try:
                _expect_links_to_follow(tree.root, move, links, renames, targets)
            except _CannotMove as cause:
                errors[move.pack] = _make_error(move.pack, str(cause))
        errors = find_pack_errors(tree, settings, moves) | errors
        if not any(move.pack in errors for move in moves):
            break
        moves = [move for move in moves if move.pack not in errors]

    for found in errors.values():
        tree.report(found, "trailmaps")
    if moves:
        tree.move(moves, targets)
        # The first stage has reported these links as leading nowhere, which will not be so.
        mended = links.find_mended(renames)
        for unit in tree.units:
            if mended.intersection(unit.sources):
                tree.remove(unit)
    return dict.fromkeys(errors, "Clear what the error names, and run the command again.")


def _plan_moves_in_memory(tree: Tree, packs: Sequence[Pack]) -> dict[Pack, str]:
    """Do as `plan_moves` where there are no links and no git, so only a file can be in the way."""
    paths = tree.list_files()
    moves = []
    remedies = {}
    for pack in packs:
        files = sorted(path for path in paths if path.startswith(f"{pack.directory}/"))
        moved = {apply_renames(path, pack.renames) for path in files}
        new_paths = moved.difference(files)
        taken = new_paths & paths
        if pack.manifest != pack.new_manifest and pack.new_manifest in paths:
            taken.add(pack.new_manifest)
        if taken:
            remedies[pack] = f"{min(taken)} is in the way."
        else:
            moves.append(PackMove(pack, tuple(files)))
            paths.update(new_paths)
    tree.move(moves, {})
    return remedies


def _collect_renames(moves: Sequence[PackMove]) -> dict[str, str]:
    renames = {}
    for move in moves:
        renames.update(move.pack.renames)
    return renames


def _prepare_move(tree: Tree, pack: Pack) -> PackMove:
    """Return the pack's move. Raises _CannotMove or OSError."""
    move = PackMove(pack, _list_files(tree.root, pack))
    edited = [path for path in tree.changes if path.startswith(f"{pack.directory}/")]
    _expect_one_repository(tree.root, move)
    _expect_room(tree.root, move, edited)
    _expect_writable(tree.root, pack)
    return move


def _list_files(root: Path, pack: Pack) -> tuple[str, ...]:
    """Return the files of the pack that git tracks or would add."""
    place = root / pack.directory
    if place.is_symlink():
        return (pack.directory,)
    walker = DirectoryWalker([place])
    locations = set()
    for entry, is_ignored in walker.walk(place, on_unreadable=fail_on_unreadable):
        if not is_ignored and not is_temporary(entry.name):
            locations.add(entry.path)
    walked = set(map(to_nfc, locations))
    repositories = set(walker.repositories)
    for location, tracked in _list_tracked(place).items():
        if tracked.is_sparse:
            raise _CannotMove("a sparse checkout hides part of it. Check all of it out")
        if os.path.isdir(location) and not os.path.islink(location):
            repositories.add(location)  # a submodule, which may not be initialised
        elif to_nfc(location) not in walked and os.path.lexists(location):
            locations.add(location)  # tracked, though a rule covers it
    if repositories:
        path = make_relative(min(repositories), root)
        raise _CannotMove(f"{path} is another repository. Move the pack with `git mv`")
    return tuple(sorted(make_relative(location, root) for location in locations))


def _list_tracked(directory: Path) -> dict[str, git.IndexEntry]:
    """Return the files below a directory that git tracks, by their location."""
    top = git.find_work_tree(directory)
    if top is None:
        return {}
    try:
        entries = git.read_index(top, make_relative(str(directory), top))
    except git.GitError:
        return {}
    return {str(top / path): entry for path, entry in entries.items()}


def _expect_one_repository(root: Path, move: PackMove) -> None:
    """Raise _CannotMove if the pack would leave its repository, or is one."""
    pack = move.pack
    if git.is_repository(root / pack.directory) and not move.is_link:
        raise _CannotMove("it is a repository of its own. Move it with `git mv`")
    destination = root / pack.destination
    if git.is_repository(destination.parent) or git.is_repository(destination):
        raise _CannotMove(f"{pack.destination} is in another repository. Move it by hand")


def _expect_room(root: Path, move: PackMove, edited: Sequence[str]) -> None:
    """Raise _CannotMove if a file is in the way. `edited` are those that earlier stages write."""
    pack = move.pack
    trailmaps = posixpath.dirname(pack.destination)
    if os.path.islink(root / trailmaps) or os.path.isfile(root / trailmaps):
        raise _make_clash(trailmaps)
    if move.is_link or pack.directory == pack.destination:
        return
    needed = [f"{pack.destination}/{name}" for name in MANIFESTS]
    for rename in list_renames(root, pack):
        needed.append(rename.new)
    for path in edited:
        needed.append(apply_renames(path, pack.renames))
    for path in needed:
        if os.path.lexists(root / path):
            raise _make_clash(path)


def _expect_writable(root: Path, pack: Pack) -> None:
    """Raise OSError now, before any reference is rewritten, if the move would fail later."""
    old, new = root / pack.directory, root / pack.destination
    for directory in (old.parent, old, new, new.parent):
        disk.expect_writable(str(directory))
    if not os.path.isdir(new.parent):
        disk.expect_writable(str(root / pack.home))


def _expect_links_to_follow(
    root: Path,
    move: PackMove,
    links: _PackLinks,
    renames: Mapping[str, str],
    targets: Mapping[str, str],
) -> None:
    """Raise _CannotMove if a link would dangle, or the pack is a link that cannot follow."""
    pack = move.pack
    broken = links.find_broken(pack, targets)
    if broken:
        raise _CannotMove(
            f"the symbolic link {broken} leads here, and would dangle. "
            "Include it in the run, or replace it with a copy"
        )
    if not move.is_link:
        return
    manifest = path_from(root, os.path.realpath(root / pack.manifest))
    if posixpath.basename(apply_renames(manifest, renames)) != TRAILMAP:
        raise _CannotMove(f"it is a link to {manifest}, which stays. Convert that first")
    new = root / pack.destination
    target = targets.get(pack.directory) or os.readlink(root / pack.directory)
    is_from_interrupted_run = new.is_symlink() and os.readlink(new) == target
    if os.path.lexists(new) and not is_from_interrupted_run:
        raise _make_clash(pack.destination)


def _make_clash(path: str) -> _CannotMove:
    return _CannotMove(f"{path} is in the way. Merge the two by hand, or delete the stale one")


def _make_error(pack: Pack, cause: str) -> Finding:
    return finding("io-error", pack.manifest, 1, f"The pack cannot move: {cause}.")


class _PackLinks:
    """The links of the work tree, but for those that an earlier stage replaces or deletes."""

    def __init__(self, tree: Tree) -> None:
        self._selection = tree.selection
        self._root = tree.root
        self._targets: dict[str, str] = {}  # as each link spells it, by the link's path
        for entry, _ in scan(tree.selection.search):
            if entry.is_symlink() and not is_temporary(entry.name):
                link = make_relative(entry.path, tree.root)
                if link not in tree.changes:
                    self._targets[link] = os.readlink(entry.path)

    def find_new_targets(self, renames: Mapping[str, str]) -> dict[str, str]:
        """Return the new target of each link that would no longer lead where it leads."""
        new_targets = {}
        for link, target in self._targets.items():
            end = self._resolve(link, target)
            new_link = apply_renames(link, renames)
            new_end = apply_renames(end, renames)
            still_leads_there = self._resolve(new_link, target) == new_end
            if still_leads_there or not os.path.lexists(self._root / end):
                continue
            location = os.path.normpath(self._root / new_end)
            if os.path.isabs(target):
                new_targets[link] = location
            else:
                new_targets[link] = os.path.relpath(location, (self._root / new_link).parent)
        return new_targets

    def find_broken(self, pack: Pack, new_targets: Mapping[str, str]) -> str | None:
        """Return a link into the pack that the run may not change, or one to all of `packs/`."""
        for link, target in self._targets.items():
            end = self._resolve(link, target)
            leads_to_all_packs = end == posixpath.dirname(pack.directory)
            if leads_to_all_packs and pack.directory != pack.destination:
                return link
            must_follow = link in new_targets and apply_renames(end, pack.renames) != end
            if must_follow and not self._may_change(link):
                return link
        return None

    def find_mended(self, renames: Mapping[str, str]) -> set[str]:
        """Return the links that an interrupted run left dangling, and that the moves will mend."""
        undo = {new: old for old, new in renames.items()}
        mended = set()
        for link, target in self._targets.items():
            if os.path.exists(self._root / link):
                continue
            end = self._resolve(apply_renames(link, renames), target)
            end_before_move = apply_renames(end, undo)
            if os.path.exists(self._root / end) or os.path.exists(self._root / end_before_move):
                mended.add(link)
        return mended

    def _may_change(self, link: str) -> bool:
        is_within_paths = any(map((self._root / link).is_relative_to, self._selection.walked))
        return is_within_paths and not self._selection.options_for.is_excluded(link)

    def _resolve(self, link: str, target: str) -> str:
        """Return the path from the root that a link names, following no link on the way."""
        return path_from(self._root, (self._root / link).parent / target)
