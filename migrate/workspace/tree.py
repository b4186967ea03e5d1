"""The staged tree: a base, and the edits that the stages have made to it.

A stage is a function that reads the tree as the earlier stages left it, and edits it. Nothing is
written: the plan is the tree's difference from its base.

Edits are grouped in units, which are written whole or not at all. Each edited file belongs to
one unit, whose sources are the file's origins. A stage that builds on that file joins its unit.
"""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from migrate.conversion import Conversion, kind_of
from migrate.findings import Finding, Location, Refusal, finding
from migrate.model.pack import apply_renames
from migrate.workspace.base import Links
from migrate.workspace.batches import Converted
from migrate.workspace.changes import (
    BytesInMemory,
    Change,
    Original,
    PackMove,
    Spool,
    Unit,
    move_result,
)
from migrate.workspace.discover import Selection
from migrate.workspace.files import Snapshot

if TYPE_CHECKING:
    from migrate.workspace.treatment import GitView


class TreeState(NamedTuple):
    units: list[Unit]
    indivisible: bool
    findings: list[Finding]
    stopping_errors: list[Finding]


class Tree:
    """The selected files, with the edits so far. Paths are POSIX, and relative to `root`.

    Until `compute_difference()`, a file in a pack that moves goes by its old path.
    """

    def __init__(
        self, selection: Selection, *, in_place: bool = True, may_replace: bool = False
    ) -> None:
        self.selection = selection
        self.root = selection.root
        self.base = selection.base
        self.in_place = in_place  # false if the results will be written elsewhere, as by `--out`
        self.findings = list(selection.findings)  # those of the run, which belong to no unit
        self.originals: dict[str, Original] = {}  # the files of the base that the edits rely on
        self.indivisible = False  # units rely on each other, so all or none must be written
        self.stopping_errors: list[Finding] = []  # while there is one, nothing is written
        self.open_directories: set[str] = set()  # outside the PATHs, and yet open to new files
        self.scriptless_edges: Sequence[str] = ()  # keyed, and outside any trailmap
        self.moves: Sequence[PackMove] = ()
        self.link_targets: Mapping[str, str] = {}  # for each link that the moves would break
        self._renames: dict[str, str] = {}
        self._may_replace = may_replace  # a result may take the place of a file that is no source
        self._spool = Spool()
        # Units are numbered, so that one can be replaced and keep its place in the patch.
        self._next_number = count()
        self._units: dict[int, Unit] = {}
        self._numbers: dict[Unit, int] = {}
        self._changes: dict[str, Change] = {}
        self._unit_by_path: dict[str, Unit] = {}

    # Reading

    @property
    def units(self) -> list[Unit]:
        return list(self._units.values())

    @property
    def changes(self) -> Mapping[str, Change]:
        """The change of each edited file."""
        return self._changes

    @cached_property
    def links(self) -> Links:
        """The symbolic links that the edits could break, excluded or not."""
        if not self.in_place:
            return {}
        return self.base.find_links(self.selection.search)

    @cached_property
    def git(self) -> GitView:
        """Says how git treats the paths of a base on the disk."""
        from migrate.workspace.treatment import GitView  # only an edit raises the question

        return GitView(self.root)

    def read(self, path: str) -> bytes | None:
        """Return a file as the stages so far leave it, or None if it is gone or unreadable."""
        if path in self._changes:
            return self._changes[path].data
        return self.read_original(path)

    def read_through_link(self, path: str) -> bytes | None:
        """Do as `read`, but for a link return what it shows once its target is rewritten."""
        content = self.read(path)
        if content is None or path in self._changes or self.originals[path].link is None:
            return content
        for target, links in self.links.items():
            if path in links and target in self._changes:
                return self._changes[target].data
        return content

    def read_original(self, path: str) -> bytes | None:
        """Return a file of the base, or None if it cannot be read.

        The first reading is kept, so all stages see the same bytes, and a file that changes on
        the disk afterwards is not overwritten.
        """
        if path not in self.originals:
            snapshot = self.base.read(path)
            if isinstance(snapshot, Finding):
                return None
            self._remember({path: snapshot})
        return self.originals[path].content.read()

    def read_edited_text(self, path: str) -> str | None:
        """Return the text that a stage has given a file, or None if none has."""
        if path not in self._changes:
            return None
        return self._changes[path].text

    def list_files(self) -> set[str]:
        """Return the files below the PATHs that are not ignored, as the stages leave them."""
        paths = set(self.base.list_files(self.selection.directories))
        for path, change in self._changes.items():
            if change.action == "delete":
                paths.discard(path)
            else:
                paths.add(path)
        return paths

    def get_origins(self, path: str) -> tuple[str, ...]:
        """Return the files of the base that an edited file is made from."""
        if path not in self._unit_by_path:
            return ()
        return self._unit_by_path[path].sources

    def find_final_path(self, path: str) -> str:
        """Return where a file is once the packs have moved."""
        return apply_renames(path, self._renames)

    def find_held_files(self) -> set[str]:
        """Return the sources of the units that have an error. No stage may edit them."""
        held: set[str] = set()
        for unit in self._units.values():
            if unit.refused:
                held.update(unit.sources)
        return held

    # Editing

    def add_all(self, results: Iterable[Converted]) -> None:
        """Add conversions that do not build on each other, in whatever order they arrive.

        Each is spooled at once, so that the texts of a whole repository are never in memory.
        """
        units = []
        for conversion, snapshots in results:
            self._remember(snapshots)
            units.append(self._make_unit(self._mark_accepted(conversion)))
        for unit in sorted(units, key=lambda unit: (unit.path, unit.sources)):
            created = [change.path for change in unit.changes if change.action == "create"]
            collision = self._find_collision(created, unit.sources)
            if collision:
                unit = replace(unit, findings=(collision,), changes=())
            self._append(unit)

    def add(self, conversion: Conversion, snapshots: Mapping[str, Snapshot] | None = None) -> Unit:
        """Add a conversion of files as they are in the tree, and return its unit.

        It takes in the units that edited its files, so that all of them are written together.
        `snapshots` are its sources as they were read, unless it read them through the tree.
        """
        self._remember(snapshots or {})
        conversion = self._mark_accepted(conversion)
        # To write over another unit's result without having read it would lose that result.
        unread = [path for path in conversion.writes if path not in conversion.sources]
        collision = self._find_collision(unread, conversion.sources)
        if collision:
            conversion = replace(conversion, writes={}, deletes=(), findings=(collision,))
        earlier = self._find_earlier_units(conversion)
        if earlier:
            conversion = self._join(earlier, conversion)
        unit = self._make_unit(conversion)
        # If the conversion comes to nothing but an error, the earlier edits stand.
        if unit.changes or not unit.refused:
            for absorbed in earlier:
                self.remove(absorbed)
        self._append(unit)
        return unit

    def amend(self, path: str, text: str) -> None:
        """Give a file that a stage has written another text, with the same lines in it."""
        unit = self._unit_by_path[path]
        changes = []
        for change in unit.changes:
            if change.path == path:
                change = replace(change, content=self._spool.store(text.encode()))
            changes.append(change)
        self.replace(unit, replace(unit, changes=tuple(changes), outline=None))

    def move(self, moves: Sequence[PackMove], link_targets: Mapping[str, str]) -> None:
        """Set the packs that move, and the new target of each link that must follow them."""
        self.moves = moves
        self.link_targets = link_targets
        self._renames = {}
        for move in moves:
            self._renames.update(move.pack.renames)

    def report(self, found: Finding, kind: str) -> None:
        """Add a finding about a file, which stays as it is."""
        found = self.selection.options_for.mark_accepted(found)
        self._append(Unit(kind, found.path, (found.path,), findings=(found,)))

    def hold(self, unit: Unit, error: Finding) -> None:
        """Undo a unit's edits. Its warnings go too, as they described a result."""
        self.replace(unit, replace(unit, findings=(error,), changes=()))

    def hold_sources(self, refused: Sequence[Unit]) -> None:
        """Add these refused units, and undo each edit that is made from one of their sources."""
        sources: set[str] = set()
        for unit in refused:
            sources.update(unit.sources)
        for unit in self.units:
            if unit.changes and not sources.isdisjoint(unit.sources):
                self.remove(unit)
        for unit in refused:
            self._append(unit)

    def stop(self, error: Finding) -> None:
        """Report a fault of the whole repository. The plan is still shown, but never written."""
        self.findings.append(error)
        self.stopping_errors.append(error)

    def stop_unless_accepted(self, found: Finding) -> None:
        """Do as `stop` for an acceptable error, or only report it if it is accepted."""
        if found.accepted:
            self.findings.append(found)
        else:
            self.stop(found)

    def replace(self, old: Unit, new: Unit) -> None:
        """Put a unit in another's place, which it also takes in the patch."""
        self._insert(self._forget(old), new)

    def remove(self, unit: Unit) -> None:
        del self._units[self._forget(unit)]

    def reset(self, units: Iterable[Unit]) -> None:
        """Make these the tree's units. A stage undoes its edits by passing the earlier `units`."""
        units = list(units)
        for unit in self.units:
            self.remove(unit)
        for unit in units:
            self._append(unit)

    def save(self) -> TreeState:
        """Return the edits and the findings so far, for `restore`."""
        return TreeState(self.units, self.indivisible, [*self.findings], [*self.stopping_errors])

    def restore(self, state: TreeState) -> None:
        """Undo all that the stages have done and said since `save`."""
        self.reset(state.units)
        self.indivisible = state.indivisible
        self.findings = list(state.findings)
        self.stopping_errors = list(state.stopping_errors)

    def _append(self, unit: Unit) -> None:
        self._insert(next(self._next_number), unit)

    def _insert(self, number: int, unit: Unit) -> None:
        self._units[number] = unit
        self._numbers[unit] = number
        for change in unit.changes:
            self._changes[change.path] = change
            self._unit_by_path[change.path] = unit

    def _forget(self, unit: Unit) -> int:
        """Take a unit's changes out of the tree, and return its number."""
        for change in unit.changes:
            if self._unit_by_path.get(change.path) is unit:
                del self._changes[change.path]
                del self._unit_by_path[change.path]
        return self._numbers.pop(unit)

    def _remember(self, snapshots: Mapping[str, Snapshot]) -> None:
        """Keep each file as an original, unless an earlier reading of it is kept."""
        for path, file in snapshots.items():
            if path not in self.originals:
                content = self._spool.store(file.content)
                self.originals[path] = Original(file.mode, file.owner, file.link, content)

    def _mark_accepted(self, conversion: Conversion) -> Conversion:
        mark = self.selection.options_for.mark_accepted
        findings = [mark(found, conversion.sources) for found in conversion.findings]
        return replace(conversion, findings=tuple(findings))

    def _make_unit(self, conversion: Conversion) -> Unit:
        """Return the conversion with its texts spooled, or refused if a write would land amiss."""
        unit = Unit(conversion.kind, conversion.path, conversion.sources, conversion.devices)
        try:
            changes = [self._make_write(path, conversion) for path in conversion.writes]
        except Refusal as refusal:
            return replace(unit, findings=refusal.findings)
        for path in conversion.deletes:
            changes.append(Change(path, "delete", self.originals[path]))
        return replace(
            unit,
            findings=conversion.findings,
            changes=tuple(changes),
            later=conversion.later,
            outline=conversion.outline,
        )

    def _make_write(self, path: str, conversion: Conversion) -> Change:
        """Return the change that writes a result. Raises Refusal if its place is not free."""
        content = conversion.writes[path].encode()
        if path in conversion.sources and path in self.originals:
            return Change(path, "modify", self.originals[path], self._spool.store(content))
        is_open = posixpath.dirname(path) in self.open_directories
        if not is_open and not self.base.may_create(path):
            message = f"The result belongs in {path}, outside the given paths. Change the id."
            raise Refusal(finding("io-error", conversion.sources[0], 1, message))
        if not self._may_replace and self.base.exists(path):
            message = (
                f"The result belongs in {path}, which is taken by another file. Move that away."
            )
            raise Refusal(finding("io-error", conversion.sources[0], 1, message))
        sources = [self.originals[name] for name in conversion.sources if name in self.originals]
        # The new file takes a source's permissions. Those of a link's target, which may be a
        # shared file, say little about this test.
        model = min(sources, key=lambda source: source.link is not None)
        return Change(path, "create", model, self._spool.store(content))

    def _find_collision(self, results: Iterable[str], sources: Sequence[str]) -> Finding | None:
        """Return an error if another unit has a claim on one of the results' paths."""
        for path in results:
            if path in self._unit_by_path:
                rival = self._unit_by_path[path].sources[0]
                message = (
                    f"The result belongs in {path}, as does that of {rival}. Rename one of them."
                )
                return finding("io-error", sources[0], 1, message)
        return None

    def _find_earlier_units(self, conversion: Conversion) -> list[Unit]:
        """Return the units whose edits a conversion builds on."""
        if not conversion.writes and not conversion.deletes:
            return []
        paths = (*conversion.writes, *conversion.deletes, *conversion.sources)
        units = [self._unit_by_path[path] for path in paths if path in self._unit_by_path]
        return list(dict.fromkeys(units))

    def _join(self, earlier: Sequence[Unit], conversion: Conversion) -> Conversion:
        """Return one conversion of the base that does what the units and then `conversion` do."""
        texts: dict[str, str | None] = {}  # None for a deleted file
        sources = list(conversion.sources)
        devices: dict[str, str] = {}
        findings = []
        for unit in earlier:
            for change in unit.changes:
                texts[change.path] = change.text
            sources += unit.sources
            devices.update(unit.devices)
            for found in unit.findings:
                if not self._keeps_result_line(found, conversion):
                    found = replace(found, result=None)
                findings.append(found)
        texts.update(conversion.writes)
        texts.update(dict.fromkeys(conversion.deletes))
        writes = {}
        deletes = []
        for path, text in texts.items():
            if text is not None:
                writes[path] = text
            elif path in self.originals:  # otherwise it was never more than an earlier result
                deletes.append(path)
        base_sources = [path for path in dict.fromkeys(sources) if path in self.originals]
        return replace(
            conversion,
            sources=tuple(base_sources),
            writes=writes,
            deletes=tuple(deletes),
            findings=(*findings, *conversion.findings),
            devices={**devices, **conversion.devices},
            later=conversion.later + sum(unit.later for unit in earlier),
        )

    def _keeps_result_line(self, found: Finding, conversion: Conversion) -> bool:
        """Return whether a finding's line in an earlier result still holds after a conversion.

        A later stage may merge or move a waypoint or an edge. In a trail it only renames what a
        line mentions, so there the line holds if the number of lines does.
        """
        if found.result is None:
            return False
        if found.result.path not in (*conversion.writes, *conversion.deletes):
            return True
        if kind_of(posixpath.basename(found.result.path)) != "trails":
            return False
        old = self.read_edited_text(found.result.path)
        if old is None:
            return False
        new = conversion.writes.get(found.result.path, old)
        return new.count("\n") == old.count("\n")

    # The difference from the base

    def compute_difference(self) -> list[Unit]:
        """Return the units with their results in their final places, and one for each pack."""
        if not self.moves:
            return self.units
        manifests = {move.pack.manifest for move in self.moves}
        units = [self._relocate_unit(unit, manifests) for unit in self._units.values()]
        # The links that stay where they are, and lead into a pack, are listed with the first.
        outer_links = []
        for link in sorted(self.link_targets):
            if not self._is_moved(link):
                outer_links.append(link)
        for move in self.moves:
            units.append(self._make_pack_unit(move, outer_links))
            outer_links = []
        return units

    def _is_moved(self, path: str) -> bool:
        return self.find_final_path(path) != path

    def _relocate_unit(self, unit: Unit, manifests: set[str]) -> Unit:
        """Return the unit in its final place. A manifest's change goes to its pack's unit."""
        changes = [change for change in unit.changes if change.path not in manifests]
        return replace(
            unit,
            path=self.find_final_path(unit.path) if unit.changes else unit.path,
            findings=tuple(map(self._relocate_finding, unit.findings)),
            changes=self._relocate_changes(changes),
        )

    def _relocate_finding(self, found: Finding) -> Finding:
        only_moves = found.path not in self._changes and self._is_moved(found.path)
        if only_moves and found.result is None:
            found = replace(found, result=Location(found.path, found.line))
        return move_result(found, self.find_final_path)

    def _make_pack_unit(self, move: PackMove, outer_links: Sequence[str]) -> Unit:
        """Return the unit for a pack's manifest, and for its files that no other unit edits."""
        pack = move.pack
        changes = []
        if pack.manifest in self._changes:
            changes.append(self._changes[pack.manifest])
        moving = [path for path in move.files if self._is_moved(path)]
        for path in (*moving, *outer_links):
            if path not in self._changes:
                changes.append(self._carry(path))
        relocated = self._relocate_changes(changes)
        return Unit("trailmaps", pack.new_manifest, (pack.manifest,), changes=relocated)

    def _carry(self, path: str) -> Change:
        """Return a change that leaves a file as it is, or gives a link its new target."""
        original = self.base.describe(path, self.find_final_path(path))
        if original.link is None:
            return Change(path, "modify", original, original.content)
        target = self.link_targets.get(path, original.link)
        return Change(path, "modify", original, BytesInMemory(os.fsencode(target)), is_link=True)

    def _relocate_changes(self, changes: Iterable[Change]) -> tuple[Change, ...]:
        """Return the changes by their final paths. An edit that moves is a create and a delete."""
        writes = []
        deletes = []
        for change in changes:
            old, new = change.path, self.find_final_path(change.path)
            if change.action == "delete":
                deletes.append(change)
            elif change.action == "create" or old == new:
                writes.append(replace(change, path=new))
            else:
                writes.append(replace(change, path=new, action="create", moved_from=old))
                deletes.append(Change(old, "delete", change.source, moved_to=new))
        return (*writes, *deletes)
