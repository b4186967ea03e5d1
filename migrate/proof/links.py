"""Follow each step and call of an old file into the new one, along the proof's traces.

It goes by the two files alone, so it serves a migration that anyone made.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from migrate.conversion import Options, kind_of
from migrate.diffing import find_stretches
from migrate.lineage import GENERIC_NAMES, Lineage, stem_of
from migrate.proof import platform
from migrate.proof.devices import KEYLESS
from migrate.proof.edge import read_bodies
from migrate.proof.explain import freeze
from migrate.proof.reader import (
    TRAILHEAD_TEXT,
    Action,
    Call,
    Prompt,
    ReplayStep,
    ReplayTrail,
    read_calls,
    read_for_replay,
)
from migrate.proof.upgrades import is_upgraded_among
from migrate.source import Document, Place, mapping, node_at


class PlacedAction(NamedTuple):
    """An action of a device's trace, with its place and that of its step."""

    action: Action
    place: Place
    step: Place


class RunLinks:
    """Where each action and each step of one device's old run went."""

    def __init__(self, old: ReplayTrail, new: ReplayTrail, device: str, lineage: Lineage) -> None:
        before = _trace_with_places(old, device, lineage)
        after = _trace_with_places(new, device, lineage)
        self.actions = list(_link_actions(old, before, new, after))

        self.steps: dict[Place, Place] = {}  # each old step goes where its first action went
        for was, now in self.actions:
            self.steps.setdefault(was.step, now.step)
        self._link_idle_steps(old, before, new, after)

    def _link_idle_steps(
        self,
        old: ReplayTrail,
        before: Sequence[PlacedAction],
        new: ReplayTrail,
        after: Sequence[PlacedAction],
    ) -> None:
        """Link the steps with an empty recording, which no trace has.

        Such a step went to a new idle step that lies between the successors of its neighbours. Of
        several, the first with its text is taken, or else the first.
        """
        busy_before = {action.step for action in before}
        if len(busy_before) == len(old.steps):
            return
        busy_after = {action.step for action in after}
        taken = set()
        last_successors = {}  # for each old step, the new step of its last action
        for was, now in self.actions:
            taken.add(now.step)
            last_successors[was.step] = now.step
        numbers = {step.place: number for number, step in enumerate(new.steps)}

        start = 0  # the first new step that the next old one may have gone to
        for step in old.steps:
            if step.place in last_successors:
                start = numbers[last_successors[step.place]] + 1
                continue
            if step.place in busy_before:
                continue
            idle = []
            for number in range(start, len(new.steps)):
                candidate = new.steps[number]
                if candidate.place in taken:
                    break
                if candidate.place not in busy_after:
                    idle.append(candidate)
            if idle:
                namesakes = [other for other in idle if other.prompt.text == step.prompt.text]
                successor = (namesakes or idle)[0]
                self.steps[step.place] = successor.place
                start = numbers[successor.place] + 1


def find_devices_that_ran(
    source: ReplayTrail, names: Sequence[str], result: ReplayTrail, lineage: Lineage
) -> list[str]:
    """Return who ran a legacy file: the device in its name, or else the keys that got its calls.

    `names` are those of all the old files. A file of prompts has no device of its own.
    """
    keys = _list_recorded_keys(result)
    own = _drop_keys_of_other_files(keys, source, names)
    stem = stem_of(source.name)
    if source.name not in GENERIC_NAMES and lineage.winner(keys, stem):
        return list(dict.fromkeys([stem, *own]))
    if own and source.has_recordings:
        return own
    return []


def link_calls(
    source: Document, old: Sequence[Document], result: Document, options: Options
) -> list[tuple[Place, Place]]:
    """Return the place of each call of one of the `old` files, with each place that it has now."""
    if kind_of(source.name) == "trails":
        candidates = _link_trail_calls(source, old, result, options)
    else:
        candidates = _link_edge_calls(source, result, options)
    links: dict[tuple[Place, Place], None] = {}
    for was, now in candidates:
        if not isinstance(was.action, Call):
            continue
        if was.action == now.action or is_upgraded_among(was.action, [now.action], options):
            links[was.place, now.place] = None
    call_links = []
    for old_place, new_place in links:
        # A `postcondition` or a `maestro` item became a call, but had no call's place.
        if _is_written_as_a_call(source, old_place):
            call_links.append((old_place, new_place))
    return call_links


def _drop_keys_of_other_files(
    keys: Sequence[str], source: ReplayTrail, names: Sequence[str]
) -> list[str]:
    """Return the keys without those whose devices ran another of the files in `names`."""
    return [key for key in keys if Lineage.file_run_by(names, key) in (source.name, None)]


def _is_written_as_a_call(document: Document, place: Place) -> bool:
    """Return whether the place holds `- tap: {}` in a list, or a trailhead's `ios: {tap: {}}`."""
    node = node_at(document, place)
    is_list_item = node.key is None
    is_under_its_key = node.key == place[-1]  # where a place does not exist, the node is above it
    return isinstance(node.data, dict) and (is_list_item or is_under_its_key)


def _link_trail_calls(
    document: Document, old: Sequence[Document], new: Document, options: Options
) -> Iterator[tuple[PlacedAction, PlacedAction]]:
    """Yield each action of one old trail with its successor, for every device that ran it."""
    lineage = options.lineage
    source, result = read_for_replay(document), read_for_replay(new)
    names = [file.name for file in old]
    keys = _list_recorded_keys(result)
    if source.is_legacy:
        devices = find_devices_that_ran(source, names, result, lineage)
    else:
        devices = _drop_keys_of_other_files(keys, source, names)
        # Its own keys count even if a device's file hid them, since that may have the same calls.
        devices += _list_recorded_keys(source)
    if source.name in GENERIC_NAMES and source.is_legacy:
        # A call of blaze.yaml that a device's file has too is kept under that device's key.
        platforms = platform.infer_for_trail(source, options)
        for key in keys:
            if lineage.winner(platforms, key):
                devices.append(key)
    for device in dict.fromkeys(devices):
        before = _trace_with_places(source, device, lineage)
        after = _trace_with_places(result, device, lineage)
        yield from _link_actions(source, before, result, after)
        if not _are_in_step(before, after):
            # A second guess does no harm here, since the caller keeps only links of equal calls.
            yield from _link_equal_actions(before, after)


