"""Decides whether a run of Trailblaze keeps its device and its mode, and which flags make it so.

A legacy file that was named by its path ran on any device, and its name helped to choose one. A
`trail.yaml` replays the recordings of whichever device it meets.

A run of a directory needs no edit, but may change too. Trailblaze takes one file from each test
below it. Once that is `trail.yaml`, a device may meet another device's `skip`, other prompts, or
the LLM in the place of a recording.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from migrate.lineage import ALL
from migrate.references.command_line import (
    DEVICE_FLAGS,
    RECORDINGS_OFF,
    RECORDINGS_ON,
    SAVING_FLAGS,
    SAVING_OFF,
)
from migrate.references.files import Span
from migrate.references.moves import Matcher, Moves, TrailFacts, is_blaze_file, is_generic
from migrate.references.notes import Note, Obstacle, name_tests
from migrate.references.patterns import AnyOf
from migrate.references.spelling import UNKNOWN, TextEdit
from migrate.references.tags import TagFilter, review_tags
from migrate.references.uses import Operand, TrailblazeCall

# The place of a command's word `run`, or the one call of a command that has no such place.
_CommandKey = Span | TrailblazeCall

_ADVICE_PER_DEVICE = "Run each trail.yaml, or its directory, once for each device, with --device."


class RunJudge:
    """Judges the runs of Trailblaze, in one file, that name a moving trail.

    A command in a loop or a function is called many times, and one edit serves all those calls.
    """

    def __init__(self, calls: Iterable[TrailblazeCall], matcher: Matcher) -> None:
        self._matcher = matcher
        self._moves = matcher.moves
        self._files: dict[TrailblazeCall, set[str]] = defaultdict(set)
        self._with_other_paths: set[TrailblazeCall] = set()
        self._calls_by_command: dict[_CommandKey, list[TrailblazeCall]] = defaultdict(list)
        self._files_by_device: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._edits_by_command: dict[_CommandKey, list[TextEdit]] = {}
        for call in calls:
            if call.line.is_run:
                self._add(call)

    def _add(self, call: TrailblazeCall) -> None:
        """Record which files a call runs, and whether it may be given others too."""
        self._calls_by_command[call.command_span or call].append(call)
        for path in call.paths:
            if not path.is_surely_path:
                self._with_other_paths.add(call)
            for selector in path.select(call.start):
                files = self._matcher.select_before(selector)
                self._files[call] |= files
                if not files:  # such as a file that the script has made
                    self._with_other_paths.add(call)
        self._files_by_device[call.devices] |= self._files[call]

    def is_run(self, path: str) -> bool:
        """Return whether some call in this script runs the file."""
        return any(path in files for files in self._files_by_device.values())

    def add_files(self, call: TrailblazeCall, files: Iterable[str]) -> None:
        """Record files that reach a call in a way which its own arguments do not show."""
        self._files[call].update(files)

    def review_tag_filters(self) -> Iterator[Note]:
        """Yield a note for each call whose `--tags` would select other tests, or may."""
        for calls in self._calls_by_command.values():
            for call in calls:
                if not call.line.find("--tags"):
                    continue
                named = self._files[call] & self._moves.destinations.keys()
                in_directories = []
                for path in call.paths:
                    in_directories += _list_moving_files(path, call.start, self._matcher)
                yield from review_tags(call, named, in_directories, self._moves)

    def find_edits(self, call: TrailblazeCall) -> list[TextEdit]:
        """Return the edits with which the call's command runs as it did. Raises Obstacle."""
        command = call.command_span or call
        if command not in self._edits_by_command:
            self._edits_by_command[command] = self._add_flags(self._calls_by_command[command])
        return self._edits_by_command[command]

    def _add_flags(self, calls: Sequence[TrailblazeCall]) -> list[TextEdit]:
        """Return the edit that adds the flags which all the calls of one command need.

        Raises Obstacle if they need different ones, or if the command may get other paths: in
        `trailblaze run pay/ios.trail.yaml "$@"`, `--device ios` may not suit the rest.
        """
        by_device = defaultdict(list)
        for call in calls:
            by_device[call.devices].append(call)
        flag_lists = {tuple(self._find_flags(group)) for group in by_device.values()}
        flags = max(flag_lists, key=len)
        if not flags:
            return []
        span = calls[0].command_span
        runs_others = not all(map(self._runs_only_moving_files, calls))
        if span is None or runs_others or len(flag_lists) > 1:
            raise Obstacle(
                f"Its run needs {' '.join(flags)}, which may not suit all that the command is "
                "given. Pass that yourself, if need be in a command of its own."
            )
        added = calls[0].separator + calls[0].spell_words(flags)
        return [TextEdit(span.end, span.end, added)]

    def _runs_only_moving_files(self, call: TrailblazeCall) -> bool:
        return (
            call not in self._with_other_paths
            and self._files[call] <= self._moves.destinations.keys()
        )

    def _find_flags(self, calls: Sequence[TrailblazeCall]) -> list[str]:
        """Return the flags that calls of one command for the same device have to gain."""
        selected: set[str] = set()
        for call in calls:
            selected |= self._files[call]
        files = sorted(selected & self._moves.destinations.keys())
        if not files:
            return []
        for file in files:
            self._check_siblings(file, selected, calls[0])
        for_mode = self._find_mode_flags(files, calls[0])
        return self._find_device_flags(files, calls[0]) + for_mode

    def _check_siblings(self, file: str, selected: set[str], call: TrailblazeCall) -> None:
        """Raise Obstacle if the script tells a test's files apart in a way that its devices do not.

        `run pay/ios-iphone.trail.yaml` and `run pay/ios-ipad.trail.yaml` would become one command.
        """
        test = name_tests([self._moves.destinations[file]])
        siblings = self._moves.get_files_merged_with(file) - {file}
        if siblings & selected:
            raise Obstacle(
                f"It runs several files of {test}, which become one. {_ADVICE_PER_DEVICE}"
            )
        if is_generic(file):
            return
        for sibling in sorted(siblings):
            if is_generic(sibling):
                continue
            if self._read_old(sibling).platforms != self._read_old(file).platforms:
                continue
            name = posixpath.basename(sibling)
            # Two commands with `--device "$ID"` may well get different devices.
            has_unknown_device = any(UNKNOWN in device for device in call.devices)
            if sibling in self._files_by_device[call.devices] and not has_unknown_device:
                raise Obstacle(
                    f"Another command runs {name}, and the two would be the same. "
                    "Write trail.yaml, and give each its --device PLATFORM/ID."
                )

    def _find_device_flags(self, files: Sequence[str], call: TrailblazeCall) -> list[str]:
        """Return `--device PLATFORM` if the file's name chose the device, and no flag does.

        Raises Obstacle if no one device would do, as for an Android and an iOS file in one call.
        """
        devices = call.devices
        platforms: set[str] = set()
        needs_device = False
        for file in files:
            old, new = self._read_old(file), self._read_new(file)
            platforms |= old.platforms
            other_platforms = call.known_platforms - old.platforms
            if old.has_recordings and old.platforms and other_platforms:
                raise Obstacle(
                    f"It replays {file} on another platform, where the LLM would run the steps. "
                    "Select only this platform's tests, by their trail.yaml."
                )
            # Until a device is known, the skip of any key skips the whole file.
            others_skip = bool(new.skips) and not old.skips
            serves_several = len(new.platforms) > 1
            gains_platform = bool(new.platforms) and not old.platforms  # as blaze.yaml does
            if others_skip or serves_several or gains_platform:
                needs_device = True

        if len(platforms) > 1 and None in call.platforms:
            raise Obstacle(
                f"It runs the files of several platforms on one device. {_ADVICE_PER_DEVICE}"
            )
        always_names_device = call.names_one_device and not _is_optional(call, DEVICE_FLAGS)
        if not needs_device or always_names_device:
            return []
        if not platforms:
            raise Obstacle(
                "Its trail.yaml has recordings for some devices. Write that, and pass --device "
                f"with {RECORDINGS_OFF} {SAVING_OFF}."
            )
        if devices or call.line.all_devices or len(platforms) != 1:
            raise Obstacle(f"The file's name no longer chooses the device. {_ADVICE_PER_DEVICE}")
        return ["--device", min(platforms)]

    def _find_mode_flags(self, files: Sequence[str], call: TrailblazeCall) -> list[str]:
        """Return the flags that keep a run of `blaze.yaml` with the LLM. Raises Obstacle.

        Its `trail.yaml` would replay the devices' recordings. With those off, a pass would be saved
        over them, so saving is turned off too.
        """
        run_by_llm = []
        for file in files:
            self._check_same_steps(file, call)
            if self._has_only_prompts(file):
                run_by_llm.append(file)
        is_always_off = not call.line.uses_recordings and not _is_optional(call, [RECORDINGS_OFF])
        if not run_by_llm or is_always_off:
            return []

        is_only_llm = len(run_by_llm) == len(files) and call not in self._with_other_paths
        names_mode = bool(call.line.find(RECORDINGS_ON, RECORDINGS_OFF))
        if is_only_llm and call.command_span and not names_mode:
            if call.line.find(*SAVING_FLAGS):
                return [RECORDINGS_OFF]
            return [RECORDINGS_OFF, SAVING_OFF]
        replayed = {
            self._moves.destinations[file]
            for file in run_by_llm
            if self._read_new(file).has_recordings
        }
        if replayed:
            raise Obstacle(
                f"This ran with the LLM, but would replay the recordings of {name_tests(replayed)}."
                f" Run trail.yaml in a command of its own, with {RECORDINGS_OFF} {SAVING_OFF}."
            )
        return []

    def _check_same_steps(self, file: str, call: TrailblazeCall) -> None:
        """Raise Obstacle if no flag makes the new file give this call the old one's steps."""
        old, new = self._read_old(file), self._read_new(file)
        test = name_tests([self._moves.destinations[file]])
        has_siblings = self._moves.get_files_merged_with(file) != {file}
        if is_generic(file) and old.has_recordings and has_siblings:
            raise Obstacle(f"A device's own recordings would take its place. {_ADVICE_PER_DEVICE}")
        is_run_by_llm = self._has_only_prompts(file) or not call.line.uses_recordings
        if is_run_by_llm and old.prompts != new.prompts:
            raise Obstacle(
                f"The LLM runs this, and {test} would give it other prompts. "
                f"If those will do, write trail.yaml and pass {RECORDINGS_OFF} {SAVING_OFF}."
            )
        if self._has_only_prompts(file) and not old.skips and _is_skipped(new, call):
            raise Obstacle(f"A device's skip would now skip this run of {test} too.")

    def _has_only_prompts(self, file: str) -> bool:
        """Return whether it is a `blaze.yaml`, or its like, with no recording."""
        return is_generic(file) and not self._read_old(file).has_recordings

    def _read_old(self, file: str) -> TrailFacts:
        return _require_facts(self._moves.read_old(file), file)

    def _read_new(self, file: str) -> TrailFacts:
        new = self._moves.destinations[file]
        return _require_facts(self._moves.read_new(new), new)


