"""Find the keys of settings, manifests and tool files that Trailblaze no longer reads."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from migrate.conversion import Conversion
from migrate.findings import Finding, Location
from migrate.model.pack import TOOL_SUFFIX
from migrate.source import Document, Editor, Node
from migrate.upgrade.document import NEW_LLM_KEY, OLD_LLM_KEY, has_old_llm_key

ParseFile = Callable[[str], Document | None]

_COMPOSITION = (
    "Trailblaze ignores `{key}`. Name the trailmaps that this one uses in `dependencies`."
)
_MCP_SERVERS = (
    "Trailblaze ignores `{key}`, so calls to its tools fail. Write them as scripted tools."
)
_IN_MANIFEST = {
    "use": _COMPOSITION,
    "extend": _COMPOSITION,
    "replace": _COMPOSITION,
    "routes": "Trailblaze ignores `{key}`, and nothing took its place. Delete it.",
    "mcp_servers": _MCP_SERVERS,
    "tools": "Trailblaze ignores this list, and finds tools by their directory. "
    "Keep each file in tools/, shortcuts/ or trailheads/, and delete the list.",
}
_IN_TARGET = {
    "mcp_servers": _MCP_SERVERS,
    "system_prompt": "Trailblaze rejects a manifest with `{key}`. "
    "Move the text to a file beside it, and name that in `system_prompt_file`.",
}


class ToolFileEdit(NamedTuple):
    """An outdated key that `convert` can rename."""

    outdated: Finding  # what to say if it is not renamed
    conversion: Conversion
    original: bytes  # what the edit was made from, which must still be there when it is written


def check_settings(document: Document, parse_file: ParseFile) -> Iterator[Finding]:
    """Yield what is outdated in a `trailblaze.yaml`."""
    packs = document.root.get("packs")
    if packs:
        ids = [_read_field(document, entry, "id", parse_file) for entry in packs.children]
        example = ", ".join(ids) if ids and all(ids) else "ID, ..."
        yield _report(
            packs,
            "Trailblaze ignores `packs`, and loads every trailmap that it finds. "
            f"Write `targets: [{example}]`, with the id of each app's manifest.",
        )
    for entry in _children(document.root.get("targets")):
        if not isinstance(entry.data, str) or _is_path(entry):
            yield _report(
                entry,
                "Trailblaze takes only ids in `targets`. "
                "Make this one a trailmap, trailmaps/ID/trailmap.yaml, and list its id.",
            )


def check_manifest(document: Document, parse_file: ParseFile) -> Iterator[Finding]:
    """Yield what is outdated in a `pack.yaml` or `trailmap.yaml`."""
    yield from _find_retired_keys(document.root, _IN_MANIFEST)
    target = document.root.get("target")
    if target:
        yield from _find_retired_keys(target, _IN_TARGET)
        for entry in filter(_is_path, _children(target.get("tools"))):
            name = _read_field(document, entry, "name", parse_file)
            remedy = (
                f"Write `{name}`." if name else "Write the `name` that the file gives its tool."
            )
            message = f"Trailblaze takes names in `target.tools`, and no paths. {remedy}"
            yield _report(entry, message)
    for entry in filter(_is_path, _children(document.root.get("waypoints"))):
        if not posixpath.normpath(entry.data).startswith("waypoints/"):
            yield _report(
                entry,
                "Trailblaze ignores this list, and looks only in waypoints/. Move the file there.",
            )


def check_tool_file(document: Document) -> Iterator[Finding]:
    """Yield what is outdated in a `*.tool.yaml`, or in another file in a trailmap's `tools/`."""
    root = document.root
    stem = document.name.removesuffix(TOOL_SUFFIX).removesuffix(".yaml")
    edge = root.get("shortcut") or root.get("trailhead")
    body = root.get("class") or root.get("tools")
    if edge and (edge.get("to") or edge.get("dynamic")):
        new = f"{edge.key}s/{stem}.{edge.key}.yaml"
        message = f"Trailblaze loads no {edge.key} from this file. Make it the trailmap's {new}."
        yield _report(edge, message)
    elif body and root.get("id") and not document.name.endswith(TOOL_SUFFIX):
        message = f"Trailblaze does not load this tool. Rename the file {stem}{TOOL_SUFFIX}."
        yield _report(body, message)

    old = root.get(OLD_LLM_KEY)
    if old and root.get(NEW_LLM_KEY):
        yield _report(old, f"Trailblaze ignores `{old.key}`, and reads `{NEW_LLM_KEY}`. Delete it.")
    elif old and root.get("class"):
        remedy = "The class's annotation decides whether the LLM sees the tool. Delete the key."
        yield _report(old, f"Trailblaze ignores `{old.key}`. {remedy}")


def rename_llm_key(document: Document, original: bytes) -> ToolFileEdit | None:
    """Return the edit that gives a tool file's `is_for_llm` its new name, if that is safe."""
    if not has_old_llm_key(document):
        return None
    editor = Editor(document)
    editor.rename(document.root[OLD_LLM_KEY], NEW_LLM_KEY, keep_quotes=True)
    text = editor.result()
    intended = dict(document.data)
    intended[NEW_LLM_KEY] = intended.pop(OLD_LLM_KEY)
    if document.changed(text).data != intended:
        return None
    path = document.path
    old = document.root[OLD_LLM_KEY]
    renamed = old.finding("retired-tool", f"`{old.key}` is retired. It became `{NEW_LLM_KEY}`.")
    renamed = replace(renamed, result=Location(path, old.line))
    outdated = _report(
        old,
        f"Trailblaze ignores `{old.key}`, so a hidden tool is offered to the LLM. "
        f"Rename it `{NEW_LLM_KEY}`, as `convert` does without --no-upgrade.",
    )
    writes = {path: document.saved(text)}
    return ToolFileEdit(
        outdated, Conversion("tools", path, (path,), writes, findings=(renamed,)), original
    )


def _find_retired_keys(holder: Node, messages: Mapping[str, str]) -> Iterator[Finding]:
    for node in holder.children:
        if node.key and node.key in messages and node.data:
            yield _report(node, messages[node.key].format(key=node.key))


def _report(node: Node, message: str) -> Finding:
    return node.finding("old-layout", message)


def _children(node: Node | None) -> list[Node]:
    return node.children if node else []


def _is_path(entry: Node) -> bool:
    return isinstance(entry.data, str) and entry.data.endswith((".yaml", ".ts", ".js"))


def _read_field(document: Document, entry: Node, key: str, parse_file: ParseFile) -> str:
    """Return a text at the root of the file that a list's entry names, or "" if there is none."""
    if not _is_path(entry):
        return ""
    named = parse_file(posixpath.join(posixpath.dirname(document.path), entry.data))
    node = named.root.get(key) if named else None
    if node and isinstance(node.data, str):
        return node.data
    return ""
