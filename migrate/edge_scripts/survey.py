"""Find which scripts a tree should have, and which it has that it should not.

`convert` and `split` act on the answer, and `check` and `verify` report it.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations

from migrate.conversion import MANIFESTS, Options, kind_of
from migrate.edge_scripts.definition import ToolDefinition, read_definition
from migrate.edge_scripts.generator import write_script
from migrate.edge_scripts.obstacles import (
    OtherTools,
    ScriptObstacle,
    find_obstacles,
    find_trail_calls,
)
from migrate.edge_scripts.trailmap import GeneratedFile, TrailmapFiles
from migrate.findings import Finding, Refusal
from migrate.model.keyed import KeyedFile, read_keyed_file
from migrate.model.pack import TOOL_SUFFIX
from migrate.model.platform import flat_platforms
from migrate.proof.script import judge_script
from migrate.proof.script_reader import UnknownSyntax, read_script
from migrate.releases import list_judging_releases
from migrate.settings.table import Settings
from migrate.source import Place, node_at, read
from migrate.workspace.tree import Tree

_ADVICE_TO_STAY_FLAT = "Until then it stays flat. To leave it so, name it in --exclude."


@dataclass(eq=False)
class WantedScript:
    """The script of one definition. With an error among its `findings`, it cannot be written."""

    definition: ToolDefinition
    trailmap: TrailmapFiles
    options: Options
    findings: list[Finding] = field(default_factory=list)

    @property
    def path(self) -> str:
        return self.trailmap.locate_script(self.definition.id)

    @property
    def present(self) -> GeneratedFile | None:
        """The script that the tree has, if any."""
        return self.trailmap.generated.get(self.definition.id)

    @property
    def is_blocked(self) -> bool:
        return any(found.severity == "error" for found in self.findings)

    @property
    def is_edge(self) -> bool:
        return not self.definition.path.endswith(TOOL_SUFFIX)

    @cached_property
    def text(self) -> str:
        """The text that the script should have."""
        definition, trailmap = self.definition, self.trailmap
        is_offered = trailmap.is_named(definition.id) and not definition.is_hidden
        origin = trailmap.make_relative(definition.path)
        text = write_script(definition, origin, self.options, is_offered=is_offered)
        return definition.file.document.saved(text)

    @property
    def is_current(self) -> bool:
        """Whether the script is there, and at most a formatter has changed it."""
        if self.present is None or self.present.origin != self.definition.path:
            return False
        if self.present.text == self.text:
            return True
        try:
            return read_script(self.present.text) == read_script(self.text)
        except UnknownSyntax:
            return False

    @property
    def lacks_listing(self) -> bool:
        """Whether a release that may run it would not find it.

        A tool file is never listed: where the list matters, its own body is the tool.
        """
        needs_listing = self.is_edge and not self.options.release.unlisted_scripts
        is_listed = self.trailmap.is_listed(self.definition.id)
        return needs_listing and self.trailmap.has_target and not is_listed

    @property
    def is_listed_twice(self) -> bool:
        """Whether a platform's list has it beside `target.tools`, which drops the trailmap."""
        tool = self.definition.id
        return tool in self.trailmap.listed and tool in self.trailmap.platforms_by_tool

    def judge(self, text: str) -> list[Finding]:
        """Return each way in which a text of the script does not do what the definition says."""
        is_named = self.trailmap.is_named(self.definition.id)
        document = self.definition.file.document
        return judge_script(document, self.path, text, self.options, is_named=is_named)

    def make_finding(self, code: str, message: str) -> Finding:
        """Return a finding at the definition's first body."""
        body = self.definition.file.document.root[self.definition.first_body_key]
        return body.finding(code, message)


