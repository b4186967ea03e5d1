"""The programs that select files by patterns of their own: `find`, `grep` and `git`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from migrate.references.files import Span
from migrate.references.patterns import (
    AllOf,
    AnyOf,
    Pattern,
    Selector,
    combine,
    join_path,
    list_patterns,
)
from migrate.references.readers.changed_keys import asks_for_changed_key
from migrate.references.readers.shell_syntax import DIRECTORY, PLACEHOLDER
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
_GREP_LETTERS_BY_OPTION = {
    "--files-with-matches": "l", "--name-only": "l", "--files-without-match": "L",
    "--recursive": "r", "--dereference-recursive": "R", "--invert-match": "v", "--quiet": "q",
    "--extended-regexp": "E", "--perl-regexp": "P", "--fixed-strings": "F", "--regexp": "e",
    "--file": "f", "--after-context": "A", "--before-context": "B", "--context": "C",
    "--max-count": "m", "--type": "t", "--type-not": "T", "--no-filename": "h",
    "--ignore-case": "i", "--smart-case": "i",
}  # fmt: skip
_GREP_LETTERS_WITH_VALUE = "efABCmtT"
# A search for git's conflict markers, such as `^(<<<<<<<|>{7}) `. Neither format has any.
_MARKER = r"(?:<{4,}+|={4,}+|>{4,}+|[<=>]\\?\{7\\?\})"
_CONFLICT_MARKERS = re.compile(rf"(?:[\^$()|\\ ]*{_MARKER})+(?:\( \|\$\)|[$)\\ ])*")
# By these endings, a path is a file even if the repository does not have it.
_TEXT_FILES = (".txt", ".list", ".lst", ".csv", ".tsv", ".log", ".json", ".xml", ".md")
# The second finds no `trail.yaml`, so that a search is judged even if other YAML lies beside them.
_OLD_NAMES = ("*.yaml", "*@(.trail|blaze).yaml")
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


@dataclass(frozen=True)
class _SearchOutput(AnyOf):
    """Marks a text as what a `grep` prints about a tree. As a selector, it has no file.

    Most trees are searched for their code, so `trails` count as read only once the script shows
    that it is after them.
    """

    trails: tuple[tuple[Selector, ...], ...] = ()


class _GrepArguments:
    """The arguments of one `grep`, sorted by what they are for."""

    def __init__(self, program: str, arguments: Words) -> None:
        # Of its options. Without any, ripgrep and git search a tree.
        self.letters = {"egrep": "E", "rg": "Er", "fgrep": "F", "git": "r"}.get(program, "")
        self.expressions: Words = []
        self.lists: Words = []  # of -f
        self.files: Words = []  # or directories
        self.included: list[Pattern] = []  # by --include
        self.excluded: list[Pattern] = []  # by ripgrep's `-g '!GLOB'`
        self.reads_nothing = any(argument.text == "--files" for argument in arguments)
        self._program = program
        pending = list(arguments)
        while pending and pending[0].text != "--":
            argument = pending.pop(0)
            if argument.text.startswith("-"):
                self._read_option(argument.spellings[0], pending)
            else:
                self.files.append(argument)
        after_dashes = pending[1:]  # none of these is an option
        if not (self.expressions or self.lists or self.reads_nothing):
            operands = self.files or after_dashes
            if operands:
                self.expressions.append(operands.pop(0))
        if program == "git" and pending:
            self.files = []  # they are revisions
        self.files += after_dashes

    def _read_option(self, word: Spelling, pending: Words) -> None:
        """Read an option, and take its value from `pending` if that is a word of its own."""
        option = word.text.partition("=")[0]
        if option in _GLOB_OPTIONS:
            for glob in _take_value(word[len(option) + 1 :], pending).spellings:
                if glob.text.startswith("!"):
                    self.excluded.append(read_option_glob(glob[1:]))
                else:
                    self.included.append(read_option_glob(glob))
        elif option.startswith("--"):
            if option in _GREP_LETTERS_BY_OPTION:
                self._read_letter(_GREP_LETTERS_BY_OPTION[option], word[len(option) + 1 :], pending)
        else:
            for index, letter in enumerate(word.text[1:], 1):
                self._read_letter(letter, word[index + 1 :], pending)
                if letter in _GREP_LETTERS_WITH_VALUE:
                    break

    def _read_letter(self, letter: str, rest: Spelling, pending: Words) -> None:
        """Read an option of one letter. `rest` is what follows it in its word."""
        self.letters += letter
        if letter not in _GREP_LETTERS_WITH_VALUE:
            return
        value = _take_value(rest, pending)
        if letter == "e":
            self.expressions.append(value)
        elif letter == "f":
            self.lists.append(value)

    def has_option(self, letters: str) -> bool:
        return any(letter in self.letters for letter in letters)

    @property
    def depends_on_format(self) -> bool:
        """Return whether it may find something else in a trail once that is converted."""
        if self.lists or not self.expressions or self.has_option("vLc"):
            return True
        return not all(_CONFLICT_MARKERS.fullmatch(each.text) for each in self.expressions)

    @property
    def asks_for_key(self) -> bool:
        """Return whether it looks for a key that the migration changes."""
        for expression in self.expressions:
            for spelling in expression.spellings:
                if asks_for_changed_key(spelling.text, ignores_case=self.has_option("i")):
                    return True
        return False

    @property
    def prints_names(self) -> bool:
        """Return whether its output may say in which files it has found something."""
        hides_names = self.has_option("hI" if self._program == "rg" else "h")
        return self.has_option("lL") or not hides_names

    @property
    def span(self) -> Span | None:
        """Return the place to report it at, which is that of its first file or expression."""
        for word in self.files + self.expressions + self.lists:
            if word.span:
                return word.span
        return None

    def list_trees(self, start: str) -> list[str]:
        """Return the paths of the directories that it walks."""
        if not self.has_option("rR"):
            return []
        paths = []
        for directory in self.files or [Operand.from_text(".")]:
            paths += [join_path(start, spelling.text) for spelling in directory.spellings]
            for selector in directory.selectors:
                patterns = list_patterns(selector)
                if len(patterns) == 1:  # as from `ls -d trails/*`, or a `find` with no test
                    paths.append(patterns[0].path)
            for pattern in list_patterns(AnyOf(directory.parent_of)):
                if pattern.syntax == "glob" and not pattern.of_name:  # as in `$(dirname "$f")`
                    paths.append(posixpath.dirname(pattern.path))
        return [path for path in paths if not path.endswith((".yaml", ".yml"))]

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
    if grep.reads_nothing:
        return [_list_files(shell, grep)]
    if _reads_other_files(shell, grep):
        return _filter_lines(shell, grep, stdin=None)
    has_files = bool(shell.select(grep.files))
    # In a pipe, ripgrep reads its input unless it is given a path.
    walks_tree = grep.has_option("rR") and (stdin is None or bool(grep.files))
    if has_files or walks_tree or grep.included:
        output = _search_files(shell, grep)
        shell.use(Purpose.CONTENT, grep.files)
        return [output]
    return _filter_lines(shell, grep, stdin)


def _reads_other_files(shell: Shell, grep: _GrepArguments) -> bool:
    """Return whether each of its operands is a file that is no trail, such as a list of tests."""
    for file in grep.files:
        is_known = file.text in shell.written_files or shell.read_file(file) is not None
        if file.may_be_trail or not (is_known or file.text.endswith(_TEXT_FILES)):
            return False
    return bool(grep.files)


def _filter_lines(shell: Shell, grep: _GrepArguments, stdin: Words | None) -> Words:
    """Return the paths that a `grep` lets through, from its input or from lists."""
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
        if asks_for_trails:
            use_searched_trails(shell, [lines])
        if not asks_for_trails or lines.cut_from:
            return [lines]
        lines = Operand.from_selectors(_EVERY_FILE)  # as from `git diff --name-only`
    is_inverted = "v" in grep.letters
    found = lines.narrow(AnyOf(tuple(tests)), passes=not is_inverted, start=shell.directory)
    if "q" in grep.letters or not shell.is_captured:
        shell.use(Purpose.FILTER, [found])
        return []
    return [found]


def _take_value(attached: Spelling, pending: Words) -> Operand:
    """Return an option's value, which is the rest of its word or else the next word."""
    if attached.text:
        return Operand.from_spelling(attached)
    if pending:
        return pending.pop(0)
    return Operand()


