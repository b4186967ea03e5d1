"""Follow packs that became trailmaps, and tell which files Trailblaze no longer finds."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Sequence
from dataclasses import replace

from migrate.conversion import MANIFESTS, SEARCHED_FOLDERS, TRAILMAP, kind_of
from migrate.findings import Finding, Location, finding
from migrate.workspace.baseline import Baseline
from migrate.workspace.discover import Selection


class TrailmapMoves:
    """Knows each file's trailmap, before and after. A file's home is its trailmap's directory."""

    def __init__(self, baseline: Baseline, selection: Selection) -> None:
        self._root = selection.root
        self._find_manifest = selection.options_for.find_trailmap
        self._old_homes: set[str] = set()
        self._new_homes: dict[str, str] = {}  # of the packs that moved, by their old one
        self.moved_manifests: dict[str, str] = {}  # old path to new
        for path in baseline.definitions:
            home, name = posixpath.split(path)
            if name not in MANIFESTS:
                continue
            new = _find_destination(path)
            if name == TRAILMAP or new:
                self._old_homes.add(home)
            if new and self._exists(new) and not self._exists(path):
                self.moved_manifests[path] = new
                self._new_homes[home] = posixpath.dirname(new)

        self.origins: dict[str, str] = {}  # new path to old, of each file of those packs
        if self._new_homes:
            for path in baseline.paths:
                new = self.follow(path)
                if new not in baseline.paths and not self._exists(path):
                    self.origins[new] = path

    def follow(self, path: str) -> str:
        """Return where an old file belongs now, if its pack has moved."""
        home = self._find_old_home(path)
        if home and home in self._new_homes:
            return self._new_homes[home] + path.removeprefix(home)
        return path

    def find_home(self, path: str) -> str | None:
        """Return the directory of the trailmap that a path is in today."""
        manifest = self._find_manifest(path)
        if manifest is None:
            return None
        return posixpath.dirname(manifest)

    def check_location(self, sources: Sequence[str], path: str) -> list[Finding]:
        """Return an error if Trailblaze found a waypoint or edge at `sources`, but not at `path`.

        That happens if it left its folder, or if its new name is of another kind: a shortcut that
        is now named as a trailhead is no longer among the shortcuts.
        """
        left = [old for old in sources if self._has_left_its_folder(old, sources, path)]
        kinds = {kind_of(posixpath.basename(file)) for file in (*sources, path)}
        keeps_kind = len(kinds) == 1
        if keeps_kind and not left:
            return []
        source = left[0] if left else sources[0]
        kind = kind_of(posixpath.basename(source))
        message = (
            f"Trailblaze finds {kind} only below their trailmap's {kind}/, and {path} is not "
            "one of those. Move it there."
        )
        found = finding("test-vanished", source, 1, message)
        return [replace(found, result=Location(path, 1))]

    def _has_left_its_folder(self, old: str, sources: Sequence[str], path: str) -> bool:
        """Return whether `old` was in a folder that Trailblaze searches, and `path` is outside it.

        There are three trailmaps to compare: the one that `path` is in, the one that `old` was in,
        and the rightful one, which `old` would be in today if it had only moved with its pack.
        """
        home = self.find_home(path)
        if old == path and home:
            return False
        old_home = self._find_old_home(old)
        rightful_home = self.find_home(self.follow(old))
        if old_home is None and rightful_home is None:
            # Without a trailmap, only a directory that all the old files shared shows anything.
            shared = posixpath.commonpath([posixpath.dirname(source) for source in sources])
            folders = set(shared.split("/")).intersection(SEARCHED_FOLDERS)
            return not folders.issubset(path.split("/"))
        if old_home is None:
            old_folder = self._find_folder_below(rightful_home, old)
        else:
            old_folder = self._find_folder_below(self._make_absolute(old_home), old)
        if old_folder not in SEARCHED_FOLDERS:
            return False
        if rightful_home not in (None, home):
            return True  # it is in another trailmap, or in none
        # A shortcut that lay in waypoints/ may stay there, or go to shortcuts/.
        own_folder = kind_of(posixpath.basename(old))
        return self._find_folder_below(home, path) not in (old_folder, own_folder)

    def _find_old_home(self, path: str) -> str | None:
        """Return the directory of the pack or trailmap that an old file was in."""
        while path.strip("/"):
            path = posixpath.dirname(path)
            if path in self._old_homes:
                return path
        return None

    def _find_folder_below(self, home: str | None, path: str) -> str | None:
        """Return the first directory on the way from a trailmap's absolute path to a file."""
        if not home:
            return None
        return posixpath.relpath(self._make_absolute(path), home).partition("/")[0]

    def _make_absolute(self, path: str) -> str:
        return (self._root / path).as_posix()

    def _exists(self, path: str) -> bool:
        return os.path.lexists(self._root / path)


def _find_destination(manifest: str) -> str | None:
    """Return what `HOME/packs/ID/pack.yaml` becomes, also if only one of its names has changed."""
    parts = manifest.split("/")
    if len(parts) < 3:
        return None
    *home, folder, pack_id, _name = parts
    if folder not in ("packs", "trailmaps"):
        return None
    return "/".join([*home, "trailmaps", pack_id, TRAILMAP])
