"""A pull-request comment or job summary: verdict, breaks, findings, outlines, trails, diffs."""

from __future__ import annotations

from collections import Counter

from migrate.lineage import Lineage
from migrate.report.advice import next_steps
from migrate.report.escape import markdown_block, markdown_code, markdown_text, terminal_line
from migrate.report.listing import groups
from migrate.report.markdown.blocks import (
    FRAME,
    LIMIT,
    cut_note,
    fit,
    folded,
    path_label,
    pointer,
    table_row,
    weight,
)
from migrate.report.markdown.findings import breaks_section, findings_section
from migrate.report.markdown.outlines import outlines_section
from migrate.report.outcome import Outcome, UnitRow
from migrate.report.summary import alarms, outlook, units, verdict

_DEVICE_COLUMNS = 8
_DIFFS_TRIED = 300  # no more could fit, and each takes time to compute


def render(outcome: Outcome) -> str:
    """The report as Markdown.

    Each part takes a share of the room that those before it leave, and diffs the rest.
    """
    grouped = groups(outcome)
    breaks = [group for group in grouped if group.impact == "breaks" and group.entries]
    opening = [_verdict(outcome), *map(breaks_section, breaks), _commands(outcome)]
    ahead = outlook(outcome, markdown_code)
    room = LIMIT - sum(map(weight, (*opening, ahead))) - FRAME
    rest = [group for group in grouped if group not in breaks]
    findings = findings_section(outcome, rest, room * 2 // 5 if outcome.units else room)
    room -= weight(findings)
    outlines = outlines_section(outcome, grouped, room * 3 // 4)
    room -= weight(outlines)
    trails = _table(outcome, room // 2 if outcome.changes else room)
    diffs = _diffs(outcome, room - weight(trails))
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


def _commands(outcome: Outcome) -> str:
    steps = (f"# {purpose}\n{terminal_line(command)}" for purpose, command in next_steps(outcome))
    commands = fit(steps, LIMIT // 16)
    return markdown_block("\n".join(commands), "sh") if commands else ""


def _table(outcome: Outcome, room: int) -> str:
    every = (*units(outcome, ok=False), *units(outcome, ok=True))
    trails = [unit for unit in every if unit.kind == "trails"]
    if not trails:
        return ""
    used = Counter(device for unit in trails for device in unit.devices)
    devices = Lineage().broad_first(device for device, _ in used.most_common(_DEVICE_COLUMNS))
    columns = ["Trail", *map(markdown_code, devices), *["Others"][: len(used) - len(devices)]]
    head = f"{table_row(columns)}\n{table_row(['---'] * len(columns))}"
    rows = fit((_row(unit, devices) for unit in trails), room - weight(head) - FRAME)
    cut = cut_note(len(trails) - len(rows), "trail", pointer(outcome, "--format json"))
    return folded(f"All trails ({len(trails):,}), by device", "\n".join([head, *rows]) + cut)


def _row(unit: UnitRow, devices: list[str]) -> str:
    cells = [f"{'✅' if unit.ok else '❌'} {markdown_code(unit.path)}"]
    cells += (markdown_text(unit.devices.get(device, "")) for device in devices)
    if others := [f"{name}: {runs}" for name, runs in unit.devices.items() if name not in devices]:
        cells.append(markdown_text("\n".join(others)))
    return table_row(cells)


def _diffs(outcome: Outcome, room: int) -> str:
    patches = [(unit.path, unit.patch) for unit in outcome.units if unit.ok and unit.patch]
    blocks = (_diff(path, patch()) for path, patch in patches[:_DIFFS_TRIED])
    shown = fit(blocks, room - FRAME)
    cut = cut_note(
        len(patches) - len(shown), "diff", "the changed files" if outcome.is_final else "`--diff`"
    )
    return "\n\n".join(["### Diffs", *shown]) + cut if patches else ""


def _diff(path: str, patch: bytes) -> str:
    return folded(path_label(path), markdown_block(patch.decode(errors="replace"), "diff"))
