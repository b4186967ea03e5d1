"""Prove that what an author wrote is still there, as it was or in a comment.

Any value must stand somewhere in the new files, and one of a trail's `config` under its own key.
Under `--drop-unused` only the config and the recorder's notes are checked, as far as they had a
place. comments.py checks the comments.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from migrate.conversion import Options, kind_of
from migrate.findings import Finding
from migrate.proof.comments import CommentIndex, find_lost_comments, split_words
from migrate.proof.explain import freeze, list_errors, make_failure, quote_value
from migrate.proof.reader import RUN_SETTINGS, Call
from migrate.proof.upgrades import collect_dropped_values, is_upgraded_among
from migrate.source import Document, Node
from migrate.source.data import Place, mapping, node_at, normalize_text, sequence

_SAID_ANOTHER_WAY = ("platform", "autoSatisfied")  # by a classifier key, and by `[]`
_NOTES = ("reason", "reasoning")  # what the recorder writes into a call

_JUDGED_BY_THE_RUN = (*RUN_SETTINGS, "app", "platform", "driver", "skip", "devices")
_TITLES = ("title", "displayName")
# The types of the keys and indexes that may lead from a key of a legacy config to a text that has
# a place in a unified one: `tags[0]` has a place, and `tags[0].name` has none.
_SHAPES: dict[str, list[tuple[type, ...]]] = {
    "id": [()],
    "description": [()],
    "priority": [()],
    "tags": [(int,)],
    "metadata": [(str,)],
    "source": [(), (str,)],
}
_TOKEN = re.compile(r"\w+|:")
_END_OF_VALUE = r"[^\w\n]*?(?:$|[,#}\]])"  # so that `P1` is not found in `priority: P1 or P2`


def find_losses(
    old: Sequence[Document],
    new: Sequence[Document],
    changes: Sequence[Finding],
    options: Options,
) -> list[Finding]:
    """Return a warning for each comment or value that none of the new files has.

    `changes` are the findings about behaviour, which explain the values that they took.
    """
    result = _join_files(new)
    found = find_lost_comments(old, result)
    if list_errors(changes):
        return found
    values = list(_find_lost_config(old, new, options.drop_unused))
    if options.drop_unused:
        # The run is proven, so of all else only the config and the recorder's notes had a place.
        values += _find_lost_notes(old, result, options)
    else:
        values += find_lost_values(old, result)
    explained = {(change.path, change.line) for change in changes}
    # Two checks may miss the same value, which gets one finding.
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
        missing -= collect_dropped_values(source) | _collect_implied_in_args(source)
    # A value may be spelled anew, or have become a key, as in `trailhead: toolName`.
    kept.update(_walk_keys(result.data))
    spellings = set(map(_keep_letters, kept))
    missing = {value for value in missing if _keep_letters(value) not in spellings}
    if not missing:
        return []

    found = []
    for source in old:
        for node in _walk_scalars(source.root):
            if str(node.data) in missing and _is_a_loss(node, comments):
                name = f"`{node.key}`" if node.key else "The value"
                message = f"{name} {quote_value(node.data)} is not in {result.name}"
                found.append(node.finding("value-lost", f"{message}, not even as a comment."))
    return found


def _collect_implied_in_args(source: Document) -> set[str]:
    """Return the values under a trail's `args` that say only what holds without them.

    An argument is a string unless it has another type, and is `required` unless it has a default.
    So `a: {type: string, required: true}` is `a: {}`, and either file's spelling may be kept.
    """
    args = mapping(_read_config(source).get("args"))
    implied = set()
    for argument in args.values():
        implied |= {"string", normalize_text(mapping(argument).get("required"))}
    return implied


def _read_config(trail: Document) -> dict[str, Any]:
    holder = trail.data
    if sequence(holder):  # a legacy trail, whose config is its first item
        holder = holder[0]
    return mapping(mapping(holder).get("config"))


def _join_files(files: Sequence[Document]) -> Document:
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


def _keep_letters(text: str) -> str:
    """Return a text's letters and digits in lower case, so that `ios_host` equals `IOS-HOST`."""
    return "".join(split_words(text))


def _walk_keys(data: Any) -> Iterator[str]:
    for key, value in mapping(data).items():
        yield key
        yield from _walk_keys(value)
    for item in sequence(data):
        yield from _walk_keys(item)


def _walk_scalars(node: Node) -> Iterator[Node]:
    if isinstance(node.data, str):
        yield node
    for child in node.children:
        yield from _walk_scalars(child)


# The recorder's notes, under `--drop-unused`


class _NotedCall(NamedTuple):
    """A call, apart from the recorder's notes on it."""

    call: Call
    identity: Any  # the call, made hashable
    notes: tuple[Any, ...]
    document: Document
    place: Place

    @property
    def has_notes(self) -> bool:
        return any(self.notes)

    @property
    def identity_with_notes(self) -> Any:
        return (self.identity, self.notes)


def _find_lost_notes(
    old: Sequence[Document], result: Document, options: Options
) -> Iterator[Finding]:
    """Yield a finding for each note whose call is still there, with notes that no old file gave it.

    Where two files had the same call, one's notes may give way to the other's.
    """
    old_calls: list[_NotedCall] = []
    for source in old:
        old_calls += _walk_noted_calls(source, source.data, ())
    if not any(call.has_notes for call in old_calls):
        return
    new_calls = list(_walk_noted_calls(result, result.data, ()))
    kept = {call.identity_with_notes for call in new_calls}
    altered = _find_calls_with_other_notes(old_calls, new_calls, options)
    comments = CommentIndex(result)
    for call in old_calls:
        if call.identity not in altered or call.identity_with_notes in kept:
            continue
        for name, note in zip(_NOTES, call.notes, strict=True):
            if isinstance(note, str) and note not in comments:
                message = f"`{name}` {quote_value(note)} is not on its call in {result.name}."
                yield make_failure(call.document, (*call.place, name), message)


