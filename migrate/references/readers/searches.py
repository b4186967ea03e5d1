"""The programs that select files by patterns of their own: `find`, `grep` and `git`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from migrate.references.patterns import AllOf, AnyOf, Pattern, Selector
from migrate.references.spelling import ROOT, UNKNOWN, Spelling
from migrate.references.uses import Operand, Purpose, drop_options, looks_like_trail

if TYPE_CHECKING:
    from migrate.references.readers.shell import Shell, Words

_FIXED_REVISION = re.compile(r"(?:[\da-f]{7,40}|[\w/-]*v?\d+\.[\w.-]+|v\d+)(?:[~^]\d*)*\Z")
_PATHSPEC_MAGIC = re.compile(r"(?P<excludes>:[!^]|:\(exclude\))|:\(glob\)|")
_BASIC_REGEX = {r"\|": "|", r"\(": "(", r"\)": ")", r"\?": "?", r"\+": "+"}
_EVERY_FILE = AllOf()
_NO_FILE = AnyOf(())
_TESTS_WITH_VALUE = (
    *("-newer", "-mtime", "-mmin", "-ctime", "-cmin", "-size", "-perm", "-user", "-group"),
    "-regextype",
)


class FindExpression:
    """What one `find` selects, and what it does with that.

    A test that says nothing of a file's path, such as `-newer`, is taken to pass.
    """

    def __init__(self, arguments: Sequence[Operand], directory: str) -> None:
        self.commands: list[list[Operand]] = []  # of -exec
        self.deletes = False
        self.prints_names = False
        self._directory = directory
        self._words = [word for word in arguments if word.text not in ("-L", "-H", "-P", "-E")]
        self._depths = {"-mindepth": 1, "-maxdepth": 0}
        self._wants_directories = False
        self._pruned: list[Selector] = []

        starts = []
        while self._words and not self._sees("(", "!") and self._words[0].text[:1] != "-":
            starts.append(self._words.pop(0))
        self._start = Operand.any_of(starts or [Operand.made(".")])
        self._test = self._parse_alternatives()

    @property
    def found(self) -> Operand:
        """Return what it prints."""
        least, most = self._depths["-mindepth"], self._depths["-maxdepth"]
        levels = ["/*" * depth for depth in range(least, min(most, 20) + 1)]
        if not most:
            levels = ["/*" * (least - 1) + "/**/*"]
        below = []
        for start in self._start.spellings or [Spelling.made(UNKNOWN)]:
            for level in levels:
                below.append(Spelling.made(start.text + level))
        if self._wants_directories:
            return Operand(tuple(spelling + Spelling.made("/") for spelling in below))
        if self._start.spellings and self._test == _EVERY_FILE:
            below = [self._start.spellings[0] + Spelling.made(level) for level in levels]
        walked = AnyOf(tuple(Pattern(spelling, start=self._directory) for spelling in below))
        return Operand.found_by(AllOf((walked, self._test), tuple(self._pruned)))

    def _sees(self, *texts: str) -> bool:
        return bool(self._words) and self._words[0].text in texts

    def _take(self) -> Operand:
        return self._words.pop(0) if self._words else Operand()

    def _parse_alternatives(self) -> Selector:
        alternatives = [self._parse_tests()]
        while self._sees("-o", "-or"):
            self._take()
            alternatives.append(self._parse_tests())
        return AnyOf(tuple(alternatives)) if len(alternatives) > 1 else alternatives[0]

    def _parse_tests(self) -> Selector:
        """Return the files that pass all the tests up to the next `-o`."""
        tests: list[Selector] = []
        wanted_directories = self._wants_directories
        while self._words and not self._sees("-o", "-or", ")"):
            if self._sees("-prune"):
                self._take()
                self._wants_directories = wanted_directories
                self._prune(AllOf(tuple(tests)))
                tests = [_NO_FILE]
                continue
            test = self._parse_test()
            if test != _EVERY_FILE:
                tests.append(test)
        return AllOf(tuple(tests))

    def _prune(self, selector: Selector) -> None:
        """Leave out all that is below the directories which pass these tests."""
        if isinstance(selector, AllOf | AnyOf):
            for part in selector.parts:
                self._prune(part)
        elif isinstance(selector, Pattern):
            start = "*/" if selector.of_name else ""
            below = Spelling.made(f"{start}{selector.spelling.text}/*")
            self._pruned.append(Pattern(below, "wildcard"))

    def _parse_test(self) -> Selector:
        option = self._take().text
        if option in ("!", "-not"):
            test = self._parse_test()
            return _EVERY_FILE if test == _EVERY_FILE else AllOf(without=(test,))
        if option == "(":
            test = self._parse_alternatives()
            self._take()
            return test
        if option in ("-name", "-iname"):
            return AnyOf(self._take().patterns("wildcard", of_name=True))
        if option in ("-path", "-ipath", "-wholename"):
            return AnyOf(self._take().patterns("wildcard"))
        if option in ("-regex", "-iregex"):
            return AnyOf(self._take().patterns("regex"))
        self._parse_option(option)
        return _EVERY_FILE

    def _parse_option(self, option: str) -> None:
        """Read an action, or an option that does not test the path."""
        if option in self._depths:
            depth = self._take().text
            if depth.isdecimal():
                self._depths[option] = min(int(depth), 20) or self._depths[option]
        elif option == "-type":
            self._wants_directories = self._take().text == "d"
        elif option == "-delete":
            self.deletes = True
        elif option == "-printf":
            form = self._take().text
            self.prints_names = "%f" in form
            if "%h" in form and "%p" not in form and not self.prints_names:
                self.commands.append([Operand.made("dirname"), Operand.made("{}")])
        elif option in ("-exec", "-execdir", "-ok"):
            command = []
            while self._words and not self._sees(";", "+"):
                command.append(self._take())
            self._take()
            self.commands.append(command)
        elif option in _TESTS_WITH_VALUE:
            self._take()


class _GrepArguments:
    def __init__(self, program: str, arguments: Words) -> None:
        self.letters = {"egrep": "E", "rg": "E", "fgrep": "F"}.get(program, "")  # of its options
        self.expressions: Words = []
        self.lists: Words = []  # of -f
        self.files: Words = []
        self.globs: list[Selector] = []  # of --include
        takes_next = self.files
        for argument in arguments:
            if takes_next is not self.files or not argument.text.startswith("-"):
                takes_next.append(argument)
                takes_next = self.files
            elif argument.text.startswith("--include="):
                self.globs.append(Pattern(argument.spellings[0][len("--include=") :], of_name=True))
            elif not argument.text.startswith("--"):
                self.letters += argument.text
                takes_next = {"e": self.expressions, "f": self.lists}.get(
                    argument.text[-1], self.files
                )
        if self.files and not self.expressions and not self.lists:
            self.expressions.append(self.files.pop(0))

    def patterns(self, expression: Operand) -> Sequence[Selector]:
        if "F" in self.letters:
            return expression.patterns("substring")
        if "E" in self.letters or "P" in self.letters:
            return expression.patterns("regex")
        return [Pattern(each.unescaped(_BASIC_REGEX), "regex") for each in expression.spellings]


def run_grep(shell: Shell, program: str, arguments: Words, stdin: Words | None) -> Words:
    """Return the paths that `grep` lets through. On a trail itself, it reads the content."""
    grep = _GrepArguments(program, arguments)
    shell.reading.add(Purpose.CONTENT, grep.globs)
    if shell.select(grep.files):
        shell.use(Purpose.CONTENT, grep.files)
        return [Operand()]
    tests: list[Selector] = []
    for file in grep.lists:
        tests += shell.select(shell.read_lines(file))
    for expression in grep.expressions:
        shell.reading.add(Purpose.NAME, expression.name_parts)
        tests += expression.selectors
        tests += grep.patterns(expression)

    lines = Operand.any_of(shell.read_input(grep.files, stdin))
    if not lines.select():
        asks_for_trails = any(looks_like_trail(each.text) for each in grep.expressions)
        if not asks_for_trails or lines.name_parts:
            return [lines]
        lines = Operand.found_by(_EVERY_FILE)  # as from `git diff --name-only`
    found = lines.narrowed(AnyOf(tuple(tests)), "v" not in grep.letters, shell.directory)
    if "q" in grep.letters or not shell.is_captured:
        shell.use(Purpose.FILTER, [found])
        return []
    return [found]


def run_git(shell: Shell, arguments: Words) -> Words:
    """Record what a git command does with its pathspecs, and return the files that it lists."""
    while arguments and arguments[0].text.startswith("-"):
        if arguments[0].text in ("-C", "-c"):
            arguments = arguments[1:]
        arguments = arguments[1:]
    if not arguments:
        return []
    command, *texts = (argument.text for argument in arguments)
    if "--show-toplevel" in texts:
        return [Operand.made(ROOT)]
    if command == "mv":
        shell.use(Purpose.COPY, arguments)
        return []
    reads_history = command in ("show", "cat-file", "checkout", "restore", "log")
    if reads_history and _read_revision(shell, arguments[1:]):
        return [Operand()]

    files = _read_pathspecs(drop_options(arguments[1:]), shell.directory)
    if shell.is_captured and (command == "ls-files" or "--name-only" in texts):
        return [files]
    if command in ("rm", "checkout", "restore", "clean"):
        shell.use(Purpose.DELETE, [files])
    elif command == "grep":
        shell.use(Purpose.CONTENT, [files])
    else:
        shell.use(Purpose.FILTER, [files])
    return [Operand()]


def _read_pathspecs(arguments: Words, directory: str) -> Operand:
    """Return the files that git's arguments select. There, * also matches a slash."""
    included: list[Selector] = []
    excluded: list[Selector] = []
    for argument in arguments:
        included += argument.selectors
        for spelling in argument.spellings:
            magic = _PATHSPEC_MAGIC.match(spelling.text)
            assert magic
            path = spelling[magic.end() :]
            if " " in path.text or not Operand.of(path).select():
                continue
            pattern = Pattern(path, start=directory)
            if "*" in path.text:
                pattern = Pattern(path, "wildcard", directory)
            if magic["excludes"]:
                excluded.append(pattern)
            else:
                included.append(pattern)
    if not included and not excluded:
        return Operand()
    return Operand.found_by(AllOf((AnyOf(tuple(included or [_EVERY_FILE])),), tuple(excluded)))


def _read_revision(shell: Shell, arguments: Words) -> bool:
    """Record the paths of `git show REV:PATH` and `git checkout REV -- PATH`, if it is such."""
    is_pinned = False
    for argument in arguments:
        revision, colon, _ = argument.text.removeprefix("--source=").partition(":")
        is_pinned = is_pinned or bool(_FIXED_REVISION.match(revision))
        if is_pinned and argument.span:
            shell.reading.settled.append(argument.span)
        elif colon and revision and " " not in argument.text:
            # A branch has the old file until the migration is merged, and then the new one.
            shell.use(Purpose.CONTENT, [Operand.of(argument.spellings[0][len(revision) + 1 :])])
            return True
    return is_pinned
