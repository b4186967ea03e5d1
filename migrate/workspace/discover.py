"""Finding the files that a run is about."""

from __future__ import annotations

import os
import posixpath
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from migrate.conversion import KINDS, MANIFESTS, Kind, kind_of
from migrate.findings import Finding, finding
from migrate.model.pack import PACKS, is_layout
from migrate.settings.file_options import FileOptions
from migrate.settings.load import Settings, UsageError
from migrate.workspace.files import io_failure, is_sidecar, is_temporary, read_content
from migrate.workspace.git import composed, tracked_though_covered, work_tree
from migrate.workspace.names import Speller, working_directory
from migrate.workspace.own_tools import own_tools
from migrate.workspace.repositories import left_alone, tracked_around
from migrate.workspace.scan import Scanner, scan
from migrate.workspace.scan import relative as relative

PathLike = str | os.PathLike[str]


class Selection(NamedTuple):
    """What the PATHs select. Paths in `str` are POSIX, relative to `root`, and sorted."""

    root: Path
    directories: tuple[Path, ...]  # the outermost of the PATHs; for a file, its directory
    walked: tuple[Path, ...]  # the PATHs that are directories
    files: Mapping[Kind, tuple[str, ...]]
    options_for: FileOptions
    neighbours: tuple[str, ...]  # trail files beside a named one, which may be in its bundle
    excluded: tuple[str, ...]  # trail files that are ignored or excluded, in a visited directory
    temporaries: tuple[str, ...]  # the temporary files of a killed run
    findings: tuple[Finding, ...]  # directories that could not be read, and other repositories
    scanner: Scanner
    layout: tuple[str, ...] = ()  # the manifests, settings and tool files of the workspace

    def ignores(self, path: str) -> bool:
        """Whether a file, which need not exist, is ignored."""
        return self.scanner.would_ignore(self.root / path)

    def read(self, path: str) -> bytes | Finding:
        return read_content(self.root, path)

    @property
    def search(self) -> tuple[Path, ...]:
        """Where other files may point at the selected ones."""
        outer = (self.root,) if work_tree(self.root) else self.directories
        # A walk enters a repository only from within, so each one that a PATH names is a start.
        inner = (top for top in self.scanner.tops if any(map(top.is_relative_to, outer)))
        return tuple(sorted({*outer, *inner}))


def locate(paths: Iterable[PathLike], *, must_exist: bool = True) -> list[Path]:
    """The PATHs made absolute, spelled as stored, with no link in their directories.

    No PATH means `.`.
    """
    places, spelled = [], Speller()
    for path in _expanded(paths) or ["."]:
        if must_exist and not os.path.lexists(path):
            raise UsageError(f"{os.fspath(path)!r} does not exist")
        directory, name = (path, "") if os.path.isdir(path) else os.path.split(path)
        places.append(spelled(Path(os.path.realpath(directory), name)))
        if ".git" in places[-1].parts:
            raise UsageError(f"{os.fspath(path)!r} is inside .git")
    return list(dict.fromkeys(places))


def _expanded(paths: Iterable[PathLike]) -> list[PathLike]:
    """The paths with their wildcards expanded on Windows, where the shell does not do it."""
    if sys.platform == "win32":
        from glob import glob

        def matches(path: PathLike) -> Sequence[PathLike]:
            return [] if os.path.lexists(path) else sorted(glob(os.fspath(path), recursive=True))

        paths = [found for path in paths for found in matches(path) or [path]]
    return list(paths)


def remaining(places: Iterable[Path]) -> list[Path]:
    """Each place or, if it is gone, the nearest directory above it."""
    return [next(filter(os.path.lexists, (place, *place.parents))) for place in places]


def common_directory(places: Iterable[Path]) -> Path:
    return Path(os.path.commonpath([_directory_of(place) for place in places]))


def root_of(places: Sequence[Path]) -> Path:
    """The git root, else the working directory if it holds all PATHs, else their directory."""
    common, here = common_directory(places), working_directory()
    return work_tree(common) or (here if common.is_relative_to(here) else common)


