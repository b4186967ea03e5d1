"""How git treats a path: now, or with the rules as they will be after a run.

For the second question, git is given a scratch work tree that holds only the rule files, and the
real repository for the rest. Where git cannot be asked, the rule files are matched here.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from migrate.model.pack import apply_renames
from migrate.workspace import git, ignore
from migrate.workspace.paths import path_from, to_nfc
from migrate.workspace.rule_files import ATTRIBUTES_FILE, RULE_FILES, read_rules


@dataclass(frozen=True, slots=True)
class Treatment:
    """What `git add --all` does with a file at some path."""

    is_covered: bool  # by an ignore rule
    is_tracked: bool
    is_overlooked: bool  # marked `skip-worktree` or `assume-unchanged`
    is_outside_checkout: bool  # a sparse checkout leaves the path out
    attributes: Mapping[str, str]
    rule: str = field(compare=False)  # where the ignore rule is, as `FILE:LINE`, if that is known

    @property
    def is_ignored(self) -> bool:
        return self.is_covered and not self.is_tracked

    @property
    def filter(self) -> str | None:
        return self.attributes.get("filter")

    @property
    def has_hidden_text(self) -> bool:
        """Whether a commit may have another text than the disk: an encrypted or an older one."""
        may_be_encrypted = self.filter not in (None, "lfs")
        return self.is_overlooked or may_be_encrypted

    @property
    def is_private(self) -> bool:
        return self.is_ignored or self.has_hidden_text


class GitView:
    """Says how git treats paths below `root`, each in its own repository. They need not exist."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._work_trees: dict[str, _WorkTree] = {}
        self._known: dict[str, Treatment] = {}

    def treat(self, paths: Collection[str]) -> Mapping[str, Treatment]:
        """Return how git treats these paths now. The result also has those of earlier calls."""
        unknown = [path for path in paths if path not in self._known]
        for prefix, names in git.group_by_repository(self._root, unknown).items():
            for name, treatment in self._open(prefix).treat(names).items():
                self._known[prefix + name] = treatment
        return self._known

    def treat_after(
        self, paths: Collection[str], rule_files: Mapping[str, bytes], renames: Mapping[str, str]
    ) -> Mapping[str, Treatment]:
        """Return how git treats paths once these rule files are written and the renames made."""
        if not rule_files and not renames:
            return self.treat(paths)
        from tempfile import TemporaryDirectory

        places = set(self.list_rule_files([*paths, *renames]))
        # A directory's rule files go along with it.
        old_names = {new: old for old, new in renames.items()}
        places.update(self.list_rule_files([apply_renames(path, old_names) for path in paths]))
        treatments = {}
        with TemporaryDirectory() as scratch:
            for place in places:
                copy = Path(scratch, apply_renames(place, renames))
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(rule_files.get(place) or _read(self._root / place))
            for prefix, names in git.group_by_repository(self._root, paths).items():
                stand_in = Path(scratch, prefix)
                stand_in.mkdir(parents=True, exist_ok=True)
                for name, treatment in self._open(prefix).treat(names, stand_in).items():
                    treatments[prefix + name] = treatment
        return treatments

    def list_rule_files(self, paths: Iterable[str]) -> list[str]:
        """Return the `.gitignore` and `.gitattributes` files that apply to the paths."""
        files = []
        for prefix, names in git.group_by_repository(self._root, paths).items():
            files += [prefix + name for name in _list_rule_files(self._root / prefix, names)]
        return files

    def list_existing(self, globs: Collection[str], rule_files: Iterable[str]) -> list[str]:
        """Return the files, ignored or not, that a glob matches in these rules' repositories."""
        files = []
        for prefix in git.group_by_repository(self._root, rule_files):
            files += [prefix + name for name in self._open(prefix).list_existing(globs)]
        return files

    def is_overlooked(self, path: str) -> bool:
        """Return whether a file is marked `skip-worktree` or `assume-unchanged`."""
        return bool(self.find_overlooked([path]))

    def find_overlooked(self, paths: Iterable[str]) -> set[str]:
        """Return those of the files that are marked so. That takes only git's index."""
        overlooked = set()
        for prefix, names in git.group_by_repository(self._root, paths).items():
            tracked = self._open(prefix).tracked
            for name in names:
                entry = tracked.get(to_nfc(name))
                if entry is not None and entry.is_overlooked:
                    overlooked.add(prefix + name)
        return overlooked

    def list_sparse(self, paths: Iterable[str]) -> list[str]:
        """Return the files that a sparse checkout hides in the repositories of these paths."""
        hidden = []
        for prefix in git.group_by_repository(self._root, paths):
            for name, entry in self._open(prefix).tracked.items():
                if entry.is_sparse:
                    hidden.append(prefix + name)
        return hidden

    def _open(self, prefix: str) -> _WorkTree:
        if prefix not in self._work_trees:
            self._work_trees[prefix] = _WorkTree(self._root / prefix)
        return self._work_trees[prefix]


