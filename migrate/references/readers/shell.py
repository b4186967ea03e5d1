"""Follows a shell script without running it, to see where each path goes.

It takes every branch, goes once through a loop for each word that is written out, and enters
functions and the repository's other scripts. What a program does with a path is in `programs.py`.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest

from migrate.references.patterns import AllOf, AnyOf, Listed, Pattern, Selector, join_path
from migrate.references.readers import programs
from migrate.references.readers.searches import use_searched_trails
from migrate.references.readers.shell_syntax import (
    ARGUMENTS,
    DECLARATIONS,
    DIRECTORY,
    PLACEHOLDER,
    Assignment,
    Branches,
    Case,
    ForLoop,
    Function,
    Group,
    Parameter,
    Pipeline,
    Redirected,
    ShellCommand,
    ShellWord,
    SimpleCommand,
    Substitution,
    parse_shell,
)
from migrate.references.spelling import FOUND, ROOT, UNKNOWN, Spelling
from migrate.references.uses import (
    MAX_ALTERNATIVES,
    Operand,
    Purpose,
    Reading,
    ScriptTooComplex,
    merge_words,
)

Words = list[Operand]
Variables = dict[str, Words]

_MAX_COMMANDS = 20_000
_MAX_CALL_DEPTH = 8
_CHECKOUT_VARIABLES = ("GITHUB_WORKSPACE", "CI_PROJECT_DIR", "BITRISE_SOURCE_DIR")
# A line of a list of tests, which holds a YAML file's path and nothing else.
_LISTED_PATH = re.compile(r"(?m)^[ \t]*([^\s#]+\.yaml)\s*$")


def read_shell(
    reading: Reading,
    source: Spelling,
    path: str,
    start: str = "",
    environment: Mapping[str, Operand] | None = None,
) -> None:
    """Read a script that is written in the file `path`, and runs in the directory `start`."""
    shell = Shell(reading, path, start)
    if environment:
        for name, value in environment.items():
            shell.variables[name] = [value]
    shell.show(shell.run_list(parse_shell(source), None))
    shell.run_uncalled_functions()


class Shell:
    """The state of a script that is being followed.

    Each `run_` method takes what the command reads, or None, and returns what it prints.
    """

    def __init__(self, reading: Reading, path: str, start: str = "") -> None:
        self.reading = reading
        self.variables: Variables = {"0": [Operand.from_text(f"{ROOT}/{path}")]}
        self.variables[DIRECTORY] = [Operand.from_text(start)]
        for name in _CHECKOUT_VARIABLES:
            self.variables[name] = [Operand.from_text(ROOT)]
        self.written_files: Variables = {}  # the lists that the script makes
        self.copies: dict[str, str] = {}  # the source of each directory that it copies
        self.is_captured = False  # whether the output goes to a pipe or a variable
        self.is_redirected = False  # whether it goes to a file
        self.drops_repeats = False  # whether it then goes through `sort -u`
        self.quote = ""  # of the arguments, if the command is a list in another language
        self._functions: dict[str, Function] = {}
        self._called: set[str] = set()
        self._commands_run = 0
        self._call_depth = 0

    @property
    def directory(self) -> str:
        return Operand.any_of(self.variables[DIRECTORY]).text

    def use(self, purpose: Purpose, values: Sequence[Operand]) -> None:
        """Record that the files which these values name, from here, are used for one purpose."""
        self.reading.use_operands(purpose, values, self.directory)

    def select(self, values: Sequence[Operand]) -> list[Selector]:
        """Return the selectors of the files that these values may name, from here."""
        selectors = []
        for value in values:
            selectors += value.select(self.directory)
        return selectors

    def cut_name(self, path: Operand, cuts: Sequence[Operand]) -> Operand:
        """Return a piece of a path, as `basename` makes one. `cuts` say what is taken off."""
        if any(cut.asks_for_trails for cut in cuts):
            use_searched_trails(self, [path])
        return self.reading.cut_name(path, cuts, self.directory)

    def make_unknown_output(self) -> Words:
        """Return the output of a program of which it is not known what it prints."""
        if self.is_captured:
            return [Operand()]
        return []

    def show(self, output: Words) -> None:
        """Record what reaches the terminal. A caller may read a bare path, but not a sentence."""
        for value in output:
            is_sentence = any(" " in spelling.text.strip() for spelling in value.spellings)
            if not is_sentence:
                self.reading.add_use(Purpose.PRINT_OR_STAT, value.select(self.directory))
            elif value.span:
                self.reading.messages.append(value.span)

    # Commands

    def run_list(self, commands: Sequence[ShellCommand], stdin: Words | None) -> Words:
        output = []
        for command in commands:
            output += self.run(command, stdin)
        return output

    def run(self, command: ShellCommand, stdin: Words | None) -> Words:
        """Follow one command. Raises ScriptTooComplex once a script has taken too many."""
        self._commands_run += 1
        if self._commands_run > _MAX_COMMANDS:
            raise ScriptTooComplex
        match command:
            case SimpleCommand():
                return self._run_simple(command, stdin)
            case Pipeline():
                return self._run_pipeline(command, stdin)
            case Redirected():
                return self._run_redirected(command, stdin)
            case Group(is_subshell=True):
                with self.enter_subshell():
                    return self.run_list(command.body, stdin)
            case Group():
                return self.run_list(command.body, stdin)
            case Branches():
                output = self.run_list(command.condition, stdin)
                return output + self._run_branches(command.bodies, stdin)
            case ForLoop():
                return self._run_loop(command, stdin)
            case Case():
                return self._run_case(command, stdin)
            case Function():
                self._functions[command.name] = command
        return []

    def run_words(self, words: Words, stdin: Words | None, is_first: bool = False) -> Words:
        """Run a command whose words are expanded. `is_first` says that nothing wraps it."""
        if not words:
            return []
        function = self._functions.get(words[0].text)
        if function is None or words[0].is_trailblaze:
            return programs.run_program(self, words, stdin, is_first)
        self._called.add(function.name)
        return self.run_with_arguments([function.body], words[1:], stdin)

    def run_with_arguments(
        self, commands: Sequence[ShellCommand], arguments: Words | None, stdin: Words | None
    ) -> Words:
        """Run a function or another script. With None, its arguments are unknown."""
        if self._call_depth >= _MAX_CALL_DEPTH:
            self.use(Purpose.OTHER, arguments or [])
            return []
        outer = self.variables.pop(ARGUMENTS, None)
        if arguments is not None:
            self.variables[ARGUMENTS] = arguments
        self._call_depth += 1
        output = self.run_list(commands, stdin)
        self._call_depth -= 1
        self.variables.pop(ARGUMENTS, None)
        if outer is not None:
            self.variables[ARGUMENTS] = outer
        return output

    def run_text(self, text: Operand, arguments: Words | None, stdin: Words | None) -> Words:
        """Run a text as a script, as `eval` does."""
        self.reading.add_use(Purpose.NAME, text.cut_from)
        if text.selectors:
            self.variables[PLACEHOLDER] = [Operand.from_selectors(*text.selectors)]
        quote = self.quote
        self.quote = ""
        output = []
        for spelling in text.spellings:
            commands = parse_shell(spelling.unescape({FOUND: PLACEHOLDER}))
            output += self.run_with_arguments(commands, arguments, stdin)
        self.quote = quote
        return output

    def run_uncalled_functions(self) -> None:
        """Follow the functions that only other scripts call."""
        for function in list(self._functions.values()):
            if function.name not in self._called:
                with self.enter_subshell():
                    self.show(self.run_with_arguments([function.body], None, None))

    def _run_simple(self, command: SimpleCommand, stdin: Words | None) -> Words:
        """Follow `NAME=value program arguments`, of which either half may be missing."""
        words = self.expand_all(command.words)
        is_declaration = not words or words[0].text in DECLARATIONS
        outer = dict(self.variables)
        for assignment in command.assignments:
            self._assign(assignment)
        if is_declaration:
            return []
        output = self.run_words(words, stdin, is_first=True)
        for assignment in command.assignments:  # they held for this command only
            self.variables.pop(assignment.name, None)
            if assignment.name in outer:
                self.variables[assignment.name] = outer[assignment.name]
        return output

    def _run_pipeline(self, pipeline: Pipeline, stdin: Words | None) -> Words:
        """Follow each command with what the one before it prints."""
        dropped_repeats = self.drops_repeats
        self.drops_repeats = any(map(_drops_repeats, pipeline.commands))
        with self._capture_output():
            for command in pipeline.commands[:-1]:
                stdin = self.run(command, stdin)
        self.drops_repeats = dropped_repeats
        return self.run(pipeline.commands[-1], stdin)

    def _assign(self, assignment: Assignment) -> None:
        earlier = []
        if assignment.appends:
            earlier = self.variables.get(assignment.name, [])
        if assignment.is_array:
            self.variables[assignment.name] = earlier + self.expand_all(assignment.words)
            return
        value = self.expand_one(assignment.words[0])
        if earlier:
            value = Operand.any_of(earlier) + value
        self.variables[assignment.name] = [value]

    def _run_redirected(self, command: Redirected, stdin: Words | None) -> Words:
        """Follow a command with its input from `<`, and its output going to `>`."""
        targets = []
        for redirect in command.redirects:
            value = self.expand_one(redirect.target)
            parts = redirect.target.parts
            is_process = bool(parts) and isinstance(parts[0], Substitution)  # as in `< <(find .)`
            if redirect.operator == "<" and not is_process:
                stdin = self.read_lines(value)
            elif redirect.operator in ("<", "<<<", "<<"):
                stdin = [value]
            elif redirect.operator not in (">&", "<&"):
                targets.append(value)
        was_redirected = self.is_redirected
        if targets:
            self.is_redirected = any(target.text != "/dev/null" for target in targets)
        output = self.run(command.command, stdin)
        self.is_redirected = was_redirected
        if not targets:
            return output
        for target in targets:
            self.write_lines(target, output)
        return []

    def _run_branches(
        self,
        bodies: Sequence[Sequence[ShellCommand]],
        stdin: Words | None,
        own_variables: Sequence[Variables] = (),
    ) -> Words:
        """Run each body from the same state. A variable may then have what any of them gave it.

        The first bodies each start with their item of `own_variables` too.
        """
        output = []
        outer = self.variables
        values_by_name: dict[str, list[Words]] = defaultdict(list)
        for body, own in zip_longest(bodies, own_variables):
            self.variables = outer | (own or {})
            output += self.run_list(body, stdin)
            for name, words in self.variables.items():
                values_by_name[name].append(words)
        self.variables = {name: merge_words(values) for name, values in values_by_name.items()}
        return output

    def _run_loop(self, loop: ForLoop, stdin: Words | None) -> Words:
        """Follow a loop once for each word, so that `$d.trail.yaml` and `-d $d` stay a pair.

        If its body uses no path, the number of rounds still depends on the files.
        """
        values = []
        for word in self.expand_all(loop.words):
            values += _expand_braces(word)
        if not 0 < len(values) <= MAX_ALTERNATIVES:
            values = [Operand.any_of(values)]
        output = []
        uses_before = len(self.reading.uses)
        for value in values:
            self.variables[loop.variable] = [replace(value, is_optional=False)]
            output += self.run_list(loop.body, stdin)
        if len(self.reading.uses) == uses_before:
            self.reading.add_use(Purpose.COUNT, self.select(values))
        return output

    def _run_case(self, case: Case, stdin: Words | None) -> Words:
        """Follow each arm with only the files that reach it, as `android*)` takes Android's."""
        subject = self.expand_one(case.subject)
        reaching_arms = []
        rest = subject
        for arm in case.arms:
            patterns = Operand.any_of([self.expand_one(word) for word in arm.patterns])
            test = AnyOf(patterns.to_patterns("wildcard"))
            if patterns.text != "*":
                self.reading.add_comparison(rest, test, patterns.asks_for_trails, self.directory)
            reaching_arms.append(rest.narrow(test, passes=True, start=self.directory))
            rest = rest.narrow(test, passes=False, start=self.directory)

        bodies = [arm.body for arm in case.arms]
        bodies.append([])  # no arm may match
        name = _get_variable_name(case.subject)
        if name not in self.variables or not subject.may_be_trail:
            return self._run_branches(bodies, stdin)
        whole = self.variables[name]
        variables_by_arm = [{name: [files]} for files in reaching_arms]
        output = self._run_branches(bodies, stdin, variables_by_arm)
        self.variables[name] = whole
        return output

    @contextmanager
    def enter_subshell(self) -> Iterator[None]:
        """Forget the variables that are set within the context."""
        outer = dict(self.variables)
        yield
        self.variables = outer

    @contextmanager
    def _capture_output(self) -> Iterator[None]:
        was_captured = self.is_captured
        self.is_captured = True
        yield
        self.is_captured = was_captured

    # Files

    def read_file(self, file: Operand) -> str | None:
        """Return the text of a file of the repository, found from the root or from the script."""
        path = join_path(self.directory, file.text).removeprefix(f"{UNKNOWN}/")
        if UNKNOWN in path:
            return None
        home = posixpath.dirname(self.variables["0"][0].text)
        for base in (ROOT, home):
            whole = posixpath.normpath(join_path(base, path))
            text = self.reading.read_file(whole.removeprefix(f"{ROOT}/"))
            if text is not None:
                return text
        return None

    def read_lines(self, file: Operand) -> Words:
        """Return what a program reads from a file: paths, if it is a list of them."""
        if file.may_be_trail:
            self.use(Purpose.CONTENT, [file])
            return [Operand()]
        if file.text in self.written_files:
            return self.written_files[file.text]
        paths = _LISTED_PATH.findall(self.read_file(file) or "")
        if paths:
            return [Operand.from_selectors(Listed(file.spellings[0], tuple(paths)))]
        return [Operand()]

    def read_input(self, files: Words, stdin: Words | None) -> Words:
        """Return the lines that a program reads: those of its files, or else its input."""
        lines = []
        if stdin is None or self.select(files):
            for file in files:
                lines += self.read_lines(file)
        return lines or stdin or []

    def write_lines(self, file: Operand, lines: Words) -> None:
        """Record that lines go to a file, which the script may read again."""
        self.use(Purpose.WRITE, [file])
        self.written_files[file.text] = self.written_files.get(file.text, []) + lines
        self.show(lines)

    def use_copied_files(self, values: Words) -> None:
        """Record the files that are used under their old name, in a copy of their directory."""
        for selector in self.select(values):
            for target, source in self.copies.items():
                if isinstance(selector, Pattern) and selector.spelling.text.startswith(target):
                    name = Pattern(selector.spelling[selector.name_start :], of_name=True)
                    below = Pattern(Spelling.from_text(f"{source}/**"), start=self.directory)
                    self.reading.add_use(Purpose.COPY, [AllOf((below, name))])

    # Words

    def expand_all(self, words: Sequence[ShellWord]) -> Words:
        values = []
        for word in words:
            values += self._expand(word)
        return values

    def expand_one(self, word: ShellWord) -> Operand:
        """Return the value of a word that is not split, such as the right side of `NAME=`."""
        if len(word.parts) == 1 and not isinstance(word.parts[0], Spelling):
            return self._expand_unsplit(word.parts[0])
        value = Operand.from_text("")
        parent_of: tuple[Selector, ...] = ()
        for part in word.parts:
            if isinstance(part, Spelling):
                value += self._fill_placeholder(part)
            else:
                expansion = self._expand_unsplit(part)
                parent_of = expansion.parent_of
                value += expansion.place_at(part.span)
        if value.cut_from:  # in "$found/ios.trail.yaml", what was found is some directory
            directory = {f"{FOUND}/": f"{UNKNOWN}/"}
            spellings = tuple(spelling.unescape(directory) for spelling in value.spellings)
            value = replace(value, spellings=spellings)
        if len(word.parts) == 2 and word.literal == "/":  # `$(dirname "$f")/` is that directory
            value = replace(value, parent_of=parent_of)
        return replace(value, span=word.span)

    def _expand_unsplit(self, part: Parameter | Substitution) -> Operand:
        return Operand.any_of(self._expand_part(part) or [Operand.from_text("")])

    def _expand(self, word: ShellWord) -> Words:
        """Return the words that one word becomes. Without quotes, an expansion is split."""
        expansions = [part for part in word.parts if not isinstance(part, Spelling)]
        if not expansions:
            return [self.expand_one(word)]
        if len(word.parts) == 1:
            values = self._expand_part(expansions[0])
        else:
            values = [self.expand_one(word)]
        words = values
        if not word.has_quotes:
            words = []
            for value in values:
                words += _split(value)
        if len(words) == 1:
            return [replace(words[0], span=word.span)]
        return words

    def _fill_placeholder(self, literal: Spelling) -> Operand:
        """Return a literal text, with the file of `xargs` or `find -exec` in the place of {}."""
        before, placeholder, _ = literal.text.partition(PLACEHOLDER)
        if not placeholder or PLACEHOLDER not in self.variables:
            return Operand.from_spelling(literal)
        file = Operand.any_of(self.variables[PLACEHOLDER])
        after = literal[len(before + placeholder) :]
        return Operand.from_spelling(literal[: len(before)]) + file + Operand.from_spelling(after)

    def _expand_part(self, part: Parameter | Substitution) -> Words:
        """Return the values of one `$NAME`, `${NAME...}` or `$(command)`."""
        if isinstance(part, Substitution):
            with self.enter_subshell(), self._capture_output():
                return self.run_list(part.body, None)
        values = self._look_up(part.name)
        is_set = values is not None
        if values is None:
            values = [Operand.from_variable(part.name)]
        if not part.operator or not part.argument:
            return values

        argument = self.expand_one(part.argument)
        sign = part.operator[-1]  # `:-` and `-` differ only for an empty value
        if sign == "+":
            return self._expand_alternative(part.argument)
        if sign in "-=" and not is_set:
            values = [argument.as_default_of(part.name)]
            if sign == "=":
                self.variables[part.name] = values
        is_slice = part.operator == ":" and "-" not in argument.text  # as in ${all[@]:0:5}
        if sign in "-=?" or part.name == ARGUMENTS or is_slice:
            return values
        return [self._cut(value, part.operator, argument) for value in values]

    def _expand_alternative(self, alternative: ShellWord) -> Words:
        """Return the optional words of `${NAME:+--device "$NAME"}`."""
        if len(alternative.parts) == 1:
            words = self._expand(alternative)
        else:
            words = _split(self.expand_one(alternative))
        return [replace(word, is_optional=True) for word in words]

    def _look_up(self, name: str) -> Words | None:
        """Return the words of a variable, or None if the script has not set it."""
        arguments = self.variables.get(ARGUMENTS)
        if name in ("@", "*"):
            if arguments is None:
                return [Operand()]
            return arguments
        if name == "BASH_SOURCE":
            return self.variables["0"]
        if name == DIRECTORY and not self.directory:
            return None
        if name.isdigit() and name != "0" and arguments is not None:
            return arguments[int(name) - 1 : int(name)] or None
        return self.variables.get(name)

    def _cut(self, value: Operand, operator: str, argument: Operand) -> Operand:
        """Return what is left of a value after `${NAME%...}` or the like."""
        if operator == "%" and argument.text == "/":
            return value
        if operator == "%" and argument.text == "/*":
            return programs.take_directory(self, value)
        is_prefix = operator == "#" and argument.text.endswith("/") and "*" not in argument.text
        if is_prefix and value.may_be_trail:
            return self._drop_directory(value, argument.text)
        return self.cut_name(value, [argument])

    def _drop_directory(self, path: Operand, directory: str) -> Operand:
        """Return the same file as seen from `directory`, which is entered before or afterwards."""
        if not f"/{self.directory}/".endswith(f"/{directory}"):
            return Operand.from_selectors(*path.select(self.directory))
        start = re.compile(rf"\A{re.escape(directory)}")
        spellings = [each.substitute(start, lambda *_: Spelling()) for each in path.spellings]
        return replace(path, spellings=tuple(spellings))


