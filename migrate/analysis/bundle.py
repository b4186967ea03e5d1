"""The trails of a directory, and which of a trail's files a device runs."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from migrate.analysis.trail import TrailFile, read_trail
from migrate.conversion import Options, OptionsFor
from migrate.findings import Finding, Refusal
from migrate.lineage import GENERIC_NAMES, Lineage, stem_of
from migrate.model.bundle import Names
from migrate.model.unified import is_settings
from migrate.schema import explained
from migrate.source import Document
from migrate.source.reading import Content, Read, read_all, readable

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
        return {stem_of(n): n for n in names if n not in GENERIC_NAMES}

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
    reads = read_all(files)
    names = Names.beside(reads.values(), options_for)
    shared: dict[str, Member] = {}
    for path, read in reads.items():
        if isinstance(read, Document) and is_settings(read):
            continue
        (directory, name), options = posixpath.split(path), options_for(path)
        member = _member(read, options, names.classifier(path))
        if names.is_member(path):
            shared[path] = member
        else:
            yield Bundle(directory, {name: member}, options, by_path=True)
    if shared:
        first = next(iter(shared))
        by_name = {posixpath.basename(path): member for path, member in shared.items()}
        yield Bundle(posixpath.dirname(first), by_name, options_for(first))


def _member(read: Read, options: Options, classifier: str | None) -> Member:
    try:
        return read_trail(readable([read])[0], options, classifier)
    except Refusal as refusal:
        return explained(refusal, read) if isinstance(read, Document) else refusal
