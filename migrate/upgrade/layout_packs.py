"""Which directories are packs, and the names that make them trailmaps."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from typing import NamedTuple

from migrate.conversion import PACK, TRAILMAP
from migrate.findings import Refusal
from migrate.upgrade.layout_names import PACKS, SETTINGS, TRAILMAPS, is_config_directory

ReadBytes = Callable[[str], bytes | None]  # by absolute POSIX path; None if there is no such file

_TARGET_KEYS = frozenset({"display_name", "platforms", "system_prompt", "system_prompt_file"})


class Pack(NamedTuple):
    """`HOME/packs/ID/pack.yaml`, or a directory in which only one of the two names has changed."""

    manifest: str

    @property
    def directory(self) -> str:
        return posixpath.dirname(self.manifest)

    @property
    def home(self) -> str:
        return posixpath.dirname(posixpath.dirname(self.directory))

    @property
    def destination(self) -> str:
        return posixpath.join(self.home, TRAILMAPS, posixpath.basename(self.directory))

    @property
    def new_manifest(self) -> str:
        return posixpath.join(self.destination, TRAILMAP)

    @property
    def renames(self) -> dict[str, str]:
        pairs = {self.directory: self.destination, self.manifest: self.new_manifest}
        return {old: new for old, new in pairs.items() if old != new}

    @property
    def is_in_place(self) -> bool:
        """Whether it lies where Trailblaze kept packs, so that its new place is known."""
        return self.manifest.split("/")[-3:-2] in ([PACKS], [TRAILMAPS])


def is_pack(location: str, read: ReadBytes, *, holds_tests: bool) -> bool:
    """Whether the manifest is Trailblaze's, under an old name. Other tools have packs too."""
    pack = Pack(location)
    if posixpath.basename(location) != PACK:
        return location.split("/")[-3:-2] == [PACKS]
    if (content := read(location)) is None:
        return False
    if pack.is_in_place and (
        is_config_directory(pack.home) or read(posixpath.join(pack.home, SETTINGS)) is not None
    ):
        return True
    from migrate.source import read as parse

    try:
        data = parse(PACK, content).data
    except Refusal:
        return False
    if not isinstance(data, dict) or not isinstance(data.get("id"), str):
        return False
    target = data.get("target")
    is_app = isinstance(target, dict) and not _TARGET_KEYS.isdisjoint(target)
    return is_app + pack.is_in_place + holds_tests >= 2  # any one sign alone may be chance
