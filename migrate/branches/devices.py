"""Merge the maps of a trail that are keyed by classifier: recordings, `devices` and `skip`.

A device reads the entry of its closest key, so it is each device's entry that is merged, and the
keys are chosen afterwards. One side may have `ios` where the other has `ios-ipad` and `ios-iphone`.
A device's *body* is its list of calls at a step, or its one call at the trailhead.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from migrate.branches.blocks import Block, make_block
from migrate.branches.entries import (
    Blocks,
    EntryMerger,
    Subject,
    get_by_key,
    get_data,
    is_changed_twice,
    order_keys,
    to_block_style,
)
from migrate.branches.versions import Versions
from migrate.lineage import Lineage
from migrate.source import Document, Editor, Node, mapping, sequence, spell_scalar

KEYED_SETTINGS = ("devices", "skip")


class _MovedBody(NamedTuple):
    """A body that main has changed, and that the branch has moved to another step."""

    base: Block
    main: Block


class DeviceMerger:
    """Merges the keyed maps of one trail. It notes its conflicts in `entries`."""

    def __init__(self, roots: Blocks, entries: EntryMerger, lineage: Lineage) -> None:
        self._entries = entries
        self._lineage = lineage
        self._is_new_trail = roots.base is None
        self._keys = roots.map(get_data).map(collect_classifiers)
        self.classifiers = lineage.broad_first(set().union(*self._keys))
        self._moved_bodies: dict[str, list[_MovedBody]] = {}

    def merge_setting(self, maps: Blocks, subject: Subject) -> Block | None:
        """Return the merged `devices` or `skip` of the config."""
        maps = to_block_style(maps)
        values = {}
        for device in self._lineage.broad_first(order_keys(maps)):
            entries = self._find_entries(maps, device)
            values[device] = self._entries.merge(entries, subject.with_device(device))
        return self._entries.assemble(maps, self._choose_keys(maps, values), subject)

    # Recordings

    def merge_recording(
        self, steps: Blocks, subject: Subject, *, is_trailhead: bool
    ) -> Block | None:
        """Return the merged `recording` of a step, or None if the LLM runs it on every device."""
        as_written = get_by_key(steps, "recording")
        maps = to_block_style(as_written)
        values = {}
        for device in self.classifiers:
            bodies = self._follow_move(device, self._find_bodies(steps, device, is_trailhead))
            values[device] = self._merge_body(bodies, subject.with_device(device), is_trailhead)

        if steps.branch is None or steps.main is None:
            # A side that lacks the step has no say in its keys and comments.
            only_map = maps.main or maps.branch
            maps = Versions(only_map, only_map, only_map)
        recording = self._entries.assemble(maps, self._choose_keys(maps, values), subject)
        if steps.main is not None and recording == maps.main:
            return as_written.main  # which may be in flow style
        return recording

    def _find_bodies(self, steps: Blocks, device: str, is_trailhead: bool) -> Blocks:
        """Return a device's bodies. In a version that lacks the step, it does nothing there."""
        empty_body = "{}" if is_trailhead else "[]"
        bodies: list[Block | None] = []
        for step in steps:
            if step is None:
                bodies.append(make_block(f"{spell_scalar(device)}: {empty_body}"))
            else:
                bodies.append(self._find_body(step, device))
        return Versions(*bodies)

    def _merge_body(self, bodies: Blocks, subject: Subject, is_trailhead: bool) -> Block | None:
        """Return what a device replays at a step, or None if it has no recording there."""
        _, branch, main = bodies
        has_device = self._find_versions_with(subject.device)
        if _is_removed(has_device):
            return self._merge_removed_device(bodies, has_device, subject)
        if not has_device.base:  # a side has added the device
            if not has_device.main:
                return branch
            if not has_device.branch:
                return main
            bodies = Versions(None, branch, main)

        # A trailhead's body is a single call, and an empty body has no calls to line up.
        has_parts = not is_trailhead and all(bodies.map(get_data))
        if is_changed_twice(bodies) and not has_parts:
            return self._entries.resolve_conflict(subject, "both sides changed it", branch, main)
        return self._entries.merge(bodies, subject)

    def _merge_removed_device(
        self, bodies: Blocks, has_device: Versions[bool], subject: Subject
    ) -> Block | None:
        """Return None for a device that a side has removed, unless the other changed its body."""
        survivor = bodies.branch if has_device.branch else bodies.main
        if not get_data(survivor) or get_data(survivor) == get_data(bodies.base):
            return None
        cause = "one side removed the device, and the other changed its recording"
        if has_device.branch:
            return self._entries.resolve_conflict(subject, cause, survivor, None)
        return self._entries.resolve_conflict(subject, cause, None, survivor)

    # Bodies that the branch has moved

    def note_moved_bodies(self, steps: Blocks, all_steps: Versions[Sequence[Block]]) -> None:
        """Note each body of a step that main has changed, and the branch has at another step.

        If the branch rewords a step in Android's file alone, it may no longer pair with the step
        of iOS. Android's body is then at a new step, and main's fix to it must follow.
        """
        if get_data(steps.base) in (get_data(steps.branch), get_data(steps.main)):
            return
        for device in self.classifiers:
            base, branch, main = self._find_bodies(steps, device, is_trailhead=False)
            if base is None or main is None:
                continue
            is_changed_on_main = base.data and main.data and base.data != main.data
            is_gone_on_branch = get_data(branch) == []
            if not is_changed_on_main or not is_gone_on_branch:
                continue
            # If the same calls stand at two steps, nothing says which of them has moved.
            in_base = self._count_body(base, all_steps.base, device)
            on_branch = self._count_body(base, all_steps.branch, device)
            if in_base == on_branch == 1:
                self._moved_bodies.setdefault(device, []).append(_MovedBody(base, main))

    def _count_body(self, body: Block, steps: Sequence[Block], device: str) -> int:
        """Return at how many steps the device makes just these calls."""
        count = 0
        for step in steps:
            if get_data(self._find_body(step, device)) == body.data:
                count += 1
        return count

    def _follow_move(self, device: str, bodies: Blocks) -> Blocks:
        """Return a device's bodies at a step, as if all versions had made the branch's moves."""
        base, branch, main = bodies.map(get_data)
        for moved in self._moved_bodies.get(device, ()):
            is_old_place = base == moved.base.data
            if is_old_place:
                return Versions(bodies.branch, bodies.branch, bodies.branch)
            is_new_place = branch == moved.base.data and base == main == []
            if is_new_place:
                return Versions(moved.base, bodies.branch, moved.main)
        return bodies

    # Which devices run what

    def list_devices_running(self, steps: Sequence[Block]) -> list[str]:
        """Return the devices that do something at one of the steps."""
        devices = []
        for device in self._list_leaf_devices():
            for step in steps:
                body = self._find_body(step, device)
                if body is None or body.data:  # without a body, the LLM runs the step
                    devices.append(device)
                    break
        return devices

    def is_idle(self, recording: Block | None) -> bool:
        """Return whether every device that the merged trail has does nothing at a step."""
        if recording is None:
            return False
        if any(body.data for body in recording.to_block_style().children):
            return False
        for device in self._list_leaf_devices():
            is_removed = _is_removed(self._find_versions_with(device))
            if not is_removed and self._find_entry(recording, device) is None:
                return False
        return True

    def _find_versions_with(self, device: str) -> Versions[bool]:
        """Return for each version whether the trail is for the device."""
        base, branch, main = self._keys.map(lambda keys: self._is_reached(device, keys))
        if self._is_new_trail:
            return Versions(False, branch, main)
        if not self._keys.base:
            # A trail with no key is for every device, and its first recording removes none.
            return Versions(True, True, True)
        return Versions(base, branch, main)

    def _is_reached(self, device: str, keys: set[str]) -> bool:
        """Return whether a trail with these keys is for the device, or for one of that family."""
        return not keys or _has_relative(device, keys, self._lineage)

    def _list_leaf_devices(self) -> list[str]:
        """Return the classifiers without those that are the family of another, as `ios` may be."""
        leaves = []
        for device in self.classifiers:
            others = set(self.classifiers) - {device}
            if not _is_family_of_any(device, others, self._lineage):
                leaves.append(device)
        return leaves

    # Keys

    def _find_body(self, step: Block, device: str) -> Block | None:
        return self._find_entry(step.to_block_style().get("recording"), device)

    def _find_entries(self, maps: Blocks, device: str) -> Blocks:
        return maps.map(lambda keyed: self._find_entry(keyed, device))

    def _find_entry(self, keyed: Block | None, device: str) -> Block | None:
        """Return the entry that a device reads, under the device's own name."""
        if keyed is None:
            return None
        entries = {entry.key or "": entry for entry in keyed.to_block_style().children}
        entry = self._lineage.resolve(entries, device)
        if entry is None:
            return None
        return entry.rename(device)

    def _choose_keys(self, maps: Blocks, values: dict[str, Block | None]) -> list[Block]:
        """Return the entries that give each device its value. `values` has families first.

        A device has a key if the sides leave it one, or if it would inherit something else.
        """
        chosen: dict[str, Block] = {}
        for device, value in values.items():
            if value is None:
                continue
            has_key = get_by_key(maps, device).map(bool).pick_changed()
            inherited = self._lineage.resolve(chosen, device)
            if has_key or inherited is None or _reread(inherited) != _reread(value):
                chosen[device] = value
        return [chosen[key] for key in order_keys(maps, chosen) if key in chosen]


