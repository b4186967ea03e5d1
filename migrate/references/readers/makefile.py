"""Reads a Makefile or a justfile: it fills in the variables, and reads each recipe as a script.

Make's functions become shell commands that use the files in the same way, so that the shell's
reader can follow them: `$(words $(TRAILS))` becomes `$(ls ... | wc -l)`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrate.references.files import SearchedFile, Span
from migrate.references.patterns import spell_from_root
from migrate.references.readers.shell import read_shell
from migrate.references.spelling import Spelling
from migrate.references.uses import Reading, ScriptTooComplex, looks_like_trail

# A `define` whose body is a rule is there for $(eval), and its lines are read like any others.
_DEFINE = r"define +(?P<name>[\w.-]+)[ :=]*\r?\n(?![^\s:]+:)(?P<body>(?s:.*?))\r?\nendef"
# A whole `define`, or a line with those that backslashes join to it.
_LINE = re.compile(rf"{_DEFINE}|(?:.*\\\r?\n)*.*\n?")
# The `@` of `@echo`, which is for Make and not for the shell.
_RECIPE_PREFIX = re.compile(r"(?m)^[ \t]*[@+]")
# As in `export DEVICE ?= ios`. The groups are the name, and what stands before the `=`.
_ASSIGNMENT = re.compile(r"(?:export +|override +)?([\w.-]+) *(\+|\?|!|:{0,3})= *")
# The targets and the colon of `test: build`, but not `NAME := value`.
_RULE = re.compile(r"([^\s:#=][^:#=\n]*)::?(?!=)")
_MAX_VARIABLE_DEPTH = 12  # variables within variables
_MAX_EXPANSION_LENGTH = 100_000  # characters of one expansion
_JUST_VARIABLE = re.compile(r"\{\{ *(\w+) *\}\}")
_PREREQUISITES = "^"  # the name of the variable `$^`
_SOME_PREREQUISITES = ("<", "?", "+")  # each is read as all of them
# Functions that give some or all of their argument's paths, and those that cut them up.
_KEEP_PATHS = ("wildcard", "sort", "strip", "abspath", "realpath", "firstword")
_CUT_PATHS = ("notdir", "basename", "patsubst", "subst")
# A pattern whose % stands only for directories, such as `trails/%/android.trail.yaml`.
_STEM_IS_DIRECTORY = re.compile(r"[\w./-]*%(?:/[\w.-]+)+")


class _MakeRule(NamedTuple):
    prerequisites: Spelling
    recipe: list[Spelling]  # its lines


def read_makefile(file: SearchedFile, reading: Reading) -> None:
    """Record the uses of each recipe."""
    makefile = _Makefile(file)
    start = spell_from_root(file.directory)
    if file.name.endswith(".mk"):
        start = ""  # it runs where the Makefile is that includes it
    for recipe in makefile.expand_recipes():
        read_shell(reading, recipe, file.path, start)


class _Makefile:
    """The variables and the rules of one file."""

    def __init__(self, file: SearchedFile) -> None:
        self._is_just = "just" in file.name.lower()
        self._variables = {"CURDIR": Spelling.from_text("$PWD"), "MAKE": Spelling.from_text("make")}
        self._rules: list[_MakeRule] = []
        for match in _LINE.finditer(file.code):
            if match["name"]:
                body = Spelling.from_file(match["body"], match.start("body"))
                commands = body.substitute(_RECIPE_PREFIX, lambda *_: Spelling())
                self._variables[match["name"]] = commands
            else:
                self._read_line(Spelling.from_file(match[0].rstrip(), match.start()))

    def expand_recipes(self) -> Iterator[Spelling]:
        """Yield each recipe as a script. Its prerequisites are files that have to exist."""
        for prerequisites, lines in self._rules:
            # In `%.ok: trails/%/ios.trail.yaml`, the % is the recipe's `$*`.
            stem = self._look_up("*", 0).text
            self._variables[_PREREQUISITES] = self._expand(prerequisites).unescape({"%": stem})
            script = Spelling.from_text("stat ") + self._variables[_PREREQUISITES]
            for line in lines:
                command = self._expand(line).lstrip("@+- \t")
                if self._is_just:
                    script += Spelling.from_text("\n") + command
                else:  # each line has a shell of its own
                    script += _concatenate("\n( ", command, "\n)")
            yield script

    def _read_line(self, line: Spelling) -> None:
        """Read an assignment, the head of a rule, or a line of the last rule's recipe."""
        is_recipe = line.text.startswith("\t") or (self._is_just and line.text.startswith(" "))
        if is_recipe and self._rules:
            self._rules[-1].recipe.append(line)
            return
        line = line.lstrip().unescape({"\\\r\n": " ", "\\\n": " "})
        assignment = _ASSIGNMENT.match(line.text)
        rule = _RULE.match(line.text)
        if assignment:
            self._assign(assignment[1], assignment[2], line[assignment.end() :])
        elif rule:
            self._rules.append(_MakeRule(line[rule.end() :], []))
        elif self._is_just and line.text.endswith(":"):  # its parameters have defaults
            self._rules.append(_MakeRule(Spelling(), []))

    def _assign(self, name: str, operator: str, value: Spelling) -> None:
        """Set a variable. A plain word after `?=` is only a default, as in `DEVICE ?= ios`."""
        if self._is_just and value.text[:1] in "\"'":
            value = value[1:-1]
        itself = re.compile(rf"\$[({{]{re.escape(name)}[)}}]")  # as in FLAGS := $(FLAGS) -v
        value = value.substitute(itself, lambda *_: self._variables.get(name, Spelling()))
        if operator == "+" and name in self._variables:
            value = self._variables[name] + Spelling.from_text(" ") + value
        elif operator == "!":
            value = _concatenate("$(shell ", value, ")")
        elif operator == "?" and re.fullmatch(r"[\w./-]+", value.text):
            value = _concatenate("$${", name, ":-", value, "}")
        self._variables[name] = value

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
                parts.append(self._evaluate(text[start + 2 : done - 1], span, depth + 1))
            elif sign in _SOME_PREREQUISITES:
                parts.append(self._look_up(_PREREQUISITES, depth).place_at(span))
            else:
                parts.append(self._look_up(sign, depth).place_at(span))
        return Spelling.join([*parts, text[done:]])

    def _look_up(self, name: str, depth: int) -> Spelling:
        """Return a variable's value. One that the file does not set is left to the shell."""
        if name in (_PREREQUISITES, "CURDIR"):  # these are expanded already
            return self._variables.get(name, Spelling())
        if name in self._variables:
            return self._expand(self._variables[name], depth + 1)
        shell_name = re.sub(r"[^A-Za-z_]", "_", name)
        return Spelling.from_text("${" + shell_name + "}")

    def _evaluate(self, inside: Spelling, span: Span | None, depth: int) -> Spelling:
        """Return what the `$(...)` at `span` stands for: a variable, or the call of a function."""
        name, space, _ = inside.text.partition(" ")
        if space:
            return self._translate_function(name, inside[len(name) + 1 :], depth)
        variable, colon, _ = name.partition(":")
        value = self._look_up(variable, depth)
        if colon:  # $(TRAILS:.trail.yaml=.log) is short for a `patsubst`
            substitution = inside[len(variable) + 1 :]
            old, _, new = substitution.text.partition("=")
            if _keeps_only_directory(old, new):
                return _translate_patsubst(substitution[: len(old)], value)
            return _spell_substitution("basename", _spell_substitution("ls", value), substitution)
        if "trailblaze " in value.text:
            return value  # a command keeps its own place, since its flags are added there
        return value.place_at(span)

    def _translate_function(self, name: str, text: Spelling, depth: int) -> Spelling:
        """Return the shell's equivalent of a function whose arguments are `text`."""
        arguments = _split_arguments(text)
        if name == "foreach" and len(arguments) == 3:
            return self._translate_foreach(arguments, depth)
        if name == "shell":
            return _spell_substitution("", self._expand(text, depth))
        *others, last = [self._expand(argument, depth) for argument in arguments]
        if name == "sort" and last.text.startswith("$(dirname "):
            # $(sort) drops repeats, so a test's files give their directory only once.
            return last[:-1] + Spelling.from_text(" | sort -u)")
        if name in _KEEP_PATHS:
            return last
        if name == "dir":
            return _spell_substitution("dirname", last)
        if name == "words":
            return _spell_substitution("ls", last, "| wc -l")
        called = arguments[0].text.strip()
        if name == "call" and called in self._variables:
            for number, argument in enumerate([*others[1:], last], 1):
                # It is expanded already, and will be once more as a part of the body.
                self._variables[str(number)] = argument.unescape({"$": "$$"})
            return self._look_up(called, depth)
        if name == "filter" and others:
            return _spell_substitution("ls", last, "| grep -E", *_translate_patterns(others[0]))
        if name == "filter-out" and others:
            return _spell_substitution("ls", last, "| grep -Ev", *_translate_patterns(others[0]))
        is_patsubst = name == "patsubst" and len(others) == 2
        if is_patsubst and _keeps_only_directory(others[0].text, others[1].text):
            return _translate_patsubst(others[0], last)
        if name in _CUT_PATHS:
            quoted_files = _concatenate('"', _spell_substitution("ls", last), '"')
            return _spell_substitution("basename", quoted_files, *others)
        return _spell_substitution("make-function", *others, last)  # no such program is known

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


