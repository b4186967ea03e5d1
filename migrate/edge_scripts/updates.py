"""Edit a tree so that it has the scripts that its survey wants.

A script is in one unit with its edge, and is written first. The manifest is written after every
script, and an orphan is deleted last. So wherever a run is cut off, no listed script is missing.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from migrate.conversion import Conversion
from migrate.edge_scripts.listing import relist, remove_from_platforms
from migrate.edge_scripts.survey import ScriptSurvey
from migrate.edge_scripts.trailmap import TrailmapFiles
from migrate.edge_scripts.wanted import WantedScript
from migrate.findings import Finding, Refusal, finding
from migrate.model.edge_header import list_keys_to_nest, nest_tool_keys
from migrate.proof import judge
from migrate.releases import RELEASES
from migrate.workspace.tree import Tree

_PLEASE_REPORT = "Nothing was written: name this file in --exclude, and please report it."


class ScriptUpdater:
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
            self._finish(trailmap, written[trailmap])
        self._warn_of_assumed_release(created)

    def remove_orphans(self) -> None:
        for trailmap in self._survey.trailmaps:
            self._finish(trailmap, [])

    def _write(self, script: WantedScript) -> None:
        """Add the script, proven, to the unit of its definition. Raises Refusal."""
        if script.is_blocked:
            raise Refusal(*(found for found in script.findings if found.severity == "error"))
        tree = self._tree
        writes = self._nest_header(script)
        if not script.is_current:
            _require_none(script.judge(script.text))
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
        """Return the edit as one of the definition if that changes too, else of the script."""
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
        _require_none(judge([file.document], [nested], options).failures)
        return {file.path: file.document.saved(nested.text)}

    def _hold(self, path: str, errors: Sequence[Finding]) -> None:
        """Leave a definition as the user has it."""
        unit = self._units.get(path)
        if unit is None:
            self._tree.add(Conversion("scripts", path, (path,), findings=tuple(errors)))
        else:
            self._tree.replace(unit, replace(unit, findings=tuple(errors), changes=()))

    def _finish(self, trailmap: TrailmapFiles, written: Sequence[WantedScript]) -> None:
        """Bring the manifest up to date with the `written` scripts, and delete the orphans."""
        tree = self._tree
        if trailmap.manifest in tree.held_files() or not self._survey.can_write_in(trailmap):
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
        added = []
        removed = (dropped & trailmap.listed) | self._survey.find_once_generated(missing, trailmap)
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
        manifest = relist(trailmap.document, added, removed, trailmap.generated)
        if gone:
            manifest = remove_from_platforms(manifest, gone)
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


def _require_none(failures: Sequence[Finding]) -> None:
    """Raise Refusal if the proof has failed, which is a fault of ours."""
    if failures:
        first = failures[0]
        raise Refusal(replace(first, message=f"{first.message} {_PLEASE_REPORT}", result=None))
