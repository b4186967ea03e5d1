"""The files as they were before a migration: in another directory, or in a git revision."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from migrate.conversion import MANIFESTS, kind_of
from migrate.findings import Finding, finding
from migrate.model.pack import TOOL_SUFFIX
from migrate.settings.load import UsageError
from migrate.workspace import git
from migrate.workspace.discover import find_common_directory
from migrate.workspace.files import read_content
from migrate.workspace.paths import Speller, make_relative
from migrate.workspace.revision import Checkout, check_out, find_tree
from migrate.workspace.scan import DirectoryWalker, fail_on_unreadable


@dataclass(frozen=True)
class Baseline:
    """The old files, each by the path that it would have today. It can be sent to a worker."""

    locations: Mapping[str, str]  # where each can be read on the disk
    findings: tuple[Finding, ...] = ()  # changed files that a sparse checkout hides

    @cached_property
    def paths(self) -> frozenset[str]:
        """The trails, edges and waypoints."""
        return frozenset(filter(_is_test, self.locations))

    @cached_property
    def definitions(self) -> frozenset[str]:
        """The manifests and tool files."""
        return frozenset(self.locations.keys() - self.paths)

    def read(self, path: str) -> bytes | Finding:
        return read_content(*os.path.split(self.locations[path]))


@contextmanager
def open_baseline(against: str, places: Sequence[Path], root: Path) -> Iterator[Baseline]:
    """Yield the old files of the PATHs. `against` is a directory or a git revision."""
    is_in_git = git.find_work_tree(root) is not None
    is_directory = os.path.isdir(against)
    try:
        git_tree = find_tree(root, against) if is_in_git else None
    except git.GitError:
        if not is_directory:
            raise
        git_tree = None
    if git_tree and is_directory:
        raise UsageError(
            f"{against!r} is both a directory and a git revision. Write ./{against} or {against}^0."
        )
    if is_directory:
        yield _read_copy(Speller().spell(Path(against).resolve()), places, root)
    elif git_tree:
        with check_out(root, git_tree, _is_compared) as checkout:
            yield _read_checkout(checkout, places, root)
    elif is_in_git:
        raise UsageError(
            f"{against!r} is neither a directory nor a revision that git knows here. "
            "In a shallow clone, fetch it first."
        )
    else:
        raise UsageError(f"{against!r} is no directory, and {root} is not in a git repository")


def read_old_files(
    against: str, places: Sequence[Path], root: Path, paths: Collection[str]
) -> dict[str, bytes]:
    """Return the old content of files of any kind, as far as they existed and can be read.

    `against` is one that `open_baseline` has taken.
    """
    git_tree = None
    if not os.path.isdir(against):
        git_tree = find_tree(root, against)
    if git_tree:
        with check_out(root, git_tree, paths.__contains__) as checkout:
            return _read_existing(checkout.locations)

    copy = Path(against).resolve()
    common = find_common_directory(places)
    counterpart = find_counterpart(copy, common)
    locations = {}
    for path in paths:
        # A script may lie above the PATHs, and the copy has it if it is a copy of that much.
        location = os.path.normpath(counterpart / os.path.relpath(root / path, common))
        if Path(location).is_relative_to(copy):
            locations[path] = location
    return _read_existing(locations)


def _read_existing(locations: Mapping[str, str]) -> dict[str, bytes]:
    contents = {}
    for path, location in locations.items():
        content = read_content(*os.path.split(location))
        if isinstance(content, bytes):
            contents[path] = content
    return contents


def _read_checkout(checkout: Checkout, places: Sequence[Path], root: Path) -> Baseline:
    """Return a revision's files, without those that today's sparse checkout hides."""
    message = (
        "The file has changed, but the sparse checkout hides it, so it is not verified. "
        "Add its directory with `git sparse-checkout add`."
    )
    tracked = git.read_index(root)
    hidden = _find_hidden(root, tracked, checkout)
    findings = []
    for path in hidden:
        has_changed = path not in tracked or tracked[path].blob != checkout.blobs[path]
        if has_changed and _is_test(path) and _is_below_any(root / path, places):
            findings.append(finding("not-checked-out", path, 1, message))
    locations = dict(checkout.locations)
    for path in hidden:
        del locations[path]
    return Baseline(_respell(locations, root), tuple(findings))


def _is_below_any(place: Path, places: Sequence[Path]) -> bool:
    return any(place.is_relative_to(other) for other in places)


def _find_hidden(root: Path, tracked: Mapping[str, git.IndexEntry], old: Checkout) -> list[str]:
    """Return the old files that a sparse checkout hides, or whose successors it hides."""
    if not any(entry.is_sparse for entry in tracked.values()):
        return []
    tracked_directories: set[str] = set()
    checked_out_directories: set[str] = set()  # those with a tracked file on the disk
    for path, entry in tracked.items():
        tracked_directories.update(_list_parents(path))
        if not entry.is_sparse:
            checked_out_directories.update(_list_parents(path))
    hidden = []
    for path in old.blobs:
        if path in tracked:
            if tracked[path].is_sparse:
                hidden.append(path)
            continue
        # Git no longer has the file. What took its place is in the nearest directory that it has.
        for parent in _list_parents(path):
            if parent in tracked_directories:
                is_on_disk = parent in checked_out_directories or os.path.lexists(root / parent)
                if not is_on_disk:
                    hidden.append(path)
                break
    return hidden


def _list_parents(path: str) -> Iterator[str]:
    directory = posixpath.dirname(path)
    while directory:
        yield directory
        directory = posixpath.dirname(directory)


def _read_copy(given: Path, places: Sequence[Path], root: Path) -> Baseline:
    """Return the files of the user's old copy, which is in the directory `given`."""
    common = find_common_directory(places)
    old = find_counterpart(given, common)
    if old == common:
        raise UsageError("--against names the files that are to be verified. Name the old copy.")
    # A copy may have lost the `.git` of a nested repository, so today's tree says where they are.
    find_work_tree = cache(git.find_work_tree)
    verified_tops = set(map(find_work_tree, [common, *places]))
    starts = [old]
    for top in verified_tops:
        if top is None or common not in top.parents:
            continue
        old_top = old / top.relative_to(common)
        if git.is_repository(old_top):  # a walk enters a repository only from within
            starts.append(old_top)

    walker = DirectoryWalker(starts)
    locations = {}
    for start in starts:
        # To pass over a directory would be to pass over its tests.
        entries = walker.walk(start, skipped=[str(common)], on_unreadable=fail_on_unreadable)
        for entry, is_ignored in entries:
            if is_ignored or not _is_compared(entry.name) or os.path.isdir(entry):
                continue
            today = common / make_relative(entry.path, old)
            if find_work_tree(today.parent) in verified_tops:
                locations[make_relative(str(today), root)] = entry.path
    baseline = Baseline(_respell(locations, root))
    if not baseline.paths:
        raise UsageError(
            f"{os.path.relpath(old)!r} holds no trail, shortcut, trailhead or waypoint, so there "
            "is nothing to compare with. Give --against a copy of the files as they were."
        )
    return baseline


