"""The keys of settings, manifests and tool files that Trailblaze no longer reads."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import replace

from migrate.conversion import Conversion
from migrate.findings import Finding, Location
from migrate.model.pack import TOOL_SUFFIX
from migrate.source import Document, Node, edited
from migrate.upgrade import llm_key

Open = Callable[[str], Document | None]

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


def in_settings(document: Document, open_file: Open) -> Iterator[Finding]:
    if packs := document.root.get("packs"):
        ids = [_field(document, entry, "id", open_file) for entry in packs.children]
        known = ", ".join(filter(None, ids)) if ids and all(ids) else "ID, ..."
        yield _old(
            packs,
            "Trailblaze ignores `packs`, and loads every trailmap that it finds. "
            f"Write `targets: [{known}]`, with the id of each app's manifest.",
        )
    for entry in _entries(document.root.get("targets")):
        if not isinstance(entry.data, str) or _is_path(entry):
            yield _old(
                entry,
                "Trailblaze takes only ids in `targets`. "
                "Make this one a trailmap, trailmaps/ID/trailmap.yaml, and list its id.",
            )


def in_manifest(document: Document, open_file: Open) -> Iterator[Finding]:
    root, target = document.root, document.root.get("target")
    for holder, messages in ((root, _IN_MANIFEST), (target, _IN_TARGET)):
        for node in _entries(holder):
            if node.key in messages and node.data:
                yield _old(node, messages[node.key].format(key=node.key))
    for entry in filter(_is_path, _entries(target and target.get("tools"))):
        name = _field(document, entry, "name", open_file)
        remedy = f"Write `{name}`." if name else "Write the `name` that the file gives its tool."
        yield _old(entry, f"Trailblaze takes names in `target.tools`, and no paths. {remedy}")
    for entry in filter(_is_path, _entries(root.get("waypoints"))):
        if not posixpath.normpath(entry.data).startswith("waypoints/"):
            message = (
                "Trailblaze ignores this list, and looks only in waypoints/. Move the file there."
            )
            yield _old(entry, message)


def in_tool_file(document: Document) -> Iterator[Finding]:
    """What is outdated in a `*.tool.yaml`, or in any other YAML file in a trailmap's `tools/`."""
    root, stem = document.root, document.name.removesuffix(TOOL_SUFFIX).removesuffix(".yaml")
    is_tool = document.name.endswith(TOOL_SUFFIX)
    edge = root.get("shortcut") or root.get("trailhead")
    if edge and (edge.get("to") or edge.get("dynamic")):
        new = f"{edge.key}s/{stem}.{edge.key}.yaml"
        yield _old(
            edge, f"Trailblaze loads no {edge.key} from this file. Make it the trailmap's {new}."
        )
    elif not is_tool and root.get("id") and (body := root.get("class") or root.get("tools")):
        yield _old(
            body, f"Trailblaze does not load this tool. Rename the file {stem}{TOOL_SUFFIX}."
        )
    if (old := root.get(llm_key.OLD)) and root.get(llm_key.NEW):
        yield _old(old, f"Trailblaze ignores `{old.key}`, and reads `{llm_key.NEW}`. Delete it.")
    elif old and root.get("class"):
        remedy = "The class's annotation decides whether the LLM sees the tool. Delete the key."
        yield _old(old, f"Trailblaze ignores `{old.key}`. {remedy}")


def visibility_renamed(document: Document) -> tuple[Finding, Conversion] | None:
    """What is wrong with a tool file's `is_for_llm`, and the file with the key's new name."""
    if not (edits := llm_key.renamed(document)):
        return None
    old, path, text = document.root[llm_key.OLD], document.path, edited(document.text, edits)
    meant = {llm_key.NEW if key == old.key else key: value for key, value in document.data.items()}
    if document.changed(text).data != meant:
        return None
    done = old.finding("retired-tool", f"`{old.key}` is retired. It became `{llm_key.NEW}`.")
    done = replace(done, result=Location(path, old.line))
    message = (
        f"Trailblaze ignores `{old.key}`, so a hidden tool is offered to the LLM. "
        f"Rename it `{llm_key.NEW}`, as `convert` does without --no-upgrade."
    )
    edit = Conversion("tools", path, (path,), {path: document.saved(text)}, findings=(done,))
    return _old(old, message), edit


def _old(node: Node, message: str) -> Finding:
    return node.finding("old-layout", message)


def _entries(node: Node | None) -> list[Node]:
    return node.children if node else []


def _is_path(entry: Node) -> bool:
    return isinstance(entry.data, str) and entry.data.endswith((".yaml", ".ts", ".js"))


def _field(document: Document, entry: Node, key: str, open_file: Open) -> str | None:
    """A text at the root of the file that a list's entry names."""
    if not _is_path(entry):
        return None
    named = open_file(posixpath.join(posixpath.dirname(document.path), entry.data))
    node = named and named.root.get(key)
    return node.data if node and isinstance(node.data, str) else None
