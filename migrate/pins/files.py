"""The files that can pin Trailblaze, with their comments and messages blanked out."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from migrate.conversion import kind_of
from migrate.workspace import git
from migrate.workspace.files import read_content
from migrate.workspace.scan import walk

# Scripts, workflows and build files. A file with no extension counts if it starts with `#!`.
_BUILD_NAME = re.compile(
    r"""
    .*\.(sh|bash|zsh|command|ps1|bat|cmd|ya?ml|toml|gradle|kts|groovy|properties|nix|mk|env|pom
        |lockfile|hcl|tf|bzl|bazel)
    | (.*\.)?(docker|container|jenkins|brew|fast|rake|earth|just|(gnu)?make)file([.-](?!md$).*)?
    | \.env(rc|\..*)? | (package|\.?devcontainer)\.json | (pom|verification-metadata)\.xml
    | \.?trailblaze[-_.](skill-)?version(\.txt)?
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A file in these languages is a script only at the top or in such a directory. Elsewhere it is
# the application's code, of which there is too much to read before every commit.
_PROGRAM_SUFFIXES = (".py", ".rb", ".js", ".mjs", ".cjs", ".ts", ".kt")
_SCRIPT_DIRECTORY = re.compile(
    r"(^|/)\.?(scripts?|ci|bin|tools|tooling|e2e|github|buildkite|circleci|fastlane|buildSrc"
    r"|build-logic|[^/]*trailblaze[^/]*)/"
)
# What lies here describes, imitates or belongs to another project, and installs nothing.
_INERT_DIRECTORY = re.compile(
    r"(^|/)(docs?|node_modules|(__)?fixtures(__)?|testdata|ISSUE_TEMPLATE)/"
)

_STRING = r""" "(?:\\.|[^"\\\n])*" | '[^'\n]*' """
_HASH_COMMENT = r"(?<!\S)\#[^\n]*"
_BLOCK_COMMENT = r"(?<![^\s(;,])/\*(?s:.*?)\*/"
# A build file's `#` starts a line of a shell script that it embeds.
_SLASH_COMMENT = rf"(?<!:)//[^\n]* | {_BLOCK_COMMENT} | ^[ \t]*\#[^\n]*"
_COMMENTS = {
    (".gradle", ".kts", ".kt", ".groovy", "Jenkinsfile"): _SLASH_COMMENT,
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
_PRINTED_HERE_DOCUMENT = re.compile(
    r"""\bcat (?:>&2 )?<<-? ?["']?(\w+)["']?(?: >&2)? *\n(?s:.*?)^[ \t]*\1$""", re.MULTILINE
)
_SENTENCE = re.compile(r"""(?<![\w"'])(["'])[A-Z][a-z]+ [a-z]+ [^\n]*?\1""")
# A YAML value for people to read: several words, or a block of lines.
_LABEL_KEY = r"(?:name|displayName|label|title|description|summary|message|body)"
_LABEL = re.compile(
    rf"^([ ]*){_LABEL_KEY}: *[|>].*(?:\n(?:\1 .*)?$)*|^[ -]*{_LABEL_KEY}: +\S+ +\S.*", re.MULTILINE
)


@dataclass(frozen=True)
class BuildFile:
    """A script, a workflow or a build file. `path` starts at the top of the repository."""

    path: str
    content: bytes

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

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

    def line_at(self, offset: int) -> int:
        """Return the number of the line that has this offset of the text or the code."""
        return self.text.count("\n", 0, offset) + 1


def read_build_files(
    top: Path, is_excluded: Callable[[str], bool], *, tracked_only: bool
) -> list[BuildFile]:
    """Return the scripts, workflows and build files below `top` that are not ignored, by path."""
    contents = {}
    absent = set()
    for path in _list_files(top, tracked_only=tracked_only):
        if not _may_be_build_file(path) or is_excluded(path):
            continue
        name = path.rpartition("/")[2]
        if not os.path.lexists(f"{top}/{path}"):
            absent.add(path)
        elif "." in name or _BUILD_NAME.fullmatch(name) or _has_shebang(f"{top}/{path}"):
            content = read_content(top, path)
            if isinstance(content, bytes):
                contents[path] = content
    if absent:
        with suppress(git.GitError):
            contents.update(_read_outside_sparse_checkout(top, absent))
    return [BuildFile(path, contents[path]) for path in sorted(contents)]


def _list_files(top: Path, *, tracked_only: bool) -> Iterable[str]:
    if git.is_repository(top):
        listed = git.list_unignored(top, tracked_only=tracked_only)
        if listed is not None:
            return listed
    return walk(top, [top])


def _may_be_build_file(path: str) -> bool:
    directory, _, name = path.rpartition("/")
    if name.endswith(_PROGRAM_SUFFIXES):
        is_script = not directory or bool(_SCRIPT_DIRECTORY.search(path))
    else:
        is_script = not kind_of(name) and ("." not in name or bool(_BUILD_NAME.fullmatch(name)))
    return is_script and not _INERT_DIRECTORY.search(path)


def _has_shebang(location: str) -> bool:
    if not os.path.isfile(location):
        return False
    with suppress(OSError), open(location, "rb") as file:
        return file.read(2) == b"#!"
    return False


def _read_outside_sparse_checkout(top: Path, paths: set[str]) -> dict[str, bytes]:
    """Return those of the files that mention Trailblaze, and that only git's index has."""
    sparse = {path for path, entry in git.index(top).items() if entry.is_sparse} & paths
    if not sparse:
        return {}
    names = {f":(glob)**/*{os.path.splitext(path)[1]}" for path in sparse}
    mentioning = git.query(top, ["grep", "--cached", "-lziI", "trailblaze", "--", *names])
    contents = {}
    for path in sparse.intersection(mentioning):
        contents[path] = os.fsencode(git.run(top, ["cat-file", "blob", f":0:{path}"]))
    return contents


def _blank_comments(text: str, name: str) -> str:
    comment = _HASH_COMMENT
    for endings, pattern in _COMMENTS.items():
        if name.endswith(endings):
            comment = pattern

    def blank_unless_string(match: re.Match[str]) -> str:
        if match["string"]:
            return match[0]
        return _blank(match)

    tokens = re.compile(f"{comment} | (?P<string>{_STRING})", re.VERBOSE | re.MULTILINE)
    return tokens.sub(blank_unless_string, text)


def _blank_message(match: re.Match[str]) -> str:
    if match["pipe"] or _WRITES_TO_FILE.search(match["message"]):
        return match[0]
    return _blank(match)


def _blank(match: re.Match[str]) -> str:
    """Return spaces for the match, so that every line and offset stays."""
    return re.sub(r".", " ", match[0])
