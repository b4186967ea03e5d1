"""Prove that in a merged file each device runs the three-way merge of what it ran.

The merge works on steps and keys. This works on each device's flat run: it finds each side's
edits to the base's run, applies both, and expects the result. Edits that touch the same action
have no merge, and so no proof.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from migrate.conversion import kind_of
from migrate.diffing import find_stretches
from migrate.lineage import ALL, Lineage
from migrate.proof.actions import Call, Prompt, calls
from migrate.proof.edge import bodies_of
from migrate.proof.explain import freeze
from migrate.proof.reader import STEP_KEYS, ReplayTrail, actions_of, read_for_replay
from migrate.proof.waypoint import FIELDS, blocks_of, resolve_field
from migrate.source import Document
from migrate.source.data import is_call_list, mapping, sequence

Value = TypeVar("Value")

_COMMENT_START = re.compile(r"(?:^|\s)#\s*(?:\[[^\]]*\])?")  # with any label, such as `[ios]`
_LISTS_OF_CONDITIONS = ("required", "forbidden")


class Unproven(NamedTuple):
    """A part of a merged file that is not shown to be the merge of its sides."""

    device: str  # "" if it concerns all
    what: str


class _Event(NamedTuple):
    """One thing in a device's run: the start of a step, a call, or the LLM's turn."""

    is_step: bool
    value: Any  # the prompt; the tool with its arguments; or the step's condition


class _NoMerge(Exception):
    """Both sides changed the same thing."""


def judge_merge(
    base: Document | None, ours: Document, theirs: Document, result: Document, lineage: Lineage
) -> list[Unproven]:
    """Return what keeps `result` from being the merge of two sides. `base` is None if both are new.

    The files are unified trails, waypoints, edges or manifests.
    """
    old = base or ours.changed("{}\n")
    documents = [old, ours, theirs, result]
    if kind_of(result.name) == "trails":
        found = list(_judge_trail(documents, base is None, lineage))
    else:
        found = list(_judge_keyed_file(documents, lineage))
    if _has_lost_comment(old, ours, theirs, result):
        found.append(Unproven("", "the comments"))
    return found


# Trails


def _judge_trail(documents: list[Document], is_new: bool, lineage: Lineage) -> Iterator[Unproven]:
    if not all(isinstance(document.data, dict) for document in documents):
        yield Unproven("", "the format")
        return
    trails = list(map(read_for_replay, documents))
    devices: set[str] = set()
    for trail in trails:
        devices.update(trail.keys, trail.set_ups)
    if not trails[0].offering_keys and not is_new:
        devices.add(ALL)
    for device in sorted(devices or [ALL]):
        if not _runs_the_merge(trails, device, is_new, lineage):
            yield Unproven(device, "the run")
        for key in ("devices", "skip"):
            entries = [lineage.resolve(mapping(trail.config.get(key)), device) for trail in trails]
            if not _is_the_merge(key, entries):
                yield Unproven(device, f"`config.{key}`")
    for key in _find_unmerged_keys([_read_the_rest(trail) for trail in trails]):
        yield Unproven("", f"`{key}`")


def _runs_the_merge(trails: list[ReplayTrail], device: str, is_new: bool, lineage: Lineage) -> bool:
    base, ours, theirs, result = (_list_events(trail, device, lineage) for trail in trails)
    in_base, in_ours, in_theirs = (_has_device(trail, device, lineage) for trail in trails[:3])
    if in_base and not is_new and not trails[0].offering_keys:
        in_ours = in_theirs = True  # every device ran the base, and no side has taken one away

    if not in_base or is_new:
        # It runs what the side that added it runs, under the other's wording if that is new.
        sides = [run for run, has_it in ((ours, in_ours), (theirs, in_theirs)) if has_it]
        return all(_drop_wording(run) == _drop_wording(result) for run in sides)
    if not in_ours or not in_theirs:
        remaining = _collect_calls(ours) | _collect_calls(theirs)
        return remaining <= _collect_calls(base) and not _collect_calls(result)
    try:
        return result == _merge_runs(base, ours, theirs)
    except _NoMerge:
        return False


def _has_device(trail: ReplayTrail, device: str, lineage: Lineage) -> bool:
    """Return whether the trail is for the device or, if that is a family, for any of it."""
    keys = trail.offering_keys
    if not keys or device == ALL or lineage.winner(keys, device):
        return True
    return any(device in lineage.device_chain(key) for key in keys)


def _list_events(trail: ReplayTrail, device: str, lineage: Lineage) -> list[_Event]:
    """Return the device's run. A step at which it does nothing is no part of that."""
    events = []
    for step in trail.steps:
        actions = actions_of(step, lineage.winner(step.recordings, device))
        if actions:
            events.append(_Event(True, step.prompt))
        for action in actions:
            if isinstance(action, Call):
                events.append(_Event(False, (action.tool, freeze(action.arguments))))
            else:
                events.append(_Event(False, step.condition))
    return events


