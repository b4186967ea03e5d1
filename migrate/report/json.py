"""The report for programs."""

from __future__ import annotations

import io
import json
from collections import Counter
from collections.abc import Iterable

from migrate.findings import Finding
from migrate.report.listing import breaks_first
from migrate.report.outcome import Outcome
from migrate.report.summary import keyed_files, units

_FINDING_KEYS = ("code", "severity", "path", "line", "message", "impact", "accepted")


def render(outcome: Outcome) -> str:
    severities = Counter(found.severity for found in outcome.findings)
    actions = Counter(action for _, action in outcome.changes)
    return document(
        summary={
            "command": outcome.command,
            "exit_code": outcome.exit_code,
            "written": bool(outcome.changes) and outcome.is_written,
            "files": outcome.files,
            "ok": len(units(outcome, ok=True)),
            "failed": len(units(outcome, ok=False)),
            "created": actions["create"],
            "modified": actions["modify"],
            "deleted": actions["delete"],
            "errors": severities["error"],
            "warnings": severities["warning"],
            "breaks": sum(f.impact == "breaks" and not f.accepted for f in outcome.findings),
            "keyed": len(keyed_files(outcome)),
            "later": outcome.later,
            "codes": Counter(sorted(found.code for found in outcome.findings)),
        },
        changes=[{"path": path, "action": action} for path, action in outcome.changes],
        findings=listed(outcome.findings),
    )


def document(**parts: object) -> str:
    """What every command prints for `--format json`."""
    return indented({"schema": 1, **parts})


def indented(value: object) -> str:
    # `dumps` would hold every token at once, which takes ten times the memory of the text.
    text = io.StringIO()
    json.dump(value, text, indent=2)
    return text.getvalue() + "\n"


def listed(findings: Iterable[Finding]) -> list[dict[str, object]]:
    return [
        {key: getattr(found, key) for key in _FINDING_KEYS}
        | {"result": found.result and found.result._asdict()}
        for found in breaks_first(findings)
    ]
