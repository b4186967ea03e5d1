"""What the readers find out: which files a place selects, and what is done with them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import product
from typing import TypeVar

from migrate.lineage import PLATFORMS
from migrate.references.command_line import (
    DEVICE_FLAGS,
    CommandLine,
    find_device_platform,
    read_command_line,
)
from migrate.references.files import Span
from migrate.references.patterns import (
    WILDCARD,
    AllOf,
    AnyOf,
    Pattern,
    Selector,
    Syntax,
    list_patterns,
)
from migrate.references.spelling import FOUND, UNKNOWN, Spelling

Item = TypeVar("Item")

MAX_ALTERNATIVES = 64  # values of one word that are followed one by one
_MAX_TEXT_LENGTH = 50_000  # characters of one value: `X=$X$X` in a loop doubles it each round

# The name of one of Trailblaze's files, also as a glob or a regex: `trail.yaml`, `trail.*`,
# `{trail,smoke}.yaml`, `(trail|waypoint)\.yaml`, or a `.trail` that ends a word.
TRAIL_NAME = re.compile(
    r"(?:trail|blaze|shortcut|trailhead|waypoint)\b[\w,|)}\\]*\.[y*{@(\[]|\.trail\b(?![\w.-])"
)
# What may stand around a found file without making another path of it, as in "./$f".
_FILLER = f"{UNKNOWN}{FOUND}./ "
# Such as `pay/android*`.
_DEVICE_GLOB = re.compile(rf"(?:\A|/)\*?(?:{'|'.join(PLATFORMS)})[\w.-]*\*")
# Such as `./trailblaze`, `$BIN/trailblaze` or `trailblaze.jar`.
_PROGRAM = re.compile(rf"(?:\A|[/\\{UNKNOWN}])trailblaze(?:\.(?:jar|sh|bat|cmd|exe))?\Z")
# Such as `$TRAILBLAZE` or `$TB_BIN`, where the script does not set it.
_PROGRAM_VARIABLE = re.compile(r"(?i)\A(?:trailblaze|tb)_?(?:bin|cli|cmd|command|exe)?\Z")


class ScriptTooComplex(Exception):
    """A script has more loops within loops than are worth following."""


class Purpose(Enum):
    """What is done with the files that a place selects."""

    RUN = auto()  # Trailblaze runs them
    FILTER = auto()  # they are treated alike, however many: they start a job, or are ignored
    MATCH = auto()  # code asks whether a file is among them
    COUNT = auto()  # something is done once for each, with its directory at most
    PRINT_OR_STAT = auto()  # they are printed, or checked to exist
    DELETE = auto()
    WRITE = auto()
    COPY = auto()
    NAME = auto()  # their base name is used again
    CONTENT = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Operand:
    """What a word or an expression may be when the script runs: a text, or a file that is found."""

    spellings: tuple[Spelling, ...] = (Spelling.from_text(UNKNOWN),)  # the texts that it may be
    selectors: tuple[Selector, ...] = ()  # the files that it may be, as in `$(find ...)`
    cut_from: tuple[Selector, ...] = ()  # it is cut from these files' names, as by `basename`
    span: Span | None = None  # of the whole word, with its quotes
    is_optional: bool = False  # only some branches put it in a command
    parent_of: tuple[Selector, ...] = ()  # it is the directory of these files, as from `dirname`

    @classmethod
    def from_spelling(cls, spelling: Spelling) -> Operand:
        return cls((spelling,), span=spelling.span)

    @classmethod
    def from_text(cls, text: str) -> Operand:
        return cls((Spelling.from_text(text),))

    @classmethod
    def from_variable(cls, name: str) -> Operand:
        """Return the value of a variable that is set somewhere else."""
        if _PROGRAM_VARIABLE.match(name):
            return cls.from_text("trailblaze")
        return cls((Spelling.from_variable(name),))

    @classmethod
    def from_selectors(cls, *selectors: Selector) -> Operand:
        return cls((), selectors)

    @classmethod
    def any_of(cls, values: Sequence[Operand]) -> Operand:
        """Return a value that may be any of these."""
        if len(values) == 1:
            return values[0]
        if not values:
            return cls()
        spellings: list[Spelling] = []
        selectors: list[Selector] = []
        cut_from: list[Selector] = []
        parent_of: list[Selector] = []
        for value in values:
            spellings += value.spellings
            selectors += value.selectors
            cut_from += value.cut_from
            parent_of += value.parent_of
        return cls(
            _limit_alternatives(_deduplicate(spellings)),
            _deduplicate(selectors),
            _deduplicate(cut_from),
            parent_of=_deduplicate(parent_of),
        )

    @property
    def text(self) -> str:
        """Return its text if it has only one, and otherwise UNKNOWN."""
        texts = {spelling.text for spelling in self.spellings}
        if len(texts) == 1 and not self.selectors:
            return texts.pop()
        return UNKNOWN

    @property
    def is_trailblaze(self) -> bool:
        return any(_PROGRAM.search(spelling.text) for spelling in self.spellings)

    @property
    def may_be_trail(self) -> bool:
        """Return whether it may be a YAML file's path, a glob, or a file that a search found."""
        return bool(self.select())

    @property
    def is_surely_path(self) -> bool:
        """Return whether each text that it may be is a YAML file's path or a glob."""
        return all(may_name_trail(spelling.text) for spelling in self.spellings)

    @property
    def asks_for_trails(self) -> bool:
        """Return whether, as a pattern, it is written for Trailblaze's files."""
        return any(looks_like_trail(spelling.text) for spelling in self.spellings)

    @property
    def parent(self) -> Operand:
        """Return the directory that it is in."""
        spellings = []
        for spelling in self.spellings:
            directory, slash, _ = spelling.text.rstrip("/").rpartition("/")
            if directory.endswith("**"):
                # As it stands, the directory `trails/**` would pass for a glob of files.
                spellings.append(spelling[: len(directory) - 2] + Spelling.from_text(UNKNOWN))
            elif slash:
                spellings.append(spelling[: len(directory)])
            else:
                spellings.append(Spelling.from_text(UNKNOWN))
        if self.selectors:
            spellings.append(Spelling.from_text(UNKNOWN))
        return Operand(tuple(spellings), parent_of=self.selectors)

    def as_default_of(self, variable: str) -> Operand:
        """Return the value of a variable that a caller may set, and that is this by default.

        Callers are taken to leave a directory alone, as in `${DIR:-trails/smoke}`. They do change a
        device or a file, as in `${DEVICE:-ios}`, so then the value may also be unknown.
        """
        if "/" in self.text and not self.may_be_trail:
            return self
        return Operand.any_of([self, Operand.from_variable(variable)])

    def place_at(self, span: Span | None) -> Operand:
        """Return a variable's value as part of a longer text: see `Spelling.place_at`."""
        spellings = tuple(spelling.place_at(span) for spelling in self.spellings)
        return replace(self, spellings=spellings)

    def __add__(self, other: Operand) -> Operand:
        """Return each text that the two may make when they are joined.

        Past `MAX_ALTERNATIVES`, the side with more choices counts as unknown. A found file stays
        that file unless text is put right after it, as in `$f.log`.
        """
        unknown = (Spelling.from_text(UNKNOWN),)
        lefts = self.spellings or (Spelling.from_text(FOUND),)
        rights = other.spellings or (Spelling.from_text(FOUND),)
        if len(lefts) * len(rights) > MAX_ALTERNATIVES:
            if len(lefts) > len(rights):
                lefts = unknown
            else:
                rights = unknown
        spellings = tuple(left + right for left, right in product(lefts, rights))
        if len(spellings[0]) > _MAX_TEXT_LENGTH:
            raise ScriptTooComplex
        selectors = other.selectors
        cut_from = self.cut_from + other.cut_from
        left_ends_word = all(right.text[:1] in ("", " ", "\n", '"', "'") for right in rights)
        if left_ends_word:
            selectors = self.selectors + selectors  # as in "$FILES $f"
        else:
            cut_from += self.selectors  # as in "$f.log"
        if selectors:  # they stand for a text that is only the found file, such as "./$f"
            spellings = tuple(each for each in spellings if each.text.strip(_FILLER))
        return Operand(spellings, selectors, cut_from)

    def select(self, start: str = "") -> list[Selector]:
        """Return the selectors of the files that it may name, from the directory `start`."""
        selectors = list(self.selectors)
        for spelling in self.spellings:
            if may_name_trail(spelling.text):
                selectors.append(Pattern(spelling, start=start))
        return selectors

    def select_below(self, start: str = "") -> Pattern | None:
        """Return the selector of all that is below it, if it is a directory with a known name."""
        name = self.text.rstrip("/").rpartition("/")[2]
        if self.may_be_trail or UNKNOWN in name:
            return None
        return Pattern(Spelling.from_text(f"{self.text}/**"), start=start)

    def to_patterns(self, syntax: Syntax, of_name: bool = False) -> tuple[Selector, ...]:
        """Return its texts as patterns that a path or a name is compared with."""
        return tuple(Pattern(spelling, syntax, of_name=of_name) for spelling in self.spellings)

    def narrow(self, test: Selector, passes: bool, start: str = "") -> Operand:
        """Return its files that pass a test or, without `passes`, those that fail it."""
        selectors = []
        for selector in self.select(start):
            if passes:
                selectors.append(AllOf((selector, test)))
            else:
                selectors.append(AllOf((selector,), without=(test,)))
        if not selectors:
            return self
        return Operand.from_selectors(*selectors)


