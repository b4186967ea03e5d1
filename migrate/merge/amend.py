"""Write a merge into an existing `trail.yaml` as edits, so that the diff shows only what is new.

The file's own text keeps its spelling and its place. The legacy files' steps, recordings and
comments are inserted. Where a legacy file replaces a recording, a driver or a skip, the old text
moves to a comment at the end of the file.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple, Protocol

from migrate.ledger import Ledger
from migrate.merge import emit, step_text
from migrate.merge.combine import MergedTrail
from migrate.merge.comments import CommentMerger, trim_end
from migrate.merge.config import ConfigEntry
from migrate.merge.unused import drop_already_kept, keep_as_comment
from migrate.model.trail import ROOT_KEYS, Step, Trail
from migrate.pairing.track import Body, Part, Row, Track, list_holders
from migrate.phrasing import excerpt, join_names
from migrate.source import (
    Editor,
    Node,
    as_comment,
    detect_indentation,
    indent,
    is_spaced,
    join_paragraphs,
    spell_scalar,
    takes_blank_lines,
)


def amend_trail(trail: Trail, existing: Track, merged: MergedTrail, ledger: Ledger) -> str:
    """Return the text of `trail` with all that the merge adds. `existing` is its track."""
    return _TrailAmender(trail, existing, merged, ledger).amend()


def has_keys_beside_driver(entry: Node) -> bool:
    """Return whether an entry of `devices` sets what no legacy file can, such as a `locale`."""
    return any(key.key != "driver" for key in entry.children)


class _TrailAmender:
    """Edits the header, the config, the steps and the footer, in that order."""

    def __init__(self, trail: Trail, track: Track, merged: MergedTrail, ledger: Ledger) -> None:
        self._trail = trail
        self._track = track
        self._merged = merged
        self._ledger = ledger
        self._root = trail.document.root
        self._editor = Editor(trail.document, detect_indentation(self._root))
        self._maps = _MapAmender(self._editor, merged, ledger)

        # The file's header is also what stands above its first key, so they share one merger.
        first = self._root.children[0]
        known = [*first.above, *self._root.closing]
        if first.key != "trail":
            known += _list_comments_inside(first, self._find_row(first))
        self._outer_merger = CommentMerger(merged.tracks, known)

    def amend(self) -> str:
        tracks = self._merged.tracks
        headers = {track: track.trail.header for track in tracks}
        header = trim_end(self._outer_merger.merge(headers))
        if header:
            self._editor.insert(self._root, 0, "\n".join(header))
        self._amend_config()
        self._amend_steps()
        self._append_unmatched()
        footers = {track: track.trail.footer for track in tracks}
        footer = trim_end(self._outer_merger.merge(footers))
        if footer:
            self._editor.append("\n".join(footer))
        self._maps.append_replaced()
        return self._editor.result()

    def _find_row(self, node: Node) -> Row | None:
        """Return the row of one of the trail's own steps, or None if the node is no step."""
        for row in self._merged.rows:
            if self._track in row.members and row.members[self._track].node is node:
                return row
        return None

    def _choose_merger(self, node: Node | None, row: Row | None = None) -> CommentMerger:
        """Return a merger that leaves out the comments that the node has already."""
        if node is None:
            return CommentMerger(self._merged.tracks)
        if node is self._root.children[0]:
            return self._outer_merger
        return CommentMerger(self._merged.tracks, [*node.above, *_list_comments_inside(node, row)])

    def _add_lines(self, parent: Node, index: int | None, lines: Iterable[str]) -> None:
        """Insert lines into `parent`, but for the kept values that an earlier run put there."""
        known = self._trail.document.text[parent.start : parent.stop]
        text = "\n".join(drop_already_kept(lines, known))
        if not takes_blank_lines(text):
            text = text.rstrip("\n")
        if text:
            self._editor.insert(parent, index, text)

    def _add_root_key(self, key: str, text: str) -> None:
        """Put a root key in place of an empty one, or else before the keys that follow it."""
        if empty := self._root.get(key):
            self._editor.replace(empty, "\n".join([*empty.comments, text]))
            return
        later_keys = ROOT_KEYS[ROOT_KEYS.index(key) + 1 :]
        index = _find_first_key(self._root, later_keys)
        self._editor.insert(self._root, index, text, is_spaced(self._root))

    # The config

    def _amend_config(self) -> None:
        merged = self._merged
        config = self._root.get("config")
        merger = self._choose_merger(config)
        openings = {track: track.trail.config_opening for track in merged.tracks}
        closings = {track: track.trail.config_closing for track in merged.tracks}
        # What has a place in the config is edited there. These lines are the rest.
        lines = merger.merge(openings)
        lines += self._amend_entries(merged.entries, config, merger)
        lines += self._amend_devices(merger)
        lines += self._amend_skips(merger)
        lines += merged.config_notes
        lines += merger.merge(closings)
        self._add_to_config(config, trim_end(lines))

    def _amend_devices(self, merger: CommentMerger) -> list[str]:
        """Edit `devices`, or return its lines if the trail has none."""
        trail = self._trail
        # A new entry is a mapping if the release asks for that, or the trail has such an entry.
        has_mapping = any(isinstance(entry.data, dict) for entry in trail.devices.values())
        nested = has_mapping or self._ledger.options.release.device_mappings
        old = _KeyedMap("devices", "`devices`", trail.config.get("devices"), trail.devices)
        return self._maps.amend(old, self._merged.drivers, _SettingWriter(merger, nested))

    def _amend_skips(self, merger: CommentMerger) -> list[str]:
        """Edit `skip`, or return its lines if the trail has none."""
        old = _KeyedMap("skip", "`skip`", self._trail.config.get("skip"), self._trail.skips)
        return self._maps.amend(old, self._merged.skips, _SettingWriter(merger, nested=False))

    def _add_to_config(self, config: Node | None, lines: list[str]) -> None:
        """Add the lines to `config`, which is created if needed, and removed if it is empty."""
        has_new_keys = any(line and not line.startswith("#") for line in lines)
        if config and (config.data or has_new_keys):
            if not has_new_keys and self._maps.removed.issuperset(config.children):
                self._remove_config(config, lines)
            else:
                # New entries go before `devices` and `skip`, as in a new file, but never first.
                index = _find_first_key(config, ("devices", "skip"), start=1)
                self._add_lines(config, index, lines)
        elif has_new_keys:
            self._add_root_key("config", "config:\n" + indent("\n".join(lines), 2))
        else:
            self._add_lines(self._root, 0, lines)

    def _remove_config(self, config: Node, new_comments: list[str]) -> None:
        """Remove a `config:` that has no key left, which Trailblaze rejects. Its comments stay."""
        comments = [*config.opening, *config.closing, *new_comments]
        if comments or config.above:
            self._editor.replace(config, "\n".join(comments))
        else:
            self._editor.remove(config)

    def _amend_entries(
        self, entries: Iterable[ConfigEntry], parent: Node | None, merger: CommentMerger
    ) -> list[str]:
        """Amend the entries that `parent` has, and return the lines of the others."""
        new_lines = []
        for entry in entries:
            blank = None  # the trail's own key of this name, if that has no value
            if parent and entry.holders:
                track, node = entry.holders[0]
                if track is self._track:
                    self._amend_entry(entry, node, parent, merger)
                    continue
                blank = parent.get(entry.name or "")
            lines = emit.format_entry(entry, merger)
            if blank:
                self._editor.replace(blank, "\n".join([*blank.comments, *lines]))
            else:
                new_lines += lines
        return new_lines

    def _amend_entry(
        self, entry: ConfigEntry, node: Node, parent: Node, merger: CommentMerger
    ) -> None:
        """Add the other files' tags or keys to `node`, and their comments below it."""
        lines = emit.merge_entry_comments(entry, merger)
        if entry.parts:
            opening, closing = emit.merge_container_comments(entry, merger)
            self._add_lines(node, None, self._amend_entries(entry.parts, node, merger))
            lines += opening + closing
        else:
            lines += merger.merge_inside(entry.holders).missing
        lines += emit.keep_losers(entry)
        self._add_lines(parent, parent.children.index(node) + 1, lines)

    # The steps

    def _amend_steps(self) -> None:
        """Edit each step that the trail has, and insert the other rows between them."""
        index = 0  # in `trail`, of the next step that it has already
        new_steps: list[Row] = []
        for row in self._merged.rows:
            if self._track in row.members:
                self._insert_steps(new_steps, index)
                new_steps = []
                self._amend_step(row)
                if not row.is_head:
                    index += 1
            elif row.is_head:
                self._add_root_key("trailhead", self._format_new_row(row))
            else:
                new_steps.append(row)
        self._insert_steps(new_steps, index)

    def _format_new_row(self, row: Row) -> str:
        merger = CommentMerger(self._merged.tracks)
        return step_text.format_row(row, merger, self._ledger.options.lineage)

    def _insert_steps(self, rows: Sequence[Row], index: int) -> None:
        """Insert new steps at `index` of `trail`, with blank lines if the others have them."""
        if not rows:
            return
        steps = self._root.get("trail")
        spaced = steps is None or is_spaced(steps)
        texts = [self._format_new_row(row) for row in rows]
        text = "\n".join(texts)
        if spaced:
            text = join_paragraphs(texts)
        if steps and steps.children:
            self._editor.insert(steps, index, text, spaced)
        else:
            self._add_root_key("trail", "trail:\n" + indent(text, 2))

    def _amend_step(self, row: Row) -> None:
        """Add the legacy files' comments and recordings to a step that the trail has."""
        step = row.members[self._track]
        node = step.node
        self._add_step_comments(row, step)
        if step.unrecordable and not row.unrecordable:
            flag = step.unrecordable
            self._editor.replace(flag, keep_as_comment(self._track.name, flag.text()))
            cause = "`recordable: false` would hold for the added devices too"
            self._ledger.warn(flag, "kept-as-comment", f"{cause}, so it is {self._ledger.fate}.")

        noun = "trailhead" if row.is_head else "step"
        bodies = {key: recording.node for key, recording in step.by_classifier.items()}
        where = f"the {noun} {excerpt(row.text)}"
        old = _KeyedMap("recording", where, node.get("recording"), bodies)
        lines = self._maps.amend(old, row.bodies, _RecordingWriter(self._track, row.is_head))
        self._add_lines(node, None, lines)

    def _add_step_comments(self, row: Row, step: Step) -> None:
        """Add the legacy steps' comments: above the step, or below its text."""
        node = step.node
        merger = self._choose_merger(node, row)
        self._editor.annotate(node, trim_end(step_text.merge_comments_above(row, merger)))
        lines = merger.merge_inside(step_text.list_wording_holders(row), below=False).missing
        for holders in step_text.list_setting_holders(row):
            lines += merger.merge_whole(holders)
        lines += step_text.merge_comments_within(row, merger)
        lines += step_text.merge_comments_below(row, merger)
        assert step.wording
        self._add_lines(node, node.children.index(step.wording) + 1, lines)

    def _append_unmatched(self) -> None:
        """Add the steps that have no place as comments at the end of the file."""
        for stretch in self._merged.unmatched:
            lines = step_text.keep_unmatched_steps(stretch.track, stretch.steps)
            if new := drop_already_kept(lines, self._trail.document.text):
                self._editor.append("\n".join(new))


