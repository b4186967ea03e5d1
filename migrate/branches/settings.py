"""Find the settings that main was migrated with, so that the branch is converted alike.

Flags are not saved, so they are found by repeating the migration. They matter: after `--devices`
has let the iPad share the iPhone's recording, the branch's edit of that recording must reach both.
"""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from migrate.branches.converting import plan_tree, write_changes
from migrate.branches.operation import find_commit
from migrate.branches.sides import CommittedSides, find_changed_paths, is_trailblaze_file
from migrate.lineage import PLATFORMS, TRAIL_SUFFIX, USUAL_LOCAL_CLASSIFIERS, stem_of
from migrate.pins.target import apply_pins
from migrate.releases import TARGETS
from migrate.settings.globs import anchor_glob
from migrate.settings.load import find_settings_file, load_settings
from migrate.settings.table import DECLARATIONS, Settings
from migrate.workspace import git
from migrate.workspace.revision import ScratchTree

Flags = Mapping[str, object]  # by the name of the setting

# The switches that change what is written, each with the opposite of its default.
_SWITCHES: list[Flags] = [
    {"collapse": False},
    {"upgrade": False},
    {"keyed_bodies": False},
    {"merge_twins": True},
    {"drop_unused": True},
]


def find_migration_settings(scratch: ScratchTree, sides: CommittedSides, typed: Flags) -> Settings:
    """Return main's settings, with the typed flags and those that its migration seems to have had.

    They are the settings nearest to the migrated files, wherever the command runs.
    """
    directory = ""
    if sides.migrated:
        directory = posixpath.commonpath(list(map(posixpath.dirname, sides.migrated)))
    flags = typed
    if sides.migration:
        flags = _MigrationReplay(scratch, sides.migration, directory).complete_flags(typed)
    return _read_settings(scratch, sides.trees.main, directory, flags)


def _read_settings(scratch: ScratchTree, tree: str, directory: str, flags: Flags) -> Settings:
    """Return a tree's settings and target for a directory, with their globs in the scratch tree."""
    scratch.load(tree)
    place = scratch.directory / directory
    file = find_settings_file(place)
    if file is not None and file.is_relative_to(scratch.directory):
        settings = load_settings(place, flags)
    else:
        # The user's settings file may be untracked, or above the repository.
        settings = _move_globs(scratch, load_settings(scratch.root / directory, flags))
    settings = apply_pins(settings, [place])
    # The pins choose the target. Whether they are too old is no question for a merge.
    return replace(settings, pinning=replace(settings.pinning, errors=()))


def _move_globs(scratch: ScratchTree, settings: Settings) -> Settings:
    """Return the settings with each glob for the user's work tree aimed at the scratch tree."""
    # A glob for any one file, without that file's name, is how each glob of a tree starts.
    old_start = anchor_glob("/x", scratch.root).removesuffix("x")
    new_start = anchor_glob("/x", scratch.directory).removesuffix("x")

    def move(glob: str) -> str:
        return glob.replace(old_start, new_start, 1)

    for name, declaration in DECLARATIONS.items():
        if declaration.map_globs is not None:
            moved = declaration.map_globs(move, getattr(settings, name))
            settings = replace(settings, **{name: moved})
    return settings


class _ScoredFlag(NamedTuple):
    """One flag, and by how many lines the conversion misses the commit with it."""

    flag: Flags
    distance: int


class _MigrationReplay:
    """Converts the parent of the migration's commit, and compares the result with that commit."""

    def __init__(self, scratch: ScratchTree, commit: str, directory: str) -> None:
        self._scratch = scratch
        self._commit = commit
        self._directory = directory
        self._parent = find_commit(scratch.root, f"{commit}^") or commit
        changed = find_changed_paths(scratch.list_files(self._parent), scratch.list_files(commit))
        self._changed = set(filter(is_trailblaze_file, changed))

    def complete_flags(self, typed: Flags) -> Flags:
        """Return the typed flags, and each other one that brings the result nearer the commit."""
        flags = {name: value for name, value in typed.items() if value not in (None, ())}
        distance = self._count_differing_lines(flags)
        if distance == 0:
            return flags

        helpful = []
        for flag in self._list_candidates(self._read_commit_settings(flags)):
            if flag.keys() <= flags.keys():
                continue  # the user has typed it
            scored = _ScoredFlag(flag, self._count_differing_lines({**flags, **flag}))
            if scored.distance == 0:
                return {**flags, **flag}
            if scored.distance < distance:
                helpful.append(scored)

        # The best comes first, since a wrong flag may explain a part of what the right one does.
        for scored in sorted(helpful, key=lambda scored: scored.distance):
            new_distance = self._count_differing_lines({**flags, **scored.flag})
            if new_distance < distance:
                flags.update(scored.flag)
                distance = new_distance
        return flags

    def _list_candidates(self, settings: Settings) -> list[Flags]:
        """Return the flags that are worth a try, each on its own."""
        candidates = list(_SWITCHES)
        if not settings.devices:
            for devices in self._guess_devices(settings):
                candidates.append({"devices": devices})
        for target in TARGETS:
            if target != settings.target:
                candidates.append({"target": target})
        return candidates

    def _guess_devices(self, settings: Settings) -> list[list[str]]:
        """Return likely values of `--devices`.

        Each has the devices that had files, and one or all of their usual siblings that had none.
        Files for `android` and `ios-iphone` suggest `android,ios-iphone,ios-ipad`.
        """
        lineage = settings.lineage
        with_files = set()
        for path in self._changed:
            stem = stem_of(posixpath.basename(path))
            if path.endswith(TRAIL_SUFFIX) and lineage.platform(stem):
                with_files.add(stem)
        # The platforms for which the team tells devices apart, as with `ios-iphone`.
        families = set(map(lineage.platform, with_files.difference(PLATFORMS)))
        devices = sorted(with_files - families)

        siblings = []
        for name in USUAL_LOCAL_CLASSIFIERS:
            if lineage.platform(name) in families and name not in with_files:
                siblings.append(name)
        guesses = [[*devices, sibling] for sibling in siblings]
        if len(siblings) > 1:
            guesses.append(devices + siblings)
        return guesses

    def _read_commit_settings(self, flags: Flags) -> Settings:
        return _read_settings(self._scratch, self._commit, self._directory, flags)

    def _count_differing_lines(self, flags: Flags) -> int:
        """Return by how many lines the conversion misses the files that the commit changed."""
        plan = plan_tree(self._scratch, self._parent, self._read_commit_settings(flags))
        tree = write_changes(self._scratch, self._parent, plan.changes)
        command = ["diff-tree", "-r", "-z", "--numstat", "--no-renames", tree, self._commit]
        count = 0
        for line in git.query(self._scratch.root, command):
            added, removed, path = line.split("\t", 2)
            if path in self._changed and added != "-":  # git counts no lines of a binary file
                count += int(added) + int(removed)
        return count
