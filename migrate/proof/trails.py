"""Judge one test: compare the file that each device runs now with the one that it ran."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.findings import Aspect, Finding, Location, find_permitted_aspects, finding
from migrate.lineage import GENERIC_NAMES, UNIFIED_NAME, USUAL_CLASSIFIERS, Lineage, stem_of
from migrate.proof import devices, platform, unknown
from migrate.proof.case import Circumstances, Judgement, apply_renames
from migrate.proof.comments import remove_labels
from migrate.proof.devices import KEYLESS, ServedDevice, find_devices_without_file, is_family
from migrate.proof.differences import DeviceComparison, judge_device
from migrate.proof.explain import (
    compare_values,
    list_errors,
    make_failure,
    report_unreachable_key,
    say_on_device,
)
from migrate.proof.fallback import (
    find_fallback_changes,
    warn_of_known_device,
    warn_of_platforms,
    warn_of_stranded_devices,
)
from migrate.proof.reader import ReplayTrail, read_for_replay
from migrate.proof.survival import find_losses
from migrate.source import Document, Place


def judge_trail(
    old: Sequence[Document], new: Sequence[Document], options: Options, circumstances: Circumstances
) -> Judgement:
    """Judge the new files of a test: a merge, a change in place, or a split."""
    return _TrailJudge(old, new, options, circumstances).judge()


class _NewFiles:
    """The test's files as they are now, and which of them each device runs.

    A leftover is a legacy file that still lies beside the new trail.yaml.
    """

    def __init__(
        self, documents: Sequence[Document], circumstances: Circumstances, lineage: Lineage
    ) -> None:
        self._circumstances = circumstances
        self._lineage = lineage
        self.all = [read_for_replay(document) for document in documents]
        self.main = self.all[0]
        unchanged = circumstances.unchanged
        self.written = [file for file in self.all if file.document.path not in unchanged]
        picked_by_name = self.all[1:] if circumstances.first_serves_all else self.all
        self._by_name = devices.index_by_name(picked_by_name)

    def collect_classifiers(self) -> set[str]:
        """Return the classifiers that the files name, by their keys or by their own names."""
        classifiers = set(devices.list_file_classifiers(self._by_name))
        for file in self.all:
            classifiers |= file.keys
        return classifiers

    def find_file(self, device: str) -> ReplayTrail | None:
        """Return what the device runs, once a leftover that was merged is deleted."""
        if neighbour := self.find_neighbour(device, self._by_name):
            read = self._circumstances.read_neighbour
            if read is None:
                return None
            return read_for_replay(read(neighbour))
        name = self._lineage.file_run_by(self._by_name, device)
        if self._circumstances.first_serves_all and name in (None, *GENERIC_NAMES):
            return self.main
        if name is None:
            return None
        own = self._by_name[name]
        if self.is_leftover(own):
            is_merged = not own.has_recordings or self._lineage.winner(self.main.keys, device)
            if is_merged:
                return self.main
        return own

    def list_files_to_judge(self, device: str) -> list[ReplayTrail | None]:
        """Return the files to compare with a device's old one.

        The device runs a leftover until that is deleted, so one that changed counts too.
        """
        files = [self.find_file(device)]
        name = self._lineage.file_run_by(self._by_name, device)
        own = self._by_name.get(name or "")
        if own and own not in files and own in self.written and self.is_leftover(own):
            files.append(own)
        return files

    def find_neighbour(self, device: str, rivals: Collection[str] = ()) -> str | None:
        """Return the neighbour that the device picks before any of `rivals`, if there is one."""
        if not self._circumstances.neighbours:
            return None
        name = self._lineage.file_run_by({*self._circumstances.neighbours, *rivals}, device)
        if name in rivals or name in GENERIC_NAMES:
            return None
        return name

    def is_successor(self, result: ReplayTrail, source: ReplayTrail) -> bool:
        """Return whether a new file has an old one's name, or the old one was merged into it."""
        namesake = self._by_name.get(source.name)
        if result is namesake:
            return True
        return result is self.main and (namesake is None or self.is_leftover(namesake))

    def is_leftover(self, file: ReplayTrail) -> bool:
        """Return whether this is a device's legacy file beside a trail.yaml that was written."""
        if not file.is_legacy or file.name in GENERIC_NAMES or self._circumstances.first_serves_all:
            return False
        return self.main.name == UNIFIED_NAME and self.main in self.written


