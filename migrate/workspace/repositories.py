"""What the repositories at and below the PATHs mean for a selection."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from migrate.conversion import MANIFESTS, kind_of
from migrate.findings import Finding, finding
from migrate.settings.file_options import FileOptions
from migrate.settings.load import UsageError
from migrate.workspace.git import composed, index, work_tree
from migrate.workspace.scan import Scanner, relative


def tracked_around(directories: Iterable[Path]) -> set[str]:
    """The locations, in NFC, of the files that git tracks in their work trees."""
    tops = {work_tree(place): place for place in directories}
    if None in tops:
        raise UsageError(f"--tracked-only needs git, and {tops[None]} is not in a repository")
    return {composed(str(top / path)) for top in filter(None, tops) for path in index(top)}


def left_alone(scanner: Scanner, root: Path, options_for: FileOptions) -> Iterator[Finding]:
    """A finding for each other repository below the PATHs that has files for Trailblaze."""
    for place in set(map(Path, scanner.repositories)) - scanner.tops:
        path = relative(str(place), root)
        if not options_for.excluded(path + "/") and _has_tests(place):
            message = (
                "This is another git repository, so its files are left alone. "
                "Run the command with it as the PATH, or leave it out with --exclude."
            )
            yield options_for.marked(finding("nested-repository", path, 1, message))


def _has_tests(repository: Path) -> bool:
    scanner = Scanner([repository])
    names = (entry.name for entry, ignored in scanner.entries(repository) if not ignored)
    return any(kind_of(name) or name in MANIFESTS for name in names) or any(
        map(_has_tests, map(Path, scanner.repositories))
    )
