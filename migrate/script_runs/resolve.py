"""Work out which tests a call of Trailblaze would run, on which platform and in which mode.

No device is attached, so a call is judged for every device that it could mean. `--device android`
could mean the phone or the tablet, and a call that names none could mean any device that the file
is for. A run therefore has a set of modes, which nearly always holds just one.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from migrate.conversion import Options, OptionsFor
from migrate.findings import Refusal
from migrate.lineage import ALL, GENERIC_NAMES, stem_of
from migrate.model.pack import SETTINGS
from migrate.proof import platform
from migrate.proof.reader import Prompt, ReplayTrail, read_for_replay
from migrate.references.command_line import CommandLine, find_device_platform, read_command_line
from migrate.releases import RELEASES
from migrate.releases.tools import load_vocabulary
from migrate.script_runs.scratch import Execution
from migrate.script_runs.stand_in import LoggedCall
from migrate.source import normalize_text, read_text, sequence

RunMode = Literal["replayed", "run by the LLM", "skipped", "not found", "unreadable"]
ANY_DEVICE = "any device"


class ScriptedRun(NamedTuple):
    """One test that a call would start."""

    test: str  # the same before and after a migration, such as `trails/pay`
    where: str  # a platform, `android or ios`, `device ID`, or ANY_DEVICE
    modes: frozenset[RunMode]
    names_device: bool


class _TrailFile(NamedTuple):
    """A file as a call found it."""

    path: str  # from the top of the tree; for a script's copy, that of its original
    test: str
    trail: ReplayTrail | None  # None if it cannot be read
    classifier: str | None  # the device that it is named for
    options: Options


class RunResolver:
    """Turns the calls of one execution into runs."""

    def __init__(
        self, execution: Execution, options_for: OptionsFor, successors: Mapping[str, str]
    ) -> None:
        """`successors` has the file that took the place of each old one."""
        self._execution = execution
        self._options_for = options_for
        self._successors = successors
        self._originals = {text: path for path, text in execution.trails.items()}

    def list_runs(self) -> list[ScriptedRun]:
        runs: list[ScriptedRun] = []
        for call in self._execution.calls:
            runs += self._resolve(call)
        return runs

    def _resolve(self, call: LoggedCall) -> Iterator[ScriptedRun]:
        """Yield a run for each test and device of one call."""
        line = read_command_line(call.arguments)
        devices = _list_named_devices(line, call.default_device)
        for location in call.missing:
            path = self._shorten_path(location)
            yield ScriptedRun(path, ANY_DEVICE, frozenset({"not found"}), names_device=False)

        # Each entry is the files among which a device finds one test.
        tests = [[self._read(location, call)] for location in call.files]
        for directory in call.directories:
            tests += self._find_tests(Path(directory), call)
        for files in tests:
            for device in _choose_devices(files, devices, line):
                run = _resolve_run(files, device, line, is_only_device=len(devices) == 1)
                if run:
                    yield run

    def _find_tests(self, given: Path, call: LoggedCall) -> list[list[_TrailFile]]:
        """Return a test for each directory below `given`, and one for each named unified trail."""
        tests = []
        by_directory = defaultdict(list)
        for location in sorted(call.texts):
            if not Path(location).is_relative_to(given):
                continue
            file = self._read(location, call)
            name = Path(location).name
            if file.trail is not None and not file.trail.is_legacy:
                if name == SETTINGS and not file.trail.steps:
                    continue  # it holds the workspace's settings
                if name not in GENERIC_NAMES:
                    tests.append([file])
                    continue
            by_directory[Path(location).parent].append(file)
        return [*by_directory.values(), *tests]

    def _read(self, location: str, call: LoggedCall) -> _TrailFile:
        """Return a logged file. A copy made by the script stands for its original."""
        text = call.texts[location]
        path = self._shorten_path(location)
        if path not in self._execution.trails:
            path = self._originals.get(text, path)
        successor = self._successors.get(path, path)
        options = self._options_for(successor)
        try:
            trail = read_for_replay(read_text(path, text))
        except Refusal:
            trail = None

        stem = stem_of(posixpath.basename(path))
        is_unified = trail is not None and not trail.is_legacy
        is_classifier = stem in options.classifiers or options.lineage.platform(stem) is not None
        if is_classifier and not is_unified and not options.named:
            return _TrailFile(path, posixpath.dirname(path) or ".", trail, stem, options)
        return _TrailFile(path, _name_test(successor), trail, None, options)

    def _shorten_path(self, location: str) -> str:
        """Return a file's path in the tree, or only its name if it is outside."""
        if Path(location).is_relative_to(self._execution.copy):
            return Path(location).relative_to(self._execution.copy).as_posix()
        return Path(location).name


