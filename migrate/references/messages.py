"""The words of a `stale-reference` finding."""

from __future__ import annotations

import posixpath
from collections.abc import Collection

from migrate.lineage import UNIFIED_NAME
from migrate.references.moves import Stale
from migrate.references.repairs import USE_THE_LLM, Obstacle

_SHOWN = 5
_CAUSES = {
    "exact": "{written} becomes {new}.",
    "ambiguous": "{written} fits {files} files, among them {old}, which becomes {new}.",
    "elsewhere": "{written} seems to be {old}, which becomes {new}.",
    "pinned": "{written} is read from a git revision.",
    "name": "{written} is the name of {moving}, such as {old}.",
    "pattern": "{written} matches {moving}, but not {new}, which replaces {old_name}.",
}
_REMEDIES = {
    "exact": "Write the new path here.",
    "ambiguous": "Write the new path of the one that is meant.",
    "elsewhere": "If so, write the new path.",
    "pinned": "In one after the migration, it is {new}.",
    "name": "Where such a file is meant, write {name}.",
    "pattern": "Make it match {name} too.",
    "key": "That would make two keys of one mapping equal. "
    "Merge those entries, or key them by device.",
    "lines": "Its line numbers will not hold. Write the new path with the new lines.",
    "llm": f"This ran with the LLM, but would replay the recordings of {{tests}}. "
    f"Write {{name}}, and pass {USE_THE_LLM} to Trailblaze.",
    "gain": "As {repaired} it would also select {tests}. Write that, and leave out what is not "
    "wanted.",
    "twice": "With the other entries here, it would name {tests} twice. "
    "Name each test once, or give each run its --device.",
    "shared": "It tells some of a test's files from the others, such as {first}, but all become "
    "one. Choose by test or by device instead.",
    "computed": "One file now serves every device: write {name}, and name the device itself.",
    "apart": "This code reads the file's name, which no longer says the device. "
    "Take the test from the directory, and name the device itself.",
}
_BY_FLAG = "Write {what} here, or pass --rewrite-references while the old files exist."


def message(
    written: str, stale: Stale, new: str, obstacle: Obstacle | None, repaired: str, *, fixable: bool
) -> str:
    """Say why a reference goes stale, and what to do.

    `repaired` is the pattern that finds the new files, or "" if there is none.
    """
    remedy = _REMEDIES[obstacle.reason if obstacle else stale.reason]
    if fixable:
        remedy = _BY_FLAG
    elif repaired and not obstacle:
        remedy = "Write {what} here."
    files = obstacle.files if obstacle else ()
    return f"{_CAUSES[stale.reason]} {remedy}".format(
        written=written,
        old=stale.old,
        new=new,
        old_name=posixpath.basename(stale.old),
        name=posixpath.basename(new),
        files=stale.files,
        moving="1 file that moves" if stale.files == 1 else f"{stale.files:,} files that move",
        repaired=repaired,
        what=repaired or "the new path",
        tests=tests(files),
        first=min(files, default=""),
    )


def tests(files: Collection[str]) -> str:
    """The names of the first few tests. A `trail.yaml` goes by its directory."""
    names = sorted(file.removesuffix(f"/{UNIFIED_NAME}") for file in files)
    more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + more
