"""SARIF 2.1.0, with the properties that GitHub's code scanning requires."""

from __future__ import annotations

import os
from importlib.metadata import version
from urllib.parse import quote

from migrate.findings import CODES, finding
from migrate.report.escape import escape_controls
from migrate.report.json import format_json
from migrate.report.listing import FindingLocator, ReportEntry, sort_breaks_first
from migrate.report.outcome import Outcome
from migrate.report.summary import list_pending_files, word_pending

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# In a SARIF message, braces are placeholders and square brackets are links.
_MESSAGE_ESCAPES = str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]", "\\": "\\\\"})


def render(outcome: Outcome) -> str:
    """Return a SARIF log with one run."""
    entries = _list_entries(outcome)
    codes = sorted({entry.finding.code for entry in entries})
    rules = list(map(_encode_rule, codes))
    driver = {"name": "trail-migrate", "version": version("trail-migrate"), "rules": rules}
    # Exit code 1 means that the tool worked, and found something.
    invocation = {"executionSuccessful": outcome.exit_code < 2, "exitCode": outcome.exit_code}
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_encode_result(entry, codes) for entry in entries],
    }
    return format_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _list_entries(outcome: Outcome) -> list[ReportEntry]:
    """Return every finding, and then the files that fail `--check`, as `check` would code them."""
    findings = sort_breaks_first(outcome.findings)
    message = f"This file is {word_pending(outcome)}"
    for path in list_pending_files(outcome):
        findings.append(finding("legacy-format", path, 1, message))
    locator = FindingLocator(outcome)
    return [ReportEntry(found, locator.locate(found)) for found in findings]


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
        "message": {"text": escape_controls(entry.format_message()).translate(_MESSAGE_ESCAPES)},
        "locations": [{"physicalLocation": location}],
        # A log has suppressions for every result or for none (SARIF 2.1.0, 3.27.23).
        "suppressions": [],
    }
    if found.accepted:
        result["suppressions"] = [{"kind": "external"}]
    if found.impact:
        result["properties"] = {"impact": found.impact}
    return result
