"""Check a git revision out into a scratch directory, where it is read like any other.

Git works with an index of its own there. The user's index and work tree are never touched.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from migrate.workspace import git
from migrate.workspace.paths import relative

_LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"


class Checkout(NamedTuple):
    """The wanted files of a revision, by their paths as git spells them."""

    directory: Path
    blobs: Mapping[str, str]
    locations: Mapping[str, str]  # where to read each; for a link, that is where it leads


def find_tree(root: Path, revision: str) -> str | None:
    """Return the id of a revision's tree, or None if git knows no such one. Raises GitError."""
    command = ["rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{tree}}"]
    return git.run(root, command).strip() or None


@contextmanager
def check_out(root: Path, tree: str, is_wanted: Callable[[str], bool]) -> Iterator[Checkout]:
    """Check out the wanted paths and what they link to, with git's filters. Raises GitError."""
    with TemporaryDirectory(prefix="trail-migrate-") as temporary:
        scratch = _Scratch(root, Path(os.path.realpath(temporary)))
        scratch.run(["read-tree", tree])
        blobs = {}
        links = set()
        for line in scratch.run(["ls-files", "--stage", "-z"]).split("\0")[:-1]:
            facts, _, path = line.partition("\t")
            mode, blob, _stage = facts.split()
            if mode != _SUBMODULE_MODE:
                blobs[path] = blob
            if mode == _LINK_MODE:
                links.add(path)
        wanted = {path: blob for path, blob in blobs.items() if is_wanted(path)}
        locations = {path: str(scratch.directory / path) for path in wanted}
        wanted_links = links.intersection(wanted)
        scratch.extract(wanted)
        if wanted_links:
            # A link may lead through other links, to a file of any name.
            scratch.extract(links - wanted_links)
            for link in wanted_links:
                locations[link] = scratch.resolve(link)
            ends = {scratch.path_of(locations[link]) for link in wanted_links}
            scratch.extract(ends.intersection(blobs).difference(wanted, links))
        yield Checkout(scratch.directory, wanted, locations)


class _Scratch:
    """A temporary directory, with an index and some files of a revision."""

    def __init__(self, root: Path, top: Path) -> None:
        self._root = root
        self._top = top
        # It is as deep as the root, so that a link such as `../../shared` ends within `top`.
        self.directory = top.joinpath(*("_" for _ in root.parts))

    def run(self, arguments: Sequence[str], paths: Iterable[str] = ()) -> str:
        config = [
            "core.sparseCheckout=false",
            "core.splitIndex=false",  # which would write to the user's git directory
            f"core.hooksPath={self._top / 'hooks'}",  # no hook may hear of this index
        ]
        environment = {"GIT_INDEX_FILE": str(self._top / "index")}
        return git.run(self._root, arguments, paths, config=config, environment=environment)

    def extract(self, paths: Iterable[str]) -> None:
        prefix = f"--prefix={self.directory.as_posix()}/"
        self.run(["checkout-index", "--force", prefix, "-z", "--stdin"], paths)

    def resolve(self, link: str) -> str:
        """Return where a link leads. Outside the repository, only today's file is there."""
        end = Path(os.path.realpath(self.directory / link))
        if end.is_relative_to(self._top) and not end.is_relative_to(self.directory):
            return os.path.normpath(self._root / os.path.relpath(end, self.directory))
        return str(end)

    def path_of(self, location: str) -> str:
        """Return the path in the revision of a location, or "" if it is outside."""
        if not Path(location).is_relative_to(self.directory):
            return ""
        return relative(location, self.directory)
