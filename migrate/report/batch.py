"""Join the outcomes of several repositories into the one that a report shows."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from migrate.conversion import Options
from migrate.findings import Finding, Location, finding
from migrate.report.outcome import Contents, Outcome, RepositoryRow, UnitRow
from migrate.workspace.paths import path_from

Answer = TypeVar("Answer")


def join_outcomes(outcomes: Mapping[Path, Outcome], root: Path, paths: Sequence[str]) -> Outcome:
    """Return the sum of the outcomes, with a row for each. All of its paths start at `root`.

    `outcomes` has each repository's by its directory, and `paths` are the PATHs as typed.
    """
    rows = []
    contents = []
    for directory, own in outcomes.items():
        rewriter = _PathRewriter(own, root)
        rows.append(RepositoryRow(path_from(root, directory), rewriter.rewrite_outcome()))
        if own.contents:
            contents.append((own.contents, rewriter.map_unit_paths()))

    findings: list[Finding] = []
    units: list[UnitRow] = []
    changes: list[tuple[str, str]] = []
    scriptless_edges: set[str] = set()
    later = files = exit_code = 0
    for _, outcome in rows:
        files += outcome.files
        exit_code = max(exit_code, outcome.exit_code)
        findings += outcome.findings
        changes += outcome.changes
        # The plan of a repository that stopped must not count as work that was done.
        if outcome.is_written or outcome.mode not in ("write", "out"):
            units += outcome.units
            scriptless_edges |= outcome.scriptless_edges
            later += outcome.later
    first = rows[0].outcome
    return Outcome(
        command=first.command,
        root=root,
        exit_code=exit_code,
        findings=sorted(findings),
        units=units,
        changes=sorted(changes),
        mode=first.mode,
        files=files,
        paths=paths,
        flags=first.flags,
        in_git=all(outcome.in_git for outcome in outcomes.values()),
        scriptless_edges=scriptless_edges,
        later=later,
        contents=_join_contents(contents),
        repositories=rows,
    )


@dataclass(frozen=True)
class _PathRewriter:
    """Spells the paths of one repository's outcome from the root of the batch."""

    outcome: Outcome
    root: Path

    def rewrite_outcome(self) -> Outcome:
        outcome = self.outcome
        pin = outcome.pin
        if pin:
            pin = pin._replace(path=self.rewrite(pin.path))
        return replace(
            outcome,
            root=self.root,
            findings=list(map(self._rewrite_finding, outcome.findings)),
            units=list(map(self._rewrite_unit, outcome.units)),
            changes=[(self.rewrite(path), action) for path, action in outcome.changes],
            scriptless_edges=set(map(self.rewrite, outcome.scriptless_edges)),
            stopped_by=list(map(self._rewrite_finding, outcome.stopped_by)),
            pin=pin,
            backup=outcome.backup and self.rewrite(outcome.backup),
            contents=None,
        )

    def map_unit_paths(self) -> dict[str, str]:
        """Return each path of the units, by its path from the root of the batch."""
        paths = {}
        for unit in self.outcome.units:
            for path in (unit.path, *unit.sources):
                paths[self.rewrite(path)] = path
        return paths

    def rewrite(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self._prefix, path))

    @cached_property
    def _prefix(self) -> str:
        return path_from(self.root, self.outcome.root)

    def _rewrite_unit(self, unit: UnitRow) -> UnitRow:
        sources = tuple(map(self.rewrite, unit.sources))
        return replace(unit, path=self.rewrite(unit.path), sources=sources)

    def _rewrite_finding(self, found: Finding) -> Finding:
        result = None
        if found.result:
            result = self._rewrite_location(found.result)
        also_at = tuple(map(self._rewrite_location, found.also_at))
        return replace(found, path=self.rewrite(found.path), result=result, also_at=also_at)

    def _rewrite_location(self, location: Location) -> Location:
        return location._replace(path=self.rewrite(location.path))


def _join_contents(parts: Sequence[tuple[Contents, Mapping[str, str]]]) -> Contents | None:
    """Return readers that ask the repository of each file.

    Each part is one repository's readers, and its own spelling of each path of the batch.
    """
    if not parts:
        return None
    unknown: bytes | Finding = finding("io-error", ".", 1, "No unit of this run has the file.")
    before, after = _Router(unknown), _Router(unknown)
    options_for = _Router(Options())
    for contents, paths in parts:
        for path, own_path in paths.items():
            before.routes[path] = (contents.before, own_path)
            after.routes[path] = (contents.after, own_path)
            options_for.routes[path] = (contents.options_for, own_path)
    return Contents(before, after, options_for)


@dataclass(frozen=True)
class _Router(Generic[Answer]):
    """Passes a path on to its repository's function."""

    default: Answer
    routes: dict[str, tuple[Callable[[str], Answer], str]] = field(default_factory=dict)

    def __call__(self, path: str) -> Answer:
        if path not in self.routes:
            return self.default
        ask, own_path = self.routes[path]
        return ask(own_path)
