"""Turn the `extras` of a broadcast from a mapping into a list of keys and values."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from migrate.source import Edit, Node, edited
from migrate.upgrade import text
from migrate.upgrade.rewrite import Obstacle, Rewrite, Ruling

_FAULT = "`extras` is now a list, and as a mapping it keeps the file from loading."
_NULLS = ("~", "null", "Null", "NULL")


def ruling(arguments: dict[str, Any]) -> Ruling:
    extras = arguments.get("extras")
    if not isinstance(extras, dict):
        return None
    if not all(key.strip() and _is_extra(value) for key, value in extras.items()):
        return Obstacle(_FAULT, "Write each as `- {key: K, value: V}`, with both filled in.")
    return Rewrite("`extras` to a list", _FAULT, _edits)


def _is_extra(value: Any) -> bool:
    if isinstance(value, dict):
        is_text = isinstance(value.get("value"), str)
        return is_text and "key" not in value and isinstance(value.get("type", ""), str)
    return isinstance(value, str)


def _edits(call: Node) -> list[Edit]:
    extras = call["extras"]
    edits = [edit for extra in extras.children for edit in _as_item(extra)]
    if extras.is_block:
        return edits
    start, end = text.value_start(extras), extras.end
    return [(start, end, f"[{edited(call.source.text, edits, start + 1, end - 1)}]")]


def _as_item(extra: Node) -> Iterator[Edit]:
    source, start = extra.source.text, text.value_start(extra)
    colon = text.next_token(source, text.key_end(extra)) + 1
    is_flow = extra.in_flow or (isinstance(extra.data, dict) and not extra.is_block)
    key = source[extra.start : text.key_end(extra)]
    if key in _NULLS or (is_flow and not extra.in_flow and not text.fits_in_flow(key)):
        key = json.dumps(extra.key, ensure_ascii=False)
    if is_flow and isinstance(extra.data, dict):
        lead = source[colon:start] if "\n" in source[colon:start] else "" if extra.in_flow else " "
        space = source[start + 1] * (source[start + 1] == " ")
        gap = "" if source[start + 1].isspace() else " "
        dash = "" if extra.in_flow else "-"
        yield extra.start, start + 1, f"{dash}{lead}{{{space}key: {key},{gap}"
    elif is_flow:
        yield extra.start, extra.end, f"{{key: {key}, value:{source[colon:start] or ' '}"
        yield extra.end, extra.end, source[start : extra.end] + "}"
    else:
        rest, end = source[colon : text.line_end(extra)], text.line_end(extra)
        if extra.is_block:
            rest = text.shifted(rest, extra.column + 2 - extra.children[0].column)
        else:
            rest = f"\n{' ' * extra.column}  value:{text.shifted(rest, 2)}"
        yield extra.start, end, f"- key: {key}{rest}"
