"""The symbolic links that lead into a pack or out of one, and must follow its move."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Container, Mapping
from pathlib import Path

from migrate.model.pack import Pack, renamed
from migrate.workspace.discover import Selection
from migrate.workspace.files import is_temporary
from migrate.workspace.scan import relative, scan


class PackLinks:
    """The links of the work tree, but for those in `replaced`, which the plan does away with."""

    def __init__(self, selection: Selection, replaced: Container[str]) -> None:
        self._selection, self._root = selection, selection.root
        links = (entry for entry, _ in scan(selection.search) if entry.is_symlink())
        paths = (relative(link.path, self._root) for link in links if not is_temporary(link.name))
        self._texts = {p: os.readlink(self._root / p) for p in paths if p not in replaced}

    def targets(self, renames: Mapping[str, str]) -> dict[str, str]:
        """The new text of each link that would no longer lead where it leads."""
        targets = {}
        for link, text in self._texts.items():
            now, moved = self._end(link, text), renamed(link, renames)
            wanted = renamed(now, renames)
            if self._end(moved, text) != wanted and os.path.lexists(self._root / now):
                place = os.path.normpath(self._root / wanted)
                start = (self._root / moved).parent
                targets[link] = place if os.path.isabs(text) else os.path.relpath(place, start)
        return targets

    def broken_by(self, pack: Pack, targets: Mapping[str, str]) -> str | None:
        """A link to the pack that is not the run's to change, or one to all of `packs/`."""
        for link, text in self._texts.items():
            end = self._end(link, text)
            if pack.directory != pack.destination and end == posixpath.dirname(pack.directory):
                return link
            if link in targets and renamed(end, pack.renames) != end and not self._is_ours(link):
                return link
        return None

    def awaiting(self, renames: Mapping[str, str]) -> set[str]:
        """The links that an interrupted run left dangling, and that the moves will mend."""
        back = {new: old for old, new in renames.items()}
        return {
            link
            for link, text in self._texts.items()
            if not os.path.exists(self._root / link)
            for end in [self._end(renamed(link, renames), text)]
            if any(os.path.exists(self._root / path) for path in (end, renamed(end, back)))
        }

    def _is_ours(self, link: str) -> bool:
        is_within = any(map((self._root / link).is_relative_to, self._selection.walked))
        return is_within and not self._selection.options_for.excluded(link)

    def _end(self, link: str, text: str) -> str:
        """The path from the root that a link names, without following any link on the way."""
        return Path(os.path.relpath((self._root / link).parent / text, self._root)).as_posix()
