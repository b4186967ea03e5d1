"""Merge three versions of a unified trail step by step. devices.py merges each recording."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from migrate.branches.blocks import Block, cut_into_blocks, make_block
from migrate.branches.devices import KEYED_SETTINGS, DeviceMerger
from migrate.branches.entries import (
    Blocks,
    EntryMerger,
    Subject,
    align_columns,
    get_by_key,
    get_children,
    has_new_comments,
    to_block_style,
)
from migrate.branches.versions import Additions, Versions, compare_words, find_pairs, line_up
from migrate.lineage import Lineage
from migrate.phrasing import join_names
from migrate.source import mapping, normalize_text, read_text, sequence, spell_scalar

# Two steps with the same text outrank any reworded pair, whose likeness is at most 1.5.
_LIKENESS_OF_SAME_TEXT = 4
# With fewer words in common, and no recording, a step is another one and not a rewording.
_MIN_SHARE_OF_WORDS = 0.5


class TrailMerger:
    """Merges one trail. It notes its conflicts in `entries`."""

    def __init__(self, roots: Blocks, entries: EntryMerger, lineage: Lineage) -> None:
        self._roots = _align_trailheads(roots)
        self._entries = entries
        self._devices = DeviceMerger(self._roots, entries, lineage)

    def merge(self) -> Block:
        """Return the block of the merged file."""
        roots = self._roots
        assert roots.main is not None
        merged = {
            "config": self._merge_config(get_by_key(roots, "config")),
            "trailhead": self._merge_step(get_by_key(roots, "trailhead")),
            "trail": self._merge_steps(get_by_key(roots, "trail")),
        }
        children = self._entries.merge_keys(roots, Subject(), merged)
        for index, child in enumerate(children[1:], 1):
            # The branch may have made it the first key, which has no blank line above it.
            on_main = roots.main.get(child.key or "")
            if on_main and not child.gap:
                children[index] = replace(child, gap=on_main.gap)
        root = roots.main.with_children(children)
        return self._entries.merge_comments(roots, root, Subject())

    def _merge_config(self, configs: Blocks) -> Block | None:
        """Return the merged `config`. Its maps by classifier are merged for each device."""
        subject = Subject(keys=("config",))
        if configs.base in (configs.branch, configs.main):
            return self._entries.merge(configs, subject)
        configs = to_block_style(configs)
        merged = {}
        for key in KEYED_SETTINGS:
            maps = get_by_key(configs, key)
            if maps.base not in (maps.branch, maps.main):
                merged[key] = self._devices.merge_setting(maps, subject.enter(key))
        children = self._entries.merge_keys(configs, subject, merged)
        return self._entries.assemble(configs, children, subject)

    # The list of steps

    def _merge_steps(self, trails: Blocks) -> Block | None:
        """Return the merged `trail`."""
        trails = to_block_style(trails)
        lists = trails.map(get_children)
        rows = list(line_up(lists, _compare_steps))
        for row in rows:
            if not isinstance(row, Additions):
                self._devices.note_moved_bodies(row, lists)

        steps: list[Block] = []
        for row in rows:
            if isinstance(row, Additions):
                steps += self._merge_additions(row)
            else:
                steps += self._merge_rows([row])
        return self._entries.assemble(trails, _space_out(steps, lists), Subject(keys=("trail",)))

    def _merge_rows(self, rows: Sequence[Blocks]) -> list[Block]:
        """Return the merged step of each row, without those that are gone."""
        steps = []
        for row in rows:
            step = self._merge_step(row)
            if step is not None:
                steps.append(step)
        return steps

    def _merge_additions(self, added: Additions[Block]) -> list[Block]:
        """Return the steps that the sides added at one place. Two with equal texts become one."""
        branch, main = added.branch, added.main
        steps = []
        branch_start = main_start = 0  # the first steps after the last pair
        for branch_index, main_index in find_pairs(branch, main, _have_same_text):
            unpaired = Additions(branch[branch_start:branch_index], main[main_start:main_index])
            steps += self._order_additions(unpaired)
            steps += self._merge_rows([Versions(None, branch[branch_index], main[main_index])])
            branch_start, main_start = branch_index + 1, main_index + 1
        return steps + self._order_additions(Additions(branch[branch_start:], main[main_start:]))

    def _order_additions(self, added: Additions[Block]) -> list[Block]:
        """Return main's new steps, and then the branch's.

        If a device runs some of each, their order matters and is unknown, so that is a conflict.
        """
        from_branch = self._merge_rows([Versions(None, step, None) for step in added.branch])
        from_main = self._merge_rows([Versions(None, None, step) for step in added.main])
        if not added.branch or not added.main:
            return from_main + from_branch

        running_on_main = self._devices.list_devices_running(from_main)
        running_both = []
        for device in self._devices.list_devices_running(from_branch):
            if device in running_on_main:
                running_both.append(device)
        # In a trail that names no device, every device runs every step.
        if self._devices.classifiers and not running_both:
            return from_main + from_branch
        subject = Subject(_get_text(added.branch[0]), join_names(running_both))
        cause = f'the other side added "{_get_text(added.main[0])}" at the same place'
        return self._entries.resolve_conflict(subject, cause, from_branch, from_main)

    # One step

    def _merge_step(self, steps: Blocks) -> Block | None:
        """Return the merged step or trailhead, or None if no device is left that runs it."""
        as_written = align_columns(steps)
        present = as_written.main or as_written.branch
        if present is None:
            return None
        subject = Subject(_get_text(present))
        steps = to_block_style(as_written)
        first_conflict = len(self._entries.conflicts)  # the index that this step's will start at
        recording = self._devices.merge_recording(steps, subject, is_trailhead=not present.is_item)

        if steps.base is not None and None in (steps.branch, steps.main):
            # One side dropped the step. It stays only for a device that the other side added.
            if self._entries.conflicts[first_conflict:] or _is_reworded(steps.base, present):
                return self._resolve_dropped_step(as_written, subject, first_conflict)
            if not self._devices.classifiers or self._devices.is_idle(recording):
                return None
        elif self._devices.is_idle(recording) and not self._is_idle_on_a_side(steps):
            return None  # each side took it from some devices, and together they took it from all

        merged = self._merge_text(steps, subject)
        merged["recording"] = recording
        # A step that only one side has keeps that side's other keys.
        filled = Versions(steps.base, steps.branch or steps.base, steps.main or steps.base)
        children = self._entries.merge_keys(filled, subject, merged)
        step = self._entries.assemble(filled, children, subject)
        if step == steps.main:
            return as_written.main  # which may be in flow style
        return step

    def _resolve_dropped_step(
        self, steps: Blocks, subject: Subject, first_conflict: int
    ) -> Block | None:
        """Note one conflict for the whole step, in place of those from `first_conflict` on."""
        devices = []
        for conflict in self._entries.conflicts[first_conflict:]:
            if conflict.subject.device:
                devices.append(conflict.subject.device)
        del self._entries.conflicts[first_conflict:]
        subject = subject.with_device(join_names(devices))
        cause = "one side dropped the step, and the other changed it"
        return self._entries.resolve_conflict(subject, cause, steps.branch, steps.main)

    def _is_idle_on_a_side(self, steps: Blocks) -> bool:
        """Return whether a side itself has the step with `[]` for every device."""
        recordings = get_by_key(steps, "recording")
        return self._devices.is_idle(recordings.branch) or self._devices.is_idle(recordings.main)

    def _merge_text(self, steps: Blocks, subject: Subject) -> dict[str, Block | None]:
        """Return the merged `step` and `verify`, of which one is None.

        The kind and the words are merged apart: one side may reword what the other made a `verify`.
        """
        texts = steps.map(lambda step: _get_text_block(step or steps.base))
        kind = texts.map(lambda text: text and text.key).pick_changed() or "step"
        under_one_key = texts.map(lambda text: text and text.rename("step"))
        text = self._entries.merge(under_one_key, subject.enter(kind))
        merged: dict[str, Block | None] = {"step": None, "verify": None}
        if text is not None:
            merged[kind] = text.rename(kind)
        return merged


def _get_text_block(step: Block | None) -> Block | None:
    if step is None:
        return None
    return step.get("verify") or step.get("step")


def _get_text(step: Block) -> str:
    data = mapping(step.data)
    return normalize_text(data.get("verify") or data.get("step")) or "the trailhead"


def _is_reworded(old: Block, new: Block) -> bool:
    """Return whether a step has a new comment, or differs in anything but its recording."""
    return has_new_comments(old, new) or _omit_recording(old) != _omit_recording(new)


def _omit_recording(step: Block) -> dict[str, Any]:
    data = dict(mapping(step.data))
    data.pop("recording", None)
    return data


def _have_same_text(one: Block, other: Block) -> bool:
    return _get_text(one) == _get_text(other)


def _compare_steps(old: Block, new: Block) -> float:
    """Return the likeness of two steps, from their words and the bodies that they share.

    The bodies tell two steps of one text apart, such as two "Tap Next". They also find a step
    whose words have all changed.
    """
    old_bodies = mapping(mapping(old.data).get("recording"))
    new_bodies = mapping(mapping(new.data).get("recording"))
    recorded = [body for body in old_bodies.values() if body]
    kept = [body for body in recorded if body in new_bodies.values()]
    share_of_bodies = len(kept) / max(len(recorded), 1)

    if _have_same_text(old, new):
        likeness = _LIKENESS_OF_SAME_TEXT + share_of_bodies
        if old_bodies == new_bodies:
            likeness += 1
        return likeness
    share_of_words = compare_words(_get_text(old), _get_text(new))
    if kept or share_of_words >= _MIN_SHARE_OF_WORDS:
        return share_of_bodies + share_of_words / 2
    return 0


def _space_out(steps: list[Block], lists: Versions[Sequence[Block]]) -> list[Block]:
    """Return the merged steps with the blank lines that main has between steps.

    A step of main keeps its own, unless it has become the first or was the first.
    """
    if not steps or not lists.main:
        return steps
    gaps_on_main = {_render_without_gap(step): step.gap for step in lists.main[1:]}
    later_steps = [*lists.main[1:], *lists.branch[1:]]
    usual_gap = later_steps[0].gap if later_steps else ("",)
    spaced = [replace(steps[0], gap=lists.main[0].gap)]
    for step in steps[1:]:
        gap = gaps_on_main.get(_render_without_gap(step), usual_gap)
        spaced.append(replace(step, gap=gap))
    return spaced


def _render_without_gap(step: Block) -> str:
    return replace(step, gap=()).render_text()


# A trailhead that has become a step


def _align_trailheads(roots: Blocks) -> Blocks:
    """Return the trails with each trailhead as the first step, where only that lines them up.

    A test's opening `- tools:` item becomes the trailhead while it is one call, and a step once it
    is two. So a side that adds a call seems to drop the trailhead, which the other may have edited.
    """
    base, branch, main = roots
    if base is None or branch is None or main is None:
        return roots
    if (branch.get("trailhead") is None) == (main.get("trailhead") is None):
        return roots
    trails = Versions(base, branch, main)
    openings = trails.map(_get_opening)
    texts = openings.map(lambda opening: normalize_text(opening.get("step")))
    if texts.branch != texts.main or openings.base in (openings.branch, openings.main):
        return roots
    return trails.map(_turn_trailhead_into_step)


def _get_opening(root: Block) -> dict[str, object]:
    """Return the data of the trailhead, or else of the first step."""
    steps = sequence(root.data.get("trail")) or [None]
    return mapping(root.data.get("trailhead") or steps[0])


def _turn_trailhead_into_step(root: Block) -> Block:
    """Return the trail with its trailhead, if it has one, as the first step."""
    trailhead, trail = root.get("trailhead"), root.get("trail")
    if trailhead is None or trail is None or not trail.children:
        return root

    entries = []
    for entry in trailhead.to_block_style().children:
        if entry.key == "recording":
            recording = entry.to_block_style()
            bodies = [_put_call_in_list(body) for body in recording.children]
            entries.append(recording.with_children(bodies))
        else:
            entries.append(entry)
    first = Block(None, None, 0, above=trailhead.above, below=trailhead.below)
    second, *rest = trail.children
    steps = [first.with_children(entries), replace(second, gap=trail.gap), *rest]

    children = []
    for child in root.children:
        if child.key == "trail":
            children.append(replace(trail.with_children(steps), gap=trailhead.gap))
        elif child.key != "trailhead":
            children.append(child)
    # Reading the text again gives each block its new data.
    return cut_into_blocks(read_text("", root.with_children(children).render_text()))


def _put_call_in_list(body: Block) -> Block:
    """Return a device's one call at the trailhead as a list of calls."""
    body = body.to_block_style()
    if not body.data:
        return make_block(f"{spell_scalar(body.key or '')}: []").move_to(body.column)
    item = Block(None, None, 0).with_children(body.children)
    return body.with_children([item])
