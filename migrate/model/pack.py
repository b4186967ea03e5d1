"""The names that a workspace's files have, and the ones that a pack's files take."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Mapping
from typing import NamedTuple

from migrate.conversion import MANIFESTS, PACK, TRAILMAP
from migrate.findings import Refusal

PACKS, TRAILMAPS = "packs", "trailmaps"
SETTINGS = "trailblaze.yaml"
ROOT_CONFIG = "trailblaze-config"
TOOL_SUFFIX = ".tool.yaml"
_DIRECTORIES = frozenset({"tools", "toolsets", ROOT_CONFIG})


def is_layout(path: str) -> bool:
    """Whether the file may be a manifest, the settings, or a definition of tools."""
    if not path.endswith(".yaml"):
        return False
    *directories, name = path.split("/")
    is_named = name in MANIFESTS or name == SETTINGS or name.endswith(TOOL_SUFFIX)
    return is_named or not _DIRECTORIES.isdisjoint(directories)


def is_config_directory(location: str) -> bool:
    """Whether some release looks for the settings there."""
    return f"/{location}".endswith(("/trails/config", f"/{ROOT_CONFIG}"))


def renamed(path: str, renames: Mapping[str, str]) -> str:
    """Where a path leads once files and directories have new names. The longest name decides."""
    start = path
    while start and start not in renames:
        start = start.rpartition("/")[0]
    return renames[start] + path[len(start) :] if start else path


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
