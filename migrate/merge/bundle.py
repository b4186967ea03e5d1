"""Merge the files of a bundle, or convert one trail that is named for its test."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from migrate.findings import Finding, Refusal
from migrate.ledger import Ledger
from migrate.lineage import ALL, GENERIC_NAMES, stem_of
from migrate.merge.combine import Written, combine
from migrate.merge.keys.roster import Roster
from migrate.merge.merged import Merged
from migrate.merge.text.emit import emit
from migrate.merge.text.remarks import kept
from migrate.model.legacy import LegacyTrail, read_legacy
from migrate.model.platform import trail_platforms
from migrate.pairing.track import Role, Track
from migrate.pairing.trailhead import split_off_trailhead
from migrate.schema import loadable_trail, separable_faults
from migrate.source import Document, Editor


class Emitted(NamedTuple):
    text: str  # with LF line ends
    platforms: tuple[str, ...] = ()  # the keys of a file whose name gives none
    devices: dict[str, str] | None = None  # what each classifier runs, in a few words


def merge_bundle(
    documents: Sequence[Document], remaining: Collection[str], ledger: Ledger
) -> Emitted:
    """Merge a bundle into the text of a new trail.yaml.

    `documents` are legacy files of one directory, where the files in `remaining` stay.
    """
    tracks, generic = read_tracks(documents, ledger)
    if not tracks:
        return _alone(generic[0].trail, generic[1:], ledger)
    roster = Roster.of(tracks, ledger.options, remaining=remaining)
    merged = combine(roster, generic, Written(), ledger)
    ledger.close()
    return Emitted(emit(merged, ledger.options), devices=summary(merged, ledger))


def convert_named(document: Document, ledger: Ledger) -> Emitted:
    return _alone(read_source(document, ledger, binding=True), [], ledger)


def read_tracks(
    documents: Sequence[Document], ledger: Ledger, hidden: bool = False
) -> tuple[list[Track], list[Track]]:
    """The device files by name, and the generic files in the order that a device tries them."""
    files = _read_all(documents, ledger, hidden)
    tracks = [
        _track(files[name], "device", (stem_of(name),))
        for name in sorted(files)
        if name not in GENERIC_NAMES
    ]
    generic: list[Track] = []
    for name in filter(files.__contains__, GENERIC_NAMES):
        if generic or hidden:
            generic.append(_track(files[name], "hidden", ()))
        else:
            generic.append(_track(files[name], "fallback", _beside(files[name], tracks, ledger)))
    return tracks, generic


def read_source(document: Document, ledger: Ledger, *, binding: bool) -> LegacyTrail:
    """Read a legacy trail for a merge.

    Raises Refusal for a bad value. In a file that is not `binding`, it becomes a comment.
    """
    if faults := {} if binding else separable_faults(document):
        editor = Editor(document)
        for node, cause in faults.items():
            # It keeps its number of lines, so that findings below it name the right ones.
            first, *others = node.text().split("\n")
            lines = kept([(document.name, first)])
            lines += (f"#   {line.removeprefix('  ')}".rstrip() for line in others)
            editor.replace(node, "\n".join(node.comments if ledger.options.drop_unused else lines))
            message = f"This kept the file from loading, so it is {ledger.fate}. {cause}"
            ledger.warn(node, "kept-as-comment", message)
        document = document.changed(editor.result())
    return read_legacy(loadable_trail(document))


def summary(merged: Merged, ledger: Ledger) -> dict[str, str]:
    lineage, said = ledger.options.lineage, {}
    for track in merged.roster.tracks:
        for device in track.keys:
            bodies = [lineage.resolve(row.bodies, device) for row in merged.rows]
            counts = {
                "recorded": sum(1 for body in bodies if body and body.value),
                "by LLM": bodies.count(None),
                "empty": sum(1 for body in bodies if body and not body.value),
            }
            words = ", ".join(f"{count} {state}" for state, count in counts.items() if count)
            said[device] = "skipped" if lineage.winner(merged.skips, device) else words
    return said


def _read_all(
    documents: Sequence[Document], ledger: Ledger, hidden: bool
) -> dict[str, LegacyTrail]:
    """Read each legacy file, by name.

    Raises Refusal with the faults of every file that the result must run as.
    """
    names = {document.name for document in documents}
    binding = names.difference(GENERIC_NAMES)
    if not (binding or hidden):
        binding = {next(filter(names.__contains__, GENERIC_NAMES))}
    files: dict[str, LegacyTrail] = {}
    faults: list[Finding] = []
    for document in documents:
        try:
            files[document.name] = read_source(document, ledger, binding=document.name in binding)
        except Refusal as refusal:
            faults += refusal.findings
    if faults:
        raise Refusal(*faults)
    return files


def _track(trail: LegacyTrail, role: Role, keys: tuple[str, ...]) -> Track:
    track = Track(trail, role, keys)
    split_off_trailhead(track)
    return track


def _alone(trail: LegacyTrail, hidden: Sequence[Track], ledger: Ledger) -> Emitted:
    """Convert a generic file that has no device's file beside it.

    It is the trail, for whatever platform it shows to be for.
    """
    options = ledger.options
    recorded = next((step.node for step in trail.steps if step.recording), None)
    keyed = [trail.config[name] for name in ("driver", "skip") if trail.setting(name)]
    keys: tuple[str, ...] = ()
    if needy := recorded or next(iter(keyed), None):
        keys = _platforms(trail, ledger) or ((ALL,) if options.release.all_key else ())
        if not keys:
            what = "these tools go" if recorded else f"`{needy.key}` goes"
            raise needy.refusal(
                "no-platform",
                f"Nothing says which platform {what} under. Add `platform:` to the file's config, "
                "or pass --platform.",
            )
    elif options.release.device_mappings and trail.setting("platform"):
        keys = _platforms(trail, ledger, guess=False)
    track = _track(trail, "device", keys)
    roster = Roster([track], dict.fromkeys(keys, track), [])
    merged = combine(roster, hidden, Written(), ledger)
    ledger.close()
    return Emitted(emit(merged, options), keys, summary(merged, ledger))


def _beside(trail: LegacyTrail, tracks: Sequence[Track], ledger: Ledger) -> tuple[str, ...]:
    """The fallback's own platform, else the device files' if they have just one."""
    if not tracks:
        return ()
    options = ledger.options
    theirs = {options.lineage.platform(track.keys[0]) for track in tracks}
    sole = theirs.pop() if len(theirs) == 1 else None
    needs_one = any(step.recording for step in trail.steps) or any(
        map(trail.setting, ("platform", "driver", "skip"))
    )
    if not needs_one:
        return ()
    last_resort = sole or options.platform
    return _platforms(trail, ledger, guess=False) or ((last_resort,) if last_resort else ())


def _platforms(trail: LegacyTrail, ledger: Ledger, guess: bool = True) -> tuple[str, ...]:
    """The classifiers that the trail belongs under. Without `guess`, `--platform` is left out."""
    options = ledger.options if guess else replace(ledger.options, platform=None)
    return tuple(trail_platforms(trail, options))
