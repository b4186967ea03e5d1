"""Find the files that a run is about."""

from __future__ import annotations

import os
import posixpath
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from migrate.conversion import KINDS, MANIFESTS, Kind, kind_of
from migrate.findings import Finding, finding
from migrate.model.own_tools import OwnTools, may_define_tools
from migrate.model.pack import PACKS, is_layout
from migrate.settings.file_options import FileOptions
from migrate.settings.load import UsageError
from migrate.settings.table import Settings
from migrate.workspace import git
from migrate.workspace.base import DiskBase, MemoryBase, TreeBase
from migrate.workspace.files import (
    get_content,
    is_sidecar,
    is_temporary,
    read_content,
    report_io_failure,
)
from migrate.workspace.ignore import list_tracked_though_covered
from migrate.workspace.known_devices import DeviceSearch, FilesInMemory, WorkTreeFiles
from migrate.workspace.paths import Speller, find_working_directory, make_relative, to_nfc
from migrate.workspace.scan import DirectoryWalker
from migrate.workspace.tool_files import find_own_tools

PathLike = str | os.PathLike[str]


class Selection(NamedTuple):
    """What the PATHs select. Paths in `str` are POSIX, relative to `root`, and sorted."""

    root: Path
    base: TreeBase
    directories: tuple[Path, ...]  # the outermost of the PATHs; for a file, its directory
    walked: tuple[Path, ...]  # the PATHs that are directories
    search: tuple[Path, ...]  # where other files may point at the selected ones
    options_for: FileOptions
    files: Mapping[Kind, tuple[str, ...]]
    layout: tuple[str, ...]  # the manifests, settings and tool files of the workspace
    excluded: tuple[str, ...]  # trail files that are ignored or excluded, in a visited directory
    neighbours: tuple[str, ...] = ()  # trail files beside a named one, which may be in its bundle
    temporaries: tuple[str, ...] = ()  # the temporary files of a killed run
    findings: tuple[Finding, ...] = ()  # directories that could not be read, other repositories

    @property
    def paths(self) -> list[str]:
        """The selected files of all kinds."""
        paths: list[str] = []
        for files in self.files.values():
            paths += files
        return paths

    def read(self, path: str) -> bytes | Finding:
        return get_content(self.base.read(path))


def locate(paths: Iterable[PathLike], *, must_exist: bool = True) -> list[Path]:
    """Return the PATHs absolute, spelled as stored, and with no link in their directories.

    No PATH means `.`.
    """
    places = []
    speller = Speller()
    for path in _expand_wildcards(paths) or ["."]:
        if must_exist and not os.path.lexists(path):
            raise UsageError(f"{os.fspath(path)!r} does not exist")
        if os.path.isdir(path):
            place = Path(os.path.realpath(path))
        else:
            directory, name = os.path.split(path)
            place = Path(os.path.realpath(directory), name)
        place = speller.spell(place)
        if ".git" in place.parts:
            raise UsageError(f"{os.fspath(path)!r} is inside .git")
        places.append(place)
    return list(dict.fromkeys(places))


def _expand_wildcards(paths: Iterable[PathLike]) -> list[PathLike]:
    """Return the paths with their wildcards expanded on Windows, where the shell does not do it."""
    expanded: list[PathLike] = []
    for path in paths:
        matches: list[str] = []
        if sys.platform == "win32" and not os.path.lexists(path):
            from glob import glob

            matches = sorted(glob(os.fspath(path), recursive=True))
        expanded += matches or [path]
    return expanded


def find_existing(places: Iterable[Path]) -> list[Path]:
    """Return each place or, if it is gone, the nearest directory above it."""
    nearest = []
    for place in places:
        while not os.path.lexists(place) and place != place.parent:
            place = place.parent
        nearest.append(place)
    return nearest


def find_common_directory(places: Iterable[Path]) -> Path:
    """Return the deepest directory that is, or holds, each of the places."""
    return Path(os.path.commonpath([_find_directory(place) for place in places]))


def group_by_kind(paths: Iterable[str]) -> dict[Kind, tuple[str, ...]]:
    """Return the trails, shortcuts, trailheads and waypoints among the paths, sorted."""
    files: dict[Kind | None, list[str]] = defaultdict(list)
    for path in sorted(paths):
        name = posixpath.basename(path)
        if not is_sidecar(name):
            files[kind_of(name)].append(path)
    return {kind: tuple(files[kind]) for kind in KINDS}


def discover(
    paths: Iterable[PathLike],
    settings: Settings,
    out: Path | None = None,
    tool_places: Sequence[Path] = (),
) -> Selection:
    """Walk the PATHs. A PATH overrides `.gitignore`, but not `--exclude`. `out` is left out.

    The team's own tools are those of the PATHs' repositories, and of those at `tool_places`.
    """
    return _Discovery(locate(paths), settings, tool_places).run(out)


