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
    """Whether all went well, and the cells of the repository's row."""
    try:
        plan = migrate.plan(repository)
    except (migrate.UsageError, OSError) as error:
        return False, [repository, f"failed: {error}", 0, 0, 0, ""]
    changes, findings = plan.changes, plan.findings
    if apply:
        applied = plan.apply()
        changes, findings = applied.changes, plan.findings_after(applied)
    ok = all(finding.severity != "error" for finding in findings)
    result = ("converted" if apply else "ready") if changes else "up to date"
    actions = Counter(change.action for change in changes)
    codes = Counter(sorted(finding.code for finding in findings))
    return ok, [
        repository,
        result if ok else "needs attention",
        actions["create"],
        actions["modify"],
        actions["delete"],
        ", ".join(f"{count} {code}" for code, count in codes.items()),
    ]


def row(cells: list[object]) -> str:
    texts = (re.sub(r"[\\|`*_<\[]", r"\\\g<0>", " ".join(str(cell).split())) for cell in cells)
    return f"| {' | '.join(texts)} |\n"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("repositories", metavar="REPOSITORY", nargs="+", type=Path)
    parser.add_argument("--summary", metavar="FILE", type=Path, help="default: standard output")
    parser.add_argument("--apply", action="store_true", help="write the changes")
    arguments = parser.parse_args()

    results = [convert(path, apply=arguments.apply) for path in arguments.repositories]
    summary = HEADER + "".join(row(cells) for _, cells in results)
    if arguments.summary:
        arguments.summary.write_text(summary, encoding="utf-8")
    else:
        print(summary, end="")
    return 0 if all(ok for ok, _ in results) else 1


if __name__ == "__main__":
    sys.exit(main())
