#!/usr/bin/env python3
"""Time `trail-migrate convert` against a baseline and a floor, on the same bytes.

convert   the whole process: start-up, reading, merging, verifying, writing and syncing
baseline  ruamel.yaml's round-trip load and dump of the input, in memory, on one core
floor     composing the input and the output with the C parser, in memory, on one core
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

from benchmark_tree import write_tree
from ruamel.yaml import YAML
from yaml import CBaseLoader

CONVERT = (sys.executable, "-m", "migrate", "convert", "--format", "json")


def run(*command: object, allowed: Sequence[int] = (0,)) -> tuple[float, float]:
    """Seconds, and the peak memory in MB of the largest of the command's processes."""
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if (code := os.waitstatus_to_exitcode(status)) not in allowed:
        sys.exit(f"{' '.join(map(str, command))} exited with {code}, so its time means nothing")
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def timed(action: Callable[[str], object], files: Sequence[Path]) -> float:
    """The seconds that `action` takes over the files' texts, not counting their reading."""
    seconds = 0.0
    for file in files:
        text = file.read_text(encoding="utf-8-sig")
        started = time.perf_counter()
        action(text)
        seconds += time.perf_counter() - started
    return seconds


def compose(text: str) -> object:
    return CBaseLoader(text).get_single_node()


def start_up(bundle: Path, runs: int) -> tuple[float, float]:
    """Median seconds of `convert --check` on one bundle, and of importing its two libraries."""
    imports = sys.executable, "-c", "import click, yaml"
    pairs = [
        (run(*CONVERT, "--check", bundle, allowed=(0, 1))[0], run(*imports)[0]) for _ in range(runs)
    ]
    check, bare = map(statistics.median, zip(*pairs, strict=True))
    return check, bare


def measure(source: Path, copy: Path, jobs: int | None, sample: int, start_up_runs: int) -> None:
    inputs = sorted(source.rglob("*.yaml"))
    size = sum(file.stat().st_size for file in inputs)
    shutil.copytree(source, copy, symlinks=True)
    os.sync()  # a file that has not reached the disk is cheaper to delete than a real one
    check, bare = start_up(min(copy.rglob("*.trail.yaml")).parent, start_up_runs)
    seconds, memory = run(*CONVERT, *(("--jobs", jobs) if jobs else ()), copy)

    yaml = YAML()
    sampled = inputs[::sample]
    baseline = timed(lambda text: yaml.dump(yaml.load(text), io.StringIO()), sampled)
    baseline *= size / sum(file.stat().st_size for file in sampled)
    floor = timed(compose, [*inputs, *copy.rglob("*.yaml")])

    print(f"{len(inputs):,} files, {size / 1e6:.1f} MB, {os.cpu_count()} cores")
    estimate = f" (scaled up from 1 file in {sample})" if sample > 1 else ""
    for name, taken, note in (
        ("convert", seconds, f"{baseline / seconds:.1f} times the baseline's speed"),
        ("baseline", baseline, f"ruamel.yaml round trip{estimate}"),
        ("floor", floor, "C parser, input and output"),
    ):
        print(f"{name:<9}{taken:8.2f} s {size / taken / 1e6:6.2f} MB/s  {note}")
    print(f"memory   {memory:8.0f} MB in the largest process")
    print(
        f"start-up {check:8.2f} s for --check on one bundle, {check / bare:.1f} times the imports"
    )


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
    parser.add_argument("--start-up-runs", metavar="N", type=int, default=11)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        # An installed package has bytecode, whatever this shell says about writing it.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=f"{work}/bytecode")
        source = arguments.tree or Path(work, "generated")
        if not arguments.tree:
            write_tree(source, arguments.bundles, arguments.seed)
        copy = Path(work, "converted")
        measure(source, copy, arguments.jobs, arguments.sample, arguments.start_up_runs)


if __name__ == "__main__":
    main()
