"""Symbolic links: none is left dangling, and none is shown a file that changed under it."""

from __future__ import annotations

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from migrate.conversion import kind_of
from migrate.findings import Finding, finding
from migrate.lineage import GENERIC_NAMES, Lineage, stem_of
from migrate.workspace.changes import Change, Unit
from migrate.workspace.draft import refused
from migrate.workspace.scan import relative, scan

Links = Mapping[str, Sequence[str]]  # a path, and the links that lead to it or through it


def find_links(root: Path, directories: Iterable[Path]) -> Links:
    """The links in these directories, excluded or not, by what they point at."""
    links = defaultdict(list)
    for entry, _ in scan(directories):
        if entry.is_symlink():
            for hop in _hops(entry.path):
                if hop.startswith(os.path.join(root, "")):
                    links[relative(hop, root)].append(relative(entry.path, root))
    return dict(links)


def _hops(location: str) -> Iterator[str]:
    seen = {location}
    while True:
        try:
            target = os.path.join(os.path.dirname(location), os.readlink(location))
        except OSError:
            return
        directory, name = os.path.split(target)
        location = os.path.join(os.path.realpath(directory), name)
        if location in seen:
            return
        seen.add(location)
        yield location


def respecting_links(units: Sequence[Unit], links: Links) -> list[Unit]:
    """The units, less what would break a link that stays, or needlessly replace one."""
    units = list(units)
    while links:
        changes = {change.path: change for unit in units for change in unit.changes}
        broken = {unit: found for unit in units if (found := _broken_link(unit, changes, links))}
        if not broken:
            followers = set(_followers(changes, links))
            return [_without(unit, followers) for unit in units]
        # A refused unit keeps its own links, which may hold back another.
        units = [refused(unit, broken[unit]) if unit in broken else unit for unit in units]
    return units


def _broken_link(unit: Unit, changes: Mapping[str, Change], links: Links) -> Finding | None:
    for change in unit.changes:
        for link in links.get(change.path, ()):
            if link in changes or change.action == "create":
                continue
            name = posixpath.basename(link)
            if change.action == "delete":
                harm = "would dangle"
            elif kind_of(name) == "trails" and name != posixpath.basename(change.path):
                harm = "would show its devices a different file"
            else:
                continue
            message = (
                f"The symbolic link {link} leads here and is not converted, so it {harm}. "
                "Convert it in the same run, or replace it with a copy."
            )
            return finding("io-error", change.path, 1, message)
    return None


def _followers(changes: Mapping[str, Change], links: Links) -> Iterator[str]:
    """Links that will show their own new text once their target is rewritten."""
    for path, pointing in links.items():
        target = changes.get(path)
        if target is None or target.action != "modify" or target.source.link is not None:
            continue
        alike = {link for link in pointing if link in changes and changes[link].text == target.text}
        for link in alike:
            between = (hop for hop in links if link in links[hop] and hop != path)
            if all(hop in alike or hop not in changes for hop in between):
                yield link


def _without(unit: Unit, paths: set[str]) -> Unit:
    if unit.path not in paths or len(unit.changes) > 1:
        return unit
    return replace(unit, changes=())


def in_safe_order(units: Sequence[Unit], links: Links) -> list[tuple[Unit, Change]]:
    """Writes, then links, then other deletes; but each only after what must precede it."""
    tasks = {change.path: (unit, change) for unit in units for change in unit.changes}
    order: dict[str, tuple[Unit, Change]] = {}
    visited = set()

    def visit(path: str) -> None:
        if path in tasks and path not in visited:
            visited.add(path)
            for earlier in _must_precede(*tasks[path], links):
                visit(earlier)
            order[path] = tasks[path]

    def rank(path: str) -> tuple[bool, bool]:
        change = tasks[path][1]
        return change.action == "delete", change.source.link is None

    for path in sorted(tasks, key=rank):
        visit(path)
    return list(order.values())


def _must_precede(unit: Unit, change: Change, links: Links) -> Iterator[str]:
    pointing = links.get(change.path, ())
    if change.action != "delete":
        # A rerun must still read the old text through another unit's link.
        yield from (link for link in pointing if link not in unit.sources)
        return
    yield from (other.path for other in unit.changes if other.action != "delete")
    yield from pointing
    # Deleting ios-ipad.trail.yaml sends the iPad to ios.trail.yaml, unless that went first.
    stem = stem_of(posixpath.basename(change.path))
    fallbacks = Lineage.file_names(stem)[1 : -len(GENERIC_NAMES)]
    broader = [other.path for other in unit.changes if posixpath.basename(other.path) in fallbacks]
    if not any(change.path in links.get(path, ()) for path in broader):
        yield from broader
