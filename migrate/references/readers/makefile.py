"""Reads a Makefile or a justfile: it fills in the variables, and reads each recipe as a script.

Make's functions become shell commands that use the files in the same way, so that the shell's
reader can follow them: `$(words $(TRAILS))` becomes `$(ls ... | wc -l)`. Those that
build paths, such as `addsuffix`, are worked out word by word. A trail's name that cannot be put
together in that way is a break.

Make calls its functions before the recipe starts, so a `cd` in the recipe does not move them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from migrate.references.files import SearchedFile, Span, Spans
from migrate.references.patterns import WILDCARD, AllOf, Pattern, spell_from_root
from migrate.references.readers.shell import read_shell
from migrate.references.spelling import UNKNOWN, Spelling
from migrate.references.uses import (
    Operand,
    Purpose,
    Reading,
    ScriptTooComplex,
    looks_like_trail,
    may_name_trail,
)

# A `define` whose body is a rule is there for $(eval), and its lines are read like any others.
_DEFINE = r"define +(?P<name>[\w.-]+)[ :=]*\r?\n(?![^\s:]+:)(?P<body>(?s:.*?))\r?\nendef"
# A whole `define`, or a line with those that backslashes join to it.
_LINE = re.compile(rf"{_DEFINE}|(?:.*\\\r?\n)*.*\n?")
# The `@` of `@echo`, which is for Make and not for the shell.
_RECIPE_PREFIX = re.compile(r"(?m)^[ \t]*[@+]")
# As in `export DEVICE ?= ios`. The groups are the name, and what stands before the `=`.
_ASSIGNMENT = re.compile(r"(?:export +|override +)?([\w.-]+) *(\+|\?|!|:{0,3})= *")
# The call of a function, or a substitution such as `$(TRAILS:.yaml=.log)`.
_CALL = re.compile(r"\$[({][\w.-]+[ :]")
# The end of a path without its start, as in `%/ios.trail.yaml` and `$(addsuffix .trail.yaml,...)`.
_END_OF_PATH = re.compile(r"(?<=[%,=:\s])(?:(?:/[\w.-]+)+|\.trail)\.yaml\b")
_CD = re.compile(r"(?<![\w./-])cd ")
_MAX_VARIABLE_DEPTH = 12  # variables within variables
_MAX_EXPANSION_LENGTH = 100_000  # characters of one expansion
_MAX_WORDS = 10_000  # that one function makes
_JUST_VARIABLE = re.compile(r"\{\{ *(\w+) *\}\}")
_PREREQUISITES = "^"  # the name of the variable `$^`
_SOME_PREREQUISITES = ("<", "?", "+")  # each is read as all of them
_TARGET = "@"
_TARGET_IN_SHELL = "make_target"  # the variable of the loop over a rule's targets
_DIRECTORY_IN_SHELL = "make_directory"  # the variable that holds where each recipe starts
_RETURN_TO_START = f"PWD=${_DIRECTORY_IN_SHELL};"
# Functions that give some or all of their last argument's paths.
_KEEP_PATHS = ("sort", "strip", "firstword", "lastword", "word", "wordlist")
# With these, a variable may be read where that is not followed: in another makefile, in an
# `$(eval)`, by any program, or under a computed name such as `$(TRAILS_$(DEVICE))`.
_HIDES_READERS = re.compile(
    r"(?m)^\s*(?:[-s]?include\s|export\s*$|\.EXPORT_ALL_VARIABLES)|\$[({](?:eval\s|[\w.-]*\$)"
)
# A pattern whose % stands only for directories, such as `trails/%/android.trail.yaml`.
_STEM_IS_DIRECTORY = re.compile(r"[\w./-]*%(?:/[\w.-]+)+")


class _MakeRule(NamedTuple):
    targets: Spelling
    prerequisites: Spelling
    recipe: list[Spelling]  # its lines


def read_makefile(file: SearchedFile, reading: Reading) -> None:
    """Record the uses of each recipe."""
    makefile = _Makefile(file)
    start = spell_from_root(file.directory)
    if file.name.endswith(".mk"):
        start = ""  # it runs where the Makefile is that includes it
    environment = {_DIRECTORY_IN_SHELL: Operand.from_text(start)}
    if start:
        environment["CURDIR"] = Operand.from_text(start)
    for recipe in makefile.expand_recipes():
        read_shell(reading, recipe, file.path, start, environment)
    for command in makefile.expand_unused_calls():
        read_shell(reading, command, file.path, start, environment)
    _use_computed_names(reading)
    _use_paths_left_behind(reading, Spans(makefile.expanded_places), start)
    _use_loose_ends(file, reading)


def _use_paths_left_behind(reading: Reading, expanded: Spans, start: str) -> None:
    """Record the files that an expanded path selects from Make's directory, but not after a `cd`.

    A function may have made it lead to them again, in a way that is not followed.
    """
    for use in list(reading.uses):
        for pattern in use.patterns:
            is_path = pattern.syntax == "glob" and not pattern.of_name
            place = pattern.place
            if is_path and pattern.start not in ("", start) and place and place.end - 1 in expanded:
                from_start = replace(pattern, start=start)
                reading.add_use(Purpose.NAME, [AllOf((from_start,), without=(pattern,))])


def _use_computed_names(reading: Reading) -> None:
    """Record the files that a path such as `trails/%.trail.yaml` may be, at any depth.

    The stem may be `pay/android`, and may come from a rule or a function that is not followed.
    """
    for use in list(reading.uses):
        for pattern in use.patterns:
            if pattern.syntax != "glob" or UNKNOWN not in pattern.name:
                continue
            if not looks_like_trail(pattern.name):
                continue
            stem = pattern.spelling.text.rindex(UNKNOWN)
            before, after = pattern.spelling[:stem], pattern.spelling[stem + 1 :]
            for glob in ("*", "*/**/*"):
                spelling = before + Spelling.from_text(glob, pattern.spelling.spans[stem]) + after
                reading.add_use(Purpose.NAME, [Pattern(spelling, start=pattern.start)])


def _use_loose_ends(file: SearchedFile, reading: Reading) -> None:
    """Record the files whose path ends in a text that was not followed into a whole path."""
    known = reading.settled + reading.messages
    for use in reading.uses:
        for pattern in use.patterns:
            is_loose = pattern.syntax == "glob" and _END_OF_PATH.fullmatch(
                f" {pattern.spelling.text}", 1
            )
            if not is_loose:
                known += filter(None, pattern.spelling.spans)
    followed = Spans(known)
    for end in _END_OF_PATH.finditer(file.code):
        if end.end() - 1 not in followed and looks_like_trail(end[0]):
            suffix = Pattern(Spelling.from_file(end[0], end.start()), "suffix")
            reading.add_use(Purpose.NAME, [suffix])


class _Makefile:
    """The variables and the rules of one file."""

    def __init__(self, file: SearchedFile) -> None:
        self.expanded_places: set[Span] = set()  # of the text that variables and calls have given
        self._file = file
        self._is_just = "just" in file.name.lower()
        self._variables = {"MAKE": Spelling.from_text("make")}
        self._rules: list[_MakeRule] = []
        self._unused_calls: set[str] = set()  # the variables with a call that nothing has read
        for match in _LINE.finditer(file.code):
            if match["name"]:
                body = Spelling.from_file(match["body"], match.start("body"))
                commands = body.substitute(_RECIPE_PREFIX, lambda *_: Spelling())
                self._variables[match["name"]] = commands
            else:
                self._read_line(Spelling.from_file(match[0].rstrip(), match.start()))

    def expand_recipes(self) -> Iterator[Spelling]:
        """Yield each recipe as a script. Its prerequisites are files that have to exist."""
        for targets, prerequisites, lines in self._rules:
            self._variables[_TARGET] = Spelling.from_text("$${" + _TARGET_IN_SHELL + "}")
            # In `%.ok: trails/%/ios.trail.yaml`, the % is the recipe's `$*`.
            stem = {"%": self._look_up("*", 0).text}
            self._variables[_PREREQUISITES] = self._expand(prerequisites).unescape(stem)
            script = Spelling.from_text("stat ") + self._variables[_PREREQUISITES]
            for line in lines:
                command = self._expand(line).lstrip("@+- \t")
                if self._is_just:
                    script += Spelling.from_text("\n") + command
                else:  # each line has a shell of its own
                    script += _concatenate("\n( ", command, "\n)")
            if _TARGET_IN_SHELL in script.text:
                words = self._expand(targets).unescape(stem)
                script = _concatenate(
                    f"for {_TARGET_IN_SHELL} in ", words, "; do ", script, "\ndone"
                )
            yield script

    def expand_unused_calls(self) -> Iterator[Spelling]:
        """Yield a command for each computed variable that no recipe has read, if it may matter."""
        code = self._file.code
        hides_readers = self._file.name.endswith(".mk") or _HIDES_READERS.search(code)
        for name in reversed(list(self._variables)):  # a later one may read an earlier one
            if name not in self._unused_calls:
                continue
            mention = rf"(?<![\w.]){re.escape(name)}(?![\w.-])"
            is_exported = re.search(rf"\bexport\b[^=\n]*{mention}", code)
            is_mentioned = len(re.findall(mention, code)) > 1  # as by `ifeq` or `$(info)`
            may_find_files = re.search(r"shell|wildcard|trail|yaml", self._variables[name].text)
            if hides_readers or is_exported:
                yield _concatenate("make-variable ", self._look_up(name, 0))
            elif is_mentioned or may_find_files:
                yield _concatenate("stat ", self._look_up(name, 0))

    def _read_line(self, line: Spelling) -> None:
        """Read an assignment, the head of a rule, or a line of the last rule's recipe."""
        is_recipe = line.text.startswith("\t") or (self._is_just and line.text.startswith(" "))
        if is_recipe and self._rules:
            self._rules[-1].recipe.append(line)
            return
        line = line.lstrip().unescape({"\\\r\n": " ", "\\\n": " "})
        assignment = _ASSIGNMENT.match(line.text)
        if assignment:
            self._assign(assignment[1], assignment[2], line[assignment.end() :])
            return
        targets, *others = _split_outside_brackets(line, ":")
        is_rule = others and targets.text and len(_split_outside_brackets(targets, "#=")) == 1
        if is_rule and not others[0].text.startswith("="):
            self._rules.append(_read_rule(targets, line[len(targets) :].lstrip(":")))
        elif self._is_just and line.text.endswith(":"):  # its parameters have defaults
            self._rules.append(_MakeRule(Spelling(), Spelling(), []))

    def _assign(self, name: str, operator: str, value: Spelling) -> None:
        """Set a variable. A plain word after `?=` is only a default, as in `DEVICE ?= ios`."""
        if self._is_just and value.text[:1] in "\"'":
            value = value[1:-1]
        elif self._is_just and re.fullmatch(r"`[^`]+`", value.text):
            value = _run_before_recipe(value[1:-1])
        itself = re.compile(rf"\$[({{]{re.escape(name)}[)}}]")  # as in FLAGS := $(FLAGS) -v
        value = value.substitute(itself, lambda *_: self._variables.get(name, Spelling()))
        if operator == "+" and name in self._variables:
            value = self._variables[name] + Spelling.from_text(" ") + value
        elif operator == "!":
            value = _concatenate("$(shell ", value, ")")
        elif operator == "?" and re.fullmatch(r"[\w./-]+", value.text):
            value = _concatenate("$${", name, ":-", value, "}")
        self._variables[name] = value
        if _CALL.search(value.text) and not self._is_just:
            self._unused_calls.add(name)

    def _expand(self, text: Spelling, depth: int = 0) -> Spelling:
        """Return a text as the shell gets it."""
        if depth > _MAX_VARIABLE_DEPTH or len(text) > _MAX_EXPANSION_LENGTH:
            raise ScriptTooComplex
        if self._is_just:
            return text.substitute(
                _JUST_VARIABLE,
                lambda match, found: self._look_up(match[1], depth).place_at(found.span),
            )
        parts = []
        done = 0
        while (start := text.text.find("$", done)) >= 0:
            parts.append(text[done:start])
            sign = text.text[start + 1 : start + 2]
            done = start + 2
            if sign in ("(", "{"):
                done = _find_closing(text.text, start + 1) + 1
            span = text[start:done].span
            if sign == "$":
                parts.append(Spelling.from_text("$", span))
            elif sign in ("(", "{"):
                value = self._evaluate(text[start + 2 : done - 1], span, depth + 1)
                if not _CD.search(value.text):  # with its own `cd`, it is written for that
                    self.expanded_places.update(filter(None, value.spans))
                parts.append(value)
            else:
                parts.append(self._look_up(sign, depth).place_at(span))
        return Spelling.join([*parts, text[done:]])

    def _look_up(self, name: str, depth: int) -> Spelling:
        """Return a variable's value. One that the file does not set is left to the shell."""
        if name in _SOME_PREREQUISITES:
            name = _PREREQUISITES
        if name == _PREREQUISITES:  # it is expanded already
            return self._variables.get(name, Spelling())
        if name in ("CURDIR", "PWD") and name not in self._variables:
            return Spelling.from_text("$CURDIR")
        if re.fullmatch(r"[@<^?+][DF]", name):  # the directory or the file's name of `$@`
            paths = self._look_up(name[0], depth)
            return _spell_substitution("dirname", paths) if name[1] == "D" else _cut_names(paths)
        self._unused_calls.discard(name)
        if name in self._variables:
            return self._expand(self._variables[name], depth + 1)
        shell_name = re.sub(r"[^A-Za-z_]", "_", name)
        return Spelling.from_text("${" + shell_name + "}")

    def _evaluate(self, inside: Spelling, span: Span | None, depth: int) -> Spelling:
        """Return what the `$(...)` at `span` stands for: a variable, or the call of a function."""
        name, space, _ = inside.text.partition(" ")
        if space and ":" not in name:
            return self._translate_function(name, inside[len(name) + 1 :], depth)
        variable, colon, _ = name.partition(":")
        value = self._look_up(variable, depth)
        if colon:  # $(TRAILS:.trail.yaml=.log) is short for a `patsubst`
            old, new = _partition(self._expand(inside[len(variable) + 1 :], depth), "=")
            if "%" not in old.text:
                old, new = _concatenate("%", old), _concatenate("%", new)
            return _translate_patsubst(old, new, value)
        if "trailblaze " in value.text:
            return value  # a command keeps its own place, since its flags are added there
        return value.place_at(span)

    def _translate_function(self, name: str, text: Spelling, depth: int) -> Spelling:
        """Return the shell's equivalent of a function whose arguments are `text`."""
        arguments = _split_outside_brackets(text, ",")
        if name == "foreach" and len(arguments) == 3:
            return self._translate_foreach(arguments, depth)
        if name == "shell":
            return _run_before_recipe(self._expand(text, depth))
        *others, last = [self._expand(argument, depth) for argument in arguments]
        if name == "if" and others:  # it asks only whether its condition has any files
            condition, *branches = *others, last
            return _spell_substitution("stat", condition, ">/dev/null; make-function", *branches)
        if name in ("abspath", "realpath"):
            return _join_words([_make_absolute(word) for word in _split_words(last)])
        if name == "sort" and re.fullmatch(r"\$\(dirname .*\)/", last.text):
            # $(sort) drops repeats, so a test's files give their directory only once.
            return last[: last.text.rindex(")")] + Spelling.from_text(" | sort -u)/")
        if name in _KEEP_PATHS:
            return last
        if name == "wildcard":
            return _join_words([_find_files(word) for word in _split_words(last)])
        if name == "dir":
            return _concatenate(_spell_substitution("dirname", last), "/")
        if name == "words":
            return _spell_substitution("ls", last, "| wc -l")
        called = arguments[0].text.strip()
        if name == "call" and called in self._variables:
            for number, argument in enumerate([*others[1:], last], 1):
                # It is expanded already, and will be once more as a part of the body.
                self._variables[str(number)] = argument.unescape({"$": "$$"})
            return self._look_up(called, depth)
        return _translate_text_function(name, others, last)

    def _translate_foreach(self, arguments: list[Spelling], depth: int) -> Spelling:
        """Return a loop that runs the body if that is a command, and otherwise prints it."""
        variable = arguments[0].text.strip()
        self._variables[variable] = Spelling.from_text("$${" + variable + "}")
        files = self._expand(arguments[1], depth)
        body = self._expand(arguments[2], depth)
        is_command = re.search(r";|&&|\|\|", body.text)
        if is_command:  # `:` completes a body that ends in `&&`
            return _concatenate(f"for {variable} in ", files, "; do ", body, " :; done;")
        return _spell_substitution(f"for {variable} in", files, "; do echo", body, "; done")


