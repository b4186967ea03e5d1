"""Edit a tree so that it has the scripts that its survey wants.

A script is in one unit with its edge, and is written first. The manifest is written after every
script, and an orphan is deleted last. So wherever a run is cut off, no listed script is missing.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from migrate.conversion import Conversion
from migrate.edge_scripts.survey import ScriptSurvey, WantedScript
from migrate.edge_scripts.trailmap import TrailmapFiles
from migrate.findings import Finding, Refusal, finding
from migrate.model.keyed import list_keys_to_nest, nest_tool_keys
from migrate.proof import judge
from migrate.releases import RELEASES
from migrate.source import (
    Document,
    Editor,
    Node,
    detect_indentation,
    items_of,
    sequence,
    spell_scalar,
)
from migrate.workspace.tree import Tree

_PLEASE_REPORT = "Nothing was written: name this file in --exclude, and please report it."


class ScriptUpdater:
    """Writes the scripts that a survey wants, lists them, and deletes the orphans."""

    def __init__(self, tree: Tree, survey: ScriptSurvey) -> None:
        self._tree = tree
        self._survey = survey
        self._units = {unit.path: unit for unit in tree.units if unit.changes}

    def update_all(self) -> None:
        """Write each script that is missing or stale, list it, and remove the orphans."""
        written = defaultdict(list)
        created = []
        for script in self._survey.scripts:
            try:
                self._write(script)
            except Refusal as refusal:
                self._hold(script.definition.path, refusal.findings)
                continue
            written[script.trailmap].append(script)
            if script.present is None:
                created.append(script)
        for path, unreadable in self._survey.unreadable.items():
            self._hold(path, unreadable.findings)
        for trailmap in self._survey.trailmaps:
            self._update_trailmap(trailmap, written[trailmap])
        self._warn_of_assumed_release(created)

    def remove_orphans(self) -> None:
        """Delete the scripts that no definition needs, and take them off the manifests' lists."""
        for trailmap in self._survey.trailmaps:
            self._update_trailmap(trailmap, [])

    def _write(self, script: WantedScript) -> None:
        """Add the script, proven, to the unit of its definition. Raises Refusal."""
        if script.is_blocked:
            errors = [found for found in script.findings if found.severity == "error"]
            raise Refusal(*errors)
        tree = self._tree
        writes = self._nest_header(script)
        if not script.is_current:
            _require_proof(script.judge(script.text))
            writes[script.path] = script.text
        for warning in script.findings:
            tree.report(warning, "scripts")
        if not writes:
            return
        # One edge may be the PATH, as in a pre-commit hook, and its script lies elsewhere.
        tree.open_directories.add(script.trailmap.generated_directory)
        unit = tree.add(self._make_conversion(script, writes))
        if unit.refused:
            tree.remove(unit)
            raise Refusal(*unit.findings)
        script_first = sorted(unit.changes, key=lambda change: change.path != script.path)
        tree.replace(unit, replace(unit, changes=tuple(script_first)))

    def _make_conversion(self, script: WantedScript, writes: dict[str, str]) -> Conversion:
        """Return the writes as a unit of the definition if that changes too, else of the script."""
        path = script.definition.path
        earlier = self._units.get(path)
        sources = [path]
        later = 0
        if earlier:
            sources = [*earlier.sources, path]
            later = earlier.later
        if script.present:
            sources.append(script.path)
        if not earlier and path not in writes:
            return Conversion("scripts", script.path, tuple(sources), writes)
        kind = script.definition.file.kind if script.is_edge else "tools"
        return Conversion(kind, path, tuple(sources), writes, later=later)

    def _nest_header(self, script: WantedScript) -> dict[str, str]:
        """Return the edge's new text by its path, if the target's graph would lose it otherwise."""
        file, options = script.definition.file, script.options
        is_known_to_read_edges = options.target is not None and options.release.shortcut_files
        if not is_known_to_read_edges or not file.is_keyed or not list_keys_to_nest(file):
            return {}
        nested = nest_tool_keys(file)
        _require_proof(judge([file.document], [nested], options).failures)
        return {file.path: file.document.saved(nested.text)}

    def _hold(self, path: str, errors: Sequence[Finding]) -> None:
        """Leave a definition as the user has it."""
        unit = self._units.get(path)
        if unit is None:
            self._tree.add(Conversion("scripts", path, (path,), findings=tuple(errors)))
        else:
            self._tree.replace(unit, replace(unit, findings=tuple(errors), changes=()))

    def _update_trailmap(self, trailmap: TrailmapFiles, written: Sequence[WantedScript]) -> None:
        """Bring the manifest up to date with the `written` scripts, and delete the orphans."""
        tree = self._tree
        if trailmap.manifest in tree.find_held_files() or not self._survey.can_write_in(trailmap):
            return
        orphans = self._survey.find_orphans(trailmap)
        try:
            self._update_manifest(trailmap, written, orphans.keys())
        except Refusal as refusal:
            path = trailmap.manifest
            tree.add(Conversion("listings", path, (path,), findings=refusal.findings))
            return
        for orphan in orphans.values():
            tree.add(Conversion("scripts", orphan.path, (orphan.path,), deletes=(orphan.path,)))

    def _update_manifest(
        self, trailmap: TrailmapFiles, written: Sequence[WantedScript], orphans: Collection[str]
    ) -> None:
        """List each script once, and take out the names that lose theirs. Raises Refusal."""
        # If somebody has taken the script over, the listing is now that of their tool.
        dropped = set(orphans).difference(trailmap.written_tools)
        missing = self._survey.find_listed_without_script(trailmap)
        removed = dropped & trailmap.listed
        removed |= self._survey.find_once_generated(missing, trailmap)
        added = []
        for script in written:
            if script.lacks_listing:
                added.append(script.definition.id)
            if script.is_listed_twice:
                removed.add(script.definition.id)
        # A platform's list may name a flat edge too, so there only one that is gone must go.
        gone = set()
        for tool in dropped.intersection(trailmap.platforms_by_tool):
            if not trailmap.list_definitions(tool):
                gone.add(tool)
        if not (added or removed or gone):
            return

        assert trailmap.document is not None
        manifest = _update_listing(trailmap.document, added, removed, trailmap.generated)
        if gone:
            manifest = _remove_from_platforms(manifest, gone)
        path = trailmap.manifest
        writes = {path: trailmap.document.saved(manifest.text)}
        self._tree.add(Conversion("listings", path, (path,), writes))
        self._tree.indivisible = True  # a listed name without its script drops the whole trailmap

    def _warn_of_assumed_release(self, created: Sequence[WantedScript]) -> None:
        """Say once what a script costs on the oldest release, if that may be the user's."""
        if not created or created[0].options.target is not None:
            return
        oldest = RELEASES[0].name
        message = (
            "No Trailblaze version is known, so a recent one is assumed, and keyed bodies run as "
            f"scripts in tools/generated/. On {oldest} a script needs bun and esbuild (in an APK, "
            f"the Gradle plug-in), and the graph loses the edge. --target {oldest} avoids both."
        )
        found = finding("assumed-target", created[0].trailmap.manifest, 1, message)
        self._tree.report(found, "scripts")