def discover(paths: Iterable[PathLike], settings: Settings, out: Path | None = None) -> Selection:
    """Walk the PATHs. A PATH overrides `.gitignore`, but not `--exclude`. `out` is left out."""
    places = locate(paths)
    root = root_of(places)
    walked = [place for place in places if place.is_dir()]
    named = {str(place) for place in places if not place.is_dir() and kind_of(place.name)}
    manifests = {str(place) for place in places if not place.is_dir() and place.name in MANIFESTS}
    if not walked and not named and not manifests:
        raise UsageError(f"{places[0].name!r} is no trail, shortcut, trailhead or waypoint file")
    bases, tools = [working_directory(), *walked], own_tools(map(_directory_of, places))
    options_for = FileOptions(settings, root, bases, _trailmap_bytes, tools)
    kinds = settings.kinds
    selected: set[str] = set()
    neighbours: set[str] = set()
    excluded: set[str] = set()
    temporaries: set[str] = set()
    findings: set[Finding] = set()
    layout: set[str] = set()

    def unreadable(directory: str, error: OSError) -> None:
        path = relative(directory, root) or "."
        if not options_for.excluded(path + "/"):
            findings.add(io_failure("read the directory", path, error))

    starts = [(place, True) for place in walked]
    starts += [(place, False) for place in {Path(file).parent for file in named | manifests}]
    scanner = Scanner(start for start, _ in starts)
    out = out and Speller()(out)
    tracked = tracked_around(map(_directory_of, places)) if settings.tracked_only else None
    for start, deep in starts:
        # An output directory that holds the PATH cannot be left out.
        skipped = (str(out),) if out and not start.is_relative_to(out) else ()
        for entry, ignored in scanner.entries(start, deep, skipped, unreadable):
            kind, path = kind_of(entry.name), relative(entry.path, root)
            if is_temporary(entry.name):
                temporaries.add(path)
                continue
            if tracked is not None and composed(entry.path) not in tracked:
                continue
            if entry.path in manifests or (deep and not ignored):
                layout.update(filterfalse(options_for.excluded, _layout_at(entry, path)))
            if kind in kinds and not (entry.is_symlink() and os.path.isdir(entry)):
                wanted = entry.path in named or (deep and not ignored)
                barred = options_for.excluded(path) or (ignored and not wanted)
                if wanted and not barred:
                    selected.add(path)
                elif kind == "trails":
                    (excluded if barred else neighbours).add(path)
    findings.update(left_alone(scanner, root, options_for))

    return Selection(
        root=root,
        directories=_outermost(map(_directory_of, places)),
        walked=tuple(walked),
        files=by_kind(selected),
        options_for=options_for,
        neighbours=tuple(sorted(neighbours - selected)),
        excluded=tuple(sorted(excluded - selected)),
        temporaries=tuple(sorted(temporaries)),
        findings=tuple(sorted(findings)),
        scanner=scanner,
        layout=tuple(sorted(layout)),
    )


def passed_over(
    selection: Selection, kinds: Sequence[Kind], out: Path | None = None
) -> Iterator[Finding]:
    """The tracked files below the PATHs that the walk left out for an ignore rule."""
    message = (
        "Git tracks this file, but an ignore rule covers it, so it is passed over. "
        "Remove the rule, name the file as a PATH, or leave it out with --exclude."
    )
    spelled = Speller()
    for top in filter(None, set(map(work_tree, selection.walked))):
        tracked = by_kind(tracked_though_covered(top))
        for kind in kinds:
            selected = set(selection.files[kind])
            for place in (spelled(top / path) for path in tracked[kind]):
                path, above = relative(str(place), selection.root), set(place.parents)
                is_wanted = out not in above and not above.isdisjoint(selection.walked)
                is_left = path not in selected and not selection.options_for.excluded(path)
                if is_wanted and is_left and os.path.lexists(place):
                    yield selection.options_for.marked(finding("ignored-file", path, 1, message))


def by_kind(paths: Iterable[str]) -> dict[Kind, tuple[str, ...]]:
    files: dict[Kind | None, list[str]] = {}
    for path in sorted(paths):
        if not is_sidecar(name := posixpath.basename(path)):
            files.setdefault(kind_of(name), []).append(path)
    return {kind: tuple(files.get(kind, ())) for kind in KINDS}


def walk(root: Path, directories: Iterable[Path]) -> Iterator[str]:
    """The path from `root` of each regular file that git does not ignore, or link to one."""
    for entry, ignored in scan(directories):
        is_file = os.path.isfile(entry) if entry.is_symlink() else entry.is_file()
        if is_file and not ignored and not is_temporary(entry.name):
            yield relative(entry.path, root)


def _layout_at(entry: os.DirEntry[str], path: str) -> list[str]:
    """The entry if it is part of the layout, or the manifest of a pack that it links to."""
    if entry.is_symlink() and path.split("/")[-2:-1] == [PACKS]:
        return [f"{path}/{name}" for name in MANIFESTS if os.path.isfile(f"{entry.path}/{name}")]
    return [path] if is_layout(path) else []


def _directory_of(place: Path) -> Path:
    return place if place.is_dir() else place.parent


def _outermost(directories: Iterable[Path]) -> tuple[Path, ...]:
    given = set(directories)
    return tuple(sorted(place for place in given if given.isdisjoint(place.parents)))


def _trailmap_bytes(location: str) -> bytes | None:
    if not os.path.isfile(location):
        return None
    content = read_content(*os.path.split(location))
    return content if isinstance(content, bytes) else b""