class ScriptSurvey:
    """The scripts of the selected definitions, and of those that a stage has edited."""

    def __init__(self, tree: Tree, settings: Settings, manifests: list[str]) -> None:
        self._tree = tree
        self._settings = settings
        self._options_for = tree.selection.options_for
        self._held = tree.find_held_files()
        self._in_scope = {*tree.selection.paths, *tree.changes}
        if settings.takes_tool_files:
            self._in_scope.update(tree.selection.layout)
        self._paths = self._list_files(manifests)
        self.trailmaps = self._read_trailmaps(manifests)
        self.unreadable: dict[str, Refusal] = {}  # by path; filled in with `scripts`

    @cached_property
    def scripts(self) -> list[WantedScript]:
        """The script of each definition that the run is about, with what is in its way."""
        definitions = {trailmap: self._read_definitions(trailmap) for trailmap in self.trailmaps}
        targets_by_tool: dict[str, set[str]] = {}
        newly_keyed = set()
        for trailmap in self.trailmaps:
            for definition in definitions[trailmap]:
                targets_by_tool.setdefault(definition.id, set()).update(trailmap.target_names)
                if any(file.flat for file in self._read_origins(definition.path)):
                    newly_keyed.add(definition.id)
        calls = find_trail_calls(self._tree, self._paths, targets_by_tool, newly_keyed)

        scripts = []
        for trailmap in self.trailmaps:
            by_id = {definition.id: definition for definition in definitions[trailmap]}
            for definition in definitions[trailmap]:
                if not self._is_to_be_done(definition.path):
                    continue
                others = OtherTools(
                    scripted=by_id,
                    namesakes=self._list_namesakes(definition, trailmap),
                    calls=calls.get(definition.id, ()),
                    was_flat=definition.id in newly_keyed,
                )
                scripts.append(self._plan_script(definition, trailmap, others))
        return scripts

    def find_orphans(self, trailmap: TrailmapFiles) -> dict[str, GeneratedFile]:
        """Return the scripts whose definition is gone or flat, by id."""
        orphans = {}
        for tool, script in trailmap.generated.items():
            if self._has_source(tool, trailmap) or not self._may_remove(script):
                continue
            origin_exists = script.origin in self._paths
            is_unreadable = origin_exists and script.origin not in trailmap.definitions
            sources = [file.path for file in trailmap.list_definitions(tool)]
            is_held = not self._held.isdisjoint([script.path, *sources])
            if not is_unreadable and not is_held:
                orphans[tool] = script
        if orphans and trailmap.is_checked_out_in_part():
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
        if missing and trailmap.is_checked_out_in_part():
            return []
        return missing

    def find_once_generated(self, tools: list[str], trailmap: TrailmapFiles) -> set[str]:
        """Return the tools whose script we made: a flat body has the id, or git says so."""
        ours = set()
        for tool in tools:
            if any(file.flat for file in trailmap.list_definitions(tool)):
                ours.add(tool)
        return ours | trailmap.find_in_history(set(tools) - ours)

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
        parents = set(map(_find_parent, manifests))
        all_manifests = set(manifests)
        for path in self._paths:
            if posixpath.basename(path) in MANIFESTS and _find_parent(path) in parents:
                all_manifests.add(path)

        directories = set(map(posixpath.dirname, all_manifests))
        prefixes = tuple(posixpath.join(directory, "") for directory in directories)
        paths_by_trailmap = defaultdict(list)
        for path in sorted(self._paths):
            if path.startswith(prefixes):
                paths_by_trailmap[self._options_for.find_trailmap(path)].append(path)
        trailmaps = []
        for manifest in sorted(all_manifests):
            paths = paths_by_trailmap[self._options_for.find_trailmap(manifest)]
            trailmaps.append(TrailmapFiles(self._tree, manifest, paths))

        for one, other in permutations(trailmaps, 2):
            have_same_parent = _find_parent(one.manifest) == _find_parent(other.manifest)
            if have_same_parent and one.directory != other.directory:
                one.neighbours.append(other)
        return [trailmap for trailmap in trailmaps if trailmap.manifest in manifests]

    def _read_definitions(self, trailmap: TrailmapFiles) -> list[ToolDefinition]:
        """Return the definitions that get a script. A malformed one goes to `unreadable`."""
        definitions = []
        for path, file in trailmap.definitions.items():
            if not self._gets_script(file, trailmap):
                continue
            try:
                definitions.append(read_definition(file))
            except Refusal as refusal:
                if self._is_to_be_done(path):
                    self.unreadable[path] = refusal
        return definitions

    def _has_source(self, tool: str, trailmap: TrailmapFiles) -> bool:
        """Return whether the trailmap has a definition that this tool's script is made from."""
        return any(self._gets_script(file, trailmap) for file in trailmap.list_definitions(tool))

    def _gets_script(self, file: KeyedFile, trailmap: TrailmapFiles) -> bool:
        """Return whether the file runs as a script: it is keyed, or its flat body will not load."""
        if not file.id:
            return False
        options = self._options_for(file.path)
        # With no target known there are several releases, which may disagree.
        loads_flat = [release.flat_bodies for release in list_judging_releases(options.runs_on)]
        if file.path.endswith(TOOL_SUFFIX):
            if not file.is_legacy or all(loads_flat):
                return False
            # With no target known, a script that is there was made for a release that needs it.
            is_needed = options.keyed_bodies and not any(loads_flat)
            return is_needed or file.id in trailmap.generated
        if not file.is_keyed:
            return False
        # A flat copy that `--keep-legacy` keeps is still the tool, and would clash with a script.
        has_flat_copy = any(other.flat for other in trailmap.definitions_by_id[file.id.lower()])
        flat_copy_runs = has_flat_copy and self._settings.keep_legacy and any(loads_flat)
        return not flat_copy_runs

    def _is_to_be_done(self, path: str) -> bool:
        """Return whether the run is about a definition, and no error has held it back."""
        return path in self._in_scope and path not in self._held

    def _may_remove(self, script: GeneratedFile) -> bool:
        """Return whether the run is about the script: `--only` and `--exclude` leave some alone."""
        kind = kind_of(posixpath.basename(script.origin))
        if kind is None:
            is_selected = self._settings.takes_tool_files
        else:
            is_selected = kind in self._settings.kinds or script.origin in self._tree.changes
        excluded = self._options_for.is_excluded
        return is_selected and not excluded(script.path) and not excluded(script.origin)

    # What is in the way

    def _plan_script(
        self, definition: ToolDefinition, trailmap: TrailmapFiles, others: OtherTools
    ) -> WantedScript:
        """Return the definition's script, with a finding for each obstacle."""
        script = WantedScript(definition, trailmap, self._options_for(definition.path))
        obstacles = find_obstacles(definition, trailmap, others, script.options)
        if not obstacles:
            obstacles = list(self._check_writable(script))
        for obstacle in obstacles:
            script.findings.append(self._make_finding(obstacle, script))
        return script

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

    def _check_writable(self, script: WantedScript) -> Iterator[ScriptObstacle]:
        """Yield why the script or its listing cannot be written where it belongs."""
        tree, trailmap = self._tree, script.trailmap
        body = script.definition.first_body_key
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
            message += f" {_ADVICE_TO_STAY_FLAT}"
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
        for origin in self._tree.get_origins(path):
            files.append(read_keyed_file(read(origin, self._tree.read_original(origin) or b"")))
        return files


def _find_parent(manifest: str) -> str:
    """Return the directory that holds a manifest's trailmap, such as `trails/config/trailmaps`."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(manifest), ".."))
