"""Tells documents from scripts and other code, and finds the prose in those that run."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Literal

from migrate.conversion import kind_of

# A script is there to act on this repository. Other code may be about anybody's files.
Role = Literal["document", "script", "code"]

_DOCUMENT = re.compile(
    r"(?i:\.(?:md|mdx|mdc|markdown|rst|adoc|asciidoc|org|tex|html?|svg|log|patch|diff|mmd|puml))\Z"
    r"|(?:\A|/)(?:README|CHANGELOG|CHANGES|NEWS|NOTES|HISTORY|TODO|CONTRIBUTING)(?:\.txt)?\Z"
    r"|(?:\A|/)(?:docs?/.*\.txt|llms[\w-]*\.txt|\.cursorrules)\Z"
)
_SCRIPT = re.compile(
    r"(?:\.(?:sh|bash|zsh|fish|ps1|bat|cmd|mk|gradle|kts|groovy|bzl|bazel|cmake|rake|just)"
    r"|(?:\A|/)(?:\w*[Mm]akefile|[A-Z]\w+file(?:\.\w+)?|[Jj]ustfile|BUILD|BUCK|CODEOWNERS"
    r"|CMakeLists\.txt|package\.json|pom\.xml|build\.xml|tox\.ini|\.git(?:attributes|ignore)))\Z"
)
_SETTINGS = re.compile(r"\.(?:ya?ml|toml)\Z")
_INTERPRETED = re.compile(r"\.(?:py|rb|pl|[cm]?[jt]s)\Z")
_AMONG_SCRIPTS = re.compile(r"\A\.|(?:\A|/)(?:ci|scripts?|bin|fastlane)/|\Atools/")
_AMONG_SOURCES = re.compile(r"(?:\A|/)(?:src|resources|fixtures|testdata)/")
_UNIT_TEST = re.compile(r"(?:\A|/)(?:tests?/|test_[^/]*\Z)|(?:[._](?:test|spec)|Tests?)\.\w+\Z")
_SENTENCE = re.compile(r"(?:\w[,.:]? |# *)[`\"(]?\Z")
_MAIN = "\nif __name__ =="
_SHELL = re.compile(r"\.(?:sh|bash|mk|ya?ml)\Z|akefile\Z|Dockerfile")

_SLASHED = re.compile(
    r"(?:\.(?:kts?|java|groovy|gradle|scala|swift|go|rs|dart|php|[cm]?[jt]sx?|json[c5]?|s?css"
    r"|c|cc|cpp|cs|h|hpp|mm?|proto)|Jenkinsfile)\Z"
)
_QUOTED = r""""(?:[^"\\\n]|\\.){0,999}+"|'(?:[^'\\\n]|\\.){0,999}+'"""
_LONG_QUOTED = r"""(?s:\"\"\".*?\"\"\"|'''.*?''')"""
# Each finds the strings too, so as to pass over them. Group 1 is prose.
_SLASH_COMMENTS = re.compile(rf"{_LONG_QUOTED}|{_QUOTED}|`[^`]*`|(//.*|(?s:/\*.*?(?:\*/|\Z)))")
_HASH_COMMENTS = re.compile(rf"{_QUOTED}|((?<!\S)#.*)")
_PYTHON_COMMENTS = re.compile(
    rf"(?:\A|(?<=\n))[ \t]*[rRuU]?(?P<doc>{_LONG_QUOTED})|{_LONG_QUOTED}|{_QUOTED}|(#.*)"
)
_OTHER_COMMENTS = {
    (".xml", ".plist"): re.compile(r"(?s)(<!--.*?(?:-->|\Z))"),
    (".bat", ".cmd"): re.compile(r"(?im)^[ \t@]*((?:rem\b|::).*)"),
    (".ps1",): re.compile(rf"{_QUOTED}|((?s:<#.*?(?:#>|\Z))|(?<!\S)#.*)"),
    (".ini", ".cfg"): re.compile(r"(?m)^[ \t]*([;#].*)"),
    (".sql", ".lua"): re.compile(rf"{_QUOTED}|(--.*)"),
}
# The value of such a key in YAML, with the lines that continue it.
_DESCRIPTION = re.compile(
    r"(?m)^( *+)(- +)?(?:description|title|summary|desc|step|verify|reason|reasoning):"
    r"(.*(?:\n(?:\1(?(2)  ) .*|[ \r]*$))*)"
)


