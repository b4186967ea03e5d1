"""Keep what users wrote as text, in a terminal and in GitHub's Markdown."""

from __future__ import annotations

import re
from collections.abc import Callable

# Controls but tab and newline, line separators, bidirectional overrides, and the lone
# surrogates that stand for undecodable bytes in a file name.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# The last character of each match is the one to escape.
_MARKUP = (
    r"[\\`*\[\]<>&|~$]"  # markup wherever it stands
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore, unless it is inside a word
    r"|:(?=//)|(?<=www)\."  # what makes an address a link
    r"|^[-+#=]|^\d+[.)]"  # the start of a list item or a heading
)
# GitHub makes something of `@name`, `#12` and `:smile:` in the rendered text, except in <code>.
_LINKED = r"((?<!\w)@[\w/-]+|#\d+|(?<!\w):[\w+-]+:)"
_IN_BACKTICKS = r"(?<!`)`([^`\n]+)`(?!`)"


def escape_controls(text: str) -> str:
    r"""Return the text with control characters spelled out (`\x1b`). Newlines and tabs stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def escape_line(text: str) -> str:
    """Return the text with newlines and tabs spelled out too: for a path, an id or a table cell."""
    return escape_controls(text).replace("\n", r"\n").replace("\t", r"\t")


def escape_markdown(text: str) -> str:
    """Return prose as Markdown for a paragraph, a list item, a table cell or an HTML element."""
    return _escape_prose(escape_controls(text).strip()).replace("\n", "<br>")


def format_item_message(text: str) -> str:
    """Return a finding's message as Markdown for a list item.

    Lines after the first go into a code block, where they keep their indentation.
    """
    first, _, rest = escape_controls(text).strip().partition("\n")
    message = style_backticks(first, code=format_code, prose=_escape_prose)
    if rest:
        message += "\n" + format_code_block(rest, "")
    return message.replace("\n", "\n  ")


def format_code(text: str) -> str:
    """Return a path or an id in code type, for a paragraph, a list item or a table cell."""
    text = escape_line(text)
    # Between backticks, a `|` would still end a table cell, and outer spaces would be dropped.
    if re.fullmatch(r"[^`| ]([^`|]*[^`| ])?", text):
        return f"`{text}`"
    return _format_code_element(text)


def format_code_block(text: str, language: str) -> str:
    """Return a fenced block that nothing in `text` can close."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    body = escape_controls(text.replace("\r\n", "\n")).removesuffix("\n")
    return f"{fence}{language}\n{body}\n{fence}"


def format_table_row(cells: list[str]) -> str:
    """Return a row of a Markdown table, from cells that are already escaped."""
    return f"| {' | '.join(cells)} |"


def style_backticks(message: str, code: Callable[[str], str], prose: Callable[[str], str]) -> str:
    """Return the message with `code` applied to what is in backticks, and `prose` to the rest."""
    return _style_matches(_IN_BACKTICKS, message, code, prose)


def _style_matches(
    pattern: str, text: str, inside: Callable[[str], str], outside: Callable[[str], str]
) -> str:
    """Apply `inside` to the one group of each match, and `outside` to the text between."""
    parts = re.split(pattern, text)
    parts[0::2] = map(outside, parts[0::2])
    parts[1::2] = map(inside, parts[1::2])
    return "".join(parts)


def _escape_prose(text: str) -> str:
    return _style_matches(_LINKED, text, _format_code_element, _escape_markup)


def _format_code_element(text: str) -> str:
    return f"<code>{_escape_markup(text)}</code>"


def _escape_markup(text: str) -> str:
    # Unlike a backslash, an entity also works inside HTML, and never splits a table cell.
    return re.sub(_MARKUP, lambda found: f"{found[0][:-1]}&#{ord(found[0][-1])};", text)
