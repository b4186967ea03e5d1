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
from migrate.source.indentation import detect_indentation
from migrate.source.node import Node, find_explicit_key, is_spaced
from migrate.source.text import (
    Comment,
    Edit,
    Remarks,
    as_comment,
    as_item,
    find_next_token,
    indent,
    join_paragraphs,
    line_start,
    shift_lines,
    skip_spaces_back,
    spell_scalar,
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
    "detect_indentation",
    "entries_of",
    "find_explicit_key",
    "find_next_token",
    "indent",
    "is_call_list",
    "is_false",
    "is_spaced",
    "items_of",
    "join_paragraphs",
    "line_start",
    "mapping",
    "node_at",
    "normalize_text",
    "read",
    "read_all",
    "read_text",
    "require_documents",
    "sequence",
    "shift_lines",
    "skip_spaces_back",
    "spell_scalar",
    "takes_blank_lines",
    "text_of",
]
