"""Deciding which packs can move without harm to a file, a link or git."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from migrate.conversion import MANIFESTS, TRAILMAP
from migrate.findings import Finding, Refusal, finding
from migrate.model.pack import Pack, renamed
from migrate.packs.links import PackLinks
from migrate.workspace import disk, git
from migrate.workspace.changes import Change
from migrate.workspace.discover import Selection
from migrate.workspace.files import io_failure, is_temporary
from migrate.workspace.mover import steps
from migrate.workspace.moves import Move, PackMoves
from migrate.workspace.scan import Scanner, relative


def planned_moves(
    packs: Sequence[Pack], selection: Selection, planned: Mapping[str, Change], links: PackLinks
) -> tuple[PackMoves, dict[Pack, Finding]]:
    """The moves, and for each other pack what is in its way. `planned` is done to them first."""
    root, moves, obstacles = selection.root, [], {}
    for pack in packs:
        try:
            move = Move(pack, _files(root, pack))
            _expect_room(root, move, planned)
            _expect_visible(root, move, planned)
            moves.append(move)
        except Refusal as refusal:
            obstacles[pack] = refusal.findings[0]
        except OSError as error:
            obstacles[pack] = io_failure("move the file", pack.manifest, error)
    while True:
        # A pack that stays keeps its links, which may hold back another.
        renames = PackMoves(root, moves, {}).renames
        targets = links.targets(renames)
        held = {m.pack: why for m in moves if (why := _held(root, m, renames, targets, links))}
        if not held:
            return PackMoves(root, moves, targets), obstacles
        obstacles |= held
        moves = [move for move in moves if move.pack not in held]


def exposed(moves: PackMoves) -> Iterator[Finding]:
    """The ignore rules that cover a pack's file now, and would not in its new place."""
    for pack, _ in moves.moves:
        if not (top := git.work_tree(moves.root / pack.home)):
            continue
        directory, renames = _from(top, moves.root, pack.directory), _renames(top, moves.root, pack)
        ignored = sorted(git.covered_below(top, directory) or ())
        slashed = {path: path + "/" * os.path.isdir(top / path) for path in ignored}
        rules = git.rules_for(top, slashed.values()) or {}
        still = git.covered(top, (renamed(path, renames) for path in slashed.values())) or set()
        for path, rule in rules.items():
            new = renamed(path, renames)
            if new not in still and not rule.source.startswith(f"{directory}/"):
                message = (
                    f"{rule.pattern} ignores {path}, but not its new place, {new}. "
                    "Make it cover that too, before you commit."
                )
                source = Path(os.path.relpath(top / rule.source, moves.root)).as_posix()
                found = finding("stale-reference", source, rule.line, message)
                yield replace(found, impact="unknown")


def _files(root: Path, pack: Pack) -> tuple[str, ...]:
    """The files of the pack that git tracks or would add."""
    place = root / pack.directory
    if place.is_symlink():
        return (pack.directory,)

    def unreadable(_: str, error: OSError) -> None:
        raise error

    scanner = Scanner([place])
    entries = scanner.entries(place, unreadable=unreadable)
    found = {e.path for e, ignored in entries if not ignored and not is_temporary(e.name)}
    spelled = set(map(git.composed, found))
    for location, is_sparse in _tracked(place):
        if is_sparse:
            raise _obstacle(pack, "a sparse checkout hides part of it. Check all of it out")
        if os.path.isdir(location) and not os.path.islink(location):
            scanner.repositories.add(location)
        elif git.composed(location) not in spelled and os.path.lexists(location):
            found.add(location)
    for repository in sorted(scanner.repositories):
        cause = f"{relative(repository, root)} is another repository. Move the pack with `git mv`"
        raise _obstacle(pack, cause)
    return tuple(sorted(relative(location, root) for location in found))


def _tracked(place: Path) -> Iterable[tuple[str, bool]]:
    try:
        top = git.work_tree(place)
        index = git.index(top, relative(str(place), top)) if top else {}
    except git.GitError:
        return ()
    return [(str(top / path), file.is_sparse) for path, file in index.items() if top]


