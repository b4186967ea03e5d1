"""YAML text with positions: nodes, their comments, and text that can be moved."""

from migrate.source.comments import Remarks
from migrate.source.compose import MAX_BYTES, MAX_DEPTH, MAX_NODES, Unquoted
from migrate.source.document import Document, read, read_text
from migrate.source.editor import Editor
from migrate.source.node import Node
from migrate.source.writing import Edit, as_comment, edited, indent, paragraphs, scalar

__all__ = [
    "MAX_BYTES",
    "MAX_DEPTH",
    "MAX_NODES",
    "Document",
    "Edit",
    "Editor",
    "Node",
    "Remarks",
    "Unquoted",
    "as_comment",
    "edited",
    "indent",
    "paragraphs",
    "read",
    "read_text",
    "scalar",
]
