#!/usr/bin/env python3
"""Make `.venv`, and run the tests. Arguments go to pytest.

Those that install packages are left out, unless `-m installs` asks for them.
"""

from __future__ import annotations

import subprocess
import sys

from environment import PROJECT, PYTHON, install

if __name__ == "__main__":
    install()
    command = [str(PYTHON), "-m", "pytest", "-m", "not installs", *sys.argv[1:]]
    sys.exit(subprocess.run(command, cwd=PROJECT).returncode)
