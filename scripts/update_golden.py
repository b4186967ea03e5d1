#!/usr/bin/env python3
"""Rewrite the expected results of the cases in `golden/`. Read the diff afterwards.

A case has `before/`, `after/`, `findings.txt` and perhaps `args`. If its arguments ask for a patch
or for a report's format, it also has what the command prints, as `output`.
"""

from __future__ import annotations

import argparse
import re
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
_BACKUP = re.compile(rb"""[^\s"`>]*backup-[0-9a-f]+\.zip""")  # its directory is new in each run


@dataclass(frozen=True)
class Result:
    files: dict[str, bytes]
    findings: str
    output: bytes | None


def arguments_of(case: str) -> list[str]:
    """Return the command line of a case, which is `convert` unless it has a file `args`."""
    saved = GOLDEN / case / "args"
    if not saved.exists():
        return ["convert"]
    return shlex.split(saved.read_text(encoding="utf-8"))


def run_case(case: str, start: str = "before") -> Result:
    """Run the case's command on a copy of its folder `start`."""
    arguments = arguments_of(case)
    pins_output = "--diff" in arguments or "--format" in arguments
    if not pins_output:
        arguments += ["--verbose", "--format=text"]
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as cache:
        _write_tree(Path(work), _read_tree(GOLDEN / case / start))
        runner = CliRunner(env={"TRAIL_MIGRATE_CACHE": cache})
        with chdir(work):
            run = runner.invoke(trail_migrate, arguments, catch_exceptions=False)
        files = _read_tree(Path(work))
    if pins_output:
        output = _BACKUP.sub(b"CACHE/backup.zip", run.stdout_bytes)
        return Result(files, f"exit {run.exit_code}\n", output)
    findings = [p for p in run.stdout.split("\n\n") if p.startswith(("error ", "warning "))]
    parts = [f"exit {run.exit_code}", *findings, run.stderr]
    return Result(files, "".join(part.rstrip("\n") + "\n" for part in parts if part), None)


def expected(case: str) -> Result:
    """Read the result that is stored with a case."""
    folder = GOLDEN / case
    output = None
    if (folder / "output").exists():
        output = (folder / "output").read_bytes()
    findings = (folder / "findings.txt").read_bytes().decode()
    return Result(_read_tree(folder / "after"), findings, output)


def update(case: str) -> None:
    """Store what the case's command gives now."""
    result, folder = run_case(case), GOLDEN / case
    if (folder / "after").exists():
        shutil.rmtree(folder / "after")
    _write_tree(folder / "after", result.files)
    (folder / "findings.txt").write_bytes(result.findings.encode())
    if result.output is not None:
        (folder / "output").write_bytes(result.output)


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
