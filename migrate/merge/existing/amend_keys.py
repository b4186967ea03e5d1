"""Edit the maps by classifier of an existing `trail.yaml`, and keep the text that gives way."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import groupby
from typing import Any

from migrate.ledger import Ledger
from migrate.merge.existing.device_entries import other_keys
from migrate.merge.keys.roster import Roster
from migrate.merge.text.config_text import key_text
from migrate.pairing.track import Body, Part
from migrate.phrasing import listed
from migrate.source import Editor, Node, as_comment, indent, scalar


class KeyedEdits:
    def __init__(self, editor: Editor, roster: Roster, ledger: Ledger) -> None:
        self._editor, self._roster, self._ledger = editor, roster, ledger
        self._replaced: list[tuple[str, Node, str]] = []  # where it stood, the node and its text
        self.removed: set[Node] = set()

    def edit(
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

        def text(key: str) -> str:
            body: Body[Part] = new[key]
            if body.written:
                return "\n".join((*remarks_of(body), body.written.block(key)))
            return text_of(key, body)

        keys = self._ledger.options.lineage.broad_first(new)
        if parent is None:
            return [f"{name}:", indent("\n".join(map(text, keys)), 2)] if new else []
        gone = [node for key, node in old.items() if key not in new]
        if gone and not new and len(gone) == len(parent.children):
            gone = [parent]
        for node in gone:
            self._retire(where, node, node.block())
            self._editor.remove(node)
        self.removed.update(gone)
        for key in keys:
            if (held := parent.get(key)) is None:
                self._editor.insert(parent, _place(parent, key, keys), text(key))
            elif new[key].written is held:
                self._editor.annotate(held, remarks_of(new[key]))
            elif name == "devices" and other_keys(held):
                self._set_driver(where, held, new[key])
            else:
                self._retire(where, held, held.text())
                self._editor.replace(held, text(key))
        return []

    def append_replaced(self) -> None:
        """One block at the end of the file, with all that the legacy files replaced."""
        if not self._replaced:
            return
        roster = self._roster
        added = [track for track in roster.tracks if track.role != "existing"]
        owners = {roster.devices.get(node.key or "") for _, node, _ in self._replaced}
        names = [track.name for track in added if track in owners or not owners <= {*added}]
        files = listed(names)
        lines = [*as_comment(f"From trail.yaml, replaced by {scalar(files)}. No device runs this.")]
        for where, group in groupby(self._replaced, lambda replaced: replaced[0]):
            texts = "\n".join(text for _, _, text in group)
            lines += as_comment(f"In {where}:\n{indent(texts, 2)}")
        self._editor.append("\n".join(lines))
        did = "their devices, and replace it" if names[1:] else "its devices, and replaces it"
        fate = "in a comment block at the end of trail.yaml"
        if self._ledger.options.drop_unused:
            fate = self._ledger.fate
        message = f"{files} hid this from {did}. The old text is {fate}."
        message += " If it has a fix that is still wanted, apply that again."
        self._ledger.warn(self._replaced[0][1], "kept-as-comment", message)

    def _set_driver(self, where: str, entry: Node, body: Body[Any]) -> None:
        """The entry's other keys stay."""
        text = key_text("driver", body, nested=False) if body.sources else None
        if old := entry.get("driver"):
            lost = old.text() if text else old.block()
            self._retire(where, entry, f"{scalar(entry.key or '')}:\n{indent(lost, 2)}")
        if old and text:
            self._editor.replace(old, text)
        elif old:
            self._editor.remove(old)
        elif text:
            self._editor.insert(entry, 0, text)

    def _retire(self, where: str, node: Node, text: str) -> None:
        """Note a replaced value, to be kept as a comment.

        Padding, and a device that was only declared, hold nothing worth keeping.
        """
        if node.data or node.above or node.comments:
            self._replaced.append((where, node, text))


def _place(parent: Node, key: str, order: list[str]) -> int | None:
    """The index for a new key: before the first that stays and comes later in `order`."""
    later = order[order.index(key) + 1 :]
    return next((at for at, node in enumerate(parent.children) if node.key in later), None)