def select_contents(contents: Mapping[str, bytes], settings: Settings) -> Selection:
    """Select among files in memory, as `discover` does in a directory. No disk is read."""

    def read_tool_files() -> dict[str, bytes]:
        return {path: content for path, content in contents.items() if may_define_tools(path)}

    by_location = {posixpath.join("/", path): content for path, content in contents.items()}
    own_tools = OwnTools(read_tool_files)
    devices = DeviceSearch(FilesInMemory(contents), "/")
    options_for = FileOptions(settings, PurePosixPath("/"), (), by_location.get, own_tools, devices)
    devices.options_for = options_for
    excluded = set(filter(options_for.is_excluded, contents))
    included = contents.keys() - excluded
    wanted = [path for path in included if kind_of(posixpath.basename(path)) in settings.kinds]
    root = Path("/")
    return Selection(
        root=root,
        base=MemoryBase(contents),
        directories=(root,),
        walked=(root,),
        search=(root,),
        options_for=options_for,
        files=group_by_kind(wanted),
        layout=tuple(sorted(filter(is_layout, included))),
        excluded=group_by_kind(excluded)["trails"],
    )


class _Discovery:
    """One walk over the PATHs, which sorts each file that it meets."""

    def __init__(
        self, places: Sequence[Path], settings: Settings, tool_places: Sequence[Path]
    ) -> None:
        self._walked: list[Path] = []
        self._named: set[str] = set()  # the PATHs that are files for Trailblaze
        for place in places:
            if place.is_dir():
                self._walked.append(place)
            elif kind_of(place.name) or place.name in MANIFESTS:
                self._named.add(str(place))
        if not self._walked and not self._named:
            name = places[0].name
            raise UsageError(f"{name!r} is no trail, shortcut, trailhead or waypoint file")
        self._root = find_root(places)
        self._directories = list(dict.fromkeys(map(_find_directory, places)))
        self._kinds = settings.kinds
        work_tree = WorkTreeFiles(self._root, tuple(self._directories), settings.tracked_only)
        devices = DeviceSearch(work_tree, self._root.as_posix())
        self._options_for = FileOptions(
            settings,
            self._root,
            [find_working_directory(), *self._walked],
            _read_if_present,
            find_own_tools([*self._directories, *tool_places]),
            devices,
        )
        devices.options_for = self._options_for
        self._tracked = _list_tracked(self._directories) if settings.tracked_only else None
        self._selected: set[str] = set()
        self._neighbours: set[str] = set()
        self._excluded: set[str] = set()
        self._layout: set[str] = set()
        self._temporaries: set[str] = set()
        self._findings: set[Finding] = set()

    def run(self, out: Path | None) -> Selection:
        beside_named = {Path(file).parent for file in self._named}
        walker = DirectoryWalker([*self._walked, *beside_named])
        if out:
            out = Speller().spell(out)
        for start in self._walked:
            self._walk(walker, start, out, deep=True)
        for start in beside_named:
            self._walk(walker, start, out, deep=False)
        self._report_other_repositories(walker)
        outermost = _keep_outermost(self._directories)
        return Selection(
            root=self._root,
            base=DiskBase(self._root, frozenset(self._directories)),
            directories=outermost,
            walked=tuple(self._walked),
            search=self._find_search_directories(outermost, walker),
            options_for=self._options_for,
            files=group_by_kind(self._selected),
            layout=tuple(sorted(self._layout)),
            excluded=tuple(sorted(self._excluded - self._selected)),
            neighbours=tuple(sorted(self._neighbours - self._selected)),
            temporaries=tuple(sorted(self._temporaries)),
            findings=tuple(sorted(self._findings)),
        )

    def _walk(self, walker: DirectoryWalker, start: Path, out: Path | None, *, deep: bool) -> None:
        """Sort the files below `start` or, unless `deep`, only those beside a named file."""
        skipped = []
        # An output directory that holds the PATH cannot be left out.
        if out and not start.is_relative_to(out):
            skipped.append(str(out))
        entries = walker.walk(
            start, deep=deep, skipped=skipped, on_unreadable=self._report_unreadable
        )
        for entry, is_ignored in entries:
            path = make_relative(entry.path, self._root)
            if is_temporary(entry.name):
                self._temporaries.add(path)
            elif self._tracked is None or to_nfc(entry.path) in self._tracked:
                is_walked = deep and not is_ignored
                is_named = entry.path in self._named
                if is_walked or (is_named and entry.name in MANIFESTS):
                    self._note_layout(entry, path)
                self._note_test(entry, path, is_wanted=is_walked or is_named, is_ignored=is_ignored)

    def _note_layout(self, entry: os.DirEntry[str], path: str) -> None:
        """Note an entry that is part of the layout, or the manifest of a pack that it links to."""
        found = []
        if entry.is_symlink() and posixpath.basename(posixpath.dirname(path)) == PACKS:
            for name in MANIFESTS:
                if os.path.isfile(f"{entry.path}/{name}"):
                    found.append(f"{path}/{name}")
        elif is_layout(path):
            found.append(path)
        for file in found:
            if not self._options_for.is_excluded(file):
                self._layout.add(file)

    def _note_test(
        self, entry: os.DirEntry[str], path: str, *, is_wanted: bool, is_ignored: bool
    ) -> None:
        """Note a test as selected. A trail that is not is noted too, as it may be in a bundle."""
        kind = kind_of(entry.name)
        if kind not in self._kinds or (entry.is_symlink() and os.path.isdir(entry)):
            return
        is_excluded = self._options_for.is_excluded(path) or (is_ignored and not is_wanted)
        if is_wanted and not is_excluded:
            self._selected.add(path)
        elif kind == "trails" and is_excluded:
            self._excluded.add(path)
        elif kind == "trails":
            self._neighbours.add(path)

    def _report_unreadable(self, directory: str, error: OSError) -> None:
        path = make_relative(directory, self._root) or "."
        if not self._options_for.is_excluded(path + "/"):
            self._findings.add(report_io_failure("read the directory", path, error))

    def _report_other_repositories(self, walker: DirectoryWalker) -> None:
        message = (
            "This is another git repository, so its files are left alone. "
            "Run the command with it as the PATH, or leave it out with --exclude."
        )
        for repository in set(map(Path, walker.repositories)) - walker.tops:
            path = make_relative(str(repository), self._root)
            if not self._options_for.is_excluded(path + "/") and _has_tests(repository):
                found = finding("nested-repository", path, 1, message)
                self._findings.add(self._options_for.mark_accepted(found))

    def _find_search_directories(
        self, outermost: Sequence[Path], walker: DirectoryWalker
    ) -> tuple[Path, ...]:
        """Return where other files may name the selected ones: the work trees, else the PATHs."""
        outer = [self._root] if git.find_work_tree(self._root) else outermost
        # A walk enters a repository only from within, so each one that a PATH names is a start.
        inner = [top for top in walker.tops if any(map(top.is_relative_to, outer))]
        return tuple(sorted({*outer, *inner}))


