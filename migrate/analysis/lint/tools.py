"""Calls and drivers that the target release would not run, and arguments that it ignores."""

from __future__ import annotations

from typing import NamedTuple

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.schema import unsupported
from migrate.source import Document
from migrate.upgrade import dead


class Checked(NamedTuple):
    findings: list[Finding]
    later: int  # how many more `will-not-run` findings the newest release as target would give


def checked(document: Document, options: Options) -> Checked:
    """Check the calls and drivers of a trail of any format, a shortcut or a trailhead."""
    problems, later = dead.find_problems(document, options)
    if isinstance(document.data, dict):
        later += dead.later_forms(document, options, len(unsupported(document, options)))
    return Checked([problem.finding(document) for problem in problems], later)
