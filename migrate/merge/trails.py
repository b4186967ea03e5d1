"""Convert the trail files of one directory: its bundle, and each trail that stands apart.

Once a repository has migrated, most runs meet only files that are up to date. So the merge and
the proof, which are slow to import, are imported when a file needs them.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Mapping
from functools import partial

from migrate.conversion import Conversion, OptionsFor
from migrate.findings import Finding
from migrate.ledger import Ledger, convert_unit
from migrate.lineage import UNIFIED_NAME
from migrate.merge.upgrading import leave_alone
from migrate.model.bundle import sort_files
from migrate.model.reader import read_trail
from migrate.model.trail import is_legacy, is_outdated
from migrate.source import Content, Document, Read, read_all, require_documents
from migrate.upgrade.document import upgrade_file


def convert_trails(
    files: Mapping[str, Content], options_for: OptionsFor, excluded: Collection[str] = ()
) -> list[Conversion]:
    """Convert the trail files of one directory.

    `excluded` are those of `files` that must stay as they are.
    """
    everything = read_all(files)
    included = {path: read for path, read in everything.items() if path not in excluded}
    groups = sort_files(included, options_for)
    conversions = []
    for path in groups.apart:
        convert = partial(_convert_apart, included[path])
        conversions += convert_unit("trails", path, [path], options_for, convert)

    doubts: dict[str, tuple[Finding, ...]] = {}  # about the files that may be a device's or a test
    for path, doubt in groups.ambiguous.items():
        read = included[path]
        doubts[path] = (doubt,)
        if not isinstance(read, Document):
            doubts[path] += tuple(read)  # why it cannot be read
    if not groups.bundle:
        for path, findings in doubts.items():
            conversions.append(Conversion("trails", path, (path,), findings=findings))
        return conversions

    from migrate.merge.members import convert_bundle

    # A file that may be a device's holds its bundle back, since it would hide the result.
    members = [included[path] for path in groups.bundle]
    members += doubts.values()
    sources = [*groups.bundle, *doubts]
    staying = {}
    for path, read in everything.items():
        if path not in sources:
            staying[posixpath.basename(path)] = read
    destination = posixpath.join(posixpath.dirname(sources[0]), UNIFIED_NAME)
    convert = partial(convert_bundle, members, staying)
    return conversions + convert_unit("trails", destination, sources, options_for, convert)


def _convert_apart(read: Read, unit: Conversion, ledger: Ledger) -> Conversion:
    """Convert a trail that is of no bundle, such as one that is named for its test."""
    (document,) = require_documents([read])
    file = upgrade_file(document, ledger.options)
    is_upgraded = file.document.text != document.text
    if is_upgraded or is_legacy(document) or is_outdated(document, ledger.options.release):
        from migrate.merge.in_place import convert_in_place

        return convert_in_place(file, unit, ledger)
    read_trail(document)  # a mapping that is no trail is reported, not passed over
    return leave_alone(unit, file, ledger)
