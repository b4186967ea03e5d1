"""Reads YAML and JSON: workflows of any CI, hooks, `package.json` and a trailmap's lists."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, product

from migrate.conversion import MANIFESTS
from migrate.references.files import SearchedFile
from migrate.references.patterns import Pattern, join_path
from migrate.references.readers.filters import select_listed
from migrate.references.readers.shell import read_shell
from migrate.references.spelling import ROOT, Spelling
from migrate.references.uses import (
    MOST_ALTERNATIVES,
    Operand,
    Purpose,
    Reading,
    TooInvolved,
    looks_like_trail,
)
from migrate.source.foreign import ForeignNode, read_foreign

Expressions = Mapping[str, Spelling]  # by the name in an expression, such as `matrix.device`

_SCRIPT_KEYS = (
    *("run", "script", "before_script", "after_script", "command", "commands", "cmd", "cmds"),
    *("content", "entry", "bash", "sh", "inlineScript"),
)
_VARIABLE_KEYS = ("env", "variables", "environment", "vars", "envs")
_DIRECTORY_KEYS = ("working-directory", "working_directory", "workingDirectory")
_FILTER_KEYS = re.compile(
    r"(?i)paths(?:.ignore)?|changes|filters?|glob|.*globs?-to-.*|files?_?(?:match|ignore)?|sources"
    r"|(?:in|ex)clude\w*|ignore\w*|artifact_paths|if_changed|path_filters"
)
_KEYS_ARE_FILTERS = ("lint-staged", "files.associations", "files.exclude", "search.exclude")
_EXPRESSION = re.compile(r"\$\{\{ *(.*?) *\}\}|<< *([\w.-]+) *>>|\{\{ *\.?([\w.]+) *\}\}")
_ESCAPES = {'"': {'\\"': '"', "\\\\": "\\", "\\n": "\n", "\\/": "/"}, "'": {"''": "'"}}
_SHELL_VARIABLE = re.compile(r"\$\{\w+\}|\$\{input:-([^}]*)\}")
_QUOTED = re.compile(r"'([^']*)'")
_LINE_BREAK = re.compile(r"\r?\n[ \t]*(?=\S)")
_MOST_NODES = 200_000


@dataclass(frozen=True)
class _Scope:
    """What a job or a step gets from those that it is in."""

    start: str
    expressions: Expressions = field(default_factory=dict)
    variables: Expressions = field(default_factory=dict)  # of the environment


def read_config(file: SearchedFile, reading: Reading) -> None:
    root = read_foreign(file.text.replace("\t", " "))
    if root:
        _ConfigReader(file, reading).read(root)


class _ConfigReader:
    def __init__(self, file: SearchedFile, reading: Reading) -> None:
        self._file = file
        self._reading = reading
        self._nodes = 0

    def read(self, root: ForeignNode) -> None:
        file = self._file
        home = f"{ROOT}/{file.directory}".rstrip("/")
        if file.name in MANIFESTS:
            for _, value in root.entries:
                entries = [Operand.of(entry) for entry in self._scalars(value)]
                self._reading.use(Purpose.MATCH, entries, home)
        elif file.name.startswith(".lintstagedrc"):
            self._read_keys_as_filter(root)
        else:
            start = ""
            if file.name == "package.json":
                start = home
            elif file.path.startswith(".github/"):
                start = ROOT
            self._read_node(root, _Scope(start, self._inputs(root)))

    def _read_node(self, node: ForeignNode, scope: _Scope) -> None:
        self._nodes += 1
        if self._nodes > _MOST_NODES:
            raise TooInvolved
        for item in node.items:
            self._read_node(item, scope)
        if node.entries:
            for combination in self._combinations(node):
                inner = self._enter(node, scope, combination)
                for key, value in node.entries:
                    self._read_entry(key.text or "", value, inner)

    def _read_entry(self, key: str, value: ForeignNode, scope: _Scope) -> None:
        is_list_of_scalars = not value.entries and not any(item.entries for item in value.items)
        is_hook = self._file.name.startswith(".pre-commit")
        if key in ("matrix", *_VARIABLE_KEYS):
            return
        if key == "scripts" and value.entries:  # of package.json
            for _, script in value.entries:
                self._read_script(script, scope)
        elif key in _SCRIPT_KEYS and not value.entries:
            self._read_script(value, scope)
            self._read_node(value, scope)
        elif key in ("files", "exclude") and is_hook and value.text:
            self._read_hook(value)
        elif key in _KEYS_ARE_FILTERS:
            self._read_keys_as_filter(value)
        elif key in ("filters", "yaml.schemas") and value.entries:
            for _, entries in value.entries:
                self._read_filter(entries, scope, at_any_depth=True)
        elif is_list_of_scalars and (_FILTER_KEYS.fullmatch(key) or "labeler" in self._file.name):
            self._read_filter(value, scope, at_any_depth=not key.startswith("paths"))
        elif key == "path" and is_list_of_scalars and "*" in (value.text or ""):  # an artifact
            self._read_filter(value, scope, at_any_depth=False)
        elif value.text is not None:
            self._read_other(key, value, scope)
        else:
            self._read_node(value, scope)

    # Scripts

    def _read_script(self, node: ForeignNode, scope: _Scope) -> None:
        script = Spelling()
        for line in self._scalars(node):
            script += self._fill(line, scope) + Spelling.made("\n")
        environment = {}
        for name, value in scope.variables.items():
            environment[name] = Operand.of(value)
            if "${" in value.text:  # an expression that only the CI knows
                environment[name] = Operand.of(value.substitute(_SHELL_VARIABLE, _unknown))
        read_shell(self._reading, script, self._file.path, scope.start, environment)

    def _read_other(self, key: str, node: ForeignNode, scope: _Scope) -> None:
        """Read a value that is no script, such as the input of an action."""
        text = self._spell(node)
        if key in ("name", "label", "displayName", "body", "message", "text"):
            self._reading.messages.append((node.start, node.end))
        elif re.match(r"\s*(?:\S*/)?trailblaze \w", text.text):
            self._read_script(node, scope)
        elif _EXPRESSION.search(text.text):
            value = self._fill(text, scope).substitute(_SHELL_VARIABLE, _unknown)
            if " " not in value.text.strip():
                self._reading.use(Purpose.OTHER, [Operand.of(value)], scope.start)

    def _fill(self, text: Spelling, scope: _Scope) -> Spelling:
        """Return a text with the value of each expression, or with a shell variable for it."""

        def replace(match: re.Match[str], found: Spelling) -> Spelling:
            name = match[1] or match[2] or match[3] or ""
            if name.startswith("hashFiles("):
                globs = [
                    found[glob.start(1) : glob.end(1)] for glob in _QUOTED.finditer(found.text)
                ]
                self._reading.add(Purpose.FILTER, [select_listed(globs, ROOT, at_any_depth=False)])
            name = name.removeprefix("github.event.")
            if name == "github.workspace":
                return Spelling.made(ROOT, found.span)
            value = scope.expressions.get(name) or scope.variables.get(name.removeprefix("env."))
            if value is None:
                value = Spelling.made(f"${{{re.sub(r'[^A-Za-z]', '_', name)}_}}")
            return value.used_at(found.span)

        return text.substitute(_EXPRESSION, replace)

    # Variables and matrices

    def _enter(self, node: ForeignNode, scope: _Scope, combination: Expressions) -> _Scope:
        """Return the scope within a job or a step, for one combination of its matrix."""
        expressions = dict(scope.expressions)
        for name, text in combination.items():
            for prefix in ("matrix.", "parameters."):
                expressions[(prefix + name).rstrip(".")] = text
        scope = replace(scope, expressions=expressions)
        variables = dict(scope.variables)
        if not node.get("strategy", "matrix", "include"):  # GitLab's and Azure's are variables
            variables.update((name, value) for name, value in combination.items() if name.isupper())
        start = scope.start
        for key, value in node.entries:
            if key.text in _VARIABLE_KEYS:
                for table in (value, *value.items):
                    for name, text in self._table(table).items():
                        variables[name] = self._fill(text, replace(scope, variables=variables))
        directories = [node.get("defaults", "run", "working-directory")]
        directories += [node.get(key) for key in _DIRECTORY_KEYS]
        for directory in filter(None, directories):
            path = self._fill(self._spell(directory), scope).substitute(_SHELL_VARIABLE, _unknown)
            start = join_path(ROOT, path.text) if not path.text.startswith("~") else ROOT
        return _Scope(start, expressions, variables)

    def _combinations(self, job: ForeignNode) -> list[Expressions]:
        matrix = job.get("strategy", "matrix") or job.get("parallel", "matrix") or job.get("matrix")
        if matrix is None:
            return [{}]
        if matrix.items and matrix.items[0].text:  # Buildkite's single list
            return [{"": value} for value in self._scalars(matrix)]
        combinations: list[Expressions] = []
        for table in matrix.items or [matrix]:
            combinations += islice(self._product(table), MOST_ALTERNATIVES * 4)
        for row in (matrix.get("exclude") or ForeignNode(0, 0)).items:
            excluded = self._table(row)
            combinations = [each for each in combinations if not _agree(each, excluded)]
        base = list(combinations)
        for row in (matrix.get("include") or ForeignNode(0, 0)).items:
            included = self._table(row)
            extended = [n for n, each in enumerate(base) if each and _agree(each, included)]
            for number in extended:
                combinations[number] = {**combinations[number], **included}
            if not extended:
                combinations.append(included)
        return [each for each in combinations if each] or [{}]

    def _product(self, matrix: ForeignNode) -> Iterator[Expressions]:
        axes: list[list[Expressions]] = []
        for key, values in matrix.entries:
            if key.text in ("include", "exclude") or not key.text:
                continue
            if values.entries:  # Azure names each combination
                yield self._table(values)
                continue
            axis: list[Expressions] = []
            for value in values.items or [values]:
                fields = {f"{key.text}.{name}": text for name, text in self._table(value).items()}
                if value.text is not None and "${{" not in value.text:
                    fields[key.text] = self._spell(value)
                axis.append(fields)
            axes.append(axis)
        for choice in product(*axes):
            combination: dict[str, Spelling] = {}
            for chosen in choice:
                combination.update(chosen)
            yield combination

    def _inputs(self, root: ForeignNode) -> Expressions:
        """Return each input that has a default, as a shell variable with that default."""
        expressions = {}
        for trigger in ("workflow_dispatch", "workflow_call"):
            inputs = root.get("on", trigger, "inputs") or root.get("inputs")
            if inputs is None:
                continue
            for key, value in inputs.entries:
                default = value.get("default")
                if default and default.text:
                    text = Spelling.made("${input:-") + self._spell(default) + Spelling.made("}")
                    expressions[f"inputs.{key.text}"] = text
        return expressions

    def _table(self, node: ForeignNode) -> Expressions:
        table = {}
        for key, value in node.entries:
            if key.text and value.text is not None:
                table[key.text] = self._spell(value)
        return table

    # Filters

    def _read_filter(self, node: ForeignNode, scope: _Scope, at_any_depth: bool) -> None:
        """Read a list of globs. In a block of text, as `filters: |` is, a key starts a new list."""
        lists: list[list[Spelling]] = [[]]
        for scalar in self._scalars(node):
            words = [scalar]
            if "\n" in scalar.text.strip():
                words = scalar.words()
            for word in words:
                if word.text.endswith(":"):
                    lists.append([])
                elif word.text.startswith(("'", '"')):
                    lists[-1].append(word[1:-1])
                elif word.text != "-":
                    lists[-1].append(word[: len(word.text.rstrip())])
        start = scope.start if scope.start and not at_any_depth else ""
        for entries in lists:
            if any(looks_like_trail(entry.text) for entry in entries):
                self._read_globs_or_regexes(entries, start, at_any_depth)

    def _read_globs_or_regexes(
        self, entries: list[Spelling], start: str, at_any_depth: bool
    ) -> None:
        globs = [entry for entry in entries if "\\." not in entry.text]
        self._reading.add(Purpose.FILTER, [select_listed(globs, start, at_any_depth)])
        for entry in entries:
            if entry not in globs:
                self._reading.add(Purpose.FILTER, [Pattern(entry, "regex")])

    def _read_keys_as_filter(self, node: ForeignNode) -> None:
        for key, _ in node.entries:
            self._read_filter(key, _Scope(""), at_any_depth=True)

    def _read_hook(self, node: ForeignNode) -> None:
        """Read `files` or `exclude` of pre-commit, which is a regular expression."""
        regex = self._spell(node)
        regex = regex[len(regex) - len(regex.text.lstrip()) : len(regex.text.rstrip())]
        self._reading.add(Purpose.FILTER, [Pattern(regex, "regex")])

    # Text

    def _scalars(self, node: ForeignNode) -> list[Spelling]:
        return [self._spell(each) for each in (node, *node.items) if each.text is not None]

    def _spell(self, node: ForeignNode) -> Spelling:
        """Return a scalar's text. A block keeps its indentation, which a shell does not mind."""
        text = Spelling.written(self._file.text[node.start : node.end], node.start)
        anchor = re.match(r"(?:[&!]\S+\s+)+", text.text)
        if anchor:
            text = text[anchor.end() :]
        if node.style in ("|", ">"):
            text = text[text.text.find("\n") + 1 :]
        elif node.style:
            text = text[1:-1].substitute(_LINE_BREAK, _space)
            return text.unescaped(_ESCAPES[node.style])
        return text if node.style == "|" else text.substitute(_LINE_BREAK, _space)


def _space(match: re.Match[str], found: Spelling) -> Spelling:
    return Spelling.made(" ", found.span)


def _unknown(match: re.Match[str], found: Spelling) -> Spelling:
    """Return what stands for an expression outside a script: an input's default path, if any."""
    if match[1] and "/" in match[1]:
        return found[len("${input:-") : -1]
    return Spelling.of_variable("").used_at(found.span)


def _agree(combination: Expressions, row: Expressions) -> bool:
    """Return whether a row of `include` or `exclude` fits a combination of the matrix."""
    return all(combination[name].text == row[name].text for name in row if name in combination)
