"""Merge three versions of a block: a mapping by key, a list by item, and comments by line.

Main's lines stay as they are wherever the branch changed nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple, TypeVar

from migrate.branches.blocks import Block, Lines, make_block, strip_label
from migrate.branches.versions import Additions, Versions, compare_words, line_up
from migrate.source import sequence

Value = TypeVar("Value")
Side = Literal["branch", "main"]
Blocks = Versions[Block | None]  # None where a version lacks the block

# The order of these lists means nothing, so both sides may add to them at one place.
_UNORDERED_LISTS = ("tags", "required", "forbidden")
_LISTS_OF_NAMES = ("tools", "waypoints")  # in a trailmap; an edge's `tools` are calls
_OPTIONAL_MAPPINGS = ("config", "metadata")

# One pair of equal items outweighs many pairs of edited ones, which score from 1 to 2.
_LIKENESS_OF_EQUALS = 100


class Subject(NamedTuple):
    """What is being merged, in the terms of a conflict's message."""

    step: str = ""
    device: str = ""
    keys: tuple[str, ...] = ()

    def enter(self, key: str) -> Subject:
        """Return the subject one key further down."""
        return self._replace(keys=(*self.keys, key))

    def with_device(self, device: str) -> Subject:
        return self._replace(device=device)


class EditConflict(NamedTuple):
    """Two edits of the same thing."""

    subject: Subject
    cause: str


