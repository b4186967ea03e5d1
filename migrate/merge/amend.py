"""Write a merge into an existing `trail.yaml` as edits, so that the diff shows only what is new."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import groupby

from migrate.merge import config_text, step_text
from migrate.merge.body_text import additions, body_text
from migrate.merge.config import Entry
from migrate.merge.ledger import Ledger, excerpt, listed
from migrate.merge.merged import Merged
from migrate.merge.remarks import Chorus, trimmed
from migrate.merge.track import Body, Part, Row, Track
from migrate.model.unified import UnifiedTrail
from migrate.source import Editor, Node, as_comment, indent, paragraphs, scalar


def amend(trail: UnifiedTrail, existing: Track, merged: Merged, ledger: Ledger) -> str:
    return _Amendment(trail, existing, merged, ledger).result()


class _Amendment:
    def __init__(self, trail: UnifiedTrail, track: Track, merged: Merged, ledger: Ledger) -> None:
        self.trail, self.track, self.merged, self.ledger = trail, track, merged, ledger
        self.root, self.editor = trail.document.root, Editor(trail.document)
        self.replaced: list[tuple[str, Node, str]] = []  # where it stood, the node and its text

    def result(self) -> str:
        tracks = self.merged.tracks
        known = self._chorus(self.root)
        if header := trimmed(known.merged((track, track.trail.header) for track in tracks)):
            self.editor.insert(self.root, 0, "\n".join(header))
        self._config()
        self._rows()
        for leftover in self.merged.leftovers:
            self.editor.append("\n".join(step_text.as_written(leftover.track, leftover.steps)))
        if footer := trimmed(known.merged((track, track.trail.footer) for track in tracks)):
            self.editor.append("\n".join(footer))
        if self.replaced:
            self._end_block()
        return self.editor.result()

    def _chorus(self, node: Node | None) -> Chorus:
        """For a place whose comments need not be said again."""
        if node is self.root:
            known = (*node.children[0].above, *node.closing)
        else:
            known = (*node.above, *node.comments) if node else ()
        return Chorus(self.merged.tracks, known)

    def _add(self, parent: Node, index: int | None, lines: Iterable[str]) -> None:
        if lines := trimmed(list(lines)):
            self.editor.insert(parent, index, "\n".join(lines))

    def _add_to_root(self, key: str, text: str) -> None:
        """In place of an empty key of that name, else before the keys that come after it."""
        if empty := self.root.get(key):
            self.editor.replace(empty, "\n".join((*empty.comments, text)))
            return
        later = {"config": ("trailhead", "trail"), "trailhead": ("trail",)}.get(key, ())
        index = next((at for at, node in enumerate(self.root.children) if node.key in later), None)
        self.editor.insert(self.root, index, text, spaced=True)

    # Config

    def _config(self) -> None:
        merged, config = self.merged, self.root.get("config")
        chorus, tracks = self._chorus(config), merged.tracks
        lines = chorus.merged((track, track.trail.config_opening) for track in tracks)
        lines += self._entries(merged.entries, config, chorus)
        for name, keyed in (("devices", merged.drivers), ("skip", merged.skips)):
            old = self.trail.devices if name == "devices" else self.trail.skips
            lines += self._keyed(
                self.trail.config.get(name),
                name,
                old,
                keyed,
                "config",
                lambda key, body, old=old: self._setting_text(key, body, old),  # type: ignore[misc]
                lambda body: chorus.merged((t, (*n.above, *n.comments)) for t, n in body.sources),
            )
        lines += merged.config_notes
        lines = trimmed(lines + chorus.merged((t, t.trail.config_closing) for t in tracks))
        only_comments = all(line[:1] in ("#", "") for line in lines)
        if config and (config.data or not only_comments):
            self._add(config, _index_of(config, "devices", "skip"), lines)
        elif not only_comments:
            self._add_to_root("config", "config:\n" + indent("\n".join(lines), 2))
        else:
            self._add(self.root, 0, lines)

    def _entries(self, entries: Iterable[Entry], parent: Node | None, chorus: Chorus) -> list[str]:
        """Amends the entries that the trail has. Returns the lines of the others."""
        new = []
        for entry in entries:
            track, node = entry.holders[0] if entry.holders else (None, None)
            if parent is None or node is None or track is not self.track:
                lines = config_text.entry_lines(entry, chorus)
                if entry.holders and (blank := parent and parent.get(entry.name or "")):
                    self.editor.replace(blank, "\n".join((*blank.comments, *lines)))
                else:
                    new += lines
                continue
            lines = config_text.entry_remarks(entry, chorus)
            if entry.united:
                opening, closing = config_text.container_remarks(entry, chorus)
                self._add(node, None, self._entries(entry.united, node, chorus))
                lines += opening + closing
            else:
                lines += chorus.shared(entry.holders)[0]
            after = parent.children.index(node) + 1
            self._add(parent, after, lines + config_text.entry_losers(entry))
        return new

    def _setting_text(self, key: str, body: Body[Node], old: Mapping[str, Node]) -> str:
        is_device = old is self.trail.devices
        # A device's other keys, such as `locale`, are not the legacy file's to replace.
        others = [n.block() for n in old[key].children if n.key != "driver"] if key in old else []
        nested = is_device and (self.ledger.options.newer_target or bool(others))
        return "\n".join((config_text.key_text(key, body, nested), *(indent(n, 2) for n in others)))

    # Steps

    def _rows(self) -> None:
        chorus, lineage = Chorus(self.merged.tracks), self.ledger.options.lineage
        steps, index = self.root.get("trail"), 0
        for kind, rows in groupby(self.merged.rows, lambda r: (self.track in r.members, r.is_head)):
            is_old, is_head = kind
            if is_old:
                for row in rows:
                    self._amend_row(row)
                    index += not is_head
                continue
            text = paragraphs(step_text.row_text(row, chorus, lineage) for row in rows)
            if is_head:
                self._add_to_root("trailhead", text)
            elif steps and steps.children:
                self.editor.insert(steps, index, text, spaced=True)
            else:
                self._add_to_root("trail", "trail:\n" + indent(text, 2))

    def _amend_row(self, row: Row) -> None:
        step = row.members[self.track]
        node, chorus = step.node, self._chorus(step.node)
        lines = step_text.remarks_above(row, chorus)
        lines += chorus.shared(step_text.wordings(row), below=False)[0]
        for holders in step_text.settings(row):
            lines += chorus.merged((track, (*key.above, *key.comments)) for track, key in holders)
        lines += step_text.remarks_within(row, chorus) + step_text.remarks_below(row, chorus)
        assert step.wording
        self._add(node, node.children.index(step.wording) + 1, lines)
        if step.unrecordable and not row.unrecordable:
            self.editor.replace(step.unrecordable, "\n".join(as_comment(step.unrecordable.text())))
            message = (
                "`recordable: false` would hold for the added devices too, so it is a comment."
            )
            self.ledger.warn(step.unrecordable, "kept-as-comment", message)
        recording = node.get("recording")
        old = (
            {key.key or "": key for key in recording.children if key.data is not None}
            if recording
            else {}
        )
        added = self._keyed(
            recording,
            "recording",
            old,
            row.bodies,
            f"the {'trailhead' if row.is_head else 'step'} {excerpt(row.text)}",
            lambda key, body: body_text(key, body, row.is_head),
            lambda body: additions(body, self.track),
        )
        self._add(node, None, added)

    # Maps by classifier

    def _keyed(
        self,
        parent: Node | None,
        name: str,
        old: Mapping[str, Node],
        new: Mapping[str, Body[Part]],
        where: str,
        text_of: Callable[[str, Body[Part]], str],
        remarks_of: Callable[[Body[Part]], list[str]],
    ) -> list[str]:
        """Edit `parent` from `old` to `new`. If there is no `parent`, returns its lines."""
        lineage = self.ledger.options.lineage

        def text(key: str) -> str:
            body = new[key]
            moved = body.written and [*remarks_of(body), body.written.block(key)]
            return "\n".join(moved) if moved else text_of(key, body)

        keys = lineage.broad_first(new)
        if parent is None:
            return [f"{name}:", indent("\n".join(map(text, keys)), 2)] if new else []
        gone = [node for key, node in old.items() if key not in new]
        where = where if name == "recording" else f"`{name}`"
        if gone and not new and len(gone) == len(parent.children):
            self._retire(where, parent, parent.block())
            self.editor.remove(parent)
            return []
        for node in gone:
            self._retire(where, node, node.block())
            self.editor.remove(node)
        for key in keys:
            if (node := parent.get(key)) is None:
                self.editor.insert(parent, _place(parent, key, keys), text(key))
            elif new[key].written is not node:
                self._retire(where, node, node.text())
                self.editor.replace(node, text(key))
            elif remarks := remarks_of(new[key]):
                self.editor.replace(node, "\n".join((*remarks, node.text())))
        return []

    def _retire(self, where: str, node: Node, text: str) -> None:
        """Padding, and a device that was only declared, hold nothing worth keeping."""
        if node.data or node.above or node.comments:
            self.replaced.append((where, node, text))

    def _end_block(self) -> None:
        files = listed(track.name for track in self.merged.roster.tracks if track is not self.track)
        lines = [*as_comment(f"From trail.yaml, replaced by {scalar(files)}. No device runs this.")]
        for where, group in groupby(self.replaced, lambda replaced: replaced[0]):
            texts = "\n".join(text for _, _, text in group)
            lines += as_comment(f"In {where}:\n{indent(texts, 2)}")
        self.editor.append("\n".join(lines))
        message = (
            f"{files} hid this from its devices, and replaces it. The old text is in a comment "
            "block at the end of trail.yaml, which you may delete."
        )
        self.ledger.warn(self.replaced[0][1], "kept-as-comment", message)


def _index_of(parent: Node, *keys: str) -> int | None:
    return next((at for at, node in enumerate(parent.children) if at and node.key in keys), None)


def _place(parent: Node, key: str, order: list[str]) -> int | None:
    """Before the first key that stays and comes later in `order`."""
    later = order[order.index(key) + 1 :]
    return next((at for at, node in enumerate(parent.children) if node.key in later), None)
