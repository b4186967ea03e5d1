"""What the judge is told beside the documents, and what it answers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from migrate.conversion import Options
from migrate.findings import Finding, Location
from migrate.lineage import ALL
from migrate.proof import platform
from migrate.proof.twins import Renames
from migrate.source import Document

# Warnings that `verify` lets pass in a person's work, but that no command may cause.
_NEVER_WRITTEN = ("comment-lost", "value-lost", "no-platform")


@dataclass(frozen=True)
class Circumstances:
    """What the documents themselves do not show. The defaults describe a bundle that was merged."""

    # The old trail was run by its path, as pay.trail.yaml is, and not picked by a device's name.
    by_path: bool = False
    # The first new trail serves whoever finds no file of their own, whatever its name is.
    first_serves_all: bool = False
    # The names of the directory's other trail files, which still serve their devices.
    neighbours: Collection[str] = ()
    # Reads a neighbour by its name. Without it, a device that falls back on one has no file.
    read_neighbour: Callable[[str], Document] | None = None
    # The paths of the new documents that are as they were.
    unchanged: Collection[str] = ()
    # The new files are meant to be legacy or flat. Without this, they show whether they are.
    is_split: bool = False
    # The ids that merging twins changed.
    renames: Renames = field(default_factory=Renames)
    # The ids of the generated scripts in a manifest's trailmap, which it may have come to list.
    scripts: Collection[str] = ()
    # The options of each old waypoint or edge, by its path, where globs make them differ.
    own_options: Mapping[str, Options] = field(default_factory=dict)
    # What a command tells the user about its own work. A device may then differ only in a way
    # that one of these findings states for that device. None stands for anybody's work.
    reported: Collection[Finding] | None = None


@dataclass(frozen=True)
class Judgement:
    """The findings about one test, waypoint or edge, and in a word how each device fares."""

    findings: Sequence[Finding]
    devices: Mapping[str, str] = field(default_factory=dict)

    @property
    def failures(self) -> list[Finding]:
        """The findings that forbid a command to write the new files, each as `verify-failed`."""
        return [
            replace(found, code="verify-failed", severity="error")
            for found in self.findings
            if found.severity == "error" or found.code in _NEVER_WRITTEN
        ]


def assume_platforms(
    old: Document, keys: Collection[str], new: Document, options: Options
) -> tuple[list[str], list[Finding]]:
    """Return the new keys that a file with no sign of a platform may have been for, and a warning.

    Whoever migrated the file knew better than the proof, unless the trailmap lacks that platform.
    """
    assumed = list(keys)
    if possible := platform.of_trailmap(options):
        assumed = [key for key in keys if platform.of_classifier(key, options) in (None, *possible)]
    if not assumed or ALL in assumed:
        return assumed, []
    message = (
        "Nothing says which platform this file was for, so it is taken on trust that it belongs "
        f"under {', '.join(assumed)}. Confirm that with --platform."
    )
    found = old.root.finding("no-platform", message)
    return assumed, [replace(found, severity="warning", result=Location(new.path, 1))]
