"""What a command has to report, whatever the format."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from migrate.conversion import OptionsFor
from migrate.findings import Finding
from migrate.releases.pins import Pin

if TYPE_CHECKING:
    from migrate.analysis.outline import Outline
    from migrate.script_runs.comparison import CommandResult

CommandName = Literal["convert", "merge", "split", "verify", "check"]
Mode = Literal["write", "dry-run", "diff", "check", "out"]


class Contents(NamedTuple):
    """Reads a unit's files as they were and as they become. A finding stands for a failure."""

    before: Callable[[str], bytes | Finding]
    after: Callable[[str], bytes | Finding]
    options_for: OptionsFor


@dataclass(frozen=True)
class UnitRow:
    """One trail, waypoint, edge, pack or other file that a command converted or judged."""

    kind: str
    path: str
    sources: tuple[str, ...]
    ok: bool
    devices: Mapping[str, str] = field(default_factory=dict)  # what each classifier runs, briefly
    patch: Callable[[], bytes] | None = None  # computed only if a report has room for it
    begun: bool = False  # some of its changes were made
    dead_calls: int = 0  # those that will not run, which `verify` only counts and `check` lists
    outline: Outline | None = None  # of a trail, if it was made while the files were parsed


class RepositoryRow(NamedTuple):
    """One of several repositories. The paths of its outcome start where those of the whole do."""

    path: str
    outcome: Outcome


@dataclass(frozen=True)
class Outcome:
    """What a command did and found, for a report.

    Paths are POSIX and relative to `root`: the git root, if there is one.
    """

    command: CommandName
    root: Path
    exit_code: int
    findings: Sequence[Finding]
    units: Sequence[UnitRow] = ()
    changes: Sequence[tuple[str, str]] = ()  # a path, with "create", "modify" or "delete"
    mode: Mode = "write"
    files: int = 0  # how many were read
    paths: Sequence[str] = ()  # PATH arguments as typed, for suggesting the next command
    flags: Sequence[str] = ()  # the other arguments, without those that choose mode or format
    in_git: bool = True  # False outside a work tree, where there is no HEAD to verify against
    base: str = "HEAD"  # the commit that has the old files
    # The shortcuts and trailheads that are keyed outside any trailmap, so that nothing runs them.
    scriptless_edges: Set[str] = frozenset()
    stopped_by: Sequence[Finding] = ()  # the errors for which nothing at all is written
    failing_codes: Sequence[str] = ()  # if only these warnings fail the run, and not all
    git_operation: str = ""  # what git is in the middle of once edits are carried, such as "rebase"
    later: int = 0  # how many more `will-not-run` findings the newest release as target would give
    target: str | None = None
    pin: Pin | None = None  # the one that chose the target; None if that was named
    backup: str | None = None  # the zip file of originals; absolute, unless it is below `root`
    runs: Sequence[CommandResult] = ()  # of `verify --run`
    repositories: Sequence[RepositoryRow] = ()  # if the PATHs name more than one
    contents: Contents | None = None  # only Markdown and HTML read them, for their outlines

    @property
    def is_final(self) -> bool:
        """Whether the old files were replaced, so that a second run has nothing to report."""
        return self.mode == "write" and bool(self.changes)

    @property
    def is_written(self) -> bool:
        """Whether `changes` were made, which a preview or a stopped run only foretells."""
        return self.mode in ("write", "out") and not self.stopped_by

    @property
    def dead_calls(self) -> int:
        """How many things will not run, and have no finding."""
        return sum(unit.dead_calls for unit in self.units)

    @property
    def has_errors(self) -> bool:
        """Whether any finding is an error."""
        return any(found.severity == "error" for found in self.findings)

    @property
    def rerun_note(self) -> str:
        """What must follow the advice to run again with another flag."""
        if self.is_final:
            return " in a dry run on the old files"
        return ""