class _TrailJudge:
    """Judges the new files of one test against the old ones, and gathers the findings."""

    def __init__(
        self,
        old: Sequence[Document],
        new: Sequence[Document],
        options: Options,
        circumstances: Circumstances,
    ) -> None:
        self._options = options
        self._circumstances = circumstances
        self._new = _NewFiles(new, circumstances, options.lineage)
        self._findings: list[Finding] = []

        self._platforms: dict[ReplayTrail, list[str]] = {}  # of the files with new ids
        self._sources = [self._read_source(document) for document in old]
        # The old file of the devices that had none of their own.
        self._shared = devices.find_fallback(self._sources)
        # Whether every device ran that one.
        self._is_one_file = all(source.name in GENERIC_NAMES for source in self._sources)
        if circumstances.by_path:
            self._shared, self._is_one_file = self._sources[0], True
        # The unified file, if it became legacy ones.
        self._split = None
        is_legacy_now = all(file.is_legacy for file in self._new.all)
        if self._shared and not self._shared.is_legacy and is_legacy_now:
            self._split = self._shared
        # The known devices that had no file or key. While all is legacy, they choose as they did.
        self._without_file: list[ServedDevice] = []
        if not self._is_one_file and not self._new.main.is_legacy:
            neighbours = circumstances.neighbours
            self._without_file += find_devices_without_file(self._sources, neighbours, options)

    def judge(self) -> Judgement:
        """Judge each new file as a whole, then each device, then what the author wrote."""
        findings = self._findings
        for result in self._new.written:
            findings += self._find_file_changes(result)
        keys = self._collect_new_keys()
        outcomes = {}
        for device, found in self._judge_devices(keys):
            findings += found
            is_named = device.name == device.key  # the others only fall back on a named one
            if is_named or found:
                outcomes[device.name] = _summarize(found)
            elif is_family(device.key, self._options):  # only its listed members are judged
                outcomes.setdefault(device.key, _summarize(found))
        for device, found in self._judge_devices_without_file():
            findings += found
            outcomes[device.name] = _summarize(found)
        findings += self._report_leftovers()
        findings += self._report_fallback_changes(keys)

        old = []
        for source in self._sources:
            if self._split:
                old.append(remove_labels(source.document))
            else:
                old.append(source.document)
        new = [file.document for file in self._new.all]
        findings += find_losses(old, new, findings, self._options)
        return Judgement(findings, outcomes)

    def _read_source(self, document: Document) -> ReplayTrail:
        """Read an old file under the twins' new ids. Its platform shows in the old ones."""
        source = read_for_replay(document)
        renames = self._circumstances.renames
        if not renames.waypoints and not renames.tools:
            return source
        platforms = self._find_platforms(source)
        renamed = read_for_replay(apply_renames(document, renames, platforms))
        self._platforms[renamed] = platforms
        return renamed

    def _find_platforms(self, source: ReplayTrail) -> list[str]:
        """Return the classifiers that a legacy file was for."""
        if source in self._platforms:
            return self._platforms[source]
        if not source.is_legacy:
            return []
        if self._circumstances.by_path or source.name in GENERIC_NAMES:
            return platform.infer_for_trail(source, self._options)
        return [stem_of(source.name)]

    def _collect_new_keys(self) -> set[str]:
        """Return the classifiers that the new files name, and after a split all that need a file.

        ios-ipad reaches the key `ipad`, but it would not find ipad.trail.yaml.
        """
        keys, options = self._new.collect_classifiers(), self._options
        if self._split:
            for device in (*(options.devices or USUAL_CLASSIFIERS), *options.lineage.parents):
                if options.lineage.winner(self._split.keys, device):
                    keys.add(device)
        return keys

    def _find_file_changes(self, result: ReplayTrail) -> Iterator[Finding]:
        """Yield the changes that concern a new file as a whole."""
        if self._circumstances.is_split and not result.is_legacy:
            message = f"{result.name} would not be a legacy trail."
            yield make_failure(self._sources[0].document, (), message)
        sources = []
        for source in self._sources:
            if source is self._split or self._new.is_successor(result, source):
                sources.append(source)
        yield from unknown.find_trail_key_changes(sources, result, self._options)
        yield from self._report_unreachable_keys(result)
        permitted = find_permitted_aspects(self._options.accept)
        may_lose_set_ups = result.is_legacy and Aspect.LOCALE in permitted
        for found in _find_set_up_changes(sources, result):
            if may_lose_set_ups:
                yield replace(found, code="unsupported-key", severity="warning")
            else:
                yield found

    def _report_unreachable_keys(self, result: ReplayTrail) -> Iterator[Finding]:
        """Yield an error for each new key that no device reaches: `ios-ipda` loads all the same."""
        known = {device.name for device in self._without_file}
        for source in self._sources:
            known.update(source.keys, source.set_ups)
            if not self._circumstances.by_path:
                known.add(stem_of(source.name))
        for key in platform.find_unreachable(result.keys, known, self._options):
            yield report_unreachable_key(result.document, _locate_key(result, key), key)

    def _judge_devices(self, keys: set[str]) -> Iterator[tuple[ServedDevice, list[Finding]]]:
        """Yield each device with its findings. Of those that read the same keys, one is enough."""
        by_result: dict[ReplayTrail | None, list[ServedDevice]] = defaultdict(list)
        for device in self._list_served_devices(keys):
            if self._may_have_run(device):
                for result in self._new.list_files_to_judge(device.name):
                    by_result[result].append(device)
        for result, group in by_result.items():
            keyed = result or self._new.main
            for device in devices.drop_equivalent(group, keyed, self._options.lineage):
                yield device, self._judge_device(device, result)

    def _judge_devices_without_file(self) -> Iterator[tuple[ServedDevice, list[Finding]]]:
        """Yield each known device that had no file and has findings of its own.

        A change is an error if the device is listed or a command made it. Otherwise the device is
        only inferred from other tests, so it gets one warning.
        """
        is_certain = bool(self._options.devices) or self._circumstances.reported is not None
        already_said = set(map(_drop_message, self._findings))
        for device in self._without_file:
            findings = []
            for found in self._judge_device(device, self._new.find_file(device.name)):
                # What is wrong with a file for its own device need not be said again for a copy.
                if _drop_message(found) not in already_said:
                    findings.append(found)
            errors = list_errors(findings)
            if errors and not is_certain:
                findings = [warn_of_known_device(device, errors[0])]
            if findings:
                yield device, findings

    def _judge_device(self, device: ServedDevice, result: ReplayTrail | None) -> list[Finding]:
        if result is None:
            message = f"{say_on_device(device.name)}, there is no file to run any more."
            message += " Restore or migrate this one."
            return [finding("test-vanished", device.source.document.path, 1, message)]
        comparison = DeviceComparison(device, result, self._options, self._sources)
        return judge_device(comparison, self._circumstances.reported)

    def _list_served_devices(self, keys: set[str]) -> list[ServedDevice]:
        """Return the devices that came to an old file by its name or by a key in it."""
        source, options = self._shared, self._options
        if source is None or not self._is_one_file:
            neighbours = self._circumstances.neighbours
            return list(devices.find_devices_of_bundle(self._sources, keys, options, neighbours))
        platforms = self._find_platforms(source)
        if source.is_legacy and not platforms and devices.is_for_a_platform(source):
            main = self._new.main.document
            platforms, warnings = platform.assume_for_keys(
                source.document, sorted(keys), main, options
            )
            self._findings += warnings
        served = devices.find_devices_of_file(source, keys, options, platforms)
        return [device for device in served if not self._new.find_neighbour(device.name)]

    def _may_have_run(self, device: ServedDevice) -> bool:
        """Return whether anyone may have run the test on this device."""
        options, source = self._options, device.source
        if self._split and device.name == KEYLESS:
            return not source.offering_keys or KEYLESS in source.offering_keys
        if self._split and device.name in source.set_ups and device.name not in source.keys:
            return False  # a legacy file cannot have a set-up, which is reported as that
        if not options.devices or device.name in options.devices:
            return True
        if self._split and self._new.find_file(device.name):
            return True  # `split` gives each key its file, whether it is listed or not
        if devices.is_family(device.key, options):
            return False
        # To stop a leak, a merge moves the key `ios` to the listed devices. An unlisted one that
        # had no file of its own then loses what it inherited.
        was_merged_into = not source.is_legacy and not self._is_one_file
        return not (was_merged_into and devices.is_unlisted_relative(device.name, options))

    def _report_leftovers(self) -> Iterator[Finding]:
        message = (
            f"This legacy file is left behind, so its devices never read {UNIFIED_NAME}. "
            "Delete it, or merge it in with `trail-migrate convert`."
        )
        for file in self._new.all:
            if self._new.is_leftover(file):
                found = finding("shadowed-trail", file.document.path, 1, message)
                yield replace(found, result=Location(found.path, 1))

    def _report_fallback_changes(self, keys: set[str]) -> Iterator[Finding]:
        """Yield the warnings about the devices that had no file or key of their own."""
        find_file, options = self._new.find_file, self._options
        if self._shared and not self._is_one_file:
            bundle = [source.name for source in self._sources]
            neighbours = self._circumstances.neighbours
            judged = {device.name for device in self._without_file}
            found = warn_of_platforms(self._shared, bundle, find_file, options)
            if not found:
                found = find_fallback_changes(
                    self._shared, bundle, neighbours, find_file, keys, judged, options
                )
            yield from found
        if self._split:
            yield from warn_of_stranded_devices(self._split, find_file, options)
            uncovered = find_file(KEYLESS)
            if uncovered and uncovered not in self._new.written:
                message = f"{self._split.name} hid this file. Devices without their own now run it."
                yield finding("fallback-changed", uncovered.document.path, 1, message)


