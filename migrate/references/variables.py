"""Works out the values of a variable in a path, where the file spells them all out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice, product

from migrate.references.globs import UNKNOWN
from migrate.references.mentions import PLACEHOLDER
from migrate.references.usages import Usage

_MOST = 2000  # values of one path
_DEEPEST = 4  # variables that are defined by one another
_NAME = re.compile(r"""["$%{(\s]*(?:(?:matrix|env)\.)?([A-Za-z_]\w*)(?:\[[@*]\])?["%})\s]*""")
_LITERAL = r"""[rf]?(?:"[^"\n]*"|'[^'\n]*')"""
_LIST = re.compile(rf"(?:\w+Of)?[(\[{{]\s*(?:{_LITERAL}\s*,?\s*)+[)\]}}]")
_PIECE = re.compile(rf"({_LITERAL})|([A-Za-z_][\w.]*)(\()?|\[\d+\]|[\s/,().]|(.)")
# Calls that make a path of their arguments, and what they are called on that adds nothing to it.
_MAKES_PATH = re.compile(
    r"(?:(?:os\.)?path|pathlib|Paths|project|layout\.projectDirectory|([\w.]*))\.?\b"
    r"(?:Path|File|file|dir|join|joinpath|resolve|absolute|abspath|dirname|str|toFile)|Paths\.get"
)
_GIVEN_BY_OTHERS = r"\b(?:read |lambda |for \w+,|(?:def|fun|function) [\w.]*\()"
_BRACKETED = r"(?:\w+Of)?[(\[{][^()\[\]]*[)\]}](?=[ \t]*(?:[:;){]|\r?$))"


class Variables:
    """Finds the values that the variables in a mention may have.

    Every value is a path or a part of one, with UNKNOWN for what is only known at run time.
    """

    def __init__(self, usage: Usage) -> None:
        self._usage, self._file = usage, usage.file

    def filled(self, path: str, written: str, depth: int = 0) -> list[str]:
        """The path with each set of values filled in.

        `path` has an UNKNOWN for each placeholder of `written`.
        """
        names, parts = PLACEHOLDER.findall(written), path.split(UNKNOWN)
        if len(parts) != len(names) + 1:
            return [path]
        choices = [[parts[0]]]
        for name, part in zip(names, parts[1:], strict=True):
            choices += self._values(name, depth), [part]
        return _combined(choices, "") or [path]

    def words(self, text: str, depth: int = 0) -> list[str]:
        """The values of a list of words, as a shell or YAML has it."""
        if re.search(r"`|\$\((?!\w+\))|[|<>]", text):
            return [UNKNOWN]
        bare = re.sub(r"""["']|\A[(\[]|(?<=\s)-(?=\s)|\\\r?\n""", "", text.strip())
        words = re.findall(r"(?:\$\{\{.*?\}\}|\$\(\w+\)|\$?\{[^{}]*\}|[^\s,()\]])+", bare)
        return [value for word in words for value in self._word(word, depth)] or [UNKNOWN]

    def expression(self, text: str, depth: int = 0) -> list[str]:
        """The values of a list of literals, or of an expression that joins a path."""
        if _LIST.fullmatch(text := text.strip()):
            return [v for item in re.findall(_LITERAL, text) for v in self._literal(item, depth)]
        choices = []
        for piece in _PIECE.finditer(text):
            literal, name, is_call, other = piece.groups()
            call = _MAKES_PATH.fullmatch(name) if is_call else None
            if other or (is_call and not call) or name in ("if", "or"):
                return [UNKNOWN]
            if literal:
                choices.append(self._literal(literal, depth))
            elif name := (call[1] or "").rstrip(".") if call else name:
                choices.append(self._values(name, depth))
        return _combined(choices, "/") or [UNKNOWN]

    def _literal(self, literal: str, depth: int) -> list[str]:
        return self._word(literal.lstrip("rf")[1:-1], depth)

    def _word(self, word: str, depth: int) -> list[str]:
        return self.filled(PLACEHOLDER.sub(UNKNOWN, word), word, depth)

    def _values(self, placeholder: str, depth: int) -> list[str]:
        name = _NAME.fullmatch(placeholder)
        if not name or depth > _DEEPEST:
            return [UNKNOWN]
        read = self.words if self._file.is_shell else self.expression
        texts = list(self._bindings(name[1]))
        values = [v for text in texts[:20] for v in read(text, depth + 1)]
        return [UNKNOWN] if UNKNOWN in values or len(texts) > 20 else values or [UNKNOWN]

    def _bindings(self, name: str) -> Iterator[str]:
        """What the nearest loop gives it, or else all that the file does. "" is anything."""
        loop = re.compile(
            rf"(?m)\bfor[ (]+(?:const |let )?{name} +(?:in|of) +({_BRACKETED}|(?:\\\r?\n|[^;:\n])*)"
            rf"|((?:\w+Of)?[(\[][^()\[\]]*[)\]]|\w+)\.(?:forEach|each|map|collect) *\{{ *{name} *->"
        )
        for line in self._usage.outwards():
            if (found := loop.search(line)) and not line.rstrip().endswith(("(", "[", "\\")):
                yield found[1] or found[2] or ""
                return
        matches = self._file.matches
        yield from (found[1] or found[2] or "" for found in matches(loop))
        assigned = rf"(?m)(?<![\w.$-]){name}(?:: [^=\n]+)? *(?:(\+)|[:?]?)=(?!=) *({_BRACKETED}|.*)"
        for found in matches(re.compile(assigned)):
            yield "" if found[1] else found[2].partition(";")[0]
        if self._file.is_yaml:
            keyed = re.compile(rf"(?m)^[ -]*{name}:(.*(?:\n *- [^:\n]*$)*)")
            yield from (found[1] for found in matches(keyed))
        if matches(re.compile(rf"{_GIVEN_BY_OTHERS}(?:(?! in )[^\n=;])*\b{name}\b")):
            yield ""


def _combined(choices: Iterable[list[str]], between: str) -> list[str]:
    """Each way to join one value of every choice; nothing if there are too many."""
    values = [between.join(parts) for parts in islice(product(*choices), _MOST + 1) if parts]
    return list(dict.fromkeys(values)) if len(values) <= _MOST else []
