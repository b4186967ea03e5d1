"""The text of one step of the result, sliced from the steps that became it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from migrate.lineage import Lineage
from migrate.merge.comments import CommentMerger, is_directive, strip_comments, trim_end
from migrate.merge.config import Holder
from migrate.merge.unused import keep_as_comments
from migrate.model.recording import Recording
from migrate.model.trail import Step
from migrate.pairing.track import Body, Row, Track
from migrate.source import Node, as_item, indent, spell_scalar


def format_row(row: Row, merger: CommentMerger, lineage: Lineage) -> str:
    """Return the row as an item of `trail`, or as the `trailhead:` key."""
    above = comments_above(row, merger)
    wording, wording_comments = _format_wording(row, merger)
    hoisted = _find_steps_with_shared_comments(row)
    lines = [wording, *comments_within(row, merger, hoisted)]
    for holders in list_setting_holders(row):
        inner = merger.merge_inside(holders)
        _, node = holders[0]
        lines += [*merger.merge_above(holders), *inner.missing, node.text(edits=inner.edits)]
    if row.bodies:
        lines.append("recording:")
        for key in lineage.broad_first(row.bodies):
            lines.append(indent(format_body(key, row.bodies[key], row.is_head, hoisted), 2))

    keys = "\n".join(lines)
    text = "trailhead:\n" + indent(keys, 2) if row.is_head else as_item(keys)
    return "\n".join((*above, *wording_comments, text, *comments_below(row, merger)))


def comments_above(row: Row, merger: CommentMerger) -> list[str]:
    """Return the comments that go above the step."""
    return merger.merge((track, step.above) for track, step in row.members.items())


def comments_below(row: Row, merger: CommentMerger) -> list[str]:
    """Return the comments that go after the step."""
    return trim_end(merger.merge((track, step.below) for track, step in row.members.items()))


def comments_within(row: Row, merger: CommentMerger, hoisted: Sequence[Step] = ()) -> list[str]:
    """Return the comments that go below the step's text.

    They are those that have no classifier to go under, and the values that have no place.
    """
    homeless = []
    above_unused = []
    unused = []
    for track, step in row.members.items():
        if track.role == "existing":
            continue
        if step.inside and (not step.recording or step in hoisted):
            homeless.append((track, step.inside))
        if step.wording and step.text != row.text:
            # The comments around it are the step's own, and placed with those.
            unused.append((track.name, step.wording.text(below=False)))
        for key in _list_unused_keys(row, step):
            above_unused.append((track, key.above))
            unused.append((track.name, key.text()))
    for body in row.unplaced:
        for track, step in body.sources:
            unused.append((track.name, _format_tools(track, step, hoisted)))
    if not homeless and not unused:
        return list(row.notes)
    return trim_end(merger.merge(homeless + above_unused)) + keep_as_comments(unused) + row.notes


def list_wording_holders(row: Row) -> list[Holder]:
    """Return the `step:` or `verify:` of each file that has the row's text, its author's first."""
    holders: list[Holder] = []
    for track, step in row.members.items():
        if not step.wording or step.text != row.text:
            continue
        if track is row.worded_by:
            holders.insert(0, (track, step.wording))
        else:
            holders.append((track, step.wording))
    return holders


def list_setting_holders(row: Row) -> list[list[Holder]]:
    """Return the files' keys that agree with the row's `recordable: false`, then `maxRetries`."""
    settings = []
    members = row.members.items()
    if row.unrecordable:
        holders = []
        for track, step in members:
            if step.unrecordable:
                holders.append((track, step.unrecordable))
        settings.append(holders)
    if row.budgeted_by:
        holders = []
        for track, step in members:
            if step.retries and step.budget == row.budget:
                holders.append((track, step.retries))
        settings.append(holders)
    return settings


def keep_unmatched_steps(track: Track, steps: Sequence[Step]) -> list[str]:
    """Return steps that have no place in the result as the lines of a comment."""
    blocks: list[str] = []
    for step in steps:
        lines = []
        if step.wording:
            lines.append(step.wording.text(below=False))
        if not step.recording:
            lines += step.inside
        for key in (step.unrecordable, step.retries, *step.ignored):
            if key:
                lines.append(key.block())
        if step.recording:
            lines.append(_format_tools(track, step))
        blocks += [*step.above, as_item("\n".join(lines)), *step.below]
    return keep_as_comments([(track.name, "\n".join(blocks))])


def _list_unused_keys(row: Row, step: Step) -> list[Node]:
    """Return the step's keys, other than its text, that the row does not take over."""
    keys = []
    if step.unrecordable and not row.unrecordable:
        keys.append(step.unrecordable)
    if step.retries and step.budget != row.budget:
        keys.append(step.retries)
    return [*keys, *step.ignored]


def _find_steps_with_shared_comments(row: Row) -> list[Step]:
    """Return the steps whose comments between text and tools another file has too.

    Such comments describe the step and not one device's calls, so they are hoisted out of
    `recording`.
    """
    comments = [step.inside for step in row.members.values() if step.inside]
    if len(comments) < 2:
        return []
    return [step for step in row.members.values() if comments.count(step.inside) > 1]


