"""Read a workspace's layout: its packs, and the files and keys that Trailblaze no longer reads."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from migrate.conversion import MANIFESTS, PACK, TRAILMAP, kind_of
from migrate.findings import Finding, Refusal, finding
from migrate.model.pack import (
    PACKS,
    ROOT_CONFIG,
    SETTINGS,
    TOOL_SUFFIX,
    Pack,
    is_config_directory,
    is_pack,
)
from migrate.packs.tool_files import ToolFileEdit, check_tool_file, rename_llm_key
from migrate.releases import list_judging_releases
from migrate.source import Document, Node, read
from migrate.workspace.discover import Selection

ParseFile = Callable[[str], Document | None]

_COMPOSITION = (
    "Trailblaze ignores `{key}`. Name the trailmaps that this one uses in `dependencies`."
)
_MCP_SERVERS = (
    "Trailblaze ignores `{key}`, so calls to its tools fail. Write them as scripted tools."
)
_RETIRED_MANIFEST_KEYS = {
    "use": _COMPOSITION,
    "extend": _COMPOSITION,
    "replace": _COMPOSITION,
    "routes": "Trailblaze ignores `{key}`, and nothing took its place. Delete it.",
    "mcp_servers": _MCP_SERVERS,
    "tools": "Trailblaze ignores this list, and finds tools by their directory. "
    "Keep each file in tools/, shortcuts/ or trailheads/, and delete the list.",
}
_RETIRED_TARGET_KEYS = {
    "mcp_servers": _MCP_SERVERS,
    "system_prompt": "Trailblaze rejects a manifest with `{key}`. "
    "Move the text to a file beside it, and name that in `system_prompt_file`.",
}


@dataclass
class OldLayout:
    """What is outdated. `convert` moves the packs and makes the edits; the rest needs a person."""

    packs: list[Pack] = field(default_factory=list)
    edits: list[ToolFileEdit] = field(default_factory=list)
    tools_with_bodies: list[Document] = field(default_factory=list)  # their calls may be outdated
    findings: list[Finding] = field(default_factory=list)


class LayoutReader:
    """Reads the layout of the selected files, once."""

    def __init__(self, selection: Selection, target: str | None) -> None:
        self._selection = selection
        self._file_options = selection.options_for
        self._root = posixpath.join(selection.root.as_posix(), "")
        releases = list_judging_releases(target)
        self._finds_root_config = any(release.root_config_directory for release in releases)
        self._manifests: set[str] = set()  # those that are Trailblaze's
        self._layout = OldLayout()

    def read(self) -> OldLayout:
        paths = self._selection.layout
        tool_files = [path for path in paths if path.endswith(TOOL_SUFFIX)]
        definitions = [*self._selection.paths, *tool_files]
        self._find_manifests(definitions)
        for path in paths:
            name = posixpath.basename(path)
            if name in MANIFESTS:
                self._check_manifest(path)
            elif name == SETTINGS:
                self._check_settings(path)
            else:
                self._check_tool_file(path)
        self._check_directories(paths)
        for path in definitions:
            self._check_left_behind(path)
        return self._layout

    def _find_manifests(self, definitions: Iterable[str]) -> None:
        """Note the manifests that were walked or own a definition, and the packs among them."""
        one_per_directory = {posixpath.dirname(path): path for path in definitions}
        owners = set()
        for path in one_per_directory.values():
            owner = self._find_owner(path)
            if owner:
                owners.add(owner)
        walked = {path for path in self._selection.layout if posixpath.basename(path) in MANIFESTS}
        for path in sorted(owners | walked):
            successor = posixpath.join(posixpath.dirname(path), TRAILMAP)
            if path != successor and self._read(successor) is not None:
                continue  # a copy that is kept for older releases
            if is_pack(self._locate(path), self._file_options.read, holds_tests=path in owners):
                self._manifests.add(path)
                if not self._file_options.is_excluded(path):
                    self._layout.packs.append(Pack(path))
            elif path == successor:
                self._manifests.add(path)

    def _check_manifest(self, path: str) -> None:
        if path not in self._manifests:
            return
        document = self._parse(path)
        if document:
            self._layout.findings += _check_manifest_keys(document, self._parse)

    def _check_settings(self, path: str) -> None:
        document = self._parse(path)
        if document is None or not isinstance(document.data, dict) or "trail" in document.data:
            return  # under this name it may be a trail, which its own reader judges
        directory = posixpath.basename(posixpath.dirname(self._locate(path)))
        if directory not in ("config", ROOT_CONFIG):
            self._report(
                path,
                "Trailblaze no longer looks for its settings here. Move them to trails/config/.",
            )
        self._layout.findings += _check_settings_keys(document, self._parse)

    def _check_tool_file(self, path: str) -> None:
        """Check a `*.tool.yaml`, or any other YAML file in a trailmap's `tools/`."""
        kind = kind_of(posixpath.basename(path))
        is_tool = path.endswith(TOOL_SUFFIX)
        is_in_tools = self._is_in_tools(path)
        if is_in_tools and kind in ("shortcuts", "trailheads"):
            message = f"Trailblaze skips this file below tools/. Move it to the trailmap's {kind}/."
            self._report(path, message)
        may_be_tool = is_tool or (is_in_tools and kind is None)
        if not may_be_tool:
            return
        content = self._read(path)
        document = _parse_content(path, content)
        if content is None or document is None:
            return
        self._layout.findings += check_tool_file(document)
        if is_tool:
            if document.root.get("tools"):
                self._layout.tools_with_bodies.append(document)
            edit = rename_llm_key(document, content)
            if edit:
                self._layout.edits.append(edit)

    def _is_in_tools(self, path: str) -> bool:
        """Return whether a file lies below the `tools/` of one of Trailblaze's manifests."""
        owner = self._find_owner(path)
        if owner is None or owner not in self._manifests:
            return False
        tools = posixpath.join(posixpath.dirname(owner), "tools", "")
        return self._locate(path).startswith(self._locate(tools))

    def _check_directories(self, paths: Iterable[str]) -> None:
        """Report each directory that Trailblaze no longer searches, at its first file."""
        seen = set()
        for path in paths:
            for directory in self._list_directories_above(path):
                if directory in seen:
                    continue
                seen.add(directory)
                message = self._describe_unsearched(directory)
                if message:
                    self._report(path, message)

    def _list_directories_above(self, path: str) -> Iterator[str]:
        """Yield the location of each directory from the root down to a file's own."""
        parts = self._locate(path).split("/")
        for end in range(1, len(parts)):
            directory = "/".join(parts[:end])
            if f"{directory}/".startswith(self._root):
                yield directory

    def _describe_unsearched(self, directory: str) -> str | None:
        """Return what to do with a directory that Trailblaze no longer searches, else None."""
        parent, _, name = directory.rpartition("/")
        # Some releases still find this directory in a workspace, but none under `resources/`.
        if name == ROOT_CONFIG and (not self._finds_root_config or parent.endswith("/resources")):
            return f"Trailblaze no longer finds {name}/. Move it to trails/config/."
        if name in ("tools", "toolsets") and is_config_directory(parent):
            return (
                f"Trailblaze no longer finds the files in this {name}/. "
                f"Move them to trailmaps/ID/{name}/, where ID is the app that uses them."
            )
        return None

    def _check_left_behind(self, path: str) -> None:
        """Report a file that a branch brought back to the directory of a pack that has moved."""
        # HOME/packs/NAME/INSIDE
        home, separator, rest = f"/{path}".rpartition(f"/{PACKS}/")
        name, _, inside = rest.partition("/")
        if not separator or not inside:
            return
        pack = Pack(f"{home}/{PACKS}/{name}/{PACK}".removeprefix("/"))
        has_manifest = posixpath.dirname(self._find_owner(path) or "") == pack.directory
        if not has_manifest and self._read(pack.new_manifest) is not None:
            self._report(
                path,
                "Its pack has become a trailmap, so Trailblaze does not find this file. "
                f"Move it to {pack.destination}/{inside}, in place of any older copy.",
            )

    def _report(self, path: str, message: str) -> None:
        self._layout.findings.append(finding("old-layout", path, 1, message))

    def _find_owner(self, path: str) -> str | None:
        """Return the nearest manifest above a file, unless that is outside the root."""
        manifest = self._file_options.find_trailmap(path)
        if manifest is None or not manifest.startswith(self._root):
            return None
        return manifest.removeprefix(self._root)

    def _locate(self, path: str) -> str:
        """Return the absolute path of a file."""
        return posixpath.join(self._root, path)

    def _read(self, path: str) -> bytes | None:
        return self._file_options.read(self._locate(path))

    def _parse(self, path: str) -> Document | None:
        return _parse_content(path, self._read(path))