def _list_files(shell: Shell, grep: _GrepArguments) -> Operand:
    """Return what `rg --files` prints. It reads no file, and is a `find` by other means."""
    walked = AnyOf((*shell.select(grep.files), *_select_trees(grep.list_trees(shell.directory))))
    wanted = combine(grep.included or [_EVERY_FILE], grep.excluded)
    return shell.reading.add_search(AllOf((walked, wanted)))


def _search_files(shell: Shell, grep: _GrepArguments) -> Operand:
    """Record the trails that a `grep` of files or trees reads, and return what it prints.

    A directory does not show which files it has: `app` may be where a workflow has put the whole
    repository. So a search that is known to be for trails counts as reading them all.
    """
    reading = shell.reading
    trees = grep.list_trees(shell.directory)
    searched = AnyOf((*shell.select(grep.files), *_select_trees(trees)))
    for glob in grep.excluded:
        reading.add_use(Purpose.FILTER, [glob])
    purpose = Purpose.CONTENT if grep.depends_on_format else Purpose.FILTER
    for glob in grep.included:
        reading.add_use(purpose, [AllOf((searched, glob))])
        reading.add_use(purpose, [glob])
    names_trails = any(looks_like_trail(glob.spelling.text) for glob in grep.included)
    if names_trails or not grep.depends_on_format:
        return Operand()

    wanted = combine(grep.included or [_EVERY_FILE], grep.excluded)
    trails = _select_old_files(AllOf((searched, wanted)), grep.span)
    # A search of `app/src` is about the code, even if some trails lie below it.
    is_in_trails = any(
        "trail" in pattern.path.rpartition("/")[0] for pattern in list_patterns(searched)
    )
    chooses_files = grep.has_option("lL") and (shell.is_captured or shell.is_redirected)
    if is_in_trails and (chooses_files or grep.asks_for_key) and not _names_files(shell, grep):
        reading.add_use(Purpose.CONTENT, trails)
    if not grep.prints_names and not is_in_trails:
        return Operand()  # the lines of lists or logs
    anywhere = _select_old_files(wanted, grep.span) if trees and grep.prints_names else ()
    return Operand(cut_from=(_SearchOutput((), (trails, anywhere)),))


