"""The project's `.venv`, for the scripts that must run with nothing but Python."""

from __future__ import annotations

import os
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
VENV = PROJECT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(requirement: str) -> None:
    """Make `.venv` if it is missing, and install the project in it."""
    if not PYTHON.exists():
        print("Making .venv", file=sys.stderr)
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*pip, "--editable", requirement], cwd=PROJECT).returncode:
        sys.exit("Could not install the project in .venv. It needs Python 3.11 or later.")
