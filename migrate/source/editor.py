"""Change parts of a document, and leave every other byte as it is."""

from __future__ import annotations

import re
from bisect import bisect_left, insort
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from migrate.findings import Refusal
from migrate.source.document import Document, read_text
from migrate.source.indentation import TWO_SPACES, Indentation, reindent
from migrate.source.node import Node
from migrate.source.text import (
    Comment,
    Edit,
    apply_edits,
    as_item,
    find_next_token,
    indent,
    join_paragraphs,
    join_pieces,
    line_start,
    skip_spaces_back,
    spell_scalar,
    takes_blank_lines,
)

_SPACES = re.compile(r"[^\S\n]*")


class _NewChild(NamedTuple):
    text: str
    spaced: bool  # a blank line parts it from its neighbour


class Editor:
    """Collects changes to a document; `result` returns the changed text.

    Nodes, comments and offsets are always those of the document as it was read. There are two
    kinds of change, and one editor may make both:

    - By node: `replace`, `remove`, `insert`, `annotate` and `append`. They take block-style text at
      column 0 with two spaces a level, give it the `layout`, and indent it to fit. A collection in
      flow style (`{a: b}`) whose children change is written out line by line.
    - In place: all the others. They keep the author's style, flow style too. They have no effect
      inside a node that is replaced or removed.
    """

    def __init__(self, document: Document, layout: Indentation = TWO_SPACES) -> None:
        self.document = document
        self._text = document.text
        self._layout = layout
        self._replacements: dict[Node, str | None] = {}  # None removes the node
        self._new_children: dict[Node, dict[int, list[_NewChild]]] = {}  # by parent and index
        self._annotations: dict[Node, list[str]] = {}
        self._changed_starts: list[int] = []  # of the nodes in those three, sorted
        self._footers: list[str] = []
        self._splices: list[Edit] = []
        self._removed_comments: list[tuple[int, int]] = []  # the start and end of each

    # Changes by node

    def replace(self, node: Node, text: str) -> None:
        """Replace the node and its `comments`. Those above it stay."""
        self._replacements[node] = text
        insort(self._changed_starts, node.start)

    def remove(self, node: Node) -> None:
        """Remove the node, its `comments` and those above it."""
        self._replacements[node] = None
        insort(self._changed_starts, node.start)

    def insert(self, parent: Node, index: int | None, text: str, spaced: bool = False) -> None:
        """Add a child before the one at `index`, or last; if `spaced`, past a blank line."""
        if index is None:
            index = len(parent.children)
        by_index = self._new_children.setdefault(parent, {})
        by_index.setdefault(index, []).append(_NewChild(text, spaced))
        insort(self._changed_starts, parent.start)

    def annotate(self, node: Node, comments: Sequence[str]) -> None:
        """Add comment lines right above the node."""
        if comments:
            self._annotations.setdefault(node, []).extend(comments)
            insort(self._changed_starts, node.start)

    def append(self, text: str) -> None:
        """Add a paragraph at the end of the file."""
        self._footers.append(text)

    # Changes in place

    def splice(self, start: int, end: int, text: str) -> None:
        """Put `text` between two offsets, just as it is given. This is the last resort."""
        self._splices.append((start, end, text))

    def rename(self, node: Node, key: str, *, keep_quotes: bool = False) -> None:
        """Give the node another key: in the old one's quotes, or else in quotes only if needed."""
        spelled = spell_scalar(key)
        if keep_quotes:
            spelled = node.quote_alike(spelled)
        self.splice(node.start, node.key_end, spelled)

    def set_value(self, node: Node, value: str) -> None:
        """Give a scalar another value, such as a new id, in the quotes of the old one."""
        spelled = node.value_text()
        if node.data in spelled:
            self.splice(node.value_start, node.end, spelled.replace(node.data, value))
        else:  # the old value is written with escapes, or over several lines
            self.splice(node.value_start, node.end, spell_scalar(value))

    def rekey(self, node: Node, keys: Sequence[str]) -> None:
        """Write the node once under each of the keys, in place of its own."""
        if node.in_flow and len(keys) > 1:
            self.replace(node, "\n".join(map(node.text, keys)))
            return
        self.rename(node, keys[0])
        value = self._text[node.key_end : node.entry_end]
        copies = [spell_scalar(key) + value for key in keys[1:]]
        self.add_after(node, copies)

    def add_after(self, node: Node, entries: Sequence[str]) -> None:
        """Add entries after the node and in its style. Each is indented already, but for line 1."""
        separator = "\n" + " " * node.column
        if node.in_flow:
            separator = ", "
        if entries:
            self.splice(node.entry_end, node.entry_end, separator + separator.join(entries))

    def nest(self, nodes: Sequence[Node], keys: Sequence[str]) -> None:
        """Move keys of the root a level down, with a copy under each of the new `keys`.

        The new keys stand where the first node did, and below the comments above that one.
        """
        first, *others = nodes
        if first.in_flow:
            body = first.text()
            for other in others:
                body += "\n" + other.block()
                self.remove(other)
            self.replace(first, _put_under_each(keys, body, column=0))
            return
        siblings = self.document.root.children
        start, end = first.start - first.column, self._find_end_of_root_key(first)
        body = self._text[start:end]
        for other in others:
            # It takes along the comments and blank lines above it.
            previous = siblings[siblings.index(other) - 1]
            top = self._find_end_of_root_key(previous)
            bottom = self._find_end_of_root_key(other)
            body += self._text[top:bottom]
            self.splice(top, bottom, "")
        self.splice(start, end, _put_under_each(keys, body, first.column))

    def unnest(self, node: Node) -> None:
        """Take out a key of the root, and move its children as far left as the key was."""
        if not node.children:
            self.replace(node, "\n".join(node.comments))
        elif not node.is_block:
            self.replace(node, "\n".join([*node.opening, node.inner()]))
        else:
            # `inner` would indent them anew. Only the margin goes, so the author's layout stays.
            shift = node.children[0].column - node.column
            margin = re.compile(rf"^ {{1,{shift}}}", re.MULTILINE)
            second_line = self._text.index("\n", node.start) + 1
            body = margin.sub("", self._text[second_line : node.stop])
            opening = [" " * node.column + comment for comment in node.opening]
            self.splice(node.start - node.column, node.stop, "\n".join([*opening, body]))

    def cut(self, parent: Node, node: Node, comments: Sequence[str] = ()) -> None:
        """Take out one of several keys, and leave these comment lines in its place.

        The comments above it stay. Flow style has no room for new ones, so they go above `parent`.
        """
        if node.in_flow:
            self.annotate_line(parent, comments)
            self.cut_from_flow(parent, [node])
            return
        margin = " " * node.column
        lines = "".join(f"\n{margin}{comment}" for comment in comments)
        self.splice(node.start - node.column - 1, node.line_end, lines)

    def cut_from_flow(self, parent: Node, nodes: Collection[Node]) -> None:
        """Take keys and their commas out of `{...}`. The comments between the keys stay."""
        text = self._text
        for start, end in _join_overlapping(_find_spans_with_commas(parent, nodes)):
            line = line_start(text, start)
            fills_its_lines = text[end] == "\n" and not text[line:start].strip()
            if fills_its_lines:
                self.splice(line, end + 1, "")
            else:
                self.splice(start, end, "")

    def annotate_line(self, node: Node, comments: Sequence[str]) -> None:
        """Add comment lines above the line on which the node starts, indented as that line is."""
        if not comments:
            return
        start = line_start(self._text, node.start)
        # In flow style, that line may open with the end of a scalar, which a comment would join.
        while scalar_node := _find_scalar_around(self.document.root, start):
            start = line_start(self._text, scalar_node.start)
        before = self._text[start : node.start]
        margin = " " * (len(before) - len(before.lstrip(" ")))
        lines = "".join(f"{margin}{comment}\n" for comment in comments)
        self.splice(start, start, lines)

    def replace_comment(self, comment: Comment, text: str) -> None:
        """Give a comment another text, which starts with `#`."""
        self.replace_comments([comment], [text])

    def remove_comment(self, comment: Comment) -> None:
        """Remove a comment, and the line or the blank lines that only it needed."""
        self.replace_comments([comment], [])

    def replace_comments(self, comments: Sequence[Comment], lines: Sequence[str]) -> None:
        """Replace comments on consecutive lines with other comment lines, or with none."""
        first, last = comments[0], comments[-1]
        if lines:
            separator = "\n" + " " * first.column
            self.splice(first.start, last.end, separator.join(lines))
        else:
            self._removed_comments.append((first.start, last.end))

    # The outcome

    @property
    def splices(self) -> list[Edit]:
        """The changes in place so far, in the order in which they were made."""
        return self._splices

    def text_between(self, start: int, end: int) -> str:
        """Return the text between two offsets, with the changes in place that lie within it."""
        return apply_edits(self._text, self._splices, start, end)

    def result(self) -> str:
        """Return the whole text, with every change."""
        if self._changed_starts:
            text = self._apply_node_changes()
        else:
            text = self._slice_without_comments(0, len(self._text))
        if self._footers:
            return join_paragraphs([text[:-1], *self._footers]) + "\n"
        return text

    def changed(self) -> Document:
        """Return the `result`, read again. Raises Refusal if it cannot be read."""
        return self.document.with_text(self.result())

    def _slice_without_comments(self, start: int, end: int) -> str:
        """Return `text_between` the offsets, without the comments that were removed."""
        text = self.text_between(start, end)
        # From the last to the first, so that the text before each is still as it was.
        for comment_start, comment_end in sorted(self._removed_comments, reverse=True):
            if start <= comment_start and comment_end <= end:
                at = len(self.text_between(start, comment_start))
                text = _close_gap(text[:at], text[at + comment_end - comment_start :])
        return text

    def _find_end_of_root_key(self, node: Node) -> int:
        """Return the end of the key's last line. The last key takes the file's closing comments."""
        if node is not self.document.root.children[-1]:
            return node.line_end
        document_end = self._text.find("\n...", node.stop)
        if document_end < 0:
            document_end = len(self._text)
        comments = node.source.between(node.stop, document_end)
        if comments:
            return comments[-1].end
        return node.line_end

    # From changes by node to edits of the text

    def _apply_node_changes(self) -> str:
        """Return the text with the changes by node, and between them those in place."""
        pieces: list[str] = []
        cursor = 0
        for start, end, replacement in self._edit_node(self.document.root):
            if start < cursor and replacement.startswith("\n"):
                # It follows the file's first key, whose removal took the line end along.
                replacement = replacement[1:] + "\n"
            pieces += [self._slice_without_comments(cursor, start), replacement]
            cursor = max(cursor, end)
        pieces.append(self._slice_without_comments(cursor, len(self._text)))
        text = join_pieces(pieces)
        if not self._text.startswith("\n"):
            text = text.lstrip("\n")  # the blank lines below a first key that is gone
        return text

    def _edit_node(self, node: Node) -> Iterator[Edit]:
        """Yield the edits of a node and of all within it, in the order of the text."""
        if node in self._annotations:
            lines = indent("\n".join(self._annotations[node]), node.column).lstrip(" ")
            yield node.start, node.start, lines + "\n" + " " * node.column
        if node in self._replacements:
            text = self._replacements[node]
            if text is None:
                yield self._make_removal(node)
            else:
                yield self._make_replacement(node, text)
        elif not self._has_change(node):
            return
        elif node.is_block:
            yield from self._edit_block(node)
        elif node.is_root:
            yield 0, node.stop, self._lay_out(self._unfold(node)) + "\n"
        elif node in self._new_children or any(map(self._has_change, node.children)):
            yield self._make_replacement(node, self._unfold(node))

    def _edit_block(self, parent: Node) -> Iterator[Edit]:
        """Yield the edits of a collection in block style, whose other lines stay as they are."""
        new_children = self._new_children.get(parent, {})
        for index in range(len(parent.children) + 1):
            for new in new_children.get(index, ()):
                yield self._make_insertion(parent, index, new)
            if index < len(parent.children):
                yield from self._edit_node(parent.children[index])

    def _has_change(self, node: Node) -> bool:
        """Return whether the node, or one within it, has a change by node."""
        index = bisect_left(self._changed_starts, node.start)
        return index < len(self._changed_starts) and self._changed_starts[index] < node.stop

    def _make_replacement(self, node: Node, text: str) -> Edit:
        return node.start, node.stop, self._fit(text, node.column).lstrip(" ")

    def _make_removal(self, node: Node) -> Edit:
        """Return the edit that removes the node with its lines, but not a dash before it."""
        line = line_start(self._text, node.top)
        follows_a_dash = bool(self._text[line : node.top].strip())
        if follows_a_dash:
            return node.top, node.stop, ""
        if line == 0:
            return 0, node.stop + 1, ""
        return line - 1, node.line_end, ""

    def _make_insertion(self, parent: Node, index: int, new: _NewChild) -> Edit:
        """Return the edit that adds a child to a collection in block style."""
        first = parent.children[0]
        text = self._fit(new.text, first.column)
        blank_line = "\n" if new.spaced else ""
        if index > 0:
            at = parent.children[index - 1].line_end
            return at, at, "\n" + blank_line + text
        if takes_blank_lines(text):
            blank_line = ""
        # The comments above a file's first key are its header, and stay on top.
        if first.above and not parent.is_root:
            at = line_start(self._text, first.top) - 1  # a comment may stand in any column
            return at, at, "\n" + text + blank_line
        return first.start, first.start, text.lstrip(" ") + "\n" + blank_line + " " * first.column

    def _fit(self, text: str, column: int) -> str:
        """Return a new text with the file's own indentation, moved to this column."""
        return indent(self._lay_out(text), column)

    def _lay_out(self, text: str) -> str:
        """Return `text`, which has two spaces a level, with the file's own indentation."""
        if self._layout == TWO_SPACES or "\n" not in text:
            return text
        try:
            root = read_text("", text + "\n").root
        except Refusal:  # it has only comments
            return text
        return reindent(text, 0, 1, root.children, self._layout)

    def _unfold(self, node: Node) -> str:
        """Return a node that is in flow style, or empty, in block style and with its changes."""
        opening, closing = node.opening, node.closing
        if node.children and "\n" not in self._text[node.start : node.stop]:
            opening, closing = closing, ()  # a comment after `{...}` stays on the key's line
        body = "\n".join([*self._unfold_children(node), *closing])
        if node.is_root:
            return body
        if node.key is None:
            return as_item("\n".join([*opening, body]))
        key = self.text_between(node.start, node.key_end)
        if key == self._text[node.start : node.key_end]:
            key = spell_scalar(node.key)
        head = " ".join([f"{key}:", *opening[:1]])
        return head + "\n" + indent("\n".join([*opening[1:], body]), 2)

    def _unfold_children(self, parent: Node) -> Iterator[str]:
        new_children = self._new_children.get(parent, {})
        for index in range(len(parent.children) + 1):
            for new in new_children.get(index, ()):
                yield new.text
            if index < len(parent.children):
                yield from self._unfold_child(parent.children[index])

    def _unfold_child(self, child: Node) -> list[str]:
        """Return a child in block style with the comments above it; nothing if it is removed."""
        if child in self._replacements:
            text = self._replacements[child]
            if text is None:
                return []
            return [*child.above, text]
        comments = [*child.above, *self._annotations.get(child, ())]
        if self._has_changed_children(child):
            return [*comments, self._unfold(child)]
        return [*comments, child.text(edits=self._splices)]

    def _has_changed_children(self, node: Node) -> bool:
        if node in self._new_children:
            return True
        for child in node.children:
            if child in self._replacements or child in self._annotations:
                return True
            if self._has_changed_children(child):
                return True
        return False


