"""The report for a pull request's comment or a job's summary, within GitHub's size limit.

Its sections are the verdict, the references that break, the scripts that change, the findings,
outlines of the trails that need a look, a table of all trails, and diffs. `room` is always a number
of bytes.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from migrate.analysis.outline import MARKS, Outline, OutlineCell, OutlineRow
from migrate.lineage import Lineage
from migrate.phrasing import pluralize
from migrate.report.escape import (
    escape_line,
    escape_markdown,
    format_code,
    format_code_block,
    format_item_message,
    format_table_row,
)
from migrate.report.listing import (
    FindingGroup,
    ReportEntry,
    count_findings,
    fold_entries,
    group_findings,
)
from migrate.report.outcome import Outcome, UnitRow
from migrate.report.subjects import find_outline, list_subjects
from migrate.report.suggestions import suggest_commands
from migrate.report.summary import (
    select_units,
    word_alarms,
    word_outlook,
    word_result,
)
from migrate.report.verdict import reach_verdict

# GitHub refuses a comment of more than 65,536 characters. Counting bytes errs on the safe side.
LIMIT = 65_536
_MARKUP_BYTES = 300  # held back for the markup around a list, and the note that it was cut

_VERDICT_SIGNS = {"safe": "✅", "will-not-run": "⚠️", "not-safe": "❌", "nothing-judged": "⚠️"}
_MAX_MESSAGE_CHARACTERS = 1_000
_MAX_STEP_CHARACTERS = 160
_MAX_DEVICE_COLUMNS = 8
_MAX_OPEN_ITEMS = 15  # a longer list would push the other groups off the first screen
_MAX_OPEN_OUTLINES = 3
_MAX_UNMARKED_STEPS = 4  # a longer run of steps without a mark shows only its first and its last
_MAX_OUTLINES_MISSED = 10  # after so many that did not fit, the rest are not computed
_MAX_DIFFS_TRIED = 300  # no more could fit, and each takes time to compute


def render(outcome: Outcome) -> str:
    """Return the report as Markdown.

    Each section takes a share of the room that those before it leave, and diffs take the rest.
    """
    groups = group_findings(outcome)
    opening = [_format_verdict(outcome), _format_repositories(outcome)]
    other_groups = []
    for group in groups:
        if group.impact == "breaks" and group.entries:
            opening.append(_format_breaks(group))
        else:
            other_groups.append(group)
    opening += [_format_commands(outcome), _format_rewritten(outcome)]
    outlook = word_outlook(outcome, format_code)
    room = LIMIT - _measure(*opening, outlook) - _MARKUP_BYTES

    share = room
    if outcome.units:  # outlines and the table of trails follow
        share = room * 2 // 5
    findings = _format_findings(outcome, other_groups, share)
    room -= _measure(findings)

    outlines = _format_outlines(outcome, groups, room * 3 // 4)
    room -= _measure(outlines)

    share = room
    if any(unit.patch for unit in outcome.units):  # diffs follow
        share = room // 2
    trails = _format_trail_table(outcome, share)
    room -= _measure(trails)

    diffs = _format_diffs(outcome, room)
    return _join_blocks(*opening, findings, outlook, outlines, trails, diffs) + "\n"


def _format_verdict(outcome: Outcome) -> str:
    verdict = reach_verdict(outcome)
    lines = [f"## {_VERDICT_SIGNS[verdict.code]} {verdict.text}", ""]
    result = " ".join(word_result(outcome, format_code))
    lines.append(f"**trail-migrate {outcome.command}:** {result}")
    for alarm in word_alarms(outcome, format_code):
        lines.append(f"- {alarm}")
    return "\n".join(lines)


def _format_repositories(outcome: Outcome) -> str:
    if not outcome.repositories:
        return ""
    rows = []
    for path, own in outcome.repositories:
        verdict = reach_verdict(own)
        signed = f"{_VERDICT_SIGNS[verdict.code]} {verdict.text}"
        result = " ".join(word_result(own, format_code))
        rows.append(format_table_row([format_code(path), signed, result]))
    shown = _keep_fitting(rows, LIMIT // 4)
    head = [format_table_row(["Repository", "Verdict", "Result"]), format_table_row(["---"] * 3)]
    cut = _format_cut_note(len(rows) - len(shown), "row", "`--format json`")
    return "\n".join(head + shown) + cut


def _format_commands(outcome: Outcome) -> str:
    commands = []
    for purpose, command in suggest_commands(outcome):
        commands.append(f"# {purpose}\n{escape_line(command)}")
    # A command repeats every PATH, and pre-commit may pass thousands.
    commands = _keep_fitting(commands, LIMIT // 16)
    if not commands:
        return ""
    return format_code_block("\n".join(commands), "sh")


def _format_rewritten(outcome: Outcome) -> str:
    """Return the section that names the scripts and documents whose references were edited."""
    items = []
    for unit in outcome.units:
        if unit.kind == "references" and unit.ok and unit.patch:
            items.append(f"- {format_code(unit.path)}")
    if not items:
        return ""
    shown = _keep_fitting(items, LIMIT // 16)
    body = "\n".join(shown) + _format_cut_note(len(items) - len(shown), "file", "the changed files")
    label = f"{pluralize(len(items), 'file')}, edited where tests are named"
    details = _format_details(label, body, is_open=len(shown) <= _MAX_OPEN_ITEMS)
    return _join_blocks("### Scripts and documents", details)


# Findings


def _format_breaks(group: FindingGroup) -> str:
    """Return the section on references that break. It has every place, whatever the room.

    If they take more than half of the limit, each file gets only its first message. If that is
    still too much, it gets only its lines.
    """
    by_file = defaultdict(list)
    for entry in group.entries:
        by_file[entry.place.path].append(entry)
    items = list(map(_format_whole_item, group.entries))
    if _measure(*items) > LIMIT // 2:
        items = [_format_whole_item(fold_entries(entries)) for entries in by_file.values()]
    if _measure(*items) > LIMIT // 2:
        items = [f"- {_format_places(entries)}" for entries in by_file.values()]
    return "\n".join([f"### References that break ({group.tally})", "", *items])


def _format_findings(outcome: Outcome, groups: Sequence[FindingGroup], room: int) -> str:
    """Return the section that lists the other findings.

    Each group has an equal share of the room. The smallest go first, and pass on what they do
    not need.
    """
    if not groups:
        return ""
    see = f"`--format text -v`{outcome.rerun_note}"
    smallest_first = sorted(range(len(groups)), key=lambda index: len(groups[index].entries))
    blocks = [""] * len(groups)
    for done, index in enumerate(smallest_first):
        share = room // (len(groups) - done)
        blocks[index] = _format_group(groups[index], share, see)
        room -= _measure(blocks[index])
    return _join_blocks("### Findings", *blocks)


def _format_group(group: FindingGroup, room: int, see: str) -> str:
    """Return a group with the entries that fit. `see` says where the others are."""
    name = f"<code>{group.code}</code>"
    if group.impact:
        name += f", {group.impact}"
    label = f"{group.severity} {name} ({group.tally}): {group.title}"
    if not group.entries:
        return label

    room -= _measure(label) + _MARKUP_BYTES
    items = []
    left_out = []
    last_message = None
    for entry in group.entries:
        if room <= 0:
            left_out.append(entry)
            continue
        if entry.finding.message == last_message and not entry.other_lines:
            item = f"- {_format_places([entry])}: Likewise."
        else:
            item = _format_short_item(entry)
        if _measure(item) <= room:
            items.append(item)
            room -= _measure(item)
            last_message = entry.finding.message
        else:
            left_out.append(entry)

    body = "\n".join(items) + _format_cut_note(count_findings(left_out), "finding", see)
    return _format_details(label, body, is_open=group.is_urgent and len(items) <= _MAX_OPEN_ITEMS)


def _format_whole_item(entry: ReportEntry) -> str:
    message = entry.format_message(max_lines=None)
    return f"- {_format_places([entry])}: {format_item_message(message)}"


def _format_short_item(entry: ReportEntry) -> str:
    message = entry.format_message()
    excess = len(message) - _MAX_MESSAGE_CHARACTERS
    if excess > 0:
        message = f"{message[:_MAX_MESSAGE_CHARACTERS]} … ({pluralize(excess, 'more character')})"
    return f"- {_format_places([entry])}: {format_item_message(message)}"


def _format_places(entries: Sequence[ReportEntry]) -> str:
    """Return the places of one file's entries, as in `ci/run.sh:3,9`."""
    lines = dict.fromkeys(str(entry.place.line) for entry in entries)
    return format_code(f"{entries[0].place.path}:{','.join(lines)}")


