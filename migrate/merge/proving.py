"""The steps that every kind of unit shares: catch a refusal or a crash, and prove the result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from migrate.conversion import Conversion, Kind, Options, OptionsFor
from migrate.findings import Finding, Refusal
from migrate.ledger import Ledger
from migrate.merge.failure import internal_failure
from migrate.merge.unused import drop_unused
from migrate.proof import Circumstances, Judgement, judge
from migrate.schema import load_failures, own_faults
from migrate.source import Document, explicit_key, read_text


def convert_unit(
    kind: Kind,
    path: str,
    sources: Sequence[str],
    options_for: OptionsFor,
    convert: Callable[[Conversion, Ledger], Conversion],
) -> list[Conversion]:
    """Call `convert` on a new unit, and return a list of the result, which may be a refusal.

    The list is empty if there is nothing to change or to report.
    """
    options = options_for(sources[0])
    for other in (path, *sources[1:]):  # `--accept CODE:GLOB` may name any file of the unit
        accept = options_for(other).accept
        if not accept <= options.accept:
            options = replace(options, accept=options.accept | accept)
    ledger = Ledger(options)
    unit = Conversion(kind, path, tuple(sources))
    try:
        done = convert(unit, ledger)
    except Refusal as refusal:
        return [replace(unit, findings=tuple(sorted(set(refusal.findings))))]
    except Exception as error:
        return [internal_failure(kind, sources, error)]
    if not (done.writes or done.deletes or done.later or ledger.findings):
        return []
    return [replace(done, findings=tuple(sorted(set(ledger.findings))))]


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
        if faults := own_faults(sources, result, options):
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
        if key := explicit_key(source.root):
            cause = "A key written with `?` cannot be moved. Write `name: value`, and run again."
            findings.append(key.finding("invalid-yaml", cause))
    if findings:
        return Refusal(*findings)
    way_out = "Nothing was written: convert this one by hand, and please report it."
    for found in failures:
        message = f"{found.message} {way_out}"
        findings.append(replace(found, severity="error", message=message, result=None))
    return Refusal(*findings)
