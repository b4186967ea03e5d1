"""Merge three versions of a block: a mapping by key, a list by item, and comments by line.

Main's lines stay as they are wherever the branch changed nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, TypeVar

from migrate.branches.blocks import Block, Lines, strip_label
from migrate.branches.slots import Additions, Versions, compare_words, line_up
from migrate.source import sequence

Value = TypeVar("Value")
Blocks = Versions[Block | None]  # None where a version lacks the block

# The order of these lists means nothing, so both sides may add to them at one place.
_UNORDERED_LISTS = ("tags", "required", "forbidden")
_LISTS_OF_NAMES = ("tools", "waypoints")  # in a trailmap; an edge's `tools` are calls
_OPTIONAL_MAPPINGS = ("config", "metadata")


class Subject(NamedTuple):
    """What is being merged, in the terms of a conflict's message."""

    step: str = ""
    device: str = ""
    keys: tuple[str, ...] = ()

    def below(self, key: str | None) -> Subject:
        if key is None:
            return self
        return self._replace(keys=(*self.keys, key))


class Clash(NamedTuple):
    """Two edits of the same thing."""

    subject: Subject
    cause: str


@dataclass
class EntryMerger:
    """Merges blocks. Where both sides changed one thing, it notes a clash and takes `winner`'s."""

    winner: Literal["branch", "main"]
    clashes: list[Clash]

    def settle(self, subject: Subject, cause: str, branch: Value, main: Value) -> Value:
        """Note a clash, and return the winner's value."""
        self.clashes.append(Clash(subject, cause))
        if self.winner == "branch":
            return branch
        return main

    def merge(self, blocks: Blocks, subject: Subject) -> Block | None:
        """Return the merged block, or None if it is gone."""
        base, branch, main = blocks = align_columns(blocks)
        if branch in (base, main):
            return main
        if main == base:
            return branch
        if branch is None or main is None:
            return self._merge_removal(blocks, subject)

        both_changed = all_differ(blocks)
        if both_changed and not _can_merge_parts(blocks):
            return self.settle(subject, "both sides changed it", branch, main)
        if both_changed or (branch.children and main.children):
            return self._merge_collections(blocks, subject)
        if main.data == data_of(base) and branch.data != main.data:
            return self.merge_comments(blocks, branch, subject)
        return self.merge_comments(blocks, main, subject)

    def merge_comments(self, blocks: Blocks, value: Block, subject: Subject) -> Block:
        """Return `value` with the merge of the comments around the blocks."""
        base, branch, main = align_columns(blocks)
        if branch is None or main is None:
            return value
        value = value.move_to(main.column)
        base = base or Block(None, None, main.column)
        remarks = Versions(base.remark, branch.remark, main.remark)
        return replace(
            value,
            gap=pick_changed(base.gap, branch.gap, main.gap),
            above=self._merge_lines(Versions(base.above, branch.above, main.above), subject),
            remark=self._merge_comment(remarks, subject),
            below=self._merge_lines(Versions(base.below, branch.below, main.below), subject),
        )

    def merge_keys(self, blocks: Blocks, subject: Subject, merged: dict[str, Any]) -> list[Block]:
        """Return the merged children of a mapping. `merged` has those that the caller did."""
        children = []
        for key in order_keys(blocks, merged):
            if key in merged:
                child = merged[key]
            else:
                child = self.merge(get_children(blocks, key), subject.below(key))
            if child is not None:
                children.append(child)
        return children

    def _merge_removal(self, blocks: Blocks, subject: Subject) -> Block | None:
        """Merge a block that one side has removed, and the other has touched."""
        base, survivor = blocks.base, blocks.branch or blocks.main
        assert base is not None and survivor is not None
        if survivor.data == base.data and not has_new_comments(base, survivor):
            return None
        if _is_optional(survivor) and _can_merge_parts(blocks):
            return self._merge_collections(blocks, subject)
        cause = "one side removed it, and the other changed it"
        return self.settle(subject, cause, blocks.branch, blocks.main)

    def _merge_collections(self, blocks: Blocks, subject: Subject) -> Block | None:
        is_in_flow_style = blocks.main is not None and not blocks.main.children
        blocks = unfold_all(blocks)
        frame = blocks.main or blocks.branch
        assert frame is not None
        if isinstance(frame.data, dict):
            children = self.merge_keys(blocks, subject, {})
        else:
            children = self._merge_items(blocks, subject, _is_unordered(frame))
        if children:
            merged = self.merge_comments(blocks, frame.with_children(children), subject)
            if is_in_flow_style:
                return merged.fold()
            return merged
        if _is_optional(frame):
            return None
        cause = "each side removed what the other kept"
        return self.settle(subject, cause, blocks.branch, blocks.main)

    def _merge_items(self, blocks: Blocks, subject: Subject, is_unordered: bool) -> list[Block]:
        base, branch, main = map(children_of, blocks)
        items: list[Block] = []
        for slot in line_up(base, branch, main, _compare_items):
            if not isinstance(slot, Additions):
                item = self.merge(slot, subject)
                if item is not None:
                    items.append(item)
            elif is_unordered:
                on_main = [item.data for item in main]
                items += slot.main
                items += [item for item in slot.branch if item.data not in on_main]
            elif not slot.branch or not slot.main:
                items += [*slot.main, *slot.branch]
            elif [item.data for item in slot.branch] == [item.data for item in slot.main]:
                for mine, theirs in zip(slot.branch, slot.main, strict=True):
                    items.append(self.merge(Versions(None, mine, theirs), subject) or theirs)
            else:
                cause = "both sides added to it at the same place"
                items += self.settle(subject, cause, slot.branch, slot.main)
        return items

    def _merge_lines(self, versions: Versions[Lines], subject: Subject) -> Lines:
        if versions.branch == versions.base:
            return versions.main
        if versions.main == versions.base:
            return versions.branch
        lines: list[str] = []
        for slot in line_up(versions.base, versions.branch, versions.main, _compare_comments):
            if isinstance(slot, Additions):
                on_main = set(map(strip_label, slot.main))
                lines += slot.main
                lines += [line for line in slot.branch if strip_label(line) not in on_main]
            elif slot.base and slot.base.strip():
                texts = Versions(slot.base, slot.branch or "", slot.main or "")
                lines += filter(None, [self._merge_comment(texts, subject)])
            elif slot.branch is not None and slot.main is not None:
                lines.append(slot.main)
        return tuple(lines)

    def _merge_comment(self, texts: Versions[str], subject: Subject) -> str:
        """Merge one comment, which is "" where a version lacks it."""
        if texts.main == texts.base:
            return texts.branch
        base, branch, main = map(strip_label, texts)
        if main == base and not branch:
            return ""
        if branch in (base, main, ""):
            return texts.main
        if main in (base, ""):
            return texts.branch
        if not base:
            return texts.main + texts.branch  # each side ended the line with a comment
        return self.settle(subject, "both sides changed a comment", texts.branch, texts.main)


