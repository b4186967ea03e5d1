"""Split a script into tokens, without the choices that a formatter makes.

Quotes, escapes, line ends, trailing commas and the brackets of `(item) =>` make no difference
here. Only the little of TypeScript that generated scripts use is known.
"""

from __future__ import annotations

import re
from functools import cache
from typing import Literal, NamedTuple

_TOKEN = re.compile(
    r"""(?P<space>[ \t\r\n]+)
    |(?P<comment>//[^\r\n\u2028\u2029]*|/\*.*?\*/)
    |(?P<string>"(?:[^"\\\r\n]|\\.)*"|'(?:[^'\\\r\n]|\\.)*')
    |(?P<number>-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?![\w.]))
    |(?P<name>[A-Za-z_][A-Za-z0-9_]*)
    |(?P<sign>\.\.\.|[=!]==|==|=>|\?\?|\?\.|&&|\+(?!\+)|[{}()\[\]<>,;:.=?!|])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "\\": "\\", '"': '"', "'": "'"}
_CLOSERS = (")", "]", "}")


class UnknownSyntax(Exception):
    """The script has something that generated scripts do not, so nothing is proven of it."""

    def __init__(self, line: int, found: str) -> None:
        super().__init__(line, found)
        self.line = line
        self.found = found


class ScriptToken(NamedTuple):
    kind: Literal["string", "number", "name", "sign", "comment", "end"]
    text: str  # of a string, its value
    line: int

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs


def split_tokens(text: str) -> list[ScriptToken]:
    """Return the tokens, comments among them. Raises UnknownSyntax."""
    text = text.removeprefix("\ufeff")
    tokens = []
    at = 0
    line = 1
    while at < len(text):
        found = _TOKEN.match(text, at)
        if found is None:
            raise UnknownSyntax(line, text[at])
        match found.lastgroup:
            case "string":
                tokens.append(ScriptToken("string", _decode(found[0][1:-1], line), line))
            case "number" | "name" | "sign" | "comment" as kind:
                tokens.append(ScriptToken(kind, found[0], line))
        line += found[0].count("\n")
        at = found.end()
    return [*tokens, ScriptToken("end", "the end of the file", line)]


class TokenStream:
    """The code of a script, read from the front."""

    def __init__(self, tokens: list[ScriptToken]) -> None:
        self._tokens = _keep_code(tokens)
        self._at = 0

    @property
    def next(self) -> ScriptToken:
        return self._tokens[self._at]

    @property
    def after_next(self) -> ScriptToken:
        return self._tokens[min(self._at + 1, len(self._tokens) - 1)]

    def take(self, *kinds: str) -> str:
        """Pass a token of one of these kinds, and return its text. Raises UnknownSyntax."""
        token = self.next
        if token.kind not in kinds:
            raise self.refuse()
        self._at += 1
        return token.text

    def accept(self, code: str) -> bool:
        """Pass this code if it comes next, and return whether it did."""
        start = self._at
        if self._pass(code):
            return True
        self._at = start
        return False

    def expect(self, code: str) -> None:
        """Pass this code. Raises UnknownSyntax if something else comes."""
        if not self._pass(code):
            raise self.refuse()

    def refuse(self) -> UnknownSyntax:
        return UnknownSyntax(self.next.line, self.next.text)

    def _pass(self, code: str) -> bool:
        for wanted in _split_pattern(code):
            if (self.next.kind, self.next.text) == (wanted.kind, wanted.text):
                self._at += 1
            elif not (wanted.is_sign(";") and self._may_lack_semicolon()):
                return False
        return True

    def _may_lack_semicolon(self) -> bool:
        """Return whether a statement ends here by itself: `f()` and `[1]` below it are one."""
        token = self.next
        starts_a_line = token.line > self._tokens[self._at - 1].line
        return token.kind == "end" or token.is_sign("}") or (starts_a_line and token.kind == "name")


@cache
def _split_pattern(code: str) -> list[ScriptToken]:
    return _keep_code(split_tokens(code))[:-1]


def _keep_code(tokens: list[ScriptToken]) -> list[ScriptToken]:
    code: list[ScriptToken] = []
    for token in tokens:
        if token.kind == "comment":
            continue
        has_trailing_comma = len(code) > 1 and code[-1].is_sign(",")
        if token.is_sign(*_CLOSERS) and has_trailing_comma and not code[-2].is_sign(",", "["):
            code.pop()
        follows_one_in_brackets = len(code) > 2 and code[-3].is_sign("(") and code[-1].is_sign(")")
        if token.is_sign("=>") and follows_one_in_brackets:
            code[-3:] = [code[-2]]
        code.append(token)
    return code


def _decode(spelled: str, line: int) -> str:
    def unescape(escape: re.Match[str]) -> str:
        if escape[1]:
            return chr(int(escape[1], 16))
        if escape[2] not in _ESCAPED:
            raise UnknownSyntax(line, escape[0])
        return _ESCAPED[escape[2]]

    # JavaScript spells a character past U+FFFF as two escapes.
    units = _ESCAPE.sub(unescape, spelled).encode("utf-16-le", "surrogatepass")
    return units.decode("utf-16-le", "surrogatepass")
