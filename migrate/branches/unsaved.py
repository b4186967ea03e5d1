"""Find the flags that a migration had and did not save, by repeating it.

Without them the branch is converted otherwise than main was. After `--devices` has let the iPad
share the iPhone's recording, the branch's edit of that recording would reach the iPhone alone.
"""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from migrate.branches.converting import plan_tree, read_main_settings, stage_changes
from migrate.branches.formats import is_trailblaze_file
from migrate.branches.operation import find_commit
from migrate.lineage import PLATFORMS, TRAIL_SUFFIX, USUAL_LOCAL_CLASSIFIERS, stem_of
from migrate.releases import TARGETS
from migrate.settings.table import Settings
from migrate.workspace import git
from migrate.workspace.revision import ScratchTree

# The switches that change what is written, each with the value that it lacks by default.
_SWITCHES = {
    "collapse": False,
    "upgrade": False,
    "keyed_bodies": False,
    "merge_twins": True,
    "drop_unused": True,
}


class _Guess(NamedTuple):
    """A flag, and by how many lines the conversion misses the commit with it."""

    name: str
    value: object
    distance: int


def find_migration(scratch: ScratchTree, history: Sequence[str], migrated: Collection[str]) -> str:
    """Return the oldest commit that changed the most migrated files, or "" if there is none.

    `history` selects the commits, as for `git log`.
    """
    command = ["log", "--reverse", "--no-merges", "--no-renames", "--raw", "-z", "--format=%H"]
    fields = iter(git.query(scratch.root, [*command, "--no-show-signature", *history, "--"]))
    wanted = set(migrated)
    counts: Counter[str] = Counter()
    commit = ""
    for field in fields:
        is_change = field.lstrip().startswith(":")  # the next field is then its path
        if not is_change:
            commit = field.strip()
        elif next(fields) in wanted:
            counts[commit] += 1
    return max(counts, key=counts.__getitem__, default="")


class MigrationReplay:
    """Converts the parent of the migration's commit, and compares the result with that commit."""

    def __init__(self, scratch: ScratchTree, commit: str, directory: str) -> None:
        self._scratch = scratch
        self._commit = commit
        self._directory = directory
        self._parent = find_commit(scratch.root, f"{commit}^") or commit
        before, after = scratch.list_files(self._parent), scratch.list_files(commit)
        changed = {path for path, _ in before.items() ^ after.items()}
        self._changed = set(filter(is_trailblaze_file, changed))

    def complete_flags(self, typed: Mapping[str, object]) -> dict[str, object]:
        """Return the typed flags, and each other one that brings the result nearer the commit."""
        flags = {name: value for name, value in typed.items() if value not in (None, ())}
        settings = self._read_settings(flags)
        distance = self._count_differing_lines(flags)
        if distance == 0:
            return flags

        helpful: list[_Guess] = []
        for name, value in self._list_guesses(settings):
            if name in flags:
                continue
            guess = _Guess(name, value, self._count_differing_lines(flags | {name: value}))
            if guess.distance == 0:
                return flags | {name: value}
            if guess.distance < distance:
                helpful.append(guess)
        # The best comes first, since a wrong flag may explain a part of what the right one does.
        for name, value, _ in sorted(helpful, key=lambda guess: guess.distance):
            new_distance = self._count_differing_lines(flags | {name: value})
            if new_distance < distance:
                flags[name], distance = value, new_distance
        return flags

    def _list_guesses(self, settings: Settings) -> list[tuple[str, object]]:
        guesses: list[tuple[str, object]] = list(_SWITCHES.items())
        if not settings.devices:
            guesses += [("devices", devices) for devices in self._guess_devices(settings)]
        guesses += [("target", target) for target in TARGETS if target != settings.target]
        return guesses

    def _guess_devices(self, settings: Settings) -> list[list[str]]:
        """Return the devices that had files, with one usual sibling of theirs, and with all."""
        lineage = settings.lineage
        names = map(posixpath.basename, self._changed)
        stems = {stem_of(name) for name in names if name.endswith(TRAIL_SUFFIX)}
        devices = sorted(filter(lineage.platform, stems))
        families = {lineage.platform(device) for device in devices if device not in PLATFORMS}
        devices = [device for device in devices if device not in families]
        siblings = []
        for name in USUAL_LOCAL_CLASSIFIERS:
            if lineage.platform(name) in families and name not in stems:
                siblings.append(name)
        guesses = [[*devices, sibling] for sibling in siblings]
        if len(siblings) > 1:
            guesses.append(devices + siblings)
        return guesses

    def _read_settings(self, flags: Mapping[str, object]) -> Settings:
        return read_main_settings(self._scratch, self._commit, self._directory, flags)

    def _count_differing_lines(self, flags: Mapping[str, object]) -> int:
        """Return by how many lines the conversion misses the files that the commit changed."""
        plan = plan_tree(self._scratch, self._parent, self._read_settings(flags), ())
        tree = self._scratch.write(self._parent, stage_changes(plan.changes))
        command = ["diff-tree", "-r", "-z", "--numstat", "--no-renames", tree, self._commit]
        count = 0
        for line in git.query(self._scratch.root, command):
            added, removed, path = line.split("\t", 2)
            if path in self._changed and added != "-":  # git counts no lines of a binary file
                count += int(added) + int(removed)
        return count
