"""Finds what looks like a path in any text, and spells it out with its variables and its parts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from urllib.parse import unquote

from migrate.lineage import PLATFORMS
from migrate.references.files import QUOTED, SearchedFile
from migrate.references.spelling import ROOT, UNKNOWN, Span, Spelling
from migrate.references.uses import TRAIL_NAME

TRAIL_PATH = re.compile(rf"{TRAIL_NAME.pattern}|/(?:{'|'.join(PLATFORMS)})[\w.-]*\*|/\*\.yaml")

_ENCODED = r"(?i:%[2-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f])+)"  # one character of a URL
_VARIABLE = (
    r"\$?\{\{[^{}]*\}\}|[$#]\{[^{}]*\}|\{[^{}\s\"',]*\}|\$\([^()]*\)|\$(?:env:)?\w+"
    r'|"\$(?:\w+|\{[^{}]*\})"(?=/)'
    rf"|(?!{_ENCODED}|%[89ABab][\dA-Fa-f]%)%\w+%|%(?:\(\w+\))?s|<[\w-]+>(?=[-./])"
)
_PLAIN = r"[\w./*?-]"
_TOKEN = re.compile(
    rf"(?:{_ENCODED}|{_VARIABLE}|\{{[\w.,-]+\}}|@\([\w|]+\)|\[[\w!^-]{{1,9}}\](?=[*.])"
    rf"|\\[ ()&']?|{_PLAIN})+"
)
_SPECIAL = re.compile(
    rf"(?P<encoded>{_ENCODED})|(?P<variable>{_VARIABLE})|\\(?P<escaped>[ ()&'])|\\+"
)
_ENDING = re.compile(r"(?<=\.yaml)(?:\\[nrt].*|\?\w*|[.*]+|[*_]+\.?|\\)\Z|\.+\Z|\\[nrt]?\Z")
_ESCAPE_BEFORE = re.compile(r".*\\[nrt](?=.*/)")
_EMPHASIS = re.compile(r"[*_]+(?=[^\W_]|\.+/)")
_OPERAND = rf"{QUOTED}|[\w.]+(?:\((?:{QUOTED}|[\w.]*)\))?(?:\.\w+(?:\(\))?|\[\d\])*"
_JOINING_METHOD = r"\)*\.(?:resolve|joinpath|join|file|dir|appendingPathComponent)\("
_JOINING_CALL = re.compile(r"(?:join|resolve|File|Path|Paths\.get|Path\.of|Join|joinpath)\Z")
_EARLIER_PART = re.compile(rf"(?<![\w.])({_OPERAND})\s*(/|\+|,|{_JOINING_METHOD}|)\s*[rf]?\Z")
_LATER_PART = re.compile(rf"\s*(/|\+|,|{_JOINING_METHOD})\s*[rf]?({_OPERAND})")
_ASSIGNMENT = re.compile(r"(?m)(?<![\w.-])(\w+)(?:: *[\w<>?]+)? *[:?]?=(?![=>~]) *")
_AFTER_COMMAND = re.compile(r'\)"?(/[\w./-]+)"?\Z')
_ROOT_VARIABLE = re.compile(r"rootDir|rootProject(?:\.\w+)*|github\.workspace|GITHUB_WORKSPACE")
_DEEPEST = 4  # variables within variables


class Scanner:
    """Finds paths. It takes the names of files and directories, to know those with a space."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._odd_names: dict[str, list[str]] = defaultdict(list)  # by their plain ending
        for name in sorted(names, key=len, reverse=True):
            *start, ending = re.split(rf"(?!{_PLAIN}).", name)
            if start:
                escaped = re.sub(r"[ ()&']", r"\\\g<0>", name)
                self._odd_names[ending] += [name, escaped, name.replace(" ", "%20")]

    def find(self, file: SearchedFile, sign: re.Pattern[str]) -> Iterator[Span]:
        """Yield the place of each path that has the sign in it."""
        done = 0
        for found in sign.finditer(file.text):
            if found.start() >= done:
                start, done = self._find_token(file, found.start(), done)
                if start < done:
                    yield _trim(file, start, done)

    def _find_token(self, file: SearchedFile, inside: int, floor: int) -> Span:
        """Return the place of the path around an offset.

        A space ends a path, unless the repository has a name with it, such as `gift card`.
        """
        text = file.text
        floor = max(floor, file.line_start(inside))
        start, end = _token_around(text, floor, inside, file.line_end(inside))
        while True:
            head = re.split(r"/|\\(?![ ()&'])", text[start:end], maxsplit=1)[0]
            head_end = start + len(head)
            names = [n for n in self._odd_names.get(head, ()) if text.endswith(n, floor, head_end)]
            if not names:
                return start, end
            start, _ = _token_around(text, floor, head_end - len(names[0]), end)


