"""Run `trail-migrate split` on some texts, in a directory of their own."""

import contextlib
import json
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from click.testing import CliRunner

from migrate.cli import main


class SplitRun(NamedTuple):
    writes: dict[str, str]  # the files that are new or changed on the disk
    deletes: tuple[str, ...]
    findings: list[SimpleNamespace]  # as the JSON report has them
    exit_code: int

    @property
    def codes(self):
        return [(found.severity, found.code) for found in self.findings]


def run_split(files, *flags):
    with tempfile.TemporaryDirectory() as root, contextlib.chdir(root):
        for path, text in files.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_bytes(text.encode())
        arguments = ["split", "--format", "json", "--jobs", "1", *flags]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        after = {}
        for path in Path().rglob("*.yaml"):
            after[path.as_posix()] = path.read_bytes().decode()
    return SplitRun(
        writes={path: text for path, text in after.items() if text != files.get(path)},
        deletes=tuple(path for path in files if path not in after),
        findings=[SimpleNamespace(**found) for found in json.loads(result.stdout)["findings"]],
        exit_code=result.exit_code,
    )
