"""What to run next."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from migrate.findings import ACCEPTABLE
from migrate.report.outcome import Outcome

# The errors that `review` has a question for.
_UNDECIDED = {"no-platform", "ambiguous-name", *ACCEPTABLE}


def command_line(outcome: Outcome, command: str, *flags: str) -> str:
    """A command for the same paths, ready to paste into a shell."""
    paths = (f"./{path}" if path.startswith("-") else path for path in outcome.paths)
    return shlex.join(["trail-migrate", command, *paths, *flags])


def repeated(outcome: Outcome, *flags: str) -> str:
    """The command that was run, without its mode and format, and with more flags."""
    return command_line(outcome, outcome.command, *outcome.flags, *flags)


def pending_message(outcome: Outcome) -> str:
    """What `--check` says of a file."""
    state = "migrated" if outcome.command == "convert" else "split"
    return f"not {state} yet. Run: {repeated(outcome)}"


def next_steps(outcome: Outcome) -> Iterator[tuple[str, str]]:
    """Pairs of a purpose and its command."""
    codes = {found.code for found in outcome.findings}
    errors = {f.code for f in outcome.findings if f.severity == "error" and not f.is_firm}
    if outcome.command == "check" and codes & {"legacy-format", "shadowed-trail"}:
        yield "Preview the migration", command_line(outcome, "convert", "--dry-run")
    if outcome.command not in ("convert", "split"):
        return
    # Once the old files are gone, an answer can no longer join two steps.
    unsure = any(f.code == "possible-match" and not f.accepted for f in outcome.findings)
    if outcome.command == "convert" and (errors & _UNDECIDED or (unsure and not outcome.is_final)):
        yield "Answer the open questions", command_line(outcome, "review", *outcome.flags)
    # Advice after a preview must not write, unless it says so.
    preview = () if outcome.mode == "write" else ("--dry-run",)
    platform = ("--platform", "PLATFORM") if "no-platform" in errors else ()
    accept = [word for code in ACCEPTABLE if code in errors for word in ("--accept", code)]
    if platform or accept:
        purpose = "Fix the errors, or accept" if accept else "Name the platform"
        yield purpose, repeated(outcome, *platform, *accept, *preview)
    if not outcome.changes or outcome.mode == "out":
        return
    if outcome.mode == "write":
        if outcome.command == "convert":
            yield "Lint the result", command_line(outcome, "check")
        if outcome.command == "convert" and outcome.in_git:
            verify = command_line(outcome, "verify", *outcome.flags, "--against", outcome.base)
            yield "Compare with git", verify
        return
    if outcome.mode != "diff":
        yield "See the patch", repeated(outcome, "--diff")
    # Once the old files are gone, a later run cannot tell what their names stood for.
    if any(found.fixable for found in outcome.findings):
        yield "Write it, and fix references", repeated(outcome, "--rewrite-references")
    else:
        yield "Write it", repeated(outcome)
