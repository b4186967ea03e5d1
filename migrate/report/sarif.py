"""SARIF 2.1.0, with the properties that GitHub's code scanning requires."""

from __future__ import annotations

import os
from importlib.metadata import version
from urllib.parse import quote

from migrate.findings import CODES, Finding
from migrate.report.escape import terminal_text
from migrate.report.json import indented
from migrate.report.outcome import Outcome

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_ROOT = "%SRCROOT%"
# In a SARIF message, braces are placeholders and square brackets are links.
_LITERAL = str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]", "\\": "\\\\"})


def render(outcome: Outcome) -> str:
    codes = sorted({found.code for found in outcome.findings})
    rules = [_rule(code) for code in codes]
    driver = {"name": "trail-migrate", "version": version("trail-migrate"), "rules": rules}
    run = {
        "tool": {"driver": driver},
        "invocations": [
            {"executionSuccessful": outcome.exit_code < 2, "exitCode": outcome.exit_code}
        ],
        "columnKind": "unicodeCodePoints",
        "results": [_result(found, codes) for found in sorted(outcome.findings)],
    }
    return indented({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(code: str) -> dict[str, object]:
    severity, title, *_ = CODES[code]
    return {
        "id": code,
        "shortDescription": {"text": title},
        "fullDescription": {"text": f"{title}."},
        "help": {"text": f"The remedy is under {code} in docs/findings.md of trail-migrate."},
        "defaultConfiguration": {"level": severity},
    }


def _result(found: Finding, codes: list[str]) -> dict[str, object]:
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(found.path)), "uriBaseId": _ROOT},
        "region": {"startLine": max(found.line, 1), "startColumn": max(found.column, 1)},
    }
    return {
        "ruleId": found.code,
        "ruleIndex": codes.index(found.code),
        "level": found.severity,
        "message": {"text": terminal_text(found.message).translate(_LITERAL)},
        "locations": [{"physicalLocation": location}],
    }
