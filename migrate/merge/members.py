"""Convert the members of a bundle to one trail.yaml: a new one, or the one beside them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from migrate.conversion import Conversion, Options
from migrate.findings import Aspect, Refusal, find_permitted_aspects, finding
from migrate.ledger import Ledger
from migrate.lineage import ALL, GENERIC_NAMES, UNIFIED_NAME, Lineage, stem_of
from migrate.merge import early
from migrate.merge.already_merged import find_merged_names
from migrate.merge.bundle import Emitted, merge_bundle
from migrate.merge.existing import merge_into
from migrate.merge.in_place import convert_in_place
from migrate.merge.proving import build_result
from migrate.merge.upgrading import refuse_spread_rejections, use_original_lines
from migrate.model.trail import is_legacy, is_settings
from migrate.proof import Circumstances
from migrate.proof.reader import read_for_replay
from migrate.source import Document, Read, require_documents
from migrate.upgrade.devices import pinned_drivers
from migrate.upgrade.document import Upgraded, upgrade_file


def convert_bundle(
    members: Sequence[Read], staying: Mapping[str, Read], unit: Conversion, ledger: Ledger
) -> Conversion:
    """Merge a bundle into trail.yaml. `staying` are the directory's other files, by name."""
    documents = sorted(require_documents(members), key=_rank_for_merging)
    legacy_documents = [document for document in documents if is_legacy(document)]
    _check_neighbours(legacy_documents, staying, unit.path, ledger)
    unit = replace(unit, deletes=_list_deletions(documents, unit.path))

    files = _upgrade_members(documents, ledger.options)
    existing = None  # a unified trail.yaml
    legacy = []
    for file in files:
        if is_legacy(file.original):
            legacy.append(file)
        else:
            existing = file
    if existing is not None:
        names = {document.name for document in documents}.union(staying)
        return _merge_into_existing(existing, legacy, names, staying, unit, ledger)
    with use_original_lines(files, ledger):
        emitted = merge_bundle([file.document for file in files], staying, ledger)
    return _build_bundle(unit, emitted, files, staying, ledger)


def _rank_for_merging(file: Document) -> tuple[bool, str]:
    """Sort the devices' files by name, and before the generic ones."""
    return file.name in GENERIC_NAMES, file.name


def _list_deletions(documents: Sequence[Document], result_path: str) -> tuple[str, ...]:
    """Return the paths of the files that the result replaces, in the order to delete them."""
    paths = []
    for document in sorted(documents, key=_rank_for_deletion):
        if document.path != result_path:
            paths.append(document.path)
    return tuple(paths)


def _rank_for_deletion(file: Document) -> tuple[bool, int, str]:
    """Sort broad files first: while they go, each device must still find its own, or none.

    If ios-ipad.trail.yaml went before ios.trail.yaml, an iPad would run the latter in between.
    """
    return file.name not in GENERIC_NAMES, file.name.count("-"), file.name


def _upgrade_members(documents: Sequence[Document], options: Options) -> list[Upgraded]:
    may_inherit = _may_inherit_driver(documents, options)
    files = []
    for document in documents:
        files.append(upgrade_file(document, options, is_member=True, may_inherit=may_inherit))
    return files


def _may_inherit_driver(documents: Sequence[Document], options: Options) -> bool:
    """Return whether a file without a driver may end up with that of another.

    That takes an accepted leak. A release with device mappings lets the file opt out, so there it
    never happens.
    """
    is_leak_accepted = Aspect.DRIVER in find_permitted_aspects(options.accept)
    if not is_leak_accepted or options.release.device_mappings:
        return False
    return any(list(pinned_drivers(document)) for document in documents)


def _merge_into_existing(
    existing: Upgraded,
    legacy: Sequence[Upgraded],
    names: Collection[str],
    staying: Mapping[str, Read],
    unit: Conversion,
    ledger: Ledger,
) -> Conversion:
    """Merge legacy files into the unified one beside them. `names` are all of the directory's."""
    # The findings of the update wait here, since it may be done a second time.
    update_ledger = Ledger(ledger.options)
    with use_original_lines([existing], update_ledger):
        updated = early.update(existing.document, update_ledger)
    already_merged = find_merged_names(legacy, updated.trail, names, ledger)
    to_merge = [file.document for file in legacy if file.original.name not in already_merged]
    if not to_merge:
        refuse_spread_rejections([existing, *legacy], existing.document, ledger.options)
        return convert_in_place(existing, unit, ledger)
    uses_all_key = any(ALL in step.recordings for step in updated.trail.steps)
    if existing.edits and uses_all_key:
        # Only the merge decides whom `all` serves, so its calls are upgraded afterwards.
        existing = Upgraded(existing.original, existing.original)
        update_ledger = Ledger(ledger.options)
        updated = early.update(existing.document, update_ledger)
    files = [existing, *legacy]
    _report_entry_settings(existing.original, legacy, names, ledger)
    with use_original_lines(files, ledger):
        emitted = merge_into(
            updated.trail, updated.declared, to_merge, staying, ledger, already_merged
        )
    ledger.findings += update_ledger.findings
    return _build_bundle(unit, emitted, files, staying, ledger)


def _check_neighbours(
    legacy: Sequence[Document], staying: Mapping[str, Read], path: str, ledger: Ledger
) -> None:
    """Refuse if a file that stays takes the result's place, or comes between it and a device."""
    if not staying:
        return
    if UNIFIED_NAME in staying:
        cause = "This file is excluded or ignored, but the legacy files beside it belong in it."
        raise Refusal(finding("io-error", path, 1, f"{cause} Include it, or exclude them too."))
    for document in legacy:
        broader = Lineage.file_run_by(staying, stem_of(document.name))
        if broader and broader not in GENERIC_NAMES and document.name not in GENERIC_NAMES:
            message = (
                f"Without this file its devices would run {broader}, which stays, not trail.yaml. "
                f"Rename or include {broader}."
            )
            raise Refusal(replace(document.root.finding("lineage-leak", message), is_firm=True))
    if any(document.name in GENERIC_NAMES for document in legacy):
        return  # the devices without a file of their own are judged by that one
    for name in GENERIC_NAMES:
        other = staying.get(name)
        if isinstance(other, Document) and not is_settings(other):
            message = "This file is not part of the merge, and trail.yaml comes before it."
            ledger.warn(other.root, "fallback-changed", f"{message} Check that this is wanted.")


def _report_entry_settings(
    existing: Document, legacy: Sequence[Upgraded], names: Collection[str], ledger: Ledger
) -> None:
    """Report each setting, such as a locale, that a legacy file's device has in trail.yaml."""
    if existing.name not in GENERIC_NAMES:
        return
    trail = read_for_replay(existing)
    for file in legacy:
        document = file.original
        if document.name in GENERIC_NAMES:
            continue
        gained = set()
        for device in (stem_of(document.name), *trail.devices):
            if Lineage.file_run_by(names, device) == document.name:
                gained.update(trail.list_entry_keys(device, ledger.options.lineage))
        for name in sorted(gained):
            cause = f"This file has no `{name}`, so its devices would take that of {UNIFIED_NAME}."
            way_out = "Give them an entry without it under `devices` there"
            ledger.refuse_unless_accepted(document.root, "config-filled", cause, way_out)


def _build_bundle(
    unit: Conversion,
    emitted: Emitted,
    files: Sequence[Upgraded],
    staying: Collection[str],
    ledger: Ledger,
) -> Conversion:
    unit = replace(unit, devices=emitted.devices or {})
    return build_result(unit, emitted.text, files, ledger, Circumstances(neighbours=staying))
