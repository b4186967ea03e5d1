"""Bring a unified trail up to date: the spellings of June 2026, and the target's `devices`.

| Early                               | Today                                              |
|-------------------------------------|----------------------------------------------------|
| A classifier directly on a step     | Under the step's `recording`                       |
| A list of calls in the trailhead    | One call; the later ones are the first step        |
| `devices: [ios]`                    | `devices: {ios: {}}`, if the target release has it |
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from migrate.conversion import Options
from migrate.findings import Refusal
from migrate.ledger import Ledger
from migrate.merge.devices import report_undeclared
from migrate.merge.unused import keep_as_comment
from migrate.model import phrases
from migrate.model.reader import read_trail
from migrate.model.recording import Recording
from migrate.model.trail import Step, Trail, find_bare_devices
from migrate.releases import FIRST_WITH_DEVICE_MAPPINGS
from migrate.schema import explain_refusal
from migrate.source import (
    Document,
    Editor,
    Node,
    as_item,
    indent,
    is_false,
    normalize_text,
    spell_scalar,
    text_of,
)


class UpdatedTrail(NamedTuple):
    """A unified trail in today's spelling."""

    trail: Trail
    declared: list[str]  # the devices of an early file's list


def update(document: Document, ledger: Ledger) -> UpdatedTrail:
    """Return the trail in today's spelling. Raises Refusal if it cannot be read.

    Each rewrite reads the text of the one before, but findings are about the file as it was.
    """
    try:
        trail = read_trail(document)
        declared = _read_listed_devices(trail)
        if trail.format == "early":
            trail = _respell(trail, declared, ledger)
        if ledger.options.release.device_mappings:
            trail = _make_devices_mappings(trail)
    except Refusal as refusal:
        raise explain_refusal(refusal, document) from None
    return UpdatedTrail(trail, declared)


def check_declared(document: Document, updated: UpdatedTrail, ledger: Ledger) -> None:
    """Report each platform that only the early file's list named: it would lose the test."""
    lineage = ledger.options.lineage
    named = lineage.platforms_named(updated.trail.offering_keys)
    if not named:
        return
    for device in updated.declared:
        for platform in lineage.platforms_named([device]) - named:
            report_undeclared(document.root["config"]["devices"], device, platform, named, ledger)


def _respell(trail: Trail, declared: Sequence[str], ledger: Ledger) -> Trail:
    """Return an early trail without its early spellings."""
    device_list = _find_device_list(trail)
    list_is_redundant = _collect_written_keys(trail).issuperset(declared)
    if device_list and not list_is_redundant and not ledger.options.release.device_mappings:
        message = f"Today `devices` needs a driver for each, so this list is {ledger.fate}."
        way_out = f"--target {FIRST_WITH_DEVICE_MAPPINGS.name} keeps it."
        ledger.warn(device_list, "kept-as-comment", f"{message} {way_out}")
    _report_trailhead(trail, ledger)

    trail = _nest_classifiers(trail)
    trail = _shorten_trailhead(trail, ledger.options)
    if device_list:
        trail = _replace_device_list(trail, list_is_redundant, ledger.options)
    return trail


def _reread(trail: Trail, editor: Editor) -> Trail:
    """Return the trail with the editor's changes."""
    document = editor.changed()
    if document is trail.document:
        return trail
    return read_trail(document)


def _collect_written_keys(trail: Trail) -> set[str]:
    """Return every classifier that some step has, even with no value."""
    keys: set[str] = set()
    for step in trail.steps:
        for body in step.written_bodies:
            keys.add(body.key or "")
    return keys


# Classifiers directly on a step


def _nest_classifiers(trail: Trail) -> Trail:
    """Move each step's classifiers under its `recording`. What never ran becomes a comment."""
    editor = Editor(trail.document)
    name = trail.document.name
    for step in trail.steps:
        if flag := _find_idle_flag(step):
            editor.replace(flag, keep_as_comment(name, flag.text()))
        recording = step.node.get("recording")
        moved = []
        for body in step.loose_bodies:
            is_overridden = recording is not None and recording.get(body.key or "") is not None
            if is_overridden or not step.recordable:  # so it never ran
                editor.replace(body, keep_as_comment(name, body.text()))
            else:
                editor.remove(body)
                moved.append(body)
        if not moved:
            continue
        text = "\n".join(body.block() for body in moved)
        if recording:
            editor.insert(recording, None, text)
        else:
            index = step.node.children.index(moved[-1]) + 1
            editor.insert(step.node, index, "recording:\n" + indent(text, 2))
    return _reread(trail, editor)


def _find_idle_flag(step: Step) -> Node | None:
    """Return a trailhead's `recordable: false`, if it stands beside calls.

    It had no effect in June 2026, and today Trailblaze rejects the file for it.
    """
    if not step.is_trailhead:
        return None
    flag = step.node.get("recordable")
    if is_false(text_of(flag)) and any(body.data for body in step.written_bodies):
        return flag
    return None


# Several calls in the trailhead


def _report_trailhead(trail: Trail, ledger: Ledger) -> None:
    """Warn if the later calls' step will get a vague text, and of an idle `recordable`."""
    trailhead = trail.trailhead
    if trailhead is None:
        return
    later_calls = _find_later_calls(trailhead)
    if later_calls and trail.steps_after_trailhead:
        text = phrases.describe(list(later_calls.values()), ledger.options)
        for recording in later_calls.values():
            if not phrases.assess(text, recording, ledger.options).is_clear:
                cause = "A trailhead has one call, so the later ones became the first step."
                advice = "Reword it to say what they do."
                ledger.warn(recording.node, "tools-block", f"{cause} {advice}")
                break
    if flag := _find_idle_flag(trailhead):
        cause = "A trailhead's calls ran despite `recordable: false`, which now rejects the file"
        ledger.warn(flag, "kept-as-comment", f"{cause}, so it is {ledger.fate}.")


