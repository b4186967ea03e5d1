"""Pair each old bundle and named trail with what took its place."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property

from migrate.compare.trees import BothTrees, parse_readable, try_parse
from migrate.compare.verdicts import TrailPair, Verdict
from migrate.findings import finding
from migrate.lineage import GENERIC_NAMES, TRAIL_SUFFIX, UNIFIED_NAME, stem_of
from migrate.model.bundle import Names
from migrate.model.pack import SETTINGS
from migrate.model.trail import is_legacy, is_settings
from migrate.proof.reader import read_for_replay
from migrate.source import Document
from migrate.source.data import normalize_text


def pair_trails(trees: BothTrees) -> Iterator[TrailPair | Verdict]:
    """Yield a pair for each test that changed or moved, and a verdict for each that is gone."""
    return _TrailPairing(trees).pair_all()


class _TrailPairing:
    """Pairs the trails of one old directory after another."""

    def __init__(self, trees: BothTrees) -> None:
        self._trees = trees
        self._read_names_once = cache(self._read_names)
        self._old_files: dict[str, list[str]] = defaultdict(list)  # by directory
        for path in trees.old["trails"]:
            self._old_files[posixpath.dirname(path)].append(path)

    def pair_all(self) -> Iterator[TrailPair | Verdict]:
        """Yield the pairs of each old directory in which something is selected."""
        trees = self._trees
        for directory, paths in self._old_files.items():
            present = trees.list_trails(directory)
            named_result = directory + TRAIL_SUFFIX  # pay/ may have become pay.trail.yaml
            if trees.is_any_selected([*paths, named_result, *present]):
                present = [path for path in present if not _is_settings(trees.parse_new, path)]
                yield from self._pair_directory(directory, paths, present)

    def _pair_directory(
        self, directory: str, paths: Sequence[str], present: Sequence[str]
    ) -> Iterator[TrailPair | Verdict]:
        """Pair the old `paths` of a directory. `present` are its trail files today."""
        trees = self._trees
        changed = {path for path in paths if not trees.is_unchanged(path)}
        if not changed and all(map(trees.existed, present)):
            return
        bundle = [path for path in paths if self._is_member(path, has_changed=path in changed)]
        if bundle:
            pair = self._pair_bundle(directory, bundle, changed, present)
            if pair:
                yield pair
        for path in sorted(changed.difference(bundle)):
            if not _is_settings(trees.parse_old, path):
                yield self._pair_named(path, beside_bundle=bool(bundle))

    def _is_member(self, path: str, *, has_changed: bool) -> bool:
        """Return whether an old file belongs to the bundle. An unchanged unified one does not."""
        if not self._has_bundle_name(path) or _is_settings(self._trees.parse_old, path):
            return False
        if has_changed or not path.endswith(TRAIL_SUFFIX):
            return True
        old = try_parse(self._trees.parse_old, path)
        return old is None or is_legacy(old)

    def _has_bundle_name(self, path: str) -> bool:
        """Return whether devices pick the file by its name. trail.yaml is read only if needed."""
        if Names(self._trees.options_for).is_member(path):
            return True
        return self._read_names_once(posixpath.dirname(path)).is_member(path)

    def _read_names(self, directory: str) -> Names:
        """Return what a directory's file names mean, going by the keys of its old trail.yaml.

        The new one does not count, since its keys are what is being verified.
        """
        old_files = self._old_files.get(directory, ())
        generic = [path for path in old_files if not path.endswith(TRAIL_SUFFIX)]
        return Names.beside(parse_readable(self._trees.parse_old, generic), self._trees.options_for)

    def _pair_bundle(
        self, directory: str, sources: Sequence[str], changed: set[str], present: Sequence[str]
    ) -> TrailPair | Verdict | None:
        """Pair a bundle with the files that serve its devices now. None if nothing changed."""
        trees = self._trees
        files = []
        neighbours = []
        for path in present:
            if path in sources or (trees.is_added(path) and self._has_bundle_name(path)):
                files.append(path)
            elif trees.existed(path):
                neighbours.append(posixpath.basename(path))
        if changed.isdisjoint(sources) and all(map(trees.existed, files)):
            return None

        gone = [path for path in sources if not trees.exists(path)]
        names = set(map(posixpath.basename, files))
        moved = None
        if gone and UNIFIED_NAME not in names:
            # After `split`, the directory has files that are named for the old trail's keys.
            device_files = names.difference(GENERIC_NAMES)
            was_split = not device_files.isdisjoint(self._read_names_once(directory).keyed)
            if not was_split:
                moved = self._find_named_result(directory, gone, present)
        if files or moved:
            unchanged = set(sources) - changed
            return TrailPair(sources, files, moved, neighbours, unchanged)
        devices = []
        for name in map(posixpath.basename, sources):
            if name not in GENERIC_NAMES:
                devices.append(stem_of(name))
        return self._report_vanished(sources, devices)

    def _find_named_result(
        self, directory: str, gone: Sequence[str], present: Sequence[str]
    ) -> str | None:
        """Return the file, named for its test, that a bundle became.

        For pay/, that is pay/pay.trail.yaml, pay.trail.yaml, a new file with the same id, or the
        only new file in pay/.
        """
        added = filter(self._trees.is_added, present)
        inside = [path for path in added if not self._has_bundle_name(path)]
        namesake = posixpath.join(directory, posixpath.basename(directory) + TRAIL_SUFFIX)
        if namesake in inside:
            return namesake
        if directory and self._trees.is_added(directory + TRAIL_SUFFIX):
            return directory + TRAIL_SUFFIX
        if with_same_id := self._find_by_id(gone):
            return with_same_id
        if len(inside) == 1:
            return inside[0]
        return None

    def _pair_named(self, path: str, beside_bundle: bool) -> TrailPair | Verdict:
        """Pair a trail that is named for its test, and so is run by its path."""
        if self._trees.exists(path):
            return TrailPair([path], moved=path, by_path=True)
        if parts := self._find_parts(path):
            return TrailPair([path], parts, by_path=True)
        if successor := self._find_successor(path, beside_bundle):
            return TrailPair([path], moved=successor, by_path=True)
        stem = stem_of(posixpath.basename(path))
        hint = f" If {stem} is a device, pass --classifier {stem}."
        return self._report_vanished([path], [], hint)

    def _find_parts(self, path: str) -> list[str]:
        """Return the legacy files, in a directory of its name, that a trail was split into."""
        trees = self._trees
        old = try_parse(trees.parse_old, path)
        if old is not None and is_legacy(old):
            return []  # only a unified trail can be split
        added = filter(trees.is_added, trees.list_trails(stem_of(path)))
        documents = parse_readable(trees.parse_new, added)
        return [document.path for document in documents if is_legacy(document)]

    def _find_successor(self, path: str, beside_bundle: bool) -> str | None:
        """Return where a named trail went: to a directory of its own, trail.yaml, or elsewhere."""
        trees = self._trees
        directory = posixpath.dirname(path)
        in_own_directory = posixpath.join(stem_of(path), UNIFIED_NAME)
        if trees.is_added(in_own_directory):
            return in_own_directory
        beside = posixpath.join(directory, UNIFIED_NAME)
        gone = [old for old in self._old_files[directory] if not trees.exists(old)]
        # A new trail.yaml may as well be that of the bundle, or of another test that is gone.
        is_only_candidate = not beside_bundle and gone == [path]
        if is_only_candidate and trees.is_added(beside):
            return beside
        found = self._find_by_id([path]) or self._added_by_name.get(posixpath.basename(path))
        if found == beside:
            # Several named files became one trail.yaml. They were devices' files, which takes
            # --classifier, or else some tests were lost.
            return None
        return found

    def _find_by_id(self, gone: Sequence[str]) -> str | None:
        """Return a new file that has the id of one of these old ones."""
        for old in parse_readable(self._trees.parse_old, gone):
            old_id = _read_id(old)
            if old_id and old_id in self._added_by_id:
                return self._added_by_id[old_id]
        return None

    @cached_property
    def _added(self) -> list[str]:
        """The new files that a test may have moved to: all but the results of bundles in place."""
        added = []
        for path in self._trees.anywhere["trails"]:
            if self._trees.existed(path):
                continue
            old_files = self._old_files.get(posixpath.dirname(path), ())
            is_in_place = self._has_bundle_name(path) and any(map(self._has_bundle_name, old_files))
            if not is_in_place:
                added.append(path)
        return added

    @cached_property
    def _added_by_name(self) -> dict[str, str]:
        return {posixpath.basename(path): path for path in self._added}

    @cached_property
    def _added_by_id(self) -> dict[str, str]:
        paths: dict[str, str] = {}
        for document in parse_readable(self._trees.parse_new, self._added):
            paths.setdefault(_read_id(document), document.path)
        return paths

    def _report_vanished(
        self, sources: Sequence[str], devices: Sequence[str], hint: str = ""
    ) -> Verdict:
        """Return the verdict for a test that is gone, and whose place nothing took."""
        what = "The file is"
        if len(sources) > 1:
            what = f"All {len(sources)} files of this test are"
        message = (
            f"{what} gone, and no new file took the place. Restore the test, or leave it out with "
            f"--exclude if it was removed on purpose.{hint}"
        )
        found = finding("test-vanished", self._trees.reader.get_origin(sources[0]), 1, message)
        outcomes = dict.fromkeys(devices, "vanished")
        return Verdict("trails", sources[0], tuple(sources), [found], outcomes)


def _is_settings(parse: Callable[[str], Document], path: str) -> bool:
    """Return whether a trailblaze.yaml holds the workspace's settings, and no trail."""
    if not path.endswith(SETTINGS):
        return False
    document = try_parse(parse, path)
    return document is not None and is_settings(document)


def _read_id(document: Document) -> str:
    return normalize_text(read_for_replay(document).config.get("id"))
