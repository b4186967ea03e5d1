"""`trail-migrate convert`"""

from __future__ import annotations

from typing import Any

import click

from migrate.cli import options, planned


@click.command()
@options.paths
@planned.modes
@options.switch("keep-legacy", "Keep the old files, although they hide the new one.")
@options.kinds
@options.selecting
@options.target
@options.keyed_bodies
@options.upgrade
@options.drop_unused
@options.accept
@options.switch("collapse", "Key equal recordings by their family. On by default.")
@options.switch("merge-twins", "Unify waypoints and edges that were mapped once per platform.")
@options.switch("rewrite-references", "Fix the paths in other files that name a moved file.")
@options.jobs
@options.reporting
def command(**arguments: Any) -> None:
    """Convert legacy files to the unified format.

    Finds the trails, waypoints, shortcuts and trailheads below each PATH (default: .) and
    replaces them. A file is written only after proving that every device runs what it ran;
    otherwise it stays as it is, and the report says why.

    Options can be saved in trail-migrate.toml. GLOBs are written like .gitignore lines.
    """
    planned.run("convert", **arguments)
