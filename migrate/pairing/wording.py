"""Which file gives a row its text, its `maxRetries` and its `recordable: false`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.findings import Question
from migrate.ledger import Ledger
from migrate.model import phrases
from migrate.model.recording import Recording
from migrate.model.step import DEFAULT_TRAILHEAD_TEXT, Step
from migrate.pairing.track import Row, Track
from migrate.phrasing import excerpt, listed

_PRECEDENCE = {"existing": 0, "fallback": 1, "device": 2, "hidden": 3}


def choose_wording(row: Row, binding: Sequence[Track], options: Options) -> None:
    """Give the row its text and settings.

    An LLM's prompt wins, then the fallback's text, a `verify`, the commonest, and the first file's.
    """
    members, prompted = row.members, row.prompted
    ranked = [prompted] if prompted else sorted(members, key=lambda t: _PRECEDENCE[t.role])
    row.budgeted_by = next((track for track in ranked if members[track].retries), None)
    row.unrecordable = prompted is not None and all(
        track in members and members[track].unrecordable for track in binding
    )
    authors = [track for track in ranked if members[track].wording or track is prompted]
    row.worded_by = authors[0] if authors else None
    texts = [(members[track].kind, members[track].text) for track in authors]
    if len(set(texts)) > 1 and authors[0].role == "device":
        ranks = {
            track: (track.role == "device", text[0] == "verify", texts.count(text))
            for track, text in zip(authors, texts, strict=True)
        }
        row.worded_by = max(ranks, key=ranks.__getitem__)
    worded = members[row.worded_by] if row.worded_by else None
    worded = worded or next((step for step in members.values() if step.text), None)
    chosen = ""
    if options.wording and all(s.origin == "tools" for t, s in members.items() if t.binding):
        chosen = phrases.worded_by_user(_recordings(row), options)
    if worded and (not chosen or chosen == worded.text):
        row.kind, row.text = worded.kind, worded.text
        return
    recordings = _recordings(row)
    row.worded_by = None
    row.kind = "step" if row.is_head else phrases.step_key_for(recordings[0].calls)
    row.text = chosen or phrases.describe(recordings, options)
    if not row.text:
        row.text = (
            DEFAULT_TRAILHEAD_TEXT if row.is_head else phrases.describe(recordings[:1], options)
        )


def _recordings(row: Row) -> list[Recording]:
    return [
        step.recording for track, step in row.members.items() if step.recording and track.binding
    ]


def excerpts(one: str, other: str, limit: int = 60) -> tuple[str, str]:
    """Two texts as a message quotes them. If they are long, from just before where they differ."""
    start = 0
    if max(len(one), len(other)) > limit:
        differs = next(
            (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b),
            min(len(one), len(other)),
        )
        if differs > limit // 2:
            start = differs - limit // 4
            start = one.rfind(" ", start - limit // 6, start) + 1 or start
    mine, theirs = ("..." * (start > 0) + text[start:] for text in (one, other))
    return _quoted(mine, limit), _quoted(theirs, limit)


def _quoted(text: str, limit: int) -> str:
    return f'"{text}"' if len(text) <= limit else f'"{text[: limit - 3].rstrip()}..."'


def _report_reworded(row: Row, ledger: Ledger) -> None:
    """Once for each text that lost, unless the user has said that it is this step."""
    if not (lost := [s for s in row.members.values() if s.wording and s.text != row.text]):
        return
    texts = {step.text for step in row.members.values()}
    settled = {text for group in ledger.options.same if len(group & texts) > 1 for text in group}
    advice = "Check that they are one step."
    if row.is_head:
        advice = "A trail has one trailhead: check that its text suits every device."
    for step in lost:
        if step.wording and step.text not in settled:
            settled.add(step.text)
            old, new = excerpts(step.text, row.text)
            message = f"{old} became {new}, and the old text is {ledger.fate}."
            if _letters(step.text) != _letters(row.text):
                message += f" {advice}"
            ledger.warn(step.wording, "reworded", message)


def _letters(text: str) -> str:
    """What is left to check, once case, punctuation and a leading "Verify" are set aside."""
    return "".join(filter(str.isalnum, text.casefold().removeprefix("verify ")))


def _report_tools(row: Row, step: Step, ledger: Ledger) -> None:
    message = (
        f"These tools became {'the trailhead' if row.is_head else 'the step'} {excerpt(row.text)}."
    )
    tools = phrases.unworded_tools(_recordings(row), row.text)
    advice = "Reword it if an LLM needs more."
    if tools:
        advice = f"Word {listed(tools)} with `trail-migrate review`, or under `[wording]`."
    found = step.node.finding("tools-block", f"{message} {advice}")
    ledger.findings.append(replace(found, question=Question(tuple(tools)) if tools else None))


def report_wording(row: Row, ledger: Ledger) -> None:
    """What a file said about the row that the result has only as a comment."""
    _report_reworded(row, ledger)
    for track, step in row.members.items():
        if track.role == "existing":
            continue
        if step.origin == "tools" and track.role == "device":
            _report_tools(row, step, ledger)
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
