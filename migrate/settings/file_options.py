"""The settings as they apply to each file, with every glob and trailmap resolved."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import PurePath
from typing import Any

from migrate.conversion import PACK, TRAILMAP, KnownDevices, Options
from migrate.findings import Finding
from migrate.model.pack import has_target, is_pack, read_platforms
from migrate.settings.globs import EVERYWHERE, Globs
from migrate.settings.table import DECLARATIONS, Settings
from migrate.settings.values import ValueForGlob


class FileOptions:
    """Gives the `Options` of each file. It is an `OptionsFor` that can be sent to a worker.

    `read` takes an absolute POSIX path, and returns None if there is no such file.
    """

    def __init__(
        self,
        settings: Settings,
        root: PurePath,
        bases: Sequence[PurePath],
        read: Callable[[str], bytes | None],
        own_tools: Mapping[str, str],
        known: KnownDevices,
    ) -> None:
        self.known = known
        self.read = read
        self.is_excluded = Globs(settings.exclude, root, bases)
        self._named = Globs(settings.named, root, bases)
        self._platforms = _ValuesByGlob(settings.platform, root, bases)
        self._accepted_codes = _ValuesByGlob(settings.accept, root, bases)
        self._root = root.as_posix()
        self._common = replace(_build_common_options(settings, own_tools), known=known)

        self._options_by_path: dict[str, Options] = {}
        self._trailmap_by_directory: dict[str, str | None] = {}
        self._platforms_by_trailmap: dict[str, tuple[str, ...]] = {}
        # Thousands of files have only a few distinct options between them.
        self._distinct_options: dict[object, Options] = {}

    def __call__(self, path: str) -> Options:
        """Return the options of a file, whose path is relative to the root."""
        if path not in self._options_by_path:
            self._options_by_path[path] = self._build(path, self.find_trailmap(path))
        return self._options_by_path[path]

    def build_without_trailmap(self, path: str) -> Options:
        """Return what the settings alone say about a file, which takes no look at the disk."""
        return self._build(path, None)

    def _build(self, path: str, trailmap: str | None) -> Options:
        platforms = self._platforms.match_first_glob(path)
        in_android_tests = "/src/androidTest/" in f"{self._root}/{path}"
        accept = frozenset(self._accepted_codes.match(path))
        named = self._named(path)

        key = (platforms, in_android_tests, accept, named, trailmap)
        if key not in self._distinct_options:
            self._distinct_options[key] = replace(
                self._common,
                platforms=platforms,
                in_android_tests=in_android_tests,
                accept=accept,
                named=named,
                trailmap_platforms=self._read_platforms(trailmap),
                in_trailmap=trailmap is not None,
                trailmap_has_target=self._has_target(trailmap),
            )
        return self._distinct_options[key]

    def find_trailmap(self, path: str) -> str | None:
        """Return the absolute path of the nearest `trailmap.yaml` or `pack.yaml` above a file."""
        return self._search_upward(posixpath.dirname(posixpath.join(self._root, path)))

    def mark_accepted(self, found: Finding, sources: Iterable[str] = ()) -> Finding:
        """Return the finding, accepted if it is a warning that `--accept` names.

        The glob of `--accept` may match the finding's own file, or any of its unit's `sources`.
        """
        if found.severity == "warning":
            for path in (found.path, *sources):
                if found.code in self._accepted_codes.match(path):
                    return replace(found, accepted=True)
        return found

    def overrule(self, error: Finding) -> Finding:
        """Return an acceptable error as it is, or as a warning if `--accept` names it."""
        if error.code in self._accepted_codes.match(error.path):
            return replace(error, severity="warning", accepted=True)
        return error

    def _search_upward(self, directory: str) -> str | None:
        """Return the manifest in or above an absolute directory. Each is looked at only once."""
        if directory in self._trailmap_by_directory:
            return self._trailmap_by_directory[directory]
        trailmap = posixpath.join(directory, TRAILMAP)
        pack = posixpath.join(directory, PACK)
        parent = posixpath.dirname(directory)

        manifest = None
        if self.read(trailmap) is not None:
            manifest = trailmap
        elif is_pack(pack, self.read, holds_tests=True):
            manifest = pack
        elif parent != directory:
            manifest = self._search_upward(parent)
        self._trailmap_by_directory[directory] = manifest
        return manifest

    def _has_target(self, trailmap: str | None) -> bool:
        if trailmap is None:
            return False
        return has_target(self.read(trailmap) or b"")

    def _read_platforms(self, trailmap: str | None) -> tuple[str, ...]:
        """Return the platforms that a trailmap's manifest declares."""
        if trailmap is None:
            return ()
        if trailmap not in self._platforms_by_trailmap:
            self._platforms_by_trailmap[trailmap] = read_platforms(self.read(trailmap) or b"")
        return self._platforms_by_trailmap[trailmap]


class _ValuesByGlob:
    """The values of a setting such as `platform`, each for the files that its glob matches."""

    def __init__(
        self, pairs: Iterable[ValueForGlob], root: PurePath, bases: Sequence[PurePath]
    ) -> None:
        self._values: dict[str, list[str]] = {}
        self._matchers: dict[str, Globs] = {}
        for glob, value in pairs:
            self._values.setdefault(glob, []).append(value)
            # A plain `--platform ios` needs no glob library, which is slow to import.
            if glob != EVERYWHERE:
                self._matchers[glob] = Globs([glob], root, bases)

    def match(self, path: str) -> list[str]:
        """Return the values that apply to a file, in the setting's order."""
        matched = []
        for glob, values in self._values.items():
            if self._matches(glob, path):
                matched += values
        return matched

    def match_first_glob(self, path: str) -> tuple[str, ...]:
        """Return the values of the first glob that matches a file."""
        for glob, values in self._values.items():
            if self._matches(glob, path):
                return tuple(values)
        return ()

    def _matches(self, glob: str, path: str) -> bool:
        return glob == EVERYWHERE or self._matchers[glob](path)


def _build_common_options(settings: Settings, own_tools: Mapping[str, str]) -> Options:
    """Return the options that all files share.

    A field of `Options` gets the setting of the same name, unless that depends on a glob.
    """
    common: dict[str, Any] = {}
    for option in fields(Options):
        declaration = DECLARATIONS.get(option.name)
        if declaration is not None and declaration.map_globs is None:
            common[option.name] = getattr(settings, option.name)
    return replace(
        Options(**common),
        lineage=settings.lineage,
        interim_release=settings.pinning.interim_release,
        classifiers=frozenset(settings.classifier),
        keyed_bodies=settings.keys_bodies,
        own_tools=own_tools,
    )
