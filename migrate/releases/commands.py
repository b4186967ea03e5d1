"""Trailblaze's commands and flags by release, read from `commands.toml`."""

from __future__ import annotations

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from migrate.releases import ALL_RELEASES, Release


@dataclass(frozen=True)
class CommandChange:
    """A command or flag that some release lacks. `commands.toml` explains the fields."""

    command: str | None = None
    flag: str | None = None
    commands: Sequence[str] = ()
    value: str | None = None
    gone: str | None = None
    came: str | None = None
    write: str | None = None
    variable: str | None = None
    output_differs: bool = False
    is_idle_in_replay: bool = False
    advice: str = ""

    def is_lacking_in(self, release: Release) -> bool:
        """Return whether it came after the release, or was gone by then."""
        names = list(ALL_RELEASES)  # oldest first
        age = names.index(release.name)
        if self.came:
            return age < names.index(self.came)
        return self.gone is not None and age >= names.index(self.gone)


class CommandTable(NamedTuple):
    """All that `commands.toml` says."""

    run_commands: frozenset[str]
    flags_with_value: frozenset[str]
    changes: tuple[CommandChange, ...]


@cache
def load_commands() -> CommandTable:
    """Return all that `commands.toml` says."""
    table = tomllib.loads(files(__package__).joinpath("commands.toml").read_text("utf-8"))
    changes = tuple(CommandChange(**row) for row in table["change"])
    return CommandTable(frozenset(table["run"]), frozenset(table["with_value"]), changes)
