"""Finish a merged trail or edge: read its text back, upgrade its calls, and prove it.

The merge reads upgraded texts. The proof is about the files as they were.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from migrate.conversion import Conversion, Options, ParsedFiles
from migrate.findings import Finding, Refusal
from migrate.ledger import Ledger
from migrate.merge.unused import drop_unused
from migrate.merge.upgrading import refuse_spread_rejections, report_unrunnable, trace_calls
from migrate.proof import Circumstances, Judgement, judge
from migrate.proof.places import place_findings
from migrate.schema import find_source_faults, load_failures
from migrate.source import Document, find_explicit_key, node_at, read_text
from migrate.upgrade.document import Upgrade, Upgraded, report_upgrades, upgrade_file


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
        final = upgrade_file(merged, options)
    result = final.document
    circumstances = replace(circumstances, reported=ledger.findings)
    proof_options = options
    if not options.upgrade:  # an earlier run may have merged and upgraded one of the sources
        proof_options = replace(options, upgrade=True)
    judgement = prove(sources, result, proof_options, circumstances)
    # The merge does not work out what the devices without a file will run; the judge does.
    for found in judgement.findings:
        if found.code == "fallback-changed":
            ledger.findings.append(found)

    upgrades: list[Upgrade] = []
    for file in files:
        upgrades += file.upgrades
    upgrades += _trace_upgrades(final, files, options)
    ledger.findings += report_upgrades(upgrades, result)
    later = report_unrunnable(result, files, ledger)
    has_unrunnable = any(found.code == "will-not-run" for found in ledger.findings)
    if unit.kind == "trails" and has_unrunnable:
        refuse_spread_rejections(files, result, options)
    ledger.findings[:] = place_findings(ledger.findings, sources, [result], options.lineage)
    if unit.kind == "trails" and options.wants_outline:
        unit = replace(unit, parsed=ParsedFiles(sources, result, circumstances.neighbours))
    return replace(unit, writes={result.path: sources[0].saved(result.text)}, later=later)


def read_back(path: str, text: str, sources: Sequence[Document], options: Options) -> Document:
    """Parse the emitted text as it will be saved. Raises Refusal if it is not YAML."""
    if options.drop_unused:
        text = drop_unused(path, text, sources)
    try:
        return read_text(path, sources[0].saved(text))
    except Refusal as refusal:
        cause = f"The converted text could not be read back ({refusal.findings[0].message})"
        raise _refuse_result([sources[0].root.finding("verify-failed", cause)], sources) from None


def prove(
    sources: Sequence[Document], result: Document, options: Options, circumstances: Circumstances
) -> Judgement:
    """Return the judgement of a result. Raises Refusal unless it loads and the judge passes it."""
    if failures := load_failures(sources, result, options):
        # What was wrong in the sources already is the user's to mend. Anything else is our fault.
        if faults := find_source_faults(sources, result, options):
            raise Refusal(*faults)
        raise _refuse_result(failures, sources)
    judgement = judge(sources, [result], options, circumstances)
    if judgement.failures:
        raise _refuse_result(judgement.failures, sources)
    return judgement


def _refuse_result(failures: Sequence[Finding], sources: Sequence[Document]) -> Refusal:
    """Return the refusal of a result that failed, with a cause that the user can remove, if any."""
    findings = []
    for source in sources:
        if key := find_explicit_key(source.root):
            cause = "A key written with `?` cannot be moved. Write `name: value`, and run again."
            findings.append(key.finding("invalid-yaml", cause))
    if findings:
        return Refusal(*findings)
    way_out = "Nothing was written: convert this one by hand, and please report it."
    for found in failures:
        message = f"{found.message} {way_out}"
        findings.append(replace(found, severity="error", message=message, result=None))
    return Refusal(*findings)


def _trace_upgrades(final: Upgraded, files: Sequence[Upgraded], options: Options) -> list[Upgrade]:
    """Return the upgrades that were made in the merged text, as if made in the user's files."""
    if not final.upgrades:
        return []
    origins = defaultdict(list)
    for origin in trace_calls(files, final.original, options):
        origins[origin.new_place].append(origin)
    upgrades = []
    for upgrade in final.upgrades:
        if upgrade.site is None:  # a key of the header, which its file's own upgrade reports
            continue
        call_origins = origins[upgrade.site.place[:-1]]
        for origin in call_origins:
            node = node_at(origin.file.original, (*origin.place, upgrade.site.tool))
            upgrades.append(upgrade._replace(node=node))
        if not call_origins:
            upgrades.append(upgrade)
    return upgrades
