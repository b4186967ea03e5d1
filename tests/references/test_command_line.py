"""Reading a call of Trailblaze, and the commands and flags that a release lacks."""

import json
from pathlib import Path

import pytest
from reviewed import assert_repaired, review

from migrate.references.command_line import read_command_line
from migrate.releases import RELEASES, TARGETS

OCTOBER = [TARGETS["2026.10"]]


def test_a_command_line_gives_its_paths_devices_and_mode():
    words = "trail a --tags b -d ios,web --device=android/X c --no-use-recorded-steps"
    line = read_command_line(words.split())
    assert [path.text for path in line.paths] == ["a", "c"]
    assert (line.devices, line.uses_recordings) == (["ios", "web", "android/X"], False)
    assert read_command_line(["device", "list"]).paths == ()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", "trailblaze «desktop»⟦app⟧"),
        ("a.sh", "./trailblaze «start»⟦app --headless⟧ &"),
        ("a.sh", "trailblaze ⟦app ⟧--headless"),
        ("a.sh", "trailblaze «devices»⟦device list⟧"),
        ("a.sh", "trailblaze config «ai-fallback»⟦self-heal⟧ true"),
        ("a.sh", "trailblaze run t« --set-of-mark --unified-recordings» -d ios"),
        ("a.sh", "trailblaze run t \\\n«  --set-of-mark \\\n»  -d ios"),
        ("a.sh", "trailblaze step «--fast»⟦--no-screenshots⟧ Go"),
        ("a.sh", "trailblaze mcp« --tool-profile full»"),
        ("a.sh", '⟦TRAILBLAZE_PORT="$P" ⟧trailblaze run t« --port "$P"»'),
        ("a.sh", "trailblaze «trail»⟦run trails/⟧ --tags smoke"),
        ("a.py", 'subprocess.run(["trailblaze", "run", t«, "--set-of-mark"»])'),
        ("Makefile", "a:\n\ttrailblaze «desktop»⟦app⟧"),
    ],
)
def test_an_exact_replacement_is_written(path, text):
    assert_repaired(path, text, releases=OCTOBER, exists=lambda path: True)


@pytest.mark.parametrize(
    ("text", "lacking"),
    [
        ("trailblaze run t --agent KOOG", ["2026.10"]),
        ("trailblaze run t --driver=android_ondevice_instrumentation", ["2026.10"]),
        ("trailblaze run t --device-classifier ios-ipad", ["2026.07"]),
        ("trailblaze compile --input a", ["2026.07", "2026.10", None]),
        ("trailblaze list-devices | grep ios", ["2026.07", "2026.10", None]),
        ("trailblaze trail t --no-record --show-browser --headless; trailblaze stop", []),
        ("echo trailblaze test; brew install trailblaze test # trailblaze compile", []),
    ],
)
def test_anything_else_is_reported_for_the_releases_that_lack_it(text, lacking):
    for target in (*TARGETS, None):
        releases = [TARGETS[target]] if target else RELEASES
        after, notes = review("a.sh", text, releases=releases)
        assert after == text
        assert [note.code for note in notes] == ["will-not-run"] * (target in lacking)


def test_convert_and_check_look_at_scripts_when_nothing_moves(tree, run):
    script = "trailblaze desktop\ntrailblaze run t --agent KOOG\n"
    tree({"t/trail.yaml": "trail:\n  - step: Go\n", "ci.sh": script})

    def found(*arguments):
        report = json.loads(run(*arguments, "--target", "2026.10", "--format", "json").stdout)
        return [(f["line"], f["code"], f["severity"]) for f in report["findings"]]

    assert found("check") == [(1, "will-not-run", "error"), (2, "will-not-run", "error")]
    assert len(found("convert", "--no-upgrade")) == 2
    assert found("convert") == [(2, "will-not-run", "warning")]
    assert Path("ci.sh").read_text() == script.replace("desktop", "app")


def test_a_pin_between_two_targets_judges_the_flags(tree, run):
    script = "TRAILBLAZE_VERSION=2026.09.11\ntrailblaze run t --agent KOOG\n"
    tree({"t/trail.yaml": "trail:\n  - step: Go\n", "ci.sh": script})
    assert "Trailblaze 2026.09 has no `--agent`" in run("check").stdout


@pytest.mark.parametrize(
    ("arguments", "is_dropped"),
    [
        ("t/all/trail.yaml -d ios", True),
        ("t/all", True),
        ("t/all -d android", False),
        ("t/all --self-heal", False),
        ("t/all --no-use-recorded-steps", False),
        ('t/all "$@"', False),
        ("t -d ios", False),
    ],
)
def test_the_agent_is_dropped_from_a_pure_replay(tree, run, arguments, is_dropped):
    recorded = "trail:\n  - step: Go\n    recording:\n      ios:\n        - pressBack: {}\n"
    script = f"trailblaze run {arguments} --agent KOOG\n"
    partly = recorded + "  - step: Stop\n"
    tree({"t/all/trail.yaml": recorded, "t/some/trail.yaml": partly, "ci.sh": script})
    run("convert", "--target", "2026.10")
    assert (Path("ci.sh").read_text() == f"trailblaze run {arguments}\n") == is_dropped
