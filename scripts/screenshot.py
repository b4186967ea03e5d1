"""Remake docs/report.png: the HTML report of docs/example, with one cell opened. Needs Chromium."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from browsers import Chromium

PROJECT = Path(__file__).resolve().parents[1]
_POSE = (
    "document.querySelector('.overview').hidden = true",
    "document.querySelector('.grid tbody tr:nth-child(3) td:nth-child(4) button').click()",
)


def main() -> None:
    if not Chromium.find():
        sys.exit("Found no Chromium on PATH. Install it, and run this again.")
    picture = PROJECT / "docs/report.png"
    if len(sys.argv) > 1:
        picture = Path(sys.argv[1])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work:
        os.environ["TRAIL_MIGRATE_CACHE"] = f"{work}/cache"
        example = shutil.copytree(PROJECT / "docs/example", Path(work, "example"))
        convert = [sys.executable, "-m", "migrate", "convert", "-n", "trails", "--format=html"]
        page = Path(work, "report.html")
        page.write_bytes(subprocess.check_output(convert, cwd=example))
        with closing(Chromium(Path(work, "profile"))) as browser:
            browser.resize(1100, 885)
            browser.visit(page.as_uri())
            for expression in _POSE:
                browser.evaluate(expression)
            picture.write_bytes(browser.take_screenshot())


if __name__ == "__main__":
    main()
