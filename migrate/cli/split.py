"""`trail-migrate split`"""

from __future__ import annotations

from typing import Any

import click

from migrate.cli import options, planned


@click.command()
@options.paths
@planned.modes
@options.kinds
@options.selecting
@options.accept
@options.jobs
@options.reporting
def command(**arguments: Any) -> None:
    """Turn unified files back into legacy files.

    Each unified trail below PATH (default: .) becomes one file per classifier, and keyed
    waypoints, shortcuts and trailheads become flat again. Comments are kept. This is the way
    back for a team that is pinned to an old Trailblaze.
    """
    planned.run("split", **arguments)
