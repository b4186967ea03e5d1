"""Parses sh and bash into commands and words, each with its place in the file.

`shlex` knows neither places nor nesting. This parser never refuses: what it does not know
becomes a plain word, so that a piece of a script, or a template of one, can be read too.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from migrate.references.files import Span
from migrate.references.spelling import UNKNOWN, Spelling


@dataclass
class Parameter:
    """`$NAME`, or `${NAME<operator><argument>}`."""

    name: str
    span: Span | None
    operator: str = ""
    argument: ShellWord | None = None


@dataclass
class Substitution:
    """`$(...)`, backticks or `<(...)`."""

    body: list[ShellCommand]
    span: Span | None


WordPart = Spelling | Parameter | Substitution


@dataclass
class ShellWord:
    parts: list[WordPart]
    span: Span | None
    has_quotes: bool = False

    @property
    def literal(self) -> str:
        """Return its text without its expansions."""
        return "".join(part.text for part in self.parts if isinstance(part, Spelling))


@dataclass
class Assignment:
    """`NAME=word`, `NAME+=word` or `NAME=(words)`."""

    name: str
    words: list[ShellWord]
    is_array: bool
    appends: bool


@dataclass
class Redirect:
    operator: str
    target: ShellWord  # of a here-document, its body


@dataclass
class SimpleCommand:
    assignments: list[Assignment] = field(default_factory=list)
    words: list[ShellWord] = field(default_factory=list)


@dataclass
class Group:
    """`{ ...; }`, or the subshell `( ... )`."""

    body: list[ShellCommand]
    is_subshell: bool = False


@dataclass
class Branches:
    """Lists of commands of which one runs: an `if`, a `while`, or what follows `&&`."""

    condition: list[ShellCommand]
    bodies: list[list[ShellCommand]]


@dataclass
class ForLoop:
    variable: str
    words: list[ShellWord]
    body: list[ShellCommand]


@dataclass
class CaseArm:
    patterns: list[ShellWord]
    body: list[ShellCommand]


@dataclass
class Case:
    subject: ShellWord
    arms: list[CaseArm]


@dataclass
class Function:
    name: str
    body: ShellCommand


@dataclass
class Pipeline:
    commands: list[ShellCommand]


@dataclass
class Redirected:
    command: ShellCommand
    redirects: list[Redirect]


ShellCommand = SimpleCommand | Group | Branches | ForLoop | Case | Function | Pipeline | Redirected

# Spaces, backslashes that continue the line, and a comment.
_BLANKS = re.compile(r"(?:[ \t\r]|\\\r?\n)*(?:#[^\n]*)?")
# A whole word that may be a keyword, such as `done`, `{` or `[[`.
_KEYWORD = re.compile(r"(?:[a-z]+|[{}!]|\[\[|\]\])(?=[\s;&|()<>]|\Z)")
_CLOSING_KEYWORDS = ("then", "elif", "else", "fi", "do", "done", "esac", "}")
# `function name` or `name()`.
_FUNCTION = re.compile(r"function +([\w:.-]+)(?: *\(\))?|([\w:.-]+) *\( *\)")
# `NAME=`, `NAME+=` or `NAME[i]=`.
_ASSIGNMENT = re.compile(r"(\w+)(\[[^\]\n]*\])?(\+?)=")
# Such as `>`, `2>&` or `<<-`, but not the `<` of `<(command)`.
_REDIRECT = re.compile(r"\d*(<<<|<<-?|&>>?|>>|>&|<&|>\||[<>](?!\())")
_END_OF_ARM = re.compile(r";;&?|;&")
_PLAIN = re.compile(r"""[^\s;&|()<>"'`$\\]+""")
# What follows `$`: a name, or one character as in `$1` and `$@`.
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?!$-]")
# What follows `${`: a `#` or `!`, the name, an array's index, and the operator.
_BRACED = re.compile(r"([#!]?)(\w+|[@*])(?:\[[^\]\n]*\])?(:?[-=?+]|%%?|##?|//?|[:^,@]?)")
DECLARATIONS = ("export", "local", "declare", "readonly", "typeset")

# The names under which a script's state is kept among its variables.
ARGUMENTS = "@"
DIRECTORY = "PWD"
PLACEHOLDER = "{}"  # of `xargs -I` and `find -exec`


def parse_shell(source: Spelling) -> list[ShellCommand]:
    return _ShellParser(source).parse_all()


