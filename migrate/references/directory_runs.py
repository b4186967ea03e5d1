"""Finds the runs of a directory that would change, although the directory keeps its name.

Trailblaze takes one file from each test below the directory. Once that is `trail.yaml`, a device
may meet another device's `skip`, other prompts, or the LLM in the place of a recording.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from migrate.references.command_line import platform_of_device
from migrate.references.moves import Matcher, Moves, is_fallback, is_generic
from migrate.references.notes import Note, name_tests
from migrate.references.patterns import AnyOf
from migrate.references.uses import Operand, TrailblazeCall


def review_directory_runs(
    calls: Iterable[TrailblazeCall], matcher: Matcher, moves: Moves
) -> Iterator[Note]:
    """Yield a break for each way in which a run of a directory would change."""
    for call in calls:
        for path in call.paths:
            span = path.span or call.command_span
            if span is None:
                continue
            files = _list_moving_files(path, call.start, matcher, moves)
            for message in _describe_changes(call, files, moves):
                yield Note(span[0], message, "breaks")


def _list_moving_files(directory: Operand, start: str, matcher: Matcher, moves: Moves) -> list[str]:
    """Return the files that move in a directory, which is written out or comes from `dirname`."""
    below = directory.select_below(start)
    if below is not None:
        return matcher.moving(below)
    files: set[str] = set()
    for child in matcher.moving(AnyOf(directory.children)):
        files |= moves.test_files(child)
    return sorted(files.intersection(moves.new))


def _describe_changes(call: TrailblazeCall, files: Sequence[str], moves: Moves) -> Iterator[str]:
    if not call.names_one_device:
        skipped = _find_newly_skipped(files, moves)
        if skipped:
            yield (
                f"With no one device named, another device's skip would now skip "
                f"{name_tests(skipped)}. Run each device by itself, with --device."
            )
    platforms = set(filter(None, map(platform_of_device, call.devices)))
    if not call.line.uses_recordings:
        reworded = _find_changed_prompts(files, platforms, moves)
        if reworded:
            yield (
                f"Recordings are off, and the LLM would now get other prompts in "
                f"{name_tests(reworded)}. Give each of a test's files the same steps, or accept it."
            )
    for platform in sorted(platforms):
        unserved = [file for file in files if platform not in _list_platforms(file, moves)]
        changed = _find_changed_fallbacks(unserved, moves)
        if changed:
            yield (
                f"On {platform} this ran the blaze.yaml of {name_tests(changed)}, and the LLM "
                f"would now get other steps. List all your --devices, with those of {platform}."
            )
        # Teams keep another platform's tests out of a run by their tags, as in `--tags ios`.
        if not call.line.uses_recordings or call.line.find("--tags"):
            continue
        borrowed = _find_borrowed_recordings(unserved, moves)
        if borrowed:
            yield (
                f"On {platform} this replayed another platform's file of {name_tests(borrowed)}, "
                f"and the LLM would now run the steps. Name only the directories for {platform}, "
                "or choose them with --tags."
            )


def _list_platforms(file: str, moves: Moves) -> set[str]:
    """Return the platforms that a file's test has a file for, or will have a key for."""
    facts = [moves.read_new(moves.new[file])]
    for sibling in moves.test_files(file):
        if not is_fallback(sibling):
            facts.append(moves.read_old(sibling))
    platforms: set[str] = set()
    for known in filter(None, facts):
        platforms |= known.platforms
    return platforms


def _find_newly_skipped(files: Sequence[str], moves: Moves) -> set[str]:
    """Return the tests in which a device's file had no skip, and another device's had one.

    Trailblaze reads `skip` before it picks a device. With an emulator and a simulator both
    attached, or with neither, the skip of `ios` then skips the whole `trail.yaml`.
    """
    skipped = set()
    for file in files:
        if is_fallback(file) or len(moves.device_files(file)) == 1:
            continue
        old = moves.read_old(file)
        new = moves.read_new(moves.new[file])
        if old and new and new.skips and not old.skips:
            skipped.add(moves.new[file])
    return skipped


def _find_changed_fallbacks(files: Sequence[str], moves: Moves) -> set[str]:
    """Return the tests whose `trail.yaml` has other prompts than their `blaze.yaml` had."""
    changed = set()
    for file in filter(is_fallback, files):
        old = moves.read_old(file)
        new = moves.read_new(moves.new[file])
        if old and new and old.prompts != new.prompts:
            changed.add(moves.new[file])
    return changed


def _find_changed_prompts(files: Sequence[str], platforms: set[str], moves: Moves) -> set[str]:
    """Return the tests in which a device's file had other prompts than `trail.yaml` has.

    With recordings off, the LLM also runs the steps that a device only has as `[]`. A run that
    names no platform may be on any.
    """
    changed = set()
    for file in files:
        old = moves.read_old(file)
        new = moves.read_new(moves.new[file])
        if old is None or new is None or is_fallback(file):
            continue
        is_run = not platforms or not platforms.isdisjoint(old.platforms)
        if is_run and old.prompts != new.prompts:
            changed.add(moves.new[file])
    return changed


def _find_borrowed_recordings(files: Sequence[str], moves: Moves) -> set[str]:
    """Return the tests in which a device with no file of its own replayed another's.

    With no `blaze.yaml` either, Trailblaze takes the first file by name: an Android device
    replays a lone `ios.trail.yaml`. In `trail.yaml` those recordings are for `ios` alone.
    """
    borrowed = set()
    for file in files:
        siblings = moves.test_files(file)
        if file != min(siblings) or any(map(is_generic, siblings)):
            continue
        old = moves.read_old(file)
        if old and old.platforms and old.has_recordings and not old.skips:
            borrowed.add(moves.new[file])
    return borrowed
