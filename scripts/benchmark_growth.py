#!/usr/bin/env python3
"""Time each command on an input of some size, and on one four times as large.

Linear work takes at most four times as long on the second, and quadratic work sixteen. The times
are CPU seconds of the whole command with `--jobs 1`, less those of the same command at size 1.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

Files = dict[str, str]
WAYPOINT = "id: app/screen-{0}\nios:\n  required:\n    - selector: {{index: {0}}}\n"


class Case(NamedTuple):
    name: str
    size: int
    arguments: tuple[str, ...]
    files: Callable[[int], Files]


def legacy(size: int, text: str = "Open page {}") -> str:
    tools = "      recording:\n        tools:\n          - tapOnPoint: {{x: {}, y: 1}}\n"
    steps = (f"    - step: {text.format(n)}\n{tools.format(n)}" for n in range(size))
    return "- prompts:\n" + "".join(steps)


def unified(
    size: int, text: str = "Open page {}", call: str = "tapOnPoint: {{x: {}, y: 1}}"
) -> str:
    steps = (
        f"  - step: {text.format(n)}\n    recording:\n      ios:\n        - {call.format(n)}\n"
        for n in range(size)
    )
    return "trail:\n" + "".join(steps)


def unknown_waypoints(size: int) -> Files:
    known = {f"new/waypoints/{n}.waypoint.yaml": WAYPOINT.format(n) for n in range(size)}
    return known | {
        "new/trail.yaml": unified(size, call="assertWaypoint: {{waypoint: app/scren-{}}}")
    }


CASES = (
    Case("check, unknown waypoints", 800, ("check",), unknown_waypoints),
    Case(
        "verify, reworded steps",
        1000,
        ("verify", "--against", "../old"),
        lambda n: {"old/ios.trail.yaml": legacy(n), "new/trail.yaml": unified(n, "Show sheet {}")},
    ),
    Case(
        "convert, a run of comment lines",
        4000,
        ("convert",),
        lambda n: {
            f"new/{device}.trail.yaml": "".join(f"# {device} {i}\n" for i in range(n)) + legacy(1)
            for device in ("android", "ios")
        },
    ),
    Case(
        "convert, reworded steps",
        1000,
        ("convert",),
        lambda n: {
            "new/android.trail.yaml": legacy(n),
            "new/ios.trail.yaml": legacy(n, "Go to page {}"),
        },
    ),
    Case(
        "convert, into an existing trail",
        1000,
        ("convert",),
        lambda n: {"new/android.trail.yaml": legacy(n), "new/trail.yaml": unified(n)},
    ),
)


def seconds(case: Case, size: int) -> float:
    with tempfile.TemporaryDirectory() as work:
        for name, text in case.files(size).items():
            Path(work, name).parent.mkdir(parents=True, exist_ok=True)
            Path(work, name).write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "migrate", *case.arguments, "--jobs", "1"]
        before = os.times()
        done = subprocess.run(command, cwd=Path(work, "new"), capture_output=True, text=True)
        after = os.times()
    if done.returncode not in (0, 1):
        sys.exit(f"{case.name} exited with {done.returncode}: {done.stdout}{done.stderr}")
    return sum(after[2:4]) - sum(before[2:4])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    scale = parser.parse_args().scale
    for case in CASES:
        size, start_up = max(2, int(case.size * scale)), seconds(case, 1)
        small, large = (max(seconds(case, n) - start_up, 0.01) for n in (size, 4 * size))
        times = f"{size:>6,}: {small:5.2f} s {4 * size:>7,}: {large:5.2f} s"
        print(f"{case.name:<33}{times}  {large / small:4.1f} times")


if __name__ == "__main__":
    main()
