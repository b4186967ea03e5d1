"""Finds what looks like a path in any text, and spells it out with its variables and its parts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from urllib.parse import unquote

from migrate.lineage import PLATFORMS
from migrate.references.files import QUOTED, SearchedFile, Span
from migrate.references.spelling import ROOT, UNKNOWN, Spelling
from migrate.references.uses import TRAIL_NAME

# A sign of a trail's path: its name, a glob such as `/android*`, or `/*.yaml`.
TRAIL_PATH = re.compile(rf"{TRAIL_NAME.pattern}|/(?:{'|'.join(PLATFORMS)})[\w.-]*\*|/\*\.yaml")

_ENCODED = r"(?i:%[2-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f])+)"  # one character of a URL
_VARIABLE = (
    r"\$?\{\{[^{}]*\}\}"  # ${{ matrix.device }}
    r"|[$#]\{[^{}]*\}"  # ${NAME}, and Ruby's #{name}
    r"|\{[^{}\s\"',]*\}"  # Python's {name}
    r"|\$\([^()]*\)"  # Make's $(NAME)
    r"|\$(?:env:)?\w+"
    r'|"\$(?:\w+|\{[^{}]*\})"(?=/)'  # "$DIR"/pay
    rf"|(?!{_ENCODED}|%[89ABab][\dA-Fa-f]%)%\w+%"  # %NAME%, but not a URL's %C3%A4
    r"|%(?:\(\w+\))?s"
    r"|<[\w-]+>(?=[-./])"  # a document's <device>.trail.yaml
)
_PATH_CHARACTER = r"[\w./*?-]"
# One path: plain characters, variables, a glob's {a,b}, @(a|b) and [ab], and backslashes.
_TOKEN = re.compile(
    rf"(?:{_ENCODED}|{_VARIABLE}|\{{[\w.,-]+\}}|@\([\w|]+\)|\[[\w!^-]{{1,9}}\](?=[*.])"
    rf"|\\[ ()&']?|{_PATH_CHARACTER})+"
)
# What a path does not mean as it is written: `%20`, `$DIR`, `\(`, or Windows' backslash.
_TO_FILL_IN = re.compile(
    rf"(?P<encoded>{_ENCODED})|(?P<variable>{_VARIABLE})|\\(?P<escaped>[ ()&'])|\\+"
)
# What a token may end in that is not of the path: `\n`, `?raw`, Markdown's `*`, or a full stop.
_TRAILING_TEXT = re.compile(r"(?<=\.yaml)(?:\\[nrt].*|\?\w*|[.*]+|[*_]+\.?|\\)\Z|\.+\Z|\\[nrt]?\Z")
# The `Running\n` of "Running\ntrails/pay/ios.trail.yaml".
_ESCAPE_BEFORE = re.compile(r".*\\[nrt](?=.*/)")
# The opening marks of Markdown's `**path**` and `_path_`.
_EMPHASIS = re.compile(r"[*_]+(?=[^\W_]|\.+/)")
# A string, or a name with what follows it, such as `rootDir.path` or `file("trails")`.
_OPERAND = rf"{QUOTED}|[\w.]+(?:\((?:{QUOTED}|[\w.]*)\))?(?:\.\w+(?:\(\))?|\[\d\])*"
# As in `root.resolve("pay")`.
_JOINING_METHOD = r"\)*\.(?:resolve|joinpath|join|file|dir|appendingPathComponent)\("
# A function whose arguments are the parts of one path, as in `File(root, "pay")`.
_JOINING_CALL = re.compile(r"(?:join|resolve|File|Path|Paths\.get|Path\.of|Join|joinpath)\Z")
# The operand and the operator before a string, as in `ROOT / "pay"`, and those after one.
_EARLIER_PART = re.compile(rf"(?<![\w.])({_OPERAND})\s*(/|\+|,|{_JOINING_METHOD}|)\s*[rf]?\Z")
_LATER_PART = re.compile(rf"\s*(/|\+|,|{_JOINING_METHOD})\s*[rf]?({_OPERAND})")
# The start of `DIR=x`, `DIR := x` or `val dir: String = x`, but not of `==`, `=>` or `=~`.
_ASSIGNMENT = re.compile(r"(?m)(?<![\w.-])(\w+)(?:: *[\w<>?]+)? *[:?]?=(?![=>~]) *")
# The `/../trails` of `"$(dirname "$0")/../trails"`.
_AFTER_COMMAND = re.compile(r'\)"?(/[\w./-]+)"?\Z')
# What Gradle and GitHub call the repository's root.
_ROOT_VARIABLE = re.compile(r"rootDir|rootProject(?:\.\w+)*|github\.workspace|GITHUB_WORKSPACE")
# Such as `name ?: "pay"` or `os.getenv("DIR", "trails")`, where the string is not the only value.
_CHOICE = re.compile(r"\?:|\?\?|\|\||\b(?:if|or|get\w*|\w+Of)\b|environ|\[[\"']")
# Within a string of code: `${dir}`, Ruby's `#{dir}`, or `$dir`.
_INTERPOLATION = re.compile(r"[$#]\{([\w.() ]+)\}|\$(\w+)")
_MAX_VARIABLE_DEPTH = 4  # variables within variables
# How many characters before a string are searched for its earlier part, and for its call's bracket.
_MAX_OPERAND_LENGTH = 120
_MAX_ARGUMENTS_LENGTH = 200


class PathScanner:
    """Finds paths. It is given the repository's names, to know those with a space or a bracket."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._odd_names: dict[str, list[str]] = defaultdict(list)  # by their plain ending
        for name in sorted(names, key=len, reverse=True):
            # `gift card` is filed under `card`, as itself, as `gift\ card` and as `gift%20card`.
            *start, ending = re.split(rf"(?!{_PATH_CHARACTER}).", name)
            if start:
                escaped = re.sub(r"[ ()&']", r"\\\g<0>", name)
                self._odd_names[ending] += [name, escaped, name.replace(" ", "%20")]

    def find(self, file: SearchedFile, sign: re.Pattern[str]) -> Iterator[Span]:
        """Yield the place of each path that has the sign in it."""
        done = 0
        for found in sign.finditer(file.text):
            if found.start() < done:
                continue  # a second sign in the last path
            token = self._find_token(file, found.start(), done)
            done = token.end
            if token.start < token.end:
                yield _trim(file, token)

    def _find_token(self, file: SearchedFile, inside: int, floor: int) -> Span:
        """Return the place of the path around an offset.

        A space ends a path, unless the repository has a name with it, such as `gift card`.
        """
        text = file.text
        floor = max(floor, file.find_line_start(inside))
        start, end = _find_token_around(text, floor, inside, file.find_line_end(inside))
        while True:
            # A backslash ends a part, as on Windows, unless it escapes a space or the like.
            first_part = re.split(r"/|\\(?![ ()&'])", text[start:end], maxsplit=1)[0]
            part_end = start + len(first_part)
            for name in self._odd_names.get(first_part, ()):
                if text.endswith(name, floor, part_end):
                    start = _find_token_around(text, floor, part_end - len(name), end).start
                    break
            else:
                return Span(start, end)


