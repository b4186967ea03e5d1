"""The arguments and flags that commands share.

The flag of a setting is made from its row in `settings/table.py`. Its parameter has the setting's
name, so a command can collect them all and apply the settings file:

    @click.command()
    @options.paths
    @options.setting_flags("target", *options.SELECTING)
    def lint(paths: tuple[str, ...], **flags: object) -> None:
        settings = options.read_settings(paths, flags)
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from migrate.conversion import KINDS
from migrate.pins.target import apply_pins
from migrate.settings import values
from migrate.settings.table import DECLARATIONS, Settings
from migrate.workspace.discover import locate
from migrate.workspace.repositories import load_common_settings

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# The settings that decide which files a command sees, and how it reads their names.
SELECTING = (
    "only",
    "skip",
    "platform",
    "classifier",
    "named",
    "devices",
    "parent",
    "exclude",
    "tracked_only",
)
# All that decides the plan of `convert`.
CONVERTING = (
    "keep_legacy",
    *SELECTING,
    "target",
    "keyed_bodies",
    "upgrade",
    "drop_unused",
    "accept",
    "collapse",
    "merge_twins",
    "rewrite_references",
    "jobs",
)

# The parameters that choose a mode or a format, and so are no part of a suggested command.
_NOT_REPEATED = {"paths", "dry_run", "diff", "check", "out", "format", "verbose"}


def setting_flag(name: str, *, help: str | None = None, hidden: bool = False) -> Decorator:
    """Return the flag of one setting. `help` replaces the table's, for one command."""
    declaration = DECLARATIONS[name]
    word = name.replace("_", "-")
    help = help or declaration.help
    if declaration.read is values.read_switch:
        # Either form overrides the settings file, so the default must be neither.
        return click.option(f"--{word}/--no-{word}", default=None, help=help, hidden=hidden)

    spellings = [f"--{word}"]
    if declaration.short_flag:
        spellings.insert(0, declaration.short_flag)
    value_type: Any = click.STRING
    if declaration.choices:
        value_type = click.Choice(declaration.choices)
    elif declaration.read is values.read_count:
        value_type = click.INT
    return click.option(
        *spellings,
        type=value_type,
        metavar=declaration.metavar,
        multiple=declaration.repeatable,
        help=help,
        hidden=hidden,
    )


def setting_flags(*names: str) -> Decorator:
    """Return the flags of several settings, which `--help` lists in this order."""
    return combine(*map(setting_flag, names))


def format_flag(*formats: str) -> Decorator:
    """Return `--format` for a command that reports no findings, and so has formats of its own."""
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(formats),
        default=formats[0],
        help=f"The output's format. Default: {formats[0]}.",
    )


def combine(*decorators: Decorator) -> Decorator:
    """Return one decorator that acts like these, written above one another."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


paths: Decorator = click.argument(
    "paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False)
)
reporting = combine(
    setting_flags("format", "strict"),
    click.option("-v", "--verbose", is_flag=True, help="List every finding."),
)


def read_settings(paths: Sequence[str], flags: Mapping[str, object]) -> Settings:
    """Return the settings of the PATHs: their settings file, the flags, and their pins."""
    return apply_pins(read_unpinned_settings(paths, flags), locate(paths))


def read_unpinned_settings(paths: Sequence[str], flags: Mapping[str, object]) -> Settings:
    """Return the settings file nearest to the PATHs, overridden by the flags that were given."""
    return load_common_settings(paths, flags)


def read_inspection_settings(paths: Sequence[str], flags: Mapping[str, object]) -> Settings:
    """Return the settings for a command that only looks.

    The saved `only` and `skip` are left out: they say what to convert and not what to look at.
    """
    return read_settings(paths, {**flags, "only": flags.get("only") or KINDS})


def list_typed_flags() -> list[str]:
    """Return the running command's arguments, without PATHs and those for mode or format."""
    context = click.get_current_context()
    words: list[str] = []
    for option in context.command.params:
        value = context.params.get(option.name or "")
        if option.name in _NOT_REPEATED or value is None:
            continue
        flag = option.opts[-1]  # the long form
        if value is True:
            words.append(flag)
        elif value is False:
            words += option.secondary_opts  # `--no-...`, if it has such a form
        elif isinstance(value, tuple):
            for item in value:
                words += [flag, str(item)]
        else:
            words += [flag, str(value)]
    return words
