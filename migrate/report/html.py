"""One page that stands alone: the verdict, the breaks, and each trail as steps by device.

The templates, the style sheet and the script are in `page/`, and `cards.py` draws the cards.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import NamedTuple

from markupsafe import Markup

from migrate.conversion import Options
from migrate.lineage import ALL
from migrate.report.cards import PAGE_MARKS, Card, format_code, load_templates
from migrate.report.listing import group_findings
from migrate.report.outcome import Outcome
from migrate.report.subjects import list_subjects
from migrate.report.suggestions import suggest_commands
from migrate.report.summary import (
    NOUNS,
    word_alarms,
    word_outlook,
    word_result,
)
from migrate.report.verdict import reach_verdict

_MAX_OPEN_CARDS = 25  # more would only make the page slow to appear
_PIECES_PER_PART = 500  # of the template's output: about twenty cards


class DeviceChoice(NamedTuple):
    """An option of the device filter."""

    name: str
    chain: tuple[str, ...]  # the keys that it tries, closest first
    is_family: bool  # whether other options descend from it


def render(outcome: Outcome) -> Iterator[str]:
    """Return the page in parts, each of which is made when it is asked for."""
    groups = group_findings(outcome)
    cards = [Card(outcome, subject) for subject in list_subjects(outcome, groups)]
    mark_counts: Counter[str] = Counter()
    for card in cards:
        mark_counts.update(card.marks)
    repositories = []
    for path, own in outcome.repositories:
        repositories.append((path, reach_verdict(own), _format_result(own)))
    assets = files(__package__) / "page"
    template = load_templates().get_template("page.html")
    page = template.stream(
        outcome=outcome,
        verdict=reach_verdict(outcome),
        result=_format_result(outcome),
        # These sentences are ours, and `format_code` escapes the paths in them.
        alarms=list(map(Markup, word_alarms(outcome, format_code))),
        outlook=Markup(word_outlook(outcome, format_code)),
        repositories=repositories,
        groups=groups,
        commands=suggest_commands(outcome),
        cards=cards,
        open_cards=_MAX_OPEN_CARDS,
        has_grids=any(card.outline for card in cards),
        devices=_list_devices(outcome, cards),
        marks=PAGE_MARKS,
        mark_counts=mark_counts,
        nouns=NOUNS,
        style=Markup((assets / "page.css").read_text("utf-8")),
        script=Markup((assets / "page.js").read_text("utf-8")),
    )
    page.enable_buffering(_PIECES_PER_PART)
    return page


def _format_result(outcome: Outcome) -> list[Markup]:
    return list(map(Markup, word_result(outcome, format_code)))


def _list_devices(outcome: Outcome, cards: Iterable[Card]) -> list[DeviceChoice]:
    """Return the devices that a card or the settings name, each family before its members."""
    options = Options()
    if outcome.contents and outcome.units:
        options = outcome.contents.options_for(outcome.units[0].path)
    names = set(options.devices)
    for card in cards:
        names.update(card.keys)
    names.discard(ALL)

    lineage = options.lineage
    families: set[str] = set()
    for name in names:
        families.update(lineage.chain(name)[1:])
    choices = []
    for name in lineage.broad_first(names):
        choices.append(DeviceChoice(name, (*lineage.device_chain(name), ALL), name in families))
    return choices
