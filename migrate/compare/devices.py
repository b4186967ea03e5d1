"""For one test, find the file that each device runs now, and compare it with the old one."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from migrate.analysis.trail import read_trail
from migrate.compare.split import heirs_of, stranded
from migrate.compare.trees import Trees
from migrate.compare.verdict import Verdict, with_losses
from migrate.findings import Finding, Refusal, finding
from migrate.lineage import GENERIC_NAMES, UNIFIED_NAME, USUAL_CLASSIFIERS, stem_of
from migrate.model.bundle import Names
from migrate.model.loading import load_failures
from migrate.model.unified import is_early
from migrate.verify import audience
from migrate.verify.audience import KEYLESS, Viewer
from migrate.verify.explain import on
from migrate.verify.judge import is_family, judge
from migrate.verify.script import Script, read_script
from migrate.verify.split import unlabelled


class Migration(NamedTuple):
    """The paths of one test, before and after."""

    sources: Sequence[str]
    files: Sequence[str] = ()  # in its directory now, under names that devices pick
    moved: str | None = None  # the file for the devices that find none of their own there
    others: Sequence[str] = ()  # names of files that are not judged, but still serve devices
    by_path: bool = False

    @property
    def path(self) -> str:
        unified = (file for file in self.files if posixpath.basename(file) == UNIFIED_NAME)
        return self.moved or next(unified, self.files[0])


def judge_trail(migration: Migration, trees: Trees) -> Verdict:
    try:
        findings, devices = _Trial(migration, trees).run()
    except Refusal as refusal:
        findings, devices = list(refusal.findings), {}
    return Verdict("trails", migration.path, tuple(migration.sources), findings, devices)


class _Trial:
    def __init__(self, migration: Migration, trees: Trees) -> None:
        self._migration, self._trees = migration, trees
        each = [trees.options_for(path) for path in (*migration.sources, migration.path)]
        self._options = replace(each[0], accept=frozenset().union(*(one.accept for one in each)))
        self._sources = [read_script(trees.before(path)) for path in migration.sources]
        paths = dict.fromkeys([migration.path, *migration.files])
        self._results = {path: read_script(trees.after(path)) for path in paths}
        self._main = self._results[migration.path]
        self._written = [path for path in paths if not trees.is_unchanged(path)]
        self._by_name = {posixpath.basename(path): path for path in migration.files}
        first = self._sources[0] if migration.by_path else self._fallback()
        is_legacy = all(result.is_legacy for result in self._results.values())
        self._split = first if first and is_legacy and not first.is_legacy else None

    def run(self) -> tuple[list[Finding], dict[str, str]]:
        """The findings, and in a word how each device fares. Raises Refusal."""
        before = [source.document for source in self._sources]
        for result in (self._results[path] for path in self._written):
            failures = (
                () if result.is_legacy else load_failures(before, result.document, self._options)
            )
            if failures:
                raise Refusal(*failures)
        findings: list[Finding] = []
        devices = {}
        for viewer, found in self._judged():
            findings += found
            if viewer.device == viewer.stem or found:
                devices[viewer.device] = _in_a_word(found)
        findings += [*self._fallback_changes(), *self._leftovers()]
        after = [result.document for result in self._results.values()]
        if self._split:
            findings += self._left_by_split(self._split)
            before = list(map(unlabelled, before))
        return with_losses(findings, before, after), devices

    def _judged(self) -> Iterator[tuple[Viewer, list[Finding]]]:
        options = self._options
        audiences: dict[Script | None, list[Viewer]] = defaultdict(list)
        for viewer in filter(self._was_offered, self._viewers()):
            if viewer.device in options.devices or not is_family(viewer.stem, options):
                audiences[self._file_of(viewer.device)].append(viewer)
        for result, viewers in audiences.items():
            for viewer in audience.distinct(viewers, result or self._main, options.lineage):
                if result:
                    yield viewer, judge(viewer, self._sources, result, options)
                else:
                    yield viewer, [_without_file(viewer)]

    def _was_offered(self, viewer: Viewer) -> bool:
        """After a split or an early file, the platforms that it did not name do not count."""
        keys = viewer.source.offering_keys
        is_unnamed = viewer.device == KEYLESS and keys and KEYLESS not in keys
        return not (is_unnamed and (self._split or is_early(viewer.source.document)))

    def _left_by_split(self, source: Script) -> Iterator[Finding]:
        yield from stranded(source, self._options, self._file_of)
        fallback = self._file_of(KEYLESS)
        if fallback and fallback.document.path not in self._written:
            message = f"{source.document.name} hid this file. Devices without their own now run it."
            yield finding("fallback-changed", fallback.document.path, 1, message)

    def _viewers(self) -> Iterator[Viewer]:
        migration, options = self._migration, self._options
        keys = {key for result in self._results.values() for key in result.keys}
        # A device may have gained a file of its own, as after `split`.
        keys.update(stem_of(n) for n in self._by_name if n not in GENERIC_NAMES)
        keys.update(heirs_of(self._split, options) if self._split else ())
        if migration.by_path:
            source = self._sources[0]
            return audience.of_named(source, keys, options, self._platforms(source))
        fallback = self._fallback()
        platforms = self._platforms(fallback) if fallback else ()
        return audience.of_bundle(self._sources, keys, options, platforms, migration.others)

    def _platforms(self, source: Script) -> list[str]:
        if not source.is_legacy:
            return []
        classifier = Names(self._trees.options_for).classifier(source.document.path)
        return sorted(read_trail(source.document, self._options, classifier).classifiers)

    def _file_of(self, device: str) -> Script | None:
        """An old file that merely hides the new one is reported as that, and looked past."""
        lineage, moved = self._options.lineage, self._migration.moved
        name = lineage.file_run_by(self._by_name, device)
        if name is None or (moved and name in GENERIC_NAMES):
            return self._results[moved] if moved else None
        result = self._results[self._by_name[name]]
        if self._hides(result) and lineage.winner(self._main.keys, device):
            return self._main
        return result

    def _hides(self, file: Script) -> bool:
        main, document = self._main.document, file.document
        is_new = main.name == UNIFIED_NAME and main.path in self._written
        is_left = file.is_legacy and document.name not in GENERIC_NAMES
        return is_new and is_left and not self._migration.moved

    def _leftovers(self) -> Iterator[Finding]:
        for file in filter(self._hides, self._results.values()):
            message = (
                f"This legacy file is left behind, so its devices never read {UNIFIED_NAME}. "
                "Delete it, or merge it in with `trail-migrate convert`."
            )
            severity = self._trees.leftover_severity
            yield Finding(file.document.path, 1, "shadowed-trail", severity, message)

    def _fallback(self) -> Script | None:
        """The old file of the devices that had none of their own."""
        files = {source.document.name: source for source in self._sources}
        return files.get(self._options.lineage.file_run_by(files, KEYLESS) or "")

    def _fallback_changes(self) -> Iterator[Finding]:
        source = self._fallback()
        if source is None or all(s.document.name in GENERIC_NAMES for s in self._sources):
            return
        for device in self._without_own_file(source):
            viewer, result = Viewer(device, source, device), self._file_of(device)
            found = (
                judge(viewer, self._sources, result, self._options)
                if result
                else [_without_file(viewer)]
            )
            if first := next((each for each in found if each.severity == "error"), None):
                message = first.message.replace(on(KEYLESS), "On a device with no file of its own")
                yield replace(first, code="fallback-changed", severity="warning", message=message)
                return

    def _without_own_file(self, source: Script) -> list[str]:
        """Who ran the fallback. Tools that name no platform are for those of the device files."""
        lineage, names = self._options.lineage, [each.document.name for each in self._sources]
        if source.offering_keys:
            return []  # its keys are checked like files
        devices = self._platforms(source)
        if not devices and any(step.recordings for step in source.steps):
            families = {lineage.platform(stem_of(name)) for name in names}
            devices = sorted(filter(None, families))
        # One of these may inherit a family's key, where the files were named for its siblings.
        known = self._options.devices or USUAL_CLASSIFIERS
        keyed = (device for device in known if lineage.winner(self._main.keys, device))
        members = [device for device in keyed if not devices or lineage.winner(devices, device)]
        devices = [*(devices or [KEYLESS]), *members]
        return [device for device in devices if lineage.file_run_by(names, device) in GENERIC_NAMES]


def _without_file(viewer: Viewer) -> Finding:
    message = f"{on(viewer.device)}, there is no file to run any more. Restore or migrate this one."
    return finding("test-vanished", viewer.source.document.path, 1, message)


def _in_a_word(findings: Sequence[Finding]) -> str:
    errors = {found.code for found in findings if found.severity == "error"}
    if errors:
        return "vanished" if "test-vanished" in errors else "changed"
    return ", ".join(sorted({found.code for found in findings})) or "same"
