"""Run a command once for each repository that its PATHs name, and make one report of that."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from migrate.cli import BROKEN, FAILED, describe_failure, options
from migrate.findings import finding
from migrate.report.outcome import CommandName, Mode, Outcome
from migrate.settings.globs import anchor_glob
from migrate.settings.load import UsageError, load_settings
from migrate.workspace.discover import find_common_directory, find_existing, find_root, locate
from migrate.workspace.git import is_repository
from migrate.workspace.repositories import Repository


class Batch:
    """The repositories of a command's PATHs. Most often there is one."""

    def __init__(self, paths: Sequence[str], repositories: Sequence[Repository]) -> None:
        self._paths = paths
        self.repositories = repositories
        places: list[Path] = []
        for repository in self.repositories:
            places += find_existing(repository.places)
        self.directory = find_common_directory(places)
        self.root = find_root(places)  # where the paths of the report and the patch start

    @property
    def has_several(self) -> bool:
        return len(self.repositories) > 1

    def choose_format(self, flags: Mapping[str, object]) -> str | None:
        """Return the format of the flag, or else the one that all settings files agree on."""
        formats = set()
        for repository in self.repositories:
            with suppress(UsageError):  # the repository's own run reports it
                formats.add(load_settings(repository.directory, flags).format)
        if len(formats) == 1:
            return formats.pop()
        return load_settings(None, {"format": flags.get("format")}).format

    def exclude_others(self, paths: Sequence[str], flags: Mapping[str, Any]) -> dict[str, object]:
        """Return the flags of one repository's run, which leaves out those that lie inside it."""
        if not self.has_several:
            return dict(flags)
        own = _find_directory(paths)
        exclude = list(flags.get("exclude") or ())
        for repository in self.repositories:
            is_inside = own in repository.directory.parents
            if is_inside and is_repository(repository.directory):
                exclude.append(anchor_glob("/", repository.directory))
        return {**flags, "exclude": tuple(exclude)}

    def find_share(self, directory: Path, paths: Sequence[str]) -> Path:
        """Return the part for these PATHs of a directory that stands for all, as `--out` does."""
        return directory / _find_directory(paths).relative_to(self.directory)

    def run(
        self,
        command: CommandName,
        run_one: Callable[[Sequence[str]], Outcome],
        mode: Mode = "write",
    ) -> Outcome:
        """Call `run_one` with the PATHs of each repository, and return the outcome of them all.

        Of several, one that fails gets an error in the report, and the others still run.
        """
        if not self.has_several:
            return run_one(self._paths)
        from migrate.report.batch import join_outcomes

        outcomes = {}
        misuses = []
        for repository in self.repositories:
            try:
                outcomes[repository.directory] = run_one(repository.paths)
            except Exception as error:
                if isinstance(error, UsageError):
                    misuses.append(str(error))
                failure = _build_failure(command, repository, error)
                outcomes[repository.directory] = replace(failure, mode=mode)
        if len(misuses) == len(outcomes) and len(set(misuses)) == 1:
            raise UsageError(misuses[0])  # it is a flag that is wrong, and no repository
        return join_outcomes(outcomes, self.root, self._paths)


def _find_directory(paths: Sequence[str]) -> Path:
    return find_common_directory(find_existing(locate(paths, must_exist=False)))


def _build_failure(command: CommandName, repository: Repository, error: Exception) -> Outcome:
    """Return the outcome of a repository whose run ended with an exception."""
    found = finding("repository-failed", ".", 1, describe_failure(error))
    # The exit code for misuse would say that nothing was changed, which the others may have been.
    exit_code = FAILED if isinstance(error, UsageError) else BROKEN
    flags = options.list_typed_flags()
    return Outcome(command, repository.directory, exit_code, [found], flags=flags)