def _names_files(shell: Shell, grep: _GrepArguments) -> bool:
    """Return whether it is given only trails by name, which are reported in their own right."""
    for file in grep.files:
        patterns = list_patterns(AnyOf(tuple(file.select(shell.directory))))
        if not any(looks_like_trail(pattern.name) for pattern in patterns):
            return False
    return bool(grep.files)


def _select_trees(paths: Sequence[str]) -> list[Selector]:
    """Return the files below these directories.

    What comes before `trails` in `app/trails` may only lead to the checkout, so it is optional.
    """
    trees: list[Selector] = []
    for path in paths:
        parts = path.rstrip("/").split("/")
        for index, part in enumerate(parts):
            if index == 0 or "trail" in part:
                below = "/".join([*parts[index:], "**"])
                trees.append(Pattern(Spelling.from_text(below)))
    return trees


def _select_old_files(among: Selector, place: Span | None) -> tuple[Selector, ...]:
    """Return the selectors of the files that may move, for a search that names none of them."""
    names = [Pattern(Spelling.from_text(name, place), of_name=True) for name in _OLD_NAMES]
    return tuple(AllOf((among, name)) for name in names)


def list_searches(value: Operand) -> tuple[_SearchOutput, ...]:
    """Return the searches of trees from whose output a value comes."""
    return tuple(source for source in value.cut_from if isinstance(source, _SearchOutput))


def use_searched_trails(shell: Shell, values: Sequence[Operand]) -> None:
    """Record that these values are taken for trails. If a `grep` chose them, it has read trails."""
    for value in values:
        for search in list_searches(value):
            for selectors in search.trails:
                shell.reading.add_use(Purpose.CONTENT, selectors)


def read_option_glob(glob: Spelling) -> Pattern:
    """Return the glob of `--include` or its like. Without a slash, it is for any base name."""
    return Pattern(glob, of_name="/" not in glob.text)


def run_git(shell: Shell, arguments: Words) -> Words:
    """Record what a git command does with its pathspecs, and return the files that it lists."""
    directory = shell.directory
    while arguments and arguments[0].text.startswith("-"):  # git's own options
        if arguments[0].text == "-C":
            directory = join_path(directory, Operand.any_of(arguments[1:2]).text)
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
    if command == "grep":
        shell.use(Purpose.CONTENT, [files])
        with shell.enter_subshell():
            shell.variables[DIRECTORY] = [Operand.from_text(directory)]
            return _run_git_grep(shell, arguments[1:])
    if shell.is_captured and (command == "ls-files" or "--name-only" in texts):
        return [files]
    if command in ("rm", "checkout", "restore", "clean"):
        shell.use(Purpose.DELETE, [files])
    else:
        shell.use(Purpose.FILTER, [files])
    return [Operand()]


def _run_git_grep(shell: Shell, arguments: Words) -> Words:
    """Return what `git grep` prints. A pathspec with a * chooses files as `--include` does."""
    grep = _GrepArguments("git", arguments)
    directories = []
    for pathspec in grep.files:
        if pathspec.text.startswith(":"):
            continue  # an exclusion, which at worst leaves fewer files
        if "*" in pathspec.text and "/" not in pathspec.text:
            grep.included += [read_option_glob(glob) for glob in pathspec.spellings]
        else:
            directories.append(pathspec)
    grep.files = directories
    if not grep.included and _reads_other_files(shell, grep):
        return _filter_lines(shell, grep, stdin=None)
    return [_search_files(shell, grep)]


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
