"""Rename `is_for_llm` in a tool, shortcut or trailhead file."""

from __future__ import annotations

from migrate.source import Document, Edit
from migrate.source.data import mapping
from migrate.upgrade import text

OLD, NEW = "is_for_llm", "surface_to_llm"


def renamed(document: Document) -> list[Edit]:
    """The edit that gives `is_for_llm` its new name.

    There is none beside the new key, which counts, or beside `class`, which rejects the new key.
    """
    root = mapping(document.data)
    if OLD not in root or NEW in root or root.get("class"):
        return []
    return [text.renamed(document.root[OLD], NEW)]
