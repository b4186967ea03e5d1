#!/usr/bin/env python3
"""Fuzz the reader and the comment handling: any input must convert or get a finding.

    pip install atheris
    python scripts/fuzz.py CORPUS_DIR -max_total_time=600

The inputs of `golden/` seed CORPUS_DIR. Further arguments go to libFuzzer. To see a saved
`crash-...` file fail again, pass it in place of CORPUS_DIR.
"""

from __future__ import annotations

import importlib
import pkgutil
import re
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["migrate"]):
    import migrate
    from migrate.findings import ACCEPTABLE

    for module in pkgutil.walk_packages(migrate.__path__, "migrate."):
        if module.name.split(".")[1] in ("source", "model", "upgrade", "merge", "verify"):
            importlib.import_module(module.name)  # now, since what is imported later goes unseen

GOLDEN = Path(__file__).resolve().parents[1] / "golden"
FILE = re.compile(r"^=== (\w[\w.-]*)\n", re.MULTILINE)  # starts each file of an input
# `convert_texts` has no disk, so an `io-error` is an internal failure.
OUR_FAULTS = ("io-error", "verify-failed")


def check(data: bytes) -> None:
    parts = FILE.split(data.decode(errors="replace"))
    files = dict(zip(parts[1::2], parts[2::2], strict=True))
    target = "2026.10" if len(data) % 2 else "2026.07"
    first = migrate.convert_texts(files, platform="ios", accept=ACCEPTABLE, target=target)
    # The round trip keeps a wrong merge off the disk, but here it has found a fault.
    failures = [found for found in first.findings if found.code in OUR_FAULTS]
    assert not failures, failures
    second = migrate.convert_texts(first.files, platform="ios", accept=ACCEPTABLE, target=target)
    assert second.files == first.files, "a second run changed something"


def seed(corpus: Path) -> None:
    corpus.mkdir(parents=True, exist_ok=True)
    directories = sorted({file.parent for file in GOLDEN.glob("*/before/**/*.yaml")})
    for number, directory in enumerate(directories):
        files = sorted(directory.glob("*.yaml"))
        joined = b"".join(b"=== %s\n%s" % (f.name.encode(), f.read_bytes()) for f in files)
        (corpus / f"golden-{number}").write_bytes(joined)


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    if not (corpus := Path(sys.argv[1])).is_file():
        seed(corpus)
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