def collect_classifiers(trail: Any) -> set[str]:
    """Return the classifiers that the data of a unified trail declares or has recordings for."""
    return set().union(*list_keyed_maps(trail))


def list_keyed_maps(trail: Any) -> list[dict[str, Any]]:
    """Return the `devices` and each step's `recording` from the data of a unified trail."""
    root = mapping(trail)
    maps = [mapping(root.get("config")).get("devices")]
    for step in (root.get("trailhead"), *sequence(root.get("trail"))):
        maps.append(mapping(step).get("recording"))
    return [mapping(keyed) for keyed in maps]


def follow_renamed_devices(
    trails: Versions[Document], renames: Mapping[str, str], lineage: Lineage
) -> Versions[Document]:
    """Return the trails as if the base and main had renamed these devices, as the branch has.

    Main's fix to `android` then reaches the file that the branch calls `android-phone`. A rename is
    not followed if it could change what another key runs, as when either side adds an
    `android-tablet`. Main's fix is then a conflict.
    """
    for old, new in renames.items():
        keys = trails.map(lambda trail: collect_classifiers(trail.data))
        is_old_gone = old in keys.base and old in keys.main and old not in keys.branch
        if not is_old_gone or new not in keys.branch:
            continue
        others = ((keys.base | keys.main) - {old}) | (keys.branch - {new})
        if _has_relative(old, others, lineage) or _has_relative(new, others, lineage):
            continue
        base, main = _rename_device(trails.base, old, new), _rename_device(trails.main, old, new)
        trails = Versions(base, trails.branch, main)
    return trails


