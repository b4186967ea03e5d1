"""Finds the tests that a run with `--tags` would newly select.

Trailblaze runs a file that has any of the tags. A `trail.yaml` has the tags of all its old files,
so a device whose own file was left out may come to run the test.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator

from migrate.lineage import GENERIC_NAMES, UNIFIED_NAME, stem_of
from migrate.references.command_line import find_device_platform
from migrate.references.moves import Moves, is_generic
from migrate.references.notes import Note, name_tests
from migrate.references.spelling import UNKNOWN
from migrate.references.uses import TrailblazeCall


class TagFilter:
    """The `--tags` of one call. The flag may be repeated, and each may have several values."""

    def __init__(self, call: TrailblazeCall) -> None:
        self._lists: list[set[str]] = []  # each list that some flag may be given
        self._required: list[list[set[str]]] = []  # those of each flag that is always passed
        for flag in call.line.find("--tags"):
            lists = []
            for spelling in call.arguments[flag.last].spellings:
                tags = spelling.text.removeprefix(f"{flag.text}=").split(",")
                lists.append({tag.strip() for tag in tags})
            lists = lists or [{UNKNOWN}]
            self._lists += lists
            if not call.arguments[flag.first].is_optional:
                self._required.append(lists)
        self._tags: set[str] = set().union(*self._lists)
        self.is_given = bool(self._lists)
        self.has_unknown = any(UNKNOWN in tag for tag in self._tags)

    def selects(self, tags: frozenset[str]) -> bool:
        """Return whether the script spells out one of these tags."""
        return not self._tags.isdisjoint(tags)

    def leaves_out(self, tags: frozenset[str]) -> bool:
        """Return whether the call never runs a file with these tags."""
        return bool(self._required) and not self.has_unknown and not self.selects(tags)

    def always_selects(self, tags: frozenset[str]) -> bool:
        """Return whether it runs a file with these tags, whichever values its flags have."""
        return any(all(wanted & tags for wanted in lists) for lists in self._required)

    def find_gained(self, old: frozenset[str], new: frozenset[str]) -> set[str]:
        """Return the tags by which it would select a file that it has left out."""
        gained: set[str] = set()
        for wanted in self._lists:
            if wanted.isdisjoint(old):
                gained |= wanted & new
        return gained


def review_tags(
    call: TrailblazeCall, named: Iterable[str], in_directories: Iterable[str], moves: Moves
) -> Iterator[Note]:
    """Yield a break if a call's `--tags` would select other tests, or a warning if they may.

    `named` are the moving files that it is given, and `in_directories` those below its paths.
    """
    tag_filter = TagFilter(call)
    span = call.arguments[call.line.find("--tags")[0].first].span or call.command_span
    if span is None:
        return
    files = set(named)
    for test in moves.follow(in_directories):
        files |= _choose_files(test, call, moves)

    gained_by_test: dict[str, set[str]] = {}
    doubtful = set()
    for file in files:
        test = moves.destinations.get(file, file)
        old, new = moves.read_old(file), moves.read_new(test)
        if old is None or new is None or tag_filter.always_selects(old.tags):
            continue
        gained = tag_filter.find_gained(old.tags, new.tags)
        if gained:
            gained_by_test.setdefault(test, set()).update(gained)
        elif tag_filter.has_unknown and new.tags - old.tags:
            doubtful.add(test)

    if gained_by_test:
        tags = ",".join(sorted(set().union(*gained_by_test.values())))
        message = (
            f"--tags {tags} would now also select {name_tests(gained_by_test)}, since "
            f"{UNIFIED_NAME} has the tags of all a test's files. If that is wanted, add the tag to "
            "each of those files. If not, remove it from them, or name only the tests to run."
        )
        yield Note(span.start, message, "breaks")
    elif doubtful:
        message = (
            f"These --tags cannot be read, and may now also select {name_tests(doubtful)}, since "
            f"{UNIFIED_NAME} has the tags of all a test's files. `verify --run` can tell."
        )
        yield Note(span.start, message, "unknown")


def _choose_files(new: str, call: TrailblazeCall, moves: Moves) -> set[str]:
    """Return the old files of a test that the call's devices may take from its directory."""
    files = set(moves.get_files_merged_with(new))
    if new in moves.finished and moves.read_old(new):
        files.add(new)  # it was there before the others were merged into it
    chosen = set()
    for device in call.devices or [UNKNOWN]:
        chosen |= _choose_for_device(files, device, moves)
    return chosen


def _choose_for_device(files: set[str], device: str, moves: Moves) -> set[str]:
    """Return the files that a device may take. An id does not show which of its platform's."""
    device_files = sorted(file for file in files if not is_generic(file))
    platform = find_device_platform(device)
    if platform is None:
        return set(device_files) or files
    own = []
    for file in device_files:
        facts = moves.read_old(file)
        if facts and platform in facts.platforms:
            own.append(file)
    if own and device.lower() != platform:
        return set(own)

    # A plain platform takes `ios.trail.yaml`, then `trail.yaml`, then the longest `ios-*`.
    candidates = [file for file in own if stem_of(posixpath.basename(file)) == platform]
    candidates += [file for file in files if posixpath.basename(file) == UNIFIED_NAME]
    candidates += sorted(own, key=len, reverse=True)
    for name in GENERIC_NAMES:
        candidates += [file for file in files if posixpath.basename(file) == name]
    candidates += device_files  # the first by name, whichever platform it is for
    return set(candidates[:1])
