"""Workflow commands, which GitHub Actions shows as annotations, and then the text summary."""

from __future__ import annotations

import re
from collections.abc import Iterator

from migrate.report import text
from migrate.report.advice import repeated
from migrate.report.escape import terminal_text
from migrate.report.outcome import Outcome
from migrate.report.summary import groups, units

_DATA = {ord(character): f"%{ord(character):02X}" for character in "%\n"}
_PROPERTY = _DATA | {ord(":"): "%3A", ord(","): "%2C"}


def render(outcome: Outcome) -> str:
    # The runner obeys `::` at the start of a line, after any spaces, and `##[` anywhere in one.
    summary = re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1\\:", text.render(outcome))
    return "".join(_annotations(outcome)) + summary.replace("##[", r"##\[")


def _annotations(outcome: Outcome) -> Iterator[str]:
    # GitHub shows only the first ten of each level, so the gravest come first.
    for group in groups(outcome):
        for found in group.findings:
            place = {"file": found.path, "line": max(found.line, 1), "col": max(found.column, 1)}
            # The job's log shows the message alone.
            message = f"{found.path}:{found.line}: {found.message}"
            yield _command(found.severity, message, **place, title=found.code)
    if outcome.mode == "check":
        for unit in units(outcome, ok=True):
            # A unit's own path may not exist yet, and an annotation needs a file that does.
            source = next((path for path in unit.sources if path != unit.path), unit.path)
            message = f"{source}: not migrated yet. Run: {repeated(outcome)}"
            yield _command("error", message, file=source, line=1, title="trail-migrate")


def _command(level: str, message: str, **properties: object) -> str:
    pairs = (f"{k}={terminal_text(str(v)).translate(_PROPERTY)}" for k, v in properties.items())
    return f"::{level} {','.join(pairs)}::{terminal_text(message).translate(_DATA)}\n"
