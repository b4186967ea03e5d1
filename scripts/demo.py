#!/usr/bin/env python3
"""Make `.venv`, and show the migration of a copy of `docs/example`."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from environment import PROJECT, PYTHON, install


def show(directory: Path, *arguments: str) -> None:
    print("\n$ trail-migrate", *arguments, flush=True)
    subprocess.run([PYTHON, "-m", "migrate", *arguments], cwd=directory, check=True)


def main() -> None:
    install()
    with tempfile.TemporaryDirectory() as work:
        os.environ["TRAIL_MIGRATE_CACHE"] = f"{work}/cache"
        example = Path(work, "example")
        shutil.copytree(PROJECT / "docs/example", example)
        show(example, "convert", "--verbose")
        for name in (
            "trailmaps/shop/shortcuts/shop_openCart.shortcut.yaml",
            "trails/buy-tea/trail.yaml",
        ):
            print(f"\n$ cat {name}\n{(example / name).read_text(encoding='utf-8')}", end="")
        show(example, "verify", "--against", str(PROJECT / "docs/example"))


if __name__ == "__main__":
    main()
