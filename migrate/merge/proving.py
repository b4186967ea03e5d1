"""What converting any kind of file shares: prove the result, and catch a refusal or a failure."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from migrate.conversion import Conversion, Kind, Options, OptionsFor
from migrate.findings import Finding, Refusal
from migrate.ledger import Ledger
from migrate.merge.failure import internal_failure
from migrate.merge.text.unused import without_unused
from migrate.proof import losses
from migrate.schema import load_failures, own_faults
from migrate.source import Document, read_text
from migrate.source.layout import explicit_key

Check = Callable[[Document], list[Finding]]


def attempt(
    kind: Kind,
    path: str,
    sources: Sequence[str],
    options_for: OptionsFor,
    convert: Callable[[Conversion, Ledger], Conversion],
) -> list[Conversion]:
    """The unit as `convert` completes it, or as refused; nothing if there is nothing to say."""
    options = options_for(sources[0])
    accept = options.accept.union(*(options_for(other).accept for other in (path, *sources[1:])))
    ledger = Ledger(options if accept == options.accept else replace(options, accept=accept))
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


def proved(
    path: str, text: str, sources: Sequence[Document], check: Check, options: Options
) -> dict[str, str]:
    """The file to write, with its first source's line ends, once its very text has passed."""
    return writes_of(read_back(path, text, sources, options), sources, check, options)


def read_back(path: str, text: str, sources: Sequence[Document], options: Options) -> Document:
    """The emitted text as a file. Raises Refusal if it is not one."""
    if options.drop_unused:
        text = without_unused(path, text, sources)
    try:
        return read_text(path, sources[0].saved(text))
    except Refusal as refusal:
        cause = f"The converted text could not be read back ({refusal.findings[0].message})"
        raise _failed([sources[0].root.finding("verify-failed", cause)], sources) from None


def writes_of(
    result: Document, sources: Sequence[Document], check: Check, options: Options
) -> dict[str, str]:
    """The result's text to write, by its path.

    Raises Refusal unless the result loads, passes `check` and has every comment.
    """
    failures = load_failures(sources, result, options)
    if failures and (own := own_faults(sources, result, options)):
        raise Refusal(*own)
    if failures := [*(failures or check(result)), *losses(sources, result)]:
        raise _failed(failures, sources)
    return {result.path: sources[0].saved(result.text)}


def _failed(failures: Sequence[Finding], sources: Sequence[Document]) -> Refusal:
    """The refusal of a result that failed. It names a cause that the user can remove, if any."""
    if keys := list(filter(None, (explicit_key(source.root) for source in sources))):
        cause = "A key written with `?` cannot be moved. Write `name: value`, and run again."
        return Refusal(*(key.finding("invalid-yaml", cause) for key in keys))
    way_out = "Nothing was written: convert this one by hand, and please report it."
    return Refusal(
        *(
            replace(
                found,
                code="verify-failed",
                severity="error",
                message=f"{found.message} {way_out}",
                result=None,
            )
            for found in failures
        )
    )
