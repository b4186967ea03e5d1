"""Judge one test: compare the file that each device runs now with the one that it ran."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from migrate.compare.files import Files
from migrate.compare.migration import Migration, Results
from migrate.compare.split import heirs_of, stranded
from migrate.compare.verdict import Verdict, assumed, in_place, unconfirmed, with_losses
from migrate.conversion import Options
from migrate.findings import Aspect, Finding, Refusal, finding, permitted
from migrate.lineage import ALL, GENERIC_NAMES, stem_of
from migrate.proof import audience, platform, unknown
from migrate.proof.audience import KEYLESS, Viewer
from migrate.proof.explain import on
from migrate.proof.fallback import fallback_changes
from migrate.proof.judge import is_family, judge
from migrate.proof.script import Script, read_script
from migrate.proof.split import unlabelled
from migrate.proof.trail import set_up_changes, unreachable_keys
from migrate.proof.twins import with_new_ids
from migrate.schema import load_failures, rejections
from migrate.source import Document
from migrate.upgrade.dead import find_problems
from migrate.upgrade.problems import Problem


def judge_trail(migration: Migration, files: Files) -> Verdict:
    try:
        findings, devices = _Trial(migration, files).run()
    except Refusal as refusal:
        findings, devices = list(refusal.findings), {}
    return Verdict("trails", migration.path, tuple(migration.sources), findings, devices)


class _Trial:
    def __init__(self, migration: Migration, files: Files) -> None:
        self._migration, self._files = migration, files
        each = [files.options_for(path) for path in (*migration.sources, migration.path)]
        self._options = replace(each[0], accept=frozenset().union(*(one.accept for one in each)))
        self._platforms: dict[Script, list[str]] = {}
        self._sources = [self._read_source(path) for path in migration.sources]
        self._results = Results(migration, files, self._options.lineage)
        first = self._sources[0] if migration.by_path else audience.fallback_of(self._sources)
        self._alone = first if migration.by_path else audience.sole_file(self._sources)
        is_legacy = all(result.is_legacy for result in self._results.all)
        self._split = first if first and is_legacy and not first.is_legacy else None
        self._findings: list[Finding] = []

    def run(self) -> tuple[list[Finding], dict[str, str]]:
        """The findings, and in a word how each device fares. Raises Refusal."""
        findings, options = self._findings, self._options
        results = self._results
        for result in results.written:
            findings += self._file_changes(result)
        keys = results.keys.union(heirs_of(self._split, options) if self._split else ())
        devices = {}
        for viewer, found in self._judged(keys):
            findings += found
            if viewer.device == viewer.stem or found:
                devices[viewer.device] = _in_a_word(found)
        findings += results.leftovers()
        before = [source.document for source in self._sources]
        if not self._alone and (shared := audience.fallback_of(self._sources)):
            names, others = [document.name for document in before], self._migration.others
            findings += fallback_changes(shared, names, results.file_of, keys, options, others)
        if self._split:
            findings += self._left_by_split(self._split)
            before = list(map(unlabelled, before))
        after = [result.document for result in results.all]
        return with_losses(findings, before, after, options), devices

    def _read_source(self, path: str) -> Script:
        """Read an old file under the twins' new ids. Its platform shows in the old ones."""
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
        if not result.is_legacy:
            yield from _spread_rejections(before, result.document, options)
        own = [
            source
            for source in sources
            if source is self._split or self._results.must_hold(result, source)
        ]
        yield from unknown.of_trail(own, result, options)
        yield from unreachable_keys(sources, result, options, not self._migration.by_path)
        is_accepted = result.is_legacy and Aspect.LOCALE in permitted(options.accept)
        for found in set_up_changes(own, result):
            warning = replace(found, code="unsupported-key", severity="warning")
            yield warning if is_accepted else found

    def _judged(self, keys: set[str]) -> Iterator[tuple[Viewer, list[Finding]]]:
        options = self._options
        audiences: dict[Script | None, list[Viewer]] = defaultdict(list)
        for viewer in filter(self._was_offered, self._viewers(keys)):
            if viewer.device in options.devices or not is_family(viewer.stem, options):
                for result in self._results.to_judge(viewer.device):
                    audiences[result].append(viewer)
        for result, viewers in audiences.items():
            for viewer in audience.distinct(viewers, result or self._results.main, options.lineage):
                if result:
                    yield viewer, judge(viewer, self._sources, result, options)
                else:
                    yield viewer, [_without_file(viewer)]

    def _viewers(self, keys: set[str]) -> Iterator[Viewer]:
        source, options = self._alone, self._options
        if source is None:
            viewers = audience.of_bundle(self._sources, keys, options, self._migration.others)
            # Like any family, `all` is only the listed devices.
            return (viewer for viewer in viewers if viewer.device != ALL or not options.devices)
        platforms = self._platforms[source]
        if source.is_legacy and not platforms and audience.is_for_a_platform(source):
            # The file says nothing of its platform, so the author of the migration knew better.
            platforms = assumed(sorted(keys), options)
            if platforms and ALL not in platforms:
                self._findings.append(
                    unconfirmed(source.document, platforms, self._results.main.document)
                )
        viewers = audience.of_one_file(source, keys, options, platforms)
        return (viewer for viewer in viewers if not self._results.other_file(viewer.device))

    def _was_offered(self, viewer: Viewer) -> bool:
        """Whether the device counts. After a split, only those that the old file named do."""
        keys = viewer.source.offering_keys
        return not (self._split and viewer.device == KEYLESS and keys and KEYLESS not in keys)

    def _left_by_split(self, source: Script) -> Iterator[Finding]:
        yield from stranded(source, self._options, self._results.file_of)
        fallback = self._results.file_of(KEYLESS)
        if fallback and fallback not in self._results.written:
            message = f"{source.document.name} hid this file. Devices without their own now run it."
            yield finding("fallback-changed", fallback.document.path, 1, message)


def _spread_rejections(
    before: Sequence[Document], after: Document, options: Options
) -> list[Finding]:
    """The bad calls that stopped one device's file from loading, and now stop the others too."""

    def rejected(document: Document) -> list[Problem]:
        return [
            problem for problem in find_problems(document, options).problems if problem.rejects_file
        ]

    if len(before) < 2 or not (problems := rejected(after)) or all(map(rejected, before)):
        return []
    return in_place([problem._replace(severity="warning").finding(after) for problem in problems])


def _without_file(viewer: Viewer) -> Finding:
    message = f"{on(viewer.device)}, there is no file to run any more. Restore or migrate this one."
    return finding("test-vanished", viewer.source.document.path, 1, message)


def _in_a_word(findings: Sequence[Finding]) -> str:
    errors = {found.code for found in findings if found.severity == "error"}
    if errors:
        return "vanished" if "test-vanished" in errors else "changed"
    return ", ".join(sorted({found.code for found in findings})) or "same"
