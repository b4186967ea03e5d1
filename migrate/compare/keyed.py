"""Pair each old waypoint, shortcut and trailhead with the file that has its id now."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from migrate.compare.split import judge_flat, keys_of
from migrate.compare.trees import Trees
from migrate.compare.verdict import Verdict, readable, with_losses
from migrate.conversion import Kind, Options, kind_of
from migrate.findings import Finding, Refusal, finding
from migrate.model.loading import load_failures
from migrate.model.platform import flat_platforms
from migrate.source import Document
from migrate.source.data import mapping, words
from migrate.verify import check_edge, check_waypoint
from migrate.verify.actions import calls
from migrate.verify.edge import bodies_of
from migrate.verify.waypoint import blocks_of

Check = Callable[[Sequence[Document], Document, Trees], list[Finding]]


def compare_waypoints(trees: Trees) -> Iterator[Verdict]:
    return _Pairing(trees, ("waypoints",)).verdicts(_check_waypoints)


def compare_edges(trees: Trees) -> Iterator[Verdict]:
    return _Pairing(trees, ("shortcuts", "trailheads")).verdicts(_check_edges)


class _Pairing:
    def __init__(self, trees: Trees, kinds: Sequence[Kind]) -> None:
        self._trees, self._kinds = trees, kinds

    def verdicts(self, check: Check) -> Iterator[Verdict]:
        trees = self._trees
        sources: dict[str, list[str]] = defaultdict(list)
        for path in (path for kind in self._kinds for path in trees.old[kind]):
            try:
                if not (files := self._flat_files(path)):
                    sources[self._successor(path)].append(path)
                else:
                    found = judge_flat(trees.before(path), files, trees.options_for(path))
                    yield self._verdict(files[0].path, [path], found)
            except Refusal as refusal:
                yield self._verdict(path, [path], refusal.findings)
        for path, paths in sources.items():
            touched = any(map(trees.is_selected, (path, *paths)))
            if touched and not all(old == path and trees.is_unchanged(path) for old in paths):
                yield self._verdict(path, paths, self._judge(paths, path, check))

    def _verdict(self, path: str, sources: Sequence[str], findings: Sequence[Finding]) -> Verdict:
        kind = kind_of(posixpath.basename(path)) or self._kinds[0]
        return Verdict(kind, path, tuple(sources), findings)

    def _flat_files(self, path: str) -> list[Document]:
        """Those that a keyed file was split into, in its place or as new files with its id."""
        trees, trailmap = self._trees, self._trees.options_for.trailmap
        if trees.is_unchanged(path) or not any(map(keys_of, readable(trees.before, [path]))):
            return []
        own = [trees.after(path)] if trees.exists(path) else []
        if any(map(keys_of, own)):
            return []
        heirs = self._changed_by_id.get(id_of(trees.before(path)), ())
        added = (new for new in heirs if not trees.existed(new) and trailmap(new) == trailmap(path))
        return [*own, *(file for file in readable(trees.after, added) if not keys_of(file))]

    def _successor(self, path: str) -> str:
        """Raises Refusal if the file is gone and no other took its place."""
        trees = self._trees
        if trees.exists(path):
            return self._copy_of(path) or path
        name = id_of(trees.before(path))
        if heirs := self._changed_by_id.get(name):
            return max(heirs, key=lambda heir: len(posixpath.commonpath([heir, path])))
        message = (
            f"The file is gone, and no new or changed file has its id `{name}`. Restore it, "
            "or leave it out with --exclude if it was removed on purpose."
        )
        raise Refusal(finding("test-vanished", path, 1, message))

    def _copy_of(self, path: str) -> str | None:
        """The new file that a flat one was merged into, although the flat one is still there."""
        trees = self._trees
        if not self._added_by_id or not trees.is_unchanged(path):
            return None
        flat = (old for old in readable(trees.before, [path]) if "tools" in mapping(old.data))
        copies = (copy for old in flat for copy in self._added_by_id.get(id_of(old), ()))
        trailmap = trees.options_for.trailmap
        return next((copy for copy in copies if trailmap(copy) == trailmap(path)), None)

    @cached_property
    def _added_by_id(self) -> dict[str, list[str]]:
        trees = self._trees
        added = (
            path for kind in self._kinds for path in trees.new[kind] if not trees.existed(path)
        )
        return _by_id(new for new in readable(trees.after, added) if bodies_of(mapping(new.data)))

    @cached_property
    def _changed_by_id(self) -> dict[str, list[str]]:
        trees = self._trees
        paths = (path for kind in self._kinds for path in trees.anywhere[kind])
        return _by_id(readable(trees.after, (p for p in paths if not trees.is_unchanged(p))))

    def _judge(self, paths: Sequence[str], path: str, check: Check) -> Sequence[Finding]:
        trees = self._trees
        try:
            before, after = [trees.before(old) for old in paths], trees.after(path)
        except Refusal as refusal:
            return refusal.findings
        same = all(old.data == after.data for old in before)
        options = trees.options_for(paths[0])
        changes = (
            [] if same else load_failures(before, after, options) or check(before, after, trees)
        )
        found = with_losses(changes, before, [after])
        for old in paths:
            if old != path and trees.exists(old):
                message = f"The file is left behind, and has the same id as {path}. Delete it."
                found.append(Finding(old, 1, "duplicate-id", trees.leftover_severity, message))
        return found


def id_of(document: Document) -> str:
    return words(mapping(document.data).get("id"))


def _by_id(documents: Iterable[Document]) -> dict[str, list[str]]:
    paths = defaultdict(list)
    for document in documents:
        if name := id_of(document):
            paths[name].append(document.path)
    return paths


def _check_waypoints(before: Sequence[Document], after: Document, trees: Trees) -> list[Finding]:
    keyed = [(old, _platforms(old, after, trees.options_for(old.path))) for old in before]
    found = []
    for old, platforms in keyed:
        options, twins = trees.options_for(old.path), [twin for twin in keyed if twin[0] is not old]
        found += check_waypoint(old, after, platforms=platforms, options=options, twins=twins)
    return found


def _platforms(source: Document, after: Document, options: Options) -> list[str]:
    """Where the file says nothing of its platform, the author of the migration knew better."""
    root = mapping(source.data)
    flat = {key: root[key] for key in ("required", "forbidden") if root.get(key)}
    if not flat:
        return []
    gained = {
        key: block for key, block in blocks_of(mapping(after.data)).items() if key not in root
    }
    alike = [key for key, block in gained.items() if all(block.get(k) == flat[k] for k in flat)]
    return flat_platforms(source, options) or alike or list(gained)


def _check_edges(before: Sequence[Document], after: Document, trees: Trees) -> list[Finding]:
    keyed = [(old, _classifiers(old, after, trees.options_for(old.path))) for old in before]
    return check_edge(keyed, after, options=trees.options_for(before[0].path))


def _classifiers(source: Document, after: Document, options: Options) -> list[str]:
    """As `_platforms`, for an edge."""
    root = mapping(source.data)
    gained = {key: body for key, body in bodies_of(mapping(after.data)).items() if key not in root}
    alike = [key for key, body in gained.items() if calls(body) == calls(root.get("tools"))]
    return flat_platforms(source, options) or alike or list(gained)
