"""A temporary work tree that shares the user's repository, in which trees are made and merged.

It has an index of its own. All that it adds to the repository is objects.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from migrate.workspace import git

FILE_MODE = "100644"
LINK_MODE = "120000"
SUBMODULE_MODE = "160000"


class TreeEntry(NamedTuple):
    """A file as git stores it."""

    mode: str
    blob: str

    @property
    def is_regular(self) -> bool:
        return self.mode not in (LINK_MODE, SUBMODULE_MODE)


class NewFile(NamedTuple):
    """A file as it would be in a work tree. A link's content is its target."""

    content: bytes
    is_link: bool = False
    permissions: int = 0o644


Listing = Mapping[str, TreeEntry]
Stages = dict[int, TreeEntry]  # 0 if merged; else 1 for the base, 2 for ours and 3 for theirs


class MergedTree(NamedTuple):
    """What a merge leaves: the working files, with any markers, and the unmerged paths."""

    tree: str
    unmerged: dict[str, Stages]


def read_stages(lines: Iterable[str]) -> dict[str, Stages]:
    """Return the entries that `git ls-files --stage` has printed."""
    stages: dict[str, Stages] = {}
    for line in lines:
        facts, _, path = line.partition("\t")
        mode, blob, stage = facts.split()
        stages.setdefault(path, {})[int(stage)] = TreeEntry(mode, blob)
    return stages


@contextmanager
def open_scratch(root: Path) -> Iterator[ScratchTree]:
    with TemporaryDirectory(prefix="trail-migrate-") as temporary:
        yield ScratchTree(root, Path(os.path.realpath(temporary)))


