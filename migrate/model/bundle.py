"""The one rule for which trail files form a bundle, and which classifier a name is.

`convert`, `verify`, `check`, `coverage` and `show` all ask `Names`.
"""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from migrate.conversion import OptionsFor
from migrate.findings import Finding, Refusal, finding
from migrate.lineage import (
    ALL,
    GENERIC_NAMES,
    PLATFORMS,
    UNIFIED_NAME,
    Lineage,
    stem_of,
)
from migrate.model.legacy import is_legacy
from migrate.model.platform import is_classifier
from migrate.model.unified import is_early, is_settings, read_unified
from migrate.source import Document
from migrate.source.reading import Read


@dataclass(frozen=True, slots=True)
class Names:
    """Reads the file names of one directory. `keyed` are the devices of its `trail.yaml`."""

    options_for: OptionsFor
    keyed: frozenset[str] = frozenset()

    @classmethod
    def beside(cls, files: Iterable[object], options_for: OptionsFor) -> Names:
        """The reader for the directory of `files`.

        A key of a unified `trail.yaml` among `files` makes a name a classifier.
        """
        trails = (file for file in files if isinstance(file, Document) and not is_legacy(file))
        keys = (key for file in trails if file.name in GENERIC_NAMES for key in _keys(file))
        return cls(options_for, frozenset(name for k in keys for name in Lineage.file_names(k)))

    def classifier(self, path: str) -> str | None:
        """The device that a file is named for, unless it is generic or named for its test."""
        name, options = posixpath.basename(path), self.options_for(path)
        if name in GENERIC_NAMES or options.named:
            return None
        stem = stem_of(name)
        return stem if name in self.keyed or is_classifier(stem, options) else None

    def is_member(self, path: str) -> bool:
        """Whether devices pick the file by its name, where others are run by their path."""
        return posixpath.basename(path) in GENERIC_NAMES or self.classifier(path) is not None


@dataclass(slots=True)
class Sorted:
    """The paths that `convert` merges, takes one by one, or must ask about.

    `bundle` is empty unless it has a legacy or unreadable file.
    """

    bundle: list[str] = field(default_factory=list)
    apart: list[str] = field(default_factory=list)
    ambiguous: dict[str, Finding] = field(default_factory=dict)


def sort_files(files: Mapping[str, Read], options_for: OptionsFor) -> Sorted:
    found, strangers, unified = Sorted(), [], None
    names = Names.beside(files.values(), options_for)
    for path, read in sorted(files.items()):
        name, options = posixpath.basename(path), options_for(path)
        if isinstance(read, Document) and not is_legacy(read):
            if name == UNIFIED_NAME:
                unified = path
            elif not is_settings(read):
                found.apart.append(path)
        elif names.is_member(path):
            found.bundle.append(path)
        elif options.named:
            found.apart.append(path)
        else:
            strangers.append(path)
    owners: dict[str, list[str]] = {}
    for path, read in sorted(files.items()) if strangers else ():
        owners.setdefault(_id(read), []).append(path)
    for path in strangers:
        read = files[path]
        twins = [other for other in owners[_id(read)] if other != path] if _id(read) else []
        beside = found.bundle if isinstance(read, Document) else []
        if doubt := _doubt(path, beside, twins):
            found.ambiguous[path] = doubt
        else:
            found.apart.append(path)
    if unified:
        (found.bundle if found.bundle else found.apart).append(unified)
    return found


def _keys(document: Document) -> set[str]:
    """The classifiers of a unified trail.

    It is empty for a file that is no trail, which its own reader reports.
    """
    try:
        return read_unified(document, early=is_early(document)).classifiers - {ALL}
    except Refusal:
        return set()


def _doubt(path: str, bundle: list[str], twins: list[str]) -> Finding | None:
    name = posixpath.basename(path)
    stem = stem_of(name)
    if "-" in stem and stem.partition("-")[0] in PLATFORMS:
        reason = "starts like a classifier"
    elif bundle:
        reason = f"stands beside {posixpath.basename(bundle[0])}"
    elif twins:
        reason = f"has the `id` of {posixpath.basename(twins[0])}"
    else:
        return None
    message = (
        f"{stem} could name a device or a test: it {reason}. "
        f"Pass --classifier {shlex.quote(stem)} for a device, "
        f"or --named {shlex.quote(name)} for a test."
    )
    return finding("ambiguous-name", path, 1, message)


def _id(read: Read) -> str:
    data = read.data if isinstance(read, Document) else None
    holder = data[0] if isinstance(data, list) and data else data
    config = holder.get("config") if isinstance(holder, dict) else None
    id_ = config.get("id") if isinstance(config, dict) else None
    return id_.strip() if isinstance(id_, str) else ""
