"""Remake docs/report.png: the HTML report of docs/example, with one cell opened. Needs Chromium."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
CHROMIUM = (
    shutil.which("chromium")
    or shutil.which("chromium-browser")
    or shutil.which("google-chrome")
    or ""
)
_OFFLINE = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
_POSE = """
for (const part of document.querySelectorAll(".overview, .hint, footer")) part.hidden = true;
document.querySelector(".grid tbody tr:nth-child(3) td:nth-child(4) button").click();
"""


def browse(page: str, script: str, *flags: str) -> str:
    """Open a page in Chromium, run a script after its own, and return what Chromium prints."""
    command = [CHROMIUM, *_OFFLINE, *flags]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")  # root cannot start the sandbox
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work:
        file = Path(work, "report.html")
        file.write_text(page.replace("</body>", f"<script>{script}</script></body>"), "utf-8")
        command += [f"--user-data-dir={Path(work, 'profile')}", file.as_uri()]
        done = subprocess.run(command, capture_output=True, check=True, timeout=300)
    return done.stdout.decode()


def main() -> None:
    if not CHROMIUM:
        sys.exit("Found no Chromium on PATH. Install it, and run this again.")
    picture = sys.argv[1] if len(sys.argv) > 1 else PROJECT / "docs/report.png"
    with tempfile.TemporaryDirectory() as work:
        example = shutil.copytree(PROJECT / "docs/example", Path(work, "example"))
        convert = [sys.executable, "-m", "migrate", "convert", "trails", "--format", "html"]
        page = subprocess.run(convert, cwd=example, capture_output=True, check=True).stdout.decode()
    size = "--window-size=1000,820"
    browse(page, _POSE, size, "--hide-scrollbars", f"--screenshot={os.path.abspath(picture)}")


if __name__ == "__main__":
    main()
