"""Read what a script is made from: a keyed edge, or a `*.tool.yaml` with a `tools:` body."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from migrate.lineage import ALL
from migrate.model.keyed import KeyedFile, find_tool_key
from migrate.source import Node, entries_of, is_false, items_of, text_of

# Trailblaze allows spaces within the braces. The group is the parameter's name.
PARAMETER_TOKEN = re.compile(r"\{\{\s*params\.([^{}]*?)\s*\}\}")


class ToolParameter(NamedTuple):
    name: str
    type: str
    is_required: bool
    description: str
    default: Node | None
    node: Node

    @property
    def may_be_missing(self) -> bool:
        """Whether a call can leave it without a value, which drops what it stands for."""
        return not self.is_required and self.default is None


class BodyCall(NamedTuple):
    item: Node  # of the body's list
    tool: Node  # its first key, whose value is the arguments

    @property
    def name(self) -> str:
        return self.tool.key or ""


class ToolBody(NamedTuple):
    node: Node
    calls: list[BodyCall]


@dataclass(frozen=True, eq=False)
class ToolDefinition:
    """A tool in YAML. A tool file's one body is under `all`."""

    file: KeyedFile
    description: str
    parameters: dict[str, ToolParameter]
    bodies: dict[str, ToolBody]

    @property
    def id(self) -> str:
        return self.file.id

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def first_body_key(self) -> str:
        """The root key at which to report what concerns every body."""
        first = next(iter(self.bodies.values()))
        return first.node.key or ""

    @property
    def calls(self) -> list[BodyCall]:
        """The calls of all bodies."""
        calls = []
        for body in self.bodies.values():
            calls += body.calls
        return calls

    @property
    def is_hidden(self) -> bool:
        """Whether a flag keeps the tool from the LLM. `is_for_llm` is the flag's old name."""
        is_shown = self.read_flag("surface_to_llm")
        if is_shown is None:
            is_shown = self.read_flag("is_for_llm")
        return is_shown is False

    def read_flag(self, key: str) -> bool | None:
        """Return a flag such as `requires_host`, or None if the file does not set it."""
        node = find_tool_key(self.file, key)
        if node is None or not isinstance(node.data, str):
            return None
        return not is_false(node.data)


def read_definition(file: KeyedFile) -> ToolDefinition:
    """Read the tool that a file defines. Raises Refusal if a part has the wrong shape."""
    parameters = {}
    for item in items_of(find_tool_key(file, "parameters")):
        parameter = _read_parameter(item)
        parameters[parameter.name] = parameter
    nodes = file.bodies
    if file.flat:
        nodes = {ALL: file.flat[0]}
    bodies = {}
    for key, node in nodes.items():
        calls = [_read_call(item) for item in items_of(node)]
        bodies[key] = ToolBody(node, calls)
    description = text_of(find_tool_key(file, "description"))
    return ToolDefinition(file, description, parameters, bodies)


def find_parameter_tokens(value: Node) -> Iterator[str]:
    """Yield the name in each `{{params.NAME}}` of a value, at any depth."""
    if isinstance(value.data, str):
        yield from PARAMETER_TOKEN.findall(value.data)
    for child in value.children:
        yield from find_parameter_tokens(child)


def _read_parameter(item: Node) -> ToolParameter:
    entries_of(item)  # refuses what is no mapping
    name = text_of(item.get("name"))
    kind = text_of(item.get("type"))
    if not name or not kind:
        raise item.refusal("invalid-shape", "A parameter needs a `name` and a `type`. Add them.")
    # Trailblaze requires a parameter unless it says otherwise, even one that has a default.
    is_required = not is_false(text_of(item.get("required")))
    default = item.get("default")
    if is_required or default is None or default.data is None:
        default = None
    description = text_of(item.get("description"))
    return ToolParameter(name, kind.lower(), is_required, description, default, item)


def _read_call(item: Node) -> BodyCall:
    keys = entries_of(item)
    if not keys:
        raise item.refusal("invalid-shape", "This call is empty. Write `- toolName: {}`.")
    entries_of(keys[0])  # refuses arguments that are no mapping
    return BodyCall(item, keys[0])
