#!/usr/bin/env python3
"""Rewrite `after/` and `findings.txt` of the cases in `golden/`. Read the diff afterwards."""

from __future__ import annotations

import argparse
import shlex
import shutil
import tempfile
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from migrate.cli import main as trail_migrate

GOLDEN = Path(__file__).resolve().parents[1] / "golden"
CASES = sorted(before.parent.name for before in GOLDEN.glob("*/before"))


@dataclass(frozen=True)
class Result:
    files: dict[str, bytes]
    findings: str


def run_case(case: str, start: str = "before") -> Result:
    """Run the case's command on a copy of its folder `start`."""
    saved = GOLDEN / case / "args"
    arguments = shlex.split(saved.read_text(encoding="utf-8")) if saved.exists() else ["convert"]
    with tempfile.TemporaryDirectory() as work:
        _write_tree(Path(work), _read_tree(GOLDEN / case / start))
        with chdir(work):
            run = CliRunner().invoke(
                trail_migrate, [*arguments, "--verbose", "--format=text"], catch_exceptions=False
            )
        findings = [p for p in run.stdout.split("\n\n") if p.startswith(("error ", "warning "))]
        parts = [f"exit {run.exit_code}", *findings, run.stderr]
        text = "".join(part.rstrip("\n") + "\n" for part in parts if part)
        return Result(_read_tree(Path(work)), text)


def expected(case: str) -> Result:
    findings = (GOLDEN / case / "findings.txt").read_bytes().decode()
    return Result(_read_tree(GOLDEN / case / "after"), findings)


def update(case: str) -> None:
    result, after = run_case(case), GOLDEN / case / "after"
    if after.exists():
        shutil.rmtree(after)
    _write_tree(after, result.files)
    (GOLDEN / case / "findings.txt").write_bytes(result.findings.encode())


def _read_tree(root: Path) -> dict[str, bytes]:
    files = (path for path in sorted(root.rglob("*")) if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def _write_tree(root: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="a folder's name; default: all")
    cases = [Path(case).name for case in parser.parse_args().cases]
    if unknown := [case for case in cases if case not in CASES]:
        parser.error(f"there is no golden/{unknown[0]}/before")
    for case in cases or CASES:
        update(case)


if __name__ == "__main__":
    main()