def find_counterpart(given: Path, common: Path) -> Path:
    """Return the directory in `given` that stands for `common`, or `common` if there is none.

    `given` is a copy of the PATHs' directory or of one above it: whichever shares more names with
    it. For `verify trails/pay --against ../old`, that may be `../old/trails/pay` or `../old`.
    """
    names = set(os.listdir(common))
    candidates = []
    for original in (*reversed(common.parents), common):  # what `given` may be a copy of
        candidate = given / common.relative_to(original)
        if candidate.is_dir() and candidate != common:
            candidates.append(candidate)

    def count_shared_names(candidate: Path) -> int:
        return len(names.intersection(os.listdir(candidate)))

    return max(candidates, key=count_shared_names, default=common)


def _respell(locations: Mapping[str, str], root: Path) -> dict[str, str]:
    """Give the old paths the letter case and the accents that they have in today's directories."""
    speller = Speller()

    @cache
    def spell(path: str) -> str:
        return make_relative(str(speller.spell(root / path)), root)

    respelled = {}
    for path, location in locations.items():
        if path.isascii():
            # A file whose name changed its case is another file to Trailblaze.
            directory, name = posixpath.split(path)
            respelled[posixpath.join(spell(directory), name)] = location
        else:
            respelled[spell(path)] = location
    return respelled


def _is_test(path: str) -> bool:
    return kind_of(posixpath.basename(path)) is not None


def _is_compared(path: str) -> bool:
    """Return whether `verify` judges such a file: a test, a manifest or a tool file."""
    if not path.endswith(".yaml"):
        return False
    return _is_test(path) or posixpath.basename(path) in MANIFESTS or path.endswith(TOOL_SUFFIX)
