"""Finds the patterns that miss their trails, for `check` and `split`, which repair nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator

from migrate.lineage import UNIFIED_NAME
from migrate.references import repairs
from migrate.references.command_line import RECORDINGS_OFF
from migrate.references.files import SearchedFile, Span
from migrate.references.judge import is_about_own_trails
from migrate.references.moves import Matcher, is_blaze_file
from migrate.references.notes import Note, name_tests
from migrate.references.patterns import Pattern, Selector, list_exclusions, list_patterns
from migrate.references.uses import Purpose, Reading, Use

_WANTS_NO_TRAIL = (Purpose.DELETE, Purpose.WRITE, Purpose.NAME)
# A search for legacy files that have come back is meant to find none, as in `[ -z "$(find ...)" ]`
# or `! ls ...`.
_EXPECTS_NONE = re.compile(r"""(?im)legacy\b(?!/)|left-?over|-z +["']?\$\(|^\s*(?:if +)?! +\w""")


def review_unselected(file: SearchedFile, reading: Reading, matcher: Matcher) -> Iterator[Note]:
    """Yield a note for each use that selects nothing now, but would select legacy files."""
    if file.language == "filter":
        return
    for use in reading.uses:
        if use.purpose not in _WANTS_NO_TRAIL:
            for selector in use.selectors:
                yield from _review_selector(file, use, selector, matcher)


def _review_selector(
    file: SearchedFile, use: Use, selector: Selector, matcher: Matcher
) -> Iterator[Note]:
    """Yield a note for each pattern that keeps one selector of a use from finding its trails."""
    missed = matcher.moves.follow(matcher.select_moving(selector))
    if not missed or matcher.select_after(selector):
        return
    if missed <= matcher.select_after(use.all_files):
        return  # as in `*/*.trail.yaml */trail.yaml`, which is written for both formats
    exclusions = list_exclusions(selector)
    for pattern in list_patterns(selector):
        place = pattern.place
        if not place or pattern in exclusions or _expects_none(file, place):
            continue
        if not matcher.select_moving(pattern):
            continue
        is_stale = missed.isdisjoint(matcher.select_after(pattern))
        if is_stale and is_about_own_trails(file, use, [pattern], matcher):
            message = (
                f"{file.read(place)} selects no trail: it misses the {UNIFIED_NAME} of "
                f"{name_tests(missed)}. {_advise(pattern)}"
            )
            yield Note(place.start, message, "breaks")


def review_split_files(file: SearchedFile, reading: Reading, matcher: Matcher) -> Iterator[Note]:
    """Yield a note for each use of a file that is split, and of none of its parts."""
    for use in reading.uses:
        lost = matcher.find_lost(use.all_files)
        if not lost:
            continue
        for pattern in use.patterns:
            place = pattern.place
            is_stale = matcher.moves.destinations[lost[0]] not in matcher.select_after(pattern)
            if place and is_stale and is_about_own_trails(file, use, [pattern], matcher):
                message = (
                    f"{file.read(place)} names the file of {name_tests(lost)}, which "
                    "is split into a file for each device. Name the device's own file."
                )
                yield Note(place.start, message, "breaks")


def _expects_none(file: SearchedFile, place: Span) -> bool:
    """Return whether a place's line, or one next to it, shows that no file should be found."""
    end_of_previous = max(file.find_line_start(place.start) - 1, 0)
    start_of_next = file.find_line_end(place.end) + 1
    lines = Span(file.find_line_start(end_of_previous), file.find_line_end(start_of_next))
    return bool(_EXPECTS_NONE.search(file.read(lines)))


def _advise(pattern: Pattern) -> str:
    """Return the sentence that says what to write in place of a stale pattern."""
    wider = repairs.widen(pattern)
    if wider:
        name = pattern.spelling[pattern.name_start :].preview(wider)
        return f"Write {name} for the file's name."
    if is_blaze_file(pattern.name):
        return f"Write {UNIFIED_NAME}, and pass {RECORDINGS_OFF} to Trailblaze to run with the LLM."
    return f"Write {UNIFIED_NAME}. That file serves every device, so name the device yourself."
