"""Reads configuration: workflows of any CI, hooks, `package.json`, manifests and ignore files.

No CI's schema is known here. A key's name says whether its value is a script or a filter.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product

from migrate.conversion import MANIFESTS
from migrate.references.files import SearchedFile, Span
from migrate.references.patterns import (
    AnyOf,
    Pattern,
    Selector,
    combine,
    join_path,
    spell_from_root,
)
from migrate.references.readers.shell import read_shell
from migrate.references.spelling import ROOT, UNKNOWN, Spelling
from migrate.references.uses import (
    Operand,
    Purpose,
    Reading,
    ScriptTooComplex,
    looks_like_trail,
    may_name_trail,
)
from migrate.source.foreign import ForeignNode, read_foreign

Expressions = Mapping[str, Spelling]  # by the name in an expression, such as `matrix.device`

_SCRIPT_KEYS = (
    "run", "script", "before_script", "after_script", "command", "commands", "cmd", "cmds",
    "content", "entry", "bash", "sh", "inlineScript",
)  # fmt: skip
_MESSAGE_KEYS = ("name", "label", "displayName", "body", "message", "text")
_VARIABLE_KEYS = ("env", "variables", "environment", "vars", "envs")
_DIRECTORY_KEYS = ("working-directory", "working_directory", "workingDirectory")
# Keys whose value is a list of globs, such as GitHub's `paths-ignore`, GitLab's `changes` and the
# labeler's `any-glob-to-any-file`.
_FILTER_KEYS = re.compile(
    r"(?i)paths(?:.ignore)?|changes|filters?|glob|.*globs?-to-.*|files?_?(?:match|ignore)?|sources"
    r"|(?:in|ex)clude\w*|ignore\w*|artifact_paths|if_changed|path_filters"
)
# Mappings whose keys are globs, as in `"lint-staged": {"*.trail.yaml": "yamllint"}`.
_KEYS_ARE_FILTERS = ("lint-staged", "files.associations", "files.exclude", "search.exclude")
# GitHub's `${{ x }}`, CircleCI's `<< x >>`, and the `{{.X}}` of Task and Buildkite.
_EXPRESSION = re.compile(r"\$\{\{ *(.*?) *\}\}|<< *([\w.-]+) *>>|\{\{ *\.?([\w.]+) *\}\}")
# By the quote of a YAML scalar.
_ESCAPES = {'"': {'\\"': '"', "\\\\": "\\", "\\n": "\n", "\\/": "/"}, "'": {"''": "'"}}
# What `_fill` writes for an expression whose value is not known, and for an input with a default.
_SHELL_VARIABLE = re.compile(r"\$\{\w+\}|\$\{input:-([^}]*)\}")
_INPUT_OPENING = "${input:-"
_SINGLE_QUOTED = re.compile(r"'([^']*)'")
_LINE_BREAK = re.compile(r"\r?\n[ \t]*(?=\S)")
_FILTER_LINE = re.compile(r"(?m)^[ \t]*((?:\\ |\S)+)(.*)")  # a pattern, and perhaps its owners
_FILE_ENDING = re.compile(r"\.\w|\*\Z|[})]\Z")  # an extension, or the end of a glob
_MAX_NODES = 200_000  # aliases can make a small file endless
_MAX_COMBINATIONS = 256  # GitHub's limit for a matrix


@dataclass(frozen=True)
class _Scope:
    """What a job or a step gets from those that it is in."""

    start: str  # the working directory
    expressions: Expressions = field(default_factory=dict)
    variables: Expressions = field(default_factory=dict)  # of the environment


def read_config(file: SearchedFile, reading: Reading) -> None:
    """Record the uses of a YAML or JSON file."""
    root = read_foreign(file.text.replace("\t", " "))  # JSON may be indented with tabs, unlike YAML
    if root:
        _ConfigReader(file, reading).read(root)


class _ConfigReader:
    def __init__(self, file: SearchedFile, reading: Reading) -> None:
        self._file = file
        self._reading = reading
        self._nodes_read = 0

    def read(self, root: ForeignNode) -> None:
        """Read a whole file. Its name says where its paths start."""
        file = self._file
        home = spell_from_root(file.directory)
        if file.name in MANIFESTS:
            for _, value in root.entries:
                entries = [Operand.from_spelling(entry) for entry in self._spell_scalars(value)]
                self._reading.use_operands(Purpose.MATCH, entries, home)
        elif file.name.startswith(".lintstagedrc"):
            self._read_keys_as_filter(root)
        else:
            start = ""
            if file.name == "package.json":
                start = home
            elif file.path.startswith(".github/"):
                start = ROOT
            self._read_node(root, _Scope(start, self._read_inputs(root)))

    def _read_node(self, node: ForeignNode, scope: _Scope) -> None:
        """Read all that is below a node. A job is read once for each combination of its matrix."""
        self._nodes_read += 1
        if self._nodes_read > _MAX_NODES:
            raise ScriptTooComplex
        for item in node.items:
            self._read_node(item, scope)
        if node.entries:
            for combination in self._list_combinations(node):
                inner = self._enter(node, scope, combination)
                for key, value in node.entries:
                    self._read_entry(key.text or "", value, inner)

    def _read_entry(self, key: str, value: ForeignNode, scope: _Scope) -> None:
        """Read the value of one key as a script, a filter or a plain value, by the key's name."""
        is_list_of_scalars = not value.entries and not any(item.entries for item in value.items)
        is_hook = self._file.name.startswith(".pre-commit")
        if key in ("matrix", *_VARIABLE_KEYS):
            return  # their values are followed where they are used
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
            self._read_plain_value(key, value, scope)
        else:
            self._read_node(value, scope)

    # Scripts

    def _read_script(self, node: ForeignNode, scope: _Scope) -> None:
        """Read a scalar, or a list of commands, as one shell script."""
        script = Spelling()
        for line in self._spell_scalars(node):
            script += self._fill(line, scope) + Spelling.from_text("\n")
        environment = {}
        for name, value in scope.variables.items():
            environment[name] = Operand.from_spelling(value)
            if "${" in value.text:  # an expression that only the CI knows
                environment[name] = Operand.from_spelling(_resolve_unknowns(value))
        read_shell(self._reading, script, self._file.path, scope.start, environment)

    def _read_plain_value(self, key: str, node: ForeignNode, scope: _Scope) -> None:
        """Read a value that is no script, such as the input of an action."""
        text = self._spell(node)
        if key in _MESSAGE_KEYS:
            self._reading.messages.append(Span(node.start, node.end))
        elif re.match(r"\s*(?:\S*/)?trailblaze \w", text.text):
            self._read_script(node, scope)
        elif _EXPRESSION.search(text.text):
            value = _resolve_unknowns(self._fill(text, scope))
            if " " not in value.text.strip():
                path = Operand.from_spelling(value)
                self._reading.use_operands(Purpose.OTHER, [path], scope.start)

    def _fill(self, text: Spelling, scope: _Scope) -> Spelling:
        """Return a text with the value of each expression, or with a shell variable for it."""

        def replace(match: re.Match[str], found: Spelling) -> Spelling:
            name = match[1] or match[2] or match[3] or ""
            if name.startswith("hashFiles("):
                self._read_hashed_files(found)
            name = name.removeprefix("github.event.")
            if name == "github.workspace":
                return Spelling.from_text(ROOT, found.span)
            value = scope.expressions.get(name) or scope.variables.get(name.removeprefix("env."))
            if value is None:
                # The last underscore keeps it apart from the script's own variables.
                shell_name = re.sub(r"[^A-Za-z]", "_", name) + "_"
                value = Spelling.from_text("${" + shell_name + "}")
            return value.place_at(found.span)

        return text.substitute(_EXPRESSION, replace)

    # Variables and matrices

    def _enter(self, node: ForeignNode, scope: _Scope, combination: Expressions) -> _Scope:
        """Return the scope within a job or a step, for one combination of its matrix."""
        expressions = dict(scope.expressions)
        for name, text in combination.items():
            # CircleCI calls them parameters. The one value of Buildkite's list is just `matrix`.
            for prefix in ("matrix.", "parameters."):
                expressions[(prefix + name).rstrip(".")] = text
        scope = replace(scope, expressions=expressions)
        variables = self._find_variables(node, scope, combination)
        return _Scope(self._find_start(node, scope), expressions, variables)

    def _find_variables(
        self, node: ForeignNode, scope: _Scope, combination: Expressions
    ) -> Expressions:
        """Return the environment within a job or a step."""
        variables = dict(scope.variables)
        # GitLab and Azure put a matrix's values in the environment. Only GitHub has `include`.
        if not node.get("strategy", "matrix", "include"):
            for name, text in combination.items():
                if name.isupper():
                    variables[name] = text
        for key, value in node.entries:
            if key.text in _VARIABLE_KEYS:
                for table in (value, *value.items):  # Bitrise has a list of mappings
                    for name, text in self._spell_table(table).items():
                        variables[name] = self._fill(text, replace(scope, variables=variables))
        return variables

    def _find_start(self, node: ForeignNode, scope: _Scope) -> str:
        """Return the working directory within a job or a step."""
        start = scope.start
        directories = [node.get("defaults", "run", "working-directory")]
        directories += map(node.get, _DIRECTORY_KEYS)
        for directory in filter(None, directories):
            path = _resolve_unknowns(self._fill(self._spell(directory), scope))
            is_checkout = path.text.startswith("~")  # as CircleCI's ~/project is
            start = ROOT if is_checkout else join_path(ROOT, path.text)
        return start

    def _list_combinations(self, job: ForeignNode) -> list[Expressions]:
        """Return each combination of a job's matrix, or one empty one if it has none."""
        matrix = job.get("strategy", "matrix") or job.get("parallel", "matrix") or job.get("matrix")
        if matrix is None:
            return [{}]
        if matrix.items and matrix.items[0].text:  # Buildkite's single list
            return [{"": value} for value in self._spell_scalars(matrix)]
        combinations: list[Expressions] = []
        for table in matrix.items or [matrix]:  # GitLab has a list of matrices
            combinations += islice(self._multiply_axes(table), _MAX_COMBINATIONS)
        for row in self._list_rows(matrix, "exclude"):
            combinations = [each for each in combinations if not _fits(each, row)]
        combinations = _add_included(combinations, self._list_rows(matrix, "include"))
        return list(filter(None, combinations)) or [{}]

    def _list_rows(self, matrix: ForeignNode, key: str) -> list[Expressions]:
        """Return the rows of a matrix's `include` or `exclude`."""
        rows = matrix.get(key)
        if rows is None:
            return []
        return list(map(self._spell_table, rows.items))

    def _multiply_axes(self, matrix: ForeignNode) -> Iterator[Expressions]:
        """Yield each way to choose one value for every key of a matrix."""
        axes: list[list[Expressions]] = []
        for key, values in matrix.entries:
            if key.text in ("include", "exclude") or not key.text:
                continue
            if values.entries:  # Azure names each combination
                yield self._spell_table(values)
                continue
            axis: list[Expressions] = []
            for value in values.items or [values]:
                fields = {}
                for name, text in self._spell_table(value).items():  # as in `matrix.phone.id`
                    fields[f"{key.text}.{name}"] = text
                if value.text is not None and "${{" not in value.text:
                    fields[key.text] = self._spell(value)
                axis.append(fields)
            axes.append(axis)
        for choice in product(*axes):
            combination: dict[str, Spelling] = {}
            for chosen in choice:
                combination.update(chosen)
            yield combination

    def _read_inputs(self, root: ForeignNode) -> Expressions:
        """Return each input that has a default, as a shell variable with that default."""
        expressions = {}
        for trigger in ("workflow_dispatch", "workflow_call"):
            inputs = root.get("on", trigger, "inputs") or root.get("inputs")
            if inputs is None:
                continue
            for key, value in inputs.entries:
                default = value.get("default")
                if default and default.text:
                    opening, closing = Spelling.from_text(_INPUT_OPENING), Spelling.from_text("}")
                    expressions[f"inputs.{key.text}"] = opening + self._spell(default) + closing
        return expressions

    def _spell_table(self, node: ForeignNode) -> Expressions:
        """Return the scalar values of a mapping, by their keys."""
        table = {}
        for key, value in node.entries:
            if key.text and value.text is not None:
                table[key.text] = self._spell(value)
        return table

    # Filters

    def _read_filter(self, node: ForeignNode, scope: _Scope, at_any_depth: bool) -> None:
        """Read a list of globs. In a block of text, as `filters: |` is, a key starts a new list."""
        lists: list[list[Spelling]] = [[]]
        for scalar in self._spell_scalars(node):
            words = [scalar]
            if "\n" in scalar.text.strip():
                words = scalar.split_words()
            for word in words:
                if word.text.endswith(":"):
                    lists.append([])
                elif word.text.startswith(("'", '"')):
                    lists[-1].append(word[1:-1])
                elif word.text != "-":
                    lists[-1].append(word.rstrip())
        start = "" if at_any_depth else scope.start
        for entries in lists:
            if any(looks_like_trail(entry.text) for entry in entries):
                self._read_globs_or_regexes(entries, start, at_any_depth)

    def _read_globs_or_regexes(
        self, entries: list[Spelling], start: str, at_any_depth: bool
    ) -> None:
        """Record a filter. An entry with an escaped dot is taken for a regular expression."""
        globs = [entry for entry in entries if "\\." not in entry.text]
        self._reading.add_use(Purpose.FILTER, [_combine_globs(globs, start, at_any_depth)])
        for entry in entries:
            if entry not in globs:
                self._reading.add_use(Purpose.FILTER, [Pattern(entry, "regex")])

    def _read_keys_as_filter(self, node: ForeignNode) -> None:
        for key, _ in node.entries:
            self._read_filter(key, _Scope(""), at_any_depth=True)

    def _read_hashed_files(self, call: Spelling) -> None:
        """Read the globs of GitHub's `hashFiles('a', 'b')`."""
        globs = []
        for string in _SINGLE_QUOTED.finditer(call.text):
            globs.append(call[string.start(1) : string.end(1)])
        self._reading.add_use(Purpose.FILTER, [_combine_globs(globs, ROOT, at_any_depth=False)])

    def _read_hook(self, node: ForeignNode) -> None:
        """Read `files` or `exclude` of pre-commit, which is a regular expression."""
        regex = self._spell(node).lstrip().rstrip()
        self._reading.add_use(Purpose.FILTER, [Pattern(regex, "regex")])

    # Text

    def _spell_scalars(self, node: ForeignNode) -> list[Spelling]:
        """Return a scalar, or the scalars of a list."""
        return [self._spell(each) for each in (node, *node.items) if each.text is not None]

    def _spell(self, node: ForeignNode) -> Spelling:
        """Return a scalar's text. A block keeps its indentation, which a shell does not mind."""
        text = Spelling.from_file(self._file.text[node.start : node.end], node.start)
        anchor = re.match(r"(?:[&!]\S+\s+)+", text.text)  # or a tag, as in `&paths !!str PATH`
        if anchor:
            text = text[anchor.end() :]
        if node.style in ("|", ">"):
            text = text[text.text.find("\n") + 1 :]
        if node.style == "|":
            return text
        if node.style in _ESCAPES:
            return _fold_lines(text[1:-1]).unescape(_ESCAPES[node.style])
        return _fold_lines(text)


