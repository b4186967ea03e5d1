"""Prove that the recorder's notes on a call are kept, unless they gave way to another file's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.proof.actions import Call
from migrate.proof.commented import Commented
from migrate.proof.explain import failure, frozen, shown
from migrate.proof.upgrades import is_upgraded_among
from migrate.source import Document
from migrate.source.data import Place, mapping, sequence

_NOTES = ("reason", "reasoning")


class _Noted(NamedTuple):
    key: Any  # the call, made hashable
    notes: tuple[Any, ...]
    call: Call  # without its notes
    place: Place


def lost_notes(before: Sequence[Document], after: Document, options: Options) -> Iterator[Finding]:
    """A finding for each note whose call is still there, with notes that no old file gave it."""
    old = [(source, noted) for source in before for noted in _calls(source.data, ())]
    if not any(any(noted.notes) for _, noted in old):
        return
    new = list(_calls(after.data, ()))
    kept, commented = {noted[:2] for noted in new}, Commented(after)
    altered = _altered([noted for _, noted in old], new, options)
    for source, noted in old:
        if noted.key in altered and noted[:2] not in kept:
            for name, note in zip(_NOTES, noted.notes, strict=True):
                if isinstance(note, str) and note not in commented:
                    message = f"`{name}` {shown(note)} is not on its call in {after.name}."
                    yield failure(source, (*noted.place, name), message)


def _altered(old: Sequence[_Noted], new: Sequence[_Noted], options: Options) -> set[Any]:
    """The new calls whose notes no old call had, neither as it was nor as it is upgraded."""
    written, noting = {noted[:2] for noted in old}, {n.key for n in old if any(n.notes)}
    by_notes: dict[Any, list[Call]] = defaultdict(list)
    for noted in new:
        if noted.key in noting and noted[:2] not in written:
            by_notes[noted.notes].append(noted.call)
    for noted in old:
        if is_upgraded_among(noted.call, calls := by_notes[noted.notes], options):
            calls[:] = [
                call for call in calls if not is_upgraded_among(noted.call, [call], options)
            ]
    return {frozen(call) for calls in by_notes.values() for call in calls}


def _calls(data: Any, place: Place) -> Iterator[_Noted]:
    """Each key that holds a mapping, since any may be a call."""
    for index, item in enumerate(sequence(data)):
        yield from _calls(item, (*place, index))
    for key, value in mapping(data).items():
        if isinstance(value, dict | None):
            call = Call(key, {k: v for k, v in mapping(value).items() if k not in _NOTES})
            notes = tuple(frozen(mapping(value).get(name)) for name in _NOTES)
            yield _Noted(frozen(call), notes, call, (*place, key))
        yield from _calls(value, (*place, key))
