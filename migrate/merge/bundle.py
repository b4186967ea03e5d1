"""Merge a bundle's legacy files into a new trail, or convert a file that is named for its test."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from migrate.conversion import Options
from migrate.findings import Finding, Refusal
from migrate.ledger import Ledger
from migrate.lineage import ALL, GENERIC_NAMES, Lineage, stem_of
from migrate.merge.combine import ExistingBodies, MergedTrail, combine
from migrate.merge.emit import emit_trail
from migrate.merge.roster import Roster, build_roster, find_files_run
from migrate.merge.unused import keep_as_comment
from migrate.model.platform import classifiers_in_name, find_contradiction, trail_platforms
from migrate.model.reader import read_trail
from migrate.model.trail import Trail
from migrate.pairing.track import Role, Track
from migrate.pairing.trailhead import split_off_trailhead
from migrate.phrasing import join_names
from migrate.schema import find_separable_faults, make_loadable
from migrate.source import Document, Editor, Node


class Emitted(NamedTuple):
    """The text of a converted file, before it is proven."""

    text: str  # with LF line ends
    platforms: tuple[str, ...] = ()  # the keys of a file whose name gives none
    devices: dict[str, str] | None = None  # what each classifier runs, in a few words


class BundleTracks(NamedTuple):
    """The legacy files of a bundle."""

    devices: list[Track]  # those named for a device, by name
    generic: list[Track]  # the others, such as blaze.yaml, in the order that a device tries them


def merge_bundle(
    documents: Sequence[Document], staying: Collection[str], ledger: Ledger
) -> Emitted:
    """Merge a bundle into the text of a new trail.yaml. Raises Refusal.

    `documents` are legacy files of one directory, and `staying` the names of its other files.
    """
    tracks, generic = read_tracks(documents, ledger)
    if not tracks:
        return _convert_alone(generic[0].trail, generic[1:], ledger)
    options = ledger.options
    fallback = None
    if generic:
        fallback = generic[0]

    copies = {}  # the devices that get the values of a file that is named for another
    on_fallback = []
    for device, track in find_files_run(tracks, fallback, staying, options).items():
        if track is not fallback:
            copies[device] = track
        elif _is_for_device(track.trail, device, options):
            on_fallback.append(device)
    if on_fallback:
        # They must run what they ran, so their file counts as much as a device's own.
        shared = _make_binding(generic.pop(0), on_fallback, documents, ledger)
        tracks.append(shared)
        for device in shared.keys[1:]:
            copies[device] = shared

    roster = build_roster(tracks, options, staying=staying)
    roster = Roster(tracks, roster.devices | copies, copies.keys())
    return _merge_and_emit(roster, generic, ledger)


def _make_binding(
    fallback: Track, devices: Sequence[str], documents: Sequence[Document], ledger: Ledger
) -> Track:
    """Return the fallback as the file of these devices.

    It is read again, since the first reading may have turned a bad value into a comment.
    """
    documents_by_name = {document.name: document for document in documents}
    trail = read_source(documents_by_name[fallback.name], ledger, binding=True)
    keys = tuple(ledger.options.lineage.broad_first(devices))
    track = _make_track(trail, "fallback", keys)
    track.serves_known = True
    return track


def convert_named(document: Document, ledger: Ledger) -> Emitted:
    """Convert a legacy trail that is named for its test. Raises Refusal."""
    trail = read_source(document, ledger, binding=True)
    _check_platform_in_name(document, ledger.options)
    return _convert_alone(trail, [], ledger)


def _check_platform_in_name(document: Document, options: Options) -> None:
    """Refuse a file such as `login.ios.trail.yaml` that states another platform or its driver."""
    named = classifiers_in_name(document.name, options)
    contradictions = []
    for classifier in named:
        setting = find_contradiction(document, classifier, options)
        if setting is None:
            return  # in `login.ios.web.trail.yaml`, it is enough that one of the two fits
        contradictions.append(setting)
    if contradictions:
        setting = contradictions[0]
        message = (
            f"The file is named for {join_names(named)}, but this `{setting.key}` is another "
            "platform's. Correct it, or rename the file."
        )
        raise Refusal(replace(setting.finding("ambiguous-name", message), is_firm=True))


def _convert_alone(trail: Trail, hidden: Sequence[Track], ledger: Ledger) -> Emitted:
    """Convert a file that is named for no device, and has no device's file beside it."""
    keys = _choose_keys_when_alone(trail, ledger.options)
    track = _make_track(trail, "device", keys)
    roster = Roster([track], dict.fromkeys(keys, track))
    return _merge_and_emit(roster, hidden, ledger)._replace(platforms=keys)


def _merge_and_emit(roster: Roster, generic: Sequence[Track], ledger: Ledger) -> Emitted:
    merged = combine(roster, generic, ExistingBodies(), ledger)
    ledger.close()
    devices = summarize_devices(merged, ledger.options.lineage)
    return Emitted(emit_trail(merged, ledger.options), devices=devices)


def summarize_devices(merged: MergedTrail, lineage: Lineage) -> dict[str, str]:
    """Return what the device of each file runs, such as "3 recorded, 1 by LLM"."""
    summaries = {}
    for track in merged.roster.tracks:
        for device in track.keys:
            summaries[device] = _summarize_device(device, merged, lineage)
    return summaries


