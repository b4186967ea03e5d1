"""Upgrade the calls in the body of a `*.tool.yaml`, as those of a flat shortcut are."""

from __future__ import annotations

from dataclasses import replace

from migrate.conversion import Conversion
from migrate.findings import Finding, Refusal
from migrate.proof import judge
from migrate.source import read
from migrate.upgrade.document import report_upgrades, upgrade_file
from migrate.upgrade.problems import dead_in_body
from migrate.workspace.tree import Tree


def upgrade_tool_body(tree: Tree, path: str) -> list[Finding]:
    """Add the file's upgrade to the tree, proven, and return what will still not run."""
    options = tree.selection.options_for(path)
    unit = Conversion("tools", path, (path,))
    try:
        file = upgrade_file(read(path, tree.read(path) or b""), options)
        if file.edits and (failures := judge([file.original], [file.document], options).failures):
            raise Refusal(*failures)
    except Refusal as refusal:
        tree.add(replace(unit, findings=refusal.findings))
        return []
    if file.edits:
        writes = {path: file.original.saved(file.document.text)}
        findings = tuple(report_upgrades(file.upgrades, file.document))
        tree.add(replace(unit, writes=writes, findings=findings))
    dead = dead_in_body(file.document, options)
    return [replace(found, line=file.original_line(found.line)) for found in dead]