def merge_words(branches: Sequence[list[Operand]]) -> list[Operand]:
    """Return what a variable may hold after several branches have each given it words.

    After `if $CI; then FLAGS+=(-v); fi` it has its earlier words, and `-v` as an optional one.
    """
    first = branches[0]
    if all(words is first for words in branches):
        return first
    if all(len(words) == 1 for words in branches):
        return [Operand.any_of([words[0] for words in branches])]
    # A word from before the branches is the same object in each of them.
    counts: Counter[int] = Counter()
    for words in branches:
        counts.update(map(id, words))
    merged = {}
    for words in branches:
        for word in words:
            if counts[id(word)] >= len(branches):
                merged[id(word)] = word
            else:
                merged[id(word)] = replace(word, is_optional=True)
    return list(merged.values())


def drop_options(words: Sequence[Operand]) -> list[Operand]:
    return [word for word in words if not word.text.startswith("-")]


def may_name_trail(text: str) -> bool:
    """Return whether a word is worth looking up: it is a YAML file's path, or a glob."""
    name = text.rpartition("/")[2]
    if not name.strip(f"{UNKNOWN}."):
        return False
    if UNKNOWN in name:  # `$d.trail.yaml` and `pay/$name.yaml` may be one, but not `$name.yaml`
        return bool(TRAIL_NAME.search(name)) or ("/" in text and name.endswith(".yaml"))
    return name.endswith(".yaml") or bool(WILDCARD.search(name))


