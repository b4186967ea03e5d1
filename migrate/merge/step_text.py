"""The text of one step of the result, sliced from the steps that became it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from migrate.lineage import Lineage
from migrate.merge.comments import (
    CommentMerger,
    FileComments,
    is_directive,
    strip_comments,
    trim_end,
)
from migrate.merge.unused import UnusedValue, keep_as_comments
from migrate.model.recording import Recording, note_keys
from migrate.model.trail import Step
from migrate.pairing.track import Body, Holder, Row, Track
from migrate.source import Node, Remarks, as_item, indent, spell_scalar


def format_row(row: Row, merger: CommentMerger, lineage: Lineage) -> str:
    """Return the row as an item of `trail`, or as the `trailhead:` key."""
    above = merge_comments_above(row, merger)
    wording, wording_comments = _format_wording(row, merger)
    hoisted = _find_steps_with_shared_comments(row)
    lines = [wording, *merge_comments_within(row, merger, hoisted)]
    for holders in list_setting_holders(row):
        inner = merger.merge_inside(holders)
        lines += merger.merge_above(holders) + inner.missing
        lines.append(holders[0].node.text(edits=inner.edits))
    if row.bodies:
        lines.append("recording:")
        for key in lineage.broad_first(row.bodies):
            lines.append(indent(format_body(key, row.bodies[key], row.is_head, hoisted), 2))

    keys = "\n".join(lines)
    text = "trailhead:\n" + indent(keys, 2) if row.is_head else as_item(keys)
    below = merge_comments_below(row, merger)
    return "\n".join([*above, *wording_comments, text, *below])


def merge_comments_above(row: Row, merger: CommentMerger) -> list[str]:
    """Return the comments that go above the step."""
    return merger.merge({track: step.above for track, step in row.members.items()})


def merge_comments_below(row: Row, merger: CommentMerger) -> list[str]:
    """Return the comments that go after the step."""
    below = {track: step.below for track, step in row.members.items()}
    return trim_end(merger.merge(below))


def merge_comments_within(
    row: Row, merger: CommentMerger, hoisted: Sequence[Step] = ()
) -> list[str]:
    """Return the comments that go below the step's text.

    They are those that have no classifier to go under, and the values that have no place.
    """
    without_classifier = []
    above_unused = []
    unused = []
    for track, step in row.members.items():
        if track.role == "existing":
            continue
        if step.inside and (not step.recording or step in hoisted):
            without_classifier.append(FileComments(track, step.inside))
        if step.wording and step.text != row.text:
            # The comments around it are the step's own, and placed with those.
            unused.append(UnusedValue(track.name, step.wording.text(below=False)))
        for key in _list_unused_keys(row, step):
            above_unused.append(FileComments(track, key.above))
            unused.append(UnusedValue(track.name, key.text()))
    for body in row.unplaced:
        for track, step in body.sources.items():
            unused.append(UnusedValue(track.name, _format_tools(track, step, hoisted)))
    if not without_classifier and not unused:
        return list(row.notes)
    comments = trim_end(merger.merge_list(without_classifier + above_unused))
    return comments + keep_as_comments(unused) + row.notes


def list_wording_holders(row: Row) -> list[Holder]:
    """Return the `step:` or `verify:` of each file that has the row's text, its author's first."""
    holders: list[Holder] = []
    for track, step in row.members.items():
        if not step.wording or step.text != row.text:
            continue
        if track is row.worded_by:
            holders.insert(0, Holder(track, step.wording))
        else:
            holders.append(Holder(track, step.wording))
    return holders


def list_setting_holders(row: Row) -> list[list[Holder]]:
    """Return the files' keys that agree with the row's `recordable: false`, then `maxRetries`."""
    settings = []
    members = row.members.items()
    if row.unrecordable:
        holders = []
        for track, step in members:
            if step.unrecordable:
                holders.append(Holder(track, step.unrecordable))
        settings.append(holders)
    if row.budgeted_by:
        holders = []
        for track, step in members:
            if step.retries and step.budget == row.budget:
                holders.append(Holder(track, step.retries))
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
    return keep_as_comments([UnusedValue(track.name, "\n".join(blocks))])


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
    steps_by_comments: dict[Remarks, list[Step]] = {}
    for step in row.members.values():
        if step.inside:
            steps_by_comments.setdefault(step.inside, []).append(step)
    shared = []
    for steps in steps_by_comments.values():
        if len(steps) > 1:
            shared += steps
    return shared


def _format_wording(row: Row, merger: CommentMerger) -> tuple[str, list[str]]:
    """Return the `step:` or `verify:` key, and the other files' comments that go above the step."""
    holders = list_wording_holders(row)
    if not holders:
        return f"{row.kind}: {spell_scalar(row.text)}", []
    inner = merger.merge_inside(holders, below=False)
    node = holders[0].node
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
    if not body.sources:
        return head

    merger = CommentMerger(body.sources)
    before: list[str] = []
    after: list[str] = []
    if _has_comments_around_calls(body.sources.values()):
        steps = body.sources.items()
        beside = merger.merge({track: step.beside for track, step in steps})
        if beside:  # the key's line has room for one comment
            head = f"{head} {beside[0]}".rstrip()
        inside = {track: step.inside for track, step in steps if step not in hoisted}
        before = merger.merge(inside) + beside[1:]
        after = trim_end(merger.merge({track: step.after for track, step in steps}))

    if body.value:
        lines = [*before, _format_calls(body.sources, merger, single), *after]
    else:
        lines = trim_end(before + after)
    if not lines:
        return head
    return head + "\n" + indent("\n".join(lines), 2)