def _find_calls_with_other_notes(
    old: Sequence[_NotedCall], new: Sequence[_NotedCall], options: Options
) -> set[Any]:
    """Return the new calls whose notes no old call had, neither as it was nor as it is upgraded."""
    written = set()
    had_notes = set()
    for call in old:
        written.add(call.identity_with_notes)
        if call.has_notes:
            had_notes.add(call.identity)
    by_notes: dict[Any, list[Call]] = defaultdict(list)
    for call in new:
        if call.identity in had_notes and call.identity_with_notes not in written:
            by_notes[call.notes].append(call.call)
    # A suspect is cleared if it is the upgrade of an old call with these notes.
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


def _walk_noted_calls(document: Document, data: Any, place: Place) -> Iterator[_NotedCall]:
    """Yield each key that holds a mapping, since any may be a call."""
    for index, item in enumerate(sequence(data)):
        yield from _walk_noted_calls(document, item, (*place, index))
    for key, value in mapping(data).items():
        if isinstance(value, dict | None):
            arguments = dict(mapping(value))
            notes = []
            for name in _NOTES:
                notes.append(arguments.pop(name, None))
            call = Call(key, arguments)
            yield _NotedCall(call, freeze(call), freeze(notes), document, (*place, key))
        yield from _walk_noted_calls(document, value, (*place, key))


# The values of a trail's config


class _ConfigValue(NamedTuple):
    """A text in a trail's config."""

    name: str  # its nearest key, as a unified trail spells it
    text: str
    document: Document
    place: Place


def _find_lost_config(
    old: Sequence[Document], new: Sequence[Document], drop_unused: bool
) -> Iterator[Finding]:
    """Yield a finding for each value that is not under its key, in the new files or their comments.

    With `drop_unused`, only a value that had a place counts.
    """
    kept = set()
    for value in _list_config_values(new):
        kept.add((value.name, value.text))
        if value.name == "title":
            kept.add(("displayName", value.text))
    taken = set()  # a key has one value, so the other files' have no place
    missing = []
    for value in _list_config_values(old):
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
        for comment in file.source.comments:
            lines.append(comment.text)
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
    below_config = value.place.index("config") + 1
    key, *inside = value.place[below_config:]
    if key in _TITLES:
        return not inside and taken.isdisjoint(_TITLES)
    if value.name in taken:
        return False
    is_legacy = value.place[0] == 0
    shape = tuple(map(type, inside))
    return not is_legacy or shape in _SHAPES.get(str(key), ())


def _list_config_values(documents: Sequence[Document]) -> Iterator[_ConfigValue]:
    """Yield the texts of the trails' configs that describe the test, and do not change its run."""
    for document in documents:
        if kind_of(document.name) != "trails":
            continue
        place: Place = ("config",)
        if sequence(document.data):
            place = (0, "config")
        for key, data in _read_config(document).items():
            if key not in _JUDGED_BY_THE_RUN:
                yield from _walk_config_texts(document, key, data, (*place, key))


def _walk_config_texts(
    document: Document, name: str, data: Any, place: Place
) -> Iterator[_ConfigValue]:
    """Yield each text in a value of the config, at any depth, with the name of its nearest key."""
    if isinstance(data, str):
        is_metadata = "metadata" in place or "source" in place
        if normalize_text(data) or is_metadata:  # in metadata, a blank takes a place too
            yield _ConfigValue(name, normalize_text(data), document, place)
        return
    if name == "source" and isinstance(data, dict) and "type" not in data:
        yield _ConfigValue(name, "", document, place)  # it becomes an empty `metadata.source`
    for index, item in enumerate(sequence(data)):
        yield from _walk_config_texts(document, name, item, (*place, index))
    for key, part in mapping(data).items():
        inner_name = _rename_for_metadata(key) if name == "source" else key
        yield from _walk_config_texts(document, inner_name, part, (*place, key))


def _rename_for_metadata(key: str) -> str:
    """Return what a key of a legacy `source` is called there: `reason` is `sourceReason`."""
    if key == "type":
        return "source"
    return f"source{key[:1].upper()}{key[1:]}"


def _is_in_comments(value: _ConfigValue, node: Node, comments: str) -> bool:
    """Return whether a comment has the value as `key: value`, or as it was spelled."""
    keys = [part for part in value.place if isinstance(part, str)]
    key = _build_loose_pattern(keys[-1] + ":")
    text = f"(?:{_build_loose_pattern(value.text)}|{_build_loose_pattern(node.value_text())})"
    if node.key:
        as_spelled = _build_loose_pattern(node.source.text[node.start : node.end])
        entry = rf"{key}\W*?{text}|{as_spelled}"
    else:  # other items may stand between a list's key and this one
        entry = rf"{key}(?s:.*?)(?<!\w){text}"
    return re.search(rf"(?<!\w)(?:{entry}){_END_OF_VALUE}", comments, re.MULTILINE) is not None


def _build_loose_pattern(text: str) -> str:
    """Return a pattern for the text, whose line breaks and quotes differ in a comment."""
    return r"[^\w:]*".join(_TOKEN.findall(text))
