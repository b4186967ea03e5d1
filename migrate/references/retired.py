"""The commands and flags in a script that the target release lacks."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from migrate.conversion import kind_of
from migrate.references.command_line import Argument
from migrate.references.files import SearchedFile, Span
from migrate.references.moves import Matcher, is_blaze_file
from migrate.references.notes import Note
from migrate.references.patterns import AnyOf
from migrate.references.spelling import ROOT, TextEdit
from migrate.references.uses import Operand, TrailblazeCall
from migrate.releases import Release
from migrate.releases.commands import CommandChange

_FINDING_CODE = "will-not-run"
_DEFAULT_TRAILS = "trails/"


def review_calls(
    file: SearchedFile,
    calls: Sequence[TrailblazeCall],
    releases: Sequence[Release],
    exists: Callable[[str], bool],
    matcher: Matcher,
) -> Iterator[Note]:
    """Yield a note for each command and flag that none of the releases has."""
    target = f"Trailblaze {releases[0].name}" if len(releases) == 1 else "Today's Trailblaze"
    for call in calls:
        for argument, change in call.line.find_lacking(releases):
            span = _find_span(call, argument)
            if span is None:
                continue
            if change.is_idle_in_replay and _always_replays(call, calls, matcher):
                change = replace(change, write="")  # `--agent` plays no part, so it can just go
            lacking = argument.text
            if change.value:
                lacking += f" {change.value}"
            edits = []
            # A variable may stand between a flag and its value, and then it must not be replaced.
            word_count = argument.last - argument.first + 1
            if len(file.read(span).split()) == word_count:
                edits = _rewrite(file, call, span, change)
            message = f"{target} has no `{lacking}`. {_advise(change)}"
            yield Note(span.start, message, None, tuple(edits), _FINDING_CODE)
        yield from _review_bare_trail(call, target, exists)


def _review_bare_trail(
    call: TrailblazeCall, target: str, exists: Callable[[str], bool]
) -> Iterator[Note]:
    """Yield a note if the call is `trailblaze trail` with no path, which ran `trails/`."""
    span = call.command_span
    if span is None or call.line.command != "trail" or call.paths or not call.is_first_word:
        return
    edits = []
    is_in_root = call.start in ("", ROOT)  # from anywhere else, `trails/` is another directory
    if is_in_root and exists(_DEFAULT_TRAILS) and not call.quote:
        edits = [TextEdit(span.start, span.end, f"run {_DEFAULT_TRAILS}")]
    message = f"{target} needs a path to run. Write `run {_DEFAULT_TRAILS}`."
    yield Note(span.start, message, None, tuple(edits), _FINDING_CODE)


def _always_replays(
    call: TrailblazeCall, calls: Sequence[TrailblazeCall], matcher: Matcher
) -> bool:
    """Return whether no call of a command needs the LLM. In a loop, one edit serves them all."""
    for other in calls:
        if other.command_span == call.command_span and not _is_pure_replay(other, matcher):
            return False
    return True


def _is_pure_replay(call: TrailblazeCall, matcher: Matcher) -> bool:
    """Return whether a run is known to have a recording for every step."""
    if not call.line.uses_recordings or call.line.find("--self-heal") or not call.paths:
        return False
    moves = matcher.moves
    for path in call.paths:
        files = _list_trails(path, call.start, matcher)
        if not files:
            return False
        for file in files:
            facts = moves.read_new(moves.destinations.get(file, file))
            if facts is None or not facts.is_fully_recorded:
                return False
            if not call.platforms <= facts.platforms:
                return False
            if path.may_be_trail and is_blaze_file(file):  # it is run with recordings off
                return False
    return True


def _list_trails(path: Operand, start: str, matcher: Matcher) -> list[str]:
    """Return the trails that a path names or holds, or none if it may be some other path too."""
    below = path.select_below(start)
    if path.is_surely_path:
        files = matcher.select_before(AnyOf(tuple(path.select(start))))
    elif below:
        files = matcher.select_before(below)
    else:
        return []
    return [file for file in files if kind_of(posixpath.basename(file)) == "trails"]


def _find_span(call: TrailblazeCall, argument: Argument) -> Span | None:
    """Return the place of a flag with its value, or of the flag if the value is set elsewhere."""
    first = call.arguments[argument.first].span
    last = call.arguments[argument.last].span
    if first is None or last is None or last < first:
        return first
    return Span(first.start, last.end)


def _advise(change: CommandChange) -> str:
    """Return the sentence that says what takes the place of a command or a flag."""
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
    written = file.read(span)
    first_word = (change.command or change.flag or "").split()[0]
    is_written_out = written.lstrip(call.quote).startswith(first_word)  # and not as `$FLAG`
    if not is_written_out or "\n" in written or (change.output_differs and call.is_output_read):
        return []
    if change.write:
        return [TextEdit(span.start, span.end, call.spell_words(change.write.split()))]

    removal = _remove_argument(file, span, call.separator)
    if removal is None:
        return []
    if change.write == "":
        return [removal]
    program = call.program.span
    if change.variable and change.flag and program and call.is_first_word:
        # `trailblaze run --port 80` becomes `TRAILBLAZE_PORT=80 trailblaze run`.
        value = written.removeprefix(change.flag).lstrip("= ")
        return [TextEdit(program.start, program.start, f"{change.variable}={value} "), removal]
    return []


def _remove_argument(file: SearchedFile, span: Span, separator: str) -> TextEdit | None:
    """Return the edit that removes an argument with its separator, or with its own line."""
    before = file.read_before(span.start)
    after = file.read_after(span.end)
    if not before.strip():
        command_goes_on = after.strip() in ("\\", ",")
        if command_goes_on:
            return TextEdit(span.start - len(before), span.end + len(after) + 1, "")
    elif before.endswith(separator):
        return TextEdit(span.start - len(separator), span.end, "")
    return None
