"""Read, split and prove each file. A file that cannot be split gives a refused conversion."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Mapping
from dataclasses import replace

from migrate.conversion import Conversion, Options, OptionsFor, kind_of
from migrate.findings import Finding, Refusal, finding
from migrate.ledger import report_internal_failure
from migrate.lineage import FALLBACK_NAME, GENERIC_NAMES
from migrate.model.keyed import hoist_tool_keys, read_keyed_file
from migrate.model.reader import read_trail
from migrate.model.trail import is_early, is_legacy, is_settings
from migrate.proof import Circumstances, judge
from migrate.proof.places import place_findings
from migrate.source import Content, Document, read, read_text
from migrate.split.files import SplitFiles
from migrate.split.keyed import split_keyed_file
from migrate.split.trail import split_trail


def split_files(
    files: Mapping[str, Content], options_for: OptionsFor, excluded: Collection[str] = ()
) -> list[Conversion]:
    """Split each unified trail, keyed waypoint and keyed edge among the files.

    With a trail, `files` must have the other trail files of its directory, since they may be in
    the way. Those that are `excluded` are not split themselves.
    """
    conversions = []
    for path in sorted(files.keys() - excluded):
        kind = kind_of(posixpath.basename(path)) or "trails"
        content = files[path]
        options = options_for(path)
        try:
            if isinstance(content, Finding):
                raise Refusal(content)
            document = read(path, content)
            if kind == "trails":
                result = _split_if_unified(document, files, options)
            else:
                result = _split_if_keyed(document, options)
            if result is not None:
                conversions.append(_prove(document, result, options))
        except Refusal as refusal:
            conversions.append(Conversion(kind, path, (path,), findings=refusal.findings))
        except Exception as error:
            conversions.append(report_internal_failure(kind, [path], error))
    return conversions


def _split_if_keyed(document: Document, options: Options) -> SplitFiles | None:
    """Return the split of a waypoint or an edge, or None if it has no keyed body."""
    file = read_keyed_file(document)
    if not file.bodies or file.has_class:
        return None
    return split_keyed_file(read_keyed_file(hoist_tool_keys(file)), options)


def _split_if_unified(
    document: Document, files: Mapping[str, Content], options: Options
) -> SplitFiles | None:
    """Return the split of a trail, or None if it is legacy. Raises Refusal."""
    if is_legacy(document) or is_settings(document):
        return None
    if is_early(document):
        cause = "This is an early unified file. Run `trail-migrate convert` on it first."
        raise document.root.refusal("invalid-shape", cause)
    result = split_trail(read_trail(document), options)
    if document.name not in GENERIC_NAMES:
        return result
    findings = (*result.conversion.findings, *_check_neighbours(document, result, files, options))
    return replace(result, conversion=replace(result.conversion, findings=findings))


def _check_neighbours(
    document: Document, result: SplitFiles, files: Mapping[str, Content], options: Options
) -> list[Finding]:
    """Return a warning if the split uncovers a blaze.yaml that the trail hid.

    Raises Refusal if a device runs another file today, which its new file would replace or hide.
    """
    writes = result.conversion.writes
    paths_by_name = {}
    for path, content in files.items():
        from_interrupted_run = path in writes and content == writes[path].encode()
        if not from_interrupted_run:
            paths_by_name[posixpath.basename(path)] = path

    for classifier in result.paths:
        name = options.lineage.file_run_by(paths_by_name, classifier)
        if name is not None and name != document.name:
            message = (
                f"This file hides {document.name} from {classifier}, so the two cannot both be "
                "kept. Delete the one that is out of date, or merge them first: "
                "trail-migrate convert."
            )
            raise Refusal(finding("shadowed-trail", paths_by_name[name], 1, message))

    hidden = paths_by_name.get(FALLBACK_NAME)
    if hidden is None or hidden == document.path or hidden in writes:
        return []
    message = f"{document.name} hid this file. Devices without a file of their own will now run it."
    return [finding("fallback-changed", hidden, 1, message)]


def _prove(document: Document, result: SplitFiles, options: Options) -> Conversion:
    """Return the conversion, with each finding's place in the new files. Raises Refusal."""
    conversion = result.conversion
    try:
        written = {path: read_text(path, text) for path, text in conversion.writes.items()}
    except Refusal as refusal:
        cause = f"The result could not be read back. {refusal.findings[0].message}"
        raise document.root.refusal("verify-failed", cause) from None
    circumstances = Circumstances(
        by_path=document.name not in GENERIC_NAMES,
        first_serves_all=document.path in written,
        is_split=True,
        reported=conversion.findings,
    )
    results = list(written.values())
    failures = judge([document], results, options, circumstances).failures
    if failures:
        raise Refusal(*failures)
    findings = place_findings(conversion.findings, [document], results, options.lineage)
    return replace(conversion, findings=tuple(findings))
