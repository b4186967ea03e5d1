"""The commands that a report suggests running next."""

from __future__ import annotations

import shlex
from itertools import pairwise
from typing import NamedTuple

from migrate.findings import ACCEPTABLE
from migrate.report.outcome import Outcome
from migrate.report.summary import select_units

_MAX_SCRIPTS_ACCEPTED = 5  # with more, the command would be too long to read before running it
# Unless one of these stops the run, it was found in git's history, which `review` does not read.
_ERRORS_AFTER_A_MERGE = {"revived-test", "stale-reference", "not-checked-out"}
_ERRORS_THAT_REVIEW_ASKS_ABOUT = {
    "no-platform",
    "ambiguous-name",
    "stale-reference",
    "pin-conflict",
    *ACCEPTABLE,
}
# For each operation of git's: the command that finishes it, and the one that undoes it.
_GIT_COMMANDS = {
    "merge": ("git commit", "git merge --abort"),
    "squash": ("git commit", "git reset --merge"),
    "rebase": ("git rebase --continue", "git rebase --abort"),
    "cherry-pick": ("git cherry-pick --continue", "git cherry-pick --abort"),
}


class Suggestion(NamedTuple):
    """A command that is ready to paste into a shell, and what it is for."""

    purpose: str
    command: str


def list_pending_files(outcome: Outcome) -> list[str]:
    """Under `--check`, return a file that exists for each unit that is still to be done."""
    if outcome.mode != "check":
        return []
    files = []
    for unit in select_units(outcome, ok=True):
        replaced = [path for path in unit.sources if path != unit.path]
        if replaced:
            files.append(replaced[0])
        else:
            files.append(unit.path)
    return files


def word_pending(outcome: Outcome) -> str:
    """Return what `--check` says of a file that is still to be done."""
    if outcome.command == "merge":
        return f"not carried yet. Run: {_spell_command(outcome, 'convert', *outcome.flags)}"
    state = "migrated" if outcome.command == "convert" else "split"
    return f"not {state} yet. Run: {_repeat_command(outcome)}"


def suggest_commands(outcome: Outcome) -> list[Suggestion]:
    """Return the commands that the user is likely to want next."""
    if outcome.command == "convert" and outcome.git_operation:
        finish, _ = _GIT_COMMANDS[outcome.git_operation]
        return [*_suggest_remedies(outcome), Suggestion("Leave the rest for later", finish)]
    if outcome.command in ("convert", "split"):
        return _suggest_remedies(outcome) + _suggest_next_steps(outcome)
    if outcome.command == "merge":
        return _suggest_finishing(outcome)
    codes = {found.code for found in outcome.findings}
    is_unmigrated = "legacy-format" in codes or "shadowed-trail" in codes
    if outcome.command == "check" and is_unmigrated:
        preview = _spell_command(outcome, "convert", "--dry-run")
        return [Suggestion("Preview the migration", preview)]
    return []


def _suggest_finishing(outcome: Outcome) -> list[Suggestion]:
    """Return the commands that finish a merge, or undo it."""
    if not outcome.git_operation:
        return []
    if not outcome.is_written:
        return [Suggestion("Write it", _spell_command(outcome, "convert", *outcome.flags))]
    finish, undo = _GIT_COMMANDS[outcome.git_operation]
    if outcome.has_errors:
        return [Suggestion("Resolve, `git add`, then", finish), Suggestion("Or undo it", undo)]
    return [Suggestion("Finish it", finish), Suggestion("Or undo it", undo)]


