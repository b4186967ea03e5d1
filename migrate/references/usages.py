"""Reads from the code around a mention what that code does with it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from migrate.references.mentions import Mention
from migrate.references.roles import Text
from migrate.settings.load import OWN_NAME, SHARED_NAME

# path: opened, or expanded as a glob. name: compared with a file's name. match: compared with a
# whole path, where * also matches a slash. filter: an include of Gradle's, or a workflow's
# filter. suffix: compared with the end of a name. apart: cut off a name.
Use = Literal["path", "name", "match", "filter", "suffix", "apart"]

_NEAR = 400  # characters to look at on each side, within a statement
_FAR = 4000  # and to look through for the lines that enclose it
_OPEN = r"""[rbf]?["'/]?\Z"""
_MORE = r"""(?:["'][^"']*["'], *)*"""  # the literals before it in one call
_USES: dict[Use, re.Pattern[str]] = {
    "apart": re.compile(
        r"\$\{\w+(?:%%?|//?|##?)\Z|%\Z|\b(?:basename|sed|patsubst|subst|rename)\b[^|;&()]*\Z"
        r"|(?i:remove_?suffix|trim_?(?:suffix|end)|delete_suffix|chomp|replace\w*|substring\w*"
        rf"|r?split|r?partition|r?strip|\bg?sub|\blen|basename|rename)\((?:[\w.]+, *)?{_OPEN}"
    ),
    "suffix": re.compile(
        rf"""(?i:ends?_?with\??|hassuffix)[( ]+(?:[\w.()]+, *)?{_MORE}{_OPEN}|\*["']\Z"""
        rf"|\be?grep +(?:-\w+ +)*{_OPEN}"
    ),
    "name": re.compile(rf"""(?:-i?name["',]* +|--(?:in|ex)clude[= ]|-Filter +){_OPEN}"""),
    "match": re.compile(
        rf"""(?:-i?(?:path|wholename)["',]* +|[=!]= *|\[ .* = |fnmatch\w*\([\w.()]+, *){_OPEN}"""
        rf"""|\bfnmatch\.filter\(.*, *{_OPEN}|\bgit\b[^|;&]*(?:ls-files| --)["', ][^|;&]*\Z"""
    ),
    "filter": re.compile(rf"\b(?:(?:in|ex)cludes?|hashFiles)\b[ (:=\[\"]*{_MORE}{_OPEN}"),
}
_CONSTANT = re.compile(r"""(\w+)(?:: *\w+)? = ["']\Z""")
_CASE = re.compile(r"""(?:\A\s*|\bcase .* in |;; *)(?:[^\s()]+ *\| *)*\(?\Z""")
_FILTER_KEY = re.compile(r"\s*(?:- )?(?:paths(?:-ignore)?|changes|filters):")
_TABLE = re.compile(r"(?m)^\[+ *([\w.-]+)")
_COMMAND = re.compile(r"\bfind\b|\bgit\b")
_LEAVES_OUT = re.compile(
    r"""(?:!|-not) +-i?(?:name|path|wholename) +["']?\Z|!\Z|\bgrep +-\w*v[^|]*\Z"""
    r"|(?i:exclude|ignore|skip|quarantine)\w*\W*\Z"
)
_EARLIER_ITEMS = re.compile(r"(?<![\w./*$-])(?:[\w./*$-]*\.yaml|\w+Of)\b")
_OVERWRITES = re.compile(
    r"""(?<![\w/-])(?:rm|mv|unlink|remove|delete|tee)[ (][^|;&]*\Z| >>? *["']?\Z"""
)
_DESTROYED = re.compile(
    r"\A[^;&\n]*(?:-delete\b|(?<!-)\brm |\.write_?(?i:text|bytes)\()"
    r"|\A[^;&\n]*;\s*do\s+rm |\.(?:unlink|delete)\(|\bos\.remove\("
)
# What makes a path one in a git revision: `REV:`, `REV -- ` or `--source REV`.
_REVISION = re.compile(
    r"""(?:\bgit\b.*\b(?:show|cat-file)\b[^;|&`]*|\b(?:HEAD|origin/|v\d)[^\s"':]*):["']?\Z"""
    r"|\bgit (?:(?:checkout|diff|log|show) (?:-\S+ )*[^-\s][^;|&`]* --|restore\b[^;|&`]* "
    r"(?:-s|--source\S*)) [^;|&`]*\Z"
)
_BREAK = re.compile(r"(?<!\\)(?<!\\\r)\n")
_SAYS = re.compile(
    r"(?i)(?<![\w/-])(?:echo|print\w*|puts|log\w*|warn\w*|error|info|debug|die|fail\w*|throw|raise|exit"
    r"|require|check|help|usage|message|description|name:)(?![\w/-])"
)
_NO_COMMAND = re.compile(r"(?:\W|then|else|do|[\w-]+:|\S+\))*+")
_ENGLISH = re.compile(r"(?i)(?<![\w$-])(?:the|each|every|are|an|must|should) \w")


class Usage:
    """A mention in its file. A statement is a line, with those that a backslash joins to it."""

    def __init__(self, file: Text, mention: Mention) -> None:
        self.file, self.mention = file, mention
        self.is_prose = file.is_prose(mention.start)
        self._text = text = file.text if self.is_prose else file.code
        floor = max(mention.start - _NEAR, 0)
        breaks = (found.end() for found in _BREAK.finditer(text, floor, mention.start))
        self.first = max(breaks, default=floor)
        ceiling = min(mention.end + _NEAR, len(text))
        self.last = end.start() if (end := _BREAK.search(text, mention.end, ceiling)) else ceiling
        self.before = _joined(text[self.first : mention.start])
        self.after = _joined(text[mention.end : self.last])

    @property
    def statement(self) -> str:
        return _joined(self._text[self.first : self.last])

    @cached_property
    def heads(self) -> list[tuple[int, str]]:
        """The lines that enclose the statement by their indentation, nearest first, by offset."""
        heads, depth, at = [], _depth(self.before + "."), self.first
        lines = self._text[max(at - _FAR, 0) : at].split("\n")[:-1] if depth else []
        for line in reversed(lines):
            at -= len(line) + 1
            if line.strip() and _depth(line) < depth:
                heads.append((at, line))
                depth = _depth(line)
        return heads

    @property
    def body(self) -> str:
        """The lines that the statement encloses."""
        return self._enclosed(self.last, _depth(self.before + "."))

    @property
    def block(self) -> str:
        """The nearest enclosing line with all that it encloses, or else the statement."""
        if not self.heads:
            return self.statement
        at, head = self.heads[0]
        return head + self._enclosed(at + len(head), _depth(head))

    def outwards(self) -> Iterator[str]:
        """The statement, then the lines that enclose it."""
        yield self.statement
        yield from (line for _, line in self.heads)

    @cached_property
    def use(self) -> Use:
        if use := next((use for use, cue in _USES.items() if cue.search(self.before)), None):
            return use
        if self.is_prose:
            return "path"
        if use := self._use_of_constant():
            return use
        if self.is_listed_filter or re.search(r"\b(?:in|ex)cludes?\b[ (=\[]*\s*\Z", self._head):
            return "filter"
        if self.mention.is_regex:
            return "suffix"
        is_case = re.match(r" *[|)]", self.after) and _CASE.search(self.before)
        return "match" if is_case and self._is_in_case() else "path"

    @property
    def is_listed_filter(self) -> bool:
        """Whether it says which changes start a job or need a review, and so runs nothing."""
        if self.file.name in ("CODEOWNERS", ".gitattributes", ".gitignore"):
            return True
        return self.file.is_yaml and any(map(_FILTER_KEY.match, self.outwards()))

    @property
    def is_own_setting(self) -> bool:
        """Whether it is one of this tool's settings, which are about the files before a run."""
        if self.file.name != SHARED_NAME:
            return self.file.name == OWN_NAME
        tables = _TABLE.findall(self.file.code, 0, self.mention.start)
        return bool(tables) and tables[-1].startswith("tool.trail-migrate")

    @property
    def is_pinned(self) -> bool:
        """Whether it is read from a git revision."""
        return bool(_REVISION.search(self.before))

    @property
    def is_branch(self) -> bool:
        """Whether code decides something by it, which may be what to do for one device."""
        return self.use in ("suffix", "match") and not _COMMAND.search(self.before)

    @property
    def takes_away(self) -> bool:
        """Whether what it names is left out, deleted or overwritten."""
        is_copied_to = re.search(r"\bcp +\S+ .*\Z", self.before) and not self.after.strip("\"' \r")
        is_item = not re.search(r"\w", self.before)
        return bool(
            self.file.name == ".gitignore"
            or _LEAVES_OUT.search(_EARLIER_ITEMS.sub("", self.before))
            or (is_item and _LEAVES_OUT.search(self._head))
            or _OVERWRITES.search(self.before)
            or _DESTROYED.search(self.after + self.body)
            or is_copied_to
        )

    @property
    def is_message(self) -> bool:
        """Whether it stands in a sentence that is shown to someone."""
        command = re.split(r"[;|]|&&|\$\(", self.before)[-1]
        is_passed_on = re.search(r"\|(?!\|)|(?<![-=\w])>(?!&2)", self.after)
        if self.use != "path" or (is_passed_on and self.file.is_shell):
            return False
        says = _SAYS.search(command)
        if says and self.file.is_shell and not _NO_COMMAND.fullmatch(command, 0, says.start()):
            says = None  # an argument
        said = command[says.end() :] if says else command
        has_words = re.search(r"\w\w[:,.]? +[(`'\\]*\Z", said) or re.match(r"[`']? +\w", self.after)
        return bool(has_words and (says or _ENGLISH.search(self.statement)))

    @property
    def _head(self) -> str:
        return self.heads[0][1] if self.heads else ""

    def _use_of_constant(self) -> Use | None:
        """What is done with a suffix that is given a name first."""
        constant = _CONSTANT.search(self.before)
        if not constant or not self.mention.written.startswith("."):
            return None
        named = self.file.matches(re.compile(rf"\b{constant[1]}\b(?![^\n(]*=[^=])"))
        leads = [self._text[max(at.start() - 40, 0) : at.start()] for at in named]
        if any(map(_USES["apart"].search, leads)):
            return "apart"
        return "suffix" if leads and all(map(_USES["suffix"].search, leads)) else None

    def _is_in_case(self) -> bool:
        above = self._text[max(self.first - _FAR, 0) : self.mention.start]
        return above.rfind("case ") > above.rfind("esac")

    def _enclosed(self, end: int, depth: int) -> str:
        lines = re.compile(rf"(?:\r?\n(?:[ \t]{{{depth + 1},}}.*|[ \t]*(?=\r?\n)))*")
        found = lines.match(self._text, end, end + _FAR)
        return found[0] if found else ""


def _joined(text: str) -> str:
    return re.sub(r" *\\\r?\n\s*", " ", text)


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