def _require_facts(facts: TrailFacts | None, path: str) -> TrailFacts:
    """Return the facts of a trail. Raises Obstacle if it could not be read."""
    if facts is None:
        raise Obstacle(f"{path} could not be read as a trail. Write the new path here.")
    return facts


def _is_optional(call: TrailblazeCall, names: Sequence[str]) -> bool:
    """Return whether only some branches of the script pass these flags."""
    flags = call.line.find(*names)
    return bool(flags) and all(call.arguments[flag.first].is_optional for flag in flags)


def _is_skipped(trail: TrailFacts, call: TrailblazeCall) -> bool:
    """Return whether a skip of the trail may apply to the call's device."""
    platforms = call.platforms
    if not platforms or None in platforms:
        return bool(trail.skips)
    return not trail.skips.isdisjoint({ALL, *platforms})


# Runs whose path stays as it is


def review_named_tests(calls: Iterable[TrailblazeCall], matcher: Matcher) -> Iterator[Note]:
    """Yield a break for each run of a test on a platform that its recordings will not be keyed for.

    Such a file, as `pay.trail.yaml`, keeps its path. While it was legacy, any device replayed it.
    """
    for call in calls:
        platforms = call.known_platforms
        if not (call.line.is_run and call.line.uses_recordings and platforms):
            continue
        for path in call.paths:
            files = matcher.select_before(AnyOf(tuple(path.select(call.start))))
            lost = [file for file in files if _loses_replay(file, platforms, matcher.moves)]
            if lost and path.span:
                message = (
                    f"It replays {min(lost)} on a platform that the file does not show, where the "
                    "LLM would now run the steps. Give that platform a copy of the file, with its "
                    "own `platform`."
                )
                yield Note(path.span.start, message, "breaks")