class EntryMerger:
    """Merges blocks. Where both sides changed one thing, it notes that and takes `winner`'s."""

    def __init__(self, winner: Side) -> None:
        self._winner = winner
        self.conflicts: list[EditConflict] = []

    def resolve_conflict(self, subject: Subject, cause: str, branch: Value, main: Value) -> Value:
        """Note a conflict, and return the winner's value."""
        self.conflicts.append(EditConflict(subject, cause))
        if self._winner == "branch":
            return branch
        return main

    def merge(self, blocks: Blocks, subject: Subject) -> Block | None:
        """Return the merged block, or None if it is gone."""
        blocks = align_columns(blocks)
        base, branch, main = blocks
        if branch in (base, main):
            return main
        if main == base:
            return branch
        if branch is None or main is None:
            return self._merge_removal(blocks, subject)

        if is_changed_twice(blocks):
            if not _can_merge_parts(blocks):
                return self.resolve_conflict(subject, "both sides changed it", branch, main)
            return self._merge_collections(blocks, subject)

        # The values agree, or only one side changed them. The other changed comments or layout.
        if branch.children and main.children:
            return self._merge_collections(blocks, subject)
        if main.data == get_data(base) and branch.data != main.data:
            return self.merge_comments(blocks, branch, subject)
        return self.merge_comments(blocks, main, subject)

    def merge_comments(self, blocks: Blocks, value: Block, subject: Subject) -> Block:
        """Return `value` with the merge of the comments around the blocks."""
        base, branch, main = align_columns(blocks)
        if branch is None or main is None:
            return value
        base = base or Block(None, None, main.column)
        return replace(
            value.move_to(main.column),
            gap=Versions(base.gap, branch.gap, main.gap).pick_changed(),
            above=self._merge_lines(Versions(base.above, branch.above, main.above), subject),
            remark=self._merge_comment(Versions(base.remark, branch.remark, main.remark), subject),
            below=self._merge_lines(Versions(base.below, branch.below, main.below), subject),
        )

    def merge_keys(
        self, blocks: Blocks, subject: Subject, already_merged: Mapping[str, Block | None]
    ) -> list[Block]:
        """Return the merged children of a mapping, of which the caller has merged some."""
        children = []
        for key in order_keys(blocks, already_merged):
            if key in already_merged:
                child = already_merged[key]
            else:
                child = self.merge(get_by_key(blocks, key), subject.enter(key))
            if child is not None:
                children.append(child)
        return children

    def assemble(self, blocks: Blocks, children: list[Block], subject: Subject) -> Block | None:
        """Return a collection with its merged children and comments, or None if it is empty."""
        if not children:
            return None
        frame = blocks.main or blocks.branch
        if frame is None:
            frame = make_block("recording:")  # no other key can be new to both sides
        elif not frame.children:
            frame = make_block(f"{frame.key}:")  # in place of `key: {}`
        return self.merge_comments(blocks, frame.with_children(children), subject)

    def _merge_removal(self, blocks: Blocks, subject: Subject) -> Block | None:
        """Merge a block that one side has removed, and the other has touched."""
        base, survivor = blocks.base, blocks.branch or blocks.main
        assert base is not None and survivor is not None
        if survivor.data == base.data and not has_new_comments(base, survivor):
            return None
        if _is_dropped_when_empty(survivor) and _can_merge_parts(blocks):
            return self._merge_collections(blocks, subject)
        cause = "one side removed it, and the other changed it"
        return self.resolve_conflict(subject, cause, blocks.branch, blocks.main)

    def _merge_collections(self, blocks: Blocks, subject: Subject) -> Block | None:
        """Merge a mapping or a list child by child."""
        is_in_flow_style = blocks.main is not None and not blocks.main.children
        blocks = to_block_style(blocks)
        frame = blocks.main or blocks.branch
        assert frame is not None
        if isinstance(frame.data, dict):
            children = self.merge_keys(blocks, subject, {})
        else:
            children = self._merge_items(blocks, subject, _is_unordered(frame))

        if not children:
            if _is_dropped_when_empty(frame):
                return None
            cause = "each side removed what the other kept"
            return self.resolve_conflict(subject, cause, blocks.branch, blocks.main)
        merged = self.merge_comments(blocks, frame.with_children(children), subject)
        if is_in_flow_style:
            return merged.to_flow_style()
        return merged

    def _merge_items(self, blocks: Blocks, subject: Subject, is_unordered: bool) -> list[Block]:
        """Return the merged items of a list."""
        lists = blocks.map(get_children)
        values_on_main = _list_data(lists.main)
        items: list[Block] = []
        for row in line_up(lists, _compare_items):
            if not isinstance(row, Additions):
                item = self.merge(row, subject)
                if item is not None:
                    items.append(item)
            elif is_unordered:
                items += row.main
                items += [item for item in row.branch if item.data not in values_on_main]
            else:
                items += self._merge_added_items(row, subject)
        return items

    def _merge_added_items(self, added: Additions[Block], subject: Subject) -> Sequence[Block]:
        """Return what the sides added at one place of a list whose order matters."""
        if not added.branch or not added.main:
            return added.branch or added.main
        if _list_data(added.branch) != _list_data(added.main):
            cause = "both sides added to it at the same place"
            return self.resolve_conflict(subject, cause, added.branch, added.main)
        items = []
        for on_branch, on_main in zip(added.branch, added.main, strict=True):
            items.append(self.merge(Versions(None, on_branch, on_main), subject) or on_main)
        return items

    def _merge_lines(self, versions: Versions[Sequence[str]], subject: Subject) -> Lines:
        """Merge a run of comments and blank lines."""
        if versions.base in (versions.branch, versions.main):
            return tuple(versions.pick_changed())
        lines: list[str] = []
        for row in line_up(versions, _compare_comments):
            if isinstance(row, Additions):
                on_main = set(map(strip_label, row.main))
                lines += row.main
                lines += [line for line in row.branch if strip_label(line) not in on_main]
            elif row.base and row.base.strip():
                texts = Versions(row.base, row.branch or "", row.main or "")
                comment = self._merge_comment(texts, subject)
                if comment:
                    lines.append(comment)
            elif row.branch is not None and row.main is not None:
                lines.append(row.main)  # a blank line that both sides kept
        return tuple(lines)

    def _merge_comment(self, texts: Versions[str], subject: Subject) -> str:
        """Merge one comment, which is "" where a version lacks it.

        A change of its label alone is no edit, since `convert` writes that. A comment that one
        side removed and the other reworded stays.
        """
        if texts.main == texts.base:
            return texts.branch
        base, branch, main = texts.map(strip_label)
        if main == base and not branch:
            return ""
        if branch in (base, main, ""):
            return texts.main
        if main in (base, ""):
            return texts.branch
        if not base:
            return texts.main + texts.branch  # each side ended the line with a comment
        cause = "both sides changed a comment"
        return self.resolve_conflict(subject, cause, texts.branch, texts.main)


