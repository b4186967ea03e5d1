"""SARIF 2.1.0, with the properties that GitHub's code scanning requires."""

from __future__ import annotations

import os
from collections.abc import Iterator
from importlib.metadata import version
from urllib.parse import quote

from migrate.findings import CODES, finding
from migrate.report.advice import pending_message
from migrate.report.escape import terminal_text
from migrate.report.json import indented
from migrate.report.listing import Entry, Places, breaks_first
from migrate.report.outcome import Outcome
from migrate.report.summary import pending

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_ROOT = "%SRCROOT%"
# In a SARIF message, braces are placeholders and square brackets are links.
_LITERAL = str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]", "\\": "\\\\"})


def render(outcome: Outcome) -> str:
    entries = list(_entries(outcome))
    codes = sorted({entry.finding.code for entry in entries})
    rules = [_rule(code) for code in codes]
    driver = {"name": "trail-migrate", "version": version("trail-migrate"), "rules": rules}
    run = {
        "tool": {"driver": driver},
        "invocations": [
            {"executionSuccessful": outcome.exit_code < 2, "exitCode": outcome.exit_code}
        ],
        "columnKind": "unicodeCodePoints",
        "results": [_result(entry, codes) for entry in entries],
    }
    return indented({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _entries(outcome: Outcome) -> Iterator[Entry]:
    """Every finding, and then the files that fail `--check`, under the code of `check`."""
    places, message = Places(outcome), f"This file is {pending_message(outcome)}"
    waiting = (finding("legacy-format", path, 1, message) for path in pending(outcome))
    for found in (*breaks_first(outcome.findings), *waiting):
        yield Entry(found, places.of(found))


def _rule(code: str) -> dict[str, object]:
    severity, title, *_ = CODES[code]
    return {
        "id": code,
        "shortDescription": {"text": title},
        "fullDescription": {"text": f"{title}."},
        "help": {"text": f"The remedy is under {code} in docs/findings.md of trail-migrate."},
        "defaultConfiguration": {"level": severity},
    }


def _result(entry: Entry, codes: list[str]) -> dict[str, object]:
    found, (path, line) = entry.finding, entry.place
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(path)), "uriBaseId": _ROOT},
        "region": {"startLine": max(line, 1), "startColumn": entry.column},
    }
    return {
        "ruleId": found.code,
        "ruleIndex": codes.index(found.code),
        "level": found.severity,
        "message": {"text": terminal_text(entry.message()).translate(_LITERAL)},
        "locations": [{"physicalLocation": location}],
        # A log has suppressions for every result or for none (SARIF 2.1.0, 3.27.23).
        "suppressions": [{"kind": "external"}] if found.accepted else [],
        **({"properties": {"impact": found.impact}} if found.impact else {}),
    }
