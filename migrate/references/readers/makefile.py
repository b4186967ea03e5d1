"""Reads a Makefile or a justfile: it fills in the variables, and reads each recipe as a script."""

from __future__ import annotations

import re
from collections.abc import Iterator

from migrate.references.files import SearchedFile
from migrate.references.readers.shell import read_shell
from migrate.references.spelling import ROOT, Spelling
from migrate.references.uses import Reading, TooInvolved

# A `define` whose body is a rule is there for $(eval), and its lines are read like any others.
_DEFINE = r"define +(?P<name>[\w.-]+)[ :=]*\r?\n(?![^\s:]+:)(?P<body>(?s:.*?))\r?\nendef"
_LINE = re.compile(rf"{_DEFINE}|(?:.*\\\r?\n)*.*\n?")
_RECIPE_PREFIX = re.compile(r"(?m)^[ \t]*[@+]")
_ASSIGNMENT = re.compile(r"(?:export +|override +)?([\w.-]+) *(\+|\?|!|:{0,3})= *")
_RULE = re.compile(r"([^\s:#=][^:#=\n]*)::?(?!=)")
_DEEPEST = 12  # variables within variables
_LONGEST = 100_000  # characters of one expansion
_AUTOMATIC = {"<": "^", "?": "^", "+": "^", "^": "^"}


def read_makefile(file: SearchedFile, reading: Reading) -> None:
    makefile = _Makefile(file)
    start = f"{ROOT}/{file.directory}".rstrip("/")
    if file.name.endswith(".mk"):
        start = ""  # it runs where the Makefile is that includes it
    for recipe in makefile.recipes():
        read_shell(reading, recipe, file.path, start)