class ScratchTree:
    """Trees are named by their ids. Each method may raise GitError."""

    def __init__(self, root: Path, top: Path) -> None:
        self.root = root
        self.directory = top / "tree"
        self._top = top
        self._listings: dict[str, Listing] = {}
        self._git_directory = self._ask_root("--absolute-git-dir")

        # The pipeline asks git about the files here. With `commondir` it answers by the user's
        # configuration, as it does in a linked work tree.
        own = self.directory / ".git"
        own.mkdir(parents=True)
        (own / "HEAD").write_text(self._ask_root("HEAD") + "\n")
        (own / "commondir").write_bytes(os.fsencode(root / self._ask_root("--git-common-dir")))

    def list_files(self, tree: str) -> Listing:
        """Return the files of a tree."""
        if tree not in self._listings:
            listing = {}
            for line in git.query(self.root, ["ls-tree", "-r", "-z", tree]):
                facts, _, path = line.partition("\t")
                mode, _type, blob = facts.split()
                listing[path] = TreeEntry(mode, blob)
            self._listings[tree] = listing
        return self._listings[tree]

    def find_blob(self, tree: str, path: str) -> str:
        return self._ask_root(f"{tree}:{path}")

    def find_renames(self, old: str, new: str) -> dict[str, str]:
        """Return the new path of each file that git takes for renamed."""
        command = ["diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", old, new]
        fields = git.query(self.root, command)
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def diff(self, old: Listing, new: Listing, start: Path) -> bytes:
        """Return a patch for `git apply` in `start`, which is the root or above it."""
        directory = self.root.relative_to(start).as_posix()
        command = ["diff-tree", "--patch", "--binary", self.build(old), self.build(new)]
        if directory != ".":
            command += [f"--src-prefix=a/{directory}/", f"--dst-prefix=b/{directory}/"]
        return os.fsencode(git.run(self.root, command))

    def load(self, tree: str) -> None:
        """Make `directory` hold a tree, and nothing else."""
        self._run(["read-tree", "--reset", "-u", tree])

    def read(self, path: str, entry: TreeEntry) -> bytes:
        """Return a file as git would check it out, by the attributes of the loaded tree."""
        return os.fsencode(self._run(["cat-file", "--filters", f"--path={path}", entry.blob]))

    def build(self, listing: Listing) -> str:
        """Return the tree of these files."""
        lines = [f"{entry.mode} {entry.blob}\t{path}" for path, entry in listing.items()]
        self._run_aside(self.directory, ["read-tree", "--empty"])
        self._run_aside(self.directory, ["update-index", "-z", "--index-info"], lines)
        return self._run_aside(self.directory, ["write-tree"]).strip()

    def record(self, tree: str, directory: Path, paths: Iterable[str]) -> str:
        """Return the tree with these paths as they are in a directory, through git's filters."""
        present, absent = [], []
        for path in paths:
            if os.path.isfile(directory / path) or os.path.islink(directory / path):
                present.append(path)
            else:
                absent.append(path)
        self._run_aside(directory, ["read-tree", tree])
        self._run_aside(directory, ["update-index", "--force-remove", "-z", "--stdin"], absent)
        self._run_aside(directory, ["update-index", "--add", "--replace", "-z", "--stdin"], present)
        return self._run_aside(directory, ["write-tree"]).strip()

    def write(self, tree: str, files: Mapping[str, NewFile | None]) -> str:
        """Return the tree with new files, and without those that are None."""
        if not files:
            return tree
        with TemporaryDirectory(dir=self._top) as temporary:
            for path, file in files.items():
                if file is None:
                    continue
                place = Path(temporary, path)
                place.parent.mkdir(parents=True, exist_ok=True)
                if file.is_link:
                    place.symlink_to(os.fsdecode(file.content))
                else:
                    place.write_bytes(file.content)
                    place.chmod(file.permissions | 0o600)
            return self.record(tree, Path(temporary), files)

    def extract(self, tree: str, paths: Iterable[str]) -> None:
        """Write some files of a tree into the user's work tree."""
        self._run_aside(self.root, ["read-tree", tree])
        self._run_aside(self.root, ["checkout-index", "--force", "-z", "--stdin"], paths)

    def merge(
        self, base: str, ours: str, theirs: str, names: Sequence[str], options: Sequence[str] = ()
    ) -> MergedTree:
        """Return git's own merge of three trees. `names` label ours and theirs in markers."""
        self.load(ours)
        labels = {f"GITHEAD_{ours}": names[0], f"GITHEAD_{theirs}": names[1]}
        self._run(["merge-recursive", *options, base, "--", ours, theirs], environment=labels)
        unmerged = read_stages(self._run(["ls-files", "--unmerged", "-z"]).split("\0")[:-1])
        listing = {}
        for path, stages in read_stages(
            self._run(["ls-files", "-s", "-z"]).split("\0")[:-1]
        ).items():
            entry = stages.get(0) or stages.get(2) or stages.get(3)
            if entry and (0 in stages or entry.mode == SUBMODULE_MODE):
                listing[path] = entry
        tree = self.record(self.build(listing), self.directory, unmerged.keys() - listing.keys())
        # A file in the way of a directory is left beside it, under a name that no index has.
        self._run(["clean", "--force", "-d", "-x", "--quiet"])
        return MergedTree(tree, unmerged)

    def _ask_root(self, question: str) -> str:
        return git.run(self.root, ["rev-parse", question]).removesuffix("\n")

    def _run_aside(
        self, directory: Path, arguments: Sequence[str], paths: Iterable[str] = ()
    ) -> str:
        """Run a command with a second index, so that the loaded tree stays loaded."""
        return self._run(arguments, paths, directory, {"GIT_INDEX_FILE": str(self._top / "index")})

    def _run(
        self,
        arguments: Sequence[str],
        paths: Iterable[str] = (),
        directory: Path | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> str:
        directory = directory or self.directory
        config = [
            "core.sparseCheckout=false",
            "core.splitIndex=false",  # which would write to the user's git directory
            "core.safecrlf=false",
            "submodule.recurse=false",
            f"core.hooksPath={self._top / 'hooks'}",  # no hook may hear of this index
        ]
        variables = {
            "GIT_DIR": self._git_directory,  # where a filter finds its keys
            "GIT_WORK_TREE": str(directory),
            "GIT_INDEX_FILE": str(self.directory / ".git" / "index"),
            **(environment or {}),
        }
        if directory != self.root:
            variables["GIT_LFS_SKIP_SMUDGE"] = "1"  # or each commit's screenshots are downloaded
        return git.run(directory, arguments, paths, config=config, environment=variables)
