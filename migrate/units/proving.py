"""What converting any kind of file shares: read it, prove the result, catch a refusal."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from migrate.conversion import Conversion, Kind, Options, OptionsFor
from migrate.findings import Finding, Refusal
from migrate.ledger import Ledger
from migrate.merge.text.unused import without_unused
from migrate.model.loading import load_failures, own_faults
from migrate.source import Document, read_text
from migrate.units.places import placed
from migrate.verify import losses


def attempt(
    kind: Kind,
    path: str,
    sources: Sequence[str],
    options_for: OptionsFor,
    convert: Callable[[Conversion, Ledger], Conversion | None],
) -> list[Conversion]:
    """The unit as `convert` completes it, or as refused; nothing if it has nothing to migrate."""
    options = options_for(sources[0])
    accept = options.accept.union(*(options_for(other).accept for other in (path, *sources[1:])))
    ledger = Ledger(options if accept == options.accept else replace(options, accept=accept))
    unit = Conversion(kind, path, tuple(sources))
    try:
        done = convert(unit, ledger)
    except Refusal as refusal:
        return [replace(unit, findings=tuple(sorted(set(refusal.findings))))]
    findings = tuple(sorted(set(ledger.findings)))
    return [replace(done, findings=findings)] if done else []


def proved(
    path: str,
    text: str,
    sources: Sequence[Document],
    check: Callable[[Document], list[Finding]],
    options: Options,
    ledger: Ledger | None = None,
) -> dict[str, str]:
    """The file to write, with its first source's line ends, once its very text has passed."""
    if options.drop_unused:
        text = without_unused(path, text, sources)
    saved = sources[0].saved(text)
    try:
        result = read_text(path, saved)
    except Refusal as refusal:
        cause = f"The converted text could not be read back ({refusal.findings[0].message})"
        failures = [sources[0].root.finding("verify-failed", cause)]
    else:
        failures = load_failures(sources, result, options)
        if failures and (own := own_faults(sources, result, options)):
            raise Refusal(*own)
        failures = failures or check(result)
        failures += losses(sources, result)
    if failures:
        way_out = "Nothing was written: convert this one by hand, and please report it."
        raise Refusal(
            *(
                replace(f, code="verify-failed", severity="error", message=f"{f.message} {way_out}")
                for f in failures
            )
        )
    if ledger:
        ledger.findings[:] = placed(ledger.findings, sources, [result], options.lineage)
    return {path: saved}
