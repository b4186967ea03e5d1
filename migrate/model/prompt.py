"""When two texts are the same prompt."""

from __future__ import annotations

import re

# An apostrophe within or after a word opens no quotation, and one within a word ends none.
_QUOTED = re.compile(
    r"""("[^"]*"|`[^`]*`|\u201c[^\u201c\u201d]*\u201d|\u2018[^\u2018\u2019]*\u2019"""
    r"""|(?<!\w)'(?:[^']|(?<=\w)'(?=\w))*'(?!\w))"""
)
_SPACE = re.compile(r"\s+")


def prompt_text(text: str) -> str:
    """Return `text` with single spaces, except inside quotes: there they are typed or sought."""
    text = text.strip()
    if " ".join(text.split()) == text:
        return text
    parts = _QUOTED.split(text)  # every second part is a quotation
    parts[::2] = [_SPACE.sub(" ", part) for part in parts[::2]]
    return "".join(parts)
