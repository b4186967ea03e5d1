"""Judge the way back, from one keyed file to legacy or flat ones."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from migrate.compare.verdict import with_losses
from migrate.conversion import Options, kind_of
from migrate.findings import Finding, finding
from migrate.lineage import USUAL_CLASSIFIERS, USUAL_LOCAL_CLASSIFIERS
from migrate.proof import platform
from migrate.proof.edge import bodies_of
from migrate.proof.explain import on
from migrate.proof.script import Script
from migrate.proof.split import flat_changes, unlabelled
from migrate.proof.waypoint import FIELDS, FLAT_WAYPOINT_KEYS, blocks_of
from migrate.source import Document
from migrate.source.data import mapping


def heirs_of(source: Script, options: Options) -> list[str]:
    """The known devices that reached one of the trail's keys."""
    known = (*(options.devices or USUAL_CLASSIFIERS), *options.lineage.parents)
    return [device for device in known if options.lineage.winner(source.keys, device)]


def stranded(
    source: Script, options: Options, has_file: Callable[[str], object]
) -> Iterator[Finding]:
    """A warning of the devices that had no key, ran the trail by LLM, and now find no file."""
    lineage = options.lineage
    platforms = platform.named_by(source.offering_keys)
    known = options.devices or USUAL_LOCAL_CLASSIFIERS
    siblings = (d for d in known if lineage.platform(d) in platforms and not has_file(d))
    if names := ", ".join(d for d in siblings if not lineage.winner(source.keys, d)):
        message = f"{names} could run this trail by LLM, and will find no file."
        yield finding("fallback-changed", source.document.path, 1, message)


def keys_of(document: Document) -> list[str]:
    """The classifiers of a waypoint or an edge; none if it is flat."""
    root = mapping(document.data)
    if not root or kind_of(document.name) != "waypoints":
        return [] if root.get("tools") is not None else list(bodies_of(root))
    if not root.keys().isdisjoint(FLAT_WAYPOINT_KEYS):
        return []
    return [key for key in blocks_of(root) if not root[key] or root[key].keys() & FIELDS]


def judge_flat(before: Document, parts: Sequence[Document], options: Options) -> list[Finding]:
    """Compare a keyed file with the flat ones that it was split into.

    Each classifier takes the nearest file that is named for it, or for none of the others.
    """
    keys = keys_of(before)

    def named_for(file: Document) -> list[str]:
        return [] if file.name == before.name else [k for k in keys if f".{k}." in file.name]

    def rank(key: str, file: Document) -> tuple[int, bool, bool]:
        shared = posixpath.commonpath([posixpath.dirname(each.path) for each in (before, file)])
        differs = any(flat_changes(before, key, keys, file, options))
        return len(shared), key in named_for(file), not differs

    found: list[Finding] = []
    for key in keys:
        if possible := [file for file in parts if key in (named_for(file) or keys)]:
            found += flat_changes(before, key, keys, max(possible, key=partial(rank, key)), options)
        else:
            message = f"{on(key)}, there is no file any more. Give its body a flat file."
            found.append(finding("test-vanished", before.path, 1, message))
    return with_losses(found, [unlabelled(before)], parts, options)
