"""Which file gives a row its text, its `maxRetries` and its `recordable: false`."""

from __future__ import annotations

from collections.abc import Sequence

from migrate.conversion import Options
from migrate.ledger import Ledger, excerpt
from migrate.merge.text import phrases
from migrate.merge.track import Row, Track
from migrate.model.step import DEFAULT_TRAILHEAD_TEXT

_PRECEDENCE = {"existing": 0, "fallback": 1, "device": 2, "hidden": 3}


def word(row: Row, binding: Sequence[Track], options: Options) -> None:
    """The prompt that an LLM runs wins, then the fallback's, then the first file's."""
    members, prompted = row.members, row.prompted
    ranked = [prompted] if prompted else sorted(members, key=lambda t: _PRECEDENCE[t.role])
    row.worded_by = next((t for t in ranked if members[t].wording or t is prompted), None)
    row.budgeted_by = next((track for track in ranked if members[track].retries), None)
    row.unrecordable = prompted is not None and all(
        track in members and members[track].unrecordable for track in binding
    )
    worded = members[row.worded_by] if row.worded_by else None
    if worded := worded or next((step for step in members.values() if step.text), None):
        row.kind, row.text = worded.kind, worded.text
        return
    recordings = [s.recording for t, s in members.items() if s.recording and t.binding]
    row.kind = "step" if row.is_head else phrases.kind_of(recordings[0].calls)
    row.text = phrases.describe(recordings, options) or DEFAULT_TRAILHEAD_TEXT


def report_wording(row: Row, ledger: Ledger) -> None:
    """What a file said about the row that the result has only as a comment."""
    for track, step in row.members.items():
        if track.role == "existing":
            continue
        if step.wording and step.text != row.text:
            message = f"{excerpt(step.text)} became {excerpt(row.text)}, and stays as a comment."
            advice = "Check that they are one step."
            if row.is_head:
                advice = "A trail has one trailhead: check that its text suits every device."
            ledger.warn(step.wording, "reworded", f"{message} {advice}")
        if step.origin == "tools" and track.role == "device":
            place = "the trailhead" if row.is_head else "the step"
            message = f"These tools became {place} {excerpt(row.text)}."
            ledger.warn(step.node, "tools-block", f"{message} Reword it if an LLM needs more.")
        if step.retries and step.budget != row.budget:
            message = "Another file has this step with a different `maxRetries`"
            ledger.warn(
                step.retries, "kept-as-comment", f"{message}, so this one is {ledger.fate}."
            )
        if step.unrecordable and not row.unrecordable:
            message = f"`recordable: false` would hold for every device, so it is {ledger.fate}."
            ledger.warn(step.unrecordable, "kept-as-comment", f"{message} The LLM still runs it.")
        for key in step.ignored:
            message = f"`{key.key}` had no effect on this step, so it is {ledger.fate}."
            ledger.warn(key, "kept-as-comment", message)
