"""One test's paths before and after, and which of the new files each device runs."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from migrate.compare.files import Files
from migrate.findings import Finding, Location
from migrate.lineage import GENERIC_NAMES, UNIFIED_NAME, Lineage, stem_of
from migrate.proof.script import Script, read_script


class Migration(NamedTuple):
    """The paths of one test, before and after."""

    sources: Sequence[str]
    files: Sequence[str] = ()  # in its directory now, under names that devices pick
    moved: str | None = None  # the file for the devices that find none of their own there
    others: Sequence[str] = ()  # names of files that are not judged, but still serve devices
    unchanged: Collection[str] = ()  # those of `files` that are as they were
    by_path: bool = False

    @property
    def path(self) -> str:
        unified = (file for file in self.files if posixpath.basename(file) == UNIFIED_NAME)
        return self.moved or next(unified, self.files[0])


class Results:
    """The test's files as they are now: `main` stands for it, and those `written` have changed."""

    def __init__(self, migration: Migration, files: Files, lineage: Lineage) -> None:
        """Raises Refusal if one cannot be read."""
        self._migration, self._files, self._lineage = migration, files, lineage
        paths = dict.fromkeys([migration.path, *migration.files])
        scripts = {path: read_script(files.after(path)) for path in paths}
        self.all = list(scripts.values())
        self.main = scripts[migration.path]
        self.written = [scripts[path] for path in paths if path not in migration.unchanged]
        self._by_name = {posixpath.basename(path): scripts[path] for path in migration.files}

    @property
    def keys(self) -> set[str]:
        """The classifiers that they name. A device may have gained a file, as after `split`."""
        stems = {stem_of(name) for name in self._by_name if name not in GENERIC_NAMES}
        return stems.union(*(result.keys for result in self.all))

    def file_of(self, device: str) -> Script | None:
        """What the device runs, once a leftover that was merged into the main file is deleted."""
        if other := self.other_file(device, self._by_name):
            return read_script(self._files.after(other))
        name, moved = self._lineage.file_run_by(self._by_name, device), self._migration.moved
        if name is None or (moved and name in GENERIC_NAMES):
            return self.main if moved else None
        own = self._by_name[name]
        needs_a_key = any(step.recordings for step in own.steps)
        is_merged = not needs_a_key or self._lineage.winner(self.main.keys, device)
        return self.main if is_merged and self._is_leftover(own) else own

    def to_judge(self, device: str) -> list[Script | None]:
        """The files to compare with a device's old one.

        The device runs a leftover until that is deleted, so one that changed counts too.
        """
        own = self._by_name.get(self._lineage.file_run_by(self._by_name, device) or "")
        changed = [own] if own and own in self.written and self._is_leftover(own) else []
        return list(dict.fromkeys([self.file_of(device), *changed]))

    def other_file(self, device: str, names: Collection[str] = ()) -> str | None:
        """A file that is no part of the migration, if the device picks it before any of `names`."""
        name = self._lineage.file_run_by({*self._migration.others, *names}, device)
        if name is None or name in names or name in GENERIC_NAMES:
            return None
        return posixpath.join(posixpath.dirname(self._migration.sources[0]), name)

    def must_hold(self, result: Script, source: Script) -> bool:
        """Whether a new file must have what an old one had: it kept the name, or was merged."""
        own = self._by_name.get(source.document.name)
        return result is own or (result is self.main and (not own or self._is_leftover(own)))

    def leftovers(self) -> Iterator[Finding]:
        message = (
            f"This legacy file is left behind, so its devices never read {UNIFIED_NAME}. "
            "Delete it, or merge it in with `trail-migrate convert`."
        )
        severity = self._files.leftover_severity
        for path in (file.document.path for file in self.all if self._is_leftover(file)):
            yield Finding(path, 1, "shadowed-trail", severity, message, result=Location(path, 1))

    def _is_leftover(self, file: Script) -> bool:
        is_new = self.main.document.name == UNIFIED_NAME and self.main in self.written
        is_left = file.is_legacy and file.document.name not in GENERIC_NAMES
        return is_new and is_left and not self._migration.moved
