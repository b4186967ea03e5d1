"""The project's `.venv`, for the scripts that must run with nothing but Python.

An old Python, such as the one that comes with macOS, must be able to run this far enough to say so.
"""

from __future__ import annotations

import os
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
VENV = PROJECT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST = (3, 11)

_IS_USABLE = f"import pip, sys; sys.exit(sys.version_info < {OLDEST})"
_IS_THE_PROJECT = (
    "import migrate, os, sys; sys.exit(not os.path.samefile(migrate.__path__[0], sys.argv[1]))"
)


def install() -> None:
    """Make `.venv` hold the project and its test tools. Once it does, this needs no network."""
    if sys.version_info[:2] < OLDEST:
        sys.exit(
            f"This is Python {sys.version.split()[0]}, and trail-migrate needs 3.11 or later. "
            "Install a newer one, and run the script with it."
        )
    if not _succeeds(_IS_USABLE):
        print("Making .venv", file=sys.stderr)
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
    _pip(*_read_requirements())
    if not _succeeds(_IS_THE_PROJECT, str(PROJECT / "migrate")):
        _pip("--no-deps", "--editable", ".")


def _read_requirements() -> list[str]:
    import tomllib

    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [*project["dependencies"], *project["optional-dependencies"]["test"]]


def _succeeds(code: str, *arguments: str) -> bool:
    """Return whether the Python of `.venv` exists, and runs this code without an error."""
    # -I keeps the working directory off the path, where it would stand in for an installation.
    command = [str(PYTHON), "-I", "-c", code, *arguments]
    return PYTHON.exists() and subprocess.run(command, capture_output=True).returncode == 0


def _pip(*arguments: str) -> None:
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*pip, *arguments], cwd=PROJECT).returncode:
        sys.exit("Could not install the project in .venv. pip says why above.")
