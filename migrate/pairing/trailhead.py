"""The trailhead: one call for each device, and only before a step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from migrate.model.step import Step
from migrate.pairing.comparer import StepComparer, prompt
from migrate.pairing.track import Row, Track


def split_off_trailhead(track: Track) -> None:
    """Set a track's `head` and `steps`. A trailhead's later calls become its first step."""
    steps = track.steps = list(track.trail.steps)
    if not steps:
        return
    first, recording = steps[0], steps[0].recording
    calls = len(recording.calls) if recording else 0
    if first.origin == "trailhead" and recording and calls > 1:
        later = recording.cut(slice(1, None))
        steps[0] = Step(first.node, "tools", recording=later, after=first.after)
        steps[0].tool_names = (later.names,)
        track.head = replace(first, recording=recording.cut(slice(1)), after=())
    elif first.origin == "trailhead" or (first.origin == "tools" and calls == 1):
        track.head = steps.pop(0)


def build_trailhead_row(tracks: Sequence[Track], judge: StepComparer) -> Row | None:
    """The trailhead's row, if there is one.

    The heads that cannot be part of it become the first step of their tracks.
    """
    row = Row({}, is_head=True)
    possible = any(track.steps for track in tracks) and not _is_a_step_elsewhere(tracks, judge)
    for track in tracks:
        if head := track.head:
            other = None if head.recording else row.prompted
            clashes = other and prompt(row.members[other]) != prompt(head)
            apart = judge.apart_from(head) & {step.text for step in row.members.values()}
            if track.role == "existing" or (possible and not clashes and not apart):
                row.members[track] = head
            else:
                track.head, track.steps = None, [head, *track.steps]
    return row if row.members else None


def _is_a_step_elsewhere(tracks: Sequence[Track], judge: StepComparer) -> bool:
    """Whether all heads are opening calls, and another file has one of them as a step."""
    heads = [track.head for track in tracks if track.head]
    if not heads or any(head.origin != "tools" for head in heads):
        return False
    firsts = {track.steps[0].text for track in tracks if track.steps and not track.head}
    if all(head.text and head.text in firsts for head in heads):
        return True
    if not any(map(_opening_steps, tracks)):
        return False
    from migrate.pairing.deeds import launches

    launching = [track for track in tracks if track.head and launches(judge.calls(track.head))]
    return bool(launching) and any(
        launches(judge.calls(step))
        for track in tracks
        if track not in launching
        for step in _opening_steps(track)
    )


def _opening_steps(track: Track) -> list[Step]:
    """The `- tools:` items that it starts with, after its head; or else a first step with calls."""
    items = list(takewhile(lambda step: step.origin == "tools", track.steps))
    return items or ([] if track.head else track.steps[:1])
