"""Spell names, values and comments in TypeScript, so that no text of the user's becomes code.

The layout is Prettier's, at 100 columns.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field

WIDTH = 100
INDENT = "  "

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_RESERVED_WORDS = """
    arguments await break case catch class const continue debugger default delete do else enum eval
    export extends false finally for function if implements import in instanceof interface let new
    null package private protected public return static super switch this throw true try typeof
    undefined var void while with yield
"""
_RESERVED = frozenset(_RESERVED_WORDS.split())


@dataclass(frozen=True)
class ObjectLiteral:
    entries: dict[str, Expression] = field(default_factory=dict)


@dataclass(frozen=True)
class ArrayLiteral:
    items: list[Expression]
    suffix: str = ""  # a method that is called on it


Expression = str | ObjectLiteral | ArrayLiteral  # a `str` is code, and is never broken


def is_property_name(name: str) -> bool:
    """Return whether the name may follow a dot, or be a key without quotes."""
    return _IDENTIFIER.fullmatch(name) is not None


def is_variable_name(name: str) -> bool:
    return is_property_name(name) and name not in _RESERVED


def quote(text: str) -> str:
    """Return a string literal. What a reader could not see, or would end the line, is escaped."""
    return _escape_invisible(json.dumps(text, ensure_ascii=False))


def spell_member(owner: str, name: str) -> str:
    """Return `owner.name`, or `owner["name"]` for a name that cannot follow a dot."""
    if is_property_name(name):
        return f"{owner}.{name}"
    return f"{owner}[{quote(name)}]"


def format_line_comments(text: str) -> list[str]:
    """Return a text as `//` lines."""
    lines = []
    # Unlike YAML, JavaScript also ends a line at U+2028 and U+2029. `splitlines` knows those.
    for line in text.splitlines() or [""]:
        # `// @ts-expect-error` would be an order to the compiler.
        line = re.sub(r"^\s*(?=@)", r"\\", line)
        lines.append(f"// {_escape_invisible(line.expandtabs())}".rstrip())
    return lines


def format_doc_comment(text: str, tags: list[str]) -> list[str]:
    """Return the lines of a `/** ... */` comment, or none if there is nothing to say."""
    # After a space, `@` would start a tag, and the rest of the text would be lost to the LLM.
    text = re.sub(r"(?<!\w)@", r"\\@", text.strip())
    lines = []
    for line in [*text.expandtabs().splitlines(), *tags]:
        lines.append(_escape_invisible(line).replace("*/", "*\\/"))
    if not lines:
        return []
    if len(lines) == 1:
        return [f"/** {lines[0]} */"]
    starred = [f" * {line}".rstrip() for line in lines]
    return ["/**", *starred, " */"]


def indent_lines(lines: list[str]) -> list[str]:
    """Return the lines one level deeper. Empty lines stay empty."""
    return [(INDENT + line).rstrip() for line in lines]


def lay_out(before: str, value: Expression, after: str, depth: int) -> list[str]:
    """Return the value between two pieces of code: on one line if that fits at this depth."""
    line = before + spell_on_one_line(value) + after
    if isinstance(value, str) or len(INDENT) * depth + len(line) <= WIDTH:
        return [line]
    inner = []
    if isinstance(value, ArrayLiteral):
        for item in value.items:
            inner += lay_out("", item, ",", depth + 1)
        return [f"{before}[", *indent_lines(inner), f"]{value.suffix}{after}"]
    for key, entry in value.entries.items():
        inner += lay_out(_spell_key(key, entry), entry, ",", depth + 1)
    return [before + "{", *indent_lines(inner), "}" + after]


def spell_on_one_line(value: Expression) -> str:
    """Return the value's code, however long the line gets."""
    if isinstance(value, str):
        return value
    if isinstance(value, ArrayLiteral):
        items = ", ".join(map(spell_on_one_line, value.items))
        return f"[{items}]{value.suffix}"
    entries = []
    for key, entry in value.entries.items():
        entries.append(_spell_key(key, entry) + spell_on_one_line(entry))
    if not entries:
        return "{}"
    return "{ " + ", ".join(entries) + " }"


def _spell_key(key: str, value: Expression) -> str:
    """Return what stands before an entry's value: nothing for `{ text }`."""
    if key == "__proto__":  # any other spelling sets the object's prototype
        return f"[{quote(key)}]: "
    if not is_property_name(key):
        return f"{quote(key)}: "
    if key == value and is_variable_name(key):
        return ""
    return f"{key}: "


def _escape_invisible(text: str) -> str:
    """Return the text with a `\\u` escape, or the like, for each character that does not print."""
    if text.isprintable():
        return text
    characters = []
    for character in text:
        if character.isprintable():
            characters.append(character)
        else:
            characters.append(json.dumps(character)[1:-1])
    return "".join(characters)
