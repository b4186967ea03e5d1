"""Merge three converted trees.

Each Trailblaze file that both sides changed is merged here, and then put alike into all three
trees. Git merges the rest as it always does: other files, renames, deletions, modes and links.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from migrate.branches.converting import ConvertedSides, plan_tree, write_changes
from migrate.branches.devices import follow_renamed_devices
from migrate.branches.files import Labels, MergedFile, merge_file
from migrate.branches.sides import is_legacy, is_trailblaze_file
from migrate.branches.versions import Versions
from migrate.edge_scripts.generator import find_origin
from migrate.findings import Finding, Refusal, finding
from migrate.model.pack import GENERATED
from migrate.source import Document, read
from migrate.workspace.revision import (
    BASE,
    FILE_MODE,
    OURS,
    THEIRS,
    Listing,
    MergedTree,
    NewFile,
    ScratchTree,
    Stages,
    TreeEntry,
)

Paths = Versions[str]  # one file's path in each tree, since a side may have renamed it


@dataclass
class TreeMerge:
    """The merge of three trees, and what there is to say of it."""

    merged: MergedTree
    findings: list[Finding]
    groups: list[set[str]]  # paths that stand or fall together


class _ParsedVersion(NamedTuple):
    """One version of a file."""

    document: Document | None  # None if it is missing, or cannot be read
    is_legacy: bool


class TreeMerger:
    """Holds the state of one merge. Call `merge` once."""

    def __init__(self, scratch: ScratchTree, sides: ConvertedSides, labels: Labels) -> None:
        self._scratch = scratch
        self._sides = sides
        self._labels = labels
        self._files = sides.trees.map(scratch.list_files)
        self._files_for_git: Versions[dict[str, TreeEntry]] = self._files.map(dict)
        self._unmerged: dict[str, Stages] = {}
        self._findings = list(sides.findings)
        self._groups = list(sides.groups)

    def merge(self) -> TreeMerge:
        """Return the merge of the three trees."""
        self._scratch.load(self._sides.trees.main)  # whose attributes say how to read a file
        for path in sorted(self._sides.held):
            self._leave_unmerged(path)
        for paths in self._match_paths():
            self._groups.append(set(paths))
            if self._is_edited_twice(paths):
                self._merge_file(paths)

        stale_scripts = self._set_generated_scripts_aside()
        tree = self._merge_with_git()
        tree = self._generate_scripts(tree, stale_scripts)

        result = self._scratch.list_files(tree)
        findings = [found for found in self._findings if not self._is_mended(found, result)]
        for found in findings:
            # A script of the branch that would break must not be committed unseen.
            is_blocking = found.severity == "error" and found.path in result
            if is_blocking and found.path not in self._unmerged:
                self._mark_unmerged(found.path, Versions(found.path, found.path, found.path))
        return TreeMerge(MergedTree(tree, self._unmerged), findings, self._groups)

    # Trailblaze's files

    def _match_paths(self) -> list[Paths]:
        """Return the three paths of each Trailblaze file that the base or the branch has."""
        trees = self._sides.trees
        renamed_on_branch = self._find_renames_on_branch()
        renamed_on_main = self._scratch.find_renames(trees.base, trees.main)
        new_names = {*renamed_on_branch.values(), *renamed_on_main.values()}

        matches = []
        for path in sorted({*self._files.base, *self._files.branch} - new_names):
            on_branch, on_main = renamed_on_branch.get(path, path), renamed_on_main.get(path, path)
            paths = Versions(path, on_branch, on_main)
            if is_trailblaze_file(path) and self._sides.held.isdisjoint(paths):
                matches.append(paths)
        return matches

    def _find_renames_on_branch(self) -> dict[str, str]:
        """Return the new path of each converted file that the branch has moved, by its old path.

        Git misses the move of a test that also lost a device, but sees that of its legacy files.
        """
        trees = self._sides.trees
        renames = self._scratch.find_renames(trees.base, trees.branch)
        for old, new in self._sides.renames.items():
            is_moved = old not in self._files.branch and new not in self._files.base
            if is_moved and new not in renames.values():
                renames.setdefault(old, new)
        return renames

    def _is_edited_twice(self, paths: Paths) -> bool:
        """Return whether both sides changed a file, not alike, and did not move it to two paths."""
        base, branch, main = self._get_entries(paths)
        is_renamed_twice = len(set(paths)) == 3
        if branch is None or main is None or is_renamed_twice:
            return False
        if base is not None and base.blob in (branch.blob, main.blob):
            return False
        return branch.blob != main.blob

    def _merge_file(self, paths: Paths) -> None:
        """Merge a file, and give git the result in all three trees."""
        entries = self._get_entries(paths)
        base, branch, main = entries
        assert branch is not None and main is not None
        path = paths.pick_changed()
        is_regular = all(entry is None or entry.is_regular for entry in entries)
        if not is_regular or self._is_taken(path, paths):
            return
        try:
            merged = self._merge_contents(path, paths)
        except Refusal as refusal:
            cause = refusal.findings[0].message
            message = f"The edits cannot be carried into main's {paths.main}. {cause}"
            self._report_conflict(paths.branch, message)
            self._leave_unmerged(paths.branch)
            return
        if merged is None:
            return

        # The attributes of the side that has the path say how its blob is made.
        tree = self._sides.trees.main if path == paths.main else self._sides.trees.branch
        tree = self._scratch.write(tree, {path: NewFile(merged.text.encode())})
        old_mode = base.mode if base else FILE_MODE
        mode = Versions(old_mode, branch.mode, main.mode).pick_changed()
        entry = TreeEntry(mode, self._scratch.find_blob(tree, path))
        for files, own_path in zip(self._files_for_git, paths, strict=True):
            files.pop(own_path, None)
            files[path] = entry
        if merged.findings:
            self._findings += merged.findings
            self._mark_unmerged(path, paths)

    def _is_taken(self, path: str, paths: Paths) -> bool:
        """Return whether one of the trees has another file at the path that this one moves to."""
        for files, own_path in zip(self._files, paths, strict=True):
            if path != own_path and path in files:
                return True
        return False

    def _merge_contents(self, path: str, paths: Paths) -> MergedFile | None:
        """Return the merged file, or None to leave it to git. Raises Refusal if neither can."""
        entries = self._get_entries(paths)
        base = self._parse(path, paths.base, entries.base)
        branch = self._parse(path, paths.branch, entries.branch)
        main = self._parse(path, paths.main, entries.main)
        if branch.is_legacy != main.is_legacy:
            cause = (
                "The two are not in one format, so make these edits there, and remove this file."
            )
            raise Refusal(finding("merge-conflict", path, 1, cause))
        if branch.document is None or main.document is None:
            return None

        # A base in another format cannot be compared, so the file counts as new on both sides.
        old = base.document if base.is_legacy == main.is_legacy else None
        for document in filter(None, (old, branch.document, main.document)):
            if not isinstance(document.data, dict) or not document.root.is_block:
                return None
        lineage = self._sides.settings.lineage
        if old is None:
            return merge_file(None, branch.document, main.document, lineage, self._labels)
        renames = self._sides.renamed_devices.get(paths.branch, {})
        trails = Versions(old, branch.document, main.document)
        trails = follow_renamed_devices(trails, renames, lineage)
        return merge_file(trails.base, trails.branch, trails.main, lineage, self._labels)

    def _parse(self, merged_path: str, own_path: str, entry: TreeEntry | None) -> _ParsedVersion:
        """Read one version of a file, under the path that the merged file will have."""
        if entry is None:
            return _ParsedVersion(None, is_legacy=True)
        content = self._scratch.read(own_path, entry)
        try:
            return _ParsedVersion(read(merged_path, content), is_legacy(own_path, content))
        except Refusal:
            return _ParsedVersion(None, is_legacy=True)  # no migration has written it

    def _leave_unmerged(self, path: str) -> None:
        """Leave a file as the branch has it, unmerged, and with an error that says why."""
        entry = self._files.branch.get(path)
        for files in self._files_for_git:
            files.pop(path, None)
            if entry:
                files[path] = entry
        self._mark_unmerged(path, Versions(path, path, path))

        has_error = any(
            found.path == path and found.severity == "error" for found in self._findings
        )
        if entry is None:
            message = (
                "This file was deleted, but its test cannot be converted. "
                "Delete its part of the unified file, and `git rm` this one."
            )
            self._report_conflict(path, message)
        elif not has_error:
            message = (
                "Its edits are not carried, since its test cannot be converted. "
                "Mend that, and run `convert`."
            )
            self._report_conflict(path, message)

    # Scripts

    def _set_generated_scripts_aside(self) -> set[str]:
        """Keep from git the generated scripts that both sides changed, and return their paths."""
        stale = set()
        for path, on_main in self._files.main.items():
            if f"/{GENERATED}/" not in f"/{path}":
                continue
            in_base, on_branch = self._files.base.get(path), self._files.branch.get(path)
            do_all_differ = len({in_base, on_branch, on_main}) == 3
            if on_branch is None or not do_all_differ:
                continue
            if self._is_generated(path, on_main) and self._is_generated(path, on_branch):
                stale.add(path)
                for files in self._files_for_git:
                    files[path] = on_main
        return stale

    def _is_generated(self, path: str, entry: TreeEntry) -> bool:
        text = self._scratch.read(path, entry).decode(errors="replace")
        return find_origin(text) is not None

    def _generate_scripts(self, tree: str, scripts: set[str]) -> str:
        """Return the tree with these scripts made from the merged edges."""
        if not scripts:
            return tree
        plan = plan_tree(self._scratch, tree, self._sides.settings)
        writes = [change for change in plan.changes if change.path in scripts and change.data]
        return write_changes(self._scratch, tree, writes)

    def _is_mended(self, found: Finding, result: Listing) -> bool:
        """Return whether a finding is about a script's line that the merge no longer has."""
        old, new = self._files.branch.get(found.path), result.get(found.path)
        if found.code != "stale-reference" or old is None or old == new:
            return False
        if new is None:
            # Main has deleted the script, unless it has only moved it.
            trees = self._sides.trees
            return found.path not in self._scratch.find_renames(trees.base, trees.main)
        old_lines = self._scratch.read(found.path, old).splitlines()
        new_lines = self._scratch.read(found.path, new).splitlines()
        if not 1 <= found.line <= len(old_lines):
            return False
        return old_lines[found.line - 1] not in new_lines

    # Git's part

    def _merge_with_git(self) -> str:
        """Have git merge all other files, note its conflicts, and return the merged tree."""
        trees = self._files_for_git.map(self._scratch.build)
        base, ours, theirs = trees.order_for_git(self._labels.main_is_ours)
        merged = self._scratch.merge(base, ours, theirs, [self._labels.ours, self._labels.theirs])
        for path, stages in merged.unmerged.items():
            self._report_conflict(path, self._describe_gits_conflict(stages))
            self._unmerged.setdefault(path, stages)
        return merged.tree

    def _describe_gits_conflict(self, stages: Stages) -> str:
        """Return the message for a conflict, by which of its stages git has left."""
        ours, theirs = self._labels.ours, self._labels.theirs
        if stages.keys() == {BASE, OURS}:
            return f"{theirs} deleted this file, and {ours} changed it. Keep it or remove it."
        if stages.keys() == {BASE, THEIRS}:
            return f"{ours} deleted this file, and {theirs} changed it. Keep it or remove it."
        if len(stages) == 1:
            return "The sides disagree on where this file belongs. Keep it or remove it."
        return "Both sides changed this file, and git cannot merge the changes."

    def _mark_unmerged(self, path: str, paths: Paths) -> None:
        """Note that the index must hold a file's converted versions as the stages of a path."""
        base, ours, theirs = self._get_entries(paths).order_for_git(self._labels.main_is_ours)
        entries = {BASE: base, OURS: ours, THEIRS: theirs}
        stages = {stage: entry for stage, entry in entries.items() if entry}
        if stages:
            self._unmerged[path] = stages

    def _report_conflict(self, path: str, message: str) -> None:
        self._findings.append(finding("merge-conflict", path, 1, message))

    def _get_entries(self, paths: Paths) -> Versions[TreeEntry | None]:
        files = self._files
        return Versions(
            files.base.get(paths.base), files.branch.get(paths.branch), files.main.get(paths.main)
        )
