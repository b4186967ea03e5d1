"""Judge one waypoint, shortcut or trailhead against the old files that it was made from."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from migrate.compare.files import Files
from migrate.compare.split import judge_flat, keys_of
from migrate.compare.verdict import Verdict, assumed, in_place, unconfirmed, with_losses
from migrate.conversion import Kind, Options, kind_of
from migrate.findings import Finding, Refusal
from migrate.lineage import ALL
from migrate.proof import platform
from migrate.proof.actions import calls
from migrate.proof.edge import bodies_of, edge_changes
from migrate.proof.flat import Source
from migrate.proof.twins import with_new_ids
from migrate.proof.waypoint import blocks_of, waypoint_changes
from migrate.schema import load_failures
from migrate.source import Document
from migrate.source.data import mapping, words


class FlatCase(NamedTuple):
    """The old files that `path` stands for now. A keyed one may be split into it and `parts`."""

    sources: Sequence[str]
    path: str
    found: Sequence[Finding] = ()  # while the files were paired
    parts: Sequence[str] = ()


def judge_case(case: FlatCase, files: Files) -> Verdict:
    try:
        findings = _findings(case, files)
    except Refusal as refusal:
        findings = list(refusal.findings)
    return Verdict(kind_at(case.path), case.path, tuple(case.sources), [*case.found, *findings])


def kind_at(path: str) -> Kind:
    return kind_of(posixpath.basename(path)) or "shortcuts"


def id_of(document: Document) -> str:
    return words(mapping(document.data).get("id"))


def _findings(case: FlatCase, files: Files) -> list[Finding]:
    old, after = [files.before(path) for path in case.sources], files.after(case.path)
    options = files.options_for(case.sources[0])
    if len(old) == 1 and keys_of(old[0]) and not keys_of(after):
        return judge_flat(old[0], [after, *map(files.after, case.parts)], options)
    found: list[Finding] = []
    sources = []
    for path, document in zip(case.sources, old, strict=True):
        keys = _platforms(document, after, files.options_for(path), files, found)
        sources.append(Source(with_new_ids(document, files.renames, keys), keys))
    before = [source.document for source in sources]
    if any(document.data != after.data for document in before):
        prove = waypoint_changes if kind_at(case.path) == "waypoints" else edge_changes
        found += in_place(load_failures(before, after, options)) or prove(sources, after, options)
    return with_losses(found, before, [after], options)


def _platforms(
    source: Document, after: Document, options: Options, files: Files, warnings: list[Finding]
) -> list[str]:
    """The classifiers that a flat body was for.

    Where the file says nothing of its platform, the author of the migration knew better.
    """
    if shown := platform.of_flat(source, options):
        return shown
    root, new = mapping(source.data), mapping(after.data)
    if kind_of(source.name) == "waypoints":
        flat = {key: root[key] for key in ("required", "forbidden") if root.get(key)}
        gained = {k: block for k, block in blocks_of(new).items() if flat and k not in root}
        alike = [key for key, block in gained.items() if all(block.get(k) == flat[k] for k in flat)]
        keys = alike or list(gained)
    else:
        tools = root.get("tools")
        bodies = {k: body for k, body in bodies_of(new).items() if k not in root}
        alike = [key for key, body in bodies.items() if calls(body) == calls(tools)]
        keys = [] if tools is None else alike or list(bodies)
    if keys and (owner := files.renames.owners.get(id_of(source))):
        return [owner]
    keys = assumed(keys, options)
    if keys and ALL not in keys:
        warnings.append(unconfirmed(source, keys, after))
    return keys
