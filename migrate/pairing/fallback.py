"""Merge a generic file, usually blaze.yaml, with the device files beside it.

The fallback is the generic file that a device without a file of its own ran. It lends its wording
to calls that nobody worded, and its steps join the rows of the device files. A step that no device
file has is added only if the fallback's devices then run exactly what they ran; otherwise it stays
as a comment.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from migrate.conversion import Options
from migrate.lineage import Lineage
from migrate.model.recording import Call
from migrate.model.trail import Step
from migrate.pairing.comparer import StepComparer
from migrate.pairing.matching import match
from migrate.pairing.subsequence import Pair, find_gaps
from migrate.pairing.track import Row, Track, get_prompt
from migrate.pairing.wording import choose_wording


@dataclass(slots=True)
class Unmatched:
    """Successive steps of a generic file that joined no row. They come before row `index`."""

    track: Track
    index: int
    steps: list[Step] = field(default_factory=list)


# Lending the wording


def lend_wording(fallback: Track, track: Track, comparer: StepComparer) -> None:
    """Word the track's `- tools:` items with the fallback's steps that stand in their place.

    An item that does what several of those steps say, one call each, becomes those steps.
    """
    steps, lenders = track.all_steps, fallback.all_steps
    if all(step.text for step in steps):
        return
    anchors = _match_worded_steps(track, lenders, comparer)
    parts_of: dict[Step, list[Step]] = {}  # the steps into which an item was split
    for open_steps, open_lenders in find_gaps(anchors, len(steps), len(lenders)):
        items = steps[open_steps.start : open_steps.stop]
        offered = lenders[open_lenders.start : open_lenders.stop]
        has_tools_item = any(item.origin == "tools" for item in items)
        if not offered or not has_tools_item:
            continue
        if len(items) < len(offered) and _is_one_call_for_each(items, offered, comparer):
            parts = []
            for item in items:
                parts_of[item] = _split_into_calls(item)
                parts += parts_of[item]
            loans = list(zip(parts, offered, strict=True))
        else:
            loans = _pair_with_lenders(track, items, offered, comparer)
        for step, lender in loans:
            if _may_borrow(track, step, lender, comparer):
                step.kind, step.text = lender.kind, lender.text
                comparer.forget(step)

    opening_was_split = not track.head and steps[0] in parts_of
    split_steps = []
    for step in track.steps:
        split_steps += parts_of.get(step, [step])
    track.steps = split_steps
    if opening_was_split and fallback.head:
        # The item was too long for a trailhead, but its first call alone is not.
        opening = track.steps[0]
        if opening.text == fallback.head.text and len(comparer.list_calls(opening)) == 1:
            track.head = track.steps.pop(0)


def _match_worded_steps(
    track: Track, lenders: Sequence[Step], comparer: StepComparer
) -> list[Pair]:
    """Return the index of each step that has a text and matches a lender, with the lender's."""
    indexes = []
    rows = []
    for index, step in enumerate(track.all_steps):
        if step.text:
            indexes.append(index)
            rows.append(Row({track: step}))
    pairs = match(rows, lenders, comparer, binding=False)
    return [(indexes[i], j) for i, j in pairs]


def _pair_with_lenders(
    track: Track, items: Sequence[Step], lenders: Sequence[Step], comparer: StepComparer
) -> list[tuple[Step, Step]]:
    """Return each item of one gap with the step of the fallback that it stands for."""
    if len(items) != len(lenders):
        rows = [Row({track: item}) for item in items]
        pairs = match(rows, lenders, comparer, binding=False)
        return [(items[i], lenders[j]) for i, j in pairs]
    recordings = [comparer.list_calls(item) for item in items]
    if len(items) == 1 or _follow_in_order(recordings, lenders, comparer):
        return list(zip(items, lenders, strict=True))
    return []


def _may_borrow(track: Track, step: Step, lender: Step, comparer: StepComparer) -> bool:
    """Return whether the step is a `- tools:` item that may take the lender's text."""
    if step.origin != "tools" or not lender.wording:
        return False
    if step is track.head and lender.kind != "step":  # a trailhead cannot be a `verify`
        return False
    return comparer.get_name(lender) not in comparer.find_names_apart(step)


def _is_one_call_for_each(
    items: Sequence[Step], lenders: Sequence[Step], comparer: StepComparer
) -> bool:
    """Return whether all are `- tools:` items, whose calls are the lenders' steps one by one."""
    recordings = []
    for item in items:
        if item.origin != "tools":
            return False
        for call in comparer.list_calls(item):
            recordings.append([call])
    return _follow_in_order(recordings, lenders, comparer)


