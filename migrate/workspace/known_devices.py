"""Find the devices that have a file or a key anywhere in the work tree.

The answer must be the same for any PATH, and before, during and after a conversion. Collapsing
`ios-iphone` and `ios-ipad` into `ios` erases both names, so a file that gave way to a `trail.yaml`
still counts for as long as git remembers it.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from migrate.conversion import MANIFESTS, KnownDevices, Options, kind_of
from migrate.findings import Refusal
from migrate.lineage import PLATFORMS, TRAIL_SUFFIX, UNIFIED_NAME
from migrate.model.pack import PACKS, Pack
from migrate.settings.file_options import FileOptions
from migrate.workspace import git
from migrate.workspace.files import is_sidecar, read_content
from migrate.workspace.paths import path_from
from migrate.workspace.scan import list_visible_files
from migrate.workspace.tool_files import find_workspace

_SUFFIXES = (".yaml", ".gradle", ".gradle.kts")
_RECENT_COMMITS = 500  # a migration's commits are among these; all of history would take minutes
_STATED_PLATFORM = re.compile(r"""platform["']?:[ \t]*["']?([\w.+-]+)""")
# The `assets` folder of one of Android's own source sets. A web app has `src/app/assets`.
_DEFAULT_ASSETS = re.compile(r"/src/(?:android\w*Test\w*|main|debug|release)/assets/")


class SearchedFiles(Protocol):
    """The files in which devices are sought. Paths are POSIX, and relative to the root."""

    def list_present(self) -> Iterable[str]:
        """Return at least the YAML files and the build scripts that are not ignored."""

    def list_deleted(self) -> Iterable[str]:
        """Return the trail files that have been deleted of late."""

    def read(self, path: str) -> bytes:
        """Return a file's bytes, or none if it cannot be read."""


class DeviceSearch(KnownDevices):
    """Searches the files at the first question. It can be sent to a worker."""

    options_for: FileOptions  # set once that is built, since its options refer to this search

    def __init__(self, files: SearchedFiles, root: str) -> None:
        self._files = files
        self._root = root
        self._former: list[str] = []

    def add_former_files(self, paths: Iterable[str]) -> None:
        self._former += [path for path in paths if path.endswith(TRAIL_SUFFIX)]

    def list_on(self, platform: str) -> list[str]:
        return sorted(self._by_platform[platform] - {platform})

    def has_platform(self, platform: str) -> bool:
        return bool(self._by_platform[platform])

    def is_android_asset(self, path: str) -> bool:
        if _DEFAULT_ASSETS.search(posixpath.join(self._root, path)):
            return True
        return path.startswith(self._asset_folders)

    def list_pack_directories(self) -> list[str]:
        return self._pack_directories

    @cached_property
    def _pack_directories(self) -> list[str]:
        directories = []
        for path in self._present:
            pack = Pack(path)
            if posixpath.basename(path) in MANIFESTS and pack.is_in_place:
                name = posixpath.basename(pack.directory)
                directories.append(posixpath.join(pack.home, PACKS, name))
        return directories

    @cached_property
    def _present(self) -> list[str]:
        return sorted(set(self._files.list_present()))

    @cached_property
    def _asset_folders(self) -> tuple[str, ...]:
        from migrate.workspace.gradle import find_asset_folders

        folders = find_asset_folders(self._present, self._read_text)
        return tuple(posixpath.join(folder, "") for folder in folders)

    @cached_property
    def _by_platform(self) -> dict[str, set[str]]:
        """Each platform's classifiers that are in use, the bare platform among them."""
        by_platform: dict[str, set[str]] = {platform: set() for platform in PLATFORMS}
        lineage = self.options_for("").lineage
        for classifier in self._find_classifiers():
            if platform := lineage.platform(classifier):
                by_platform[platform].add(classifier)
        return by_platform

    def _find_classifiers(self) -> set[str]:
        """Return the classifiers in the files' names, and those inside the other files."""
        from migrate.model.bundle import Names

        names = Names(self.options_for.build_without_trailmap)
        tests = list(filter(self._is_test, self._present))
        found = set()
        unnamed = []
        for path in tests:
            classifier = names.classifier(path) if path.endswith(TRAIL_SUFFIX) else None
            if classifier:
                found.add(classifier)
            else:
                unnamed.append(path)
        for path in filter(self._is_test, [*self._list_merged(tests), *self._former]):
            if classifier := names.classifier(path):
                found.add(classifier)
        # These come last: the more classifiers are known, the fewer files need to be parsed.
        for path in unnamed:
            found |= self._read_classifiers(path, found)
        return found

    def _is_test(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return (
            bool(kind_of(name)) and not is_sidecar(name) and not self.options_for.is_excluded(path)
        )

    def _list_merged(self, tests: Sequence[str]) -> list[str]:
        """Return the deleted files in whose place there is a trail.yaml.

        Any other deleted file may be of a device that the team has given up.
        """
        unified = set()
        for path in tests:
            directory, _, name = path.rpartition("/")
            if name == UNIFIED_NAME:
                unified.add(directory)
        if not unified:
            return []
        return [path for path in self._files.list_deleted() if posixpath.dirname(path) in unified]

    def _read_classifiers(self, path: str, known: set[str]) -> set[str]:
        """Return a file's classifiers. It is parsed only if it may have one that is not `known`."""
        text = self._read_text(path)
        options = self.options_for.build_without_trailmap(path)
        candidates = {name.lower() for name in _STATED_PLATFORM.findall(text)}
        candidates.update(posixpath.basename(path).split(".")[1:-2])  # cart.ios.waypoint.yaml
        candidates.update(options.platforms)
        for family in (*PLATFORMS, *options.lineage.parents):
            if family in text:
                candidates.update(_find_possible_keys(text, family, known))
        may_have_new_device = any(map(options.lineage.platform, candidates - known))
        if not may_have_new_device:
            return set()
        try:
            return _parse_classifiers(path, self._files.read(path), self.options_for(path))
        except Refusal:
            return set()  # Trailblaze cannot load it either

    def _read_text(self, path: str) -> str:
        return self._files.read(path).decode(errors="replace").removeprefix("\ufeff")


def _find_possible_keys(text: str, family: str, known: Container[str]) -> Iterator[str]:
    """Yield the family's names, but for the `known` ones, that stand where a key could."""
    from migrate.source import line_start

    # A pattern that starts with plain text is found many times faster than any other.
    for found in re.finditer(rf"""({re.escape(family)}(?:-[\w.+-]+)?)["']?[ \t]*:""", text):
        if found[1] in known:
            continue
        before = text[line_start(text, found.start()) : found.start()].rstrip("\"' \t")
        # A key starts its line, or is in a flow mapping such as `{android: [], ios: []}`.
        if not before or before.endswith(("{", ",")):
            yield found[1]


def _parse_classifiers(path: str, content: bytes, options: Options) -> set[str]:
    """Return the keys that a file has or, if it is legacy, that it gets when it is converted."""
    from migrate.model.keyed import read_keyed_file
    from migrate.model.platform import flat_platforms, trail_platforms
    from migrate.model.reader import read_trail
    from migrate.source import read

    document = read(path, content)
    if kind_of(document.name) != "trails":
        keyed = read_keyed_file(document)
        if keyed.is_legacy:
            return {*keyed.bodies, *flat_platforms(document, options)}
        return set(keyed.bodies)
    trail = read_trail(document)
    if trail.format == "legacy":
        return set(trail_platforms(trail, options))
    return trail.classifiers.difference(trail.set_ups)


class WorkTreeFiles(NamedTuple):
    """The files of the work trees that hold some directories. Outside git, of their workspaces."""

    root: Path
    directories: tuple[Path, ...]
    tracked_only: bool

    def list_present(self) -> list[str]:
        paths = []
        for top in set(map(find_workspace, self.directories)):
            listed = list_visible_files(top, tracked_only=self.tracked_only)
            wanted = [path for path in listed if path.endswith(_SUFFIXES)]
            paths += self._spell_from_root(top, wanted)
        return paths

    def list_deleted(self) -> list[str]:
        paths = []
        for top in set(map(git.find_work_tree, self.directories)):
            if top and git.find_head(top):
                with suppress(git.GitError):
                    paths += self._spell_from_root(top, _list_deleted_trails(top))
        return paths

    def read(self, path: str) -> bytes:
        content = read_content(self.root, path)
        return content if isinstance(content, bytes) else b""

    def _spell_from_root(self, top: Path, paths: Iterable[str]) -> list[str]:
        if top == self.root:
            return list(paths)
        return [path_from(self.root, top / path) for path in paths]


def _list_deleted_trails(top: Path) -> list[str]:
    """Return the trail files that the index or a recent commit deletes. Raises GitError."""
    deletions = ["-z", "--name-only", "--no-renames", "--diff-filter=D"]
    trails = ["--", f"*{TRAIL_SUFFIX}"]
    paths = git.query(top, ["diff-index", "--cached", *deletions, "HEAD", *trails])
    commits = git.run(top, ["rev-list", f"--max-count={_RECENT_COMMITS}", "HEAD", "--"]).split()
    log = ["log", "--no-walk", "--format=", "--no-show-signature", "--no-follow"]
    return paths + git.query(top, [*log, *deletions, *commits, *trails])


class FilesInMemory(NamedTuple):
    """Texts that stand for a whole work tree."""

    contents: Mapping[str, bytes]

    def list_present(self) -> Iterable[str]:
        return self.contents.keys()

    def list_deleted(self) -> list[str]:
        return []

    def read(self, path: str) -> bytes:
        return self.contents[path]