def _is_removed(has_device: Versions[bool]) -> bool:
    """Return whether the base has a device that one of the sides, or both, no longer has."""
    return has_device.base and not (has_device.branch and has_device.main)


def _has_relative(device: str, keys: set[str], lineage: Lineage) -> bool:
    """Return whether one of the keys is the device, its family, or a member of its family."""
    return lineage.winner(keys, device) is not None or _is_family_of_any(device, keys, lineage)


def _is_family_of_any(family: str, keys: set[str], lineage: Lineage) -> bool:
    return any(lineage.winner([family], key) for key in keys)


def _rename_device(trail: Document, old: str, new: str) -> Document:
    """Return the trail with a classifier renamed in each map that is keyed by classifier."""
    maps: list[Node | None] = []
    for section in trail.root.children:
        if section.key == "config":
            maps += map(section.get, KEYED_SETTINGS)
        elif section.key == "trailhead":
            maps.append(section.get("recording"))
        elif section.key == "trail":
            maps += [step.get("recording") for step in section.children]
    editor = Editor(trail)
    for keyed in maps:
        if keyed is not None and old in mapping(keyed.data):
            editor.rename(keyed[old], new)
    return trail.with_text(editor.result())


def _reread(block: Block) -> Any:
    """Return the value of a block whose children may have been merged."""
    return make_block(block.move_to(0).render_text()).data
