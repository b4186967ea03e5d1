"""The two things that a device does: replay a tool call, or hand a prompt to the LLM."""

from __future__ import annotations

from typing import Any, NamedTuple

from migrate.source.data import sequence


class Call(NamedTuple):
    """A tool call that a device replays."""

    tool: str
    arguments: Any


class Prompt(NamedTuple):
    """A step as the LLM gets it."""

    kind: str  # `step` or `verify`
    text: str
    max_retries: str


Action = Call | Prompt


def calls(tools: Any) -> list[Call]:
    """Return a list of tool calls without the recorder's notes, which change no run."""
    return [_read_call(item) for item in sequence(tools)]


def _read_call(item: Any) -> Call:
    if not isinstance(item, dict) or not item:
        return Call(str(item), None)
    tool = next(iter(item))
    arguments = item[tool]
    if arguments is None:
        arguments = {}
    elif isinstance(arguments, dict) and ("reason" in arguments or "reasoning" in arguments):
        arguments = dict(arguments)
        arguments.pop("reasoning", None)
        if tool.endswith("BySelector"):  # for any other tool, `reason` may be a real argument
            arguments.pop("reason", None)
    return Call(tool, arguments)
