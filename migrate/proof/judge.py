"""Judge new files against the old ones, for `convert`, `split`, twins and `verify` alike."""

from __future__ import annotations

from collections.abc import Sequence

from migrate.conversion import Options, kind_of
from migrate.proof.case import Circumstances, Judgement
from migrate.proof.definitions import judge_definition
from migrate.proof.keyed import judge_keyed
from migrate.proof.trails import judge_trail
from migrate.source import Document


def judge(
    old: Sequence[Document],
    new: Sequence[Document],
    options: Options,
    circumstances: Circumstances | None = None,
) -> Judgement:
    """Return how the files of one test, waypoint, edge or trailmap differ from the old ones.

    Changed behaviour is an error, or a warning where a rule or `--accept` allows it. A comment or
    a value that is gone is a warning. The first of `new` stands for the whole.

    Whether Trailblaze loads the new files is a question for `migrate.schema`.
    Raises Refusal if a neighbour that a device now runs cannot be read.
    """
    circumstances = circumstances or Circumstances()
    kind = kind_of(old[0].name)
    if kind == "trails":
        return judge_trail(old, new, options, circumstances)
    if kind is None:
        return Judgement(judge_definition(old[0], new[0], options, circumstances))
    return Judgement(judge_keyed(old, new, options, circumstances))
