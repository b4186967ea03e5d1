"""Decides whether a run of Trailblaze keeps its device and its mode, and which flags make it so.

A legacy file that was named by its path ran on any device, and its name helped to choose one.
A `trail.yaml` replays the recordings of whichever device it meets.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from migrate.conversion import kind_of
from migrate.lineage import ALL
from migrate.references.command_line import (
    DEVICE_FLAGS,
    RECORDINGS_OFF,
    RECORDINGS_ON,
    SAVING_FLAGS,
    SAVING_OFF,
    platform_of_device,
)
from migrate.references.moves import Matcher, Moves, TrailFacts, is_fallback, is_generic
from migrate.references.notes import Note, Obstacle, name_tests
from migrate.references.patterns import AnyOf, Selector
from migrate.references.spelling import UNKNOWN, TextEdit
from migrate.references.uses import Operand, TrailblazeCall, may_name_trail

_BY_DEVICE = "Run each trail.yaml, or its directory, once for each device, with --device."


class Runs:
    """The runs of Trailblaze in one file.

    A command in a loop or a function is called many times, and one edit serves all those calls.
    """

    def __init__(self, calls: Iterable[TrailblazeCall], matcher: Matcher, moves: Moves) -> None:
        self._matcher = matcher
        self._moves = moves
        self._files: dict[TrailblazeCall, set[str]] = defaultdict(set)
        self._with_other_paths: set[TrailblazeCall] = set()
        self._by_command: dict[object, list[TrailblazeCall]] = defaultdict(list)
        self._by_device: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._judged: dict[object, list[TextEdit]] = {}
        for call in calls:
            if call.line.is_run:
                self._add(call)

    def _add(self, call: TrailblazeCall) -> None:
        """Record which files a call runs, and whether it may be given others too."""
        self._by_command[call.command_span or call].append(call)
        for path in call.paths:
            selected = [self._matcher.before(selector) for selector in path.select(call.start)]
            is_known = all(may_name_trail(spelling.text) for spelling in path.spellings)
            if not is_known or not all(selected):
                self._with_other_paths.add(call)
            self._files[call].update(*selected)
        self._by_device[call.devices] |= self._files[call]

    def is_run(self, path: str) -> bool:
        """Return whether some call in this script runs the file."""
        return any(path in files for files in self._by_device.values())

    def add_files(self, call: TrailblazeCall, files: Iterable[str]) -> None:
        """Note files that reach a call in a way which its own arguments do not show."""
        self._files[call].update(files)

    def keep(self, call: TrailblazeCall) -> list[TextEdit]:
        """Return the edits with which the call's command runs as it did. Raises Obstacle."""
        command = call.command_span or call
        if command not in self._judged:
            self._judged[command] = self._keep_command(self._by_command[command])
        return self._judged[command]

    def _keep_command(self, calls: Sequence[TrailblazeCall]) -> list[TextEdit]:
        """Return the edit that adds the flags which all the calls of one command need.

        Raises Obstacle if they need different ones, or if the command may get other paths: in
        `trailblaze run pay/ios.trail.yaml "$@"`, `--device ios` may not suit the rest.
        """
        by_device = defaultdict(list)
        for call in calls:
            by_device[call.devices].append(call)
        needs = {tuple(self._find_flags(group)) for group in by_device.values()}
        flags = max(needs, key=len)
        if not flags:
            return []
        span = calls[0].command_span
        runs_others = any(
            call in self._with_other_paths or not self._files[call] <= self._moves.new.keys()
            for call in calls
        )
        if span is None or runs_others or len(needs) > 1:
            raise Obstacle(
                f"Its run needs {' '.join(flags)}, which may not suit all that the command is "
                "given. Pass that yourself, if need be in a command of its own."
            )
        quote = calls[0].quote
        separator = ", " if quote else " "
        added = "".join(f"{separator}{quote}{flag}{quote}" for flag in flags)
        return [TextEdit(span[1], span[1], added)]

    def _find_flags(self, calls: Sequence[TrailblazeCall]) -> list[str]:
        """Return the flags that calls of one command for the same device have to gain."""
        selected: set[str] = set()
        for call in calls:
            selected |= self._files[call]
        files = sorted(selected & self._moves.new.keys())
        if not files:
            return []
        for file in files:
            self._check_siblings(file, selected, calls[0])
        for_mode = self._flags_for_mode(files, calls[0])
        return self._flags_for_device(files, calls[0]) + for_mode

    def _check_siblings(self, file: str, selected: set[str], call: TrailblazeCall) -> None:
        """Refuse a run that told a test's files apart in a way that the device does not."""
        test = name_tests([self._moves.new[file]])
        siblings = self._moves.test_files(file) - {file}
        if siblings & selected:
            raise Obstacle(f"It runs several files of {test}, which become one. {_BY_DEVICE}")
        if is_generic(file):
            return
        for sibling in sorted(siblings):
            if is_generic(sibling) or self._old(sibling).platforms != self._old(file).platforms:
                continue
            name = posixpath.basename(sibling)
            is_named = any(UNKNOWN in device for device in call.devices)
            if sibling in self._by_device[call.devices] and not is_named:
                raise Obstacle(
                    f"Another command runs {name}, and the two would be the same. "
                    "Write trail.yaml, and give each its --device PLATFORM/ID."
                )

    def _flags_for_device(self, files: Sequence[str], call: TrailblazeCall) -> list[str]:
        """Return `--device PLATFORM` if the file's name chose the device, and no flag does.

        Raises Obstacle if no one device would do, as for an Android and an iOS file in one call.
        """
        devices = call.devices
        named = {platform_of_device(device) for device in devices}
        platforms: set[str] = set()
        needs_device = False
        for file in files:
            old, new = self._old(file), self._new(file)
            platforms |= old.platforms
            if old.has_recordings and old.platforms and named - {None} - old.platforms:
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

        if devices and len(platforms) > 1 and None in named:
            raise Obstacle(f"It runs the files of several platforms on one device. {_BY_DEVICE}")
        always_names_device = call.names_one_device and not _is_optional(call, DEVICE_FLAGS)
        if not needs_device or always_names_device:
            return []
        if not platforms:
            raise Obstacle(
                "Its trail.yaml has recordings for some devices. Write that, and pass --device "
                f"with {RECORDINGS_OFF} {SAVING_OFF}."
            )
        if devices or call.line.all_devices or len(platforms) != 1:
            raise Obstacle(f"The file's name no longer chooses the device. {_BY_DEVICE}")
        return ["--device", min(platforms)]

    def _flags_for_mode(self, files: Sequence[str], call: TrailblazeCall) -> list[str]:
        """Return the flags that keep a run of `blaze.yaml` with the LLM. Raises Obstacle.

        Its `trail.yaml` would replay the devices' recordings. With those off, a pass would be saved
        over them, so saving is turned off too.
        """
        is_off = not call.line.uses_recordings
        is_surely_off = is_off and not _is_optional(call, [RECORDINGS_OFF])
        by_llm = []
        for file in files:
            old, new = self._old(file), self._new(file)
            test = name_tests([self._moves.new[file]])
            ran_by_llm = is_generic(file) and not old.has_recordings
            if is_generic(file) and old.has_recordings and self._moves.test_files(file) != {file}:
                raise Obstacle(f"A device's own recordings would take its place. {_BY_DEVICE}")
            if (is_off or ran_by_llm) and old.prompts != new.prompts:
                raise Obstacle(
                    f"The LLM runs this, and {test} would give it other prompts. "
                    f"If those will do, write trail.yaml and pass {RECORDINGS_OFF} {SAVING_OFF}."
                )
            if ran_by_llm and not old.skips and _is_skipped(new, call):
                raise Obstacle(f"A device's skip would now skip this run of {test} too.")
            if ran_by_llm:
                by_llm.append(file)
        if not by_llm or is_surely_off:
            return []

        flags = [RECORDINGS_OFF]
        if not call.line.find(*SAVING_FLAGS):
            flags.append(SAVING_OFF)
        is_only_llm = len(by_llm) == len(files) and call not in self._with_other_paths
        if is_only_llm and call.command_span and not call.line.find(RECORDINGS_ON, RECORDINGS_OFF):
            return flags
        replayed = {self._moves.new[file] for file in by_llm if self._new(file).has_recordings}
        if replayed:
            raise Obstacle(
                f"This ran with the LLM, but would replay the recordings of {name_tests(replayed)}."
                f" Run trail.yaml in a command of its own, with {RECORDINGS_OFF} {SAVING_OFF}."
            )
        return []

    def _old(self, file: str) -> TrailFacts:
        return _known(self._moves.read_old(file), file)

    def _new(self, file: str) -> TrailFacts:
        new = self._moves.new[file]
        return _known(self._moves.read_new(new), new)


