"""The names that a workspace's files have, and the ones that a pack's files take."""

from __future__ import annotations

from collections.abc import Mapping

from migrate.conversion import MANIFESTS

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
