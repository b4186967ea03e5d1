"""Give a renamed tool, and its renamed arguments, their new names.

`clearAppData: {packageName: shop}` becomes `mobile_clearAppData: {appId: shop}`.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from migrate.releases.tools import Vocabulary
from migrate.schema.arguments import find_argument_faults
from migrate.source import Editor, Node, shift_lines, skip_spaces_back
from migrate.upgrade.calls import NoRewrite, Rewrite, fits_in_flow, measure_indentation


def find_rewrite(tool: str, arguments: dict[str, Any], known: Vocabulary) -> Rewrite | NoRewrite:
    """Return the rewrite of a call of a renamed tool, or why its arguments rule that out."""
    rename = known.renamed[tool]
    fault = f"`{tool}` is now `{rename.to}`, and fails under its old name."
    for old, new in rename.arguments.items():
        if old in arguments and new in arguments:
            return NoRewrite(fault, f"It has both `{old}` and `{new}`: keep one.")
    for name in rename.adds:
        if name in arguments:
            return NoRewrite(fault, f"It has a `{name}`, which `{tool}` ignored: remove that.")
    new_arguments = dict(rename.adds)
    for name, value in arguments.items():
        if value and name in rename.listed:
            value = [value]
        new_arguments[rename.arguments.get(name, name)] = value
    # Under its old name only the call fails. Under the new one, the whole file would not load.
    for found in find_argument_faults(rename.to, new_arguments, known):
        if found.effect == "rejected":
            return NoRewrite(fault, f"Rename it once its arguments are right. {found.message}")

    def edit(editor: Editor, call: Node) -> None:
        editor.rename(call, rename.to, keep_quotes=True)
        if rename.adds:
            _add_arguments(editor, call, rename.adds)
        for argument in call.children:
            if argument.key and argument.key in rename.arguments:
                editor.rename(argument, rename.arguments[argument.key], keep_quotes=True)
            if argument.key in rename.listed:
                _make_list_of_one(editor, argument, measure_indentation(call))

    return Rewrite(f"`{tool}` to `{rename.to}`", fault, edit, rename.note)


def _add_arguments(editor: Editor, call: Node, arguments: Mapping[str, Any]) -> None:
    """Give the call more arguments, whose keys and values are words, lists and mappings."""
    spelled = json.dumps(arguments).replace('"', "")
    entries = spelled[1:-1]
    if call.children:
        editor.add_after(call.children[-1], [entries])
    elif isinstance(call.data, dict):  # `{}`, in which a comment may stand
        editor.splice(call.value_start + 1, call.value_start + 1, entries)
    elif call.value_text().strip():  # `null` or `~`
        editor.splice(call.value_start, call.end, spelled)
    elif call.end == call.key_end:  # `{pressBack}`
        editor.splice(call.end, call.end, f": {spelled}")
    else:
        editor.splice(call.end, call.end, f" {spelled}")


def _make_list_of_one(editor: Editor, argument: Node, indentation: int) -> None:
    """Put the value in `[...]`, or after a dash if brackets would change it."""
    text, start, spelled = editor.document.text, argument.value_start, argument.value_text()
    starts_on_a_later_line = "\n" in text[argument.start : start]
    if argument.in_flow or fits_in_flow(spelled):
        editor.splice(start, argument.end, f"[{spelled}]")
    elif starts_on_a_later_line:
        editor.splice(start, argument.end, "- " + shift_lines(spelled, 2))
    else:
        margin = " " * (argument.column + indentation)
        item = f"\n{margin}- {shift_lines(spelled, indentation)}"
        editor.splice(skip_spaces_back(text, start), argument.end, item)
