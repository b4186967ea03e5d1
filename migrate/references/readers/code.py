"""Reads code that has no reader of its own: Gradle, Kotlin, JavaScript, Ruby, lists and the like.

It goes by the words near a path. It also gets the paths that another reader has not followed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from migrate.references.files import LONG_QUOTED, QUOTED, SearchedFile, Span
from migrate.references.mentions import PathSpeller, find_string
from migrate.references.patterns import AllOf, Pattern, Selector, Syntax, combine
from migrate.references.readers.shell import read_shell
from migrate.references.spelling import UNKNOWN, Spelling
from migrate.references.uses import Operand, Purpose, Reading, TrailblazeCall, Use, make_call

_STRING = re.compile(rf"{LONG_QUOTED}|{QUOTED}|`[^`]*`")
# What may stand between a call and a path: earlier arguments, and the opening quote.
_UP_TO_STRING = r"""(?:\s*(?:"[^"]*"|'[^']*')\s*,)*\s*[rf]?["'/]?\Z"""
# What stands before a command for a shell: `sh(`, `execSync(`, `"-c",` or `$`.
_RUNS_A_STRING = re.compile(
    r"""(?:\b(?:sh|bash|system|exec\w*|shell|cmd|run|script|command)|["']-c["'],|\$)[\s(:=]*\Z"""
)
# A line of a file of commands, such as a Dockerfile, with the lines that continue it.
_COMMAND_LINE = re.compile(r"(?m)^[ \t]*(?:RUN|CMD|ENTRYPOINT|call|&)? *((?:.*\\\r?\n)*.*)")
# The program in a list of arguments: `"trailblaze",`, or Gradle's `"trailblaze"` before `args`.
_PROGRAM = re.compile(r"""(["'])(?:[\w./${}]*/)?trailblaze\1(?:\)?\s+args\b[ =(]*|(?=\s*,))""")
# The next item of such a list. It may open a `listOf(`, and be joined with + or /.
_ARGUMENT = re.compile(
    rf"(?:\s*,\s*|(?<=[ (]))(?:\[|\w+Of\()?\s*"
    rf"((?:{QUOTED}|\([^()]*\)|[^\s,()\[\]{{}};]| [+/] )+)"
)

# What stands right before a string says how it is compared.
_CUES_BY_SYNTAX: dict[Syntax, re.Pattern[str]] = {
    "suffix": re.compile(rf"(?i:ends?_?with\??|hassuffix)[( ]+(?:[\w.()]+,)?{_UP_TO_STRING}"),
    "substring": re.compile(rf"\.(?:contains|includes|include\?)\({_UP_TO_STRING}"),
    "wildcard": re.compile(
        rf"(?:[=!]==?|-eq|-like|-Filter|-Include|-i?name|equals\(){_UP_TO_STRING}"
    ),
}
# A call that takes a name apart, such as `removeSuffix(".trail.yaml")`.
_CUTS = re.compile(
    r"(?i:remove_?suffix|trim_?(?:suffix|end)|delete_suffix|chomp|replace\w*|substring\w*|split"
    rf"|\bg?sub|basename|rename)[( ](?:[\w.]+,)?{_UP_TO_STRING}"
)
# Such as `include("...")`, `ignorePatterns: ["..."]` or `//go:embed`.
_FILTERS = re.compile(
    r"(?:(?:\b(?:(?:in|ex)clude|ignore|glob|fileMatch)|(?:In|Ex)clude)\w*[\s(:=\[>]*|go:embed.*)"
    + _UP_TO_STRING
)
# One include or exclude of Gradle. The second group has its strings.
_INCLUDE = re.compile(
    rf"(\bin|\bex|In|Ex)cludes?\b[\s(:=\[]*(?:\w+Of\()?((?:\s*(?:{QUOTED})\s*,?)+)"
)
# A directory that is searched, as in `fileTree("trails")` and `dir.walk()`.
_WALKED = re.compile(
    rf"\b(?:fileTree|from|File|file|readdirSync|readdir|walk|cwd:|Get-ChildItem)"
    r"[\s(]+(?:dir *[:=] *)?"
    rf"((?:[\w.]+\()?(?:{QUOTED})\)?|[\w.]+)|([\w.]+)\.(?:walk|listFiles|eachFile|asFileTree)"
)
# What the statement, or one that uses its variable, does with the files. The first counts.
_CUES_BY_PURPOSE = {
    Purpose.NAME: re.compile(
        r"nameWithoutExtension|[bB]ase[nN]ame|\brename\b|removeSuffix|lastPathComponent"
        r"|(?<!parent)(?<!parentFile)\.(?:name|fileName)\b"  # the directory keeps its name
        r"(?!\s*(?:[=!]=|\.(?:endsWith|matches|equals|contains)))"
    ),
    Purpose.WRITE: re.compile(r"(?i)write_?(?:text|bytes|file)|\.write\b|createNewFile"),
    Purpose.DELETE: re.compile(r"(?i)\b(?:delete|unlink|rm|del|remove-item)(?:sync|_f)?\b"),
    Purpose.CONTENT: re.compile(
        r"(?i)read_?(?:text|lines|file|bytes|string)|\.(?:text|read)\b|\byaml(?:\(\))?\.\w+\("
        r"|load_file|get-content|\bopen\("
    ),
    Purpose.COPY: re.compile(r"(?i)\bcopy(?:To|File|FileSync|-item)\b|\bcp\b|\ACOPY |\bfrom\b"),
}
# A group of a regex that captures the device, as in `(\w+)\.trail`.
_DEVICE_GROUP = re.compile(r"\((?!\?:)[^()]*\)\\+\.trail")
# The methods with which a Gradle task gives its copies other names.
_RENAMES = re.compile(r"\b(?:rename|eachFile)\b")
_LOOP = re.compile(r"\b(?:each\w*|forEach|for|map|collect)\b")
# The variable that a statement sets.
_ASSIGNED_VARIABLE = re.compile(r"(\w+)(?:: *[\w<>?]+)? *=(?![=>])")
# A word next to a path, as in "Could not read PATH" and "PATH is missing".
_SENTENCE_BEFORE = re.compile(r"(?<![\w$./-])(?:[A-Za-z]{2,}|a)[,.:]? +[`(\\']*\Z")
_SENTENCE_AFTER = re.compile(r"[`)\\']*[,.:]? +[a-z]{2,}\b")
# Such as `tmp_path`, `tempDir` or `folder.newFile`, but not `template`.
_FIXTURE = re.compile(
    r"(?:\b|_)(?:te?mp|TE?MP)(?![a-z])|Te?mp(?![a-z])|[tT]emporary|tmpdir|newFile"
)
# All that stands before the value of `file: PATH` or `- file: PATH`.
_YAML_KEY = re.compile(r"\A\s*(?:- )?[\w-]+: +\Z")
# A string on one line, or a /regex/ with an escaped dot, which tells it from a division.
_LITERAL = re.compile(rf"{QUOTED}|`[^`]*`|(?<=[(~= ])/(?:[^/\\\n]|\\.)*\\\.(?:[^/\\\n]|\\.)*/")
# A bracket, Ruby's `do` and `end`, or the end of a statement. A line with `.filter` goes on.
_STRUCTURE = re.compile(r"[(\[{]|[)\]}]|\bdo\b|\bend\b|\n(?!\s*\??\.)|;")
_BRACE = re.compile(r"[{}]")
# The names of files in which any line may be a command.
_FILE_OF_COMMANDS = re.compile(r"Dockerfile|Procfile|\.(?:bat|cmd|ps1|fish|ini)\Z")
_MAX_STATEMENT_LENGTH = 2000
_MAX_CUE_LENGTH = 200  # characters before a path that may say how it is used
_MAX_USE_DISTANCE = 40_000  # characters after an assignment in which its variable is looked for
_MAX_USES = 10  # of one variable that are looked at


class CodeReader:
    """Reads the calls of Trailblaze in one file, and the paths that it is given."""

    def __init__(self, file: SearchedFile, reading: Reading) -> None:
        self._file = file
        self._reading = reading
        self._speller = PathSpeller(file)

    # Calls of Trailblaze

    def read_calls(self) -> None:
        """Read the commands that are written as a string, a line, or a list of arguments."""
        code = self._file.code
        if "trail" not in code:
            return
        for string in _STRING.finditer(code):
            self._read_if_command(string)
        if _FILE_OF_COMMANDS.search(self._file.name):
            for line in _COMMAND_LINE.finditer(code):
                # A shell would misread the backslashes of a Windows path, such as `.\trails`.
                if re.search(r"\btrailblaze(?:\.\w+)? ", line[1]) and "\\t" not in line[1]:
                    self._read_command(Span(*line.span(1)))
        for program in _PROGRAM.finditer(code):
            self._read_arguments(program)

    def _read_if_command(self, string: re.Match[str]) -> None:
        """Read a string that goes to a shell, or that starts with `trailblaze`."""
        if " " not in string[0]:
            return
        quote_length = 3 if string[0].startswith(('"""', "'''")) else 1
        goes_to_shell = _RUNS_A_STRING.search(self._file.read_before(string.start()))
        calls_trailblaze = re.match(r"\s*(?:\S*/)?trailblaze [\w-]", string[0][quote_length:])
        # In a product's source or its unit test, such a string is more likely a line of help.
        if goes_to_shell or (calls_trailblaze and not self._file.is_library):
            self._read_command(Span(*string.span()).shrink(quote_length))

    def _read_command(self, span: Span) -> None:
        """Read a part of the file as a shell script, with the code's variables filled in."""
        text = Spelling.from_file(self._file.read(span), span.start)
        text = text.unescape({'\\"': '"', "\\$": "$", "\\\\": "\\"})
        read_shell(self._reading, self._speller.fill_variables(text), self._file.path)

    def _read_arguments(self, program: re.Match[str]) -> None:
        """Record a call that is a list, such as `commandLine("trailblaze", "run", path)`."""
        arguments = []
        end = program.end()
        while argument := _ARGUMENT.match(self._file.code, end):
            span = Span(*argument.span(1))
            string = find_string(argument[1], span.start)
            spelling = self._speller.spell(string) if string else self._speller.spell_operand(span)
            arguments.append(Operand((spelling,), span=span))
            end = span.end
        call = make_call(Operand(span=Span(*program.span())), arguments, quote=program[1])
        self._reading.add_call(call)

    # Paths

    def is_sentence(self, span: Span) -> bool:
        """Return whether a path stands among words, as in a message."""
        is_text_file = self._file.name.endswith(".txt")
        string = self._find_string_around(span)
        if string:
            before = self._file.text[string.start : span.start]
            after = self._file.text[span.end : string.end]
        elif is_text_file or self._file.language == "config":
            before = self._file.read_before(span.start)
            after = self._file.read_after(span.end)
        else:
            return False
        has_word_after = bool(_SENTENCE_AFTER.match(after))
        if _SENTENCE_BEFORE.search(before):
            return has_word_after or not _YAML_KEY.search(before)  # `file: PATH` is no sentence
        # In a list of tests, a remark may follow each path.
        return has_word_after and not is_text_file

    def is_fixture(self, offset: int) -> bool:
        """Return whether a unit test makes such a file for itself."""
        if self._file.is_script:
            return False
        line = self._file.read_before(offset) + self._file.read_after(offset)
        is_written = self._file.is_library and _CUES_BY_PURPOSE[Purpose.WRITE].search(line)
        return bool(is_written or _FIXTURE.search(line))

    def read_path(self, span: Span, is_followed: bool) -> None:
        """Record what is done with a path. If it `is_followed`, one of its uses is known."""
        before = self._file.code[max(span.start - _MAX_CUE_LENGTH, 0) : span.start]
        statement = self._find_statement(span)
        related = [statement, *self._find_related(statement)]
        code = " ".join(self._file.code[start:end] for start, end in related)
        words = _STRING.sub('""', code)  # a word within a string says nothing of the use
        selector = self._make_selector(span, before, statement)

        is_filter = bool(_FILTERS.search(before))
        is_cut = _CUTS.search(before) or self._captures_device(span)
        if is_cut or (is_filter and self._renames_copies(statement)):
            self._reading.add_use(Purpose.NAME, [selector])
            return
        purpose = _find_purpose(words, selector)
        if purpose:
            self._reading.add_use(purpose, [selector])
            return
        if is_followed:
            return
        call = self._find_call_within(related)
        if "runFromAsset" in self._file.code:  # also through a helper of the test class
            self._read_asset_run(selector, span)
        elif call:
            self._reading.uses.append(Use(Purpose.RUN, (selector,), call))
        elif is_filter and not _LOOP.search(words):
            self._reading.add_use(Purpose.FILTER, [selector])
        else:
            self._reading.add_use(Purpose.OTHER, [selector])

    def _captures_device(self, span: Span) -> bool:
        r"""Return whether a regex has a group for the file's device, as `(\w+)\.trail` has."""
        start, end = self._find_string_around(span) or span
        return bool(_DEVICE_GROUP.search(self._file.text, start, end))

    def _renames_copies(self, statement: Span) -> bool:
        """Return whether the Gradle task that a statement is in gives its files other names."""
        return bool(_RENAMES.search(self._code_without_strings, *self._find_block(statement)))

    def _read_asset_run(self, selector: Selector, span: Span) -> None:
        """Record the JUnit rule's run of a trail, which is on Android and with recordings."""
        run = Operand((Spelling.from_text("run"),))
        call = make_call(Operand(span=span), [run, Operand.from_selectors(selector)])
        self._reading.add_call(replace(call, device=Operand.from_text("android")))

    def _find_call_within(self, statements: list[Span]) -> TrailblazeCall | None:
        """Return a run of Trailblaze, in these statements, on a file that is not written out."""
        for call in self._reading.calls:
            span = call.command_span
            if not span or all(path.text != UNKNOWN for path in call.paths):
                continue
            if any(statement.holds(span.start) for statement in statements):
                return call
        return None

    def _make_selector(self, span: Span, before: str, statement: Span) -> Selector:
        """Return what a string selects, by the code before it.

        After `endsWith(` it is a suffix, after `include(` a glob below the block's directory, and
        with an escaped dot a regular expression.
        """
        string = self._find_string_around(span)
        if string and "\\." in self._file.read(string) and self._is_regex(span):
            regex = Spelling.from_file(self._file.read(string), string.start)
            regex = regex.unescape({"\\\\": "\\"})
            return self._limit_to_walked(Pattern(regex, "regex"), statement)
        path = self._speller.spell(span)
        for syntax, cue in _CUES_BY_SYNTAX.items():
            if cue.search(before):
                of_name = syntax == "wildcard" and "/" not in path.text
                return self._limit_to_walked(Pattern(path, syntax, of_name=of_name), statement)
        if re.match(r"\.\w", path.text) and "/" not in path.text:  # such as ".trail.yaml"
            return self._limit_to_walked(Pattern(path, "suffix"), statement)
        is_any_name = "/" not in path.text and "*" in path.text  # no shell expands it here
        return self._combine_includes(span) or Pattern(path, of_name=is_any_name)

    def _is_regex(self, span: Span) -> bool:
        """Return whether the dot of `.yaml` is escaped. A regex may go on past its span."""
        return "\\.y" in self._file.text[span.start : span.end + 20]

    def _find_string_around(self, span: Span) -> Span | None:
        """Return the place of the content of the string, or the /regex/, that a path is in."""
        start, end = self._file.find_line_start(span.start), self._file.find_line_end(span.end)
        for literal in _LITERAL.finditer(self._file.text, start, end):
            # The span of a path may start just before a quote.
            if literal.start() <= span.start + 1 and span.start < literal.end() - 1:
                return Span(*literal.span()).shrink(1)
        return None

    def _find_walked(self, block: Span, offset: int) -> str | None:
        """Return what the last `fileTree` or its like before `offset` walks, or else the next."""
        nearest = None
        for walk in _WALKED.finditer(self._file.code, *block):
            if nearest is None or walk.start() < offset:
                nearest = walk
        if nearest is None:
            return None
        directory = Span(*nearest.span(nearest.lastindex or 0))
        return self._speller.spell_operand(directory).text

    def _limit_to_walked(self, test: Pattern, statement: Span) -> Selector:
        """Return a test of names, kept to the directory that the code around it walks.

        `fileTree("flows").filter { ... }` selects nothing in `trails/`, whatever it tests.
        """
        span = test.spelling.span or statement
        directory = self._find_walked(statement, span.start)
        if not directory:
            directory = self._find_walked(self._find_block(span), span.start)
        if directory is None or directory == UNKNOWN:
            return test
        return AllOf((Pattern(Spelling.from_text(f"{directory}/**")), test))

    def _combine_includes(self, span: Span) -> Selector | None:
        """Return all that the includes and excludes of one Gradle block select together."""
        block = self._find_statement(span)
        if not _WALKED.search(self._file.code, block.start, span.start):
            block = self._find_block(span)
        start = self._find_walked(block, span.start) or UNKNOWN
        included = []
        excluded = []
        is_among_them = False
        for clause in _INCLUDE.finditer(self._file.code, *block):
            if Span(*clause.span()).holds(span.start):
                is_among_them = True
            for string in re.compile(QUOTED).finditer(self._file.code, *clause.span(2)):
                glob = self._speller.fill(Span(*string.span()).shrink(1))
                if clause[1].lower() == "in":
                    included.append(Pattern(glob, start=start))
                else:
                    excluded.append(Pattern(glob, start=start))
        if not is_among_them:
            return None
        if not included:
            included.append(Pattern(Spelling.from_text("**"), start=start))
        return combine(included, excluded)

    # Statements

    @cached_property
    def _code_without_strings(self) -> str:
        """Return the code with blanks in its strings."""
        return _STRING.sub(lambda string: " " * len(string[0]), self._file.code)

    def _find_statement(self, span: Span) -> Span:
        """Return the place of a path's line, with the lines that continue it or that it opens."""
        code = self._code_without_strings
        start = self._file.find_line_start(span.start)
        while start > max(span.start - _MAX_STATEMENT_LENGTH, 0):
            previous = self._file.find_line_start(start - 1)
            is_chained = code[start : span.start].lstrip().startswith((".", "?."))
            is_item = self._file.code[previous:start].rstrip().endswith(("(", "[", ",", "=", "+"))
            if not is_chained and not is_item:
                break
            start = previous
        return Span(start, self._find_statement_end(start, span.end))

    def _find_statement_end(self, start: int, inside: int) -> int:
        """Return the first line end past `inside` at which all that was opened is closed."""
        code = self._code_without_strings
        ceiling = min(inside + _MAX_STATEMENT_LENGTH, len(code))
        depth = 0
        for sign in _STRUCTURE.finditer(code, start, ceiling):
            if sign[0] in ("(", "[", "{", "do"):
                depth += 1
            elif sign[0] not in ("\n", ";"):
                depth -= 1
            elif depth <= 0 and sign.start() >= inside:
                return sign.start()
        return ceiling

    def _find_block(self, span: Span) -> Span:
        """Return the place of the statement whose braces a path is in, or else of its own."""
        depth = 0
        floor = max(span.start - _MAX_STATEMENT_LENGTH, 0)
        for brace in reversed(list(_BRACE.finditer(self._code_without_strings, floor, span.start))):
            if brace[0] == "}":
                depth += 1
            elif depth:
                depth -= 1
            else:
                return self._find_statement(Span(brace.start(), brace.start()))
        return self._find_statement(span)

    def _find_related(self, statement: Span) -> Iterator[Span]:
        """Yield the block of an `include`, and the statements that use a variable that is set."""
        if _INCLUDE.match(self._file.code[statement.start : statement.end].lstrip()):
            statement = self._find_block(statement)
            yield statement
        code = self._code_without_strings[statement.start : statement.end]
        before_arguments = code.partition("(")[0]  # `copy(from = dir)` sets no variable
        assigned = _ASSIGNED_VARIABLE.search(before_arguments)
        if not assigned:
            return
        # Not the `trail` of `trail.yaml` or `trail/`, and not a new assignment.
        variable = re.compile(rf"(?<![\w.-]){assigned[1]}\b(?![\w.-]*\.yaml|/| *=[^=])")
        uses = variable.finditer(self._file.code, statement.end, statement.end + _MAX_USE_DISTANCE)
        for use in islice(uses, _MAX_USES):
            yield self._find_statement(Span(*use.span()))


def _find_purpose(words: str, selector: Selector) -> Purpose | None:
    """Return what the words of some statements say is done with the files, if anything."""
    is_one_file = isinstance(selector, Pattern) and selector.is_exact
    for purpose, cue in _CUES_BY_PURPOSE.items():
        if purpose is Purpose.COPY and not is_one_file:
            continue  # Gradle copies a tree with its directories
        if cue.search(words):
            return purpose
    return None
