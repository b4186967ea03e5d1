"""Merge three converted trees.

Each Trailblaze file that both sides changed is merged here, and then put alike into all three
trees. Git merges the rest as it always does: other files, renames, deletions, modes and links.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from migrate.branches.converting import ConvertedSides, plan_tree, stage_changes
from migrate.branches.files import Labels, MergedFile, merge_file
from migrate.branches.formats import is_legacy, is_trailblaze_file
from migrate.branches.versions import Versions
from migrate.edge_scripts.generator import find_origin
from migrate.findings import Finding, Refusal, finding
from migrate.model.pack import GENERATED
from migrate.source import Document, read
from migrate.workspace.revision import (
    FILE_MODE,
    Listing,
    MergedTree,
    NewFile,
    ScratchTree,
    Stages,
    TreeEntry,
)


@dataclass
class TreeMerge:
    """The merge of three trees, and what there is to say of it."""

    merged: MergedTree
    findings: list[Finding]
    groups: list[set[str]]  # paths that stand or fall together


class TreeMerger:
    """Merges once."""

    def __init__(self, scratch: ScratchTree, sides: ConvertedSides, labels: Labels) -> None:
        self._scratch = scratch
        self._sides = sides
        self._labels = labels
        self._files = Versions(*map(scratch.list_files, sides.trees))
        # What git is given to merge.
        self._settled = Versions(*map(dict, self._files))
        self._unmerged: dict[str, Stages] = {}
        self._findings = list(sides.findings)
        self._groups = list(sides.groups)

    def merge(self) -> TreeMerge:
        scratch = self._scratch
        scratch.load(self._sides.trees.main)
        for path in sorted(self._sides.held):
            self._hold(path)
        for paths in list(self._find_edited_twice()):
            self._merge_file(paths)
        stale_scripts = self._set_generated_tools_aside()

        base, ours, theirs = map(scratch.build, self._settled)
        if self._labels.main_is_ours:
            ours, theirs = theirs, ours
        tree, unmerged = scratch.merge(base, ours, theirs, [self._labels.ours, self._labels.theirs])
        for path, stages in unmerged.items():
            self._findings.append(finding("merge-conflict", path, 1, self._describe(stages)))
        tree = self._generate_tools(tree, stale_scripts)

        unmerged |= self._unmerged
        result = scratch.list_files(tree)
        self._findings = [found for found in self._findings if not self._is_mended(found, result)]
        for found in self._findings:
            # A script of the branch that would break must not be committed unseen.
            if found.severity == "error" and found.path in result and found.path not in unmerged:
                unmerged[found.path] = self._list_stages(Versions(*[found.path] * 3))
        unmerged = {path: stages for path, stages in unmerged.items() if stages}
        return TreeMerge(MergedTree(tree, unmerged), self._findings, self._groups)

    def _is_mended(self, found: Finding, result: Listing) -> bool:
        """Return whether a finding is about a script's line that the merge no longer has."""
        old, new = self._files.branch.get(found.path), result.get(found.path)
        if found.code != "stale-reference" or old is None or old == new:
            return False
        if new is None:
            # Main has deleted the script, unless it has only moved it.
            trees = self._sides.trees
            return found.path not in self._scratch.find_renames(trees.base, trees.main)
        lines = self._scratch.read(found.path, old).splitlines()[found.line - 1 : found.line]
        kept = self._scratch.read(found.path, new).splitlines()
        return bool(lines) and lines[0] not in kept

    def _find_edited_twice(self) -> Iterator[Versions[str]]:
        """Yield the three paths of each file of Trailblaze's that the sides changed differently."""
        base, branch = self._files.base, self._files.branch
        trees = self._sides.trees
        on_branch = self._scratch.find_renames(trees.base, trees.branch)
        for gone, new in self._sides.renames.items():
            if gone not in branch and new not in base and new not in on_branch.values():
                on_branch.setdefault(gone, new)
        on_main = self._scratch.find_renames(trees.base, trees.main)
        targets = {*on_branch.values(), *on_main.values()}

        for path in sorted(filter(is_trailblaze_file, {*base, *branch})):
            paths = Versions(path, on_branch.get(path, path), on_main.get(path, path))
            if path in targets or not self._sides.held.isdisjoint(paths):
                continue
            self._groups.append(set(paths))
            old, mine, theirs = self._get_entries(paths)
            is_renamed_twice = len(set(paths)) == 3
            if not mine or not theirs or is_renamed_twice:
                continue
            if len({old and old.blob, mine.blob, theirs.blob}) == 3:
                yield paths

    def _merge_file(self, paths: Versions[str]) -> None:
        base, branch, main = entries = self._get_entries(paths)
        assert branch is not None and main is not None
        path = paths.pick_changed()
        is_taken = any(
            path in files and path != own for files, own in zip(self._files, paths, strict=True)
        )
        if is_taken or not all(entry.is_regular for entry in entries if entry):
            return
        try:
            merged = self._merge_contents(path, paths, entries)
        except Refusal as refusal:
            message = f"The edits cannot be carried into main's {paths.main}. "
            cause = refusal.findings[0].message
            self._findings.append(finding("merge-conflict", paths.branch, 1, message + cause))
            self._hold(paths.branch)
            return
        if merged is None:
            return

        # The attributes of the side that has the path say how its blob is made.
        tree = self._sides.trees.main if path == paths.main else self._sides.trees.branch
        tree = self._scratch.write(tree, {path: NewFile(merged.text.encode())})
        old_mode = base.mode if base else FILE_MODE
        mode = Versions(old_mode, branch.mode, main.mode).pick_changed()
        for files, own in zip(self._settled, paths, strict=True):
            files.pop(own, None)
            files[path] = TreeEntry(mode, self._scratch.find_blob(tree, path))
        if merged.findings:
            self._findings += merged.findings
            self._unmerged[path] = self._list_stages(paths)

    def _merge_contents(
        self, path: str, paths: Versions[str], entries: Versions[TreeEntry | None]
    ) -> MergedFile | None:
        """Return the merged file, or None to leave it to git. Raises Refusal if neither can."""
        documents: list[Document | None] = []
        formats = []
        for own, entry in zip(paths, entries, strict=True):
            content = self._scratch.read(own, entry) if entry else b""
            try:
                document = read(path, content)  # which refuses a missing base, as it is empty
                formats.append(is_legacy(own, content))
                documents.append(document)
            except Refusal:
                formats.append(True)
                documents.append(None)
        if formats[1] != formats[2]:
            cause = (
                "The two are not in one format, so make these edits there, and remove this file."
            )
            raise Refusal(finding("merge-conflict", path, 1, cause))

        base, branch, main = documents
        if branch is None or main is None:
            return None
        if formats[0] != formats[2]:
            base = None
        for document in filter(None, (base, branch, main)):
            if not isinstance(document.data, dict) or not document.root.is_block:
                return None
        return merge_file(base, branch, main, self._sides.settings.lineage, self._labels)

    def _hold(self, path: str) -> None:
        """Leave a file of the branch unmerged, as the branch has it."""
        entry = self._files.branch.get(path)
        for files in self._settled:
            files.pop(path, None)
            if entry:
                files[path] = entry
        self._unmerged[path] = self._list_stages(Versions(path, path, path))
        if entry is None:
            message = (
                "This file was deleted, but its test cannot be converted. "
                "Delete its part of the unified file, and `git rm` this one."
            )
            self._findings.append(finding("merge-conflict", path, 1, message))
        elif not any(found.path == path and found.severity == "error" for found in self._findings):
            message = (
                "Its edits are not carried, since its test cannot be converted. "
                "Mend that, and run `convert`."
            )
            self._findings.append(finding("merge-conflict", path, 1, message))

    def _set_generated_tools_aside(self) -> set[str]:
        """Keep from git the generated scripts that both sides changed, and return their paths."""
        stale = set()
        for path, entry in self._files.main.items():
            versions = {files.get(path) for files in self._files}
            if f"/{GENERATED}/" not in f"/{path}" or len(versions) < 3:
                continue
            if self._is_generated(path, entry) and self._is_generated(
                path, self._files.branch.get(path)
            ):
                stale.add(path)
                for files in self._settled:
                    files[path] = entry
        return stale

    def _is_generated(self, path: str, entry: TreeEntry | None) -> bool:
        if entry is None:
            return False
        return find_origin(self._scratch.read(path, entry).decode(errors="replace")) is not None

    def _generate_tools(self, tree: str, scripts: set[str]) -> str:
        """Return the tree with these scripts made from the merged edges."""
        if not scripts:
            return tree
        plan = plan_tree(self._scratch, tree, self._sides.settings, ())
        writes = [change for change in plan.changes if change.path in scripts and change.data]
        return self._scratch.write(tree, stage_changes(writes))

    def _get_entries(self, paths: Versions[str]) -> Versions[TreeEntry | None]:
        return Versions(*(files.get(path) for files, path in zip(self._files, paths, strict=True)))

    def _list_stages(self, paths: Versions[str]) -> Stages:
        base, ours, theirs = self._get_entries(paths)
        if self._labels.main_is_ours:
            ours, theirs = theirs, ours
        return {stage: entry for stage, entry in enumerate((base, ours, theirs), 1) if entry}

    def _describe(self, stages: Stages) -> str:
        """Return the message for a conflict that git has found."""
        ours, theirs = self._labels.ours, self._labels.theirs
        if stages.keys() == {1, 2}:
            return f"{theirs} deleted this file, and {ours} changed it. Keep it or remove it."
        if stages.keys() == {1, 3}:
            return f"{ours} deleted this file, and {theirs} changed it. Keep it or remove it."
        if len(stages) == 1:
            return "The sides disagree on where this file belongs. Keep it or remove it."
        return "Both sides changed this file, and git cannot merge the changes."
