"""Group the trail files of a directory into tests, and say what each device runs of them."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from migrate.analysis.state import Cell, make_cell
from migrate.conversion import Options, OptionsFor
from migrate.findings import Finding, Refusal
from migrate.lineage import ALL, GENERIC_NAMES, Lineage, stem_of
from migrate.model.bundle import Names
from migrate.model.platform import trail_platforms
from migrate.model.reader import read_trail
from migrate.model.recording import Recording
from migrate.model.trail import Step, Trail, is_settings
from migrate.schema import explain_refusal
from migrate.source import Content, Document, Node, Read, read_all


class StepHeading(NamedTuple):
    """What a listing says of a step, apart from its calls."""

    kind: str  # step, verify or trailhead; in a legacy file also tools or postcondition
    text: str
    line: int
    budget: str  # `maxRetries`, or ""


def make_heading(step: Step) -> StepHeading:
    """Return a step's heading. A step that nobody worded goes by its tools' names."""
    kind = step.kind if step.origin == "prompt" else step.origin
    text = step.text
    if not text and step.recording:
        text = ", ".join(step.recording.names)
    return StepHeading(kind, text, step.node.line, step.budget)


@dataclass(frozen=True, eq=False)
class BundleFile:
    """A trail, with the devices that it is written for."""

    trail: Trail
    lineage: Lineage
    classifiers: frozenset[str]
    drivers: Mapping[str, str]  # "" for an entry that names none, and so hides its family's
    # What to show as the key of a legacy file's values: the classifier in its name, or its name.
    legacy_key: str

    @property
    def document(self) -> Document:
        return self.trail.document

    @property
    def is_legacy(self) -> bool:
        return self.trail.format == "legacy"

    @property
    def key_nodes(self) -> list[Node]:
        """Every place where a classifier is a key."""
        trail = self.trail
        nodes = [*trail.devices.values(), *trail.skips.values()]
        for step in trail.steps:
            for recording in step.by_classifier.values():
                nodes.append(recording.node)
        return [node for node in nodes if node.key is not None and node.key not in trail.set_ups]

    def get_recordings(self, step: Step) -> Mapping[str, Recording]:
        """Return a step's recordings, by the keys that `find_winner` chooses from."""
        if step.recording:
            return {self.legacy_key: step.recording}
        return step.by_classifier

    def find_winner(self, keys: Collection[str], device: str) -> str | None:
        """Return the key that serves the device. A legacy file serves whichever device runs it."""
        if self.is_legacy and keys:
            return self.legacy_key
        return self.lineage.winner(keys, device)

    def find_cell(self, step: Step, device: str) -> Cell:
        """Return the state of one of its steps on the device."""
        recordings = self.get_recordings(step)
        key = self.find_winner(recordings, device)
        if not self.is_legacy:
            is_own = key == device
        elif self.classifiers:
            is_own = device in self.classifiers
        else:
            is_own = device == ALL
        return make_cell(recordings, key, own=is_own, recordable=step.recordable)

    def is_offered(self, device: str) -> bool:
        """Return whether Trailblaze offers the trail to the device, or the set-up of that name."""
        if device in self.trail.set_ups:
            return True
        if self.trail.set_ups and not self.classifiers:
            return False
        return self.lineage.is_offered(self.classifiers, device)


@dataclass(frozen=True, eq=False)
class Bundle:
    """One test: the files that devices pick by name, or a single file that is run by its path.

    A file that cannot be read stays a member, since it still hides the files behind it.
    """

    directory: str
    members: Mapping[str, BundleFile | Refusal]  # by file name
    options: Options
    by_path: bool = False

    @property
    def paths(self) -> list[str]:
        return [posixpath.join(self.directory, name) for name in self.members]

    @property
    def path(self) -> str:
        """The path of its only file, or else of its directory."""
        if len(self.members) == 1:
            return self.paths[0]
        return self.directory or "."

    @property
    def files(self) -> list[BundleFile]:
        """The members that could be read."""
        return [member for member in self.members.values() if isinstance(member, BundleFile)]

    @property
    def findings(self) -> list[Finding]:
        """Why the other members could not be read."""
        findings: list[Finding] = []
        for member in self.members.values():
            if isinstance(member, Refusal):
                findings += member.findings
        return findings

    @property
    def own_files(self) -> dict[str, str]:
        """By classifier, the name of each file that is named for one."""
        if self.by_path:
            return {}
        return {stem_of(name): name for name in self.members if name not in GENERIC_NAMES}

    def find_member(self, device: str) -> BundleFile | Refusal | None:
        """Return the member that the device picks, if any."""
        if self.by_path:
            return next(iter(self.members.values()))
        name = Lineage.file_run_by(self.members, device)
        if name is None:
            return None
        return self.members[name]

    def is_offered(self, file: BundleFile, device: str) -> bool:
        """Return whether the device gets to run the file that `find_member` gave for it."""
        is_picked_by_name = file.is_legacy or file.document.name not in GENERIC_NAMES
        if is_picked_by_name and not self.by_path:
            return True
        return file.is_offered(device)


def read_bundles(files: Mapping[str, Content], options_for: OptionsFor) -> Iterator[Bundle]:
    """Yield the tests that the trail files of one directory make up."""
    reads = read_all(files)
    names = Names.beside(reads.values(), options_for)
    picked_by_name = {}  # by file name
    first_path = None
    for path, read in reads.items():
        if isinstance(read, Document) and is_settings(read):
            continue
        options = options_for(path)
        directory, name = posixpath.split(path)
        member = _read_member(read, options, names.classifier(path))
        if names.is_member(path):
            picked_by_name[name] = member
            first_path = first_path or path
        else:
            yield Bundle(directory, {name: member}, options, by_path=True)
    if first_path:
        yield Bundle(posixpath.dirname(first_path), picked_by_name, options_for(first_path))


def _read_member(read: Read, options: Options, classifier: str | None) -> BundleFile | Refusal:
    """Read a file, which may be named for a `classifier`."""
    if not isinstance(read, Document):
        return Refusal(*read)
    try:
        trail = read_trail(read)
        classifiers = frozenset(_find_classifiers(trail, options, classifier))
        drivers = trail.drivers
    except Refusal as refusal:
        return explain_refusal(refusal, read)
    return BundleFile(trail, options.lineage, classifiers, drivers, classifier or read.name)


def _find_classifiers(trail: Trail, options: Options, classifier: str | None) -> Collection[str]:
    """Return the devices that a trail is written for, or none if it suits any."""
    if trail.format != "legacy":
        return trail.offering_keys - trail.set_ups.keys()
    if classifier:
        return [classifier]
    has_calls = any(step.recording and step.recording.calls for step in trail.steps)
    has_device_setting = any(map(trail.setting, ("platform", "driver", "skip")))
    if has_calls or has_device_setting:
        return trail_platforms(trail, options)
    return []  # it has nothing but prompts
