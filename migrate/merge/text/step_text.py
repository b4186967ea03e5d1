"""The text of one step of the result, from the steps that became it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from migrate.lineage import Lineage
from migrate.merge.text.body_text import body_text
from migrate.merge.text.directives import is_directive
from migrate.merge.text.remarks import CommentMerger, kept, trimmed
from migrate.model.step import Step
from migrate.pairing.track import Body, Row, Track
from migrate.source import Node, as_item, indent, scalar

Holders = list[tuple[Track, Node]]


def row_text(row: Row, merger: CommentMerger, lineage: Lineage) -> str:
    """The row's text: a list item, or the `trailhead:` key."""
    above = remarks_above(row, merger)
    hoisted = _repeated(row)
    extra, wording = _wording(row, merger)
    lines = [wording, *remarks_within(row, merger, hoisted)]
    if row.unrecordable or row.budgeted_by:
        for holders in settings(row):
            lines += _setting(holders, merger)
    if row.bodies:
        keys = lineage.broad_first(row.bodies)
        bodies = "\n".join([body_text(key, row.bodies[key], row.is_head, hoisted) for key in keys])
        lines.append("recording:\n" + indent(bodies, 2))
    inner = indent("\n".join(lines), 2)
    text = f"trailhead:\n{inner}" if row.is_head else f"- {inner[2:]}"
    return "\n".join((*above, *extra, text, *remarks_below(row, merger)))


def remarks_above(row: Row, merger: CommentMerger) -> list[str]:
    return merger.merged((track, step.above) for track, step in row.members.items())


def remarks_below(row: Row, merger: CommentMerger) -> list[str]:
    return trimmed(merger.merged((track, step.below) for track, step in row.members.items()))


def remarks_within(row: Row, merger: CommentMerger, hoisted: Sequence[Step] = ()) -> list[str]:
    """Below the text: the values that lost, and the comments that have no key to go under."""
    members = [(track, step) for track, step in row.members.items() if track.role != "existing"]
    losers = [(track, node) for track, step in members for node in _losers(row, step)]
    loose = [(t, s.inside) for t, s in members if s.inside and (not s.recording or s in hoisted)]
    if not (losers or loose or row.unplaced or row.notes):
        return []
    above = [
        (track, node.above) for track, node in losers if node is not row.members[track].wording
    ]
    values = [(t.name, node.text(below=node is not row.members[t].wording)) for t, node in losers]
    return [
        *trimmed(merger.merged([*loose, *above])),
        *kept([*values, *(pair for body in row.unplaced for pair in _unplaced(body, hoisted))]),
        *row.notes,
    ]


def wordings(row: Row) -> Holders:
    """The files that have the row's text, the one that gives it first."""
    same = [(t, s.wording) for t, s in row.members.items() if s.wording and s.text == row.text]
    return sorted(same, key=lambda holder: holder[0] is not row.worded_by)


def settings(row: Row) -> Iterator[Holders]:
    """For `recordable: false` and for `maxRetries`, the files that have the row's."""
    members = row.members.items()
    if row.unrecordable:
        yield [(track, step.unrecordable) for track, step in members if step.unrecordable]
    if row.budgeted_by:
        yield [
            (t, step.retries) for t, step in members if step.retries and step.budget == row.budget
        ]


def as_written(track: Track, steps: Sequence[Step]) -> list[str]:
    """Steps that have no place in the result, as a comment."""
    blocks = []
    for step in steps:
        lines = [step.wording.text(below=False)] if step.wording else []
        lines += () if step.recording else step.inside
        lines += [key.block() for key in (step.unrecordable, step.retries, *step.ignored) if key]
        if step.recording:
            lines.append(_tools(Body(step.recording.calls, [(track, step)])))
        item = as_item("\n".join(lines))
        blocks += [*step.above, item, *step.below]
    return kept([(track.name, "\n".join(blocks))])


def _losers(row: Row, step: Step) -> Iterator[Node]:
    if step.wording and step.text != row.text:
        yield step.wording
    if step.unrecordable and not row.unrecordable:
        yield step.unrecordable
    if step.retries and step.budget != row.budget:
        yield step.retries
    yield from step.ignored


def _unplaced(body: Body[Step], hoisted: Sequence[Step]) -> Iterator[tuple[str, str]]:
    for source in body.sources:
        yield source[0].name, _tools(Body(body.value, [source]), hoisted)


def _tools(body: Body[Step], hoisted: Sequence[Step] = ()) -> str:
    return body_text("tools", body, single=False, hoisted=hoisted)


def _repeated(row: Row) -> list[Step]:
    """The steps whose comments below the text another file has too, so they are no device's."""
    steps = [step for step in row.members.values() if step.inside]
    return [s for s in steps if any(other is not s and other.inside == s.inside for other in steps)]


def _wording(row: Row, merger: CommentMerger) -> tuple[list[str], str]:
    """The comments that go above the step, and its `step:` or `verify:` key."""
    holders = wordings(row)
    if not holders:
        return [], f"{row.kind}: {scalar(row.text)}"
    extra, labels = merger.shared(holders, below=False)
    node = holders[0][1]
    text = node.text(row.kind, labels, below=False)
    if len(extra) == 1 and not (node.opening or labels) and "\n" not in text:
        return [], f"{text}{' ' * is_directive(extra[0])} {extra[0]}"  # yamllint wants two spaces
    return extra, text


def _setting(holders: Holders, merger: CommentMerger) -> list[str]:
    extra, labels = merger.shared(holders)
    above = merger.merged((track, node.above) for track, node in holders)
    return [*above, *extra, holders[0][1].text(edits=labels)]
