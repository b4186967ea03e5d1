"""Merge three versions of a unified trail, by step and by device.

What a device does at a step is its closest key's recording, so it is those that are merged, and
not the keys. A version that lacks a step does nothing there, as if each device had `[]`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from migrate.branches.blocks import Block, make_block
from migrate.branches.entries import (
    Blocks,
    EntryMerger,
    Subject,
    align_columns,
    all_differ,
    children_of,
    data_of,
    get_children,
    has_new_comments,
    order_keys,
    pick_changed,
    unfold_all,
)
from migrate.branches.slots import Additions, Versions, compare_words, line_up, pair
from migrate.lineage import Lineage
from migrate.phrasing import join_names
from migrate.source import mapping, normalize_text, scalar, sequence

_KINDS = ("step", "verify")
# With fewer words in common, and no recording, a step is another one and not a rewording.
_LEAST_LIKENESS = 0.5


class TrailMerger:
    """Merges one trail. The clashes are those of `entries`."""

    def __init__(self, roots: Blocks, entries: EntryMerger, lineage: Lineage) -> None:
        self._roots = roots
        self._entries = entries
        self._lineage = lineage
        self._keys = Versions(*(_list_classifiers(data_of(root)) for root in roots))
        self._devices = lineage.broad_first(set().union(*self._keys))
        self._moved_bodies: dict[str, list[Blocks]] = {device: [] for device in self._devices}

    def merge(self) -> Block:
        """Return the block of the merged file."""
        roots = self._roots
        merged = {
            "config": self._merge_config(get_children(roots, "config")),
            "trailhead": self._merge_step(get_children(roots, "trailhead")),
            "trail": self._merge_steps(get_children(roots, "trail")),
        }
        assert roots.main is not None
        children = self._entries.merge_keys(roots, Subject(), merged)
        for index, child in enumerate(children[1:], 1):
            # The branch may have made it the first key, which has no blank line above it.
            on_main = roots.main.get(child.key or "")
            if on_main and not child.gap:
                children[index] = replace(child, gap=on_main.gap)
        root = roots.main.with_children(children)
        return self._entries.merge_comments(roots, root, Subject())

    # Config

    def _merge_config(self, configs: Blocks) -> Block | None:
        subject = Subject(keys=("config",))
        if configs.branch == configs.base or configs.main == configs.base:
            return self._entries.merge(configs, subject)
        configs = unfold_all(configs)
        merged = {}
        for key in ("devices", "skip"):
            maps = get_children(configs, key)
            if maps.base not in (maps.branch, maps.main):
                merged[key] = self._merge_setting(unfold_all(maps), subject.below(key))
        return self._assemble(configs, self._entries.merge_keys(configs, subject, merged), subject)

    def _merge_setting(self, maps: Blocks, subject: Subject) -> Block | None:
        values = {}
        for device in self._lineage.broad_first(order_keys(maps)):
            found = Versions(*(self._resolve(keyed, device) for keyed in maps))
            values[device] = self._entries.merge(found, subject._replace(device=device))
        return self._assemble(maps, self._choose_keys(maps, values), subject)

    # Steps

    def _merge_steps(self, lists: Blocks) -> Block | None:
        lists = unfold_all(lists)
        base, branch, main = map(children_of, lists)
        slots = list(line_up(base, branch, main, _compare_steps))
        for slot in slots:
            if not isinstance(slot, Additions):
                self._note_moved_bodies(slot, base, branch)
        steps: list[Block | None] = []
        for slot in slots:
            if isinstance(slot, Additions):
                steps += self._merge_additions(slot)
            else:
                steps.append(self._merge_step(slot))
        spaced = _space_out([step for step in steps if step], main, branch)
        return self._assemble(lists, spaced, Subject(keys=("trail",)))

    def _note_moved_bodies(
        self, steps: Blocks, base: Sequence[Block], branch: Sequence[Block]
    ) -> None:
        """Note each recording of a step that main changed, and the branch has at another step.

        A step that is reworded in one device's file may no longer pair with the others' step.
        """
        if data_of(steps.base) in (data_of(steps.branch), data_of(steps.main)):
            return
        for device in self._devices:
            old, mine, new = (self._find_body(step, device) for step in steps)
            is_changed = data_of(old) and data_of(new) and data_of(old) != data_of(new)
            if not is_changed or (steps.branch and data_of(mine) != []):
                continue
            counts = []
            for version in (base, branch):
                bodies = [data_of(self._find_body(step, device)) for step in version]
                counts.append(bodies.count(data_of(old)))
            if counts == [1, 1]:
                self._moved_bodies[device].append(Versions(old, None, new))

    def _follow_move(self, device: str, bodies: Blocks) -> Blocks:
        """Return a device's recordings at a step, as if all versions had moved them alike."""
        for moved in self._moved_bodies[device]:
            if data_of(bodies.base) == data_of(moved.base):
                return Versions(bodies.branch, bodies.branch, bodies.branch)
            is_vacant = data_of(bodies.base) == data_of(bodies.main) == []
            if is_vacant and data_of(bodies.branch) == data_of(moved.base):
                return Versions(moved.base, bodies.branch, moved.main)
        return bodies

    def _merge_additions(self, added: Additions[Block]) -> Iterator[Block | None]:
        """Yield the steps that the sides added at one place. Those of one text are one step."""
        branch_at = main_at = 0
        for branch_index, main_index in pair(added.branch, added.main, _have_one_text):
            yield from self._order(
                added.branch[branch_at:branch_index], added.main[main_at:main_index]
            )
            yield self._merge_step(
                Versions(None, added.branch[branch_index], added.main[main_index])
            )
            branch_at, main_at = branch_index + 1, main_index + 1
        yield from self._order(added.branch[branch_at:], added.main[main_at:])

    def _order(self, branch: Sequence[Block], main: Sequence[Block]) -> list[Block | None]:
        """Return new steps of both sides. If a device runs some of each, nobody knows the order."""
        from_branch = [self._merge_step(Versions(None, step, None)) for step in branch]
        from_main = [self._merge_step(Versions(None, None, step)) for step in main]
        torn = []
        for device in self._list_leaf_devices():
            if self._runs_any(device, from_branch) and self._runs_any(device, from_main):
                torn.append(device)
        if not branch or not main or (self._devices and not torn):
            return from_main + from_branch
        subject = Subject(_text_of(branch[0]), join_names(torn))
        cause = f'the other side added "{_text_of(main[0])}" at the same place'
        return self._entries.settle(subject, cause, from_branch, from_main)

    def _merge_step(self, steps: Blocks) -> Block | None:
        """Return the merged step or trailhead, or None if no device is left that runs it."""
        written = align_columns(steps)
        model = written.main or written.branch
        if model is None:
            return None
        subject = Subject(_text_of(model))
        steps = unfold_all(written)
        known_clashes = len(self._entries.clashes)
        recording = self._merge_recordings(steps, subject, is_trailhead=model.key is not None)

        if steps.base is not None and None in (steps.branch, steps.main):
            is_reworded = _prompt_of(model) != _prompt_of(steps.base)
            has_clash = len(self._entries.clashes) > known_clashes
            if has_clash or is_reworded or has_new_comments(steps.base, model):
                devices = [clash.subject.device for clash in self._entries.clashes[known_clashes:]]
                del self._entries.clashes[known_clashes:]
                cause = "one side dropped the step, and the other changed it"
                subject = subject._replace(device=join_names(filter(None, devices)))
                return self._entries.settle(subject, cause, written.branch, written.main)
            if not self._devices or self._is_idle(recording):
                return None
        elif self._is_idle(recording):
            # Each side took the step from some devices. One that a side left idle itself stays.
            own = [step.get("recording") for step in (steps.branch, steps.main) if step]
            if not any(map(self._is_idle, own)):
                return None

        merged = self._merge_prompt(steps, subject) | {"recording": recording}
        # A step that only one side has keeps that side's other keys.
        complete = Versions(steps.base, steps.branch or steps.base, steps.main or steps.base)
        step = self._assemble(
            complete, self._entries.merge_keys(complete, subject, merged), subject
        )
        if step == steps.main:
            return written.main  # which may be in flow style
        return step

    def _merge_prompt(self, steps: Blocks, subject: Subject) -> dict[str, Block | None]:
        """Return the merged `step` and `verify`, of which one is None. A side may swap the two."""
        texts = []
        kinds = []
        for step in steps:
            step = step or steps.base
            text = step and (step.get("verify") or step.get("step"))
            texts.append(text and text.rename("step"))
            kinds.append(text and text.key)
        kind = pick_changed(*kinds) or "step"
        text = self._entries.merge(Versions(*texts), subject._replace(keys=(kind,)))
        return dict.fromkeys(_KINDS) | {kind: text and text.rename(kind)}

    # Recordings

    def _merge_recordings(
        self, steps: Blocks, subject: Subject, is_trailhead: bool
    ) -> Block | None:
        written = get_children(steps, "recording")
        maps = unfold_all(written)
        nothing = "{}" if is_trailhead else "[]"
        values = {}
        for device in self._devices:
            found: list[Block | None] = []
            for step, keyed in zip(steps, maps, strict=True):
                if step is None:
                    found.append(make_block(f"{scalar(device)}: {nothing}"))
                else:
                    found.append(self._resolve(keyed, device))
            bodies = self._follow_move(device, Versions(*found))
            about = subject._replace(device=device)
            values[device] = self._merge_device(bodies, about, is_trailhead)

        if not all((steps.branch, steps.main)):
            model = maps.main or maps.branch
            maps = Versions(model, model, model)
        recording = self._assemble(maps, self._choose_keys(maps, values), subject)
        if recording == maps.main and steps.main:
            return written.main
        return recording

    def _merge_device(self, bodies: Blocks, subject: Subject, is_trailhead: bool) -> Block | None:
        """Return what a device replays at a step, or None if the LLM runs it."""
        base, branch, main = bodies
        served = self._find_served(subject.device)
        if not served.base:
            if not served.main:
                return branch
            if not served.branch:
                return main
            bodies = Versions(None, branch, main)
        elif not served.branch or not served.main:
            survivor = branch if served.branch else main
            if data_of(survivor) and data_of(survivor) != data_of(base):
                cause = "one side removed the device, and the other changed its recording"
                if served.branch:
                    return self._entries.settle(subject, cause, branch, None)
                return self._entries.settle(subject, cause, None, main)
            return None

        # A trailhead's body is a single call, and an empty body has no lines to compare.
        has_empty_body = not all(map(data_of, bodies))
        if all_differ(bodies) and (is_trailhead or has_empty_body):
            return self._entries.settle(subject, "both sides changed it", branch, main)
        return self._entries.merge(bodies, subject)

    def _find_served(self, device: str) -> Versions[bool]:
        """Return which versions have the device.

        A trail with no key is for every device, and its first recording removes none of them.
        """
        if self._roots.base is None:
            _, branch, main = (self._serves(keys, device) for keys in self._keys)
            return Versions(False, branch, main)
        if not self._keys.base:
            return Versions(True, True, True)
        return Versions(*(self._serves(keys, device) for keys in self._keys))

    def _serves(self, keys: set[str], device: str) -> bool:
        """Return whether the keys reach the device, or members of that family."""
        if not keys or self._lineage.winner(keys, device):
            return True
        return any(self._lineage.winner([device], key) for key in keys)

    def _list_leaf_devices(self) -> list[str]:
        """Return the devices that are no family of others."""
        leaves = []
        for device in self._devices:
            others = [other for other in self._devices if other != device]
            if not any(self._lineage.winner([device], other) for other in others):
                leaves.append(device)
        return leaves

    def _find_body(self, step: Block | None, device: str) -> Block | None:
        return step and self._resolve(step.unfold().get("recording"), device)

    def _runs_any(self, device: str, steps: Sequence[Block | None]) -> bool:
        for step in filter(None, steps):
            body = self._find_body(step, device)
            if body is None or body.data:
                return True
        return False

    def _is_idle(self, recording: Block | None) -> bool:
        """Return whether every device that the merged trail has does nothing at a step."""
        if recording is None or any(body.data for body in recording.unfold().children):
            return False
        for device in self._list_leaf_devices():
            base, branch, main = self._find_served(device)
            is_removed = base and not (branch and main)
            if not is_removed and self._resolve(recording, device) is None:
                return False
        return True

    # Maps by classifier

    def _resolve(self, keyed: Block | None, device: str) -> Block | None:
        """Return the entry that a device reads, under the device's own name."""
        if keyed is None:
            return None
        entries = {entry.key or "": entry for entry in keyed.unfold().children}
        entry = self._lineage.resolve(entries, device)
        return entry and entry.rename(device)

    def _choose_keys(self, maps: Blocks, values: dict[str, Block | None]) -> list[Block]:
        """Return the entries that give each device its value. `values` has families first.

        A device has a key if the sides leave it one, or if it would inherit something else.
        """
        chosen: dict[str, Block] = {}
        for device, value in values.items():
            if value is None:
                continue
            in_base, on_branch, on_main = (
                entry is not None for entry in get_children(maps, device)
            )
            has_key = pick_changed(in_base, on_branch, on_main)
            inherited = self._lineage.resolve(chosen, device)
            if has_key or inherited is None or _read(inherited) != _read(value):
                chosen[device] = value
        return [chosen[key] for key in order_keys(maps, chosen) if key in chosen]

    def _assemble(self, blocks: Blocks, children: list[Block], subject: Subject) -> Block | None:
        """Return the collection with its merged children and comments, or None if it is empty."""
        if not children:
            return None
        frame = blocks.main or blocks.branch
        if frame is None or not frame.children:  # only a step's `recording` can be new to both
            key = frame.key if frame else "recording"
            frame = make_block(f"{key}:")
        return self._entries.merge_comments(blocks, frame.with_children(children), subject)


