"""Key a flat shortcut or trailhead by platform, and join the copies saved once per platform."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from migrate.conversion import SEARCHED_FOLDERS, SUFFIXES, Options, kind_of
from migrate.ledger import Ledger
from migrate.merge.flat import misplaced_keys
from migrate.merge.flat.keys import keys_for
from migrate.merge.text.remarks import CommentMerger
from migrate.model.edge import Edge, read_edge
from migrate.model.legacy import LegacyTrail
from migrate.pairing.track import Track
from migrate.schema import require_loading
from migrate.source import Editor, Node, edited, read_text


class Placed(NamedTuple):
    """An edge, and the classifiers that its flat body goes under: none if it has none."""

    edge: Edge
    keys: list[str]
    misplaced: Sequence[Node] = ()  # root keys that become comments

    @property
    def path(self) -> str:
        return self.edge.document.path

    @property
    def classifiers(self) -> list[str]:
        return [*self.edge.bodies, *self.keys]


def place(edge: Edge, options: Options) -> Placed:
    """Find the classifiers that the edge's flat body goes under.

    Raises Refusal if the file has a bad value, or its platform is unknown.
    """
    if not edge.is_legacy or edge.flat is None:
        return Placed(edge, [])
    require_loading(edge.document)
    keys = keys_for(edge.document, edge.flat, edge.bodies, options)
    return Placed(edge, keys, misplaced_keys.of_edge(edge, options))


def copies(edges: Sequence[Placed]) -> Iterator[list[Placed]]:
    """Groups with equal id, header and parameters. An already keyed file comes first in its own."""
    by_id: dict[tuple[object, str], list[list[Placed]]] = {}
    for placed in sorted(edges, key=lambda p: (bool(p.keys), p.keys, p.path)):
        edge = placed.edge
        if not edge.id or not placed.classifiers:
            yield [placed]
            continue
        groups = by_id.setdefault((kind_of(edge.document.name), edge.id), [])
        if group := next((g for g in groups if _header(g[0]) == _header(placed)), None):
            group.append(placed)
        else:
            groups.append([placed])
    for groups in by_id.values():
        yield from groups


def destination(group: Sequence[Placed], taken: Collection[str]) -> str | None:
    """Where the copies become one file; None if they overlap, or there is no such place."""
    keys = [key for placed in group for key in placed.classifiers]
    paths = [placed.path for placed in group]
    directory = posixpath.commonpath([posixpath.dirname(path) for path in paths])
    below = {posixpath.relpath(path, directory or ".").partition("/")[0] for path in paths}
    if len(keys) > len(set(keys)) or below.issubset(SEARCHED_FOLDERS) or kind_of(paths[0]) in below:
        return None
    first = group[0].edge
    by_id = re.sub(r"[^\w-]", "_", first.id)[:200] + SUFFIXES[kind_of(paths[0]) or "shortcuts"]
    names = {posixpath.basename(path) for path in paths}
    for name in (*names, by_id) if len(names) == 1 else (by_id,):
        if (path := posixpath.join(directory, name)) in paths or path not in taken:
            return path
    return None


def keyed_text(group: Sequence[Placed], ledger: Ledger) -> str:
    """The first file's text, with a body for each classifier of the group."""
    for edge, keys, misplaced in group:
        misplaced_keys.report(misplaced, ledger)
        if keys and edge.flat:
            message = (
                "Shortcuts and trailheads get a body for each classifier, which no Trailblaze "
                "release loads. Leave them flat with --no-keyed-bodies, or name your --target."
            )
            ledger.warn(edge.flat, "keyed-body", message)
    group = list(map(_without_misplaced, group))
    return _renamed(group[0]) if len(group) == 1 else _joined(group, ledger.options)


def _header(placed: Placed) -> dict[str | None, object]:
    return {k.key: k.data for k in placed.edge.header if k.data and k not in placed.misplaced}


def _without_misplaced(placed: Placed) -> Placed:
    if not placed.misplaced:
        return placed
    return Placed(
        read_edge(misplaced_keys.commented(placed.edge.document, placed.misplaced)), placed.keys
    )


def _renamed(placed: Placed) -> str:
    flat, text = placed.edge.flat, placed.edge.document.text
    assert flat
    if flat.in_flow and len(placed.keys) > 1:
        editor = Editor(placed.edge.document)
        editor.replace(flat, "\n".join(flat.text(key) for key in placed.keys))
        return editor.result()
    stop = flat.end if flat.in_flow else text.index("\n", flat.stop)
    bodies = (edited(text, [flat.renamed(k)], flat.start, stop) for k in placed.keys)
    return text[: flat.start] + ("\n" + " " * flat.column).join(bodies) + text[stop:]


def _bodies(placed: Placed) -> Iterator[tuple[str, str]]:
    """Each classifier's text, with the comments above it unless they are the file's header."""
    edge, first = placed.edge, placed.edge.document.root.children[0]
    for key, body in {**edge.bodies, **dict.fromkeys(placed.keys, edge.flat)}.items():
        assert body
        text = body.text(key)
        yield key, "\n".join((*(() if body is first else body.above), text))


def _header_remarks(edge: Edge) -> dict[str | None, tuple[str, ...]]:
    """By header key; under "" those that open the file, and under None those that end it."""
    root = edge.document.root
    first = root.children[0]
    remarks = {
        key.key: (*(() if key is first else key.above), *key.comments) for key in edge.header
    }
    return {"": first.above, **remarks, None: root.closing}


def _joined(group: Sequence[Placed], options: Options) -> str:
    tracks = [Track(LegacyTrail(p.edge.document), "device", (*p.classifiers,)) for p in group]
    said = [(track, _header_remarks(p.edge)) for track, p in zip(tracks, group, strict=True)]
    base = read_edge(read_text(group[0].path, _labelled(group[0], said)))
    root, editor = base.document.root, Editor(base.document)
    merger = CommentMerger(tracks, [line for lines in said[0][1].values() for line in lines])
    places = {key.key: at for at, key in enumerate(root.children)}
    for key in dict.fromkeys(key for _, remarks in said for key in remarks):
        new = merger.merged((track, remarks.get(key, ())) for track, remarks in said[1:])
        if text := "\n".join(filter(None, new)):
            editor.append(text) if key is None else editor.insert(root, places.get(key, 0), text)
    bodies = dict(body for placed in group[1:] for body in _bodies(placed))
    if base.flat and group[0].keys:
        own = [base.flat.text(key) for key in group[0].keys]
        editor.replace(base.flat, "\n".join(own))
    last = max(places[body.key] for body in (*base.bodies.values(), base.flat) if body)
    for key in options.lineage.broad_first(bodies):
        editor.insert(root, last + 1, bodies[key])
    return editor.result()


def _labelled(
    first: Placed, said: Sequence[tuple[Track, dict[str | None, tuple[str, ...]]]]
) -> str:
    """The first file's text, in which a header comment that only some copies have says whose."""
    document = first.edge.document
    if not first.keys:  # it was joined before, and its text stays
        return document.text
    merger = CommentMerger(track for track, _ in said)
    has = [(t, Counter(line for lines in by_key.values() for line in lines)) for t, by_key in said]
    body: list[Node] = [key for key in document.root.children if key not in first.edge.header]
    inside = {found for key in body for found in document.source.between(key.start, key.stop)}
    edits = [
        (found.start, found.end, merger.labelled(found.text, [t for t, c in has if c[found.text]]))
        for found in document.source.comments
        if found not in inside and has[0][1][found.text]
    ]
    return edited(document.text, edits)
