"""Read, split and verify one unit: bytes in, a proven Conversion out."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

from migrate.conversion import Conversion, Options, OptionsFor, kind_of
from migrate.findings import Finding, Refusal, finding
from migrate.lineage import FALLBACK_NAME, GENERIC_NAMES
from migrate.merge.failure import internal_failure
from migrate.merge.places import placed
from migrate.model.edge import read_edge
from migrate.model.legacy import is_legacy
from migrate.model.unified import is_early, is_settings, read_unified
from migrate.model.waypoint import read_waypoint
from migrate.proof.split import check_split
from migrate.source import Document, read, read_text
from migrate.split.edge import split_edge
from migrate.split.trail import split_trail
from migrate.split.waypoint import split_waypoint

Files = Mapping[str, bytes | Finding]
Split = tuple[Conversion, dict[str, str]]  # and the path of each classifier's file


def split_trails(
    files: Files, options_for: OptionsFor, excluded: Collection[str] = ()
) -> list[Conversion]:
    """Split each unified trail into legacy files.

    `files` are one directory's trail files. Those `excluded` stay, but may be in the way.
    """

    def split(document: Document, options: Options) -> Split | None:
        if is_legacy(document) or is_settings(document):
            return None
        if is_early(document):
            cause = "This is an early unified file. Run `trail-migrate convert` on it first."
            raise document.root.refusal("invalid-shape", cause)
        conversion, paths = split_trail(read_unified(document), options)
        if document.name in GENERIC_NAMES:
            found = tuple(_neighbour_findings(conversion, paths, files, options))
            conversion = replace(conversion, findings=conversion.findings + found)
        return conversion, paths

    return _each(split, files, options_for, excluded)


def split_waypoints(files: Files, options_for: OptionsFor) -> list[Conversion]:
    def split(document: Document, options: Options) -> Split | None:
        waypoint = read_waypoint(document)
        return split_waypoint(waypoint, options) if waypoint.known_blocks else None

    return _each(split, files, options_for)


def split_edges(files: Files, options_for: OptionsFor) -> list[Conversion]:
    def split(document: Document, options: Options) -> Split | None:
        edge = read_edge(document)
        return split_edge(edge, options) if edge.bodies and not document.data.get("class") else None

    return _each(split, files, options_for)


def _each(
    split: Callable[[Document, Options], Split | None],
    files: Files,
    options_for: OptionsFor,
    excluded: Collection[str] = (),
) -> list[Conversion]:
    conversions = []
    for path in sorted(files.keys() - excluded):
        content, options = files[path], options_for(path)
        kind = kind_of(posixpath.basename(path)) or "trails"
        try:
            if isinstance(content, Finding):
                raise Refusal(content)
            document = read(path, content)
            if result := split(document, options):
                conversions.append(_proved(document, *result, options))
        except Refusal as refusal:
            conversions.append(Conversion(kind, path, (path,), findings=refusal.findings))
        except Exception as error:
            conversions.append(internal_failure(kind, [path], error))
    return conversions


def _proved(
    document: Document, conversion: Conversion, paths: Mapping[str, str], options: Options
) -> Conversion:
    """The conversion, with each finding's place in the new files. Raises Refusal."""
    try:
        written = {path: read_text(path, text) for path, text in conversion.writes.items()}
    except Refusal as refusal:
        cause = f"The result could not be read back. {refusal.findings[0].message}"
        raise document.root.refusal("verify-failed", cause) from None
    if found := check_split(document, {key: written[path] for key, path in paths.items()}, options):
        raise Refusal(*found)
    findings = placed(conversion.findings, [document], list(written.values()), options.lineage)
    return replace(conversion, findings=tuple(findings))


def _is_written(path: str, conversion: Conversion, files: Files) -> bool:
    """Whether an interrupted run has written this very file already."""
    return path in conversion.writes and files.get(path) == conversion.writes[path].encode()


def _neighbour_findings(
    conversion: Conversion, paths: Mapping[str, str], files: Files, options: Options
) -> Iterator[Finding]:
    """Refuses if a device runs another file today, which its new file would replace or hide."""
    source = conversion.sources[0]
    name = posixpath.basename(source)
    present = {
        posixpath.basename(path): path for path in files if not _is_written(path, conversion, files)
    }
    for classifier in paths:
        if (other := options.lineage.file_run_by(present, classifier) or name) != name:
            message = (
                f"This file hides {name} from {classifier}, so the two cannot both be kept. "
                "Delete the one that is out of date, or merge them first: trail-migrate convert."
            )
            raise Refusal(finding("shadowed-trail", present[other], 1, message))
    hidden = present.get(FALLBACK_NAME)
    if hidden and hidden != source and hidden not in conversion.writes:
        message = f"{name} hid this file. Devices without a file of their own will now run it."
        yield finding("fallback-changed", hidden, 1, message)