def _suggest_remedies(outcome: Outcome) -> list[Suggestion]:
    """Return the commands that deal with errors and open questions."""
    errors = set()
    has_possible_match = False
    for found in outcome.findings:
        if found.severity == "error" and not found.is_firm:
            errors.add(found.code)
        # Once the old files are gone, an answer can no longer join two steps.
        if found.code == "possible-match" and not found.accepted and not outcome.is_final:
            has_possible_match = True

    suggestions = []
    from_history = _ERRORS_AFTER_A_MERGE - {found.code for found in outcome.stopped_by}
    has_questions = has_possible_match or (errors - from_history) & _ERRORS_THAT_REVIEW_ASKS_ABOUT
    if outcome.command == "convert" and has_questions:
        review = _spell_command(outcome, "review", *outcome.flags)
        suggestions.append(Suggestion("Answer the open questions", review))

    purpose = "Name the platform"
    flags = []
    if "no-platform" in errors:
        flags += ["--platform", "PLATFORM"]
    if "pin-conflict" in errors:
        purpose = "Name the target"
        flags += ["--target", "TARGET"]
    for code in ACCEPTABLE:
        if code in errors:
            purpose = "Fix the errors, or accept"
            flags += ["--accept", code]
    for path in _list_broken_scripts(outcome)[:_MAX_SCRIPTS_ACCEPTED]:
        purpose = "Fix the errors, or accept"
        flags += ["--accept", f"stale-reference:{path}"]
    if flags:
        if outcome.mode != "write":
            flags.append("--dry-run")  # advice after a preview must not write, unless it says so
        suggestions.append(Suggestion(purpose, _repeat_command(outcome, *flags)))
    return suggestions


def _list_broken_scripts(outcome: Outcome) -> list[str]:
    """Return the files with a break that is an error."""
    paths = set()
    for found in outcome.findings:
        if found.severity == "error" and found.impact == "breaks":
            paths.add(found.path)
    return sorted(paths)


def _suggest_next_steps(outcome: Outcome) -> list[Suggestion]:
    """Return the commands that carry out a preview, or that check what was written."""
    if not outcome.changes or outcome.mode == "out":
        return []
    if outcome.mode != "write":
        return _suggest_writing(outcome)
    if outcome.command != "convert":
        return []
    check = _spell_command(outcome, "check", *_select_check_flags(outcome))
    suggestions = [Suggestion("Lint the result", check)]
    if outcome.in_git:
        verify = _spell_command(outcome, "verify", *outcome.flags, "--against", outcome.base)
        suggestions.append(Suggestion("Compare with git", verify))
    return suggestions


def _suggest_writing(outcome: Outcome) -> list[Suggestion]:
    """Return the commands that show a preview's patch, and carry it out."""
    suggestions = []
    if outcome.mode != "diff":
        suggestions.append(Suggestion("See the patch", _repeat_command(outcome, "--diff")))
    if outcome.stopped_by:
        return suggestions
    # Once the old files are gone, a later run cannot tell what their names stood for.
    if any(found.fixable for found in outcome.findings):
        flags = [flag for flag in outcome.flags if flag != "--no-rewrite-references"]
        rewrite = _spell_command(outcome, outcome.command, *flags, "--rewrite-references")
        suggestions.append(Suggestion("Write it, and fix references", rewrite))
    else:
        suggestions.append(Suggestion("Write it", _repeat_command(outcome)))
    return suggestions


def _select_check_flags(outcome: Outcome) -> list[str]:
    """Return the flags, with their values, without which `check` would misjudge the result."""
    selected = []
    for flag, value in pairwise(outcome.flags):
        if flag in ("--target", "--parent", "--classifier", "--named", "--devices", "--exclude"):
            selected += [flag, value]
    return selected


def _repeat_command(outcome: Outcome, *flags: str) -> str:
    """Return the command that was run, without its mode and format, and with more flags."""
    return _spell_command(outcome, outcome.command, *outcome.flags, *flags)


def _spell_command(outcome: Outcome, command: str, *flags: str) -> str:
    """Return a command line for the same paths."""
    words = ["trail-migrate", command]
    for path in outcome.paths:
        if path.startswith("-"):
            path = f"./{path}"  # or it would be read as a flag
        words.append(path)
    return shlex.join([*words, *flags])
