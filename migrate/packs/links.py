"""Make the symbolic links that lead into a pack, or out of one, follow its move."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Mapping

from migrate.model.pack import Pack, apply_renames
from migrate.workspace.files import is_temporary
from migrate.workspace.paths import path_from, relative
from migrate.workspace.scan import scan
from migrate.workspace.tree import Tree


class PackLinks:
    """The links of the work tree, but for those that an earlier stage replaces or deletes."""

    def __init__(self, tree: Tree) -> None:
        self._selection = tree.selection
        self._root = tree.root
        self._targets = {}
        for entry, _ in scan(tree.selection.search):
            if entry.is_symlink() and not is_temporary(entry.name):
                link = relative(entry.path, tree.root)
                if link not in tree.changes:
                    self._targets[link] = os.readlink(entry.path)

    def find_new_targets(self, renames: Mapping[str, str]) -> dict[str, str]:
        """Return the new target of each link that would no longer lead where it leads."""
        new_targets = {}
        for link, target in self._targets.items():
            end = self._resolve(link, target)
            new_link, new_end = apply_renames(link, renames), apply_renames(end, renames)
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
            if pack.directory != pack.destination and end == posixpath.dirname(pack.directory):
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
        return is_within_paths and not self._selection.options_for.excluded(link)

    def _resolve(self, link: str, target: str) -> str:
        """Return the path from the root that a link names, following no link on the way."""
        return path_from(self._root, (self._root / link).parent / target)