def _link_actions(
    old: ReplayTrail,
    before: Sequence[PlacedAction],
    new: ReplayTrail,
    after: Sequence[PlacedAction],
) -> Iterator[tuple[PlacedAction, PlacedAction]]:
    """Return each action of an old trace with its one successor, if it has any."""
    if _are_in_step(before, after):
        return zip(before, after, strict=True)
    return _link_by_text(old, before, new, after)


def _are_in_step(before: Sequence[PlacedAction], after: Sequence[PlacedAction]) -> bool:
    """Return whether two traces differ at most in their calls, as all that the proof passes."""
    return _list_prompts(before) == _list_prompts(after)


def _link_equal_actions(
    before: Sequence[PlacedAction], after: Sequence[PlacedAction]
) -> Iterator[tuple[PlacedAction, PlacedAction]]:
    """Link what two differing runs share. Texts alone mislead where several steps have one."""
    old_actions = [freeze(placed.action) for placed in before]
    new_actions = [freeze(placed.action) for placed in after]
    for stretch in find_stretches(old_actions, new_actions):
        if stretch.equal:
            yield from zip(before[stretch.old], after[stretch.new], strict=True)


def _link_edge_calls(
    source: Document, result: Document, options: Options
) -> Iterator[tuple[PlacedAction, PlacedAction]]:
    """Yield each call of an old edge with the call at its position in each body that it became."""
    old, new = mapping(source.data), mapping(result.data)
    holders = {}  # for each classifier, the key of its old calls
    if "tools" in old:
        for key in platform.infer_for_flat_file(source, options) or [KEYLESS]:
            holders[key] = "tools"
    for key in read_bodies(old):
        holders[key] = key
    for key in ("tools", *read_bodies(new)):
        holder = "tools" if key == "tools" else options.lineage.resolve(holders, key)
        if holder is None:
            continue
        pairs = zip(read_calls(old.get(holder)), read_calls(new.get(key)), strict=False)
        for index, (was, now) in enumerate(pairs):
            before = PlacedAction(was, (holder, index), (holder,))
            yield before, PlacedAction(now, (key, index), (key,))


def _list_recorded_keys(trail: ReplayTrail) -> list[str]:
    """Return the classifiers that have a recording in a unified trail, in their order there."""
    keys: list[str] = []
    if not trail.is_legacy:
        for step in trail.steps:
            keys += step.recordings
    return list(dict.fromkeys(keys))


def _trace_with_places(trail: ReplayTrail, device: str, lineage: Lineage) -> list[PlacedAction]:
    trace = trail.trace(device, lineage)
    places = trail.locate_actions(trace, device, lineage)
    placed = []
    for action, place, step in zip(trace.actions, places, trace.steps, strict=True):
        placed.append(PlacedAction(action, place, step.place))
    return placed


def _list_prompts(trace: Sequence[PlacedAction]) -> list[str | None]:
    """Return the text of each prompt, and None for each call, which may have been upgraded."""
    prompts: list[str | None] = []
    for placed in trace:
        if isinstance(placed.action, Prompt):
            prompts.append(placed.action.text)
        else:
            prompts.append(None)
    return prompts


def _link_by_text(
    old: ReplayTrail,
    before: Sequence[PlacedAction],
    new: ReplayTrail,
    after: Sequence[PlacedAction],
) -> Iterator[tuple[PlacedAction, PlacedAction]]:
    """Link runs that differ: steps with equal texts, and between those the calls in their order."""
    old_actions, new_actions = _group_by_step(before), _group_by_step(after)
    for stretch in find_stretches(_list_written_texts(old), _list_written_texts(new)):
        was, now = old.steps[stretch.old], new.steps[stretch.new]
        if not stretch.equal:
            old_calls, new_calls = _list_calls(was, old_actions), _list_calls(now, new_actions)
            yield from zip(old_calls, new_calls, strict=False)
            continue
        for old_step, new_step in zip(was, now, strict=True):
            actions = old_actions[old_step.place] or [_make_stand_in(old_step)]
            successors = new_actions[new_step.place] or [_make_stand_in(new_step)]
            yield from zip(actions, successors, strict=False)


def _make_stand_in(step: ReplayStep) -> PlacedAction:
    """Return what a link starts or ends at, for a step where the device does nothing."""
    return PlacedAction(step.prompt, step.place, step.place)


def _list_written_texts(trail: ReplayTrail) -> list[str]:
    """Return each step's text, but not the one that Trailblaze gives a legacy trailhead."""
    texts = []
    for step in trail.steps:
        if trail.is_legacy and step.prompt.text == TRAILHEAD_TEXT:
            texts.append("")
        else:
            texts.append(step.prompt.text)
    return texts


def _group_by_step(trace: Sequence[PlacedAction]) -> dict[Place, list[PlacedAction]]:
    actions = defaultdict(list)
    for placed in trace:
        actions[placed.step].append(placed)
    return actions


def _list_calls(
    steps: Sequence[ReplayStep], actions: dict[Place, list[PlacedAction]]
) -> Iterator[PlacedAction]:
    for step in steps:
        for placed in actions[step.place]:
            if isinstance(placed.action, Call):
                yield placed
