"""Finds what looks like the path of a Trailblaze file in any text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from migrate.lineage import PLATFORMS

UNKNOWN = "\0"  # stands for a part of a path that is computed at run time
_QUOTED = "[ ()&']"  # in a shell, these follow a backslash that is no Windows separator
SEPARATOR = re.compile(rf"/|\\+(?!\\|{_QUOTED})")

_LONGEST = 400
_EXTENSION = re.compile(r"\.(?:yaml|y\*ml|ya\?ml|\{ya?ml,ya?ml\}|\*)(?![\w-]|\.\w)")
_STEM = re.compile(
    rf"(?:trail|blaze|shortcut|trailhead|waypoint)\\*\Z|(?:/|(?:{'|'.join(PLATFORMS)})[\w-]*)\*\Z"
)
_PLACEHOLDER = (
    r"\$?\{\{[^{}]*\}\}|\$\{[^{}]*\}|\{[^{}\s\"',]*\}|\$\([^()]*\)|\$\w+"
    r"|%(?!20)\w+%|%(?:\(\w+\))?s|<[\w-]+>(?=[-./])"
)
_PLAIN = r"[\w./*?-]"
_TOKEN = re.compile(rf"(?:{_PLACEHOLDER}|\{{[\w.,-]+\}}|%20|\\ ?|{_PLAIN})+")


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
    def path(self) -> str:
        """With forward slashes, UNKNOWN for each variable, and a regular expression as a glob."""
        path = re.sub(_PLACEHOLDER, UNKNOWN, self.written)
        path = re.sub(r"(?:^|(?<=/))\.\*", "**", path)
        if re.search(r"\\\.y", path):
            return "*" + re.sub(r"\\+", "", re.sub(r"(?<!\\)\.\*", "**", path))
        path = SEPARATOR.sub("/", path).replace("\\", "").replace("%20", " ")
        # The start of a name such as `.trail.yaml` is in a variable, or it is a test of a suffix.
        return UNKNOWN + path if re.fullmatch(r"[-._][^/]*", path) else path


class Scanner:
    """Takes the names of files and directories, to tell a space in a path from its start."""

    def __init__(self, names: Iterable[str]) -> None:
        self._odd_names: dict[str, list[str]] = defaultdict(list)  # by their plain ending
        for name in sorted(names, key=len, reverse=True):
            *start, ending = re.split(rf"(?!{_PLAIN}).", name)
            if start:
                escaped = re.sub(_QUOTED, r"\\\g<0>", name)
                self._odd_names[ending] += [name, escaped, name.replace(" ", "%20")]

    def mentions(self, text: str) -> Iterator[Mention]:
        for extension in _EXTENSION.finditer(text):
            dot, end = extension.span()
            if _STEM.search(text, max(dot - 40, 0), dot):
                start = self._start(text, end)
                yield Mention(text[start:end], range(start, end))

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


def _token_start(text: str, floor: int, end: int) -> int:
    tokens = _TOKEN.finditer(text, floor, end)
    return next((token.start() for token in tokens if token.end() == end), end)


def _lead(text: str, start: int, end: int) -> int:
    """How many of the token's first characters belong to what surrounds the path."""
    token = text[start:end]
    if "/" in token and (escape := re.match(r".*\\[nrt]", token)):
        return escape.end()
    if token.startswith("-") and text.endswith(":", 0, start):  # ${NAME:-default}
        return 1
    emphasis = re.match(r"\*+(?=\w)", token)  # Markdown's **path**
    return emphasis.end() if emphasis and text.startswith(emphasis[0], end) else 0