class _WorkTree:
    """The top of one work tree, or a directory outside git."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._is_repository = git.is_repository(top)

    @cached_property
    def tracked(self) -> dict[str, git.IndexEntry]:
        """The index, by paths in NFC."""
        return {to_nfc(path): entry for path, entry in git.list_tracked(self._top).items()}

    def list_existing(self, globs: Collection[str]) -> list[str]:
        """Return the files that one of the globs matches at any depth."""
        if self._is_repository:
            pathspecs = [f":(glob)**/{glob}" for glob in globs]
            with suppress(git.GitError):
                return git.query(self._top, ["ls-files", "-z", "-c", "-o", "--", *pathspecs])
        files = []
        for glob in globs:
            pattern = re.sub(r"/\*\*\Z", "/**/*", glob)  # here `**` matches only directories
            files += [path_from(self._top, place) for place in self._top.rglob(pattern)]
        return files

    def treat(self, paths: Sequence[str], stand_in: Path | None = None) -> dict[str, Treatment]:
        """Return each path's treatment, by the rule files below `stand_in` if that is given."""
        if self._is_repository:
            with suppress(git.GitError):
                return self._ask_git(paths, stand_in)
        return self._match_rules(paths, stand_in or self._top)

    def _ask_git(self, paths: Sequence[str], stand_in: Path | None) -> dict[str, Treatment]:
        """Return the treatments as git gives them. Raises GitError."""
        top = stand_in or self._top
        options = self._options_for_stand_in if stand_in else []
        rules = ignore.find_rules(top, paths, options)
        attributes = git.read_attributes(top, paths, options)
        outside = self._find_outside_checkout(paths)
        treatments = {}
        for path in paths:
            entry = self.tracked.get(to_nfc(path))
            rule = rules.get(path)
            treatments[path] = Treatment(
                is_covered=rule is not None and rule.ignores,
                is_tracked=entry is not None,
                is_overlooked=entry is not None and entry.is_overlooked,
                is_outside_checkout=path in outside,
                attributes=attributes[path],
                rule=f"{rule.source}:{rule.line}" if rule else "",
            )
        return treatments

    @cached_property
    def _options_for_stand_in(self) -> list[str]:
        """Git's options that make the working directory a work tree of this repository."""
        options = [f"--git-dir={git.locate(self._top, '--git-dir')}", "--work-tree=."]
        # A relative path in these settings starts at the real work tree.
        for setting in ("core.excludesFile", "core.attributesFile"):
            file = git.run(self._top, ["config", "--path", setting]).removesuffix("\n")
            if file:
                options += ["-c", f"{setting}={self._top / file}"]
        return options

    @cached_property
    def _sparse_patterns(self) -> Path | None:
        if git.run(self._top, ["config", "--bool", "core.sparseCheckout"]).strip() != "true":
            return None
        return git.locate(self._top, "--git-path", "info/sparse-checkout")

    def _find_outside_checkout(self, paths: Sequence[str]) -> set[str]:
        if self._sparse_patterns is None:
            return set()
        return ignore.find_outside_checkout(self._sparse_patterns, paths)

    def _match_rules(self, paths: Sequence[str], top: Path) -> dict[str, Treatment]:
        """Return the treatments without git. Of the attributes, they have only the filter."""
        rule_files = _list_rule_files(top, paths)
        covered: Collection[str] = ()
        if rule_files:
            covered = ignore.find_ignored_by_patterns(top, paths, [top])
        filters = self._match_filters(paths, top, rule_files)
        treatments = {}
        for path in paths:
            attributes = {}
            if filters.get(path):
                attributes["filter"] = filters[path]
            treatments[path] = Treatment(
                is_covered=path in covered,
                is_tracked=False,
                is_overlooked=False,
                is_outside_checkout=False,
                attributes=attributes,
                rule="",
            )
        return treatments

    def _match_filters(
        self, paths: Sequence[str], top: Path, rule_files: Iterable[str]
    ) -> dict[str, str]:
        """Return the filter of each path that a rule gives one, or "" if a rule takes it away."""
        attribute_files = [(file, top / file) for file in rule_files if ATTRIBUTES_FILE in file]
        # The repository's own file overrides all others, and its patterns start at the top.
        attribute_files.append((ATTRIBUTES_FILE, self._top / ".git/info/attributes"))
        filters = {}
        for file, place in attribute_files:
            for rule in read_rules(file, os.fsdecode(_read(place))):
                if rule.filter is None:
                    continue
                for path in filter(rule.matches, paths):
                    filters[path] = rule.filter  # the last rule that matches wins
        return filters


def _list_rule_files(top: Path, paths: Iterable[str]) -> list[str]:
    """Return the rule files above the paths, the outer ones first. Git follows no link to one."""
    directories = set()
    for path in paths:
        directory = posixpath.dirname(path)
        while directory not in directories:
            directories.add(directory)
            directory = posixpath.dirname(directory)
    files = []
    for directory in sorted(directories):
        for name in RULE_FILES:
            location = f"{top}/{directory}/{name}"
            if os.path.isfile(location) and not os.path.islink(location):
                files.append(posixpath.join(directory, name))
    return files


def _read(place: Path) -> bytes:
    try:
        return place.read_bytes()
    except OSError:
        return b""  # git too passes over a rule file that it cannot read
