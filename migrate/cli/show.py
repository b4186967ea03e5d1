"""`trail-migrate show`"""

from __future__ import annotations

import click

from migrate.analysis.devices import named_in
from migrate.analysis.view import view_of
from migrate.cli import options
from migrate.cli.answer import answer, one_device, require_known
from migrate.pipeline.inspection import subject_at
from migrate.report.escape import terminal_line
from migrate.report.view import as_json, as_text


@click.command()
@click.argument("path", type=click.Path(readable=False))
@click.option(
    "--device", metavar="C", required=True, callback=one_device, help="Its classifier: ios-ipad."
)
@options.together(options.platform, options.classifier, options.named, options.parent)
@options.formats("text", "json")
def command(path: str, device: str, output_format: str, **flags: object) -> None:
    """Print a trail, edge or waypoint as one device sees it.

    PATH is a file, or a trail's directory. Of a directory's files, the device runs the first
    that it tries, even if PATH names another. Each value is shown with the key that won.
    """
    settings = options.settings_for([path], flags)
    root, subject = subject_at(path, settings, device)
    require_known(device, settings, lambda: named_in(subject))
    view, findings = view_of(subject, device)
    chain = settings.lineage.device_chain(device)
    if output_format == "json":
        text = as_json(view, device, chain, findings)
    elif view:
        text = as_text(view, device, chain)
    else:
        tried = ", ".join(settings.lineage.file_names(device))
        idle = terminal_line(f"{device} runs no file of this trail. It tries {tried}.")
        text = "" if findings else f"{idle}\n"
    answer(text, root, findings)
