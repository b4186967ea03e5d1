"""Findings on whether a file loads: on any release, on the target, and as a conversion's result."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from migrate.conversion import Options, kind_of
from migrate.findings import Finding, finding
from migrate.releases import RELEASES, Release, judges
from migrate.schema.edges import KEYED_BODIES
from migrate.schema.files import faults_of, flaws, invalid, oversize
from migrate.schema.schema import Need
from migrate.schema.walker import Faults, advice_for
from migrate.source import Document
from migrate.source.data import Place, node_at

# With no target named, the format that Trailblaze adopted and never shipped counts as a release.
_ADOPTED = replace(RELEASES[0], keyed_bodies=True)


def rejections(document: Document, *, as_source: bool = False) -> list[Finding]:
    """Why no release loads the file. A source is judged as the format that it is in."""
    found = [*flaws(document), *invalid(document, faults_of(document, as_source=as_source))]
    if size := oversize(document):
        found.append(finding("too-large", document.path, 1, f"The file has {size}. Split it."))
    return found


def unsupported(document: Document, options: Options) -> list[Finding]:
    """A `will-not-run` finding for each part of the file's form that the target lacks."""
    return [found for _, found in unmet_needs(document, options)]


def unmet_needs(document: Document, options: Options) -> list[tuple[Need, Finding]]:
    """The findings of `unsupported`, each after what it asks of the release."""
    needs = _unmet(faults_of(document, as_source=True), options)
    return [
        (need, _will_not_run(document, place, need, options))
        for place, need in needs
        if need.otherwise != "ignored"
    ]


def ignored_keys(document: Document, options: Options) -> list[Finding]:
    """An `ignored-key` finding for each key that the target passes over."""
    faults = faults_of(document)
    messages = {
        place: f"Trailblaze ignores `{place[-1]}` here. {advice_for(str(place[-1]), shape)}"
        for place, shape in faults.ignored
    }
    for place, need in _unmet(faults, options):
        messages.pop(place, None)
        if need.otherwise == "ignored":
            messages[place] = f"{_lacking(need, options)} {need.way_out}."
    return [node_at(document, at).finding("ignored-key", said) for at, said in messages.items()]


def load_failures(before: Sequence[Document], after: Document, options: Options) -> list[Finding]:
    """Why the target would not load a result of `before`."""
    faults = faults_of(after)
    needs = _binding(before, after, faults, options)
    causes = [
        *invalid(after, faults),
        *(_will_not_run(after, place, need, options) for place, need in needs),
        *flaws(after),
    ]
    if size := oversize(after):
        causes.append(after.root.finding("too-large", f"It has {size}. Split it."))
    lead = "Trailblaze would not load the result."
    return [replace(f, code="verify-failed", message=f"{lead} {f.message}") for f in causes]


def own_faults(before: Sequence[Document], after: Document, options: Options) -> list[Finding]:
    """Those `load_failures` that the sources' author can mend, each at its line in a source."""
    faults = faults_of(after)
    keys = {_nearest_key(place) for place, _ in faults.rejected}
    needs = {need for _, need in _binding(before, after, faults, options)}
    found: list[Finding] = []
    for source in (source for source in before if isinstance(source.data, dict)):
        own = faults_of(source, as_source=True)
        own.rejected[:] = [fault for fault in own.rejected if _nearest_key(fault[0]) in keys]
        found += invalid(source, own)
        found += [_will_not_run(source, at, n, options) for at, n in own.needs if n in needs]
        found += flaws(source, only_tags=True)
    if size := oversize(after):
        message = f"The converted file would have {size}. Split the test into shorter ones."
        found.append(finding("too-large", before[0].path, 1, message))
    return found


def _judges(options: Options) -> Iterable[Release]:
    return judges(options.target) if options.target else (_ADOPTED, *judges(None))


def _unmet(faults: Faults, options: Options) -> Iterator[tuple[Place, Need]]:
    """The file's needs that the target does not meet, each with its place.

    With no target named, only a release that has all else of the file can meet a need.
    """
    if faults.needs:
        firm = {need for _, need in faults.needs if need.otherwise == "refused"}
        best = min(_judges(options), key=lambda r: sum(not need.is_met(r) for need in firm))
        for place, need in faults.needs:
            if not any(map(need.is_met, [best] if need in firm else _judges(options))):
                yield place, need


def _binding(
    before: Sequence[Document], after: Document, faults: Faults, options: Options
) -> list[tuple[Place, Need]]:
    """The needs that stop a result. An edge serves only itself, so it may keep what it had."""
    needs = [(at, n) for at, n in _unmet(faults, options) if _is_error(n, options)]
    if needs and kind_of(after.name) in ("shortcuts", "trailheads"):
        had = {need for source in before for _, need in faults_of(source).needs}
        return [(place, need) for place, need in needs if need not in had]
    return needs


def _is_error(need: Need, options: Options) -> bool:
    return need.otherwise == "refused" and not (need is KEYED_BODIES and options.keyed_bodies)


def _will_not_run(document: Document, place: Place, need: Need, options: Options) -> Finding:
    message = f"{_lacking(need, options)} {need.way_out}."
    found = node_at(document, place).finding("will-not-run", message)
    return found if _is_error(need, options) else replace(found, severity="warning")


def _lacking(need: Need, options: Options) -> str:
    return " ".join(filter(None, ("Trailblaze", options.target, need.lack))) + "."


def _nearest_key(place: Place) -> str | None:
    """A conversion may move a value, but keeps its key."""
    return next((part for part in reversed(place) if isinstance(part, str)), None)