def _format_wording(row: Row, merger: CommentMerger) -> tuple[str, list[str]]:
    """Return the `step:` or `verify:` key, and the other files' comments that go above the step."""
    holders = list_wording_holders(row)
    if not holders:
        return f"{row.kind}: {spell_scalar(row.text)}", []
    inner = merger.merge_inside(holders, below=False)
    _, node = holders[0]
    text = node.text(row.kind, inner.edits, below=False)
    has_room_on_its_line = not node.opening and not inner.edits and "\n" not in text
    if len(inner.missing) == 1 and has_room_on_its_line:
        comment = inner.missing[0]
        gap = "  " if is_directive(comment) else " "  # yamllint wants two spaces
        return text + gap + comment, []
    return text, inner.missing


# The text under one classifier


def format_body(key: str, body: Body[Step], single: bool, hoisted: Collection[Step] = ()) -> str:
    """Return `key:` with its calls: one mapping if `single`, as in a trailhead, or else a list.

    The comments before the calls of the `hoisted` steps are left out, since they stand elsewhere.
    """
    if body.is_copy:
        return strip_comments(format_body(key, replace(body, is_copy=False), single, hoisted))
    head = f"{spell_scalar(key)}:"
    if not body.value:
        head += " {}" if single else " []"
    sources = body.sources
    if not sources:
        return head
    merger = CommentMerger(track for track, _ in sources)

    before: list[str] = []
    after: list[str] = []
    if any(step.beside or step.inside or step.after for _, step in sources):
        beside = merger.merge((track, step.beside) for track, step in sources)
        if beside:
            head = f"{head} {beside[0]}".rstrip()
        inside = [(track, step.inside) for track, step in sources if step not in hoisted]
        before = merger.merge(inside) + beside[1:]
        after = trim_end(merger.merge((track, step.after) for track, step in sources))

    if body.value:
        lines = [*before, _format_calls(_list_recordings(body), merger, single), *after]
    else:
        lines = trim_end(before + after)
    if not lines:
        return head
    return head + "\n" + indent("\n".join(lines), 2)


def list_body_additions(body: Body[Step], existing: Track) -> list[str]:
    """Return the comments and notes of a body's sources that its text in trail.yaml lacks."""
    written = body.written
    assert written
    owners = [existing] + [track for track, _ in body.sources]
    merger = CommentMerger(owners, known=(*written.above, *written.comments))
    comments = []
    notes = []
    for track, step in body.sources:
        assert step.recording
        comments.append((track, step.inside + step.beside + step.recording.comments + step.after))
        for note in step.recording.notes():
            notes.append((track, note))
    return trim_end(merger.merge(comments)) + _keep_missing_notes(notes, written.data)


def _format_tools(track: Track, step: Step, hoisted: Sequence[Step] = ()) -> str:
    """Return a step's calls under `tools:`, for a comment."""
    assert step.recording
    body = Body(step.recording.calls, [(track, step)])
    return format_body("tools", body, single=False, hoisted=hoisted)


def _list_recordings(body: Body[Step]) -> list[tuple[Track, Recording]]:
    return [(track, step.recording) for track, step in body.sources if step.recording]


def _format_calls(
    recordings: Sequence[tuple[Track, Recording]], merger: CommentMerger, single: bool
) -> str:
    """Return the first recording's text, with what the others add above the call it is about."""
    _, first = recordings[0]
    if not single and _first_says_it_all(recordings):
        return first.text()
    tracks = [track for track, _ in recordings]
    item_lists = [recording.items for _, recording in recordings]
    lines = []
    for items in zip(*item_lists, strict=True):
        holders = list(zip(tracks, items, strict=True))
        inner = merger.merge_inside(holders)
        lines += merger.merge_above(holders) + inner.missing
        lines += _keep_other_notes(holders)
        if single:
            lines.append(first.as_single(inner.edits))
        else:
            lines.append(items[0].text(edits=inner.edits))
    lines += trim_end(merger.merge((track, recording.closing) for track, recording in recordings))
    return "\n".join(lines)


def _first_says_it_all(recordings: Sequence[tuple[Track, Recording]]) -> bool:
    """Return whether the recordings have no comments to label and no notes that differ."""
    if len(recordings) == 1:
        return True
    _, first = recordings[0]
    return not any(other.comments or other.data != first.data for _, other in recordings)


def _keep_other_notes(calls: Sequence[Holder]) -> list[str]:
    """Return as comments the recorder's notes in equal calls that the first call lacks."""
    _, first = calls[0]
    notes = []
    for track, item in calls[1:]:
        if item.data != first.data:
            for note in Recording.notes_of(item):
                notes.append((track, note))
    return _keep_missing_notes(notes, first.data)


def _keep_missing_notes(notes: Sequence[Holder], written: Any) -> list[str]:
    """Return as comments the notes that are not in `written`, a call or a list of calls."""
    if not notes:
        return []
    present = _list_keys_and_arguments(written)
    missing = []
    for track, note in notes:
        if (note.key, note.data) not in present:
            missing.append((track.name, _strip_note(note)))
    return keep_as_comments(missing)


def _list_keys_and_arguments(written: Any) -> list[tuple[str, object]]:
    """Return each key of the calls, and each of their arguments, with its value."""
    calls = written if isinstance(written, list) else [written]
    pairs: list[tuple[str, object]] = []
    for call in calls:
        pairs += call.items()
        for arguments in call.values():
            if isinstance(arguments, dict):
                pairs += arguments.items()
    return pairs


def _strip_note(note: Node) -> str:
    """Return a note's text without its comments, which are merged with those of the call."""
    comments = note.source.between(note.start, note.stop)
    return note.text(edits=[(comment.start, comment.end, "") for comment in comments]).rstrip()
