"""Prove that in a merged file each device runs the three-way merge of what it ran.

The merge works on steps and keys. This works on each device's flat run: it finds each side's
edits to the base's run, applies both, and expects the result. Edits that touch the same action
have no merge, and so no proof.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from migrate.conversion import kind_of
from migrate.diffing import find_stretches
from migrate.lineage import ALL, Lineage
from migrate.proof.edge import read_bodies
from migrate.proof.explain import freeze
from migrate.proof.reader import (
    STEP_KEYS,
    Call,
    Prompt,
    ReplayTrail,
    list_actions,
    read_calls,
    read_for_replay,
)
from migrate.proof.waypoint import FIELDS, read_blocks, resolve_field
from migrate.source import Document
from migrate.source.data import is_call_list, mapping, sequence

Value = TypeVar("Value")
Other = TypeVar("Other")

_COMMENT_START = re.compile(r"(?:^|\s)#\s*(?:\[[^\]]*\])?")  # with any label, such as `[ios]`
_KEYED_SETTINGS = ("devices", "skip")
_LISTS_OF_CONDITIONS = ("required", "forbidden")


class Unproven(NamedTuple):
    """A part of a merged file that is not shown to be the merge of its sides."""

    device: str  # "" if it concerns all
    part: str  # as a message names it, such as "the run"


@dataclass(frozen=True)
class _MergeCase(Generic[Value]):
    """One thing in the merge base, on the two sides, and in the file that claims to merge them."""

    base: Value
    ours: Value
    theirs: Value
    result: Value

    def __iter__(self) -> Iterator[Value]:
        return iter((self.base, self.ours, self.theirs, self.result))

    def map(self, function: Callable[[Value], Other]) -> _MergeCase[Other]:
        """Return what the function gives for each of the four."""
        return _MergeCase(*map(function, self))


@dataclass(frozen=True)
class _StepStart:
    """In a run: the device begins a step."""

    prompt: Prompt


@dataclass(frozen=True)
class _ReplayedCall:
    """In a run: the device makes a recorded call."""

    tool: str
    arguments: Hashable


@dataclass(frozen=True)
class _LlmTurn:
    """In a run: the LLM carries out the step that has just begun."""

    condition: Hashable


_Event = _StepStart | _ReplayedCall | _LlmTurn
_Events = list[_Event]


class _NoMerge(Exception):
    """Both sides changed the same thing."""


def judge_merge(
    base: Document | None, ours: Document, theirs: Document, result: Document, lineage: Lineage
) -> list[Unproven]:
    """Return what keeps `result` from being the merge of two sides. `base` is None if both are new.

    The files are unified trails, waypoints, edges or manifests.
    """
    documents = _MergeCase(base or ours.with_text("{}\n"), ours, theirs, result)
    if kind_of(result.name) == "trails":
        unproven = list(_judge_trail(documents, lineage, is_new=base is None))
    else:
        unproven = list(_judge_keyed_file(documents, lineage))
    comments = documents.map(_collect_comments)
    if not _merge_sets(comments) <= comments.result:
        unproven.append(Unproven("", "the comments"))
    return unproven


# Trails


def _judge_trail(
    documents: _MergeCase[Document], lineage: Lineage, *, is_new: bool
) -> Iterator[Unproven]:
    if not all(isinstance(document.data, dict) for document in documents):
        yield Unproven("", "the format")
        return
    trails = documents.map(read_for_replay)
    devices: set[str] = set()
    for trail in trails:
        devices.update(trail.keys, trail.set_ups)
    base_is_for_all = not is_new and not trails.base.offering_keys
    if base_is_for_all or not devices:
        devices.add(ALL)

    for device in sorted(devices):
        if not _has_merged_run(trails, device, lineage, is_new=is_new):
            yield Unproven(device, "the run")
        for key in _KEYED_SETTINGS:
            if not _has_merged_setting(trails, key, device, lineage):
                yield Unproven(device, f"`config.{key}`")
    for key in _find_unmerged_keys(trails.map(_read_other_values)):
        yield Unproven("", f"`{key}`")


def _has_merged_run(
    trails: _MergeCase[ReplayTrail], device: str, lineage: Lineage, *, is_new: bool
) -> bool:
    """Return whether the device's run in the result is the merge of its other three."""
    runs = trails.map(lambda trail: _list_events(trail, device, lineage))
    has_device = trails.map(lambda trail: _has_device(trail, device, lineage))

    if is_new or not has_device.base:
        # It runs what the side that added it runs, under the other's wording if that is new.
        actions = runs.map(_list_actions)
        if has_device.ours and actions.ours != actions.result:
            return False
        return not has_device.theirs or actions.theirs == actions.result

    # A trail with no key is for every device, and its first recording removes none.
    is_removed = trails.base.offering_keys and not (has_device.ours and has_device.theirs)
    if is_removed:
        # No side may have given it a new call, and the result must replay nothing on it.
        made = runs.map(_collect_calls)
        return (made.ours | made.theirs) <= made.base and not made.result
    return _is_merged_run(runs)


