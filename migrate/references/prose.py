"""What goes with a path in prose: the label of its link, and its line range."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from migrate.references.usages import Usage
from migrate.source import Edit

_RANGE = r"#L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|:L?\d+(?:[-\u2013:,]L?\d+)*"
_LINES = r"(?:[Ll]ines? |L)\d+(?:(?: ?[-\u2013] ?| to | and )L?\d+)?\b"
_ATTACHED = re.compile(rf"(?:{_RANGE})(?![^\W_])")
_FOLLOWING = re.compile(rf"[`*_)]*?( \({_LINES}\)|,? (?:at |on )?{_LINES})")
_LEADING = re.compile(rf"\b{_LINES}(?: (?:of|in|from) [`*_\[]*|[`*_]*\]\(<?)\Z")
# Of an include in AsciiDoc, and of one in reStructuredText.
_INCLUDED = re.compile(r"\[[^\]\n]*\blines=|(?:\s+:[\w-]+:.*)*?\s+:(?:emphasize-)?lines:")
_TO_TARGET = re.compile(r"[^\[\]\n]{0,80}\]\(<?")
_TO_LABEL = re.compile(r"""[^<>\n"']*["'][^<>\n]*>(?:<\w+>)*""")


def labels(usages: Sequence[Usage]) -> Iterator[tuple[Usage, Usage]]:
    """Each label that repeats the end of its link's target, with that target."""
    for one, other in pairwise(usages):
        span = one.file.text, one.mention.end, other.mention.start
        if not one.is_prose:
            continue
        if _TO_TARGET.fullmatch(*span):
            label, target = one, other
        elif re.search(r"""href=["']\Z""", one.before) and _TO_LABEL.fullmatch(*span):
            label, target = other, one
        else:
            continue
        if f"/{target.mention.path}".endswith(f"/{label.mention.path}"):
            yield label, target


def without_lines(usage: Usage, *, in_words: bool) -> list[Edit] | None:
    """The edits that drop the old file's line numbers; None if they cannot just be dropped.

    `in_words` allows dropping ", lines 3-9" as well as `:3-9` and `#L3-L9`.
    """
    text, end = usage.file.text, usage.mention.end
    if usage.is_prose and (_LEADING.search(usage.before) or _INCLUDED.match(text, end)):
        return None
    if attached := _ATTACHED.match(text, end):
        return [(*attached.span(), "")] if usage.is_prose or text[end] == "#" else None
    if usage.is_prose and (following := _FOLLOWING.match(text, end)):
        return [(*following.span(1), "")] if in_words else None
    return []
