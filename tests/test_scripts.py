import importlib
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parents[1] / "scripts"


def script(name, *arguments):
    command = [sys.executable, SCRIPTS / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def name_install(words):
    """Return "pytest" for an install of the test tools, wherever it is in their list."""
    return "pytest" if "pytest" in words else words[-1]


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """The module, with a `.venv` of its own, and `done` for what it would make and install."""
    monkeypatch.syspath_prepend(SCRIPTS)
    module = importlib.import_module("environment")
    monkeypatch.setattr(module, "done", [], raising=False)
    monkeypatch.setattr(module, "PYTHON", tmp_path / "python")
    monkeypatch.setattr(module, "_pip", lambda *words: module.done.append(name_install(words)))
    monkeypatch.setattr(module.venv, "create", lambda _, clear, **__: module.done.append(clear))
    return module


def test_an_old_python_makes_no_venv(environment, monkeypatch):
    monkeypatch.setattr(environment, "OLDEST", (99, 0))
    with pytest.raises(SystemExit, match=r"needs 3\.11 or later"):
        environment.install()
    assert environment.done == []


def test_a_venv_that_an_old_python_left_is_made_anew(environment):
    environment.PYTHON.write_text("#!/bin/sh\nexit 1\n")
    environment.PYTHON.chmod(0o755)
    environment.install()
    assert environment.done == [True, "pytest", "."]


def test_a_good_venv_is_kept_and_the_project_is_not_built_again(environment):
    environment.PYTHON.write_text("#!/bin/sh\nexit 0\n")
    environment.PYTHON.chmod(0o755)
    environment.install()
    assert environment.done == ["pytest"]


@pytest.mark.slow
def test_the_benchmark_converts_its_own_tree_and_reports_each_figure():
    done = script("benchmark.py", "--bundles", "12", "--sample", "5", "--check-runs", "1")
    assert done.returncode == 0, done.stderr
    figures = [line.split()[0] for line in done.stdout.splitlines()[1:]]
    assert figures == ["convert", "baseline", "floor", "memory", "check", "check"]
    assert done.stdout.count("with target and devices set") == 2