def review_named_tests(calls: Iterable[TrailblazeCall], home: str, moves: Moves) -> Iterator[Note]:
    """Yield a break for each run of a test on a platform that its recordings will not be keyed for.

    Such a file, as `pay.trail.yaml`, keeps its path. While it was legacy, any device replayed it.
    """
    matcher = Matcher(moves, home)
    for call in calls:
        platforms = set(filter(None, map(platform_of_device, call.devices)))
        if not (call.line.is_run and call.line.uses_recordings and platforms):
            continue
        for path in call.paths:
            files = matcher.before(AnyOf(tuple(path.select(call.start))))
            lost = [file for file in files if _loses_replay(file, platforms, moves)]
            if lost and path.span:
                message = (
                    f"It replays {min(lost)} on a platform that the file does not show, where the "
                    "LLM would now run the steps. Give that platform a copy of the file, with its "
                    "own `platform`."
                )
                yield Note(path.span[0], message, "breaks")


def _loses_replay(file: str, platforms: set[str], moves: Moves) -> bool:
    if file in moves.new:
        return False  # it is judged with its new path
    old = moves.read_old(file)
    if old is None or not (old.is_legacy and old.has_recordings):
        return False
    new = moves.read_new(file)
    if new is None or new.is_legacy or not new.platforms:
        return False
    return not platforms <= new.platforms


