"""A pull-request comment or job summary: verdict, breaks, findings, outlines, trails, diffs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from migrate.analysis.outline import MARKS
from migrate.lineage import Lineage
from migrate.report.advice import next_steps
from migrate.report.escape import markdown_block, markdown_code, markdown_text, terminal_line
from migrate.report.listing import Entry, Group, groups, size
from migrate.report.markdown_outline import table, table_row
from migrate.report.outcome import Outcome, UnitRow
from migrate.report.subjects import outline_of, subjects
from migrate.report.summary import alarms, count, outlook, units, verdict

# GitHub refuses a comment of more than 65,536 characters. Counting bytes errs on the safe side.
LIMIT = 65_536
_FRAME = 300  # bytes held back for the markup around a list, and the note that it was cut
_DEVICE_COLUMNS = 8
_DIFFS_TRIED = 300  # no more could fit, and each takes time to compute
_OUTLINES_MISSED = 10  # after so many that did not fit, the rest are not computed
_OUTLINES_OPEN, _ITEMS_OPEN = 3, 15
_MESSAGE_CHARACTERS = 1_000


def render(outcome: Outcome) -> str:
    """Each part takes a share of the room that those before it leave, and diffs the rest."""
    grouped = groups(outcome)
    breaks = [group for group in grouped if group.impact == "breaks" and group.entries]
    opening = [_verdict(outcome), *map(_breaks, breaks), _commands(outcome)]
    ahead = outlook(outcome, markdown_code)
    room = LIMIT - sum(map(_size, (*opening, ahead))) - _FRAME
    rest = [group for group in grouped if group not in breaks]
    findings = _findings(outcome, rest, room * 2 // 5 if outcome.units else room)
    room -= _size(findings)
    outlines = _outlines(outcome, grouped, room * 3 // 4)
    room -= _size(outlines)
    trails = _table(outcome, room // 2 if outcome.changes else room)
    diffs = _diffs(outcome, room - _size(trails))
    return "\n\n".join(filter(None, (*opening, findings, ahead, outlines, trails, diffs))) + "\n"


def _verdict(outcome: Outcome) -> str:
    first, *rest = verdict(outcome)
    grave = alarms(outcome, markdown_code)
    is_clean = not grave and all(found.accepted for found in outcome.findings)
    mark = "❌" if outcome.exit_code else "✅" if is_clean else "⚠️"
    blocks = (
        f"## {mark} trail-migrate {outcome.command}: {'failed' if outcome.exit_code else 'passed'}",
        "\n".join([" ".join([f"**{first}**", *rest]), *(f"- {alarm}" for alarm in grave)]),
    )
    return "\n\n".join(blocks)


def _breaks(group: Group) -> str:
    """Every place, whatever the room. Of very many, each file has only its first message."""
    items = [_item(entry, whole=True) for entry in group.entries]
    if sum(map(_size, items)) > LIMIT // 2:
        files = [list(run) for _, run in groupby(group.entries, lambda entry: entry.place.path)]
        folded = (e._replace(others=tuple(o.place.line for o in rest)) for e, *rest in files)
        items = [_item(entry, whole=True) for entry in folded]
        if sum(map(_size, items)) > LIMIT // 2:
            items = [f"- {_lines(entries)}" for entries in files]
    return "\n".join([f"### References that break ({group.tally})", "", *items])


def _lines(entries: Sequence[Entry]) -> str:
    lines = dict.fromkeys(str(entry.place.line) for entry in entries)
    return markdown_code(f"{entries[0].place.path}:{','.join(lines)}")


def _commands(outcome: Outcome) -> str:
    steps = (f"# {purpose}\n{terminal_line(command)}" for purpose, command in next_steps(outcome))
    commands = _fit(steps, LIMIT // 16)
    return markdown_block("\n".join(commands), "sh") if commands else ""


def _outlines(outcome: Outcome, grouped: Sequence[Group], room: int) -> str:
    """Of the trails that need a look, those with a step to mark."""
    waiting = [
        subject
        for subject in subjects(outcome, grouped)
        if subject.needs_a_look and subject.has_result and outcome.contents
        if subject.unit and subject.unit.kind == "trails"
    ]
    legend = {mark: f"**{mark}**: {meaning}." for mark, meaning in MARKS.items()}
    room -= sum(map(_size, legend.values())) + _FRAME
    blocks: list[str] = []
    used: set[str] = set()
    missed = 0
    for subject in waiting:
        if missed >= _OUTLINES_MISSED:
            missed += 1
        elif (outline := outline_of(outcome, subject)) and any(row.marks for row in outline.rows):
            marks = [mark for mark in MARKS if any(mark in row.marks for row in outline.rows)]
            label = f"{_path(subject.path)}: {', '.join(marks)}"
            block = _folded(label, table(outline), unfolded=len(blocks) < _OUTLINES_OPEN)
            if _size(block) > room:
                missed += 1
                continue
            blocks.append(block)
            used.update(marks)
            room -= _size(block)
    if not blocks and not missed:
        return ""
    key = "<br>".join(words for mark, words in legend.items() if mark in used)
    cut = _cut(missed, "trail", _see(outcome, "--format html"))
    return "\n\n".join(filter(None, ["### Trails that need a look", key, *blocks])) + cut


def _table(outcome: Outcome, room: int) -> str:
    every = (*units(outcome, ok=False), *units(outcome, ok=True))
    trails = [unit for unit in every if unit.kind == "trails"]
    if not trails:
        return ""
    used = Counter(device for unit in trails for device in unit.devices)
    devices = Lineage().broad_first(device for device, _ in used.most_common(_DEVICE_COLUMNS))
    columns = ["Trail", *map(markdown_code, devices), *["Others"][: len(used) - len(devices)]]
    head = f"{table_row(columns)}\n{table_row(['---'] * len(columns))}"
    rows = _fit((_row(unit, devices) for unit in trails), room - _size(head) - _FRAME)
    cut = _cut(len(trails) - len(rows), "trail", _see(outcome, "--format json"))
    return _folded(f"All trails ({len(trails):,}), by device", "\n".join([head, *rows]) + cut)


def _row(unit: UnitRow, devices: list[str]) -> str:
    cells = [f"{'✅' if unit.ok else '❌'} {markdown_code(unit.path)}"]
    cells += (markdown_text(unit.devices.get(device, "")) for device in devices)
    if others := [f"{name}: {runs}" for name, runs in unit.devices.items() if name not in devices]:
        cells.append(markdown_text("\n".join(others)))
    return table_row(cells)


def _findings(outcome: Outcome, grouped: Sequence[Group], room: int) -> str:
    """Each group has an equal share of the room, and passes on what it does not need."""
    see = _see(outcome, "--format text -v")
    blocks: dict[int, str] = {}
    for index, group in sorted(enumerate(grouped), key=lambda pair: len(pair[1].entries)):
        blocks[index] = _group(group, room // (len(grouped) - len(blocks)), see)
        room -= _size(blocks[index])
    return "\n\n".join(["### Findings", *map(blocks.__getitem__, sorted(blocks))]) if blocks else ""


def _group(group: Group, room: int, see: str) -> str:
    impact = f", {group.impact}" if group.impact else ""
    label = f"{group.severity} <code>{group.code}</code>{impact} ({group.tally}): {group.title}"
    if not group.entries:
        return label
    room -= _size(label) + _FRAME
    items, left_out = [], 0
    for entry in group.entries:
        if room > 0 and _size(item := _item(entry)) <= room:
            items.append(item)
            room -= _size(item)
        else:
            left_out += size([entry])
    body = "\n".join(items) + _cut(left_out, "finding", see)
    # A long list would push the other groups off the first screen.
    return _folded(label, body, unfolded=group.is_urgent and len(items) <= _ITEMS_OPEN)


def _item(entry: Entry, *, whole: bool = False) -> str:
    message = entry.message(None) if whole else entry.message()
    start, rest = message[:_MESSAGE_CHARACTERS], message[_MESSAGE_CHARACTERS:]
    cut = f" … *({count(len(rest), 'more character')})*" if rest else ""
    return f"- {_lines([entry])}: " + (
        markdown_text(message) if whole else markdown_text(start) + cut
    )


def _diffs(outcome: Outcome, room: int) -> str:
    patches = [(unit.path, unit.patch) for unit in outcome.units if unit.ok and unit.patch]
    blocks = (_diff(path, patch()) for path, patch in patches[:_DIFFS_TRIED])
    shown = _fit(blocks, room - _FRAME)
    cut = _cut(
        len(patches) - len(shown), "diff", "the changed files" if outcome.is_final else "`--diff`"
    )
    return "\n\n".join(["### Diffs", *shown]) + cut if patches else ""


def _diff(path: str, patch: bytes) -> str:
    return _folded(_path(path), markdown_block(patch.decode(errors="replace"), "diff"))


def _path(path: str) -> str:
    return f"<code>{markdown_text(terminal_line(path))}</code>"


def _folded(label: str, body: str, *, unfolded: bool = False) -> str:
    return f"<details{' open' * unfolded}><summary>{label}</summary>\n\n{body}\n\n</details>"


def _fit(blocks: Iterable[str], room: int) -> list[str]:
    """The blocks that fit, each of them whole."""
    kept = []
    for block in blocks:
        if _size(block) <= room:
            kept.append(block)
            room -= _size(block)
    return kept


def _see(outcome: Outcome, flags: str) -> str:
    return f"`{flags}`{outcome.rerun_note}"


def _cut(left_out: int, noun: str, see: str) -> str:
    if not left_out:
        return ""
    return f"\n\n*{count(left_out, noun)} left out to fit GitHub's size limit; see {see}.*"


def _size(block: str) -> int:
    """In bytes, with the blank line that follows it."""
    return len(block.encode()) + 2