def _summarize_device(device: str, merged: MergedTrail, lineage: Lineage) -> str:
    if lineage.winner(merged.skips, device):
        return "skipped"
    counts = {"recorded": 0, "by LLM": 0, "empty": 0}
    for row in merged.rows:
        body = lineage.resolve(row.bodies, device)
        if body is None:
            counts["by LLM"] += 1
        elif body.value:
            counts["recorded"] += 1
        else:
            counts["empty"] += 1
    parts = []
    for state, count in counts.items():
        if count:
            parts.append(f"{count} {state}")
    return ", ".join(parts)


# Reading the files


def read_tracks(
    documents: Sequence[Document], ledger: Ledger, beside_unified: bool = False
) -> BundleTracks:
    """Read the legacy files of a bundle. Raises Refusal with the faults of all of them.

    If they stand `beside_unified`, a unified trail.yaml, that hides every generic file.
    """
    trails = _read_sources(documents, ledger, beside_unified)
    devices = []
    for name in sorted(trails):
        if name not in GENERIC_NAMES:
            devices.append(_make_track(trails[name], "device", (stem_of(name),)))
    generic: list[Track] = []
    for name in GENERIC_NAMES:
        if name not in trails:
            continue
        if generic or beside_unified:
            generic.append(_make_track(trails[name], "hidden", ()))
        else:
            keys = _choose_fallback_keys(trails[name], devices, ledger.options)
            generic.append(_make_track(trails[name], "fallback", keys))
    return BundleTracks(devices, generic)


def _read_sources(
    documents: Sequence[Document], ledger: Ledger, beside_unified: bool
) -> dict[str, Trail]:
    """Return each file's trail by its name."""
    names = {document.name for document in documents}
    binding = names.difference(GENERIC_NAMES)
    if not binding and not beside_unified:  # then every device runs the first generic file
        binding = {min(names, key=GENERIC_NAMES.index)}
    trails = {}
    faults: list[Finding] = []
    for document in documents:
        try:
            trails[document.name] = read_source(document, ledger, binding=document.name in binding)
        except Refusal as refusal:
            faults += refusal.findings
    if faults:
        raise Refusal(*faults)
    return trails


def read_source(document: Document, ledger: Ledger, *, binding: bool) -> Trail:
    """Read a legacy trail for a merge. Raises Refusal if Trailblaze would not have loaded it.

    The result need not run as a file that is not `binding` did. So in such a file a bad value
    becomes a comment, and does not hold back the bundle.
    """
    if not binding:
        document = _comment_out_faults(document, ledger)
    return read_trail(make_loadable(document))


def _comment_out_faults(document: Document, ledger: Ledger) -> Document:
    editor = Editor(document)
    for node, cause in find_separable_faults(document).items():
        if ledger.options.drop_unused:
            lines = list(node.comments)
        else:
            # It keeps its number of lines, so that findings below it name the right ones.
            first, *others = node.text().split("\n")
            lines = [keep_as_comment(document.name, first)]
            for line in others:
                lines.append(f"#   {line.removeprefix('  ')}".rstrip())
        editor.replace(node, "\n".join(lines))
        message = f"This kept the file from loading, so it is {ledger.fate}. {cause}"
        ledger.warn(node, "kept-as-comment", message)
    return editor.changed()


def _make_track(trail: Trail, role: Role, keys: tuple[str, ...]) -> Track:
    track = Track(trail, role, keys)
    split_off_trailhead(track)
    return track


# The keys of a file whose name gives none


def _choose_keys_when_alone(trail: Trail, options: Options) -> tuple[str, ...]:
    """Return the platforms that a lone file shows. Raises Refusal if it needs one and has none."""
    needs_key = _find_first_keyed_value(trail)
    if needs_key is None:
        if options.release.device_mappings and trail.setting("platform"):
            return _find_shown_platforms(trail, options)  # so that it is declared, as `ios: {}`
        return ()
    if platforms := trail_platforms(trail, options):
        return tuple(platforms)
    if options.release.all_key:
        return (ALL,)
    what = "these tools go"
    if needs_key.key in ("driver", "skip"):
        what = f"`{needs_key.key}` goes"
    raise needs_key.refusal(
        "no-platform",
        f"Nothing says which platform {what} under. Add `platform:` to the file's config, "
        "or pass --platform.",
    )


def _choose_fallback_keys(
    trail: Trail, devices: Sequence[Track], options: Options
) -> tuple[str, ...]:
    """Return the fallback's own platform, else the device files' only one, else `--platform`."""
    if not devices or _suits_any_platform(trail):
        return ()
    if shown := _find_shown_platforms(trail, options):
        return shown
    platforms = {options.lineage.platform(track.keys[0]) for track in devices}
    if len(platforms) == 1:
        (platform,) = platforms
        if platform:
            return (platform,)
    return options.platforms


def _is_for_device(fallback: Trail, device: str, options: Options) -> bool:
    """Return whether blaze.yaml may be copied for a device: it shows no other platform."""
    if _suits_any_platform(fallback):
        return True
    platforms = {options.lineage.platform(key) for key in _find_shown_platforms(fallback, options)}
    return not platforms or options.lineage.platform(device) in platforms


def _suits_any_platform(trail: Trail) -> bool:
    return _find_first_keyed_value(trail) is None and not trail.setting("platform")


def _find_first_keyed_value(trail: Trail) -> Node | None:
    """Return the first thing that can stand only under a classifier: calls, a driver or a skip."""
    for step in trail.steps:
        if step.recording:
            return step.node
    for name in ("driver", "skip"):
        if trail.setting(name):
            return trail.config[name]
    return None


def _find_shown_platforms(trail: Trail, options: Options) -> tuple[str, ...]:
    """Return the classifiers that the trail belongs under, leaving `--platform` aside."""
    return tuple(trail_platforms(trail, options.without_platform_flag()))
