"""Write an old `selector` as a `nodeSelector`: its fields move into a block, and the rest stays.

A selector has levels: itself, and each selector within it, as under `below`. Every level gets a
block of its own, in the style that the level has.
"""

from __future__ import annotations

from migrate.releases.tools import load_old_selector
from migrate.schema.arguments import is_template
from migrate.source import Editor, Node, line_start, shift_lines
from migrate.upgrade.calls import measure_indentation

_KEPT_LABEL = "# Before the upgrade: "


def write_node_selector(editor: Editor, call: Node, block: str, *, keep_values: bool) -> None:
    """Turn a call's `selector` into a `nodeSelector` with this block.

    With `keep_values`, a field that is dropped becomes a comment.
    """
    selector = call["selector"]
    writer = _SelectorWriter(block, keep_values, measure_indentation(selector))
    editor.rename(selector, "nodeSelector", keep_quotes=True)
    writer.write_level(editor, selector)
    empty = call.get("nodeSelector")
    if empty:
        remove_argument(editor, call, empty, keep_value=False)
    editor.annotate_line(call, writer.comments_for_call)


def remove_argument(editor: Editor, call: Node, argument: Node, *, keep_value: bool) -> None:
    """Take out one of several arguments. Its comments stay, and with `keep_value` what it said."""
    editor.cut(call, argument, _turn_into_comments(argument, keep_value=keep_value))


def truncate_index(index: str) -> str:
    """Return an index as a whole number. Trailblaze used to cut off its fraction."""
    return str(int(float(index)))


def _turn_into_comments(node: Node, *, keep_value: bool) -> list[str]:
    """Return the comment lines that take the place of a key: its comments, then what it said."""
    stop = node.end if node.in_flow else node.stop
    comments = [comment.text for comment in node.source.between(node.start, stop)]
    if keep_value:
        comments.append(_KEPT_LABEL + _spell_on_one_line(node))
    return comments


def _spell_on_one_line(node: Node) -> str:
    """Return the node in flow style and without its comments, to be kept in a comment."""
    children = ", ".join(map(_spell_on_one_line, node.children))
    if isinstance(node.data, dict):
        value = f"{{{children}}}"
    elif isinstance(node.data, list):
        value = f"[{children}]"
    elif node.value_text().startswith(("|", ">")):
        value = " ".join(node.data.split())
    else:
        value = " ".join(line.strip() for line in node.value_text().split("\n"))
    if node.key is None:
        return value
    return f"{node.key}: {value}".rstrip()


class _SelectorWriter:
    """Edits the levels of one selector."""

    def __init__(self, block: str, keep_values: bool, indentation: int) -> None:
        self.name = block
        self.block = load_old_selector().blocks[block]
        self.keep_values = keep_values
        self.indentation = indentation
        self.comments_for_call: list[str] = []  # from flow style, which has no room for them

    def write_level(self, editor: Editor, level: Node) -> None:
        if level.is_block:
            self._write_block_style(editor, level)
        else:
            self._write_flow_style(editor, level)

    def _is_field(self, key: Node) -> bool:
        """Return whether the key moves into the block."""
        return key.key in self.block.fields and key.data is not None

    def _is_dropped(self, key: Node) -> bool:
        """Return whether the key is null, `optional`, or one that the driver never read."""
        return key.data is None or key.key == "optional" or key.key in self.block.unused

    def _keep_as_comments(self, dropped: Node) -> list[str]:
        """Return the comment lines that take the place of a key that is dropped."""
        said_something = dropped.data is not None and dropped.key != "optional"
        return _turn_into_comments(dropped, keep_value=self.keep_values and said_something)

    def _edit_key(self, editor: Editor, key: Node) -> None:
        """Edit a key that stays: a field, a relation or the index."""
        if self._is_field(key):
            editor.rename(key, self.block.fields[key.key or ""], keep_quotes=True)
        elif key.key == load_old_selector().list_relation:
            for item in key.children:
                self.write_level(editor, item)
        elif key.key != "index":
            self.write_level(editor, key)
        elif not is_template(key.data):
            # A block scalar may have a comment after its header.
            comments = [comment.text for comment in key.source.between(key.value_start, key.end)]
            editor.splice(key.value_start, key.end, " ".join([truncate_index(key.data), *comments]))

    def _spell_edited(self, editor: Editor, key: Node, end: int) -> str:
        """Return the edited text of a key that stays, to put it elsewhere."""
        scratch = Editor(editor.document)
        self._edit_key(scratch, key)
        return scratch.text_between(key.start, end)

    def _write_block_style(self, editor: Editor, level: Node) -> None:
        """Rewrite the level's lines. Each key moves whole, with the comments above it."""
        text, keys = editor.document.text, level.children
        margin = " " * keys[0].column
        top = line_start(text, keys[0].top)
        follows_a_dash = bool(text[top : keys[0].top].strip())
        outside: list[str] = []  # the lines of each key that is not in the block
        inside: list[str] = []
        block_index = 0  # the block stands where its first field did
        cursor = top
        for key in keys:
            above = text[cursor : key.start - key.column]
            cursor = key.line_end + 1
            if follows_a_dash and key is keys[0]:
                above = ""
            if self._is_dropped(key):
                lines = above
                for comment in self._keep_as_comments(key):
                    lines += f"{margin}{comment}\n"
                outside.append(lines)
                continue
            lines = f"{above}{margin}{self._spell_edited(editor, key, key.line_end)}\n"
            if not self._is_field(key):
                outside.append(lines)
                continue
            if not inside:
                block_index = len(outside)
            inside.append(lines)
        if inside:
            block = f"{margin}{keys[0].quote_alike(self.name)}:\n" + "".join(inside)
            outside.insert(block_index, shift_lines(block, self.indentation))
        new = "".join(outside).removesuffix("\n")
        if follows_a_dash:
            editor.splice(keys[0].top, keys[-1].line_end, new.lstrip())
        else:
            editor.splice(top, keys[-1].line_end, new)

    def _write_flow_style(self, editor: Editor, level: Node) -> None:
        """Open the block around the first run of fields, and move the later fields into it.

        `{textRegex: Pay, index: 1, enabled: true}` becomes
        `{iosAxe: {labelRegex: Pay, enabled: true}, index: 1}`.
        """
        keys = level.children
        dropped: list[Node] = []
        first_run: list[Node] = []
        later: list[Node] = []
        for index, key in enumerate(keys):
            if self._is_dropped(key):
                dropped.append(key)
                self.comments_for_call += self._keep_as_comments(key)
            if not self._is_field(key):
                continue
            if not first_run or first_run[-1] is keys[index - 1]:
                first_run.append(key)
            else:
                later.append(key)
        editor.cut_from_flow(level, dropped + later)
        for key in keys:
            if key in first_run:
                new = self._spell_edited(editor, key, key.end)
                if key is first_run[0]:
                    new = key.quote_alike(self.name) + ": {" + new
                if key is first_run[-1]:
                    for field in later:
                        new += ", " + self._spell_edited(editor, field, field.end)
                    new += "}"
                editor.splice(key.start, key.end, new)
            elif key not in dropped and key not in later:
                self._edit_key(editor, key)