def _read_rule(targets: Spelling, rest: Spelling) -> _MakeRule:
    """Return a rule, of which `rest` is what follows the colon."""
    head, *commands = _split_outside_brackets(rest, ";")
    recipe = [rest[len(head) + 1 :]] if commands else []
    pattern, *others = _split_outside_brackets(head, ":")
    if others and "%" in pattern.text:
        head = others[0]  # of the static pattern rule `TARGETS: %.ok: %/ios.trail.yaml`
    return _MakeRule(targets, head, recipe)


def _translate_text_function(name: str, others: list[Spelling], words: Spelling) -> Spelling:
    """Return the shell's equivalent of a function that chooses, cuts or joins words."""
    match name, others:
        case "filter", [patterns]:
            return _spell_substitution(
                "realpath", words, "| grep -E", *_translate_patterns(patterns)
            )
        case "filter-out", [patterns]:
            return _spell_substitution(
                "realpath", words, "| grep -Ev", *_translate_patterns(patterns)
            )
        case "addprefix", [prefix]:
            return _surround_each(prefix, words, [Spelling()])
        case "addsuffix", [suffix]:
            return _surround_each(Spelling(), words, [suffix])
        case "join", [starts]:  # any two may be a pair, since a word may stand for many
            return _surround_each(Spelling(), starts, _split_words(words))
        case "patsubst", [pattern, replacement]:
            return _translate_patsubst(pattern, replacement, words)
        case "subst", [old, new]:
            return _translate_subst(old, new, words)
        case "notdir" | "basename", []:
            return _cut_names(words)
    return _spell_substitution("make-function", *others, words)  # no such program is known


