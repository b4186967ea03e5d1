"""Keeps what users wrote as text, in a terminal and in GitHub's Markdown."""

from __future__ import annotations

import re

# Controls but tab and newline, line separators, bidirectional overrides, and the lone
# surrogates that stand for undecodable bytes in a file name.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKUP = r"[\\`*\[\]<>&|~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+#=]|^\d+[.)]"
# GitHub makes mentions, issue links and emoji from the rendered text, except inside <code>.
_LINKED = r"((?<!\w)@[\w/-]+|#\d+|(?<!\w):[\w+-]+:)"

# What a message has in backticks: `split` gives it the odd places.
IN_BACKTICKS = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")


def terminal_text(text: str) -> str:
    r"""Control characters spelled out (`\x1b`). Newlines and tabs stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def terminal_line(text: str) -> str:
    """As `terminal_text`, for what must stay on one line: a path, an id, a table cell."""
    return terminal_text(text).replace("\n", r"\n").replace("\t", r"\t")


def markdown_text(text: str) -> str:
    """Prose for a paragraph, a list item, a table cell or an HTML element."""
    return _unlinked(terminal_text(text).strip()).replace("\n", "<br>")


def markdown_message(text: str) -> str:
    """A finding's message for a list item. Lines after the first keep their indentation."""
    first, _, rest = terminal_text(text).strip().partition("\n")
    parts = enumerate(IN_BACKTICKS.split(first))
    line = "".join(markdown_code(part) if n % 2 else _unlinked(part) for n, part in parts)
    return "\n".join([line, markdown_block(rest, "")] if rest else [line]).replace("\n", "\n  ")


def markdown_code(text: str) -> str:
    """A path or an id in code type, for a paragraph, a list item or a table cell."""
    text = terminal_line(text)
    if re.fullmatch(r"[^`| ]([^`|]*[^`| ])?", text):
        return f"`{text}`"
    return f"<code>{_entities(text)}</code>"


def markdown_block(text: str, language: str) -> str:
    """A fenced block that nothing in `text` can close."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    body = terminal_text(text.replace("\r\n", "\n")).removesuffix("\n")
    return f"{fence}{language}\n{body}\n{fence}"


def _unlinked(text: str) -> str:
    parts = enumerate(re.split(_LINKED, text))
    return "".join(f"<code>{_entities(p)}</code>" if n % 2 else _entities(p) for n, p in parts)


def _entities(text: str) -> str:
    # Unlike a backslash, an entity also works inside HTML, and never splits a table cell.
    return re.sub(_MARKUP, lambda found: f"{found[0][:-1]}&#{ord(found[0][-1])};", text)
