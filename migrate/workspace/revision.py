"""Check out, build and merge git's trees in a scratch directory, which is read like any other.

Git works with indexes of its own there. The user's index is never touched, and all that the
repository gains is objects.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from migrate.workspace import git
from migrate.workspace.paths import make_relative

FILE_MODE = "100644"
_LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"

# Git's index holds a merged path at stage 0, and the versions of an unmerged one at the others.
MERGED, BASE, OURS, THEIRS = range(4)


class TreeEntry(NamedTuple):
    """A file as git stores it."""

    mode: str
    blob: str

    @property
    def is_regular(self) -> bool:
        return self.mode not in (_LINK_MODE, _SUBMODULE_MODE)


Listing = Mapping[str, TreeEntry]  # by path
Stages = dict[int, TreeEntry]  # what an index holds for one path, by stage


class NewFile(NamedTuple):
    """A file as it would be in a work tree. A link's content is its target."""

    content: bytes
    is_link: bool = False
    permissions: int = 0o644


class MergedTree(NamedTuple):
    """What a merge leaves: the working files, with any markers, and the unmerged paths."""

    tree: str
    unmerged: dict[str, Stages]


class Checkout(NamedTuple):
    """The wanted files of a revision, by their paths as git spells them."""

    directory: Path
    blobs: Mapping[str, str]
    locations: Mapping[str, str]  # where to read each; for a link, that is where it leads


def find_tree(root: Path, revision: str) -> str | None:
    """Return the id of a revision's tree, or None if git knows no such one. Raises GitError."""
    command = ["rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{tree}}"]
    return git.run(root, command).strip() or None


def parse_stages(output: str) -> dict[str, Stages]:
    """Return the entries that `git ls-files --stage -z` has printed, by path."""
    stages: dict[str, Stages] = {}
    for line in output.split("\0")[:-1]:
        facts, _, path = line.partition("\t")
        mode, blob, stage = facts.split()
        stages.setdefault(path, {})[int(stage)] = TreeEntry(mode, blob)
    return stages


@contextmanager
def open_scratch(root: Path) -> Iterator[ScratchTree]:
    """Yield an empty scratch tree of the repository at `root`. Raises GitError."""
    with TemporaryDirectory(prefix="trail-migrate-") as temporary:
        yield ScratchTree(root, Path(os.path.realpath(temporary)))


@contextmanager
def check_out(root: Path, tree: str, is_wanted: Callable[[str], bool]) -> Iterator[Checkout]:
    """Check out the wanted paths and what they link to, with git's filters. Raises GitError."""
    with open_scratch(root) as scratch:
        blobs = {}
        links = set()
        for path, entry in scratch.list_files(tree).items():
            if entry.mode != _SUBMODULE_MODE:
                blobs[path] = entry.blob
            if entry.mode == _LINK_MODE:
                links.add(path)
        wanted = {path: blob for path, blob in blobs.items() if is_wanted(path)}
        locations = {path: str(scratch.directory / path) for path in wanted}
        scratch.extract(tree, wanted, scratch.directory)

        wanted_links = links.intersection(wanted)
        if wanted_links:
            # A link may lead through other links, to a file of any name.
            scratch.extract(tree, links - wanted_links, scratch.directory)
            targets = set()
            for link in wanted_links:
                locations[link] = scratch.resolve_link(link)
                if Path(locations[link]).is_relative_to(scratch.directory):
                    targets.add(make_relative(locations[link], scratch.directory))
            missing = targets.intersection(blobs).difference(wanted, links)
            scratch.extract(tree, missing, scratch.directory)
        yield Checkout(scratch.directory, wanted, locations)


