"""The pieces of a Markdown report, and fitting them into GitHub's size limit."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from migrate.report.escape import markdown_text, terminal_line
from migrate.report.outcome import Outcome
from migrate.report.summary import count

# GitHub refuses a comment of more than 65,536 characters. Counting bytes errs on the safe side.
LIMIT = 65_536
FRAME = 300  # bytes held back for the markup around a list, and the note that it was cut


def table_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def path_label(path: str) -> str:
    return f"<code>{markdown_text(terminal_line(path))}</code>"


def folded(label: str, body: str, *, unfolded: bool = False) -> str:
    return f"<details{' open' * unfolded}><summary>{label}</summary>\n\n{body}\n\n</details>"


def fit(blocks: Iterable[str], room: int) -> list[str]:
    """The blocks that fit, each of them whole."""
    kept = []
    for block in blocks:
        if weight(block) <= room:
            kept.append(block)
            room -= weight(block)
    return kept


def pointer(outcome: Outcome, flags: str) -> str:
    return f"`{flags}`{outcome.rerun_note}"


def cut_note(left_out: int, noun: str, see: str) -> str:
    if not left_out:
        return ""
    return f"\n\n*{count(left_out, noun)} left out to fit GitHub's size limit; see {see}.*"


def weight(block: str) -> int:
    """A block's size in bytes, with the blank line that follows it."""
    return len(block.encode()) + 2
