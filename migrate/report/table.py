"""One table, for a terminal or for Markdown."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import click
from rich.cells import cell_len

from migrate.report.escape import markdown_text, terminal_line


@dataclass(frozen=True)
class Table:
    """A table for a terminal or for Markdown.

    Cells are plain text. Those equal to `alarm` stand out.
    """

    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    numbers_from: int | None = None  # the first of the columns that are aligned right
    alarm: str | None = None

    def as_text(self) -> Iterator[str]:
        """The table's lines, with the columns lined up.

        It is not rich's table, which wraps to the terminal and takes seconds for a repository.
        """
        head, *rows = lines = [list(map(terminal_line, row)) for row in (self.head, *self.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        yield click.style(self._padded(head, widths), dim=True)
        yield from (self._padded(row, widths) for row in rows)

    def as_markdown(self) -> Iterator[str]:
        rules = ["---:" if self._is_number(index) else "---" for index in range(len(self.head))]
        rows = ([self._marked(cell) for cell in row] for row in self.rows)
        for cells in (map(markdown_text, self.head), rules, *rows):
            yield f"| {' | '.join(cells)} |"

    def _is_number(self, column: int) -> bool:
        return self.numbers_from is not None and column >= self.numbers_from

    def _padded(self, row: Sequence[str], widths: Sequence[int]) -> str:
        cells = []
        for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
            gap = " " * (width - cell_len(cell))
            shown = click.style(cell, fg="red") if cell == self.alarm else cell
            cells.append(gap + shown if self._is_number(index) else shown + gap)
        return "  ".join(["", *cells]).rstrip()

    def _marked(self, cell: str) -> str:
        return f"**{cell}**" if cell == self.alarm else markdown_text(cell)
