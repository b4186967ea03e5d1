"""`merge`, and what `convert` does during and after one of git's own merges."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING

import click

from migrate.branches.operation import (
    FinishedOperation,
    find_finished_operation,
    find_stopped_operation,
    has_unmerged_files,
)
from migrate.cli import BROKEN, FAILED, options
from migrate.cli.output import choose_exit_code, report_and_exit
from migrate.conversion import kind_of
from migrate.findings import Finding, finding
from migrate.report.outcome import Mode, Outcome, UnitRow
from migrate.settings.load import UsageError
from migrate.settings.table import Settings
from migrate.workspace.discover import Selection, find_common_directory, locate
from migrate.workspace.git import GitError, find_work_tree
from migrate.workspace.lock import hold_lock

if TYPE_CHECKING:
    from migrate.branches.merging import CarriedMerge


@click.command()
@click.argument("ref")
@options.setting_flags(*options.CONVERTING)
@options.reporting
def merge(ref: str, verbose: bool, **flags: object) -> None:
    """Merge a branch across the migration.

    Merges REF as `git merge --no-commit` would, where one side has migrated and the other has
    edited legacy files. Those edits are carried into the converted files, by step and by device.
    Then commit, or run `git merge --abort`.

    It uses the settings of the side that has migrated, and finds most flags that `convert` had
    there. Repeat any other, such as --platform or --accept.
    """
    from migrate.branches.merging import merge_ref

    root = find_work_tree(Path.cwd())
    if root is None:
        raise UsageError("`merge` needs git, and this directory is not in a repository.")
    with hold_lock(root):
        done = merge_ref(root, ref, flags)
    report_and_exit(_build_outcome(root, done, "write"), done.settings.format, verbose=verbose)


def finish_gits_merge(
    paths: Sequence[str], flags: Mapping[str, object], mode: Mode, patch_root: Path
) -> Outcome | None:
    """Carry the legacy edits into a merge that git has stopped in, if there are any."""
    root = find_work_tree(find_common_directory(locate(paths)))
    if root is None:
        return None
    operation = find_stopped_operation(root)
    if operation is None and not has_unmerged_files(root):
        return None
    from migrate.branches.stopped import finish_operation, refuse_unknown_merge

    if operation is None:
        done = refuse_unknown_merge(root)
    else:
        with hold_lock(root):
            done = finish_operation(root, operation, flags, patch_root, writes=mode == "write")
    if done is None:
        return None
    return _build_outcome(root, done, mode)


def convert_after_carrying(carried: Outcome, convert: Callable[[], Outcome]) -> Outcome:
    """Run the usual conversion, which most often has no work, and return one outcome for both.

    In a rebase it converts what earlier commits have added. That is staged too, or
    `git rebase --continue` would refuse. Nothing is staged if it touches the user's unstaged work.
    """
    from migrate.branches.install import find_clean_paths, stage_files

    merge_is_unfinished = carried.exit_code or not carried.is_written
    if merge_is_unfinished:
        return carried  # a plain conversion would let each legacy file that is left win
    clean = find_clean_paths(carried.root)
    converted = convert()
    if not converted.changes and not converted.has_errors:
        return carried
    changes = dict(converted.changes)
    findings = converted.findings
    if not converted.exit_code:  # the other files' warnings would bury those of this commit
        findings = [found for found in findings if found.path in changes]
    joined = replace(
        converted,
        findings=sorted({*carried.findings, *findings}),
        changes=sorted((changes | dict(carried.changes)).items()),
    )
    replaced = {path for path, action in converted.changes if action != "create"}
    if converted.stopped_by or converted.exit_code == BROKEN or not replaced <= clean:
        return joined
    stage_files(carried.root, changes)
    if converted.exit_code:  # a test is held back, but git has no conflict and can go on
        return replace(joined, git_operation=carried.git_operation)
    return replace(joined, command="merge", git_operation=carried.git_operation)


def review_finished_merge(outcome: Outcome, selection: Selection, settings: Settings) -> Outcome:
    """Return the outcome with the errors of a merge or rebase that git has just made by itself.

    It may have brought back a deleted test, or brought in a script that names a legacy file.
    """
    operation = find_finished_operation(outcome.root)
    if operation is None:
        return outcome
    from migrate.branches.revived import find_revived_tests

    trails = selection.files.get("trails", ())
    errors = find_revived_tests(outcome.root, operation, trails, settings.lineage)
    findings = [selection.options_for.overrule(error) for error in errors]
    reported = {(found.path, found.line) for found in outcome.findings if found.impact == "breaks"}
    try:
        for found in _find_merged_breaks(operation, selection, settings):
            if (found.path, found.line) not in reported:
                findings.append(found)
    except GitError as error:  # as in a partial clone that cannot fetch the old files
        message = (
            f"The scripts that the last `git {operation.command}` brought in were not checked for "
            f"names of legacy files, since {error}. Let git fetch the old files, and run again."
        )
        findings.append(selection.options_for.overrule(finding("not-checked-out", ".", 1, message)))
    return replace(
        outcome,
        findings=sorted([*outcome.findings, *findings]),
        exit_code=outcome.exit_code or choose_exit_code(findings, strict=settings.strict),
    )


def _find_merged_breaks(
    operation: FinishedOperation, selection: Selection, settings: Settings
) -> Iterator[Finding]:
    """Yield the breaks that `verify` finds against the legacy side, in that side's own lines."""
    from migrate.references.merged_lines import find_merged_lines

    # The conversion that has just run may have deleted a PATH, or moved it with its pack.
    places = [directory for directory in selection.directories if directory.exists()]
    if not places:
        return
    for legacy, migrated in permutations([operation.ours, operation.theirs]):
        lines = find_merged_lines(selection.root, legacy, migrated)
        if not lines:
            continue
        from migrate.compare import compare

        with compare(places, f"{legacy}^0", settings) as comparison:
            findings = comparison.findings
        for found in findings:
            if found.impact == "breaks" and (found.path, found.line) in lines:
                cause = f"After the last `git {operation.command}`, this line is for legacy files."
                yield replace(found, message=f"{cause} {found.message}")


def _build_outcome(root: Path, done: CarriedMerge, mode: Mode) -> Outcome:
    rows = []
    for path in sorted(done.carried.keys() | done.unmerged):
        kind = kind_of(posixpath.basename(path)) or "references"
        rows.append(UnitRow(kind, path, (path,), ok=path not in done.unmerged))
    if done.patch:
        rows.append(UnitRow("patch", "", (), ok=True, patch=lambda: done.patch))
    exit_code = choose_exit_code(done.findings, strict=done.settings.strict)
    if mode == "check":
        exit_code = exit_code or FAILED
    return Outcome(
        command="merge",
        root=root,
        exit_code=exit_code,
        findings=sorted(done.findings),
        units=rows,
        changes=list(done.carried.items()),
        mode=mode,
        files=len(done.carried),
        flags=options.list_typed_flags(),
        scriptless_edges={found.path for found in done.findings if found.code == "keyed-body"},
        git_operation=done.command,
    )
