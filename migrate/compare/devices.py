"""For one test, find the file that each device runs now, and compare it with the old one."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from migrate.compare.files import Files
from migrate.compare.split import heirs_of, stranded
from migrate.compare.verdict import Verdict, assumed, in_place, unconfirmed, with_losses
from migrate.findings import Aspect, Finding, Refusal, finding, permitted
from migrate.lineage import ALL, GENERIC_NAMES, UNIFIED_NAME, stem_of
from migrate.model.loading import load_failures, rejections
from migrate.verify import audience, platform, unknown
from migrate.verify.audience import KEYLESS, Viewer
from migrate.verify.explain import on
from migrate.verify.fallback import fallback_changes
from migrate.verify.judge import is_family, judge
from migrate.verify.script import Script, read_script
from migrate.verify.split import unlabelled
from migrate.verify.trail import set_up_changes, unreachable_keys
from migrate.verify.twins import with_new_ids


class Migration(NamedTuple):
    """The paths of one test, before and after."""

    sources: Sequence[str]
    files: Sequence[str] = ()  # in its directory now, under names that devices pick
    moved: str | None = None  # the file for the devices that find none of their own there
    others: Sequence[str] = ()  # names of files that are not judged, but still serve devices
    unchanged: Collection[str] = ()  # those of `files` that are as they were
    by_path: bool = False

    @property
    def path(self) -> str:
        unified = (file for file in self.files if posixpath.basename(file) == UNIFIED_NAME)
        return self.moved or next(unified, self.files[0])

    def judge(self, files: Files) -> Verdict:
        try:
            findings, devices = _Trial(self, files).run()
        except Refusal as refusal:
            findings, devices = list(refusal.findings), {}
        return Verdict("trails", self.path, tuple(self.sources), findings, devices)


class _Trial:
    def __init__(self, migration: Migration, files: Files) -> None:
        self._migration, self._files = migration, files
        each = [files.options_for(path) for path in (*migration.sources, migration.path)]
        self._options = replace(each[0], accept=frozenset().union(*(one.accept for one in each)))
        self._platforms: dict[Script, list[str]] = {}
        self._sources = [self._read_source(path) for path in migration.sources]
        paths = dict.fromkeys([migration.path, *migration.files])
        self._results = {path: read_script(files.after(path)) for path in paths}
        self._main = self._results[migration.path]
        self._written = [path for path in paths if path not in migration.unchanged]
        self._by_name = {posixpath.basename(path): path for path in migration.files}
        first = self._sources[0] if migration.by_path else audience.fallback_of(self._sources)
        self._alone = first if migration.by_path else audience.sole_file(self._sources)
        is_legacy = all(result.is_legacy for result in self._results.values())
        self._split = first if first and is_legacy and not first.is_legacy else None
        self._findings: list[Finding] = []

    def run(self) -> tuple[list[Finding], dict[str, str]]:
        """The findings, and in a word how each device fares. Raises Refusal."""
        findings, options = self._findings, self._options
        for result in (self._results[path] for path in self._written):
            findings += self._file_changes(result)
        keys = self._new_keys()
        devices = {}
        for viewer, found in self._judged(keys):
            findings += found
            if viewer.device == viewer.stem or found:
                devices[viewer.device] = _in_a_word(found)
        findings += self._leftovers()
        if not self._alone:
            others = self._migration.others
            findings += fallback_changes(self._sources, self._file_of, keys, options, others)
        before = [source.document for source in self._sources]
        if self._split:
            findings += self._left_by_split(self._split)
            before = list(map(unlabelled, before))
        after = [result.document for result in self._results.values()]
        return with_losses(findings, before, after, options, self._files), devices

    def _read_source(self, path: str) -> Script:
        """It has the ids that merged twins have now, but its platform shows in the old ones."""
        source, keys = read_script(self._files.before(path)), []
        if source.is_legacy:
            name = source.document.name
            is_own = not self._migration.by_path and name not in GENERIC_NAMES
            keys = [stem_of(name)] if is_own else platform.of_trail(source, self._options)
        document = with_new_ids(source.document, self._files.renames, keys)
        source = source if document is source.document else read_script(document)
        self._platforms[source] = keys
        return source

    def _file_changes(self, result: Script) -> Iterator[Finding]:
        """What concerns a new file as a whole. Raises Refusal if it would not load."""
        options, sources = self._options, self._sources
        before = [source.document for source in sources]
        if not result.is_legacy:
            failures = load_failures(before, result.document, options)
        elif failures := rejections(result.document, as_source=True):
            was_broken = any(rejections(document, as_source=True) for document in before)
            failures = [] if was_broken else failures
        if failures:
            raise Refusal(*in_place(failures))
        own = [source for source in sources if self._heir_of(source, result) is result]
        yield from unknown.of_trail(own, result, options)
        yield from unreachable_keys(sources, result, options, not self._migration.by_path)
        is_accepted = result.is_legacy and Aspect.LOCALE in permitted(options.accept)
        for found in set_up_changes(own, result):
            yield (
                replace(found, code="unsupported-key", severity="warning") if is_accepted else found
            )

    def _heir_of(self, source: Script, result: Script) -> Script:
        """The new file that must hold what `source` has. After a split, each of them must."""
        if source is self._split:
            return result
        stayed = self._results.get(self._by_name.get(source.document.name, ""))
        return (
            stayed if stayed and not (self._hides(stayed) and result is self._main) else self._main
        )

    def _new_keys(self) -> set[str]:
        keys = {key for result in self._results.values() for key in result.keys}
        # A device may have gained a file of its own, as after `split`.
        keys.update(stem_of(name) for name in self._by_name if name not in GENERIC_NAMES)
        keys.update(heirs_of(self._split, self._options) if self._split else ())
        return keys

    def _judged(self, keys: set[str]) -> Iterator[tuple[Viewer, list[Finding]]]:
        options = self._options
        audiences: dict[Script | None, list[Viewer]] = defaultdict(list)
        for viewer in filter(self._was_offered, self._viewers(keys)):
            if viewer.device in options.devices or not is_family(viewer.stem, options):
                for result in self._files_to_judge(viewer.device):
                    audiences[result].append(viewer)
        for result, viewers in audiences.items():
            for viewer in audience.distinct(viewers, result or self._main, options.lineage):
                if result:
                    yield viewer, judge(viewer, self._sources, result, options)
                else:
                    yield viewer, [_without_file(viewer)]

    def _viewers(self, keys: set[str]) -> Iterator[Viewer]:
        source, options = self._alone, self._options
        if source is None:
            return audience.of_bundle(self._sources, keys, options, self._migration.others)
        platforms = self._platforms[source]
        if source.is_legacy and not platforms and audience.is_for_a_platform(source):
            # The file says nothing of its platform, so the author of the migration knew better.
            platforms = assumed(sorted(keys), options)
            if platforms and ALL not in platforms:
                self._findings.append(unconfirmed(source.document, platforms, self._main.document))
        viewers = audience.of_one_file(source, keys, options, platforms)
        return (viewer for viewer in viewers if not self._other_file(viewer.device, ()))

    def _was_offered(self, viewer: Viewer) -> bool:
        """After a split, the platforms that the unified file did not name do not count."""
        keys = viewer.source.offering_keys
        return not (self._split and viewer.device == KEYLESS and keys and KEYLESS not in keys)

    def _left_by_split(self, source: Script) -> Iterator[Finding]:
        yield from stranded(source, self._options, self._file_of)
        fallback = self._file_of(KEYLESS)
        if fallback and fallback.document.path not in self._written:
            message = f"{source.document.name} hid this file. Devices without their own now run it."
            yield finding("fallback-changed", fallback.document.path, 1, message)

    def _files_to_judge(self, device: str) -> list[Script | None]:
        """The device runs a leftover until that is deleted, so one that changed counts too."""
        own = self._by_name.get(self._options.lineage.file_run_by(self._by_name, device) or "")
        changed = [self._results[own]] if own and own in self._written else []
        return list(dict.fromkeys([self._file_of(device), *filter(self._hides, changed)]))

    def _file_of(self, device: str) -> Script | None:
        """An old file that merely hides the new one is reported as that, and looked past."""
        lineage, moved = self._options.lineage, self._migration.moved
        if other := self._other_file(device, self._by_name):
            return read_script(self._files.after(other))
        name = lineage.file_run_by(self._by_name, device)
        if name is None or (moved and name in GENERIC_NAMES):
            return self._results[moved] if moved else None
        result = self._results[self._by_name[name]]
        is_merged = lineage.winner(self._main.keys, device) or not any(
            step.recordings for step in result.steps
        )
        return self._main if is_merged and self._hides(result) else result

    def _other_file(self, device: str, names: Collection[str]) -> str | None:
        """A file that is no part of the migration, if the device picks it before any of `names`."""
        migration = self._migration
        name = self._options.lineage.file_run_by({*migration.others, *names}, device)
        if name is None or name in names or name in GENERIC_NAMES:
            return None
        return posixpath.join(posixpath.dirname(migration.sources[0]), name)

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
            severity = self._files.leftover_severity
            yield from in_place(
                [Finding(file.document.path, 1, "shadowed-trail", severity, message)]
            )


def _without_file(viewer: Viewer) -> Finding:
    message = f"{on(viewer.device)}, there is no file to run any more. Restore or migrate this one."
    return finding("test-vanished", viewer.source.document.path, 1, message)


def _in_a_word(findings: Sequence[Finding]) -> str:
    errors = {found.code for found in findings if found.severity == "error"}
    if errors:
        return "vanished" if "test-vanished" in errors else "changed"
    return ", ".join(sorted({found.code for found in findings})) or "same"
