"""The trails of a directory, and which of a trail's files a device runs."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from migrate.analysis.reading import Content, attempt
from migrate.analysis.trail import TrailFile, classifier_of, read_trail
from migrate.conversion import Options, OptionsFor
from migrate.findings import Finding, Refusal
from migrate.lineage import GENERIC_NAMES, TRAIL_SUFFIX, UNIFIED_NAME, Lineage
from migrate.model.unified import is_settings
from migrate.source import Document

Member = TrailFile | Refusal


@dataclass(frozen=True, eq=False)
class Bundle:
    """One test: the files that devices pick by name, or a single file that is run by its path.

    A file that cannot be read stays a member, since it still hides the files behind it.
    """

    directory: str
    members: Mapping[str, Member]  # by file name
    options: Options
    by_path: bool = False

    @property
    def paths(self) -> list[str]:
        return [posixpath.join(self.directory, name) for name in self.members]

    @property
    def path(self) -> str:
        return self.paths[0] if len(self.members) == 1 else self.directory or "."

    @property
    def files(self) -> list[TrailFile]:
        return [member for member in self.members.values() if isinstance(member, TrailFile)]

    @property
    def findings(self) -> list[Finding]:
        refusals = (member for member in self.members.values() if isinstance(member, Refusal))
        return [found for refusal in refusals for found in refusal.findings]

    @property
    def own_files(self) -> dict[str, str]:
        """By classifier, the name of each file that is named for one."""
        names = () if self.by_path else self.members
        return {n.removesuffix(TRAIL_SUFFIX): n for n in names if n not in GENERIC_NAMES}

    def run_by(self, device: str) -> Member | None:
        if self.by_path:
            return next(iter(self.members.values()))
        name = Lineage.file_run_by(self.members, device)
        return None if name is None else self.members[name]

    def is_offered(self, file: TrailFile, device: str) -> bool:
        """Whether the device gets to run the file that `run_by` gave for it."""
        picked = not self.by_path and (
            file.format == "legacy" or file.document.name not in GENERIC_NAMES
        )
        return picked or file.is_offered(device)


def bundles(files: Mapping[str, Content], options_for: OptionsFor) -> Iterator[Bundle]:
    """The tests that the trail files of one directory make up."""
    members = {
        path: member
        for path in sorted(files)
        if (member := attempt(_read, path, files[path], options_for(path))) is not None
    }
    keyed = _keyed_devices(members)
    shared: dict[str, Member] = {}
    for path, member in members.items():
        (directory, name), options = posixpath.split(path), options_for(path)
        if name in GENERIC_NAMES or name in keyed or classifier_of(name, options):
            shared[path] = member
        else:
            yield Bundle(directory, {name: member}, options, by_path=True)
    if shared:
        first = next(iter(shared))
        by_name = {posixpath.basename(path): member for path, member in shared.items()}
        yield Bundle(posixpath.dirname(first), by_name, options_for(first))


def _read(document: Document, options: Options) -> TrailFile | None:
    return None if is_settings(document) else read_trail(document, options)


def _keyed_devices(members: Mapping[str, Member]) -> set[str]:
    """The file names that the devices of `trail.yaml` try first, a company's own among them."""
    return {
        name
        for member in members.values()
        if isinstance(member, TrailFile) and member.document.name == UNIFIED_NAME
        for device in member.classifiers
        for name in Lineage.file_names(device)
    }