def report_passed_over(
    selection: Selection, kinds: Sequence[Kind], out: Path | None = None
) -> Iterator[Finding]:
    """Yield a finding for each tracked file that the walk left out for an ignore rule."""
    if not selection.base.is_on_disk:
        return
    message = (
        "Git tracks this file, but an ignore rule covers it, so it is passed over. "
        "Remove the rule, name the file as a PATH, or leave it out with --exclude."
    )
    selected = set(selection.paths)
    for place in _list_covered_tests(selection.walked, kinds):
        path = make_relative(str(place), selection.root)
        above = set(place.parents)
        is_wanted = out not in above and not above.isdisjoint(selection.walked)
        is_left_out = path not in selected and not selection.options_for.is_excluded(path)
        if is_wanted and is_left_out and os.path.lexists(place):
            yield selection.options_for.overrule(finding("ignored-file", path, 1, message))


def _list_covered_tests(directories: Iterable[Path], kinds: Sequence[Kind]) -> Iterator[Path]:
    """Yield the tests in and between the directories that are tracked, and covered by a rule."""
    by_top = defaultdict(list)
    for directory in directories:
        if top := git.find_work_tree(directory):
            by_top[top].append(directory)
    speller = Speller()
    for top, own in by_top.items():
        common = make_relative(os.path.commonpath(own), top)
        tracked = group_by_kind(list_tracked_though_covered(top, common))
        for kind in kinds:
            for path in tracked[kind]:
                yield speller.spell(top / path)


def find_root(places: Sequence[Path]) -> Path:
    """Return the git root, else the working directory if it holds the PATHs, else theirs."""
    common = find_common_directory(places)
    top = git.find_work_tree(common)
    if top is not None:
        return top
    here = find_working_directory()
    return here if common.is_relative_to(here) else common


def _list_tracked(directories: Iterable[Path]) -> set[str]:
    """Return the locations, in NFC, of the files that git tracks in the directories' work trees."""
    tops = set()
    for directory in directories:
        top = git.find_work_tree(directory)
        if top is None:
            raise UsageError(f"--tracked-only needs git, and {directory} is not in a repository")
        tops.add(top)
    tracked: set[str] = set()
    for top in tops:
        prefix = os.path.join(top, "")  # joining a `Path` for each file is many times slower
        for path in git.list_files(top, "--cached"):
            tracked.add(to_nfc(prefix + path.replace("/", os.sep)))
    return tracked


def _has_tests(repository: Path) -> bool:
    """Return whether a repository, or one inside it, has files for Trailblaze."""
    walker = DirectoryWalker([repository])
    for entry, is_ignored in walker.walk(repository):
        if not is_ignored and (kind_of(entry.name) or entry.name in MANIFESTS):
            return True
    return any(_has_tests(Path(inner)) for inner in walker.repositories)


def _find_directory(place: Path) -> Path:
    return place if place.is_dir() else place.parent


def _keep_outermost(directories: Iterable[Path]) -> tuple[Path, ...]:
    given = set(directories)
    return tuple(sorted(directory for directory in given if given.isdisjoint(directory.parents)))


def _read_if_present(location: str) -> bytes | None:
    """Return a file's bytes, None if there is no such file, or b"" if it cannot be read."""
    if not os.path.isfile(location):
        return None
    content = read_content(*os.path.split(location))
    return content if isinstance(content, bytes) else b""
