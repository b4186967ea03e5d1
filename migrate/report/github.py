"""Workflow commands, which GitHub Actions shows as annotations, and then the text report."""

from __future__ import annotations

import re

from migrate.report import text
from migrate.report.escape import escape_controls
from migrate.report.listing import group_findings
from migrate.report.outcome import Outcome
from migrate.report.suggestions import list_pending_files, word_pending

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def render(outcome: Outcome) -> str:
    """Return an annotation for each finding and each pending file, and the text report."""
    annotations = []
    # GitHub shows only the first ten of each level, so the gravest come first.
    for group in group_findings(outcome):
        for entry in group.entries:
            path, line = entry.place
            properties = {
                "file": path,
                "line": max(line, 1),
                "col": entry.column,
                "title": group.code,
            }
            # The job's log shows the message alone, so it repeats the place.
            message = f"{path}:{line}: {entry.format_message()}"
            annotations.append(_format_annotation(group.severity, message, properties))
    for path in list_pending_files(outcome):
        properties = {"file": path, "line": 1, "title": "trail-migrate"}
        message = f"{path}: {word_pending(outcome)}"
        annotations.append(_format_annotation("error", message, properties))
    return "".join(annotations) + _disarm_commands(text.render(outcome))


def _format_annotation(level: str, message: str, properties: dict[str, object]) -> str:
    pairs = []
    for name, value in properties.items():
        pairs.append(f"{name}={escape_controls(str(value)).translate(_PROPERTY_ESCAPES)}")
    return f"::{level} {','.join(pairs)}::{escape_controls(message).translate(_MESSAGE_ESCAPES)}\n"


def _disarm_commands(report: str) -> str:
    """Keep the runner from obeying users' text.

    It takes `::` at the start of a line, after any spaces, and `##[` anywhere, for a command.
    """
    report = re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1\\:", report)
    return report.replace("##[", r"##\[")