def _put_under_each(keys: Sequence[str], body: str, column: int) -> str:
    """Return each key at this column, with a copy of the body indented below it."""
    margin = " " * column
    blocks = [f"{margin}{spell_scalar(key)}:\n{indent(body, 2)}" for key in keys]
    return "\n".join(blocks)


def _find_scalar_around(node: Node, offset: int) -> Node | None:
    """Return the node with a scalar value that starts before the offset and ends after it."""
    if isinstance(node.data, str):
        return node
    index = bisect_left(node.children, offset, key=lambda child: child.start)
    if index > 0 and offset < node.children[index - 1].end:
        return _find_scalar_around(node.children[index - 1], offset)
    return None


def _close_gap(before: str, after: str) -> str:
    """Join the texts around a removed comment, without a line or a gap that only it needed."""
    before = before.rstrip(" \t")
    ended_a_line_of_yaml = before and not before.endswith("\n")
    if ended_a_line_of_yaml:
        return before + after
    after = after[1:]
    if not before or before.endswith("\n\n") or takes_blank_lines(before):
        after = after.lstrip("\n")
    if not after and not takes_blank_lines(before):
        before = before.rstrip("\n") + "\n"
    return before + after


def _find_spans_with_commas(parent: Node, nodes: Collection[Node]) -> list[tuple[int, int]]:
    """Return the start and end of each of these children of `{...}`, and of a comma for each."""
    text, children = parent.source.text, parent.children
    staying = [child for child in children if child not in nodes]
    spans = []
    for index, child in enumerate(children):
        if child not in nodes:
            continue
        if staying and child.start > staying[-1].start:
            # No key is left after it, so it takes the comma before it.
            comma = find_next_token(text, children[index - 1].end)
            spans.append((comma, comma + 1))
            spans.append((skip_spaces_back(text, child.start), child.end))
            continue
        spans.append((child.start, child.end))
        comma = find_next_token(text, child.end)
        if text[comma] == ",":
            spaces = _SPACES.match(text, comma + 1)
            assert spaces
            spans.append((comma, spaces.end()))
    return spans


def _join_overlapping(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the spans in order, with those that touch or overlap made one."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            start, _ = joined.pop()
        joined.append((start, end))
    return joined
