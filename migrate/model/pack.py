"""A workspace's layout and its manifests. A pack is what a trailmap was called until June 2026."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from migrate.conversion import MANIFESTS, PACK, TRAILMAP
from migrate.findings import Refusal

PACKS = "packs"
TRAILMAPS = "trailmaps"
SETTINGS = "trailblaze.yaml"
ROOT_CONFIG = "trailblaze-config"
TOOL_SUFFIX = ".tool.yaml"
GENERATED = "tools/generated"  # where a trailmap has the scripts that run its keyed bodies

_LAYOUT_DIRECTORIES = frozenset({"tools", "toolsets", ROOT_CONFIG})
_TARGET_KEYS = frozenset({"display_name", "platforms", "system_prompt", "system_prompt_file"})

ReadBytes = Callable[[str], bytes | None]  # by absolute POSIX path; None if there is no such file


class Pack(NamedTuple):
    """`HOME/packs/ID/pack.yaml`, or a directory in which only one of the two names has changed."""

    manifest: str

    @property
    def directory(self) -> str:
        return posixpath.dirname(self.manifest)

    @property
    def home(self) -> str:
        """The directory that holds `packs/`."""
        return posixpath.dirname(posixpath.dirname(self.directory))

    @property
    def folder(self) -> str:
        """The name of the directory that holds it: `packs`, for one that has not moved."""
        return posixpath.basename(posixpath.dirname(self.directory))

    @property
    def destination(self) -> str:
        return posixpath.join(self.home, TRAILMAPS, posixpath.basename(self.directory))

    @property
    def new_manifest(self) -> str:
        return posixpath.join(self.destination, TRAILMAP)

    @property
    def renames(self) -> dict[str, str]:
        """The new path of its directory and of its manifest, for those that change."""
        renames = {self.directory: self.destination, self.manifest: self.new_manifest}
        return {old: new for old, new in renames.items() if old != new}

    @property
    def is_in_place(self) -> bool:
        """Whether it lies where Trailblaze kept packs, so that its new place is known."""
        return self.folder in (PACKS, TRAILMAPS)


def is_layout(path: str) -> bool:
    """Return whether the file may be a manifest, the settings, or a definition of tools."""
    if not path.endswith(".yaml"):
        return False
    *directories, name = path.split("/")
    if name in MANIFESTS or name == SETTINGS or name.endswith(TOOL_SUFFIX):
        return True
    return not _LAYOUT_DIRECTORIES.isdisjoint(directories)


def is_config_directory(location: str) -> bool:
    """Return whether some release looks for the settings there."""
    return f"/{location}".endswith(("/trails/config", f"/{ROOT_CONFIG}"))


def is_pack(location: str, read: ReadBytes, *, holds_tests: bool) -> bool:
    """Return whether a manifest is Trailblaze's, under an old name.

    Other tools have packs too: StackStorm's is `packs/ID/pack.yaml` as well. So outside
    Trailblaze's own directory, one sign alone may be chance, and two are needed.
    """
    pack = Pack(location)
    if posixpath.basename(location) != PACK:  # a trailmap.yaml, which only Trailblaze has
        return pack.folder == PACKS
    content = read(location)
    if content is None:
        return False
    if pack.is_in_place:
        has_settings = read(posixpath.join(pack.home, SETTINGS)) is not None
        if has_settings or is_config_directory(pack.home):
            return True
    manifest = _parse_manifest(content)
    if not isinstance(manifest.get("id"), str):
        return False
    target = manifest.get("target")
    describes_app = isinstance(target, dict) and not _TARGET_KEYS.isdisjoint(target)
    signs = [describes_app, pack.is_in_place, holds_tests]
    return signs.count(True) >= 2


def has_target(manifest: bytes) -> bool:
    """Return whether the trailmap is an app's, and not only a library of tools."""
    return isinstance(_parse_manifest(manifest).get("target"), dict)


def read_platforms(manifest: bytes) -> tuple[str, ...]:
    """Return the platforms of a trailmap's app, in lower case. A malformed one has none."""
    target = _parse_manifest(manifest).get("target")
    if not isinstance(target, dict):
        return ()
    platforms = target.get("platforms")
    if not isinstance(platforms, dict | list):  # they are its keys, or its items
        return ()
    names = set()
    for name in platforms:
        if isinstance(name, dict | list):
            return ()
        names.add((name or "").lower())
    return tuple(sorted(names))


def _parse_manifest(content: bytes) -> dict[str, Any]:
    """Return a manifest's keys, or none if it cannot be read."""
    from migrate.source import mapping, read  # not at start-up

    try:
        return mapping(read(TRAILMAP, content).data)
    except Refusal:
        return {}


def apply_renames(path: str, renames: Mapping[str, str]) -> str:
    """Return where a path leads once files and directories have new names. The longest decides."""
    start = path
    while start:
        if start in renames:
            return renames[start] + path[len(start) :]
        start = start.rpartition("/")[0]
    return path


def rewrite_pack_paths(text: str, directories: Iterable[str]) -> str:
    """Return the text with each path into one of these packs changed to the trailmap's.

    A call with a pack's new path is the same call as with its old one. So two files are both
    rewritten before they are compared, and the result is never written.
    """
    if "pack" not in text:
        return text
    for directory in directories:
        *above, _, name = map(re.escape, directory.split("/"))
        # For `app/config/packs/shop` a path may start at `app`, at `config` or at `packs`.
        # `assets/packs/shop` leads somewhere else.
        parents = ""
        for parent in above:
            parents = f"(?:{parents}{parent}/)?"
        whole = "/".join([*above, ""])
        start = rf"(?<![\w.-])({whole}|(?<![\w-]/){parents})"
        text = re.sub(rf"{start}packs(?=/{name}(?![\w-]))", r"\1trailmaps", text)
        if above:  # `config/packs`, with no pack's name after it
            home = parents.removesuffix("?")
            text = re.sub(rf"(?<![\w.-])({home})packs(?![\w.-]|/[\w.-])", r"\1trailmaps", text)
        text = re.sub(rf"(trailmaps/{name}/)pack(?=\.yaml)", r"\1trailmap", text)
    return text
