"""The last stage: report or rewrite what other files say of the files that go away."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from migrate.conversion import Conversion
from migrate.findings import Finding, Location, Refusal
from migrate.settings.table import Settings
from migrate.source import read
from migrate.workspace.tree import Tree


class _OriginalLine(NamedTuple):
    location: Location
    text: str


def update_references(tree: Tree, settings: Settings) -> None:
    """Add a unit for each file that names one that is deleted or moved.

    These come last among the writes, and so before the deletes that tell a rerun what moved.
    """
    successors = tree.successors()
    if not successors:
        return
    from migrate.references.search import find_references

    reported = _list_files_with_io_errors(tree)
    frozen = _list_frozen_files(tree)
    # A unit that only deletes has no change for its trail.yaml, which a killed run wrote.
    sources = {unit.path: unit.sources for unit in tree.units}
    for conversion, snapshots in find_references(
        tree.root,
        tree.selection.search,
        successors,
        tree.edited_text,
        rewrite=settings.rewrite_references,
        excluded=lambda path: path in reported or tree.selection.options_for.excluded(path),
        carried=set(tree.carried()),
        frozen=frozen.__contains__,
        values=lambda path: _spell_values(tree, tree.origins(path) or sources.get(path, ())),
    ):
        if tree.edited_text(conversion.path) is not None:
            conversion = _amend_result(tree, conversion)
        if conversion.findings or conversion.writes:
            unit = tree.add(conversion, snapshots)
            if unit.changes:
                tree.indivisible = True


def _list_files_with_io_errors(tree: Tree) -> set[str]:
    paths: set[str] = set()
    for unit in tree.units:
        paths.update(found.path for found in unit.findings if found.code == "io-error")
    return paths


def _list_frozen_files(tree: Tree) -> set[str]:
    """Return the files that must stay untouched: held ones, and what a converted link leads to."""
    frozen = tree.held_files()
    for path, original in tree.originals.items():
        if original.link is not None:
            target = (tree.root / path).resolve()
            if target.is_relative_to(tree.root):
                frozen.add(target.relative_to(tree.root).as_posix())
    return frozen.difference(tree.changes)


def _read_originals(tree: Tree, paths: Iterable[str]) -> dict[str, bytes]:
    return {path: tree.originals[path].content.read() for path in paths if path in tree.originals}


def _spell_values(tree: Tree, sources: Iterable[str]) -> str:
    """Return the sources' values without their comments, as text to search."""
    values = []
    for path, content in _read_originals(tree, sources).items():
        with suppress(Refusal):
            values.append(str(read(path, content).data).replace("\\\\", "\\"))
    return "\n".join(values)


def _amend_result(tree: Tree, conversion: Conversion) -> Conversion:
    """Put the new text into the unit that writes the file, and return only the findings."""
    path = conversion.path
    lines = (tree.edited_text(path) or "").split("\n")
    original_lines = []
    for source, content in _read_originals(tree, tree.origins(path)).items():
        for number, text in enumerate(content.decode(errors="replace").split("\n"), 1):
            original_lines.append(_OriginalLine(Location(source, number), text))
    findings = [_place_in_source(found, lines, original_lines) for found in conversion.findings]
    if conversion.writes:
        tree.amend(path, conversion.writes[path])
    return replace(conversion, writes={}, findings=tuple(findings))


def _place_in_source(found: Finding, lines: list[str], originals: list[_OriginalLine]) -> Finding:
    """Return the finding at the old line that ends in the same text, which a preview can show."""
    found = replace(found, result=Location(found.path, found.line))
    ending = lines[found.line - 1][found.column - 1 :].rstrip()
    candidates = [line for line in originals if line.text.rstrip().endswith(ending)]
    if not candidates:
        return found
    # If the text occurs several times, the second in the result is the second in the sources.
    occurrence = sum(line.rstrip().endswith(ending) for line in lines[: found.line - 1])
    location, text = candidates[min(occurrence, len(candidates) - 1)]
    return replace(found, path=location.path, line=location.line, column=text.rindex(ending) + 1)
