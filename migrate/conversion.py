"""What goes into converting one unit, and what comes out."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from migrate.findings import Finding
from migrate.lineage import GENERIC_NAMES, PLATFORMS, TRAIL_SUFFIX, Lineage
from migrate.releases import RELEASES, TARGETS, Release

if TYPE_CHECKING:
    from migrate.analysis.outline import Outline
    from migrate.source import Document

Kind = Literal["trails", "shortcuts", "trailheads", "waypoints"]
KINDS: tuple[Kind, ...] = ("trails", "shortcuts", "trailheads", "waypoints")
SUFFIXES: dict[Kind, str] = {
    "trails": TRAIL_SUFFIX,
    "shortcuts": ".shortcut.yaml",
    "trailheads": ".trailhead.yaml",
    "waypoints": ".waypoint.yaml",
}
TRAILMAP = "trailmap.yaml"
PACK = "pack.yaml"  # what a trailmap's manifest was called until June 2026
MANIFESTS = (TRAILMAP, PACK)
SEARCHED_FOLDERS = ("waypoints", "shortcuts", "trailheads")  # of a trailmap, by Trailblaze
MAX_BYTES = 16 * 2**20  # of one file


def kind_of(name: str) -> Kind | None:
    """Return what a file of this name holds, or None if it is none of the kinds."""
    if name in GENERIC_NAMES:
        return "trails"
    for kind, suffix in SUFFIXES.items():
        if name.endswith(suffix):
            return kind
    return None


class KnownDevices:
    """What the whole work tree says about devices.

    This base class knows none. The subclass in `workspace/known_devices.py` searches the files.
    """

    def list_on(self, platform: str) -> Sequence[str]:
        """Return the platform's devices that have a file or a key somewhere."""
        return ()

    def has_platform(self, platform: str) -> bool:
        """Return whether the platform, or one of its devices, has a file or a key somewhere."""
        return False

    def is_android_asset(self, path: str) -> bool:
        """Return whether a file lies below an Android asset folder, where JUnit runs it."""
        return False

    def list_pack_directories(self) -> Sequence[str]:
        """Return each `HOME/packs/ID`, whether that pack is still there or is a trailmap now."""
        return ()

    def add_former_files(self, paths: Iterable[str]) -> None:
        """Count the names of these files too, which a migration may have deleted."""


_NO_KNOWN_DEVICES = KnownDevices()


@dataclass(frozen=True)
class Options:
    """The convert options as they apply to one file: every glob is already matched.

    A field that is named for a setting gets its value; `settings/table.py` describes those.
    """

    lineage: Lineage = field(default_factory=Lineage)
    target: str | None = None  # None: neither the user nor a pin names one
    interim_release: str | None = None  # the pinned release, if it came between two targets
    platforms: tuple[str, ...] = ()  # those that `--platform` gives
    in_android_tests: bool = False  # whether the file lies below `src/androidTest/`
    classifiers: frozenset[str] = frozenset()  # those that `--classifier` declares
    devices: tuple[str, ...] = ()
    known: KnownDevices = _NO_KNOWN_DEVICES
    accept: frozenset[str] = frozenset()
    collapse: bool | None = None  # None leaves the choice to `collapses`
    named: bool = False  # whether `--named` says that the file is named for a test
    trailmap_platforms: tuple[str, ...] = ()  # those that the nearest trailmap declares
    in_trailmap: bool = False
    trailmap_has_target: bool = False  # its manifest has a `target`, and so can list a script
    keyed_bodies: bool = True  # whether shortcuts and trailheads get a body for each classifier
    upgrade: bool = True
    drop_unused: bool = False
    same: tuple[frozenset[str], ...] = ()  # step texts, with single spaces, that are one step
    apart: tuple[frozenset[str], ...] = ()  # and those of which no two are
    wording: Mapping[str, str] = field(default_factory=dict)  # a tool's generated text
    # The tools that the repository defines, each with its description or "".
    own_tools: Mapping[str, str] = field(default_factory=dict)
    format: str | None = None  # of the report

    @property
    def release(self) -> Release:
        """The release whose spellings are written: the target, or else the oldest."""
        if self.target:
            return TARGETS[self.target]
        return RELEASES[0]

    @property
    def collapses(self) -> bool:
        """Whether equal values of siblings are written once, under their family.

        A release that saves a recording for each device without a key of its own would rewrite
        such a file at the first pass, and drop its comments.
        """
        if self.collapse is not None:
            return self.collapse
        return self.target is None or self.release.keeps_family_keys

    def list_known_devices(self, stems: Collection[str], keys: Iterable[str] = ()) -> list[str]:
        """Return the known devices for a bundle with files for `stems`, and these keys.

        They are `--devices`, or else the work tree's devices on the bundle's platforms.
        """
        if self.devices:
            return list(dict.fromkeys(self.devices))
        platforms = set(map(self.lineage.platform, [*stems, *keys]))
        devices: list[str] = []
        for platform in PLATFORMS:
            # Every `ios-*` finds ios.trail.yaml, so the work tree need not be searched for them.
            all_have_a_file = platform in stems and not self.lineage.parents
            if platform in platforms and not all_have_a_file:
                devices += self.known.list_on(platform)
        return devices

    def without_platform_flag(self) -> Options:
        """Return the options under which only the file itself shows its platform."""
        return replace(self, platforms=())

    @property
    def keys_flat_edges(self) -> bool:
        """Whether a flat edge gets a body for each classifier.

        In a trailmap a keyed edge runs as a script, which some releases load only if the
        trailmap's `target` lists it. If there is no `target`, the edge stays flat.
        """
        must_list_script = self.in_trailmap and not self.release.unlisted_scripts
        if must_list_script and not self.trailmap_has_target:
            return False
        return self.keyed_bodies

    @property
    def wants_outline(self) -> bool:
        """Whether the report shows every trail's outline.

        That is then made while the trail's files are parsed, since parsing them again would take
        as long as all the rest of the report.
        """
        return self.format == "html"

    @property
    def runs_on(self) -> str | None:
        """The name of the release that must load and run the files, if that is known."""
        return self.interim_release or self.target


OptionsFor = Callable[[str], Options]  # from a file's path


class ParsedFiles(NamedTuple):
    """A unit's old files and its result, as the proof compared them."""

    sources: Sequence[Document]
    result: Document
    neighbours: Collection[str] = ()  # the names of the directory's files that stay


@dataclass(frozen=True)
class Conversion:
    """What becomes of one unit. Paths are POSIX, relative to the plan's root.

    `path` is the file that stands for the unit afterwards, and `sources` are the files that it
    is made from, `path` among them if it exists already. `writes` holds complete new texts,
    with their final line endings. `deletes` is in the order that keeps every device on a
    faithful file. A refused unit has an error finding, and neither writes nor deletes.
    `devices` says in a few words what each classifier runs, for reports.
    """

    kind: Kind | Literal["references", "tools", "scripts", "listings"]
    path: str
    sources: tuple[str, ...]
    writes: Mapping[str, str] = field(default_factory=dict)
    deletes: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    devices: Mapping[str, str] = field(default_factory=dict)
    later: int = 0  # how many more `will-not-run` findings the newest release would give
    parsed: ParsedFiles | None = None  # if `wants_outline`, until the worker has made that
    outline: Outline | None = None  # of a trail, if the report will show it

    @property
    def refused(self) -> bool:
        """Whether the unit stays as it is, because of an error."""
        return any(found.severity == "error" for found in self.findings)
