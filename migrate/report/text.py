"""The report for a terminal: the verdict, as many findings as fit on a screen, and what is next."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass

import click

from migrate.report.escape import escape_controls, escape_line
from migrate.report.listing import FindingGroup, ReportEntry, count_findings, group_findings
from migrate.report.outcome import Outcome
from migrate.report.suggestions import suggest_commands
from migrate.report.summary import (
    word_alarms,
    word_outlook,
    word_result,
)
from migrate.report.verdict import reach_verdict

# A fixed screen, so that the report is the same in every terminal and in a pipe.
ROWS = 36
COLUMNS = 100
_SPACING_ROWS = 3  # two blank lines, and the line that says how many findings are shown
_MAX_EXAMPLES = {"error": 10, "warning": 3}
_VERDICT_COLORS = {
    "safe": "green",
    "will-not-run": "yellow",
    "not-safe": "red",
    "nothing-judged": "yellow",
}
_MAX_CHANGES = 8
_MAX_MESSAGE_LINES = 5
_MAX_MESSAGE_CHARACTERS = 600


def render(outcome: Outcome, *, verbose: bool = False, color: bool = False) -> str:
    """Return the report as text. With `verbose`, nothing is left out."""
    report = "\n".join(_TextReport(outcome, verbose).format_lines()) + "\n"
    if color:
        return report
    return click.unstyle(report)


@dataclass(frozen=True)
class _TextReport:
    """Lays an outcome out in lines, with colours."""

    outcome: Outcome
    verbose: bool

    def format_lines(self) -> list[str]:
        opening = self._format_opening()
        closing = self._format_closing()
        groups = group_findings(self.outcome, with_accepted=self.verbose)
        room = ROWS - _SPACING_ROWS - _count_rows(opening + closing)
        if self.outcome.repositories:  # their rows must not crowd out the findings
            room += _count_rows(self._format_repositories())
        return opening + self._format_findings(groups, room) + closing

    def _format_opening(self) -> list[str]:
        verdict = reach_verdict(self.outcome)
        lines = [click.style(verdict.text, fg=_VERDICT_COLORS[verdict.code], bold=True)]
        lines += word_result(self.outcome, str, self._spell_path)
        for alarm in word_alarms(self.outcome, str, self._spell_path):
            lines.append(click.style(alarm, fg="red"))
        lines += self._format_repositories()
        changes = self.outcome.changes
        if changes and (self.verbose or len(changes) <= _MAX_CHANGES):
            lines.append("")
            for path, action in changes:
                lines.append(f"  {action}  {self._spell_path(path)}")
        return lines

    def _format_repositories(self) -> list[str]:
        if not self.outcome.repositories:
            return []
        lines = ["", click.style("Repositories", bold=True)]
        for path, outcome in self.outcome.repositories:
            verdict = reach_verdict(outcome)
            styled = click.style(verdict.text, fg=_VERDICT_COLORS[verdict.code])
            lines.append(f"  {self._spell_path(path)}: {styled}")
            lines.append("    " + " ".join(word_result(outcome, str, self._spell_path)))
        return lines

    def _format_closing(self) -> list[str]:
        lines = []
        outlook = word_outlook(self.outcome, str)
        if outlook:
            lines += ["", outlook]
        suggestions = suggest_commands(self.outcome)
        if suggestions:
            lines += ["", click.style("Next", bold=True)]
            width = max(len(suggestion.purpose) for suggestion in suggestions) + len(":")
            for purpose, command in suggestions:
                label = f"{purpose}:".ljust(width)
                lines.append(f"  {label}  {click.style(escape_line(command), fg='cyan')}")
        return lines

    def _format_findings(self, groups: list[FindingGroup], room: int) -> list[str]:
        """Return each group's heading and its first entries, in about `room` rows."""
        if not groups:
            return []
        headings = list(map(_format_heading, groups))
        quotas = self._share_rows(groups, room - _count_rows(headings))

        lines = [""]
        shown = total = 0
        for heading, group, quota in zip(headings, groups, quotas, strict=True):
            lines.append(heading)
            lines += map(self._format_entry, group.entries[:quota])
            shown += count_findings(group.entries[:quota])
            total += count_findings(group.entries)
        if shown < total:
            where = self.outcome.rerun_note
            lines += ["", f"Showing {shown:,} of {total:,} findings; -v lists them all{where}."]
        return lines

    def _share_rows(self, groups: list[FindingGroup], room: int) -> list[int]:
        """Return how many entries of each group to show.

        Every reference that breaks is shown, and the other references are only counted. The
        other groups take turns while rows are left.
        """
        if self.verbose:
            return [len(group.entries) for group in groups]

        quotas = [0] * len(groups)
        for index, group in enumerate(groups):
            if group.impact == "breaks":
                quotas[index] = len(group.entries)
                room -= _count_rows(list(map(self._format_entry, group.entries)))

        for index, position in _order_turns(groups):
            group = groups[index]
            entry = group.entries[position]
            rows = _count_rows([self._format_entry(entry)])
            # An accepted error is listed because a device now runs something else.
            needs_an_example = index == 0 or group.is_urgent or entry.finding.accepted
            follows_those_shown = quotas[index] == position
            is_required = position == 0 and needs_an_example
            if is_required or (follows_those_shown and rows <= room):
                quotas[index] += 1
                room -= rows
        return quotas

    def _format_entry(self, entry: ReportEntry) -> str:
        if self.verbose:
            message = entry.format_message(max_lines=None)
        elif entry.finding.impact == "breaks" or entry.finding.accepted:
            # What these say to do, such as a block to paste, is no use in part.
            message = entry.format_message()
        else:
            message = _shorten(entry.format_message())
        place = click.style(f"{self._spell_path(entry.place.path)}:{entry.place.line}:", dim=True)
        return f"  {place} " + escape_controls(message).replace("\n", "\n    ")

    def _spell_path(self, path: str) -> str:
        """Return a path that an editor or a terminal can open.

        It is relative to the working directory, or absolute if that is shorter.
        """
        absolute = os.path.normpath(self.outcome.root / path)
        return escape_line(min(os.path.relpath(absolute), absolute, key=len))


def _order_turns(groups: list[FindingGroup]) -> list[tuple[int, int]]:
    """Return the entries that may be shown, as (group's index, position in it), best first.

    The first entry of each group leads. More errors follow, and last more warnings.
    """
    firsts, more_errors, more_warnings = [], [], []
    for position in range(max(_MAX_EXAMPLES.values())):
        for index, group in enumerate(groups):
            limit = min(len(group.entries), _MAX_EXAMPLES[group.severity])
            if group.impact or position >= limit:
                continue
            if position == 0:
                firsts.append((index, position))
            elif group.severity == "error":
                more_errors.append((index, position))
            else:
                more_warnings.append((index, position))
    return firsts + more_errors + more_warnings


def _format_heading(group: FindingGroup) -> str:
    color = "red" if group.category.is_grave else "yellow"
    label = click.style(f"{group.severity} {group.name}", fg=color, bold=True)
    return f"{label} ({group.tally}): {group.title}"


def _shorten(message: str) -> str:
    first_lines = message.split("\n")[:_MAX_MESSAGE_LINES]
    start = "\n".join(first_lines)[:_MAX_MESSAGE_CHARACTERS]
    if start == message:
        return message
    return f"{start} ... (-v shows the rest)"


def _count_rows(texts: list[str]) -> int:
    """Return how many rows of the screen the texts take, once long lines have wrapped."""
    rows = 0
    for line in click.unstyle("\n".join(texts)).split("\n"):
        rows += max(1, math.ceil(len(line) / COLUMNS))
    return rows
