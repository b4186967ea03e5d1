"""What every command shares: misuse, failures, terminals, pipes and start-up."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest
from legacy_tree import COMMAND, REPOSITORY, commit, contents, trail


def on_a_terminal(*arguments, progress=False, **variables):
    """Return what a terminal receives. The test, not the clock, decides if the bar appears."""
    patience = "0" if progress else "float('inf')"
    script = f"from migrate.cli import main, progress; progress.PATIENCE = {patience}; main()"
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    command = [sys.executable, "-c", script, *arguments]
    shown = b""
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other side has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return shown.decode()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("convret", "No such command"),
        ("convert --nope", "No such option"),
        ("convert missing", "'missing' does not exist"),
        ("convert --only trail", "Did you mean 'trails'?"),
        ("convert --jobs 0", "at least 1"),
        ("convert --target 2025.01", "2026.07"),
        ("convert --parent tv", "CHILD=PARENT"),
        ("convert --platform ../x", "not a classifier"),
        ("convert --accept invalid-yaml", "cannot be accepted"),
        ("convert --out x --check", "--out cannot go with --check"),
        ("convert --out .", "among the files that it converts"),
        ("convert --out ci/run.sh", "is a file"),
    ],
)
def test_misuse_exits_with_3_and_changes_nothing(tree, run, arguments, said):
    before = contents(tree(REPOSITORY))
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout, contents(".")) == (3, "", before)
    assert said in result.stderr


def test_a_fault_of_ours_is_one_line_unless_debugging(tree, run, monkeypatch):
    tree(REPOSITORY)
    monkeypatch.setattr("migrate.pipeline.planner.make_plan", lambda *_: 1 / 0)
    result = run("convert")
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    monkeypatch.setenv("TRAIL_MIGRATE_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        run("convert")


def test_a_patch_is_coloured_on_a_terminal_unless_told_not_to(tree):
    tree({"a/ios.trail.yaml": trail(1)})
    assert "\x1b[32m+trail:" in on_a_terminal("convert", "--diff")
    assert "\x1b" not in on_a_terminal("convert", "--diff", NO_COLOR="1")


def test_a_long_run_shows_progress_only_on_a_terminal(tree, run, monkeypatch):
    tree(REPOSITORY)
    assert "8/8" in on_a_terminal("convert", "-n", progress=True)
    monkeypatch.setattr("migrate.cli.progress.PATIENCE", 0)
    assert run("convert", "-n").stderr == ""


def test_the_progress_bar_has_no_colour_when_told_not_to(tree):
    tree(REPOSITORY)
    colour = re.compile(r"\x1b\[(\d+;)*[39]\d[;m]")
    assert colour.search(on_a_terminal("convert", "-n", progress=True))
    shown = on_a_terminal("convert", "-n", progress=True, NO_COLOR="1")
    assert "8/8" in shown
    assert not colour.search(shown)


def test_a_closed_pipe_is_no_error_message(tree):
    tree(REPOSITORY)
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "convert", "--diff"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_redirected_report_is_utf_8_whatever_the_locale(tree):
    tree({"käse-🧀/ios.trail.yaml": trail(1)})
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    done = subprocess.run([*COMMAND, "convert"], capture_output=True, env=environment)
    assert (done.returncode, done.stderr) == (0, b"")
    assert "käse-🧀/trail.yaml".encode() in done.stdout


def test_checking_one_bundle_imports_nothing_slow(tree):
    tree({"a/ios.trail.yaml": trail(1), "a/web.trail.yaml": trail(2)})
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "convert", "--check"]
    done = subprocess.run(command, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.splitlines()[1].startswith("Would convert 1 trail")
    assert not imported & {
        "deepdiff",
        "libcst",
        "rich",
        "pathspec",
        "concurrent",
        "jinja2",
        "tomlkit",
    }


def test_checking_a_converted_bundle_imports_no_stage_that_has_nothing_to_do(tree, run):
    tree({"a/ios.trail.yaml": trail(1), "a/web.trail.yaml": trail(2), "ci/test.sh": "make test\n"})
    assert run("convert").exit_code == 0
    commit(".")
    arguments = ["convert", "--check", "--tracked-only", "--format", "text", "a/trail.yaml"]
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.splitlines()[:2] == ["Safe to merge.", "Nothing to convert in 1 file."]
    assert "migrate.upgrade.problems" in imported  # its calls are still checked
    assert not imported & {
        "hashlib",
        "tempfile",
        "migrate.analysis",
        "migrate.guards.git_rules",
        "migrate.merge.bundle",
        "migrate.pairing",
        "migrate.pins.spellings",
        "migrate.proof",
        "migrate.references.review",
        "migrate.workspace.apply",
    }