def get_data(block: Block | None) -> Any:
    if block is None:
        return None
    return block.data


def get_children(block: Block | None) -> Sequence[Block]:
    if block is None:
        return ()
    return block.children


def get_by_key(blocks: Blocks, key: str) -> Blocks:
    """Return each version's child with this key."""
    return blocks.map(lambda block: block and block.get(key))


def to_block_style(blocks: Blocks) -> Blocks:
    """Return the blocks with a child for each entry, even if they are in flow style."""
    return blocks.map(lambda block: block and block.to_block_style())


def align_columns(blocks: Blocks) -> Blocks:
    """Return the blocks in the column of main's, where they can be compared and mixed."""
    model = blocks.main or blocks.branch
    if model is None:
        return blocks
    return blocks.map(lambda block: block and block.move_to(model.column))


def is_changed_twice(blocks: Blocks) -> bool:
    """Return whether both sides changed the value, and not alike."""
    base, branch, main = blocks.map(get_data)
    return base not in (branch, main) and bool(branch != main)


def has_new_comments(old: Block, new: Block) -> bool:
    return not set(new.list_comments()) <= set(old.list_comments())


def order_keys(blocks: Blocks, more: Iterable[str] = ()) -> list[str]:
    """Return the keys of a merged mapping.

    Main's come in their order. A key that only the branch has comes after the one that it follows
    there. Any of `more` that neither side has comes last.
    """
    keys = [child.key or "" for child in get_children(blocks.main)]
    position = 0
    for child in get_children(blocks.branch):
        key = child.key or ""
        if key not in keys:
            keys.insert(position, key)
        position = keys.index(key) + 1
    return keys + [key for key in more if key not in keys]


def _list_data(blocks: Sequence[Block]) -> list[Any]:
    return [block.data for block in blocks]


def _can_merge_parts(blocks: Blocks) -> bool:
    """Return whether both sides may change the value, each in another part."""
    kinds = set()
    for block in blocks:
        if block is None:
            continue
        if block.is_item:
            return False  # a tap with one side's `x` and the other's `y` is nobody's tap
        if block is not blocks.base and not block.data:
            return False  # a list that one side emptied has no place for the other's call
        kinds.add(type(block.data))
    return kinds in ({dict}, {list})


def _is_unordered(block: Block) -> bool:
    """Return whether a list is a set: of conditions, or of names such as a trailmap's tools."""
    if block.key in _LISTS_OF_NAMES:
        return any(isinstance(item, str) for item in sequence(block.data))
    return block.key in _UNORDERED_LISTS


def _is_dropped_when_empty(block: Block) -> bool:
    """Return whether a collection is left out once it is empty.

    A side that removed `config` has only removed each setting, so the other may add one.
    """
    return block.key in _OPTIONAL_MAPPINGS or _is_unordered(block)


def _compare_items(old: Block, new: Block) -> float:
    """Return the likeness of two items. Any call that stands in another's place is its edit."""
    if old.data == new.data:
        return _LIKENESS_OF_EQUALS
    if not isinstance(old.data, dict) or not isinstance(new.data, dict):
        return 0
    return 1 + compare_words(str(old.data), str(new.data))


def _compare_comments(old: str, new: str) -> float:
    """Return the likeness of two comments. A blank line pairs only with another."""
    if not old.strip() or not new.strip():
        return old.strip() == new.strip()
    if strip_label(old) == strip_label(new):
        return _LIKENESS_OF_EQUALS
    return 1 + compare_words(old, new)
