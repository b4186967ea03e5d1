"""YAML text with positions: nodes, their comments, and text that can be moved."""

from migrate.source.comments import Remarks
from migrate.source.compose import Unquoted
from migrate.source.document import Document, read, read_text
from migrate.source.editor import Editor
from migrate.source.flaws import Flaw
from migrate.source.node import Node
from migrate.source.writing import Edit, as_comment, as_item, edited, indent, paragraphs, scalar

__all__ = [
    "Document",
    "Edit",
    "Editor",
    "Flaw",
    "Node",
    "Remarks",
    "Unquoted",
    "as_comment",
    "as_item",
    "edited",
    "indent",
    "paragraphs",
    "read",
    "read_text",
    "scalar",
]