def _is_call(event: _Event) -> bool:
    return not event.is_step and isinstance(event.value, tuple)


def _collect_calls(run: Sequence[_Event]) -> set[_Event]:
    return set(filter(_is_call, run))


def _drop_wording(run: Sequence[_Event]) -> list[_Event]:
    """Return the calls of a run, and the prompts that the LLM gets."""
    actions = []
    for index, event in enumerate(run):
        if _is_call(event):
            actions.append(event)
        elif not event.is_step:
            actions.append(run[index - 1])
    return actions


def _read_the_rest(trail: ReplayTrail) -> dict[str, Any]:
    """Return the values of a trail that are neither a run nor a device's setting."""
    root = dict(trail.document.data)
    steps = [root.pop("trailhead", None), *sequence(root.pop("trail", None))]
    root.pop("config", None)
    for key, value in trail.config.items():
        if key not in ("devices", "skip"):
            root[f"config.{key}"] = value
    for step in map(mapping, steps):
        for key in step.keys() - STEP_KEYS:
            root.setdefault(f"trail.{key}", []).append(step[key])
    return root


# Waypoints, edges and manifests


def _judge_keyed_file(documents: list[Document], lineage: Lineage) -> Iterator[Unproven]:
    roots = [mapping(document.data) for document in documents]
    for key in _find_unmerged_keys(roots):
        yield Unproven("", f"`{key}`")

    # The keys may merge although a device's value does not: one side may change `ios`, from
    # which the other has just parted `ios-ipad`.
    kind = kind_of(documents[-1].name)
    if kind == "waypoints":
        for device in blocks_of(roots[-1]):
            for field in FIELDS:
                values = [
                    resolve_field(root, blocks_of(root), field, device, lineage) for root in roots
                ]
                if not _is_the_merge(field, values):
                    yield Unproven(device, f"`{field}`")
    elif kind is not None:
        for device in bodies_of(roots[-1]):
            bodies = [lineage.resolve(bodies_of(root), device) for root in roots]
            if not _is_the_merge(device, bodies):
                yield Unproven(device, "the body")


# Values


def _find_unmerged_keys(roots: list[dict[str, Any]]) -> Iterator[str]:
    for key in sorted(set().union(*roots)):
        if not _is_the_merge(key, [root.get(key) for root in roots]):
            yield key


def _is_the_merge(key: str, values: list[Any]) -> bool:
    """Return whether the last of four values is the merge of the base's, ours and theirs."""
    base, ours, theirs, result = values
    if ours in (base, theirs):
        return bool(result == theirs)
    if theirs == base:
        return bool(result == ours)
    kinds = {type(value) for value in values if value is not None}
    if kinds == {dict}:
        return not any(_find_unmerged_keys(list(map(mapping, values))))
    if kinds != {list}:
        return False
    lists = list(map(sequence, values))
    is_of_calls = key not in _LISTS_OF_CONDITIONS and all(map(is_call_list, lists))
    if not is_of_calls:
        was, mine, other, now = (set(map(freeze, items)) for items in lists)
        return now == _merge_sets(was, mine, other)
    runs = []
    for items in lists:
        runs.append([_Event(False, (call.tool, freeze(call.arguments))) for call in calls(items)])
    try:
        return runs[3] == _merge_runs(*runs[:3])
    except _NoMerge:
        return False