def _loses_replay(file: str, platforms: set[str], moves: Moves) -> bool:
    """Return whether a file that is converted in place has no key for one of these platforms."""
    if file in moves.destinations:
        return False  # it is judged with its new path
    old = moves.read_old(file)
    if old is None or not (old.is_legacy and old.has_recordings):
        return False
    new = moves.read_new(file)
    if new is None or new.is_legacy or not new.platforms:
        return False
    return not platforms <= new.platforms


def review_directory_runs(calls: Iterable[TrailblazeCall], matcher: Matcher) -> Iterator[Note]:
    """Yield a break for each way in which a run of a directory would change."""
    for call in calls:
        for path in call.paths:
            span = path.span or call.command_span
            if span is None:
                continue
            files = _list_moving_files(path, call.start, matcher)
            for message in _describe_changes(call, files, matcher.moves):
                yield Note(span.start, message, "breaks")


def _list_moving_files(directory: Operand, start: str, matcher: Matcher) -> list[str]:
    """Return the files that move in a directory, which is written out or comes from `dirname`."""
    below = directory.select_below(start)
    if below is not None:
        return matcher.select_moving(below)
    files: set[str] = set()
    for child in matcher.select_moving(AnyOf(directory.parent_of)):
        files |= matcher.moves.get_files_merged_with(child)
    return sorted(files.intersection(matcher.moves.destinations))


