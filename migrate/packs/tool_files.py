"""Check and upgrade a `*.tool.yaml`: its name, its keys, and the calls in its body."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from migrate.conversion import Conversion
from migrate.findings import Finding, Location, Refusal
from migrate.model.pack import TOOL_SUFFIX
from migrate.proof import judge
from migrate.source import Document, Editor, read
from migrate.upgrade.document import (
    NEW_LLM_KEY,
    OLD_LLM_KEY,
    has_old_llm_key,
    report_upgrades,
    upgrade_file,
)
from migrate.upgrade.problems import check_tool_body
from migrate.workspace.tree import Tree


class ToolFileEdit(NamedTuple):
    """An outdated key that `convert` can rename."""

    outdated: Finding  # what to say if it is not renamed
    conversion: Conversion
    original: bytes  # what the edit was made from, which must still be there when it is written


def check_tool_file(document: Document) -> Iterator[Finding]:
    """Yield what is outdated in a `*.tool.yaml`, or in another file in a trailmap's `tools/`."""
    root = document.root
    stem = document.name.removesuffix(TOOL_SUFFIX).removesuffix(".yaml")
    edge = root.get("shortcut") or root.get("trailhead")
    body = root.get("class") or root.get("tools")
    if edge and (edge.get("to") or edge.get("dynamic")):
        new = f"{edge.key}s/{stem}.{edge.key}.yaml"
        message = f"Trailblaze loads no {edge.key} from this file. Make it the trailmap's {new}."
        yield edge.finding("old-layout", message)
    elif body and root.get("id") and not document.name.endswith(TOOL_SUFFIX):
        message = f"Trailblaze does not load this tool. Rename the file {stem}{TOOL_SUFFIX}."
        yield body.finding("old-layout", message)

    old = root.get(OLD_LLM_KEY)
    if old and root.get(NEW_LLM_KEY):
        message = f"Trailblaze ignores `{old.key}`, and reads `{NEW_LLM_KEY}`. Delete it."
        yield old.finding("old-layout", message)
    elif old and root.get("class"):
        remedy = "The class's annotation decides whether the LLM sees the tool. Delete the key."
        yield old.finding("old-layout", f"Trailblaze ignores `{old.key}`. {remedy}")


def rename_llm_key(document: Document, original: bytes) -> ToolFileEdit | None:
    """Return the edit that gives a tool file's `is_for_llm` its new name, if that is safe."""
    if not has_old_llm_key(document):
        return None
    old = document.root[OLD_LLM_KEY]
    editor = Editor(document)
    editor.rename(old, NEW_LLM_KEY, keep_quotes=True)
    text = editor.result()
    intended = dict(document.data)
    intended[NEW_LLM_KEY] = intended.pop(OLD_LLM_KEY)
    if document.with_text(text).data != intended:
        return None

    path = document.path
    renamed = old.finding("retired-tool", f"`{old.key}` is retired. It became `{NEW_LLM_KEY}`.")
    renamed = replace(renamed, result=Location(path, old.line))
    outdated = old.finding(
        "old-layout",
        f"Trailblaze ignores `{old.key}`, so a hidden tool is offered to the LLM. "
        f"Rename it `{NEW_LLM_KEY}`, as `convert` does without --no-upgrade.",
    )
    writes = {path: document.saved(text)}
    conversion = Conversion("tools", path, (path,), writes, findings=(renamed,))
    return ToolFileEdit(outdated, conversion, original)


def upgrade_tool_body(tree: Tree, path: str) -> list[Finding]:
    """Add the file's upgrade to the tree, proven, and return what will still not run."""
    options = tree.selection.options_for(path)
    unit = Conversion("tools", path, (path,))
    try:
        file = upgrade_file(read(path, tree.read(path) or b""), options)
        if file.edits:
            failures = judge([file.original], [file.document], options).failures
            if failures:
                raise Refusal(*failures)
    except Refusal as refusal:
        tree.add(replace(unit, findings=refusal.findings))
        return []
    if file.edits:
        writes = {path: file.original.saved(file.document.text)}
        findings = tuple(report_upgrades(file.upgrades, file.document))
        tree.add(replace(unit, writes=writes, findings=findings))
    dead = check_tool_body(file.document, options)
    return [replace(found, line=file.original_line(found.line)) for found in dead]
