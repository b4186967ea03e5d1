"""The trailhead: one call for each device, and only before a step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from migrate.merge.alignment.judge import prompt
from migrate.merge.track import Row, Track
from migrate.model.step import Step


def lift_opening(track: Track) -> None:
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


def head_row(tracks: Sequence[Track]) -> Row | None:
    """The heads that cannot be part of it become the first step of their tracks."""
    row = Row({}, is_head=True)
    possible = any(track.steps for track in tracks) and not _is_a_step_elsewhere(tracks)
    for track in tracks:
        if head := track.head:
            other = None if head.recording else row.prompted
            clashes = other and prompt(row.members[other]) != prompt(head)
            if track.role == "existing" or (possible and not clashes):
                row.members[track] = head
            else:
                track.head, track.steps = None, [head, *track.steps]
    return row if row.members else None


def _is_a_step_elsewhere(tracks: Sequence[Track]) -> bool:
    """Whether all heads are opening calls that another file has as its first step."""
    firsts = {track.steps[0].text for track in tracks if track.steps and not track.head}
    heads = [track.head for track in tracks if track.head]
    return all(head.origin == "tools" and head.text and head.text in firsts for head in heads)
