"""What a report says of a merge across the migration, and how to go on with git."""

from __future__ import annotations

from migrate.phrasing import pluralize
from migrate.report.outcome import Outcome

# For each operation of git's: the command that finishes it, and the one that undoes it.
GIT_COMMANDS = {
    "merge": ("git commit", "git merge --abort"),
    "squash": ("git commit", "git reset --merge"),
    "rebase": ("git rebase --continue", "git rebase --abort"),
    "cherry-pick": ("git cherry-pick --continue", "git cherry-pick --abort"),
}


def word_merge(outcome: Outcome) -> list[str]:
    """Return what the merge has done. Its changes are those to the side that has migrated."""
    if not outcome.git_operation:
        if outcome.has_errors:
            return ["Nothing was converted."]
        return [
            "There was nothing to carry: the branch was up to date, or is fast-forwarded.",
            "If you expected the migration, fetch it, and name a ref that has it.",
        ]

    files = pluralize(len(outcome.changes), "file")
    verb = "Carried" if outcome.is_written else "Would carry"
    sentences = [f"{verb} the edits across the migration: they change {files}."]
    unmerged = sum(not unit.ok for unit in outcome.units)
    if unmerged:
        sentences.append(f"Left unmerged in git: {pluralize(unmerged, 'file')}.")
    return sentences