def _has_merged_setting(
    trails: _MergeCase[ReplayTrail], key: str, device: str, lineage: Lineage
) -> bool:
    """Return whether the device's entry of `config.devices` or `config.skip` is merged."""
    entries = trails.map(lambda trail: lineage.resolve(mapping(trail.config.get(key)), device))
    return _is_merged_value(key, entries)


def _has_device(trail: ReplayTrail, device: str, lineage: Lineage) -> bool:
    """Return whether the trail is for the device or, if that is a family, for any of it."""
    keys = trail.offering_keys
    if not keys or device == ALL or lineage.winner(keys, device):
        return True
    return any(device in lineage.device_chain(key) for key in keys)


def _list_events(trail: ReplayTrail, device: str, lineage: Lineage) -> _Events:
    """Return the device's run. A step at which it does nothing is no part of that."""
    events: _Events = []
    for step in trail.steps:
        actions = list_actions(step, lineage.winner(step.recordings, device))
        if actions:
            events.append(_StepStart(step.prompt))
        for action in actions:
            if isinstance(action, Call):
                events.append(_ReplayedCall(action.tool, freeze(action.arguments)))
            else:
                events.append(_LlmTurn(step.condition))
    return events


def _collect_calls(run: _Events) -> set[_Event]:
    return {event for event in run if isinstance(event, _ReplayedCall)}


def _list_actions(run: _Events) -> _Events:
    """Return the calls of a run, and the start of each step that the LLM carries out."""
    actions: _Events = []
    for index, event in enumerate(run):
        if isinstance(event, _ReplayedCall):
            actions.append(event)
        elif isinstance(event, _LlmTurn):
            actions.append(run[index - 1])
    return actions


def _read_other_values(trail: ReplayTrail) -> dict[str, Any]:
    """Return the values of a trail that are neither a run nor a device's setting."""
    values = dict(trail.document.data)
    steps = [values.pop("trailhead", None), *sequence(values.pop("trail", None))]
    values.pop("config", None)
    for key, value in trail.config.items():
        if key not in _KEYED_SETTINGS:
            values[f"config.{key}"] = value
    for step in map(mapping, steps):
        for key in step.keys() - STEP_KEYS:
            values.setdefault(f"trail.{key}", []).append(step[key])
    return values


# Waypoints, edges and manifests


def _judge_keyed_file(documents: _MergeCase[Document], lineage: Lineage) -> Iterator[Unproven]:
    roots = documents.map(lambda document: mapping(document.data))
    for key in _find_unmerged_keys(roots):
        yield Unproven("", f"`{key}`")

    # The keys may merge although a device's value does not: one side may change `ios`, while the
    # other gives `ios-ipad` a value of its own.
    kind = kind_of(documents.result.name)
    if kind == "waypoints":
        for device in read_blocks(roots.result):
            for field in FIELDS:
                if not _has_merged_field(roots, field, device, lineage):
                    yield Unproven(device, f"`{field}`")
    elif kind is not None:
        for device in read_bodies(roots.result):
            if not _has_merged_body(roots, device, lineage):
                yield Unproven(device, "the body")


def _has_merged_field(
    waypoints: _MergeCase[dict[str, Any]], field: str, device: str, lineage: Lineage
) -> bool:
    values = waypoints.map(
        lambda root: resolve_field(root, read_blocks(root), field, device, lineage)
    )
    return _is_merged_value(field, values)


def _has_merged_body(edges: _MergeCase[dict[str, Any]], device: str, lineage: Lineage) -> bool:
    bodies = edges.map(lambda root: lineage.resolve(read_bodies(root), device))
    return _is_merged_value(device, bodies)


# Values


def _find_unmerged_keys(mappings: _MergeCase[dict[str, Any]]) -> list[str]:
    """Return the keys whose value in the result is not the merge of the other three."""
    unmerged = []
    for key in sorted(set().union(*mappings)):
        values = [entries.get(key) for entries in mappings]
        if not _is_merged_value(key, _MergeCase(*values)):
            unmerged.append(key)
    return unmerged


def _is_merged_value(key: str, values: _MergeCase[Any]) -> bool:
    """Return whether the result's value is the merge of the other three. A missing one is None."""
    if values.ours in (values.base, values.theirs):
        return bool(values.result == values.theirs)
    if values.theirs == values.base:
        return bool(values.result == values.ours)

    kinds = {type(value) for value in values if value is not None}
    if kinds == {dict}:
        return not _find_unmerged_keys(values.map(mapping))
    if kinds != {list}:
        return False
    lists = values.map(sequence)
    if key not in _LISTS_OF_CONDITIONS and all(lists.map(is_call_list)):
        return _is_merged_run(lists.map(_list_calls))
    # The order of any other list, such as `tags`, means nothing.
    sets = lists.map(lambda items: set(map(freeze, items)))
    return sets.result == _merge_sets(sets)


