"""Choose the target from a repository's pins, and report the pins that rule out a result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from migrate.findings import Finding, Question, finding
from migrate.pins.files import mentions_trailblaze, read_build_files
from migrate.releases import NEWEST, RELEASES, TARGETS, Release, find_interim_release
from migrate.releases.pins import Pin, Pinning
from migrate.settings.globs import Globs
from migrate.settings.table import Settings
from migrate.workspace.discover import Selection, find_common_directory, find_root
from migrate.workspace.git import list_superprojects
from migrate.workspace.paths import find_working_directory, path_from
from migrate.workspace.repositories import find_project

if TYPE_CHECKING:
    from migrate.workspace.tree import Tree


def apply_pins(settings: Settings, places: Sequence[Path]) -> Settings:
    """Return the settings with what the pins say, of the whole repository that holds the places.

    A target that is named stays. Otherwise it is the one that the pins need, if there are any.
    """
    pins = _read_pins(settings, places)
    if not pins:
        return settings
    oldest_target = RELEASES[0]
    if settings.target:
        oldest_target = TARGETS[settings.target]
    too_old = [pin for pin in pins if _is_older(pin, oldest_target)]
    usable = [pin for pin in pins if pin not in too_old]
    errors = [_report_old_pin(pin, oldest_target) for pin in too_old]

    source = None
    target = oldest_target
    if not settings.target:
        # The oldest pin decides, since files for a newer target may not load on it.
        source = min(usable or too_old, key=_rank_by_age)
        target = _find_target(source)
        rivals = [pin for pin in usable if _find_target(pin) != target]
        if rivals:
            errors.append(_report_conflict(source, rivals[0]))

    pinning = Pinning(source, _find_pinned_interim(usable, target), tuple(errors))
    return replace(settings, target=target.name, pinning=pinning)


def has_own_pins(directory: Path) -> bool:
    """Return whether any file below the directory pins Trailblaze."""
    contents = read_build_files(directory, lambda path: False, tracked_only=False)
    return bool(_search_for_pins(contents))


def report_pins(selection: Selection, settings: Settings) -> list[Finding]:
    """Return the findings about the pins. Each is an error, or a warning if it is accepted."""
    return [selection.options_for.overrule(error) for error in settings.pinning.errors]


def stop_for_pins(tree: Tree, settings: Settings) -> None:
    """Add the findings about the pins to a tree. One that is an error stops its run."""
    for found in report_pins(tree.selection, settings):
        tree.stop_unless_accepted(found)


def _read_pins(settings: Settings, places: Sequence[Path]) -> list[Pin]:
    """Return the pins, with paths from the run's root. What is excluded pins nothing.

    A submodule with no pin runs on the Trailblaze of the repository that it is part of.
    """
    root = find_root(places)
    project = find_project(find_common_directory(places))
    for top in (project, *list_superprojects(project)):
        is_excluded = Globs(settings.exclude, top, [root, find_working_directory(), *places])
        contents = read_build_files(top, is_excluded, tracked_only=settings.tracked_only)
        pins = _search_for_pins(contents)
        if pins:
            return [pin._replace(path=path_from(root, top / pin.path)) for pin in pins]
    return []


def _search_for_pins(contents: Mapping[str, bytes]) -> list[Pin]:
    if not any(mentions_trailblaze(path, content) for path, content in contents.items()):
        return []
    from migrate.pins.spellings import find_pins  # its patterns are slow to compile

    return find_pins(contents)


def _rank_by_age(pin: Pin) -> tuple[bool, str]:
    """Return a key that sorts pins from the oldest to the newest."""
    return pin.version is None, pin.version or ""


def _is_older(pin: Pin, release: Release) -> bool:
    return pin.version is not None and pin.version < release.first_version


def _find_target(pin: Pin) -> Release:
    """Return the newest target whose files the pinned release loads, or else the oldest target."""
    for release in reversed(RELEASES):
        if not _is_older(pin, release):
            return release
    return RELEASES[0]


def _find_pinned_interim(pins: Sequence[Pin], target: Release) -> str | None:
    """Return the release of the target's latest pin, if that came between two targets."""
    latest = ""
    for pin in pins:
        if pin.version and _find_target(pin) == target:
            latest = max(latest, pin.version)
    return find_interim_release(latest)


def _report_old_pin(pin: Pin, target: Release) -> Finding:
    """Return the error for a pin that cannot load the target's files, or those of any target."""
    if _is_older(pin, RELEASES[0]):
        message = (
            f"This pins Trailblaze {pin.version}, which cannot run the converted files. "
            f"Move the pin to {target.first_version} or later, in the same change."
        )
    else:
        message = (
            f"This pins Trailblaze {pin.version}, which cannot load files for the target "
            f"{target.name}. Move the pin to {target.name} or later, or pass "
            f"--target {_find_target(pin).name}."
        )
    way_out = "If no trail runs on this version, pass --accept old-pin."
    return finding("old-pin", pin.path, pin.line, f"{message} {way_out}")


def _report_conflict(older: Pin, newer: Pin) -> Finding:
    installed = newer.version or f"the newest release, whose target is {NEWEST.name}"
    message = (
        f"This pins Trailblaze {older.version}, but {newer.path}:{newer.line} installs "
        f"{installed}. They need different targets. Pin one version in both, or choose: "
        f"--target {_find_target(older).name} or --target {_find_target(newer).name}."
    )
    question = Question((_find_target(older).name, _find_target(newer).name))
    return replace(finding("pin-conflict", older.path, older.line, message), question=question)
