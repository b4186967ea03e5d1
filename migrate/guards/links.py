"""Hold back the units whose edits would break a symbolic link."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import replace

from migrate.conversion import kind_of
from migrate.findings import Finding, finding
from migrate.workspace.base import Links
from migrate.workspace.changes import Change, Unit
from migrate.workspace.tree import Tree


def protect_links(tree: Tree) -> None:
    """Hold each unit that would break a link, and keep the links that need not be replaced."""
    if not tree.changes or not tree.links:
        return
    # A unit that is held keeps its own links, which may hold back another.
    while _hold_link_breakers(tree):
        pass
    followers = set(_find_followers(tree.changes, tree.links))
    for unit in tree.units:
        if unit.path in followers and len(unit.changes) == 1:
            tree.replace(unit, replace(unit, changes=()))


def _hold_link_breakers(tree: Tree) -> bool:
    """Hold the units that would break a link that stays, and return whether there were any."""
    errors = {}
    for unit in tree.units:
        error = _find_broken_link(unit, tree)
        if error:
            errors[unit] = error
    for unit, error in errors.items():
        tree.hold(unit, error)
    return bool(errors)


def _find_broken_link(unit: Unit, tree: Tree) -> Finding | None:
    """Return an error for the first link that the unit would break, and that no unit replaces."""
    for change in unit.changes:
        for link in tree.links.get(change.path, ()):
            harm = _describe_harm(link, change)
            if harm and link not in tree.changes:
                message = (
                    f"The symbolic link {link} leads here and is not converted, so it {harm}. "
                    "Convert it in the same run, or replace it with a copy."
                )
                return finding("io-error", change.path, 1, message)
    return None


def _describe_harm(link: str, change: Change) -> str | None:
    """Return what a change of its target does to a link that stays, if that is harmful."""
    if change.action == "delete":
        return "would dangle"
    # If ios.trail.yaml links to a trail.yaml that gains keys, iOS no longer runs what it ran.
    name = posixpath.basename(link)
    is_for_other_devices = kind_of(name) == "trails" and name != posixpath.basename(change.path)
    if change.action == "modify" and is_for_other_devices:
        return "would show its devices a different file"
    return None


def _find_followers(changes: Mapping[str, Change], links: Links) -> Iterator[str]:
    """Yield the links that will show their own new text once their target is rewritten."""
    for path, pointing in links.items():
        target = changes.get(path)
        if target is None or target.action != "modify" or target.source.link is not None:
            continue
        edited = changes.keys() & pointing
        alike = {link for link in edited if changes[link].data == target.data}
        for link in alike:
            # In a chain of links, each one on the way must stay a link too.
            hops = [hop for hop in links if hop != path and link in links[hop]]
            replaced_hops = (changes.keys() & hops) - alike
            if not replaced_hops:
                yield link
