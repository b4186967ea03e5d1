"""The steps around the merge of a unit that has calls: upgrade them, prove, say what stays dead.

The merge reads upgraded texts. The proof and every finding are about the files as they were.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from migrate.conversion import Conversion
from migrate.findings import Finding, Refusal
from migrate.ledger import Ledger
from migrate.merge.origins import Origins
from migrate.merge.places import placed
from migrate.merge.proving import prove, read_back
from migrate.model.trail import is_legacy
from migrate.proof import Circumstances
from migrate.schema.verdicts import unmet_needs
from migrate.source import Document
from migrate.upgrade import dead, retired
from migrate.upgrade.document import Upgraded, upgraded


@contextmanager
def in_users_lines(files: Sequence[Upgraded], ledger: Ledger) -> Iterator[None]:
    """Give each finding that is made in the block its line in the user's file.

    The block reads the upgraded texts, whose lines may differ.
    """
    known = len(ledger.findings)
    try:
        yield
    except Refusal as refusal:
        raise Refusal(*_with_original_lines(refusal.findings, files)) from None
    ledger.findings[known:] = _with_original_lines(ledger.findings[known:], files)


def build_result(
    unit: Conversion,
    text: str,
    files: Sequence[Upgraded],
    ledger: Ledger,
    circumstances: Circumstances,
) -> Conversion:
    """Return the unit with its merged text, upgraded and proven. Raises Refusal."""
    options = ledger.options
    sources = [file.original for file in files]
    merged = read_back(unit.path, text, sources, options)
    if all(file.is_current for file in files):
        final = Upgraded(merged, merged)
    else:
        # Only now have the calls of a file for several platforms a key, and so a driver.
        final = upgraded(merged, options)
    result = final.document
    judgement = prove(sources, result, options, replace(circumstances, reported=ledger.findings))
    # The merge does not work out what the devices without a file will run; the judge does.
    ledger.findings += [found for found in judgement.findings if found.code == "fallback-changed"]

    origins = Origins(files, options)
    upgrades = [upgrade for file in files for upgrade in file.upgrades]
    upgrades += origins.of_upgrades(final.upgrades)
    ledger.findings += retired.findings_of(upgrades, result)
    later = _report_dead(result, origins, ledger)
    ledger.findings[:] = placed(ledger.findings, sources, [result], options.lineage)
    return replace(unit, writes={result.path: sources[0].saved(result.text)}, later=later)


def leave_alone(unit: Conversion, file: Upgraded, ledger: Ledger) -> Conversion:
    """Return the unit of a file with nothing to convert, which may still not run."""
    return replace(unit, later=_report_dead(file.original, Origins([file], ledger.options), ledger))


def _with_original_lines(findings: Iterable[Finding], files: Sequence[Upgraded]) -> list[Finding]:
    edited = {file.original.path: file for file in files if file.edits}
    moved = []
    for found in findings:
        if found.path in edited:
            moved.append(replace(found, line=edited[found.path].original_line(found.line)))
        else:
            moved.append(found)
    return moved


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
