"""Judge one test: compare the file that each device runs now with the one that it ran."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.findings import Aspect, Finding, Location, find_permitted_aspects, finding
from migrate.lineage import GENERIC_NAMES, UNIFIED_NAME, USUAL_CLASSIFIERS, Lineage, stem_of
from migrate.proof import devices, platform, unknown
from migrate.proof.case import Circumstances, Judgement, apply_renames, assume_platforms
from migrate.proof.comments import without_labels
from migrate.proof.devices import KEYLESS, ServedDevice, find_devices_without_file
from migrate.proof.differences import DeviceComparison, find_rewordings, judge_device
from migrate.proof.explain import compare_values, failure, on, unreachable_key
from migrate.proof.fallback import (
    find_fallback_changes,
    warn_of_known_device,
    warn_of_platforms,
    warn_of_stranded_devices,
)
from migrate.proof.reader import ReplayTrail, read_for_replay
from migrate.proof.survival import find_losses
from migrate.source import Document


def judge_trail(
    old: Sequence[Document], new: Sequence[Document], options: Options, circumstances: Circumstances
) -> Judgement:
    """Judge the new files of a test: a merge, a change in place, or a split."""
    return _TrailCase(old, new, options, circumstances).judge()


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
        self._by_name = {file.name: file for file in picked_by_name}

    def classifiers(self) -> set[str]:
        """Return the classifiers that the files name, by their keys or by their own names."""
        classifiers = {stem_of(name) for name in self._by_name if name not in GENERIC_NAMES}
        for file in self.all:
            classifiers |= file.keys
        return classifiers

    def file_of(self, device: str) -> ReplayTrail | None:
        """Return what the device runs, once a leftover that was merged is deleted."""
        if neighbour := self.neighbour_of(device, self._by_name):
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

    def files_to_judge(self, device: str) -> list[ReplayTrail | None]:
        """Return the files to compare with a device's old one.

        The device runs a leftover until that is deleted, so one that changed counts too.
        """
        files = [self.file_of(device)]
        own = self._by_name.get(self._lineage.file_run_by(self._by_name, device) or "")
        if own and own not in files and own in self.written and self.is_leftover(own):
            files.append(own)
        return files

    def neighbour_of(self, device: str, rivals: Collection[str] = ()) -> str | None:
        """Return the neighbour that the device picks before any of `rivals`, if there is one."""
        if not self._circumstances.neighbours:
            return None
        name = self._lineage.file_run_by({*self._circumstances.neighbours, *rivals}, device)
        if name in rivals or name in GENERIC_NAMES:
            return None
        return name

    def takes_over(self, result: ReplayTrail, source: ReplayTrail) -> bool:
        """Return whether a new file has an old one's name, or the old one was merged into it."""
        namesake = self._by_name.get(source.name)
        if result is namesake:
            return True
        return result is self.main and (namesake is None or self.is_leftover(namesake))

    def is_leftover(self, file: ReplayTrail) -> bool:
        if not file.is_legacy or file.name in GENERIC_NAMES or self._circumstances.first_serves_all:
            return False
        return self.main.name == UNIFIED_NAME and self.main in self.written