class ScratchTree:
    """A temporary work tree of the user's repository.

    Trees are passed and returned by their ids. Each method may raise GitError.
    """

    def __init__(self, root: Path, top: Path) -> None:
        self.root = root
        self._top = top
        # It is as deep as the root, so that a link such as `../../shared` ends within `top`.
        self.directory = top / ("_/" * len(root.parts))
        self._git_directory = self._parse_name("--absolute-git-dir")
        self._listings: dict[str, Listing] = {}

    # Reading trees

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
        """Return the id of one file's content, without listing the whole tree."""
        return self._parse_name(f"{tree}:{path}")

    def find_renames(self, old: str, new: str) -> dict[str, str]:
        """Return the new path of each file that git takes for renamed, by its old path."""
        command = ["diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", old, new]
        fields = git.query(self.root, command)  # a score, the old path and the new, for each
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def diff(self, old: Listing, new: Listing, start: Path) -> bytes:
        """Return a patch for `git apply` in `start`, which is the root or above it."""
        directory = self.root.relative_to(start).as_posix()
        command = ["diff-tree", "--patch", "--binary", self.build(old), self.build(new)]
        if directory != ".":
            command += [f"--src-prefix=a/{directory}/", f"--dst-prefix=b/{directory}/"]
        return os.fsencode(git.run(self.root, command))

    def extract(self, tree: str, paths: Iterable[str], destination: Path) -> None:
        """Write some files of a tree into a directory, through the filters of the user's."""
        command = ["checkout-index", "--force", "-z", "--stdin"]
        if destination != self.root:
            command.append(f"--prefix={destination.as_posix()}/")
        self._run(self.root, ["read-tree", tree])
        self._run(self.root, command, paths)

    def resolve_link(self, link: str) -> str:
        """Return where an extracted link leads. Outside the repository, that is today's file."""
        end = Path(os.path.realpath(self.directory / link))
        if end.is_relative_to(self._top) and not end.is_relative_to(self.directory):
            return os.path.normpath(self.root / os.path.relpath(end, self.directory))
        return str(end)

    # Making trees

    def build(self, listing: Listing) -> str:
        """Return the tree of these files."""
        lines = [f"{entry.mode} {entry.blob}\t{path}" for path, entry in listing.items()]
        self._run(self.root, ["read-tree", "--empty"])
        self._run(self.root, ["update-index", "-z", "--index-info"], lines)
        return self._run(self.root, ["write-tree"]).strip()

    def record(self, tree: str, directory: Path, paths: Iterable[str]) -> str:
        """Return the tree with these paths as they are in a directory, through git's filters."""
        present, absent = [], []
        for path in paths:
            if os.path.isfile(directory / path) or os.path.islink(directory / path):
                present.append(path)
            else:
                absent.append(path)
        self._run(directory, ["read-tree", tree])
        self._run(directory, ["update-index", "--force-remove", "-z", "--stdin"], absent)
        self._run(directory, ["update-index", "--add", "--replace", "-z", "--stdin"], present)
        return self._run(directory, ["write-tree"]).strip()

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

    # Working in a loaded tree

    def load(self, tree: str) -> None:
        """Make `directory` a work tree that holds this tree, and nothing else."""
        own_git_directory = self.directory / ".git"
        if not own_git_directory.exists():
            # The pipeline asks git about the files here. With `commondir`, git answers by the
            # user's configuration, as it does in a linked work tree.
            common = self.root / self._parse_name("--git-common-dir")
            own_git_directory.mkdir(parents=True)
            (own_git_directory / "commondir").write_bytes(os.fsencode(common))
            (own_git_directory / "HEAD").write_text(self._parse_name("HEAD") + "\n")
        self._run_in_loaded_tree(["read-tree", "--reset", "-u", tree])

    def read(self, path: str, entry: TreeEntry) -> bytes:
        """Return a file as git would check it out, by the attributes of the loaded tree."""
        command = ["cat-file", "--filters", f"--path={path}", entry.blob]
        return os.fsencode(self._run_in_loaded_tree(command))

    def merge(
        self, base: str, ours: str, theirs: str, names: Sequence[str], options: Sequence[str] = ()
    ) -> MergedTree:
        """Return git's own merge of three trees. `names` label ours and theirs in markers."""
        self.load(ours)
        labels = {f"GITHEAD_{ours}": names[0], f"GITHEAD_{theirs}": names[1]}
        self._run_in_loaded_tree(["merge-recursive", *options, base, "--", ours, theirs], labels)

        index = parse_stages(self._run_in_loaded_tree(["ls-files", "--stage", "-z"]))
        listing = {}
        unmerged = {}
        for path, stages in index.items():
            if MERGED in stages:
                listing[path] = stages[MERGED]
                continue
            unmerged[path] = stages
            entry = stages.get(OURS) or stages.get(THEIRS)
            if entry and entry.mode == _SUBMODULE_MODE:
                listing[path] = entry  # it has no file on the disk to record
        tree = self.record(self.build(listing), self.directory, unmerged.keys() - listing.keys())
        # A file in the way of a directory is left beside it, under a name that no index has.
        self._run_in_loaded_tree(["clean", "--force", "-d", "-x", "--quiet"])
        return MergedTree(tree, unmerged)

    # Running git

    def _parse_name(self, name: str) -> str:
        return git.run(self.root, ["rev-parse", name]).removesuffix("\n")

    def _run_in_loaded_tree(
        self, arguments: Sequence[str], environment: Mapping[str, str] | None = None
    ) -> str:
        """Run a command with the loaded tree's index, which the other commands leave alone."""
        variables = {"GIT_INDEX_FILE": str(self.directory / ".git" / "index")}
        variables.update(environment or {})
        return self._run(self.directory, arguments, environment=variables)

    def _run(
        self,
        work_tree: Path,
        arguments: Sequence[str],
        paths: Iterable[str] = (),
        environment: Mapping[str, str] | None = None,
    ) -> str:
        """Run a command on the files in `work_tree`, with a scratch index."""
        config = [
            "core.sparseCheckout=false",
            "core.splitIndex=false",  # which would write to the user's git directory
            "core.safecrlf=false",
            "submodule.recurse=false",
            f"core.hooksPath={self._top / 'hooks'}",  # no hook may hear of this index
        ]
        variables = {
            "GIT_DIR": self._git_directory,  # where a filter finds its keys
            "GIT_WORK_TREE": str(work_tree),
            "GIT_INDEX_FILE": str(self._top / "index"),
        }
        if work_tree != self.root:
            variables["GIT_LFS_SKIP_SMUDGE"] = "1"  # or each commit's screenshots are downloaded
        variables.update(environment or {})
        return git.run(work_tree, arguments, paths, config=config, environment=variables)
