"""The text under one classifier of a recording."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from migrate.merge.text.remarks import CommentMerger, kept, trimmed
from migrate.model.recording import Recording
from migrate.model.step import Step
from migrate.pairing.track import Body, Track
from migrate.source import Node, Remarks, indent, scalar

Recorded = Sequence[tuple[Track, Recording]]


def body_text(key: str, body: Body[Step], single: bool, hoisted: Collection[Step] = ()) -> str:
    """`key:` with its calls: one mapping if `single`, else a list.

    The leading comments of the `hoisted` steps stand elsewhere.
    """
    key = scalar(key)
    empty = "{}" if single else "[]"
    if not body.sources:
        return f"{key}: {empty}"
    merger = CommentMerger(track for track, _ in body.sources)
    if body.value and not any(s.beside or s.inside or s.after for _, s in body.sources):
        return f"{key}:\n{indent(_calls(_recorded(body), merger, single), 2)}"  # as most are
    beside, *lead = merger.merged((track, step.beside) for track, step in body.sources) or [""]
    lead = merger.merged((t, s.inside) for t, s in body.sources if s not in hoisted) + lead
    after = trimmed(merger.merged((track, step.after) for track, step in body.sources))
    if not body.value:
        head, inner = f"{key}: {empty} {beside}", trimmed([*lead, *after])
    else:
        calls = _calls(_recorded(body), merger, single)
        head, inner = f"{key}: {beside}", [*lead, calls, *after]
    return head.rstrip() + "\n" + indent("\n".join(inner), 2) if inner else head.rstrip()


def additions(body: Body[Step], existing: Track) -> list[str]:
    """The comments and notes of a body's sources that its text in trail.yaml lacks."""
    assert body.written
    merger = CommentMerger(
        [existing, *(track for track, _ in body.sources)], _comments(body.written)
    )
    recorded = _recorded(body)
    said = merger.merged((track, _all_remarks(step)) for track, step in body.sources)
    has = _note_values(body.written.data)
    notes = [(t, note) for t, recording in recorded for note in recording.notes()]
    return trimmed(said) + kept(
        (track.name, _bare(note)) for track, note in notes if (note.key, note.data) not in has
    )


def _all_remarks(step: Step) -> Remarks:
    within = step.recording.comments if step.recording else ()
    return *step.inside, *step.beside, *within, *step.after


def _comments(node: Node) -> Remarks:
    return *node.above, *node.comments


def _note_values(body: Any) -> list[tuple[str, object]]:
    calls = body if isinstance(body, list) else [body]
    holders = [found for call in calls for found in (call, *call.values())]
    return [pair for holder in holders if isinstance(holder, dict) for pair in holder.items()]


def _recorded(body: Body[Step]) -> Recorded:
    return [(track, step.recording) for track, step in body.sources if step.recording]


def _calls(recorded: Recorded, merger: CommentMerger, single: bool) -> str:
    """The first recording's text, with what the others add above the call that it is about."""
    first = recorded[0][1]
    plain = len(recorded) == 1 or not any(
        recording.comments or recording.data != first.data for _, recording in recorded
    )
    if plain and not single:
        return first.text()
    lines = []
    for items in zip(*(recording.items for _, recording in recorded), strict=True):
        holders = [(track, item) for (track, _), item in zip(recorded, items, strict=True)]
        extra, labels = merger.shared(holders)
        lines += [*merger.merged((track, item.above) for track, item in holders), *extra]
        lines += _other_notes(holders)
        lines.append(first.as_single(labels) if single else items[0].text(edits=labels))
    lines += trimmed(merger.merged((track, recording.closing) for track, recording in recorded))
    return "\n".join(lines)


def _other_notes(holders: Sequence[tuple[Track, Node]]) -> list[str]:
    first = holders[0][1]
    differing = [(track, item) for track, item in holders[1:] if item.data != first.data]
    if not differing:
        return []
    has = _note_values(first.data)
    return kept(
        (track.name, _bare(note))
        for track, item in differing
        for note in Recording.notes_of(item)
        if (note.key, note.data) not in has
    )


def _bare(node: Node) -> str:
    """A note without its comments, which are merged with those of the call."""
    comments = node.source.between(node.start, node.stop)
    return node.text(edits=[(found.start, found.end, "") for found in comments]).rstrip()