def _translate_patsubst(pattern: Spelling, replacement: Spelling, words: Spelling) -> Spelling:
    """Return the words with a pattern replaced. A stem that cannot be worked out is unknown."""
    pattern = pattern.lstrip().rstrip()
    if _keeps_only_directory(pattern.text, replacement.text):
        regexes = _translate_patterns(pattern)
        directories: list[Spelling | str] = [
            "realpath",
            words,
            "| grep -E",
            *regexes,
            "| xargs dirname",
        ]
        others: list[Spelling | str] = ["realpath", words, "| grep -Ev", *regexes]
        return _spell_substitution(*directories, ";", *others)
    start, percent, end = pattern.text.partition("%")
    before, after = _partition(replacement, "%")
    only_drops_start = bool(percent) and not end and replacement.text.strip() == "%"
    results = []
    for word in _split_words(words):
        is_plain = not _may_be_trails(word)
        matches = bool(percent) and word.text.startswith(start) and word.text.endswith(end)
        if only_drops_start and (files := _drop_directory(word, start)):
            stem = files
        elif pattern.text == "%" or (is_plain and matches):
            stem = word[len(start) : len(word) - len(end)]
        elif is_plain and percent and "$" not in word.text + pattern.text:
            results.append(word)
            continue
        else:
            stem = _cut_names(word, pattern)
        results.append(_surround(before, stem, after))
    return _join_words(results)


