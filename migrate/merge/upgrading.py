"""The steps around the merge of a unit that has calls: upgrade them, prove, say what stays dead.

The merge reads upgraded texts. The proof and every finding are about the files as they were.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from migrate.conversion import Conversion, Options
from migrate.findings import Finding, Refusal
from migrate.ledger import Ledger
from migrate.merge.origins import Origins
from migrate.merge.places import placed
from migrate.merge.proving import Check, read_back, writes_of
from migrate.model.legacy import is_legacy
from migrate.proof import check_trail
from migrate.schema.verdicts import unmet_needs
from migrate.source import Document
from migrate.upgrade import dead, retired
from migrate.upgrade.document import Upgraded, upgraded


@contextmanager
def in_users_lines(files: Sequence[Upgraded], ledger: Ledger) -> Iterator[None]:
    """Give each finding that is made in the block its line in the user's file.

    The block reads the upgraded texts, whose lines may differ.
    """
    changed = {file.original.path: file for file in files if file.edits}

    def moved(findings: Iterable[Finding]) -> list[Finding]:
        return [
            replace(f, line=changed[f.path].original_line(f.line)) if f.path in changed else f
            for f in findings
        ]

    known = len(ledger.findings)
    try:
        yield
    except Refusal as refusal:
        raise Refusal(*moved(refusal.findings)) from None
    ledger.findings[known:] = moved(ledger.findings[known:])


def written(
    unit: Conversion,
    text: str,
    files: Sequence[Upgraded],
    check: Check,
    ledger: Ledger,
    side_effects: Check = lambda _: [],
) -> Conversion:
    """The unit with its proven result. `side_effects` gives the warnings about that."""
    options, sources = ledger.options, [file.original for file in files]
    merged = read_back(unit.path, text, sources, options)
    # Only now have the calls of a file for several platforms a key, and so a driver.
    is_current = all(file.is_current for file in files)
    last = Upgraded(merged, merged) if is_current else upgraded(merged, options)
    result, origins = last.document, Origins(files, options)
    if last.edits and any(waiver.step is not None for waiver in ledger.waivers):
        check = partial(_in_two_steps, check, last.original, options)
    writes = writes_of(result, sources, check, options)
    upgrades = [upgrade for file in files for upgrade in file.upgrades]
    upgrades += origins.of_upgrades(last.upgrades)
    ledger.findings += retired.findings_of(upgrades, result)
    ledger.findings += side_effects(result)
    later = _report_dead(result, origins, ledger)
    ledger.findings[:] = placed(ledger.findings, sources, [result], options.lineage)
    return replace(unit, writes=writes, later=later)


def left_alone(unit: Conversion, file: Upgraded, ledger: Ledger) -> Conversion:
    """The unit of a file with nothing to convert, which may still not run."""
    return replace(unit, later=_report_dead(file.original, Origins([file], ledger.options), ledger))


def _in_two_steps(
    check: Check, merged: Document, options: Options, result: Document
) -> list[Finding]:
    """Check the merge, and then its upgrade.

    A waiver covers a recording that a device inherits, and an upgrade may make that its own.
    """
    return check(merged) or check_trail([merged], result, bundle=False, options=options)


def _report_dead(result: Document, origins: Origins, ledger: Ledger) -> int:
    """Warn of what the target would not run. Returns how much more the newest release would not."""
    options = ledger.options
    problems, later = dead.find_problems(result, options)
    found = origins.of_problems(result, [p for p in problems if p.code == "will-not-run"])
    # Of legacy trails alone, the merge makes only what the target has.
    if others := [file.original for file in origins.files if not is_legacy(file.original)]:
        forms = unmet_needs(result, options)
        later += dead.later_forms(result, options, len(forms))
        if lacking := {need for need, _ in forms}:
            had = [pair for other in others for pair in unmet_needs(other, options)]
            found += [f for need, f in had if need in lacking]
            found += [f for need, f in forms if need not in dict(had)]
    ledger.findings += (replace(finding, severity="warning") for finding in found)
    return later