def _list_comments_inside(node: Node, row: Row | None) -> list[str]:
    """Return the node's comments, but for those of a recording that a legacy file shares.

    `step_text.list_body_additions` compares those, and each may count only once.
    """
    comments = Counter(node.comments)
    if row:
        for body in row.bodies.values():
            if body.sources and body.written:
                comments -= Counter(body.written.above + body.written.comments)
    return list(comments.elements())


def _find_first_key(parent: Node, keys: Collection[str], start: int = 0) -> int | None:
    """Return the index of the first child from `start` on that has one of the keys, if any."""
    for index in range(start, len(parent.children)):
        if parent.children[index].key in keys:
            return index
    return None


# The maps by classifier: `devices`, `skip` and each step's `recording`


class _KeyedMap(NamedTuple):
    """A map by classifier, as the trail has it."""

    name: str
    where: str  # in words, such as "`devices`"
    node: Node | None
    entries: Mapping[str, Node]  # those that have an effect


class _BodyWriter(Protocol[Part]):
    """Writes the entries of one kind of map by classifier."""

    def format(self, key: str, body: Body[Part]) -> str:
        """Return a body that the trail lacks, under `key`."""

    def list_new_comments(self, body: Body[Part]) -> list[str]:
        """Return the comments that the legacy files add to a body that the trail has."""


