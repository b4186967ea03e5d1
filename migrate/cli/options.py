"""The options that several commands share.

Each is a decorator whose parameter is named for its field in `Settings`, so a command can
collect them all and apply the settings file:

    @click.command()
    @options.paths
    @options.selecting
    @options.reporting
    def command(paths: tuple[str, ...], verbose: bool, **flags: object) -> None:
        settings = options.settings_for(paths, flags)
        selection = discover(paths, settings)
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import click

from migrate.conversion import KINDS
from migrate.releases import TARGETS
from migrate.settings.load import Settings, load_settings
from migrate.settings.values import FORMATS
from migrate.workspace.discover import common_directory, locate

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def settings_for(paths: Sequence[str], flags: Mapping[str, object]) -> Settings:
    """The settings file nearest to the PATHs, overridden by the flags that were given."""
    return load_settings(common_directory(locate(paths)), flags)


def inspection_settings(paths: Sequence[str], flags: Mapping[str, object]) -> Settings:
    """The settings for a command that only looks.

    The saved `only` and `skip` are left out: they say what to convert and not what to look at.
    """
    return settings_for(paths, {**flags, "only": flags.get("only") or KINDS})


def together(*decorators: Decorator) -> Decorator:
    """Several options as one decorator, listed in `--help` in this order."""
    return lambda command: reduce(lambda inner, add: add(inner), reversed(decorators), command)


def switch(name: str, help: str) -> Decorator:
    """A flag with a `--no-` form, either of which overrides the settings file."""
    return click.option(f"--{name}/--no-{name}", default=None, help=help)


def formats(*names: str) -> Decorator:
    """`--format` for a command that reports no findings, and so ignores the saved `format`."""
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(names),
        default=names[0],
        help=f"The output's format. Default: {names[0]}.",
    )


def repeated(name: str, metavar: str, help: str) -> Decorator:
    return click.option(f"--{name}", metavar=metavar, multiple=True, help=help)


paths: Decorator = click.argument(
    "paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False)
)
platform: Decorator = click.option(
    "--platform", metavar="C", help="The platform of files that give no sign of their own."
)
classifier = repeated("classifier", "C", "Read C.trail.yaml as a device's file. Repeatable.")
named = repeated("named", "GLOB", "Read matching trail files as named for a test. Repeatable.")
devices = repeated("devices", "LIST", "All the devices that you run, separated by commas.")
parent = repeated("parent", "CHILD=PARENT", "Give a classifier another parent. Repeatable.")
exclude = repeated("exclude", "GLOB", "Leave out matching files and directories. Repeatable.")
accept = repeated(
    "accept", "CODE[:GLOB]", "Go on despite this finding, and let it pass --strict. Repeatable."
)
kinds = together(
    repeated("only", "KINDS", f"Only these kinds, separated by commas: {', '.join(KINDS)}."),
    repeated("skip", "KINDS", "All kinds but these."),
)
target: Decorator = click.option(
    "--target",
    type=click.Choice(TARGETS),
    help="The Trailblaze release that must load and run the files.",
)
keyed_bodies = switch(
    "keyed-bodies",
    "Key shortcut and trailhead bodies by classifier, which no release loads. "
    "On unless a target is named.",
)
upgrade = switch("upgrade", "Rewrite calls that the target would not run. On by default.")
drop_unused = switch("drop-unused", "Leave out values that have no place. Comments always stay.")
jobs: Decorator = click.option(
    "-j", "--jobs", metavar="N", type=int, help="How many processes to use. Default: one a core."
)
report_format: Decorator = click.option(
    "--format",
    type=click.Choice(FORMATS),
    help="The report's format. Default: text, or github inside GitHub Actions.",
)
strict = switch("strict", "Exit with 1 on a warning too.")
verbose: Decorator = click.option("-v", "--verbose", is_flag=True, help="List every finding.")

tracked_only = switch("tracked-only", "See only the files that git tracks, as a commit would.")

selecting = together(platform, classifier, named, devices, parent, exclude, tracked_only)
reporting = together(report_format, strict, verbose)
# All that decides the plan of `convert`.
converting = together(
    switch("keep-legacy", "Keep the old files, although they hide the new one."),
    kinds,
    selecting,
    target,
    keyed_bodies,
    upgrade,
    drop_unused,
    accept,
    switch("collapse", "Key equal recordings by their family. On by default."),
    switch("merge-twins", "Unify waypoints and edges that were mapped once per platform."),
    switch("rewrite-references", "Fix the paths in other files that name a moved file."),
    jobs,
)