def _has_lost_comment(base: Document, ours: Document, theirs: Document, result: Document) -> bool:
    """Return whether the result lacks a comment that a side wrote, or that both kept."""
    was, mine, other, now = map(_collect_comments, (base, ours, theirs, result))
    return not _merge_sets(was, mine, other) <= now


def _merge_sets(base: set[Value], ours: set[Value], theirs: set[Value]) -> set[Value]:
    """Return what both sides kept, and what either added."""
    return (ours & theirs) | (ours - base) | (theirs - base)


def _collect_comments(document: Document) -> set[str]:
    texts: set[str] = set()
    for comment in document.source.comments:
        texts.update(part.strip() for part in _COMMENT_START.split(comment.text) if part.strip())
    return texts


# The merge of two edited runs


def _merge_runs(base: list[_Event], ours: list[_Event], theirs: list[_Event]) -> list[_Event]:
    """Return the base with both sides' edits. Raises _NoMerge if they touch the same event."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    mine, other = _RunEdits(base, ours), _RunEdits(base, theirs)
    merged = []
    for index, event in enumerate(base):
        merged += _merge_insertions(mine.inserted[index], other.inserted[index])
        now = _merge_event(event, mine.replaced.get(index, event), other.replaced.get(index, event))
        if now is not None:
            merged.append(now)
    return merged + _merge_insertions(mine.inserted[len(base)], other.inserted[len(base)])


def _merge_event(base: _Event, ours: _Event | None, theirs: _Event | None) -> _Event | None:
    """Return what becomes of an event. A step's kind, text and `maxRetries` are three things."""
    if ours and theirs and base.is_step:
        return _Event(True, Prompt(*map(_pick_changed, base.value, ours.value, theirs.value)))
    return _pick_changed(base, ours, theirs)


def _pick_changed(base: Value, ours: Value, theirs: Value) -> Value:
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    raise _NoMerge


class _RunEdits:
    """What one side did to a run, by index in the base."""

    def __init__(self, base: list[_Event], side: list[_Event]) -> None:
        self.replaced: dict[int, _Event | None] = {}  # None if it was removed
        self.inserted: dict[int, list[_Event]] = defaultdict(list)  # before the index
        for stretch in find_stretches(_tell_turns_apart(base), _tell_turns_apart(side)):
            if stretch.equal:
                continue
            start, stop, new = stretch.old.start, stretch.old.stop, side[stretch.new]
            if start < stop and new and base[stop - 1].is_step and new[-1].is_step:
                stop -= 1  # the same calls follow both, so this step was reworded
                self.replaced[stop] = new.pop()
            for index in range(start, stop):
                self.replaced[index] = None
                if new and new[0].is_step == base[index].is_step:
                    self.replaced[index] = new.pop(0)
            self.inserted[stop] = new


def _tell_turns_apart(run: list[_Event]) -> list[Hashable]:
    """Return the events for a diff, in which the LLM's turn at one step is not that at another."""
    items: list[Hashable] = []
    for index, event in enumerate(run):
        if event.is_step or _is_call(event):
            items.append(event)
        else:
            items.append((event, run[index - 1]))
    return items


def _merge_insertions(mine: list[_Event], other: list[_Event]) -> list[_Event]:
    """Return what two sides put at one place: first more calls for the step before, then steps."""
    merged = []
    for one, another in zip(_cut_at_first_step(mine), _cut_at_first_step(other), strict=True):
        if one and another and one != another:
            raise _NoMerge
        merged += one or another
    return merged


def _cut_at_first_step(events: list[_Event]) -> tuple[list[_Event], list[_Event]]:
    for index, event in enumerate(events):
        if event.is_step:
            return events[:index], events[index:]
    return events, []
