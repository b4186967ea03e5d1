#!/usr/bin/env python3
"""Time `trail-migrate convert` against a baseline and a floor, on the same bytes.

convert   the whole process: start-up, reading, merging, verifying, writing and syncing
baseline  ruamel.yaml's round-trip load and dump of the input, in memory, on one core
floor     composing the input and the output with the C parser, in memory, on one core
check     `convert --check` on one bundle, as pre-commit runs it, before and after the conversion
"""

from __future__ import annotations

import argparse
import io
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmark_tree import write_tree
from ruamel.yaml import YAML
from ruamel.yaml.cyaml import CBaseLoader

CONVERT = (sys.executable, "-m", "migrate", "convert", "--format", "json")
# With these, nothing has to be worked out from the rest of the repository. This target spells a
# trail as the default does, so a converted bundle has no work left.
SETTINGS = ("--target", "2026.07", "--devices", "android-phone,android-tablet,ios-iphone,ios-ipad")


class Cost(NamedTuple):
    """What a command took."""

    seconds: float
    megabytes: float  # at its peak, in the largest of its processes


class CheckTimes(NamedTuple):
    """The median seconds of `convert --check` on one bundle."""

    plain: float
    with_settings: float
    imports: float  # of a process that only imports the libraries


def run(*command: object, allowed: Sequence[int] = (0,)) -> Cost:
    """Run a command and return its cost. Stop if its exit code is not `allowed`."""
    words = list(map(str, command))
    started = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    code = os.waitstatus_to_exitcode(status)
    if code not in allowed:
        sys.exit(f"{' '.join(words)} exited with {code}, so its time means nothing")
    units_per_megabyte = 1e6 if sys.platform == "darwin" else 1e3
    return Cost(seconds, usage.ru_maxrss / units_per_megabyte)


def time_on_texts(action: Callable[[str], object], files: Sequence[Path]) -> float:
    """Return the seconds that `action` takes over the files' texts, not counting their reading."""
    seconds = 0.0
    for file in files:
        text = file.read_text(encoding="utf-8-sig")
        started = time.perf_counter()
        action(text)
        seconds += time.perf_counter() - started
    return seconds


def time_check(bundle: Path, runs: int, exit_code: int) -> CheckTimes:
    """Time `convert --check` on one bundle, without `SETTINGS` and with them."""
    check = (*CONVERT, "--check", bundle)
    plain = []
    with_settings = []
    imports = []
    for _ in range(runs):  # in turns, so that a busy moment slows all three
        plain.append(run(*check, allowed=[exit_code]).seconds)
        with_settings.append(run(*check, *SETTINGS, allowed=[exit_code]).seconds)
        imports.append(run(sys.executable, "-c", "import click, ruamel.yaml").seconds)
    return CheckTimes(*map(statistics.median, (plain, with_settings, imports)))


def print_check(state: str, times: CheckTimes) -> None:
    print(
        f"check    {times.plain:8.2f} s on one {state} bundle, {times.with_settings:.2f} s with "
        f"target and devices set; the imports take {times.imports:.2f} s"
    )


def commit_all(top: Path) -> None:
    """Commit the files, in a new repository if there is none, whatever git's settings are."""
    git = ["git", "-C", str(top)]
    for setting in ("user.name=Benchmark", "user.email=b@example.com", "commit.gpgSign=false"):
        git += ["-c", setting]
    git += ["-c", "gc.auto=0"]  # it would run in the background, beside what is timed
    run(*git, "init", "--quiet")
    run(*git, "add", "--all")
    run(*git, "commit", "--quiet", "--allow-empty", "--no-verify", "--message", "Benchmark")


def count_bytes(files: Sequence[Path]) -> int:
    return sum(file.stat().st_size for file in files)


def measure(source: Path, copy: Path, arguments: argparse.Namespace) -> None:
    """Convert a copy of the tree at `source`, and print the figures."""
    inputs = sorted(source.rglob("*.yaml"))
    size = count_bytes(inputs)
    shutil.copytree(source, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    if arguments.git:
        commit_all(copy)
    os.sync()  # a file that has not reached the disk is cheaper to delete than a real one
    bundle = min(copy.rglob("*.trail.yaml")).parent
    legacy_check = time_check(bundle, arguments.check_runs, exit_code=1)
    flags = []
    if arguments.jobs:
        flags = ["--jobs", str(arguments.jobs)]
    seconds, megabytes = run(*CONVERT, *flags, copy)
    if arguments.git:
        commit_all(copy)
    converted_check = time_check(bundle, arguments.check_runs, exit_code=0)

    yaml = YAML()
    sample = arguments.sample
    sampled = inputs[::sample]
    baseline = time_on_texts(lambda text: yaml.dump(yaml.load(text), io.StringIO()), sampled)
    baseline *= size / count_bytes(sampled)
    floor = time_on_texts(compose, [*inputs, *copy.rglob("*.yaml")])

    def print_speed(name: str, taken: float, note: str) -> None:
        print(f"{name:<9}{taken:8.2f} s {size / taken / 1e6:6.2f} MB/s  {note}")

    baseline_note = "ruamel.yaml round trip"
    if sample > 1:
        baseline_note += f" (scaled up from 1 file in {sample})"
    print(f"{len(inputs):,} files, {size / 1e6:.1f} MB, {os.cpu_count()} cores")
    print_speed("convert", seconds, f"{baseline / seconds:.1f} times the baseline's speed")
    print_speed("baseline", baseline, baseline_note)
    print_speed("floor", floor, "C parser, input and output")
    print(f"memory   {megabytes:8.0f} MB in the largest process")
    print_check("legacy", legacy_check)
    print_check("converted", converted_check)


def compose(text: str) -> object:
    """Parse a text into nodes with ruamel.yaml's C parser."""
    return CBaseLoader(text).get_single_node()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--bundles", type=int, default=1500, help="how many to generate")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tree", type=Path, help="measure a copy of this tree instead")
    parser.add_argument("--jobs", type=int, help="passed to convert")
    parser.add_argument(
        "--sample", metavar="N", type=int, default=1, help="run the baseline on every Nth file"
    )
    parser.add_argument("--check-runs", metavar="N", type=int, default=11)
    parser.add_argument(
        "--no-git", dest="git", action="store_false", help="convert outside git, with a backup"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        # An installed package has bytecode, whatever this shell says about writing it.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=f"{work}/bytecode")
        os.environ["TRAIL_MIGRATE_CACHE"] = f"{work}/cache"
        source = arguments.tree or Path(work, "generated")
        if not arguments.tree:
            write_tree(source, arguments.bundles, arguments.seed)
        copy = Path(work, "converted")
        measure(source, copy, arguments)


if __name__ == "__main__":
    main()
