#!/usr/bin/env python3
"""Convert many invented trees in memory, and print a small input for each kind of failure.

    python scripts/generated_trees.py 20000 --jobs 2
    python scripts/generated_trees.py 1 --first 4711      # one seed again

A tree fails if it ends as an internal failure or `verify-failed`, loses a comment, changes in a
second run, or has a device run something else in the eyes of the tests' own reader. The same
seed always gives the same tree. It needs the `dev` extra, and exits with 1 if any tree failed.
"""

from __future__ import annotations

import argparse
import importlib
import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
trees = importlib.import_module("trees")

PARTICULARS = re.compile(r"""^\S+:\d+: |On [\w-]+, |'.*'|".*"|\d+|\[.*|\{.*""")


def kind_of_failure(tree: Any) -> str:
    """The fault without what is particular to this tree, or "" if there is none."""
    fault = trees.judge(tree)
    return f"{fault.kind}: {PARTICULARS.sub('', fault.detail)[:70]}" if fault else ""


def run(seed: int) -> str:
    try:
        return kind_of_failure(trees.invent(seed))
    except Exception as error:
        error.add_note(f"The seed was {seed}.")
        raise


def without_a_part(text: str) -> Iterator[str]:
    """`text` without its comments, and then without one line and those indented below it."""
    yield re.sub(r"(?m)^\s*#.*\n|[ \t]+#.*", "", text)
    lines = text.splitlines(keepends=True)
    depths = [
        len(line) - len(line.lstrip(" ")) + 0.5 * (line.lstrip()[:1] == "-") for line in lines
    ]
    for start in sorted(range(len(lines)), key=depths.__getitem__):
        ends = (at for at in range(start + 1, len(lines)) if depths[at] <= depths[start])
        yield "".join(lines[:start] + lines[next(ends, len(lines)) :])
        yield "".join(lines[:start] + lines[start + 1 :])


def smaller(tree: Any) -> Iterator[Any]:
    files, options = tree.files, tree.options
    for name in files:
        yield tree._replace(files={n: text for n, text in files.items() if n != name})
    for name in options:
        yield tree._replace(options={n: value for n, value in options.items() if n != name})
    for name, text in files.items():
        for less in dict.fromkeys(without_a_part(text)):
            if less != text:
                yield tree._replace(files=files | {name: less})


def fails_alike(tree: Any, kind: str) -> bool:
    try:
        return kind_of_failure(tree) == kind
    except Exception:  # the tests' reader takes only well-formed trails
        return False


def shrunk(tree: Any, kind: str) -> Any:
    """Each pass goes on where the last cut was made, until a whole pass makes none."""
    at, progress = 0, False
    while True:
        trials = list(enumerate(smaller(tree)))[at:]
        if found := next((trial for trial in trials if fails_alike(trial[1], kind)), None):
            (at, tree), progress = found, True
        elif progress:
            at, progress = 0, False
        else:
            return tree


def show(kind: str, seeds: list[int]) -> None:
    tree = shrunk(min(map(trees.invent, seeds[:20]), key=lambda tree: len(str(tree))), kind)
    print(f"\n{len(seeds)} failed like this, with the seeds {seeds[:5]}")
    print(": ".join(trees.judge(tree)), f"options: {tree.options}", sep="\n")
    for name, text in tree.files.items():
        print(f"=== {name}\n{text}", end="" if text.endswith("\n") else "\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("count", type=int, help="how many trees")
    parser.add_argument("--first", type=int, default=0, help="the first seed, to run in shards")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes")
    parser.add_argument("--show", type=int, default=10, help="how many kinds of failure to print")
    arguments = parser.parse_args()
    seeds, started = range(arguments.first, arguments.first + arguments.count), time.monotonic()
    failed = defaultdict(list)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for seed, kind in zip(seeds, pool.map(run, seeds, chunksize=20), strict=True):
            if kind:
                failed[kind].append(seed)
    count = sum(map(len, failed.values()))
    print(f"{count} of {len(seeds)} trees failed, in {time.monotonic() - started:.0f} s")
    kinds = sorted(failed.items(), key=lambda pair: -len(pair[1]))
    for kind, its_seeds in kinds:
        print(f"{len(its_seeds):6} {kind} (seed {its_seeds[0]})", flush=True)
    for kind, its_seeds in kinds[: arguments.show]:
        show(kind, its_seeds)
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