class _SettingWriter(NamedTuple):
    """Writes an entry of `devices` or `skip`."""

    merger: CommentMerger
    nested: bool

    def format(self, key: str, body: Body[Node]) -> str:
        return emit.format_classifier(key, body, self.nested)

    def list_new_comments(self, body: Body[Node]) -> list[str]:
        return self.merger.merge_whole(list_holders(body.sources))


class _RecordingWriter(NamedTuple):
    """Writes an entry of a step's `recording`."""

    existing: Track
    is_trailhead: bool

    def format(self, key: str, body: Body[Step]) -> str:
        return step_text.format_body(key, body, single=self.is_trailhead)

    def list_new_comments(self, body: Body[Step]) -> list[str]:
        return step_text.list_body_additions(body, self.existing)


class _ReplacedEntry(NamedTuple):
    """An entry that gave way to a legacy file's, with the text to keep as a comment."""

    where: str
    node: Node
    text: str


class _MapAmender:
    """Edits the trail's maps by classifier, and keeps the text that gives way as a comment."""

    def __init__(self, editor: Editor, merged: MergedTrail, ledger: Ledger) -> None:
        self._editor = editor
        self._roster = merged.roster
        self._ledger = ledger
        self._replaced: list[_ReplacedEntry] = []
        self.removed: set[Node] = set()  # the entries, and whole maps, that are gone

    def amend(
        self, old: _KeyedMap, new: Mapping[str, Body[Part]], writer: _BodyWriter[Part]
    ) -> list[str]:
        """Edit the map so that it holds `new`. If the trail lacks the map, return its lines."""
        keys = self._ledger.options.lineage.broad_first(new)
        if old.node is None:
            if not new:
                return []
            lines = [f"{old.name}:"]
            for key in keys:
                lines.append(indent(_format_body(key, new[key], writer), 2))
            return lines

        gone = [node for key, node in old.entries.items() if key not in new]
        is_emptied = not new and len(gone) == len(old.node.children)
        if gone and is_emptied:
            gone = [old.node]
        for node in gone:
            self._keep_replaced(old.where, node, node.block())
            self._editor.remove(node)
            self.removed.add(node)

        for position, key in enumerate(keys):
            body = new[key]
            entry = old.node.get(key)
            if entry is None:  # it goes before the first narrower key that is there
                index = _find_first_key(old.node, keys[position + 1 :])
                self._editor.insert(old.node, index, _format_body(key, body, writer))
            elif body.written is entry:  # it stays
                self._editor.annotate(entry, writer.list_new_comments(body))
            elif old.name == "devices" and has_keys_beside_driver(entry):
                self._replace_driver(old.where, entry, body)
            else:
                self._keep_replaced(old.where, entry, entry.text())
                self._editor.replace(entry, _format_body(key, body, writer))
        return []

    def _replace_driver(self, where: str, entry: Node, body: Body[Any]) -> None:
        """Change only the `driver` of an entry: a legacy file has no say in its other keys."""
        old = entry.get("driver")
        heading = f"{spell_scalar(entry.key or '')}:\n"
        if not body.sources:  # the legacy file names no driver
            if old:
                self._keep_replaced(where, entry, heading + indent(old.block(), 2))
                self._editor.remove(old)
            return
        text = emit.format_classifier("driver", body, nested=False)
        if old:
            self._keep_replaced(where, entry, heading + indent(old.text(), 2))
            self._editor.replace(old, text)
        else:
            self._editor.insert(entry, 0, text)

    def _keep_replaced(self, where: str, node: Node, text: str) -> None:
        """Note an entry for the comment at the end of the file."""
        # Padding, and a device that was only declared, hold nothing worth keeping.
        if node.data or node.above or node.comments:
            self._replaced.append(_ReplacedEntry(where, node, text))

    def append_replaced(self) -> None:
        """Add one comment at the end of the file, with all that the legacy files replaced."""
        if not self._replaced:
            return
        names = self._list_replacing_files()
        files = join_names(names)
        heading = f"From trail.yaml, replaced by {spell_scalar(files)}. No device runs this."
        lines = list(as_comment(heading))
        for where, entries in groupby(self._replaced, lambda entry: entry.where):
            texts = "\n".join(entry.text for entry in entries)
            lines += as_comment(f"In {where}:\n{indent(texts, 2)}")
        self._editor.append("\n".join(lines))
        self._warn_of_replaced(names)

    def _warn_of_replaced(self, names: Sequence[str]) -> None:
        files = join_names(names)
        cause = f"{files} hid this from its devices, and replaces it."
        if len(names) > 1:
            cause = f"{files} hid this from their devices, and replace it."
        fate = "in a comment block at the end of trail.yaml"
        if self._ledger.options.drop_unused:
            fate = self._ledger.fate
        advice = "If it has a fix that is still wanted, apply that again."
        message = f"{cause} The old text is {fate}. {advice}"
        self._ledger.warn(self._replaced[0].node, "kept-as-comment", message)

    def _list_replacing_files(self) -> list[str]:
        """Return the legacy files whose devices had the replaced keys; all, if that is unclear."""
        legacy = [track for track in self._roster.tracks if track.role != "existing"]
        owners = {self._roster.devices.get(entry.node.key or "") for entry in self._replaced}
        if owners.issubset(legacy):
            legacy = [track for track in legacy if track in owners]
        return [track.name for track in legacy]


def _format_body(key: str, body: Body[Part], writer: _BodyWriter[Part]) -> str:
    """Return a body under `key`. One that the trail has under another key keeps its text."""
    if body.written:
        return "\n".join([*writer.list_new_comments(body), body.written.block(key)])
    return writer.format(key, body)
