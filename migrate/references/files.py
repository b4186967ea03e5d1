"""Tells the language of a searched file, and which of its parts are code and which prose."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from migrate.conversion import kind_of
from migrate.findings import Impact
from migrate.model.pack import SETTINGS

Language = Literal[
    "history",  # a changelog, a log or checksums, which rightly keep an old path
    "document",
    "patch",
    "trailblaze",  # a trail, a waypoint or an edge
    "shell",
    "make",
    "python",
    "config",
    "filter",  # a pattern on each line, as in .gitignore
    "code",  # anything else
]

# The first that fits a path counts.
_LANGUAGES: dict[Language, str] = {
    "history": (
        r"(?i:(?:\A|/)(?:change[_-]?log|changes|history|news|release[_-]?notes)"
        r"(?:[\w.-]*\.(?:md|rst|txt|adoc))?\Z"
        r"|(?:\A|/)(?:changelog(?:s|\.d)?|\.changeset|release[_-]?notes|devlog)/.*\.(?:md|txt|rst)\Z"
        r"|\.(?:log|sha\d*|sha\d+sums?|md5|sum|lock)\Z|(?:sha\d*|md5|check)sums(?:\.txt)?\Z)"
    ),
    "document": (
        r"(?i:\.(?:md|mdx|mdc|markdown|rst|adoc|asciidoc|org|tex|html?|svg|mmd|puml))\Z"
        r"|(?:\A|/)(?:README|NOTES|TODO|CONTRIBUTING)(?:\.txt)?\Z"
        r"|(?:\A|/)(?:docs?/.*\.txt|llms[\w-]*\.txt|\.cursorrules)\Z"
    ),
    "patch": r"\.(?:patch|diff)\Z",
    "shell": r"\.(?:sh|bash|zsh|bats|command)\Z|(?:\A|/)(?:\.husky/[\w-]+|\.envrc)\Z",
    "make": r"(?:\A|/)(?:\w*[Mm]akefile(?:\.\w+)?|\.?[Jj]ustfile)\Z|\.(?:mk|just)\Z",
    "python": r"\.pyi?\Z",
    "config": r"\.(?:ya?ml|json)\Z|(?:\A|/)\.(?:lintstagedrc|yamllint)\Z",
    "filter": r"(?:\A|/)(?:\.[\w-]*ignore|CODEOWNERS|\.editorconfig)\Z",
}
# A file that a build or a CI runs or reads, such as `build.gradle`, `Fastfile` or `.env`.
_BUILD_FILE = re.compile(
    r"(?:\.(?:fish|ps1|bat|cmd|gradle|kts|groovy|bzl|bazel|cmake|rake|toml|env|properties)"
    r"|(?:\A|/)(?:[A-Z]\w+file(?:\.\w+)?|BUILD|BUCK|CMakeLists\.txt|pom\.xml|build\.xml|tox\.ini"
    r"|package\.json|\.[\w.-]+)|\.ya?ml)\Z"
)
_INTERPRETED = re.compile(r"\.(?:py|rb|pl|[cm]?[jt]s)\Z")
# In a dot directory, at the root, or in a directory such as `scripts`.
_AMONG_SCRIPTS = re.compile(r"\A\.|\A[^/]*\Z|(?:\A|/)(?:ci|scripts?|bin|fastlane|e2e)/|\Atools/")
_AMONG_SOURCES = re.compile(r"(?:\A|/)(?:src|resources|fixtures|testdata)/")
# Such as `tests/x.py`, `test_x.py`, `x.spec.ts` or `XTest.kt`.
_UNIT_TEST = re.compile(r"(?:\A|/)(?:tests?/|test_[^/]*\Z)|(?:[._](?:test|spec)|Tests?)\.\w+\Z")

# These patterns are compiled at their first use, since most runs review no file.
_NAMES_WITH_SLASH_COMMENTS = (
    r"(?:\.(?:kts?|java|groovy|gradle|scala|swift|go|rs|dart|php|[cm]?[jt]sx?|json[c5]?|s?css"
    r"|c|cc|cpp|cs|h|hpp|mm?|proto)|Jenkinsfile[\w.]*)\Z"
)
# A string on one line, and one in triple quotes.
QUOTED = r""""(?:[^"\\\n]|\\.){0,999}+"|'(?:[^'\\\n]|\\.){0,999}+'"""
LONG_QUOTED = r"""(?s:\"\"\".*?\"\"\"|'''.*?''')"""
# Each finds the strings too, so as to pass over them. Its group is the comment.
_SLASH_COMMENTS = rf"{LONG_QUOTED}|{QUOTED}|`[^`]*`|\\/|(//(?!go:\w).*|(?s:/\*.*?(?:\*/|\Z)))"
# A `#` starts a comment after a space or Make's `@`, but not in `$#`, `#SBATCH` or `#include`.
_HASH_COMMENTS = rf"{QUOTED}|((?<![^\s@])#(?!SBATCH|include ).*)"
# The group `doc` is a string in triple quotes that starts its line.
_PYTHON_COMMENTS = (
    rf"(?:\A|(?<=\n))[ \t]*[rRuU]?(?P<doc>{LONG_QUOTED})|{LONG_QUOTED}|{QUOTED}|(#.*)"
)
_OTHER_COMMENTS = {
    (".xml", ".plist"): r"(?s)(<!--.*?(?:-->|\Z))",
    (".bat", ".cmd"): r"(?im)^[ \t@]*((?:rem\b|::).*)",
    (".ps1",): rf"{QUOTED}|((?s:<#.*?(?:#>|\Z))|(?<!\S)#.*)",
    (".ini", ".cfg"): r"(?m)^[ \t]*([;#].*)",
    (".sql", ".lua"): rf"{QUOTED}|(--.*)",
}
# The value of such a key in YAML, with the lines that continue it.
_DESCRIPTION = (
    r"(?m)^( *+)(- +)?(?:description|title|summary|desc|step|verify|reason|reasoning|context):"
    r"(.*(?:\n(?:\1(?(2)  ) .*|[ \r]*$))*)"
)
# How many characters of a line are looked at on each side of a path. A minified line is endless.
_MAX_LINE_REACH = 400


