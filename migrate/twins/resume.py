"""The old edges that an interrupted `--merge-twins` left beside the files that they became."""

from __future__ import annotations

import re
from collections.abc import Sequence

from migrate.lineage import Lineage
from migrate.twins import follow
from migrate.twins.names import platform_words, without_word
from migrate.twins.twin import Twin

_NAME = re.compile(r"[\w.-]+")


def caught_up(edges: Sequence[Twin], lineage: Lineage) -> tuple[list[Twin], dict[str, str]]:
    """The edges, each old one calling what its merged file calls; and those renames.

    The twins that it called may be deleted already, so only the merged file tells their new ids.
    """
    merged = {edge.id: edge for edge in edges if len(edge.bodies) > 1}
    updated = []
    renames: dict[str, str] = {}
    for edge in edges:
        whole = merged.get(edge.shared_id(lineage)) if edge.bodies else None
        if whole and edge.bodies.keys() < whole.bodies.keys():
            old, new = (_names_in(twin) for twin in (edge, whole))
            words = platform_words(whole.bodies, lineage)
            calls = {name: to for name in old - new if (to := without_word(name, words)) in new}
            edge = Twin.read(follow.with_tools(edge.document, calls))
            renames |= calls if whole.holds(edge) else {}
        updated.append(edge)
    return updated, renames


def _names_in(edge: Twin) -> set[str]:
    return {name for body in edge.bodies.values() for name in _NAME.findall(str(body.data))}
