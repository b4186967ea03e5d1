"""The one table of settings.

To add a setting, add a field to `Settings`. Its flag, its help, its key in the settings file and
its validation all follow from that field. Then name the flag in the commands that take it. If the
code that converts one file needs the value, give `conversion.Options` a field of the same name.
"""

# No `from __future__ import annotations` here: the annotations are read at run time.
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal, NamedTuple, get_args

from migrate.conversion import KINDS, Kind
from migrate.lineage import Lineage
from migrate.releases import TARGETS
from migrate.releases.pins import Pinning
from migrate.settings import values

FORMATS = ("text", "json", "github", "sarif", "markdown", "html")
FORMATS_WITH_CONTENTS = ("markdown", "html")  # these show the old and the new files


class Declaration(NamedTuple):
    """How one setting is typed, checked and combined with the settings file."""

    # Returns the field's value for what the user wrote, or raises ValueError with the reason.
    read: Callable[[object], Any]
    # The flag's line in `--help`. Without one, the setting has no flag.
    help: str | None = None
    # What `--help` calls the flag's value. A switch has none.
    metavar: str | None = None
    short_flag: str | None = None
    repeatable: bool = False
    # Whether a flag adds to the saved value, where it would otherwise replace it. One more
    # `--exclude` must not expose everything that the settings file protects.
    adds_to_saved: bool = False
    # Rewrites the globs in a saved value, so that they start at the settings file.
    map_globs: Callable[[Callable[[str], str], Any], Any] | None = None
    # Another key for a switch, which means its opposite.
    opposite_key: str | None = None
    # What it has a bearing on: any conversion, only one of files on disk, or only the report.
    scope: Literal["texts", "disk", "report"] = "texts"

    @property
    def choices(self) -> Sequence[str]:
        """The values that the setting may have, if they can be listed."""
        if isinstance(self.read, values.OneOf):
            return self.read.choices
        return ()