class Span(NamedTuple):
    """A place in a file: the offset of its first character, and of the one after its last."""

    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end

    def shrink(self, count: int) -> Span:
        """Return the place without `count` characters at each end, such as a string's quotes."""
        return Span(self.start + count, self.end - count)


class Spans:
    """Places in a file, which may overlap."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._edges: list[int] = []  # start, end, start, end: an odd number before means inside
        for start, end in sorted(spans):
            if self._edges and start <= self._edges[-1]:
                self._edges[-1] = max(self._edges[-1], end)
            else:
                self._edges += [start, end]

    def __contains__(self, offset: int) -> bool:
        return bisect_right(self._edges, offset) % 2 == 1


class SearchedFile:
    """A file's path and text, and what each part of it is for."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.directory, self.name = posixpath.split(path)
        self.language = detect_language(path, text)

    @cached_property
    def is_script(self) -> bool:
        """Return whether it is there to act on this repository.

        Other code, such as a product's source or its unit test, may be about anybody's files.
        """
        if self.text.startswith("#!") or self.language in ("shell", "make", "filter"):
            return True
        if _INTERPRETED.search(self.path):
            is_program = bool(_AMONG_SCRIPTS.search(self.path)) or "\nif __name__ ==" in self.text
            return is_program and not self.is_library
        return bool(_BUILD_FILE.search(self.path)) and not _AMONG_SOURCES.search(self.path)

    @property
    def is_generated(self) -> bool:
        """Return whether a build writes it, so that its source is the place to repair."""
        return self.name.endswith((".min.js", ".bundle.js", ".js.map"))

    @cached_property
    def is_library(self) -> bool:
        """Return whether it is a product's source, a unit test or a fixture."""
        return bool(_AMONG_SOURCES.search(self.path) or _UNIT_TEST.search(self.path))

    def is_prose(self, offset: int) -> bool:
        """Return whether an offset is in a document, a comment or a description."""
        if self.language in ("document", "history"):
            return True
        return offset in self.comments or offset in self._descriptions

    def get_impact_at(self, offset: int) -> Impact:
        """Return what a name that is sure to go stale does at this place."""
        if self.is_prose(offset):
            return "prose"
        return "breaks"

    @cached_property
    def comments(self) -> Spans:
        return Spans(self._comment_spans)

    @cached_property
    def code(self) -> str:
        """Return the text with blanks in the place of its comments and docstrings."""
        parts = []
        done = 0
        for start, end in self._comment_spans:
            parts += [self.text[done:start], re.sub(r"[^\n]", " ", self.text[start:end])]
            done = end
        return "".join(parts) + self.text[done:]

    def read(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def find_line_start(self, offset: int) -> int:
        floor = max(offset - _MAX_LINE_REACH, 0)
        return max(self.text.rfind("\n", floor, offset) + 1, floor)

    def find_line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset, offset + _MAX_LINE_REACH)
        return end if end >= 0 else min(offset + _MAX_LINE_REACH, len(self.text))

    def read_before(self, offset: int) -> str:
        """Return what stands before an offset on its line."""
        return self.text[self.find_line_start(offset) : offset]

    def read_after(self, offset: int) -> str:
        """Return what stands from an offset to the end of its line."""
        return self.text[offset : self.find_line_end(offset)]

    @cached_property
    def _comment_spans(self) -> list[Span]:
        return list(self._find_comments())

    def _find_comments(self) -> Iterator[Span]:
        """Yield the place of each comment and docstring."""
        done = 0
        for found in re.finditer(self._choose_comment_syntax(), self.text):
            if found.lastgroup == "doc":
                # A string on a line of its own may also be an argument, or an item.
                before = self.text[done : found.start()].rstrip()
                if not before.endswith(("(", "[", ",", "=", "\\", "+")):
                    yield Span(*found.span("doc"))
            elif found.lastindex:
                yield Span(*found.span(found.lastindex))
            done = found.end()

    def _choose_comment_syntax(self) -> str:
        """Return the regular expression that finds this file's comments."""
        if self.language == "python" or self.name.endswith(".bzl"):
            return _PYTHON_COMMENTS
        is_javascript_program = re.match(r"#!.*\b(?:node|bun|deno)\b", self.text)
        if is_javascript_program or re.search(_NAMES_WITH_SLASH_COMMENTS, self.name):
            return _SLASH_COMMENTS
        for endings, syntax in _OTHER_COMMENTS.items():
            if self.name.endswith(endings):
                return syntax
        return _HASH_COMMENTS

    @cached_property
    def _descriptions(self) -> Spans:
        """The places of YAML's values that are written for people, such as a `description`."""
        if not self.name.endswith((".yaml", ".yml")):
            return Spans([])
        spans = []
        for found in re.finditer(_DESCRIPTION, self.text):
            # Bitbucket's `step:` holds commands, and Trailblaze's a sentence.
            if self.language == "trailblaze" or found[3].partition("\n")[0].strip():
                spans.append(Span(*found.span(3)))
        return Spans(spans)


def detect_language(path: str, text: str = "") -> Language:
    """Return the language of a file, by its path or the `#!` line of its text."""
    name = posixpath.basename(path)
    # `trailblaze.yaml` is the workspace's settings, unless it has steps.
    is_settings = name == SETTINGS and not re.search(r"(?m)^(?:- |trail:)", text)
    if kind_of(name) and not is_settings:
        return "trailblaze"
    if re.match(r"#!.*\b(?:ba|z|da|k)?sh\b", text):
        return "shell"
    if re.match(r"#!.*python", text):
        return "python"
    for language, paths in _LANGUAGES.items():
        if re.search(paths, path):
            return language
    return "code"


def may_be_script(path: str) -> bool:
    """Return whether a file is worth opening in a search of scripts alone."""
    language = detect_language(path)
    if language in ("history", "document", "patch", "trailblaze"):
        return False
    if _INTERPRETED.search(path) or "." not in posixpath.basename(path):
        return not _AMONG_SOURCES.search(path)
    return SearchedFile(path, "").is_script
