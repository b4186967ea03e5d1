"""Pair each old waypoint, shortcut and trailhead with the file that has its id now."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from migrate.compare.trees import BothTrees, parse_readable, try_parse
from migrate.compare.verdicts import KeyedPair, Verdict, make_verdict
from migrate.conversion import Kind, Options
from migrate.findings import Finding, Refusal, finding
from migrate.lineage import PLATFORMS, USUAL_CLASSIFIERS
from migrate.proof.case import Renames
from migrate.proof.keyed import list_classifiers
from migrate.source import Document
from migrate.source.data import mapping, normalize_text

# Ids are unique among waypoints, and among edges.
_WAYPOINTS: Sequence[Kind] = ("waypoints",)
_EDGES: Sequence[Kind] = ("shortcuts", "trailheads")
_FLAT_BODY_KEYS = frozenset({"tools", "required", "forbidden"})


class _NewIds(NamedTuple):
    """The ids that lost their platform. Both maps are by the old id, such as `shop/ios/cart`."""

    ids: dict[str, str]  # `shop/cart`
    owners: dict[str, str]  # `ios`


class _Heir(NamedTuple):
    """A file that may have taken an old one's place."""

    path: str
    is_keyed: bool


def pair_keyed(trees: BothTrees) -> Iterator[KeyedPair | Verdict]:
    """Yield a pair for each file that changed or moved, and a verdict for each that is gone."""
    yield from _KeyedPairing(trees, _WAYPOINTS).pair_all()
    yield from _KeyedPairing(trees, _EDGES).pair_all()


def find_renames(trees: BothTrees) -> Renames:
    """Tell from the two trees which ids lost their platform when twins were merged."""
    from migrate.twins.names import remove_part, remove_word

    waypoints = _find_new_ids(trees, _WAYPOINTS, remove_part)
    tools = _find_new_ids(trees, _EDGES, remove_word)
    return Renames(waypoints.ids, tools.ids, owners=waypoints.owners | tools.owners)


def _find_new_ids(
    trees: BothTrees, kinds: Sequence[Kind], remove_platform: Callable[[str, list[str]], str]
) -> _NewIds:
    """Return the ids that are gone, and that some file has now without a platform word."""
    documents = parse_readable(trees.parse_new, _list_of_kinds(trees.anywhere, kinds))
    present = set(map(_read_id, documents))
    found = _NewIds({}, {})
    for path in _list_of_kinds(trees.old, kinds):
        try:
            old_id = _read_id(trees.parse_old(path))
        except Refusal:  # the pairing reports it
            continue
        if old_id in present or old_id in found.ids:
            continue
        classifiers = _list_platform_words(trees.options_for(path))
        # Longest first, so that `ios-ipad` goes whole.
        for word in sorted(classifiers, key=lambda word: (-len(word), word)):
            shorter = remove_platform(old_id, [word])
            if shorter in present:
                found.ids[old_id] = shorter
                found.owners[old_id] = classifiers[word]
                break
    return found


def _list_platform_words(options: Options) -> dict[str, str]:
    """Return each word that may name a platform in an id, with its classifier."""
    classifiers = {}
    for known in (*PLATFORMS, *USUAL_CLASSIFIERS, *options.classifiers, *options.devices):
        for name in options.lineage.chain(known):
            classifiers[name] = name
    classifiers["compose"] = "desktop"  # another name of that platform
    return classifiers


def _read_id(document: Document) -> str:
    return normalize_text(mapping(document.data).get("id"))


def _list_of_kinds(files: Mapping[Kind, Sequence[str]], kinds: Sequence[Kind]) -> list[str]:
    paths: list[str] = []
    for kind in kinds:
        paths += files[kind]
    return paths


