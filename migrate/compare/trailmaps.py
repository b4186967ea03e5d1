"""Follow packs that became trailmaps, and tell which files Trailblaze no longer finds."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from migrate.conversion import MANIFESTS, SEARCHED_FOLDERS, TRAILMAP, kind_of
from migrate.findings import Finding, Location, finding
from migrate.workspace.baseline import Baseline
from migrate.workspace.discover import Selection


class Trailmaps:
    """Knows each file's trailmap, before and after.

    `origins` gives the old path of each file of a moved pack, by its path in the trailmap.
    """

    def __init__(self, baseline: Baseline, selection: Selection) -> None:
        self._root, self._manifest = selection.root, selection.options_for.trailmap
        manifests = [p for p in baseline.definitions if posixpath.basename(p) in MANIFESTS]
        self._old = {
            posixpath.dirname(path)
            for path in manifests
            if posixpath.basename(path) == TRAILMAP or _destination(path)
        }
        self.manifests = {
            path: new
            for path in manifests
            if (new := _destination(path)) and self._exists(new) and not self._exists(path)
        }
        self._moved = {
            posixpath.dirname(old): posixpath.dirname(new) for old, new in self.manifests.items()
        }
        self.origins = {
            new: path
            for path in (baseline.paths if self._moved else ())
            if (new := self.followed(path)) not in baseline.paths and not self._exists(path)
        }

    def followed(self, path: str) -> str:
        """Where an old file belongs now, if its pack has moved."""
        home = self._old_home(path)
        return self._moved[home] + path[len(home) :] if home and home in self._moved else path

    def home(self, path: str) -> str | None:
        """The directory of the trailmap that a path is in today."""
        manifest = self._manifest(path)
        return manifest and posixpath.dirname(manifest)

    def unfound(self, sources: Sequence[str], path: str) -> Iterator[Finding]:
        """An error if a waypoint or edge was where Trailblaze looks, and its new file is not."""
        kinds = {kind_of(posixpath.basename(each)) for each in (*sources, path)}
        source = next((old for old in sources if self._has_left(old, sources, path)), None)
        if source or len(kinds) > 1:
            kind = kind_of(posixpath.basename(source := source or sources[0])) or ""
            message = (
                f"Trailblaze finds {kind} only below their trailmap's {kind}/, and {path} is not "
                "one of those. Move it there."
            )
            found = finding("test-vanished", source, 1, message)
            yield replace(found, result=Location(path, 1))

    def _has_left(self, old: str, sources: Sequence[str], path: str) -> bool:
        if old == path and self.home(path):
            return False
        before, now = self._old_home(old), self.home(path)
        stayed = self.home(self.followed(old))
        if before is None and stayed is None:
            # Without a trailmap, only a directory that all the old files shared shows anything.
            shared = posixpath.commonpath([posixpath.dirname(each) for each in sources])
            return not set(shared.split("/")).intersection(SEARCHED_FOLDERS) <= set(path.split("/"))
        was = _below(self._location(old), stayed if before is None else self._location(before))
        if was not in SEARCHED_FOLDERS:
            return False
        kind = kind_of(posixpath.basename(old))
        return stayed not in (None, now) or _below(self._location(path), now) not in (was, kind)

    def _old_home(self, path: str) -> str | None:
        above = ("" if p.name == "" else p.as_posix() for p in PurePosixPath(path).parents)
        return next((directory for directory in above if directory in self._old), None)

    def _location(self, path: str) -> str:
        return (self._root / path).as_posix()

    def _exists(self, path: str) -> bool:
        return os.path.lexists(self._root / path)


def _destination(manifest: str) -> str | None:
    """What `HOME/packs/ID/pack.yaml` becomes, also if only one of its two names has changed."""
    parts = manifest.split("/")
    is_in_place = parts[-3:-2] in (["packs"], ["trailmaps"])
    return "/".join([*parts[:-3], "trailmaps", parts[-2], TRAILMAP]) if is_in_place else None


def _below(location: str, home: str | None) -> str | None:
    """The first directory on the way from a trailmap to a file."""
    return home and posixpath.relpath(location, home).partition("/")[0]
