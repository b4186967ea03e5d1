"""Work out which tests a call of Trailblaze would run, on which platform and in which mode.

No device is attached, so a call is judged for every device that it could mean. `--device android`
could mean the phone or the tablet, and a call that names none could mean any device that the file
is for. A run therefore has a mode for each of those devices.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from migrate.conversion import Options, OptionsFor
from migrate.findings import Refusal
from migrate.lineage import ALL, FALLBACK_NAME, GENERIC_NAMES, PLATFORMS, Lineage, stem_of
from migrate.model.pack import SETTINGS
from migrate.phrasing import join_names
from migrate.proof import platform
from migrate.proof.reader import Prompt, ReplayTrail, read_for_replay
from migrate.references.command_line import CommandLine, find_device_platform, read_command_line
from migrate.releases import RELEASES
from migrate.releases.tools import load_vocabulary
from migrate.script_runs.scratch import Execution
from migrate.script_runs.stand_in import LoggedCall
from migrate.source import normalize_text, read_text, sequence

RunMode = Literal["replayed", "run by the LLM", "skipped", "not run", "not found", "unreadable"]
ANY_DEVICE = "any device"


class ScriptedRun(NamedTuple):
    """One test that a call would start."""

    test: str  # the same before and after a migration, such as `trails/pay`
    where: str  # a platform, `android or ios`, `device ID`, or ANY_DEVICE
    modes: Mapping[str, RunMode]  # by device; a platform or `all` stands for its other devices
    names_device: bool
    unmeant: frozenset[str] = frozenset()  # the devices that the script is taken not to run it on

    @property
    def has_started(self) -> bool:
        return not {"not found", "unreadable"}.issuperset(self.modes.values())

    @property
    def depends_on_device(self) -> bool:
        return len(set(self.modes.values())) > 1

    def describe_modes(self, format_device: Callable[[str], str] = str) -> str:
        """Return `replayed`, or a phrase such as `replayed on ios-iphone but skipped on web`."""
        if not self.depends_on_device:
            return next(iter(self.modes.values()))
        devices_by_mode = defaultdict(list)
        for device, mode in sorted(self.modes.items(), key=lambda item: item[0] in PLATFORMS):
            words = format_device(device)
            has_members = any(other.startswith(f"{device}-") for other in self.modes)
            if device in PLATFORMS and has_members:
                words = f"any other {words} device"
            devices_by_mode[mode].append(words)
        phrases = [f"{mode} on {join_names(names)}" for mode, names in devices_by_mode.items()]
        return " but ".join(phrases)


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
        self._names_by_directory: dict[str, set[str]] = defaultdict(set)
        for directory, name in map(posixpath.split, execution.trails):
            self._names_by_directory[directory].add(name)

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
            yield ScriptedRun(path, ANY_DEVICE, {ALL: "not found"}, names_device=False)

        # Each entry is the files among which a device finds one test.
        tests = [[self._read(location, call)] for location in call.files]
        for directory in call.directories:
            tests += self._find_tests(Path(directory), call)
        for files in tests:
            for device in _choose_devices(files, devices, line):
                run = self._resolve_run(files, device, line, is_only_device=len(devices) == 1)
                if set(run.modes.values()) != {"not run"}:  # as when `--tags` leaves it out
                    yield run

    def _resolve_run(
        self,
        files: Sequence[_TrailFile],
        named: str | None,
        line: CommandLine,
        *,
        is_only_device: bool,
    ) -> ScriptedRun:
        """Return the run of one test on the `named` device, or else on whichever is attached."""
        platforms = _list_platforms(files)
        where = " or ".join(platforms) or ANY_DEVICE
        if named:
            where = f"device {named}"
            named_platform = find_device_platform(named)
            if named_platform:
                where = named_platform
                platforms = [named_platform]

        tests = []
        modes = {}
        unmeant = set()
        for platform_name in platforms or [ALL]:
            for device in _list_devices(files, platform_name, line):
                file = _choose_file(files, device, platform_name)
                tests.append(file.test)
                modes[device] = _find_mode(file, device, line, is_only_device=is_only_device)
                if not _is_meant_for(file, device, platform_name, self._list_neighbours(file)):
                    unmeant.add(device)
        if unmeant == modes.keys():  # it runs on one of them all the same
            unmeant.clear()
        return ScriptedRun(tests[0], where, modes, bool(named), frozenset(unmeant))

    def _list_neighbours(self, file: _TrailFile) -> set[str]:
        """Return the names of the other trail files in a file's directory."""
        directory, name = posixpath.split(file.path)
        return self._names_by_directory[directory] - {name}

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


def _list_devices(files: Sequence[_TrailFile], platform_name: str, line: CommandLine) -> list[str]:
    """Return the devices of a platform that a call could get.

    Unless `--devices` lists them, the platform's own name stands for those that nobody has named.
    """
    classifiers = [flag.value for flag in line.find("--device-classifier") if flag.value]
    if classifiers:
        return classifiers
    options = files[0].options
    listed = [device for device in options.devices if _is_on(platform_name, device, options)]
    if listed:
        return listed
    if platform_name == ALL:
        return [ALL]
    named = {platform_name, *options.known.list_on(platform_name)}
    for file in files:
        if file.classifier:
            named.add(file.classifier)
        if file.trail:
            named.update(file.trail.keys)
    return sorted(device for device in named if _is_on(platform_name, device, options))


def _is_on(platform_name: str, classifier: str | None, options: Options) -> bool:
    if classifier is None:
        return False
    return platform.infer_for_classifier(classifier, options) == platform_name


def _choose_file(files: Sequence[_TrailFile], device: str, platform_name: str) -> _TrailFile:
    """Return the file that `trailblaze run DIRECTORY` gives to a device."""
    by_name = {posixpath.basename(file.path): file for file in files}
    name = Lineage.file_run_by(by_name, device)
    if name and name != FALLBACK_NAME:
        return by_name[name]
    of_platform = [file for file in files if _is_on(platform_name, file.classifier, file.options)]
    if of_platform:
        return max(of_platform, key=lambda file: len(file.path))
    if name:
        return by_name[name]
    return files[0]  # the first by name, whichever platform it is for


def _is_meant_for(
    file: _TrailFile, device: str, platform_name: str, neighbours: Collection[str]
) -> bool:
    """Return whether a script that runs the file is taken to run it on this device too.

    One that runs ios-iphone.trail.yaml on `ios` is not meant for an iPad that the directory has
    another iOS file for, nor for a device that the repository never names.
    """
    if not _is_on(platform_name, file.classifier, file.options):
        return True
    name = posixpath.basename(file.path)
    own_name = Lineage.file_run_by({name, *neighbours}, device)
    if own_name and own_name != FALLBACK_NAME:
        return own_name == name
    may_borrow_another = any(other.startswith(f"{platform_name}-") for other in neighbours)
    return device != platform_name and not may_borrow_another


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


def _find_mode(
    file: _TrailFile, device: str, line: CommandLine, *, is_only_device: bool
) -> RunMode:
    """Return how a device runs a file."""
    trail, lineage = file.trail, file.options.lineage
    if trail is None:
        return "unreadable"
    if not _has_wanted_tag(file, line):
        return "not run"
    # Unless it knows the one device, Trailblaze skips the trail for any device's `skip`.
    if trail.skips and not is_only_device:
        return "skipped"
    if lineage.resolve(trail.skips, device):
        return "skipped"
    actions = trail.trace(device, lineage).actions
    has_only_prompts = bool(actions) and all(isinstance(action, Prompt) for action in actions)
    if has_only_prompts or not line.uses_recordings:
        return "run by the LLM"
    return "replayed"