def _expect_room(root: Path, move: Move, planned: Mapping[str, Change]) -> None:
    pack = move.pack
    above = posixpath.dirname(pack.destination)
    if git.is_repository(root / pack.directory) and not move.is_link:
        raise _obstacle(pack, "it is a repository of its own. Move it with `git mv`")
    if git.is_repository(root / above) or git.is_repository(root / pack.destination):
        raise _obstacle(pack, f"{pack.destination} is in another repository. Move it by hand")
    taken = [above] if os.path.islink(root / above) or os.path.isfile(root / above) else []
    if not move.is_link and pack.directory != pack.destination:
        taken += (f"{pack.destination}/{name}" for name in MANIFESTS)
        taken += (new for _, new in steps(root, pack))
        taken += (new for old in planned if (new := renamed(old, pack.renames)) != old)
    for path in taken:
        if os.path.lexists(root / path):
            raise _taken(pack, path)
    for directory in (posixpath.dirname(pack.directory), pack.directory, pack.destination, above):
        disk.expect_writable(str(root / directory))
    if not os.path.isdir(root / above):
        disk.expect_writable(str(root / pack.home))


def _expect_visible(root: Path, move: Move, planned: Mapping[str, Change]) -> None:
    """Raise Refusal if git sees a file of the pack, and would ignore its new place.

    Git would see only the deletion of a file whose new place it ignores.
    """
    pack = move.pack
    if not (top := git.work_tree(root / pack.home)):
        return
    renames, directory = _renames(top, root, pack), _from(top, root, pack.directory)
    inside = (path for path in planned if path.startswith(f"{pack.directory}/"))
    paths = {_from(top, root, path) for path in (*move.files, *inside)}
    before = git.rules_for(top, paths) or {}
    after = git.rules_for(top, (renamed(path, renames) for path in paths)) or {}
    tracked = {git.composed(location) for location, _ in _tracked(root / pack.directory)}
    for path in sorted(paths):
        new, rule = renamed(path, renames), before.get(path)
        # The pack's own .gitignore goes along, and has the last word there too.
        is_own = rule is not None and rule.source.startswith(f"{directory}/")
        deciding = rule if is_own else after.get(new)
        is_seen = not (rule and rule.ignores) or git.composed(str(top / path)) in tracked
        if deciding and deciding.ignores and is_seen and new != path:
            cause = (
                f"git would ignore {new}, so a commit would lose it. "
                f"Change line {deciding.line} of {deciding.source}, or move the pack with `git mv`"
            )
            raise _obstacle(pack, cause)


def _held(
    root: Path, move: Move, renames: Mapping[str, str], targets: Mapping[str, str], links: PackLinks
) -> Finding | None:
    pack = move.pack
    if link := links.broken_by(pack, targets):
        cause = f"the symbolic link {link} leads here, and would dangle. Include it in the run"
        return _obstacle(pack, f"{cause}, or replace it with a copy").findings[0]
    if move.is_link:
        manifest = Path(os.path.relpath(os.path.realpath(root / pack.manifest), root)).as_posix()
        if posixpath.basename(renamed(manifest, renames)) != TRAILMAP:
            cause = f"it is a link to {manifest}, which stays. Convert that first"
            return _obstacle(pack, cause).findings[0]
        new, target = root / pack.destination, targets.get(pack.directory)
        is_made = new.is_symlink() and os.readlink(new) == (
            target or os.readlink(root / pack.directory)
        )
        if os.path.lexists(new) and not is_made:
            return _taken(pack, pack.destination).findings[0]
    return None


def _from(top: Path, root: Path, path: str) -> str:
    return relative(str(root / path), top)


def _renames(top: Path, root: Path, pack: Pack) -> dict[str, str]:
    return {_from(top, root, old): _from(top, root, new) for old, new in pack.renames.items()}


def _taken(pack: Pack, path: str) -> Refusal:
    return _obstacle(pack, f"{path} is in the way. Merge the two by hand, or delete the stale one")


def _obstacle(pack: Pack, cause: str) -> Refusal:
    return Refusal(finding("io-error", pack.manifest, 1, f"The pack cannot move: {cause}."))
