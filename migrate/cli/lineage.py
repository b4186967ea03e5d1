"""`trail-migrate lineage`"""

from __future__ import annotations

import click

from migrate.cli import options
from migrate.report.escape import terminal_line
from migrate.report.json import document


@click.command()
@click.argument("segments", metavar="SEGMENT...", nargs=-1, required=True)
@options.parent
@options.formats("text", "json")
def command(segments: tuple[str, ...], output_format: str, **flags: object) -> None:
    """Print the keys and the files that a device tries.

    Give the segments that a device reports (ios iphone) for the device's chain, which ends
    with each segment on its own. One classifier (ios-iphone) gives only it and its ancestors.
    In other commands, --device ios-iphone means the device: ios iphone.

    The first key of the chain that a map has decides, and so does the first file that exists.
    """
    lineage = options.settings_for((), flags).lineage
    chain = lineage.device_chain(segments)
    if not chain:
        raise click.UsageError("Every SEGMENT is blank. Give a device's, such as ios iphone.")
    files = lineage.file_names(segments[0] if len(segments) == 1 else segments)
    if output_format == "json":
        click.echo(document(chain=chain, files=files), nl=False)
    else:
        click.echo(terminal_line(f"Chain: {', '.join(chain)}"))
        click.echo(terminal_line(f"Files: {', '.join(files)}"))