def _find_token_around(text: str, floor: int, inside: int, ceiling: int) -> Span:
    """Return the place of the run of path characters and variables around an offset."""
    for token in _TOKEN.finditer(text, floor, ceiling):
        if token.end() > inside:
            for variable in re.compile(_VARIABLE).finditer(text, *token.span()):
                content = Span(variable.start() + len("$("), variable.end() - len(")"))
                if content.holds(inside):  # as in $(ls *.trail.yaml)
                    return _find_token_around(text, content.start, inside, content.end)
            return Span(min(token.start(), inside), token.end())
    return Span(inside, inside)


def _trim(file: SearchedFile, token: Span) -> Span:
    """Return a token's place without what surrounds the path, such as a full stop."""
    start, end = token
    text = file.text
    is_prose = file.is_prose(start)
    ending = _TRAILING_TEXT.search(text, start, end)
    if ending and (is_prose or "_" not in ending[0]):  # only in prose is `_` an emphasis
        end = ending.start()
    is_bold = is_prose and "**" in file.read_before(start) + text[start : start + 2]
    if is_bold and text.endswith("**", start, end) and not text.endswith("/**", start, end):
        end -= 2

    escape = _ESCAPE_BEFORE.match(text, start, end)
    if escape:
        return Span(escape.end(), end)
    if text.startswith(":-", start - 1):  # ${NAME:-default}
        return Span(start + 1, end)
    if file.language == "patch" and text.startswith(("a/", "b/"), start):
        return Span(start + 2, end)
    emphasis = _EMPHASIS.match(text, start, end)
    if is_prose and emphasis:
        closing_marks = emphasis[0][::-1]
        if closing_marks in file.read_after(end):
            return Span(emphasis.end(), end)
    return Span(start, end)


