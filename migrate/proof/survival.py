"""Prove that what an author wrote is still there, as it was or in a comment."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.proof.actions import Call
from migrate.proof.comments import CommentIndex, lost_comments, split_words
from migrate.proof.config import lost_config
from migrate.proof.explain import failure, freeze, quote_value
from migrate.proof.upgrades import dropped_values, is_upgraded_among
from migrate.source import Document, Node
from migrate.source.data import Place, mapping, normalize_text, sequence

_SAID_ANOTHER_WAY = ("platform", "autoSatisfied")  # by a classifier key, and by `[]`
_NOTES = ("reason", "reasoning")  # what the recorder writes into a call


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
    found = lost_comments(old, result)
    has_errors = any(change.severity == "error" for change in changes)
    if has_errors:
        return found
    values = list(lost_config(old, new, options.drop_unused))
    if options.drop_unused:
        # The run is proven, so of all else only the config and the recorder's notes had a place.
        values += _lost_notes(old, result, options)
    else:
        values += lost_values(old, result)
    explained = {(change.path, change.line) for change in changes}
    by_place = {(value.path, value.line, value.column): value for value in values}
    for value in by_place.values():
        if (value.path, value.line) not in explained:
            found.append(replace(value, code="value-lost", severity="warning"))
    return found


def lost_values(old: Sequence[Document], result: Document) -> list[Finding]:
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