def _follow_in_order(
    recordings: Sequence[Sequence[Call]], lenders: Sequence[Step], comparer: StepComparer
) -> bool:
    """Return whether each recording could be that of the lender in its place.

    That there are as many of the one as of the other may be chance.
    """
    if len(recordings) != len(lenders):
        return False
    for calls, lender in zip(recordings, lenders, strict=True):
        tools = tuple(tool for tool, _ in calls)
        if not lender.wording and tools not in lender.tool_names:
            return False
    from migrate.pairing.likeness import could_be_recordings_of

    evidence = list(map(comparer.get_evidence, lenders))
    return could_be_recordings_of(evidence, recordings)


def _split_into_calls(item: Step) -> list[Step]:
    """Return a step for each call. The item's comments go before the first and after the last."""
    recording = item.recording
    if recording is None or len(recording.calls) == 1:
        return [item]
    offset = 0
    if recording.part:  # these are the later calls of a trailhead
        offset = recording.part.start
    steps = []
    for at, call in enumerate(recording.calls):
        part = slice(offset + at, offset + at + 1)
        if at == len(recording.calls) - 1:
            part = slice(offset + at, None)  # an open end takes the comments that close the list
        own = replace(recording, calls=[call], part=part)
        step = replace(item, after=(), below=()) if at == 0 else Step(own.items[0], "tools")
        step.recording = own
        step.tool_names = (own.names,)
        steps.append(step)
    steps[-1].after = item.after
    steps[-1].below = item.below
    return steps


# Adding the steps


def attach(track: Track, rows: list[Row], comparer: StepComparer) -> list[Unmatched]:
    """Make a generic file's steps members of the rows that they match, and return the others."""
    steps = track.all_steps
    pairs = []
    if rows and rows[0].is_head and track.head:  # a trail has one trailhead, whatever they say
        pairs.append((0, 0))
    start = len(pairs)
    for i, j in match(rows[start:], steps[start:], comparer, binding=False):
        pairs.append((start + i, start + j))
    for i, j in pairs:
        rows[i].members[track] = steps[j]

    unmatched = []
    for open_rows, open_steps in find_gaps(pairs, len(rows), len(steps)):
        if open_steps:
            own_steps = steps[open_steps.start : open_steps.stop]
            unmatched.append(Unmatched(track, open_rows.stop, own_steps))
    return unmatched


def may_extend(
    track: Track,
    rows: Sequence[Row],
    unmatched: Sequence[Unmatched],
    binding: Sequence[Track],
    options: Options,
) -> bool:
    """Return whether, with its own steps added, the fallback's devices would run what they ran.

    `track` is the fallback, and `binding` are the other tracks. It words the rows, to compare them.
    """
    for stretch in unmatched:
        for own_step in stretch.steps:
            if own_step.recording:
                return False
    if unmatched[0].index == 0 and rows and rows[0].is_head:
        return False  # no step can come before the trailhead
    for row in rows:
        step = row.members.get(track)
        if step is None:
            return False  # its devices would gain a step
        choose_wording(row, binding, options)
        if step.recording:
            if not _can_key_recording(track, row, binding, options.lineage):
                return False
        elif get_prompt(step) != (row.kind, row.text, row.budget):
            return False
    return True


def _can_key_recording(
    fallback: Track, row: Row, binding: Sequence[Track], lineage: Lineage
) -> bool:
    """Return whether the fallback's calls can go under its keys without reaching another file's.

    Under `android` they would reach `android-phone`, whose own file may leave the step to the LLM.
    """
    if not fallback.keys:
        return False
    for track in binding:
        step = row.members.get(track)
        is_left_to_llm = step is not None and step.recording is None
        for key in track.keys:
            if key in fallback.keys or (is_left_to_llm and lineage.winner(fallback.keys, key)):
                return False
    return True


def insert_unmatched(rows: Sequence[Row], unmatched: Sequence[Unmatched]) -> list[Row]:
    """Return the rows, with a new one for each unmatched step."""
    extended: list[Row] = []
    copied = 0
    for stretch in unmatched:
        extended += rows[copied : stretch.index]
        copied = stretch.index
        for step in stretch.steps:
            is_head = step is stretch.track.head and bool(rows)
            extended.append(Row({stretch.track: step}, is_head=is_head))
    extended += rows[copied:]
    return extended