def _require_proof(failures: Sequence[Finding]) -> None:
    """Raise Refusal if the proof has failed, which is a fault of ours."""
    if failures:
        first = failures[0]
        raise Refusal(replace(first, message=f"{first.message} {_PLEASE_REPORT}", result=None))


# Editing `target.tools`. Up to September 2026, Trailblaze finds only the scripts that are listed
# there. On every release, a listed name without a script makes it drop the whole trailmap.


def _update_listing(
    manifest: Document, added: Sequence[str], removed: Collection[str], generated: Collection[str]
) -> Document:
    """Return the manifest with these changes to its list. Raises Refusal.

    A new name goes in order among the `generated` ones, so that two branches that each add an
    edge seldom change the same line.
    """
    edited = manifest
    if added:
        edited = _add_names(edited, sorted(added), generated)
    if removed:
        edited = _remove_names(edited, removed)
    _require_only_the_list_changed(manifest, edited, added, removed)
    return edited


def _remove_from_platforms(manifest: Document, names: Collection[str]) -> Document:
    """Return the manifest without these names in its platforms' lists. Raises Refusal."""
    editor = Editor(manifest)
    for platform in manifest.root["target"]["platforms"].children:
        if tools := platform.get("tools"):
            _remove_entries(editor, platform, tools, names)
    return editor.changed()


