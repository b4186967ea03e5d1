"""`trail-migrate review`"""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import click

from migrate.cli import FAILED, describe_failure, options
from migrate.cli.output import wants_color
from migrate.cli.progress import show_progress
from migrate.phrasing import pluralize
from migrate.pipeline.planner import make_plan
from migrate.pipeline.repositories import divide_into_runs
from migrate.pipeline.review import Decision, Review
from migrate.report.escape import escape_line
from migrate.report.review import format_context, format_prompt
from migrate.settings.load import OWN_NAME, UsageError, find_settings_file
from migrate.settings.saving import SettingItem, save_items
from migrate.workspace.discover import discover, find_common_directory, locate
from migrate.workspace.memo import reuse_listings


@click.command()
@options.paths
@options.setting_flags(*options.CONVERTING, "strict")
def review(paths: tuple[str, ...], **flags: object) -> None:
    """Answer the open questions of a migration, once.

    Asks about the files below each PATH (default: .): first the errors that need a decision,
    then steps that may be one, then tools that need a text. Each answer is saved in the settings
    file at once, and nothing else is written. Answers may be piped in, one on a line. One that
    ends in `all`, such as `accept all`, is the same for all open questions of its kind.

    It takes the options of `convert`, which decide what is open.
    """
    repositories = divide_into_runs(paths)
    if len(repositories) == 1:
        _review_repository(paths, flags)
        return
    has_failed = False
    for repository in repositories:
        click.echo(f"In {escape_line(os.path.relpath(repository.directory))}:")
        try:
            has_quit = _review_repository(repository.paths, flags)
        except (UsageError, OSError) as error:
            click.echo(escape_line(f"Error: {describe_failure(error)}"), err=True)
            has_failed = True
            continue
        if has_quit:
            break
        click.echo()
    if has_failed:
        click.get_current_context().exit(FAILED)


def _review_repository(paths: Sequence[str], flags: Mapping[str, object]) -> bool:
    """Ask the questions about one repository, and return whether the user quit."""
    asked: set[Hashable] = set()
    settings_file, decisions = _find_open_decisions(paths, flags, asked)
    if not decisions:
        click.echo("No open questions.")
        return False

    saved = 0
    has_quit = False
    while decisions:
        decision = decisions.pop(0)
        click.echo(format_context(decision, len(decisions) + 1), color=wants_color(sys.stdout))
        settled = _ask(decision, _list_alike(decision, decisions))
        click.echo()
        if settled is None:
            has_quit = True
            break
        asked.update(settled)
        decisions = [other for other in decisions if other.key not in settled]
        items: list[SettingItem] = []
        for answer in filter(None, settled.values()):
            items += answer
            saved += 1
        if items:
            save_items(settings_file, items)
        # A refused trail shows its other questions only once it converts, so plan again after
        # the last question about each code.
        is_last_of_code = not decisions or decisions[0].code != decision.code
        if (saved and is_last_of_code) or (items and decision.settles_others):
            settings_file, decisions = _find_open_decisions(paths, flags, asked)

    if saved:
        where = escape_line(os.path.relpath(settings_file))
        click.echo(f"Saved {pluralize(saved, 'answer')} in {where}.")
    else:
        click.echo("Nothing was saved.")
    preview = ["trail-migrate", "convert", *paths, *options.list_typed_flags(), "--dry-run"]
    click.echo(f"See the result: {escape_line(shlex.join(preview))}")
    return has_quit


def _find_open_decisions(
    paths: Sequence[str], flags: Mapping[str, object], asked: set[Hashable]
) -> tuple[Path, list[Decision]]:
    """Plan the conversion. Return the file for the answers, and the decisions not yet asked."""
    with reuse_listings(), show_progress() as progress:
        settings = options.read_settings(paths, flags)
        plan = make_plan(discover(paths, settings), settings, progress=progress)
    settings_file = find_settings_file(find_common_directory(locate(paths))) or plan.root / OWN_NAME
    decisions = Review(plan.root, settings_file, settings).list_decisions(plan.findings)
    return settings_file, [decision for decision in decisions if decision.key not in asked]


def _list_alike(decision: Decision, decisions: Sequence[Decision]) -> list[Decision]:
    """Return the other open questions that could get the same answer."""
    if not decision.shares_answers:
        return []
    return [other for other in decisions if other.code == decision.code]


def _ask(
    decision: Decision, alike: Sequence[Decision]
) -> dict[Hashable, Sequence[SettingItem]] | None:
    """Ask until the answer is understood, and return what to save for each question it settles.

    An answer that ends in `all` also settles those `alike` that it suits. Return None if the user
    quits, or the input ends.
    """
    while True:
        click.echo(format_prompt(decision, len(alike)), nl=False)
        line = sys.stdin.readline()
        answer = line.lstrip("\ufeff").strip()  # a piped file may start with a BOM
        if not sys.stdin.isatty():
            click.echo(escape_line(answer))  # as a terminal would have
        if not line or answer.lower() in ("q", "quit"):
            return None
        others: Sequence[Decision] = ()
        first_words, _, last_word = answer.rpartition(" ")
        if decision.shares_answers and first_words and last_word.lower() == "all":
            answer, others = first_words.strip(), alike
        try:
            settled = {decision.key: decision.read_answer(answer)}
        except ValueError as error:
            click.echo(escape_line(f"Not saved: {error}."))
            continue
        for other in others:
            with suppress(ValueError):  # then it is asked in its turn
                settled[other.key] = other.read_answer(answer)
        return settled
