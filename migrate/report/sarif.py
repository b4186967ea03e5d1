"""SARIF 2.1.0, with the properties that GitHub's code scanning requires."""

from __future__ import annotations

import os
from collections import Counter
from importlib.metadata import version
from urllib.parse import quote

from migrate.findings import CODES, Finding, finding
from migrate.phrasing import pluralize
from migrate.report.escape import escape_controls
from migrate.report.json import format_json
from migrate.report.listing import FindingLocator, ReportEntry
from migrate.report.outcome import Outcome
from migrate.report.suggestions import list_pending_files, word_pending
from migrate.report.verdict import reach_verdict

MAX_RESULTS = 25_000  # GitHub rejects a run with more, and shows the gravest 5,000
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# In a SARIF message, braces are placeholders and square brackets are links.
_MESSAGE_ESCAPES = str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]", "\\": "\\\\"})


def render(outcome: Outcome) -> str:
    """Return a SARIF log with one run."""
    entries = _list_entries(outcome)
    left_out = entries[MAX_RESULTS:]
    del entries[MAX_RESULTS:]
    codes = sorted({entry.finding.code for entry in entries})
    rules = list(map(_encode_rule, codes))
    driver = {"name": "trail-migrate", "version": version("trail-migrate"), "rules": rules}
    verdict = reach_verdict(outcome)
    notifications = [_encode_notification("note", verdict.text)]
    for path, own in outcome.repositories:
        notifications.append(_encode_notification("note", f"{path}: {reach_verdict(own).text}"))
    if left_out:
        notifications.append(_encode_notification("warning", _word_cut(left_out)))
    invocation = {
        # Exit code 1 means that the tool worked, and found something.
        "executionSuccessful": outcome.exit_code < 2,
        "exitCode": outcome.exit_code,
        "toolExecutionNotifications": notifications,
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_encode_result(entry, codes) for entry in entries],
        "properties": {"verdict": verdict.text, "verdict_code": verdict.code},
    }
    return format_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _list_entries(outcome: Outcome) -> list[ReportEntry]:
    """Return the findings, gravest first. A file that fails `--check` is one, as in `check`.

    GitHub ignores a result's `suppressions`, and would raise an alert for an accepted finding.
    """
    # Only a warning can be accepted: an error that `--accept` names has become one.
    findings = [found for found in outcome.findings if not found.accepted]
    message = f"This file is {word_pending(outcome)}"
    for path in list_pending_files(outcome):
        findings.append(finding("legacy-format", path, 1, message))
    findings.sort(key=_rank_finding)
    locator = FindingLocator(outcome)
    return [ReportEntry(found, locator.locate(found)) for found in findings]


def _rank_finding(found: Finding) -> tuple[bool, bool, bool, Finding]:
    """Order: errors, then warnings, in each what breaks first, and prose last."""
    return found.severity != "error", found.impact != "breaks", found.impact == "prose", found


def _word_cut(left_out: list[ReportEntry]) -> str:
    severities = Counter(entry.finding.severity for entry in left_out)
    findings, errors = pluralize(len(left_out), "finding"), pluralize(severities["error"], "error")
    return (
        f"Left out {findings} ({errors}), since GitHub takes at most {MAX_RESULTS:,} results. "
        "--format json has them all."
    )


def _encode_notification(level: str, text: str) -> dict[str, object]:
    return {"level": level, "message": _encode_message(text)}


def _encode_message(text: str) -> dict[str, str]:
    return {"text": escape_controls(text).translate(_MESSAGE_ESCAPES)}


def _encode_rule(code: str) -> dict[str, object]:
    about = CODES[code]
    return {
        "id": code,
        "shortDescription": {"text": about.title},
        "fullDescription": {"text": f"{about.title}."},
        "help": {"text": f"The remedy is under {code} in docs/findings.md of trail-migrate."},
        "defaultConfiguration": {"level": about.severity},
    }


def _encode_result(entry: ReportEntry, codes: list[str]) -> dict[str, object]:
    found = entry.finding
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(entry.place.path)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": max(entry.place.line, 1), "startColumn": entry.column},
    }
    result: dict[str, object] = {
        "ruleId": found.code,
        "ruleIndex": codes.index(found.code),
        "level": found.severity,
        "message": _encode_message(entry.format_message()),
        "locations": [{"physicalLocation": location}],
    }
    if found.impact:
        result["properties"] = {"impact": found.impact}
    return result
