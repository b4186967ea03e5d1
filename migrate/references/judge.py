"""Repairs the uses of a file that are known to mean the same afterwards. Any other is a break.

There are three such uses:

1. A rename: the file was the only device file of its test, and its base name and its content
   play no part.
2. A run of Trailblaze that keeps its device and its mode (`runs.py`).
3. A filter that covers all the device files of each test.

In each, the repaired pattern has to select just the files that the old ones become.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from migrate.conversion import kind_of
from migrate.findings import Impact
from migrate.lineage import UNIFIED_NAME
from migrate.references import repairs
from migrate.references.files import SearchedFile, Span
from migrate.references.moves import Matcher
from migrate.references.notes import Note, Obstacle, name_tests
from migrate.references.patterns import Pattern, has_list, list_exclusions, list_patterns
from migrate.references.runs import RunJudge, review_directory_runs
from migrate.references.spelling import UNKNOWN, TextEdit, preview_span
from migrate.references.uses import Purpose, Reading, Use, looks_like_trail

# The purposes that no new path can keep, and what to do instead. {name} is the new file's name.
_OBSTACLES_BY_PURPOSE = {
    Purpose.NAME: (
        "This code uses the file's name, which no longer says the device. "
        "Take the test from the directory, and name the device itself."
    ),
    Purpose.CONTENT: "This reads the file, whose format changes. Adapt it, and write {name}.",
    Purpose.WRITE: "This writes the file in the old format, and as {name} it would replace every "
    "device's recording. Write only a new test's {name}, in the new format.",
    Purpose.COPY: "A copy has the file's name and format, and both change. Copy {name}, and "
    "adapt what uses the copy.",
}
# The `trail` of `trail.yaml` or `*trail.yaml`, but not that of `ios.trail.yaml`.
_SPELLS_NEW_NAME = re.compile(r"(?<![.\w])trail\b")
# In the name of a variable that holds a device, such as `$DEVICE` or `${platform}`.
_DEVICE_WORD = re.compile(r"(?i)device|platform|classifier")


@dataclass
class _UseVerdict:
    """What becomes of one use: `edits` of its `stale` patterns and of its command, or a break."""

    use: Use
    stale: list[Pattern]
    edits: list[TextEdit] = field(default_factory=list)
    obstacle: str = ""  # why it breaks

    @property
    def places(self) -> list[Span | None]:
        return [pattern.place for pattern in self.stale]

    @property
    def path_edits(self) -> list[TextEdit]:
        return [edit for edit in self.edits if not edit.is_insertion]

    @property
    def flag_edits(self) -> list[TextEdit]:
        return [edit for edit in self.edits if edit.is_insertion]


class UseJudge:
    """Judges the uses that were found in one file."""

    def __init__(self, file: SearchedFile, reading: Reading, matcher: Matcher) -> None:
        self._file = file
        self._uses = reading.uses
        self._calls = reading.calls
        self._moves = matcher.moves
        self._matcher = matcher
        self._runs = RunJudge(reading.calls, self._matcher)

    def decide(self) -> list[Note]:
        """Return a note for each place that needs a change."""
        for use in self._uses:
            if use.call:
                self._runs.add_files(use.call, self._matcher.select_before(use.all_files))
        verdicts = []
        for use in self._uses:
            verdict = self._judge(use)
            if verdict:
                verdict = self._doubt_checkout(verdict)
            if verdict:
                verdicts.append(verdict)
        # Breaks go first, so that a place with several uses gets the note of its break.
        verdicts.sort(key=lambda verdict: not verdict.obstacle)

        for verdict in verdicts:
            if not self._is_about_own_trails(verdict):
                verdict.edits = []
        self._reconcile_shared_places(verdicts)
        for verdict in verdicts:
            is_list = verdict.use.purpose in (Purpose.FILTER, Purpose.MATCH)
            if verdict.edits and is_list and self._file.language == "config":
                verdict.edits = repairs.drop_repeated_entries(
                    self._file, verdict.use, verdict.stale, verdict.edits
                )
        notes = self._make_notes(verdicts)
        notes += review_directory_runs(self._calls, self._matcher)
        notes += self._runs.review_tag_filters()
        return notes

    def _judge(self, use: Use) -> _UseVerdict | None:
        """Return the repair or the obstacle of a use, or None if it needs no change."""
        written = [pattern for pattern in use.patterns if pattern.place]
        if not written:
            return None  # it is in another script, which is judged by itself
        moving = self._matcher.select_moving(use.all_files)
        follows = self._follows_files(use, [])
        if follows and not moving:
            return None

        stale = list(filter(self._matcher.is_stale, written))
        finds_new_files = self._finds_new_files(use, stale)
        if finds_new_files and not self._is_worth_judging(use, written, moving):
            return None
        if finds_new_files or not stale:
            # No pattern is wrong by itself, so the notes go to those that select a moving file.
            stale = list(filter(self._matcher.select_moving, written)) or written

        try:
            self._check_variable_names(use, stale, finds_new_files=finds_new_files)
            edits = self._check_purpose(use, stale, moving)
            if not finds_new_files and not follows:
                edits += self._find_repair(use, stale)
        except Obstacle as obstacle:
            return _UseVerdict(use, stale, obstacle=str(obstacle))
        if not edits:
            return None
        return _UseVerdict(use, stale, edits)

    def _doubt_checkout(self, verdict: _UseVerdict) -> _UseVerdict | None:
        """Return a verdict as a break if its path may as well be in another repository."""
        use = verdict.use
        for pattern in use.patterns:
            checkout = self._matcher.find_checkout(pattern.path)
            if checkout is None:
                continue
            if not use.call and not any(map(self._matcher.is_stale, use.patterns)):
                return None  # `results/trails/**/*.yaml` names no legacy file
            remedy = verdict.obstacle or self._describe_repair(verdict, verdict.stale[0])
            doubt = f"But if {checkout.directory}/ is no copy of this repository, accept it."
            return _UseVerdict(use, verdict.stale, obstacle=f"{remedy} {doubt}")
        return verdict

    def _finds_new_files(self, use: Use, stale: Sequence[Pattern]) -> bool:
        """Return whether a use finds the new files as it is written, as `trails/**/*.yaml` does.

        A stale exclusion rules that out: `! -name ios.trail.yaml` would leave out nothing.
        """
        if any(pattern in stale for pattern in list_exclusions(use.all_files)):
            return False
        return not self._misses_files(use, [])

    def _is_worth_judging(self, use: Use, written: list[Pattern], moving: list[str]) -> bool:
        """Return whether a use may change although it finds the new files, as `*.yaml` does."""
        if not moving or use.purpose in (Purpose.FILTER, Purpose.MATCH, Purpose.PRINT_OR_STAT):
            return False
        if any(map(self._is_for_new_name, written)):
            # It was written for the new files already. Only a run may still need flags.
            is_finished = all(
                self._moves.destinations[file] in self._moves.finished for file in moving
            )
            return use.purpose is Purpose.RUN and not is_finished
        if use.purpose is Purpose.RUN or has_list(use.all_files):
            return True
        if use.purpose in (Purpose.COPY, Purpose.DELETE):
            return False  # `cp trails/pay/* out/` takes the whole test, before and after
        # A pattern that also selects other files, such as `**/*.yaml`, is about no test.
        for path in self._matcher.select_before(use.all_files):
            if not kind_of(posixpath.basename(path)):
                return False
        for pattern in written:
            # `trails/*` is as likely to be meant for the tests' directories.
            has_yaml_ending = pattern.name.endswith("ml")  # also as `.y*ml`
            is_for_files = has_yaml_ending or use.purpose is Purpose.NAME
            if is_for_files and pattern.names_directory and self._matcher.select_moving(pattern):
                return True
        return False

    def _is_for_new_name(self, pattern: Pattern) -> bool:
        """Return whether a pattern already asks for `trail.yaml`, as after an earlier run."""
        if not _SPELLS_NEW_NAME.search(pattern.name):
            return False
        return any(path.endswith(UNIFIED_NAME) for path in self._matcher.select_after(pattern))

    # What is selected

    def _misses_files(self, use: Use, edits: Sequence[TextEdit]) -> bool:
        return any(self._matcher.find_missed(selector, edits) for selector in use.selectors)

    def _follows_files(self, use: Use, edits: Sequence[TextEdit]) -> bool:
        """Return whether, with these edits, a use selects just what its files become."""
        for selector in use.selectors:
            if any(map(self._matcher.is_stale, list_patterns(selector))):
                wanted = self._matcher.find_expected(selector)
            else:
                # `*/trail.yaml` gains tests, but that is what its author asked for.
                wanted = set(self._matcher.select_after(selector))
            if self._matcher.select_after(selector, edits) != wanted:
                return False
        return True

    def _check_variable_names(
        self, use: Use, stale: Sequence[Pattern], *, finds_new_files: bool
    ) -> None:
        """Raise Obstacle if a variable chooses a test's file, as in `$DEVICE.trail.yaml`.

        Such a pattern seems to select them all, but takes only one. Even `--device $DEVICE` does
        not make a repair exact: a value that had no file was an error, and would now be a run.
        """
        if use.purpose not in (Purpose.RUN, Purpose.COUNT, Purpose.PRINT_OR_STAT, Purpose.OTHER):
            return
        for pattern in stale:
            files = self._matcher.select_moving(pattern)
            if UNKNOWN not in pattern.name or not files:
                continue
            # `pay/$NAME.yaml` finds trail.yaml as it is, unless NAME has to choose a device.
            has_siblings = len(self._moves.follow(files)) < len(files)
            if not finds_new_files or (use.call and has_siblings):
                raise Obstacle(self._advise_on_variable_name(use, pattern, files))

    def _advise_on_variable_name(self, use: Use, pattern: Pattern, files: Sequence[str]) -> str:
        """Return what to write for a pattern whose variable chooses one of these files."""
        path = "{name}"
        edits = []
        if all(posixpath.basename(new) == UNIFIED_NAME for new in self._moves.follow(files)):
            edits = pattern.spelling.make_edits(
                pattern.name_start, len(pattern.spelling), UNIFIED_NAME
            )
        if edits:
            path = self._preview(pattern, edits)
        advice = f"A variable chooses the file, but one now serves every device: write {path}"
        if use.call is None:
            advice += ", and name the device itself."
        elif use.call.names_one_device:
            advice += "."
        else:
            advice += ", and pass the device with --device."

        # `*/$DEVICE.trail.yaml` also chose the tests: those that have the device's file.
        tests_by_name = defaultdict(set)
        for file in files:
            tests_by_name[posixpath.basename(file)].add(self._moves.destinations[file])
        with_every_device = set.intersection(*tests_by_name.values())
        uneven = self._matcher.select_after(pattern, edits) - with_every_device
        if edits and uneven:
            advice += (
                f" That also selects {name_tests(uneven)} for a device that has no file there, "
                "so leave out what is not wanted."
            )
        return advice

    def _find_repair(self, use: Use, stale: Sequence[Pattern]) -> list[TextEdit]:
        """Return the first respelling with which a use follows its files. Raises Obstacle."""
        if any(UNKNOWN in pattern.name for pattern in stale):  # as in `$DEVICE.trail.yaml`
            raise Obstacle(
                "One file now serves every device: write {name}, and name the device itself."
            )
        respellings = list(repairs.list_respellings(stale, self._matcher))
        for edits in respellings:
            if self._follows_files(use, edits):
                return edits
        for edits in respellings:
            if not self._misses_files(use, edits):
                raise Obstacle(
                    f"As {self._preview(stale[0], edits)} it would also select "
                    f"{name_tests(self._find_gained(use, edits))}. "
                    "Write that, and leave out what is not wanted."
                )
        raise Obstacle("Make it select {name} for just these tests.")

    def _find_gained(self, use: Use, edits: Sequence[TextEdit]) -> set[str]:
        """Return the tests that edits add to a use, or else those that it would get twice."""
        gained: set[str] = set()
        for selector in use.selectors:
            selected = self._matcher.select_after(selector, edits)
            gained |= selected - self._matcher.find_expected(selector)
        new_to_the_use = gained - self._matcher.find_expected(use.all_files)
        return new_to_the_use or gained

    # What is done with it

    def _check_purpose(
        self, use: Use, stale: Sequence[Pattern], moving: list[str]
    ) -> list[TextEdit]:
        """Return the edits that the use needs besides those of its paths. Raises Obstacle."""
        purpose = use.purpose
        if use.call:
            return list(self._runs.find_edits(use.call))
        if purpose is Purpose.OTHER and any(map(self._is_bare_name, stale)):
            purpose = Purpose.NAME
        if purpose in _OBSTACLES_BY_PURPOSE and moving:
            raise Obstacle(_OBSTACLES_BY_PURPOSE[purpose])
        if purpose is Purpose.PRINT_OR_STAT and all(map(self._runs.is_run, moving)):
            return []  # `[ -f "$f" ]` beside a run of "$f" stands or falls with that run
        if purpose not in (Purpose.MATCH, Purpose.FILTER):
            self._check_once_each(use)
        if purpose not in (Purpose.MATCH, Purpose.COUNT):
            self._check_whole_tests(use, stale, moving)
        return []

    def _is_bare_name(self, pattern: Pattern) -> bool:
        """Return whether it is a name that other code puts in a path, as `android.trail.yaml`."""
        if "/" in pattern.path or not pattern.is_exact:
            return False
        return posixpath.join(self._file.directory, pattern.path) not in self._moves.destinations

    def _check_once_each(self, use: Use) -> None:
        """Raise Obstacle if a use takes several files of one test.

        A loop over `pay/*.trail.yaml` would go round once, and a count would fall. To delete them
        all at once is still to delete the test.
        """
        files = self._matcher.select_before(use.all_files)
        counts = Counter(self._moves.destinations.get(file, file) for file in files)
        repeated = [new for new, count in counts.items() if count > 1]
        is_whole_deleted = use.purpose is Purpose.DELETE and len(use.selectors) == 1
        if repeated and not is_whole_deleted:
            raise Obstacle(
                f"It takes several files of {name_tests(repeated)}, which become one. "
                "Write {name}, and take each test once. If the file chose a device, name that."
            )

    def _check_whole_tests(self, use: Use, stale: Sequence[Pattern], moving: list[str]) -> None:
        """Raise Obstacle if a use takes some device files of a test, and not the others.

        A quarantine of `pay/ios.trail.yaml` would come to cover Android too. A filter such as
        `*.trail.yaml` prefers no device, although it misses a `trail.yaml` that is there already.
        """
        selected = set(self._matcher.select_before(use.all_files))
        is_for_any_device = all(map(repairs.widen, stale))
        if use.purpose is Purpose.FILTER and is_for_any_device:
            selected |= self._moves.follow(moving)
        for file in moving:
            files = self._moves.list_device_files(file)
            if use.purpose is Purpose.DELETE:
                # To delete a trail.yaml is to delete the prompts of blaze.yaml too.
                files = self._moves.get_files_merged_with(file)
            others = files - selected
            if not others and self._has_deleted_siblings(file):
                others = {"the other devices' files"}
            if others:
                name = posixpath.basename(file)
                raise Obstacle(
                    f"This tells {name} from {min(others)}, but the two become one. "
                    "Write {name} if the whole test is meant, or else choose by device."
                )

    def _has_deleted_siblings(self, file: str) -> bool:
        """Return whether its `trail.yaml` has a platform whose file an earlier run deleted."""
        new = self._moves.destinations[file]
        if new not in self._moves.finished or not new.endswith(UNIFIED_NAME):
            return False
        platforms: set[str] = set()
        for source in self._moves.get_files_merged_with(file):
            facts = self._moves.read_old(source)
            if facts:
                platforms |= facts.platforms
        result = self._moves.read_new(new)
        if not platforms or result is None:
            return False
        return not result.platforms <= platforms

    # Places with several uses

    def _reconcile_shared_places(self, verdicts: Sequence[_UseVerdict]) -> None:
        """Give the uses of one place the same edits, or break them all if no edits suit each.

        In `for d in android ios`, the path `pay/$d.trail.yaml` is used twice and edited once.
        """
        broken: set[Span | None] = set()
        edits_at: dict[Span | None, list[TextEdit]] = {}
        for verdict in verdicts:
            if verdict.obstacle:
                broken.update(verdict.places)
            elif verdict.path_edits:
                for place in verdict.places:
                    edits_at.setdefault(place, verdict.path_edits)
        broken |= self._find_conflicts(edits_at)

        for verdict in verdicts:
            if not verdict.edits:
                continue
            if broken.isdisjoint(verdict.places):
                verdict.edits = verdict.flag_edits + edits_at.get(verdict.places[0], [])
            else:
                verdict.edits = []
                verdict.obstacle = (
                    "It is used in several ways, and as {name} it would select other tests in "
                    "one of them. Name each test that is meant."
                )

    def _find_conflicts(self, edits_at: dict[Span | None, list[TextEdit]]) -> set[Span | None]:
        """Return the places of each use that would not follow its files with these edits."""
        conflicts: set[Span | None] = set()
        for use in self._uses:
            places = [pattern.place for pattern in use.patterns]
            shared: set[TextEdit] = set()
            for place in places:
                shared.update(edits_at.get(place, ()))
            edits = sorted(shared)
            if edits and (_has_overlap(edits) or not self._follows_files(use, edits)):
                conflicts.update(places)
        return conflicts

    # Notes

    def _is_about_own_trails(self, verdict: _UseVerdict) -> bool:
        return is_about_own_trails(self._file, verdict.use, verdict.stale, self._matcher)

    def _make_notes(self, verdicts: Sequence[_UseVerdict]) -> list[Note]:
        """Return one note for each stale place, with the edits of all the uses that share it."""
        notes: dict[Span, Note] = {}
        for verdict in verdicts:
            for pattern in verdict.stale:
                place = pattern.place
                if place is None:
                    continue
                if place not in notes:
                    notes[place] = self._make_note(verdict, pattern, place)
                elif notes[place].edits:
                    edits = (*notes[place].edits, *verdict.edits)
                    notes[place] = Note(place.start, notes[place].message, "breaks", edits)
        return list(notes.values())

    def _make_note(self, verdict: _UseVerdict, pattern: Pattern, place: Span) -> Note:
        """Return the note on a stale place: the files that it names, and what to write."""
        of_use = self._matcher.select_moving(verdict.use.all_files)
        of_pattern = self._matcher.select_moving(pattern)
        of_both = sorted(set(of_pattern).intersection(of_use))
        files = of_both or of_pattern or of_use
        new_name = UNIFIED_NAME
        if files:
            new_name = posixpath.basename(self._moves.destinations[files[0]])

        impact: Impact = "breaks" if self._is_about_own_trails(verdict) else "unknown"
        if verdict.edits:
            remedy = self._describe_repair(verdict, pattern)
        elif impact == "unknown":
            remedy = f"If it means these files, make it match {new_name}."
        else:
            remedy = verdict.obstacle.replace("{name}", new_name)
        cause = repairs.describe_stale(self._file.read(place), pattern, files, self._moves)
        return Note(place.start, f"{cause} {remedy}", impact, tuple(verdict.edits))

    def _describe_repair(self, verdict: _UseVerdict, pattern: Pattern) -> str:
        remedy = f"Write {self._preview(pattern, verdict.edits)} here"
        if not verdict.flag_edits:
            return f"{remedy}."
        flags = re.sub(r"[\"',]", "", verdict.flag_edits[0].text).strip()
        return f"{remedy}, and pass {flags} to Trailblaze."

    def _preview(self, pattern: Pattern, edits: Sequence[TextEdit]) -> str:
        """Return a pattern as it is written after these edits."""
        assert pattern.place  # only such patterns are stale
        return preview_span(self._file.text, pattern.place, edits)


def is_about_own_trails(
    file: SearchedFile, use: Use, stale: Sequence[Pattern], matcher: Matcher
) -> bool:
    """Return whether a use shows that it is about this repository's trails.

    Only such a use may stop the run. A directory shows it, as in `trails/*/ios.trail.yaml`. A bare
    `*.trail.yaml` does so only in a script, since a product's code may mean its users' files.
    """
    for pattern in use.patterns:
        if _names_own_directory(file, pattern, matcher):
            return True
    if has_list(use.all_files):
        return True
    if not file.is_script:
        return False
    if use.call:
        return True
    for pattern in stale:
        if pattern.name.startswith(UNKNOWN):
            # `$device.trail.yaml` moves, but `$name.trail.yaml` may be named for its test.
            if pattern.place and _DEVICE_WORD.search(file.read(pattern.place)):
                return True
        elif looks_like_trail(f"/{pattern.spelling.text}"):
            return True
    return False


def _names_own_directory(file: SearchedFile, pattern: Pattern, matcher: Matcher) -> bool:
    """Return whether a pattern names a directory of this repository in which files move."""
    if not pattern.names_directory or not matcher.select_moving(pattern):
        return False
    # A unit test's `login/android.trail.yaml` only happens to be the end of a real path. The JUnit
    # rule's paths are real, although they start in the assets.
    may_be_made_up = file.is_library and "runFromAsset" not in file.text
    return not (may_be_made_up and matcher.starts_anywhere(pattern))


def _has_overlap(edits: Sequence[TextEdit]) -> bool:
    return any(left.end > right.start for left, right in pairwise(edits))
