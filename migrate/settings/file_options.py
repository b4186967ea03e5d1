"""The settings as they apply to each file, with every glob and trailmap resolved."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from migrate.conversion import PACK, TRAILMAP, Options
from migrate.findings import Finding
from migrate.model.pack import is_pack
from migrate.settings.globs import Globs
from migrate.settings.load import Settings
from migrate.settings.values import EVERYWHERE


class FileOptions:
    """An `OptionsFor` that can be sent to a worker. `read` takes an absolute POSIX path."""

    def __init__(
        self,
        settings: Settings,
        root: PurePath,
        bases: Sequence[PurePath],
        read: Callable[[str], bytes | None],
        own_tools: Mapping[str, str],
    ) -> None:
        def paired(pairs: Iterable[tuple[str, str]]) -> list[tuple[Globs | None, str]]:
            return [
                (None if glob == EVERYWHERE else Globs([glob], root, bases), value)
                for glob, value in pairs
            ]

        self.excluded = Globs(settings.exclude, root, bases)
        self._named = Globs(settings.named, root, bases)
        self._platforms = paired(settings.platform)
        self._accept = paired(settings.accept)
        self._root = root.as_posix()
        self.read = read
        self._common = Options(
            lineage=settings.lineage,
            target=settings.target,
            classifiers=frozenset(settings.classifier),
            devices=settings.devices,
            collapse=settings.collapse,
            keyed_bodies=settings.keys_bodies,
            upgrade=settings.upgrade,
            drop_unused=settings.drop_unused,
            same=settings.same,
            apart=settings.apart,
            wording=settings.wording,
            own_tools=own_tools,
        )
        self._trailmaps: dict[str, str | None] = {}
        self._trailmap_platforms: dict[str | None, tuple[str, ...]] = {None: ()}
        self._variants: dict[object, Options] = {}

    def __call__(self, path: str) -> Options:
        platform = next(iter(_matching(self._platforms, path)), None)
        accept = frozenset(_matching(self._accept, path))
        variant = platform, accept, self._named(path), self.trailmap(path)
        if variant not in self._variants:
            self._variants[variant] = replace(
                self._common,
                platform=platform,
                accept=accept,
                named=variant[2],
                trailmap_platforms=self._platforms_of(variant[3]),
            )
        return self._variants[variant]

    def trailmap(self, path: str) -> str | None:
        """The absolute path of the nearest `trailmap.yaml` or `pack.yaml` above a file."""
        return self._nearest(posixpath.dirname(posixpath.join(self._root, path)))

    def marked(self, found: Finding, sources: Iterable[str] = ()) -> Finding:
        """The finding, accepted if it is a warning that `--accept` names for it or its unit."""
        if found.severity == "warning" and self._accept:
            paths = (found.path, *sources)
            if any(found.code in _matching(self._accept, path) for path in paths):
                return replace(found, accepted=True)
        return found

    def _nearest(self, directory: str) -> str | None:
        if directory not in self._trailmaps:
            file, above = posixpath.join(directory, TRAILMAP), posixpath.dirname(directory)
            if self.read(file) is not None:
                self._trailmaps[directory] = file
            elif is_pack(pack := posixpath.join(directory, PACK), self.read, holds_tests=True):
                self._trailmaps[directory] = pack
            else:
                self._trailmaps[directory] = None if above == directory else self._nearest(above)
        return self._trailmaps[directory]

    def _platforms_of(self, trailmap: str | None) -> tuple[str, ...]:
        if trailmap is not None and trailmap not in self._trailmap_platforms:
            from migrate.model.trailmap import platforms_of

            self._trailmap_platforms[trailmap] = platforms_of(self.read(trailmap) or b"")
        return self._trailmap_platforms[trailmap]


def _matching(pairs: Iterable[tuple[Globs | None, str]], path: str) -> list[str]:
    return [value for globs, value in pairs if globs is None or globs(path)]
