"""Find the commits of a merge: one that the user asks for, or that git has begun or just made.

Every `convert` imports this module, so it imports none of the merge itself.
"""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

from migrate.settings.load import UsageError
from migrate.workspace import git

# The file by which git remembers each operation that it has stopped in.
_STATE_FILES = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}

# How the reflog of a branch words a merge that git committed without stopping, and a whole rebase:
# `merge main: Merge made by the 'ort' strategy.` and `rebase (finish): refs/heads/pay onto 1a2b`.
_MERGE_ENTRY = re.compile(r"(merge|pull)\b[^:]*: Merge made by ")
_REBASE_ENTRY = re.compile(r"(rebase|pull)\b[^:]*finish[^:]*: refs/heads/\S+ onto (?P<onto>\w+)")


class Operation(NamedTuple):
    """A three-way merge into HEAD."""

    command: str  # git's name for it
    bases: list[str]  # several after a criss-cross merge, and none for a first commit
    theirs: str
    label: str  # what to call `theirs`


class FinishedOperation(NamedTuple):
    """A merge or rebase that has made HEAD, by its three commits."""

    command: str
    base: str
    ours: str  # where the checked-out branch was before
    theirs: str


def find_commit(root: Path, name: str) -> str | None:
    """Return the id of the commit that a name stands for, or None if git knows no such one."""
    command = ["rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"]
    return git.run(root, command).strip() or None


def find_bases(root: Path, one: str, other: str) -> list[str]:
    """Return the best common ancestors of two commits, the oldest first."""
    return git.run(root, ["merge-base", "--all", one, other]).split()[::-1]


def prepare_merge(root: Path, ref: str) -> Operation:
    """Return the merge of a ref into HEAD. Raises UsageError if it cannot begin."""
    theirs = find_commit(root, ref)
    if theirs is None:
        raise UsageError(f"{ref!r} is no branch or commit that git knows.")
    directory = _find_git_directory(root)
    for name, command in _STATE_FILES.items():
        if (directory / name).exists():
            raise UsageError(
                f"Git is in the middle of a {command}. Run `trail-migrate convert` to carry the "
                f"legacy edits into it, or `git {command} --abort`."
            )
    if git.run(root, ["status", "--porcelain", "--untracked-files=no", "--ignore-submodules"]):
        raise UsageError("There are uncommitted changes. Commit or stash them first.")
    bases = find_bases(root, "HEAD", theirs) if git.find_head(root) else []
    if not bases:
        raise UsageError(
            f"HEAD and {ref} have no commit in common. In a shallow clone, fetch more."
        )
    return Operation("merge", bases, theirs, ref)


def find_stopped_operation(root: Path) -> Operation | None:
    """Return the merge, rebase or cherry-pick that git has begun and not committed, if any.

    It is None too where git has not noted three commits, as after `git stash pop`.
    """
    directory = _find_git_directory(root)
    if (directory / "MERGE_HEAD").exists():
        heads = (directory / "MERGE_HEAD").read_text().split()
        if len(heads) != 1:
            return None
        return _make_merge_operation(root, "merge", heads[0])

    if (directory / "SQUASH_MSG").exists():
        # It lists the commits of `git merge --squash`, the newest first.
        message = (directory / "SQUASH_MSG").read_bytes()
        newest = re.search(rb"^commit (\w+)", message, re.MULTILINE)
        if newest:
            return _make_merge_operation(root, "squash", newest[1].decode())

    # REBASE_HEAD stays once the commit is made, as at an `edit`. The message is there until then.
    is_rebasing = (directory / "rebase-merge").is_dir() and (directory / "MERGE_MSG").exists()
    is_applying = (directory / "rebase-apply" / "rebasing").exists()
    if is_rebasing or is_applying:
        return _make_pick_operation(root, "rebase", "REBASE_HEAD")
    if (directory / "CHERRY_PICK_HEAD").exists():
        return _make_pick_operation(root, "cherry-pick", "CHERRY_PICK_HEAD")
    return None


def find_finished_operation(root: Path) -> FinishedOperation | None:
    """Return the rebase, or the merge with no stop, that was the last thing to move the branch."""
    if not (_find_git_directory(root) / "ORIG_HEAD").exists():
        return None  # both write this file, so a fresh clone is spared the question to git
    try:
        reflog = ["log", "--walk-reflogs", "-2", "--no-show-signature", "--format=%H %gs", "@{0}"]
        entries = git.run(root, [*reflog, "--"]).splitlines()
        if len(entries) != 2:
            return None
        head, _, message = entries[0].partition(" ")
        ours = entries[1].split()[0]
        rebase = _REBASE_ENTRY.match(message)
        if rebase:
            command, theirs = "rebase", rebase["onto"]
        elif _MERGE_ENTRY.match(message):
            command, theirs = "merge", f"{head}^2"
        else:
            return None
        bases = find_bases(root, ours, theirs)
    except git.GitError:
        return None  # there is no git, no reflog or no commit
    if not bases:
        return None
    return FinishedOperation(command, bases[-1], ours, theirs)


def has_unmerged_files(root: Path) -> bool:
    try:
        return bool(git.query(root, ["ls-files", "--unmerged", "-z"]))
    except git.GitError:
        return False  # `convert` needs no git


def _make_merge_operation(root: Path, command: str, theirs: str) -> Operation:
    return Operation(command, find_bases(root, "HEAD", theirs), theirs, _name_commit(root, theirs))


def _make_pick_operation(root: Path, command: str, name: str) -> Operation | None:
    """Return the merge by which git applies one commit to HEAD. Its base is the commit's parent."""
    commit = find_commit(root, name)
    if commit is None:
        return None
    parents = git.run(root, ["rev-parse", f"{commit}^@"]).split()
    if len(parents) > 1:
        return None  # git has not noted which parent `--mainline` named
    return Operation(command, parents, commit, commit[:7])


def _find_git_directory(root: Path) -> Path:
    """Return git's directory for this work tree. A linked one has a file that names it."""
    if os.path.isfile(root / ".git"):
        text = os.fsdecode((root / ".git").read_bytes())
        return root / text.removeprefix("gitdir:").strip()
    return root / ".git"


def _name_commit(root: Path, commit: str) -> str:
    """Return a branch that points at the commit, or else its short id."""
    command = ["for-each-ref", "--format=%(refname:short)", f"--points-at={commit}"]
    names = git.run(root, [*command, "refs/heads", "refs/remotes"]).split()
    return names[0] if names else commit[:7]
