"""Add scripts to a manifest's `target.tools`, and take them out.

Up to September 2026, Trailblaze finds only the scripts that are listed there. On every release, a
listed name without a script makes it drop the whole trailmap.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from copy import deepcopy
from typing import Any

from migrate.source import Document, Editor, Node, items_of, layout_of, scalar, sequence


def relist(
    manifest: Document, added: Sequence[str], removed: Collection[str], generated: Collection[str]
) -> Document:
    """Return the manifest with these changes to its list. Raises Refusal.

    A new name goes in order among the `generated` ones, so that two branches that each add an
    edge seldom change the same line.
    """
    edited = manifest
    if added:
        edited = _add(edited, sorted(added), generated)
    if removed:
        edited = _remove(edited, removed)
    _require_only_the_list_changed(manifest, edited, added, removed)
    return edited


def remove_from_platforms(manifest: Document, names: Collection[str]) -> Document:
    """Return the manifest without these names in its platforms' lists. Raises Refusal."""
    editor = Editor(manifest)
    for platform in manifest.root["target"]["platforms"].children:
        if tools := platform.get("tools"):
            _remove_entries(editor, platform, tools, names)
    return editor.changed()


def _add(manifest: Document, names: Sequence[str], generated: Collection[str]) -> Document:
    editor = Editor(manifest, layout_of(manifest.root))
    target = manifest.root["target"]
    tools = target.get("tools")
    entries = items_of(tools)
    spelled = [scalar(name) for name in names]
    if tools is None and target.children and not target.is_block:
        editor.add_after(target.children[-1], [f"tools: [{', '.join(spelled)}]"])
    elif tools is None:
        editor.insert(target, None, "\n  - ".join(["tools:", *spelled]))
    elif entries and not tools.is_block:
        editor.add_after(entries[-1], spelled)
    else:
        for name in names:
            editor.insert(tools, _find_position(name, entries, generated), f"- {scalar(name)}")
    return editor.changed()


def _find_position(name: str, entries: Sequence[Node], generated: Collection[str]) -> int | None:
    """Return the index of the first generated name that sorts after this one; None for the end."""
    for index, entry in enumerate(entries):
        if isinstance(entry.data, str) and entry.data in generated and entry.data > name:
            return index
    return None


def _remove(manifest: Document, names: Collection[str]) -> Document:
    editor = Editor(manifest)
    target = manifest.root["target"]
    _remove_entries(editor, target, target["tools"], names)
    return editor.changed()


def _remove_entries(editor: Editor, holder: Node, tools: Node, names: Collection[str]) -> None:
    leaving = [entry for entry in tools.children if str(entry.data) in names]
    if not leaving:
        return
    if len(leaving) == len(tools.children) and len(holder.children) > 1:
        _cut(editor, holder, [tools])
    elif len(leaving) == len(tools.children):  # an empty `target:` would be no target
        editor.replace(tools, "\n".join([*filter(None, tools.comments), "tools: []"]))
    else:
        _cut(editor, tools, leaving)


def _cut(editor: Editor, parent: Node, nodes: Sequence[Node]) -> None:
    """Take out these children, and leave the comments that they have."""
    if not parent.is_block:
        editor.cut_from_flow(parent, nodes)
        return
    for node in nodes:
        editor.cut(parent, node, [comment for comment in node.comments if comment])


def _require_only_the_list_changed(
    before: Document, after: Document, added: Sequence[str], removed: Collection[str]
) -> None:
    old, new = deepcopy(before.data), deepcopy(after.data)
    was, now = _pop_list(old), _pop_list(new)
    wanted = [name for name in was if name not in removed] + list(added)
    has_every_comment = len(after.source.comments) == len(before.source.comments)
    if old != new or sorted(now) != sorted(wanted) or not has_every_comment:
        message = "`target.tools` could not be edited. Write it with one name on each line."
        raise before.root["target"].refusal("verify-failed", message)


def _pop_list(manifest: dict[str, Any]) -> list[str]:
    """Take `target.tools` out of a manifest's data, and return its names."""
    return [str(name) for name in sequence(manifest["target"].pop("tools", None))]
