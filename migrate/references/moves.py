"""The files that move, and what a pattern selects before and after they do."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from migrate.findings import Finding, Refusal
from migrate.lineage import ALL, FALLBACK_NAME, GENERIC_NAMES, Lineage, stem_of
from migrate.model.reader import read_trail
from migrate.model.trail import Trail
from migrate.references.patterns import (
    AnyOf,
    CheckoutPrefix,
    FileSet,
    Listed,
    Pattern,
    Selector,
    find_anchor,
    find_checkout,
    join_path,
)
from migrate.references.spelling import Spelling, TextEdit
from migrate.source import items_of, read, text_of


@dataclass(frozen=True)
class TrailFacts:
    """What decides how Trailblaze runs one trail file."""

    platforms: frozenset[str]  # that its name, its `platform` or its keys give
    skips: frozenset[str]  # the platforms with a `skip`; `all` for a legacy file
    has_recordings: bool
    prompts: tuple[str, ...]  # what the LLM is told when recordings are off
    is_fully_recorded: bool = False  # no device that it names has a step for the LLM
    is_legacy: bool = False
    tags: frozenset[str] = frozenset()


ReadFacts = Callable[[str], TrailFacts | None]


def read_facts(path: str, content: bytes | Finding | None, lineage: Lineage) -> TrailFacts | None:
    """Return the facts of a trail in any format, or None if it cannot be read."""
    if not isinstance(content, bytes):
        return None
    try:
        return _collect_facts(path, read_trail(read(path, content)), lineage)
    except Refusal:
        return None


def _collect_facts(path: str, trail: Trail, lineage: Lineage) -> TrailFacts:
    """Return the facts of a trail. Raises Refusal if a setting has the wrong shape."""
    keys = trail.classifiers
    if trail.format == "legacy":
        own = lineage.platform(stem_of(posixpath.basename(path)))
        keys = {own or trail.setting("platform").lower()}
    platforms = filter(None, map(lineage.platform, keys))
    return TrailFacts(
        platforms=frozenset(platforms),
        skips=frozenset(lineage.platform(key) or ALL for key in trail.skip_reasons),
        has_recordings=_has_recordings(trail),
        prompts=tuple(f"{step.kind}: {step.text}" for step in trail.steps),
        is_legacy=trail.format == "legacy",
        is_fully_recorded=_is_fully_recorded(trail, lineage),
        tags=frozenset(text_of(tag).strip() for tag in items_of(trail.config.get("tags"))),
    )


def _has_recordings(trail: Trail) -> bool:
    for step in trail.steps:
        if any(recording.calls for recording in step.recordings.values()):
            return True
    return False


def _is_fully_recorded(trail: Trail, lineage: Lineage) -> bool:
    """Return whether each step of a unified trail has a recording for each of its keys."""
    for step in trail.steps:
        if not step.recordable or not step.by_classifier:
            return False
        if any(lineage.winner(step.by_classifier, key) is None for key in trail.classifiers):
            return False
    return True


class Moves:
    """Each file that goes, with the one that takes its place. Paths are from the root.

    `files` are those that exist before the moves. `finished` are the new files that are there
    already, after an interrupted run or for `verify`. They count as not yet written. `packs` gives
    the new directory of each pack that moves; the files in it go by their old paths here.
    """

    def __init__(
        self,
        destinations: Mapping[str, str],
        files: Iterable[str],
        read_old: ReadFacts = lambda path: None,
        read_new: ReadFacts = lambda path: None,
        finished: Collection[str] = (),
        packs: Mapping[str, str] | None = None,
    ) -> None:
        self.destinations = destinations
        self.finished = finished
        self.read_old = cache(read_old)
        self.read_new = cache(read_new)
        self._files = files
        self._packs = packs or {}

    @cached_property
    def before(self) -> FileSet:
        """The files that a pattern may select before the moves."""
        # Only YAML and the trails' neighbours matter, and a large repository has many other files.
        directories = {posixpath.dirname(path) for path in self.destinations}
        paths = set(self.destinations)
        for path in self._files:
            if path.endswith((".yaml", ".yml")) or posixpath.dirname(path) in directories:
                paths.add(path)
        return FileSet(paths.difference(self.finished))

    @cached_property
    def after(self) -> FileSet:
        return FileSet(self.follow(self.before.paths))

    @cached_property
    def _sources(self) -> dict[str, set[str]]:
        sources = defaultdict(set)
        for path in self.before.paths:
            sources[self.destinations.get(path, path)].add(path)
        return sources

    def undo_pack_moves(self, path: str) -> str:
        """Return a path as it was before its pack moved: `trailmaps/a/b` gives `packs/a/b`."""
        for old, new in self._packs.items():
            whole_names = rf"(?<![\w.-]){re.escape(_take_last_two_parts(new))}"
            path = _take_last_two_parts(old).join(re.split(whole_names, path))
        return path

    def follow(self, paths: Iterable[str]) -> set[str]:
        """Return where these files are afterwards."""
        return {self.destinations.get(path, path) for path in paths}

    def get_files_merged_with(self, path: str) -> set[str]:
        """Return all the files that become one with this one, itself among them."""
        return self._sources[self.destinations.get(path, path)]

    def list_device_files(self, path: str) -> set[str]:
        """Return the files of its test without `blaze.yaml`, unless that is the only one."""
        files = self.get_files_merged_with(path)
        return {file for file in files if not is_blaze_file(file)} or files


def _take_last_two_parts(directory: str) -> str:
    return "/".join(directory.split("/")[-2:]) + "/"


def is_blaze_file(path: str) -> bool:
    return posixpath.basename(path) == FALLBACK_NAME


def is_generic(path: str) -> bool:
    return posixpath.basename(path) in GENERIC_NAMES


class Matcher:
    """Looks up the selectors that are written in a file of the directory `home`.

    With `exists`, it also takes `app/trails/x.yaml` for `trails/x.yaml` in a checkout named `app`.
    """

    def __init__(
        self, moves: Moves, home: str, exists: Callable[[str], bool] | None = None
    ) -> None:
        self.moves = moves
        self._home = home
        self._exists = exists
        self._get_glob = cache(self._make_glob)

    def select_before(self, selector: Selector) -> frozenset[str]:
        """Return what a selector finds before the files move."""
        return self._select(selector, self.moves.before, ())

    def select_after(self, selector: Selector, edits: Sequence[TextEdit] = ()) -> frozenset[str]:
        """Return what it finds once the files have moved, and its own file has `edits`."""
        return self._select(selector, self.moves.after, edits)

    def select_moving(self, selector: Selector) -> list[str]:
        """Return the files that it finds and that move, in order."""
        return sorted(
            path for path in self.select_before(selector) if path in self.moves.destinations
        )

    def find_expected(self, selector: Selector) -> set[str]:
        """Return what it should find afterwards: the files that its present ones become."""
        return self.moves.follow(self.select_before(selector))

    def find_missed(self, selector: Selector, edits: Sequence[TextEdit] = ()) -> set[str]:
        """Return the files that it should find afterwards, and with these edits does not."""
        return self.find_expected(selector) - self.select_after(selector, edits)

    def find_lost(self, selector: Selector) -> list[str]:
        """Return the moving files that it finds, and whose successors it does not."""
        kept = self.select_after(selector)
        return [
            old for old in self.select_moving(selector) if self.moves.destinations[old] not in kept
        ]

    def is_stale(self, pattern: Pattern) -> bool:
        """Return whether a pattern, as it is written, misses what one of its files becomes."""
        return bool(self.find_missed(pattern))

    def starts_anywhere(self, pattern: Pattern) -> bool:
        """Return whether a path is matched in any directory.

        It is if it leads nowhere from its file's directory, or from one above.
        """
        anchor = find_anchor(pattern.path, self._home, self.moves.before)
        return anchor is not None and anchor.is_anywhere

    def find_checkout(self, path: str) -> CheckoutPrefix | None:
        """Return the start of a path that is taken for a copy of this repository, if it has one."""
        if self._exists is None:
            return None
        checkout = find_checkout(path, self.moves.before)
        if checkout is None:
            return None
        # A submodule or a clone has trails of its own.
        for base in ("", self._home):
            if self._exists(posixpath.join(base, checkout.directory, ".git")):
                return None
        return checkout

    def _select(
        self, selector: Selector, files: FileSet, edits: Sequence[TextEdit]
    ) -> frozenset[str]:
        if isinstance(selector, Pattern):
            return self._match(selector, files, edits)
        if isinstance(selector, Listed):
            return self._select_listed(selector, files)
        parts = [self._select(part, files, edits) for part in selector.parts]
        if isinstance(selector, AnyOf):
            return frozenset().union(*parts)
        selected = frozenset.intersection(*parts) if parts else files.paths
        for part in selector.without:
            selected -= self._select(part, files, edits)
        return selected

    def _match(self, pattern: Pattern, files: FileSet, edits: Sequence[TextEdit]) -> frozenset[str]:
        text = pattern.spelling.preview(edits)
        if pattern.syntax != "glob" or pattern.of_name:
            return files.test(text, pattern.syntax, pattern.of_name, self._home)
        glob = self._get_glob(pattern.path, join_path(pattern.start, text))
        return files.glob(glob)

    def _make_glob(self, path: str, edited: str) -> str:
        """Return the glob from the root for a path's edited spelling, or "" if it has no file.

        The unedited path and the old files decide where it starts, so that an edit cannot move it.
        """
        anchor = find_anchor(self.moves.undo_pack_moves(path), self._home, self.moves.before)
        if anchor and (checkout := self.find_checkout(path)):
            anchor = checkout.anchor
        if anchor is None or path.endswith("/"):
            return ""
        return anchor.make_glob(self.moves.undo_pack_moves(edited))

    def _select_listed(self, listed: Listed, files: FileSet) -> frozenset[str]:
        """Return the files of a list. Afterwards it has the new ones, since it is repaired too."""
        selected: set[str] = set()
        for path in listed.paths:
            selected |= self.select_before(Pattern(Spelling.from_text(path)))
        if files is self.moves.after:
            selected = self.moves.follow(selected)
        return frozenset(selected)
