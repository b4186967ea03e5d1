"""The commands and flags in a script that the target release lacks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from migrate.references.command_line import Argument
from migrate.references.files import SearchedFile
from migrate.references.notes import Note
from migrate.references.spelling import ROOT, Span, TextEdit
from migrate.references.uses import TrailblazeCall
from migrate.releases import Release
from migrate.releases.commands import CommandChange

_CODE = "will-not-run"
_DEFAULT_TRAILS = "trails/"


def review_calls(
    file: SearchedFile,
    calls: Sequence[TrailblazeCall],
    releases: Sequence[Release],
    exists: Callable[[str], bool],
    is_replay: Callable[[TrailblazeCall], bool] = lambda call: False,
) -> Iterator[Note]:
    """Yield a note for each command and flag that none of the releases has.

    `is_replay` tells whether a run has no step for the LLM, so that `--agent` plays no part.
    """
    target = f"Trailblaze {releases[0].name}" if len(releases) == 1 else "Today's Trailblaze"
    for call in calls:
        for argument, change in call.line.find_lacking(releases):
            span = _span_of(call, argument)
            if change.is_idle_in_replay:
                # In a loop or a function, one edit serves all the calls of the command.
                alike = [other for other in calls if other.command_span == call.command_span]
                if all(map(is_replay, alike)):
                    change = replace(change, write="")
            if span:
                lacking = f"{argument.text} {change.value}" if change.value else argument.text
                message = f"{target} has no `{lacking}`. {_advise(change)}"
                edits = []
                if len(file.text[span[0] : span[1]].split()) == argument.last - argument.first + 1:
                    edits = _rewrite(file, call, span, change)
                yield Note(span[0], message, None, tuple(edits), _CODE)
        span = call.command_span
        if span and call.line.command == "trail" and not call.paths and call.is_first_word:
            # It ran `trails/`, which is the same only from the root of the workspace.
            is_exact = call.start in ("", ROOT) and exists(_DEFAULT_TRAILS) and not call.quote
            edits = [TextEdit(*span, f"run {_DEFAULT_TRAILS}")] if is_exact else []
            message = f"{target} needs a path to run. Write `run {_DEFAULT_TRAILS}`."
            yield Note(span[0], message, None, tuple(edits), _CODE)


def _span_of(call: TrailblazeCall, argument: Argument) -> Span | None:
    first, last = call.arguments[argument.first].span, call.arguments[argument.last].span
    if first is None or last is None or last < first:
        return first
    return first[0], last[1]


def _advise(change: CommandChange) -> str:
    if change.variable:
        return f"Set {change.variable} instead."
    if change.write == "":
        return "Remove it."
    if change.output_differs:
        return f"Write `{change.write}`, whose output differs."
    return change.advice or f"Write `{change.write}`."


def _rewrite(
    file: SearchedFile, call: TrailblazeCall, span: Span, change: CommandChange
) -> list[TextEdit]:
    """Return the edits that give the same result in the new spelling, if there are such."""
    start, end = span
    written = file.text[start:end]
    separator = ", " if call.quote else " "
    before = file.before(start)
    is_as_written = written.lstrip(call.quote).startswith(
        (change.command or change.flag or "").split()[0]
    )
    if not is_as_written or "\n" in written or (change.output_differs and call.is_read):
        return []
    if change.write:
        words = [f"{call.quote}{word}{call.quote}" for word in change.write.split()]
        return [TextEdit(start, end, separator.join(words))]

    removal = TextEdit(start - len(separator), end, "")
    if not before.strip():  # on a line of its own
        rest = file.after(end)
        if rest.strip() not in ("\\", ","):
            return []
        removal = TextEdit(start - len(before), end + len(rest) + 1, "")
    elif not before.endswith(separator):
        return []
    if change.write == "":
        return [removal]
    program = call.program.span
    if change.variable and change.flag and program and call.is_first_word:
        value = written.removeprefix(change.flag).lstrip("= ")
        return [TextEdit(program[0], program[0], f"{change.variable}={value} "), removal]
    return []