def pick_changed(base: Value, branch: Value, main: Value) -> Value:
    """Return main's value if it has changed, and else the branch's."""
    if main == base:
        return branch
    return main


def data_of(block: Block | None) -> Any:
    return None if block is None else block.data


def all_differ(blocks: Blocks) -> bool:
    """Return whether both sides changed the value, and not alike."""
    base, branch, main = map(data_of, blocks)
    return base not in (branch, main) and bool(branch != main)


def children_of(block: Block | None) -> Sequence[Block]:
    return () if block is None else block.children


def get_children(blocks: Blocks, key: str) -> Blocks:
    """Return each version's child of this key."""
    return Versions(*(block and block.get(key) for block in blocks))


def unfold_all(blocks: Blocks) -> Blocks:
    return Versions(*(block and block.unfold() for block in blocks))


def align_columns(blocks: Blocks) -> Blocks:
    """Return the blocks in the column of main's, where they can be compared and mixed."""
    model = blocks.main or blocks.branch
    if model is None:
        return blocks
    return Versions(*(block and block.move_to(model.column) for block in blocks))


def has_new_comments(old: Block, new: Block) -> bool:
    return not set(new.list_comments()) <= set(old.list_comments())


def order_keys(blocks: Blocks, more: Sequence[str] | dict[str, Any] = ()) -> list[str]:
    """Return main's keys, with each other one of the branch after the key that it follows there."""
    keys = [child.key or "" for child in children_of(blocks.main)]
    at = 0
    for child in children_of(blocks.branch):
        if child.key not in keys:
            keys.insert(at, child.key or "")
        at = keys.index(child.key or "") + 1
    return keys + [key for key in more if key not in keys]


def _can_merge_parts(blocks: Blocks) -> bool:
    """Return whether both sides may change the value, each in another part.

    A list's item is one thing: a tap with one side's `x` and the other's `y` is nobody's tap.
    Nor has a list that one side emptied a place for the other's call.
    """
    present = [block for block in blocks if block is not None]
    if present[0].key is None and present[0].column >= 0:
        return False
    kinds = {type(block.data) for block in present}
    if kinds not in ({dict}, {list}):
        return False
    return all(block.data for block in present if block is not blocks.base)


def _is_unordered(block: Block) -> bool:
    """Return whether a list is a set: of conditions, or of names such as a trailmap's tools."""
    if block.key in _LISTS_OF_NAMES:
        return any(isinstance(item, str) for item in sequence(block.data))
    return block.key in _UNORDERED_LISTS


def _is_optional(block: Block) -> bool:
    """Return whether a collection goes with its last entry, so that removing it removes each."""
    return block.key in _OPTIONAL_MAPPINGS or _is_unordered(block)


def _compare_items(old: Block, new: Block) -> float:
    """Return the likeness of two items. Any call that stands in another's place is its edit."""
    if old.data == new.data:
        return 100
    if not isinstance(old.data, dict) or not isinstance(new.data, dict):
        return 0
    return 1 + compare_words(str(old.data), str(new.data))


def _compare_comments(old: str, new: str) -> float:
    if not old.strip() or not new.strip():
        return old.strip() == new.strip()
    if strip_label(old) == strip_label(new):
        return 100
    return 1 + compare_words(old, new)
