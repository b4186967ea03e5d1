"""Find which scripts a tree should have, and which it has that it should not.

`convert` and `split` act on the answer, and `check` and `verify` report it.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import permutations

from migrate.conversion import KINDS, MANIFESTS, kind_of
from migrate.edge_scripts.callers import find_trail_calls
from migrate.edge_scripts.definition import ToolDefinition, read_definition
from migrate.edge_scripts.history import find_in_history, is_checked_out_in_part
from migrate.edge_scripts.obstacles import (
    OtherTools,
    ScriptObstacle,
    find_first_body,
    find_obstacles,
)
from migrate.edge_scripts.trailmap import GeneratedFile, TrailmapFiles
from migrate.edge_scripts.wanted import WantedScript
from migrate.findings import Finding, Refusal
from migrate.model.keyed import KeyedFile, read_keyed_file
from migrate.model.pack import TOOL_SUFFIX
from migrate.model.platform import flat_platforms
from migrate.releases import list_judging_releases
from migrate.settings.table import Settings
from migrate.source import Place, node_at, read
from migrate.workspace.tree import Tree

_TO_STAY_FLAT = "Until then it stays flat. To leave it so, name it in --exclude."


class ScriptSurvey:
    """The scripts of the selected definitions, and of those that a stage has edited."""

    def __init__(self, tree: Tree, settings: Settings, manifests: list[str]) -> None:
        self._tree = tree
        self._settings = settings
        self._options_for = tree.selection.options_for
        self._held = tree.held_files()
        self._in_scope = {*tree.selection.paths, *tree.changes}
        if set(settings.only) == set(KINDS):
            self._in_scope.update(tree.selection.layout)
        self._paths = self._list_files(manifests)
        self.trailmaps = self._read_trailmaps(manifests)
        self.unreadable: dict[str, Refusal] = {}  # by path; filled in with `scripts`

    @cached_property
    def scripts(self) -> list[WantedScript]:
        """The script of each definition that the run is about, with what is in its way."""
        definitions = {trailmap: self._read_definitions(trailmap) for trailmap in self.trailmaps}
        targets_by_tool: dict[str, set[str]] = defaultdict(set)
        newly_keyed = set()
        for trailmap in self.trailmaps:
            for definition in definitions[trailmap]:
                targets_by_tool[definition.id] |= trailmap.target_names
                if any(file.flat for file in self._read_origins(definition.path)):
                    newly_keyed.add(definition.id)
        calls = find_trail_calls(self._tree, self._paths, dict(targets_by_tool), newly_keyed)

        scripts = []
        for trailmap in self.trailmaps:
            by_id = {definition.id: definition for definition in definitions[trailmap]}
            for definition in filter(self._is_to_be_done, definitions[trailmap]):
                script = WantedScript(definition, trailmap, self._options_for(definition.path))
                others = OtherTools(
                    scripted=by_id,
                    namesakes=self._list_namesakes(definition, trailmap),
                    calls=calls.get(definition.id, ()),
                    was_flat=definition.id in newly_keyed,
                )
                obstacles = find_obstacles(definition, trailmap, others, script.options)
                for obstacle in obstacles or self._check_place(script):
                    script.findings.append(self._make_finding(obstacle, script))
                scripts.append(script)
        return scripts

    def find_orphans(self, trailmap: TrailmapFiles) -> dict[str, GeneratedFile]:
        """Return the scripts whose definition is gone or flat, by id."""
        orphans = {}
        for tool, script in trailmap.generated.items():
            if self._has_source(tool, trailmap) or not self._may_remove(script):
                continue
            is_unreadable = (
                script.origin in self._paths and script.origin not in trailmap.definitions
            )
            sources = [file.path for file in trailmap.list_definitions(tool)]
            is_held = not self._held.isdisjoint([script.path, *sources])
            if not is_unreadable and not is_held:
                orphans[tool] = script
        if orphans and self._is_incomplete(trailmap):
            return {}
        return orphans

    def find_listed_without_script(self, trailmap: TrailmapFiles) -> list[str]:
        """Return the names in `target.tools` that have no script, and will get none."""
        is_about_edges = "shortcuts" in self._settings.kinds
        if not is_about_edges or trailmap.manifest not in self._tree.selection.layout:
            return []
        missing = []
        for tool in sorted(trailmap.listed):
            is_name = tool != "" and "/" not in tool  # the list of a pack had paths
            if is_name and not trailmap.has_script(tool) and not self._has_source(tool, trailmap):
                missing.append(tool)
        if missing and self._is_incomplete(trailmap):
            return []
        return missing

    def find_once_generated(self, tools: list[str], trailmap: TrailmapFiles) -> set[str]:
        """Return the tools whose script we made: a flat body has the id, or git says so."""
        ours = set()
        for tool in tools:
            if any(file.flat for file in trailmap.list_definitions(tool)):
                ours.add(tool)
        if self._tree.base.is_on_disk:
            directory = self._tree.root / trailmap.directory
            ours |= find_in_history(directory, set(tools) - ours)
        return ours

    def can_write_in(self, trailmap: TrailmapFiles) -> bool:
        """Return whether the plan can reach the trailmap's `tools/` and manifest.

        `--out` mirrors only the PATHs, and outside git the root may lie within the trailmap.
        """
        tree = self._tree
        if trailmap.manifest.startswith("../"):
            return False
        manifest = tree.root / trailmap.manifest
        return tree.in_place or any(map(manifest.is_relative_to, tree.selection.directories))

    # Which files

    def _list_files(self, manifests: list[str]) -> set[str]:
        """Return the files of the work tree and the trailmaps, as the stages so far leave them."""
        tree = self._tree
        directories = list(tree.selection.search)
        for manifest in manifests:
            directory = (tree.root / manifest).parent
            if not any(map(directory.is_relative_to, tree.selection.search)):
                directories.append(directory)
        paths = self._in_scope.union(tree.base.list_files(directories))
        for path, change in tree.changes.items():
            if change.action == "delete":
                paths.discard(path)
        return paths

    def _read_trailmaps(self, manifests: list[str]) -> list[TrailmapFiles]:
        """Return these trailmaps, each with its neighbours: those in the same directory."""
        homes = set(map(_find_home, manifests))
        all_manifests = set(manifests)
        for path in self._paths:
            if posixpath.basename(path) in MANIFESTS and _find_home(path) in homes:
                all_manifests.add(path)

        prefixes = tuple(posixpath.join(posixpath.dirname(path), "") for path in all_manifests)
        paths_by_trailmap = defaultdict(list)
        for path in sorted(self._paths):
            if path.startswith(prefixes):
                paths_by_trailmap[self._options_for.trailmap(path)].append(path)
        trailmaps = []
        for manifest in sorted(all_manifests):
            paths = paths_by_trailmap[self._options_for.trailmap(manifest)]
            trailmaps.append(TrailmapFiles(self._tree, manifest, paths))

        for one, other in permutations(trailmaps, 2):
            have_one_home = _find_home(one.manifest) == _find_home(other.manifest)
            if have_one_home and one.directory != other.directory:
                one.neighbours.append(other)
        return [trailmap for trailmap in trailmaps if trailmap.manifest in manifests]

    def _read_definitions(self, trailmap: TrailmapFiles) -> list[ToolDefinition]:
        definitions = []
        for path, file in trailmap.definitions.items():
            if not self._gets_script(file, trailmap):
                continue
            try:
                definitions.append(read_definition(file))
            except Refusal as refusal:
                if path in self._in_scope and path not in self._held:
                    self.unreadable[path] = refusal
        return definitions

    def _is_incomplete(self, trailmap: TrailmapFiles) -> bool:
        """Return whether a file that seems to be gone may only be outside a sparse checkout."""
        tree = self._tree
        return tree.base.is_on_disk and is_checked_out_in_part(tree.root / trailmap.directory)

    def _has_source(self, tool: str, trailmap: TrailmapFiles) -> bool:
        return any(self._gets_script(file, trailmap) for file in trailmap.list_definitions(tool))

    def _gets_script(self, file: KeyedFile, trailmap: TrailmapFiles) -> bool:
        """Return whether the file runs as a script: it is keyed, or its flat body will not load."""
        options = self._options_for(file.path)
        loads_flat = [release.flat_bodies for release in list_judging_releases(options.runs_on)]
        if file.path.endswith(TOOL_SUFFIX):
            if not file.id or not file.is_legacy or all(loads_flat):
                return False
            # With no target known, a script that is there was made for a release that needs it.
            is_needed = options.keyed_bodies and not any(loads_flat)
            return is_needed or file.id in trailmap.generated
        if not file.id or not file.is_keyed:
            return False
        # A flat copy that `--keep-legacy` keeps is still the tool, and would clash with a script.
        has_flat_copy = any(other.flat for other in trailmap.definitions_by_id[file.id.lower()])
        return not (has_flat_copy and self._settings.keep_legacy and any(loads_flat))

    def _is_to_be_done(self, definition: ToolDefinition) -> bool:
        return definition.path in self._in_scope and definition.path not in self._held

    def _may_remove(self, script: GeneratedFile) -> bool:
        """Return whether the run is about the script: `--only` and `--exclude` leave some alone."""
        kind = kind_of(posixpath.basename(script.origin))
        if kind is None:
            is_selected = set(self._settings.only) == set(KINDS)
        else:
            is_selected = kind in self._settings.kinds or script.origin in self._tree.changes
        excluded = self._options_for.excluded
        return is_selected and not excluded(script.path) and not excluded(script.origin)

    # What is in the way

    def _list_namesakes(
        self, definition: ToolDefinition, trailmap: TrailmapFiles
    ) -> list[KeyedFile]:
        """Return the other tools of this id. A flat copy that is kept on purpose is not one."""
        namesakes = []
        for other in trailmap.definitions_by_id[definition.id.lower()]:
            is_tool = other.flat or other.bodies or other.has_class
            is_kept = other.is_legacy and definition.file.is_keyed and self._settings.keep_legacy
            if is_tool and not is_kept and other.path != definition.path:
                namesakes.append(other)
        return namesakes

    def _check_place(self, script: WantedScript) -> Iterator[ScriptObstacle]:
        """Yield why the script or its listing cannot be written where it belongs."""
        tree, trailmap = self._tree, script.trailmap
        body = find_first_body(script.definition)
        if not self.can_write_in(trailmap) and (script.lacks_listing or not script.is_current):
            message = "Its script belongs outside the given paths. Give the trailmap as the PATH."
            yield ScriptObstacle(body, message)
        if script.present is None and tree.base.exists(script.path):
            message = (
                f"Its script belongs in {script.path}, which was not generated, and so is not "
                "replaced. Move that away."
            )
            yield ScriptObstacle(body, message, code="duplicate-id")
        if script.lacks_listing and trailmap.manifest in self._held:
            message = f"Its script must be listed in {trailmap.manifest}, which has an error."
            yield ScriptObstacle(body, message)

    def _make_finding(self, obstacle: ScriptObstacle, script: WantedScript) -> Finding:
        """Return the finding at its line in the user's file, which may be flat or elsewhere."""
        file = self._find_original(script.definition.file, obstacle.key)
        key = obstacle.key
        if file.flat and key in script.definition.file.bodies:
            key = "tools"
        place: Place = (key,)
        if obstacle.call is not None:
            place = (key, obstacle.call)
        message = obstacle.message
        if file.flat and script.is_edge and obstacle.severity == "error":
            message += f" {_TO_STAY_FLAT}"
        found = node_at(file.document, place).finding(obstacle.code, message)
        return replace(found, severity=obstacle.severity)

    def _find_original(self, result: KeyedFile, key: str) -> KeyedFile:
        """Return the file of the base from which a root key of the result came."""
        originals = self._read_origins(result.path)
        for file in originals:
            if file.document.root.get(key):
                return file
            if file.flat and key in flat_platforms(file.document, self._options_for(file.path)):
                return file
        if originals:
            return originals[0]
        return result

    def _read_origins(self, path: str) -> list[KeyedFile]:
        """Return the files of the base that an edited definition is made from."""
        files = []
        for origin in self._tree.origins(path):
            files.append(read_keyed_file(read(origin, self._tree.original(origin) or b"")))
        return files


def _find_home(manifest: str) -> str:
    """Return the directory that holds a manifest's trailmap, such as `trails/config/trailmaps`."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(manifest), ".."))