def _read(block: Block) -> Any:
    """Return the value of a block whose children may have been merged."""
    return make_block("\n".join(block.move_to(0).render())).data


def _list_classifiers(root: Any) -> set[str]:
    root = mapping(root)
    keys = set(mapping(mapping(root.get("config")).get("devices")))
    for step in (root.get("trailhead"), *sequence(root.get("trail"))):
        keys.update(mapping(mapping(step).get("recording")))
    return keys


def _text_of(step: Block) -> str:
    data = mapping(step.data)
    return normalize_text(data.get("verify") or data.get("step")) or "the trailhead"


def _prompt_of(step: Block) -> dict[str, Any]:
    return {key: value for key, value in mapping(step.data).items() if key != "recording"}


def _have_one_text(one: Block, other: Block) -> float:
    return _text_of(one) == _text_of(other)


def _compare_steps(old: Block, new: Block) -> float:
    """Return how much speaks for two steps being one: their words, and recordings in common."""
    old_bodies = mapping(mapping(old.data).get("recording"))
    new_bodies = mapping(mapping(new.data).get("recording"))
    recorded = [body for body in old_bodies.values() if body]
    shared = 0.0
    if recorded:
        shared = sum(body in new_bodies.values() for body in recorded) / len(recorded)
    if _have_one_text(old, new):
        return 4 + shared + (old_bodies == new_bodies)
    likeness = compare_words(_text_of(old), _text_of(new))
    if shared or likeness >= _LEAST_LIKENESS:
        return shared + likeness / 2
    return 0


def _space_out(steps: list[Block], main: Sequence[Block], branch: Sequence[Block]) -> list[Block]:
    """Return the steps with blank lines between them as main has, where their order is new."""
    if not steps or not main:
        return steps
    gaps = {tuple(_render_bare(step)): step.gap for step in main[1:]}
    later_steps = [*main[1:], *branch[1:]]
    usual = later_steps[0].gap if later_steps else ("",)
    spaced = [replace(steps[0], gap=main[0].gap)]
    for step in steps[1:]:
        spaced.append(replace(step, gap=gaps.get(tuple(_render_bare(step)), usual)))
    return spaced


def _render_bare(step: Block) -> list[str]:
    return replace(step, gap=()).render()
