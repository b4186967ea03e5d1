"""`trail-migrate convert`"""

from __future__ import annotations

from typing import Any

import click

from migrate.cli import options, planned


@click.command()
@options.paths
@planned.modes
@options.converting
@options.reporting
def command(**arguments: Any) -> None:
    """Convert legacy files to the unified format.

    Finds the trails, waypoints, shortcuts and trailheads below each PATH (default: .) and
    replaces them. A file is written only after proving that every device runs what it ran;
    otherwise it stays as it is, and the report says why.

    Options can be saved in trail-migrate.toml. GLOBs are written like .gitignore lines.
    """
    planned.run("convert", **arguments)