def _translate_subst(old: Spelling, new: Spelling, words: Spelling) -> Spelling:
    """Return the words with a text replaced, and the cut names of those that may be trails."""
    if not new.text:
        files = [_drop_directory(word, old.text) for word in _split_words(words)]
        if all(files):
            return _join_words(files)
    if "$" in old.text + words.text or not old.text:
        return _cut_names(words, old)
    replaced = words.substitute(re.compile(re.escape(old.text)), lambda *_: new.place_at(None))
    if any(map(_may_be_trails, _split_words(words))):
        return _join_words([replaced, _cut_names(words, old)])
    return replaced


def _keeps_only_directory(pattern: str, replacement: str) -> bool:
    """Return whether a `patsubst` drops each trail's name, and keeps nothing to make it from.

    `%/ios.trail.yaml` to `build/%.ok` does. To `%/web.trail.yaml` or `%/ios.log` it does not.
    """
    if not _STEM_IS_DIRECTORY.fullmatch(pattern):
        return False
    old_name, new_name = pattern.rpartition("/")[2], replacement.rpartition("/")[2]
    keeps_device = old_name.partition(".")[0] == new_name.partition(".")[0]
    may_make_trail = "$" in new_name or ".yaml" in new_name or looks_like_trail(replacement)
    return old_name.endswith(".yaml") and not keeps_device and not may_make_trail


