"""Turn the arguments of a call in YAML into those of a script's call.

Trailblaze reads YAML's scalars as text, and a script's arguments as JSON. So a value becomes a
number or a boolean only where the tool takes one, and `text: 007` stays "007".
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from migrate.conversion import Options
from migrate.edge_scripts.definition import PARAMETER_TOKEN, BodyCall, ToolParameter
from migrate.edge_scripts.typescript import ArrayLiteral, Expression, ObjectLiteral, quote
from migrate.releases import NEWEST, list_judging_releases
from migrate.releases.tools import NOTE, load_script_rules, load_vocabulary, parse_signature
from migrate.source import Node

# The type of what no catalogue describes, such as an argument of the repository's own tool.
_AS_WRITTEN = "as written"
_TYPE_BY_PARAMETER_TYPE = {"string": "text", "integer": "int", "number": "int", "boolean": "bool"}
# The numbers that JavaScript prints just as they are written here: not 007, 1.50 or 1e3.
_EXACT_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}|-?(0|[1-9][0-9]{0,8})\.[0-9]{0,5}[1-9]")


class ScriptArguments(NamedTuple):
    value: ObjectLiteral
    left_out: list[Node]  # those that the tool ignored in YAML, and would reject from a script


class ArgumentWriter:
    """Spells the values of one script. `variables` has the script's name for each parameter."""

    def __init__(
        self,
        parameters: Mapping[str, ToolParameter],
        variables: Mapping[str, str],
        options: Options,
    ) -> None:
        self._parameters = parameters
        self._variables = variables
        self._options = options
        self.used: set[str] = set()  # the parameters that the values so far refer to

    def spell_call(self, call: BodyCall) -> ScriptArguments:
        """Return the object that a script passes to the tool, and the arguments that it omits."""
        types = self._find_types(call)
        entries = {}
        left_out = []
        for argument in call.tool.children:
            name = argument.key or ""
            is_taken = name != NOTE  # an unknown tool gets every argument but the LLM's note
            if types is not None:
                is_taken = name in types
            if not is_taken:
                left_out.append(argument)
            elif types is None:
                entries[name] = self._spell(argument, _AS_WRITTEN)
            elif call.name == "mobile_maestro" and isinstance(argument.data, list):
                entries[name] = self._spell_maestro_commands(argument)
            else:
                entries[name] = self._spell(argument, types[name])
        return ScriptArguments(ObjectLiteral(entries), left_out)

    def spell_default(self, parameter: ToolParameter) -> Expression:
        """Return a parameter's default, in which a token is only text."""
        assert parameter.default is not None
        kind = _TYPE_BY_PARAMETER_TYPE.get(parameter.type, _AS_WRITTEN)
        return self._spell(parameter.default, kind, fills_tokens=False)

    def _find_types(self, call: BodyCall) -> dict[str, str] | None:
        """Return the type of each argument that the tool takes, or None if they are not known."""
        types: dict[str, str] = {}
        is_known = False
        for release in list_judging_releases(self._options.runs_on):
            known = load_vocabulary(release.name)
            arguments = parse_signature(known.tools.get(call.name, "*"))
            if arguments is None:
                continue
            is_known = True
            types.update(arguments.types)
            # Such an argument is not ignored: it fails, and dropping it would weaken a check.
            removal = known.removed.get(call.name)
            if removal is not None and removal.argument:
                types[removal.argument] = "text"
        if call.name in load_script_rules().taking_reasoning:
            types[NOTE] = "text"
        has_other_arguments = any(argument.key not in types for argument in call.tool.children)
        # The repository's own tools are looked up last, since that reads its files.
        if not is_known or (has_other_arguments and call.name in self._options.own_tools):
            return None
        return types

    def _spell_maestro_commands(self, commands: Node) -> Expression:
        """Write a bare `back` as `{ back: {} }`, which is what Trailblaze makes of it in YAML."""
        items: list[Expression] = []
        for command in commands.children:
            if isinstance(command.data, str) and not PARAMETER_TOKEN.search(command.data):
                items.append(ObjectLiteral({command.data: ObjectLiteral()}))
            else:
                items.append(self._spell(command, "any"))
        return self._make_array(commands, items)

    def _spell(self, node: Node, kind: str, *, fills_tokens: bool = True) -> Expression:
        """Return the code for a value of the type `kind`, as `tools.toml` names types."""
        if node.data is None:
            return "null"
        if isinstance(node.data, str):
            if fills_tokens and PARAMETER_TOKEN.search(node.data):
                return self._fill_tokens(node.data)
            return _spell_scalar(node, kind)
        values = []
        for child in node.children:
            inner_kind = _find_inner_type(kind, child)
            values.append(self._spell(child, inner_kind, fills_tokens=fills_tokens))
        if isinstance(node.data, dict):
            return ObjectLiteral(dict(zip(node.data, values, strict=True)))
        if fills_tokens:
            return self._make_array(node, values)
        return ArrayLiteral(values)

    def _make_array(self, node: Node, items: list[Expression]) -> ArrayLiteral:
        """Return a list that drops a missing parameter, which JSON would turn into `null`."""
        for item in node.data:
            if not isinstance(item, str):
                continue
            token = PARAMETER_TOKEN.fullmatch(item)
            if token and self._parameters[token[1]].may_be_missing:
                return ArrayLiteral(items, ".filter((item) => item !== undefined)")
        return ArrayLiteral(items)

    def _fill_tokens(self, text: str) -> str:
        """Return a text with its parameters. A template literal would also fill in `${memory}`."""
        pieces = PARAMETER_TOKEN.split(text)  # text and names by turns
        self.used.update(pieces[1::2])
        if PARAMETER_TOKEN.fullmatch(text):
            return self._variables[pieces[1]]
        terms = []
        for index, piece in enumerate(pieces):
            is_name = index % 2 == 1
            if is_name:
                terms.append(self._spell_as_text(self._parameters[piece]))
            elif piece:
                terms.append(quote(piece))
        return " + ".join(terms)

    def _spell_as_text(self, parameter: ToolParameter) -> str:
        """Return the code for a parameter within a text. A missing one is empty there."""
        value = self._variables[parameter.name]
        is_collection = parameter.type in ("array", "object")
        if is_collection:
            value = f"JSON.stringify({value})"
        if parameter.may_be_missing:
            return f'String({value} ?? "")'
        if is_collection:
            return value
        return f"String({value})"


def _spell_scalar(node: Node, kind: str) -> str:
    """Return a boolean or a number where the tool takes one, and otherwise a string."""
    text = str(node.data)
    is_plain = node.value_text() == text
    if kind == "bool" and text.lower() in ("true", "false"):
        return text.lower()
    if kind in ("any", "map", _AS_WRITTEN) and is_plain and text in ("true", "false"):
        return text
    # Maestro reads a number from text wherever it wants one, so within `any` text is always right.
    takes_number = kind == "int" or (kind == _AS_WRITTEN and is_plain)
    if takes_number and _EXACT_NUMBER.fullmatch(text):
        return text
    return quote(text)


def _find_inner_type(kind: str, child: Node) -> str:
    """Return the type of a list's item or a mapping's value."""
    if kind.startswith("["):
        return kind[1:-1]  # a list's type is that of its items in brackets, as in `[text]`
    shapes = load_vocabulary(NEWEST.name).shapes
    fields = parse_signature(shapes.get(kind, "*"))
    if fields is None:
        return kind
    return fields.types.get(child.key or "", "any")
