"""Convert the trail files of one directory: its bundle, and each trail that stands apart."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from migrate.conversion import Conversion, OptionsFor
from migrate.findings import Aspect, Finding, Refusal, finding, permitted
from migrate.ledger import Ledger
from migrate.lineage import ALL, GENERIC_NAMES, UNIFIED_NAME, Lineage, stem_of
from migrate.merge import early
from migrate.merge.already_merged import held_names
from migrate.merge.bundle import Emitted, convert_named, merge_bundle
from migrate.merge.existing import merge_into
from migrate.merge.proving import attempt
from migrate.merge.upgrading import build_result, in_users_lines, leave_alone
from migrate.model.bundle import sort_files
from migrate.model.reader import read_trail
from migrate.model.trail import is_legacy, is_settings
from migrate.proof import Circumstances
from migrate.proof.reader import read_for_replay
from migrate.source import Document
from migrate.source.reading import Content, Read, read_all, readable
from migrate.upgrade.devices import pinned_drivers
from migrate.upgrade.document import Upgraded, upgraded


def convert_trails(
    files: Mapping[str, Content], options_for: OptionsFor, excluded: Collection[str] = ()
) -> list[Conversion]:
    """Convert the trail files of one directory.

    `excluded` are those of `files` that must stay as they are.
    """
    everything = read_all(files)
    reads = {path: read for path, read in everything.items() if path not in excluded}
    found = sort_files(reads, options_for)
    conversions = []
    for path in found.apart:
        conversions += attempt("trails", path, [path], options_for, partial(_apart, reads[path]))
    doubts = {p: (doubt, *_failures(reads[p])) for p, doubt in found.ambiguous.items()}
    if not found.bundle:
        return conversions + [Conversion("trails", p, (p,), findings=doubts[p]) for p in doubts]
    # A file that may be a device's holds its bundle back, since it would hide the result.
    members = [*(reads[path] for path in found.bundle), *doubts.values()]
    sources = [*found.bundle, *doubts]
    staying = {posixpath.basename(p): everything[p] for p in everything if p not in sources}
    path = posixpath.join(posixpath.dirname(sources[0]), UNIFIED_NAME)
    convert = partial(_bundle, members, staying)
    return conversions + attempt("trails", path, sources, options_for, convert)


def _failures(read: Read) -> tuple[Finding, ...]:
    return read if isinstance(read, tuple) else ()


def _apart(read: Read, unit: Conversion, ledger: Ledger) -> Conversion:
    (document,) = readable([read])
    return _in_place(upgraded(document, ledger.options), unit, ledger)


def _in_place(file: Upgraded, unit: Conversion, ledger: Ledger) -> Conversion:
    document = file.document
    with in_users_lines([file], ledger):
        if is_legacy(document):
            emitted = convert_named(document, ledger)
        elif early.is_outdated(document, ledger):
            updated = early.update(document, ledger)
            early.check_declared(document, updated, ledger)
            ledger.close()
            emitted = Emitted(updated.trail.document.text)
        else:
            read_trail(document)  # a mapping that is no trail is reported, not passed over
            emitted = Emitted(document.text)
    if emitted.text == file.original.text:
        return leave_alone(unit, file, ledger)
    unit = replace(unit, devices=emitted.devices or {})
    circumstances = Circumstances(by_path=True, first_serves_all=True)
    return build_result(unit, emitted.text, [file], ledger, circumstances)


def _bundle(
    members: Sequence[Read], staying: Mapping[str, Read], unit: Conversion, ledger: Ledger
) -> Conversion:
    documents = sorted(readable(members), key=lambda d: (d.name in GENERIC_NAMES, d.name))
    _check_neighbours(list(filter(is_legacy, documents)), staying, unit.path, ledger)
    # While they go, each device must still find its own file before a broader one.
    gone = sorted(documents, key=lambda d: (d.name not in GENERIC_NAMES, d.name.count("-"), d.name))
    unit = replace(unit, deletes=tuple(d.path for d in gone if d.path != unit.path))
    may_inherit = Aspect.DRIVER in permitted(ledger.options.accept) and any(
        any(pinned_drivers(document)) for document in documents
    )
    upgrade = partial(upgraded, options=ledger.options, is_member=True, may_inherit=may_inherit)
    files = list(map(upgrade, documents))
    legacy = [file for file in files if is_legacy(file.original)]
    existing = next((file for file in files if file not in legacy), None)
    if existing is None:
        with in_users_lines(files, ledger):
            emitted = merge_bundle([file.document for file in files], staying, ledger)
        return _build_bundle(unit, emitted, files, staying, ledger)
    trial = Ledger(ledger.options)
    with in_users_lines([existing], trial):
        updated = early.update(existing.document, trial)
    names = {*staying, *(document.name for document in documents)}
    held = held_names(legacy, updated.trail, names, ledger)
    if not (new := [file.document for file in legacy if file.original.name not in held]):
        return _in_place(existing, unit, ledger)
    if existing.edits and any(ALL in step.recordings for step in updated.trail.steps):
        # Only the merge decides whom `all` serves, so its calls are upgraded afterwards.
        existing, trial = Upgraded(existing.original, existing.original), Ledger(ledger.options)
        updated = early.update(existing.document, trial)
    with in_users_lines([existing, *legacy], ledger):
        emitted = merge_into(updated.trail, updated.declared, new, staying, ledger, held)
    ledger.findings += trial.findings
    _report_entry_settings(existing.original, legacy, ledger)
    return _build_bundle(unit, emitted, [existing, *legacy], staying, ledger)


def _check_neighbours(
    legacy: Sequence[Document], staying: Mapping[str, Read], path: str, ledger: Ledger
) -> None:
    """The files that stay must not take the result's place, nor come between it and a device."""
    if UNIFIED_NAME in staying:
        cause = "This file is excluded or ignored, but the legacy files beside it belong in it."
        raise Refusal(finding("io-error", path, 1, f"{cause} Include it, or exclude them too."))
    for document in legacy if staying else ():
        broader = Lineage.file_run_by(staying, stem_of(document.name))
        if broader and broader not in GENERIC_NAMES and document.name not in GENERIC_NAMES:
            cause = (
                f"Without this file its devices would run {broader}, which stays, not trail.yaml."
            )
            found = document.root.finding("lineage-leak", f"{cause} Rename or include {broader}.")
            raise Refusal(replace(found, is_firm=True))
    for name in GENERIC_NAMES[1:]:
        other = staying.get(name)
        hidden = any(document.name in GENERIC_NAMES for document in legacy)
        if isinstance(other, Document) and not is_settings(other) and not hidden:
            message = "This file is not part of the merge, and trail.yaml comes before it."
            ledger.warn(other.root, "fallback-changed", f"{message} Check that this is wanted.")


def _report_entry_settings(existing: Document, legacy: Sequence[Upgraded], ledger: Ledger) -> None:
    """Warn of each setting, such as a locale, that a legacy file's device has in trail.yaml."""
    if existing.name not in GENERIC_NAMES:
        return
    trail = read_for_replay(existing)
    for file in legacy:
        document = file.original
        if document.name in GENERIC_NAMES:
            continue
        for name in trail.entry_keys(stem_of(document.name), ledger.options.lineage):
            message = f"This file has no `{name}`, so its devices take that of {UNIFIED_NAME}."
            ledger.warn(document.root, "config-filled", f"{message} Check that it suits them.")


def _build_bundle(
    unit: Conversion,
    emitted: Emitted,
    files: Sequence[Upgraded],
    staying: Collection[str],
    ledger: Ledger,
) -> Conversion:
    unit = replace(unit, devices=emitted.devices or {})
    return build_result(unit, emitted.text, files, ledger, Circumstances(neighbours=staying))