def _surround_each(start: Spelling, words: Spelling, ends: list[Spelling]) -> Spelling:
    """Return each word between the start and each of the ends."""
    middles = _split_words(words)
    if len(middles) * len(ends) > _MAX_WORDS:
        raise ScriptTooComplex
    return _join_words([_surround(start, word, end) for word, end in product(middles, ends)])


def _surround(start: Spelling, word: Spelling, end: Spelling) -> Spelling:
    """Return a word with a text on each side.

    A part that names no file loses its place, so that no repair takes `android` out of a list.
    A glob or a command keeps it, since it may select trails without their name.
    """
    if word.text.endswith(".yaml") and end.text[:1].strip():  # as in `ios.trail.yaml.log`
        word = _cut_names(word)
    may_select_files = "$(" in word.text or WILDCARD.search(word.text)
    starts_name = end.text.endswith("ml") and "/" not in end.text
    if starts_name or not may_select_files:
        word = word.place_at(None)
    return start.place_at(None) + word + end


def _may_be_trails(word: Spelling) -> bool:
    """Return whether a word may be a trail's path, or ends in an expansion that may be."""
    return word.text.endswith((")", "}")) or may_name_trail(word.text)


def _find_files(word: Spelling) -> Spelling:
    """Return the files of a `wildcard`, which stay those files whatever is put before them."""
    if word.text.endswith("ml") or looks_like_trail(word.text):
        return _run_before_recipe(_concatenate("realpath ", word))
    return word


