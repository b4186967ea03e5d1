"""Finds what looks like the path of a Trailblaze file in any text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from migrate.lineage import PLATFORMS
from migrate.references.globs import UNKNOWN

_QUOTED = "[ ()&']"  # in a shell, these follow a backslash that is no Windows separator
SEPARATOR = re.compile(rf"/|%2[Ff]|\\+(?!\\|{_QUOTED})")

_LONGEST = 400
_EXTENSION = re.compile(r"\.(?:yaml|y\*ml|ya\?ml|\{ya?ml,ya?ml\}|\*)(?![^\W_]|-|\.\w|_+[^\W_])")
_STEM = re.compile(
    rf"(?:trail|blaze|shortcut|trailhead|waypoint)\\*\Z|(?:/|(?:{'|'.join(PLATFORMS)})[\w.-]*)\*\Z"
)
_ENCODED = r"(?i:%[2-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f])+)"  # one character of a URL
PLACEHOLDER = re.compile(
    r"\$?\{\{[^{}]*\}\}|\$\{[^{}]*\}|\{[^{}\s\"',]*\}|\$\([^()]*\)|\$\w+"
    r'|"\$(?:\w+|\{[^{}]*\})"(?=/)'
    rf"|(?!{_ENCODED}|%[89ABab][\dA-Fa-f]%)%\w+%|%(?:\(\w+\))?s|<[\w-]+>(?=[-./])"
)
_OPEN_EMPHASIS = re.compile(r"(?<!\w)_+[\w.]")
_PLAIN = r"[\w./*?-]"
_TOKEN = re.compile(rf"(?:{_ENCODED}|{PLACEHOLDER.pattern}|\{{[\w.,-]+\}}|\\ ?|{_PLAIN})+")


@dataclass(frozen=True)
class Mention:
    """A path as it is written, and where in the file each of its characters stands.

    A Python expression has characters that stand nowhere, such as the slash that a join adds.
    """

    written: str
    offsets: Sequence[int | None]

    @property
    def start(self) -> int:
        return next(offset for offset in self.offsets if offset is not None)

    @property
    def end(self) -> int:
        return next(offset for offset in reversed(self.offsets) if offset is not None) + 1

    @property
    def is_regex(self) -> bool:
        return bool(re.search(r"\\\.y", self.written))

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Where each part between separators stands in `written`."""
        between = list(re.finditer("/" if self.is_regex else SEPARATOR, self.written))
        starts = [0, *(separator.end() for separator in between)]
        ends = [*(separator.start() for separator in between), len(self.written)]
        return list(zip(starts, ends, strict=True))

    @property
    def parts(self) -> list[str]:
        return [self.written[start:end] for start, end in self.spans]

    @cached_property
    def path(self) -> str:
        """The mention as a plain path.

        It has forward slashes, UNKNOWN for each variable, and a regular expression as a glob.
        """
        path = PLACEHOLDER.sub(UNKNOWN, self.written)
        path = re.sub(r"(?:^|(?<=/))\.\*", "**", path)
        if self.is_regex:
            return "*" + re.sub(r"\\+", "", re.sub(r"(?<!\\)\.\*", "**", path))
        path = unquote(SEPARATOR.sub("/", path).replace("\\", ""))
        # The start of a name such as `.trail.yaml` is in a variable, or it is a test of a suffix.
        return UNKNOWN + path if re.fullmatch(r"[-._][^/]*", path) else path


class Scanner:
    """Finds the paths that a text mentions.

    It takes the names of files and directories, to tell a space in a path from its start.
    It also finds each path, of any kind of file, that has one of `renamed` as a part.
    """

    def __init__(self, names: Iterable[str] = (), renamed: Iterable[str] = ()) -> None:
        words = "|".join(map(re.escape, renamed))
        self._renamed = re.compile(rf"(?<![^\W_])(?<![.-])(?:{words})") if words else None
        self._odd_names: dict[str, list[str]] = defaultdict(list)  # by their plain ending
        for name in sorted(names, key=len, reverse=True):
            *start, ending = re.split(rf"(?!{_PLAIN}).", name)
            if start:
                escaped = re.sub(_QUOTED, r"\\\g<0>", name)
                self._odd_names[ending] += [name, escaped, name.replace(" ", "%20")]

    def mentions(self, text: str) -> Iterator[Mention]:
        starts: dict[int, int] = {}
        for end in sorted({*_ends(text), *self._renamed_ends(text)}):
            start = self._start(text, end)
            if not text.startswith("_", end) or _OPEN_EMPHASIS.search(_line_to(text, end)):
                starts.setdefault(start, end)
        for start, end in starts.items():
            if start < end:
                yield Mention(text[start:end], range(start, end))

    def _renamed_ends(self, text: str) -> Iterator[int]:
        for word in self._renamed.finditer(text) if self._renamed else ():
            token = _TOKEN.match(text, word.start())
            assert token
            path = re.sub(r"(?<!/)(?<!/\*)[.?*_]+\Z|\.+\Z|\\[nrt ]?\Z", "", token[0])
            rest = path.removeprefix(word[0])
            is_nested = text.endswith(("/", "\\"), 0, word.start())
            if SEPARATOR.match(rest) or (not rest and (is_nested or "." in path)):
                yield word.start() + len(path)

    def _start(self, text: str, end: int) -> int:
        floor = max(end - _LONGEST, 0)
        floor = max(floor, text.rfind("\n", floor, end) + 1)
        start = _token_start(text, floor, end)
        while True:
            head = SEPARATOR.split(text[start:end], 1)[0]
            for name in self._odd_names.get(head, ()):
                if text.endswith(name, floor, start + len(head)):
                    start = _token_start(text, floor, start + len(head) - len(name))
                    break
            else:
                return start + _lead(text, start, end)


def _ends(text: str) -> Iterator[int]:
    for extension in _EXTENSION.finditer(text):
        dot, end = extension.span()
        if _STEM.search(text, max(dot - 40, 0), dot):
            yield end


def _line_to(text: str, end: int) -> str:
    return text[max(end - _LONGEST, 0) : end].rpartition("\n")[2]


def _token_start(text: str, floor: int, end: int) -> int:
    tokens = _TOKEN.finditer(text, floor, end)
    return next((token.start() for token in tokens if token.end() == end), end)


def _lead(text: str, start: int, end: int) -> int:
    """How many of the token's first characters belong to what surrounds the path."""
    token = text[start:end]
    if "/" in token and (escape := re.match(r".*\\[nrt]", token)):
        return escape.end()
    if delimiter := re.match(r"s?/(?=\\*\.trail|\.\*\\)", token):  # of a regular expression
        return delimiter.end()
    if token.startswith("-") and text.endswith(":", 0, start):  # ${NAME:-default}
        return 1
    emphasis = re.match(r"[*_]+(?=[^\W_]|\.+/)", token)  # Markdown's **path** and _path_
    if not emphasis:
        return 0
    # It may close a few words later, where the * of a glob would not follow a word.
    closing = rf"(?:[ ,.:#][^\n*_]{{0,80}}(?<=[\w.:]))?{re.escape(emphasis[0][::-1])}(?![\w/])"
    return emphasis.end() if re.compile(closing).match(text, end) else 0
