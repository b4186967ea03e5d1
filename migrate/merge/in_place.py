"""Bring one trail of any format up to date, under its own name."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from migrate.conversion import Conversion
from migrate.ledger import Ledger
from migrate.merge import early
from migrate.merge.proving import build_result
from migrate.merge.upgrading import leave_alone, use_original_lines
from migrate.model.reader import read_trail
from migrate.model.trail import is_legacy, is_outdated
from migrate.proof import Circumstances
from migrate.upgrade.document import Upgraded


def convert_in_place(file: Upgraded, unit: Conversion, ledger: Ledger) -> Conversion:
    """Return the unit with the file's new text, if it gets one. Raises Refusal."""
    document = file.document
    text = document.text
    devices: Mapping[str, str] = {}
    with use_original_lines([file], ledger):
        if is_legacy(document):
            from migrate.merge.bundle import convert_named  # a unified file needs no merge

            emitted = convert_named(document, ledger)
            text = emitted.text
            devices = emitted.devices or {}
        elif is_outdated(document, ledger.options.release):
            updated = early.update(document, ledger)
            early.check_declared(document, updated, ledger)
            ledger.close()
            text = updated.trail.document.text
        else:
            read_trail(document)  # a mapping that is no trail is reported, not passed over
    if text == file.original.text:
        return leave_alone(unit, file, ledger)
    circumstances = Circumstances(by_path=True, first_serves_all=True)
    return build_result(replace(unit, devices=devices), text, [file], ledger, circumstances)
