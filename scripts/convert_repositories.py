#!/usr/bin/env python3
"""Convert several repositories and write one Markdown summary. An example of the API.

    python scripts/convert_repositories.py ~/src/shop ~/src/kiosk --summary summary.md --apply

Each repository's own trail-migrate.toml applies. Without --apply only the summary is written.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections import Counter
from pathlib import Path

import migrate

HEADER = "| Repository | Result | Created | Modified | Deleted | Findings |\n" + "|---" * 6 + "|\n"


def convert(repository: Path, *, apply: bool) -> tuple[bool, list[object]]:
    """Return whether all went well, and the cells of the repository's row."""
    try:
        plan = migrate.plan(repository)
    except (migrate.UsageError, OSError) as error:
        return False, [repository, f"failed: {error}", 0, 0, 0, ""]
    changes, findings = plan.changes, plan.findings
    if apply:
        applied = plan.apply()
        changes, findings = applied.changes, plan.findings_after(applied)
    ok = all(finding.severity != "error" for finding in findings)
    if not ok:
        result = "needs attention"
    elif not changes:
        result = "up to date"
    elif apply:
        result = "converted"
    else:
        result = "ready"
    actions = Counter(change.action for change in changes)
    codes = Counter(sorted(finding.code for finding in findings))
    return ok, [
        repository,
        result,
        actions["create"],
        actions["modify"],
        actions["delete"],
        ", ".join(f"{count} {code}" for code, count in codes.items()),
    ]


def format_row(cells: list[object]) -> str:
    """Return a row of the table, with each cell on one line and its markup escaped."""
    texts = []
    for cell in cells:
        one_line = " ".join(str(cell).split())
        texts.append(re.sub(r"[\\|`*_<\[]", r"\\\g<0>", one_line))
    return f"| {' | '.join(texts)} |\n"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("repositories", metavar="REPOSITORY", nargs="+", type=Path)
    parser.add_argument("--summary", metavar="FILE", type=Path, help="default: standard output")
    parser.add_argument("--apply", action="store_true", help="write the changes")
    arguments = parser.parse_args()

    summary = HEADER
    exit_code = 0
    for repository in arguments.repositories:
        ok, cells = convert(repository, apply=arguments.apply)
        summary += format_row(cells)
        if not ok:
            exit_code = 1
    if arguments.summary:
        arguments.summary.write_text(summary, encoding="utf-8")
    else:
        print(summary, end="")
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