@dataclass(frozen=True)
class Settings:
    """The options of a run, from the settings file and the flags. A field is named for its flag."""

    platform: Annotated[
        tuple[values.ValueForGlob, ...],
        Declaration(
            values.read_platforms,
            help="The platform of files that give no sign of their own. Repeatable.",
            metavar="C",
            repeatable=True,
            map_globs=values.map_paired_globs,
        ),
    ] = ()
    classifier: Annotated[
        tuple[str, ...],
        Declaration(
            values.read_classifiers,
            help="Read C.trail.yaml as a device's file. Repeatable.",
            metavar="C",
            repeatable=True,
            adds_to_saved=True,
        ),
    ] = ()
    named: Annotated[
        tuple[str, ...],
        Declaration(
            values.read_globs,
            help="Read matching trail files as named for a test. Repeatable.",
            metavar="GLOB",
            repeatable=True,
            adds_to_saved=True,
            map_globs=values.map_globs,
        ),
    ] = ()
    devices: Annotated[
        tuple[str, ...],
        Declaration(
            values.read_classifiers,
            help="All the devices that you run, separated by commas.",
            metavar="LIST",
            repeatable=True,
        ),
    ] = ()
    parent: Annotated[
        Mapping[str, str],
        Declaration(
            values.read_parents,
            help="Give a classifier another parent. Repeatable.",
            metavar="CHILD=PARENT",
            repeatable=True,
            adds_to_saved=True,
        ),
    ] = field(default_factory=dict)
    target: Annotated[
        str | None,
        Declaration(
            values.OneOf(tuple(TARGETS)),
            help="The Trailblaze release that must load and run the files. "
            "Default: the one that the repository pins.",
        ),
    ] = None
    accept: Annotated[
        tuple[values.ValueForGlob, ...],
        Declaration(
            values.read_accepted_codes,
            help="Go on despite this finding, and let it pass --strict. Repeatable.",
            metavar="CODE[:GLOB]",
            repeatable=True,
            adds_to_saved=True,
            map_globs=values.map_paired_globs,
        ),
    ] = ()
    collapse: Annotated[
        bool | None,  # None leaves the choice to the target
        Declaration(
            values.read_switch,
            help="Key equal recordings by their family. On, except for the target 2026.07.",
            opposite_key="no-collapse",
        ),
    ] = None
    keyed_bodies: Annotated[
        bool | None,  # None leaves the choice to `keys_bodies`
        Declaration(
            values.read_switch,
            help="Key shortcut and trailhead bodies by classifier, and generate the scripts that "
            "run them. On unless the target loads flat bodies.",
        ),
    ] = None
    upgrade: Annotated[
        bool,
        Declaration(
            values.read_switch, help="Rewrite calls that the target would not run. On by default."
        ),
    ] = True
    drop_unused: Annotated[
        bool,
        Declaration(
            values.read_switch, help="Leave out values that have no place. Comments always stay."
        ),
    ] = False
    same: Annotated[
        tuple[frozenset[str], ...],  # groups of step texts that are one step
        Declaration(values.read_step_groups, adds_to_saved=True),
    ] = ()
    apart: Annotated[
        tuple[frozenset[str], ...],  # groups of step texts of which no two are one step
        Declaration(values.read_step_groups, adds_to_saved=True),
    ] = ()
    wording: Annotated[
        Mapping[str, str],  # by tool, the text of the step that is generated for a call to it
        Declaration(values.read_wordings, adds_to_saved=True),
    ] = field(default_factory=dict)
    exclude: Annotated[
        tuple[str, ...],
        Declaration(
            values.read_globs,
            help="Leave out matching files and directories. Repeatable.",
            metavar="GLOB",
            repeatable=True,
            adds_to_saved=True,
            map_globs=values.map_globs,
        ),
    ] = ()
    only: Annotated[
        tuple[str, ...],
        Declaration(
            values.read_kinds,
            help=f"Only these kinds, separated by commas: {', '.join(KINDS)}.",
            metavar="KINDS",
            repeatable=True,
        ),
    ] = KINDS
    skip: Annotated[
        tuple[str, ...],
        Declaration(
            values.read_kinds, help="All kinds but these.", metavar="KINDS", repeatable=True
        ),
    ] = ()
    tracked_only: Annotated[
        bool,
        Declaration(
            values.read_switch,
            help="See only the files that git tracks, as a commit would.",
            scope="disk",
        ),
    ] = False
    keep_legacy: Annotated[
        bool,
        Declaration(
            values.read_switch,
            help="Keep the old files, although they hide the new one.",
            scope="disk",
        ),
    ] = False
    merge_twins: Annotated[
        bool,
        Declaration(
            values.read_switch,
            help="Unify waypoints and edges that were mapped once per platform.",
            scope="disk",
        ),
    ] = False
    rewrite_references: Annotated[
        bool,
        Declaration(
            values.read_switch,
            help="Repair the scripts that name a moved file, and stop at one that would break. "
            "Without it, both are warnings. Default: on.",
            scope="disk",
        ),
    ] = True
    strict: Annotated[
        bool,
        Declaration(values.read_switch, help="Exit with 1 on a warning too.", scope="report"),
    ] = False
    jobs: Annotated[
        int | None,
        Declaration(
            values.read_count,
            help="How many processes to use. Default: one a core.",
            metavar="N",
            short_flag="-j",
            scope="disk",
        ),
    ] = None
    format: Annotated[
        str | None,
        Declaration(
            values.OneOf(FORMATS),
            help="The report's format. Default: text, or github inside GitHub Actions.",
            scope="report",
        ),
    ] = None

    # No setting: `pins.target.apply_pins` fills it in, and with it `target` if that is unset.
    pinning: Pinning = field(default_factory=Pinning)

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """The kinds of file that `only` and `skip` leave."""
        return tuple(kind for kind in KINDS if kind in self.only and kind not in self.skip)

    @property
    def takes_tool_files(self) -> bool:
        """Whether the run covers tool files and packs. Any `only` leaves them out."""
        return set(self.only) == set(KINDS)

    @property
    def keys_bodies(self) -> bool:
        """Whether the bodies of edges are keyed by classifier.

        Where the target runs a flat body, that is the default, since it needs no script.
        """
        if self.keyed_bodies is not None:
            return self.keyed_bodies
        return self.target is None or not TARGETS[self.target].flat_bodies

    @property
    def lineage(self) -> Lineage:
        """The classifier hierarchy, with the overrides of `parent`."""
        return Lineage(self.parent)


def _collect_declarations() -> dict[str, Declaration]:
    """Return each setting's declaration, by the name of its field."""
    declarations = {}
    for setting in fields(Settings):
        annotations = get_args(setting.type)
        if annotations:  # `pinning` has none
            _type, declaration = annotations
            declarations[setting.name] = declaration
    return declarations


DECLARATIONS = _collect_declarations()


def list_keys() -> list[str]:
    """Return every key that the settings file may have."""
    keys = []
    for name, declaration in DECLARATIONS.items():
        keys.append(name.replace("_", "-"))
        if declaration.opposite_key:
            keys.append(declaration.opposite_key)
    return keys


def read_settings(written: Mapping[str, object]) -> dict[str, Any]:
    """Return what the user wrote as values for the fields of `Settings`.

    A key may have hyphens or underscores. An unknown key or a wrong value raises ValueError.
    """
    keys = list_keys()
    opposites = {each.opposite_key: name for name, each in DECLARATIONS.items()}
    by_field = {}
    negated = {}
    for spelling, value in written.items():
        key = values.read_choice(spelling.replace("_", "-"), keys, "setting")
        try:
            if key in opposites:
                negated[opposites[key]] = not values.read_switch(value)
            else:
                name = key.replace("-", "_")
                by_field[name] = DECLARATIONS[name].read(value)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None
    return by_field | negated
