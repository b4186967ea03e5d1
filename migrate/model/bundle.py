"""Sort a directory's trail files into its bundle and the trails that are named for a test."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field

from migrate.conversion import OptionsFor
from migrate.findings import Finding, finding
from migrate.lineage import GENERIC_NAMES, PLATFORMS, TRAIL_SUFFIX, UNIFIED_NAME
from migrate.model.legacy import is_legacy
from migrate.model.platform import is_classifier
from migrate.model.unified import is_settings
from migrate.source import Document

Read = Document | tuple[Finding, ...]  # a file, or why it could not be read


@dataclass(slots=True)
class Sorted:
    """Paths. `bundle` is empty unless it has a legacy or unreadable file."""

    bundle: list[str] = field(default_factory=list)
    apart: list[str] = field(default_factory=list)
    ambiguous: dict[str, Finding] = field(default_factory=dict)


def sort_files(files: Mapping[str, Read], options_for: OptionsFor) -> Sorted:
    found, strangers, unified = Sorted(), [], None
    for path, read in sorted(files.items()):
        name, options = posixpath.basename(path), options_for(path)
        if isinstance(read, Document) and not is_legacy(read):
            if name == UNIFIED_NAME:
                unified = path
            elif not is_settings(read):
                found.apart.append(path)
        elif name in GENERIC_NAMES:
            found.bundle.append(path)
        elif options.named:
            found.apart.append(path)
        elif is_classifier(name.removesuffix(TRAIL_SUFFIX), options):
            found.bundle.append(path)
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


def _doubt(path: str, bundle: list[str], twins: list[str]) -> Finding | None:
    name = posixpath.basename(path)
    stem = name.removesuffix(TRAIL_SUFFIX)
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
