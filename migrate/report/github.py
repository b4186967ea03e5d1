"""Workflow commands, which GitHub Actions shows as annotations, and then the text summary."""

from __future__ import annotations

import re
from collections.abc import Iterator

from migrate.report import text
from migrate.report.advice import pending_message
from migrate.report.escape import terminal_text
from migrate.report.listing import groups
from migrate.report.outcome import Outcome
from migrate.report.summary import pending

_DATA = {ord(character): f"%{ord(character):02X}" for character in "%\n"}
_PROPERTY = _DATA | {ord(":"): "%3A", ord(","): "%2C"}


def render(outcome: Outcome) -> str:
    # The runner obeys `::` at the start of a line, after any spaces, and `##[` anywhere in one.
    summary = re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1\\:", text.render(outcome))
    return "".join(_annotations(outcome)) + summary.replace("##[", r"##\[")


def _annotations(outcome: Outcome) -> Iterator[str]:
    # GitHub shows only the first ten of each level, so the gravest come first.
    for group in groups(outcome):
        for entry in group.entries:
            path, line = entry.place
            place = {"file": path, "line": max(line, 1), "col": entry.column}
            # The job's log shows the message alone.
            message = f"{path}:{line}: {entry.message()}"
            yield _command(group.severity, message, **place, title=group.code)
    for path in pending(outcome):
        message = f"{path}: {pending_message(outcome)}"
        yield _command("error", message, file=path, line=1, title="trail-migrate")


def _command(level: str, message: str, **properties: object) -> str:
    pairs = (f"{k}={terminal_text(str(v)).translate(_PROPERTY)}" for k, v in properties.items())
    return f"::{level} {','.join(pairs)}::{terminal_text(message).translate(_DATA)}\n"