def _find_set_up_changes(sources: Sequence[ReplayTrail], result: ReplayTrail) -> Iterator[Finding]:
    """Yield an error for each multi-device set-up that is not the same as a whole."""
    holders: dict[str, ReplayTrail] = {}
    for source in sources:
        holders |= dict.fromkeys(source.set_ups, source)
    for name in dict.fromkeys([*holders, *result.set_ups]):
        was = None
        if name in holders:
            was = holders[name].set_ups[name]
        now = result.set_ups.get(name)
        if was != now:
            change = compare_values(name, was, now)
            message = f"In a multi-device set-up, {change.text}."
            holder = holders.get(name, result)
            place = ("config", "devices", name)
            yield make_failure(
                holder.document, place, message, result.document, place + change.place
            )


def _locate_key(trail: ReplayTrail, key: str) -> Place:
    """Return the first place of a classifier: at a step, under `devices`, or under `skip`."""
    for step in trail.steps:
        if key in step.recordings:
            return (*step.place, "recording", key)
    if key in trail.devices:
        return ("config", "devices", key)
    return ("config", "skip", key)


def _drop_message(found: Finding) -> Finding:
    """Return the finding without its words, which name the device, to compare it across devices."""
    return replace(found, message="")


def _summarize(findings: Sequence[Finding]) -> str:
    """Return how a device with these findings fares, as the report of `verify` says it."""
    if not findings:
        return "same"
    errors = list_errors(findings)
    if any(error.code == "test-vanished" for error in errors):
        return "vanished"
    if errors:
        return "changed"
    warnings = {found.code for found in findings}
    return ", ".join(sorted(warnings))