def _fold_lines(text: Spelling) -> Spelling:
    return text.substitute(_LINE_BREAK, lambda match, found: Spelling.from_text(" ", found.span))


def _resolve_unknowns(text: Spelling) -> Spelling:
    """Return a filled text that no shell reads: an input is its default path, or else unknown."""

    def resolve(match: re.Match[str], found: Spelling) -> Spelling:
        default = match[1]
        if default and "/" in default:
            return found[len(_INPUT_OPENING) : -1]
        return Spelling.from_text(UNKNOWN, found.span)

    return text.substitute(_SHELL_VARIABLE, resolve)


def _add_included(combinations: list[Expressions], rows: list[Expressions]) -> list[Expressions]:
    """Apply GitHub's `include`: a row extends each combination that it fits, or is a new one."""
    extended = list(combinations)
    for row in rows:
        is_new = True
        for index, combination in enumerate(combinations):
            if combination and _fits(combination, row):
                extended[index] = {**extended[index], **row}
                is_new = False
        if is_new:
            extended.append(row)
    return extended


def _fits(combination: Expressions, row: Expressions) -> bool:
    """Return whether a row of `include` or `exclude` agrees with a combination of the matrix."""
    shared = row.keys() & combination.keys()
    return all(combination[name].text == row[name].text for name in shared)


