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
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from migrate.conversion import kind_of
from migrate.findings import Impact
from migrate.lineage import UNIFIED_NAME
from migrate.references import repairs
from migrate.references.directory_runs import review_directory_runs
from migrate.references.files import SearchedFile
from migrate.references.moves import Matcher, Moves
from migrate.references.notes import Note, Obstacle, name_tests
from migrate.references.patterns import AnyOf, Listed, Pattern, Selector, find_patterns
from migrate.references.runs import Runs
from migrate.references.spelling import UNKNOWN, Span, TextEdit, apply_edits
from migrate.references.uses import Purpose, Reading, Use, looks_like_trail

_NEVER_THE_SAME = {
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
_SPELLS_NEW_NAME = re.compile(r"(?<![.\w])trail\b")
_DEVICE_WORD = re.compile(r"(?i)device|platform|classifier")


@dataclass
class _Repair:
    """What becomes of one use: `edits` of its `stale` patterns and of its command, or a break."""

    use: Use
    stale: list[Pattern]
    edits: list[TextEdit] = field(default_factory=list)
    obstacle: str = ""


class Judge:
    """Judges the uses that were found in one file."""

    def __init__(self, file: SearchedFile, reading: Reading, moves: Moves) -> None:
        self._file = file
        self._uses = reading.uses
        self._calls = reading.calls
        self._moves = moves
        self._matcher = Matcher(moves, file.directory)
        self._runs = Runs(reading.calls, self._matcher, moves)

    def decide(self) -> list[Note]:
        """Return a note for each place that needs a change."""
        for use in self._uses:
            if use.call:
                self._runs.add_files(use.call, self._matcher.before(AnyOf(use.selectors)))
        outcomes = list(filter(None, map(self._judge, self._uses)))
        # A place that is in several uses gets the note of a break, if one of them is.
        outcomes.sort(key=lambda outcome: not outcome.obstacle)
        self._hold_shared_places(outcomes)
        for outcome in outcomes:
            if outcome.edits:
                outcome.edits = self._without_repeats(outcome.use, outcome.stale, outcome.edits)
        notes = self._make_notes(outcomes)
        notes += review_directory_runs(self._calls, self._matcher, self._moves)
        return notes

    def _make_notes(self, outcomes: Sequence[_Repair]) -> list[Note]:
        """Return one note for each stale place, with the edits of all the uses that share it."""
        notes: dict[Span, Note] = {}
        for outcome in outcomes:
            for pattern in outcome.stale:
                place = place_of(pattern)
                if place is None:
                    continue
                if place not in notes:
                    notes[place] = self._note(outcome, pattern, place)
                elif notes[place].edits:
                    edits = (*notes[place].edits, *outcome.edits)
                    notes[place] = Note(place[0], notes[place].message, "breaks", edits)
        return list(notes.values())

    def _judge(self, use: Use) -> _Repair | None:
        """Return the repair or the obstacle of a use, or None if it needs no change."""
        written = list(filter(place_of, _patterns_of(use)))
        if not written:
            return None  # it is in another script, which is judged by itself
        moving = self._matcher.moving(AnyOf(use.selectors))
        follows = self._follows(use, [])
        if follows and not moving:
            return None

        stale = list(filter(self._misses, written))
        finds_results = self._finds_results(use, stale)
        if finds_results and not self._is_worth_judging(use, written, moving):
            return None
        if finds_results or not stale:
            stale = list(filter(self._matcher.moving, written)) or written

        outcome = _Repair(use, stale)
        try:
            outcome.edits = self._check_purpose(use, stale, moving)
            if not finds_results and not follows:
                outcome.edits += self._repair(use, stale)
        except Obstacle as obstacle:
            outcome.edits = []
            outcome.obstacle = str(obstacle)
        if outcome.edits or outcome.obstacle:
            return outcome
        return None

    def _finds_results(self, use: Use, stale: Sequence[Pattern]) -> bool:
        """Return whether a use finds the new files as it is written, as `trails/**/*.yaml` does.

        A stale exclusion rules that out: `! -name ios.trail.yaml` would leave out nothing.
        """
        for pattern, leaves_out in find_patterns(AnyOf(use.selectors)):
            if leaves_out and pattern in stale:
                return False
        return not self._loses_files(use, [])

    def _loses_files(self, use: Use, edits: Sequence[TextEdit]) -> bool:
        return any(self._lost(selector, edits) for selector in use.selectors)

    def _is_worth_judging(self, use: Use, written: list[Pattern], moving: list[str]) -> bool:
        """Return whether a use may change although it finds the new files, as `*.yaml` does."""
        if not moving or use.purpose in (Purpose.FILTER, Purpose.MATCH, Purpose.ASIDE):
            return False
        if any(self._is_for_new_name(pattern) for pattern in written):
            is_finished = all(self._moves.new[file] in self._moves.finished for file in moving)
            return use.purpose is Purpose.RUN and not is_finished
        if use.purpose is Purpose.RUN or _has_list(use.selectors):
            return True
        if use.purpose in (Purpose.COPY, Purpose.DELETE):
            return False  # `cp trails/pay/* out/` takes the whole test, before and after
        # A pattern that also selects other files, such as `**/*.yaml`, is about no test.
        for path in self._matcher.before(AnyOf(use.selectors)):
            if not kind_of(posixpath.basename(path)):
                return False
        for pattern in written:
            # `trails/*` is as likely to be meant for the tests' directories.
            is_for_files = pattern.name.endswith("ml") or use.purpose is Purpose.NAME
            if is_for_files and pattern.names_directory and self._matcher.moving(pattern):
                return True
        return False

    def _is_for_new_name(self, pattern: Pattern) -> bool:
        """Return whether a pattern already asks for `trail.yaml`, as after an earlier run."""
        if not _SPELLS_NEW_NAME.search(pattern.name):
            return False
        return any(path.endswith(UNIFIED_NAME) for path in self._matcher.after(pattern))

    # What is selected

    def _expected(self, selector: Selector) -> set[str]:
        """Return what the files that a selector finds today become."""
        return self._moves.follow(self._matcher.before(selector))

    def _lost(self, selector: Selector, edits: Sequence[TextEdit]) -> set[str]:
        """Return the new files that a selector should find with these edits, and does not."""
        return self._expected(selector) - self._matcher.after(selector, edits)

    def _misses(self, pattern: Pattern) -> bool:
        """Return whether a pattern, as it is written, misses what one of its files becomes."""
        return bool(self._lost(pattern, []))

    def _follows(self, use: Use, edits: Sequence[TextEdit]) -> bool:
        """Return whether, with these edits, it selects just what its files become."""
        for selector in use.selectors:
            is_stale = any(self._misses(pattern) for pattern, _ in find_patterns(selector))
            # What a pattern for the new name selects besides is what its author asked for.
            wanted = set(self._matcher.after(selector))
            if is_stale:
                wanted = self._expected(selector)
            if self._matcher.after(selector, edits) != wanted:
                return False
        return True

    def _repair(self, use: Use, stale: Sequence[Pattern]) -> list[TextEdit]:
        """Return the first edits with which a use follows its files."""
        if any(UNKNOWN in pattern.name for pattern in stale):
            raise Obstacle(
                "One file now serves every device: write {name}, and name the device itself."
            )
        candidates = list(self._candidates(stale))
        for edits in candidates:
            if self._follows(use, edits):
                return edits
        for edits in candidates:
            if not self._loses_files(use, edits):
                raise Obstacle(
                    f"As {self._show(stale[0], edits)} it would also select "
                    f"{name_tests(self._find_gained(use, edits))}. "
                    "Write that, and leave out what is not wanted."
                )
        raise Obstacle("Make it select {name} for just these tests.")

    def _find_gained(self, use: Use, edits: Sequence[TextEdit]) -> set[str]:
        """Return the tests that edits add to a use, or else those that it would get twice."""
        gained: set[str] = set()
        for selector in use.selectors:
            gained |= self._matcher.after(selector, edits) - self._expected(selector)
        new_to_the_use = gained - self._expected(AnyOf(use.selectors))
        return new_to_the_use or gained

    def _candidates(self, stale: Sequence[Pattern]) -> Iterator[list[TextEdit]]:
        """Yield the ways to respell a use's patterns, the least first.

        To widen is to write `*trail.yaml` for `*.trail.yaml`, which still finds the trails that
        keep their names. To rename is to write `trail.yaml`.
        """
        widened = []
        mixed = []
        renamed = []
        for pattern in stale:
            wider = repairs.widen(pattern) or []
            exact = repairs.rename(pattern, self._matcher.moving(pattern), self._moves) or []
            widened += wider
            mixed += wider or exact
            renamed += exact or wider
        for edits in (widened, mixed, renamed):
            if edits:
                yield sorted(set(edits))

    def _without_repeats(
        self, use: Use, stale: Sequence[Pattern], edits: list[TextEdit]
    ) -> list[TextEdit]:
        """Drop the entries of a list that come to equal another. A trailmap would load both."""
        if use.purpose not in (Purpose.FILTER, Purpose.MATCH) or self._file.language != "config":
            return edits
        entries = _patterns_of(use)
        seen = {entry.spelling.text for entry in entries if entry not in stale}
        for pattern in stale:
            place = place_of(pattern)
            text = pattern.spelling.text_after(edits)
            if place and text in seen:
                removal = repairs.unlist(self._file, place)
                if removal:
                    elsewhere = [edit for edit in edits if not place[0] <= edit.start < place[1]]
                    edits = elsewhere + removal
            seen.add(text)
        return edits

    # What is done with it

    def _check_purpose(
        self, use: Use, stale: Sequence[Pattern], moving: list[str]
    ) -> list[TextEdit]:
        """Return the edits that the use needs besides those of its paths. Raises Obstacle."""
        purpose = use.purpose
        if use.call:
            return list(self._runs.keep(use.call))
        if purpose is Purpose.OTHER and any(map(self._is_bare_name, stale)):
            purpose = Purpose.NAME
        if purpose in _NEVER_THE_SAME and moving:
            raise Obstacle(_NEVER_THE_SAME[purpose])
        if purpose is Purpose.ASIDE and all(map(self._runs.is_run, moving)):
            return []
        if purpose not in (Purpose.MATCH, Purpose.FILTER):
            self._check_once_each(use)
        if purpose not in (Purpose.MATCH, Purpose.COUNT):
            self._check_whole_tests(use, stale, moving)
        return []

    def _is_bare_name(self, pattern: Pattern) -> bool:
        """Return whether it is a name that other code puts in a path, as `android.trail.yaml`."""
        if "/" in pattern.path or not pattern.is_exact:
            return False
        return posixpath.join(self._file.directory, pattern.path) not in self._moves.new

    def _check_once_each(self, use: Use) -> None:
        """Raise Obstacle if a use takes several files of one test.

        A loop over `pay/*.trail.yaml` would go round once, and a count would fall. To delete them
        all at once is still to delete the test.
        """
        files = self._matcher.before(AnyOf(use.selectors))
        counts = Counter(self._moves.new.get(file, file) for file in files)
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
        selected = set(self._matcher.before(AnyOf(use.selectors)))
        if use.purpose is Purpose.FILTER and all(map(repairs.widen, stale)):
            selected |= self._moves.follow(moving)
        for file in moving:
            files = self._moves.device_files(file)
            if use.purpose is Purpose.DELETE:
                # To delete a trail.yaml is to delete the prompts of blaze.yaml too.
                files = self._moves.test_files(file)
            others = files - selected
            if not others and self._has_lost_files(file):
                others = {"the other devices' files"}
            if others:
                name = posixpath.basename(file)
                raise Obstacle(
                    f"This tells {name} from {min(others)}, but the two become one. "
                    "Write {name} if the whole test is meant, or else choose by device."
                )

    def _has_lost_files(self, file: str) -> bool:
        """Return whether its `trail.yaml` has a platform whose file an earlier run deleted."""
        new = self._moves.new[file]
        if new not in self._moves.finished or not new.endswith(UNIFIED_NAME):
            return False
        platforms: set[str] = set()
        for source in self._moves.test_files(file):
            facts = self._moves.read_old(source)
            if facts:
                platforms |= facts.platforms
        result = self._moves.read_new(new)
        return bool(platforms and result and result.platforms - platforms)

    def _hold_shared_places(self, outcomes: Sequence[_Repair]) -> None:
        """Take back the repairs that another use of the same text does not bear.

        In `for d in android ios`, the path `pay/$d.trail.yaml` is used twice and edited once.
        """
        held: set[Span | None] = set()
        edits_at: dict[Span | None, list[TextEdit]] = {}
        for outcome in outcomes:
            if not self._is_tied(outcome):
                outcome.edits = []
            for place in map(place_of, outcome.stale):
                if outcome.obstacle:
                    held.add(place)
                elif _respells(outcome.edits):
                    edits_at.setdefault(place, _respells(outcome.edits))
        for use in self._uses:
            places = list(map(place_of, _patterns_of(use)))
            shared: set[TextEdit] = set()
            for place in places:
                shared.update(edits_at.get(place, ()))
            edits = sorted(shared)
            if edits and (_overlap(edits) or not self._follows(use, edits)):
                held.update(places)
        for outcome in outcomes:
            if outcome.edits and not held.isdisjoint(map(place_of, outcome.stale)):
                outcome.edits = []
                outcome.obstacle = (
                    "It is used in several ways, and as {name} it would select other tests in "
                    "one of them. Name each test that is meant."
                )
            elif outcome.edits:
                place = place_of(outcome.stale[0])
                flags = [edit for edit in outcome.edits if edit.start == edit.end]
                outcome.edits = flags + edits_at.get(place, [])

    # What is said

    def _is_tied(self, outcome: _Repair) -> bool:
        return is_tied(self._file, outcome.use, outcome.stale, self._matcher)

    def _note(self, outcome: _Repair, pattern: Pattern, place: Span) -> Note:
        """Return what is said of a stale place: the files that it names, and what to write."""
        moving = self._matcher.moving(AnyOf(outcome.use.selectors))
        own = self._matcher.moving(pattern)
        files = sorted(set(own).intersection(moving)) or own or moving
        written = self._file.text[place[0] : place[1]]
        name = UNIFIED_NAME
        if files:
            name = posixpath.basename(self._moves.new[files[0]])
        impact: Impact = "breaks" if self._is_tied(outcome) else "unknown"
        remedy = outcome.obstacle.replace("{name}", name)
        if outcome.edits:
            remedy = self._describe_repair(pattern, outcome.edits)
        elif impact == "unknown":
            remedy = f"If it means these files, make it match {name}."
        cause = describe_stale(written, pattern, files, self._moves)
        return Note(place[0], f"{cause} {remedy}", impact, tuple(outcome.edits))

    def _describe_repair(self, pattern: Pattern, edits: Sequence[TextEdit]) -> str:
        remedy = f"Write {self._show(pattern, edits)} here"
        for edit in edits:
            if edit.start == edit.end:
                flags = re.sub(r"[\"',]", "", edit.text).strip()
                return f"{remedy}, and pass {flags} to Trailblaze."
        return f"{remedy}."

    def _show(self, pattern: Pattern, edits: Sequence[TextEdit]) -> str:
        """Return a pattern as it is written after these edits."""
        start, end = place_of(pattern) or (0, 0)
        inside = [edit for edit in edits if start <= edit.start < edit.end <= end]
        shifted = [TextEdit(edit.start - start, edit.end - start, edit.text) for edit in inside]
        return apply_edits(self._file.text[start:end], shifted)


def is_tied(file: SearchedFile, use: Use, stale: Sequence[Pattern], matcher: Matcher) -> bool:
    """Return whether something says that a use is about these trails, and not about any.

    Only such a use may stop the run. A directory ties it, as in `trails/*/ios.trail.yaml`. A bare
    `*.trail.yaml` is tied only in a script, since a product's code may mean its users' files.
    """
    patterns = _patterns_of(use)
    with_directory = [each for each in patterns if each.names_directory and matcher.moving(each)]
    if file.is_library and "runFromAsset" not in file.text:
        # A unit test's `login/android.trail.yaml` only happens to be the end of a real path.
        with_directory = [each for each in with_directory if not matcher.starts_anywhere(each)]
    if with_directory or _has_list(use.selectors):
        return True
    if not file.is_script:
        return False
    if use.call:
        return True
    for pattern in stale:
        start, end = place_of(pattern) or (0, 0)
        if pattern.name.startswith(UNKNOWN):
            # `$name.trail.yaml` is as likely to be a trail that is named for its test.
            if _DEVICE_WORD.search(file.text[start:end]):
                return True
        elif looks_like_trail(f"/{pattern.spelling.text}"):
            return True
    return False


def describe_stale(written: str, pattern: Pattern, files: Sequence[str], moves: Moves) -> str:
    """Return the sentence that says which moving files a place names."""
    if not files:
        return f"{written} would select other tests."
    if len(files) == 1 and pattern.is_exact:
        return f"{written} becomes {moves.new[files[0]]}."
    count = "1 file that moves" if len(files) == 1 else f"{len(files):,} files that move"
    return f"{written} selects {count}, such as {files[0]}."


def place_of(pattern: Pattern) -> Span | None:
    """Return where the end of a pattern is written, without the variables set further off."""
    spans = [span for span in pattern.spelling.spans if span]
    if not spans:
        return None
    start, end = spans[-1]
    for span in reversed(spans):
        if not start - 1 <= span[1] <= end:
            break
        start = min(start, span[0])
    return start, end


def _patterns_of(use: Use) -> list[Pattern]:
    return [pattern for pattern, _ in find_patterns(AnyOf(use.selectors))]


def _respells(edits: Sequence[TextEdit]) -> list[TextEdit]:
    """Return the edits that change a path, without those that add a flag."""
    return [edit for edit in edits if edit.start < edit.end]


def _overlap(edits: Sequence[TextEdit]) -> bool:
    return any(left.end > right.start for left, right in pairwise(edits))


def _has_list(selectors: Sequence[Selector]) -> bool:
    """Return whether some of the files come from a list that the script reads."""
    for selector in selectors:
        if isinstance(selector, Listed):
            return True
        if not isinstance(selector, Pattern) and _has_list(selector.parts):
            return True
    return False
