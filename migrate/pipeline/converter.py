"""The first stage: convert or split each selected file, in workers if there are many."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from migrate.conversion import Conversion
from migrate.findings import Finding
from migrate.ledger import report_internal_failure
from migrate.settings.file_options import FileOptions
from migrate.split.stage import fit_to_base
from migrate.workspace.base import TreeBase
from migrate.workspace.batches import Converted, FileGroup, group_files, make_batches
from migrate.workspace.files import Snapshot, get_content
from migrate.workspace.tree import Tree
from migrate.workspace.workers import run_all

Command = Literal["convert", "split"]
Progress = Callable[[int, int], object]  # files done, files in all


def convert_files(
    tree: Tree, command: Command, jobs: int | None, progress: Progress | None = None
) -> None:
    """Add a unit to the tree for each bundle, edge and waypoint that is selected."""
    converter = Converter(command, tree.selection.options_for, tree.base)
    batches = make_batches(tree.base, group_files(tree.selection))
    total = len(tree.selection.paths)

    def convert_batches() -> Iterator[Converted]:
        done = 0
        for batch, results in run_all(converter.convert_batch, batches, jobs):
            yield from results
            done += sum(len(group.selected) for group in batch)
            if progress:
                progress(done, total)

    tree.add_all(convert_batches())


class Converter(NamedTuple):
    """Reads and converts files of the base. It can be sent to a worker."""

    command: Command
    options_for: FileOptions
    base: TreeBase

    def convert_batch(self, batch: Sequence[FileGroup]) -> list[Converted]:
        """Return the conversions of several groups. This is a worker's task."""
        results = []
        for group in batch:
            results += self.convert_group(group)
        if self.command == "split":
            return [fit_to_base(result, self.base) for result in results]
        return results

    def convert_group(self, group: FileGroup) -> list[Converted]:
        """Read a group's files, and return a conversion for each unit that is selected."""
        paths = sorted(group.selected + group.neighbours + group.excluded)
        files = {path: self.base.read(path) for path in paths}
        contents = {path: get_content(file) for path, file in files.items()}
        try:
            conversions = self._convert(group, contents)
        except Exception as error:  # a fault of ours holds back this group, and not the run
            conversions = [report_internal_failure(group.kind, group.selected, error)]
        selected = set(group.selected)
        results = []
        for conversion in conversions:
            # A neighbour is converted only as part of a named file's bundle.
            if not group.neighbours or selected.intersection(conversion.sources):
                snapshots = _pick_snapshots(conversion, files)
                results.append(Converted(self._add_outline(conversion), snapshots))
        return results

    def _add_outline(self, conversion: Conversion) -> Conversion:
        """Return the conversion with an outline in place of its parsed files, if it has those."""
        if conversion.parsed is None:
            return conversion
        from migrate.analysis.outline import build_outline

        outline = build_outline(conversion.parsed, self.options_for, conversion.findings)
        return replace(conversion, parsed=None, outline=outline)

    def _convert(self, group: FileGroup, files: Mapping[str, bytes | Finding]) -> list[Conversion]:
        # The parent of workers never needs these imports, which take most of the start-up time.
        if self.command == "split":
            from migrate.split.units import split_files

            return split_files(files, self.options_for, group.excluded)
        if group.kind == "trails":
            from migrate.merge.trails import convert_trails

            return convert_trails(files, self.options_for, group.excluded)
        from migrate.merge.flat.convert import convert_edges, convert_waypoints

        if group.kind == "waypoints":
            return convert_waypoints(files, self.options_for)
        return convert_edges(files, self.options_for)


def _pick_snapshots(
    conversion: Conversion, files: Mapping[str, Snapshot | Finding]
) -> dict[str, Snapshot]:
    """Return the files that must be as they were read for the conversion to be written."""
    if not conversion.writes and not conversion.deletes:
        return {}
    snapshots = {}
    for path in (*conversion.sources, *conversion.deletes):
        file = files.get(path)
        if isinstance(file, Snapshot):
            snapshots[path] = file
    return snapshots
