"""Reads code that has no reader of its own: Gradle, Kotlin, JavaScript, Ruby, lists and the like.

It goes by the words near a path. It also gets the paths that another reader has not followed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from migrate.references.files import LONG_QUOTED, QUOTED, SearchedFile
from migrate.references.mentions import PathSpeller
from migrate.references.patterns import AllOf, AnyOf, Pattern, Selector, Syntax
from migrate.references.readers.shell import read_shell
from migrate.references.spelling import UNKNOWN, Span, Spelling
from migrate.references.uses import Operand, Purpose, Reading, TrailblazeCall, Use, make_call

_STRING = re.compile(rf"{LONG_QUOTED}|{QUOTED}|`[^`]*`")
_OPENING = r"""(?:\s*(?:"[^"]*"|'[^']*')\s*,)*\s*[rf]?["'/]?\Z"""  # earlier arguments, a quote
_RUNS_A_STRING = re.compile(
    r"""(?:\b(?:sh|bash|system|exec\w*|shell|cmd|run|script|command)|["']-c["'],|\$)[\s(:=]*\Z"""
)
_COMMAND_LINE = re.compile(r"(?m)^[ \t]*(?:RUN|CMD|ENTRYPOINT|call|&)? *((?:.*\\\r?\n)*.*)")
_PROGRAM = re.compile(r"""(["'])(?:[\w./${}]*/)?trailblaze\1(?:\)?\s+args\b[ =(]*|(?=\s*,))""")
_ARGUMENT = re.compile(
    rf"(?:\s*,\s*|(?<=[ (]))(?:\[|\w+Of\()?\s*"
    rf"((?:{QUOTED}|\([^()]*\)|[^\s,()\[\]{{}};]| [+/] )+)"
)

# What stands right before a string says how it is compared.
_SYNTAXES: dict[Syntax, re.Pattern[str]] = {
    "suffix": re.compile(rf"(?i:ends?_?with\??|hassuffix)[( ]+(?:[\w.()]+,)?{_OPENING}"),
    "substring": re.compile(rf"\.(?:contains|includes|include\?)\({_OPENING}"),
    "wildcard": re.compile(rf"(?:[=!]==?|-eq|-like|-Filter|-Include|-i?name|equals\(){_OPENING}"),
}
_CUTS = re.compile(
    r"(?i:remove_?suffix|trim_?(?:suffix|end)|delete_suffix|chomp|replace\w*|substring\w*|split"
    rf"|\bg?sub|basename|rename)[( ](?:[\w.]+,)?{_OPENING}"
)
_FILTERS = re.compile(
    r"(?:(?:\b(?:(?:in|ex)clude|ignore|glob|fileMatch)|(?:In|Ex)clude)\w*[\s(:=\[>]*|go:embed.*)"
    + _OPENING
)
_INCLUDE = re.compile(
    rf"(\bin|\bex|In|Ex)cludes?\b[\s(:=\[]*(?:\w+Of\()?((?:\s*(?:{QUOTED})\s*,?)+)"
)
_WALKED = re.compile(
    rf"\b(?:fileTree|from|File|file|readdirSync|readdir|walk|cwd:|Get-ChildItem)"
    r"[\s(]+(?:dir *[:=] *)?"
    rf"((?:[\w.]+\()?(?:{QUOTED})\)?|[\w.]+)|([\w.]+)\.(?:walk|listFiles|eachFile|asFileTree)"
)
# What the statement, or one that uses its variable, does with the files. The first counts.
_PURPOSES = {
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
_DEVICE_GROUP = re.compile(r"\((?!\?:)[^()]*\)\\+\.trail")
_RENAMES = re.compile(r"\b(?:rename|eachFile)\b")
_LOOP = re.compile(r"\b(?:each\w*|forEach|for|map|collect)\b")
_NAMED = re.compile(r"(\w+)(?:: *[\w<>?]+)? *=(?![=>])")
_SENTENCE_BEFORE = re.compile(r"(?<![\w$./-])(?:[A-Za-z]{2,}|a)[,.:]? +[`(\\']*\Z")
_SENTENCE_AFTER = re.compile(r"[`)\\']*[,.:]? +[a-z]{2,}\b")
_FIXTURE = re.compile(
    r"(?:\b|_)(?:te?mp|TE?MP)(?![a-z])|Te?mp(?![a-z])|[tT]emporary|tmpdir|newFile"
)
_FARTHEST = 2000  # characters of a statement


class CodeReader:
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
            quote = 3 if string[0].startswith(('"""', "'''")) else 1
            is_command = re.match(r"\s*(?:\S*/)?trailblaze [\w-]", string[0][quote:])
            is_run = _RUNS_A_STRING.search(self._file.before(string.start()))
            if " " in string[0] and (is_run or (is_command and not self._file.is_library)):
                self._read_command(string.start() + quote, string.end() - quote)
        if re.search(r"Dockerfile|Procfile|\.(?:bat|cmd|ps1|fish|ini)\Z", self._file.name):
            for line in _COMMAND_LINE.finditer(code):
                if re.search(r"\btrailblaze(?:\.\w+)? ", line[1]) and "\\t" not in line[1]:
                    self._read_command(*line.span(1))
        for program in _PROGRAM.finditer(code):
            self._read_arguments(program)

    def _read_command(self, start: int, end: int) -> None:
        """Read a part of the file as a shell script, with the code's variables filled in."""
        text = Spelling.written(self._file.text[start:end], start)
        text = text.unescaped({'\\"': '"', "\\$": "$", "\\\\": "\\"})
        read_shell(self._reading, self._speller.fill_variables(text), self._file.path)

    def _read_arguments(self, program: re.Match[str]) -> None:
        """Record a call that is a list, such as `commandLine("trailblaze", "run", path)`."""
        arguments = []
        end = program.end()
        while argument := _ARGUMENT.match(self._file.code, end):
            start, end = argument.span(1)
            literal = re.search(QUOTED, argument[1])
            if literal:
                spelling = self._speller.spell(
                    (start + literal.start() + 1, start + literal.end() - 1)
                )
            else:
                spelling = self._speller.spell_operand((start, end))
            arguments.append(Operand((spelling,), span=(start, end)))
        self._reading.add_call(make_call(Operand(span=program.span()), arguments, quote=program[1]))

    # Paths

    def is_sentence(self, span: Span) -> bool:
        """Return whether a path stands among words, as in a message."""
        before = self._file.before(span[0])
        after = self._file.after(span[1])
        is_text = self._file.name.endswith(".txt") or self._file.language == "config"
        string = self._string_around(span)
        if string:
            before = self._file.text[string[0] : span[0]]
            after = self._file.text[span[1] : string[1]]
        elif not is_text:
            return False
        if _SENTENCE_BEFORE.search(before):
            return not re.search(r"\A\s*(?:- )?[\w-]+: +\Z", before) or bool(
                _SENTENCE_AFTER.match(after)
            )
        return bool(_SENTENCE_AFTER.match(after)) and not self._file.name.endswith(".txt")

    def is_fixture(self, offset: int) -> bool:
        """Return whether a unit test makes such a file for itself."""
        if self._file.is_script:
            return False
        line = self._file.before(offset) + self._file.after(offset)
        is_written = self._file.is_library and _PURPOSES[Purpose.WRITE].search(line)
        return bool(is_written or _FIXTURE.search(line))

    def read_path(self, span: Span, is_followed: bool) -> None:
        """Record what is done with a path. If it `is_followed`, one of its uses is known."""
        before = self._file.code[max(span[0] - 200, 0) : span[0]]
        statement = self._statement(span)
        reach = [statement, *self._uses_of_variable(statement)]
        text = " ".join(self._file.code[start:end] for start, end in reach)
        words = _STRING.sub('""', text)
        selector = self._selector(span, before, statement)

        purposes = [purpose for purpose, cue in _PURPOSES.items() if cue.search(words)]
        is_filter = bool(_FILTERS.search(before))
        is_cut = _CUTS.search(before) or self._captures_device(span)
        if is_cut or (is_filter and self._renames_copies(statement)):
            purposes = [Purpose.NAME]
        elif purposes == [Purpose.COPY] and not (
            isinstance(selector, Pattern) and selector.is_exact
        ):
            purposes = []  # Gradle copies a tree with its directories
        if purposes:
            self._reading.add(purposes[0], [selector])
        elif is_followed:
            return
        elif "runFromAsset" in self._file.code:  # also through a helper of the test class
            self._read_asset_run(selector, span)
        elif call := self._call_within(reach):
            self._reading.uses.append(Use(Purpose.RUN, (selector,), call))
        elif is_filter and not _LOOP.search(words):
            self._reading.add(Purpose.FILTER, [selector])
        else:
            self._reading.add(Purpose.OTHER, [selector])

    def _captures_device(self, span: Span) -> bool:
        r"""Return whether a regex has a group for the file's device, as `(\w+)\.trail` has."""
        start, end = self._string_around(span) or span
        return bool(_DEVICE_GROUP.search(self._file.text, start, end))

    def _renames_copies(self, statement: Span) -> bool:
        """Return whether the Gradle task that a statement is in gives its files other names."""
        return bool(_RENAMES.search(self._brackets, *self._block(statement)))

    def _read_asset_run(self, selector: Selector, span: Span) -> None:
        """The JUnit rule runs a trail on an Android device, with its recordings."""
        run = Operand((Spelling.made("run"),))
        call = make_call(Operand(span=span), [run, Operand.found_by(selector)])
        self._reading.add_call(replace(call, device=Operand.made("android")))

    def _call_within(self, reach: list[Span]) -> TrailblazeCall | None:
        """Return a run of Trailblaze, in these statements, on a file that is not written out."""
        for call in self._reading.calls:
            span = call.command_span
            if not span or all(path.text != UNKNOWN for path in call.paths):
                continue
            if any(start <= span[0] < end for start, end in reach):
                return call
        return None

    def _selector(self, span: Span, before: str, statement: Span) -> Selector:
        """Return what a string selects, by the code before it.

        After `endsWith(` it is a suffix, after `include(` a glob below the block's directory, and
        with an escaped dot a regular expression.
        """
        string = self._string_around(span)
        if string and "\\." in self._file.text[string[0] : string[1]] and self._is_regex(span):
            regex = Spelling.written(self._file.text[string[0] : string[1]], string[0])
            return self._below_walked(Pattern(regex.unescaped({"\\\\": "\\"}), "regex"), statement)
        path = self._speller.spell(span)
        for syntax, cue in _SYNTAXES.items():
            if cue.search(before):
                of_name = syntax == "wildcard" and "/" not in path.text
                return self._below_walked(Pattern(path, syntax, of_name=of_name), statement)
        if re.match(r"\.\w", path.text) and "/" not in path.text:
            return self._below_walked(Pattern(path, "suffix"), statement)
        is_any_name = "/" not in path.text and "*" in path.text  # no shell expands it here
        return self._included(span) or Pattern(path, of_name=is_any_name)

    def _is_regex(self, span: Span) -> bool:
        return bool(re.search(r"\\\.y", self._file.text[span[0] : span[1] + 20]))

    def _string_around(self, span: Span) -> Span | None:
        """Return the place of the content of the string, or the /regex/, that a path is in."""
        start, end = self._file.line_start(span[0]), self._file.line_end(span[1])
        literals = re.compile(
            rf"{QUOTED}|`[^`]*`|(?<=[(~= ])/(?:[^/\\\n]|\\.)*\\\.(?:[^/\\\n]|\\.)*/"
        )
        for literal in literals.finditer(self._file.text, start, end):
            if literal.start() <= span[0] + 1 and span[0] < literal.end() - 1:
                return literal.start() + 1, literal.end() - 1
        return None

    def _walked(self, block: Span, offset: int) -> str | None:
        """Return the directory that the nearest `fileTree` or its like before `offset` walks."""
        walks = list(_WALKED.finditer(self._file.code, *block))
        earlier = [walk for walk in walks if walk.start() < offset] or walks[:1]
        if not earlier:
            return None
        return self._speller.spell_operand(earlier[-1].span(earlier[-1].lastindex or 0)).text

    def _below_walked(self, test: Pattern, statement: Span) -> Selector:
        """Return a test of names, kept to the directory that the code around it walks.

        `fileTree("flows").filter { ... }` selects nothing in `trails/`, whatever it tests.
        """
        span = test.spelling.span or statement
        directory = self._walked(statement, span[0]) or self._walked(self._block(span), span[0])
        if directory is None or directory == UNKNOWN:
            return test
        return AllOf((Pattern(Spelling.made(f"{directory}/**")), test))

    def _included(self, span: Span) -> Selector | None:
        """Return all that the includes and excludes of one Gradle block select together."""
        block = self._statement(span)
        if not _WALKED.search(self._file.code, block[0], span[0]):
            block = self._block(span)
        start = self._walked(block, span[0]) or UNKNOWN
        patterns: dict[str, list[Selector]] = {"in": [], "ex": []}
        is_among_them = False
        for clause in _INCLUDE.finditer(self._file.code, *block):
            is_among_them = is_among_them or clause.start() <= span[0] < clause.end()
            for literal in re.compile(QUOTED).finditer(self._file.code, *clause.span(2)):
                glob = self._speller.fill((literal.start() + 1, literal.end() - 1))
                patterns[clause[1].lower()].append(Pattern(glob, start=start))
        if not is_among_them:
            return None
        included = patterns["in"] or [Pattern(Spelling.made("**"), start=start)]
        return AllOf((AnyOf(tuple(included)),), tuple(patterns["ex"]))

    # Statements

    @cached_property
    def _brackets(self) -> str:
        """Return the code with blanks in its strings."""
        return _STRING.sub(lambda string: " " * len(string[0]), self._file.code)

    def _statement(self, span: Span) -> Span:
        """Return the place of a path's line, with the lines that continue it or that it opens."""
        code = self._brackets
        start = self._file.line_start(span[0])
        while start > max(span[0] - _FARTHEST, 0):
            previous = self._file.line_start(start - 1)
            is_chained = code[start : span[0]].lstrip().startswith((".", "?."))
            is_item = self._file.code[previous:start].rstrip().endswith(("(", "[", ",", "=", "+"))
            if not is_chained and not is_item:
                break
            start = previous
        return start, self._end_of_statement(start, span[1])

    def _end_of_statement(self, start: int, inside: int) -> int:
        """Return the first line end past `inside` at which all that was opened is closed."""
        code = self._brackets
        ceiling = min(inside + _FARTHEST, len(code))
        depth = 0
        for sign in re.compile(r"[(\[{]|[)\]}]|\bdo\b|\bend\b|\n(?!\s*\??\.)|;").finditer(
            code, start, ceiling
        ):
            if sign[0] in ("(", "[", "{", "do"):
                depth += 1
            elif sign[0] not in ("\n", ";"):
                depth -= 1
            elif depth <= 0 and sign.start() >= inside:
                return sign.start()
        return ceiling

    def _block(self, span: Span) -> Span:
        """Return the place of the statement whose braces a path is in, or else of its own."""
        depth = 0
        floor = max(span[0] - _FARTHEST, 0)
        for brace in reversed(list(re.finditer(r"[{}]", self._brackets[floor : span[0]]))):
            depth += {"}": 1, "{": -1}[brace[0]]
            if depth < 0:
                return self._statement((floor + brace.start(), floor + brace.start()))
        return self._statement(span)

    def _uses_of_variable(self, statement: Span) -> Iterator[Span]:
        """Yield the statements that use the variable which a statement sets."""
        if _INCLUDE.match(self._file.code[statement[0] : statement[1]].lstrip()):
            statement = self._block(statement)
            yield statement
        named = _NAMED.search(self._brackets[statement[0] : statement[1]].partition("(")[0])
        if not named:
            return
        name = re.compile(rf"(?<![\w.-]){named[1]}\b(?![\w.-]*\.yaml|/| *=[^=])")
        for count, use in enumerate(
            name.finditer(self._file.code, statement[1], statement[1] + 20 * _FARTHEST)
        ):
            if count == 10:
                return
            yield self._statement(use.span())
