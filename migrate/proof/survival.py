"""Prove that what an author wrote is still there, as it was or in a comment."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from migrate.conversion import Options, kind_of
from migrate.findings import Finding
from migrate.proof.comments import CommentIndex, find_lost_comments, split_words
from migrate.proof.explain import failure, freeze, quote_value
from migrate.proof.reader import RUN_SETTINGS, Call
from migrate.proof.upgrades import dropped_values, is_upgraded_among
from migrate.source import Document, Node
from migrate.source.data import Place, mapping, node_at, normalize_text, sequence

_SAID_ANOTHER_WAY = ("platform", "autoSatisfied")  # by a classifier key, and by `[]`
_NOTES = ("reason", "reasoning")  # what the recorder writes into a call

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


def find_losses(
    old: Sequence[Document],
    new: Sequence[Document],
    changes: Sequence[Finding],
    options: Options,
) -> list[Finding]:
    """Return a warning for each comment or value that none of the new files has.

    `changes` are the findings about behaviour, which explain the values that they took.
    """
    result = _as_one_file(new)
    found = find_lost_comments(old, result)
    has_errors = any(change.severity == "error" for change in changes)
    if has_errors:
        return found
    values = list(lost_config(old, new, options.drop_unused))
    if options.drop_unused:
        # The run is proven, so of all else only the config and the recorder's notes had a place.
        values += _lost_notes(old, result, options)
    else:
        values += find_lost_values(old, result)
    explained = {(change.path, change.line) for change in changes}
    by_place = {(value.path, value.line, value.column): value for value in values}
    for value in by_place.values():
        if (value.path, value.line) not in explained:
            found.append(replace(value, code="value-lost", severity="warning"))
    return found


def find_lost_values(old: Sequence[Document], result: Document) -> list[Finding]:
    """Return a finding for each scalar that is neither in the result nor in its comments."""
    kept = _collect_scalars([result.data])
    written = _collect_scalars([source.data for source in old])
    comments = CommentIndex(result)
    missing = {value for value in written - kept if value not in comments}
    if not missing:
        return []

    for source in old:
        missing -= dropped_values(source) | _implied_in_args(source)
    # A value may be spelled anew, or have become a key, as in `trailhead: toolName`.
    spellings = {_letters_of(value) for value in kept.union(_keys_in(result.data))}
    missing = {value for value in missing if _letters_of(value) not in spellings}
    if not missing:
        return []

    found = []
    for source in old:
        for node in _scalar_nodes(source.root):
            if str(node.data) in missing and _is_a_loss(node, comments):
                name = f"`{node.key}`" if node.key else "The value"
                message = f"{name} {quote_value(node.data)} is not in {result.name}"
                found.append(node.finding("value-lost", f"{message}, not even as a comment."))
    return found


def _implied_in_args(source: Document) -> set[str]:
    """Return the values under a trail's `args` that say only what holds without them.

    An argument is a string unless it has another type, and is `required` unless it has a default.
    So `a: {type: string, required: true}` is `a: {}`, and either file's spelling may be kept.
    """
    holder = source.data
    if sequence(holder):  # a legacy trail, whose config is its first item
        holder = holder[0]
    args = mapping(mapping(mapping(holder).get("config")).get("args"))
    implied = set()
    for argument in args.values():
        implied |= {"string", normalize_text(mapping(argument).get("required"))}
    return implied


def _as_one_file(files: Sequence[Document]) -> Document:
    """Return a document that has the comments and the values of all the files."""
    if len(files) == 1:
        return files[0]
    comments = []
    for file in files:
        comments += file.source.comments
    source = replace(files[0].source, path="any of the new files", comments=comments)
    root = Node.root(source, None, [file.data for file in files])
    return replace(files[0], source=source, root=root)


def _collect_scalars(pending: list[Any]) -> set[str]:
    """Return the texts in these values, at any depth. The list is used up.

    This visits every value of every file, so it is a loop and not a recursion.
    """
    scalars = set()
    while pending:
        data = pending.pop()
        if type(data) is dict:
            for key, value in data.items():
                if type(value) is not str:
                    pending.append(value)
                elif key not in _SAID_ANOTHER_WAY:
                    scalars.add(value)
        elif type(data) is list:
            pending += data
        elif data:
            scalars.add(str(data))
    return scalars


def _is_a_loss(node: Node, comments: CommentIndex) -> bool:
    """Return whether a missing value said anything, and no comment has it as it was spelled."""
    is_the_default = node.key == "recordable" and node.data.lower() == "true"
    if is_the_default or node.key in _SAID_ANOTHER_WAY:
        return False
    return node.value_text() not in comments


def _letters_of(text: str) -> str:
    return "".join(split_words(text))


def _keys_in(data: Any) -> Iterator[str]:
    for key, value in mapping(data).items():
        yield key
        yield from _keys_in(value)
    for item in sequence(data):
        yield from _keys_in(item)


def _scalar_nodes(node: Node) -> Iterator[Node]:
    if isinstance(node.data, str):
        yield node
    for child in node.children:
        yield from _scalar_nodes(child)


class _NotedCall(NamedTuple):
    """A call, apart from the recorder's notes on it."""

    call: Call
    identity: Any  # the call, made hashable
    notes: tuple[Any, ...]
    document: Document
    place: Place