def is_pure_replay(call: TrailblazeCall, matcher: Matcher, moves: Moves) -> bool:
    """Return whether a run is known to have a recording for every step, and so needs no LLM."""
    if not call.line.uses_recordings or call.line.find("--self-heal") or not call.paths:
        return False
    named = {platform_of_device(device) for device in call.devices}
    for path in call.paths:
        files = _list_trails(path, call.start, matcher)
        if not files:
            return False
        for file in files:
            facts = moves.read_new(moves.new.get(file, file))
            if facts is None or not facts.is_fully_recorded or not named <= facts.platforms:
                return False
            if path.select() and is_fallback(file):  # it is run with recordings off
                return False
    return True


def _list_trails(path: Operand, start: str, matcher: Matcher) -> list[str]:
    """Return the trails that a path names or holds, or none if it may be some other path too."""
    selector: Selector | None = path.select_below(start)
    if all(may_name_trail(spelling.text) for spelling in path.spellings):
        selector = AnyOf(tuple(path.select(start)))
    if selector is None:
        return []
    files = matcher.before(selector)
    return [file for file in files if kind_of(posixpath.basename(file)) == "trails"]


def _known(facts: TrailFacts | None, path: str) -> TrailFacts:
    if facts is None:
        raise Obstacle(f"{path} could not be read as a trail. Write the new path here.")
    return facts


def _is_optional(call: TrailblazeCall, names: Sequence[str]) -> bool:
    """Return whether only some branches of the script pass these flags."""
    flags = call.line.find(*names)
    return bool(flags) and all(call.arguments[flag.first].is_optional for flag in flags)


def _is_skipped(trail: TrailFacts, call: TrailblazeCall) -> bool:
    """Return whether a skip of the trail may apply to the call's device."""
    platforms = {platform_of_device(device) for device in call.devices}
    if not platforms or None in platforms:
        return bool(trail.skips)
    return not trail.skips.isdisjoint({ALL, *platforms})