class _KeyedPairing:
    """Pairs the files of the kinds that share their ids."""

    def __init__(self, trees: BothTrees, kinds: Sequence[Kind]) -> None:
        self._trees = trees
        self._kinds = kinds
        self._old = _list_of_kinds(trees.old, kinds)
        self._new_ids = {**trees.reader.renames.waypoints, **trees.reader.renames.tools}

    def pair_all(self) -> Iterator[KeyedPair | Verdict]:
        """Yield the pairs. The old files that have the same successor make one."""
        trees = self._trees
        sources_of: dict[str, list[str]] = defaultdict(list)
        for path in self._old:
            try:
                if parts := self._find_parts(path):
                    yield self._pair_split(path, parts)
                else:
                    sources_of[self._find_successor(path)].append(path)
            except Refusal as refusal:
                yield make_verdict(path, [path], refusal.findings)
        for path, sources in sources_of.items():
            if not trees.is_any_selected([path, *sources]):
                continue
            found = self._check_location(sources, path)
            found += self._report_leftovers(sources, path)
            has_moved = sources != [path]
            if found or has_moved or not trees.is_unchanged(path):
                yield KeyedPair(sources, path, found)

    def _pair_split(self, path: str, parts: Sequence[str]) -> KeyedPair:
        """Pair a keyed file with the flat files that it was split into."""
        found = []
        for part in parts:
            found += self._check_location([path], part)
        return KeyedPair([path], parts[0], found, parts[1:])

    def _check_location(self, sources: Sequence[str], path: str) -> list[Finding]:
        origins = [self._trees.reader.get_origin(source) for source in sources]
        return self._trees.trailmaps.check_location(origins, path)

    def _report_leftovers(self, sources: Sequence[str], path: str) -> Iterator[Finding]:
        """Yield a finding for each old file that is still there beside its successor."""
        for old in sources:
            if old != path and self._trees.exists(old):
                message = f"The file is left behind, and has the same id as {path}. Delete it."
                yield Finding(old, 1, "duplicate-id", self._trees.reader.leftover_severity, message)

    def _find_parts(self, path: str) -> list[str]:
        """Return the flat files that a keyed one was split into, if some of them are new."""
        trees = self._trees
        if not self._has_new_flat_files or trees.is_unchanged(path):
            return []
        old = try_parse(trees.parse_old, path)
        was_keyed = old is not None and bool(list_classifiers(old))
        if not was_keyed:
            return []
        parts = []
        if trees.exists(path):
            is_still_keyed = bool(list_classifiers(trees.parse_new(path)))
            if is_still_keyed:
                return []
            parts.append(path)
        for heir in self._find_added_heirs(path):
            if not heir.is_keyed:
                parts.append(heir.path)
        return parts

    def _find_successor(self, path: str) -> str:
        """Return the file that took an old one's place. Raises Refusal if there is none."""
        trees = self._trees
        if trees.exists(path):
            return self._find_keyed_copy(path) or path
        name = self._find_current_id(path)
        heirs = self._find_added_heirs(path) or self._changed_by_id.get(name)
        if heirs:
            # Several files may have the id. The one that shares the most of the path is meant.
            nearest = max(heirs, key=lambda heir: len(posixpath.commonpath([heir.path, path])))
            return nearest.path
        message = (
            f"The file is gone, and no new or changed file has its id `{name}`. Restore it, "
            "or leave it out with --exclude if it was removed on purpose."
        )
        raise Refusal(finding("test-vanished", trees.reader.get_origin(path), 1, message))

    def _find_keyed_copy(self, path: str) -> str | None:
        """Return the new file that a flat one was merged into, although that is still there."""
        if not self._added_by_id or not self._trees.is_unchanged(path):
            return None
        old = try_parse(self._trees.parse_old, path)
        is_flat = old is not None and not _FLAT_BODY_KEYS.isdisjoint(mapping(old.data))
        if not is_flat:
            return None
        for heir in self._find_added_heirs(path):
            if heir.is_keyed:
                return heir.path
        return None

    def _find_current_id(self, path: str) -> str:
        """Return an old file's id, or the one that it got as a merged twin."""
        old_id = _read_id(self._trees.parse_old(path))
        return self._new_ids.get(old_id, old_id)

    def _find_added_heirs(self, path: str) -> list[_Heir]:
        """Return the new files of the same trailmap that have the old file's id."""
        find_home = self._trees.trailmaps.find_home
        heirs = self._added_by_id.get(self._find_current_id(path), ())
        return [heir for heir in heirs if find_home(heir.path) == find_home(path)]

    @cached_property
    def _has_new_flat_files(self) -> bool:
        heirs = chain.from_iterable(self._added_by_id.values())
        return any(not heir.is_keyed for heir in heirs)

    @cached_property
    def _added_by_id(self) -> dict[str, list[_Heir]]:
        added = [path for path in self._candidates if not self._trees.existed(path)]
        return self._index_by_id(added)

    @cached_property
    def _changed_by_id(self) -> dict[str, list[_Heir]]:
        changed = [path for path in self._candidates if not self._trees.is_unchanged(path)]
        return self._index_by_id(changed)

    @cached_property
    def _candidates(self) -> list[str]:
        """Today's files that may be heirs: outside the PATHs too, if an old file changed."""
        if all(map(self._trees.is_unchanged, self._old)):
            return _list_of_kinds(self._trees.new, self._kinds)
        return _list_of_kinds(self._trees.anywhere, self._kinds)

    def _index_by_id(self, paths: Iterable[str]) -> dict[str, list[_Heir]]:
        """Return today's files by their ids. One that has none, or cannot be read, is no heir."""
        heirs = defaultdict(list)
        for document in parse_readable(self._trees.parse_new, paths):
            if name := _read_id(document):
                is_keyed = bool(list_classifiers(document))
                heirs[name].append(_Heir(document.path, is_keyed))
        return heirs
