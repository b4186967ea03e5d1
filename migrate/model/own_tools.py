"""The tools that a repository defines for itself, read only as far as somebody asks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

from migrate.findings import Refusal
from migrate.releases import NEWEST

_WITH_ID = (".tool.yaml", ".shortcut.yaml", ".trailhead.yaml")
_TRAILBLAZES_PACKAGE = "xyz.block.trailblaze."
_NO_TOOL_SCRIPTS = (".d.ts", ".test.ts")
_TYPESCRIPT_TOOL = re.compile(
    r"(?:/\*\*((?:[^*]|\*(?!/))*)\*/\s*(?://.*\s*)*)?"
    r"^[ \t]*export\s+const\s+(\w+)\s*=\s*trailblaze\.tool\s*[<(]"
    r"|^[ \t]*(?:trailblaze\.tool|\w+\.registerTool)\s*\(\s*[\"'`]([\w-]+)[\"'`]",
    re.MULTILINE,
)


def may_define_tools(path: str) -> bool:
    """Whether a file is worth reading for tools. Scripted ones lie below a `tools` directory."""
    *directories, name = path.split("/")
    if name.endswith(_WITH_ID):
        return "node_modules" not in directories
    if not name.endswith((".yaml", ".ts")) or name.endswith(_NO_TOOL_SCRIPTS):
        return False
    return "tools" in directories and "node_modules" not in directories


class OwnTools(Mapping[str, str]):
    """Each tool's description, or "". `files` gives those that `may_define_tools`, by path."""

    def __init__(self, files: Callable[[], Mapping[str, bytes]]) -> None:
        self._files = files
        self._by_file: dict[str, dict[str, str]] = {}
        self._asked: dict[str, str | None] = {}

    def __getitem__(self, tool: str) -> str:
        if tool not in self._asked:
            word = tool.encode(errors="replace")
            files = (self._tools_of(p) for p, content in self._contents.items() if word in content)
            said = [tools[tool] for tools in files if tool in tools]
            self._asked[tool] = next(filter(None, said), "") if said else None
        if (description := self._asked[tool]) is None:
            raise KeyError(tool)
        return description

    def __iter__(self) -> Iterator[str]:
        return iter({tool: None for path in self._contents for tool in self._tools_of(path)})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __eq__(self, other: object) -> bool:
        return self is other or super().__eq__(other)

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        return dict(sorted(self._files().items()))

    def _tools_of(self, path: str) -> dict[str, str]:
        if path not in self._by_file:
            tools = _in_typescript if path.endswith(".ts") else _in_yaml
            self._by_file[path] = dict(tools(path, self._contents[path]))
        return self._by_file[path]


def _in_typescript(_: str, content: bytes) -> Iterator[tuple[str, str]]:
    for comment, exported, registered in _TYPESCRIPT_TOOL.findall(content.decode(errors="replace")):
        lines = (line.strip().removeprefix("*") for line in comment.splitlines())
        yield exported or registered, " ".join(" ".join(lines).split()).partition(" @")[0]


def _in_yaml(path: str, content: bytes) -> Iterator[tuple[str, str]]:
    """The name and description of each tool that a YAML file defines.

    A file that cannot be read defines nothing, for Trailblaze either.
    """
    from migrate.source import read
    from migrate.source.data import mapping, sequence, words

    try:
        root = mapping(read(path, content).data)
    except Refusal:
        return
    if "script" in root:
        named = [(entry.get("name"), entry) for entry in map(mapping, sequence(root.get("tools")))]
        named.append((root.get("name"), root))
    elif path.endswith(_WITH_ID) or "class" in root or "tools" in root:
        named = [(root.get("id"), root)]
    else:
        named = []
    for name, entry in named:
        if words(name) and not _is_built_in(words(name), words(entry.get("class"))):
            yield words(name), words(entry.get("description"))


def _is_built_in(tool: str, its_class: str) -> bool:
    """A copy of Trailblaze's own sources registers its tools in such files too."""
    if not its_class.startswith(_TRAILBLAZES_PACKAGE):
        return False
    from migrate.releases.tools import vocabulary

    known = vocabulary(NEWEST.name)
    if removal := known.removed.get(tool):
        return not removal.uncertain
    return tool in known.tools or tool in known.renamed