def read_filter_file(file: SearchedFile, reading: Reading) -> None:
    """Record the filters of a file with a pattern on each line, such as CODEOWNERS."""
    home = spell_from_root(file.directory)
    if file.name == "CODEOWNERS":
        home = ROOT  # even if it lies in .github
    # Only entries with the same owners select files together.
    groups: dict[tuple[str, ...], list[Spelling]] = defaultdict(list)
    for entry in _FILTER_LINE.finditer(file.code):
        pattern = Spelling.from_file(entry[1], entry.start(1)).unescape({"\\ ": " "})
        if file.name == ".editorconfig":
            pattern = pattern[1:-1]  # a section, such as [*.trail.yaml]
        elif file.name == ".gitleaksignore":
            if re.match(r"[\da-f]{40}:", pattern.text):  # a secret in an old commit
                reading.settled.append(Span(*entry.span()))
            continue
        if may_name_trail(pattern.text) or file.name.endswith("ignore"):
            owners = tuple(sorted(entry[2].split()))
            groups[owners].append(pattern)
    for patterns in groups.values():
        reading.add_use(Purpose.FILTER, [_combine_globs(patterns, home, at_any_depth=True)])


def _combine_globs(entries: Sequence[Spelling], start: str, at_any_depth: bool) -> Selector:
    """Return what a list of globs selects, in which one with `!` leaves files out.

    With `at_any_depth`, as in an ignore file, a name without a slash is that of any file.
    """
    included: list[Selector] = []
    excluded: list[Selector] = []
    for entry in entries:
        group = included
        if entry.text.startswith("!"):
            group, entry = excluded, entry[1:]
        if entry.text.startswith("/"):
            entry = entry[1:]
        elif at_any_depth and "/" not in entry.text.rstrip("/"):
            entry = Spelling.from_text("**/") + entry
        is_directory = not _FILE_ENDING.search(entry.text.rpartition("/")[2])
        if is_directory:
            entry = Spelling.from_text(f"{entry.text.rstrip('/')}/**")
        group.append(Pattern(entry, start=start))
    if not included:
        return AnyOf(tuple(excluded))
    return combine(included, excluded)