def _shorten_trailhead(trail: Trail, options: Options) -> Trail:
    """Cut the trailhead down to one call for each classifier. The later calls become a step."""
    trailhead = trail.trailhead
    if trailhead is None:
        return trail
    if not trail.steps_after_trailhead:
        return _make_trailhead_a_step(trail, trailhead.node)

    editor = Editor(trail.document)
    for key, recording in trailhead.by_classifier.items():
        if isinstance(recording.node.data, list):
            editor.replace(recording.node, _format_first_call(key, recording))
    later_calls = _find_later_calls(trailhead)
    if later_calls:
        text = _format_later_calls(later_calls, trailhead, trail, options)
        editor.insert(trail.document.root["trail"], 0, text, spaced=True)
    return _reread(trail, editor)


def _find_later_calls(trailhead: Step) -> dict[str, Recording]:
    """Return, by classifier, the calls that follow the first one."""
    later_calls = {}
    for key, recording in trailhead.by_classifier.items():
        if len(recording.calls) > 1:
            later_calls[key] = recording.cut(slice(1, None))
    return later_calls


def _make_trailhead_a_step(trail: Trail, trailhead: Node) -> Trail:
    """Make the trailhead the only step, since a trailhead with no step after it does not load."""
    editor = Editor(trail.document)
    step = as_item("\n".join([*trailhead.opening, trailhead.inner()]))
    lines = ["trail:", indent(step, 2)]
    if empty := trail.document.root.get("trail"):
        lines += [*empty.above, *empty.comments]
        editor.remove(empty)
    editor.replace(trailhead, "\n".join(lines))
    return _reread(trail, editor)


def _format_first_call(key: str, recording: Recording) -> str:
    """Return `key:` with the first call of a list, as a mapping."""
    body = recording.node
    if not recording.calls:
        head = " ".join([f"{spell_scalar(key)}: {{}}", *body.opening])
        return "\n".join([head, *body.closing])
    first = recording
    if len(recording.calls) > 1:
        first = recording.cut(slice(1))
    call = "\n".join([*first.items[0].above, first.as_single(()), *first.closing])
    return " ".join([f"{spell_scalar(key)}:", *body.opening]) + "\n" + indent(call, 2)


def _format_later_calls(
    later_calls: Mapping[str, Recording], trailhead: Step, trail: Trail, options: Options
) -> str:
    """Return the step that runs the trailhead's later calls, and nothing on the other devices."""
    lineage = options.lineage
    in_trailhead = {body.key or "" for body in trailhead.written_bodies}
    bodies = []
    keys = {*_collect_written_keys(trail), *_list_declared_keys(trail)}
    for key in lineage.broad_first(keys):
        # `ios-ipad` ran the trailhead of `ios`, so it must run the later calls of `ios` too.
        inherits = key not in in_trailhead and lineage.winner(in_trailhead, key)
        if key in later_calls:
            bodies.append(f"{spell_scalar(key)}:\n{indent(later_calls[key].text(), 2)}")
        elif not inherits:
            bodies.append(f"{spell_scalar(key)}: []")
    text = phrases.describe(list(later_calls.values()), options)
    text = text or "Finish reaching the starting state"
    return f"- step: {spell_scalar(text)}\n  recording:\n" + indent("\n".join(bodies), 4)


# `devices`


def _find_device_list(trail: Trail) -> Node | None:
    devices = trail.config.get("devices")
    if devices and isinstance(devices.data, list):
        return devices
    return None


def _read_listed_devices(trail: Trail) -> list[str]:
    """Return the names in an early file's list of devices."""
    device_list = _find_device_list(trail)
    if device_list is None:
        return []
    names = map(normalize_text, device_list.data)
    return [name for name in names if name]


def _list_declared_keys(trail: Trail) -> list[str]:
    """Return every name in `devices`, whether that is a list or a mapping."""
    if _find_device_list(trail):
        return _read_listed_devices(trail)
    return [*trail.devices, *trail.set_ups]


def _replace_device_list(trail: Trail, is_redundant: bool, options: Options) -> Trail:
    """Make the list a mapping, if the target has those; else a comment, unless it is redundant."""
    document = trail.document
    editor = Editor(document)
    config = document.root["config"]
    devices = config["devices"]
    if options.release.device_mappings and devices.data:
        names = dict.fromkeys(_read_listed_devices(trail))
        entries = "\n".join(f"{spell_scalar(name)}: {{}}" for name in names)
        editor.replace(devices, "\n".join([*devices.comments, "devices:", indent(entries, 2)]))
        return _reread(trail, editor)

    lines = []
    if devices.comments or not is_redundant:
        lines.append(keep_as_comment(document.name, devices.text()))
    removed = devices
    if len(config.children) == 1:  # an empty `config:` does not load
        removed = config
        lines = [*config.opening, *devices.above, *lines, *config.closing]
        if not trail.steps_after_trailhead:  # and neither does a file with no step and no config
            lines.append("config: {}")
    if lines or removed.above:
        editor.replace(removed, "\n".join(lines))
    else:
        editor.remove(removed)
    return _reread(trail, editor)


def _make_devices_mappings(trail: Trail) -> Trail:
    """Rewrite each `ios: DRIVER` as `ios: {driver: DRIVER}`, in block style."""
    editor = Editor(trail.document)
    for device in find_bare_devices(trail.document):
        key = spell_scalar(device.key or "")
        if device.data:
            editor.replace(device, f"{key}:\n{indent(device.text('driver'), 2)}")
        else:
            editor.replace(device, "\n".join([*device.comments, f"{key}: {{}}"]))
    return _reread(trail, editor)
