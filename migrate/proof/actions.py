"""The two things that a device does: replay a tool call, or hand a prompt to the LLM."""

from __future__ import annotations

from typing import Any, NamedTuple

from migrate.source.data import sequence


class Call(NamedTuple):
    tool: str
    arguments: Any


class Prompt(NamedTuple):
    kind: str
    text: str
    max_retries: str


Action = Call | Prompt


def calls(tools: Any) -> list[Call]:
    """A list of tool calls, without the recorder's notes."""
    return [_call(item) for item in sequence(tools)]


def _call(item: Any) -> Call:
    if not isinstance(item, dict) or not item:
        return Call(str(item), None)
    tool = next(iter(item))
    arguments = item[tool]
    if arguments is None:
        arguments = {}
    elif isinstance(arguments, dict) and ("reason" in arguments or "reasoning" in arguments):
        arguments = dict(arguments)
        arguments.pop("reasoning", None)
        if tool.endswith("BySelector"):
            arguments.pop("reason", None)
    return Call(tool, arguments)