def _name_test(path: str) -> str:
    """Return `pay` for both `pay/trail.yaml` and `pay.trail.yaml`."""
    if posixpath.basename(path) in GENERIC_NAMES:
        return posixpath.dirname(path) or "."
    return stem_of(path)


def _list_named_devices(line: CommandLine, default_device: str) -> list[str]:
    """Return the devices that a call names, by `--device`, the environment or `--driver`."""
    if line.all_devices:
        return []
    devices = [device for device in line.devices if device]
    if devices:
        return devices
    if default_device:
        return [default_device]
    drivers = load_vocabulary(RELEASES[0].name).drivers
    for flag in line.find("--driver"):
        if flag.value and flag.value in drivers:
            return [drivers[flag.value]]
    return []


def _choose_devices(
    files: Sequence[_TrailFile], named: Sequence[str], line: CommandLine
) -> Sequence[str | None]:
    """Return the device of each run of a test. None stands for whichever is attached."""
    if named:
        return named
    if line.all_devices:
        return _list_platforms(files) or [None]
    return [None]


def _resolve_run(
    files: Sequence[_TrailFile], device: str | None, line: CommandLine, *, is_only_device: bool
) -> ScriptedRun | None:
    """Return the run of one test on one device, or None if `--tags` leaves it out."""
    platforms = _list_platforms(files)
    where = " or ".join(platforms) or ANY_DEVICE
    if device:
        where = f"device {device}"
        named_platform = find_device_platform(device)
        if named_platform:
            where = named_platform
            platforms = [named_platform]

    chosen = []
    modes: set[RunMode] = set()
    for name in platforms or [ALL]:
        for file in _choose_files(files, name):
            if _has_wanted_tag(file, line):
                chosen.append(file)
                modes |= _find_modes(file, name, line, is_only_device=is_only_device)
    if not chosen:
        return None
    return ScriptedRun(chosen[0].test, where, frozenset(modes), names_device=bool(device))


def _list_platforms(files: Iterable[_TrailFile]) -> list[str]:
    """Return the platforms that the files are for, or none if they are for any."""
    platforms = set()
    for file in files:
        classifiers: Iterable[str] = ()
        if file.classifier:
            classifiers = [file.classifier]
        elif file.trail and not file.trail.is_legacy:
            classifiers = file.trail.offering_keys
        elif file.trail and file.trail.name not in GENERIC_NAMES:
            classifiers = platform.infer_for_trail(file.trail, file.options)
        for classifier in classifiers:
            name = platform.infer_for_classifier(classifier, file.options)
            if name:
                platforms.add(name)
    return sorted(platforms)


def _choose_files(files: Sequence[_TrailFile], platform_name: str) -> list[_TrailFile]:
    """Return the files that `trailblaze run DIRECTORY` gives to the devices of a platform."""
    own = []
    for file in files:
        if not file.classifier:
            continue
        if platform.infer_for_classifier(file.classifier, file.options) == platform_name:
            own.append(file)
    if own:
        return own
    for generic in GENERIC_NAMES:
        for file in files:
            if posixpath.basename(file.path) == generic:
                return [file]
    return [files[0]]  # the first by name, whichever platform it is for


def _has_wanted_tag(file: _TrailFile, line: CommandLine) -> bool:
    """Return whether a file has one of the call's `--tags`, or the call asks for none."""
    wanted = set()
    for flag in line.find("--tags"):
        for tag in (flag.value or "").split(","):
            wanted.add(tag.strip())
    if not wanted or file.trail is None:
        return True
    tags = sequence(file.trail.config.get("tags"))
    return any(normalize_text(tag) in wanted for tag in tags)


def _find_modes(
    file: _TrailFile, platform_name: str, line: CommandLine, *, is_only_device: bool
) -> set[RunMode]:
    """Return how the devices of a platform run a file."""
    trail = file.trail
    if trail is None:
        return {"unreadable"}
    # Unless it knows the one device, Trailblaze skips the trail for any device's `skip`.
    if trail.skips and not is_only_device:
        return {"skipped"}

    classifiers = [flag.value for flag in line.find("--device-classifier") if flag.value]
    if not classifiers:
        for key in trail.keys:
            if platform.infer_for_classifier(key, file.options) == platform_name:
                classifiers.append(key)
    lineage = file.options.lineage
    modes: set[RunMode] = set()
    for classifier in classifiers or [platform_name]:
        actions = trail.trace(classifier, lineage).actions
        has_only_prompts = bool(actions) and all(isinstance(action, Prompt) for action in actions)
        if lineage.resolve(trail.skips, classifier):
            modes.add("skipped")
        elif has_only_prompts or not line.uses_recordings:
            modes.add("run by the LLM")
        else:
            modes.add("replayed")
    return modes