# Outlines


def _format_outlines(outcome: Outcome, groups: Sequence[FindingGroup], room: int) -> str:
    """Return the section that outlines each trail that needs a look and has a step to mark."""
    if outcome.contents is None:
        return ""
    legend = {mark: f"**{mark}**: {meaning}." for mark, meaning in MARKS.items()}
    room -= _measure(*legend.values()) + _MARKUP_BYTES

    blocks: list[str] = []
    marks_used: set[str] = set()
    missed = 0
    for subject in list_subjects(outcome, groups):
        if not (subject.needs_a_look and subject.is_trail_with_result):
            continue
        if missed >= _MAX_OUTLINES_MISSED:
            missed += 1
            continue
        outline = find_outline(outcome, subject)
        if outline is None:
            continue
        marks = outline.marks
        if not marks:
            continue
        label = f"{_format_path(subject.path)}: {', '.join(marks)}"
        is_open = len(blocks) < _MAX_OPEN_OUTLINES
        block = _format_details(label, _format_outline(outline), is_open=is_open)
        if _measure(block) > room:
            missed += 1
            continue
        blocks.append(block)
        marks_used.update(marks)
        room -= _measure(block)

    if not blocks and not missed:
        return ""
    key_lines = [words for mark, words in legend.items() if mark in marks_used]
    see = "`verify --format html`" if outcome.is_final else "`--format html`"
    section = _join_blocks("### Trails that need a look", "<br>".join(key_lines), *blocks)
    return section + _format_cut_note(missed, "trail", see)