def _keeps_only_directory(pattern: str, replacement: str) -> bool:
    """Return whether a `patsubst` drops each file's name, and makes no other trail's path.

    `trails/%/ios.trail.yaml` to `build/%.ok` does. To `trails/%/web.trail.yaml` it does not.
    """
    new_name = replacement.rpartition("/")[2]
    may_make_trail = "$" in new_name or ".yaml" in new_name or looks_like_trail(replacement)
    return bool(_STEM_IS_DIRECTORY.fullmatch(pattern.strip())) and not may_make_trail


def _translate_patsubst(pattern: Spelling, files: Spelling) -> Spelling:
    """Return the directories of the files that match, and the other files as they are."""
    regexes = _translate_patterns(pattern)
    directories: list[Spelling | str] = ["ls", files, "| grep -E", *regexes, "| xargs dirname"]
    others: list[Spelling | str] = ["ls", files, "| grep -Ev", *regexes]
    return _spell_substitution(*directories, ";", *others)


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


def _split_arguments(text: Spelling) -> list[Spelling]:
    """Return a function's arguments. A comma within brackets separates none."""
    arguments = []
    start = index = 0
    while index < len(text):
        if text.text[index] in "({":
            index = _find_closing(text.text, index)
        elif text.text[index] == ",":
            arguments.append(text[start:index])
            start = index + 1
        index += 1
    return [*arguments, text[start:]]
