#!/usr/bin/env python3
"""Convert many invented trees in memory, and print a small input for each kind of failure.

    python scripts/generated_trees.py 20000 --jobs 2
    python scripts/generated_trees.py 1 --first 4711      # one seed again

A tree fails if it ends as an internal failure or `verify-failed`, loses a comment, changes in a
second run, or has a device run something else in the eyes of the tests' own reader. That covers
the known devices with no file, by the command line's rule. The same seed always gives the same
tree. It needs the `dev` extra, and exits with 1 if any tree failed.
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

# What differs between two failures of one kind: places, devices, quoted texts, numbers, data.
PARTICULARS = re.compile(r"""^\S+:\d+: |On [\w-]+, |'.*'|".*"|\d+|\[.*|\{.*""")


def classify_failure(tree: Any) -> str:
    """Return the tree's fault without what is particular to this tree, or "" if it has none."""
    fault = trees.judge(tree)
    if not fault:
        return ""
    return f"{fault.kind}: {PARTICULARS.sub('', fault.detail)[:70]}"


def try_seed(seed: int) -> str:
    """Return the kind of failure of the seed's tree, or "" if it has none."""
    try:
        return classify_failure(trees.invent(seed))
    except Exception as error:
        error.add_note(f"The seed was {seed}.")
        raise


def measure_depth(line: str) -> float:
    """Return a line's indentation. A list item is below its key even if they are level."""
    spaces = len(line) - len(line.lstrip(" "))
    if line.lstrip().startswith("-"):
        return spaces + 0.5
    return spaces


def make_shorter_texts(text: str) -> Iterator[str]:
    """Yield `text` without its comments, and then without each line, the outermost first.

    A line is cut once with the lines that are indented below it, and once alone.
    """
    yield re.sub(r"(?m)^\s*#.*\n|[ \t]+#.*", "", text)
    lines = text.splitlines(keepends=True)
    depths = list(map(measure_depth, lines))
    for start in sorted(range(len(lines)), key=lambda index: depths[index]):
        end = start + 1
        while end < len(lines) and depths[end] > depths[start]:
            end += 1
        yield "".join(lines[:start] + lines[end:])
        yield "".join(lines[:start] + lines[start + 1 :])


def make_smaller_trees(tree: Any) -> Iterator[Any]:
    """Yield the tree without one file, one option, or one part of a file."""
    for name in tree.files:
        files = dict(tree.files)
        del files[name]
        yield tree._replace(files=files)
    for name in tree.options:
        options = dict(tree.options)
        del options[name]
        yield tree._replace(options=options)
    for name, text in tree.files.items():
        for shorter in dict.fromkeys(make_shorter_texts(text)):
            if shorter != text:
                yield tree._replace(files=tree.files | {name: shorter})


def fails_alike(tree: Any, kind: str) -> bool:
    try:
        return classify_failure(tree) == kind
    except Exception:  # the tests' reader takes only well-formed trails
        return False


def shrink(tree: Any, kind: str) -> Any:
    """Return a tree that fails in the same way, and from which nothing more can be cut."""
    while True:
        before = tree
        candidates = list(make_smaller_trees(tree))
        index = 0
        while index < len(candidates):
            if fails_alike(candidates[index], kind):
                # Go on from the same index: the cuts before it have just been tried.
                tree = candidates[index]
                candidates = list(make_smaller_trees(tree))
            else:
                index += 1
        if tree is before:
            return tree


def print_example(kind: str, seeds: list[int]) -> None:
    """Print a small tree that has this kind of failure."""
    smallest = min(map(trees.invent, seeds[:20]), key=lambda tree: len(str(tree)))
    tree = shrink(smallest, kind)
    print(f"\n{len(seeds)} failed like this, with the seeds {seeds[:5]}")
    print(": ".join(trees.judge(tree)))
    print(f"options: {tree.options}")
    for name, text in tree.files.items():
        print(f"=== {name}")
        print(text.removesuffix("\n"), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("count", type=int, help="how many trees")
    parser.add_argument("--first", type=int, default=0, help="the first seed, to run in shards")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes")
    parser.add_argument("--show", type=int, default=10, help="how many kinds of failure to print")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    started = time.monotonic()
    failed = defaultdict(list)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for seed, kind in zip(seeds, pool.map(try_seed, seeds, chunksize=20), strict=True):
            if kind:
                failed[kind].append(seed)
    count = sum(map(len, failed.values()))
    print(f"{count} of {len(seeds)} trees failed, in {time.monotonic() - started:.0f} s")
    kinds = sorted(failed.items(), key=lambda pair: -len(pair[1]))
    for kind, its_seeds in kinds:
        print(f"{len(its_seeds):6} {kind} (seed {its_seeds[0]})", flush=True)
    for kind, its_seeds in kinds[: arguments.show]:
        print_example(kind, its_seeds)
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
