#!/usr/bin/env python3
"""Time each command on an input of some size, and on one four times as large.

Linear work takes at most four times as long on the second, and quadratic work sixteen. The times
are CPU seconds of the whole command with `--jobs 1`, less those of the same command at size 1.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

Files = dict[str, str]
TAP = "tapOnPoint: {{x: {}, y: 1}}"
WAYPOINT = "id: app/screen-{0}\nios:\n  required:\n    - selector: {{index: {0}}}\n"


class GrowthCase(NamedTuple):
    """A command, which runs in `new/`, and a way to make its input in any size."""

    name: str
    size: int
    arguments: tuple[str, ...]
    make_files: Callable[[int], Files]


def make_legacy_trail(steps: int, text: str = "Open page {}") -> str:
    trail = "- prompts:\n"
    for number in range(steps):
        trail += f"    - step: {text.format(number)}\n"
        trail += "      recording:\n        tools:\n"
        trail += f"          - {TAP.format(number)}\n"
    return trail


def make_unified_trail(steps: int, text: str = "Open page {}", call: str = TAP) -> str:
    trail = "trail:\n"
    for number in range(steps):
        trail += f"  - step: {text.format(number)}\n"
        trail += "    recording:\n      ios:\n"
        trail += f"        - {call.format(number)}\n"
    return trail


def make_misspelt_waypoints(size: int) -> Files:
    call = "assertWaypoint: {{waypoint: app/scren-{}}}"
    files = {"new/trail.yaml": make_unified_trail(size, call=call)}
    for number in range(size):
        files[f"new/waypoints/{number}.waypoint.yaml"] = WAYPOINT.format(number)
    return files


def make_reworded_migration(size: int) -> Files:
    return {
        "old/ios.trail.yaml": make_legacy_trail(size),
        "new/trail.yaml": make_unified_trail(size, "Show sheet {}"),
    }


def make_commented_bundle(size: int) -> Files:
    files = {}
    for device in ("android", "ios"):
        comments = "".join(f"# {device} {number}\n" for number in range(size))
        files[f"new/{device}.trail.yaml"] = comments + make_legacy_trail(1)
    return files


def make_reworded_bundle(size: int) -> Files:
    return {
        "new/android.trail.yaml": make_legacy_trail(size),
        "new/ios.trail.yaml": make_legacy_trail(size, "Go to page {}"),
    }


def make_half_migrated_bundle(size: int) -> Files:
    return {
        "new/android.trail.yaml": make_legacy_trail(size),
        "new/trail.yaml": make_unified_trail(size),
    }


def make_bundle_of_many_devices(size: int) -> Files:
    """Return `ios` and its models, of which every other one is reworded and has a step more."""
    models = [f"ios-model{number}" for number in range(size)]
    files = {
        "new/trail-migrate.toml": f"classifier = {json.dumps(models)}\n",
        "new/ios.trail.yaml": make_legacy_trail(20),
    }
    for model in models[::2]:
        files[f"new/{model}.trail.yaml"] = make_legacy_trail(20)
    for model in models[1::2]:
        files[f"new/{model}.trail.yaml"] = make_legacy_trail(21, "Go to page {}")
    return files


def make_trail_with_late_typo(size: int) -> Files:
    """Return a trail whose last line is not YAML. 28,000 steps are about 3 MB."""
    return {"new/ios.trail.yaml": make_legacy_trail(size) + "    - step: [Pay\n"}


CASES = (
    GrowthCase("check, unknown waypoints", 800, ("check",), make_misspelt_waypoints),
    GrowthCase(
        "verify, reworded steps", 1000, ("verify", "--against", "../old"), make_reworded_migration
    ),
    GrowthCase("convert, a run of comment lines", 4000, ("convert",), make_commented_bundle),
    GrowthCase("convert, reworded steps", 1000, ("convert",), make_reworded_bundle),
    GrowthCase("convert, into an existing trail", 1000, ("convert",), make_half_migrated_bundle),
    GrowthCase("convert, devices in a bundle", 40, ("convert",), make_bundle_of_many_devices),
    GrowthCase("convert, a typo on the last line", 7000, ("convert",), make_trail_with_late_typo),
)


def time_case(case: GrowthCase, size: int) -> float:
    """Return the CPU seconds that the case's command takes on an input of this size."""
    with tempfile.TemporaryDirectory() as work:
        for name, text in case.make_files(size).items():
            Path(work, name).parent.mkdir(parents=True, exist_ok=True)
            Path(work, name).write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "migrate", *case.arguments, "--jobs", "1"]
        os.environ["TRAIL_MIGRATE_CACHE"] = f"{work}/cache"
        before = os.times()
        done = subprocess.run(command, cwd=Path(work, "new"), capture_output=True, text=True)
        after = os.times()
    if done.returncode not in (0, 1):
        sys.exit(f"{case.name} exited with {done.returncode}: {done.stdout}{done.stderr}")
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    scale = parser.parse_args().scale
    for case in CASES:
        size = max(2, int(case.size * scale))
        start_up = time_case(case, 1)
        # Noise can make a short run seem to take no time, or less.
        small = max(time_case(case, size) - start_up, 0.01)
        large = max(time_case(case, 4 * size) - start_up, 0.01)
        times = f"{size:>6,}: {small:5.2f} s {4 * size:>7,}: {large:5.2f} s"
        print(f"{case.name:<33}{times}  {large / small:4.1f} times")


if __name__ == "__main__":
    main()