def find_string(code: str, offset: int) -> Span | None:
    """Return the place of the first string's content in a piece of code that starts at `offset`."""
    string = re.search(QUOTED, code)
    if not string:
        return None
    return Span(offset + string.start(), offset + string.end()).shrink(1)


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
                return self.look_up(name, depth).place_at(found.span)
            if match["encoded"]:
                return Spelling.from_text(unquote(match[0]), found.span)
            return Spelling.from_text(match["escaped"] or "/", found.span)

        start, end = span
        written = Spelling.from_file(self._file.text[start:end], start)
        return written.substitute(_TO_FILL_IN, replace)

    def fill_variables(self, text: Spelling) -> Spelling:
        """Return a command in a string, with the variables that the code around it puts in."""

        def replace(match: re.Match[str], found: Spelling) -> Spelling:
            name = (match[1] or match[2]).strip()
            value = self.look_up(name)
            if UNKNOWN not in value.text:
                return value.place_at(found.span)
            shell_name = re.sub(r"[^A-Za-z_0-9]", "_", name)
            return Spelling.from_text("${" + shell_name + "}", found.span)

        return text.substitute(_INTERPOLATION, replace)

    def look_up(self, name: str, depth: int = 0) -> Spelling:
        """Return the path that a variable is set to."""
        if _ROOT_VARIABLE.fullmatch(name):
            return Spelling.from_text(ROOT)
        unknown = Spelling.from_variable(name)
        offsets = self._assignments.get(name, [])
        if len(offsets) != 1 or depth >= _MAX_VARIABLE_DEPTH:
            return unknown
        start = offsets[0]
        value = self._file.code[start : self._file.find_line_end(start)].rstrip("; \r")
        needs_no_quotes = self._file.language in ("shell", "make")
        if needs_no_quotes and _TOKEN.fullmatch(value):
            return self.fill(Span(start, start + len(value)), depth + 1)
        if needs_no_quotes and "$(" in value:
            # Quotes nest in "$(dirname "$0")/../trails", and only its end is known.
            end = _AFTER_COMMAND.search(value)
            if not end:
                return unknown
            return unknown + Spelling.from_file(end[1], start + end.start(1))
        string = find_string(value, start)
        if not string or _CHOICE.search(value):
            return unknown
        return self.spell(string, depth + 1)

    def spell_operand(self, span: Span, depth: int = 0) -> Spelling:
        """Return the path of a string, a variable, or a call such as `file("trails")`."""
        operand = self._file.read(span)
        string = find_string(operand, span.start)
        if string:
            # The string in `getenv("DIR")` or `findProperty("dir")` is a key, and no path.
            is_key = re.search(r"(?i)env|prop", self._file.text[span.start : string.start])
            if not is_key:
                return self.fill(string, depth)
        # `dir.absolutePath` is the same path as `dir`.
        name = re.sub(r"\.(?:path|absolutePath|asFile|toString\(\))\Z", "", operand)
        return self.look_up(name, depth)

    @cached_property
    def _assignments(self) -> dict[str, list[int]]:
        """The offset of each value that a variable is set to."""
        assignments = defaultdict(list)
        for found in _ASSIGNMENT.finditer(self._file.code):
            assignments[found[1]].append(found.end())
        return assignments

    def _join_earlier(self, end: int, depth: int) -> Spelling:
        """Return the parts before a string, as in `File(root, "trails")` and `ROOT / "trails"`."""
        part = _EARLIER_PART.search(self._file.code, max(end - _MAX_OPERAND_LENGTH, 0), end)
        if not part:
            return Spelling()
        operand, operator = part.groups()
        if not self._is_joining(operator, end):
            return Spelling()
        # Only Python joins two strings that merely stand side by side.
        is_python_string = self._file.language == "python" and operand.startswith(("'", '"'))
        if not operator and not is_python_string:
            return Spelling()
        path = self._join_earlier(part.start(), depth)
        path += self.spell_operand(Span(*part.span(1)), depth)
        if operator not in ("+", ""):
            path += Spelling.from_text("/")
        return path

    def _join_later(self, start: int, depth: int) -> Spelling:
        """Return the parts after a string, as in `"trails" / name` and `.resolve("pay")`."""
        path = Spelling()
        while part := _LATER_PART.match(self._file.code, start):
            if not self._is_joining(part[1], start):
                break
            if part[1] != "+":
                path += Spelling.from_text("/")
            path += self.spell_operand(Span(*part.span(2)), depth)
            start = part.end()
        return path

    def _is_joining(self, operator: str, offset: int) -> bool:
        """Return whether an operator joins a path. A comma does so only in calls like `join`."""
        if operator != ",":
            return True
        depth = 0
        floor = max(offset - _MAX_ARGUMENTS_LENGTH, 0)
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
