"""Read and convert one share of the selected files."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from migrate.conversion import Conversion
from migrate.findings import Finding
from migrate.merge.failure import internal_failure
from migrate.settings.file_options import FileOptions
from migrate.workspace.batches import Converted, Group
from migrate.workspace.files import Snapshot, content_of

Command = Literal["convert", "split"]
ReadSnapshot = Callable[[str], Snapshot | Finding]


@dataclass(frozen=True)
class Converter:
    """Reads and converts a batch, here or in a worker."""

    command: Command
    options_for: FileOptions
    read: ReadSnapshot

    def __call__(self, batch: Sequence[Group]) -> list[Converted]:
        return [converted for group in batch for converted in self._convert(group)]

    def _convert(self, group: Group) -> Iterator[Converted]:
        paths = sorted(group.selected + group.neighbours + group.excluded)
        snapshots = {path: self.read(path) for path in paths}
        try:
            conversions = self._conversions(group, {p: content_of(snapshots[p]) for p in paths})
        except Exception as error:
            conversions = [internal_failure(group.kind, group.selected, error)]
        selected = set(group.selected)
        for conversion in conversions:
            if group.neighbours and selected.isdisjoint(conversion.sources):
                continue
            used = (*conversion.sources, *conversion.deletes)
            kept = {p: read for p in used if isinstance(read := snapshots.get(p), Snapshot)}
            marked = (self.options_for.marked(f, conversion.sources) for f in conversion.findings)
            conversion = replace(conversion, findings=tuple(marked))
            yield Converted(conversion, kept if conversion.writes or conversion.deletes else {})

    def _conversions(self, group: Group, files: Mapping[str, bytes | Finding]) -> list[Conversion]:
        """Convert or split one group. The parent of workers never needs these imports."""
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
