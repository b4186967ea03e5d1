"""Recognise what an interrupted `--merge-twins` left: old twins beside the file they became."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from migrate.lineage import Lineage
from migrate.model.keyed import KeyedFile, read_keyed_file
from migrate.twins.follow import rename_tools
from migrate.twins.names import platform_words, shared_id, without_word

_NAME = re.compile(r"[\w.-]+")


@dataclass
class ResumedEdges:
    """Edges, of which each leftover twin calls what its merged file calls."""

    edges: list[KeyedFile] = field(default_factory=list)
    new_ids: dict[str, str] = field(default_factory=dict)  # of the tools that they called


def is_merged_into(twin: KeyedFile, merged: KeyedFile) -> bool:
    """Return whether `merged` has the twin's bodies, comments and description already."""
    if len(twin.bodies) >= len(merged.bodies):
        return False
    # A comment may have gained a label, and a description may have become a comment.
    texts = [comment.text.lstrip("# ") for comment in twin.document.source.comments]
    if description := twin.document.root.get("description"):
        texts += description.value_text().split()
    if not all(text in merged.document.text for text in texts):
        return False
    return all(_body_data(merged, key) == _body_data(twin, key) for key in twin.bodies)


def catch_up(edges: Sequence[KeyedFile], lineage: Lineage) -> ResumedEdges:
    """Rename the calls in each leftover twin, as they are renamed in its merged file.

    A leftover `shop_ios_pay` may call `shop_ios_openCart`, whose file is deleted already. Only
    the merged `shop_pay` still tells that this is now `shop_openCart`.
    """
    merged_by_id = {edge.id: edge for edge in edges if edge.is_keyed and len(edge.bodies) > 1}
    resumed = ResumedEdges()
    for edge in edges:
        merged = None
        if edge.is_keyed:
            merged = merged_by_id.get(shared_id(edge, lineage))
        if merged and edge.bodies.keys() < merged.bodies.keys():
            new_ids = _infer_new_ids(edge, merged, lineage)
            edge = read_keyed_file(rename_tools(edge.document, new_ids))
            if is_merged_into(edge, merged):
                resumed.new_ids.update(new_ids)
        resumed.edges.append(edge)
    return resumed


def _infer_new_ids(twin: KeyedFile, merged: KeyedFile, lineage: Lineage) -> dict[str, str]:
    """Return each name that the merged file has only without its platform, and that new name."""
    words = platform_words(merged.bodies, lineage)
    merged_names = _names_in_bodies(merged)
    new_ids = {}
    for old in _names_in_bodies(twin) - merged_names:
        new = without_word(old, words)
        if new in merged_names:
            new_ids[old] = new
    return new_ids


def _names_in_bodies(edge: KeyedFile) -> set[str]:
    names = set()
    for body in edge.bodies.values():
        names.update(_NAME.findall(str(body.data)))
    return names


def _body_data(file: KeyedFile, classifier: str) -> Any:
    """Return a body's data. A block has the root's route, unless it has its own."""
    root = file.document.data
    body = root.get(classifier)
    if isinstance(body, dict):
        return {"route": root.get("route"), **body}
    return body
