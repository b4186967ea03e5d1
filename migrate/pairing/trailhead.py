"""Choose the calls that become the trailhead.

A unified trailhead has one call for each device, and a trail must have a step after it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from migrate.model.trail import Step
from migrate.pairing.comparer import StepComparer
from migrate.pairing.track import Row, Track


def split_off_trailhead(track: Track) -> None:
    """Set a track's `head` and `steps`.

    The head is the file's trailhead, or else an opening `- tools:` item with a single call.
    """
    track.steps = list(track.trail.steps)
    if not track.steps:
        return
    first = track.steps[0]
    recording = first.recording
    if first.is_trailhead and recording and len(recording.calls) > 1:
        # The calls after the first become a step of their own.
        later = recording.cut(slice(1, None))
        track.steps[0] = Step(
            first.node, "tools", recording=later, tool_names=(later.names,), after=first.after
        )
        track.head = replace(first, recording=recording.cut(slice(1)), after=())
        return
    is_single_call = first.origin == "tools" and recording and len(recording.calls) == 1
    if first.is_trailhead or is_single_call:
        track.head = track.steps.pop(0)


def build_trailhead_row(tracks: Sequence[Track], comparer: StepComparer) -> Row | None:
    """Return the trailhead's row, if there is one.

    Each head that cannot be part of it becomes the first step of its track.
    """
    row = Row({}, is_head=True)
    has_steps = any(track.steps for track in tracks)
    is_possible = has_steps and not _is_a_step_elsewhere(tracks, comparer)
    for track in tracks:
        head = track.head
        if head is None:
            continue
        if track.role == "existing" or (is_possible and _may_join(row, head, comparer)):
            row.members[track] = head
        else:
            track.head = None
            track.steps = [head, *track.steps]
    if not row.members:
        return None
    return row


def _may_join(row: Row, head: Step, comparer: StepComparer) -> bool:
    """Return whether a head keeps its prompt in the row, and the user has not set it apart."""
    if row.would_change_prompt(head):
        return False
    texts = {step.text for step in row.members.values()}
    return texts.isdisjoint(comparer.find_names_apart(head))


def _is_a_step_elsewhere(tracks: Sequence[Track], comparer: StepComparer) -> bool:
    """Return whether all heads are mere opening calls, and another file has them as a step.

    Android may open with a bare `launchApp`, and iOS with a step "Launch the app". One step for
    both is better than a trailhead that iOS skips and a step that Android skips.
    """
    head_texts = set()
    first_texts = set()  # of the files that have no head
    for track in tracks:
        if track.head and track.head.origin != "tools":
            return False
        if track.head:
            head_texts.add(track.head.text)
        elif track.steps and track.steps[0].text:
            first_texts.add(track.steps[0].text)
    if not head_texts:
        return False
    return head_texts <= first_texts or _is_launch_in_head_and_step(tracks, comparer)


def _is_launch_in_head_and_step(tracks: Sequence[Track], comparer: StepComparer) -> bool:
    """Return whether one file starts the app in its head, and another in an opening step."""
    if not any(map(_list_opening_steps, tracks)):
        return False
    from migrate.pairing.evidence import has_launch

    a_head_launches = a_step_launches = False
    for track in tracks:
        if track.head and has_launch(comparer.list_calls(track.head)):
            a_head_launches = True
            continue
        for step in _list_opening_steps(track):
            if has_launch(comparer.list_calls(step)):
                a_step_launches = True
    return a_head_launches and a_step_launches


def _list_opening_steps(track: Track) -> list[Step]:
    """Return the `- tools:` items that follow the head; or, with neither, the first step."""
    items = list(takewhile(lambda step: step.origin == "tools", track.steps))
    if items or track.head:
        return items
    return track.steps[:1]
