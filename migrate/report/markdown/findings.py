"""The findings in Markdown: the breaks in full, and the other groups as room allows."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from migrate.report.escape import markdown_code, markdown_message
from migrate.report.listing import Entry, Group, size
from migrate.report.markdown.blocks import (
    FRAME,
    LIMIT,
    cut_note,
    folded,
    pointer,
    weight,
)
from migrate.report.outcome import Outcome
from migrate.report.summary import count

_ITEMS_OPEN = 15
_MESSAGE_CHARACTERS = 1_000


def breaks_section(group: Group) -> str:
    """The section on references that break.

    It has every place, whatever the room. Of very many, each file has only its first message.
    """
    items = [_item(entry, whole=True) for entry in group.entries]
    if sum(map(weight, items)) > LIMIT // 2:
        files = [list(run) for _, run in groupby(group.entries, lambda entry: entry.place.path)]
        folded = (e._replace(others=tuple(o.place.line for o in rest)) for e, *rest in files)
        items = [_item(entry, whole=True) for entry in folded]
        if sum(map(weight, items)) > LIMIT // 2:
            items = [f"- {_lines(entries)}" for entries in files]
    return "\n".join([f"### References that break ({group.tally})", "", *items])


def findings_section(outcome: Outcome, grouped: Sequence[Group], room: int) -> str:
    """The section that lists the findings.

    Each group has an equal share of the room, and passes on what it does not need.
    """
    see = pointer(outcome, "--format text -v")
    blocks: dict[int, str] = {}
    for index, group in sorted(enumerate(grouped), key=lambda pair: len(pair[1].entries)):
        blocks[index] = _group(group, room // (len(grouped) - len(blocks)), see)
        room -= weight(blocks[index])
    return "\n\n".join(["### Findings", *map(blocks.__getitem__, sorted(blocks))]) if blocks else ""


def _group(group: Group, room: int, see: str) -> str:
    impact = f", {group.impact}" if group.impact else ""
    label = f"{group.severity} <code>{group.code}</code>{impact} ({group.tally}): {group.title}"
    if not group.entries:
        return label
    room -= weight(label) + FRAME
    items, left_out, said = [], 0, None
    for entry in group.entries:
        repeats = entry.finding.message == said and not entry.others
        item = f"- {_lines([entry])}: Likewise." if repeats else _item(entry) if room > 0 else ""
        if item and weight(item) <= room:
            items.append(item)
            room -= weight(item)
            said = entry.finding.message
        else:
            left_out += size([entry])
    body = "\n".join(items) + cut_note(left_out, "finding", see)
    # A long list would push the other groups off the first screen.
    return folded(label, body, unfolded=group.is_urgent and len(items) <= _ITEMS_OPEN)


def _item(entry: Entry, *, whole: bool = False) -> str:
    message = entry.message(None) if whole else entry.message()
    if not whole and (rest := message[_MESSAGE_CHARACTERS:]):
        message = f"{message[:_MESSAGE_CHARACTERS]} … ({count(len(rest), 'more character')})"
    return f"- {_lines([entry])}: {markdown_message(message)}"


def _lines(entries: Sequence[Entry]) -> str:
    lines = dict.fromkeys(str(entry.place.line) for entry in entries)
    return markdown_code(f"{entries[0].place.path}:{','.join(lines)}")
