"""Put the steps of a legacy bundle's files side by side, for a matrix.

Only equal wording shares a row. The merge goes further, but may refuse a bundle, and a matrix
must show every one.
"""

from __future__ import annotations

from collections.abc import Iterable

from migrate.analysis.trail import TrailFile, TrailStep
from migrate.diffing import find_stretches

Steps = dict[TrailFile, TrailStep]


def aligned(files: Iterable[TrailFile]) -> list[Steps]:
    """Every step of every file once, and those of each file in their order."""
    rows: list[tuple[tuple[str, str], Steps]] = []
    for file in files:
        own = [(_name(step, index), {file: step}) for index, step in enumerate(file.steps)]
        merged = []
        for stretch in find_stretches([n for n, _ in rows], [n for n, _ in own]):
            before, added = rows[stretch.old], own[stretch.new]
            if stretch.equal:
                merged += [(name, a | b) for (name, a), (_, b) in zip(before, added, strict=True)]
            else:
                merged += before + added
        rows = merged
    return [steps for _, steps in rows]


def _name(step: TrailStep, index: int) -> tuple[str, str]:
    """What a step is lined up by.

    Each platform starts its app in its own way, and a trail still has only one start.
    """
    opens = index == 0 and step.kind in ("trailhead", "tools")
    return ("trailhead", "") if opens else (step.kind, step.text)