def _get_variable_name(word: ShellWord) -> str:
    """Return the name of the variable that is the whole of a word, or ""."""
    if len(word.parts) == 1 and isinstance(word.parts[0], Parameter):
        return word.parts[0].name
    return ""


def _drops_repeats(command: ShellCommand) -> bool:
    """Return whether a command is `uniq` or `sort -u`.

    Then `dirname` gives each test once, however many files it has.
    """
    while isinstance(command, Redirected):
        command = command.command
    if not isinstance(command, SimpleCommand):
        return False
    words = [word.literal for word in command.words]
    return words[:1] == ["uniq"] or (words[:1] == ["sort"] and "-u" in words)


def _split(value: Operand) -> Words:
    """Return the words of an expansion without quotes."""
    if all(len(spelling.text.split()) == 1 for spelling in value.spellings):
        return [value]
    words = []
    is_optional = len(value.spellings) > 1  # each word is in only one of the possible texts
    for spelling in value.spellings:
        for word in spelling.split_words():
            operand = Operand.from_spelling(word)
            words.append(replace(operand, cut_from=value.cut_from, is_optional=is_optional))
    if value.selectors:
        words.append(Operand.from_selectors(*value.selectors))
    return words


def _expand_braces(value: Operand) -> Words:
    """Return the words of `{android,ios}`. In a path, braces are left to the matcher."""
    if re.fullmatch(r"\{[\w,-]+\}", value.text):
        return [Operand.from_text(word) for word in value.text[1:-1].split(",")]
    return [value]