def _token_around(text: str, floor: int, inside: int, ceiling: int) -> Span:
    """Return the place of the run of path characters and variables around an offset."""
    for token in _TOKEN.finditer(text, floor, ceiling):
        if token.end() > inside:
            for variable in re.compile(_VARIABLE).finditer(text, *token.span()):
                if variable.start() + 2 <= inside < variable.end() - 1:  # as in $(ls *.trail.yaml)
                    return _token_around(text, variable.start() + 2, inside, variable.end() - 1)
            return min(token.start(), inside), token.end()
    return inside, inside


def _trim(file: SearchedFile, start: int, end: int) -> Span:
    """Return a token's place without what surrounds the path, such as a full stop."""
    text = file.text
    is_prose = file.is_prose(start)
    ending = _ENDING.search(text, start, end)
    if ending and (is_prose or "_" not in ending[0]):
        end = ending.start()
    is_bold = is_prose and "**" in file.before(start) + text[start : start + 2]
    if is_bold and text.endswith("**", start, end) and not text.endswith("/**", start, end):
        end -= 2

    escape = _ESCAPE_BEFORE.match(text, start, end)
    if escape:  # "Running\ntrails/pay/ios.trail.yaml"
        return escape.end(), end
    if text.startswith(":-", start - 1):  # ${NAME:-default}
        return start + 1, end
    if file.language == "patch" and text.startswith(("a/", "b/"), start):
        return start + 2, end
    emphasis = _EMPHASIS.match(text, start, end)  # Markdown's **path** and _path_
    if is_prose and emphasis and emphasis[0][::-1] in file.after(end):
        return emphasis.end(), end
    return start, end


