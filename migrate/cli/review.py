"""`trail-migrate review`"""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Hashable, Mapping, Sequence

import click

from migrate.cli import options
from migrate.cli.output import typed_flags, wants_color
from migrate.cli.progress import progress_bar
from migrate.pipeline.planner import make_plan
from migrate.pipeline.review import Decision, Review
from migrate.report.escape import terminal_line
from migrate.report.review import asked, shown
from migrate.report.summary import count
from migrate.settings.load import OWN_NAME, settings_file
from migrate.settings.saving import Addition, save
from migrate.workspace.discover import common_directory, discover, locate


class _Quit(Exception):
    pass


@click.command()
@options.paths
@options.converting
@options.strict
def command(paths: tuple[str, ...], **flags: object) -> None:
    """Answer the open questions of a migration, once.

    Asks about the files below each PATH (default: .): first the errors that need a decision,
    then steps that may be one, then tools that need a text. Each answer is saved in the settings
    file at once, and nothing else is written. Answers may be piped in, one on a line.

    It takes the options of `convert`, which decide what is open.
    """
    seen: set[Hashable] = set()
    saved = 0
    review, decisions = _open_decisions(paths, flags, seen)
    try:
        while decisions:
            decision = decisions.pop(0)
            seen.add(decision.key)
            click.echo(shown(decision, len(decisions) + 1), color=wants_color(sys.stdout))
            if additions := _answer(decision):
                save(review.file, additions)
                saved += 1
            click.echo()
            # A refused trail shows its other questions only once it converts.
            is_last = not decisions or decisions[0].findings[0].code != decision.findings[0].code
            if saved and (is_last or (additions and decision.settles_others)):
                review, decisions = _open_decisions(paths, flags, seen)
    except _Quit:
        click.echo()
    if not seen:
        click.echo("No open questions.")
        return
    file = terminal_line(os.path.relpath(review.file))
    click.echo(f"Saved {count(saved, 'answer')} in {file}." if saved else "Nothing was saved.")
    preview = shlex.join(["trail-migrate", "convert", *paths, *typed_flags(), "--dry-run"])
    click.echo(f"See the result: {terminal_line(preview)}")


def _open_decisions(
    paths: Sequence[str], flags: Mapping[str, object], seen: set[Hashable]
) -> tuple[Review, list[Decision]]:
    settings = options.settings_for(paths, flags)
    with progress_bar() as progress:
        plan = make_plan(discover(paths, settings), settings, progress=progress)
    file = settings_file(common_directory(locate(paths))) or plan.root / OWN_NAME
    review = Review(plan.root, file, settings)
    return review, [each for each in review.decisions(plan.findings) if each.key not in seen]


def _answer(decision: Decision) -> Sequence[Addition]:
    """What to save; nothing for a question that is skipped. The end of the input quits."""
    choices: dict[str, Sequence[Addition]] = {**decision.choices, "skip": ()}
    choices |= {word[0]: additions for word, additions in choices.items()} | {"": ()}
    while True:
        click.echo(asked(decision), nl=False)
        line = sys.stdin.readline()
        answer = line.lstrip("\ufeff").strip()
        if not sys.stdin.isatty():
            click.echo(terminal_line(answer))
        if not line or answer.lower() in ("q", "quit"):
            raise _Quit
        if answer.lower() in choices:
            return choices[answer.lower()]
        try:
            if decision.read:
                return decision.read(answer)
            click.echo("That is none of the answers.")
        except ValueError as error:
            click.echo(terminal_line(f"Not saved: {error}."))
