"""Write a merge into an existing `trail.yaml` as edits, so that the diff shows only what is new."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import groupby

from migrate.ledger import Ledger
from migrate.merge.config import Entry
from migrate.merge.existing.amend_keys import KeyedEdits
from migrate.merge.existing.device_entries import takes_mappings
from migrate.merge.merged import Merged
from migrate.merge.text import config_text, step_text
from migrate.merge.text.body_text import additions, body_text
from migrate.merge.text.remarks import CommentMerger, kept, not_yet_kept, trimmed
from migrate.model.unified import UnifiedTrail
from migrate.pairing.track import Row, Track
from migrate.phrasing import excerpt
from migrate.source import Editor, Node, indent, paragraphs
from migrate.source.layout import is_spaced, layout_of
from migrate.source.writing import takes_blank_lines


def amend(trail: UnifiedTrail, existing: Track, merged: Merged, ledger: Ledger) -> str:
    return _Amendment(trail, existing, merged, ledger).result()


class _Amendment:
    def __init__(self, trail: UnifiedTrail, track: Track, merged: Merged, ledger: Ledger) -> None:
        self.trail, self.track, self.merged, self.ledger = trail, track, merged, ledger
        self.root = trail.document.root
        self.editor = Editor(trail.document, layout_of(self.root))
        self.keys = KeyedEdits(self.editor, merged.roster, ledger)
        self.old_rows = {r.members[track].node: r for r in merged.rows if track in r.members}
        # The file's header is also what stands above its first key, so they share one merger.
        first = self.root.children[0]
        inside = () if first.key == "trail" else self._remarks(first)
        self.outer = CommentMerger(merged.tracks, (*first.above, *inside, *self.root.closing))

    def result(self) -> str:
        tracks = self.merged.tracks
        known = self.outer
        if header := trimmed(known.merged((track, track.trail.header) for track in tracks)):
            self.editor.insert(self.root, 0, "\n".join(header))
        self._config()
        self._rows()
        self._unmatched()
        if footer := trimmed(known.merged((track, track.trail.footer) for track in tracks)):
            self.editor.append("\n".join(footer))
        self.keys.append_replaced()
        return self.editor.result()

    def _merger(self, node: Node | None) -> CommentMerger:
        """A merger of comments that does not say again those that the node has."""
        if node is self.root.children[0]:
            return self.outer
        return CommentMerger(
            self.merged.tracks, (*node.above, *self._remarks(node)) if node else ()
        )

    def _remarks(self, node: Node) -> Iterable[str]:
        """Its comments, but for those of a body that a legacy file shares: each counts once."""
        row = self.old_rows.get(node)
        bodies = {body.written for body in row.bodies.values() if body.sources} if row else ()
        theirs = (line for body in bodies if body for line in (*body.above, *body.comments))
        return (Counter(node.comments) - Counter(theirs)).elements()

    def _add(self, parent: Node, index: int | None, lines: Iterable[str]) -> None:
        known = self.trail.document.text[parent.start : parent.stop]
        text = "\n".join(not_yet_kept(lines, known))
        if text := text if takes_blank_lines(text) else text.rstrip("\n"):
            self.editor.insert(parent, index, text)

    def _add_to_root(self, key: str, text: str) -> None:
        """In place of an empty key of that name, else before the keys that come after it."""
        if empty := self.root.get(key):
            self.editor.replace(empty, "\n".join((*empty.comments, text)))
            return
        later = {"config": ("trailhead", "trail"), "trailhead": ("trail",)}.get(key, ())
        index = next((at for at, node in enumerate(self.root.children) if node.key in later), None)
        self.editor.insert(self.root, index, text, is_spaced(self.root))

    # Config

    def _config(self) -> None:
        merged, config = self.merged, self.root.get("config")
        merger, tracks = self._merger(config), merged.tracks
        lines = merger.merged((track, track.trail.config_opening) for track in tracks)
        lines += self._entries(merged.entries, config, merger)
        mappings = takes_mappings(self.trail, self.ledger.options.release)
        for name, old, keyed, nested in (
            ("devices", self.trail.devices, merged.drivers, mappings),
            ("skip", self.trail.skips, merged.skips, False),
        ):
            lines += self.keys.edit(
                self.trail.config.get(name),
                name,
                old,
                keyed,
                f"`{name}`",
                partial(config_text.key_text, nested=nested),
                lambda body: merger.merged((t, (*n.above, *n.comments)) for t, n in body.sources),
            )
        lines += merged.config_notes
        lines = trimmed(lines + merger.merged((t, t.trail.config_closing) for t in tracks))
        only_comments = all(line[:1] in ("#", "") for line in lines)
        if config and config.data and only_comments and self.keys.removed >= {*config.children}:
            self._remove_emptied(config, lines)
        elif config and (config.data or not only_comments):
            self._add(config, _index_of(config, "devices", "skip"), lines)
        elif not only_comments:
            self._add_to_root("config", "config:\n" + indent("\n".join(lines), 2))
        else:
            self._add(self.root, 0, lines)

    def _remove_emptied(self, node: Node, lines: list[str]) -> None:
        """Trailblaze rejects a `config:` with nothing below it. Its own comments stay."""
        if (lines := [*node.opening, *node.closing, *lines]) or node.above:
            self.editor.replace(node, "\n".join(lines))
        else:
            self.editor.remove(node)

    def _entries(
        self, entries: Iterable[Entry], parent: Node | None, merger: CommentMerger
    ) -> list[str]:
        """Amends the entries that the trail has. Returns the lines of the others."""
        new = []
        for entry in entries:
            track, node = entry.holders[0] if entry.holders else (None, None)
            if parent is None or node is None or track is not self.track:
                lines = config_text.entry_lines(entry, merger)
                if entry.holders and (blank := parent and parent.get(entry.name or "")):
                    self.editor.replace(blank, "\n".join((*blank.comments, *lines)))
                else:
                    new += lines
                continue
            lines = config_text.entry_remarks(entry, merger)
            if entry.united:
                opening, closing = config_text.container_remarks(entry, merger)
                self._add(node, None, self._entries(entry.united, node, merger))
                lines += opening + closing
            else:
                lines += merger.shared(entry.holders)[0]
            after = parent.children.index(node) + 1
            self._add(parent, after, lines + config_text.entry_losers(entry))
        return new

    # Steps

    def _rows(self) -> None:
        merger, lineage = CommentMerger(self.merged.tracks), self.ledger.options.lineage
        steps, index = self.root.get("trail"), 0
        spaced = steps is None or is_spaced(steps)
        for kind, rows in groupby(self.merged.rows, lambda r: (self.track in r.members, r.is_head)):
            is_old, is_head = kind
            if is_old:
                for row in rows:
                    self._amend_row(row)
                    index += not is_head
                continue
            texts = [step_text.row_text(row, merger, lineage) for row in rows]
            text = paragraphs(texts) if spaced else "\n".join(texts)
            if is_head:
                self._add_to_root("trailhead", text)
            elif steps and steps.children:
                self.editor.insert(steps, index, text, spaced)
            else:
                self._add_to_root("trail", "trail:\n" + indent(text, 2))

    def _unmatched(self) -> None:
        """The steps that have no place, as comments at the end of the file."""
        blocks = [step_text.as_written(one.track, one.steps) for one in self.merged.unmatched]
        lines = (line for block in blocks for line in (*block, ""))
        new = not_yet_kept(lines, self.trail.document.text) if blocks else []
        for is_text, block in groupby(new, bool):
            if is_text:
                self.editor.append("\n".join(block))

    def _amend_row(self, row: Row) -> None:
        step = row.members[self.track]
        node, merger = step.node, self._merger(step.node)
        self.editor.annotate(node, trimmed(step_text.remarks_above(row, merger)))
        lines = merger.shared(step_text.wordings(row), below=False)[0]
        for holders in step_text.settings(row):
            lines += merger.merged((track, (*key.above, *key.comments)) for track, key in holders)
        lines += step_text.remarks_within(row, merger) + step_text.remarks_below(row, merger)
        assert step.wording
        self._add(node, node.children.index(step.wording) + 1, lines)
        if step.unrecordable and not row.unrecordable:
            lines = kept([(self.track.name, step.unrecordable.text())])
            self.editor.replace(step.unrecordable, "\n".join(lines))
            message = (
                "`recordable: false` would hold for the added devices too, "
                f"so it is {self.ledger.fate}."
            )
            self.ledger.warn(step.unrecordable, "kept-as-comment", message)
        recording = node.get("recording")
        old = (
            {key.key or "": key for key in recording.children if key.data is not None}
            if recording
            else {}
        )
        added = self.keys.edit(
            recording,
            "recording",
            old,
            row.bodies,
            f"the {'trailhead' if row.is_head else 'step'} {excerpt(row.text)}",
            lambda key, body: body_text(key, body, row.is_head),
            lambda body: additions(body, self.track),
        )
        self._add(node, None, added)


def _index_of(parent: Node, *keys: str) -> int | None:
    return next((at for at, node in enumerate(parent.children) if at and node.key in keys), None)
