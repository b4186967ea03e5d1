"""Give a renamed tool, and its renamed arguments, their new names."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from migrate.releases.tools import Rename, Vocabulary
from migrate.source import Edit, Node, before_spaces
from migrate.upgrade import text
from migrate.upgrade.arguments import argument_faults
from migrate.upgrade.rewrite import Obstacle, Rewrite, Ruling


def ruling(tool: str, arguments: dict[str, Any], known: Vocabulary) -> Ruling:
    rename = known.renamed[tool]
    fault = f"`{tool}` is now `{rename.to}`, and fails under its old name."
    for old, new in rename.arguments.items():
        if old in arguments and new in arguments:
            return Obstacle(fault, f"It has both `{old}` and `{new}`: keep one.")
    after = {
        rename.arguments.get(name, name): [value] if value and name in rename.listed else value
        for name, value in arguments.items()
    }
    # Under its old name only the call fails. Under the new one, the whole file would not load.
    for found in argument_faults(rename.to, after, known):
        if found.effect == "rejected":
            return Obstacle(fault, f"Rename it once its arguments are right. {found.message}")
    return Rewrite(f"`{tool}` to `{rename.to}`", fault, partial(_edits, rename), rename.note)


def _edits(rename: Rename, call: Node) -> list[Edit]:
    edits = [text.renamed(call, rename.to)]
    for argument in call.children:
        if name := rename.arguments.get(argument.key or ""):
            edits.append(text.renamed(argument, name))
        if argument.key in rename.listed:
            edits += _as_list(argument, text.indentation(call))
    return edits


def _as_list(argument: Node, step: int) -> Iterator[Edit]:
    source, start, spelled = argument.source.text, text.value_start(argument), argument.value_text()
    if argument.in_flow or text.fits_in_flow(spelled):
        yield start, argument.end, f"[{spelled}]"
    elif "\n" in source[argument.start : start]:
        yield start, argument.end, "- " + text.shifted(spelled, 2)
    else:
        dash = "\n" + " " * (argument.column + step) + "- "
        yield before_spaces(source, start), argument.end, dash + text.shifted(spelled, step)
