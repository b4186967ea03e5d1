"""Prove that each value of a trail's `config` that describes the test kept its key."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from migrate.conversion import kind_of
from migrate.findings import Finding
from migrate.proof.explain import shown
from migrate.proof.script import RUN_SETTINGS
from migrate.source import Document, Node
from migrate.source.data import Place, mapping, node_at, sequence, words

_JUDGED_BY_THE_RUN = (*RUN_SETTINGS, "app", "platform", "driver", "skip", "devices")
# The keys and indexes that may lead from a key of a legacy config to a text.
_SHAPES: dict[str, list[tuple[type, ...]]] = {
    **{key: [()] for key in ("id", "description", "priority")},
    "tags": [(int,)],
    "metadata": [(str,)],
    "source": [(), (str,)],
}
_TOKEN = re.compile(r"\w+|:")
_END_OF_VALUE = r"[^\w\n]*?(?:$|[,#}\]])"


class _Value(NamedTuple):
    name: str  # its nearest key, as a unified trail spells it
    text: str
    place: Place


def lost_config(
    before: Sequence[Document], after: Sequence[Document], drop_unused: bool = False
) -> Iterator[Finding]:
    """A finding for each value that is not under its key, in the new files or their comments.

    With `drop_unused`, only a value that had a place counts.
    """
    kept = {value[:2] for file in after for value in _values(file)}
    kept.update([("displayName", text) for name, text in kept if name == "title"])
    old = [(source, value) for source in before for value in _values(source)]
    # A key has one value, so the other files' have no place. Tags are united.
    taken = {value.name for _, value in old if value[:2] in kept} - {"tags"}
    comments = "\n".join(comment.text for file in after for comment in file.source.comments)
    where = after[0].name if len(after) == 1 else "any of the new files"
    for source, value in old:
        if value.text and value[:2] not in kept and (not drop_unused or _had_a_place(value, taken)):
            node = node_at(source, value.place)
            if not _is_commented(value, node, comments):
                message = (
                    f"`{value.name}` {shown(value.text)} is not under that key in {where}, "
                    "not even in a comment. Copy it there."
                )
                yield node.finding("value-lost", message)


def _had_a_place(value: _Value, taken: set[str]) -> bool:
    is_legacy = value.place[0] == 0
    key, *inside = value.place[1 + is_legacy :]
    if key in ("title", "displayName"):
        return not inside and taken.isdisjoint({"title", "displayName"})
    shape = tuple(map(type, inside))
    return value.name not in taken and (not is_legacy or shape in _SHAPES.get(str(key), ()))


def _values(document: Document) -> Iterator[_Value]:
    if kind_of(document.name) != "trails":
        return
    place: Place = (0, "config") if isinstance(document.data, list) else ("config",)
    root = next(iter(sequence(document.data)), document.data)
    for key, data in mapping(mapping(root).get("config")).items():
        if key not in _JUDGED_BY_THE_RUN:
            yield from _leaves(key, data, (*place, key))


def _leaves(name: str, data: Any, place: Place) -> Iterator[_Value]:
    is_metadata = "metadata" in place or "source" in place
    if words(data) or (is_metadata and isinstance(data, str)):  # there, a blank takes a place too
        yield _Value(name, words(data), place)
    elif name == "source" and isinstance(data, dict) and "type" not in data:
        yield _Value(name, "", place)
    for index, item in enumerate(sequence(data)):
        yield from _leaves(name, item, (*place, index))
    for key, part in mapping(data).items():
        yield from _leaves(_in_metadata(key) if name == "source" else key, part, (*place, key))


def _in_metadata(key: str) -> str:
    """What a key of a legacy `source` is called there."""
    return "source" if key == "type" else f"source{key[:1].upper()}{key[1:]}"


def _is_commented(value: _Value, node: Node, comments: str) -> bool:
    """Whether a comment has the value as `key: value`, or as it is spelled.

    Other items may stand between a list's key and one of them.
    """
    key = next(part for part in reversed(value.place) if isinstance(part, str))
    gap = r"\W*?" if node.key else r"(?s:.*?)(?<!\w)"
    texts = "|".join(map(_loosely, (value.text, node.value_text())))
    spelled = f"|{_loosely(node.source.text[node.start : node.end])}" if node.key else ""
    pattern = rf"(?<!\w)(?:{_loosely(key + ':')}{gap}(?:{texts}){spelled}){_END_OF_VALUE}"
    return re.search(pattern, comments, re.MULTILINE) is not None


def _loosely(text: str) -> str:
    """A pattern for the text, whose line breaks and quotes differ in a comment."""
    return r"[^\w:]*".join(_TOKEN.findall(text))