def _describe_changes(call: TrailblazeCall, files: Sequence[str], moves: Moves) -> Iterator[str]:
    """Yield a message for each change in how a call runs these files of a directory."""
    tag_filter = TagFilter(call)
    files = [file for file in files if not tag_filter.leaves_out(_read_new_tags(file, moves))]
    if not call.names_one_device:
        skipped = _find_newly_skipped(files, moves)
        if skipped:
            yield (
                f"With no one device named, another device's skip would now skip "
                f"{name_tests(skipped)}. Run each device by itself, with --device."
            )
    platforms = call.known_platforms
    if not call.line.uses_recordings:
        reworded = _find_changed_prompts(files, platforms, moves)
        if reworded:
            yield (
                f"Recordings are off, and the LLM would now get other prompts in "
                f"{name_tests(reworded)}. Give each of a test's files the same steps, or accept it."
            )
    for platform in sorted(platforms):
        unserved = [file for file in files if platform not in _list_platforms(file, moves)]
        changed = _find_changed_fallbacks(unserved, moves)
        if changed:
            yield (
                f"On {platform} this ran the blaze.yaml of {name_tests(changed)}, and the LLM "
                f"would now get other steps. List all your --devices, with those of {platform}."
            )
        if not call.line.uses_recordings:
            continue
        if tag_filter.is_given:
            # Tags that cannot be read are taken to keep another platform's tests out of the run.
            unserved = [
                file for file in unserved if tag_filter.selects(_read_new_tags(file, moves))
            ]
        borrowed = _find_borrowed_recordings(unserved, moves)
        if borrowed:
            yield (
                f"On {platform} this replayed another platform's file of {name_tests(borrowed)}, "
                f"and the LLM would now run the steps. Name only the directories for {platform}, "
                "or leave the others out with --tags."
            )


def _read_new_tags(file: str, moves: Moves) -> frozenset[str]:
    """Return the tags that a file's test will have, which include the file's own."""
    new = moves.read_new(moves.destinations[file])
    return new.tags if new else frozenset()


def _list_platforms(file: str, moves: Moves) -> set[str]:
    """Return the platforms that a file's test has a file for, or will have a key for."""
    facts = [moves.read_new(moves.destinations[file])]
    for sibling in moves.get_files_merged_with(file):
        if not is_blaze_file(sibling):
            facts.append(moves.read_old(sibling))
    platforms: set[str] = set()
    for known in filter(None, facts):
        platforms |= known.platforms
    return platforms


def _find_newly_skipped(files: Sequence[str], moves: Moves) -> set[str]:
    """Return the tests in which a device's file had no skip, and another device's had one.

    Trailblaze reads `skip` before it picks a device. With an emulator and a simulator both
    attached, or with neither, the skip of `ios` then skips the whole `trail.yaml`.
    """
    skipped = set()
    for file in files:
        if is_blaze_file(file) or len(moves.list_device_files(file)) == 1:
            continue
        old = moves.read_old(file)
        new = moves.read_new(moves.destinations[file])
        if old and new and new.skips and not old.skips:
            skipped.add(moves.destinations[file])
    return skipped


def _find_changed_fallbacks(files: Sequence[str], moves: Moves) -> set[str]:
    """Return the tests whose `trail.yaml` has other prompts than their `blaze.yaml` had."""
    changed = set()
    for file in filter(is_blaze_file, files):
        old = moves.read_old(file)
        new = moves.read_new(moves.destinations[file])
        if old and new and old.prompts != new.prompts:
            changed.add(moves.destinations[file])
    return changed


def _find_changed_prompts(files: Sequence[str], platforms: set[str], moves: Moves) -> set[str]:
    """Return the tests in which a device's file had other prompts than `trail.yaml` has.

    With recordings off, the LLM also runs the steps that a device only has as `[]`. A run that
    names no platform may be on any.
    """
    changed = set()
    for file in files:
        old = moves.read_old(file)
        new = moves.read_new(moves.destinations[file])
        if old is None or new is None or is_blaze_file(file):
            continue
        is_run = not platforms or not platforms.isdisjoint(old.platforms)
        if is_run and old.prompts != new.prompts:
            changed.add(moves.destinations[file])
    return changed


def _find_borrowed_recordings(files: Sequence[str], moves: Moves) -> set[str]:
    """Return the tests in which a device with no file of its own replayed another's.

    With no `blaze.yaml` either, Trailblaze takes the first file by name: an Android device
    replays a lone `ios.trail.yaml`. In `trail.yaml` those recordings are for `ios` alone.
    """
    borrowed = set()
    for file in files:
        siblings = moves.get_files_merged_with(file)
        if file != min(siblings) or any(map(is_generic, siblings)):
            continue
        old = moves.read_old(file)
        if old and old.platforms and old.has_recordings and not old.skips:
            borrowed.add(moves.destinations[file])
    return borrowed
