"""The one rule for which trail files form a bundle, and which classifier a file's name is.

A bundle is the files of one directory that are one test: `ios.trail.yaml`, `android.trail.yaml`
and `blaze.yaml`. A file such as `login.trail.yaml` is named for its test, and stands apart.
`convert`, `verify`, `check`, `coverage` and `show` all ask `Names`.
"""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from migrate.conversion import OptionsFor
from migrate.findings import Finding, Refusal, finding
from migrate.lineage import ALL, GENERIC_NAMES, PLATFORMS, UNIFIED_NAME, Lineage, stem_of
from migrate.model.platform import find_contradiction, is_classifier
from migrate.model.reader import read_trail
from migrate.model.trail import is_legacy, is_settings
from migrate.source import Document, Read, mapping


@dataclass(frozen=True, slots=True)
class Names:
    """The meaning of the file names in one directory: which are devices', and which tests'."""

    options_for: OptionsFor
    keyed: frozenset[str] = frozenset()  # the file names of the devices of its `trail.yaml`

    @classmethod
    def beside(cls, files: Iterable[object], options_for: OptionsFor) -> Names:
        """Return the names of the directory that holds `files`.

        Beside a unified `trail.yaml` with the key `kiosk`, `kiosk.trail.yaml` is a device's file.
        """
        keyed: set[str] = set()
        for file in files:
            if isinstance(file, Document) and file.name in GENERIC_NAMES and not is_legacy(file):
                for classifier in _read_classifiers(file):
                    keyed.update(Lineage.file_names(classifier))
        return cls(options_for, frozenset(keyed))

    def classifier(self, path: str) -> str | None:
        """Return the device that a file is named for; None if it is generic or named for a test."""
        name = posixpath.basename(path)
        options = self.options_for(path)
        if name in GENERIC_NAMES or options.named:
            return None
        if name in self.keyed or is_classifier(stem_of(name), options):
            return stem_of(name)
        return None

    def is_member(self, path: str) -> bool:
        """Return whether devices pick the file by its name. Other files are run by their path."""
        return posixpath.basename(path) in GENERIC_NAMES or self.classifier(path) is not None


@dataclass(slots=True)
class SortedFiles:
    """The paths of one directory that `convert` merges, takes one by one, or must ask about."""

    bundle: list[str] = field(default_factory=list)  # empty without a legacy or unreadable file
    apart: list[str] = field(default_factory=list)
    ambiguous: dict[str, Finding] = field(default_factory=dict)


def sort_files(files: Mapping[str, Read], options_for: OptionsFor) -> SortedFiles:
    """Sort the trail files of one directory into its bundle and the others."""
    found = SortedFiles()
    names = Names.beside(files.values(), options_for)
    unified = None
    undecided = []  # the legacy or unreadable files whose name is no known classifier
    for path in sorted(files):
        file = files[path]
        if isinstance(file, Document) and not is_legacy(file):
            if file.name == UNIFIED_NAME:
                unified = path
            elif not is_settings(file):
                found.apart.append(path)
        elif doubt := _find_name_contradiction(file, names):
            found.ambiguous[path] = doubt
        elif names.is_member(path):
            found.bundle.append(path)
        elif options_for(path).named:
            found.apart.append(path)
        else:
            undecided.append(path)

    paths_by_id = {}
    if undecided:
        paths_by_id = _group_by_id(files)
    for path in undecided:
        if reason := _find_sign_of_device(path, files[path], found.bundle, paths_by_id):
            found.ambiguous[path] = _report_ambiguous_name(path, reason)
        else:
            found.apart.append(path)

    if unified and found.bundle:
        found.bundle.append(unified)
    elif unified:
        found.apart.append(unified)
    return found


def _read_classifiers(document: Document) -> set[str]:
    try:
        return read_trail(document).classifiers - {ALL}
    except Refusal:
        return set()  # converting the file reports it


def _find_sign_of_device(
    path: str, file: Read, bundle: Sequence[str], paths_by_id: Mapping[str, Sequence[str]]
) -> str | None:
    """Return why a name that is no known classifier might be one, such as `ios-watch`.

    If a device's file were taken for a test, it would stay beside the new trail.yaml and hide it.
    """
    first_segment, hyphen, _ = stem_of(posixpath.basename(path)).partition("-")
    if hyphen and first_segment in PLATFORMS:
        return "starts like a classifier"
    if not isinstance(file, Document):
        return None  # an unreadable file with any other name is no reason to hold back the bundle
    if bundle:
        return f"stands beside {posixpath.basename(bundle[0])}"
    for other in paths_by_id.get(_read_id(file), []):
        if other != path:
            return f"has the `id` of {posixpath.basename(other)}"
    return None


def _find_name_contradiction(file: Read, names: Names) -> Finding | None:
    """Return an `ambiguous-name` if a file that is named for a device says that it is not for it.

    `web.trail.yaml` with `platform: android` may be an Android test of links to the web.
    """
    if not isinstance(file, Document):
        return None
    classifier = names.classifier(file.path)
    options = names.options_for(file.path)
    if classifier is None or classifier in options.classifiers:
        return None
    setting = find_contradiction(file, classifier, options)
    if setting is None:
        return None
    found = _report_ambiguous_name(file.path, f"has `{setting.key}: {setting.value_text()}`")
    return replace(found, line=setting.line)


def _report_ambiguous_name(path: str, reason: str) -> Finding:
    name = posixpath.basename(path)
    stem = stem_of(name)
    message = (
        f"{stem} could name a device or a test: it {reason}. "
        f"Pass --classifier {shlex.quote(stem)} for a device, "
        f"or --named {shlex.quote(name)} for a test."
    )
    return finding("ambiguous-name", path, 1, message)


def _group_by_id(files: Mapping[str, Read]) -> dict[str, list[str]]:
    paths_by_id: dict[str, list[str]] = {}
    for path in sorted(files):
        if trail_id := _read_id(files[path]):
            paths_by_id.setdefault(trail_id, []).append(path)
    return paths_by_id


def _read_id(file: Read) -> str:
    """Return a trail's `id`, or "". The rest of the file need not be valid."""
    if not isinstance(file, Document):
        return ""
    parent = file.data
    if is_legacy(file) and parent:
        parent = parent[0]  # `config` can only be the first item
    config = mapping(mapping(parent).get("config"))
    trail_id = config.get("id")
    if not isinstance(trail_id, str):
        return ""
    return trail_id.strip()
