"""Whether `trail.yaml` already holds all of a legacy file, as after a run that was killed."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.findings import ACCEPTABLE
from migrate.ledger import Ledger
from migrate.lineage import GENERIC_NAMES, Lineage, stem_of
from migrate.merge.bundle import read_source
from migrate.merge.config import has_value, parts_of, required_args, setting_value
from migrate.merge.unused import is_kept
from migrate.model.trail import RUN_SETTINGS, Trail
from migrate.proof import Circumstances, judge
from migrate.proof.comments import lost_comments
from migrate.proof.survival import lost_values
from migrate.proof.upgrades import is_upgraded_among
from migrate.schema import load_failures
from migrate.source import Document, Node
from migrate.upgrade.document import Upgraded


def held_names(
    files: Sequence[Upgraded], trail: Trail, names: Collection[str], ledger: Ledger
) -> list[str]:
    """The names of the `files` that need no merging.

    What `--accept` permits depends on the steps and keys as they are. So if some file changes
    those, a file that is held only by that excuse is merged too.
    """
    trial = Ledger(ledger.options)
    held = [file for file in files if is_held(file, trail, names, trial)]
    if len(held) < len(files) and ledger.options.accept:
        trial = Ledger(replace(ledger.options, accept=frozenset()))
        held = [file for file in held if is_held(file, trail, names, trial)]
    ledger.findings += trial.findings
    return [file.original.name for file in held]


def is_held(file: Upgraded, trail: Trail, names: Collection[str], ledger: Ledger) -> bool:
    """Whether the trail holds a legacy file already.

    If so, its every comment and value is there, and its devices would run what they ran.
    `names` are all the trail files of the directory.
    """
    document, result, options = file.original, trail.document, ledger.options
    legacy = _read(document, options)
    if load_failures([result], result, options):
        return False
    if lost_comments([document], result) or lost_values([document], result):
        return False
    # What a run made a comment of is spelled as that run left it: upgraded, or not.
    if not _is_placed_or_kept(legacy, trail, options) and not (
        file.edits and _is_placed_or_kept(_read(file.document, options), trail, options)
    ):
        return False
    if document.name in GENERIC_NAMES:  # trail.yaml hides it, so it has no devices
        return True

    filled = Ledger(options)
    for name in RUN_SETTINGS:
        if _is_filled(name, legacy, trail):
            message = f"This file has no `{name}`, so its devices take that of {result.name}."
            filled.warn(document.root, "config-filled", f"{message} Check that it suits them.")
    # The run that merged this file may have reported any of the accepted codes about it.
    accepted = options.accept.intersection(ACCEPTABLE)
    reported = filled.findings + [document.root.finding(code, "") for code in accepted]
    # The files that its devices would fall back on are merged too, so they do not count.
    narrower = set(names).difference(Lineage.file_names(stem_of(document.name)))
    circumstances = Circumstances(neighbours=narrower, reported=reported)
    # That run may also have upgraded the calls, whatever this one is told.
    judgement = judge([document, result], [result], replace(options, upgrade=True), circumstances)
    if any(found.severity == "error" for found in judgement.findings):
        return False
    for found in judgement.findings:
        if found.code in accepted:
            ledger.findings.append(replace(found, accepted=True))
    ledger.findings += filled.findings
    return True


def _read(document: Document, options: Options) -> Trail:
    return read_source(document, Ledger(options), binding=document.name not in GENERIC_NAMES)


def _is_placed_or_kept(legacy: Trail, trail: Trail, options: Options) -> bool:
    unplaced = (*_unplaced_config(legacy, trail), *_unplaced_steps(legacy, trail, options))
    return all(is_kept(node, legacy.document.name, trail.document.text) for node in unplaced)


def _unplaced_config(legacy: Trail, trail: Trail) -> Iterator[Node]:
    """The legacy file's config values that the trail lacks.

    The same word under another key, or in a comment of some other sense, is not the value.
    """
    keyed = {"driver": trail.drivers.values(), "skip": map(setting_value, trail.skips.values())}
    united = [trail.config[name] for name in ("tags", "metadata") if name in trail.config]
    parts = [(key, part.data) for node in united for key, part in parts_of(node)]
    for name, node in legacy.config.items():
        if name == "platform" or not has_value(node):
            continue
        if name in ("tags", "metadata", "source"):
            yield from (part for key, part in parts_of(node) if (key, part.data) not in parts)
        elif name in keyed:
            yield from () if setting_value(node) in keyed[name] else (node,)
        elif name not in trail.config or setting_value(trail.config[name]) != setting_value(node):
            yield node


def _unplaced_steps(legacy: Trail, trail: Trail, options: Options) -> Iterator[Node]:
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
        if step.recording:
            recorded = zip(step.recording.calls, step.recording.items, strict=True)
            for call, item in recorded:
                if repr(call) in spelled or call in calls:
                    continue
                if not is_upgraded_among(call, calls, options):
                    yield item.children[0]


def _is_filled(name: str, legacy: Trail, trail: Trail) -> bool:
    own, given = legacy.config.get(name), trail.config.get(name)
    if given is None or not has_value(given) or (own and has_value(own)):
        return False
    return name != "args" or not required_args(given)
