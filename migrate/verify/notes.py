"""Prove that the recorder's notes on a call are kept, unless they gave way to another file's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from migrate.findings import Finding
from migrate.source import Document
from migrate.source.data import Place, mapping, sequence
from migrate.verify.commented import Commented
from migrate.verify.explain import failure, frozen, shown

_NOTES = ("reason", "reasoning")


class _Noted(NamedTuple):
    call: Any  # without its notes, and hashable
    notes: tuple[Any, ...]
    place: Place


def lost_notes(before: Sequence[Document], after: Document) -> Iterator[Finding]:
    """A note had a place if its call is still there, with notes that no old file gave it."""
    old = [(source, noted) for source in before for noted in _calls(source.data, ())]
    if not any(any(noted.notes) for _, noted in old):
        return
    new = defaultdict(set)
    for noted in _calls(after.data, ()):
        new[noted.call].add(noted.notes)
    written, commented = {noted[:2] for _, noted in old}, Commented(after)
    altered = {
        call for call, all_notes in new.items() if any((call, n) not in written for n in all_notes)
    }
    for source, (call, notes, place) in old:
        if call in altered and notes not in new[call]:
            for name, note in zip(_NOTES, notes, strict=True):
                if isinstance(note, str) and note not in commented:
                    message = f"`{name}` {shown(note)} is not on its call in {after.name}."
                    yield failure(source, (*place, name), message)


def _calls(data: Any, place: Place) -> Iterator[_Noted]:
    """Any key that holds a mapping may be a call."""
    for index, item in enumerate(sequence(data)):
        yield from _calls(item, (*place, index))
    for key, value in mapping(data).items():
        if isinstance(value, dict | None):
            arguments = {k: v for k, v in mapping(value).items() if k not in _NOTES}
            notes = tuple(frozen(mapping(value).get(name)) for name in _NOTES)
            yield _Noted((key, frozen(arguments)), notes, (*place, key))
        yield from _calls(value, (*place, key))
