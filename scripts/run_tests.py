#!/usr/bin/env python3
"""Make `.venv`, and run the tests. Arguments go to pytest."""

from __future__ import annotations

import subprocess
import sys

from environment import PROJECT, PYTHON, install

if __name__ == "__main__":
    install(".[dev]")
    sys.exit(subprocess.run([PYTHON, "-m", "pytest", *sys.argv[1:]], cwd=PROJECT).returncode)
