"""Reads the arguments of `find`."""

from __future__ import annotations

from collections.abc import Sequence

from migrate.references.patterns import AllOf, AnyOf, Pattern, Selector
from migrate.references.spelling import UNKNOWN, Spelling
from migrate.references.uses import Operand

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
