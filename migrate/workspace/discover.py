"""Finding the files that a run is about."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from migrate.conversion import KINDS, Kind, kind_of
from migrate.findings import Finding, finding
from migrate.settings.file_options import FileOptions
from migrate.settings.load import Settings, UsageError
from migrate.workspace.files import io_failure, is_sidecar, is_temporary, read_content
from migrate.workspace.git import tracked_though_covered, work_tree
from migrate.workspace.ignore import Rules, is_ignored, rules_above, rules_inside, would_ignore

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
    findings: tuple[Finding, ...]  # directories that could not be read
    ignore_rules: Mapping[str, Rules]  # by the location of each visited directory

    def ignores(self, path: str) -> bool:
        """By the rules that the walk has read, which are not all of git's."""
        return would_ignore(self.ignore_rules, os.path.join(self.root, *path.split("/")))

    def read(self, path: str) -> bytes | Finding:
        return read_content(self.root, path)

    @property
    def search(self) -> tuple[Path, ...]:
        """Where other files may point at the selected ones."""
        return (self.root,) if work_tree(self.root) else self.directories


def locate(paths: Iterable[PathLike], *, must_exist: bool = True) -> list[Path]:
    """The PATHs made absolute, with no link in their directories. No PATH means `.`."""
    places = []
    for path in list(paths) or ["."]:
        if must_exist and not os.path.lexists(path):
            raise UsageError(f"{os.fspath(path)!r} does not exist")
        directory, name = (path, "") if os.path.isdir(path) else os.path.split(path)
        places.append(Path(os.path.realpath(directory), name))
        if ".git" in places[-1].parts:
            raise UsageError(f"{os.fspath(path)!r} is inside .git")
    return list(dict.fromkeys(places))


def remaining(places: Iterable[Path]) -> list[Path]:
    """Each place or, if it is gone, the nearest directory above it."""
    return [next(filter(os.path.lexists, (place, *place.parents))) for place in places]


def common_directory(places: Iterable[Path]) -> Path:
    return Path(os.path.commonpath([_directory_of(place) for place in places]))


def root_of(places: Sequence[Path]) -> Path:
    """The git root, else the working directory if it holds all PATHs, else their directory."""
    common, here = common_directory(places), Path.cwd()
    return work_tree(common) or (here if common.is_relative_to(here) else common)


def discover(paths: Iterable[PathLike], settings: Settings, out: Path | None = None) -> Selection:
    """Walk the PATHs. A PATH overrides `.gitignore`, but not `--exclude`. `out` is left out."""
    places = locate(paths)
    root = root_of(places)
    walked = [place for place in places if place.is_dir()]
    named = {str(place) for place in places if not place.is_dir() and kind_of(place.name)}
    if not walked and not named:
        raise UsageError(f"{places[0].name!r} is no trail, shortcut, trailhead or waypoint file")
    options_for = FileOptions(settings, root, [Path.cwd(), *walked], _trailmap_bytes)
    kinds = settings.kinds
    selected: set[str] = set()
    neighbours: set[str] = set()
    excluded: set[str] = set()
    temporaries: set[str] = set()
    findings: set[Finding] = set()
    rules: dict[str, Rules] = {}

    def unreadable(directory: str, error: OSError) -> None:
        path = relative(directory, root) or "."
        if not options_for.excluded(path + "/"):
            findings.add(io_failure("read the directory", path, error))

    starts = [(place, True) for place in walked]
    starts += [(place, False) for place in {Path(file).parent for file in named}]
    for start, deep in starts:
        # An output directory that holds the PATH cannot be left out.
        skipped = (str(out),) if out and not start.is_relative_to(out) else ()
        for entry, ignored in scan(start, work_tree(start), deep, skipped, unreadable, rules):
            kind, path = kind_of(entry.name), relative(entry.path, root)
            if is_temporary(entry.name):
                temporaries.add(path)
            elif kind in kinds and not (entry.is_symlink() and os.path.isdir(entry)):
                wanted = entry.path in named or (deep and not ignored)
                barred = options_for.excluded(path) or (ignored and not wanted)
                if wanted and not barred:
                    selected.add(path)
                elif kind == "trails":
                    (excluded if barred else neighbours).add(path)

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
        ignore_rules=rules,
    )


def passed_over(
    selection: Selection, kinds: Sequence[Kind], out: Path | None = None
) -> Iterator[Finding]:
    """The tracked files below the PATHs that the walk left out for an ignore rule."""
    if not any(selection.ignore_rules.values()):
        return
    message = (
        "Git tracks this file, but an ignore rule covers it, so it is passed over. "
        "Remove the rule, name the file as a PATH, or leave it out with --exclude."
    )
    for top in filter(None, set(map(work_tree, selection.walked))):
        tracked = by_kind(tracked_though_covered(top))
        for kind in kinds:
            selected = set(selection.files[kind])
            for place in (top / path for path in tracked[kind]):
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
    for directory in directories:
        for entry, ignored in scan(directory, work_tree(root)):
            is_file = os.path.isfile(entry) if entry.is_symlink() else entry.is_file()
            if is_file and not ignored and not is_temporary(entry.name):
                yield relative(entry.path, root)


def scan(
    start: Path,
    top: Path | None,
    deep: bool = True,
    skipped: Sequence[str] = (),
    unreadable: Callable[[str, OSError], None] | None = None,
    rules_in: dict[str, Rules] | None = None,
) -> Iterator[tuple[os.DirEntry[str], bool]]:
    """All but directories and sidecars below `start`, each with whether git ignores it.

    It enters neither `.git` nor a directory that is ignored or linked. `rules_in` receives the
    ignore rules of each one that it enters.
    """
    pending = [(str(start), rules_above(start, top))]
    while pending:
        directory, rules = pending.pop()
        try:
            with os.scandir(directory) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            if unreadable:
                unreadable(directory, error)
            continue
        names = {entry.name for entry in entries}
        if ".gitignore" in names or ".git" in names:
            rules = rules_inside(directory, rules, is_work_tree=".git" in names)
        if rules_in is not None:
            rules_in[directory] = rules
        below = []
        for entry in entries:
            is_directory = entry.is_dir(follow_symlinks=False)
            if entry.name == ".git" or (is_sidecar(entry.name) and not is_directory):
                continue
            ignored = is_ignored(rules, entry.path, is_directory)
            if not is_directory:
                yield entry, ignored
            elif deep and not ignored and entry.path not in skipped:
                below.append((entry.path, rules))
        pending += reversed(below)


def relative(location: str, root: Path) -> str:
    """The POSIX path of a location below `root`; `Path.relative_to` is many times slower."""
    return location[len(str(root)) :].lstrip(os.sep).replace(os.sep, "/")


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
