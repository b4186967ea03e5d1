"""YAML text with positions: nodes, their comments, and text that can be moved."""

from migrate.source.compose import MAX_BYTES, MAX_DEPTH, MAX_NODES, Unquoted
from migrate.source.document import Document, read, read_text
from migrate.source.editor import Editor
from migrate.source.node import Edit, Node, Remarks
from migrate.source.writing import as_comment, indent, paragraphs, scalar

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
    "indent",
    "paragraphs",
    "read",
    "read_text",
    "scalar",
]
