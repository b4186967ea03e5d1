"""The report for programs."""

from __future__ import annotations

import io
import json
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from migrate.findings import Finding
from migrate.report.listing import sort_breaks_first
from migrate.report.outcome import Outcome
from migrate.report.summary import count_modes, select_units
from migrate.report.verdict import count_dead_things, reach_verdict

if TYPE_CHECKING:
    from migrate.script_runs.comparison import CommandResult


def render(outcome: Outcome) -> str:
    """Return the summary, the changes and the findings as one JSON document."""
    parts: dict[str, object] = {"summary": _encode_summary(outcome)}
    if outcome.repositories:
        parts["repositories"] = _encode_repositories(outcome)
    parts["changes"] = [{"path": path, "action": action} for path, action in outcome.changes]
    parts["findings"] = encode_findings(outcome.findings)
    return format_document(**parts)


def _encode_repositories(outcome: Outcome) -> list[dict[str, object]]:
    """Return the path and the summary of each repository of a batch."""
    return [{"path": path, **_encode_summary(own)} for path, own in outcome.repositories]


def _encode_summary(outcome: Outcome) -> dict[str, object]:
    severities: Counter[str] = Counter()
    codes: Counter[str] = Counter()
    breaks = 0
    for found in outcome.findings:
        severities[found.severity] += 1
        codes[found.code] += 1
        if found.impact == "breaks" and not found.accepted:
            breaks += 1
    actions = Counter(action for _path, action in outcome.changes)
    pin = None
    if outcome.pin:
        pin = outcome.pin._asdict()
    verdict = reach_verdict(outcome)
    return {
        "command": outcome.command,
        "verdict": verdict.text,
        "verdict_code": verdict.code,
        "will_not_run": count_dead_things(outcome),
        "target": outcome.target,
        "pin": pin,
        "exit_code": outcome.exit_code,
        "written": bool(outcome.changes) and outcome.is_written,
        "files": outcome.files,
        "ok": len(select_units(outcome, ok=True)),
        "failed": len(select_units(outcome, ok=False)),
        "created": actions["create"],
        "modified": actions["modify"],
        "deleted": actions["delete"],
        "errors": severities["error"],
        "warnings": severities["warning"],
        "breaks": breaks,
        "keyed": len(outcome.scriptless_edges),
        "later": outcome.later,
        "backup": outcome.backup,
        "runs": list(map(_encode_run, outcome.runs)),
        "codes": dict(sorted(codes.items())),
    }


def _encode_run(result: CommandResult) -> dict[str, object]:
    before, after = count_modes(result.before), count_modes(result.after)
    return {"command": result.command, "before": before, "after": after}


def format_document(**parts: object) -> str:
    """Return what a command prints for `--format json`: the schema's version, then the parts."""
    return format_json({"schema": 1, **parts})


def format_json(value: object) -> str:
    """Return indented JSON, with its last newline."""
    # `dumps` would hold every token at once, which takes ten times the memory of the text.
    text = io.StringIO()
    json.dump(value, text, indent=2)
    return text.getvalue() + "\n"


def encode_findings(findings: Iterable[Finding]) -> list[dict[str, object]]:
    """Return the findings as JSON objects."""
    return list(map(_encode_finding, sort_breaks_first(findings)))


def _encode_finding(found: Finding) -> dict[str, object]:
    result = None
    if found.result is not None:
        result = {"path": found.result.path, "line": found.result.line}
    return {
        "code": found.code,
        "severity": found.severity,
        "path": found.path,
        "line": found.line,
        "message": found.message,
        "impact": found.impact,
        "accepted": found.accepted,
        "result": result,
    }
