"""The one judge of whether new files do what the old ones did.

`convert`, `split`, twins and `verify` all call `judge`. It reads the files by itself and imports
nothing of the code that wrote them, so the two cannot share a bug. It fails closed: a change that
it does not understand is a difference.

    case.py           what the judge is told beside the files, and what it answers

A trail is judged device by device. A *trace* is what one device does in a trail: its tool calls
and its prompts for the LLM, in order. Start at trails.py, which takes these steps:

    reader.py         read a trail of any format, and give a device's trace and settings
    devices.py        list the devices, each with the old file that it ran
    differences.py    compare one device's old trace with its new, and excuse what was accepted
    fallback.py       warn about the remaining devices, which ran blaze.yaml or had no key

The other kinds of file:

    keyed.py          a waypoint (waypoint.py), or a shortcut or trailhead (edge.py)
    definitions.py    a manifest or a tool file
    script.py         a generated script, which script_reader.py reads back; it has its own entry
    three_way.py      a file merged from two branches; it has its own entry

What they share:

    platform.py       which platform an old file was for
    upgrades.py       which new spellings of a call are the same call
    unknown.py        a key that the proof does not understand must stay as it was
    survival.py       every value is still there, and every comment (comments.py)
    explain.py        find where two values or runs differ, and say it in a finding

Two modules judge nothing, but use the traces to tell where a line went:

    links.py          follow each old step and call into the new file
    places.py         give each finding its line in the new file
"""

from __future__ import annotations

from collections.abc import Sequence

from migrate.conversion import Options, kind_of
from migrate.proof.case import Circumstances, Judgement
from migrate.proof.definitions import judge_definition
from migrate.proof.keyed import judge_keyed
from migrate.proof.trails import judge_trail
from migrate.source import Document

__all__ = ["Circumstances", "Judgement", "judge"]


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
