"""Tell whether `trail.yaml` already holds all of a legacy file, as after a run that was killed."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.findings import ACCEPTABLE
from migrate.ledger import Ledger
from migrate.lineage import GENERIC_NAMES, Lineage, stem_of
from migrate.merge.bundle import read_source
from migrate.merge.config import has_value, parts_of, setting_value
from migrate.merge.unused import is_kept
from migrate.model.pack import rewrite_pack_paths
from migrate.model.reader import read_trail
from migrate.model.trail import Trail
from migrate.proof import Circumstances, judge
from migrate.proof.comments import find_lost_comments
from migrate.proof.survival import find_lost_values
from migrate.proof.upgrades import is_upgraded_among
from migrate.schema import load_failures
from migrate.source import Document, Node
from migrate.upgrade.document import Upgraded

_UNITED = ("tags", "metadata", "source")  # the settings whose parts a merge collects from all files


def find_merged_names(
    files: Sequence[Upgraded], trail: Trail, names: Collection[str], ledger: Ledger
) -> list[str]:
    """Return the names of the `files` that need no merging. `names` are all of the directory's.

    A file may count as merged only because `--accept` excuses a difference. That excuse holds for
    the trail as it is, so if another file will change the trail, the file is merged again too.
    """
    trial = Ledger(ledger.options)
    merged = [file for file in files if _is_merged(file, trail, names, trial)]
    if len(merged) < len(files) and ledger.options.accept:
        trial = Ledger(replace(ledger.options, accept=frozenset()))
        merged = [file for file in merged if _is_merged(file, trail, names, trial)]
    ledger.findings += trial.findings
    return [file.original.name for file in merged]


def _is_merged(file: Upgraded, trail: Trail, names: Collection[str], ledger: Ledger) -> bool:
    """Return whether the trail has all that a legacy file says, and its devices run the same."""
    options = ledger.options
    # A killed run may have written `trailmaps/ID/menu.json` for this file's `packs/ID/menu.json`.
    # The other way round, the legacy file has a fix that the trail lacks.
    if "trailmaps" in trail.document.text and "trailmaps" not in file.original.text:
        trail = read_trail(_move_packs(trail.document, options))
        original = _move_packs(file.original, options)
        file = replace(file, original=original, document=_move_packs(file.document, options))
    result = trail.document
    document = file.original
    legacy = _read(document, options)
    if load_failures([result], result, options):
        return False
    if find_lost_comments([document], result) or find_lost_values([document], result):
        return False
    # The earlier run may have kept a call as a comment before it upgraded it, or after.
    has_every_value = _is_placed_or_kept(legacy, trail, options)
    if not has_every_value and file.edits:
        has_every_value = _is_placed_or_kept(_read(file.document, options), trail, options)
    if not has_every_value:
        return False
    if document.name in GENERIC_NAMES:  # trail.yaml hides it, so it has no devices
        return True
    return _runs_the_same(legacy, trail, names, ledger)


def _runs_the_same(legacy: Trail, trail: Trail, names: Collection[str], ledger: Ledger) -> bool:
    """Return whether the judge passes the file's devices. If so, report what it excused."""
    document = legacy.document
    result = trail.document
    options = ledger.options
    # The run that merged this file may have reported any of the accepted codes about it.
    accepted = options.accept.intersection(ACCEPTABLE)
    device = stem_of(document.name)
    reported = []
    for code in accepted:
        reported.append(replace(document.root.finding(code, ""), devices=(device,)))
    # The files that its devices would fall back on are merged too, so they do not count.
    narrower = set(names).difference(Lineage.file_names(device))
    circumstances = Circumstances(neighbours=narrower, reported=reported)
    # That run may also have upgraded the calls, whatever this one is told.
    judgement = judge([document, result], [result], replace(options, upgrade=True), circumstances)
    if any(found.severity == "error" for found in judgement.findings):
        return False
    for found in judgement.findings:
        if found.code in accepted:
            ledger.findings.append(replace(found, accepted=True))
    return True


def _move_packs(document: Document, options: Options) -> Document:
    """Return the file as it would be if every pack of the work tree were a trailmap."""
    directories = options.known.list_pack_directories()
    return document.with_text(rewrite_pack_paths(document.text, directories))


def _read(document: Document, options: Options) -> Trail:
    return read_source(document, Ledger(options), binding=document.name not in GENERIC_NAMES)


def _is_placed_or_kept(legacy: Trail, trail: Trail, options: Options) -> bool:
    """Return whether each value has its place in the trail, or is a comment that names its file."""
    unplaced = [
        *_find_unplaced_config(legacy, trail),
        *_find_unplaced_steps(legacy, trail, options),
    ]
    return all(is_kept(node, legacy.document.name, trail.document.text) for node in unplaced)


def _find_unplaced_config(legacy: Trail, trail: Trail) -> Iterator[Node]:
    """Yield the legacy file's config values that the trail lacks.

    The same word under another key, or in a comment of some other sense, is not the value.
    """
    united_parts = []
    for name in ("tags", "metadata"):
        if name in trail.config:
            for key, part in parts_of(trail.config[name]):
                united_parts.append((key, part.data))
    for name, node in legacy.config.items():
        if name == "platform" or not has_value(node):
            continue
        if name in _UNITED:
            for key, part in parts_of(node):
                if (key, part.data) not in united_parts:
                    yield part
        elif setting_value(node) not in _list_values(name, trail):
            yield node


def _list_values(name: str, trail: Trail) -> list[object]:
    """Return the values that a unified trail has for a legacy setting, on any device."""
    if name == "driver":
        return list(trail.drivers.values())
    if name == "skip":
        return list(map(setting_value, trail.skips.values()))
    if name in trail.config:
        return [setting_value(trail.config[name])]
    return []


def _find_unplaced_steps(legacy: Trail, trail: Trail, options: Options) -> Iterator[Node]:
    """Yield the texts, budgets, calls and ignored keys of the legacy steps that the trail lacks."""
    texts = {step.text for step in trail.steps}
    budgets = {step.budget for step in trail.steps}
    calls = []
    for step in trail.steps:
        for recording in step.recordings.values():
            calls += recording.calls
    spelled = set(map(repr, calls))  # most calls are found here, without a search of them all
    for step in legacy.steps:
        yield from step.ignored
        if step.wording and step.text not in texts:
            yield step.wording
        if step.retries and step.budget not in budgets:
            yield step.retries
        if not step.recording:
            continue
        for call, item in zip(step.recording.calls, step.recording.items, strict=True):
            is_there = repr(call) in spelled or call in calls
            if not is_there and not is_upgraded_among(call, calls, options):
                yield item.children[0]
