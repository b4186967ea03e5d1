"""A list of tool calls, and what it does when it is replayed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from migrate.source import (
    Edit,
    Node,
    Remarks,
    as_comment,
    entries_of,
    items_of,
    read_text,
)

Call = tuple[str, Any]  # a tool's name and its arguments


def note_keys(tool: str) -> tuple[str, ...]:
    """Return the names of the arguments that are only the recorder's notes.

    `reason` is a note only in the `...BySelector` tools. Elsewhere it may be a real argument.
    """
    if tool.endswith("BySelector"):
        return ("reasoning", "reason")
    return ("reasoning",)


def effect(name: str, arguments: Any) -> Call:
    """Return the call without the recorder's notes, so that calls that do the same are equal."""
    if arguments is None:
        return name, {}
    if isinstance(arguments, dict) and ("reason" in arguments or "reasoning" in arguments):
        arguments = arguments.copy()
        for key in note_keys(name):
            arguments.pop(key, None)
    return name, arguments


@dataclass(slots=True, eq=False)
class Recording:
    """The calls of the list `node`: all of them, or those in `part`.

    In a unified trailhead, `node` is no list but the one call itself, or `{}`.
    """

    node: Node
    calls: list[Call]  # without the recorder's notes
    part: slice | None = None

    @classmethod
    def read(cls, node: Node) -> Recording:
        """Read a list of calls. Raises Refusal if it is something else."""
        if not isinstance(node.data, list):
            items_of(node)  # refuses all but an empty value
        calls = []
        for index, call in enumerate(node.data or ()):
            if not isinstance(call, dict) or not call:
                cause = "A tool call is a mapping with one key. Write `- toolName: {}`."
                raise node.children[index].refusal("invalid-shape", cause)
            name = next(iter(call))
            calls.append(effect(name, call[name]))
        return cls(node, calls)

    @classmethod
    def read_single(cls, node: Node) -> Recording:
        """Read the body of a unified trailhead. Raises Refusal if it is no mapping."""
        keys = entries_of(node)
        if not keys:
            return cls(node, [])
        return cls(node, [effect(keys[0].key or "", keys[0].data)])

    @classmethod
    def written(cls, path: str, text: str) -> Recording:
        """Read calls that the source spells in some other way, from the text of their list."""
        return cls.read(read_text(path, text + "\n").root)

    @property
    def names(self) -> tuple[str, ...]:
        """The tool of each call."""
        return tuple(name for name, _ in self.calls)

    @property
    def items(self) -> list[Node]:
        """For each call, the node whose first key is the tool's name."""
        if not self.calls:
            return []
        if isinstance(self.node.data, dict):
            return [self.node]
        return self.node.children[self.part or slice(None)]

    @property
    def data(self) -> list[Any]:
        """The calls as they are written, with the recorder's notes."""
        if not self.calls:
            return []
        if isinstance(self.node.data, dict):
            return [self.node.data]
        written: list[Any] = self.node.data
        return written[self.part or slice(None)]

    def cut(self, part: slice) -> Recording:
        """Return a part of a whole recording."""
        return Recording(self.node, self.calls[part], part)

    @property
    def closing(self) -> Remarks:
        """The comments after the list's last call, if this part reaches to there."""
        if self.part is None or self.part.stop is None:
            return self.node.closing
        return ()

    @property
    def comments(self) -> Remarks:
        """Every comment that `text` has."""
        file_has_comments = bool(self.node.source.starts)
        if not file_has_comments or not self.calls:
            return ()
        comments: list[str] = []
        for item in self.items:
            comments += item.above
            comments += item.comments
        return (*comments, *self.closing)

    def text(self) -> str:
        """Return the calls as a YAML list, with their comments."""
        if self.part is not None:
            blocks = [item.block() for item in self.items]
            return "\n".join((*blocks, *self.closing))
        if self.closing:
            return self.node.inner().rstrip("\n")
        return self.node.inner()

    def as_single(self, edits: Sequence[Edit]) -> str:
        """Return the only call as a mapping, for a trailhead.

        A trailhead allows no key beside the tool's name, so further keys become comments.
        """
        item = self.items[0]
        call, *further = item.children
        lines = [*item.opening, call.block(edits=edits)]
        for key in further:
            lines += [*key.above, *as_comment(key.text())]
        return "\n".join((*lines, *item.closing))
