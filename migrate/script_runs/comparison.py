"""Run a command before and after a migration, and report each test that it runs differently."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from migrate.conversion import OptionsFor
from migrate.findings import Finding, finding
from migrate.lineage import Lineage
from migrate.phrasing import join_names, pluralize
from migrate.script_runs.resolve import ANY_DEVICE, RunResolver, ScriptedRun
from migrate.script_runs.scratch import (
    Execution,
    copy_old_tree,
    copy_work_tree,
    execute_all,
    make_scratch_directory,
)


@dataclass(frozen=True)
class CommandResult:
    """The tests that one command starts in each tree, and the findings about it."""

    command: str
    before: Sequence[ScriptedRun]
    after: Sequence[ScriptedRun]
    findings: Sequence[Finding]


@dataclass(frozen=True)
class CommandComparer:
    """Compares what commands start in the work tree at `root` and in its state in `against`."""

    root: Path
    verified: Path  # the directory that holds the PATHs
    against: str
    options_for: OptionsFor
    successors: Mapping[str, str]  # the file that took the place of each old one
    seconds: float  # the time limit, for each tree

    def compare(self, commands: Sequence[str]) -> list[CommandResult]:
        """Run each command in both trees, and return its result."""
        with make_scratch_directory(self.root) as copy:
            copy_old_tree(self.against, self.root, self.verified, copy)
            old = execute_all(commands, self.root, copy, self.seconds)
        with make_scratch_directory(self.root) as copy:
            copy_work_tree(self.root, copy)
            new = execute_all(commands, self.root, copy, self.seconds)
        return list(map(self._compare_executions, commands, old, new))

    def _compare_executions(self, command: str, old: Execution, new: Execution) -> CommandResult:
        before = RunResolver(old, self.options_for, self.successors).list_runs()
        after = RunResolver(new, self.options_for, {}).list_runs()

        script = self._find_script(command)
        cause = self._explain_if_unproven(old, new, before)
        if cause:
            findings = [finding("run-unproven", script, 1, f"`{command}` {cause}")]
        else:
            lineage = self.options_for(script).lineage
            findings = list(_report_differences(command, script, before, after, lineage))
            if new.exit_code:
                findings.append(self._report_failure(command, script, old, new))
        return CommandResult(command, before, after, findings)

    def _find_script(self, command: str) -> str:
        """Return the file that findings point at: the first that the command names, if any."""
        words = re.findall(r"[\w./-]+", command)
        if "make" in words:
            words.append("Makefile")
        for word in words:
            file = Path(word).resolve()
            if file.is_relative_to(self.root) and file.is_file():
                return file.relative_to(self.root).as_posix()
        return "."

    def _explain_if_unproven(
        self, old: Execution, new: Execution, before: Sequence[ScriptedRun]
    ) -> str:
        """Return why the executions prove nothing, or "" if they can be compared."""
        if old.exit_code is None or new.exit_code is None:
            return f"was stopped after {self.seconds:g} seconds. Give it more with --run-timeout."
        for execution in (old, new):
            if self._reads_work_tree(execution):
                return "runs files of the work tree, not of its scratch copy. Use relative paths."
        if not old.calls:
            return (
                f"never calls `trailblaze` in {self.against}, where it exits with {old.exit_code}. "
                "It must call that by its name alone, and need no file that git ignores."
            )
        if not any(run.has_started for run in before):
            return f"calls `trailblaze` in {self.against}, but runs no test there."
        return ""

    def _reads_work_tree(self, execution: Execution) -> bool:
        """Return whether an absolute path led a call out of the copy, and back to today's files."""
        for call in execution.calls:
            for file in map(Path, (*call.texts, *call.missing)):
                if file.is_relative_to(self.root) and not file.is_relative_to(execution.copy):
                    return True
        return False

    def _report_failure(self, command: str, script: str, old: Execution, new: Execution) -> Finding:
        """Return the error for a command that fails in the new tree."""
        if not old.exit_code:
            message = f"`{command}` succeeded before, and now exits with {new.exit_code}."
            return finding("run-changed", script, 1, message)
        message = (
            f"`{command}` fails in both trees, with {old.exit_code} and {new.exit_code}, "
            "so what it would run after that point is not compared."
        )
        # A script may fail on the report that no Trailblaze wrote, after it has run every test.
        # Only the user can tell that from a failure halfway.
        if "run-incomplete" in self.options_for(script).accept:
            found = finding("run-incomplete", script, 1, f"{message} You accepted this.")
            return replace(found, severity="warning", accepted=True)
        advice = "Make it succeed, or --accept run-incomplete if it fails only after its last run."
        return finding("run-incomplete", script, 1, f"{message} {advice}")


def _report_differences(
    command: str,
    script: str,
    before: Sequence[ScriptedRun],
    after: Sequence[ScriptedRun],
    lineage: Lineage,
) -> Iterator[Finding]:
    """Yield an error for each test that is not run as it was."""
    old_runs, new_runs = _group_by_test(before), _group_by_test(after)
    for test in sorted(old_runs.keys() | new_runs.keys()):
        lost, gained = _drop_equal_runs(old_runs[test], new_runs[test], lineage)
        if not lost and not gained:
            continue
        message = (
            f"Under `{command}`, {test} was {_describe_runs(old_runs[test])}, "
            f"and is {_describe_runs(new_runs[test])}."
        )
        may_take_several_platforms = any(" or " in run.where for run in gained)
        if may_take_several_platforms:
            message += " Name the device with --device."
        yield finding("run-changed", script, 1, message)


def _group_by_test(runs: Sequence[ScriptedRun]) -> defaultdict[str, list[ScriptedRun]]:
    grouped = defaultdict(list)
    for run in runs:
        grouped[run.test].append(run)
    return grouped


def _drop_equal_runs(
    before: Sequence[ScriptedRun], after: Sequence[ScriptedRun], lineage: Lineage
) -> tuple[list[ScriptedRun], list[ScriptedRun]]:
    """Return the old runs of a test that no new one repeats, and the new ones that are left."""
    lost = []
    gained = list(after)
    # A run on any device could take the partner of one on a certain device, so it goes last.
    for old in sorted(before, key=lambda run: run.where == ANY_DEVICE):
        for new in gained:
            if _is_same_run(old, new, lineage):
                gained.remove(new)
                break
        else:
            lost.append(old)
    return lost, gained


def _is_same_run(old: ScriptedRun, new: ScriptedRun, lineage: Lineage) -> bool:
    """Return whether each device that the old run was meant for gets the same from the new one."""
    takes_attached_device = old.where == ANY_DEVICE and not new.names_device
    if old.where != new.where and not takes_attached_device:
        return False
    is_compared = False
    for device in {*old.modes, *new.modes}:
        old_key = lineage.winner(old.modes, device)
        new_mode = lineage.resolve(new.modes, device)
        if old_key is None or new_mode is None or old_key in old.unmeant:
            continue
        if old.modes[old_key] != new_mode:
            return False
        is_compared = True
    return is_compared


def _describe_runs(runs: Sequence[ScriptedRun]) -> str:
    """Return a phrase such as `replayed on android and skipped on ios (2 times)`."""
    totals: Counter[str] = Counter()
    for run in runs:
        phrase = run.describe_modes()
        if run.has_started and not run.depends_on_device:
            phrase += f" on {run.where}"
        totals[phrase] += 1
    phrases = []
    for phrase, count in sorted(totals.items()):
        if count > 1:
            phrase += f" ({pluralize(count, 'time')})"
        phrases.append(phrase)
    return join_names(phrases) or "not run"
