"""What a trailmap holds that bears on scripts: its manifest, its tools and its toolsets."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from migrate.edge_scripts.generator import ORIGIN_MARK, find_origin
from migrate.findings import Refusal
from migrate.model.keyed import KeyedFile, read_keyed_file
from migrate.model.own_tools import DEFINITION_SUFFIXES, may_define_tools, read_tools
from migrate.model.pack import GENERATED, TOOL_SUFFIX
from migrate.source import Document, Node, mapping, normalize_text, read, sequence
from migrate.workspace import git
from migrate.workspace.tree import Tree

# `ctx.tools.shop_go(...)`, or the older `client.callTool("shop_go", ...)`.
_SCRIPT_CALL = re.compile(r"""(?:\btools\.|\bcallTool\(\s*["'`])(\w+)""")


class GeneratedFile(NamedTuple):
    """A script in `tools/generated/` that says that it was generated."""

    path: str
    text: str
    origin: str  # the path of the file that it says it was made from


class TrailmapFiles:
    """One trailmap, as the stages so far leave it. `paths` are its files, selected or not."""

    def __init__(self, tree: Tree, manifest: str, paths: Sequence[str]) -> None:
        self.manifest = manifest
        self.directory = posixpath.dirname(manifest)
        self.generated_directory = posixpath.join(self.directory, GENERATED)
        self.neighbours: list[TrailmapFiles] = []  # the other trailmaps of its workspace
        self._tree = tree
        self._paths = paths
        self.document = self._parse(manifest)  # None if it cannot be read
        self._data: Mapping[str, Any] = {}
        if self.document:
            self._data = mapping(self.document.data)
        self._target = mapping(self._data.get("target"))

    def locate_script(self, tool: str) -> str:
        """Return the path that a tool's generated script has, or would have."""
        return posixpath.join(self.generated_directory, f"{tool}.ts")

    def make_relative(self, path: str) -> str:
        """Return a file's path from the trailmap's directory."""
        return path.removeprefix(posixpath.join(self.directory, ""))

    # The manifest

    @property
    def id(self) -> str:
        return normalize_text(self._data.get("id")) or posixpath.basename(self.directory)

    @property
    def has_target(self) -> bool:
        return isinstance(self._data.get("target"), dict)

    @property
    def target_names(self) -> set[str]:
        """What a trail's `config.target` may call this trailmap, in lower case."""
        target_id = normalize_text(self._target.get("id"))
        return {self.id.lower(), target_id.lower()} - {""}

    @cached_property
    def exports(self) -> set[str]:
        return _read_names(self._data.get("exports"))

    @cached_property
    def listed(self) -> set[str]:
        """The tools under `target.tools`."""
        return _read_names(self._target.get("tools"))

    def find_listing(self, tool: str) -> Node:
        """Return the entry of `target.tools` for one of the `listed` tools."""
        assert self.document is not None
        for entry in self.document.root["target"]["tools"].children:
            if normalize_text(entry.data) == tool:
                return entry
        raise KeyError(tool)

    @cached_property
    def platforms_by_tool(self) -> dict[str, list[str]]:
        """For each tool under `target.platforms.P.tools`, those platforms."""
        platforms = defaultdict(list)
        for platform, settings in mapping(self._target.get("platforms")).items():
            for tool in _read_names(mapping(settings).get("tools")):
                platforms[tool].append(platform.lower())
        return dict(platforms)

    def is_listed(self, tool: str) -> bool:
        return tool in self.listed or tool in self.platforms_by_tool

    def is_named(self, tool: str) -> bool:
        """Return whether a toolset or a platform's list names a tool, and so offers it to the LLM.

        `target.tools` does not count: it takes only scripts, and lists each generated one.
        """
        return tool in self.platforms_by_tool or tool in self._in_toolsets

    @cached_property
    def _in_toolsets(self) -> set[str]:
        """The tools of its own toolsets, and of those of its neighbours that it uses."""
        toolsets = list(self._toolsets)
        used = set()
        for settings in mapping(self._target.get("platforms")).values():
            used |= _read_names(mapping(settings).get("tool_sets"))
        for neighbour in self.neighbours:
            # A dependency may hand its toolsets down as defaults.
            is_dependency = neighbour.id in _read_names(self._data.get("dependencies"))
            for toolset in neighbour._toolsets:
                if is_dependency or normalize_text(toolset.get("id")) in used:
                    toolsets.append(toolset)
        tools = set()
        for toolset in toolsets:
            tools |= _read_names(toolset.get("tools"))
        return tools

    @cached_property
    def _toolsets(self) -> list[dict[str, Any]]:
        """Those in `toolsets/`, and those to which the manifest gives another path."""
        elsewhere = set(map(posixpath.normpath, _read_names(self._data.get("toolsets"))))
        toolsets = []
        for path in self._paths:
            inner_path = self.make_relative(path)
            is_in_folder = inner_path.startswith("toolsets/") and path.endswith(".yaml")
            if not is_in_folder and inner_path not in elsewhere:
                continue
            document = self._parse(path)
            if document:
                toolsets.append(mapping(document.data))
        return toolsets

    # Its tools

    @cached_property
    def definitions(self) -> dict[str, KeyedFile]:
        """The shortcuts, trailheads and tool files that can be read, by path."""
        files = {}
        for path in self._paths:
            if not path.endswith(DEFINITION_SUFFIXES):
                continue
            document = self._parse(path)
            if document:
                with suppress(Refusal):
                    files[path] = read_keyed_file(document)
        return files

    @cached_property
    def definitions_by_id(self) -> dict[str, list[KeyedFile]]:
        """The `definitions` by lower-case id: on macOS `Go.ts` and `go.ts` are one file."""
        files = defaultdict(list)
        for file in self.definitions.values():
            files[file.id.lower()].append(file)
        return dict(files)

    def list_definitions(self, tool: str) -> list[KeyedFile]:
        """Return the `definitions` that have just this id."""
        in_any_case = self.definitions_by_id.get(tool.lower(), [])
        return [file for file in in_any_case if file.id == tool]

    @cached_property
    def generated(self) -> dict[str, GeneratedFile]:
        """The scripts that were generated, by the id of each. Git may ignore them."""
        try:
            names = self._tree.base.list_directory(self.generated_directory)
        except OSError:
            return {}
        scripts = {}
        for name in sorted(names):
            if not name.endswith(".ts"):
                continue
            tool = name.removesuffix(".ts")
            path = self.locate_script(tool)
            content = self._tree.read(path) or b""
            text = content.decode(errors="replace")
            origin = find_origin(text)
            # A copy under another name is the start of somebody's own tool.
            if origin is not None and set(read_tools(path, content)) <= {tool}:
                scripts[tool] = GeneratedFile(path, text, posixpath.join(self.directory, origin))
        return scripts

    @cached_property
    def written_tools(self) -> dict[str, str]:
        """The path of each script or descriptor that a person wrote, by the name of its tool."""
        generated = {script.path for script in self.generated.values()}
        tools = {}
        for path in self._paths:
            is_script = may_define_tools(self.make_relative(path)) and path not in self.definitions
            if is_script and path not in generated:
                for tool in read_tools(path, self._tree.read(path) or b""):
                    tools[tool] = path
        return tools

    def find_written_tool(self, tool: str) -> str | None:
        """Return the file in which a person wrote a tool of this id, here or in a neighbour.

        This trailmap's own edges and tool files are in `definitions_by_id`.
        """
        for trailmap in (self, *self.neighbours):
            if tool in trailmap.written_tools:
                return trailmap.written_tools[tool]
        for neighbour in self.neighbours:
            for file in neighbour.list_definitions(tool):
                if file.has_class or file.path.endswith(TOOL_SUFFIX):
                    return file.path
        return None

    def has_script(self, tool: str) -> bool:
        """Return whether Trailblaze would find a script for a name in `target.tools`."""
        if tool in self.generated or tool in self.written_tools:
            return True
        # `paths` lacks what git ignores, and what lies behind a link to a directory.
        stem = posixpath.join(self.directory, "tools", tool)
        return self._tree.base.exists(f"{stem}.ts") or self._tree.base.exists(f"{stem}.yaml")

    @cached_property
    def callers(self) -> dict[str, str]:
        """For each tool that its scripts or keyed edges call, one file that does so."""
        callers = {}
        for path in sorted(set(self.written_tools.values())):
            text = (self._tree.read(path) or b"").decode(errors="replace")
            for tool in _SCRIPT_CALL.findall(text):
                callers[tool] = path
        for path, file in self.definitions.items():
            for body in file.bodies.values():
                for call in body.data:
                    tool = next(iter(call), "")  # a call's first key
                    callers[tool] = path
        return callers

    # What only git knows

    def find_in_history(self, tools: Collection[str]) -> set[str]:
        """Return those of the tools for which some commit added a generated script."""
        if not tools or not self._tree.base.is_on_disk:
            return set()
        command = ["log", "--full-history", "--no-renames", "--no-show-signature", "--no-textconv"]
        command += ["--format=", "--name-only", "-z", f"-G// {ORIGIN_MARK} ", "--"]
        for tool in sorted(tools):
            command.append(f":(literal){GENERATED}/{tool}.ts")
        try:
            # With `log.follow` set, git would take one path for a file whose renames are wanted.
            output = git.run(self._tree.root / self.directory, command, config=["log.follow=false"])
        except git.GitError:  # no repository, or no commit yet
            return set()
        found = {PurePosixPath(path).stem for path in output.split("\0")}
        return found.intersection(tools)

    def is_checked_out_in_part(self) -> bool:
        """Return whether a file that seems to be gone may only be outside a sparse checkout."""
        if not self._tree.base.is_on_disk:
            return False
        try:
            tracked = git.read_index(self._tree.root / self.directory)
        except git.GitError:
            return False
        return any(entry.is_sparse for entry in tracked.values())

    def _parse(self, path: str) -> Document | None:
        content = self._tree.read_through_link(path)
        if content is None:
            return None
        try:
            return read(path, content)
        except Refusal:  # if the file is selected, its own reader says so
            return None


def _read_names(value: Any) -> set[str]:
    return {normalize_text(name) for name in sequence(value)}
