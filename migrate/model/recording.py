"""A list of tool calls, and what it does when it is replayed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from migrate.model import shape
from migrate.source import Edit, Node, Remarks, as_comment, read_text

Call = tuple[str, Any]  # a tool's name and its arguments


def note_keys(tool: str) -> tuple[str, ...]:
    """The arguments that are the recorder's notes. Elsewhere `reason` may be a real argument."""
    return ("reasoning", "reason") if tool.endswith("BySelector") else ("reasoning",)


@dataclass(slots=True, eq=False)
class Recording:
    """The calls of the list `node`: all of them, or those in `part`."""

    node: Node
    calls: list[Call]  # without the recorder's notes
    part: slice | None = None

    @classmethod
    def read(cls, node: Node) -> Recording:
        if not isinstance(node.data, list):
            shape.items(node)
        calls = []
        for index, call in enumerate(node.data or ()):
            if not isinstance(call, dict) or not call:
                cause = "A tool call is a mapping with one key. Write `- toolName: {}`."
                raise node.children[index].refusal("invalid-shape", cause)
            calls.append(effect(*next(iter(call.items()))))
        return cls(node, calls)

    @classmethod
    def written(cls, path: str, text: str) -> Recording:
        """Calls that the source spells in some other way, from the text of their list."""
        return cls.read(read_text(path, text + "\n").root)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.calls)

    @property
    def items(self) -> list[Node]:
        return self.node.children[self.part or slice(None)] if self.calls else []

    @property
    def data(self) -> list[Any]:
        """The calls as they are written."""
        return (self.node.data or [])[self.part or slice(None)] if self.calls else []

    def cut(self, part: slice) -> Recording:
        return Recording(self.node, self.calls[part], part)

    @property
    def closing(self) -> Remarks:
        return self.node.closing if self.part is None or self.part.stop is None else ()

    @property
    def comments(self) -> Remarks:
        """Every comment of `text`."""
        if not self.node.source.starts or not self.calls:
            return ()
        inside = (line for item in self.items for line in (*item.above, *item.comments))
        return (*inside, *self.closing)

    def text(self) -> str:
        """The calls as a list, with their comments."""
        if self.part is None:
            return self.node.inner().rstrip("\n") if self.closing else self.node.inner()
        return "\n".join((*(item.block() for item in self.items), *self.closing))

    def as_single(self, edits: Sequence[Edit]) -> str:
        """The only call as a mapping. A trailhead allows no further key, so those are comments."""
        item = self.items[0]
        call, *further = item.children
        lines = [*item.opening, call.block(edits=edits)]
        for key in further:
            lines += [*key.above, *as_comment(key.text())]
        return "\n".join((*lines, *item.closing))

    def notes(self) -> list[Node]:
        return [note for item in self.items for note in self.notes_of(item)]

    @staticmethod
    def notes_of(item: Node) -> list[Node]:
        """What a call holds that changes nothing: recorder's notes and further keys."""
        call, *further = item.children
        keys = note_keys(call.key or "")
        return [argument for argument in call.children if argument.key in keys] + further


def effect(name: str, arguments: Any) -> Call:
    """The call without the recorder's notes."""
    if isinstance(arguments, dict) and ("reason" in arguments or "reasoning" in arguments):
        arguments = arguments.copy()
        for key in note_keys(name):
            arguments.pop(key, None)
    return name, {} if arguments is None else arguments
