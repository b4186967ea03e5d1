"""Adds to a plan what other files say of the files that it moves."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from migrate.conversion import Conversion
from migrate.findings import Finding, Location, Refusal
from migrate.source import read
from migrate.workspace.changes import Unit
from migrate.workspace.discover import Selection
from migrate.workspace.draft import Draft
from migrate.workspace.spool import Spool


def add_references(
    draft: Draft, selection: Selection, *, rewrite: bool, moved: Mapping[str, str] | None = None
) -> None:
    """Add a unit for each file that names a deleted one, or one of those that are `moved` later.

    They come last among the writes, and so before the deletes that tell a rerun what moved.
    """
    deleted = {
        change.path: unit.path
        for unit in draft.units
        for change in unit.changes
        if change.action == "delete"
    }
    if not deleted and not moved:
        return
    from migrate.references.search import find_references

    plan, options_for = _Planned(draft), selection.options_for
    reported = {f.path for unit in draft.units for f in unit.findings if f.code == "io-error"}
    for conversion, snapshots in find_references(
        draft.root,
        selection.search,
        {**deleted, **(moved or {})},
        plan.text,
        rewrite=rewrite,
        excluded=lambda path: path in reported or options_for.excluded(path),
        carried=set(moved or ()).difference(deleted),
        frozen=plan.is_frozen,
        values=plan.values,
    ):
        if plan.text(conversion.path) is not None:
            conversion = plan.absorbed(conversion)
        findings = tuple(options_for.marked(f, [conversion.path]) for f in conversion.findings)
        if findings or conversion.writes:
            unit = draft.unit(replace(conversion, findings=findings), snapshots)
            draft.units.append(unit)
            draft.indivisible |= bool(unit.changes)


class _Planned:
    """The files that the draft writes already, and what they are made from."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._changes, self._spool = draft, draft.changes(), Spool()
        self._index = {unit.path: n for n, unit in enumerate(draft.units)}
        self._index |= {c.path: n for n, unit in enumerate(draft.units) for c in unit.changes}

    def text(self, path: str) -> str | None:
        return self._changes[path].text if path in self._changes else None

    def is_frozen(self, path: str) -> bool:
        """Whether the file may not be edited.

        The files of a refused unit stay untouched, as does what a converted link leads to.
        """
        return path in self._frozen and path not in self._changes

    def values(self, path: str) -> str:
        return "\n".join(self._values(path))

    def absorbed(self, conversion: Conversion) -> Conversion:
        """Put its text into the unit that writes the file. Its findings move to the old files."""
        path, number = conversion.path, self._index[conversion.path]
        lines = (self.text(path) or "").split("\n")
        old_lines = [
            (Location(source, n), line)
            for source, content in self._sources(path)
            for n, line in enumerate(content.decode(errors="replace").split("\n"), 1)
        ]
        findings = tuple(_in_source(found, lines, old_lines) for found in conversion.findings)
        if conversion.writes:
            self._draft.units[number] = self._rewritten(self._draft.units[number], conversion)
        return replace(conversion, writes={}, findings=findings)

    def _rewritten(self, unit: Unit, conversion: Conversion) -> Unit:
        path = conversion.path
        content = self._spool.keep(conversion.writes[path].encode())
        changes = (replace(c, content=content) if c.path == path else c for c in unit.changes)
        return replace(unit, changes=tuple(changes))

    @cached_property
    def _frozen(self) -> set[str]:
        root, sources = self._draft.root, self._draft.sources
        targets = ((root / path).resolve() for path in sources if sources[path].link is not None)
        return {
            *(path for unit in self._draft.units if unit.refused for path in unit.sources),
            *(path.relative_to(root).as_posix() for path in targets if path.is_relative_to(root)),
        }

    def _sources(self, path: str) -> Iterator[tuple[str, bytes]]:
        for source in self._draft.units[self._index[path]].sources if path in self._index else ():
            if source in self._draft.sources:
                yield source, self._draft.sources[source].content.read()

    def _values(self, path: str) -> Iterator[str]:
        for source, content in self._sources(path):
            with suppress(Refusal):
                yield str(read(source, content).data).replace("\\\\", "\\")


def _in_source(found: Finding, lines: list[str], old_lines: list[tuple[Location, str]]) -> Finding:
    """The finding at the old line with the same text from there on, which a preview can show."""
    rest = lines[found.line - 1][found.column - 1 :].rstrip()
    earlier = sum(line.rstrip().endswith(rest) for line in lines[: found.line - 1])
    same = [(at, line.rindex(rest) + 1) for at, line in old_lines if line.rstrip().endswith(rest)]
    found = replace(found, result=Location(found.path, found.line))
    if not same:
        return found
    place, column = same[min(earlier, len(same) - 1)]
    return replace(found, path=place.path, line=place.line, column=column)
