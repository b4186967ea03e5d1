"""Prove that each device runs in the new trail what it ran in its old file."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from migrate.conversion import Options
from migrate.findings import Aspect, Finding, Waiver, permitted
from migrate.lineage import GENERIC_NAMES, Lineage, stem_of
from migrate.proof import audience, platform, unknown
from migrate.proof.audience import Viewer
from migrate.proof.differences import differences, platform_of
from migrate.proof.explain import failure, first_change, no_device, value_change
from migrate.proof.fallback import fallback_changes
from migrate.proof.script import Script, read_script
from migrate.source import Document


def check_trail(
    before: Sequence[Document],
    after: Document,
    *,
    bundle: bool,
    options: Options,
    waivers: Sequence[Waiver] = (),
    remaining: Collection[str] = (),
) -> list[Finding]:
    """A `verify-failed` finding for each difference that no waiver covers.

    With `bundle`, `before` are the files of one directory, where those named in `remaining` stay.
    Otherwise it is one file, converted in place.
    """
    sources, result = [read_script(document) for document in before], read_script(after)
    if alone := audience.sole_file(sources) if bundle else sources[0]:
        own = platform.of_trail(alone, options) if alone.is_legacy else []
        viewers = audience.of_one_file(alone, result.keys, options, own)
    else:
        viewers = audience.of_bundle(sources, result.keys, options, remaining)
    return [
        *changes(viewers, result, options, waivers, sources),
        *unknown.of_trail(sources, result, options),
        *set_up_changes(sources, result),
        *unreachable_keys(sources, result, options, bundle),
    ]


def side_effects(
    before: Sequence[Document], after: Document, options: Options, remaining: Collection[str] = ()
) -> list[Finding]:
    """The warnings about a merged bundle: what changes although the proof passes."""
    files = {document.name: document for document in before}
    shared = files.get(options.lineage.file_run_by(files, audience.KEYLESS) or "")
    own = [document for name, document in files.items() if name not in GENERIC_NAMES]
    if shared is None or not own:
        return []
    source, result = read_script(shared), read_script(after)
    found = fallback_changes(source, files, lambda _: result, result.keys, options, remaining)
    for document in own:
        for name in _entry_keys(source, stem_of(document.name), options.lineage):
            message = f"This file has no `{name}`, so its devices take that of {after.name}."
            message += " Check that it suits them."
            found.append(document.root.finding("config-filled", message))
    return found


def changes(
    viewers: Iterable[Viewer],
    result: Script,
    options: Options,
    waivers: Sequence[Waiver],
    sources: Sequence[Script] = (),
) -> Iterator[Finding]:
    """Each difference on a device that no waiver covers."""
    unreal = {waiver.device for waiver in waivers if waiver.key == Aspect.EXISTENCE}
    real = (v for v in viewers if v.device in options.devices or unreal.isdisjoint(_names(v)))
    dropped = permitted(options.accept) & {Aspect.ELECTRON}
    lineage = options.lineage
    for viewer in audience.distinct(real, result, lineage):
        gains = entry_gains(viewer, sources, lineage)
        leeway = {*_leeway(viewer, waivers, options), *dropped, *gains}
        for change in differences(viewer, result, options, leeway):
            yield change.failure(viewer, result)


def entry_gains(viewer: Viewer, sources: Sequence[Script], lineage: Lineage) -> list[str]:
    """The settings, such as a locale, that a legacy file's device finds in the old trail.yaml."""
    names = (name for source in sources for name in _entry_keys(source, viewer.device, lineage))
    return [f"devices.{name}" for name in names] if viewer.source.is_legacy else []


def _entry_keys(trail: Script, device: str, lineage: Lineage) -> list[str]:
    entry = {} if trail.is_legacy else lineage.resolve(trail.devices, device) or {}
    return [key for key, value in entry.items() if key != "driver" and value is not None]


def set_up_changes(sources: Sequence[Script], result: Script) -> Iterator[Finding]:
    """A finding for each multi-device set-up that is not the same as a whole."""
    old = {name: source for source in sources for name in source.set_ups}
    for name in {**old, **result.set_ups}:
        source = old.get(name, result)
        was, now = source.set_ups[name] if name in old else None, result.set_ups.get(name)
        if was != now:
            place = ("config", "devices", name)
            new_place = (*place, *first_change(was, now))
            message = f"In a multi-device set-up, {value_change(name, was, now)}."
            yield failure(source.document, place, message, result.document, new_place)


def unreachable_keys(
    sources: Sequence[Script], result: Script, options: Options, bundle: bool
) -> Iterator[Finding]:
    """A finding for each new key that no device reaches. A misspelt one loads all the same."""
    known = {key for source in sources for key in (*source.keys, *source.set_ups)}
    known.update(stem_of(source.document.name) for source in sources if bundle)
    for key in platform.unreachable(result.keys, known, options):
        step = next((step for step in result.steps if key in step.recordings), None)
        setting = "devices" if key in result.devices else "skip"
        place = (*step.place, "recording", key) if step else ("config", setting, key)
        yield no_device(result.document, place, key)


def _names(viewer: Viewer) -> tuple[str, str]:
    return viewer.device, viewer.stem


def _leeway(viewer: Viewer, waivers: Sequence[Waiver], options: Options) -> Iterator[str | int]:
    """What the waivers excuse on a device. One of the offer covers its whole platform."""
    for waiver in waivers:
        if waiver.device in _names(viewer):
            yield from (what for what in (waiver.step, waiver.key) if what is not None)
        elif waiver.key == Aspect.OFFER:
            own = platform_of(viewer, options)
            yield from [Aspect.OFFER] * (platform.of_classifier(waiver.device, options) == own)