def _make_absolute(word: Spelling) -> Spelling:
    if word.text.startswith(("/", "$")):
        return word
    return _concatenate("$CURDIR/", word)


def _run_before_recipe(command: Spelling) -> Spelling:
    """Return the output of a command that runs in Make's directory, wherever the recipe is."""
    return _spell_substitution(_RETURN_TO_START, command)


def _drop_directory(word: Spelling, directory: str) -> Spelling:
    """Return the files of a path or a search, which stay the same without their start.

    Return an empty text if the word is neither, or if only the files' names may be left.
    """
    if word.text.startswith(directory):
        word = _find_files(word)
    is_one_call = _find_closing(word.text, 1) == len(word) - 1
    is_search = is_one_call and word.text.startswith(f"$({_RETURN_TO_START}")
    if not is_search or not directory.endswith("/"):
        return Spelling()
    has_deeper_path = re.search(rf"[ '\"]{re.escape(directory)}\S+/", word.text)
    is_walked = re.search(rf"find {re.escape(directory)}?[ /]", word.text)
    is_top = directory.count("/") == 1  # a deeper one may be a test's own
    if has_deeper_path or (is_walked and is_top):
        return word
    return Spelling()


def _cut_names(words: Spelling, *cuts: Spelling) -> Spelling:
    """Return an unknown text that is cut from the words. `cuts` are what is taken off."""
    quoted = [_concatenate('"', cut, '"') for cut in cuts]
    return _spell_substitution("realpath", words, "| cut", *quoted)


def _translate_patterns(patterns: Spelling) -> list[Spelling]:
    """Return patterns such as `%.trail.yaml` as the arguments of `grep -E`."""
    regexes = patterns.unescape({"%": ".*", ".": "\\."}).split_words()
    return [_concatenate("-e '", regex, "'") for regex in regexes]


def _spell_substitution(*words: Spelling | str) -> Spelling:
    """Return the shell's command substitution `$(words)`."""
    command = _concatenate("$(", words[0])
    for word in words[1:]:
        command += _concatenate(" ", word)
    return _concatenate(command, ")")


def _concatenate(*parts: Spelling | str) -> Spelling:
    text = Spelling()
    for part in parts:
        if isinstance(part, str):
            part = Spelling.from_text(part)
        text += part
    return text


def _find_closing(text: str, opening: int) -> int:
    """Return the index of the bracket that closes the one at `opening`."""
    depth = 0
    for index in range(opening, len(text)):
        if text[index] in "({":
            depth += 1
        elif text[index] in ")}":
            depth -= 1
        if depth == 0:
            return index
    return len(text)


def _split_outside_brackets(text: Spelling, separators: str) -> list[Spelling]:
    """Return the parts between the separators, such as a function's arguments."""
    parts = []
    start = index = 0
    while index < len(text):
        if text.text[index] in "({":
            index = _find_closing(text.text, index)
        elif text.text[index] in separators:
            parts.append(text[start:index])
            start = index + 1
        index += 1
    return [*parts, text[start:]]


def _split_words(text: Spelling) -> list[Spelling]:
    return [word for word in _split_outside_brackets(text, " \t\r\n") if word.text]


def _join_words(words: list[Spelling]) -> Spelling:
    space = Spelling.from_text(" ")
    return Spelling.join(space + word for word in words)[1:]


def _partition(text: Spelling, separator: str) -> tuple[Spelling, Spelling]:
    """Return what stands before the first separator, and what stands after it."""
    length = len(text.text.partition(separator)[0])
    return text[:length], text[length + 1 :]
