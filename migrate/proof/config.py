"""Prove that each value of a trail's `config` that describes the test kept its key."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from migrate.conversion import kind_of
from migrate.findings import Finding
from migrate.proof.explain import quote_value
from migrate.proof.reader import RUN_SETTINGS
from migrate.source import Document, Node
from migrate.source.data import Place, mapping, node_at, normalize_text, sequence

_JUDGED_BY_THE_RUN = (*RUN_SETTINGS, "app", "platform", "driver", "skip", "devices")
_TITLES = ("title", "displayName")
# The keys and indexes that may lead from a key of a legacy config to a text.
_SHAPES: dict[str, list[tuple[type, ...]]] = {
    "id": [()],
    "description": [()],
    "priority": [()],
    "tags": [(int,)],
    "metadata": [(str,)],
    "source": [(), (str,)],
}
_TOKEN = re.compile(r"\w+|:")
_END_OF_VALUE = r"[^\w\n]*?(?:$|[,#}\]])"


class _ConfigValue(NamedTuple):
    name: str  # its nearest key, as a unified trail spells it
    text: str
    document: Document
    place: Place


def lost_config(
    old: Sequence[Document], new: Sequence[Document], drop_unused: bool
) -> Iterator[Finding]:
    """Yield a finding for each value that is not under its key, in the new files or their comments.

    With `drop_unused`, only a value that had a place counts.
    """
    kept = set()
    for value in _config_values(new):
        kept.add((value.name, value.text))
        if value.name == "title":
            kept.add(("displayName", value.text))
    taken = set()  # a key has one value, so the other files' have no place
    missing = []
    for value in _config_values(old):
        if (value.name, value.text) in kept:
            taken.add(value.name)
        elif value.text:
            missing.append(value)
    taken.discard("tags")  # they are united
    if drop_unused:
        missing = [value for value in missing if _had_a_place(value, taken)]
    if not missing:
        return

    lines = []
    for file in new:
        lines += [comment.text for comment in file.source.comments]
    comments = "\n".join(lines)
    where = new[0].name if len(new) == 1 else "any of the new files"
    for value in missing:
        node = node_at(value.document, value.place)
        if not _is_in_comments(value, node, comments):
            message = (
                f"`{value.name}` {quote_value(value.text)} is not under that key in {where}, "
                "not even in a comment. Copy it there."
            )
            yield node.finding("value-lost", message)


def _had_a_place(value: _ConfigValue, taken: set[str]) -> bool:
    """Return whether the new format has a key for the value, which no other value has `taken`."""
    key, *inside = value.place[value.place.index("config") + 1 :]
    if key in _TITLES:
        return not inside and taken.isdisjoint(_TITLES)
    if value.name in taken:
        return False
    is_legacy = value.place[0] == 0
    return not is_legacy or tuple(map(type, inside)) in _SHAPES.get(str(key), ())


def _config_values(documents: Sequence[Document]) -> Iterator[_ConfigValue]:
    for document in documents:
        if kind_of(document.name) != "trails":
            continue
        holder = document.data
        place: Place = ("config",)
        if sequence(holder):
            holder, place = holder[0], (0, "config")
        for key, data in mapping(mapping(holder).get("config")).items():
            if key not in _JUDGED_BY_THE_RUN:
                yield from _texts_in(document, key, data, (*place, key))


def _texts_in(document: Document, name: str, data: Any, place: Place) -> Iterator[_ConfigValue]:
    if isinstance(data, str):
        is_metadata = "metadata" in place or "source" in place
        if normalize_text(data) or is_metadata:  # in metadata, a blank takes a place too
            yield _ConfigValue(name, normalize_text(data), document, place)
        return
    if name == "source" and isinstance(data, dict) and "type" not in data:
        yield _ConfigValue(name, "", document, place)
    for index, item in enumerate(sequence(data)):
        yield from _texts_in(document, name, item, (*place, index))
    for key, part in mapping(data).items():
        inner_name = _name_in_metadata(key) if name == "source" else key
        yield from _texts_in(document, inner_name, part, (*place, key))


def _name_in_metadata(key: str) -> str:
    """Return what a key of a legacy `source` is called there: `reason` is `sourceReason`."""
    if key == "type":
        return "source"
    return f"source{key[:1].upper()}{key[1:]}"


def _is_in_comments(value: _ConfigValue, node: Node, comments: str) -> bool:
    """Return whether a comment has the value as `key: value`, or as it was spelled."""
    keys = [part for part in value.place if isinstance(part, str)]
    key = _loose_pattern(keys[-1] + ":")
    text = f"(?:{_loose_pattern(value.text)}|{_loose_pattern(node.value_text())})"
    if node.key:
        as_spelled = _loose_pattern(node.source.text[node.start : node.end])
        entry = rf"{key}\W*?{text}|{as_spelled}"
    else:  # other items may stand between a list's key and this one
        entry = rf"{key}(?s:.*?)(?<!\w){text}"
    return re.search(rf"(?<!\w)(?:{entry}){_END_OF_VALUE}", comments, re.MULTILINE) is not None


def _loose_pattern(text: str) -> str:
    """Return a pattern for the text, whose line breaks and quotes differ in a comment."""
    return r"[^\w:]*".join(_TOKEN.findall(text))
