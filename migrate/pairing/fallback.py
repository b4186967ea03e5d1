"""`blaze.yaml` beside device files: what it may add, and whether its devices notice a change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from migrate.conversion import Options
from migrate.lineage import Lineage
from migrate.model.recording import Call
from migrate.model.step import Step
from migrate.pairing.comparer import StepComparer, prompt
from migrate.pairing.matching import match
from migrate.pairing.subsequence import gaps
from migrate.pairing.track import Row, Track
from migrate.pairing.wording import choose_wording


@dataclass(slots=True)
class Unmatched:
    """Steps of a generic file that stay as a comment, before the row at `index`."""

    track: Track
    index: int
    steps: list[Step] = field(default_factory=list)


def lend_wording(fallback: Track, track: Track, judge: StepComparer) -> None:
    """Word the track's `- tools:` items with the fallback's steps that stand in their place.

    An item that does what several of those steps say, one call each, becomes those steps.
    """
    steps, lenders = track.all_steps, fallback.all_steps
    if all(step.text for step in steps):
        return
    worded = [at for at, step in enumerate(steps) if step.text]
    found = match([Row({track: steps[at]}) for at in worded], lenders, judge, binding=False)
    parts: dict[Step, list[Step]] = {}
    for mine, theirs in gaps([(worded[i], j) for i, j in found], len(steps), len(lenders)):
        items, offered = [steps[i] for i in mine], [lenders[j] for j in theirs]
        if not (offered and any(item.origin == "tools" for item in items)):
            continue
        pairs = [(at, at) for at in range(len(items))]
        if len(items) < len(offered) and _is_call_by_call(items, offered, judge):
            parts |= {item: _split(item) for item in items}
            items = [part for item in items for part in parts[item]]
            pairs = [(at, at) for at in range(len(items))]
        elif len(items) != len(offered):
            pairs = match([Row({track: item}) for item in items], offered, judge, binding=False)
        elif len(items) > 1 and not _go_in_order([*map(judge.calls, items)], offered, judge):
            continue
        for step, lender in ((items[i], offered[j]) for i, j in pairs):
            fits = step is not track.head or lender.kind == "step"
            allowed = judge.name(lender) not in judge.apart_from(step)
            if step.origin == "tools" and lender.wording and fits and allowed:
                step.kind, step.text = lender.kind, lender.text
                judge.forget(step)
    track.steps = [part for step in track.steps for part in parts.get(step, [step])]
    if not track.head and steps[0] in parts and lenders[0] is fallback.head:
        opening = track.steps[0]
        if opening.text == lenders[0].text and len(judge.calls(opening)) == 1:
            track.head = track.steps.pop(0)


def _is_call_by_call(items: Sequence[Step], lenders: Sequence[Step], judge: StepComparer) -> bool:
    calls = [[call] for item in items for call in judge.calls(item)]
    return all(item.origin == "tools" for item in items) and _go_in_order(calls, lenders, judge)


def _go_in_order(
    calls: Sequence[Sequence[Call]], lenders: Sequence[Step], judge: StepComparer
) -> bool:
    """Whether each list of calls could be the step of its rank. Their number may be chance."""
    if len(calls) != len(lenders):
        return False
    for own, lender in zip(calls, lenders, strict=True):
        if not lender.wording and tuple(name for name, _ in own) not in lender.tool_names:
            return False
    from migrate.pairing.likeness import go_in_order

    return go_in_order([judge.evidence(lender) for lender in lenders], calls)


def _split(item: Step) -> list[Step]:
    """One step for each call. The item's comments go before the first and after the last."""
    recording = item.recording
    if recording is None or len(recording.calls) == 1:
        return [item]
    last = len(recording.calls) - 1
    offset = recording.part.start if recording.part else 0  # a trailhead's first call is cut off
    parts = []
    for at in range(last + 1):
        place = slice(offset + at, offset + at + 1 if at < last else None)
        own = replace(recording, calls=recording.calls[at : at + 1], part=place)
        first = replace(item, after=(), below=()) if at == 0 else Step(own.items[0], "tools")
        parts.append(replace(first, recording=own, tool_names=(own.names,)))
    parts[-1].after, parts[-1].below = item.after, item.below
    return parts


def attach(track: Track, rows: list[Row], judge: StepComparer) -> list[Unmatched]:
    """Make the file's steps members of `rows`, the trailhead's among them. Returns the rest."""
    steps = track.all_steps
    heads = int(bool(rows and rows[0].is_head and track.head))
    found = match(rows[heads:], steps[heads:], judge, binding=False)
    pairs = [(0, 0)] * heads + [(i + heads, j + heads) for i, j in found]
    for i, j in pairs:
        rows[i].members[track] = steps[j]
    return [
        Unmatched(track, open_rows.stop, [steps[j] for j in open_steps])
        for open_rows, open_steps in gaps(pairs, len(rows), len(steps))
        if open_steps
    ]


def may_extend(
    track: Track,
    rows: Sequence[Row],
    unmatched: Sequence[Unmatched],
    binding: Sequence[Track],
    options: Options,
) -> bool:
    """Whether, with its own steps added, the fallback's devices would run just what they ran."""
    if any(step.recording for stretch in unmatched for step in stretch.steps):
        return False
    if unmatched[0].index == 0 and rows and rows[0].is_head:
        return False
    for row in rows:
        if (step := row.members.get(track)) is None:
            return False
        choose_wording(row, binding, options)
        if step.recording:
            if not _can_be_keyed(track, row, binding, options.lineage):
                return False
        elif prompt(step) != (row.kind, row.text, row.budget):
            return False
    return True


def insert_unmatched(rows: Sequence[Row], unmatched: Sequence[Unmatched]) -> Iterator[Row]:
    before = {stretch.index: stretch for stretch in unmatched}
    for index in range(len(rows) + 1):
        if stretch := before.get(index):
            track = stretch.track
            for step in stretch.steps:
                yield Row({track: step}, is_head=step is track.head and bool(rows))
        yield from rows[index : index + 1]


def _can_be_keyed(fallback: Track, row: Row, binding: Sequence[Track], lineage: Lineage) -> bool:
    for track in binding:
        step = row.members.get(track)
        for key in track.keys:
            inherits = step and not step.recording and lineage.winner(fallback.keys, key)
            if inherits or key in fallback.keys:
                return False
    return bool(fallback.keys)
