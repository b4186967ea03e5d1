"""Finds the patterns in a script that miss their trails, where there is nothing to repair by."""

from __future__ import annotations

import re
from collections.abc import Iterator

from migrate.lineage import UNIFIED_NAME
from migrate.references import repairs
from migrate.references.command_line import RECORDINGS_OFF
from migrate.references.files import SearchedFile
from migrate.references.judge import is_tied, place_of
from migrate.references.moves import Matcher, Moves, is_fallback
from migrate.references.notes import Note, name_tests
from migrate.references.patterns import AnyOf, Pattern, find_patterns
from migrate.references.spelling import Span
from migrate.references.uses import Purpose, Reading

_WANTS_NO_TRAIL = (Purpose.DELETE, Purpose.WRITE, Purpose.NAME)
# A search for legacy files that have come back is meant to find none.
_EXPECTS_NONE = re.compile(r"""(?im)legacy\b(?!/)|left-?over|-z +["']?\$\(|^\s*(?:if +)?! +\w""")


def find_unselected(file: SearchedFile, reading: Reading, moves: Moves) -> Iterator[Note]:
    """Yield a note for each use that selects nothing now, but would select legacy files."""
    if file.language == "filter":
        return
    matcher = Matcher(moves, file.directory)
    for use in reading.uses:
        if use.purpose in _WANTS_NO_TRAIL:
            continue
        for selector in use.selectors:
            missed = moves.follow(matcher.moving(selector))
            if not missed or matcher.after(selector):
                continue
            if missed <= set().union(*map(matcher.after, use.selectors)):
                continue
            for pattern, leaves_out in find_patterns(selector):
                place = place_of(pattern)
                is_stale = matcher.moving(pattern) and missed.isdisjoint(matcher.after(pattern))
                if not place or not is_stale or leaves_out or _expects_none(file, place):
                    continue
                if is_tied(file, use, [pattern], matcher):
                    written = file.text[place[0] : place[1]]
                    message = (
                        f"{written} selects no trail: it misses the {UNIFIED_NAME} of "
                        f"{name_tests(missed)}. {_advise(pattern)}"
                    )
                    yield Note(place[0], message, "breaks")


def find_removed(file: SearchedFile, reading: Reading, moves: Moves) -> Iterator[Note]:
    """Yield a note for each use of a file that is split, and of none of its parts."""
    matcher = Matcher(moves, file.directory)
    for use in reading.uses:
        whole = AnyOf(use.selectors)
        lost = [old for old in matcher.moving(whole) if moves.new[old] not in matcher.after(whole)]
        for pattern, _ in find_patterns(whole):
            place = place_of(pattern)
            is_stale = lost and moves.new[lost[0]] not in matcher.after(pattern)
            if place and is_stale and is_tied(file, use, [pattern], matcher):
                message = (
                    f"{file.text[place[0] : place[1]]} names the file of {name_tests(lost)}, which "
                    "is split into a file for each device. Name the device's own file."
                )
                yield Note(place[0], message, "breaks")


def _expects_none(file: SearchedFile, place: Span) -> bool:
    start = file.line_start(max(file.line_start(place[0]) - 1, 0))
    end = file.line_end(file.line_end(place[1]) + 1)
    return bool(_EXPECTS_NONE.search(file.text[start:end]))


def _advise(pattern: Pattern) -> str:
    wider = repairs.widen(pattern)
    if wider:
        name = pattern.spelling[pattern.name_start :].text_after(wider)
        return f"Write {name} for the file's name."
    if is_fallback(pattern.name):
        return f"Write {UNIFIED_NAME}, and pass {RECORDINGS_OFF} to Trailblaze to run with the LLM."
    return f"Write {UNIFIED_NAME}. That file serves every device, so name the device yourself."