class _Makefile:
    def __init__(self, file: SearchedFile) -> None:
        self._is_just = "just" in file.name.lower()
        self._variables = {"CURDIR": Spelling.made("$PWD"), "MAKE": Spelling.made("make")}
        self._rules: list[tuple[Spelling, list[Spelling]]] = []  # prerequisites and recipe
        for match in _LINE.finditer(file.code):
            if match["name"]:
                body = Spelling.written(match["body"], match.start("body"))
                commands = body.substitute(_RECIPE_PREFIX, lambda *_: Spelling())
                self._variables[match["name"]] = commands
            else:
                self._read_line(Spelling.written(match[0].rstrip(), match.start()))

    def recipes(self) -> Iterator[Spelling]:
        """Yield each recipe as a script. Its prerequisites are files that have to exist."""
        for prerequisites, lines in self._rules:
            self._variables["^"] = self._expand(prerequisites)
            script = Spelling.made("stat ") + self._variables["^"]
            for line in lines:
                command = self._expand(line)
                command = command[len(command) - len(command.text.lstrip("@+- \t")) :]
                if self._is_just:
                    script += Spelling.made("\n") + command
                else:  # each line has a shell of its own
                    script += Spelling.made("\n( ") + command + Spelling.made("\n)")
            yield script

    def _read_line(self, line: Spelling) -> None:
        """Read an assignment, the head of a rule, or a line of the last rule's recipe."""
        is_recipe = line.text.startswith("\t") or (self._is_just and line.text.startswith(" "))
        if is_recipe and self._rules:
            self._rules[-1][1].append(line)
            return
        line = line[len(line) - len(line.text.lstrip()) :].unescaped({"\\\r\n": " ", "\\\n": " "})
        assignment = _ASSIGNMENT.match(line.text)
        rule = _RULE.match(line.text)
        if assignment:
            self._assign(assignment[1], assignment[2], line[assignment.end() :])
        elif rule:
            self._rules.append((line[rule.end() :], []))
        elif self._is_just and line.text.endswith(":"):  # its parameters have defaults
            self._rules.append((Spelling(), []))

    def _assign(self, name: str, operator: str, value: Spelling) -> None:
        """Set a variable. A plain word after `?=` is only a default, as in `DEVICE ?= ios`."""
        if self._is_just and value.text[:1] in "\"'":
            value = value[1:-1]
        itself = re.compile(rf"\$[({{]{re.escape(name)}[)}}]")  # as in FLAGS := $(FLAGS) -v
        value = value.substitute(itself, lambda *_: self._variables.get(name, Spelling()))
        if operator == "+" and name in self._variables:
            value = self._variables[name] + Spelling.made(" ") + value
        elif operator == "!":
            value = Spelling.made("$(shell ") + value + Spelling.made(")")
        elif operator == "?" and re.fullmatch(r"[\w./-]+", value.text):
            value = Spelling.made(f"$${{{name}:-") + value + Spelling.made("}")
        self._variables[name] = value

    def _expand(self, text: Spelling, depth: int = 0) -> Spelling:
        """Return a text as the shell gets it."""
        if depth > _DEEPEST or len(text) > _LONGEST:
            raise TooInvolved
        if self._is_just:
            return text.substitute(
                re.compile(r"\{\{ *(\w+) *\}\}"),
                lambda match, found: self._look_up(match[1], depth).used_at(found.span),
            )
        parts = []
        done = 0
        while (start := text.text.find("$", done)) >= 0:
            parts.append(text[done:start])
            sign = text.text[start + 1 : start + 2]
            done = _closing(text.text, start + 1) + 1 if sign in ("(", "{") else start + 2
            span = text[start:done].span
            if sign == "$":
                parts.append(Spelling.made("$", span))
            elif sign in ("(", "{"):
                parts.append(
                    self._evaluate(text[start + 2 : done - 1], depth + 1, text[start:done])
                )
            else:
                parts.append(self._look_up(_AUTOMATIC.get(sign, sign), depth).used_at(span))
        return Spelling.joined([*parts, text[done:]])

    def _look_up(self, name: str, depth: int) -> Spelling:
        """Return a variable's value. One that the file does not set is left to the shell."""
        if name == "^" or name == "CURDIR":
            return self._variables.get(name, Spelling())
        if name in self._variables:
            return self._expand(self._variables[name], depth + 1)
        return Spelling.made(f"${{{re.sub(r'[^A-Za-z_]', '_', name)}}}")

    def _evaluate(self, inside: Spelling, depth: int, whole: Spelling) -> Spelling:
        """Return what `$(...)` stands for: a variable, or a function as the like in a shell."""
        name, space, _ = inside.text.partition(" ")
        if not space:
            variable, colon, _ = name.partition(":")
            value = self._look_up(variable, depth)
            if colon:  # $(TRAILS:.trail.yaml=.log)
                return _call("basename", _call("ls", value), inside[len(variable) + 1 :])
            is_command = "trailblaze " in value.text  # flags are added where it is written
            return value if is_command else value.used_at(whole.span)

        arguments = _split_arguments(inside[len(name) + 1 :])
        if name == "foreach" and len(arguments) == 3:
            variable = arguments[0].text.strip()
            self._variables[variable] = Spelling.made(f"$${{{variable}}}")
            files = self._expand(arguments[1], depth)
            body = self._expand(arguments[2], depth)
            if not re.search(r";|&&|\|\|", body.text):
                body = Spelling.made("echo ") + body
                return _call(
                    f"for {variable} in",
                    files,
                    Spelling.made("; do"),
                    body,
                    Spelling.made("; done"),
                )
            return Spelling.joined(
                [
                    Spelling.made(f"for {variable} in "),
                    files,
                    Spelling.made("; do "),
                    body,
                    Spelling.made(" :; done;"),
                ]
            )
        last = self._expand(arguments[-1], depth)
        if name == "sort" and last.text.startswith("$(dirname "):
            # $(sort) drops repeats, so a test's files give their directory only once.
            return last[:-1] + Spelling.made(" | sort -u)")
        if name in ("wildcard", "sort", "strip", "abspath", "realpath", "firstword"):
            return last
        if name == "shell":
            return _call("", self._expand(inside[len(name) + 1 :], depth))
        if name == "dir":
            return _call("dirname", last)
        if name == "words":
            return _call("ls", last, Spelling.made("| wc -l"))
        others = [self._expand(argument, depth) for argument in arguments[:-1]]
        if name == "call" and arguments[0].text.strip() in self._variables:
            for number, argument in enumerate([*others[1:], last], 1):
                self._variables[str(number)] = argument.unescaped({"$": "$$"})
            return self._look_up(arguments[0].text.strip(), depth)
        if name in ("filter", "filter-out") and others:
            patterns = []
            for word in others[0].unescaped({"%": ".*", ".": "\\."}).words():
                patterns.append(Spelling.made("-e '") + word + Spelling.made("'"))
            grep = "| grep -Ev" if name == "filter-out" else "| grep -E"
            return _call("ls", last, Spelling.made(grep), *patterns)
        if name in ("notdir", "basename", "patsubst", "subst"):
            return _call(
                "basename", Spelling.made('"') + _call("ls", last) + Spelling.made('"'), *others
            )
        return _call("make-function", *others, last)


def _call(command: str, *arguments: Spelling) -> Spelling:
    """Return `$(command arguments)`."""
    call = Spelling.made(f"$({command}")
    for argument in arguments:
        call += Spelling.made(" ") + argument
    return call + Spelling.made(")")


def _closing(text: str, opening: int) -> int:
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
            index = _closing(text.text, index)
        elif text.text[index] == ",":
            arguments.append(text[start:index])
            start = index + 1
        index += 1
    return [*arguments, text[start:]]
