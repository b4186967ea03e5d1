"""A list of tool calls, and what it does when it is replayed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from migrate.model import shape
from migrate.source import Edit, Node, Remarks, as_comment, read_text

RENAMED_TOOLS = {"maestro": "mobile_maestro"}
REMOVED_TOOLS = {"android_grantPermission": "android_grantPermissions"}

Call = tuple[str, Any]  # a tool's name and its arguments


def note_keys(tool: str) -> tuple[str, ...]:
    """The arguments that are the recorder's notes. Elsewhere `reason` may be a real argument."""
    return ("reasoning", "reason") if tool.endswith("BySelector") else ("reasoning",)


@dataclass(slots=True, eq=False)
class Recording:
    """The calls of the list `node`: all of them, or those in `part`."""

    node: Node
    calls: list[Call]  # under today's names, and without the recorder's notes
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
        return self.node.children[self.part or slice(None)]

    def cut(self, part: slice) -> Recording:
        return Recording(self.node, self.calls[part], part)

    @property
    def closing(self) -> Remarks:
        return self.node.closing if self.part is None or self.part.stop is None else ()

    @property
    def comments(self) -> Remarks:
        """Every comment of `text`."""
        if not self.node.source.starts:
            return ()
        inside = (line for item in self.items for line in (*item.above, *item.comments))
        return (*inside, *self.closing)

    def text(self) -> str:
        """The calls as a list, with their comments."""
        if self.part is None:
            return self.node.inner(self._renames())
        return "\n".join(
            (*(item.block(edits=self._renames()) for item in self.items), *self.closing)
        )

    def single_text(self) -> str:
        """The only call as a mapping. A trailhead allows no further key, so those are comments."""
        item = self.items[0]
        call, *further = item.children
        lines = [*item.above, *item.opening, call.block(edits=self._renames())]
        for key in further:
            lines += [*key.above, *as_comment(key.text())]
        return "\n".join((*lines, *item.closing, *self.closing))

    def notes(self) -> list[Node]:
        """What the calls hold that changes nothing: recorder's notes and further keys."""
        found = []
        for item in self.items:
            call, *further = item.children
            keys = note_keys(call.key or "")
            found += [arg for arg in call.children if arg.key in keys] + further
        return found

    def retired(self) -> list[Node]:
        """The calls of tools that Trailblaze no longer has."""
        names = (next(iter(call)) for call in self.node.data or ())
        return [
            self.node.children[index].children[0]
            for index, name in enumerate(names)
            if name in RENAMED_TOOLS or name in REMOVED_TOOLS
        ]

    def _renames(self) -> list[Edit]:
        retired = self.retired()
        return [
            call.renamed(RENAMED_TOOLS[call.key]) for call in retired if call.key in RENAMED_TOOLS
        ]


def effect(name: str, arguments: Any) -> Call:
    if isinstance(arguments, dict) and ("reason" in arguments or "reasoning" in arguments):
        arguments = arguments.copy()
        for key in note_keys(name):
            arguments.pop(key, None)
    return RENAMED_TOOLS.get(name, name), {} if arguments is None else arguments
