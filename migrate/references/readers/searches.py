"""The programs that select files by patterns of their own: `find`, `grep` and `git`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from migrate.references.patterns import AllOf, AnyOf, Pattern, Selector, combine
from migrate.references.readers.shell_syntax import PLACEHOLDER
from migrate.references.spelling import ROOT, UNKNOWN, Spelling
from migrate.references.uses import Operand, Purpose, drop_options, looks_like_trail

if TYPE_CHECKING:
    from migrate.references.readers.shell import Shell, Words

# A commit or a tag, such as `1a2b3c4`, `release/1.2` or `v2~1`, whose files never move.
_FIXED_REVISION = re.compile(r"(?:[\da-f]{7,40}|[\w/-]*v?\d+\.[\w.-]+|v\d+)(?:[~^]\d*)*\Z")
# What may open a pathspec of git, as in `:!trails/wip`. It also matches nothing.
_PATHSPEC_MAGIC = re.compile(r"(?P<excludes>:[!^]|:\(exclude\))|:\(glob\)|")
# Without -E, these are operators only after a backslash.
_BASIC_REGEX = {r"\|": "|", r"\(": "(", r"\)": ")", r"\?": "?", r"\+": "+"}
_EVERY_FILE = AllOf()
_NO_FILE = AnyOf(())
_TESTS_WITH_VALUE = (
    "-newer", "-mtime", "-mmin", "-ctime", "-cmin", "-size", "-perm", "-user", "-group",
    "-regextype",
)  # fmt: skip
_GLOB_OPTIONS = ("--include", "--glob", "--iglob", "-g")  # the last three are ripgrep's
_PLAIN_GREP_LETTERS = set("-rRnlLiqsvwxcEFPHhoIe")  # -e is the only one with a value
_MAX_DEPTH = 20  # of -mindepth and -maxdepth, each level of which takes a glob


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
        self._min_depth = 1
        self._max_depth: int | None = None
        self._wants_directories = False
        self._pruned: list[Selector] = []

        starts = []
        while self._words and not self._is_at("(", "!") and self._words[0].text[:1] != "-":
            starts.append(self._words.pop(0))
        self._start = Operand.any_of(starts or [Operand.from_text(".")])
        self._test = self._parse_alternatives()

    def select(self) -> Operand:
        """Return what it finds."""
        levels = self._list_levels()
        below = []
        for start in self._start.spellings or [Spelling.from_text(UNKNOWN)]:
            for level in levels:
                below.append(Spelling.from_text(start.text + level))
        if self._wants_directories:
            return Operand(tuple(spelling + Spelling.from_text("/") for spelling in below))
        if self._start.spellings and self._test == _EVERY_FILE:
            # No test has a place to report at, so the directory keeps its own.
            below = [self._start.spellings[0] + Spelling.from_text(level) for level in levels]
        walked = tuple(Pattern(spelling, start=self._directory) for spelling in below)
        found = AllOf((AnyOf(walked), self._test), without=tuple(self._pruned))
        return Operand.from_selectors(found)

    def _list_levels(self) -> list[str]:
        """Return globs for the depths that it searches: `/*` and `/*/*` for `-maxdepth 2`."""
        if self._max_depth is None:
            return ["/*" * (self._min_depth - 1) + "/**/*"]
        return ["/*" * depth for depth in range(self._min_depth, self._max_depth + 1)]

    def _is_at(self, *texts: str) -> bool:
        return bool(self._words) and self._words[0].text in texts

    def _take(self) -> Operand:
        if not self._words:
            return Operand()
        return self._words.pop(0)

    def _take_depth(self) -> int | None:
        depth = self._take().text
        if not depth.isdecimal():
            return None
        return min(int(depth), _MAX_DEPTH)

    def _parse_alternatives(self) -> Selector:
        alternatives = [self._parse_tests()]
        while self._is_at("-o", "-or"):
            self._take()
            alternatives.append(self._parse_tests())
        if len(alternatives) == 1:
            return alternatives[0]
        return AnyOf(tuple(alternatives))

    def _parse_tests(self) -> Selector:
        """Return the files that pass all the tests up to the next `-o`."""
        tests: list[Selector] = []
        wanted_directories = self._wants_directories
        while self._words and not self._is_at("-o", "-or", ")"):
            if self._is_at("-prune"):
                # In `-type d -name build -prune -o ...`, the tests so far choose what is left out.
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
            below = Spelling.from_text(f"{start}{selector.spelling.text}/*")
            self._pruned.append(Pattern(below, "wildcard"))

    def _parse_test(self) -> Selector:
        """Return the files that pass the next test. An action or an option passes all."""
        option = self._take().text
        if option in ("!", "-not"):
            test = self._parse_test()
            if test == _EVERY_FILE:
                return _EVERY_FILE  # `! -newer x` says no more of a path than `-newer x` does
            return AllOf(without=(test,))
        if option == "(":
            test = self._parse_alternatives()
            self._take()
            return test
        if option in ("-name", "-iname"):
            return AnyOf(self._take().to_patterns("wildcard", of_name=True))
        if option in ("-path", "-ipath", "-wholename"):
            return AnyOf(self._take().to_patterns("wildcard"))
        if option in ("-regex", "-iregex"):
            return AnyOf(self._take().to_patterns("regex"))
        self._parse_option(option)
        return _EVERY_FILE

    def _parse_option(self, option: str) -> None:
        """Read an action, or an option that does not test the path."""
        if option == "-mindepth":
            self._min_depth = self._take_depth() or self._min_depth
        elif option == "-maxdepth":
            self._max_depth = self._take_depth() or self._max_depth
        elif option == "-type":
            self._wants_directories = self._take().text == "d"
        elif option == "-delete":
            self.deletes = True
        elif option == "-printf":
            form = self._take().text  # %f is the name, %h the directory and %p the path
            self.prints_names = "%f" in form
            if "%h" in form and "%p" not in form and not self.prints_names:
                self.commands.append([Operand.from_text("dirname"), Operand.from_text(PLACEHOLDER)])
        elif option in ("-exec", "-execdir", "-ok"):
            command = []
            while self._words and not self._is_at(";", "+"):
                command.append(self._take())
            self._take()
            self.commands.append(command)
        elif option in _TESTS_WITH_VALUE:
            self._take()


class _GrepArguments:
    """The arguments of one `grep`, sorted by what they are for."""

    def __init__(self, program: str, arguments: Words) -> None:
        self.letters = {"egrep": "E", "rg": "E", "fgrep": "F"}.get(program, "")  # of its options
        self.expressions: Words = []
        self.lists: Words = []  # of -f
        self.files: Words = []  # or directories
        self.globs: list[Spelling] = []  # of --include
        self._has_other_options = False
        pending = list(arguments)
        while pending:
            argument = pending.pop(0)
            if argument.text.startswith("-"):
                self._read_option(argument, pending)
            else:
                self.files.append(argument)
        if self.files and not self.expressions and not self.lists:
            self.expressions.append(self.files.pop(0))

    def _read_option(self, argument: Operand, pending: Words) -> None:
        """Read an option, and take its value from `pending` if that is a word of its own."""
        option, equals, _ = argument.text.partition("=")
        if option in _GLOB_OPTIONS:
            if equals:
                self.globs.append(argument.spellings[0][len(option + equals) :])
            elif pending:
                self.globs += pending.pop(0).spellings
        elif option.startswith("--"):
            self._has_other_options = True
        else:
            self.letters += argument.text
            if argument.text.endswith("e") and pending:
                self.expressions.append(pending.pop(0))
            elif argument.text.endswith("f") and pending:
                self.lists.append(pending.pop(0))

    def select_searched(self, start: str) -> Selector:
        """Return the files below the directories that it is given, or all if those are in doubt.

        In `grep -r -A 3 password`, `3` passes for the expression and `password` for a directory.
        """
        is_in_doubt = self._has_other_options or not set(self.letters) <= _PLAIN_GREP_LETTERS
        if is_in_doubt or not self.files:
            return _EVERY_FILE
        searched = []
        for directory in self.files:
            below = directory.select_below(start)
            if below is None:
                return _EVERY_FILE
            searched.append(below)
        return AnyOf(tuple(searched))

    def to_patterns(self, expression: Operand) -> Sequence[Selector]:
        """Return an expression as patterns, in the syntax that the options choose."""
        if "F" in self.letters:
            return expression.to_patterns("substring")
        if "E" in self.letters or "P" in self.letters:
            return expression.to_patterns("regex")
        return [Pattern(each.unescape(_BASIC_REGEX), "regex") for each in expression.spellings]


def run_grep(shell: Shell, program: str, arguments: Words, stdin: Words | None) -> Words:
    """Return the paths that `grep` lets through. On a trail itself, it reads the content."""
    grep = _GrepArguments(program, arguments)
    _use_searched_trees(shell, grep)
    if shell.select(grep.files):
        shell.use(Purpose.CONTENT, grep.files)
        return [Operand()]
    tests: list[Selector] = []
    for file in grep.lists:
        tests += shell.select(shell.read_lines(file))
    for expression in grep.expressions:
        shell.reading.add_use(Purpose.NAME, expression.cut_from)
        tests += expression.selectors
        tests += grep.to_patterns(expression)

    lines = Operand.any_of(shell.read_input(grep.files, stdin))
    if not lines.may_be_trail:
        asks_for_trails = any(looks_like_trail(each.text) for each in grep.expressions)
        if not asks_for_trails or lines.cut_from:
            return [lines]
        lines = Operand.from_selectors(_EVERY_FILE)  # as from `git diff --name-only`
    is_inverted = "v" in grep.letters
    found = lines.narrow(AnyOf(tuple(tests)), passes=not is_inverted, start=shell.directory)
    if "q" in grep.letters or not shell.is_captured:
        shell.use(Purpose.FILTER, [found])
        return []
    return [found]


def _use_searched_trees(shell: Shell, grep: _GrepArguments) -> None:
    """Record the trails that a recursive `grep` reads."""
    searched = grep.select_searched(shell.directory)
    included: list[Selector] = []
    for glob in grep.globs:
        if glob.text.startswith("!"):  # ripgrep's exclusion
            shell.reading.add_use(Purpose.FILTER, [read_option_glob(glob[1:])])
        else:
            included.append(read_option_glob(glob))
            shell.reading.add_use(Purpose.CONTENT, [AllOf((searched, included[-1]))])

    # `grep -rl 'platform: ios' trails | xargs ...` names no trail, yet chooses them by content.
    chooses_files = shell.is_captured and "l" in grep.letters.lower()
    names_trails = any(looks_like_trail(glob.text) for glob in grep.globs)
    if not chooses_files or names_trails:
        return
    wanted = AnyOf(tuple(included or [_EVERY_FILE]))
    for directory in grep.files:
        # A search of `app/src` is about the code, even if some trails lie below it.
        if "trail" in directory.text and directory.select_below():
            below = directory.spellings[0] + Spelling.from_text("/**/*.yaml")
            trails = Pattern(below, start=shell.directory)
            shell.reading.add_use(Purpose.CONTENT, [AllOf((trails, wanted))])


def read_option_glob(glob: Spelling) -> Pattern:
    """Return the glob of `--include` or its like. Without a slash, it is for any base name."""
    return Pattern(glob, of_name="/" not in glob.text)


def run_git(shell: Shell, arguments: Words) -> Words:
    """Record what a git command does with its pathspecs, and return the files that it lists."""
    while arguments and arguments[0].text.startswith("-"):  # git's own options
        if arguments[0].text in ("-C", "-c"):
            arguments = arguments[1:]
        arguments = arguments[1:]
    if not arguments:
        return []
    command, *texts = [argument.text for argument in arguments]
    if "--show-toplevel" in texts:
        return [Operand.from_text(ROOT)]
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
            if " " in path.text or not Operand.from_spelling(path).may_be_trail:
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
    return Operand.from_selectors(combine(included or [_EVERY_FILE], excluded))


def _read_revision(shell: Shell, arguments: Words) -> bool:
    """Return whether a command reads files of a revision, and record those.

    The forms are `git show REV:PATH` and `git checkout REV -- PATH`.
    """
    is_pinned = False
    for argument in arguments:
        revision, colon, _ = argument.text.removeprefix("--source=").partition(":")
        is_pinned = is_pinned or bool(_FIXED_REVISION.match(revision))
        if is_pinned and argument.span:
            shell.reading.settled.append(argument.span)
        elif colon and revision and " " not in argument.text:
            # A branch has the old file until the migration is merged, and then the new one.
            path = argument.spellings[0][len(revision) + 1 :]
            shell.use(Purpose.CONTENT, [Operand.from_spelling(path)])
            return True
    return is_pinned