def looks_like_trail(text: str) -> bool:
    """Return whether a pattern asks for Trailblaze's files, whatever it is compared with."""
    return bool(TRAIL_NAME.search(text) or ("/" in text and _DEVICE_GLOB.search(text)))


def _deduplicate(items: Iterable[Item]) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(items))


def _limit_alternatives(spellings: tuple[Spelling, ...]) -> tuple[Spelling, ...]:
    """Return the spellings. If they are too many, one unknown stands for all that are no paths."""
    if len(spellings) <= MAX_ALTERNATIVES:
        return spellings
    paths = [spelling for spelling in spellings if may_name_trail(spelling.text)]
    if len(paths) == len(spellings):
        return spellings
    return (*paths, Spelling.from_text(UNKNOWN))


@dataclass(frozen=True, eq=False)
class TrailblazeCall:
    """One call of Trailblaze, as a script makes it.

    `quote` is that of each argument where they are a list in code, and "" in a shell.
    `device` is the one that the environment, or the JUnit rule, gives it.
    """

    program: Operand
    arguments: tuple[Operand, ...]
    line: CommandLine
    quote: str = ""
    device: Operand | None = None
    start: str = ""
    is_first_word: bool = False  # a variable can be set in front of it
    is_output_read: bool = False  # the script reads its output

    @property
    def paths(self) -> list[Operand]:
        return [self.arguments[path.first] for path in self.line.paths]

    @property
    def devices(self) -> tuple[str, ...]:
        """Return each device that it may name, by a flag or else by its environment."""
        devices: list[str] = []
        for flag in self.line.find(*DEVICE_FLAGS):
            for spelling in self.arguments[flag.last].spellings:
                devices += spelling.text.removeprefix(f"{flag.text}=").split(",")
        if not devices and self.device:
            devices = [spelling.text for spelling in self.device.spellings]
        return tuple(device for device in devices if device)

    @property
    def platforms(self) -> set[str | None]:
        """Return the platform of each device. None stands for an id that does not show one."""
        return set(map(find_device_platform, self.devices))

    @property
    def known_platforms(self) -> set[str]:
        return {platform for platform in self.platforms if platform}

    @property
    def names_one_device(self) -> bool:
        """Return whether Trailblaze knows the device from the start. With `-d a,b` it does not."""
        names_several = self.line.all_devices or len(self.line.devices) > 1
        return bool(self.devices) and not names_several

    @property
    def command_span(self) -> Span | None:
        """Return the place of the word `run`, after which flags are added."""
        if not self.line.words:
            return None
        return self.arguments[self.line.words[0].first].span

    @property
    def separator(self) -> str:
        """Return what stands between two of its arguments."""
        return ", " if self.quote else " "

    def spell_words(self, words: Iterable[str]) -> str:
        """Return new arguments as this call writes them: `--device ios` or `"--device", "ios"`."""
        return self.separator.join(f"{self.quote}{word}{self.quote}" for word in words)


