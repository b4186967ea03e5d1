"""Read, merge and verify all twins, and the files that name them: bytes in, Conversions out."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from migrate.conversion import MANIFESTS, Conversion, Options, OptionsFor, kind_of
from migrate.findings import Finding, Refusal
from migrate.lineage import Lineage
from migrate.merge.proving import proved
from migrate.proof.twins import Renames, check_follower, check_twins
from migrate.references import ids
from migrate.source import Document, read
from migrate.twins import follow
from migrate.twins.callers import Callers
from migrate.twins.join import joined
from migrate.twins.names import merged_path, platform_words
from migrate.twins.pairs import Matchmaker, Pair, flat_twins
from migrate.twins.resume import caught_up
from migrate.twins.twin import Twin

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Surroundings:
    """What the merge must respect beyond the files that it may change."""

    refused: Files = field(default_factory=dict)  # they stay untouched, so they cannot follow
    skipped: Files = field(default_factory=dict)  # they follow, but are never merged
    unselected: Files = field(default_factory=dict)  # waypoints and tools whose ids are taken
    can_create: Callable[[str], bool] = lambda path: True


@dataclass(frozen=True)
class MergedTwins:
    conversions: list[Conversion]
    renames: Renames


def merge_twins(
    files: Files, options_for: OptionsFor, around: Surroundings | None = None
) -> MergedTwins:
    """Merge each set of twins into one file, and rename their ids in the other files.

    `files` are keyed waypoints and edges, trails and `trailmap.yaml` files, in any mix.
    """
    around, lineage = around or Surroundings(), options_for(min(files, default="")).lineage
    twins = {twin.path: twin for twin in _twins(files)}
    unchanging = list(_twins({**around.refused, **around.unselected}))

    edge_twins = [twin for twin in twins.values() if twin.kind != "waypoints"]
    callers = Callers(
        {**around.unselected, **around.refused, **around.skipped, **files},
        {name for twin in edge_twins if twin.bodies for name in (twin.id, twin.shared_id(lineage))},
    )

    def obstacle(pair: Pair) -> str | None:
        is_edge = pair.twins[0].kind != "waypoints"
        return _obstacle(pair, files, around) or (
            callers.objection(pair, lineage) if is_edge else None
        )

    def matched(candidates: Collection[Twin], waypoints: bool) -> Matchmaker:
        holders = defaultdict(list)
        for twin in (*twins.values(), *unchanging):
            if (twin.kind == "waypoints") == waypoints:
                holders[twin.id].append(twin.path)
        matchmaker = Matchmaker(lineage, holders, obstacle)
        matchmaker.match(candidates)
        return matchmaker

    screens = matched([twin for twin in twins.values() if twin.kind == "waypoints"], True)
    waypoint_ids = screens.renames
    led = [Twin.read(follow.with_waypoints(edge.document, waypoint_ids)) for edge in edge_twins]
    candidates, called = caught_up(led, lineage)
    tools = matched(candidates, False)
    pairs = [*screens.pairs, *tools.pairs]
    tool_ids = {
        old: new for old, new in called.items() if not tools.holders.get(old)
    } | tools.renames
    renames = Renames(waypoint_ids, tool_ids, _destinations(pairs, files, around, lineage))
    conversions = [
        *(_merged(pair, twins, renames, options_for(pair.twins[0].path)) for pair in pairs),
        *_followers({**around.skipped, **files}, renames),
        *map(_left_alone, (*screens.conflicts, *tools.conflicts, *flat_twins(led, lineage))),
    ]
    return MergedTwins(conversions, renames)


def _twins(files: Files) -> Iterator[Twin]:
    for path, content in sorted(files.items()):
        name = posixpath.basename(path)
        if name not in MANIFESTS and kind_of(name) != "trails":
            with suppress(Refusal):  # convert has reported it
                yield Twin.read(read(path, content))


def _obstacle(pair: Pair, files: Files, around: Surroundings) -> str | None:
    if len({_trailmap_of(twin.path, files) for twin in pair.twins}) > 1:
        return "they are in different trailmaps. Move them into one."
    for path, content in sorted(around.refused.items()):
        if any(old.encode() in content for old in pair.renames) and _mentions(
            ids.OldIds(pair.renames), content
        ):
            return f"{path} names them, but has an error and stays untouched. Fix that first."
    return None


def _trailmap_of(path: str, files: Files) -> str | None:
    while path:
        path = posixpath.dirname(path)
        if any(posixpath.join(path, name) in files for name in MANIFESTS):
            return path
    return None


def _mentions(old_ids: ids.OldIds, content: bytes) -> bool:
    return any(old_ids.review("", content.decode(errors="replace")))


def _destinations(
    pairs: Iterable[Pair], files: Files, around: Surroundings, lineage: Lineage
) -> dict[str, str]:
    moves: dict[str, str] = {}
    taken = set(files)
    for pair in pairs:
        first, paths = pair.twins[0], [twin.path for twin in pair.twins]
        path = first.path
        if len(first.bodies) == 1 or first.id != pair.id:  # else it is a merged file already
            words = platform_words(first.bodies, lineage)
            path = merged_path(
                first.kind, paths, words, lambda new: new not in taken and around.can_create(new)
            )
        taken.add(path)
        moves |= dict.fromkeys(paths, path)
    return moves


def _merged(pair: Pair, read: Mapping[str, Twin], renames: Renames, options: Options) -> Conversion:
    # The proof of twins looks for every value, so a description that lost stays a comment.
    options, lineage = replace(options, drop_unused=False), options.lineage
    kind, sources = pair.twins[0].kind, tuple(twin.path for twin in pair.twins)
    path = renames.paths[sources[0]]
    documents = (follow.with_id(twin.document, pair.id) for twin in pair.twins)
    if kind != "waypoints":
        documents = (follow.with_tools(document, renames.tools) for document in documents)
    twins = [Twin.read(document) for document in documents]
    text, findings = joined(twins[:1] if pair.is_merged else twins, lineage)
    before = [read[source].document for source in sources]
    try:
        writes = proved(
            path, text, before, lambda new: check_twins(before, new, renames, lineage), options
        )
    except Refusal as refusal:
        return Conversion(kind, path, sources, findings=refusal.findings)
    unchanged = path == sources[0] and text == before[0].text
    deletes = tuple(source for source in sources if source != path)
    return Conversion(kind, path, sources, {} if unchanged else writes, deletes, tuple(findings))


def _followers(files: Files, renames: Renames) -> Iterator[Conversion]:
    new_ids = {**renames.waypoints, **renames.tools}
    old_ids = ids.OldIds(new_ids)
    for path in sorted(files.keys() - renames.paths.keys()) if renames.paths else ():
        kind = kind_of(posixpath.basename(path))
        if kind == "waypoints" or (kind and not _mentions(old_ids, files[path])):
            continue
        try:
            before = read(path, files[path])
        except Refusal:  # what it names is reported as stale
            continue
        if kind:
            after = followed(before, renames)
        else:
            after = follow.with_entries(before, new_ids, renames.paths)
        if failures := tuple(check_follower(before, after, renames)):
            yield Conversion(kind or "references", path, (path,), findings=failures)
        elif after.text != before.text:
            yield Conversion(kind or "references", path, (path,), {path: before.saved(after.text)})


def followed(document: Document, renames: Renames) -> Document:
    """A trail or an edge that names the new ids."""
    return follow.with_tools(follow.with_waypoints(document, renames.waypoints), renames.tools)


def _left_alone(conflict: Finding) -> Conversion:
    return Conversion("references", conflict.path, (conflict.path,), findings=(conflict,))