def _list_calls(items: list[Any]) -> _Events:
    return [_ReplayedCall(call.tool, freeze(call.arguments)) for call in read_calls(items)]


def _merge_sets(sets: _MergeCase[set[Value]]) -> set[Value]:
    """Return what both sides kept, and what either added."""
    return (sets.ours & sets.theirs) | (sets.ours - sets.base) | (sets.theirs - sets.base)


def _collect_comments(document: Document) -> set[str]:
    """Return the words of each comment. A merged line may end with one from each side."""
    texts = set()
    for comment in document.source.comments:
        for part in _COMMENT_START.split(comment.text):
            if part.strip():
                texts.add(part.strip())
    return texts


# The merge of two edited runs


def _is_merged_run(runs: _MergeCase[_Events]) -> bool:
    try:
        return runs.result == _merge_runs(runs.base, runs.ours, runs.theirs)
    except _NoMerge:
        return False


def _merge_runs(base: _Events, ours: _Events, theirs: _Events) -> _Events:
    """Return the base with both sides' edits. Raises _NoMerge if they touch the same event."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    our_edits, their_edits = _RunEdits(base, ours), _RunEdits(base, theirs)
    merged = []
    for index, event in enumerate(base):
        merged += _merge_insertions(our_edits.inserted[index], their_edits.inserted[index])
        our_event = our_edits.replaced.get(index, event)
        their_event = their_edits.replaced.get(index, event)
        merged_event = _merge_event(event, our_event, their_event)
        if merged_event is not None:
            merged.append(merged_event)
    end = len(base)
    return merged + _merge_insertions(our_edits.inserted[end], their_edits.inserted[end])


def _merge_event(base: _Event, ours: _Event | None, theirs: _Event | None) -> _Event | None:
    """Return what becomes of an event, or None if it is removed. Raises _NoMerge."""
    if (
        isinstance(base, _StepStart)
        and isinstance(ours, _StepStart)
        and isinstance(theirs, _StepStart)
    ):
        # A step's kind, text and `maxRetries` are three things, and each side may change one.
        fields = map(_pick_changed, base.prompt, ours.prompt, theirs.prompt)
        return _StepStart(Prompt(*fields))
    return _pick_changed(base, ours, theirs)


def _pick_changed(base: Value, ours: Value, theirs: Value) -> Value:
    """Return the value of the side that changed it. Raises _NoMerge if both did, and not alike."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    raise _NoMerge


class _RunEdits:
    """What one side did to a run, by index in the base."""

    def __init__(self, base: _Events, side: _Events) -> None:
        self.replaced: dict[int, _Event | None] = {}  # None if it was removed
        self.inserted: dict[int, _Events] = defaultdict(list)  # before the index
        for stretch in find_stretches(_make_diff_keys(base), _make_diff_keys(side)):
            if stretch.equal:
                continue
            start, stop = stretch.old.start, stretch.old.stop
            new = side[stretch.new]
            if start < stop and new and _starts_step(base[stop - 1]) and _starts_step(new[-1]):
                stop -= 1  # the same calls follow both, so this step was reworded
                self.replaced[stop] = new.pop()
            # A step replaces a step, and an action an action. What is left over is inserted.
            for index in range(start, stop):
                if new and _starts_step(new[0]) == _starts_step(base[index]):
                    self.replaced[index] = new.pop(0)
                else:
                    self.replaced[index] = None
            self.inserted[stop] = new


def _starts_step(event: _Event) -> bool:
    return isinstance(event, _StepStart)


def _make_diff_keys(run: _Events) -> list[Hashable]:
    """Return the events for a diff, which must not match the LLM's turns at two different steps."""
    keys: list[Hashable] = []
    for index, event in enumerate(run):
        if isinstance(event, _LlmTurn):
            keys.append((event, run[index - 1]))
        else:
            keys.append(event)
    return keys


def _merge_insertions(ours: _Events, theirs: _Events) -> _Events:
    """Return what two sides put at one place. Raises _NoMerge if their order is unknown.

    More calls for the step before that place come first, and new steps after them. So one side may
    add the calls and the other the steps.
    """
    our_calls, our_steps = _split_at_first_step(ours)
    their_calls, their_steps = _split_at_first_step(theirs)
    nothing: _Events = []
    more_calls = _pick_changed(nothing, our_calls, their_calls)
    return more_calls + _pick_changed(nothing, our_steps, their_steps)


def _split_at_first_step(events: _Events) -> tuple[_Events, _Events]:
    for index, event in enumerate(events):
        if _starts_step(event):
            return events[:index], events[index:]
    return events, []
