"""Tell the code of a script or a build file from its comments, messages and labels.

Those often quote a way to install Trailblaze, and pin nothing. The patterns here are written for
`re.VERBOSE`, unless they are compiled without it.
"""

from __future__ import annotations

import posixpath
import re
from functools import cached_property

_STRING = r""" "(?:\\.|[^"\\\n])*" | '[^'\n]*' """
_HASH_COMMENT = r"(?<!\S)\#[^\n]*"
_BLOCK_COMMENT = r"(?<![^\s(;,])/\*(?s:.*?)\*/"
# A build file's `#` starts a line of a shell script that it embeds.
_SLASH_COMMENT = rf"(?<!:)//[^\n]* | {_BLOCK_COMMENT} | ^[ \t]*\#[^\n]*"
# By the end of a file's name. Any other file has the comments of a shell.
_COMMENTS = {
    (".gradle", ".kts", ".kt", ".groovy"): _SLASH_COMMENT,
    (".js", ".mjs", ".cjs", ".ts", ".json"): _SLASH_COMMENT,
    (".nix", ".hcl", ".tf"): f"{_HASH_COMMENT} | {_SLASH_COMMENT}",
    (".xml", ".pom"): r"<!--(?s:.*?)-->",
    (".bat", ".cmd"): r"^[ \t@]*(?i:rem\b|::)[^\n]*",
    (".ps1",): rf"<\#(?s:.*?)\#> | {_HASH_COMMENT}",
    (".py",): r"""\#[^\n]* | ^[ \t]*r?(?P<quotes>"{3}|'{3})(?s:.*?)(?P=quotes)""",
    (".properties",): r"^[ \t]*[\#!][^\n]*",
}

# A command that prints or searches its arguments, as in `echo "Try: brew install ..."`.
_MESSAGE = re.compile(
    rf"""
    (?: ^ | [;&|{{(@] | \b(?:then|else|do|RUN)[ ] | (?:run|script):[ ] | -[ ] ) [ \t]*
    (?P<message>
        (?: echo | printf? | println | puts | die | fail | abort | error | warn(?:ing)? | info
          | log(?:_\w+)? | Write-\w+ | (?:console|logger|log|UI)\.\w+ | sys\.exit | raise | throw
          | grep | sed | assert[\w.]* )
        [ (] (?: {_STRING} | >&\d | \\\n | [^;&|\n] )*
    ) (?P<pipe> \|(?!\|) )?
    """,
    re.VERBOSE | re.MULTILINE,
)
# `echo "TRAILBLAZE_VERSION=..." >> "$GITHUB_ENV"` is no message: it sets the variable.
_WRITES_TO_FILE = re.compile(r""">[ ]*(?!.*(?:/dev/|SUMMARY|\.md\b))["']?[\w$./~][^ ]*[ ]*$""")
# A usage text, as in `cat <<EOF`. One that is sent to a file or a pipe may be a script.
_PRINTED_HERE_DOCUMENT = re.compile(
    r"""\bcat (?:>&2 )?<<-? ?["']?(\w+)["']?(?: >&2)? *\n(?s:.*?)^[ \t]*\1$""", re.MULTILINE
)
# A quoted text that starts like a sentence, as in `hint = "Please run brew install ..."`.
_SENTENCE = re.compile(r"""(?<![\w"'])(["'])[A-Z][a-z]+ [a-z]+ [^\n]*?\1""")
# A YAML value for people to read: several words, or a block of lines.
_LABEL_KEY = r"(?:name|displayName|label|title|description|summary|message|body)"
_LABEL = re.compile(
    rf"^([ ]*){_LABEL_KEY}: *[|>].*(?:\n(?:\1 .*)?$)*|^[ -]*{_LABEL_KEY}: +\S+ +\S.*", re.MULTILINE
)


class BuildFile:
    """A script, a workflow or a build file. `path` starts at the top of the repository."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.name = posixpath.basename(path)
        self.content = content

    @cached_property
    def text(self) -> str:
        return self.content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    @cached_property
    def code(self) -> str:
        """The text, with spaces in place of all that is there for people to read."""
        code = _blank_comments(self.text, self.name)
        if self.name.endswith((".yml", ".yaml")):
            code = _LABEL.sub(_blank, code)
        code = _PRINTED_HERE_DOCUMENT.sub(_blank, code)
        code = _MESSAGE.sub(_blank_message, code)
        return _SENTENCE.sub(_blank, code)

    def find_line(self, offset: int) -> int:
        """Return the number of the line that has this offset of the text or the code."""
        return self.text.count("\n", 0, offset) + 1


def _blank_comments(text: str, name: str) -> str:
    """Blank the comments. Strings are matched too, since a `#` or `//` in one starts none."""

    def blank_unless_string(match: re.Match[str]) -> str:
        if match["string"]:
            return match[0]
        return _blank(match)

    comment_or_string = f"{_choose_comment_pattern(name)} | (?P<string>{_STRING})"
    return re.sub(comment_or_string, blank_unless_string, text, flags=re.VERBOSE | re.MULTILINE)


def _choose_comment_pattern(name: str) -> str:
    for endings, pattern in _COMMENTS.items():
        if name.lower().endswith(endings):
            return pattern
    if "jenkinsfile" in name.lower():  # it is Groovy, also as `Jenkinsfile.nightly`
        return _SLASH_COMMENT
    return _HASH_COMMENT


def _blank_message(match: re.Match[str]) -> str:
    """Blank what a command prints, unless that goes on to a file or to another command."""
    if match["pipe"] or _WRITES_TO_FILE.search(match["message"]):
        return match[0]
    return _blank(match)


def _blank(match: re.Match[str]) -> str:
    """Return spaces for the match, so that every line and offset stays."""
    return re.sub(r".", " ", match[0])
