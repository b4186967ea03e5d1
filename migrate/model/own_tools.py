"""The tools that a repository defines for itself, read only as far as somebody asks."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property

from migrate.findings import Refusal
from migrate.releases import NEWEST

# A file of these kinds defines the tool that its `id` names, wherever it lies.
DEFINITION_SUFFIXES = (".tool.yaml", ".shortcut.yaml", ".trailhead.yaml")
_NO_TOOL_SCRIPTS = (".d.ts", ".test.ts")
_TRAILBLAZE_PACKAGE = "xyz.block.trailblaze."
_CLASS_KEY = re.compile(rb"""(^|[{,] *)["']?class["']?:""", re.MULTILINE)
_TYPESCRIPT_TOOL = re.compile(
    # /** Its description. */ export const name = trailblaze.tool(...)
    r"(?:/\*\*(?P<comment>(?:[^*]|\*(?!/))*)\*/\s*(?://.*\s*)*)?"
    r"^[ \t]*export\s+const\s+(?P<exported>\w+)\s*=\s*trailblaze\.(?:tool|trailhead)\s*[<(]"
    # trailblaze.tool("name", ...) or server.registerTool("name", ...)
    r"|^[ \t]*(?:trailblaze\.tool|\w+\.registerTool)\s*\(\s*[\"'`](?P<registered>[\w-]+)[\"'`]",
    re.MULTILINE,
)


def may_define_tools(path: str) -> bool:
    """Return whether a file is worth reading for tools. Scripted ones lie below `tools/`."""
    is_below_tools = "/tools/" in f"/{path}"
    is_scripted = is_below_tools and path.endswith((".yaml", ".ts"))
    if not is_scripted and not path.endswith(DEFINITION_SUFFIXES):
        return False
    return not path.endswith(_NO_TOOL_SCRIPTS) and "/node_modules/" not in f"/{path}"


class OwnTools(Mapping[str, str]):
    """Each tool's description by its name; "" if it has none.

    `read_files` gives the content of the files that `may_define_tools`, by path. It is called at
    the first question, and a file is parsed only if it may define the tool in question.
    `pick_private` returns those of the paths whose text must not be quoted, such as encrypted ones.
    A description becomes a step's text, so their tools have none.
    """

    def __init__(
        self,
        read_files: Callable[[], Mapping[str, bytes]],
        pick_private: Callable[[Collection[str]], set[str]] | None = None,
    ) -> None:
        self._read_files = read_files
        self._pick_private = pick_private
        self._tools_by_file: dict[str, dict[str, str]] = {}
        self._descriptions: dict[str, str | None] = {}  # None for a tool that no file defines

    def __getitem__(self, tool: str) -> str:
        if tool not in self._descriptions:
            self._descriptions[tool] = self._find_description(tool)
        description = self._descriptions[tool]
        if description is None:
            raise KeyError(tool)
        return description

    def __iter__(self) -> Iterator[str]:
        return iter(self._read_all_tools())

    def __len__(self) -> int:
        return len(self._read_all_tools())

    def __eq__(self, other: object) -> bool:
        return self is other or super().__eq__(other)  # comparing the items reads every file

    def is_class(self, tool: str) -> bool:
        """Return whether one of these tools is a Kotlin class, and not a script or a body."""
        for path in self._list_files_naming(tool):
            if _CLASS_KEY.search(self._contents[path]) and tool in self._read_tools_once(path):
                return path.endswith(".yaml")
        return False

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        return dict(sorted(self._read_files().items()))

    @cached_property
    def _private_files(self) -> set[str]:
        if self._pick_private is None:
            return set()
        return self._pick_private(self._contents)

    def _find_description(self, tool: str) -> str | None:
        """Return the first description that a file gives the tool; None if no file defines it."""
        description = None
        for path in self._list_files_naming(tool):
            tools = self._read_tools_once(path)
            if tool not in tools:
                continue
            if tools[tool] and path not in self._private_files:
                return tools[tool]
            description = ""
        return description

    def _list_files_naming(self, tool: str) -> list[str]:
        """Return the files that name the tool, other than in a call such as `- tapOn: ...`."""
        name = re.compile(re.escape(tool.encode(errors="replace")) + rb"(?![\w:])")
        return [path for path, content in self._contents.items() if name.search(content)]

    def _read_all_tools(self) -> dict[str, str]:
        tools: dict[str, str] = {}
        for path in self._contents:
            tools.update(self._read_tools_once(path))
        return tools

    def _read_tools_once(self, path: str) -> dict[str, str]:
        if path not in self._tools_by_file:
            self._tools_by_file[path] = read_tools(path, self._contents[path])
        return self._tools_by_file[path]


def read_tools(path: str, content: bytes) -> dict[str, str]:
    """Return each tool that a file defines, with its description."""
    if path.endswith(".ts"):
        return _read_typescript_tools(content)
    return _read_yaml_tools(path, content)


def _read_typescript_tools(content: bytes) -> dict[str, str]:
    """Return each tool of a script, with the words of its doc comment up to the first `@tag`."""
    tools = {}
    for match in _TYPESCRIPT_TOOL.finditer(content.decode(errors="replace")):
        words: list[str] = []
        for line in (match["comment"] or "").splitlines():
            words += line.strip().removeprefix("*").split()
        description, _, _ = " ".join(words).partition(" @")
        tools[match["exported"] or match["registered"]] = description
    return tools


def _read_yaml_tools(path: str, content: bytes) -> dict[str, str]:
    """Return each tool that a YAML file defines, with its description."""
    from migrate.source import mapping, normalize_text, read, sequence  # not at start-up

    try:
        root = mapping(read(path, content).data)
    except Refusal:
        return {}  # it defines nothing for Trailblaze either
    if "script" in root:  # it describes the tools of a script
        name_key = "name"
        definitions = [mapping(tool) for tool in sequence(root.get("tools"))]
        definitions.append(root)
    elif path.endswith(DEFINITION_SUFFIXES) or "class" in root or "tools" in root:
        name_key = "id"
        definitions = [root]
    else:
        return {}

    tools = {}
    for definition in definitions:
        name = normalize_text(definition.get(name_key))
        if name and not _is_built_in(name, normalize_text(definition.get("class"))):
            tools[name] = normalize_text(definition.get("description"))
    return tools


def _is_built_in(tool: str, class_name: str) -> bool:
    """Return whether this is Trailblaze's own tool, as in a checkout of Trailblaze's sources."""
    if not class_name.startswith(_TRAILBLAZE_PACKAGE):
        return False
    from migrate.releases.tools import load_vocabulary  # not at start-up

    known = load_vocabulary(NEWEST.name)
    if removal := known.removed.get(tool):
        return not removal.uncertain
    return tool in known.tools or tool in known.renamed
