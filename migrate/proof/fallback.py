"""Tell whether the devices that had no file of their own now run something else."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.findings import Aspect, Finding, permitted
from migrate.lineage import GENERIC_NAMES, USUAL_CLASSIFIERS, stem_of
from migrate.proof import audience, platform
from migrate.proof.audience import KEYLESS, Viewer
from migrate.proof.differences import Deviation, differences, is_offered
from migrate.proof.explain import failure
from migrate.proof.script import Script

_ADVICE = "Check that this is wanted."
_SAID = 3


def fallback_changes(
    source: Script,
    bundle: Collection[str],
    file_of: Callable[[str], Script | None],
    new_keys: Collection[str],
    options: Options,
    remaining: Collection[str] = (),
) -> list[Finding]:
    """A `fallback-changed` warning for the first such device of a bundle, if there is one.

    `source` is the file that they ran. `bundle` names all the old files, and `remaining` those
    that stay. `file_of` gives the file that a device runs now.
    """
    platforms = _served(source, bundle, options)
    names = {*remaining, *bundle}
    # A file of prompts says nothing of where it ran, unless the user lists the devices.
    leeway = {Aspect.OFFER} if not platforms and not options.devices else set()
    leeway |= permitted(options.accept) & {Aspect.ELECTRON}
    devices = _devices(source, platforms, new_keys, options)
    viewers: dict[Script | None, list[Viewer]] = {}
    for device in (d for d in devices if options.lineage.file_run_by(names, d) in GENERIC_NAMES):
        viewers.setdefault(file_of(device), []).append(Viewer(device, source, KEYLESS))
    for result, group in viewers.items():
        if result is None:
            message = f"{_on(group[0].device)}, there is nothing to run any more."
            return [_warning(failure(source.document, (), message))]
        if not source.is_legacy and (found := _narrowed(source, result)):
            return [found]
        for viewer in audience.distinct(group, result, options.lineage):
            if changes := list(differences(viewer, result, options, leeway)):
                return [_warning(_as_one(changes).failure(viewer, result, _on(viewer.device)))]
    return []


def _as_one(changes: Sequence[Deviation]) -> Deviation:
    """The first few in one sentence, so that a harmless one does not hide a lost step."""
    said = [change.what for change in changes[:_SAID]]
    if rest := changes[_SAID:]:
        said.append(f"and {len(rest):,} more")
    return changes[0]._replace(what="; ".join(said))


def _served(source: Script, bundle: Collection[str], options: Options) -> list[str]:
    """The platforms that the shared file was for; empty if it suits any.

    Tools that show none are taken to be for the platform of the devices' files, if they have one.
    """
    if not source.is_legacy:
        return sorted(platform.named_by(source.offering_keys))
    if not audience.is_for_a_platform(source):
        return []
    stems = map(stem_of, bundle)
    theirs = sorted({found for stem in stems if (found := platform.of_classifier(stem, options))})
    shown = platform.of_trail(source, replace(options, platform=None))
    return shown or (theirs if len(theirs) == 1 else list(filter(None, [options.platform])))


def _devices(
    source: Script, platforms: Sequence[str], new_keys: Collection[str], options: Options
) -> list[str]:
    """The devices of the platforms. With `--devices`, a family is only its listed members."""
    unlisted = [*(platforms or [KEYLESS]), *USUAL_CLASSIFIERS, *sorted(new_keys)]
    lineage = options.lineage
    devices = [
        device
        for device in dict.fromkeys(options.devices or unlisted)
        if not platforms or lineage.winner(platforms, device)
        # The keys of a unified file are proven like devices' files.
        if device == KEYLESS or lineage.winner(source.keys, device) != device
    ]
    return [*devices, *sorted(source.set_ups.keys() - source.keys)]


def _narrowed(source: Script, result: Script) -> Finding | None:
    if is_offered(result, None) or not is_offered(source, None):
        return None
    now = ", ".join(sorted(platform.named_by(result.offering_keys)))
    message = f"This trail was offered to every platform, and now only to {now}."
    return _warning(failure(source.document, (), message, result.document))


def _on(device: str) -> str:
    if device == KEYLESS:
        return "On a device with no file of its own"
    return f"On {device}, which had no file of its own"


def _warning(found: Finding) -> Finding:
    message = f"{found.message} {_ADVICE}"
    return replace(found, code="fallback-changed", severity="warning", message=message)