class _ShellParser:
    """A recursive-descent parser. `at` is the index of the next character.

    A `take` method moves past what it is given if that comes next, and returns whether it did.
    """

    def __init__(self, source: Spelling) -> None:
        self.source = source
        self.text = source.text
        self.at = 0
        self.here_documents: list[tuple[str, Redirect]] = []  # whose body is yet to come

    def parse_all(self) -> list[ShellCommand]:
        commands = self.parse_list()
        while self.at < len(self.text):
            self.at += len(self.peek_keyword()) or 1  # it closes what was never opened
            commands += self.parse_list()
        return commands

    # Commands

    def parse_list(self) -> list[ShellCommand]:
        """Parse commands up to a keyword or a bracket that closes something."""
        commands: list[ShellCommand] = []
        while True:
            self.skip_lines()
            if self.is_at_end_of_list():
                return commands
            if self.take("&&") or self.take("||"):
                self.skip_lines()
                # What follows either runs or does not, like the body of an `if`.
                commands.append(Branches([], [[self.parse_pipeline()], []]))
            elif not (self.take(";") or self.take("&") or self.take("|")):
                start = self.at
                commands.append(self.parse_pipeline())
                self.at = max(self.at, start + 1)  # past a character that starts no command

    def is_at_end_of_list(self) -> bool:
        if self.at >= len(self.text) or self.text[self.at] == ")":
            return True
        if self.peek_keyword() in _CLOSING_KEYWORDS:
            return True
        return bool(_END_OF_ARM.match(self.text, self.at))

    def parse_pipeline(self) -> ShellCommand:
        commands = [self.parse_command()]
        while not self.is_at("||") and (self.take("|&") or self.take("|")):
            self.skip_lines()
            commands.append(self.parse_command())
        if len(commands) == 1:
            return commands[0]
        return Pipeline(commands)

    def parse_command(self) -> ShellCommand:
        self.take_keyword("!")
        redirects: list[Redirect] = []
        command = self.parse_compound()
        if command is None:
            command = self.parse_simple(redirects)
        while self.parse_redirect(redirects):
            pass
        if redirects:
            return Redirected(command, redirects)
        return command

    def parse_compound(self) -> ShellCommand | None:
        """Parse a function, or a command that starts with a keyword or a bracket, if any."""
        if self.take_keyword("if"):
            return self.parse_if()
        if self.take_keyword("while") or self.take_keyword("until"):
            return Branches(self.parse_list(), [self.parse_loop_body(), []])
        if self.take_keyword("for") or self.take_keyword("select"):
            return self.parse_for()
        if self.take_keyword("case"):
            return self.parse_case()
        if self.peek_keyword() == "[[":
            return self.parse_test()
        if self.take_keyword("{"):
            body = self.parse_list()
            self.take_keyword("}")
            return Group(body)
        if self.is_at("(("):
            self.skip_brackets()
            return Group([])
        if self.take("("):
            body = self.parse_list()
            self.take(")")
            return Group(body, is_subshell=True)
        function = _FUNCTION.match(self.text, self.at)
        if function:
            self.at = function.end()
            self.skip_lines()
            return Function(function[1] or function[2], self.parse_command())
        return None

    def parse_if(self) -> Branches:
        condition = self.parse_list()
        self.take_keyword("then")
        body = self.parse_list()
        if self.take_keyword("elif"):
            return Branches(condition, [body, [self.parse_if()]])
        otherwise = []
        if self.take_keyword("else"):
            otherwise = self.parse_list()
        self.take_keyword("fi")
        return Branches(condition, [body, otherwise])

    def parse_for(self) -> ForLoop:
        variable = ""
        if self.is_at("(("):
            self.skip_brackets()
        else:
            variable = self.parse_word().literal
        self.skip_lines()
        words = [ShellWord([Parameter(ARGUMENTS, None)], None)]  # without `in`
        if self.take_keyword("in"):
            words = self.parse_words()
        self.take(";")
        return ForLoop(variable, words, self.parse_loop_body())

    def parse_loop_body(self) -> list[ShellCommand]:
        self.skip_lines()
        self.take_keyword("do")
        body = self.parse_list()
        self.take_keyword("done")
        return body

    def parse_case(self) -> Case:
        case = Case(self.parse_word(), [])
        self.skip_lines()
        self.take_keyword("in")
        while True:
            self.skip_lines()
            if self.take_keyword("esac"):
                return case
            self.take("(")
            patterns = self.parse_words()
            while self.take("|"):
                patterns += self.parse_words()
            if not self.take(")"):
                return case
            case.arms.append(CaseArm(patterns, self.parse_list()))
            end = _END_OF_ARM.match(self.text, self.at)
            if end:
                self.at = end.end()

    def parse_test(self) -> SimpleCommand:
        """Parse `[[ ... ]]`, in which brackets and bars are no operators."""
        command = SimpleCommand()
        while self.at < len(self.text) and not self.take_keyword("]]"):
            command.words.append(self.parse_word(ends=" \t\r\n"))
            self.skip_lines()
        return command

    def parse_simple(self, redirects: list[Redirect]) -> SimpleCommand:
        command = SimpleCommand()
        while True:
            if self.parse_redirect(redirects):
                continue
            assignment = _ASSIGNMENT.match(self.text, self.at)
            declares = bool(command.words) and command.words[0].literal in DECLARATIONS
            if assignment and (declares or not command.words):
                command.assignments.append(self.parse_assignment(assignment))
            elif self.is_at_word():
                command.words.append(self.parse_word())
            else:
                return command

    def parse_assignment(self, match: re.Match[str]) -> Assignment:
        """Parse the value after `NAME=`. To set `NAME[i]` is taken to add to an array."""
        self.at = match.end()
        name, index, plus = match.groups()
        if not self.text.startswith("(", self.at):
            is_item = bool(index)
            word = self.parse_word(skips_blanks=False)
            return Assignment(name, [word], is_array=is_item, appends=is_item or bool(plus))
        self.at += 1
        words = []
        self.skip_lines()
        while self.is_at_word():
            words += self.parse_words()
            self.skip_lines()
        self.take(")")
        return Assignment(name, words, is_array=True, appends=bool(plus))

    def parse_redirect(self, redirects: list[Redirect]) -> bool:
        """Add the next redirection to the list, and return whether there was one."""
        self.skip_blanks()
        match = _REDIRECT.match(self.text, self.at)
        if not match:
            return False
        self.at = match.end()
        redirect = Redirect(match[1], self.parse_word())
        if redirect.operator in ("<<", "<<-"):
            redirect.operator = "<<"
            self.here_documents.append((redirect.target.literal, redirect))
        if not match[0].startswith("2"):  # errors are no data
            redirects.append(redirect)
        return True

    def read_here_documents(self) -> None:
        """Read the bodies that the last line's `<<WORD`s have announced."""
        for delimiter, redirect in self.here_documents:
            last_line = re.compile(rf"^[ \t]*{re.escape(delimiter)}\r?$|\Z", re.MULTILINE)
            end = last_line.search(self.text, self.at)
            assert end
            body = self.source[self.at : end.start()]
            parts: list[WordPart] = [body]
            if not redirect.target.has_quotes:
                parts = _ShellParser(body).parse_quoted(closing="")
            redirect.target = ShellWord(parts, body.span, has_quotes=True)
            self.at = end.end()
        self.here_documents = []

    # Words

    def parse_words(self) -> list[ShellWord]:
        words = []
        while self.is_at_word():
            words.append(self.parse_word())
        return words

    def is_at_word(self) -> bool:
        self.skip_blanks()
        if self.text.startswith(("<(", ">("), self.at):
            return True
        return self.at < len(self.text) and self.text[self.at] not in "\n;&|()<>"

    def parse_word(self, ends: str = " \t\r\n;&|()<>", skips_blanks: bool = True) -> ShellWord:
        """Parse a word up to the first of the characters `ends` that is not quoted."""
        if skips_blanks:
            self.skip_blanks()
        start = self.at
        word = ShellWord([], None)
        while self.at < len(self.text):
            character = self.text[self.at]
            follows_glob_sign = self.at > start and self.text[self.at - 1] in "@?*+!"
            if self.text.startswith(("<(", ">("), self.at):
                word.parts.append(self.parse_substitution())
            elif character == "(" and follows_glob_sign:  # as in @(ios|android).trail.yaml
                opening = self.at
                self.skip_brackets()
                word.parts.append(self.source[opening : self.at])
            elif character in ends:
                break
            elif character in "\"'":
                word.has_quotes = True
                word.parts += self.parse_string()
            elif character in "$`":
                word.parts.append(self.parse_expansion())
            elif character == "\\":
                word.has_quotes = True
                word.parts.append(self.parse_escape())
            else:
                word.parts.append(self.parse_plain(ends))
        word.span = self.get_span_from(start)
        return word

    def parse_plain(self, ends: str) -> Spelling:
        """Parse a run of characters that have no meaning to the shell."""
        start = self.at
        plain = _PLAIN.match(self.text, start)
        self.at = plain.end() if plain else start + 1
        if "}" in ends and "}" in self.text[start : self.at]:
            self.at = self.text.index("}", start)
        return self.source[start : self.at]

    def parse_escape(self) -> Spelling:
        """Parse a backslash and the character after it. An escaped line end is nothing."""
        start = self.at
        self.at += 2
        if self.text.startswith("\\\r\n", start):
            self.at += 1
        escaped = self.text[start + 1 : self.at].strip("\r\n")
        return Spelling.from_text(escaped, self.get_span_from(start))

    def parse_string(self) -> list[WordPart]:
        start = self.at
        self.at += 1
        if self.text[start] == "'":
            end = self.text.find("'", self.at)
            if end < 0:
                end = len(self.text)
            self.at = end + 1
            return [self.source[start + 1 : end]]
        parts = self.parse_quoted(closing='"')
        self.at += 1
        if len(parts) == 1 and not isinstance(parts[0], Spelling):
            parts[0].span = self.get_span_from(start)  # if "$NAME" goes, its quotes go too
        return parts or [Spelling()]

    def parse_quoted(self, closing: str) -> list[WordPart]:
        """Parse the inside of double quotes, or with no `closing` a here-document."""
        parts: list[WordPart] = []
        plain = re.compile(rf"[^$`\\{closing}]+|\\")
        while self.at < len(self.text) and self.text[self.at] != closing:
            if self.text[self.at] in "$`":
                parts.append(self.parse_expansion())
            elif self.text.startswith(('\\"', "\\$", "\\`", "\\\\", "\\\n"), self.at):
                parts.append(self.parse_escape())
            else:
                match = plain.match(self.text, self.at)
                assert match
                parts.append(self.source[self.at : match.end()])
                self.at = match.end()
        return parts

    def parse_expansion(self) -> WordPart:
        """Parse what starts with a dollar sign or a backtick."""
        start = self.at
        if self.text[start] == "`":
            end = self.text.find("`", start + 1)
            if end < 0:
                end = len(self.text)
            self.at = end + 1
            body = parse_shell(self.source[start + 1 : end])
            return Substitution(body, self.get_span_from(start))
        if self.text.startswith("$((", start):
            self.at += 1
            self.skip_brackets()
            return Spelling.from_text(UNKNOWN, self.get_span_from(start))
        if self.text.startswith("$(", start):
            return self.parse_substitution()
        if self.text.startswith("${", start):
            return self.parse_braced()
        name = _NAME.match(self.text, start + 1)
        if name:
            self.at = name.end()
            return Parameter(name[0], self.get_span_from(start))
        self.at = start + 1  # a plain dollar sign
        return self.source[start : self.at]

    def parse_substitution(self) -> Substitution:
        start = self.at
        self.at += 2
        body = self.parse_list()
        self.take(")")
        return Substitution(body, self.get_span_from(start))

    def parse_braced(self) -> Parameter:
        """Parse `${...}`."""
        start = self.at
        match = _BRACED.match(self.text, start + 2)
        self.at = match.end() if match else start + 2
        argument = self.parse_word(ends="}", skips_blanks=False)
        self.at += 1
        if not match or match[1]:  # a length, or the keys of an array
            return Parameter("#", self.get_span_from(start))
        return Parameter(match[2], self.get_span_from(start), match[3], argument)

    # Moving through the text

    def get_span_from(self, start: int) -> Span | None:
        return self.source[start : self.at].span

    def skip_blanks(self) -> None:
        blanks = _BLANKS.match(self.text, self.at)
        if blanks:
            self.at = blanks.end()

    def skip_lines(self) -> None:
        while self.take("\n"):
            self.read_here_documents()

    def skip_brackets(self) -> None:
        """Move past the `(` that comes next, and all up to its `)`."""
        depth = 0
        while self.at < len(self.text):
            if self.text[self.at] == "(":
                depth += 1
            elif self.text[self.at] == ")":
                depth -= 1
            self.at += 1
            if depth <= 0:
                return

    def is_at(self, text: str) -> bool:
        self.skip_blanks()
        return self.text.startswith(text, self.at)

    def take(self, text: str) -> bool:
        if not self.is_at(text):
            return False
        self.at += len(text)
        return True

    def peek_keyword(self) -> str:
        self.skip_blanks()
        match = _KEYWORD.match(self.text, self.at)
        return match[0] if match else ""

    def take_keyword(self, keyword: str) -> bool:
        return self.peek_keyword() == keyword and self.take(keyword)
