"""Turn the `extras` of a broadcast from a mapping into a list of keys and values.

`extras: {user: sam}` becomes `extras: [{key: user, value: sam}]`, in the style that it had.
"""

from __future__ import annotations

import json
from typing import Any

from migrate.source import Editor, Node, find_next_token, shift_lines
from migrate.upgrade.calls import NoRewrite, Rewrite, fits_in_flow

_FAULT = "`extras` is now a list, and as a mapping it keeps the file from loading."
_NULLS = ("~", "null", "Null", "NULL")


def find_rewrite(arguments: dict[str, Any]) -> Rewrite | NoRewrite | None:
    """Return the rewrite if `extras` is a mapping, or why it has none; None for any other."""
    extras = arguments.get("extras")
    if not isinstance(extras, dict):
        return None
    for key, value in extras.items():
        if not key.strip() or not _is_extra(value):
            return NoRewrite(_FAULT, "Write each as `- {key: K, value: V}`, with both filled in.")
    return Rewrite("`extras` to a list", _FAULT, _make_list)


def _is_extra(value: Any) -> bool:
    """Return whether the value is text, or `{value: text}` with perhaps a `type`."""
    if not isinstance(value, dict):
        return isinstance(value, str)
    has_text = isinstance(value.get("value"), str)
    return has_text and "key" not in value and isinstance(value.get("type", ""), str)


def _make_list(editor: Editor, call: Node) -> None:
    extras = call["extras"]
    if extras.is_block:
        for extra in extras.children:
            _make_item(editor, extra)
        return
    inside = Editor(editor.document)
    for extra in extras.children:
        _make_item(inside, extra)
    items = inside.text_between(extras.value_start + 1, extras.end - 1)
    editor.splice(extras.value_start, extras.end, f"[{items}]")


def _make_item(editor: Editor, extra: Node) -> None:
    """Turn one key of `extras` into a list item."""
    text = editor.document.text
    after_colon = find_next_token(text, extra.key_end) + 1
    gap = text[after_colon : extra.value_start]
    if isinstance(extra.data, dict) and not extra.is_block:
        _add_key_in_braces(editor, extra, gap)
    elif extra.in_flow:
        # `user: sam` becomes `{key: user, value: sam}`.
        entries = f"key: {_spell_key(extra)}, value:{gap or ' '}{extra.value_text()}"
        editor.splice(extra.start, extra.end, f"{{{entries}}}")
    else:
        rest = text[after_colon : extra.line_end]
        if extra.is_block:  # its `value` and `type` line up with `key`
            rest = shift_lines(rest, extra.column + 2 - extra.children[0].column)
        else:
            rest = f"\n{' ' * extra.column}  value:{shift_lines(rest, 2)}"
        editor.splice(extra.start, extra.line_end, f"- key: {_spell_key(extra)}{rest}")


def _add_key_in_braces(editor: Editor, extra: Node, gap: str) -> None:
    """Turn `user: {value: sam}` into `{key: user, value: sam}`, after a dash in block style."""
    lead = ""
    if "\n" in gap:  # it may hold a comment
        lead = gap
    if not extra.in_flow:
        lead = "-" + (lead or " ")
    after_brace = editor.document.text[extra.value_start + 1]
    entry = f"key: {_spell_key(extra, enters_flow=not extra.in_flow)},"
    if after_brace == " ":  # the author writes `{ value: sam }`
        entry = " " + entry
    elif not after_brace.isspace():
        entry += " "
    editor.splice(extra.start, extra.value_start + 1, lead + "{" + entry)


def _spell_key(extra: Node, *, enters_flow: bool = False) -> str:
    """Return the extra's key as a value: as it was spelled, unless that would change its text."""
    spelled = extra.source.text[extra.start : extra.key_end]
    if spelled in _NULLS or (enters_flow and not fits_in_flow(spelled)):
        return json.dumps(extra.key, ensure_ascii=False)
    return spelled