class PathSpeller:
    """Spells out the paths of one file, in whatever language it is written.

    A variable counts if the file sets it once, to a path.
    """

    def __init__(self, file: SearchedFile) -> None:
        self._file = file

    def spell(self, span: Span, depth: int = 0) -> Spelling:
        """Return a path with its variables, and with the parts that code joins to it."""
        start, end = span
        path = self.fill(span, depth)
        if self._file.is_prose(start) or self._file.language in ("shell", "make", "config"):
            return path
        if self._file.text[start - 1 : start] in ("'", '"'):
            path = self._join_earlier(start - 1, depth) + path
        if self._file.text[end : end + 1] in ("'", '"'):
            path += self._join_later(end + 1, depth)
        return path

    def fill(self, span: Span, depth: int = 0) -> Spelling:
        """Return a text with its variables, plain slashes, and no escapes."""

        def replace(match: re.Match[str], found: Spelling) -> Spelling:
            if match["variable"]:
                name = match["variable"].strip('"$#%{}()<> ').removeprefix("env:")
                return self.look_up(name, depth).used_at(found.span)
            if match["encoded"]:
                return Spelling.made(unquote(match[0]), found.span)
            return Spelling.made(match["escaped"] or "/", found.span)

        start, end = span
        return Spelling.written(self._file.text[start:end], start).substitute(_SPECIAL, replace)

    def fill_variables(self, text: Spelling) -> Spelling:
        """Return a command in a string, with the variables that the code around it puts in."""

        def replace(match: re.Match[str], found: Spelling) -> Spelling:
            name = (match[1] or match[2]).strip()
            value = self.look_up(name)
            if UNKNOWN not in value.text:
                return value.used_at(found.span)
            return Spelling.made(f"${{{re.sub(r'[^A-Za-z_0-9]', '_', name)}}}", found.span)

        return text.substitute(re.compile(r"[$#]\{([\w.() ]+)\}|\$(\w+)"), replace)

    def look_up(self, name: str, depth: int = 0) -> Spelling:
        """Return the path that a variable is set to."""
        if _ROOT_VARIABLE.fullmatch(name):
            return Spelling.made(ROOT)
        offsets = self._assignments.get(name, [])
        if len(offsets) != 1 or depth >= _DEEPEST:
            return Spelling.of_variable(name)
        value = self._file.code[offsets[0] : self._file.line_end(offsets[0])].rstrip("; \r")
        if self._file.language in ("shell", "make") and _TOKEN.fullmatch(value):
            return self.fill((offsets[0], offsets[0] + len(value)), depth + 1)
        if self._file.language in ("shell", "make") and "$(" in value:
            # Quotes nest in "$(dirname "$0")/../trails", and only its end is known.
            end = _AFTER_COMMAND.search(value)
            if not end:
                return Spelling.of_variable(name)
            return Spelling.of_variable(name) + Spelling.written(end[1], offsets[0] + end.start(1))
        literal = re.search(QUOTED, value)
        has_choice = re.search(r"\?:|\?\?|\|\||\b(?:if|or|get\w*|\w+Of)\b|environ|\[[\"']", value)
        if not literal or has_choice:
            return Spelling.of_variable(name)
        return self.spell(
            (offsets[0] + literal.start() + 1, offsets[0] + literal.end() - 1), depth + 1
        )

    def spell_operand(self, span: Span, depth: int = 0) -> Spelling:
        """Return the path of a string, a variable, or a call such as `file("trails")`."""
        start, end = span
        operand = self._file.text[start:end]
        literal = re.search(QUOTED, operand)
        if literal and not re.search(r"(?i)env|prop", operand[: literal.start()]):
            return self.fill((start + literal.start() + 1, start + literal.end() - 1), depth)
        name = re.sub(r"\.(?:path|absolutePath|asFile|toString\(\))\Z", "", operand)
        return self.look_up(name, depth)

    @cached_property
    def _assignments(self) -> dict[str, list[int]]:
        assignments = defaultdict(list)
        for found in _ASSIGNMENT.finditer(self._file.code):
            assignments[found[1]].append(found.end())
        return assignments

    def _join_earlier(self, end: int, depth: int) -> Spelling:
        """Return the parts before a string, as in `File(root, "trails")` and `ROOT / "trails"`."""
        floor = max(end - 120, 0)
        part = _EARLIER_PART.search(self._file.code, floor, end)
        if not part or not self._joins(part[2], end):
            return Spelling()
        if not part[2] and (self._file.language != "python" or part[1][0] not in "\"'"):
            return Spelling()  # only Python joins two strings that merely stand side by side
        path = self._join_earlier(part.start(), depth) + self.spell_operand(part.span(1), depth)
        return path if part[2] in ("+", "") else path + Spelling.made("/")

    def _join_later(self, start: int, depth: int) -> Spelling:
        """Return the parts after a string, as in `"trails" / name` and `.resolve("pay")`."""
        path = Spelling()
        while part := _LATER_PART.match(self._file.code, start):
            if not self._joins(part[1], start):
                break
            if part[1] != "+":
                path += Spelling.made("/")
            path += self.spell_operand(part.span(2), depth)
            start = part.end()
        return path

    def _joins(self, operator: str, offset: int) -> bool:
        """Return whether an operator joins a path. A comma does so only in some calls."""
        if operator != ",":
            return True
        depth = 0
        floor = max(offset - 200, 0)
        for index in range(offset - 1, floor - 1, -1):
            character = self._file.code[index]
            if character in ")]}":
                depth += 1
            elif character in "([{" and depth:
                depth -= 1
            elif character in "([{":
                is_call = character == "("
                return is_call and bool(_JOINING_CALL.search(self._file.code[floor:index]))
        return False
