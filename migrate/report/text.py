"""The closing summary for a terminal."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass

import click

from migrate.report.advice import next_steps
from migrate.report.escape import terminal_line, terminal_text
from migrate.report.listing import Entry, Group, groups, size
from migrate.report.outcome import Outcome
from migrate.report.summary import alarms, outlook, verdict

# A fixed screen, so that the report is the same in every terminal and in a pipe.
ROWS, COLUMNS = 36, 100
_EXAMPLES = {"error": 10, "warning": 3}
_CHANGES = 8
_MESSAGE_LINES, _MESSAGE_CHARACTERS = 5, 600
_COLORS = {"error": "red", "warning": "yellow"}


def render(outcome: Outcome, *, verbose: bool = False, color: bool = False) -> str:
    report = "\n".join(_Page(outcome, verbose).lines()) + "\n"
    return report if color else click.unstyle(report)


@dataclass(frozen=True)
class _Page:
    outcome: Outcome
    verbose: bool

    def lines(self) -> Iterator[str]:
        opening, closing = self._opening(), self._closing()
        grouped = groups(self.outcome, with_accepted=self.verbose)
        headings = [_heading(group) for group in grouped]
        shown = self._examples(grouped, ROWS - 3 - _rows(*opening, *headings, *closing))
        yield from opening
        if grouped:
            yield ""
        for heading, group, number in zip(headings, grouped, shown, strict=True):
            yield heading
            yield from map(self._entry, group.entries[:number])
        listed = sum(size(group.entries[:n]) for group, n in zip(grouped, shown, strict=True))
        if listed < (total := sum(size(group.entries) for group in grouped)):
            where = self.outcome.rerun_note
            yield f"\nShowing {listed:,} of {total:,} findings; -v lists them all{where}."
        yield from closing

    def _opening(self) -> list[str]:
        first, *rest = verdict(self.outcome)
        lines = [click.style(first, bold=True), *rest]
        lines += (click.style(a, fg="red") for a in alarms(self.outcome, str, self._path))
        changes = self.outcome.changes
        if changes and (self.verbose or len(changes) <= _CHANGES):
            lines += ["", *(f"  {action}  {self._path(path)}" for path, action in changes)]
        return lines

    def _closing(self) -> list[str]:
        steps = list(next_steps(self.outcome))
        width = max((len(purpose) for purpose, _ in steps), default=0) + 1
        lines = [
            f"  {purpose + ':':{width}}  {click.style(terminal_line(command), fg='cyan')}"
            for purpose, command in steps
        ]
        ahead = outlook(self.outcome, str)
        return ["", ahead] * bool(ahead) + ["", click.style("Next", bold=True), *lines] * bool(
            lines
        )

    def _examples(self, grouped: list[Group], room: int) -> list[int]:
        """How many entries of each group to show: all breaks, then one each while rows are left."""
        shown = [len(g.entries) if self.verbose or g.impact == "breaks" else 0 for g in grouped]
        if self.verbose:
            return shown
        room -= sum(_rows(*map(self._entry, g.entries)) for g in grouped if g.impact == "breaks")
        turns = sorted(
            (turn > 0, group.severity != "error" and turn > 0, turn, index)
            for index, group in enumerate(grouped)
            for turn in range(shown[index], min(len(group.entries), _EXAMPLES[group.severity]))
        )
        for *_, turn, index in turns:
            group = grouped[index]
            rows = _rows(self._entry(group.entries[turn]))
            vital = turn == 0 and (
                index == 0 or group.is_urgent or group.entries[0].finding.accepted
            )
            if vital or (shown[index] == turn and rows <= room):
                shown[index] += 1
                room -= rows
        return shown

    def _entry(self, entry: Entry) -> str:
        found, message = entry.finding, entry.message(None) if self.verbose else entry.message()
        # What a waiver says to do, such as a block to paste, is no use in part.
        if not (self.verbose or found.impact == "breaks" or found.accepted):
            start = "\n".join(message.split("\n")[:_MESSAGE_LINES])[:_MESSAGE_CHARACTERS]
            message = message if start == message else f"{start} ... (-v shows the rest)"
        place = click.style(f"{self._path(entry.place.path)}:{entry.place.line}:", dim=True)
        return f"  {place} " + terminal_text(message).replace("\n", "\n    ")

    def _path(self, path: str) -> str:
        """A path that an editor or a terminal can open.

        It is relative to the working directory, or absolute if that is shorter.
        """
        full = os.path.normpath(self.outcome.root / path)
        return terminal_line(min(os.path.relpath(full), full, key=len))


def _heading(group: Group) -> str:
    color = "red" if group.impact == "breaks" else _COLORS[group.severity]
    label = click.style(f"{group.severity} {group.name}", fg=color, bold=True)
    return f"{label} ({group.tally}): {group.title}"


def _rows(*texts: str) -> int:
    lines = click.unstyle("\n".join(texts)).split("\n")
    return sum(1 + max(len(line) - 1, 0) // COLUMNS for line in lines)
