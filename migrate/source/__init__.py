"""Parse and edit YAML text: nodes with their places and comments, and an `Editor` for them."""

from migrate.source.compose import TEMPLATE, Unquoted
from migrate.source.data import (
    Place,
    entries_of,
    is_call_list,
    is_false,
    items_of,
    mapping,
    node_at,
    normalize_text,
    sequence,
    text_of,
)
from migrate.source.document import (
    Content,
    Document,
    Read,
    read,
    read_all,
    read_text,
    require_documents,
)
from migrate.source.editor import Editor
from migrate.source.flaws import Flaw
from migrate.source.indentation import layout_of
from migrate.source.node import Node, explicit_key, is_spaced
from migrate.source.text import (
    Comment,
    Edit,
    Remarks,
    as_comment,
    as_item,
    before_spaces,
    indent,
    line_start,
    next_token,
    paragraphs,
    scalar,
    shift_lines,
    takes_blank_lines,
)

__all__ = [
    "TEMPLATE",
    "Comment",
    "Content",
    "Document",
    "Edit",
    "Editor",
    "Flaw",
    "Node",
    "Place",
    "Read",
    "Remarks",
    "Unquoted",
    "as_comment",
    "as_item",
    "before_spaces",
    "entries_of",
    "explicit_key",
    "indent",
    "is_call_list",
    "is_false",
    "is_spaced",
    "items_of",
    "layout_of",
    "line_start",
    "mapping",
    "next_token",
    "node_at",
    "normalize_text",
    "paragraphs",
    "read",
    "read_all",
    "read_text",
    "require_documents",
    "scalar",
    "sequence",
    "shift_lines",
    "takes_blank_lines",
    "text_of",
]