class Text:
    """A file that is searched: its path, its text and what each part of it is for."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.directory, self.name = posixpath.split(path)
        self.matches = cache(self._matches)

    def _matches(self, regex: re.Pattern[str]) -> list[re.Match[str]]:
        """All matches in the code. Each mention may ask, and the file is searched once."""
        return list(regex.finditer(self.code))

    @cached_property
    def role(self) -> Role:
        if _DOCUMENT.search(self.path):
            return "document"
        is_program = self.text.startswith("#!") or (_MAIN in self.text and not self.is_library)
        return "script" if is_program or _is_script(self.path) else "code"

    @property
    def is_yaml(self) -> bool:
        return self.name.endswith((".yaml", ".yml"))

    @property
    def is_library(self) -> bool:
        """Whether it is a product's source or its unit test, where most names are examples."""
        return _is_library(self.path)

    @property
    def is_interpreted(self) -> bool:
        """Whether it is in a language that serves for scripts and for any other code."""
        return bool(_INTERPRETED.search(self.path))

    @cached_property
    def is_shell(self) -> bool:
        """Whether sh or bash expands its globs."""
        shebang = re.match(r"#!.*\b(\w*sh)\b", self.text)
        return shebang[1] != "zsh" if shebang else bool(_SHELL.search(self.path))

    def is_prose(self, offset: int) -> bool:
        if self.role == "document":
            return True
        if self.name.endswith(".txt") and self.role == "code":  # a list of files, or sentences
            return bool(_SENTENCE.search(self.text, max(offset - 40, 0), offset))
        return self.code[offset] != self.text[offset] or self._is_described(offset)

    @cached_property
    def code(self) -> str:
        """The text with blanks in the place of its comments and docstrings."""
        parts: list[str] = []
        done = 0
        for start, end in self._comments():
            lines = self.text[start:end].split("\n")
            parts += self.text[done:start], "\n".join(" " * len(line) for line in lines)
            done = end
        return "".join(parts) + self.text[done:]

    def _comments(self) -> Iterator[tuple[int, int]]:
        last = 0
        for found in self._syntax().finditer(self.text):
            if found.lastgroup == "doc":
                # A string on a line of its own may also be an argument, or an item.
                before = self.text[last : found.start()].rstrip()
                if not before.endswith(("(", "[", ",", "=", "\\", "+")):
                    yield found.span("doc")
            elif found.lastindex:
                yield found.span(found.lastindex)
            last = found.end()

    def _syntax(self) -> re.Pattern[str]:
        if self.name.endswith((".py", ".pyi", ".bzl")) or re.match(r"#!.*python", self.text):
            return _PYTHON_COMMENTS
        if _SLASHED.search(self.name) or re.match(r"#!.*\b(?:node|bun|deno)\b", self.text):
            return _SLASH_COMMENTS
        others = (syntax for ends, syntax in _OTHER_COMMENTS.items() if self.name.endswith(ends))
        return next(others, _HASH_COMMENTS)

    def _is_described(self, offset: int) -> bool:
        return bisect_right(self._descriptions, offset) % 2 == 1

    @cached_property
    def _descriptions(self) -> list[int]:
        """Where each starts and ends."""
        found = _DESCRIPTION.finditer(self.text) if self.is_yaml else ()
        return [edge for value in found for edge in value.span(3)]


def may_be_script(path: str) -> bool:
    """Whether a file is worth opening in a search of scripts alone."""
    if _DOCUMENT.search(path) or kind_of(posixpath.basename(path)):
        return False
    if _INTERPRETED.search(path) or "." not in posixpath.basename(path):
        return not _AMONG_SOURCES.search(path)
    return _is_script(path)


def _is_library(path: str) -> bool:
    return bool(_AMONG_SOURCES.search(path) or _UNIT_TEST.search(path))


def _is_script(path: str) -> bool:
    if _SETTINGS.search(path):
        return not _AMONG_SOURCES.search(path)
    if _INTERPRETED.search(path):
        return bool(_AMONG_SCRIPTS.search(path)) and not _is_library(path)
    return bool(_SCRIPT.search(path))