def make_call(program: Operand, arguments: Sequence[Operand], quote: str = "") -> TrailblazeCall:
    """Return the call of Trailblaze with these arguments, read as far as they are known."""
    texts = list(map(_spell_argument, arguments))
    return TrailblazeCall(program, tuple(arguments), read_command_line(texts), quote)


def _spell_argument(argument: Operand) -> str:
    """Return its text. A flag with one of several values, as `--device=$D`, is still that flag."""
    names = {spelling.text.partition("=")[0] for spelling in argument.spellings}
    if argument.text == UNKNOWN and len(names) == 1:
        name = names.pop()
        if name.startswith("-"):
            return f"{name}={UNKNOWN}"
    return argument.text


@dataclass(frozen=True, eq=False)
class Use:
    """Files that are selected for one purpose. A file that two selectors find is used twice."""

    purpose: Purpose
    selectors: tuple[Selector, ...]
    call: TrailblazeCall | None = None  # the one that runs them

    @property
    def all_files(self) -> Selector:
        """Return one selector for all its files."""
        return AnyOf(self.selectors)

    @property
    def patterns(self) -> list[Pattern]:
        return list_patterns(self.all_files)


@dataclass
class Reading:
    """All that a reader finds in one file.

    `read_file` returns the text of another file of the repository, such as a list that a script
    reads. `messages` are the places of text that is only shown to someone, and `settled` those
    that need no finding of their own, such as a path in a fixed git revision.
    """

    read_file: Callable[[str], str | None] = lambda path: None
    uses: list[Use] = field(default_factory=list)
    calls: list[TrailblazeCall] = field(default_factory=list)
    messages: list[Span] = field(default_factory=list)
    settled: list[Span] = field(default_factory=list)
    searches: list[Selector] = field(default_factory=list)
    device: Operand | None = None  # that the file sets for its calls, where no shell shows it

    def add_search(self, *selectors: Selector) -> Operand:
        """Record a search, and return its files. One with no known use gets an unknown one."""
        self.searches += selectors
        return Operand.from_selectors(*selectors)

    def add_use(self, purpose: Purpose, selectors: Iterable[Selector]) -> None:
        """Record that the files of these selectors are used for one purpose."""
        selectors = tuple(selectors)
        if selectors:
            self.uses.append(Use(purpose, selectors))

    def use_operands(self, purpose: Purpose, values: Iterable[Operand], start: str = "") -> None:
        """Record that the files which these values name are used for one purpose."""
        selectors = []
        for value in values:
            selectors += value.select(start)
            self.add_use(Purpose.NAME, value.cut_from)
        self.add_use(purpose, selectors)

    def add_call(self, call: TrailblazeCall) -> None:
        """Record a call of Trailblaze, with what it does with each file that it is given."""
        if call.device is None:
            call = replace(call, device=self.device)
        self.calls.append(call)
        selectors = []
        for path in call.paths:
            selectors += path.select(call.start)
            self.add_use(Purpose.NAME, path.cut_from)
        if selectors:
            self.uses.append(Use(Purpose.RUN, tuple(selectors), call))
        others = [argument for argument in call.arguments if argument not in call.paths]
        self.use_operands(Purpose.OTHER, others, call.start)
        if call.device:
            self.add_use(Purpose.NAME, call.device.cut_from)

    def cut_name(self, path: Operand, cuts: Sequence[Operand], start: str = "") -> Operand:
        """Return a piece of a path. `cuts` are what is taken off, or what it is split at.

        In `basename "$f" .trail.yaml` the cut looks like a path too, but the finding is for `$f`.
        """
        selectors = (*path.select(start), *path.cut_from)
        for cut in cuts:
            if not cut.span or not TRAIL_NAME.search(cut.text):
                continue
            self.settled.append(cut.span)
            if not selectors and UNKNOWN in path.text and ".trail" in cut.text:
                # A path from outside that loses `.trail.yaml` may be that of any trail.
                selectors = (Pattern(Spelling.from_text(".trail.yaml", cut.span), "suffix"),)
        return Operand(cut_from=selectors)

    def add_comparison(
        self, subject: Operand, test: Selector, asks_for_trails: bool, start: str
    ) -> None:
        """Record that code tests a path, as `[[ $f == *.trail.yaml ]]` does.

        An unknown path may be that of any file, so a test that `asks_for_trails` is a filter.
        """
        selectors = subject.select(start)
        for selector in selectors:
            self.add_use(Purpose.MATCH, [AllOf((selector, test))])
        self.add_use(Purpose.NAME, subject.cut_from)
        if asks_for_trails and not selectors and not subject.cut_from:
            self.add_use(Purpose.FILTER, [test])