def _has_comments_around_calls(steps: Iterable[Step]) -> bool:
    return any(step.beside or step.inside or step.after for step in steps)


def list_body_additions(body: Body[Step], existing: Track) -> list[str]:
    """Return the comments and notes of a body's sources that its text in trail.yaml lacks."""
    written = body.written
    assert written
    merger = CommentMerger([existing, *body.sources], known=written.above + written.comments)
    comments = {}
    notes = []
    for track, step in body.sources.items():
        assert step.recording
        comments[track] = step.inside + step.beside + step.recording.comments + step.after
        for item in step.recording.items:
            notes += _list_notes(Holder(track, item))
    return trim_end(merger.merge(comments)) + _keep_missing_notes(notes, written.data)


def _format_tools(track: Track, step: Step, hoisted: Sequence[Step] = ()) -> str:
    """Return a step's calls under `tools:`, for a comment."""
    assert step.recording
    body = Body(step.recording.calls, {track: step})
    return format_body("tools", body, single=False, hoisted=hoisted)


def _format_calls(steps: Mapping[Track, Step], merger: CommentMerger, single: bool) -> str:
    """Return the first step's calls, with what the others add above the call that it is about."""
    recordings = {}
    for track, step in steps.items():
        assert step.recording
        recordings[track] = step.recording
    first, *others = recordings.values()
    if not single and _is_first_enough(first, others):
        return first.text()

    items_by_track = {track: recording.items for track, recording in recordings.items()}
    lines = []
    for index in range(len(first.calls)):
        holders = [Holder(track, items[index]) for track, items in items_by_track.items()]
        inner = merger.merge_inside(holders)
        lines += merger.merge_above(holders) + inner.missing
        lines += _keep_other_notes(holders)
        if single:
            lines.append(first.as_single(inner.edits))
        else:
            lines.append(holders[0].node.text(edits=inner.edits))
    closing = {track: recording.closing for track, recording in recordings.items()}
    lines += trim_end(merger.merge(closing))
    return "\n".join(lines)


def _is_first_enough(first: Recording, others: Sequence[Recording]) -> bool:
    """Return whether the recordings have no comments to label and no notes that differ."""
    if not others:
        return True
    if first.comments:
        return False
    return not any(other.comments or other.data != first.data for other in others)


def _keep_other_notes(calls: Sequence[Holder]) -> list[str]:
    """Return as comments the recorder's notes in equal calls that the first call lacks."""
    first, *others = calls
    notes = []
    for call in others:
        if call.node.data != first.node.data:
            notes += _list_notes(call)
    return _keep_missing_notes(notes, first.node.data)


def _list_notes(call: Holder) -> list[Holder]:
    """Return what a call holds that changes nothing: the recorder's notes, and further keys."""
    tool, *further_keys = call.node.children
    names = note_keys(tool.key or "")
    notes = [argument for argument in tool.children if argument.key in names]
    return [Holder(call.track, node) for node in notes + further_keys]


def _keep_missing_notes(notes: Sequence[Holder], written: Any) -> list[str]:
    """Return as comments the notes that are not in `written`, a call or a list of calls."""
    if not notes:
        return []
    present = _list_keys_and_arguments(written)
    missing = []
    for track, note in notes:
        if (note.key, note.data) not in present:
            missing.append(UnusedValue(track.name, _strip_note(note)))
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
    removals = []
    for comment in note.source.between(note.start, note.stop):
        removals.append((comment.start, comment.end, ""))
    return note.text(edits=removals).rstrip()