def _add_names(manifest: Document, names: Sequence[str], generated: Collection[str]) -> Document:
    """Return the manifest with the names in `target.tools`, in the style that it has."""
    editor = Editor(manifest, detect_indentation(manifest.root))
    target = manifest.root["target"]
    tools = target.get("tools")
    entries = items_of(tools)
    spelled = [spell_scalar(name) for name in names]
    if tools is None and target.children and not target.is_block:
        editor.add_after(target.children[-1], [f"tools: [{', '.join(spelled)}]"])
    elif tools is None:
        editor.insert(target, None, "\n  - ".join(["tools:", *spelled]))
    elif entries and not tools.is_block:
        editor.add_after(entries[-1], spelled)
    else:
        for name in names:
            editor.insert(
                tools, _find_position(name, entries, generated), f"- {spell_scalar(name)}"
            )
    return editor.changed()


def _find_position(name: str, entries: Sequence[Node], generated: Collection[str]) -> int | None:
    """Return the index of the first generated name that sorts after this one; None for the end."""
    for index, entry in enumerate(entries):
        if isinstance(entry.data, str) and entry.data in generated and entry.data > name:
            return index
    return None


def _remove_names(manifest: Document, names: Collection[str]) -> Document:
    editor = Editor(manifest)
    target = manifest.root["target"]
    _remove_entries(editor, target, target["tools"], names)
    return editor.changed()


def _remove_entries(editor: Editor, holder: Node, tools: Node, names: Collection[str]) -> None:
    """Take the names out of `tools`, and the key out of its `holder` if no name is left."""
    leaving = [entry for entry in tools.children if str(entry.data) in names]
    if not leaving:
        return
    if len(leaving) < len(tools.children):
        _cut(editor, tools, leaving)
    elif len(holder.children) > 1:
        _cut(editor, holder, [tools])
    else:  # the key stays, since an empty `target:` would be no target
        comments = filter(None, tools.comments)
        editor.replace(tools, "\n".join([*comments, "tools: []"]))


def _cut(editor: Editor, parent: Node, nodes: Sequence[Node]) -> None:
    """Take out these children, and leave the comments that they have."""
    if not parent.is_block:
        editor.cut_from_flow(parent, nodes)
        return
    for node in nodes:
        comments = list(filter(None, node.comments))
        editor.cut(parent, node, comments)


def _require_only_the_list_changed(
    before: Document, after: Document, added: Sequence[str], removed: Collection[str]
) -> None:
    """Raise Refusal unless the edit changed just these names, and kept every comment."""
    old = deepcopy(before.data)
    new = deepcopy(after.data)
    kept = [name for name in _pop_list(old) if name not in removed]
    has_right_names = sorted(_pop_list(new)) == sorted([*kept, *added])
    has_every_comment = len(after.source.comments) == len(before.source.comments)
    if old != new or not has_right_names or not has_every_comment:
        message = "`target.tools` could not be edited. Write it with one name on each line."
        raise before.root["target"].refusal("verify-failed", message)


def _pop_list(manifest: dict[str, Any]) -> list[str]:
    """Take `target.tools` out of a manifest's data, and return its names."""
    return [str(name) for name in sequence(manifest["target"].pop("tools", None))]
