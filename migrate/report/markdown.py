"""A pull-request comment or job summary: verdict, trails by device, findings, diffs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from migrate.findings import Finding
from migrate.lineage import Lineage
from migrate.report.advice import next_steps
from migrate.report.escape import markdown_block, markdown_code, markdown_text, terminal_line
from migrate.report.outcome import Outcome, UnitRow
from migrate.report.summary import Group, count, groups, units, verdict

# GitHub refuses a comment of more than 65,536 characters. Counting bytes errs on the safe side.
LIMIT = 65_536
_FRAME = 300  # bytes held back for the markup around a list, and the note that it was cut
_DEVICE_COLUMNS = 8
_DIFFS_TRIED = 300  # no more could fit, and each takes time to compute
_MESSAGE_CHARACTERS = 1_000


def render(outcome: Outcome) -> str:
    """Findings may take half of the room, the table half of what is left, and diffs the rest."""
    opening = _opening(outcome)
    room = LIMIT - _size(opening) - _FRAME
    findings = _findings(outcome, room // 2 if outcome.units else room)
    room -= _size(findings)
    table = _table(outcome, room // 2 if outcome.changes else room)
    diffs = _diffs(outcome, room - _size(table))
    return "\n\n".join(filter(None, (opening, table, findings, diffs))) + "\n"


def _opening(outcome: Outcome) -> str:
    first, *rest = verdict(outcome)
    mark = "❌" if outcome.exit_code else "⚠️" if outcome.findings else "✅"
    steps = (f"# {purpose}\n{terminal_line(command)}" for purpose, command in next_steps(outcome))
    commands = _fit(steps, LIMIT // 16)
    blocks = (
        f"## {mark} trail-migrate {outcome.command}: {'failed' if outcome.exit_code else 'passed'}",
        " ".join([f"**{first}**", *rest]),
        markdown_block("\n".join(commands), "sh") if commands else "",
    )
    return "\n\n".join(filter(None, blocks))


def _table(outcome: Outcome, room: int) -> str:
    every = (*units(outcome, ok=False), *units(outcome, ok=True))
    trails = [unit for unit in every if unit.kind == "trails"]
    if not trails:
        return ""
    used = Counter(device for unit in trails for device in unit.devices)
    devices = Lineage().broad_first(device for device, _ in used.most_common(_DEVICE_COLUMNS))
    columns = ["Trail", *map(markdown_code, devices), *["Others"][: len(used) - len(devices)]]
    head = f"### Trails\n\n{_cells(columns)}\n{_cells(['---'] * len(columns))}"
    rows = _fit((_row(unit, devices) for unit in trails), room - _size(head) - _FRAME)
    cut = _cut(len(trails) - len(rows), "trail", _see(outcome, "--format json"))
    return "\n".join([head, *rows]) + cut


def _row(unit: UnitRow, devices: list[str]) -> str:
    cells = [f"{'✅' if unit.ok else '❌'} {markdown_code(unit.path)}"]
    cells += (markdown_text(unit.devices.get(device, "")) for device in devices)
    if others := [f"{name}: {runs}" for name, runs in unit.devices.items() if name not in devices]:
        cells.append(markdown_text("\n".join(others)))
    return _cells(cells)


def _cells(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _findings(outcome: Outcome, room: int) -> str:
    """Each group has an equal share of the room, and passes on what it does not need."""
    grouped, see = groups(outcome), _see(outcome, "--format text -v")
    blocks: dict[int, str] = {}
    for index, group in sorted(enumerate(grouped), key=lambda pair: len(pair[1].findings)):
        blocks[index] = _group(group, room // (len(grouped) - len(blocks)), see)
        room -= _size(blocks[index])
    return "\n\n".join(["### Findings", *map(blocks.__getitem__, sorted(blocks))]) if blocks else ""


def _group(group: Group, room: int, see: str) -> str:
    label = f"{group.severity} <code>{group.code}</code> ({len(group.findings):,}): {group.title}"
    items = _fit(map(_item, group.findings), room - _size(label) - _FRAME)
    body = "\n".join(items) + _cut(len(group.findings) - len(items), "finding", see)
    return _folded(label, body, unfolded=group.severity == "error" or group.code == "keyed-body")


def _item(found: Finding) -> str:
    start, rest = found.message[:_MESSAGE_CHARACTERS], found.message[_MESSAGE_CHARACTERS:]
    cut = f" … *({count(len(rest), 'more character')})*" if rest else ""
    return f"- {markdown_code(f'{found.path}:{found.line}')}: {markdown_text(start)}{cut}"


def _diffs(outcome: Outcome, room: int) -> str:
    patches = [(unit.path, unit.patch) for unit in outcome.units if unit.ok and unit.patch]
    blocks = (_diff(path, patch()) for path, patch in patches[:_DIFFS_TRIED])
    shown = _fit(blocks, room - _FRAME)
    cut = _cut(
        len(patches) - len(shown), "diff", "the changed files" if outcome.is_final else "`--diff`"
    )
    return "\n\n".join(["### Diffs", *shown]) + cut if patches else ""


def _diff(path: str, patch: bytes) -> str:
    label = f"<code>{markdown_text(terminal_line(path))}</code>"
    return _folded(label, markdown_block(patch.decode(errors="replace"), "diff"))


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