def _parse_content(path: str, content: bytes | None) -> Document | None:
    """Return the document, or None if the file is missing or is not YAML."""
    if not content:
        return None
    try:
        return read(path, content)
    except Refusal:
        return None


# Outdated keys


def _check_settings_keys(document: Document, parse_file: ParseFile) -> Iterator[Finding]:
    """Yield what is outdated in a `trailblaze.yaml`."""
    packs = document.root.get("packs")
    if packs:
        ids = [_read_field(document, entry, "id", parse_file) for entry in packs.children]
        example = "ID, ..."
        if ids and all(ids):
            example = ", ".join(ids)
        yield _make_finding(
            packs,
            "Trailblaze ignores `packs`, and loads every trailmap that it finds. "
            f"Write `targets: [{example}]`, with the id of each app's manifest.",
        )
    for entry in _list_children(document.root.get("targets")):
        if not isinstance(entry.data, str) or _is_path(entry):
            yield _make_finding(
                entry,
                "Trailblaze takes only ids in `targets`. "
                "Make this one a trailmap, trailmaps/ID/trailmap.yaml, and list its id.",
            )


def _check_manifest_keys(document: Document, parse_file: ParseFile) -> Iterator[Finding]:
    """Yield what is outdated in a `pack.yaml` or `trailmap.yaml`."""
    yield from _find_retired_keys(document.root, _RETIRED_MANIFEST_KEYS)
    target = document.root.get("target")
    if target:
        yield from _find_retired_keys(target, _RETIRED_TARGET_KEYS)
        for entry in filter(_is_path, _list_children(target.get("tools"))):
            name = _read_field(document, entry, "name", parse_file)
            remedy = "Write the `name` that the file gives its tool."
            if name:
                remedy = f"Write `{name}`."
            message = f"Trailblaze takes names in `target.tools`, and no paths. {remedy}"
            yield _make_finding(entry, message)
    for entry in filter(_is_path, _list_children(document.root.get("waypoints"))):
        if not posixpath.normpath(entry.data).startswith("waypoints/"):
            yield _make_finding(
                entry,
                "Trailblaze ignores this list, and looks only in waypoints/. Move the file there.",
            )


def _find_retired_keys(holder: Node, messages: Mapping[str, str]) -> Iterator[Finding]:
    for node in holder.children:
        if node.key and node.key in messages and node.data:
            yield _make_finding(node, messages[node.key].format(key=node.key))


def _make_finding(node: Node, message: str) -> Finding:
    return node.finding("old-layout", message)


def _list_children(node: Node | None) -> list[Node]:
    if node is None:
        return []
    return node.children


def _is_path(entry: Node) -> bool:
    return isinstance(entry.data, str) and entry.data.endswith((".yaml", ".ts", ".js"))


def _read_field(document: Document, entry: Node, key: str, parse_file: ParseFile) -> str:
    """Return a text at the root of the file that a list's entry names, or "" if there is none."""
    if not _is_path(entry):
        return ""
    named = parse_file(posixpath.join(posixpath.dirname(document.path), entry.data))
    if named is None:
        return ""
    node = named.root.get(key)
    if node and isinstance(node.data, str):
        return node.data
    return ""