def _format_outline(outline: Outline) -> str:
    """Return a table with a row for each step and a column for each device."""
    head = ["", "Step"]
    for column in outline.columns:
        if column.lender:
            lender = format_code(column.lender)
            head.append(f"{format_code(column.device)} (ran the file of {lender})")
        elif not column.source:
            head.append(f"{format_code(column.device)} (had no file)")
        elif not column.is_for_any_device:
            head.append(format_code(column.device))
        elif len(outline.columns) > 1:
            head.append("others")
        else:
            head.append("every device")
    rows = [head, ["--:"] + ["---"] * (len(head) - 1)]

    for is_marked, run in groupby(outline.rows, key=lambda row: bool(row.marks)):
        steps = list(run)
        if is_marked or len(steps) <= _MAX_UNMARKED_STEPS:
            rows += map(_format_step, steps)
        else:
            gap = ["", f"*{len(steps) - 2} more steps as they were*"] + [""] * len(outline.columns)
            rows += [_format_step(steps[0]), gap, _format_step(steps[-1])]
    return "\n".join(map(format_table_row, rows))


def _format_step(row: OutlineRow) -> list[str]:
    """Return the cells of a step's row."""
    text = _format_short_text(row.text)
    if row.kind != "step":
        text = f"*{row.kind}:* {text}"
    if not row.number:  # it is not in the new file
        text = f"<del>{text}</del>"
    if row.is_generated:
        text += " **generated**"
    return [row.number, text, *map(_format_cell, row.cells)]


def _format_cell(cell: OutlineCell | None) -> str:
    if cell is None:
        return ""
    if not cell.marks:
        return cell.runs
    lines = []
    for mark, words in cell.marks.items():
        lines.append(f"**{mark}** {_format_short_text(words)}".rstrip())
    return "<br>".join(lines)