class _TrailCase:
    """The old and the new files of one test, while they are judged."""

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
        findings = self._findings
        for result in self._new.written:
            findings += self._find_file_changes(result)
        keys = self._collect_new_keys()
        outcomes = {}
        for device, found in self._judge_devices(keys):
            findings += found
            if device.name == device.key or found:
                outcomes[device.name] = _summarize(found)
        for device, found in self._judge_devices_without_file():
            findings += found
            outcomes[device.name] = _summarize(found)
        findings += self._report_leftovers()
        findings += self._report_fallback_changes(keys)

        old = [source.document for source in self._sources]
        if self._split:
            old = [without_labels(document) for document in old]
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
        keys, options = self._new.classifiers(), self._options
        if self._split:
            for device in (*(options.devices or USUAL_CLASSIFIERS), *options.lineage.parents):
                if options.lineage.winner(self._split.keys, device):
                    keys.add(device)
        return keys

    def _find_file_changes(self, result: ReplayTrail) -> Iterator[Finding]:
        """Yield the changes that concern a new file as a whole."""
        if self._circumstances.is_split and not result.is_legacy:
            yield failure(
                self._sources[0].document, (), f"{result.name} would not be a legacy trail."
            )
        sources = []
        for source in self._sources:
            if source is self._split or self._new.takes_over(result, source):
                sources.append(source)
        yield from unknown.trail_key_changes(sources, result, self._options)
        yield from self._report_unreachable_keys(result)
        may_lose_set_ups = result.is_legacy and Aspect.LOCALE in find_permitted_aspects(
            self._options.accept
        )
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
            steps = [step for step in result.steps if key in step.recordings]
            if steps:
                place = (*steps[0].place, "recording", key)
            elif key in result.devices:
                place = ("config", "devices", key)
            else:
                place = ("config", "skip", key)
            yield unreachable_key(result.document, place, key)

    def _judge_devices(self, keys: set[str]) -> Iterator[tuple[ServedDevice, list[Finding]]]:
        """Yield each device with its findings. Of those that read the same keys, one is enough."""
        by_result: dict[ReplayTrail | None, list[ServedDevice]] = defaultdict(list)
        for device in self._list_served_devices(keys):
            if self._may_have_run(device):
                for result in self._new.files_to_judge(device.name):
                    by_result[result].append(device)
        for result, group in by_result.items():
            for device in devices.drop_equivalent(
                group, result or self._new.main, self._options.lineage
            ):
                yield device, self._judge_device(device, result)

    def _judge_devices_without_file(self) -> Iterator[tuple[ServedDevice, list[Finding]]]:
        """Yield each known device that had no file and has findings of its own.

        A change is an error if the device is listed or a command made it. Otherwise the device is
        only inferred from other tests, so it gets one warning.
        """
        is_certain = bool(self._options.devices) or self._circumstances.reported is not None
        said = {_identify(found) for found in self._findings}
        for device in self._without_file:
            found = self._judge_device(device, self._new.file_of(device.name))
            # What is wrong with a file for its own device need not be said again for a copy.
            found = [each for each in found if _identify(each) not in said]
            errors = [each for each in found if each.severity == "error"]
            if errors and not is_certain:
                found = [warn_of_known_device(device, errors)]
            if found:
                yield device, found

    def _judge_device(self, device: ServedDevice, result: ReplayTrail | None) -> list[Finding]:
        if result is None:
            message = f"{on(device.name)}, there is no file to run any more."
            message += " Restore or migrate this one."
            return [finding("test-vanished", device.source.document.path, 1, message)]
        comparison = DeviceComparison(device, result, self._options, self._sources)
        found = judge_device(comparison, self._circumstances.reported)
        runs_the_same = all(each.severity != "error" for each in found)
        if runs_the_same:
            found += find_rewordings(comparison)
        return found

    def _list_served_devices(self, keys: set[str]) -> list[ServedDevice]:
        source, options = self._shared, self._options
        if source is None or not self._is_one_file:
            neighbours = self._circumstances.neighbours
            return list(devices.find_devices_of_bundle(self._sources, keys, options, neighbours))
        platforms = self._find_platforms(source)
        if source.is_legacy and not platforms and devices.is_for_a_platform(source):
            main = self._new.main.document
            platforms, warnings = assume_platforms(source.document, sorted(keys), main, options)
            self._findings += warnings
        served = devices.find_devices_of_file(source, keys, options, platforms)
        return [device for device in served if not self._new.neighbour_of(device.name)]

    def _may_have_run(self, device: ServedDevice) -> bool:
        """Return whether anyone may have run the test on this device."""
        options, source = self._options, device.source
        if self._split and device.name == KEYLESS:
            return not source.offering_keys or KEYLESS in source.offering_keys
        if self._split and device.name in source.set_ups and device.name not in source.keys:
            return False  # a legacy file cannot have a set-up, which is reported as that
        if not options.devices or device.name in options.devices:
            return True
        if self._split and self._new.file_of(device.name):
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
        file_of, options = self._new.file_of, self._options
        if self._shared and not self._is_one_file:
            bundle = [source.name for source in self._sources]
            neighbours = self._circumstances.neighbours
            judged = {device.name for device in self._without_file}
            found = warn_of_platforms(self._shared, bundle, file_of, options)
            yield from found or find_fallback_changes(
                self._shared, bundle, neighbours, file_of, keys, judged, options
            )
        if self._split:
            yield from warn_of_stranded_devices(self._split, file_of, options)
            uncovered = file_of(KEYLESS)
            if uncovered and uncovered not in self._new.written:
                message = f"{self._split.name} hid this file. Devices without their own now run it."
                yield finding("fallback-changed", uncovered.document.path, 1, message)


def _find_set_up_changes(sources: Sequence[ReplayTrail], result: ReplayTrail) -> Iterator[Finding]:
    """Yield an error for each multi-device set-up that is not the same as a whole."""
    holders: dict[str, ReplayTrail] = {}
    for source in sources:
        holders |= dict.fromkeys(source.set_ups, source)
    for name in dict.fromkeys([*holders, *result.set_ups]):
        was = holders[name].set_ups[name] if name in holders else None
        now = result.set_ups.get(name)
        if was != now:
            change = compare_values(name, was, now)
            message = f"In a multi-device set-up, {change.text}."
            holder, place = holders.get(name, result), ("config", "devices", name)
            yield failure(holder.document, place, message, result.document, place + change.place)


def _identify(found: Finding) -> Finding:
    """Return the finding without the words that name its device."""
    return replace(found, message="")


def _summarize(findings: Sequence[Finding]) -> str:
    """Return how a device with these findings fares, as the report of `verify` says it."""
    errors = {found.code for found in findings if found.severity == "error"}
    if "test-vanished" in errors:
        return "vanished"
    if errors:
        return "changed"
    return ", ".join(sorted({found.code for found in findings})) or "same"
