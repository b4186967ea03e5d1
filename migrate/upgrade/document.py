"""Upgrade every call of one file, as edits of its text."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from migrate.conversion import Options
from migrate.findings import Refusal
from migrate.releases.tools import vocabulary
from migrate.source import Document, Edit, Node, edited, scalar
from migrate.source.data import node_at
from migrate.upgrade import llm_key, rules, text
from migrate.upgrade.devices import Fleet
from migrate.upgrade.rewrite import Rewrite
from migrate.upgrade.sites import Body, Site, bodies, is_edge


class Upgrade(NamedTuple):
    """One rewrite that was made. `node` and `site` are of the file as it was."""

    node: Node
    site: Site | None  # None for a key of the header
    rewrite: Rewrite


@dataclass(frozen=True, eq=False)
class Upgraded:
    """A file before and after. The two are one if there was nothing to upgrade."""

    original: Document
    document: Document
    upgrades: Sequence[Upgrade] = ()
    edits: Sequence[Edit] = ()
    is_current: bool = False  # its text has no word that an upgrade looks for

    def original_line(self, line: int) -> int:
        """The line of the user's file that a line of the upgraded text comes from."""
        starts, stretches = self._stretches
        start, origin, last = stretches[bisect_right(starts, line) - 1]
        return origin + line - start if last is None else min(origin + line - start, last)

    @cached_property
    def _stretches(self) -> tuple[list[int], list[tuple[int, int, int | None]]]:
        """The stretches of the upgraded text, by which a line is traced back.

        Each has its first new line, the old line of that, and in an edit the last old line.
        """
        source, gained = self.original.source, 0
        stretches: list[tuple[int, int, int | None]] = [(1, 1, None)]
        for start, end, new in sorted(self.edits):
            first, last = source.line_at(start), source.line_at(end)
            if change := new.count("\n") - (last - first):
                stretches.append((first + gained, first, last))
                gained += change
                stretches.append((last + gained, last, None))
        return [stretch[0] for stretch in stretches], stretches


def upgraded(
    document: Document, options: Options, *, is_member: bool = False, may_inherit: bool = False
) -> Upgraded:
    """Upgrade the file's calls as far as the target. The keywords are those of `Fleet`."""
    known = vocabulary(options.release.name)
    is_suspect = rules.may_have_outdated(document.text, known) or llm_key.OLD in document.text
    if not (options.upgrade and is_suspect):
        return Upgraded(document, document, is_current=not is_suspect)
    tools, edits, upgrades = rules.changed_tools(known), list[Edit](), list[Upgrade]()
    fleet = Fleet(document, options, is_member, may_inherit)
    for body in bodies(document):
        sites = [
            site
            for site in body.sites(tools)
            if rules.may_be_outdated(site, known) and site.tool not in options.own_tools
        ]
        if sites:
            edits += _body_edits(body, sites, fleet, upgrades)
    if is_edge(document) and (header := llm_key.renamed(document)):
        rewrite = Rewrite(f"`{llm_key.OLD}` to `{llm_key.NEW}`", "", lambda _: header)
        upgrades.append(Upgrade(document.root[llm_key.OLD], None, rewrite))
        edits += header
    try:
        result = document.changed(edited(document.text, edits)) if edits else document
    except Refusal as refusal:
        cause = (
            f"The upgraded text could not be read back ({refusal.findings[0].message}) "
            "Nothing was written: pass --no-upgrade for this file, and please report it."
        )
        raise upgrades[0].node.refusal("verify-failed", cause) from None
    return Upgraded(document, result, upgrades, edits)


def _body_edits(
    body: Body, sites: Sequence[Site], fleet: Fleet, upgrades: list[Upgrade]
) -> Iterator[Edit]:
    """The edits that upgrade one body.

    A device that needs other text than it would inherit gets a key of its own.
    """
    options = fleet.options
    known, key = vocabulary(options.release.name), body.key or ""
    by_key: dict[str, list[Edit]] = {}
    for name, device in fleet.readers(body).items():
        edits: list[Edit] = []
        for site in sites:
            if isinstance(rewrite := rules.ruling(site, known, device, fleet), Rewrite):
                node = node_at(fleet.document, site.place)
                edits += rewrite.edits(node)
                upgrades.append(Upgrade(node, site, rewrite))
        if not by_key:
            by_key[key] = edits
        elif edits != options.lineage.resolve(by_key, name):
            by_key[name] = edits
    yield from by_key.pop(key)
    if not by_key:
        return
    node = node_at(fleet.document, body.place)
    source, end = node.source.text, node.end if node.in_flow else text.line_end(node)
    gap = ", " if node.in_flow else "\n" + " " * node.column
    copies = (
        gap
        + edited(source, [(node.start, text.key_end(node), scalar(name)), *its], node.start, end)
        for name, its in by_key.items()
    )
    yield end, end, "".join(copies)