def _format_short_text(text: str) -> str:
    if len(text) > _MAX_STEP_CHARACTERS:
        text = text[:_MAX_STEP_CHARACTERS].rstrip() + "…"
    return escape_markdown(text)


# All trails, and diffs


def _format_trail_table(outcome: Outcome, room: int) -> str:
    """Return a table of what each device runs in each trail, with the failed trails first."""
    units = select_units(outcome, ok=False) + select_units(outcome, ok=True)
    trails = [unit for unit in units if unit.kind == "trails"]
    if not trails:
        return ""
    uses: Counter[str] = Counter()
    for trail in trails:
        uses.update(trail.devices.keys())
    devices = Lineage().broad_first(dict(uses.most_common(_MAX_DEVICE_COLUMNS)))

    columns = ["Trail", *map(format_code, devices)]
    if len(uses) > len(devices):
        columns.append("Others")
    head = format_table_row(columns) + "\n" + format_table_row(["---"] * len(columns))
    all_rows = [_format_trail_row(trail, devices) for trail in trails]
    rows = _keep_fitting(all_rows, room - _measure(head) - _MARKUP_BYTES)
    cut = _format_cut_note(len(trails) - len(rows), "trail", f"`--format json`{outcome.rerun_note}")
    label = f"All trails ({len(trails):,}), by device"
    return _format_details(label, "\n".join([head, *rows]) + cut)


def _format_trail_row(trail: UnitRow, devices: list[str]) -> str:
    """Return a trail's row: what each of the `devices` runs, and one cell for all other devices."""
    mark = "✅" if trail.ok else "❌"
    cells = [f"{mark} {format_code(trail.path)}"]
    for device in devices:
        cells.append(escape_markdown(trail.devices.get(device, "")))
    others = []
    for name, runs in trail.devices.items():
        if name not in devices:
            others.append(f"{name}: {runs}")
    if others:
        cells.append(escape_markdown("\n".join(others)))
    return format_table_row(cells)


def _format_diffs(outcome: Outcome, room: int) -> str:
    """Return the section with the patch of each unit that fits."""
    patches = []
    for unit in outcome.units:
        if unit.ok and unit.patch:
            patches.append((unit.path, unit.patch))
    if not patches:
        return ""
    diffs = []
    for path, make_patch in patches[:_MAX_DIFFS_TRIED]:
        diffs.append(_format_diff(path, make_patch()))
    shown = _keep_fitting(diffs, room - _MARKUP_BYTES)
    see = "`--diff`"
    if outcome.is_final or outcome.command == "verify":
        see = "the changed files"
    cut = _format_cut_note(len(patches) - len(shown), "diff", see)
    return _join_blocks("### Diffs", *shown) + cut


def _format_diff(path: str, patch: bytes) -> str:
    diff = format_code_block(patch.decode(errors="replace"), "diff")
    return _format_details(_format_path(path), diff)


# Blocks, and their size


def _format_path(path: str) -> str:
    """Return a path for a `<summary>`, in which backticks would have no effect."""
    return f"<code>{escape_markdown(escape_line(path))}</code>"


def _format_details(label: str, body: str, *, is_open: bool = False) -> str:
    """Return a block that readers can fold."""
    tag = "<details open>" if is_open else "<details>"
    return f"{tag}<summary>{label}</summary>\n\n{body}\n\n</details>"


def _format_cut_note(left_out: int, noun: str, see: str) -> str:
    """Return the paragraph that ends a list that was cut, or "" if nothing was left out."""
    if not left_out:
        return ""
    return f"\n\n*{pluralize(left_out, noun)} left out to fit GitHub's size limit; see {see}.*"


def _join_blocks(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def _keep_fitting(blocks: Iterable[str], room: int) -> list[str]:
    """Return the blocks that fit, each of them whole."""
    kept = []
    for block in blocks:
        if _measure(block) <= room:
            kept.append(block)
            room -= _measure(block)
    return kept


def _measure(*blocks: str) -> int:
    """Return the blocks' size in bytes, with the blank line that follows each."""
    return sum(len(block.encode()) + len("\n\n") for block in blocks)