def _lost_notes(old: Sequence[Document], result: Document, options: Options) -> Iterator[Finding]:
    """Yield a finding for each note whose call is still there, with notes that no old file gave it.

    Where two files had the same call, one's notes may give way to the other's.
    """
    old_calls: list[_NotedCall] = []
    for source in old:
        old_calls += _noted_calls(source, source.data, ())
    if not any(any(call.notes) for call in old_calls):
        return
    new_calls = list(_noted_calls(result, result.data, ()))
    kept = {(call.identity, call.notes) for call in new_calls}
    altered = _calls_with_other_notes(old_calls, new_calls, options)
    comments = CommentIndex(result)
    for call in old_calls:
        if call.identity not in altered or (call.identity, call.notes) in kept:
            continue
        for name, note in zip(_NOTES, call.notes, strict=True):
            if isinstance(note, str) and note not in comments:
                message = f"`{name}` {quote_value(note)} is not on its call in {result.name}."
                yield failure(call.document, (*call.place, name), message)


def _calls_with_other_notes(
    old: Sequence[_NotedCall], new: Sequence[_NotedCall], options: Options
) -> set[Any]:
    """Return the new calls whose notes no old call had, neither as it was nor as it is upgraded."""
    written = {(call.identity, call.notes) for call in old}
    had_notes = {call.identity for call in old if any(call.notes)}
    by_notes: dict[Any, list[Call]] = defaultdict(list)
    for call in new:
        if call.identity in had_notes and (call.identity, call.notes) not in written:
            by_notes[call.notes].append(call.call)
    for call in old:
        suspects = by_notes[call.notes]
        if is_upgraded_among(call.call, suspects, options):
            for suspect in list(suspects):
                if is_upgraded_among(call.call, [suspect], options):
                    suspects.remove(suspect)
    altered: set[Any] = set()
    for suspects in by_notes.values():
        altered.update(map(freeze, suspects))
    return altered


def _noted_calls(document: Document, data: Any, place: Place) -> Iterator[_NotedCall]:
    """Yield each key that holds a mapping, since any may be a call."""
    for index, item in enumerate(sequence(data)):
        yield from _noted_calls(document, item, (*place, index))
    for key, value in mapping(data).items():
        if isinstance(value, dict | None):
            arguments = dict(mapping(value))
            notes = tuple(freeze(arguments.pop(name, None)) for name in _NOTES)
            call = Call(key, arguments)
            yield _NotedCall(call, freeze(call), notes, document, (*place, key))
        yield from _noted_calls(document, value, (*place, key))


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
