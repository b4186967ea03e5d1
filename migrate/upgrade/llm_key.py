"""Rename `is_for_llm` in a tool, shortcut or trailhead file."""

from __future__ import annotations

from migrate.source import Document, Edit
from migrate.source.data import mapping
from migrate.upgrade import text

OLD, NEW = "is_for_llm", "surface_to_llm"


def renamed(document: Document) -> list[Edit]:
    """No edit if the file has the new key too: that is the one that counts."""
    root = mapping(document.data)
    return [text.renamed(document.root[OLD], NEW)] if OLD in root and NEW not in root else []
