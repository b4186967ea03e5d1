"""Steps that may be one and were left apart, as questions for the user."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from migrate.findings import Question
from migrate.ledger import Ledger, excerpt
from migrate.merge.track import Row


def report_doubts(rows: Sequence[Row], ledger: Ledger) -> None:
    options = ledger.options
    for one, other in pairwise(rows):
        if one.members.keys() & other.members.keys():
            continue
        sides = [next(iter(row.members.items())) for row in (one, other)]
        texts = tuple(step.text for _, step in sides)
        details = tuple(f"{t.keys[0]}\n{s.recording.text()}" for t, s in sides if s.recording)
        settled = any({*texts} <= group for group in (*options.same, *options.apart))
        if len(details) == 2 and all(texts) and not settled:
            message = f"{excerpt(texts[0])} and {excerpt(texts[1])} may be one step."
            found = sides[0][1].node.finding("possible-match", message)
            ledger.findings.append(replace(found, question=Question(texts, details)))
